package term

import (
	"cmp"
	"fmt"
	"strings"

	"gainsay/internal/command/review"
	"gainsay/internal/finding"
	"gainsay/internal/gate"
	"gainsay/internal/text"
)

// mostInFull is how many issues a review shows in full. An agent's shell cuts longer output.
const mostInFull = 20

// Review writes the result of a round.
func (p *Page) Review(res *review.Result) {
	r := &res.Round
	all := finding.Sorted(res.Session.Findings)
	p.outcome(res)
	p.whatWasRead(res)
	if r.Failure != "" {
		p.field("Not complete", r.Failure)
	}
	if r.Risk != "" || r.Summary != "" {
		p.gap()
		if r.Risk != "" {
			p.line("%s", p.paint(bold, "Risk: "+capital(r.Risk)))
		}
		if r.Summary != "" {
			p.wrap("> ", "> ", p.prose(r.Summary))
		}
	}

	issues := finding.Where(all, finding.Issue.Pending)
	if len(issues) > 0 {
		p.heading(2, bold, fmt.Sprintf("Issues (%d)", len(issues)))
	}
	for _, f := range issues[:min(len(issues), mostInFull)] {
		p.Finding(f)
	}
	p.list("More issues", issues[min(len(issues), mostInFull):], (*finding.Finding).Status)
	p.doubts(res, finding.Where(all, func(f *finding.Finding) bool { return !f.IsClosed() }))
	p.list("Closed in this round", finding.Where(all, func(f *finding.Finding) bool {
		last := f.Last()
		return last.Action == finding.Cleared && last.Round == r.Number && !res.Reused
	}), (*finding.Finding).Status)

	// An agent has just read all that `fix` would print. For a person, `fix` is the picker.
	open := finding.Where(issues, func(f *finding.Finding) bool { return f.State == finding.Open })
	shownInFull := !p.terminal() && len(open) > 0 && len(issues) <= mostInFull
	switch {
	case res.Decision != nil && shownInFull && res.Decision.Next == fixCommand:
		p.verdict(*res.Decision)
		p.howToResolve(open[0])
	case res.Decision != nil:
		p.Gate(*res.Decision)
	case res.Side:
		p.gap()
		p.line("This was a side review. The session is as it was.")
		if r.Outcome == gate.Fix && res.Session.Scope.Kind == gate.ScopeCommit {
			p.Next(fixCommand)
		}
	case res.Next != "":
		p.Next(res.Next)
	case r.Outcome == gate.Incomplete:
		p.Next(res.Session.Scope.Review())
	case shownInFull:
		p.howToResolve(open[0])
	case len(issues) > 0:
		p.Next(fixCommand)
	}
}

const fixCommand = "gainsay fix"

// doubts lists the open questions and the nitpicks. Minor ones are only counted, unless the policy asks for nitpicks.
func (p *Page) doubts(res *review.Result, open []*finding.Finding) {
	shown := finding.Where(open, func(f *finding.Finding) bool { return res.Nitpicks || !f.Minor() })
	p.list("Open Questions", finding.Where(shown, finding.Question.Pending), func(f *finding.Finding) string {
		return joined(f.Doubt, f.VerifierReason)
	})
	p.list("Nitpicks", finding.Where(shown, finding.Nitpick.Pending), func(f *finding.Finding) string { return f.Fix })
	switch {
	case res.Nitpicks:
	case res.Side:
		p.folded(open, res.Session.ID)
	default:
		p.folded(open, "")
	}
}

// folded counts the minor findings, and names the command that shows them. sessionID is empty for the current session.
func (p *Page) folded(findings []*finding.Finding, sessionID string) {
	if count := finding.Folded(findings); count != "" {
		p.gap()
		p.line("%s not shown; %s has everything.", count, p.name(text.Join(" ", "gainsay report --all", sessionID)))
	}
}

// Detached says that a review has begun in the background.
func (p *Page) Detached(next string) {
	p.line("The review is running in the background. It is not a pass until it has given its result.")
	p.Next(next)
}

// DryRun writes the prompts of a round exactly as they would be sent.
func (p *Page) DryRun(res *review.Result) {
	size := kilobytes(res.Round.Usage.PromptBytes)
	p.heading(1, bold, fmt.Sprintf("Dry run: %s, %s, and nothing sent", text.Count(len(res.Prompts), "prompt"), size))
	p.whatWasRead(res)
	for i, prompt := range res.Prompts {
		p.gap()
		p.line("%s", p.paint(bold, fmt.Sprintf("===== prompt %d of %d =====", i+1, len(res.Prompts))))
		p.b.WriteString(prompt) // its material is already safe
	}
}

