package rules

import (
	"slices"
	"strings"

	"gainsay/internal/code/outline"
	"gainsay/internal/finding"
)

var (
	ruleSkip = rule{"skipped-test", "testing", finding.High,
		"Let the test run, and make it pass. If it cannot run everywhere, skip it only under that condition."}
	ruleFocus = rule{"focused-test", "testing", finding.High, "Remove the focus, so that the whole suite runs."}
)

var skipSigns = []sign{
	{langs: langGo, words: ".Skip", judge: skipStatement,
		match: `(^|[{;] *)(t|tb|b|f|c|tt|\w+\.T\(\))\.Skip(f|Now)?\(`},
	{langs: langGo, words: "go:build", inComment: true, judge: neverBuilt,
		match: `^//go:build (ignore|never|skip|disabled)$`},
	{langs: langGo, words: "It( Describe( Context(", judge: skipped, match: `(^|= )[PX](It|Describe|Context)\("`},
	{langs: langGo, words: "FIt( FDescribe( FContext(", judge: focused, match: `(^|= )F(It|Describe|Context)\("`},

	{langs: langPython, words: "skip xfail expectedFailure", judge: skipDecorator,
		match: `^(@|pytestmark *= *\[?)((pytest\.)?mark\.|unittest\.)?(skip|skipif|skipIf|skipUnless|xfail|expectedFailure)\b`},
	{langs: langPython, words: "skip xfail SkipTest", judge: skipStatement,
		match: `(^|: )(pytest\.(skip|xfail)\(|self\.skipTest\(|raise (unittest\.)?SkipTest\b)`},

	{langs: langJS, words: ".only fit( fdescribe( only:", judge: focused,
		match: `^(await )?((it|test|describe|context|suite|specify)(\.\w+)*\.only\b|f(it|describe)\("` +
			`|(it|test|describe)\(.*\bonly: *true)`},
	{langs: langJS, words: ".skip .fixme", judge: skipStatement,
		match: `(^|[{;] *|\) )(this|t|ctx|context|test)\.(skip|fixme)\((true\b.*|"*\);?)$`},
	{langs: langJS, words: "skip .fixme .todo xit xtest xdescribe xcontext", judge: skipped,
		match: `^(await )?((it|test|describe|context|suite` +
			`|specify)(\.\w+)*\.((skip|fixme)(\.\w+|\(("|$|[\w.]+, *(async|\(|function)))|todo\("+,|skipIf\(true\))` +
			`|x(it|test|describe|context)[(.]|(it|test|describe)\(.*\bskip: *(true|"))`},

	{langs: langJVM, words: "@Disabled @Ignore enabled", judge: skipped,
		match: `^(@\w+ +)*@([\w.]+\.)?((Disabled|Ignore)\b|Test\(.*\benabled *= *false)`},
	{langs: langJVM, words: "assume", judge: skipStatement, match: `^(\w+\.)?assume(True\(false|False\(true)[,)]`},
	{langs: langCSharp, words: "Skip Ignore", judge: skipped,
		match: `^\[(.*[\[,] *)?((Fact|Theory)\(.*\bSkip *= *"|Ignore[(\]])`},
	{langs: langCSharp, words: "Assert.", judge: skipStatement, match: `\bAssert\.(Ignore|Inconclusive|Skip)\(`},
	{langs: langRust, words: "#[ignore", judge: skipped, match: `^(#\[\w+\] *)?#\[ignore\b`},
	{langs: langC, words: "DISABLED_", judge: skipped, match: `^(TYPED_)?TEST(_[FP])?\(.*\bDISABLED_`},
	{langs: langC, words: "SKIP TEST_IGNORE", judge: skipStatement,
		match: `(^|[){] )(GTEST_SKIP|SKIP|TEST_IGNORE(_MESSAGE)?)\(`},

	{langs: langRuby, words: "fit fdescribe fcontext focus", judge: focused,
		match: `^((RSpec\.)?f(it|describe|context)[ (]["A-Z]` +
			`|(RSpec\.)?(it|describe|context|specify|scenario)\b.*, *(:focus\b|focus: true))`},
	{langs: langRuby, words: "xit xdescribe xcontext xspecify xscenario skip", judge: skipped,
		match: `^((RSpec\.)?x(it|describe|context|specify|scenario)[ (]` +
			`|(RSpec\.)?(it|describe|context|specify|scenario)\b.*, *(:skip\b|skip: (true|")))`},
	{langs: langRuby, words: "skip pending", judge: skipStatement,
		match: `^(skip|pending)($|[ (]"| (if|unless) )`},
	{langs: langPHP, words: "markTest", judge: skipStatement, match: `(->|::)markTest(Skipped|Incomplete)\(`},
	{langs: langPHP, words: "->skip(", judge: skipped, match: `^\}\)->skip\("*\)`},
	{langs: langPHP, words: "->only(", judge: focused, match: `^\}\)->only\(\)`},
}

var returnSigns = []sign{{langs: anyLanguage, words: "return", judge: earlyReturn, match: `^return;?$`}}

