package rules

import (
	"strings"

	"gainsay/internal/code/outline"
	"gainsay/internal/finding"
)

var ruleStub = rule{"stub", "correctness", finding.High, "Write the missing code, or remove the stub and whatever calls it."}

var stubSigns = []sign{
	{langs: langRust, words: "todo!", judge: unfinished, match: `\btodo!\(`},
	{langs: langKotlin, words: "TODO(", judge: unfinished, match: `\bTODO\(("|\))`},
	{langs: langRust, words: "unimplemented!", judge: stub, match: `\bunimplemented!\(`},
	{langs: langPython | langRuby, words: "NotImplemented", judge: abstractOrStub,
		match: `\b(raise|fail)[ (]NotImplemented(Error)?\b`},
	{langs: langCSharp | langJVM | langJS | langPHP, words: "NotImplemented", judge: stub,
		match: `\bthrow (new )?[\w.\\]*NotImplemented(Exception|Error)\b`},
	{langs: anyLanguage, words: "mplement MPLEMENT TODO todo", judge: stubByMessage,
		match: `\b(panic!?|throw|raise|error|assert|Fatalf?)\b.*"|^return\b.*(errors\.New|Errorf|Err)\(.*"`},
}

const (
	stubMessage pattern = `(?i)["'\x60]([\w.:#()]+:? (is )?)?(not (yet )?implemented( yet)?|unimplemented` +
		`|implement me)[.!]?["'\x60]|["'\x60](todo\b|not (yet )?implemented( yet)?:)`
	forLater    pattern = `(?i)\b(todo|fixme|yet|later|implement me)\b`
	forSubclass pattern = `(?i)subclass|sub-class|overrid|abstract|must (be )?implement|should (be )?implement|derived`
	baseClass   pattern = `\b(ABC|ABCMeta|Protocol|abstract)\b` +
		`|^(export )?(default )?(class|module) \w*(Base|Abstract|Mixin|Interface)`
	dispatcher pattern = `^@[\w.]*(abstract|overload|singledispatch)`
)

// unfinished judges a marker that has no other use than to stand for missing code.
func unfinished(s *source, i int) report {
	if s.lang == langRust && s.inRustTests(i) {
		return report{}
	}
	return report{rule: &ruleStub, proof: proven, under: s.owners()[i], title: "Code is left unimplemented",
		why: "Whatever reaches this line fails, because it stands in for code that was not written."}
}

// stub judges a "not implemented" error, which may also refuse a case on purpose.
func stub(s *source, i int) report {
	r := unfinished(s, i)
	switch {
	case r.proof == 0 || s.abstract(i):
		return report{}
	case r.under == nil || s.conditional(i) || strings.Contains(s.code(i), " => ") && s.lang == langRust:
		return r.suspect("It is reached only in some cases, which may be unsupported on purpose.")
	case s.lang == langGo && s.constrained():
		return r.suspect("The file is built only for some platforms, where this may be unsupported on purpose.")
	}
	return r
}

func stubByMessage(s *source, i int) report {
	if !stubMessage.in(s.lines[i]) {
		return report{}
	}
	return stub(s, i)
}

// abstractOrStub judges NotImplementedError, which in a method is also how these languages say "abstract".
func abstractOrStub(s *source, i int) report {
	r := stub(s, i)
	if r.proof != proven || forLater.in(s.lines[i]) || forLater.in(s.comment(max(i-1, 0))) || s.class(r.under) == nil {
		return r
	}
	r.worseInOld = true
	return r.suspect("The method may be abstract, or unsupported on purpose.")
}

// class returns the type that a method belongs to, or nil.
func (s *source) class(method *symbol) *symbol {
	if p := s.parents()[method.Head]; p >= 0 {
		if owner := s.owners()[p]; owner != nil && owner.Kind == outline.Type {
			return owner
		}
	}
	return nil
}

// abstract reports whether line i is in a method that is there to be overridden.
func (s *source) abstract(i int) bool {
	method := s.owners()[i]
	if method == nil {
		return false
	}
	for j := max(method.Span.Start, i-maxLookBack); j <= min(i+1, method.Span.End-1); j++ {
		isOverride := j != i && strings.Contains(strings.ToLower(s.code(j)), "overrid")
		if dispatcher.in(s.code(j)) || !isOverride && forSubclass.in(s.lines[j]) {
			return true
		}
	}
	class := s.class(method)
	return class != nil && baseClass.in(s.code(class.Head))
}

// constrained reports whether a Go file has a build constraint.
func (s *source) constrained() bool {
	for _, line := range s.lines[:min(len(s.lines), 40)] {
		if strings.HasPrefix(line, "//go:build ") {
			return true
		}
	}
	return false
}

// inRustTests reports whether line i is in a module or function that is compiled only for tests.
func (s *source) inRustTests(i int) bool {
	for p := s.parents()[i]; p >= 0; p = s.parents()[p] {
		if p > 0 && hasAny(s.code(p-1), strings.Contains, "cfg(test)", "test]") || strings.Contains(s.code(p), "mod test") {
			return true
		}
	}
	return false
}
