package cli

import (
	"gainsay/internal/cli/term"
	"gainsay/internal/command/session"
	"gainsay/internal/worktree"
)

type startCmd struct {
	Base  string `placeholder:"REF" help:"Cover everything since the branch left REF, and not just what follows HEAD."`
	Owner string `placeholder:"ID" help:"The agent session to hold. By default it is the one that runs this."`
	taskFlags
}

func (c *startCmd) Run(a *app) error {
	task, err := c.read(a)
	if err != nil {
		return err
	}
	return a.onSession(func(w *worktree.Worktree) (*session.Status, error) {
		return session.Start(a.ctx, w, session.StartOptions{
			Base:     c.Base,
			Owner:    c.Owner,
			Task:     task.Title,
			TaskText: task.Text,
			Criteria: task.Criteria,
		})
	}, (*term.Page).Started)
}
