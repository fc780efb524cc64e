package worktree

import (
	"context"
	"slices"

	"gainsay/internal/code/git"
	"gainsay/internal/gate"
	"gainsay/internal/ledger"
)

// A gate lives in the ledger of the worktree where it was armed, its home. A
// command in another worktree that the gate covers uses that ledger too.

// site returns the name by which the ledger knows this worktree: none, if it is the ledger's own.
func (w *Worktree) site() string {
	if w.Repo.GitDir == w.home.GitDir {
		return ""
	}
	return w.Repo.Place().Name()
}

// At returns another worktree of the repository, with the same ledger.
func (w *Worktree) At(p git.Place) *Worktree {
	other := *w
	other.Repo, other.prepared = w.Repo.At(p), nil
	return &other
}

// UseLedgerOf makes the session of a worktree of this repository the current one.
func (w *Worktree) UseLedgerOf(home git.Place) {
	if home != w.home {
		w.home, w.Ledger = home, ledger.At(home.GitDir)
	}
}

// covers reports whether the gate of the session s, at home, answers for the work in p:
// the owner went there, or it is newer than the gate and nothing points to anyone else.
func covers(home git.Place, s *gate.Session, p git.Place) bool {
	if p.GitDir == home.GitDir || slices.Contains(s.Covered, p.Name()) {
		return true
	}
	return !wasThere(s, p) && !isAnothers(s, p) && (home.Holds(p) || !mayBeAnothers(home, s, p))
}

// mayBeAnothers reports whether someone else may have made p, a worktree outside the home:
// another agent is at work in the repository, or p has a session of its own or is on the branch below, or a person has waived it.
func mayBeAnothers(home git.Place, s *gate.Session, p git.Place) bool {
	hasOthersGate := func(other git.Place) bool { return summaryIn(other).Gated && isAnothers(s, other) }
	othersAbout := len(s.Ceded) > 0 || slices.ContainsFunc(home.Others(), hasOthersGate)
	hasOtherUse := summaryIn(p).Session != "" || s.Gate.Below != "" && p.Branch() == s.Gate.Below
	return othersAbout || hasOtherUse || s.Excused(gate.StrayID(p.Root)) || s.Inventory.Time.IsZero()
}

func summaryIn(p git.Place) gate.Summary {
	st, _, _ := ledger.At(p.GitDir).Peek(context.Background()) // a ledger that cannot be read shows no one
	return st
}

// wasThere reports whether p is older than the gate. Git gives the name of a removed worktree to the next that asks for it.
func wasThere(s *gate.Session, p git.Place) bool {
	return s.Inventory.Worktrees[p.Name()] != "" && !p.AddedAfter(s.Inventory.Time)
}

// isAnothers reports whether another agent is known to work in p: its hooks fired there, or it armed a gate there.
func isAnothers(s *gate.Session, p git.Place) bool {
	st := summaryIn(p)
	return slices.Contains(s.Ceded, p.Name()) || st.Gate != nil && st.Owner.ID != s.Owner.ID
}

// followGate turns to the ledger of another worktree whose gate covers the
// caller's work here. A gate that has ended counts until there is a newer session here.
func (w *Worktree) followGate(ctx context.Context) {
	here := w.Repo.Place()
	others := here.Others()
	if len(others) == 0 {
		return
	}
	own, _, err := w.Ledger.Peek(ctx)
	if err != nil || own.Gated {
		return
	}
	for _, home := range others {
		l := ledger.At(home.GitDir)
		st, _, err := l.Peek(ctx)
		if err != nil || st.Gate == nil {
			continue
		}
		visited := slices.Contains(st.Covered, here.Name())
		switch {
		case !st.Gated && visited && st.Session > own.Session:
			w.UseLedgerOf(home) // an armed gate may still be found
		case !st.Gated:
		case visited, w.Caller.ID != "" && w.Caller.ID == st.Owner.ID:
			w.UseLedgerOf(home)
			return
		case w.Caller.Person && !home.Holds(here):
		case w.Caller.ID == "" || st.Owner.ID == "":
			if s, err := l.Load(ctx); err == nil && covers(home, s, here) {
				w.UseLedgerOf(home)
				return
			}
		}
	}
}

// LeaveEndedGate turns back to the worktree's own ledger unless a gate is armed. A new session begins there.
func (w *Worktree) LeaveEndedGate(ctx context.Context) {
	if w.site() == "" {
		return
	}
	if st, _, err := w.Ledger.Peek(ctx); err == nil && !st.Gated {
		w.UseLedgerOf(w.Repo.Place())
	}
}

// Site returns where a review would be held now.
func (w *Worktree) Site(ctx context.Context) gate.Site {
	return gate.Site{Worktree: w.site(), Branch: w.Repo.Branch(ctx)}
}

// Home returns the root of the worktree whose ledger is in use.
func (w *Worktree) Home() string { return w.home.Root }

// OnBranchOf reports whether an ungated session is about the branch that is
// checked out. It is if the name is the same, or if HEAD came straight from that branch and holds all of it.
func (w *Worktree) OnBranchOf(ctx context.Context, s *gate.Session) bool {
	if s.Branch == "" || s.Branch == w.Repo.Branch(ctx) {
		return true
	}
	previous, _ := w.Repo.Output(ctx, "rev-parse", "--symbolic-full-name", "@{-1}") // there may be none
	return (previous == s.Branch || !git.IsBranch(s.Branch)) && w.Repo.IsAncestor(ctx, s.Branch, "HEAD")
}
