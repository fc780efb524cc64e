package cli

import (
	"gainsay/internal/session"
	"gainsay/internal/view"
	"gainsay/internal/workspace"
)

type resumeCmd struct {
	KeepPolicy bool `help:"Keep the frozen policy. Otherwise a person's resume loads the config as it is now."`
}

func (*resumeCmd) Help() string {
	return "It also mends a damaged ledger, and takes over a session that review-by-opp left in reviews/current.json."
}

func (c *resumeCmd) Run(a *app) error {
	return a.onSession(func(w *workspace.Workspace) (*session.Status, error) {
		return session.Resume(a.ctx, w, c.KeepPolicy)
	}, (*view.Page).Status)
}
