package ship

import (
	"context"
	"fmt"
	"slices"

	"gainsay/internal/fault"
	"gainsay/internal/gate"
	"gainsay/internal/text"
	"gainsay/internal/worktree"
)

// stagedReview returns the latest session about uncommitted work, if it is a review of the index. The user
// then means to ship the index alone. It may be the current session, or one in the archive: a side review, or
// one that a review of some commit has replaced. A gate's later rounds change nothing, since the gate demands them.
// For a review that stored nothing, it returns a session with no rounds.
func stagedReview(w *worktree.Worktree, current *gate.Session) *gate.Session {
	ofUncommitted := func(s *gate.Session) bool {
		return s.Scope.Live() && s.Scope.Paths == "" || s.Scope.Kind == gate.ScopeStaged
	}
	reviewedSince := func(s *gate.Session) bool {
		rounds := current.Rounds
		return ofUncommitted(current) && current.Gate == nil && len(rounds) > 0 && rounds[len(rounds)-1].Time.After(s.Began)
	}
	latest := current
	for _, id := range slices.Backward(w.Ledger.Sessions()) {
		if ofUncommitted(current) && id <= current.ID {
			break
		}
		if s, err := w.Ledger.Archived(id); err == nil && ofUncommitted(s) && !reviewedSince(s) {
			latest = s
			break
		}
	}
	id, head := w.Ledger.Staged()
	if stored := latest.Scope.Kind == gate.ScopeStaged && latest.Base == head; id > latest.ID && !stored {
		return &gate.Session{Scope: gate.Scope{Kind: gate.ScopeStaged}, Base: head}
	}
	if latest.Scope.Kind != gate.ScopeStaged {
		return nil
	}
	return latest
}

// needNothingHeldBack refuses to publish what the user kept out of a review of the index.
// Once that index is committed, -m says that the rest is to follow.
func (p *PullRequest) needNothingHeldBack(ctx context.Context) error {
	s := stagedReview(p.w, p.current)
	if len(p.own.files) == 0 || s == nil || s.Base != p.own.head && p.opts.Message != "" {
		return nil
	}
	index, err := p.own.look.Store.Staged(ctx)
	if err != nil {
		return err
	}
	held, err := p.own.look.Store.Compare(ctx, index.Tree, p.own.tree)
	if err != nil || len(held) == 0 {
		return err
	}
	return &fault.Refusal{
		Code: gate.UnreviewedChanges,
		Message: fmt.Sprintf("Nothing was pushed: the last review was of the index, and this would also publish %s, "+
			"such as %s. Stage what belongs, and %s the rest.",
			text.Count(len(held), "unstaged file"), text.Path(held[0].Path), p.stash()),
		Next: "git status",
	}
}
