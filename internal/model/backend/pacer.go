package backend

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"net/http"
	"sync"
	"time"
)

// The most tries that one request gets after a fault, and while the server is throttling.
const (
	triesAfterFault = 4
	triesThrottled  = 6
)

// pacer repeats the requests to one server whose failure may pass. When the
// server throttles one of them, all of them pause, and fewer run at once.
type pacer struct {
	// backOff is the first wait where the server names none. It doubles with each try.
	backOff time.Duration
	// places holds a value for each running request, and for each place that was given up.
	places chan struct{}

	mu      sync.Mutex
	givenUp int
	resume  time.Time
}

func newPacer() *pacer {
	return &pacer{backOff: time.Second, places: make(chan struct{}, hostedParallel)}
}

// persist makes the attempt until it succeeds or fails for good. It starts no wait that would end past the deadline.
func (p *pacer) persist(ctx context.Context, progress func(string), attempt func() error) error {
	for try := 1; ; try++ {
		if err := p.enter(ctx); err != nil {
			return err
		}
		err := attempt()
		e, ok := errors.AsType[*Error](err)
		if !ok || !e.passing {
			<-p.places
			return err
		}
		backOff := p.backOff << (try - 1)
		wait := cmp.Or(e.wait, backOff+rand.N(backOff/4+1))
		deadline, limited := ctx.Deadline()
		hopeless := limited && time.Until(deadline) < wait
		throttled := e.Cause == UsageLimit || e.status == http.StatusServiceUnavailable
		if hopeless || try >= triesThrottled || !throttled && try >= triesAfterFault {
			<-p.places
			return err
		}
		progress("retrying")
		if !throttled || !p.easeOff(wait) {
			<-p.places
		}
		if err := sleep(ctx, wait); err != nil {
			return err
		}
	}
}

// enter waits for a place, and for the end of any pause.
func (p *pacer) enter(ctx context.Context) error {
	if err := p.takePlace(ctx); err != nil {
		return err
	}
	p.mu.Lock()
	pause := time.Until(p.resume)
	p.mu.Unlock()
	err := sleep(ctx, pause)
	if err != nil {
		<-p.places
	}
	return err
}

// takePlace waits for a free place. After a fifth of its time it takes back one
// that was given up, so that a request does not expire in the queue.
func (p *pacer) takePlace(ctx context.Context) error {
	var overdue <-chan time.Time
	if deadline, limited := ctx.Deadline(); limited {
		overdue = time.After(time.Until(deadline) / 5)
	}
	for {
		select {
		case p.places <- struct{}{}:
			return nil
		case <-overdue:
			if p.takeBack() {
				return nil
			}
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// takeBack gives the caller a place that was given up, if there is one.
func (p *pacer) takeBack() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.givenUp == 0 {
		return false
	}
	p.givenUp--
	return true
}

// easeOff pauses every request, and reports whether the caller is to give up its place. The last place stays.
func (p *pacer) easeOff(pause time.Duration) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if until := time.Now().Add(pause); until.After(p.resume) {
		p.resume = until
	}
	if p.givenUp == cap(p.places)-1 {
		return false
	}
	p.givenUp++
	return true
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
	return context.Cause(ctx)
}
