package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"gainsay/internal/finding"
	"gainsay/internal/gate"
	"gainsay/internal/text"
)

// The wording here is shared by the formats. It is plain text, which each format escapes.

// Headline puts the verdict in words.
func (v *view) Headline() string {
	switch end := v.Session.End; {
	case v.Decision.Verdict == gate.CleanWithExceptions:
		return "Passed, with " + text.Count(len(v.Exceptions()), "accepted exception")
	case v.Decision.Verdict == gate.Clean && (v.Latest.Number == 0 || v.Latest.Outcome == gate.NothingToReview):
		return "Nothing to review"
	case v.Decision.Verdict == gate.Clean:
		return "Passed"
	case end != nil && end.Abandoned:
		return "Not passed: abandoned"
	case v.Decision.Verdict == gate.MaxRoundsReached:
		return "Not passed: round limit reached"
	}
	return "Not passed"
}

// Reasons says why there is no pass.
func (v *view) Reasons() (reasons []string) {
	for _, r := range v.Decision.Reasons {
		reasons = append(reasons, r.Message)
	}
	if end := v.Session.End; end != nil && end.Note != "" {
		reasons = append(reasons, "The person who ended it wrote: "+end.Note)
	}
	return reasons
}

// Byline says who reviewed what.
func (v *view) Byline() string {
	r := v.Latest
	if r.Number == 0 {
		return "No review has run."
	}
	var all []gate.Reviewer
	for _, round := range v.Rounds {
		all = append(all, round.Reviewers...)
	}
	line := text.Count(len(v.Rounds), "round")
	if len(all) > 0 {
		line += " by " + reviewers(all)
	}
	line += fmt.Sprintf(" on %s (+%d −%d)", text.Count(r.Files, "file"), r.Added, r.Removed)
	if len(r.Skipped) > 0 {
		line += fmt.Sprintf(", with %d more not reviewed", len(r.Skipped))
	}
	if r.Risk != "" {
		line += ". Risk: " + r.Risk
	}
	return line + "."
}

// HiddenNitpicks counts the nitpicks that are not shown, or is empty.
func (v *view) HiddenNitpicks() string {
	if n := len(v.All) - len(v.Shown); n > 0 {
		return text.Count(n, "nitpick") + " not shown."
	}
	return ""
}

func reviewers(list []gate.Reviewer) string {
	var names []string
	for _, r := range list {
		name, notes := r.Name, []string{r.Model}
		if r.FallbackFor != "" {
			notes = append(notes, "standing in for "+r.FallbackFor)
		}
		if r.SameVendor {
			notes = append(notes, "same vendor as the builder")
		}
		if said := join(", ", notes...); said != "" {
			name += " (" + said + ")"
		}
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return strings.Join(names, ", ")
}

// join joins the parts that are not empty.
func join(sep string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(s string) bool { return s == "" }), sep)
}

func spaced[S ~string](s S) string { return strings.ReplaceAll(string(s), "_", " ") }

func who(by string) string {
	switch by {
	case finding.ByBuilder:
		return "the builder"
	case finding.ByPerson:
		return "a person"
	case string(finding.Rules), string(finding.Check):
		return "the " + by
	}
	return cmp.Or(by, "the reviewer")
}

func resolution(r finding.Resolution, of string) string {
	switch {
	case r == finding.WontFix:
		return "won't fix"
	case of != "":
		return "duplicate of " + of
	}
	return spaced(r)
}

// status says where f stands, and on whose word.
func status(f *finding.Finding) string {
	as, step := resolution(f.Resolution, f.DuplicateOf), f.Last()
	switch {
	case f.State == finding.Claimed:
		return "claimed " + as + ", not confirmed"
	case f.State == finding.AwaitingPerson:
		return as + ", awaiting a person"
	case f.State == finding.Closed && step.Action == finding.Cleared:
		return as + ", confirmed by " + who(step.By)
	case f.State == finding.Closed && step.Action == finding.Waived:
		return as + ", waived by " + who(step.By)
	case f.State == finding.Closed:
		return as + ", closed by " + who(step.By)
	case f.Blocking:
		return "open, blocking"
	case f.Section == finding.Question:
		return "open question"
	case f.Section == finding.Nitpick:
		return "nitpick"
	}
	return "open, not blocking"
}

// deed says what happened in a step.
func deed(s finding.Step) string {
	as, by := resolution(s.Resolution, s.DuplicateOf), " by "+who(s.By)
	switch {
	case s.Action == finding.Resolved && s.State == finding.Closed:
		return "closed as " + as + by
	case s.Action == finding.Resolved:
		return "claimed as " + as + by
	case s.Action == finding.Cleared:
		return "confirmed as " + as + by
	case s.Action == finding.Waived:
		return "waived as " + as + by
	}
	return string(s.Action) + by
}

// origin says what kind of finding f is, and who stands behind it.
func origin(f *finding.Finding) string {
	switch f.Source {
	case finding.Check:
		return "failing check"
	case finding.Rules:
		return join(" · ", f.Category, join(" ", "rule", f.Rule))
	}
	return join(" · ", f.Category, strings.Join(f.Reviewers, ", "), "confidence "+strconv.Itoa(f.Confidence))
}

// caveat gives the doubts about f and the second opinion on it, or is empty.
func caveat(f *finding.Finding) string {
	var doubt, second string
	if f.Doubt != "" {
		doubt = "In doubt: " + strings.TrimSuffix(f.Doubt, ".") + "."
	}
	switch f.Verification {
	case finding.Unverified:
		second = "No second model has checked this."
	case finding.Confirmed:
		second = "A second model confirms it."
	case finding.Unsure:
		second = "A second model is unsure."
	case finding.Disputed:
		second = "A second model disputes it."
	}
	return join(" ", doubt, second, f.VerifierReason)
}

// plain is all that f says below its title, for formats that have no markup.
func plain(f *finding.Finding) string {
	var fix, claim string
	if f.Fix != "" {
		fix = "Fix: " + f.Fix
	}
	if f.State != finding.Open {
		claim = join(": ", "Now "+status(f), string(f.ResolutionNote))
	}
	return text.Safe(join("\n\n", f.Why, output(f), fix, caveat(f), claim))
}

// level ranks f as both SARIF and workflow annotations do. They differ in the name of the lowest.
func level(f *finding.Finding, lowest string) string {
	switch {
	case f.Blocking:
		return "error"
	case f.Section == finding.Issue && f.Severity != finding.Info:
		return "warning"
	}
	return lowest
}

func met(answer string) string {
	switch answer {
	case "yes":
		return "met"
	case "no":
		return "not met"
	case "":
		return "not assessed"
	}
	return "unknown"
}

func subject(a gate.Assessment) string { return join(": ", a.Mode, a.Target) }

// thousands writes a count with separators.
func thousands(n int) string {
	s := strconv.Itoa(n)
	for i := len(s) - 3; i > 0; i -= 3 {
		s = s[:i] + "," + s[i:]
	}
	return s
}

// Colophon says what wrote the report, and of which content.
func (v *view) Colophon() string {
	var tree string
	if v.Latest.Tree != "" {
		tree = "tree `" + text.Short(v.Latest.Tree) + "`"
	}
	return join(" · ", join(" ", "gainsay", v.Version), tree)
}

func when(t time.Time) string { return t.UTC().Format("2006-01-02 15:04 UTC") }
