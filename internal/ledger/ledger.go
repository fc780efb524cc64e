// Package ledger stores a worktree's session where it cannot be committed,
// cloned or cleaned away, and notices when anything else has written to it.
//
//	<git-dir>/gainsay/events.jsonl   the truth: one gate.Event a line, append-only
//	<git-dir>/gainsay/current.json   a readable view, which is never read back
//	<git-dir>/gainsay/archive/       finished sessions
//	<git-dir>/gainsay/objects/       the session's snapshots
//	<git-dir>/gainsay-seal/          the digest of the last write, a spare copy, the locks
//
// The seal has no key: it shows accidents and hasty edits. No writer holds the
// lock during a model call. A gate's other worktrees use the gate's ledger.
//
// A ledger written by any release opens, whole, in every later one.
package ledger

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"gainsay/internal/disk"
	"gainsay/internal/gate"
)

// Ledger is the state of one worktree. Its methods are safe across processes.
type Ledger struct {
	dir, sealDir string
	memo         *memo
}

// Folder is the name in the git directory that each of the ledger's folders starts with.
const Folder = "gainsay"

// At returns the ledger of the worktree with this git directory. It touches nothing.
func At(gitDir string) Ledger {
	return Ledger{filepath.Join(gitDir, Folder), filepath.Join(gitDir, Folder+"-seal"), new(memo)}
}

func (l Ledger) events() string { return filepath.Join(l.dir, "events.jsonl") }
func (l Ledger) spare() string  { return l.sealed("copy.jsonl") }

// sealed returns the path of a file in the seal's folder.
func (l Ledger) sealed(name string) string { return filepath.Join(l.sealDir, name) }

// Objects returns the folder for a session's snapshots.
func (l Ledger) Objects(session string) string { return filepath.Join(l.dir, "objects", session) }

// Cache returns a folder for what can be made again.
func (l Ledger) Cache() string { return filepath.Join(l.dir, "cache") }

// DamagedError reports a ledger that is not as gainsay left it.
type DamagedError struct{ How string }

func (e *DamagedError) Error() string {
	return "The ledger is damaged: " + e.How + "."
}

// NextStep implements fault.Advised.
func (*DamagedError) NextStep() string { return "gainsay resume" }

// FormatError reports a ledger from a later release.
type FormatError struct{ Format int }

func (e *FormatError) Error() string {
	return fmt.Sprintf("the ledger has format %d, and this gainsay reads up to format %d; "+
		"upgrade to the newer gainsay that wrote it", e.Format, gate.Format)
}

// Load returns the current session, which may have ended or not yet begun.
func (l Ledger) Load(ctx context.Context) (*gate.Session, error) {
	unlock, err := l.lockShared(ctx)
	if err != nil {
		return nil, err
	}
	data, _, err := l.read()
	unlock()
	if err != nil {
		return nil, err
	}
	return l.memo.replay(data)
}

// Update lets change act on the current session, and stores the events that it
// emits, all or none. When Update returns nil, they are on disk.
func (l Ledger) Update(ctx context.Context, change func(*gate.Session) error) (*gate.Session, error) {
	unlock, err := l.lock(ctx)
	if err != nil {
		return nil, err
	}
	defer unlock()
	data, now, err := l.read()
	if err != nil {
		return nil, err
	}
	s, err := l.memo.replay(data)
	if err != nil {
		return nil, err
	}
	previous := s.ID
	tail, err := emitted(s, change)
	if err != nil {
		return nil, err
	}
	if len(tail) == 0 {
		return s, nil
	}
	if s.ID != previous {
		if err := l.archive(previous, data); err != nil {
			return nil, err
		}
		data = nil
	}
	if err := l.write(now, data, tail, s); err != nil {
		return nil, fmt.Errorf("write the ledger: %w", err)
	}
	if s.Gated() {
		_ = l.SetStandby(nil) // it wakes only where no gate is armed
	}
	if s.ID != previous || !s.Active() {
		l.prune(s)
	}
	return s, nil
}

// emitted lets change act on s, and returns the lines of the events that it emits.
func emitted(s *gate.Session, change func(*gate.Session) error) ([]byte, error) {
	if err := change(s); err != nil {
		return nil, err
	}
	return encode(s.Drain())
}

// write makes head and tail the ledger, of which head is already stored. The
// seal first names both the old state and the new, so a writer that dies at any
// point leaves one of the two, and anything else is damage.
func (l Ledger) write(now mark, head, tail []byte, s *gate.Session) error {
	next := mark{len(head) + len(tail), digest(head, tail), s.Summary()}
	view := make(chan []byte, 1)
	go func() { view <- encodeView(s, next.Size) }()
	if s.End != nil {
		if err := l.archive(s.ID, slices.Concat(head, tail)); err != nil {
			return err
		}
	}
	if err := l.writeSeal(seal{Now: now, Next: &next}); err != nil {
		return err
	}
	if spare, _ := os.ReadFile(l.spare()); !bytes.HasPrefix(spare, head) { // a missing copy is made again
		if err := disk.Replace(l.spare(), head); err != nil {
			return err
		}
	}
	for _, name := range []string{l.spare(), l.events()} {
		if err := extend(name, len(head), tail, name == l.events()); err != nil {
			return err
		}
	}
	_ = l.writeSeal(seal{Now: next, Stat: l.stat()}) // the write has happened: the first seal names it too
	l.writeView(<-view)
	return nil
}

// extend makes tail follow the first size bytes of a file.
func extend(name string, size int, tail []byte, sync bool) error {
	if size == 0 {
		return disk.ReplaceSync(name, tail)
	}
	f, err := os.OpenFile(name, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	err = f.Truncate(int64(size))
	if err == nil {
		_, err = f.WriteAt(tail, int64(size))
	}
	if err == nil && sync {
		err = f.Sync()
	}
	return errors.Join(err, f.Close())
}

// readOptional reads a file that need not exist.
func readOptional(name string) ([]byte, error) {
	data, err := os.ReadFile(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return data, err
}
