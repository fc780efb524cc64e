package mcp

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
	"github.com/google/jsonschema-go/jsonschema"
)

// argument is a flag or a positional argument of a command, as a tool takes it.
type argument struct {
	name string
	*kong.Value
}

// arguments looks up the tool's allowed arguments in the command line's model. Positional ones keep their order.
func (t tool) arguments(node *kong.Node) ([]argument, error) {
	for word := range strings.FieldsSeq(t.command) {
		i := slices.IndexFunc(node.Children, func(child *kong.Node) bool { return child.Name == word })
		if i < 0 {
			return nil, fmt.Errorf("there is no command %q", t.command)
		}
		node = node.Children[i]
	}
	values := slices.Clone(node.Positional)
	for _, flag := range node.Flags {
		values = append(values, flag.Value)
	}
	var args []argument
	for entry := range strings.FieldsSeq(t.allowed) {
		name, alias, _ := strings.Cut(entry, "=")
		i := slices.IndexFunc(values, func(v *kong.Value) bool { return v.Name == name })
		if i < 0 {
			return nil, fmt.Errorf("%q has no argument %q", t.command, name)
		}
		args = append(args, argument{cmp.Or(alias, camelCase(name)), values[i]})
	}
	slices.SortStableFunc(args, func(a, b argument) int { return a.Position - b.Position })
	return args, nil
}

func camelCase(flag string) string {
	words := strings.Split(flag, "-")
	for i, word := range words[1:] {
		words[i+1] = strings.ToUpper(word[:1]) + word[1:]
	}
	return strings.Join(words, "")
}

// isFile reports whether the command line takes a file's name here. The tool takes the file's text instead,
// because a path would let an agent send a reviewer a file from outside its sandbox.
func (a argument) isFile() bool { return a.Flag != nil && strings.Contains(a.Flag.PlaceHolder, "FILE") }

// isList reports whether the argument has several values. Words that the command joins into one text are no list.
func (a argument) isList() bool {
	return a.IsSlice() && !a.Target.Type().Implements(reflect.TypeFor[fmt.Stringer]())
}

func (a argument) schema() *jsonschema.Schema {
	forShells := strings.NewReplacer(" Repeat it for more.", "", " Each -m is a paragraph.", "", ", or - for stdin", "")
	help := forShells.Replace(a.Help)
	switch {
	case a.isFile():
		return &jsonschema.Schema{Type: "string", Description: help + " Give its text, never a path."}
	case a.IsBool():
		return &jsonschema.Schema{Type: "boolean", Description: help}
	case a.Flag != nil && strings.Contains(a.Flag.PlaceHolder, "|"):
		help += " (" + a.Flag.PlaceHolder + ")"
	}
	if a.isList() {
		return &jsonschema.Schema{Type: "array", Items: &jsonschema.Schema{Type: "string"}, Description: help}
	}
	return &jsonschema.Schema{Type: "string", Description: help}
}

func schemaOf(args []argument) *jsonschema.Schema {
	schema := &jsonschema.Schema{
		Type:                 "object",
		Properties:           map[string]*jsonschema.Schema{},
		AdditionalProperties: &jsonschema.Schema{Not: &jsonschema.Schema{}},
	}
	for _, a := range args {
		schema.Properties[a.name] = a.schema()
		if a.Required {
			schema.Required = append(schema.Required, a.name)
		}
	}
	return schema
}

// given is the value of one argument, as the words that it adds to a command line.
// An empty string and false add none, since models often send them for what they mean to leave out.
type given []string

func (g *given) UnmarshalJSON(data []byte) error {
	switch data[0] {
	case 't':
		*g = given{"true"}
	case '"':
		return g.UnmarshalJSON([]byte("[" + string(data) + "]"))
	case '[':
		if err := json.Unmarshal(data, (*[]string)(g)); err != nil {
			return err
		}
		*g = slices.DeleteFunc(*g, func(word string) bool { return word == "" })
	}
	return nil
}

// commandLine is the words after "gainsay", and the command's input.
type commandLine struct {
	words []string
	stdin string
}

// line writes the command for a call. No value can be read as a flag: each is joined to its flag by =, or follows --.
func (t tool) line(args []argument, call map[string]given) (commandLine, error) {
	line := commandLine{words: strings.Fields(t.command)}
	var positional []string
	for _, a := range args {
		for _, value := range call[a.name] {
			switch {
			case a.Flag == nil:
				positional = append(positional, value)
			case !a.isFile():
				line.words = append(line.words, "--"+a.Name+"="+value)
			case line.stdin != "":
				return line, errors.New("give the text of one file at a time")
			default:
				line.words = append(line.words, "--"+a.Name+"=-")
				line.stdin = value
			}
		}
	}
	if len(positional) > 0 {
		line.words = slices.Concat(line.words, []string{"--"}, positional)
	}
	return line, nil
}
