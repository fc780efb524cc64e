// Package outline finds what a source file defines, imports and refers to. It
// reads tokens and brackets, not a grammar, so it also copes with code that
// does not compile. Its cost is linear in the size of the file.
package outline

import (
	"strings"
	"sync"

	"gainsay/internal/code/diff"
)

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
	// Block is a stretch of code that nothing calls by name, such as a test case or a Rust impl.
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
	// Body is the index of the line where the signature ends.
	Body int
	// Member is set for a part of a type or object. Owner names that, if it has a name.
	Member bool
	Owner  string
	// Local is set for a definition inside a function or test case.
	Local bool
	// Private is set where a keyword keeps other files from using the symbol.
	Private bool
	// Abstract is set for a function without a body, as in an interface.
	Abstract bool
	// Bases is the source between a type's name and its body, which names what it extends.
	Bases string
}

// File is a parsed source file.
type File struct {
	Symbols []Symbol
	Imports []Import
	// Package is the name in a Go package clause, or the names of a JVM package or a PHP namespace, joined by slashes.
	Package string
	// Default is the name of a JavaScript module's default export.
	Default string

	language
	src  string
	toks []token
	docs []comments
}

// Parse returns the symbols of a file in order of appearance, nested ones
// included. It returns nil for a language whose definitions it cannot delimit.
func Parse(path string, lines []string) []Symbol {
	if languageOf(path).syntax <= rough {
		return nil
	}
	f := spare.Get().(*File)
	defer spare.Put(f)
	f.Read(path, strings.Join(lines, "\n"))
	return append([]Symbol(nil), f.Symbols...)
}

// spare holds files whose memory can be used again. Tokens take five times the room of their text.
var spare = sync.Pool{New: func() any { return new(File) }}

// Read replaces f with the outline of src, and reuses f's memory for tokens and symbols.
// In a language that has a Family but that Parse does not know, symbols are
// guessed from common keywords and indentation.
func (f *File) Read(path, src string) {
	*f = File{language: languageOf(path), src: src, toks: f.toks[:0], docs: f.docs, Symbols: f.Symbols[:0]}
	if f.syntax == unknown || len(src) > maxSource {
		return
	}
	f.lex(nil)
	p := parser{File: f}
	if f.isIndented() {
		p.indented()
	} else {
		p.statements(0, len(f.toks), scope{})
	}
}

// Enclosing returns the innermost function or block that holds the line at the
// given index, or else the innermost type, or else the value.
func Enclosing(symbols []Symbol, line int) (Symbol, bool) {
	var best Symbol
	for _, s := range symbols {
		if s.Span.Has(line) && s.Kind.rank() >= best.Kind.rank() {
			best = s
		}
	}
	return best, best.Kind != 0
}

func (k Kind) rank() int { return [...]int{Value: 1, Type: 2, Func: 3, Block: 3}[k] }
