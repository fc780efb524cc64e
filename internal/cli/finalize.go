package cli

import (
	"gainsay/internal/session"
	"gainsay/internal/view"
	"gainsay/internal/workspace"
)

type finalizeCmd struct{}

func (*finalizeCmd) Run(a *app) error {
	var st *session.Status
	err := a.onSession(func(w *workspace.Workspace) (_ *session.Status, err error) {
		st, err = session.Finalize(a.ctx, w)
		return st, err
	}, (*view.Page).Final)
	if err == nil && !st.Decision.Verdict.Passed() {
		return exit(exitBlocked)
	}
	return err
}
