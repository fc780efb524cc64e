package panel

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync/atomic"

	"gainsay/internal/gate"
	"gainsay/internal/model/backend"
	"gainsay/internal/model/prompt"
	"gainsay/internal/proc/pool"
)

// asker puts a brief to one seat.
type asker[T any] struct {
	seat  Seat
	brief Brief[T]
	// paid holds the pieces that need not be sent, and ruled the items that have an answer.
	paid, ruled map[string]bool

	// prepared are the requests for the backend that is expected to answer.
	prepared []request[T]
	replies  []Reply[T]
}

// request is one conversation that is still to be held.
type request[T any] struct {
	Question[T]
	part *prompt.Part
}

func prepare[T any](ctx context.Context, seats []Seat, brief Brief[T]) (askers []*asker[T], err error) {
	for _, seat := range seats {
		a := &asker[T]{seat: seat, brief: brief, paid: map[string]bool{}, ruled: map[string]bool{}}
		a.brief.Material.MaxParts = brief.MaxCalls / len(seats)
		for _, key := range brief.Paid {
			a.paid[key] = true
		}
		_, info, _ := seat.First(ctx) // the error comes again when the seat is asked
		a.prepared, err = a.requests(cmp.Or(info.MaxPromptBytes, seat.MaxPromptBytes))
		if err != nil {
			return nil, err
		}
		askers = append(askers, a)
	}
	return askers, nil
}

// requests divides what has no answer yet into requests of at most limit bytes.
func (a *asker[T]) requests(limit int) (requests []request[T], err error) {
	main := a.brief.Question(limit)
	for _, q := range append([]Question[T]{main}, main.Passes...) {
		parts, err := a.parts(q, limit)
		if err != nil {
			return nil, err
		}
		for _, part := range parts {
			requests = append(requests, request[T]{q, part})
		}
	}
	return requests, nil
}

func (a *asker[T]) parts(q Question[T], limit int) ([]*prompt.Part, error) {
	plan := a.brief.Material
	plan.Limit, plan.Room = limit, q.Room(limit)
	if len(plan.Files)+len(plan.Items) == 0 {
		return []*prompt.Part{prompt.Empty(a.brief.Source, plan.Room)}, nil
	}
	plan.Items = slices.DeleteFunc(slices.Clone(plan.Items), func(item prompt.Item) bool {
		return a.ruled[item.ID] || q.Pass != "" // only the main pass rules
	})
	if len(a.paid) > 0 {
		plan.Done = func(piece string) bool { return a.paid[paidKey(a.seat.Name(), q.Pass, piece)] }
	}
	if !a.brief.OneCall {
		return prompt.Split(a.brief.Source, plan)
	}
	plan.MaxParts = math.MaxInt
	parts, err := prompt.Split(a.brief.Source, plan)
	return parts[:min(len(parts), 1)], err
}

// ask hands what one backend of the chain leaves unanswered to the next.
func (a *asker[T]) ask(ctx context.Context) error {
	var errs []error
	for _, b := range a.seat.Chain {
		info, err := b.Ready(ctx)
		if err != nil {
			errs = append(errs, err)
			continue
		}
		if b.Name() != a.seat.Name() {
			a.seat.Notify(fmt.Sprintf("Falling back to %s, because of %s", b.Name(), Explain(a.seat.causes(errs))))
		}
		requests := a.prepared
		if len(a.replies) > 0 {
			if requests, err = a.requests(info.MaxPromptBytes); err != nil {
				return a.seat.causes(append(errs, err))
			}
		}
		err = a.askBackend(ctx, b, info, requests)
		if err == nil || ctx.Err() != nil {
			return err
		}
		errs = append(errs, err)
	}
	if len(a.replies) == 0 {
		return a.seat.noneReady(errs)
	}
	return a.seat.causes(errs)
}

// askBackend holds the conversations in parallel, and returns the first failure.
// It begins no more of them after a failure that they would share.
func (a *asker[T]) askBackend(ctx context.Context, b backend.Backend, info backend.Info, requests []request[T]) (first error) {
	var done atomic.Int64
	tell := func(note string) {
		status := b.Name()
		if len(requests) > 1 {
			status += fmt.Sprintf(", %d of %d parts done", done.Load(), len(requests))
		}
		a.seat.Progress(status + ": " + note)
	}
	replies := make([]Reply[T], len(requests))
	_ = pool.Run(info.Parallel, len(requests), func(_, i int) error { // each reply keeps its own error
		tell("reading")
		replies[i] = requests[i].Ask(ctx, b, requests[i].part, tell)
		replies[i].By = a.reviewer(b, info, replies[i].By.Model)
		done.Add(1)
		if worthRetrying(replies[i].Err) {
			return nil
		}
		return replies[i].Err
	})
	for _, reply := range replies {
		if reply.Part != nil {
			a.note(reply)
			first = cmp.Or(first, reply.Err)
		}
	}
	return first
}

func (a *asker[T]) reviewer(b backend.Backend, info backend.Info, answered string) gate.Reviewer {
	by := gate.Reviewer{
		Name:       b.Name(),
		Model:      cmp.Or(answered, info.Model),
		Effort:     info.Effort,
		SameVendor: b.Vendor() != "" && b.Vendor() == a.seat.BuilderVendor,
	}
	if b.Name() != a.seat.Name() {
		by.FallbackFor = a.seat.Name()
	}
	return by
}

// note keeps a reply, and spares a fallback what it has answered.
func (a *asker[T]) note(reply Reply[T]) {
	a.replies = append(a.replies, reply)
	if reply.Err != nil {
		return
	}
	for _, piece := range reply.Part.Keys {
		a.paid[paidKey(a.seat.Name(), reply.Pass, piece)] = true
	}
	for _, id := range reply.Part.Items {
		a.ruled[id] = true
	}
}

// worthRetrying reports whether the request that failed with err might succeed if it were made again at once.
func worthRetrying(err error) bool {
	failure, ok := errors.AsType[*backend.Error](err)
	return ok && failure.Retry()
}
