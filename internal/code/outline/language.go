package outline

import "gainsay/internal/code/lang"

// Family is a group of languages that call one another by name. Those without
// a constant here are named as package lang names their language.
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
	Shell      Family = Family(lang.Shell)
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
	named := lang.Of(file)
	l := language{family: Family(named), syntax: rough, comment: named.Comment()}
	switch named {
	case lang.Go:
		l.family, l.syntax = Go, golang
	case lang.TypeScript, lang.JavaScript, lang.TSX:
		l.family, l.syntax, l.jsx = JavaScript, script, named != lang.TypeScript
	case lang.Vue:
		l.family, l.syntax = JavaScript, script
		l.enter, l.leave = "<script", "</script"
	case lang.Python:
		l.family, l.syntax = Python, python
	case lang.Ruby:
		l.family, l.syntax = Ruby, ruby
	case lang.Java:
		l.family, l.syntax = JVM, java
	case lang.Kotlin:
		l.family, l.syntax = JVM, kotlin
	case lang.Scala, lang.Groovy:
		l.family = JVM
	case lang.CSharp:
		l.family, l.syntax = CSharp, csharp
	case lang.Rust:
		l.family, l.syntax = Rust, rust
	case lang.C:
		l.family, l.syntax = C, cpp
	case lang.ObjectiveC:
		l.family = C
	case lang.PHP:
		l.family, l.syntax = PHP, php
		l.enter, l.leave = "<?", "?>"
	default:
		if l.comment == "" {
			return language{}
		}
	}
	return l
}

// isIndented reports whether definitions are delimited by indentation.
func (l language) isIndented() bool { return l.syntax <= ruby }

// needsSemicolons reports whether a statement goes on past the end of a line.
func (l language) needsSemicolons() bool { return l.syntax >= rust }

// hasGenerics reports whether < and > can be brackets.
func (l language) hasGenerics() bool { return l.syntax >= script && l.syntax != php }
