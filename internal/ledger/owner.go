package ledger

import (
	"os"
	"path/filepath"
)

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
	if _, err := os.Stat(name); err != nil && dir != "" {
		_ = save(name, []byte(root))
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