func (p *Page) outcome(res *review.Result) {
	t, outcome := green, "pass"
	switch res.Round.Outcome {
	case gate.Fix:
		t, outcome = red, text.Count(len(res.Session.Blockers()), "blocking finding")
	case gate.Incomplete:
		t, outcome = yellow, "incomplete, which is not a pass"
	case gate.NothingToReview:
		p.heading(1, green, "Nothing to review")
		return
	}
	p.heading(1, t, fmt.Sprintf("Review, round %d: %s", res.Round.Number, outcome))
}

// whatWasRead writes the scope of a review, its reviewers and what it skipped.
func (p *Page) whatWasRead(res *review.Result) {
	r := &res.Round
	scope := "the working tree"
	switch s := res.Session.Scope; s.Kind {
	case gate.ScopeStaged:
		scope = "the index"
	case gate.ScopeCommit:
		scope = "commit " + p.name(s.Rev)
	case gate.ScopeRange, gate.ScopePull, gate.ScopePatch, gate.ScopePlan:
		scope = s.Kind + " " + p.name(s.Rev)
	}
	p.item("%s %s in %s against base %s: %s, +%d -%d", p.paint(dim, "Read:"), scope, p.name(res.Root),
		text.Short(r.Base), text.Count(r.Files, "file"), r.Added, r.Removed)
	p.field("Focus", text.Clip(res.Focus, 200))
	if len(r.Reviewers) > 0 {
		var names []string
		for _, by := range r.Reviewers {
			names = append(names, p.reviewer(by))
		}
		var verifier string
		if r.Verifier != "" {
			verifier = "verified by " + p.prose(r.Verifier)
		}
		p.labelled("Reviewer", joined(strings.Join(names, ", "), verifier, cost(r.Usage, res.Reused)))
	}
	p.unsent(r.Unsent)
	p.field("Reused", reuse(r.Reuse))
	few(p, "Skipped", r.Skipped, p.skipped)
}

func (p *Page) reviewer(by gate.Reviewer) string {
	var notes []string
	if by.Model != "" {
		notes = append(notes, by.Model)
	}
	if by.Effort != "" {
		notes = append(notes, by.Effort+" effort")
	}
	if by.FallbackFor != "" {
		notes = append(notes, "in place of "+by.FallbackFor)
	}
	if by.SameVendor {
		notes = append(notes, "same vendor as the builder")
	}
	if len(notes) == 0 {
		return p.prose(by.Name)
	}
	return p.prose(by.Name + " (" + strings.Join(notes, ", ") + ")")
}

func cost(u gate.Usage, reused bool) string {
	switch {
	case u.Calls == 0 && reused:
		return "nothing is new, so no call"
	case u.Calls == 0:
		return ""
	case u.InputTokens == 0:
		return fmt.Sprintf("%s, %s sent", text.Count(u.Calls, "call"), kilobytes(u.PromptBytes))
	case u.Uncounted > 0:
		return fmt.Sprintf("%s, %d+ tokens in, %d+ out", text.Count(u.Calls, "call"), u.InputTokens, u.OutputTokens)
	}
	return fmt.Sprintf("%s, %d tokens in, %d out", text.Count(u.Calls, "call"), u.InputTokens, u.OutputTokens)
}

func kilobytes(n int) string { return fmt.Sprintf("%.1f KB", float64(n)/1000) }

// Gate ends a page with whether the gate is open, why not, and the next command.
func (p *Page) Gate(d gate.Decision) {
	p.verdict(d)
	p.Next(cmp.Or(d.Next, "gainsay status"))
}

func (p *Page) verdict(d gate.Decision) {
	if d.Verdict == gate.NoWork {
		p.heading(2, bold, "Nothing differs from the base")
		p.line("Do the work, then have it reviewed.")
	} else if d.Verdict.Passed() {
		p.heading(2, green, "The gate is open: "+string(d.Verdict))
	} else {
		p.heading(2, red, "The gate is shut: "+string(d.Verdict))
	}
	p.why(d)
}

func (p *Page) why(d gate.Decision) {
	for _, r := range d.Reasons {
		p.item("%s", p.prose(r.Message))
	}
}

func (p *Page) reasons(d gate.Decision) {
	p.why(d)
	p.Next(cmp.Or(d.Next, "gainsay status"))
}

// reuse says what a round took from earlier reviews.
func reuse(r gate.Reuse) string {
	if r.Reviews == 0 {
		return ""
	}
	covered := text.Count(r.Files, "file")
	if r.Partly > 0 {
		covered += fmt.Sprintf(" and part of %d more", r.Partly)
	}
	return fmt.Sprintf("%s, from %s (--full sends all)", covered, text.Count(r.Reviews, "earlier review"))
}

// Answer writes a reviewer's reply to a question.
func (p *Page) Answer(a *review.Answer) {
	p.labelled("Reviewer", joined(p.reviewer(a.Reviewer), cost(a.Usage, false)))
	p.gap()
	for line := range strings.Lines(a.Text) {
		p.wrap("> ", "> ", p.prose(line))
	}
}
