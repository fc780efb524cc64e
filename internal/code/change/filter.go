package change

import (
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

// leaveOut is the cure for a file that cannot be reviewed.
const leaveOut = `add it to .gitignore, or to "exclude" in .gainsay.json`

// Filter decides which files are reviewed.
type Filter struct {
	// Exclude is the configured patterns. It may be nil.
	Exclude *pattern.List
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
	if f.Exclude != nil {
		switch match, verdict := f.Exclude.Match(p); verdict {
		case pattern.Excluded:
			return reasonExcluded + match, false
		case pattern.Included:
			return "", true
		}
	}
	if lockFile(path.Base(p)) {
		return reasonLock, false
	}
	return clutter(p), false
}

// byPlace adds the top-level folders to byName. tracked holds those of the base.
func (f Filter) byPlace(p string, tracked []string) (reason string, forced bool) {
	if reason, forced = f.byName(p); reason != "" || forced {
		return reason, forced
	}
	if top, reason := folderKind(p, tracked); !f.Gated || slices.Contains(tracked, top) {
		return reason, false
	}
	return "", false
}

// Allows reports whether an unchanged file may be sent as context.
func (f Filter) Allows(p string) bool {
	reason, forced := f.byPlace(p, topFolders)
	return reason == "" && (forced || machineMade(p, nil) != reasonMinified)
}

// Worktree takes a snapshot of the working tree. Untracked secrets and clutter stay
// out of it, and so do huge or unreadable files that would not be reviewed.
func (f Filter) Worktree(ctx context.Context, store *git.Store) (git.Snapshot, error) {
	capture := git.Capture{Omit: func(p string, untracked bool, info fs.FileInfo) (string, error) {
		reason, _ := f.byName(p)
		switch {
		case untracked && reason != "" && (reason == reasonSecret || clutter(p) != ""):
			return reason, nil
		case !info.Mode().IsRegular():
			return "", nil
		}
		file, err := os.Open(filepath.Join(store.Root, p))
		if err == nil {
			defer file.Close()
		}
		denied := errors.Is(err, fs.ErrPermission)
		if !denied && (err != nil || info.Size() <= MaxFileBytes) { // git deals with one that has just gone
			return "", nil
		}
		if reason, _ = f.byPlace(p, topFolders[:3]); reason != "" {
			return reason, nil
		}
		if denied {
			return "", fmt.Errorf("%s may not be read; change its permissions, or %s", text.Path(p), leaveOut)
		}
		start, err := io.ReadAll(io.LimitReader(file, sniffBytes))
		if err != nil {
			return "", err
		}
		return f.oversized(p, start, info.Size())
	}}
	if f.Gated {
		capture.Watch = func(p string) bool { return !slices.Contains(f.Unwatched, p) }
	}
	return store.Worktree(ctx, capture)
}

// oversized returns why a file past MaxFileBytes is left out, or refuses it.
func (f Filter) oversized(p string, start []byte, size int64) (string, error) {
	if start = text.Decode(start); binary(p, start) {
		return reasonBinary, nil
	}
	if reason := machineMade(p, start); reason != "" && !f.Gated {
		return reason, nil
	}
	return "", fmt.Errorf("%s has %d MiB of text, and the limit for one file is %d MiB; %s", text.Path(p), size>>20, MaxFileBytes>>20, leaveOut)
}
