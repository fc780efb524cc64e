package worktree

import (
	"context"
	"errors"
	"os"
	"sync"
	"time"

	"gainsay/internal/caller"
	"gainsay/internal/code/change"
	"gainsay/internal/code/git"
	"gainsay/internal/config"
	"gainsay/internal/gate"
	"gainsay/internal/ledger"
	"gainsay/internal/model/backend"
	"gainsay/internal/model/prompt"
)

// Job is one review or assessment, from before its snapshot until its
// result is stored. A worktree has one at a time.
type Job struct {
	*Worktree
	*Comparison
	// Session is the one that the result will go to, as it stood at the start.
	Session *gate.Session
	Policy  *config.Config
	// Side is true if the result is to be kept apart from the current session.
	Side bool
	// Dry is true if nothing is to be run, called or stored.
	Dry      bool
	Backends *backend.Set

	release func()
	site    gate.Site
	// unstored is the snapshot folder of a new session, until that is in the ledger.
	unstored string
	checks   gate.CheckRun
	// taken, if set, returns the snapshot that BeginJob took. It serves the first Read.
	taken func() (git.Snapshot, error)
}

var errNested = errors.New("a check or a reviewer cannot start or wait for a review of the worktree that it is part of; " +
	"take gainsay out of that command")

// Commits returns the lane of the post-commit hook. It is the worktree's own, wherever its gate is.
func (w *Worktree) Commits() ledger.Lane { return ledger.At(w.Repo.GitDir).Commits() }

// Await waits for as long as some review is running.
func (w *Worktree) Await(ctx context.Context, running func() bool) error {
	for running() {
		if os.Getenv(caller.ReviewerEnv) != "" {
			return errNested
		}
		w.Progress("waiting for the review in the background")
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(20 * time.Millisecond):
		}
	}
	return nil
}

// takeTurn waits for the reviews that a job on scope must follow, or could reuse, and marks it as running.
func (w *Worktree) takeTurn(ctx context.Context, scope gate.Scope) (release func(), err error) {
	if err := w.Wake(ctx); err != nil {
		return nil, err
	}
	isOfUncommitted := func() bool {
		st, _, _ := w.Ledger.Peek(ctx) // a ledger that cannot be read fails the job later
		return scope.Kind == gate.ScopeStaged || scope.Kind == gate.ScopeWorktree && !st.Gated
	}
	if err := w.Await(ctx, func() bool { return w.Commits().Busy() && !isOfUncommitted() }); err != nil {
		return nil, err
	}
	return w.Hold(ctx)
}

// Hold marks a review as running, after waiting for any that is.
func (w *Worktree) Hold(ctx context.Context) (release func(), err error) {
	if os.Getenv(caller.ReviewerEnv) != "" && w.Ledger.Held() {
		return nil, errNested
	}
	return w.Ledger.Hold(ctx, func() { w.Notify("Another review is running here. Waiting for it.") })
}

// BeginJob begins a job on a scope. The session carries on if its scope and
// base are the same, and otherwise gives way to a new one when the result is stored.
func (w *Worktree) BeginJob(ctx context.Context, scope gate.Scope, dry bool) (_ *Job, err error) {
	w.LeaveEndedGate(ctx)
	j := &Job{Worktree: w, Dry: dry, release: func() {}}
	if !dry && !w.InBackground {
		if j.release, err = w.takeTurn(ctx, scope); err != nil {
			return nil, err
		}
	}
	defer func() {
		if err != nil {
			j.release()
		}
	}()
	j.site = w.Site(ctx) // the branch may have changed during the wait
	s, err := w.Ledger.Load(ctx)
	if err != nil {
		return nil, err
	}
	if j.Policy, err = w.Policy(ctx, s); err != nil {
		return nil, err
	}
	if s.Gated() && w.Caller.Vendor == "" {
		w.Caller.Vendor = s.Owner.Vendor
	}
	if j.Side, err = w.isSide(ctx, s, scope); err != nil {
		return nil, err
	}
	if !s.Gated() || j.Side {
		if s, err = j.sessionFor(ctx, s, scope); err != nil {
			return nil, err
		}
		return j, j.open(ctx, s)
	}
	if err := j.open(ctx, s); err != nil {
		return nil, err
	}
	if err := j.checkBlockersInSight(ctx); err != nil {
		_ = j.Store.Close() // the refusal says more
		return nil, err
	}
	return j, nil
}

