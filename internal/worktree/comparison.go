package worktree

import (
	"context"
	"slices"
	"sync"
	"time"

	"gainsay/internal/code/change"
	"gainsay/internal/code/git"
	"gainsay/internal/config"
	"gainsay/internal/gate"
)

// Comparison is what a session reviews: a scope against a base, through a filter.
type Comparison struct {
	Scope  gate.Scope
	Store  *git.Store
	Filter change.Filter
	// Base returns the commit, or the empty tree, that the change starts from.
	Base func() (string, error)
}

// NewComparison returns the comparison of a gate g, or if that is nil, of a scope and base.
func NewComparison(
	ctx context.Context, store *git.Store, cfg *config.Config, g *gate.Gate, scope gate.Scope, base string,
) (*Comparison, error) {
	filter, err := filterOf(cfg)
	s := &Comparison{
		Scope:  scope,
		Store:  store,
		Filter: filter,
		Base:   func() (string, error) { return base, nil },
	}
	if g != nil {
		s.Scope = gate.Scope{Kind: gate.ScopeWorktree}
		s.Filter.Gated, s.Filter.Unwatched = true, g.Unwatched
		s.Base = sync.OnceValues(func() (string, error) { return store.Follow(ctx, git.Pin(g.Pin)) })
	}
	return s, err
}

// BaseOf returns what a scope is compared with.
func BaseOf(ctx context.Context, repo *git.Repo, scope gate.Scope) (string, error) {
	switch scope.Kind {
	case gate.ScopeAll:
		return repo.EmptyTree(), nil
	case gate.ScopeBase:
		return repo.MergeBase(ctx, scope.Rev)
	case gate.ScopeCommit:
		_, parent, err := commitTrees(ctx, repo, scope.Rev)
		return parent, err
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

	shelved func(since time.Time) string
	partOf  func(tree string) bool
}

// Inspect begins an inspection of the comparison.
func (s *Comparison) Inspect(ctx context.Context) *Inspection {
	l := &Inspection{Comparison: s, Snap: sync.OnceValues(func() (git.Snapshot, error) { return s.Snapshot(ctx) })}
	l.shelved = func(since time.Time) string { return s.Store.Shelved(ctx, since) }
	l.partOf = func(tree string) bool { return l.editsAreIn(ctx, tree) }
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
		return l.Scope.Kind == gate.ScopeStaged && l.partOf(stamp.Tree)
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
	scope, base := s.Scope, s.Base
	if s.Gate != nil {
		cfg = &s.Gate.Policy.Config
	} else if base == "" || !w.Repo.Has(ctx, base) {
		scope = gate.Scope{Kind: gate.ScopeWorktree}
		if base, err = BaseOf(ctx, w.Repo, scope); err != nil {
			return nil, err
		}
	}
	comparison, err := NewComparison(ctx, w.Repo.Scratch(w.Ledger.Objects(s.ID)), cfg, s.Gate, scope, base)
	if err != nil {
		return nil, err
	}
	comparison.Filter.Gated = comparison.Filter.Gated || w.PolicyFrom != ""
	return comparison.Inspect(ctx), nil
}

// Facts returns what the gate needs to know, beside the ledger, to decide on a session.
func (l *Inspection) Facts(s *gate.Session, running bool) gate.Facts {
	facts := gate.Facts{Is: l.Is, Running: running, Gaps: l.gaps(s)}
	last, _ := s.Reviewed()
	if last == nil || last.Files == 0 {
		ch, err := l.Change()
		facts.Empty, l.Err = err == nil && ch.Untouched(), err
	}
	if facts.Empty && s.Gated() && slices.ContainsFunc(s.Rounds, func(r gate.Round) bool { return r.Files > 0 }) {
		facts.Shelved = l.shelved(s.Began)
	}
	return facts
}

// Decide says what `finalize` would say of a session, on the content that the inspection finds.
func (l *Inspection) Decide(s *gate.Session, running bool) (gate.Decision, error) {
	d := s.Summary().Decide(l.Facts(s, running))
	return d, l.Err
}
