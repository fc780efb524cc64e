package worktree

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"gainsay/internal/code/git"
	"gainsay/internal/config"
	"gainsay/internal/gate"
	"gainsay/internal/text"
)

// Work can lie in another checkout: a repository below the root, or a worktree of this one. Each gets its own review.

// nestedRepos returns the repositories below the root that differ from the
// base, each with the commit that the base has for it, if any.
func (l *Inspection) nestedRepos(ctx context.Context) (map[string]string, error) {
	repos := map[string]string{}
	snap, err1 := l.Snap()
	base, err2 := l.Base()
	if err := errors.Join(err1, err2); err != nil {
		return repos, err
	}
	for _, skipped := range snap.Omitted {
		switch dir := strings.TrimSuffix(skipped.File, "/"); skipped.Reason {
		case git.InNested:
			repos[dir] = ""
		case git.InSubmodule:
			repos[dir] = "HEAD"
		}
	}
	files, err := l.Store.Compare(ctx, base, snap.Tree)
	for _, f := range files {
		if f.NewMode == submoduleMode {
			repos[f.Path] = ""
		}
		if f.NewMode == submoduleMode && f.OldMode == submoduleMode {
			repos[f.Path] = f.OldID
		}
	}
	return repos, err
}

const submoduleMode = "160000"

// openNested returns the repository at dir, or nil if that is none, or a worktree of this one.
func (w *Worktree) openNested(ctx context.Context, dir string) *Worktree {
	root := filepath.Join(w.Repo.Root, dir)
	places := git.Enclosing(root)
	isRoot := func(p git.Place) bool { return p.Root == root }
	if len(places) == 0 || !isRoot(places[0]) || slices.ContainsFunc(w.Repo.Place().Others(), isRoot) {
		return nil
	}
	nested, _ := Open(ctx, root, w.Caller) // git does not take a broken one for a repository either
	return nested
}

// nested looks for work in a submodule or another repository below the root.
// It is read once the gate's reviewer has passed it there.
func (s *search) nested(ctx context.Context, dir, from string) error {
	w := s.w.openNested(ctx, dir)
	if w == nil {
		return nil
	}
	head, old := s.inventory.Nested[dir]
	var since time.Time
	if old {
		from, since = head, s.inventory.Time
	}
	trail, err := w.Repo.Trail(ctx)
	if err != nil {
		return err
	}
	revs := []string{"HEAD"}
	if from != "" {
		revs = append(revs, "^"+from)
	}
	commits, err1 := w.Repo.History(ctx, revs...)
	commits = git.Only(commits, madeIn(trail, w.Repo.Place()))
	edited, err2 := w.Repo.EditedSince(ctx, since)
	if err := errors.Join(err1, err2); err != nil || len(commits) == 0 && !edited {
		return err
	}
	base, err := w.Repo.Before(ctx, commits)
	if err != nil {
		return err
	}
	scope := gate.Scope{Kind: gate.ScopeBase, Rev: text.Short(base)}
	if base == w.Repo.EmptyTree() {
		scope = gate.Scope{Kind: gate.ScopeAll}
	}
	tree, passed, err := w.passedSince(ctx, base, s.session.Gate)
	if err == nil && !passed {
		s.add(gate.Stray{
			ID:     gate.StrayID(dir, tree),
			What:   "The repository in " + text.Path(dir) + " holds work that has no pass.",
			Next:   inFolder(w.Repo.Root, scope.Review()+" --with "+text.ShellWord(s.session.Gate.Chain[0])),
			Folder: dir,
			Later:  true,
		})
	}
	return err
}

// passedSince reports whether the worktree's own session has a pass by g's reviewer, on all that differs from base.
func (w *Worktree) passedSince(ctx context.Context, base string, g *gate.Gate) (tree string, passed bool, err error) {
	s, err := w.Ledger.Load(ctx)
	if err != nil {
		return "", false, err
	}
	look, err := w.Inspect(ctx, s, &g.Policy.Config)
	if err != nil {
		return "", false, err
	}
	defer look.Close()
	snap, err := look.Snap()
	round, _ := s.Reviewed()
	if err != nil || round == nil || round.Tree != snap.Tree || round.Base != base {
		return snap.Tree, false, err
	}
	return snap.Tree, len(s.Blockers()) == 0 && (round.Files == 0 || byReviewer(round, g)), nil
}

func byReviewer(round *gate.Round, g *gate.Gate) bool {
	isGates := func(r gate.Reviewer) bool { return r.Name == g.Chain[0] }
	return g.Chain[0] == config.Rules || slices.ContainsFunc(round.Reviewers, isGates)
}

func inFolder(dir, command string) string {
	return "(cd " + text.ShellWord(dir) + " && " + command + ")"
}

// worktrees looks for work in the gate's other worktrees.
func (s *search) worktrees(ctx context.Context) (err error) {
	for _, p := range s.covered[1:] {
		err = errors.Join(err, s.worktree(ctx, s.w.At(p)))
	}
	return err
}

func (s *search) worktree(ctx context.Context, w *Worktree) error {
	if busy, err := s.workedIn(ctx, w); err != nil || !busy {
		return err
	}
	look, err := w.Inspect(ctx, s.session, nil)
	if err != nil {
		return err
	}
	defer look.Close()
	look.account.trail = s.trail
	there, err := look.newSearch(ctx)
	if err != nil {
		return err
	}
	off, err := there.offBranch(ctx)
	if err != nil || off != nil && there.isIdle(ctx) && len(s.session.Blockers()) == 0 {
		return err
	}
	if off != nil {
		off.ID = gate.StrayID(there.snap.Tree)
		there.add(*off)
	}
	there.unfinished(ctx)
	err = there.files(ctx)
	for _, u := range there.strays {
		u.What, u.Next, u.Else = "In "+text.Path(w.Repo.Root)+": "+u.What, inFolder(w.Repo.Root, u.Next), ""
		u.Later = true
		s.add(u)
	}
	holdsBlockers := s.session.Worktree == w.site() && len(s.session.Blockers()) > 0
	if round := s.session.ReviewedIn(w.site()); round != nil && !holdsBlockers && round.Tree == there.snap.Tree {
		s.elsewhere = append(s.elsewhere, round)
		return err
	}
	edits, err1 := look.Store.EditsBetween(ctx, there.base, there.snap.Tree)
	present, err2 := s.present()
	if err := errors.Join(err, err1, err2); err != nil || len(edits.Without(present)) == 0 {
		return err
	}
	next := "gainsay review"
	if holdsBlockers {
		next = "gainsay status"
	}
	s.add(gate.Stray{
		ID:     gate.StrayID(w.site(), there.snap.Tree),
		What:   "The worktree " + text.Path(w.Repo.Root) + " holds work that has no pass.",
		Next:   inFolder(w.Repo.Root, next),
		Folder: w.Repo.Root,
		Later:  !holdsBlockers,
	})
	return nil
}

// workedIn reports whether there may be work of the builder's in a covered
// worktree. One that was there before the gate must have a new commit or edit.
func (s *search) workedIn(ctx context.Context, w *Worktree) (bool, error) {
	if w.site() == "" || !wasThere(s.session, w.Repo.Place()) && !s.session.Inventory.Time.IsZero() {
		return true, nil
	}
	trail, err := s.trail()
	if err != nil || len(git.Only(madeIn(trail, w.Repo.Place()), s.own)) > 0 {
		return true, err
	}
	return w.Repo.EditedSince(ctx, s.inventory.Time)
}
