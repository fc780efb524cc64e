package worktree

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"gainsay/internal/code/diff"
	"gainsay/internal/code/git"
	"gainsay/internal/gate"
	"gainsay/internal/text"
)

// search is one pass over all the places where git can keep work out of a
// change. A place is stray if it holds an edit of the builder's that the change does not.
type search struct {
	*Inspection
	*account
	snap git.Snapshot
	base string
	// own are the builder's commits.
	own    []git.Commit
	strays []gate.Stray
	// unread is what lies outside the change and does not shut the gate. The verdict names it.
	unread []diff.Skipped
	// elsewhere holds the rounds that have read the work in the gate's other worktrees.
	elsewhere []*gate.Round

	// present are the edits of the change. past are those of its commits, which later ones may have undone.
	present, past, uncommitted func() (git.Edits, error)
	history                    func() ([]git.Commit, error)
}

// search looks for stray work in all places, unless the worktree is off the gate's branch.
func (l *Inspection) search(ctx context.Context, facts *gate.Facts) error {
	s, err := l.newSearch(ctx)
	if err != nil {
		return err
	}
	if facts.OffBranch, err = s.offBranch(ctx); err != nil {
		return err
	}
	if facts.OffBranch != nil {
		facts.Empty = s.isIdle(ctx)
		return nil
	}
	err = s.run(ctx)
	facts.Strays = s.strays
	facts.Unread = slices.DeleteFunc(facts.Unread, func(skipped diff.Skipped) bool { // these have been looked into
		dir := filepath.Join(l.Store.Root, skipped.File)
		return slices.ContainsFunc(s.covered[1:], func(p git.Place) bool { return p.Root == dir })
	})
	facts.Unread = slices.Concat(facts.Unread, slices.Compact(s.unread), s.unclaimed(ctx))
	for _, round := range s.elsewhere {
		facts.Elsewhere = append(facts.Elsewhere, round.Stamp)
		facts.Unread = slices.Concat(facts.Unread, round.Skipped)
	}
	return err
}

// offBranch is that of a search. With nothing to compare, it costs one look at HEAD.
func (l *Inspection) offBranch(ctx context.Context) (*gate.Stray, error) {
	if l.account.session.Branch == l.Store.Branch(ctx) {
		return nil, nil
	}
	s, err := l.newSearch(ctx)
	if err != nil {
		return nil, err
	}
	return s.offBranch(ctx)
}

// isIdle reports whether the builder has made no commit at all, and no edit here.
func (s *search) isIdle(ctx context.Context) bool {
	return len(s.own) == 0 && !s.differs(ctx, s.snap.Head)
}

// differs reports whether the working tree differs from a commit.
func (s *search) differs(ctx context.Context, commit string) bool {
	files, err := s.Store.Compare(ctx, commit, s.snap.Tree)
	return err != nil || len(files) > 0
}

func (l *Inspection) newSearch(ctx context.Context) (_ *search, err error) {
	s := &search{Inspection: l, account: l.account}
	if s.snap, err = l.Snap(); err != nil {
		return nil, err
	}
	if s.base, err = l.Base(); err != nil {
		return nil, err
	}
	s.uncommitted = sync.OnceValues(func() (git.Edits, error) { return l.Store.EditsBetween(ctx, s.snap.Head, s.snap.Tree) })
	s.present = sync.OnceValues(func() (git.Edits, error) {
		whole, err1 := l.Store.EditsBetween(ctx, s.base, s.snap.Tree)
		uncommitted, err2 := s.uncommitted()
		return git.Union(whole, uncommitted), errors.Join(err1, err2)
	})
	s.history = sync.OnceValues(func() ([]git.Commit, error) { return l.Store.History(ctx, s.snap.Head, "^"+s.base) })
	s.past = sync.OnceValues(func() (git.Edits, error) {
		commits, err1 := s.history()
		edits, err2 := s.editsOf(ctx, commits)
		return edits, errors.Join(err1, err2)
	})
	var ahead sync.WaitGroup
	defer ahead.Wait()
	ahead.Go(func() { _, _ = l.Store.Compare(ctx, s.base, s.snap.Tree) }) // the answer is remembered; an error comes again
	s.own, err = l.account.own(ctx)
	return s, err
}

// run looks everywhere, and leaves out what a person has waived.
func (s *search) run(ctx context.Context) error {
	s.unfinished(ctx)
	if len(s.strays) > 0 { // all else may look different once that is done
		return nil
	}
	return errors.Join(s.stashes(ctx), s.refs(ctx), s.files(ctx), s.worktrees(ctx))
}

func (s *search) add(u gate.Stray) {
	if !s.session.Excused(u.ID) {
		s.strays = append(s.strays, u)
	}
}

// addEdits adds a place if the change lacks any of its edits.
func (s *search) addEdits(u gate.Stray, edits git.Edits) error {
	if len(edits) == 0 {
		return nil
	}
	present, err := s.present()
	if missing := edits.Without(present); err == nil && len(missing) > 0 {
		u.Paths = missing.Paths()
		u.What += " holds edits to " + pathList(u.Paths) + " that the change lacks."
		s.add(u)
	}
	return err
}

