package worktree

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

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
	var made, recent []git.Commit
	var beside errgroup.Group
	beside.Go(func() error {
		trail, err := w.Repo.Trail(ctx)
		made = trail.Made()
		return err
	})
	beside.Go(func() (err error) { // times are in whole seconds, and a clock may be wrong
		recent, err = w.Repo.Recent(ctx, inventory.Time, nil, nil)
		return err
	})
	err := errors.Join(w.noteFiles(ctx, g, &inventory, store), beside.Wait())
	inventory.Commits = git.IDs(append(made, recent...))
	for _, p := range w.Repo.Place().Others() {
		inventory.Worktrees[p.Name()] = w.Repo.At(p).Branch(ctx)
	}
	return inventory, err
}

// noteFiles notes what the working tree holds, and what git overlooks there.
func (w *Worktree) noteFiles(ctx context.Context, g *gate.Gate, inventory *gate.Inventory, store *git.Store) (err error) {
	if g.Unwatched, err = w.Repo.Unwatched(ctx); err != nil {
		return err
	}
	for _, path := range g.Unwatched {
		inventory.Unwatched[path] = git.FileState(filepath.Join(w.Repo.Root, path))
	}
	comparison, err := w.compare(ctx, store, &g.Policy.Config, &gate.Session{Gate: g})
	if err != nil {
		return err
	}
	look := comparison.Inspect(ctx)
	ch, err := look.Change()
	if err != nil {
		return err
	}
	snap, _ := look.Snap() // the change was made from it
	g.Start, w.prepared = StampOf(ch), look
	inventory.Ignores, inventory.Settings = snap.Ignores, w.Repo.Settings(ctx)
	repos, err := nestedRepos(ctx, store, ch.Base, snap)
	for dir := range repos {
		if nested := w.openNested(ctx, dir); nested != nil {
			inventory.Nested[dir], _ = nested.Repo.Head(ctx) // with none, all of its commits are new
		}
	}
	return err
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
	found, err := look.account.commits()
	if err != nil {
		return pin, false, err
	}
	before, err := look.Store.PinBefore(ctx, found.own, s.Gate.Pin.Base)
	return gate.Pin(before), true, err
}

// StandBy readies the gate that is to follow the session s, which has just
// passed, at the next edit: here, and in the session's home if that is elsewhere.
func (w *Worktree) StandBy(ctx context.Context, s *gate.Session) (err error) {
	for _, p := range slices.Compact([]git.Place{w.Repo.Place(), w.home}) {
		own := w.At(p)
		own.UseLedgerOf(p)
		err = errors.Join(err, own.standBy(ctx, s))
	}
	return err
}

func (w *Worktree) standBy(ctx context.Context, s *gate.Session) error {
	next := ledger.Standby{Gate: gate.Gate{Policy: s.Gate.Policy, Chain: s.Gate.Chain}, Owner: s.Owner}
	store := w.Repo.Scratch("")
	defer store.Close()
	head, err := w.Repo.Head(ctx)
	if err != nil {
		return err
	}
	next.Gate.Pin = gate.Pin{Base: head, Head: head}
	if next.Inventory, err = w.Prepare(ctx, &next.Gate, store); err != nil {
		return err
	}
	ledger.Remember(s.Owner.ID, w.Repo.Root)
	return w.Ledger.SetStandby(&next)
}

// Wake arms the gate that stands by, if its owner has done anything more than commit or push the work that passed.
func (w *Worktree) Wake(ctx context.Context) error {
	next := w.Ledger.Standby()
	if next == nil || w.site() != "" || !next.IsFor(w.Caller) {
		return nil
	}
	busy, err := w.catchUp(ctx, next)
	if err != nil || !busy {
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

// catchUp moves the pin and the inventory of a gate that stands by past the
// commits of the work that passed. It reports whether there is any new work.
func (w *Worktree) catchUp(ctx context.Context, next *ledger.Standby) (busy bool, err error) {
	look, err := w.Inspect(ctx, &gate.Session{Gate: &next.Gate, Inventory: next.Inventory}, nil)
	if err != nil {
		return false, err
	}
	defer look.Close()
	s, err := look.newSearch(ctx)
	if err != nil {
		return false, err
	}
	passed := next.Gate.Start.Tree
	revs := git.IDs(s.own)
	for _, c := range s.own {
		if c.Tree == passed || c.ID == s.snap.Head && s.snap.Tree == passed {
			revs = append(revs, "^"+c.ID)
		}
	}
	later, err1 := w.Repo.History(ctx, append(revs, "^"+next.Gate.Pin.Head)...)
	ofPassed := git.Except(s.own, later)
	next.Inventory.Commits = append(next.Inventory.Commits, git.IDs(ofPassed)...)
	s.own = git.Only(s.own, later)
	pin, err2 := s.Store.PinBefore(ctx, s.own, next.Gate.Pin.Base)
	err = errors.Join(err1, err2, s.run(ctx))
	next.Gate.Pin = gate.Pin(pin)
	edited := s.snap.Tree != passed && s.differs(ctx, s.snap.Head)
	return edited || len(s.own)+len(s.strays) > 0, err
}
