package rules

import (
	"path"
	"strings"
)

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
	// test is code that tests, or helps to.
	test bool
	// fixture is data for tests, which may be wrong on purpose.
	fixture bool
	// sample is documentation, an example or a template, which may be unfinished on purpose.
	sample bool
}

func placeOf(name string) place {
	folders, base := path.Split(name)
	ext := strings.ToLower(path.Ext(base))
	p := place{lang: languageOf(ext)}
	for word := range strings.FieldsFuncSeq(strings.ToLower(folders), func(r rune) bool { return strings.ContainsRune("/._-", r) }) {
		switch word {
		case "testdata", "fixture", "fixtures", "testcases":
			p.fixture = true
		case "snapshots", "golden", "corpus", "baselines", "resources", "data":
			p.fixture = p.fixture || p.test && p.lang == 0
		case "test", "tests", "spec", "specs", "testing", "testutil", "testutils", "unittest", "unittests", "e2e", "mock", "mocks", "fake", "fakes", "cypress":
			p.test = true
		}
	}
	for folder := range strings.SplitSeq(folders, "/") {
		switch strings.ToLower(folder) {
		case "doc", "docs", "examples", "samples", "templates", "exercises", "snippets":
			p.sample = true
		}
		// As in src/commonTest and Shop.UnitTests.
		p.test = p.test || hasAny(folder, strings.HasSuffix, "Test", "Tests")
	}
	switch ext {
	case ".patch", ".diff", ".rej", ".snap", ".golden", ".txtar":
		p.fixture = true
	case ".md", ".mdx", ".markdown", ".rst", ".adoc", ".example", ".sample", ".template":
		p.sample = true
	}
	stem := strings.TrimSuffix(base, path.Ext(base))
	p.test = p.test || p.fixture ||
		hasAny(stem, strings.HasPrefix, "test_", "test-", "conftest", "mock", "Mock", "fake", "Fake") || stem == "test" || stem == "tests" ||
		hasAny(stem, strings.HasSuffix, "_test", "-test", ".test", "_tests", "_unittest", "_spec", ".spec", ".cy", ".e2e", "Test", "Tests", "Spec", "IT", "_mock")
	return p
}

func languageOf(ext string) language {
	switch ext {
	case ".go":
		return langGo
	case ".py":
		return langPython
	case ".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts", ".vue", ".svelte":
		return langJS
	case ".java":
		return langJava
	case ".kt", ".kts":
		return langKotlin
	case ".cs":
		return langCSharp
	case ".rs":
		return langRust
	case ".c", ".h", ".cc", ".cpp", ".cxx", ".hh", ".hpp":
		return langC
	case ".rb", ".rake":
		return langRuby
	case ".php":
		return langPHP
	}
	return 0
}
