// Package change works out what a review reads: the files that differ between
// a base and a snapshot, less those that are left out, each with its reason.
package change

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"gainsay/internal/code/diff"
	"gainsay/internal/code/git"
	"gainsay/internal/text"
)

// Change is the difference between a base and a snapshot.
type Change struct {
	// Base is a commit, or a tree.
	Base string
	Tree *git.Tree
	// Content is a digest of the base and of every reviewable edit. A pass belongs to it.
	Content string
	// Files are the reviewable ones, in path order, with secrets not yet masked.
	Files []*diff.File
	// Skipped names each changed path that a reviewer does not see, or sees only in part.
	Skipped []diff.Skipped
	// Unsent are the text files among those, for the rules alone. Their hunks are
	// the new lines that no reviewer sees. A secret file is never one of them.
	Unsent []*diff.File
	// Secrets are the secret files that the change adds to git, or edits there.
	Secrets []diff.Blob
	// Outside holds the changed files that Only leaves out, by path and with no hunks. One that may not be shown is nil.
	Outside map[string]*diff.File

	touched bool
}

// Options tune Load.
type Options struct {
	Filter
	// Keep, if set, names text files to take in whatever marks they bear.
	Keep func(path string) bool
	// MaxAdded refuses a change whose files have grown by more than this, before all are read.
	MaxAdded int64
	// NoHunks leaves out the diff and Unsent, for a caller that wants only Content.
	NoHunks bool
}

// Load compares a snapshot with its base.
func Load(ctx context.Context, store *git.Store, base string, snap git.Snapshot, opts Options) (*Change, error) {
	files, err := store.Compare(ctx, base, snap.Tree)
	if err != nil {
		return nil, err
	}
	ch := &Change{Base: base, Tree: store.Tree(snap.Tree), Skipped: slices.Clone(snap.Omitted), touched: len(files) > 0}
	l := loader{Change: ch, opts: opts, store: store}
	if err := l.load(ctx, files); err != nil {
		return nil, err
	}
	byPath := func(a, b *diff.File) int { return cmp.Compare(a.Path, b.Path) }
	slices.SortFunc(l.Files, byPath)
	slices.SortFunc(l.Unsent, byPath)
	l.Skipped = fold(l.Skipped)

	h := sha256.New()
	fmt.Fprintln(h, base)
	for _, f := range l.Files {
		fmt.Fprintf(h, "%q %q %s %s\n", f.OldPath, f.Path, f.NewMode, f.NewID)
	}
	fmt.Fprintf(h, "%q", l.Secrets) // they raise findings, so they are part of what passes
	l.Content = hex.EncodeToString(h.Sum(nil)[:16])
	return l.Change, nil
}

// File returns the reviewable file at path, or nil.
func (c *Change) File(path string) *diff.File {
	i, ok := slices.BinarySearchFunc(c.Files, path, func(f *diff.File, path string) int { return cmp.Compare(f.Path, path) })
	if !ok {
		return nil
	}
	return c.Files[i]
}

// Untouched reports whether the snapshot is the same as the base, in skipped paths too.
func (c *Change) Untouched() bool { return !c.touched }

// Empty reports whether there is nothing for a reviewer. Checks and rules may still have work.
func (c *Change) Empty() bool { return len(c.Files) == 0 && len(c.Secrets) == 0 }

// Stat counts the added and removed lines.
func (c *Change) Stat() (added, removed int) {
	for _, f := range c.Files {
		a, r := f.Stat()
		added, removed = added+a, removed+r
	}
	return added, removed
}

// foldOver is how many files of one folder and reason are listed one by one.
const foldOver = 100

// fold sorts the skipped files, and lists a crowd of them as their top-level folder.
func fold(skipped []diff.Skipped) []diff.Skipped {
	folder := func(s diff.Skipped) diff.Skipped {
		top, _, _ := strings.Cut(s.File, "/")
		return diff.Skipped{File: top + "/", Reason: s.Reason}
	}
	crowd := map[diff.Skipped]int{}
	for _, s := range skipped {
		crowd[folder(s)]++
	}
	out := []diff.Skipped{}
	for _, s := range skipped {
		if top := folder(s); crowd[top] > foldOver {
			out = append(out, diff.Skipped{File: top.File, Reason: s.Reason + " (" + text.Count(crowd[top], "file") + ")"})
			crowd[top] = 0
		} else if crowd[top] > 0 {
			out = append(out, s)
		}
	}
	slices.SortFunc(out, func(a, b diff.Skipped) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Reason, b.Reason))
	})
	return slices.Compact(out)
}

// Sized is a path with a number of bytes.
type Sized struct {
	Path  string
	Bytes int64
}

// TooLargeError refuses a change before any model is called.
type TooLargeError struct {
	// Limit says which limit was passed, and by what.
	Limit string
	Files []Sized
}

func (e *TooLargeError) Error() string {
	largest := slices.SortedStableFunc(slices.Values(e.Files), func(a, b Sized) int { return cmp.Compare(b.Bytes, a.Bytes) })
	var names []string
	for _, f := range largest[:min(len(largest), 5)] {
		if f.Bytes*100 >= largest[0].Bytes { // to leave out a far smaller one would not help
			names = append(names, fmt.Sprintf("%s (%d KB)", text.Clip(text.Path(f.Path), 120), (f.Bytes+999)/1000))
		}
	}
	return fmt.Sprintf("the change is too large: %s. The largest paths are %s. %s", e.Limit, strings.Join(names, ", "),
		`Review less at once, or set "exclude" or "maxCalls" in .gainsay.json`+forGate)
}
