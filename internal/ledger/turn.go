package ledger

import (
	"encoding/json"
	"os"
	"path/filepath"

	"gainsay/internal/disk"
)

// Turn is the stop hook's count of its own blocks. It is kept out of the events
// so that a block costs the same however long the ledger is.
type Turn struct {
	// Session and Answers say in which session, and after how many complete rounds, the count began.
	Session string `json:"session"`
	Answers int    `json:"answers"`
	Blocks  int    `json:"blocks"`
}

func (l Ledger) turnFile() string { return filepath.Join(l.sealDir, "turn.json") }

// Turn returns the last count. ok is false if there is none to read.
func (l Ledger) Turn() (t Turn, ok bool) {
	data, err := os.ReadFile(l.turnFile())
	ok = err == nil && json.Unmarshal(data, &t) == nil
	return t, ok
}

// SetTurn stores the count.
func (l Ledger) SetTurn(t Turn) error {
	data, err := json.Marshal(t)
	if err == nil {
		err = os.MkdirAll(l.sealDir, 0o700)
	}
	if err != nil {
		return err
	}
	return disk.Replace(l.turnFile(), data)
}
