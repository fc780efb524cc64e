package git

import (
	"os"
	"path/filepath"
	"strings"
)

// Names returns the short name of a branch, and those that it had before. It reads the reflog's
// file, so as to start no process, and so with reftable it knows only the present name.
func (r *Repo) Names(ref string) []string {
	names := []string{ShortRef(ref)}
	log, _ := os.ReadFile(filepath.Join(r.CommonDir, "logs", ref)) // reflogs can be turned off
	for _, after := range strings.Split(string(log), "\tBranch: renamed ")[1:] {
		old, _, _ := strings.Cut(after, " ")
		names = append(names, ShortRef(old))
	}
	return names
}
