package worktree

import (
	"context"
	"errors"
	"os"

	"gainsay/internal/code/change"
	"gainsay/internal/config"
	"gainsay/internal/gate"
	"gainsay/internal/ledger"
	"gainsay/internal/model/backend"
)

// Sitting is one review or assessment, from before its snapshot until its
// result is stored. A worktree has one at a time.
type Sitting struct {
	*Workspace
	*Subject
	// Session is the one that the result will go to, as it stood at the start.
	Session *gate.Session
	Policy  *config.Config
	// Side is true if a gate is armed, and the result is to be kept apart from it.
	Side bool
	// Dry is true if nothing is to be run, called or stored.
	Dry      bool
	Backends *backend.Set
	// Search is true if related code is likely to be looked for. It only saves time.
	Search bool

	release func()
	// unstored is the snapshot folder of a new session, until that is in the ledger.
	unstored string
	checks   gate.CheckRun
}

// Hold marks a review as running, after waiting for any that is.
func (w *Workspace) Hold(ctx context.Context) (release func(), err error) {
	if os.Getenv(backend.NestedEnv) != "" && w.Ledger.Running() {
		return nil, errors.New("a check or a reviewer cannot start a review of the worktree that it is part of; take gainsay out of that command")
	}
	return w.Ledger.Hold(ctx, func() { w.Notify("Another review is running here. Waiting for it.") })
}

// Sit begins a sitting on a scope. The session carries on if its scope and
// base are the same, and otherwise gives way to a new one when the result is stored.
func (w *Workspace) Sit(ctx context.Context, scope gate.Scope, dry bool) (_ *Sitting, err error) {
	st := &Sitting{Workspace: w, Dry: dry, release: func() {}}
	if !dry {
		if st.release, err = w.Hold(ctx); err != nil {
			return nil, err
		}
	}
	defer func() {
		if err != nil {
			st.release()
		}
	}()
	s, err := w.Ledger.Load(ctx)
	if err != nil {
		return nil, err
	}
	if st.Policy, err = w.Policy(ctx, s); err != nil {
		return nil, err
	}
	if s.Gated() && w.Caller.Vendor == "" {
		w.Caller.Vendor = s.Owner.Vendor
	}
	st.Side = s.Gated() && scope.Kind != gate.ScopeWorktree
	base := s.Base
	if !s.Gated() || st.Side {
		if base, err = BaseOf(ctx, w.Repo, scope); err != nil {
			return nil, err
		}
		if st.Side || !s.Active() || s.Base != base || !w.sameChange(ctx, s, scope) {
			s = &gate.Session{}
			s.Begin(ledger.NewID(), scope, base)
			st.unstored = w.Ledger.Objects(s.ID)
		}
		s.Block(st.Policy.BlockingSeverities)
		s.SetScope(scope)
	}
	store := w.Repo.Keep(w.Ledger.Objects(s.ID))
	if dry || st.Side {
		store = w.Repo.Scratch(w.Ledger.Objects(s.ID))
	}
	if st.Subject, err = NewSubject(ctx, store, st.Policy, s.Gate, scope, base); err != nil {
		return nil, err
	}
	st.Filter.Gated = st.Filter.Gated || w.PolicyFrom != ""
	st.Session, st.checks = s, s.Checks
	st.Backends = backend.NewSet(st.Policy, w.Repo.Root, w.Caller.Vendor)
	return st, nil
}

// sameChange reports whether scope, on the base of s, names the change that s
// is about. Work that was reviewed and then committed is found again by --base.
func (w *Workspace) sameChange(ctx context.Context, s *gate.Session, scope gate.Scope) bool {
	if scope.Kind == gate.ScopeBase && s.Scope.Kind == gate.ScopeWorktree {
		head, err := w.Repo.Head(ctx)
		return err == nil && head != s.Base
	}
	return s.Scope == scope || s.Scope.Kind == gate.ScopeBase && scope.Kind == gate.ScopeBase
}

// Close ends the sitting.
func (st *Sitting) Close() error {
	defer st.release()
	return errors.Join(st.Store.Close(), os.RemoveAll(st.unstored))
}

// Read takes a snapshot and loads its change.
func (st *Sitting) Read(ctx context.Context) (*change.Change, error) {
	snap, err := st.Snapshot(ctx)
	if err != nil {
		return nil, err
	}
	return st.Load(ctx, snap, change.Options{MaxAdded: st.maxAdded(), List: st.Search})
}

// maxAdded is the most text that maxCalls requests could hold.
func (st *Sitting) maxAdded() int64 {
	largest := st.Policy.For("").MaxPromptBytes
	for name := range st.Policy.Backends {
		largest = max(largest, st.Policy.For(name).MaxPromptBytes)
	}
	return int64(largest) * int64(st.Policy.MaxCalls)
}

// Commit stores what record does to the session, as that is by now. It does so
// even if ctx has ended, because the result has been paid for.
func (st *Sitting) Commit(ctx context.Context, record func(*gate.Session)) (*gate.Session, error) {
	update := func(s *gate.Session) error {
		if s.ID != st.Session.ID {
			st.NoteLeftBehind(ctx, s, st.Session.Base, "review")
			s.Begin(st.Session.ID, st.Session.Scope, st.Session.Base)
		}
		if s.Gate == nil {
			s.Block(st.Policy.BlockingSeverities)
			s.SetScope(st.Session.Scope)
		}
		s.SetChecks(st.checks)
		record(s)
		return nil
	}
	if st.unstored = ""; st.Side {
		return st.Ledger.Aside(st.Session.ID, update)
	}
	return st.Ledger.Update(context.WithoutCancel(ctx), update)
}
