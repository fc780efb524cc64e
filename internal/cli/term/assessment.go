package term

import (
	"fmt"
	"strings"

	"gainsay/internal/command/assess"
	"gainsay/internal/gate"
	"gainsay/internal/report/markdown"
	"gainsay/internal/text"
)

// Assessment writes the result of an assessment.
func (p *Page) Assessment(res *assess.Result) {
	a := &res.Assessment
	t := yellow
	switch a.Verdict {
	case gate.VerdictPass:
		t = green
	case gate.VerdictFix:
		t = red
	}
	p.heading(1, t, fmt.Sprintf("Assessment %s (%s): %s", a.ID, a.Mode, a.Verdict))
	p.field("Target", a.Target)
	if a.Cross.Reviewer.Name != "" {
		p.labelled("Reviewer", joined(p.reviewer(a.Cross.Reviewer), cost(a.Usage, res.Reused)))
	}
	p.field("Decision", a.Final.Reason)
	p.field("Not complete", a.Failure)
	p.field("Waived", a.WaiverNote)
	if a.State == gate.AssessmentAwaiting {
		p.field("Not yet accepted", "this PASS goes against the reviewer's FIX, so it awaits a person.")
	}
	for _, check := range res.Checks {
		if check.Failure != "" {
			p.item("%s %s %s", p.paint(red, "Check:"), p.name(text.Clip(check.Command, 200)), p.prose(check.Failure))
		}
	}

	p.heading(2, bold, "Conditions")
	for _, c := range a.Conditions {
		met := red
		if c.Met == "yes" {
			met = green
		}
		p.item("%s %s: %s", p.paint(bold, c.ID), p.paint(met, c.Met), joined(p.prose(c.Text), p.prose(c.Evidence)))
		p.field(c.ID+" may itself be at fault", c.Flaw)
	}
	if a.Cross.Verdict != "" && !a.Cross.Agreed {
		p.heading(2, bold, "The two sides differ")
		heads := [2]string{"Builder: " + string(a.Builder.Verdict), "Reviewer: " + string(a.Cross.Verdict)}
		p.sideBySide(heads, [2]string{a.Builder.Reason, a.Cross.Reason})
	}
	p.texts("What the builder missed", a.Cross.MissedIssues)
	p.texts("To fix", a.Final.FixItems)
	p.texts("Follow-ups", a.FollowUps)

	switch next := a.Next(); {
	case next != "" && (res.Decision == nil || !res.Decision.Has(gate.RoundLimit)):
		if a.Failure == "" {
			p.gap()
			p.line("Mend what is to be mended, then give your own verdict in place of the one below.")
		}
		p.Next(next)
	case res.Decision != nil:
		p.Gate(*res.Decision)
	}
}

func (p *Page) texts(title string, texts []string) {
	for i, t := range texts {
		if i == 0 {
			p.heading(2, bold, title)
		}
		p.item("%s", p.prose(t))
	}
}

func (p *Page) sideBySide(heads, cells [2]string) {
	if !p.terminal() {
		p.line("| %s | %s |\n|---|---|\n| %s | %s |", heads[0], heads[1], markdown.Cell(cells[0]), markdown.Cell(cells[1]))
		return
	}
	width := max(min(p.Width, 110)/2-3, 20)
	var sides [2][]string
	for i := range sides {
		sides[i] = append([]string{p.paint(bold, heads[i])}, fold(p.prose(cells[i]), width)...)
	}
	for row := range max(len(sides[0]), len(sides[1])) {
		var shown [2]string
		for i, side := range sides {
			if row < len(side) {
				shown[i] = side[row]
			}
		}
		p.b.WriteString("  " + shown[0] + strings.Repeat(" ", max(width-columns(shown[0]), 0)) + " │ " + shown[1] + "\n")
	}
}
