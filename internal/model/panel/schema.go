package panel

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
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
	return Object(append(append([]Field{{"receipt", Of("string")}}, fields...), Field{"needs", List(Of("string"))})...)
}

// Is returns a Field.
func Is(name string, schema Schema) Field { return Field{name, schema} }

// Text returns a Field that holds a string.
func Text(name string) Field { return Is(name, Of("string")) }

// has reports whether an object of the schema has this key.
func (s Schema) has(key string) bool { return bytes.Contains(s, []byte(`"`+key+`":{"type"`)) }

func (s Schema) hasKeyBeginning(start string) bool {
	for _, after := range strings.Split(string(s), `"`+start)[1:] {
		if _, rest, _ := strings.Cut(after, `"`); strings.HasPrefix(rest, `:{"type"`) {
			return true
		}
	}
	return start == ""
}
