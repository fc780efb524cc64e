package session

import (
	"context"
	"path/filepath"

	"gainsay/internal/fault"
	"gainsay/internal/report"
	"gainsay/internal/worktree"
)

// Report gathers what a report shows of the archived session id, or of the current one if id is "".
func Report(ctx context.Context, w *worktree.Worktree, id string) (r report.Report, err error) {
	r.Root, r.Project = w.Repo.Root, filepath.Base(w.Repo.Root)
	r.Session, err = w.Ledger.Load(ctx)
	if id != "" && (err != nil || id != r.Session.ID) {
		r.Session, err = w.Ledger.Archived(id)
	} else if err == nil && r.Session.Active() {
		var st *Status
		st, err = show(ctx, w, w.Ledger.Running(), nil)
		if err == nil {
			r.Session, r.Decision, r.Nitpicks = st.Session, st.Decision, st.Policy.IncludeNitpicks
		}
	}
	switch {
	case err != nil:
		return r, err
	case r.Session.ID == "":
		return r, &fault.Refusal{Message: "Nothing has been reviewed in this worktree.", Next: "gainsay review"}
	case r.Decision.Verdict == "":
		r.Decision, r.Nitpicks = r.Session.Ended(), r.Session.Gate != nil && r.Session.Gate.Policy.IncludeNitpicks
	}
	r.Patches, err = w.Ledger.Patches(r.Session.ID)
	return r, err
}
