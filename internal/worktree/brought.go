package worktree

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"

	"gainsay/internal/code/change"
	"gainsay/internal/code/diff"
	"gainsay/internal/code/git"
	"gainsay/internal/gate"
	"gainsay/internal/text"
)

// Bring has find put a change that is not checked out into the job's store. A pull request or a plan carries
// its session on. A range or a patch does so only from the same base, since it may otherwise be other work.
func (j *Job) Bring(ctx context.Context, find func() (from, to string, err error)) error {
	from, to, err := find()
	if err != nil {
		return err
	}
	scope := j.Scope
	keepsItsName := scope.Kind == gate.ScopePull || scope.Kind == gate.ScopePlan
	sameWork := from == scope.From && (scope.Rev != gate.Stdin || to == scope.To)
	if scope.To != "" && !keepsItsName && !sameWork {
		scope.From, scope.To = "", ""
		if err := errors.Join(j.Store.Close(), j.open(ctx, j.newSession(scope, ""))); err != nil {
			return err
		}
		return j.Bring(ctx, find)
	}
	j.Scope.From, j.Scope.To = from, to
	j.Session.Scope = j.Scope
	j.Session.Base = cmp.Or(j.Session.Base, from)
	return nil
}

// PreferRemote gives a --base scope the remote's branch where the local one is merely behind it.
func (w *Worktree) PreferRemote(ctx context.Context, scope gate.Scope) gate.Scope {
	if scope.Kind != gate.ScopeBase {
		return scope
	}
	if remote := w.Repo.AheadOfLocal(ctx, scope.Rev); remote != "" {
		w.Notify("The base is taken from " + text.Line(remote) + ", because " + text.Line(scope.Rev) + " is behind it.")
		scope.Rev = remote
	}
	return scope
}

// broughtSnapshot returns the far end of a change that was brought in. A plan's
// file is read again, so that an edit to it shows as one to code does.
func (s *Comparison) broughtSnapshot(ctx context.Context) (snap git.Snapshot, err error) {
	snap.Head = s.Scope.From
	if s.Scope.Kind == gate.ScopePlan && s.Scope.Rev != gate.Stdin {
		if plan, _ := os.ReadFile(s.Scope.Rev); len(plan) > 0 { // one that has gone stays as it was reviewed
			snap.Tree, err = s.WithPlan(ctx, s.Scope.From, plan)
			return snap, err
		}
	}
	snap.Tree, err = s.Store.TreeOf(ctx, s.Scope.To)
	return snap, err
}

// editsBeside names the uncommitted edits that a round did not read as they are now. It returns "" if there is none.
func (s *Comparison) editsBeside(ctx context.Context, round *gate.Round) (string, error) {
	filter := s.Filter
	filter.Only = nil
	snap, err := filter.Worktree(ctx, s.Store)
	if err != nil {
		return "", err
	}
	uncommitted, err := change.Load(ctx, s.Store, snap.Head, snap, change.Options{Filter: filter, NoHunks: true})
	if err != nil {
		return "", err
	}
	since, err := s.Store.Compare(ctx, round.Tree, snap.Tree)
	if err != nil {
		return "", err
	}
	wasRead := map[string]bool{}
	for _, path := range round.Paths {
		wasRead[path] = true
	}
	for _, f := range since {
		delete(wasRead, f.Path)
	}
	var unread []string
	for _, f := range uncommitted.Files {
		if !wasRead[f.Path] {
			unread = append(unread, f.Path)
		}
	}
	if len(unread) == 0 {
		return "", nil
	}
	return pathList(unread), nil
}

// PlanPath returns the path that the plan under review has in the snapshot.
func (s *Comparison) PlanPath() string {
	if s.Scope.Rev == gate.Stdin {
		return "the-plan.md"
	}
	if inside, err := filepath.Rel(s.Store.Root, s.Scope.Rev); err == nil && filepath.IsLocal(inside) {
		return filepath.ToSlash(inside)
	}
	return filepath.Base(s.Scope.Rev)
}

// WithPlan returns a tree with this text as the plan, or with no plan if the text is nil.
func (s *Comparison) WithPlan(ctx context.Context, tree string, plan []byte) (_ string, err error) {
	blob := diff.Blob{Path: s.PlanPath(), Mode: diff.ModeFile}
	if plan != nil {
		if blob.ID, err = s.Store.PutBlob(plan); err != nil {
			return "", err
		}
	}
	return s.Store.Edit(ctx, tree, []diff.Blob{blob})
}
