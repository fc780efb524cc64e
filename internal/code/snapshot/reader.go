// Package snapshot is the one way to read code for a model or a report. It
// serves files, symbols and related excerpts from a snapshot, with secrets
// masked, and never a file that the filter withholds.
package snapshot

import (
	"bytes"
	"context"
	"slices"
	"strings"
	"sync"

	"gainsay/internal/code/change"
	"gainsay/internal/code/diff"
	"gainsay/internal/code/related"
	"gainsay/internal/code/secret"
	"gainsay/internal/proc/pool"
	"gainsay/internal/text"
)

// Reader serves the masked files of one snapshot. It is safe for concurrent use.
type Reader struct {
	Change *change.Change
	// Files are the changed ones, in path order.
	Files []*File

	finder *related.Finder
	mu     sync.Mutex
	// byPath holds nil for a path that was looked up and cannot be served.
	byPath map[string]*File
}

// New returns the reader of a change. cache is a folder for the search index.
func New(ch *change.Change, filter change.Filter, cache string) *Reader {
	s := &Reader{Change: ch, byPath: map[string]*File{}}
	skipped := map[string]bool{}
	for _, skip := range ch.Skipped {
		skipped[skip.File] = true
	}
	for _, b := range ch.Secrets { // Skipped may list just their folder
		skipped[b.Path] = true
	}
	s.finder = &related.Finder{Tree: ch.Tree, Root: ch.Tree.Root, CacheDir: cache, Allow: func(path string) bool {
		return ch.File(path) != nil || !skipped[path] && filter.Allows(path)
	}}
	s.Files = make([]*File, len(ch.Files))
	pool.Each(len(ch.Files), func(i int) { s.Files[i] = Mask(ch.Files[i]) })
	for _, f := range s.Files {
		s.byPath[f.Path] = f
	}
	return s
}

// File returns a changed file, or one that Fetch has loaded, or nil.
func (s *Reader) File(path string) *File {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.byPath[path]
}

// maxUnchangedBytes is the size of the largest unchanged file that is served.
const maxUnchangedBytes = 2 << 20

// Fetch loads those of paths that are text files and may be shown.
func (s *Reader) Fetch(ctx context.Context, paths []string) error {
	blobs, err := s.Change.Tree.Lookup(ctx, s.unknown(paths))
	if err != nil {
		return err
	}
	blobs = slices.DeleteFunc(blobs, func(b diff.Blob) bool {
		return !diff.Regular(b.Mode) && b.Mode != diff.ModeSymlink
	})
	sizes, err := s.Change.Tree.Sizes(ctx, diff.BlobIDs(blobs))
	if err != nil {
		return err
	}
	var small []diff.Blob
	for i, b := range blobs {
		if sizes[i] <= maxUnchangedBytes {
			small = append(small, b)
		}
	}
	return s.load(ctx, small)
}

// unknown returns those of paths that may be shown and are not loaded.
func (s *Reader) unknown(paths []string) []string {
	return slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(paths))), func(p string) bool {
		return p == "" || s.File(p) != nil || !s.finder.Allow(p)
	})
}

func (s *Reader) load(ctx context.Context, blobs []diff.Blob) error {
	return s.Change.Tree.Read(ctx, diff.BlobIDs(blobs), func(i int, data []byte) error {
		b := blobs[i]
		if data = text.Decode(data); bytes.IndexByte(data, 0) < 0 {
			f := newFile(&diff.File{Path: b.Path, OldPath: b.Path, NewID: b.ID, NewMode: b.Mode, New: secret.MaskLines(text.Lines(string(data)))})
			s.mu.Lock()
			defer s.mu.Unlock()
			s.byPath[b.Path] = f
		}
		return nil
	})
}

// Related finds the callers, tests and definitions that bear on files, within budget bytes.
func (s *Reader) Related(ctx context.Context, files []*File, budget int) ([]related.Excerpt, error) {
	plain := make([]*diff.File, len(files))
	for i, f := range files {
		plain[i] = f.File
	}
	excerpts, err := s.finder.Find(ctx, plain, budget)
	if err != nil {
		return nil, err
	}
	return excerpts, s.loadExcerpts(ctx, excerpts)
}

func (s *Reader) loadExcerpts(ctx context.Context, excerpts []related.Excerpt) error {
	var paths []string
	ids := map[string]string{}
	for _, e := range excerpts {
		paths, ids[e.Path] = append(paths, e.Path), e.ID
	}
	var blobs []diff.Blob
	for _, p := range s.unknown(paths) {
		blobs = append(blobs, diff.Blob{Path: p, ID: ids[p], Mode: diff.ModeFile})
	}
	return s.load(ctx, blobs)
}

// Patches returns the masked diff, for reports.
func (s *Reader) Patches() []diff.Patch {
	patches := make([]diff.Patch, len(s.Files))
	for i, f := range s.Files {
		patches[i] = f.Patch(3)
	}
	return patches
}

const maxSymbolBytes = 8000

// Symbol finds the definitions of a name and then its uses.
func (s *Reader) Symbol(ctx context.Context, name string) ([]related.Excerpt, error) {
	if name = strings.TrimSuffix(name, "()"); strings.ContainsAny(name, "/\\\n") {
		return nil, nil
	}
	excerpts, err := s.finder.Symbol(ctx, name, maxSymbolBytes)
	if err != nil {
		return nil, err
	}
	return excerpts, s.loadExcerpts(ctx, excerpts)
}

// Allows reports whether the file at path may be shown.
func (s *Reader) Allows(path string) bool { return s.finder.Allow(path) }
