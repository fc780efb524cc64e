package report

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"gainsay/internal/code/diff"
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
	case v.Decision.Verdict == gate.NoWork,
		v.Decision.Verdict == gate.Clean && (v.Latest.Number == 0 || v.Latest.Outcome == gate.NothingToReview):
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

// missingReview returns the reasons which say that the content has no complete review.
func (v *view) missingReview() (reasons []gate.Reason) {
	for _, r := range v.Decision.Reasons {
		switch r.Code {
		case gate.UnreviewedChanges, gate.UnreadWork, gate.ReviewFailed, gate.ReviewRunning, gate.LedgerDamaged:
			reasons = append(reasons, r)
		}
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
	if n := len(v.Decision.Unread); n > 0 {
		line += fmt.Sprintf(", with %d more not reviewed", n)
	}
	if r.Risk != "" {
		line += ". Risk: " + r.Risk
	}
	return line + "."
}

// Gaps lists what the verdict does not vouch for: the code that was not read, and the checks that were not run.
func (v *view) Gaps() []diff.Skipped {
	gaps := slices.Clone(v.Decision.Unread)
	for _, check := range v.Decision.ChecksNotRun {
		gaps = append(gaps, diff.Skipped{File: text.Clip(check, brief), Reason: "a check that was not run, for want of trust"})
	}
	for _, request := range v.Decision.Unsent {
		gaps = append(gaps, diff.Skipped{File: request, Reason: "the reviewer asked for it, and it was not sent"})
	}
	return gaps
}

// HiddenNitpicks counts the nitpicks that are not shown, or is empty.
func (v *view) HiddenNitpicks() string {
	if n := len(v.All) - len(v.Shown); n > 0 {
		return text.Count(n, "nitpick") + " not shown."
	}
	return ""
}

// folded counts what Markdown leaves out, and names the command that shows it. It is empty if nothing is left out.
func (v *view) folded() string {
	if len(v.Unfolded) == len(v.All) {
		return ""
	}
	return finding.Folded(v.All) + " not shown; `gainsay report --all` has everything."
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
		if said := text.Join(", ", notes...); said != "" {
			name += " (" + said + ")"
		}
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return strings.Join(names, ", ")
}

func spaced[S ~string](s S) string { return strings.ReplaceAll(string(s), "_", " ") }

// plain is all that f says below its title, for formats that have no markup.
func plain(f *finding.Finding) string {
	var fix, claim string
	if f.Fix != "" {
		fix = "Fix: " + f.Fix
	}
	if f.State != finding.Open {
		claim = text.Join(": ", "Now "+f.Outcome(), string(f.ResolutionNote))
	}
	return text.Safe(text.Join("\n\n", f.Why, output(f), fix, f.Caveat(), claim))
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

func subject(a gate.Assessment) string { return text.Join(": ", a.Mode, a.Target) }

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
	if v.Latest.ShownTree() != "" {
		tree = "tree `" + text.Short(v.Latest.Tree) + "`"
	}
	return text.Join(" · ", text.Join(" ", "gainsay", v.Version), tree)
}

func when(t time.Time) string { return t.UTC().Format("2006-01-02 15:04 UTC") }
