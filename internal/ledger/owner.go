package ledger

import (
	"encoding/json"
	"os"
	"path/filepath"

	"gainsay/internal/caller"
	"gainsay/internal/disk"
	"gainsay/internal/gate"
)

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

func (l Ledger) standbyFile() string { return filepath.Join(l.sealDir, "standby.json") }

// Standby returns the gate that stands by, or nil.
func (l Ledger) Standby() *Standby {
	data, err := os.ReadFile(l.standbyFile())
	var next Standby
	if err != nil || json.Unmarshal(data, &next) != nil || len(next.Gate.Chain) == 0 {
		return nil
	}
	return &next
}

// SetStandby stores a gate that stands by, or with nil removes it. Arming any gate removes it too.
func (l Ledger) SetStandby(next *Standby) error {
	if next == nil {
		return os.RemoveAll(l.standbyFile())
	}
	data, err := json.Marshal(next)
	if err != nil {
		return err
	}
	if err := l.makeDirs(); err != nil {
		return err
	}
	return disk.Replace(l.standbyFile(), data)
}

// ownerDir returns the folder, in the user's cache, that has a file for each worktree with a gate on an agent session.
func ownerDir(agent string) string {
	cache, err := os.UserCacheDir()
	if err != nil || agent == "" {
		return ""
	}
	return filepath.Join(cache, "gainsay", "owners", digest([]byte(agent))[:32])
}

// Remember lets an agent's hooks find its gate at root from any folder. It is
// best effort: a sandbox may forbid it, and then the agent's next hook there does it.
func Remember(agent, root string) {
	dir := ownerDir(agent)
	name := filepath.Join(dir, digest([]byte(root))[:32])
	if _, err := os.Stat(name); err != nil && dir != "" && os.MkdirAll(dir, 0o700) == nil {
		_ = disk.Replace(name, []byte(root))
	}
}

// Recall returns the roots that were remembered for an agent, and forgets those that keep refuses.
func Recall(agent string, keep func(root string) bool) (roots []string) {
	dir := ownerDir(agent)
	entries, _ := os.ReadDir(dir) // most agents have no gate
	for _, e := range entries {
		name := filepath.Join(dir, e.Name())
		if root, err := os.ReadFile(name); err == nil && keep(string(root)) {
			roots = append(roots, string(root))
		} else {
			_, _ = os.Remove(name), os.Remove(dir) // the folder goes with its last file
		}
	}
	return roots
}
