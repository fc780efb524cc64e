package ledger

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"gainsay/internal/code/diff"
	"gainsay/internal/disk"
	"gainsay/internal/fault"
	"gainsay/internal/gate"
	"gainsay/internal/text"
)

const (
	eventsSuffix  = ".jsonl"
	patchesSuffix = ".diff.json"
	damagedSuffix = ".damaged"
	// mostKept is how many diffs, and how many damaged files, are kept. All sessions keep their events.
	mostKept = 20
	// tempAge is how old a temporary file must be to have no writer.
	tempAge = 10 * time.Minute
)

// NewID returns an id for a session. Ids sort by time.
func NewID() string {
	return strings.Replace(time.Now().UTC().Format("20060102-150405.000"), ".", "-", 1) + strings.ToLower(rand.Text()[:3])
}

func (l Ledger) archived(name string) string { return filepath.Join(l.dir, "archive", name) }

func (l Ledger) keep(name string, data []byte) error {
	if err := os.MkdirAll(l.archived(""), 0o700); err != nil {
		return err
	}
	return disk.ReplaceSync(l.archived(name), data)
}

func (l Ledger) archive(id string, events []byte) error {
	if id == "" {
		return nil
	}
	return l.keep(id+eventsSuffix, events)
}

// Aside is Update for a session that lives in the archive from its beginning,
// leaving the current one alone. Only the process that chose id writes to it.
func (l Ledger) Aside(id string, change func(*gate.Session) error) (*gate.Session, error) {
	data, err := readOptional(l.archived(id + eventsSuffix))
	if err != nil {
		return nil, err
	}
	s, err := replay(data)
	if err != nil {
		return nil, err
	}
	tail, err := emitted(s, change)
	if err != nil {
		return nil, err
	}
	if current, _, err := l.Peek(context.Background()); err == nil {
		l.pruneKept(current.Session)
	}
	return s, l.archive(id, append(data, tail...))
}

func (l Ledger) list(suffix string) (ids []string) {
	entries, _ := os.ReadDir(l.archived("")) // no folder, no sessions
	for _, e := range entries {
		if id, ok := strings.CutSuffix(e.Name(), suffix); ok {
			ids = append(ids, id)
		}
	}
	return ids
}

// Sessions returns the ids of the archived sessions, oldest first.
func (l Ledger) Sessions() []string { return l.list(eventsSuffix) }

// Archived returns an archived session.
func (l Ledger) Archived(id string) (*gate.Session, error) {
	if !slices.Contains(l.Sessions(), id) {
		return nil, fault.Usage(fmt.Sprintf("there is no session %q; `gainsay report --list` shows them", text.Clip(id, 60)))
	}
	data, err := os.ReadFile(l.archived(id + eventsSuffix))
	if err != nil {
		return nil, err
	}
	return replay(data)
}

// SavePatches stores the masked diff of a session's last round, so that a
// report can show it when the snapshots are gone.
func (l Ledger) SavePatches(id string, patches []diff.Patch) error {
	return saveJSON(l.archived(id+patchesSuffix), patches)
}

// Patches returns what SavePatches stored, or nil if it has been pruned.
func (l Ledger) Patches(id string) (patches []diff.Patch, err error) {
	data, err := readOptional(l.archived(id + patchesSuffix))
	if err != nil || data == nil {
		return nil, err
	}
	err = json.Unmarshal(data, &patches)
	return patches, err
}

// prune removes the snapshots of every session but an active one, old diffs,
// and what killed writers left. Whatever it misses, the next call gets.
func (l Ledger) prune(current *gate.Session) {
	for _, dir := range []string{l.sealDir, l.dir, l.archived("")} {
		entries, _ := os.ReadDir(dir)
		for _, e := range entries {
			if !strings.HasPrefix(e.Name(), ".tmp-") {
				continue
			}
			if info, err := e.Info(); err == nil && time.Since(info.ModTime()) > tempAge {
				_ = os.RemoveAll(filepath.Join(dir, e.Name()))
			}
		}
	}
	folders, _ := os.ReadDir(l.Objects(""))
	for _, f := range folders {
		if f.Name() != current.ID || !current.Active() {
			_ = os.RemoveAll(l.Objects(f.Name()))
		}
	}
	l.pruneKept(current.ID)
}

// pruneKept removes the oldest diffs and damaged files, but for those of the current session.
func (l Ledger) pruneKept(current string) {
	for _, suffix := range []string{patchesSuffix, damagedSuffix} {
		ids := slices.DeleteFunc(l.list(suffix), func(id string) bool { return id == current })
		for _, id := range ids[:max(0, len(ids)-mostKept)] {
			_ = os.Remove(l.archived(id + suffix))
		}
	}
}
