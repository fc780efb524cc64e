// Package session carries out the commands that arm, move and end a session:
// it looks at the repository, lets package gate decide, and stores the result.
package session

import (
	"cmp"
	"context"
	"fmt"
	"slices"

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
// base further back, change the owner, and leave a branch that has no work.
func Start(ctx context.Context, w *worktree.Worktree, opts StartOptions) (*Status, error) {
	w.LeaveEndedGate(ctx)
	if st, _, err := w.Ledger.Peek(ctx); err == nil && opts.Owner != "" && opts.Owner != st.Owner.ID {
		w.UseLedgerOf(w.Repo.Place()) // another agent's gate is its own
	}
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
		scope = w.PreferRemote(ctx, gate.Scope{Kind: gate.ScopeBase, Rev: opts.Base})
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
	var inventory *gate.Inventory
	moved := !s.Gated()
	if s.Gated() {
		if g, moved, err = repin(ctx, w, s, opts, gate.Pin(pin)); err != nil {
			return err
		}
		owner.ID = cmp.Or(owner.ID, opts.Owner) // an agent cannot hand its gate to a session that is not there
	} else {
		if !carriesOn(ctx, w, s, base) {
			id = ledger.NewID()
		}
		if g, inventory, err = newGate(ctx, w, id, gate.Pin(pin)); err != nil {
			return err
		}
		g.Below = w.Repo.TopicBranch(ctx, opts.Base)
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
	site := w.Site(ctx)
	_, err = w.Ledger.Update(ctx, func(s *gate.Session) error {
		if s.ID != id {
			s.Begin(id, scope, base)
		}
		if s.End != nil {
			return &fault.Refusal{Message: "The session ended while it was being started.", Next: "gainsay start"}
		}
		s.Arm(g)
		if inventory != nil {
			s.TakeInventory(*inventory)
		}
		if moved {
			s.SetSite(site)
		}
		s.Cover(site.Worktree)
		takeOver(s, w, owner)
		if then != nil {
			then(s)
		}
		return nil
	})
	return err
}

// repin returns the gate that a second start leaves, and reports whether it moves to this branch.
func repin(
	ctx context.Context, w *worktree.Worktree, s *gate.Session, opts StartOptions, asked gate.Pin,
) (gate.Gate, bool, error) {
	w.Notify("The gate was already armed, and keeps its policy.")
	g := *s.Gate
	pin, moved, err := w.MovedPin(ctx, s)
	if err != nil {
		return g, false, err
	}
	g.Pin = pin
	if moved {
		g.Below = ""
		w.Notify("It moves to this branch, since its own has no work.")
	}
	if opts.Base != "" && w.Repo.IsAncestor(ctx, asked.Base, pin.Base) {
		g.Pin.Base, g.Pin.Parent = asked.Base, asked.Parent
		g.Below = w.Repo.TopicBranch(ctx, opts.Base)
		err = tighten(ctx, w, s, &g)
	} else if opts.Base != "" {
		w.Notify("It keeps its base too, which can move back but not forward.")
	}
	return g, moved, err
}

// tighten takes out of g's policy what was loosened by the commits between its base and that of the session's gate.
func tighten(ctx context.Context, w *worktree.Worktree, s *gate.Session, g *gate.Gate) (err error) {
	if g.Policy.Config, err = w.PolicyFromEarlier(ctx, s.Gate, g.Pin.Base); err != nil {
		return err
	}
	choosesReviewer := func(d config.Difference) bool { return d.Key == "backend" || d.Key == "fallbacks" }
	if slices.ContainsFunc(s.Gate.Policy.Differences(g.Policy), choosesReviewer) {
		g.Chain, err = chainOf(ctx, w, g.Policy.Config, w.Caller.Vendor)
	}
	return err
}

// carriesOn reports whether a gate on base takes over the ungated session s.
// One that has only assessed an empty change has nothing to say of the work to come.
func carriesOn(ctx context.Context, w *worktree.Worktree, s *gate.Session, base string) bool {
	if !s.Active() || s.Base != base || !s.Scope.Live() || s.Scope.Paths != "" || !w.OnBranchOf(ctx, s) {
		return false
	}
	store := w.Repo.Scratch(w.Ledger.Objects(s.ID))
	defer store.Close()
	return len(s.Blockers()) > 0 || !slices.ContainsFunc(s.Assessments, func(a *gate.Assessment) bool {
		files, err := store.Compare(ctx, base, a.Tree)
		return err == nil && len(files) == 0
	})
}

// takeOver gives the gate to the caller's agent session. If that is not known,
// it goes to the first whose hook fires. A person in a terminal leaves it as it is.
func takeOver(s *gate.Session, w *worktree.Worktree, owner caller.Agent) {
	if !w.Caller.Person || owner.ID != "" {
		s.SetOwner(owner)
		ledger.Remember(owner.ID, w.Home())
	}
}

func newGate(ctx context.Context, w *worktree.Worktree, id string, pin gate.Pin) (g gate.Gate, _ *gate.Inventory, err error) {
	g.Pin = pin
	if g.Policy.Config, g.Chain, err = freeze(ctx, w, pin.Base, w.Caller.Vendor); err != nil {
		return g, nil, err
	}
	store := w.Repo.Keep(w.Ledger.Objects(id))
	defer store.Close()
	inventory, err := w.Prepare(ctx, &g, store)
	return g, &inventory, err
}

// freeze reads the policy as it is now, and settles who reviews under it.
func freeze(ctx context.Context, w *worktree.Worktree, base, builderVendor string) (config.Config, []string, error) {
	policy, err := w.PolicyToFreeze(ctx, base)
	if err != nil {
		return policy, nil, err
	}
	chain, err := chainOf(ctx, w, policy, builderVendor)
	return policy, chain, err
}

// chainOf returns the reviewer that a policy chooses, then its fallbacks.
func chainOf(ctx context.Context, w *worktree.Worktree, policy config.Config, builderVendor string) ([]string, error) {
	if policy.Backend == config.Rules {
		return []string{config.Rules}, nil
	}
	set := backend.NewSet(&policy, w.Repo.Root, builderVendor)
	candidates, err := set.Choose(ctx)
	if err != nil {
		return nil, err
	}
	first, _, err := panel.Seat{Chain: candidates, NoneReady: set.NoneReady}.First(ctx)
	if err != nil {
		return nil, err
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
	return chain, nil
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