// checkBlockersInSight refuses a gate's job that would rule on a blocker whose code is elsewhere.
func (j *Job) checkBlockersInSight(ctx context.Context) error {
	if len(j.Session.Blockers()) == 0 {
		return nil
	}
	look := j.Comparison.Inspect(ctx)
	j.taken = look.Snap
	var facts gate.Facts
	_ = look.search(ctx, &facts, false) // a failure holds the gate when the verdict is given
	return j.Session.RefuseRuling(facts.Strays)
}

// isSide reports whether the result of a job on scope is to be kept apart from the session s.
func (w *Worktree) isSide(ctx context.Context, s *gate.Session, scope gate.Scope) (bool, error) {
	otherScope := s.Gated() && scope != gate.Scope{Kind: gate.ScopeWorktree}
	side := w.InBackground || otherScope || w.wouldHide(ctx, s, scope)
	if side || !s.Gated() {
		return side, nil
	}
	return w.isOffBranch(ctx, s)
}

// Consult begins a job that only reads what the session under way is about, or else the uncommitted work.
func (w *Worktree) Consult(ctx context.Context) (*Job, error) {
	s, err := w.Ledger.Load(ctx)
	if err != nil {
		return nil, err
	}
	if !s.Active() {
		return w.BeginJob(ctx, gate.Scope{Kind: gate.ScopeWorktree}, true)
	}
	j := &Job{Worktree: w, Dry: true, release: func() {}}
	if j.Policy, err = w.Policy(ctx, s); err != nil {
		return nil, err
	}
	return j, j.open(ctx, s)
}

// sessionFor returns the session without a gate that a job on scope belongs to: s if it is about that change, or else a new one.
func (j *Job) sessionFor(ctx context.Context, s *gate.Session, scope gate.Scope) (*gate.Session, error) {
	scope = j.PreferRemote(ctx, scope)
	base, err := j.baseFor(ctx, s, scope)
	if err != nil {
		return nil, err
	}
	carriesOn := !j.Side && s.Active() && (s.Base == base || scope.Brought()) && j.sameChange(ctx, s, scope)
	if !carriesOn {
		s = j.newSession(scope, base)
	}
	s.Block(j.Policy.BlockingSeverities)
	if !scope.Brought() {
		s.SetScope(scope)
	}
	return s, nil
}

// baseFor is BaseOf, except that some paths of a gate's work are compared with the gate's base.
func (j *Job) baseFor(ctx context.Context, s *gate.Session, scope gate.Scope) (string, error) {
	if !s.Gated() || scope.Kind != gate.ScopeWorktree || scope.Paths == "" {
		return BaseOf(ctx, j.Repo, scope)
	}
	look, err := j.Worktree.Inspect(ctx, s, nil)
	if err != nil {
		return "", err
	}
	defer look.Close()
	return look.Base()
}

func (j *Job) newSession(scope gate.Scope, base string) *gate.Session {
	s := &gate.Session{}
	s.Begin(ledger.NewID(), scope, base)
	s.Block(j.Policy.BlockingSeverities)
	j.unstored = j.Ledger.Objects(s.ID)
	return s
}

// open gives the job its session, and the means to read what that is about.
func (j *Job) open(ctx context.Context, s *gate.Session) (err error) {
	store := j.Repo.Keep(j.Ledger.Objects(s.ID))
	if j.Dry || j.Side {
		store = j.Repo.Scratch(j.Ledger.Objects(s.ID))
	}
	j.Session = s
	j.checks = s.Checks
	if j.Backends == nil {
		j.Backends = backend.NewSet(j.Policy, j.Repo.Root, j.Caller.Vendor)
	}
	j.Comparison, err = j.compare(ctx, store, j.Policy, s)
	return err
}

