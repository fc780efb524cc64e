package cli

import (
	"slices"

	"gainsay/internal/cli/term"
	"gainsay/internal/command/session"
	"gainsay/internal/finding"
	"gainsay/internal/gate"
	"gainsay/internal/worktree"
)

type fixCmd struct {
	IDs []string `arg:"" optional:"" name:"id" help:"Only these findings."`
}

func (c *fixCmd) Run(a *app, w *worktree.Worktree) error {
	st, err := session.Show(a.ctx, w)
	if err != nil {
		return err
	}
	doc, t := newStatusJSON(st), a.terminal()
	doc.Findings, err = c.todo(st.Session, t != nil)
	if err != nil {
		return err
	}
	if t != nil && len(doc.Findings) > 0 && st.Session.Active() {
		return pick(a, t, w, st, doc.Findings)
	}
	return a.print(doc, func(p *term.Page) { p.Worklist(st, doc.Findings) })
}

// todo returns the findings that were named, or else all that is to do, by priority.
func (c *fixCmd) todo(s *gate.Session, person bool) ([]*finding.Finding, error) {
	todo := []*finding.Finding{}
	for _, id := range splitIDs(c.IDs) {
		f := s.Finding(id)
		if f == nil {
			return nil, gate.UnknownID(id)
		}
		todo = append(todo, f)
	}
	if len(todo) > 0 || !s.Active() {
		return todo, nil
	}
	return slices.DeleteFunc(finding.Sorted(s.Findings), func(f *finding.Finding) bool {
		return !isToDo(f, person)
	}), nil
}

// isToDo reports whether f is an open issue. A person also gets the open questions, and what awaits their word.
func isToDo(f *finding.Finding, person bool) bool {
	if person {
		undecided := f.State == finding.Open || f.State == finding.AwaitingPerson
		return undecided && f.Section != finding.Nitpick
	}
	return f.State == finding.Open && f.Section == finding.Issue
}
