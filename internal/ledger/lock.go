package ledger

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

const (
	// lockWait bounds the wait for other writers. Each holds the lock for one write.
	lockWait  = 20 * time.Second
	lockRetry = 2 * time.Millisecond
)

func (l Ledger) makeDirs() error {
	if err := errors.Join(os.MkdirAll(l.sealDir, 0o700), os.MkdirAll(l.dir, 0o700)); err != nil {
		return unwritable(err)
	}
	return nil
}

func unwritable(err error) error {
	return fmt.Errorf("the ledger cannot be written: %w; "+
		"where a sandbox makes .git read-only, use the tools of `gainsay mcp`", err)
}

func (l Ledger) lock(ctx context.Context) (unlock func(), err error) {
	if err := l.makeDirs(); err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(l.sealDir, "lock"))
	return wait(ctx, lock, lock.TryLockContext)
}

// lockShared creates nothing where no write has ever been made.
func (l Ledger) lockShared(ctx context.Context) (unlock func(), err error) {
	if _, err := os.Stat(l.sealDir); err != nil {
		return func() {}, nil
	}
	lock := flock.New(filepath.Join(l.sealDir, "lock"))
	return wait(ctx, lock, lock.TryRLockContext)
}

func wait(ctx context.Context, lock *flock.Flock, try func(context.Context, time.Duration) (bool, error)) (func(), error) {
	ctx, cancel := context.WithTimeout(ctx, lockWait)
	defer cancel()
	if _, err := try(ctx, lockRetry); errors.Is(err, context.DeadlineExceeded) {
		return nil, fmt.Errorf("another gainsay has held the ledger for %s; end it, or try again", lockWait)
	} else if err != nil {
		return nil, unwritable(err)
	}
	return func() { _ = lock.Close() }, nil // closing the file always frees the lock
}

// running is held for the length of a review. It keeps no writer out of the
// ledger. The system frees it when its process dies, so it is never stale.
func (l Ledger) running() *flock.Flock { return flock.New(filepath.Join(l.sealDir, "running")) }

// Hold marks a review as running until release is called. If one already is,
// it calls waiting and takes its turn afterwards.
func (l Ledger) Hold(ctx context.Context, waiting func()) (release func(), err error) {
	if err := l.makeDirs(); err != nil {
		return nil, err
	}
	// A folder that exists can still be read-only, which must show before a model is paid for.
	probe, err := os.CreateTemp(l.dir, ".tmp-")
	if err != nil {
		return nil, unwritable(err)
	}
	if err := errors.Join(probe.Close(), os.Remove(probe.Name())); err != nil {
		return nil, err
	}
	if l.Held() {
		waiting()
	}
	lock := l.running()
	if _, err := lock.TryLockContext(ctx, 20*time.Millisecond); err != nil {
		return nil, err
	}
	return func() { _ = lock.Close() }, nil
}

// Held reports whether some process holds the mark.
func (l Ledger) Held() bool { return isHeld(l.running()) }

// Running reports whether a review is running, or has been detached and is about to.
func (l Ledger) Running() bool { return l.Held() || l.Detached().Busy() }

func isHeld(lock *flock.Flock) bool {
	defer lock.Close()
	free, err := lock.TryRLock()
	return err == nil && !free
}
