package ledger

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"os"

	"gainsay/internal/gate"
)

// Recover mends a damaged ledger and says what it did, or "" if there was no
// damage. The damaged file is kept in the archive folder.
func (l Ledger) Recover(ctx context.Context) (string, error) {
	unlock, err := l.lock(ctx)
	if err != nil {
		return "", err
	}
	defer unlock()
	data, m, err := l.read()
	if err == nil {
		_, err = replay(data)
	}
	damaged, ok := errors.AsType[*DamagedError](err)
	if !ok {
		return "", err
	}
	events, _ := os.ReadFile(l.events()) // either may be gone
	spare, _ := os.ReadFile(l.spare())
	if v := max(format(events), format(spare)); m.Sum == "" && v > gate.Format {
		return "", &FormatError{v}
	}
	if len(events) > 0 {
		if err := l.keep("damaged-"+NewID()+".txt", events); err != nil {
			return "", err
		}
	}
	was := "The ledger was damaged: " + damaged.How + ". "
	for _, data := range [][]byte{spare, events} {
		if m.Sum == "" || !m.starts(data) {
			continue
		}
		if s, err := replay(data[:m.Size]); err == nil {
			return was + "It is restored whole.", l.write(m, nil, data[:m.Size], s)
		}
	}

	kept := l.salvageEvents(m)
	s := fold(kept)
	if s.ID == "" {
		s.Begin(NewID(), gate.Scope{Kind: gate.ScopeWorktree}, "")
	}
	if m.Standing.Gated {
		s.Arm(*m.Standing.Gate)
		s.SetOwner(m.Standing.Owner)
	}
	s.Distrust()
	if data, err = encode(append(kept, s.Drain()...)); err != nil {
		return "", err
	}
	// The old state is marked as one that nothing matches, so that a death half way leaves it damaged.
	m.Size, m.Sum = max(m.Size, 1), "damaged"
	return was + "What could be read is kept, but every blocker needs a new ruling and the change a new review.", l.write(m, nil, data, s)
}

// salvageEvents returns the events that still apply, from the longer of the two copies.
func (l Ledger) salvageEvents(m mark) (kept []gate.Event) {
	data, _ := os.ReadFile(l.spare()) // either may be gone
	if events, _ := os.ReadFile(l.events()); len(events) > len(data) && !bytes.HasSuffix(data, []byte("\n")) || bytes.HasPrefix(events, data) {
		data = events
	}
	s := newSession()
	for line := range bytes.Lines(data) {
		var e gate.Event
		if json.Unmarshal(line, &e) != nil || e.End != nil && m.Standing.Gated || e.Begin != nil && s.ID != "" {
			continue
		}
		if s.Apply(e) == nil {
			kept = append(kept, e)
		}
	}
	return kept
}

func (l Ledger) salvage(m mark) *gate.Session { return fold(l.salvageEvents(m)) }

func fold(events []gate.Event) *gate.Session {
	s := newSession()
	for _, e := range events {
		_ = s.Apply(e) // each has applied once already
	}
	return s
}
