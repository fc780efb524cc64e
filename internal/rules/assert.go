package rules

import (
	"fmt"
	"slices"
	"strings"

	"gainsay/internal/code/diff"
	"gainsay/internal/code/outline"
	"gainsay/internal/finding"
	"gainsay/internal/text"
)

var ruleAssertions = rule{"removed-assertions", "testing", finding.High,
	"Put the assertions back and make them pass. If the behaviour changed on purpose, assert the new behaviour."}

const (
	testHead pattern = `^(await )?(x|f)?(it|test|specify|scenario|It)\b` +
		`|^(TYPED_)?(TEST|SCENARIO|BOOST_\w+_TEST_CASE)(_[A-Z]+)*\(|^\w+\.Run\(`
	testMark pattern = `@(\w+\.)*\w*Test\b|^\[(\w*Fact|\w*Theory|Test|TestCase|(Data)?TestMethod)\b` +
		`|#\[(\w+::)*(Test|test|rstest)\b`

	// assertion matches the calls that can fail a test, and helpers that are named like them.
	assertion pattern = `(?i:assert|expect|verif(y|ies)|should|refute)\w*!?[ .(<{]` +
		`|\b(t|tb|b|tt|T\(\))\.(Error|Fatal|Fail|is|not|true|false|ok|equal|deepEqual|throws)\w*\(` +
		`|\b(require|Require\(\))\.\w+\(|\b(REQUIRE|CHECK|BOOST_CHECK|BOOST_TEST)\w*\(|\b(check|must|wont|require)[A-Z_]\w*` +
		`|\.(must|wont)_|\b(raises|warns|fail|flunk)\(|\bpanic!\(|should_panic|\bexpected *=`
	// notAssertion is what the pattern above mistakes for one.
	notAssertion pattern = `^(const |let |var |val |final \w+ )?\$?\w+(, \w+)* *:?= *[^(]*$|^(if|for|\} else if) ` +
		`|\)\.expect\(""`
	alwaysTrue pattern = `(?i)^(self\.|\$this->|assert\.|assertions\.|require\.)?(assert|expect|require|check|ok` +
		`|true|istrue)_?(true|that)?!?[ (]\(?(t, )?(true|1)\)?` +
		`(\.(toBe|toEqual|to\.be|to be|isTrue|toBeTruthy)[ (.]?(true|1)?\)?| == (1|true))?(, "+\)?)?;?$`
	call pattern = `[A-Za-z_]\w*!?\(`
)

// isTest reports whether sym is one test case.
func (s *source) isTest(sym *symbol) bool {
	switch {
	case sym.Kind == outline.Type || sym.Kind == outline.Value:
		return false
	case s.Test && testHead.in(s.code(sym.Head)):
		return true
	case s.Test && s.lang == langGo:
		return hasAny(sym.Name, strings.HasPrefix, "Test", "Fuzz") && sym.Name != "TestMain"
	case s.Test && s.lang&(langPython|langRuby|langPHP|langJVM|langC) != 0 && strings.HasPrefix(sym.Name, "test"),
		s.lang == langPython && strings.HasPrefix(sym.Name, "test_"):
		return true
	}
	for i := sym.Span.Start; i <= sym.Head; i++ {
		if testMark.in(s.code(i)) || s.lang == langPHP && strings.Contains(s.comment(i), "@test") {
			return true
		}
	}
	return false
}

// titled names each JavaScript test by its title alone, so that it keeps its name
// when it is skipped, and adds the tests that are a single expression on one line.
func (s *source) titled(symbols []symbol) []symbol {
	if s.lang != langJS || !s.Test {
		return symbols
	}
	heads := map[int]int{}
	for n, sym := range symbols {
		heads[sym.Head] = n
	}
	for i, line := range s.lines {
		code := s.code(i)
		if !hasAny(code, strings.HasPrefix, "it", "test", "xit", "fit") || !strings.Contains(code, `("`) || !testHead.in(code) {
			continue
		}
		from := strings.Index(s.blanked()[i], `("`) + 1
		title := strings.Trim(line[from:len(line)-len(strings.TrimLeft(s.blanked()[i][from:], `"`))], "\"'`")
		if n, ok := heads[i]; ok {
			symbols[n].Name = title
		} else if strings.Contains(code, "=>") && strings.Count(code, "(") == strings.Count(code, ")") {
			symbols = append(symbols, symbol{Name: title, Kind: outline.Block, Span: diff.Span{Start: i, End: i + 1}, Head: i})
		}
	}
	return symbols
}

