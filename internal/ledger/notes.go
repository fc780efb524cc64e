package ledger

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"

	"gainsay/internal/caller"
	"gainsay/internal/disk"
	"gainsay/internal/gate"
)

// The notes are small files beside the seal. They belong to no session, and one that cannot be read is not there.
const (
	turnNote    = "turn.json"
	standbyNote = "standby.json"
	stagedNote  = "staged"
)

// save replaces a file, and makes its folder if need be.
func save(name string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		return unwritable(err)
	}
	return disk.Replace(name, data)
}

func saveJSON(name string, value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return save(name, data)
}

func loadJSON[T any](name string) (value T, ok bool) {
	data, err := os.ReadFile(name)
	ok = err == nil && json.Unmarshal(data, &value) == nil
	return value, ok
}

// Turn is the stop hook's count of its own blocks. It is kept out of the events
// so that a block costs the same however long the ledger is.
type Turn struct {
	// Session and Answers say in which session, and after how many complete rounds, the count began.
	Session string `json:"session"`
	Answers int    `json:"answers"`
	Blocks  int    `json:"blocks"`
}

// Turn returns the last count. ok is false if there is none to read.
func (l Ledger) Turn() (t Turn, ok bool) { return loadJSON[Turn](l.sealed(turnNote)) }

// SetTurn stores the count.
func (l Ledger) SetTurn(t Turn) error { return saveJSON(l.sealed(turnNote), t) }

// Standby is a gate that is to be armed when its owner next edits anything.
type Standby struct {
	Gate      gate.Gate      `json:"gate"`
	Owner     caller.Agent   `json:"owner"`
	Inventory gate.Inventory `json:"inventory"`
}

// IsFor reports whether a caller may be the owner. Not every host tells its agent's commands their session.
func (next *Standby) IsFor(who caller.Caller) bool {
	return !who.Person && (who.ID == "" || next.Owner.ID == "" || who.ID == next.Owner.ID)
}

// Standby returns the gate that stands by, or nil.
func (l Ledger) Standby() *Standby {
	if next, ok := loadJSON[Standby](l.sealed(standbyNote)); ok && len(next.Gate.Chain) > 0 {
		return &next
	}
	return nil
}

// SetStandby stores a gate that stands by, or with nil removes it. Arming any gate removes it too.
func (l Ledger) SetStandby(next *Standby) error {
	if next == nil {
		return os.RemoveAll(l.sealed(standbyNote))
	}
	return saveJSON(l.sealed(standbyNote), next)
}

// NoteStaged records that a review of the index over the commit head was asked for. That says
// what the user means to commit, even if the review finds nothing or fails, and so stores no session.
func (l Ledger) NoteStaged(head string) error {
	return save(l.sealed(stagedNote), []byte(NewID()+" "+head))
}

// Staged returns the last note. Its id sorts among those of sessions, and is empty if there is no note.
func (l Ledger) Staged() (id, head string) {
	data, _ := os.ReadFile(l.sealed(stagedNote)) // most worktrees have none
	id, head, _ = strings.Cut(string(data), " ")
	return id, head
}

// ForgetStaged drops the note.
func (l Ledger) ForgetStaged() error { return os.RemoveAll(l.sealed(stagedNote)) }
