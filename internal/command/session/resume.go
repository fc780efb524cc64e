package session

import (
	"context"
	"fmt"
	"strings"

	"gainsay/internal/code/secret"
	"gainsay/internal/config"
	"gainsay/internal/fault"
	"gainsay/internal/gate"
	"gainsay/internal/model/panel"
	"gainsay/internal/text"
	"gainsay/internal/worktree"
)

// Resume takes a session up again: it mends a damaged ledger, takes over one
// that review-by-opp left, and gives the gate to the caller. A person also gets
// more rounds and, unless keepPolicy, the policy as the config files now have it.
func Resume(ctx context.Context, w *worktree.Worktree, keepPolicy bool) (*Status, error) {
	if err := mend(ctx, w); err != nil {
		return nil, err
	}
	s, err := w.Ledger.Load(ctx)
	if err != nil {
		return nil, err
	}
	if !s.Gated() || len(s.Rounds) == 0 {
		if err := takeOverPeer(ctx, w, s); err != nil {
			return nil, err
		}
	}
	s, err = w.Ledger.Load(ctx)
	if err != nil {
		return nil, err
	}
	var reloaded *gate.Gate
	if s.Gated() && w.Caller.Person && !keepPolicy && !w.Ledger.Running() {
		reloaded = reload(ctx, w, s)
	}
	seen := s.ID
	if _, err = w.Ledger.Update(ctx, func(s *gate.Session) error {
		if !s.Active() {
			return &fault.Refusal{Message: "There is no session to resume in this worktree.", Next: "gainsay start"}
		}
		if !s.Gated() {
			return nil
		}
		takeOver(s, w, w.Caller.Agent)
		if reloaded != nil && s.ID == seen {
			g := *s.Gate
			g.Policy, g.Chain = reloaded.Policy, reloaded.Chain
			s.Arm(g)
		}
		if w.Caller.Person && s.Grant() {
			w.Notify(fmt.Sprintf("Granted %s more.", text.Count(s.Gate.Policy.MaxRounds, "round")))
		}
		return nil
	}); err != nil {
		return nil, err
	}
	return Show(ctx, w)
}

// reload returns the gate under the policy of the config files, and says what
// differs. It returns nil if nothing does, or if they cannot be used.
func reload(ctx context.Context, w *worktree.Worktree, s *gate.Session) *gate.Gate {
	policy, chain, err := freeze(ctx, w, s.Base, s.Owner.Vendor)
	if err != nil {
		w.Notify("The gate keeps its policy, because of this: " + panel.Explain(err))
		return nil
	}
	g := gate.Gate{Policy: config.Policy{Config: policy}, Chain: chain}
	differences := s.Gate.Policy.Differences(g.Policy)
	if s.Gate.Chain[0] != chain[0] {
		differences = append(differences, config.Difference{Key: "reviewer", From: s.Gate.Chain[0], To: chain[0]})
	}
	var changes []string
	for _, d := range differences {
		from, to := text.Clip(secret.Mask(d.From), 120), text.Clip(secret.Mask(d.To), 120)
		changes = append(changes, fmt.Sprintf("%s from %s to %s", d.Key, from, to))
	}
	if len(changes) == 0 {
		return nil
	}
	w.Notify("The policy has changed: " + strings.Join(changes, "; ") + ". " +
		"If you did not change it, restore the config and resume again.")
	return &g
}