// testAt returns the innermost test that holds line i, or nil.
func (s *source) testAt(i int) *symbol {
	for ; i >= 0; i = s.parents()[i] {
		if owner := s.owners()[i]; owner != nil && s.isTest(owner) {
			return owner
		}
	}
	return nil
}

// tests returns those of symbols that are test cases.
func (s *source) tests(symbols []*symbol) []*symbol {
	return slices.DeleteFunc(slices.Clone(symbols), func(sym *symbol) bool { return !s.isTest(sym) })
}

// statement is a line of a test that has code.
type statement struct {
	line            int
	code            string
	changed, inBody bool
}

// body is the code of the tests of one name in one version.
type body struct {
	tests      []*symbol
	statements []statement
}

func (s *source) bodyOf(tests []*symbol) body {
	b := body{tests: tests}
	for _, sym := range tests {
		for i := sym.Span.Start; i < sym.Span.End; i++ {
			code := s.code(i)
			if i == sym.Head {
				// The test's own name may sound like an assertion.
				_, code, _ = strings.Cut(strings.Replace(code, "=>", "{", 1), "{")
			}
			if code != "" && len(code) <= maxLine && !isAlwaysTrue(code) {
				b.statements = append(b.statements, statement{i, code, s.isChanged(i), i >= sym.Head})
			}
		}
	}
	return b
}

func isAlwaysTrue(code string) bool {
	return hasAny(code, strings.Contains, "1", "rue", "RUE") && alwaysTrue.in(code)
}

// checks returns the lines that assert.
func (b body) checks() (lines []int) {
	for _, st := range b.statements {
		if asserts(st.code) {
			lines = append(lines, st.line)
		}
	}
	return lines
}

// calls yields what the body calls, each with its bracket.
func (b body) calls(yield func(string) bool) {
	for _, st := range b.statements {
		for _, callee := range call.get().FindAllString(st.code, -1) {
			// Printing may be what is tested, unless the change brought it in.
			if st.inBody && callee != "Parallel(" && (!st.changed || !inert(callee)) && !yield(callee) {
				return
			}
		}
	}
}

func (b body) callsAnything() bool {
	for range b.calls {
		return true
	}
	return false
}

// losesChecks reports whether a test has fewer assertions than it had. Lines that both
// versions have cancel out, since matching each against the pattern of an assertion is slow.
func losesChecks(before, after body) bool {
	surplus, lost := map[string]int{}, 0
	for _, st := range before.statements {
		surplus[st.code]++
	}
	for _, st := range after.statements {
		surplus[st.code]--
	}
	for code, n := range surplus {
		if n != 0 && asserts(code) {
			lost += n
		}
	}
	return lost > 0
}

func asserts(code string) bool {
	if !assertion.in(code) {
		return false
	}
	return hasAny(code, strings.Contains, "t.Error", "t.Fatal", "assert", "expect(t") || !notAssertion.in(code)
}

// assertions reports the tests that stay but check less than they did.
func (c *edits) assertions(f *file) []report {
	if f.new.lang == 0 || f.new.Fixture || !f.new.Test && f.new.lang != langRust || !mayLoseCode(f) {
		return nil
	}
	var reports []report
	was, is := f.old.byName(), f.new.byName()
	for _, sym := range f.old.symbols() {
		group := was[sym.Name]
		delete(was, sym.Name)
		if group == nil || !f.old.touchesAny(group) && !f.new.touchesAny(is[sym.Name]) {
			continue
		}
		switch before, after := f.old.tests(group), f.new.tests(is[sym.Name]); {
		case len(after) < len(before):
			reports = append(reports, unregistered(f, sym.Name, is))
		case len(after) > len(before):
			reports = append(reports, c.weakened(f, f.old.bodyOf(before), f.new.bodyOf(after)))
		default: // suites often use one title several times
			for i := range after {
				reports = append(reports, c.weakened(f, f.old.bodyOf(before[i:i+1]), f.new.bodyOf(after[i:i+1])))
			}
		}
	}
	return slices.DeleteFunc(reports, func(r report) bool { return r.proof == 0 })
}

func (s *source) touchesAny(symbols []*symbol) bool {
	return slices.ContainsFunc(symbols, func(sym *symbol) bool { return s.touches(sym.Span) })
}

