package cli

import (
	"gainsay/internal/cli/term"
	"gainsay/internal/command/session"
	"gainsay/internal/worktree"
)

type waiveCmd struct {
	IDs   []string `arg:"" name:"id" help:"Findings (F1), assessments (A1), misread criteria (C1), or \"task\" for all criteria."`
	As    string   `placeholder:"STATE" help:"accepted_risk, wont_fix, deferred or false_positive. By default, as was asked for."`
	Note  string   `placeholder:"TEXT" help:"Why it is acceptable. Required."`
	Share bool     `help:"Also write the decision to a file that you can commit, for other clones and CI."`
}

func (c *waiveCmd) Run(a *app) error {
	ids := splitIDs(c.IDs)
	return a.onSession(func(w *worktree.Worktree) (*session.Status, error) {
		return session.Waive(a.ctx, w, ids, session.Waiver{As: resolution(c.As), Note: c.Note, Share: c.Share})
	}, func(p *term.Page, st *session.Status) { p.Changed(st, ids) })
}
