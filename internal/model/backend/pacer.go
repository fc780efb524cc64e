package backend

import (
	"cmp"
	"context"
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
	// givenUp holds a value for each of the latter. The last place is never given up.
	givenUp chan struct{}

	mu     sync.Mutex
	resume time.Time
}

func newPacer() *pacer {
	return &pacer{
		backOff: time.Second,
		places:  make(chan struct{}, hostedParallel),
		givenUp: make(chan struct{}, hostedParallel-1),
	}
}

// persist makes the attempt until it succeeds or fails for good. It starts no wait that would end past the deadline.
func (p *pacer) persist(ctx context.Context, progress func(string), attempt func() error) error {
	for try := 1; ; try++ {
		if err := p.enter(ctx); err != nil {
			return err
		}
		err := sleep(ctx, p.pause(0))
		if err == nil {
			err = attempt()
		}
		e := failureIn(err)
		backOff := p.backOff << (try - 1)
		wait := cmp.Or(e.wait, backOff+rand.N(backOff/4+1))
		throttled := e.Cause == UsageLimit || e.status == http.StatusServiceUnavailable
		spent := try >= triesThrottled || !throttled && try >= triesAfterFault
		switch {
		case !e.passing || spent || timeLeft(ctx) < wait:
			<-p.places
			return err
		case throttled:
			p.easeOff(wait)
		default:
			<-p.places
		}
		progress("retrying")
		if err := sleep(ctx, wait); err != nil {
			return err
		}
	}
}

// enter waits for a free place. After a fifth of its time it takes back one
// that was given up, so that a request does not expire in the queue.
func (p *pacer) enter(ctx context.Context) error {
	overdue := time.After(timeLeft(ctx) / 5)
	var spare chan struct{}
	for {
		select {
		case p.places <- struct{}{}:
			return nil
		case <-spare:
			return nil
		case <-overdue:
			spare = p.givenUp
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// easeOff pauses every request, and gives up the caller's place, or frees it if it is the last.
func (p *pacer) easeOff(wait time.Duration) {
	p.pause(wait)
	select {
	case p.givenUp <- struct{}{}:
	default:
		<-p.places
	}
}

// pause holds every request back for at least so long, and returns how long they now have to wait.
func (p *pacer) pause(least time.Duration) time.Duration {
	p.mu.Lock()
	defer p.mu.Unlock()
	wait := max(least, time.Until(p.resume))
	p.resume = time.Now().Add(wait)
	return wait
}

// timeLeft is for the context of a request, which always has a deadline.
func timeLeft(ctx context.Context) time.Duration {
	deadline, _ := ctx.Deadline()
	return time.Until(deadline)
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
	return context.Cause(ctx)
}
