package worktree

import (
	"context"
	"slices"

	"gainsay/internal/config"
	"gainsay/internal/model/backend"
	"gainsay/internal/model/panel"
)

// Seats returns the panel of models, which is empty if `rules` alone was named.
// In a gated session the gate's reviewer has the first seat, and with only adds to it.
// It is also the reviewer of a side review, unless with names another.
func (j *Job) Seats(ctx context.Context, with []string) (seats []panel.Seat, err error) {
	var chains [][]string
	if j.Session.Gated() {
		chains = append(chains, j.Session.Gate.Chain)
	} else if j.Side && len(with) == 0 {
		if st, _, err := j.Ledger.Peek(ctx); err == nil && st.Gated {
			chains = append(chains, st.Gate.Chain)
		}
	}
	for _, name := range with {
		name = backend.Canonical(name)
		if !slices.ContainsFunc(chains, func(chain []string) bool { return chain[0] == name }) {
			chains = append(chains, []string{name})
		}
	}
	if len(chains) == 0 && j.Policy.Backend != config.Rules {
		chain, err := j.Backends.Choose(ctx)
		if err != nil {
			return nil, err
		}
		return []panel.Seat{j.Seat(chain...)}, nil
	}
	for _, names := range chains {
		if names[0] == config.Rules {
			continue
		}
		chain, err := Chain(j.Backends, names)
		if err != nil {
			return nil, err
		}
		seats = append(seats, j.Seat(chain...))
	}
	return seats, nil
}

// Seat returns the seat of a reviewer and those who stand in for it.
func (j *Job) Seat(chain ...backend.Backend) panel.Seat {
	return panel.Seat{
		Chain:          chain,
		NoneReady:      j.Backends.NoneReady,
		BuilderVendor:  j.Caller.Vendor,
		MaxPromptBytes: j.Policy.For(chain[0].Name()).MaxPromptBytes,
		Notify:         j.Notify,
		Progress:       j.Progress,
	}
}

// Chain returns the backends with these names.
func Chain(set *backend.Set, names []string) (chain []backend.Backend, err error) {
	for _, name := range names {
		b, err := set.Get(name)
		if err != nil {
			return nil, err
		}
		chain = append(chain, b)
	}
	return chain, nil
}

// SameVendor returns a warning if the builder's own vendor makes the reviewer, or "".
func SameVendor(reviewer backend.Backend, builderVendor string) string {
	if builderVendor == "" || reviewer.Vendor() != builderVendor {
		return ""
	}
	return reviewer.Name() + " is from the builder's own vendor, and may share its blind spots. " +
		"`gainsay doctor` lists other reviewers to add."
}
