package worktree

import (
	"context"
	"slices"

	"gainsay/internal/code/git"
	"gainsay/internal/gate"
	"gainsay/internal/text"
)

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

// isCheckedOut reports whether another worktree is on a branch, so that git would not switch to it.
func (s *search) isCheckedOut(ctx context.Context, ref string) bool {
	isOn := func(p git.Place) bool { return s.w.Repo.At(p).Branch(ctx) == ref }
	return git.IsBranch(ref) && slices.ContainsFunc(s.w.Repo.Place().Others(), isOn)
}