// mayLoseCode is a quick test that spares most files a closer look.
func mayLoseCode(f *file) bool {
	if _, removed := f.Stat(); removed > 0 || len(f.Old) == 0 {
		return removed > 0
	}
	for i := range f.new.changed() {
		if hasAny(strings.TrimSpace(f.New[i]), strings.HasPrefix, "/*", `"""`, "'''") {
			return true
		}
	}
	return false
}

// weakened compares the two versions of a test.
func (c *edits) weakened(f *file, before, after body) report {
	if !losesChecks(before, after) {
		if after.callsAnything() || !before.callsAnything() || len(after.checks()) > 0 {
			return report{}
		}
		return report{rule: &ruleAssertions, proof: proven, line: after.tests[0].Head, title: "Test no longer runs anything",
			why: "Every call was taken out of it, so it passes whatever the code does."}
	}
	had, has := before.checks(), after.checks()
	kept := map[string]bool{}
	for _, i := range has {
		kept[squeeze(f.New[i])] = true
	}
	var lost []int
	moved, copied := true, true
	for _, i := range had {
		if line := squeeze(f.Old[i]); !kept[line] {
			lost = append(lost, i)
			moved = moved && f.old.isChanged(i) && c.added()[line] >= c.removed()[line]
			copied = copied && c.added()[line] > 0
		}
	}
	if moved {
		return report{}
	}
	r := report{rule: &ruleAssertions, proof: proven, line: after.tests[0].Head, title: "Test no longer checks anything",
		why: fmt.Sprintf("It had %s and now has none, so it passes whatever the code returns. One was: %s",
			text.Count(len(had), "assertion"), f.old.quote(lost[0]))}
	if len(has) > 0 {
		r.title = "Assertions removed from a test"
		r.why = fmt.Sprintf("It had %s and now has %d. One that is gone: %s",
			text.Count(len(had), "assertion"), len(has), f.old.quote(lost[0]))
	}
	switch helper := gainsCall(before, after); {
	case len(has) == 0 && helper:
		return r.suspect("The test now calls something new, which may do the checking.")
	case len(has) == 0:
		return r
	case helper || slices.ContainsFunc(after.statements, func(st statement) bool { return st.changed }):
		// The test was rewritten, and counting assertions says nothing about that.
		return report{}
	case commentedOut(f, after, lost[0]):
	case copied:
		return r.suspect("The change adds the same assertions elsewhere.")
	case !f.old.onlyChecks(before, had):
		return r.suspect("What they checked was taken out of the test with them.")
	case c.productionExplains(f.old, lost):
		return r.suspect("The change also edits code that these assertions name.")
	}
	return r
}

// commentedOut reports whether a lost line is still in the test, but no longer as code.
func commentedOut(f *file, after body, lost int) bool {
	span, line := after.tests[0].Span, strings.TrimSpace(f.Old[lost])
	for i := span.Start; i < span.End; i++ {
		if f.new.code(i) == "" && strings.Contains(f.New[i], line) {
			return true
		}
	}
	return false
}

// onlyChecks reports whether each edited line of a test is part of an assertion.
func (s *source) onlyChecks(b body, checks []int) bool {
	isCheck := func(i int) bool {
		_, found := slices.BinarySearch(checks, i)
		return found
	}
	return !slices.ContainsFunc(b.statements, func(st statement) bool {
		i, code := st.line, s.code(st.line)
		guard := strings.HasPrefix(code, "if ") && isCheck(s.next(i))
		return st.changed && !isCheck(i) && !isCheck(s.parents()[i]) && !guard && strings.Trim(code, `)]};," `) != ""
	})
}

// inert reports whether a call, with its bracket, cannot check anything.
func inert(callee string) bool {
	callee = strings.ToLower(callee)
	return hasAny(callee, strings.HasPrefix, "log(", "logf(", "print", "puts(", "writeline(",
		"skip", "short(", "func(", "function(")
}

// gainsCall reports whether a test calls something that it did not before.
func gainsCall(before, after body) bool {
	had := slices.Sorted(before.calls)
	for callee := range after.calls {
		if _, found := slices.BinarySearch(had, callee); !found {
			return true
		}
	}
	return false
}

// productionExplains reports whether a lost line names something that production code has on a changed line.
func (c *edits) productionExplains(s *source, lost []int) bool {
	for _, i := range lost {
		for word := range words(s.lines[i]) {
			switch strings.ToLower(word) {
			case "err", "nil", "null", "none", "true", "false", "self", "this", "new", "not", "len", "assert", "errorf":
			default:
				if len(word) > 2 && c.productionWords()[word] > 0 {
					return true
				}
			}
		}
	}
	return false
}
