package ledger

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"

	"gainsay/internal/disk"
	"gainsay/internal/finding"
	"gainsay/internal/gate"
)

// writeView is best effort: the events are already safe. It leaves no stale view.
func (l Ledger) writeView(view []byte) {
	name := filepath.Join(l.dir, "current.json")
	if disk.Replace(name, view) != nil {
		_ = os.Remove(name)
	}
}

// mostIndented is how many findings a view spreads over many lines. Past that, indenting is a large share of a write.
const mostIndented = 500

// encodeView needs about size bytes. It encodes the findings one by one, since doing all at once takes four times that.
func encodeView(s *gate.Session, size int) []byte {
	rest, _ := json.MarshalIndent(struct { // plain fields always encode
		Notice string `json:"notice"`
		*gate.Session
		Findings []*finding.Finding `json:"findings,omitempty"`
	}{"A view of events.jsonl. Editing it changes nothing.", s, nil}, "", " ")
	view := bytes.NewBuffer(make([]byte, 0, size))
	view.Write(bytes.TrimSuffix(rest, []byte("\n}")))
	view.WriteString(",\n \"findings\": [\n")
	encoder := json.NewEncoder(view)
	if len(s.Findings) <= mostIndented {
		encoder.SetIndent("", " ")
	}
	for i, f := range s.Findings {
		if i > 0 {
			view.WriteByte(',')
		}
		_ = encoder.Encode(f)
	}
	view.WriteString("]}\n")
	return view.Bytes()
}
