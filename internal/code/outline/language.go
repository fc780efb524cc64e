package outline

import (
	"path"
	"strings"
)

// Family is a group of languages that call one another by name. Those without
// a constant here are named by their usual extension.
type Family string

// The families.
const (
	Go         Family = "go"
	JavaScript Family = "js"
	Python     Family = "py"
	JVM        Family = "jvm"
	CSharp     Family = "cs"
	Rust       Family = "rs"
	C          Family = "c"
	Ruby       Family = "rb"
	PHP        Family = "php"
)

// FamilyOf returns the family of a source file, and "" for any other file.
func FamilyOf(path string) Family { return languageOf(path).family }

type syntax uint8

const (
	unknown syntax = iota
	rough
	python
	ruby
	golang
	script
	kotlin
	rust
	php
	java
	csharp
	cpp
)

type language struct {
	family Family
	syntax syntax
	// comment starts a line comment. Languages with "//" have block comments too.
	comment string
	jsx     bool
	// enter and leave are the marks around code that is embedded in markup.
	enter, leave string
}

func languageOf(file string) language {
	switch ext := strings.ToLower(path.Ext(file)); ext {
	case ".go":
		return language{family: Go, syntax: golang, comment: "//"}
	case ".ts", ".mts", ".cts":
		return language{family: JavaScript, syntax: script, comment: "//"}
	case ".js", ".jsx", ".mjs", ".cjs", ".tsx":
		return language{family: JavaScript, syntax: script, comment: "//", jsx: true}
	case ".vue", ".svelte":
		return language{family: JavaScript, syntax: script, comment: "//", enter: "<script", leave: "</script"}
	case ".py", ".pyi", ".pyw":
		return language{family: Python, syntax: python, comment: "#"}
	case ".rb", ".rake":
		return language{family: Ruby, syntax: ruby, comment: "#"}
	case ".java":
		return language{family: JVM, syntax: java, comment: "//"}
	case ".kt", ".kts":
		return language{family: JVM, syntax: kotlin, comment: "//"}
	case ".cs":
		return language{family: CSharp, syntax: csharp, comment: "//"}
	case ".rs":
		return language{family: Rust, syntax: rust, comment: "//"}
	case ".c", ".h", ".cc", ".cpp", ".cxx", ".hh", ".hpp", ".hxx", ".cu", ".cuh":
		return language{family: C, syntax: cpp, comment: "//"}
	case ".php":
		return language{family: PHP, syntax: php, comment: "//", enter: "<?", leave: "?>"}
	case ".scala", ".groovy":
		return language{family: JVM, syntax: rough, comment: "//"}
	case ".m", ".mm":
		return language{family: C, syntax: rough, comment: "//"}
	case ".swift", ".dart", ".zig", ".sol":
		return language{family: Family(ext), syntax: rough, comment: "//"}
	case ".sh", ".bash", ".zsh":
		return language{family: ".sh", syntax: rough, comment: "#"}
	case ".ex", ".exs":
		return language{family: ".ex", syntax: rough, comment: "#"}
	case ".pl", ".pm":
		return language{family: ".pl", syntax: rough, comment: "#"}
	case ".jl", ".nim", ".cr", ".gd", ".ps1":
		return language{family: Family(ext), syntax: rough, comment: "#"}
	case ".lua":
		return language{family: Family(ext), syntax: rough, comment: "--"}
	}
	return language{}
}

// indented reports whether definitions are delimited by indentation.
func (l language) indented() bool { return l.syntax <= ruby }

// needsSemicolons reports whether a statement goes on past the end of a line.
func (l language) needsSemicolons() bool { return l.syntax >= rust }

// hasGenerics reports whether < and > can be brackets.
func (l language) hasGenerics() bool { return l.syntax >= script && l.syntax != php }
