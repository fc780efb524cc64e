package finding

import (
	"cmp"
	"strconv"
	"strings"

	"gainsay/internal/text"
)

// The wording here is plain text, which the terminal and each report format escape.

// Status says where f stands, and names its resolution as `resolve --as` takes it.
func (f *Finding) Status() string {
	as := resolvedAs(f.Resolution, f.DuplicateOf)
	switch {
	case f.State == Claimed:
		return "claimed " + as
	case f.State == AwaitingPerson:
		return as + ", awaiting a person"
	case f.Exception:
		return as + ", an exception"
	case f.IsClosed():
		return as
	case f.Blocking:
		return "blocking"
	}
	return "not blocking"
}

// Outcome is Status for someone who reads a report: in plain words, and with whoever closed the finding.
func (f *Finding) Outcome() string {
	switch {
	case f.IsClosed():
		how, step := "closed", f.Last()
		switch step.Action {
		case Cleared:
			how = "confirmed"
		case Waived:
			how = "waived"
		}
		return inWords(resolvedAs(f.Resolution, f.DuplicateOf)) + ", " + how + " by " + step.actor()
	case f.State == Claimed:
		return inWords(f.Status()) + ", not confirmed"
	case f.State == AwaitingPerson:
		return inWords(f.Status())
	case f.Section == Question:
		return "open question"
	case f.Section == Nitpick:
		return "nitpick"
	}
	return "open, " + f.Status()
}

// Origin says what kind of finding f is, and who stands behind it.
func (f *Finding) Origin() string {
	switch f.Source {
	case Check:
		return "failing check"
	case Rules:
		return text.Join(" · ", f.Category, text.Join(" ", "rule", f.Rule))
	}
	return text.Join(" · ", f.Category, strings.Join(f.Reviewers, ", "), "confidence "+strconv.Itoa(f.Confidence))
}

// Caveat gives the doubts about f and the second opinion on it, or is empty.
func (f *Finding) Caveat() string {
	var doubt, second string
	if f.Doubt != "" {
		doubt = "In doubt: " + strings.TrimSuffix(f.Doubt, ".") + "."
	}
	switch f.Verification {
	case Unverified:
		second = "No second model has checked this."
	case Confirmed:
		second = "A second model confirms it."
	case Unsure:
		second = "A second model is unsure."
	case Disputed:
		second = "A second model disputes it."
	}
	return text.Join(" ", doubt, second, f.VerifierReason)
}

// Folded counts the minor ones among findings, as in "2 minor questions and 1 nitpick". It is empty if there are none.
func Folded(findings []*Finding) string {
	count := func(in Section, noun string) string {
		if n := len(Where(findings, func(f *Finding) bool { return f.Minor() && f.Section == in })); n > 0 {
			return text.Count(n, noun)
		}
		return ""
	}
	return text.Join(" and ", count(Question, "minor question"), count(Nitpick, "nitpick"))
}

// Deed says what happened in a step, and names its resolution as Status does.
func (s Step) Deed() string {
	as := resolvedAs(s.Resolution, s.DuplicateOf)
	switch {
	case s.Action == Resolved && s.State != Closed:
		return "claimed " + as
	case s.Action == Cleared:
		return "ruled resolved, as " + as
	}
	return text.Join(" as ", string(s.Action), as)
}

// Outcome is Deed for someone who reads a report: in plain words, and with whoever took the step.
func (s Step) Outcome() string { return inWords(s.Deed()) + " by " + s.actor() }

func (s Step) actor() string {
	switch s.By {
	case ByPerson:
		return "a person"
	case ByBuilder, string(Rules), string(Check):
		return "the " + s.By
	}
	return cmp.Or(s.By, "the reviewer")
}

func resolvedAs(r Resolution, duplicateOf string) string {
	return text.Join(" of ", string(r), duplicateOf)
}

func inWords(s string) string {
	return strings.ReplaceAll(strings.ReplaceAll(s, string(WontFix), "won't fix"), "_", " ")
}
