package worktree

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"time"

	"gainsay/internal/code/git"
	"gainsay/internal/gate"
	"gainsay/internal/ledger"
)

// Prepare notes in a new gate the content that it starts from, and takes its inventory.
func (w *Worktree) Prepare(ctx context.Context, g *gate.Gate, store *git.Store) (gate.Inventory, error) {
	inventory := gate.Inventory{
		Time:      time.Now().UTC(),
		Worktrees: map[string]string{},
		Nested:    map[string]string{},
		Unwatched: map[string]string{},
	}
	trail, err1 := w.Repo.Trail(ctx)
	rules, err2 := w.Repo.IgnoreRules(ctx)
	unwatched, err3 := w.Repo.Unwatched(ctx)
	if err := errors.Join(err1, err2, err3); err != nil {
		return inventory, err
	}
	inventory.Ignores, inventory.Commits, g.Unwatched = rules, trail.Made(), unwatched
	for _, path := range unwatched {
		inventory.Unwatched[path] = digest(filepath.Join(w.Repo.Root, path))
	}
	for _, p := range w.Repo.Place().Others() {
		inventory.Worktrees[p.Name()] = w.Repo.At(p).Branch(ctx)
	}
	comparison, err := w.compare(ctx, store, &g.Policy.Config, &gate.Session{Gate: g})
	if err != nil {
		return inventory, err
	}
	look := comparison.Inspect(ctx)
	ch, err := look.Change()
	if err != nil {
		return inventory, err
	}
	g.Start = StampOf(ch)
	repos, err := look.nestedRepos(ctx)
	for dir := range repos {
		if nested := w.openNested(ctx, dir); nested != nil {
			inventory.Nested[dir], _ = nested.Repo.Head(ctx) // with none, all of its commits are new
		}
	}
	return inventory, err
}

// MovedPin returns the pin of a gate that is to move to this branch, because
// that is unrelated to its own and its own has no work. Otherwise it returns the pin as it is.
func (w *Worktree) MovedPin(ctx context.Context, s *gate.Session) (pin gate.Pin, moved bool, err error) {
	look, err := w.Inspect(ctx, s, nil)
	if err != nil {
		return pin, false, err
	}
	defer look.Close()
	off, err := look.offBranch(ctx)
	if err != nil || off == nil || off.Next != moveGate {
		return s.Gate.Pin, false, err
	}
	own, err := look.account.own(ctx)
	if err == nil {
		pin, err = w.pinBefore(ctx, own)
	}
	return pin, true, err
}

// pinBefore pins the last commit before those of own that HEAD holds.
func (w *Worktree) pinBefore(ctx context.Context, own []git.Commit) (gate.Pin, error) {
	base, err := w.Repo.Before(ctx, own)
	if err != nil {
		return gate.Pin{}, err
	}
	pin, err := w.Repo.Pin(ctx, base)
	return gate.Pin(pin), err
}

// StandBy readies the gate that is to follow the session s, which has just passed, at the next edit.
func (w *Worktree) StandBy(ctx context.Context, s *gate.Session) error {
	own := w.At(w.Repo.Place())
	own.UseLedgerOf(w.Repo.Place())
	next := ledger.Standby{Gate: gate.Gate{Policy: s.Gate.Policy, Chain: s.Gate.Chain}, Owner: s.Owner}
	store := w.Repo.Scratch("")
	defer store.Close()
	var err error
	if next.Gate.Pin, err = w.pinBefore(ctx, nil); err != nil {
		return err
	}
	if next.Inventory, err = own.Prepare(ctx, &next.Gate, store); err != nil {
		return err
	}
	ledger.Remember(s.Owner.ID, w.Repo.Root)
	return own.Ledger.SetStandby(&next)
}

// Wake arms the gate that stands by, if its owner has done anything more than commit or push the work that passed.
func (w *Worktree) Wake(ctx context.Context) error {
	next := w.Ledger.Standby()
	if next == nil || w.Caller.Person || w.Caller.ID != "" && next.Owner.ID != "" && w.Caller.ID != next.Owner.ID {
		return nil
	}
	own, busy, err := w.newWork(ctx, next)
	if err != nil || !busy {
		return err
	}
	if next.Gate.Pin, err = w.pinBefore(ctx, own); err != nil {
		return err
	}
	site := w.Site(ctx)
	_, err = w.Ledger.Update(ctx, func(s *gate.Session) error {
		if !s.Gated() {
			s.Begin(ledger.NewID(), gate.Scope{Kind: gate.ScopeWorktree}, next.Gate.Pin.Base)
			s.Arm(next.Gate)
			s.TakeInventory(next.Inventory)
			s.SetSite(site)
			s.SetOwner(next.Owner)
			w.Notify("autoStart has armed the gate again, for the work since the last pass.")
		}
		return nil
	})
	return err
}

// newWork adds the commits of the work that passed to the inventory. It returns
// the builder's other commits, and reports whether there is any new work at all.
func (w *Worktree) newWork(ctx context.Context, next *ledger.Standby) (own []git.Commit, busy bool, err error) {
	look, err := w.Inspect(ctx, &gate.Session{Gate: &next.Gate, Inventory: next.Inventory}, nil)
	if err != nil {
		return nil, false, err
	}
	defer look.Close()
	s, err := look.newSearch(ctx)
	if err != nil {
		return nil, false, err
	}
	passed := next.Gate.Start.Tree
	revs := git.IDs(s.own)
	for _, c := range s.own {
		if c.Tree == passed || c.ID == s.snap.Head && s.snap.Tree == passed {
			revs = append(revs, "^"+c.ID)
		}
	}
	later, err1 := w.Repo.History(ctx, append(revs, "^"+next.Gate.Pin.Head)...)
	ofPassed := slices.DeleteFunc(slices.Clone(s.own), git.Among(later))
	next.Inventory.Commits = append(next.Inventory.Commits, git.IDs(ofPassed)...)
	s.own = git.Only(s.own, later)
	err = errors.Join(err1, s.run(ctx))
	edited := s.snap.Tree != passed && s.differs(ctx, s.snap.Head)
	return s.own, edited || len(s.own)+len(s.strays) > 0, err
}
