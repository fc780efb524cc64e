package disk

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/gofrs/flock"
)

// lockWait bounds the wait for other processes. Each holds a lock for one write.
const lockWait = 20 * time.Second

// ErrBusy means that a lock stayed taken for longer than any write lasts.
var ErrBusy = fmt.Errorf("another gainsay has held a lock for %s; end it, or try again", lockWait)

// Lock waits until no other process holds the lock that the file name stands for, and takes it.
func Lock(ctx context.Context, name string) (unlock func(), err error) {
	return take(ctx, name, (*flock.Flock).TryLockContext)
}

// LockShared is Lock for a reader, which keeps only writers out.
func LockShared(ctx context.Context, name string) (unlock func(), err error) {
	return take(ctx, name, (*flock.Flock).TryRLockContext)
}

// attempt is a method of a lock that tries to take it, again and again after a delay.
type attempt func(*flock.Flock, context.Context, time.Duration) (bool, error)

func take(ctx context.Context, name string, try attempt) (func(), error) {
	ctx, cancel := context.WithTimeout(ctx, lockWait)
	defer cancel()
	lock := flock.New(name)
	_, err := try(lock, ctx, 2*time.Millisecond)
	if errors.Is(err, context.DeadlineExceeded) {
		err = ErrBusy
	}
	return func() { _ = lock.Close() }, err // closing the file always frees the lock
}
