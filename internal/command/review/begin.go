package review

import (
	"cmp"
	"context"
	"strconv"

	"gainsay/internal/code/git"
	"gainsay/internal/gate"
	"gainsay/internal/github"
	"gainsay/internal/worktree"
)

// Pin keeps a review on the work that it was asked about, if a commit gets in before it begins.
type Pin struct {
	// Rev is the revision that the scope rests on, and ID the commit that it named, if any.
	Rev, ID string
	// Branch is the one that was checked out.
	Branch string
	// Scope names the same work once Rev has moved.
	Scope gate.Scope
}

// NewPin does all of a review that must come before its caller's next commit.
func NewPin(ctx context.Context, w *worktree.Worktree, scope gate.Scope) (*Pin, error) {
	pin := &Pin{Rev: "HEAD", Branch: w.Repo.Place().Branch(), Scope: scope}
	first, last, _ := endsOf(scope.Rev)
	switch scope.Kind {
	case gate.ScopeCommit, gate.ScopeBase:
		pin.Rev = scope.Rev
	case gate.ScopeRange:
		pin.Rev = last
	}
	pin.ID, _ = w.Repo.Commit(ctx, pin.Rev) // the review reports a failure, as it does one of Peek
	summary, _, _ := w.Ledger.Peek(ctx)
	switch ungated := scope.Kind == gate.ScopeWorktree && !summary.Gated; {
	case scope.Kind == gate.ScopeStaged:
		pin.Scope.Kind, pin.Scope.Rev, pin.Scope.From = gate.ScopeCommit, "HEAD", cmp.Or(pin.ID, w.Repo.EmptyTree())
	case ungated && pin.ID == "":
		pin.Scope.Kind = gate.ScopeAll
	case ungated:
		pin.Scope.Kind, pin.Scope.Rev = gate.ScopeBase, pin.ID
	case scope.Kind == gate.ScopeRange:
		from, _ := w.Repo.Commit(ctx, first)
		pin.Scope.Rev = cmp.Or(from, first) + ".." + pin.ID
	case scope.Rev == pin.Rev:
		pin.Scope.Rev = pin.ID
	}
	return pin, noteIntent(ctx, w, scope)
}

// isOvertaken reports whether scope no longer names the pinned work. Uncommitted work goes along to another branch.
func (p *Pin) isOvertaken(ctx context.Context, repo *git.Repo, scope gate.Scope) bool {
	id, _ := repo.Commit(ctx, p.Rev)
	if id == p.ID {
		return false
	}
	wasUncommitted := scope.Kind == gate.ScopeStaged || scope.Kind == gate.ScopeWorktree
	return !wasUncommitted || p.ID == "" || repo.Place().Branch() == p.Branch || repo.IsAncestor(ctx, p.ID, id)
}

// noteIntent records whether the user means to commit the index alone, before anything can fail.
// A gate's own rounds say nothing of that, since the gate demands them.
func noteIntent(ctx context.Context, w *worktree.Worktree, scope gate.Scope) error {
	switch {
	case scope.Kind == gate.ScopeStaged:
		head, err := w.Repo.Head(ctx)
		if err != nil {
			return err
		}
		return w.Ledger.NoteStaged(head)
	case scope.Live() && scope.Paths == "":
		if st, _, err := w.Ledger.Peek(ctx); err == nil && !st.Gated {
			return w.Ledger.ForgetStaged()
		}
	}
	return nil
}

// begin gives the round its job, once other reviews have had their turn.
func (r *round) begin(ctx context.Context, w *worktree.Worktree) (err error) {
	scope, pin := r.opts.Scope, r.opts.Pin
	if !r.opts.DryRun && pin == nil {
		if err := noteIntent(ctx, w, scope); err != nil {
			return err
		}
	}
	if scope.Kind == gate.ScopePull { // its number names the session, however it was written
		if r.forge, err = github.Open(ctx, w.Repo); err != nil {
			return err
		}
		if r.pull, err = r.forge.PullNumber(scope.Rev); err != nil {
			return err
		}
		scope.Rev = strconv.Itoa(r.pull)
	}
	r.job, err = w.BeginJob(ctx, scope, r.opts.DryRun)
	if err != nil || pin == nil || pin.Scope == r.opts.Scope || !pin.isOvertaken(ctx, w.Repo, scope) {
		return err
	}
	_ = r.job.Close() // it has stored nothing
	r.job, err = w.BeginJob(ctx, pin.Scope, false)
	return err
}
