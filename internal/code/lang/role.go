package lang

import (
	"path"
	"strings"
	"unicode"
)

// Role is what a file is there for.
type Role struct {
	// Test is code that tests or helps to, and the data that it uses.
	Test bool
	// Fixture is data for tests, which may be wrong on purpose.
	Fixture bool
	// Sample is documentation, an example or a template, which may be unfinished on purpose.
	Sample bool
}

// IsTest reports whether a file is a test, a helper of tests, or data for them.
func IsTest(file string) bool { return RoleOf(file).Test }

// RoleOf returns the role that a file's folders and name give it.
func RoleOf(file string) Role {
	var r Role
	language := Of(file)
	for folder := range strings.SplitSeq(path.Dir(file), "/") {
		r.enter(folder, language)
	}
	switch strings.ToLower(path.Ext(file)) {
	case ".patch", ".diff", ".rej", ".snap", ".golden", ".txtar":
		r.Fixture = true
	case ".example", ".sample", ".template":
		r.Sample = true
	}
	r.Sample = r.Sample || language == Prose
	r.Test = r.Test || r.Fixture || TestedName(file) != Stem(file) || helpsTests(Stem(file))
	return r
}

// enter adds what one folder says of a file below it.
func (r *Role) enter(folder string, language Language) {
	lower := strings.ToLower(folder)
	if words := strings.ReplaceAll(lower, "_", "-"); strings.HasPrefix(words, "ab-test") { // a product's experiments
		return
	}
	for word := range strings.FieldsFuncSeq(lower, func(c rune) bool { return strings.ContainsRune("._-", c) }) {
		switch word {
		case "testdata", "fixture", "fixtures", "testcases":
			r.Fixture = true
		case "snapshots", "golden", "corpus", "baselines", "resources", "data":
			r.Fixture = r.Fixture || r.Test && !language.Program()
		case "test", "tests", "testing", "testutil", "testutils", "unittest", "unittests",
			"e2e", "mock", "mocks", "fake", "fakes", "cypress":
			r.Test = true
		}
	}
	switch lower {
	case "spec", "specs":
		r.Test = true
	case "doc", "docs", "examples", "samples", "templates", "exercises", "snippets":
		r.Sample = true
	}
	if strings.HasSuffix(folder, "Test") || strings.HasSuffix(folder, "Tests") { // as in commonTest and Shop.UnitTests
		r.Test = true
	}
}

// Stem returns a file's name without its folder and its last extension.
func Stem(file string) string { return strings.TrimSuffix(path.Base(file), path.Ext(file)) }

// TestedName returns a file's name without its extension, and without the mark
// that its language puts on a test: "cart" for cart_test.go and for cart.go.
func TestedName(file string) string {
	name := Stem(file)
	for _, suffix := range testSuffixes(Of(file)) {
		tested, marked := strings.CutSuffix(name, suffix)
		allCapitals := suffix == "IT" && name == strings.ToUpper(name) // as in AUDIT
		if marked && !allCapitals {
			return tested
		}
	}
	return strings.TrimPrefix(strings.TrimPrefix(name, "test_"), "test-")
}

// testSuffixes are the endings by which a language's test runners find tests.
// They differ: CartSpec.scala is a test, and PodSpec.py is not.
func testSuffixes(l Language) []string {
	suffixes := []string{"_test", "-test", ".test", "_tests", "_unittest"}
	switch l {
	case JavaScript, TypeScript, TSX, Vue:
		return append(suffixes, ".spec", "_spec", ".cy", ".e2e", ".e2e-spec")
	case Ruby, Lua, "crystal":
		return append(suffixes, "_spec")
	case Scala, Groovy:
		return append(suffixes, "Test", "Tests", "IT", "Spec")
	case Java, Kotlin:
		return append(suffixes, "Test", "Tests", "IT")
	case CSharp, PHP, Swift, C, ObjectiveC:
		return append(suffixes, "Test", "Tests")
	}
	return suffixes
}

// helpsTests reports whether a name is that of a mock, a fake or a suite's set-up.
func helpsTests(name string) bool {
	for _, prefix := range [...]string{"mock", "Mock", "fake", "Fake"} {
		rest, found := strings.CutPrefix(name, prefix)
		rest = strings.TrimPrefix(rest, "s")
		if found && (rest == "" || !unicode.IsLower(rune(rest[0]))) { // but not mockup or faker
			return true
		}
	}
	return name == "test" || name == "tests" || name == "conftest" || strings.HasSuffix(name, "_mock")
}
