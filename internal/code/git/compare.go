package git

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"gainsay/internal/code/diff"
)

// unmerged is a status that only the index has.
const unmerged diff.Status = "unmerged"

// Compare lists the files that differ between two trees or commits, without their lines.
func (s *Store) Compare(ctx context.Context, from, to string) ([]*diff.File, error) {
	files, err := s.compare(ctx, from, to, "--no-renames")
	has := func(status diff.Status) bool {
		return slices.ContainsFunc(files, func(f *diff.File) bool { return f.Status == status })
	}
	if has(diff.Added) && has(diff.Deleted) {
		return s.compare(ctx, from, to, "-M")
	}
	return files, err
}

// Differences returns the files in which a tree differs from an older one, in order of path. A deleted one has no ID.
func (s *Store) Differences(ctx context.Context, from, to string) ([]diff.Blob, error) {
	files, err := s.compare(ctx, from, to, "--no-renames")
	return newSides(files), err
}

func newSides(files []*diff.File) []diff.Blob {
	blobs := make([]diff.Blob, len(files))
	for i, f := range files {
		blobs[i] = diff.Blob{Path: f.Path, Mode: f.NewMode, ID: f.NewID}
	}
	return blobs
}

func (s *Store) compare(ctx context.Context, from, to, renames string) ([]*diff.File, error) {
	if from == to {
		return nil, nil
	}
	out, err := s.once("compare "+renames, []string{from, to}, func() (string, error) {
		return s.output(ctx, "diff-tree", "-r", "--raw", "-z", "--no-abbrev", renames, "-l1000",
			"--no-rename-empty", "--ignore-submodules=none", from, to, "--")
	})
	return parseRaw(out), err
}

// parseRaw reads records of the form ":oldmode newmode oldid newid status", a path, and for a rename another.
func parseRaw(out string) []*diff.File {
	var files []*diff.File
	for rest := records(out); len(rest) >= 2; {
		info := strings.Fields(rest[0][1:])
		f := &diff.File{Status: diff.Modified, OldPath: rest[1], Path: rest[1],
			OldMode: info[0], NewMode: info[1], OldID: objectID(info[2]), NewID: objectID(info[3])}
		rest = rest[2:]
		switch info[4][0] {
		case 'A':
			f.Status, f.OldMode = diff.Added, ""
		case 'D':
			f.Status, f.NewMode = diff.Deleted, ""
		case 'U':
			f.Status = unmerged
		case 'R':
			f.Status, f.Path, rest = diff.Renamed, rest[0], rest[1:]
		}
		files = append(files, f)
	}
	return files
}

// Download fetches in one request those of the blobs ids that a partial clone
// lacks. Reading them would fetch each on its own, and a diff does not.
func (s *Store) Download(ctx context.Context, ids []string) error {
	packs, _ := os.ReadDir(filepath.Join(s.objects, "pack")) // with none, it is no partial clone
	if len(ids) == 0 || !slices.ContainsFunc(packs, func(e fs.DirEntry) bool { return filepath.Ext(e.Name()) == ".promisor" }) {
		return nil
	}
	tree, err := (&objectWriter{store: s}).writeNumbered(ids)
	if err == nil {
		_, err = s.output(ctx, "-c", "core.bigFileThreshold=1",
			"diff-tree", "--shortstat", "--no-renames", s.EmptyTree(), tree, "--")
	}
	return err
}

// writeNumbered stores a tree in which each of the blobs ids is named by its index.
func (w *objectWriter) writeNumbered(ids []string) (string, error) {
	f := folder{}
	for i, id := range ids {
		f[strconv.Itoa(i)] = entry{diff.ModeFile, id}
	}
	return w.writeFolder(f)
}

// PutBlob stores data and returns its id.
func (s *Store) PutBlob(data []byte) (string, error) {
	return (&objectWriter{store: s}).write("blob", data)
}

// Pair is two versions of a text, by blob id.
type Pair struct{ Old, New string }

// Hunks diffs each pair. The blobs are compared under numbers instead of their
// names, so that no attribute, driver or odd file name comes into it.
func (s *Store) Hunks(ctx context.Context, pairs []Pair) ([][]diff.Hunk, error) {
	hunks := make([][]diff.Hunk, len(pairs))
	if len(pairs) == 0 {
		return hunks, nil
	}
	var before, after []string
	for _, p := range pairs {
		before, after = append(before, p.Old), append(after, p.New)
	}
	w := &objectWriter{store: s}
	from, err1 := w.writeNumbered(before)
	to, err2 := w.writeNumbered(after)
	if err := errors.Join(err1, err2); err != nil {
		return nil, err
	}
	out, err := s.output(ctx, slices.Concat([]string{"diff-tree", "--text"}, patchFlags, []string{from, to, "--"})...)
	at := 0
	for line := range strings.Lines(out) {
		if name, ok := strings.CutPrefix(line, "diff --git a/"); ok {
			at, _ = strconv.Atoi(strings.Fields(name)[0]) // the names are our own numbers
		} else if strings.HasPrefix(line, "@@ ") {
			f := strings.SplitN(line, " ", 4)
			hunks[at] = append(hunks[at], diff.Hunk{Old: parseRange(f[1]), New: parseRange(f[2])})
		}
	}
	return hunks, err
}

// parseRange reads "-3,2" or "+3" from a hunk header. An empty range is numbered by the line before it.
func parseRange(s string) diff.Span {
	first, length, hasLength := strings.Cut(s[1:], ",")
	start, _ := strconv.Atoi(first)
	n := 1
	if hasLength {
		n, _ = strconv.Atoi(length)
	}
	if n > 0 {
		start--
	}
	return diff.Span{Start: start, End: start + n}
}
