package change

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"gainsay/internal/code/git"
	"gainsay/internal/code/pattern"
	"gainsay/internal/code/secret"
	"gainsay/internal/text"
)

// MaxFileBytes is the size of the largest text file that can be reviewed.
const MaxFileBytes = 16 << 20

const (
	// forGate follows advice to change a setting.
	forGate = " (for a gate, a person must then run `gainsay trust`, or `gainsay resume` if it is armed)"
	// leaveOut is the cure for a file that cannot be reviewed.
	leaveOut = `move it out of the repository, or add it to "exclude" in .gainsay.json` + forGate
)

// Filter decides which files are reviewed.
type Filter struct {
	// Exclude is the configured patterns. It may be nil.
	Exclude *pattern.List
	// Private keeps more files from being sent as context. It may be nil.
	Private *pattern.List
	// Settings are gainsay's own files, or a plan. An edit to one is always reviewed.
	Settings []string
	// Only, unless it is empty, holds the files and folders that the change is narrowed to.
	Only []string
	// Gated honours only those marks and folders that the base already had.
	Gated bool
	// Unwatched are the files that git was ignoring edits to when the gate was
	// armed. A gated snapshot reads all others, whatever git is told later.
	Unwatched []string
}

// byName returns why p is left out whatever it holds, or "". forced is true if
// the configuration asks for it in spite of the defaults.
func (f Filter) byName(p string) (reason string, forced bool) {
	if secret.IsFile(p) {
		return reasonSecret, false
	}
	if IsSharedWaiver(p) {
		return reasonWaiver, false
	}
	switch match, verdict := f.Exclude.Match(p); {
	case verdict == pattern.Included || slices.Contains(f.Settings, p):
		return "", true
	case verdict == pattern.Excluded:
		return reasonExcluded + match, false
	}
	if lockFile(path.Base(p)) {
		return reasonLock, false
	}
	return clutter(p), false
}

// byPlace adds the top-level folders to byName. tracked holds those of the base.
func (f Filter) byPlace(p string, tracked []string) (reason string, forced bool) {
	reason, forced = f.byName(p)
	if reason != "" || forced {
		return reason, forced
	}
	if top, reason := folderKind(p, tracked); !f.Gated || slices.Contains(tracked, top) {
		return reason, false
	}
	return "", false
}

// Allows reports whether an unchanged file may be sent as context.
func (f Filter) Allows(p string) bool {
	if _, verdict := f.Private.Match(p); verdict == pattern.Excluded {
		return false
	}
	f.Settings = nil
	reason, forced := f.byPlace(p, topFolders)
	return reason == "" && (forced || machineMade(p, nil) != reasonMinified)
}

// Worktree takes a snapshot of the working tree. It holds every edit to a tracked file
// that can be read. Untracked secrets, clutter and huge files stay out of it.
func (f Filter) Worktree(ctx context.Context, store *git.Store) (git.Snapshot, error) {
	capture := git.Capture{Omit: func(p string, untracked bool, info fs.FileInfo) (string, error) {
		if reason := f.neverCaptured(p); untracked && reason != "" {
			return reason, nil
		}
		return f.uncapturable(store.Root, p, untracked, info)
	}}
	if f.Gated {
		capture.Watch = func(p string) bool { return !slices.Contains(f.Unwatched, p) }
	}
	return store.Worktree(ctx, capture)
}

// neverCaptured returns why an untracked file stays out of a snapshot whatever it holds, or "".
func (f Filter) neverCaptured(p string) string {
	reason, forced := f.byName(p)
	switch {
	case reason == reasonSecret || clutter(p) != "":
		return reason
	case !forced && inAgentFolder(p):
		return cmp.Or(reason, reasonTool)
	}
	return ""
}

// uncapturable returns why a file that is unreadable, or untracked and huge, is left out. It refuses one that needs a review.
func (f Filter) uncapturable(root, p string, untracked bool, info fs.FileInfo) (string, error) {
	if !info.Mode().IsRegular() {
		return "", nil
	}
	file, err := os.Open(filepath.Join(root, p))
	if err == nil { // git deals with one that has just gone
		defer file.Close()
	}
	denied := errors.Is(err, fs.ErrPermission)
	huge := err == nil && untracked && info.Size() > MaxFileBytes
	if !denied && !huge {
		return "", nil
	}
	if reason, _ := f.byPlace(p, vendorFolders); reason != "" {
		return reason, nil
	}
	if denied {
		return "", fmt.Errorf("%s may not be read; change its permissions, %s", text.Path(p), leaveOut)
	}
	start, err := io.ReadAll(io.LimitReader(file, sniffBytes))
	if err != nil {
		return "", err
	}
	return f.oversized(p, start, info.Size())
}

// oversized returns why a file past MaxFileBytes is left out, or refuses it.
func (f Filter) oversized(p string, start []byte, size int64) (string, error) {
	start = text.Decode(start)
	if binary(p, start) {
		return reasonBinary, nil
	}
	if reason := machineMade(p, start); reason != "" && !f.Gated {
		return reason, nil
	}
	const problem = "%s has %d MiB of text, and the limit for one file is %d MiB; %s"
	return "", fmt.Errorf(problem, text.Path(p), size>>20, MaxFileBytes>>20, leaveOut)
}