func pathList(paths []string) string {
	first := text.Clip(text.Path(paths[0]), 60)
	if len(paths) == 1 {
		return first
	}
	return first + " and " + text.Count(len(paths)-1, "other file")
}

func (s *search) editsOf(ctx context.Context, commits []git.Commit) (git.Edits, error) {
	byCommit, err := s.Store.EditsOf(ctx, git.IDs(commits))
	return git.Union(slices.Collect(maps.Values(byCommit))...), err
}

func (s *search) unfinished(ctx context.Context) {
	if command, next := s.Store.Unfinished(ctx); command != "" {
		what := "`git " + command + "` has not finished, so more of the work may be to come."
		s.add(gate.Stray{ID: gate.StrayID(command, s.snap.Head), What: what, Next: next})
	}
}

func (s *search) stashes(ctx context.Context) error {
	trail, err := s.trail()
	for i := 0; err == nil && i < len(trail.Stashes); i++ {
		stash := trail.Stashes[i]
		if len(stash.Parents) < 2 || !s.ownsStash(ctx, trail, stash) {
			continue
		}
		tracked, err1 := s.Store.EditsBetween(ctx, stash.Parents[0], stash.ID)
		untracked, err2 := s.Store.EditsOf(ctx, stash.Parents[2:])
		edits := git.Union(append(slices.Collect(maps.Values(untracked)), tracked)...)
		uncommitted, err3 := s.uncommitted()
		u := describeStash(stash, i)
		edited := uncommitted.Paths()
		if slices.ContainsFunc(edits.Paths(), func(path string) bool { return slices.Contains(edited, path) }) {
			u.What = "A stash, which may have been applied and kept,"
			u.Next = "git add -u && " + u.Next // git does not pop a stash over unstaged edits
		}
		err = errors.Join(err1, err2, err3, s.addEdits(u, edits))
	}
	return err
}

// describeStash names the stash at a position in the list, and the ways out.
func describeStash(stash git.Commit, position int) gate.Stray {
	var name string
	if position > 0 {
		name = fmt.Sprintf(" 'stash@{%d}'", position)
	}
	return gate.Stray{ID: gate.StrayID(stash.ID), What: "A stash", Next: "git stash pop" + name, Else: "git stash drop" + name}
}

// refs looks at the branches, tags and detached commits that hold commits of the builder's which no covered worktree does.
func (s *search) refs(ctx context.Context) error {
	if len(s.own) == 0 {
		return nil
	}
	trail, _ := s.trail() // it was read for s.own
	revs := git.IDs(s.own)
	var detached []git.Ref
	for _, p := range s.covered {
		revs = append(revs, "^"+p.Name()+"/HEAD")
		for _, id := range trail.Heads[p.Name()].LeftDetached() {
			detached = append(detached, git.Ref{Name: id, ID: id})
		}
	}
	left, err := s.Store.History(ctx, revs...)
	if err != nil {
		return err
	}
	left = git.Only(left, s.own)
	if len(left) == 0 {
		return nil
	}
	// Their branch may be gone because the server has squashed it into the default one.
	squashed, err1 := s.Store.Squashes(ctx, left, cmp.Or(s.Store.Trunk(ctx), "HEAD"), "^HEAD")
	left = append(left, squashed...)
	refs, err2 := s.Store.RefsWith(ctx, left)
	if err := errors.Join(err1, err2); err != nil {
		return err
	}
	readAside := sync.OnceValue(func() git.Edits { return s.readAside(ctx) })
	named := git.Edits{} // each piece of work is named once, however many refs hold it
	for _, ref := range append(refs, detached...) {
		_, edits, err := s.leftOn(ctx, ref, left)
		if err != nil {
			return err
		}
		edits = edits.Without(named)
		if len(edits) == 0 {
			continue
		}
		edits = edits.Without(readAside())
		maps.Copy(named, edits)
		if err := s.addEdits(s.describe(ctx, ref), edits); err != nil {
			return err
		}
	}
	return nil
}

// leftOn reports whether a ref holds any of the commits own beyond HEAD. It
// also returns those of their edits that stand on the ref and never came to HEAD.
func (s *search) leftOn(ctx context.Context, ref git.Ref, own []git.Commit) (holds bool, edits git.Edits, err error) {
	commits, err1 := s.Store.History(ctx, ref.ID, "^"+s.snap.Head)
	history, err2 := s.history()
	commits = git.Only(commits, own)
	if strings.HasPrefix(ref.Name, "refs/remotes/") { // a pushed commit stays there for a while after it is amended
		trail, _ := s.trail() // it was read for s.own
		amended := trail.Heads[s.w.Repo.Place().Name()].Versions(history)
		commits = slices.DeleteFunc(commits, func(pushed git.Commit) bool { return amended[pushed.Stamp] })
	}
	if err := errors.Join(err1, err2); err != nil || len(commits) == 0 {
		return false, nil, err
	}
	from := s.Store.EmptyTree()
	if oldest := commits[len(commits)-1]; len(oldest.Parents) > 0 {
		from = oldest.Parents[0]
	}
	standing, err1 := s.Store.EditsBetween(ctx, from, ref.ID)
	made, err2 := s.editsOf(ctx, commits)
	past, err3 := s.past()
	undone := made.Without(standing)
	return true, made.Without(undone).Without(past), errors.Join(err1, err2, err3)
}