// isOffBranch reports whether the branch is unrelated to that of the gated session s.
func (w *Worktree) isOffBranch(ctx context.Context, s *gate.Session) (bool, error) {
	look, err := w.Inspect(ctx, s, nil)
	if err != nil {
		return false, err
	}
	defer look.Close()
	off, err := look.offBranch(ctx)
	if off != nil {
		w.Notify(off.What + " This is a side review. For the gate's: " + off.Next)
	}
	return off != nil, err
}

// sameChange reports whether scope, on the base of s, names the change that s
// is about. Work that was reviewed and then committed is found again by --base.
func (w *Worktree) sameChange(ctx context.Context, s *gate.Session, scope gate.Scope) bool {
	switch {
	case s.Scope.Paths != scope.Paths:
		return false
	case scope.Brought():
		return s.Scope.Kind == scope.Kind && s.Scope.Rev == scope.Rev
	case !w.OnBranchOf(ctx, s):
		return false
	}
	if scope.Kind == gate.ScopeBase && s.Scope.Kind == gate.ScopeWorktree {
		head, err := w.Repo.Head(ctx)
		return err == nil && head != s.Base
	}
	return s.Scope == scope || s.Scope.Kind == gate.ScopeBase && scope.Kind == gate.ScopeBase
}

// Close ends the job.
func (j *Job) Close() error {
	defer j.release()
	return errors.Join(j.Store.Close(), os.RemoveAll(j.unstored))
}

// Read takes a snapshot and loads its change.
func (j *Job) Read(ctx context.Context) (*change.Change, error) {
	take := func() (git.Snapshot, error) { return j.Snapshot(ctx) }
	if j.taken != nil {
		take, j.taken = j.taken, nil
	}
	j.Store.Prepare(ctx)
	var beside sync.WaitGroup
	defer beside.Wait()
	beside.Go(func() { _, _ = j.Base() }) // the answer is remembered
	snap, err := take()
	if err != nil {
		return nil, err
	}
	return j.Load(ctx, snap, change.Options{MaxAdded: j.maxAdded()})
}

// maxAdded is the most text that maxCalls requests could hold.
func (j *Job) maxAdded() int64 {
	largest := j.Policy.For("").MaxPromptBytes
	for name := range j.Policy.Backends {
		largest = max(largest, j.Policy.For(name).MaxPromptBytes)
	}
	return max(int64(largest), int64(min(largest, prompt.PartBytes))*int64(j.Policy.MaxCalls))
}

// Commit stores what record does to the session, as that is by now. It does so
// even if ctx has ended, because the result has been paid for.
func (j *Job) Commit(ctx context.Context, record func(*gate.Session)) (*gate.Session, error) {
	update := func(s *gate.Session) error {
		if s.ID != j.Session.ID {
			if s.Gated() {
				return errGateWoke
			}
			j.NoteLeftBehind(ctx, s, j.Session.Base, "review")
			s.Begin(j.Session.ID, j.Session.Scope, j.Session.Base)
		}
		if s.Gate == nil {
			s.Block(j.Policy.BlockingSeverities)
			s.SetScope(j.Session.Scope)
		}
		s.SetSite(j.site)
		s.SetChecks(j.checks)
		record(s)
		return nil
	}
	j.unstored = ""
	if j.account != nil { // the repository may have changed while the job ran
		j.account = j.newAccount(ctx, j.Session)
	}
	if !j.Side {
		s, err := j.Ledger.Update(context.WithoutCancel(ctx), update)
		if !errors.Is(err, errGateWoke) {
			return s, err
		}
		j.Notify("A gate was armed meanwhile. This is a side review.")
		j.Side = true
	}
	j.site.Worktree = ""
	return j.Ledger.Aside(j.Session.ID, update)
}

// errGateWoke keeps a job's result from replacing a gate that the stop hook, which waits for no review, has armed since.
var errGateWoke = errors.New("a gate was armed while the job ran")
