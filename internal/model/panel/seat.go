package panel

import (
	"context"
	"errors"
	"slices"

	"gainsay/internal/model/backend"
	"gainsay/internal/proc/pool"
)

// Seat is one place on a panel: a reviewer, then those who stand in for it.
type Seat struct {
	Chain []backend.Backend
	// NoneReady explains a chain in which no candidate is usable.
	NoneReady func([]error) error
	// BuilderVendor is the maker of the agent whose work is reviewed, if known.
	BuilderVendor string
	// MaxPromptBytes is the size of a request that is assumed while no candidate is usable.
	MaxPromptBytes int
	// Notify announces a fallback. Progress says what is going on now.
	Notify, Progress func(string)
}

// Name returns the name of the seat's own reviewer.
func (s Seat) Name() string { return s.Chain[0].Name() }

// First returns the first usable backend. With none, it returns the head of the chain and the reason.
func (s Seat) First(ctx context.Context) (backend.Backend, backend.Info, error) {
	var errs []error
	for _, b := range s.Chain {
		info, err := b.Ready(ctx)
		if err == nil {
			return b, info, nil
		}
		errs = append(errs, err)
	}
	return s.Chain[0], backend.Info{}, s.noneReady(errs)
}

// Ready reports whether every seat has a usable backend. It tries the seats at once, and each backend keeps its answer.
func Ready(ctx context.Context, seats []Seat) bool {
	errs := pool.Map(seats, func(seat Seat) error {
		_, _, err := seat.First(ctx)
		return err
	})
	return errors.Join(errs...) == nil
}

func (s Seat) noneReady(errs []error) error {
	if len(errs) == 1 || s.NoneReady == nil {
		return errors.Join(errs...)
	}
	return s.NoneReady(errs)
}

// causes joins errs, less those of stand-ins that are not installed, which would bury the cause.
func (s Seat) causes(errs []error) error {
	return errors.Join(slices.DeleteFunc(slices.Clone(errs), func(err error) bool {
		failure, ok := errors.AsType[*backend.Error](err)
		return ok && failure.Cause == backend.NotInstalled && failure.Backend != s.Name()
	})...)
}
