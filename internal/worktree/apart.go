package worktree

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"gainsay/internal/code/diff"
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
	if err != nil || passed {
		return err
	}
	what := "The repository in " + text.Path(dir) + " holds work that has no pass."
	chain := s.session.Gate.Chain
	if len(chain) > 1 {
		what += " If the reviewer fails, leave out --with, so that a fallback stands in."
	}
	s.add(gate.Stray{
		ID:     gate.StrayID(dir, tree),
		What:   what,
		Next:   inFolder(w.Repo.Root, scope.Review()+" --with "+text.ShellWord(chain[0])),
		Folder: dir,
		Later:  true,
	})
	return nil
}

// submodules returns the paths that .gitmodules lists.
func (s *search) submodules(ctx context.Context) (dirs []string) {
	name := filepath.Join(s.Store.Root, ".gitmodules")
	if _, err := os.Stat(name); err != nil {
		return nil
	}
	out, _ := s.Store.Output(ctx, "config", "-z", "--file", name, "--get-regexp", `\.path$`) // it fails if there are none
	for entry := range strings.SplitSeq(out, "\x00") {
		if _, dir, found := strings.Cut(entry, "\n"); found && filepath.IsLocal(dir) {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

// shelvedIn looks for new stashes, and new commits on a branch that was left, in a repository below the root.
func (s *search) shelvedIn(ctx context.Context, dir string) error {
	if places := git.Enclosing(filepath.Join(s.Store.Root, dir)); len(places) == 0 || places[0].StillSince(s.inventory.Time) {
		return nil
	}
	w := s.w.openNested(ctx, dir)
	if w == nil {
		return nil
	}
	trail, err := w.Repo.Trail(ctx)
	if err != nil {
		return err
	}
	add := func(u gate.Stray) {
		u.What += " in " + text.Path(dir) + " holds work that has no pass."
		u.Next, u.Else = inFolder(w.Repo.Root, u.Next), inFolder(w.Repo.Root, u.Else)
		u.Folder, u.Later = dir, true
		s.add(u)
	}
	isOld := func(c git.Commit) bool { return c.Time < s.inventory.Time.Unix() }
	for i, stash := range trail.Stashes {
		if !isOld(stash) {
			add(describeStash(stash, i))
		}
	}
	made := slices.DeleteFunc(madeIn(trail, w.Repo.Place()), isOld)
	left, err := w.Repo.History(ctx, append(git.IDs(made), "^HEAD")...)
	left = git.Only(left, made)
	if err != nil || len(left) == 0 {
		return err
	}
	refs, err := w.Repo.RefsWith(ctx, left)
	for _, ref := range refs {
		if name := text.ShellWord(git.ShortRef(ref.Name)); git.IsBranch(ref.Name) {
			u := gate.Stray{ID: gate.StrayID(ref.ID), What: "The branch " + name}
			u.Next, u.Else = "git merge --no-edit "+name, "git branch -D "+name
			add(u)
		}
	}
	return err
}

// passedSince reports whether the worktree's own session has a pass by g's reviewer, on all that differs from base.
func (w *Worktree) passedSince(ctx context.Context, base string, g *gate.Gate) (tree string, passed bool, err error) {
	s, err := w.Ledger.Load(ctx)
	if err != nil {
		return "", false, err
	}
	// The pass must be of the working tree as it is, whatever the session's scope reads.
	look, err := w.Inspect(ctx, &gate.Session{ID: s.ID, Gate: s.Gate}, &g.Policy.Config)
	if err != nil {
		return "", false, err
	}
	defer look.Close()
	snap, err := look.Snap()
	round, _ := s.Reviewed()
	if err != nil || round == nil || round.Tree != snap.Tree || round.Base != base || !s.Scope.CanVouchForCommit() {
		return snap.Tree, false, err
	}
	return snap.Tree, len(s.Blockers()) == 0 && (round.Files == 0 || byReviewer(round, g)), nil
}

// byReviewer reports whether the gate's reviewer gave a round, or failed and had one of the gate's fallbacks stand in.
func byReviewer(round *gate.Round, g *gate.Gate) bool {
	isGates := func(r gate.Reviewer) bool {
		return r.Name == g.Chain[0] || r.FallbackFor == g.Chain[0] && slices.Contains(g.Chain, r.Name)
	}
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
	for _, skipped := range there.unread {
		skipped.File = s.folderOf(w.Repo.Place()) + skipped.File
		s.unread = append(s.unread, skipped)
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

// unclaimed names the worktrees outside the root that are newer than the gate and hold work, though no agent
// was seen in them. That work may be a person's, so it does not shut the gate. It may also be the builder's.
func (s *search) unclaimed(ctx context.Context) (unread []diff.Skipped) {
	for _, p := range s.foreign {
		if wasThere(s.session, p) || isAnothers(s.session, p) {
			continue
		}
		trail, err1 := s.trail()
		edited, err2 := s.w.Repo.At(p).EditedSince(ctx, time.Time{})
		if err1 == nil && err2 == nil && !edited {
			made := madeIn(trail, p)
			apart, err := s.Store.History(ctx, append(git.IDs(made), "^"+s.snap.Head)...)
			if err == nil && len(git.Only(apart, made)) == 0 {
				continue
			}
		}
		const reason = "a new worktree; if its work is yours, review it there"
		unread = append(unread, diff.Skipped{File: s.folderOf(p), Reason: reason})
	}
	return unread
}

// folderOf returns the path from the root to another worktree, with a final slash.
func (s *search) folderOf(p git.Place) string {
	dir, _ := filepath.Rel(s.Store.Root, p.Root) // on another drive it stays empty
	return filepath.ToSlash(cmp.Or(dir, p.Root)) + "/"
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
