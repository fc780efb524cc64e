package cli

import (
	"gainsay/internal/cli/term"
	"gainsay/internal/command/session"
	"gainsay/internal/worktree"
)

type finalizeCmd struct{}

func (*finalizeCmd) Run(a *app) error {
	var st *session.Status
	err := a.onSession(func(w *worktree.Worktree) (_ *session.Status, err error) {
		st, err = session.Finalize(a.ctx, w)
		return st, err
	}, (*term.Page).Final)
	if err == nil && !st.Decision.Verdict.Passed() {
		return exit(exitBlocked)
	}
	return err
}
