package cli

import (
	"slices"

	"gainsay/internal/cli/term"
	"gainsay/internal/finding"
	"gainsay/internal/gate"
)

type fixCmd struct {
	IDs []string `arg:"" optional:"" name:"id" help:"Only these findings."`
}

func (c *fixCmd) Run(a *app) error {
	st, err := a.status()
	if err != nil {
		return err
	}
	doc, t := newStatusJSON(st), a.terminal()
	if doc.Findings, err = c.todo(st.Session, t != nil); err != nil {
		return err
	}
	if t != nil && len(doc.Findings) > 0 && st.Session.Active() {
		return pick(a, t, st, doc.Findings)
	}
	return a.print(doc, func(p *term.Page) { p.Worklist(st, doc.Findings) })
}

// todo returns the findings that were named, or else the open issues, by priority.
// A person also gets the open questions, and what awaits their word.
func (c *fixCmd) todo(s *gate.Session, person bool) ([]*finding.Finding, error) {
	todo := []*finding.Finding{}
	for _, id := range splitIDs(c.IDs) {
		if todo = append(todo, s.Finding(id)); s.Finding(id) == nil {
			return nil, gate.UnknownID(id)
		}
	}
	if len(todo) > 0 || !s.Active() {
		return todo, nil
	}
	return slices.DeleteFunc(finding.Sorted(s.Findings), func(f *finding.Finding) bool {
		if person {
			return f.State != finding.Open && f.State != finding.AwaitingPerson || f.Section == finding.Nitpick
		}
		return f.State != finding.Open || f.Section != finding.Issue
	}), nil
}
