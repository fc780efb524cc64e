package ledger

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"gainsay/internal/disk"
)

func (l Ledger) stagedFile() string { return filepath.Join(l.sealDir, "staged") }

// NoteStaged records that a review of the index over the commit head was asked for. That says
// what the user means to commit, even if the review finds nothing or fails, and so stores no session.
func (l Ledger) NoteStaged(head string) error {
	if err := l.makeDirs(); err != nil {
		return err
	}
	return disk.Replace(l.stagedFile(), []byte(NewID()+" "+head))
}

// Staged returns the last note. Its id sorts among those of sessions, and is empty if there is no note.
func (l Ledger) Staged() (id, head string) {
	data, _ := os.ReadFile(l.stagedFile()) // most worktrees have none
	id, head, _ = strings.Cut(string(data), " ")
	return id, head
}

// ForgetStaged drops the note.
func (l Ledger) ForgetStaged() error {
	if err := os.Remove(l.stagedFile()); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
