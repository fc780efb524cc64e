package session

import (
	"context"
	"errors"

	"gainsay/internal/code/git"
	"gainsay/internal/config"
	"gainsay/internal/fault"
	"gainsay/internal/finding"
	"gainsay/internal/gate"
	"gainsay/internal/ledger"
	"gainsay/internal/text"
	"gainsay/internal/worktree"
)

// Status is a session, with what `finalize` would say of it now.
type Status struct {
	Root string
	// Session has no ID if there has never been one.
	Session  *gate.Session
	Decision gate.Decision
	Policy   *config.Config
	// Gated is true while a gate is armed, even if its ledger cannot be read.
	Gated bool
	// LeftOpen is set by Show alone.
	LeftOpen worktree.LeftOpen
}

// Show reports on the current session. It stores nothing.
func Show(ctx context.Context, w *worktree.Worktree) (*Status, error) {
	st, err := show(ctx, w, w.Ledger.Running(), nil)
	if err != nil {
		return nil, err
	}
	if st.LeftOpen, err = w.LeftOpen(ctx, st.Session); err != nil {
		w.Notify("What earlier reviews left open could not be checked: " + err.Error())
	}
	if s := st.Session; s.Active() && !s.Gated() && s.Scope.Kind == gate.ScopeBase {
		if base, err := worktree.BaseOf(ctx, w.Repo, s.Scope); err == nil {
			s.Base = base // after a rebase, this is where the next review starts
		}
	}
	return st, nil
}

// content is the change as it is now. Its Stamp is zero if that cannot be read, and so matches no review.
type content struct {
	gate.Stamp
	look *worktree.Inspection
}

// action changes a session, given its policy and the content.
type action func(*gate.Session, *config.Config, content) error

// show is Show, but first lets act change the session.
func show(ctx context.Context, w *worktree.Worktree, running bool, act action) (*Status, error) {
	s, err := w.Ledger.Load(ctx)
	if damaged, ok := errors.AsType[*ledger.DamagedError](err); ok && act == nil {
		return damagedStatus(ctx, w, damaged)
	} else if err != nil {
		return nil, err
	}
	if s.Active() && !s.Gated() && !w.OnBranchOf(ctx, s) {
		w.Notify("The last review was of another branch, " + text.Line(git.ShortRef(s.Branch)) + ".")
	}
	policy, err := w.Policy(ctx, s)
	if err != nil {
		return nil, err
	}
	look, err := w.Inspect(ctx, s, policy)
	if err != nil {
		return nil, err
	}
	defer look.Close()
	if act != nil {
		now := content{look: look}
		if ch, err := look.Change(); err == nil {
			now.Stamp = worktree.StampOf(ch)
		}
		seen := s.ID
		var wereOpen []*finding.Finding
		if s, err = w.Ledger.Update(ctx, func(s *gate.Session) error {
			if s.ID != seen {
				return &fault.Refusal{Message: "Another session has just begun here.", Next: "gainsay status"}
			}
			wereOpen = finding.Where(s.Findings, func(f *finding.Finding) bool { return !f.IsClosed() })
			return act(s, policy, now)
		}); err != nil {
			return nil, err
		}
		if err := w.RememberDecisions(ctx, s, wereOpen); err != nil {
			w.Notify("The decision holds in this session, but could not be kept for later ones: " + err.Error())
		}
	}
	d, err := look.Decide(s, running)
	if err != nil {
		w.Notify("The working tree could not be read: " + err.Error())
	}
	if base, err := look.Base(); err == nil && s.Gated() {
		s.Base = base // a rebase or a pull may have moved it
	}
	return &Status{Root: w.Repo.Root, Session: s, Decision: d, Policy: policy, Gated: s.Gated()}, nil
}

func damagedStatus(ctx context.Context, w *worktree.Worktree, damaged *ledger.DamagedError) (*Status, error) {
	st, _, err := w.Ledger.Peek(ctx)
	return &Status{Root: w.Repo.Root, Session: &gate.Session{}, Decision: st.Decide(gate.Facts{Damage: damaged.How}),
		Policy: new(config.Default()), Gated: st.Gated}, err
}
