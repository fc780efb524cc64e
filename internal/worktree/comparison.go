package worktree

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"gainsay/internal/code/change"
	"gainsay/internal/code/git"
	"gainsay/internal/config"
	"gainsay/internal/gate"
	"gainsay/internal/text"
)

// Comparison is what a session reviews: a scope against a base, through a filter.
type Comparison struct {
	Scope  gate.Scope
	Store  *git.Store
	Filter change.Filter
	// Base returns the commit, or the empty tree, that the change starts from.
	Base func() (string, error)

	// account is nil unless the session has a gate.
	account *account
}

// compare returns the comparison of a session's gate, or if it has none, of its scope and base.
func (w *Worktree) compare(ctx context.Context, store *git.Store, cfg *config.Config, s *gate.Session) (*Comparison, error) {
	filter, err := filterOf(cfg)
	base := s.Base
	c := &Comparison{Scope: s.Scope, Store: store, Filter: filter, Base: func() (string, error) { return base, nil }}
	c.Filter.Gated = s.Gate != nil || w.PolicyFrom != ""
	c.Filter.Only = s.Scope.Only()
	if s.Scope.Brought() {
		c.Filter.Gated = true // its author may be anyone
		c.Base = func() (string, error) { return c.Scope.From, nil }
	}
	if s.Scope.Kind == gate.ScopePlan {
		c.Filter.Settings = append(slices.Clone(c.Filter.Settings), c.PlanPath())
	}
	if s.Gate != nil {
		c.Scope = gate.Scope{Kind: gate.ScopeWorktree}
		c.Filter.Unwatched = s.Gate.Unwatched
		store.Repo = store.Under(s.Inventory.Settings)
		c.account = w.newAccount(ctx, s)
		c.Base = sync.OnceValues(func() (string, error) { return c.account.follow(ctx, store) })
	}
	return c, err
}

// site names the worktree as a gate's ledger does.
func (s *Comparison) site() string {
	if s.account == nil {
		return ""
	}
	return s.account.w.site()
}

// Reviewed returns the last complete round of a session that was held in this worktree, or nil.
func (s *Comparison) Reviewed(session *gate.Session) *gate.Round { return session.ReviewedIn(s.site()) }

// BaseOf returns what a scope is compared with. For a change that is still to be brought in, that is not known.
func BaseOf(ctx context.Context, repo *git.Repo, scope gate.Scope) (string, error) {
	if scope.Brought() {
		return scope.From, nil
	}
	switch scope.Kind {
	case gate.ScopeAll:
		return repo.EmptyTree(), nil
	case gate.ScopeBase:
		return repo.MergeBase(ctx, scope.Rev)
	case gate.ScopeCommit:
		_, parent, err := commitTrees(ctx, repo, scope.Rev)
		return cmp.Or(scope.From, parent), err
	}
	return repo.Head(ctx)
}

func commitTrees(ctx context.Context, repo *git.Repo, rev string) (tree, parent string, err error) {
	commit, err := repo.Commit(ctx, rev)
	if err != nil {
		return "", "", err
	}
	return repo.Parent(ctx, commit)
}

// Snapshot takes the comparison as it is now.
func (s *Comparison) Snapshot(ctx context.Context) (git.Snapshot, error) {
	if s.Scope.Brought() {
		return s.broughtSnapshot(ctx)
	}
	switch s.Scope.Kind {
	case gate.ScopeStaged:
		return s.Store.Staged(ctx)
	case gate.ScopeCommit:
		tree, parent, err := commitTrees(ctx, s.Store.Repo, s.Scope.Rev)
		return git.Snapshot{Head: parent, Tree: tree}, err
	}
	return s.Filter.Worktree(ctx, s.Store)
}

// Load compares a snapshot with the base, through the comparison's filter.
func (s *Comparison) Load(ctx context.Context, snap git.Snapshot, opts change.Options) (*change.Change, error) {
	base, err := s.Base()
	if err != nil {
		return nil, err
	}
	opts.Filter = s.Filter
	return change.Load(ctx, s.Store, base, snap, opts)
}

// StampOf identifies a change.
func StampOf(ch *change.Change) gate.Stamp { return gate.Stamp{Tree: ch.Tree.ID, Content: ch.Content} }

// Inspection reads a comparison once, as it is now. It does no more work than the questions put to it need.
type Inspection struct {
	*Comparison
	Snap func() (git.Snapshot, error)
	// Change has no hunks.
	Change func() (*change.Change, error)
	// Err is the first error that Is met.
	Err error

	ctx context.Context
}

