package ledger

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"gainsay/internal/disk"

	"github.com/gofrs/flock"
)

// unwritable gives advice on an error of the file system, and leaves any other as it is.
func unwritable(err error) error {
	if _, ofFile := errors.AsType[*fs.PathError](err); !ofFile {
		return err
	}
	return fmt.Errorf("the ledger cannot be written: %w; "+
		"where a sandbox makes .git read-only, use the tools of `gainsay mcp`", err)
}

func (l Ledger) makeDirs() error {
	return unwritable(errors.Join(os.MkdirAll(l.sealDir, 0o700), os.MkdirAll(l.dir, 0o700)))
}

func (l Ledger) lock(ctx context.Context) (unlock func(), err error) {
	if err := l.makeDirs(); err != nil {
		return nil, err
	}
	unlock, err = disk.Lock(ctx, l.sealed("lock"))
	return unlock, unwritable(err)
}

// lockShared creates nothing where no write has ever been made.
func (l Ledger) lockShared(ctx context.Context) (unlock func(), err error) {
	if _, err := os.Stat(l.sealDir); err != nil {
		return func() {}, nil
	}
	unlock, err = disk.LockShared(ctx, l.sealed("lock"))
	return unlock, unwritable(err)
}

// running is held for the length of a review. It keeps no writer out of the
// ledger. The system frees it when its process dies, so it is never stale.
func (l Ledger) running() *flock.Flock { return flock.New(l.sealed("running")) }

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
