package cli

import (
	"gainsay/internal/cli/term"
	"gainsay/internal/command/session"
	"gainsay/internal/worktree"
)

type abandonCmd struct {
	Note string `placeholder:"TEXT" help:"Why, for the record."`
}

func (c *abandonCmd) Run(a *app) error {
	return a.onSession(func(w *worktree.Worktree) (*session.Status, error) {
		return session.Abandon(a.ctx, w, c.Note)
	}, (*term.Page).Abandoned)
}