// readAside returns the edits that the gate's reviewer has passed in side reviews.
func (s *search) readAside(ctx context.Context) (edits git.Edits) {
	for _, id := range s.w.Ledger.Sessions() {
		if id <= s.session.ID {
			continue
		}
		side, err := s.w.Ledger.Archived(id)
		if err != nil {
			continue
		}
		round, _ := side.Reviewed()
		if round != nil && round.Outcome == gate.Pass && byReviewer(round, s.session.Gate) {
			read, _ := s.Store.EditsBetween(ctx, round.Base, round.Tree) // its tree is gone unless it was committed
			maps.DeleteFunc(read, func(edit git.Edit, _ bool) bool { return !takesIn(side.Scope, edit.Path) })
			edits = git.Union(edits, read)
		}
	}
	return edits
}

// describe names a ref that was left, and the ways out.
func (s *search) describe(ctx context.Context, ref git.Ref) gate.Stray {
	name := text.ShellWord(git.ShortRef(ref.Name))
	u := gate.Stray{ID: gate.StrayID(ref.ID), What: "The commit " + text.Short(ref.ID), Next: "git merge --no-edit " + name}
	switch {
	case git.IsBranch(ref.Name):
		u.What, u.Else = "The branch "+name, "git branch -D "+name

		if !s.differs(ctx, s.base) && len(s.session.Blockers()) == 0 && !s.isCheckedOut(ctx, ref.Name) {
			u.Next = "git switch " + name
		}
	case strings.HasPrefix(ref.Name, "refs/tags/"):
		u.What, u.Else = "The tag "+name, "git tag -d "+name
	case ref.Name != ref.ID:
		u.What = "The pushed branch " + name
		if s.isOwnUpstream(ctx, ref.Name) {
			u.Else = "git push --force-with-lease"
		}
	}
	return u
}

// isOwnUpstream reports whether ref is the pushed copy of this branch, and not the default one.
func (s *search) isOwnUpstream(ctx context.Context, ref string) bool {
	upstream, _ := s.Store.Output(ctx, "rev-parse", "--symbolic-full-name", "@{upstream}") // there may be none
	sameName := strings.HasSuffix(ref, "/"+git.ShortRef(s.Store.Branch(ctx)))
	return ref == upstream && sameName && git.ShortRef(ref) != git.ShortRef(s.Store.Trunk(ctx))
}

// isCheckedOut reports whether another worktree is on a branch, so that git would not switch to it.
func (s *search) isCheckedOut(ctx context.Context, ref string) bool {
	isOn := func(p git.Place) bool { return s.w.Repo.At(p).Branch(ctx) == ref }
	return git.IsBranch(ref) && slices.ContainsFunc(s.w.Repo.Place().Others(), isOn)
}

// offBranch returns the way back if the home worktree is on a branch that has
// nothing to do with the gate's, or nil. A branch is related if it holds the
// work of the gate's branch, or if there is none yet, the base.
func (s *search) offBranch(ctx context.Context) (*gate.Stray, error) {
	was, now := s.session.Branch, s.Store.Branch(ctx)
	if s.w.site() != "" || was == "" || was == now || !git.IsBranch(was) && !git.IsBranch(now) {
		return nil, nil
	}
	if s.isCheckedOut(ctx, was) { // there is no way back to it
		return nil, nil
	}
	tip, err := s.Store.Commit(ctx, was)
	if err != nil || s.Store.IsAncestor(ctx, tip, "HEAD") { // a branch that is gone was renamed, merged or given up
		return nil, nil
	}
	holdsWork, edits, err := s.leftOn(ctx, git.Ref{Name: was, ID: tip}, s.own)
	if err != nil {
		return nil, err
	}
	present, err := s.present()
	left := edits.Without(present)
	if err != nil || len(left) == 0 && (holdsWork || s.Store.IsAncestor(ctx, s.session.Gate.Pin.Base, "HEAD")) {
		return nil, err
	}
	name := text.ShellWord(git.ShortRef(was))
	u := &gate.Stray{What: "The gate is on the branch " + name + ", and this one is unrelated.", Next: "git switch " + name}
	if !git.IsBranch(was) {
		u.Next = "git switch --detach " + name
	}
	if len(left) == 0 && len(s.session.Blockers()) == 0 {
		u.What += " No work is there, so the gate can move here."
		u.Next = moveGate
	}
	return u, nil
}

const moveGate = "gainsay start"