func focused(s *source, i int) report {
	if !s.Test {
		return report{}
	}
	return report{rule: &ruleFocus, proof: proven, under: s.owners()[i], title: "Focused test switches off the others",
		why: "While a test is focused the runner leaves out the rest, so the suite passes without running them."}
}

// skipped judges an annotation or a name that switches a test off.
func skipped(s *source, i int) report {
	owner := s.owners()[i]
	if !s.Test && (owner == nil || !s.isTest(owner)) {
		return report{}
	}
	r := report{rule: &ruleSkip, proof: proven, under: owner, title: "Test is skipped",
		why: "The test no longer runs under any condition, so the suite passes whether or not the code works."}
	isCondition := func(code string) bool {
		return hasAny(code, strings.HasPrefix, "if ", "if(", "else", "} else", "unless ") && !alwaysSo.in(code)
	}
	if p := s.parents()[i]; p >= 0 && isCondition(s.code(p)) {
		return onlySometimes(r)
	}
	return r
}

func onlySometimes(r report) report {
	r.title, r.why = "Test is skipped under a condition", "Where the condition holds, the suite passes without this test."
	r.onlyInOld = true
	return r.suspect("The condition may hold only where the test cannot run.")
}

const (
	conditionalMark pattern = `(skipif|skipIf|skipUnless)\b|xfail\( *([^")r]|r[^ae])`
	constantMark    pattern = `(skipif|skipIf|xfail)\( *(True|1) *[,)]|skipUnless\( *(False|0) *[,)]`
)

func skipDecorator(s *source, i int) report {
	r, code := skipped(s, i), s.code(i)
	if strings.HasSuffix(code, "(") && s.next(i) < len(s.lines) {
		code += s.code(s.next(i))
	}
	switch {
	case r.proof != proven:
	case conditionalMark.in(code) && !constantMark.in(code):
		return onlySometimes(r)
	case hasAny(code, strings.Contains, "xfail", "expectedFailure"):
		r.title, r.why = "Test is marked as expected to fail", "The suite now passes although this test fails."
	}
	return r
}

const setUp pattern = `(?i)^(set_?up|before|TestMain)`

// skipStatement judges a call that skips the running test.
func skipStatement(s *source, i int) report {
	r := skipped(s, i)
	switch owner := r.under; {
	case r.proof != proven:
	case s.conditional(i):
		return onlySometimes(r)
	case owner != nil && s.testAt(i) == nil && !setUp.in(owner.Name) && s.lang != langJS && s.lang != langRuby:
		return r.suspect("It is in a helper, which may be called only where the test cannot run.")
	case owner != nil && s.lang == langRuby && strings.HasPrefix(s.code(owner.Head), "def ") && !s.isTest(owner):
		return report{}
	}
	return r
}

// earlyReturn judges a bare return, which is a skip if it cuts a test short.
func earlyReturn(s *source, i int) report {
	test, next := s.owners()[i], s.next(i)
	inTest := test != nil && s.isTest(test) && s.parents()[i] == test.Head
	cutsShort := inTest && test.Span.Has(next) && s.indent(next) == s.indent(i)
	if !cutsShort || s.conditional(i) {
		return report{}
	}
	return report{rule: &ruleSkip, proof: proven, under: test, title: "Test returns before its checks",
		why: "The rest of the test can never run, so it passes whether or not the code works."}
}

func neverBuilt(s *source, i int) report {
	if !s.Test || !s.atTop(i) || !slices.ContainsFunc(s.symbols(), func(sym symbol) bool { return s.isTest(&sym) }) {
		return report{}
	}
	return report{rule: &ruleSkip, proof: proven, title: "Test file is left out of the build",
		why: "None of its tests run any more, so the suite passes whether or not the code works."}
}

// unregistered reports a test that is still in the file, but that the runner no
// longer finds: it lost its annotation, or its name gained a prefix.
func unregistered(f *file, name string, now map[string][]*symbol) report {
	prefixes := [...]string{"", "_", "x", "X", "x_", "skip", "Skip", "skip_", "disabled", "Disabled", "disabled_", "DISABLED_"}
	for _, prefix := range prefixes {
		same := now[prefix+name]
		if len(same) != 1 || same[0].Kind != outline.Func || f.new.isTest(same[0]) || f.new.mentions(prefix+name) > 1 ||
			prefix == "" && f.new.isChanged(same[0].Head) {
			continue
		}
		// A new annotation may be one that is not known here.
		if above := same[0].Head - 1; above >= 0 && hasAny(f.new.code(above), strings.HasPrefix, "@", "[", "#[") && prefix == "" {
			continue
		}
		return report{rule: &ruleSkip, proof: proven, line: same[0].Head, title: "Test is no longer run",
			why: "The function is still there, but the runner no longer takes it for a test, and nothing in the file calls it."}
	}
	return report{}
}

// mentions counts the lines whose code holds name.
func (s *source) mentions(name string) int {
	n := 0
	for _, line := range s.blanked() {
		if strings.Contains(line, name) {
			n++
		}
	}
	return n
}
