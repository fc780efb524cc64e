package ledger

import (
	"bytes"
	"context"
	"errors"
	"os"
	"slices"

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
		if err := l.keep(NewID()+damagedSuffix, events); err != nil {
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

	s, kept := l.salvage(m)
	if s.ID == "" {
		s.Begin(NewID(), gate.Scope{Kind: gate.ScopeWorktree}, "")
	}
	if m.Summary.Gated {
		s.Arm(*m.Summary.Gate)
		s.SetOwner(m.Summary.Owner)
	}
	s.Distrust()
	if data, err = encode(append(kept, s.Drain()...)); err != nil {
		return "", err
	}
	// The old state is marked as one that nothing matches, so that a death half way leaves it damaged.
	m.Size, m.Sum = max(m.Size, 1), "damaged"
	const salvaged = "What could be read is kept, but every blocker needs a new ruling and the change a new review."
	return was + salvaged, l.write(m, nil, data, s)
}

// salvage returns the events that still apply, and their session. It prefers
// the spare copy, which is less likely to have been edited, unless that is cut short.
func (l Ledger) salvage(m mark) (s *gate.Session, kept []gate.Event) {
	data, _ := os.ReadFile(l.spare()) // either may be gone
	events, _ := os.ReadFile(l.events())
	cutInLine := len(events) > len(data) && !bytes.HasSuffix(data, []byte("\n"))
	if cutInLine || bytes.HasPrefix(events, data) {
		data = events
	}
	s = newSession()
	for _, e := range decode(data) {
		if e.Begin != nil {
			e.Begin.Format = gate.Format // the seal is of this format, so a later one is damage too
		}
		// A session that really ended is in the archive.
		forged := e.End != nil && (m.Summary.Gated || !slices.Contains(l.Sessions(), s.ID))
		if e.err == nil && !forged && (e.Begin == nil || s.ID == "") && s.Apply(e.Event) == nil {
			kept = append(kept, e.Event)
		}
	}
	return s, kept
}
