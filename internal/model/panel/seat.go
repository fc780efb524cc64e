package panel

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"gainsay/internal/code/secret"
	"gainsay/internal/gate"
	"gainsay/internal/model/backend"
	"gainsay/internal/model/prompt"
	"gainsay/internal/text"
)

// Seat is one place on a panel: a reviewer, then those who stand in for it.
type Seat struct {
	Chain []backend.Backend
	// NoneReady explains a chain in which no candidate is usable.
	NoneReady func([]error) error
	// BuilderVendor is the maker of the agent whose work is reviewed, if known.
	BuilderVendor string
	// Notify announces a fallback. Progress says what is going on now.
	Notify, Progress func(string)
}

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

func (s Seat) noneReady(errs []error) error {
	if len(errs) == 1 || s.NoneReady == nil {
		return errors.Join(errs...)
	}
	return s.NoneReady(errs)
}

// Split prepares the question for one backend, leaving out the parts that earlier replies have answered.
type Split[T any] func(limit int, earlier []Reply[T]) (Question[T], []*prompt.Part, error)

// Run asks about every part, in parallel, and hands what a backend leaves
// unanswered to the next. It returns every reply, the failed ones too, and an
// error unless all was answered.
func Run[T any](ctx context.Context, s Seat, split Split[T]) (replies []Reply[T], err error) {
	var errs []error
	first := s.Chain[0].Name()
	for _, b := range s.Chain {
		info, err := b.Ready(ctx)
		if err != nil {
			errs = append(errs, err)
			continue
		}
		by := gate.Reviewer{Name: b.Name(), Model: info.Model, Effort: info.Effort, SameVendor: b.Vendor() != "" && b.Vendor() == s.BuilderVendor}
		if b.Name() != first {
			by.FallbackFor = first
			s.Notify(fmt.Sprintf("Falling back to %s, because of %s", b.Name(), Explain(errors.Join(tried(errs, first)...))))
		}
		q, parts, err := split(info.MaxPromptBytes, replies)
		if err != nil {
			return replies, errors.Join(append(tried(errs, first), err)...)
		}
		batch, err := q.all(ctx, b, by, parts, max(info.Parallel, 1), s.Progress)
		if replies = append(replies, batch...); err == nil || ctx.Err() != nil {
			return replies, err
		}
		errs = append(errs, err)
	}
	if len(replies) == 0 {
		return nil, s.noneReady(errs)
	}
	return replies, errors.Join(tried(errs, first)...)
}

// tried drops the errors of stand-ins that are not installed, which would bury the cause.
func tried(errs []error, first string) []error {
	return slices.DeleteFunc(slices.Clone(errs), func(err error) bool {
		failure, ok := errors.AsType[*backend.Error](err)
		return ok && failure.Cause == backend.NotInstalled && failure.Backend != first
	})
}

// Explain puts a failure on one line that is safe to show and to store.
func Explain(err error) string {
	return text.Clip(text.Line(strings.ReplaceAll(secret.Mask(err.Error()), "\n", " · ")), 900)
}

// all asks one backend about parts. It starts no more of them after a failure that they would share.
func (q Question[T]) all(ctx context.Context, b backend.Backend, by gate.Reviewer, parts []*prompt.Part, parallel int, progress func(string)) ([]Reply[T], error) {
	replies := make([]Reply[T], len(parts))
	var next, done atomic.Int64
	var hopeless atomic.Bool
	tell := func(note string) {
		status := b.Name()
		if len(parts) > 1 {
			status += fmt.Sprintf(", %d of %d parts done", done.Load(), len(parts))
		}
		progress(status + ": " + note)
	}
	var wg sync.WaitGroup
	for range min(parallel, len(parts)) {
		wg.Go(func() {
			for i := int(next.Add(1) - 1); i < len(parts) && !hopeless.Load(); i = int(next.Add(1) - 1) {
				tell("reading")
				r := q.Ask(ctx, b, parts[i], tell)
				model := cmp.Or(r.By.Model, by.Model)
				r.By = by
				r.By.Model = model
				replies[i] = r
				done.Add(1)
				if failure, ok := errors.AsType[*backend.Error](r.Err); r.Err != nil && (!ok || !failure.Retry()) {
					hopeless.Store(true)
				}
			}
		})
	}
	wg.Wait()
	replies = slices.DeleteFunc(replies, func(r Reply[T]) bool { return r.Part == nil })
	if i := slices.IndexFunc(replies, func(r Reply[T]) bool { return r.Err != nil }); i >= 0 {
		return replies, replies[i].Err
	}
	return replies, nil
}
