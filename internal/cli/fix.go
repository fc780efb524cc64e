package cli

import (
	"slices"

	"gainsay/internal/finding"
	"gainsay/internal/gate"
	"gainsay/internal/view"
)

type fixCmd struct {
	IDs []string `arg:"" optional:"" name:"id" help:"Only these findings."`
}

func (c *fixCmd) Run(a *app) error {
	st, err := a.status()
	if err != nil {
		return err
	}
	doc := newStatusJSON(st)
	if doc.Findings, err = c.todo(st.Session); err != nil {
		return err
	}
	return a.print(doc, func(p *view.Page) { p.Worklist(st, doc.Findings) })
}

// todo returns the findings that were named, or else the open issues, by priority.
func (c *fixCmd) todo(s *gate.Session) ([]*finding.Finding, error) {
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
		return f.State != finding.Open || f.Section != finding.Issue
	}), nil
}
