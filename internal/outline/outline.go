// Package outline finds the functions, types and values that a source file
// defines. It reads tokens and brackets, not a grammar, so it also copes with
// code that does not compile. Its cost is linear in the size of the file.
package outline

import "gainsay/internal/diff"

// Kind says what a symbol is.
type Kind uint8

// The kinds.
const (
	// Func is a function, method, constructor or macro.
	Func Kind = iota + 1
	// Type is a class, struct, interface, enum, trait, alias or Ruby module.
	Type
	// Value is a constant or variable outside any function.
	Value
	// Block is a named stretch of code that nothing calls by name, such as a test case.
	Block
)

// Symbol is one definition.
type Symbol struct {
	Name string
	Kind Kind
	// Span is the whole definition, with its doc comment and decorators.
	Span diff.Span
	// Head is the index of the line that holds the name.
	Head int
}

// Parse returns the symbols of a file in order of appearance, nested ones
// included. It returns nil for a language it does not know.
func Parse(path string, lines []string) []Symbol {
	return nil
}

// Enclosing returns the innermost function or block that holds the line at the
// given index, or else the innermost type, or else the value.
func Enclosing(symbols []Symbol, line int) (Symbol, bool) {
	return Symbol{}, false
}
