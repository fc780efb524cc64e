package term

import (
	"fmt"
	"strings"

	"gainsay/internal/finding"
	"gainsay/internal/text"
)

func severityTone(s finding.Severity) tone {
	switch s {
	case finding.Critical, finding.High:
		return red
	case finding.Medium:
		return yellow
	}
	return cyan
}

// Finding writes one finding in full.
func (p *Page) Finding(f *finding.Finding) {
	label := string(f.Severity)
	if f.Category != "" {
		label += " " + p.prose(f.Category)
	}
	p.heading(3, severityTone(f.Severity), fmt.Sprintf("%s. (%s) %s", f.ID, label, p.prose(f.Title)))
	var confidence, by string
	if f.Confidence > 0 {
		confidence = fmt.Sprintf("confidence %d", f.Confidence)
	}
	if len(f.Reviewers) > 1 || f.Source == finding.Rules {
		by = "from " + p.prose(strings.Join(f.Reviewers, ", "))
	}
	p.item("%s", joined(p.name(f.Place()), f.Status(), confidence, string(f.Verification), by))
	if f.Section == finding.Issue {
		p.field("Why it is real", f.Why)
	} else {
		p.field("Why", f.Why)
	}
	p.field("Fix", f.Fix)
	p.field("Open question", f.Doubt)
	if f.Verification != finding.Confirmed {
		p.field("The verifier says", f.VerifierReason)
	}
	if last := f.Last(); len(f.History) > 1 && f.State == finding.Open && last.Note != f.Why {
		p.field(capital(string(last.Action))+" in round "+fmt.Sprint(last.Round), last.Note)
	}
	p.field("Note", string(f.ResolutionNote))
	if len(f.Code) > 0 {
		p.code(f.Code, f.Line)
	} else {
		p.output(f.Quote)
	}
}

func capital(s string) string {
	if s == "" {
		return s
	}
	return strings.ToUpper(s[:1]) + s[1:]
}

// mostLines is how many findings one list names.
const mostLines = 40

// list writes findings a line each, with what remark says of each.
func (p *Page) list(title string, findings []*finding.Finding, remark func(*finding.Finding) string) {
	if len(findings) == 0 {
		return
	}
	p.heading(2, bold, fmt.Sprintf("%s (%d)", title, len(findings)))
	for _, f := range findings[:min(len(findings), mostLines)] {
		p.item("%s (%s) %s", p.paint(bold, f.ID), p.paint(severityTone(f.Severity), string(f.Severity)),
			joined(p.prose(text.Clip(f.Title, 120)), p.name(f.Place()), p.prose(text.Clip(remark(f), 160))))
	}
	if more := len(findings) - mostLines; more > 0 {
		p.item("and %d more, which %s lists", more, p.name("gainsay report"))
	}
}

// Story writes a finding, and each step that it has taken.
func (p *Page) Story(f *finding.Finding) {
	p.Finding(f)
	p.heading(2, bold, "History")
	for _, step := range f.History {
		var content string
		if step.Content != "" {
			content = "content " + text.Short(step.Content)
		}
		p.item("%s", joined(fmt.Sprintf("Round %d", step.Round), step.Time.Local().Format("2006-01-02 15:04"),
			p.paint(bold, step.Deed())+" by "+p.prose(step.By), "now "+string(step.State), content, p.prose(step.Note)))
	}
}
