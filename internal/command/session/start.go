// Package session carries out the commands that arm, move and end a session:
// it looks at the repository, lets package gate decide, and stores the result.
package session

import (
	"cmp"
	"context"
	"fmt"

	"gainsay/internal/caller"
	"gainsay/internal/config"
	"gainsay/internal/fault"
	"gainsay/internal/gate"
	"gainsay/internal/ledger"
	"gainsay/internal/model/backend"
	"gainsay/internal/model/panel"
	"gainsay/internal/text"
	"gainsay/internal/worktree"
)

// StartOptions are the flags of `start`.
type StartOptions struct {
	Base  string
	Owner string
	// Task is the title of the task that has these Criteria.
	Task     string
	Criteria []string
	// TaskText is the start of the task as it was written, with secrets masked.
	TaskText string
}

// Start arms the gate. If one is armed, it can only add criteria, take the
// base further back, and change the owner.
func Start(ctx context.Context, w *worktree.Worktree, opts StartOptions) (*Status, error) {
	if err := held(ctx, w, func(s *gate.Session) error { return start(ctx, w, s, opts, nil) }); err != nil {
		return nil, err
	}
	return Show(ctx, w)
}

// held runs do on the current session while no review can run.
func held(ctx context.Context, w *worktree.Worktree, do func(*gate.Session) error) error {
	release, err := w.Hold(ctx)
	if err != nil {
		return err
	}
	defer release()
	s, err := w.Ledger.Load(ctx)
	if err != nil {
		return err
	}
	return do(s)
}

// start arms the gate on s, and calls then, if it is set, in the same write.
func start(ctx context.Context, w *worktree.Worktree, s *gate.Session, opts StartOptions, then func(*gate.Session)) error {
	scope := gate.Scope{Kind: gate.ScopeWorktree}
	if opts.Base != "" {
		scope = gate.Scope{Kind: gate.ScopeBase, Rev: opts.Base}
	}
	base, err := worktree.BaseOf(ctx, w.Repo, scope)
	if err != nil {
		return err
	}
	pin, err := w.Repo.Pin(ctx, base)
	if err != nil {
		return err
	}
	id, owner := s.ID, w.Caller.Agent
	var g gate.Gate
	if s.Gated() {
		g = *s.Gate
		w.Notify("The gate was already armed, and keeps its policy.")
		if opts.Base != "" && w.Repo.IsAncestor(ctx, base, g.Pin.Base) {
			g.Pin.Base, g.Pin.Parent = pin.Base, pin.Parent
		} else if opts.Base != "" {
			w.Notify("It keeps its base too, which can move back but not forward.")
		}
		owner.ID = cmp.Or(owner.ID, opts.Owner) // an agent cannot hand its gate to a session that is not there
	} else {
		if !s.Active() || s.Base != base || !s.Scope.Live() {
			id = ledger.NewID()
		}
		if g, err = newGate(ctx, w, id, gate.Pin(pin)); err != nil {
			return err
		}
		owner.ID = cmp.Or(opts.Owner, owner.ID)
		noteEarlierCommits(ctx, w, opts, base)
		if id != s.ID {
			w.NoteLeftBehind(ctx, s, base, "start")
		}
	}
	g.Task = cmp.Or(g.Task, opts.Task)
	g.TaskText = cmp.Or(g.TaskText, opts.TaskText)
	if g.Criteria, err = gate.Join(g.Criteria, g.Undropped(opts.Criteria)); err != nil {
		return err
	}
	_, err = w.Ledger.Update(ctx, func(s *gate.Session) error {
		if s.ID != id {
			s.Begin(id, scope, base)
		}
		if s.End != nil {
			return &fault.Refusal{Message: "The session ended while it was being started.", Next: "gainsay start"}
		}
		s.Arm(g)
		takeOver(s, w, owner)
		if then != nil {
			then(s)
		}
		return nil
	})
	return err
}

// takeOver gives the gate to the caller's agent session. If that is not known,
// it goes to the first whose hook fires. A person in a terminal leaves it as it is.
func takeOver(s *gate.Session, w *worktree.Worktree, owner caller.Agent) {
	if !w.Caller.Person || owner.ID != "" {
		s.SetOwner(owner)
	}
}

func newGate(ctx context.Context, w *worktree.Worktree, id string, pin gate.Pin) (g gate.Gate, err error) {
	g.Pin = pin
	if g.Policy.Config, g.Chain, err = freeze(ctx, w, pin.Base, w.Caller.Vendor); err != nil {
		return g, err
	}
	if g.Unwatched, err = w.Repo.Unwatched(ctx); err != nil {
		return g, err
	}
	store := w.Repo.Keep(w.Ledger.Objects(id))
	defer store.Close()
	subject, err := worktree.NewComparison(ctx, store, &g.Policy.Config, &g, gate.Scope{}, "")
	if err != nil {
		return g, err
	}
	ch, err := subject.Inspect(ctx).Change()
	if err == nil {
		g.Start = worktree.StampOf(ch)
	}
	return g, err
}

// freeze reads the policy as it is now, and settles who reviews under it.
func freeze(ctx context.Context, w *worktree.Worktree, base, builderVendor string) (config.Config, []string, error) {
	policy, err := w.PolicyToFreeze(ctx, base)
	if err != nil {
		return policy, nil, err
	}
	if policy.Backend == config.Rules {
		return policy, []string{config.Rules}, nil
	}
	set := backend.NewSet(&policy, w.Repo.Root, builderVendor)
	candidates, err := set.Choose(ctx)
	if err != nil {
		return policy, nil, err
	}
	first, _, err := panel.Seat{Chain: candidates, NoneReady: set.NoneReady}.First(ctx)
	if err != nil {
		return policy, nil, err
	}
	if _, err := candidates[0].Ready(ctx); err != nil {
		w.Notify(fmt.Sprintf("Reviews will fall back to %s, because of %s", first.Name(), panel.Explain(err)))
	}
	if warning := worktree.SameVendor(first, builderVendor); warning != "" {
		w.Notify(warning)
	}
	var chain []string
	for _, b := range candidates {
		chain = append(chain, b.Name())
	}
	return policy, chain, nil
}

// noteEarlierCommits warns of work on this branch that the default base leaves out.
func noteEarlierCommits(ctx context.Context, w *worktree.Worktree, opts StartOptions, base string) {
	if opts.Base != "" {
		return
	}
	if trunk, n := w.Repo.Ahead(ctx, base); n > 0 {
		w.Notify(fmt.Sprintf("The gate does not cover the %s that this branch already has beyond %s. "+
			"To cover them: gainsay start --base %s",
			text.Count(n, "commit"), text.Line(trunk), text.ShellWord(trunk)))
	}
}
