package worktree

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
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
func nestedRepos(ctx context.Context, store *git.Store, base string, snap git.Snapshot) (map[string]string, error) {
	repos := maps.Clone(snap.Repos)
	if base == snap.Head {
		return repos, nil
	}
	files, err := store.Compare(ctx, base, snap.Tree)
	for _, f := range files {
		if f.NewMode == git.ModeSubmodule {
			repos[f.Path] = ""
		}
		if f.NewMode == git.ModeSubmodule && f.OldMode == git.ModeSubmodule {
			repos[f.Path] = f.OldID
		}
	}
	return repos, err
}

// repositories looks for work in those below the root, of which some are among the ignored paths.
func (s *search) repositories(ctx context.Context, ignored []string) error {
	repos, err := nestedRepos(ctx, s.Store, s.base, s.snap)
	for _, path := range ignored {
		if dir, isRepo := strings.CutSuffix(path, "/"); isRepo {
			repos[dir] = ""
		}
	}
	dirs := slices.AppendSeq(s.submodules(ctx), maps.Keys(repos))
	for _, dir := range slices.Compact(slices.Sorted(slices.Values(dirs))) {
		if from, differs := repos[dir]; differs {
			err = errors.Join(err, s.nested(ctx, dir, from))
		}
		err = errors.Join(err, s.shelvedIn(ctx, dir))
	}
	return err
}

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
	var since time.Time
	if head, old := s.session.Inventory.Nested[dir]; old {
		from, since = head, s.since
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
	if len(trail.Heads) > 0 {
		commits = git.Only(commits, trail.MadeIn(w.Repo.Place()))
	} else { // reflogs are off
		isUsers := w.Repo.ByUser(ctx)
		commits = slices.DeleteFunc(commits, func(c git.Commit) bool { return !isUsers(c) || c.Time < s.since.Unix() })
	}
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

// shelvedIn searches the stashes and commits of a repository below the root, as if a gate had been armed there too.
func (s *search) shelvedIn(ctx context.Context, dir string) error {
	if places := git.Enclosing(filepath.Join(s.Store.Root, dir)); len(places) == 0 || places[0].StillSince(s.since) {
		return nil
	}
	w := s.w.openNested(ctx, dir)
	if w == nil {
		return nil
	}
	head, err := w.Repo.Head(ctx)
	if err != nil {
		return err
	}
	g := *s.session.Gate
	g.Pin = gate.Pin{Base: head, Head: head}
	look, err := w.Inspect(ctx, &gate.Session{Began: s.since, Gate: &g}, nil)
	if err != nil {
		return err
	}
	defer look.Close()
	there, err := look.newSearch(ctx)
	if err != nil {
		return err
	}
	err = there.shelved(ctx)
	if s.forVerdict {
		err = errors.Join(err, there.nameUnsure(ctx))
	}
	s.adopt(there)
	return err
}

// adopt takes over what the search of another checkout has found.
func (s *search) adopt(there *search) {
	root, folder := there.Store.Root, s.folderOf(there.Store.Place())
	for _, u := range there.strays {
		u.What, u.Next, u.Else = "In "+text.Path(folder)+": "+u.What, inFolder(root, u.Next), inFolder(root, u.Else)
		for i, path := range u.Paths {
			u.Paths[i] = folder + path
		}
		u.Folder, u.Later = strings.TrimSuffix(folder, "/"), true
		s.add(u)
	}
	for _, skipped := range there.unread {
		skipped.File = folder + skipped.File
		s.unread = append(s.unread, skipped)
	}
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
	if command == "" {
		return ""
	}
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
	if idle, err := s.isAsItWas(ctx, w); err != nil || idle {
		return err
	}
	look, err := w.Inspect(ctx, s.session, nil)
	if err != nil {
		return err
	}
	defer look.Close()
	look.account.trail, look.account.commits = s.trail, s.commits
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
	there.forVerdict = s.forVerdict
	there.unfinished(ctx)
	err = there.files(ctx)
	s.adopt(there)
	return errors.Join(err, s.needsPass(ctx, there))
}

// needsPass adds another worktree if it holds work of the builder's that has no pass there, and is not here.
func (s *search) needsPass(ctx context.Context, there *search) error {
	site, place := there.w.site(), there.Store.Place()
	holdsBlockers := s.session.Worktree == site && len(s.session.Blockers()) > 0
	if round := s.session.ReviewedIn(site); round != nil && !holdsBlockers && round.Tree == there.snap.Tree {
		s.elsewhere = append(s.elsewhere, round)
		return nil
	}
	commits, err := there.history()
	made := git.Only(commits, slices.Concat(s.own, s.unsure))
	onlyVisited := site != "" && len(made) == 0 && !there.differs(ctx, there.snap.Head)
	if err != nil || onlyVisited && !holdsBlockers {
		return err
	}
	edits, err1 := there.Store.EditsBetween(ctx, there.base, there.snap.Tree)
	present, err2 := s.present()
	if err := errors.Join(err1, err2); err != nil || len(edits.Without(present)) == 0 {
		return err
	}
	u := gate.Stray{
		ID:     gate.StrayID(site, there.snap.Tree),
		What:   "The worktree " + text.Path(place.Root) + " holds work that has no pass.",
		Next:   inFolder(place.Root, "gainsay review"),
		Folder: place.Root,
		Later:  !holdsBlockers,
	}
	if holdsBlockers {
		u.Next = inFolder(place.Root, "gainsay status")
	}
	if site != "" && !s.w.home.Holds(place) && !slices.Contains(s.session.Covered, site) {
		u.ID = gate.StrayID(place.Root) // it may be a person's, who waives it once
		u.What += " If it is not yours, leave it and say so."
	}
	s.add(u)
	return nil
}

// folderOf returns the path from the root to another worktree, with a final slash.
func (s *search) folderOf(p git.Place) string {
	dir, _ := filepath.Rel(s.Store.Root, p.Root) // on another drive it stays empty
	return filepath.ToSlash(cmp.Or(dir, p.Root)) + "/"
}

// isAsItWas reports whether a covered worktree is older than the gate, and has no new commit or edit.
func (s *search) isAsItWas(ctx context.Context, w *Worktree) (bool, error) {
	if w.site() == "" || !wasThere(s.session, w.Repo.Place()) && !s.session.Inventory.Time.IsZero() {
		return false, nil
	}
	commits, err1 := w.Repo.History(ctx, "HEAD", "^"+s.base)
	edited, err2 := w.Repo.EditedSince(ctx, s.since)
	return len(git.Only(commits, s.own)) == 0 && !edited, errors.Join(err1, err2)
}
