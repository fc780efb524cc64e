package ledger

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	fastjson "github.com/segmentio/encoding/json"

	"gainsay/internal/gate"
	"gainsay/internal/proc/pool"
)

func encode(events []gate.Event) ([]byte, error) {
	var b bytes.Buffer
	enc := json.NewEncoder(&b)
	enc.SetEscapeHTML(false)
	for _, e := range events {
		if err := enc.Encode(e); err != nil {
			return nil, err
		}
	}
	return b.Bytes(), nil
}

// entry is a decoded line.
type entry struct {
	gate.Event
	err error
}

// linesPerWorker is how many lines make a further goroutine worth its start.
const linesPerWorker = 256

// decode reads every line. Decoding is most of the cost of a long ledger, so it is spread over the processors.
func decode(data []byte) []entry {
	lines := slices.Collect(bytes.Lines(data))
	entries := make([]entry, len(lines))
	workers := min(len(lines)/linesPerWorker+1, pool.Processors())
	_ = pool.Run(workers, len(lines), func(_, i int) error { // each entry keeps its own error
		entries[i].Event, entries[i].err = decodeLine(lines[i])
		return nil
	})
	return entries
}

// decodeLine returns an event whose strings may lie in line, which must therefore never change.
func decodeLine(line []byte) (e gate.Event, err error) {
	rest, err := fastjson.Parse(line, &e, fastjson.DontCopyString)
	switch {
	case err != nil:
		return e, err
	case len(rest) > 0:
		return e, errors.New("it goes on after its event")
	case !wellNamed(&e):
		return e, errors.New("it has a bad id")
	}
	return e, nil
}

// wellNamed reports whether the id that e brings in is fit for a file name and a command.
func wellNamed(e *gate.Event) bool {
	plain := func(id string) bool {
		return id != "" && len(id) <= 30 && strings.Trim(id, "-0123456789AFabcdefghijklmnopqrstuvwxyz") == ""
	}
	return (e.Begin == nil || plain(e.Begin.ID)) &&
		(e.Finding == nil || plain(e.Finding.ID)) &&
		(e.Assessment == nil || plain(e.Assessment.ID))
}

// memo holds the last lines that were decoded, since most commands load a session more than once.
type memo struct {
	mu      sync.Mutex
	data    []byte
	entries []entry
}

// replay is the function of that name, but decodes only what follows the last call's data.
func (m *memo) replay(data []byte) (*gate.Session, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if v := format(data); v > gate.Format {
		return nil, &FormatError{v}
	}
	if !bytes.HasPrefix(data, m.data) || !bytes.HasSuffix(m.data, []byte("\n")) {
		m.data, m.entries = nil, nil
	}
	if len(data) > len(m.data) {
		m.data, m.entries = data, append(m.entries, decode(data[len(m.data):])...)
	}
	return fold(m.entries)
}

// replay returns the session that data holds.
func replay(data []byte) (*gate.Session, error) { return new(memo).replay(data) }

func fold(entries []entry) (*gate.Session, error) {
	s := newSession()
	for i, e := range entries {
		if e.err == nil {
			e.err = s.Apply(e.Event)
		}
		if e.err != nil {
			return nil, &DamagedError{fmt.Sprintf("line %d cannot be read (%v)", i+1, e.err)}
		}
	}
	for _, f := range s.Findings {
		if len(f.History) == 0 {
			return nil, &DamagedError{f.ID + " was never raised"}
		}
	}
	return s, nil
}

func newSession() *gate.Session { return &gate.Session{Now: time.Now().UTC().Truncate(time.Second)} }

// format returns the version that the first line of a ledger gives, or 0.
func format(data []byte) int {
	first, _, _ := bytes.Cut(data, []byte("\n"))
	var e struct{ Begin struct{ Format int } }
	_ = json.Unmarshal(first, &e) // a line that does not parse gives none
	return e.Begin.Format
}
