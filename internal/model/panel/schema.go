package panel

import (
	"encoding/json"
	"fmt"
	"slices"
)

// Schema is a JSON Schema in the subset that every vendor takes: each property
// is required, and there are no others.
type Schema []byte

// Field is one property of an Object.
type Field struct {
	Name   string
	Schema Schema
}

// Of returns the schema of a JSON type, such as "string".
func Of(kind string) Schema { return Schema(`{"type":"` + kind + `"}`) }

// Nullable is Of, or null.
func Nullable(kind string) Schema { return Schema(`{"type":["` + kind + `","null"]}`) }

// Enum returns the schema of a string that is one of values.
func Enum[T ~string](values ...T) Schema {
	list, _ := json.Marshal(values) // strings always encode
	return Schema(`{"type":"string","enum":` + string(list) + `}`)
}

// List returns the schema of an array.
func List(items Schema) Schema { return Schema(`{"type":"array","items":` + string(items) + `}`) }

// Object returns the schema of an object. The order of fields is kept, because models write in it.
func Object(fields ...Field) Schema {
	var properties, required string
	for _, f := range fields {
		properties += `,"` + f.Name + `":` + string(f.Schema)
		required += `,"` + f.Name + `"`
	}
	const object = `{"type":"object","properties":{%s},"required":[%s],"additionalProperties":false}`
	return fmt.Appendf(nil, object, properties[1:], required[1:])
}

// Answer is Object, with the receipt and the needs that every answer has.
func Answer(fields ...Field) Schema {
	return Object(slices.Concat([]Field{Text("receipt")}, fields, []Field{Texts("needs")})...)
}

// Is returns a Field.
func Is(name string, schema Schema) Field { return Field{name, schema} }

// Text returns a Field that holds a string.
func Text(name string) Field { return Is(name, Of("string")) }

// Texts returns a Field that holds a list of strings.
func Texts(name string) Field { return Is(name, List(Of("string"))) }

// Objects returns a Field that holds a list of objects.
func Objects(name string, fields ...Field) Field { return Is(name, List(Object(fields...))) }

// keys returns the names of an object's own fields.
func (s Schema) keys() []string {
	var object struct{ Required []string }
	_ = json.Unmarshal(s, &object) // it was built here
	return object.Required
}
