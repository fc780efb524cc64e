package rules

import "gainsay/internal/code/lang"

// language is a bit, so that a rule can name several.
type language uint16

const (
	langGo language = 1 << iota
	langPython
	langJS
	langJava
	langKotlin
	langCSharp
	langRust
	langC
	langRuby
	langPHP

	langJVM     = langJava | langKotlin
	anyLanguage = ^language(0)
)

// place is what a file's path says about it.
type place struct {
	// lang is 0 for anything but source code in a known language.
	lang language
	lang.Role
}

func placeOf(name string) place { return place{bitOf(lang.Of(name)), lang.RoleOf(name)} }

func bitOf(l lang.Language) language {
	switch l {
	case lang.Go:
		return langGo
	case lang.Python:
		return langPython
	case lang.JavaScript, lang.TypeScript, lang.TSX, lang.Vue:
		return langJS
	case lang.Java:
		return langJava
	case lang.Kotlin:
		return langKotlin
	case lang.CSharp:
		return langCSharp
	case lang.Rust:
		return langRust
	case lang.C:
		return langC
	case lang.Ruby:
		return langRuby
	case lang.PHP:
		return langPHP
	}
	return 0
}
