package ledger

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"gainsay/internal/disk"
	"gainsay/internal/gate"
)

// seal records the last write. Its file is this as one line of JSON, then that line's digest.
type seal struct {
	Format int  `json:"format"`
	Now    mark `json:"now"`
	// Next is set while a write is under way.
	Next *mark `json:"next,omitempty"`
	// Stat is the size and time of the events' file once it is written.
	Stat string `json:"stat,omitempty"`
}

// mark is one state of the ledger. The zero value is no ledger.
type mark struct {
	Size    int          `json:"size"`
	Sum     string       `json:"sum"`
	Summary gate.Summary `json:"standing"`
}

// digest is that of parts, one after another.
func digest(parts ...[]byte) string {
	h := sha256.New()
	for _, part := range parts {
		h.Write(part)
	}
	return hex.EncodeToString(h.Sum(nil))
}

// starts reports whether data begins with the state that m marks.
func (m *mark) starts(data []byte) bool {
	return m != nil && len(data) >= m.Size && (m.Size == 0 || digest(data[:m.Size]) == m.Sum)
}

// usable reports whether a gate that m has can be enforced.
func (m *mark) usable() bool {
	return m == nil || m.Size >= 0 && (!m.Summary.Gated || m.Summary.Gate != nil && len(m.Summary.Gate.Chain) > 0)
}

func (l Ledger) stat() string {
	info, err := os.Stat(l.events())
	if err != nil {
		return ""
	}
	return fmt.Sprint(info.Size(), info.ModTime().UnixNano())
}

func (l Ledger) sealFile() string { return l.sealed("seal") }

func (l Ledger) writeSeal(s seal) error {
	s.Format = gate.Format
	line, err := json.Marshal(s)
	if err != nil {
		return err
	}
	return disk.ReplaceSync(l.sealFile(), []byte(string(line)+"\n"+digest(line)+"\n"))
}

// readSeal returns a seal with no Format if there is none.
func (l Ledger) readSeal() (seal, error) {
	data, err := readOptional(l.sealFile())
	if err != nil || data == nil {
		return seal{}, err
	}
	line, sum, _ := bytes.Cut(data, []byte("\n"))
	var s seal
	err = json.Unmarshal(line, &s)
	switch {
	case s.Format > gate.Format:
		return seal{}, &FormatError{s.Format}
	case err != nil || string(bytes.TrimSpace(sum)) != digest(line) || !s.Now.usable() || !s.Next.usable():
		return seal{}, &DamagedError{"its seal was edited"}
	}
	return s, nil
}

// read returns the sealed events and their mark. The caller holds a lock.
func (l Ledger) read() ([]byte, mark, error) {
	s, err := l.readSeal()
	if err != nil {
		return nil, mark{}, err
	}
	data, err := readOptional(l.events())
	var how string
	switch {
	case err != nil:
		return nil, s.Now, err
	case s.Next.starts(data) && len(data) == s.Next.Size:
		return data, *s.Next, nil
	case s.Now.starts(data) && (s.Next != nil || len(data) == s.Now.Size):
		return data[:s.Now.Size], s.Now, nil
	case format(data) > gate.Format:
		how = (&FormatError{format(data)}).Error()
	case s.Format == 0:
		how = "its seal was deleted"
	case data == nil:
		how = "events.jsonl was deleted"
	case len(data) < s.Now.Size:
		how = "events.jsonl was cut or edited"
	default:
		how = "events.jsonl was edited"
	}
	return nil, s.Now, &DamagedError{how}
}

// Peek sums up the session without replaying it, and says how the ledger is
// damaged if it is. Its cost does not grow with the ledger, because it takes the
// file's size and time on trust: nothing may pass on its word without Verify.
func (l Ledger) Peek(ctx context.Context) (st gate.Summary, damage string, err error) {
	if s, err := l.readSeal(); err == nil && l.looksWhole(s) {
		return s.Now.Summary, "", nil
	}
	return l.Verify(ctx)
}

// looksWhole reports whether the last write finished and, under a gate, left the events' file as it is now.
func (l Ledger) looksWhole(s seal) bool {
	if s.Format == 0 || s.Next != nil {
		return false
	}
	return !s.Now.Summary.Gated || s.Stat != "" && s.Stat == l.stat()
}

// Verify is Peek, but always checks the events against the seal.
func (l Ledger) Verify(ctx context.Context) (st gate.Summary, damage string, err error) {
	unlock, err := l.lockShared(ctx)
	if err != nil {
		return st, "", err
	}
	defer unlock()
	_, m, err := l.read()
	damaged, ok := errors.AsType[*DamagedError](err)
	if !ok {
		return m.Summary, "", err
	}
	if m.Sum == "" { // only the events can still say whether there is a gate
		s, _ := l.salvage(m)
		m.Summary = s.Summary()
	}
	return m.Summary, damaged.How, nil
}

// Exists reports whether anything was ever stored.
func (l Ledger) Exists() bool {
	_, err := os.Stat(l.sealDir)
	if err != nil {
		_, err = os.Stat(l.events())
	}
	return err == nil
}