// Inspect begins an inspection of the comparison.
func (s *Comparison) Inspect(ctx context.Context) *Inspection {
	l := &Inspection{Comparison: s, ctx: ctx}
	l.Snap = sync.OnceValues(func() (git.Snapshot, error) { return s.Snapshot(ctx) })
	l.Change = sync.OnceValues(func() (*change.Change, error) {
		snap, err := l.Snap()
		if err != nil {
			return nil, err
		}
		return s.Load(ctx, snap, change.Options{NoHunks: true})
	})
	return l
}

// Is reports whether the content is that of stamp. What cannot be read is not.
func (l *Inspection) Is(stamp gate.Stamp) bool {
	if snap, err := l.Snap(); err == nil && snap.Tree == stamp.Tree {
		return true
	}
	if stamp.Content == "" { // it asks for that very tree
		return l.Scope.Kind == gate.ScopeStaged && l.editsAreIn(l.ctx, stamp.Tree)
	}
	ch, err := l.Change()
	if l.Err == nil {
		l.Err = err
	}
	return err == nil && StampOf(ch).Same(stamp)
}

// Close removes what the inspection stored.
func (l *Inspection) Close() error { return l.Store.Close() }

// Inspect looks at what a session covers, or with no session, at the working
// tree's change. It stores nothing in the ledger.
func (w *Worktree) Inspect(ctx context.Context, s *gate.Session, cfg *config.Config) (look *Inspection, err error) {
	store := w.Repo.Scratch(w.Ledger.Objects(s.ID))
	if s.Gate != nil {
		cfg = &s.Gate.Policy.Config
	} else if !w.canRead(ctx, s) {
		s = &gate.Session{Scope: gate.Scope{Kind: gate.ScopeWorktree}}
		if s.Base, err = BaseOf(ctx, w.Repo, s.Scope); err != nil {
			return nil, err
		}
	}
	comparison, err := w.compare(ctx, store, cfg, s)
	if err != nil {
		return nil, err
	}
	look = comparison.Inspect(ctx)
	if w.prepared != nil {
		look.Snap, look.Change, w.prepared = w.prepared.Snap, w.prepared.Change, nil
	}
	return look, nil
}

// canRead reports whether the base of a session without a gate is still there.
func (w *Worktree) canRead(ctx context.Context, s *gate.Session) bool {
	if s.Scope.Brought() {
		return s.Active() // its snapshots go when it ends
	}
	return s.Base != "" && w.Repo.Has(ctx, s.Base)
}

// Facts returns what the gate needs to know, beside the ledger, to decide on a session.
func (l *Inspection) Facts(s *gate.Session, running bool) gate.Facts {
	facts := l.facts(s, true)
	facts.Running = running
	return facts
}

// Stop answers the owner of a gate, who was sent back blocks times. It spends nothing on what only a verdict names.
func (l *Inspection) Stop(s *gate.Session, blocks int) gate.Stop {
	facts := l.facts(s, false)
	return s.SummaryIn(facts.Worktree).Stop(facts, blocks)
}

func (l *Inspection) facts(s *gate.Session, forVerdict bool) gate.Facts {
	facts := gate.Facts{Is: l.Is, Worktree: l.site()}
	if l.account != nil && s.Gated() {
		l.account.session = s
		l.readAll()
	}
	if forVerdict {
		facts.Gaps = l.gaps(s)
		facts.Unread = slices.Concat(facts.Unread, s.WaivedPaths())
	}
	last := s.ReviewedIn(facts.Worktree)
	if last == nil || last.Files == 0 {
		ch, err := l.Change()
		facts.Empty, l.Err = err == nil && ch.Untouched(), err
	}
	if s.Active() && !l.Scope.CanVouchForCommit() && last != nil && l.Err == nil {
		facts.Beside, l.Err = l.editsBeside(l.ctx, last)
	}
	if _, err := l.Snap(); err != nil || !s.Gated() || l.account == nil { // what cannot be read matches no review
		return facts
	}
	if err := l.search(l.ctx, &facts, forVerdict); err != nil {
		what := "The repository could not be searched for other work: " + text.Line(err.Error())
		if u := (gate.Stray{ID: gate.StrayID(what), What: what, Next: "gainsay status", Later: true}); !s.Excused(u.ID) {
			facts.Strays = append(facts.Strays, u)
		}
	}
	return facts
}

// Decide says what `finalize` would say of a session, on the content that the inspection finds.
func (l *Inspection) Decide(s *gate.Session, running bool) (gate.Decision, error) {
	facts := l.Facts(s, running)
	d := s.SummaryIn(facts.Worktree).Decide(facts)
	return d, l.Err
}
