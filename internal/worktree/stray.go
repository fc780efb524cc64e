package worktree

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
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
	newCommits
	snap git.Snapshot
	base string
	// forVerdict is true if what does not shut the gate is to be named too.
	forVerdict bool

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
func (l *Inspection) search(ctx context.Context, facts *gate.Facts, forVerdict bool) error {
	s, err := l.newSearch(ctx)
	if err != nil {
		return err
	}
	if facts.OffBranch, err = s.offBranch(ctx); err != nil || facts.OffBranch != nil {
		facts.Empty = s.isIdle(ctx)
		return err
	}
	s.forVerdict = forVerdict
	err = s.run(ctx)
	if forVerdict {
		err = errors.Join(err, s.nameUnsure(ctx))
		s.nameUnclaimed(ctx)
	}
	facts.Strays = s.strays
	facts.Unread = slices.DeleteFunc(facts.Unread, func(skipped diff.Skipped) bool { // these have been looked into
		dir := filepath.Join(l.Store.Root, skipped.File)
		return slices.ContainsFunc(s.covered[1:], func(p git.Place) bool { return p.Root == dir })
	})
	facts.Unread = slices.Concat(facts.Unread, s.unread)
	for _, round := range s.elsewhere {
		facts.Elsewhere = append(facts.Elsewhere, round.Stamp)
		facts.Unread = slices.Concat(facts.Unread, round.Skipped)
	}
	return err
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

// readAll takes the snapshot while git reads the history. The answers are remembered, failures too.
func (l *Inspection) readAll() {
	var beside sync.WaitGroup
	defer beside.Wait()
	if l.account != nil {
		beside.Go(func() { _, _ = l.account.commits() })
		beside.Go(func() { _, _ = l.Base() })
	}
	_, _ = l.Snap()
}

func (l *Inspection) newSearch(ctx context.Context) (_ *search, err error) {
	l.readAll()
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
		edits, err2 := l.Store.EditsOf(ctx, commits...)
		return edits, errors.Join(err1, err2)
	})
	s.newCommits, err = s.commits()
	return s, err
}

// run looks everywhere, and leaves out what a person has waived.
func (s *search) run(ctx context.Context) error {
	s.unfinished(ctx)
	if len(s.strays) > 0 { // all else may look different once that is done
		return nil
	}
	return errors.Join(s.shelved(ctx), s.files(ctx), s.worktrees(ctx))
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

func (s *search) unfinished(ctx context.Context) {
	if command, next := s.Store.Unfinished(ctx); command != "" {
		what := "`git " + command + "` has not finished, so more of the work may be to come."
		s.add(gate.Stray{ID: gate.StrayID(command, s.snap.Head), What: what, Next: next})
	}
}
