package cli

import (
	"gainsay/internal/cli/term"
	"gainsay/internal/command/session"
	"gainsay/internal/worktree"
)

type resumeCmd struct {
	KeepPolicy bool `help:"Keep the frozen policy. Otherwise a person's resume loads the config as it is now."`
}

func (*resumeCmd) Help() string {
	return "It also mends a damaged ledger, and takes over a session that review-by-opp left in reviews/current.json."
}

func (c *resumeCmd) Run(a *app) error {
	return a.onSession(func(w *worktree.Worktree) (*session.Status, error) {
		return session.Resume(a.ctx, w, c.KeepPolicy)
	}, (*term.Page).Status)
}
