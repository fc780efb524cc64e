package cli

import (
	"gainsay/internal/session"
	"gainsay/internal/view"
	"gainsay/internal/workspace"
)

type abandonCmd struct {
	Note string `placeholder:"TEXT" help:"Why, for the record."`
}

func (c *abandonCmd) Run(a *app) error {
	return a.onSession(func(w *workspace.Workspace) (*session.Status, error) {
		return session.Abandon(a.ctx, w, c.Note)
	}, (*view.Page).Abandoned)
}
