// Package snapshot is the one way to read code for a model or a report. It
// serves files, symbols, searches and related excerpts from a snapshot, with
// secrets masked, and never a file that the filter withholds.
package snapshot

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"sync"

	"gainsay/internal/code/change"
	"gainsay/internal/code/diff"
	"gainsay/internal/code/git"
	"gainsay/internal/code/related"
	"gainsay/internal/code/secret"
	"gainsay/internal/proc/pool"
	"gainsay/internal/text"
)

// The reasons why Read and ReadBase give no file.
var (
	// ErrNoFile proves that nothing is at the path.
	ErrNoFile = errors.New("no such file")
	// ErrFolder means that the path is a folder.
	ErrFolder = errors.New("a folder")
	// ErrWithheld means that the file may not be shown. It does not say whether the file exists.
	ErrWithheld = errors.New("withheld")
	// ErrNotText means that the file is binary, too large or a submodule.
	ErrNotText = errors.New("not text")
)

// maxUnchangedBytes is the size of the largest unchanged file that is read or searched.
const maxUnchangedBytes = 2 << 20

// Reader serves the masked files of one snapshot. It is safe for concurrent use.
type Reader struct {
	Change *change.Change
	// Files are the changed ones, in path order.
	Files []*File

	filter change.Filter
	// skipped holds the changed paths that the review leaves out whole.
	skipped map[string]bool
	finder  *related.Finder

	mu sync.Mutex
	// byPath holds the changed files, and the others that have been loaded.
	byPath map[string]*File
}

// New returns the reader of a change. cache is a folder for the search index.
func New(ch *change.Change, filter change.Filter, cache string) *Reader {
	s := &Reader{
		Change:  ch,
		Files:   make([]*File, len(ch.Files)),
		filter:  filter,
		skipped: map[string]bool{},
		byPath:  map[string]*File{},
	}
	for _, skip := range ch.Skipped {
		s.skipped[skip.File] = !change.ReadInPart(skip)
	}
	for path, f := range ch.Outside {
		delete(s.skipped, path)
		if f == nil {
			s.skipped[path] = true
		}
	}
	for _, b := range ch.Secrets { // Skipped may list just their folder
		s.skipped[b.Path] = true
	}
	s.finder = &related.Finder{
		Objects:  ch.Tree.Store,
		Snapshot: ch.Tree.ID,
		Base:     ch.Base,
		Root:     ch.Tree.Root,
		CacheDir: cache,
		Allow:    s.Allows,
	}
	if ch.Base == ch.Tree.EmptyTree() { // the index keeps only what it learns of the base
		s.finder.Base = ch.Tree.ID
	}
	pool.Each(len(ch.Files), func(i int) { s.Files[i] = Mask(ch.Files[i]) })
	for _, f := range s.Files {
		s.byPath[f.Path] = f
	}
	return s
}

// Allows reports whether the file at path may be shown.
func (s *Reader) Allows(path string) bool {
	if s.Change.File(path) != nil {
		return true
	}
	return !s.skipped[path] && s.filter.Allows(path)
}

// Patches returns the masked diff, for reports.
func (s *Reader) Patches() []diff.Patch {
	patches := make([]diff.Patch, len(s.Files))
	for i, f := range s.Files {
		patches[i] = f.Patch(3)
	}
	return patches
}

// File returns a changed file, or one that has been loaded, or nil.
func (s *Reader) File(path string) *File {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.byPath[path]
}

// Read returns the file at path as the snapshot has it, or one of this package's errors.
func (s *Reader) Read(ctx context.Context, path string) (*File, error) {
	if err := s.Fetch(ctx, []string{path}); err != nil {
		return nil, err
	}
	f := s.File(path)
	switch {
	case f != nil && f.Status == diff.Deleted:
		return nil, ErrNoFile
	case f != nil && (s.skipped[path] || f.NewMode == diff.ModeSubmodule): // a changed file is skipped if it turns binary
		return nil, ErrNotText
	case f != nil:
		return f, nil
	case !s.Allows(path):
		return nil, ErrWithheld
	}
	if _, err := lookup(ctx, s.Change.Tree, path); err != nil {
		return nil, err
	}
	return nil, ErrNotText
}

// ReadBase is Read for the base of the change. A renamed file is found by either name.
func (s *Reader) ReadBase(ctx context.Context, path string) (*File, error) {
	if f := s.changedFrom(path); f != nil {
		return baseOf(f)
	}
	if !s.Allows(path) {
		return nil, ErrWithheld
	}
	if f := s.Change.Outside[path]; f != nil && f.Status != diff.Added {
		return baseOf(Mask(f))
	}
	was, err := lookup(ctx, s.base(), path)
	if err != nil {
		return nil, err
	}
	is, err := lookup(ctx, s.Change.Tree, path)
	if err != nil && !errors.Is(err, ErrNoFile) && !errors.Is(err, ErrFolder) {
		return nil, err
	}
	if is.ID != was.ID { // it has changed, and the review left it out
		return nil, ErrWithheld
	}
	return s.Read(ctx, path)
}

func (s *Reader) base() *git.Tree { return s.Change.Tree.Tree(s.Change.Base) }

// changedFrom returns the changed file that the base had at path, or else the one that is there now, or nil.
func (s *Reader) changedFrom(path string) *File {
	for _, f := range s.Files {
		if f.OldPath == path && f.Status != diff.Added {
			return f
		}
	}
	if f := s.File(path); f != nil && f.Status == diff.Renamed {
		return f
	}
	return nil
}

// baseOf returns the old side of a changed file.
func baseOf(f *File) (*File, error) {
	switch {
	case movedOutOfSight(f.File):
		return nil, ErrWithheld
	case len(f.Old) == 0 && f.Note != "": // the note says why the change has no old lines
		return nil, ErrNotText
	}
	return newFile(&diff.File{Path: f.OldPath, OldPath: f.OldPath, New: f.Old}), nil
}

// movedOutOfSight reports whether f went to a secret or excluded path, so that the change holds none of its lines.
func movedOutOfSight(f *diff.File) bool { return f.Status == diff.Deleted && f.OldID == "" }

// lookup returns the file that a tree has at path.
func lookup(ctx context.Context, tree *git.Tree, path string) (diff.Blob, error) {
	found, err := tree.Lookup(ctx, []string{path})
	switch {
	case err != nil:
		return diff.Blob{}, err
	case path == "." || len(found) > 0 && git.Dir(found[0]):
		return diff.Blob{}, ErrFolder
	case len(found) == 0:
		return diff.Blob{}, ErrNoFile
	}
	return found[0], nil
}

// Fetch loads those of paths that are text files and may be shown.
func (s *Reader) Fetch(ctx context.Context, paths []string) error {
	blobs, err := s.Change.Tree.Lookup(ctx, s.unloaded(paths))
	if err != nil {
		return err
	}
	blobs, err = s.small(ctx, blobs)
	if err != nil {
		return err
	}
	return s.load(ctx, blobs)
}

// small returns those of blobs that are files, and not too large to read.
func (s *Reader) small(ctx context.Context, blobs []diff.Blob) (small []diff.Blob, err error) {
	blobs = slices.DeleteFunc(blobs, func(b diff.Blob) bool { return !hasContent(b) })
	sizes, err := s.Change.Tree.Sizes(ctx, diff.BlobIDs(blobs))
	if err != nil {
		return nil, err
	}
	for i, b := range blobs {
		if sizes[i] <= maxUnchangedBytes {
			small = append(small, b)
		}
	}
	return small, nil
}

// hasContent reports whether b is a file or a symlink, whose content is its target's name.
func hasContent(b diff.Blob) bool { return diff.Regular(b.Mode) || b.Mode == diff.ModeSymlink }

// unloaded returns those of paths that may be shown and are not loaded.
func (s *Reader) unloaded(paths []string) []string {
	distinct := slices.Compact(slices.Sorted(slices.Values(paths)))
	return slices.DeleteFunc(distinct, func(p string) bool { return p == "" || s.File(p) != nil || !s.Allows(p) })
}

func (s *Reader) load(ctx context.Context, blobs []diff.Blob) error {
	return s.Change.Tree.Read(ctx, diff.BlobIDs(blobs), func(i int, data []byte) error {
		b := blobs[i]
		if content := contentOf(b.Path, data); !content.binary {
			f := newFile(&diff.File{Path: b.Path, OldPath: b.Path, NewID: b.ID, NewMode: b.Mode, New: content.lines})
			s.mu.Lock()
			defer s.mu.Unlock()
			s.byPath[b.Path] = f
		}
		return nil
	})
}

// content is what may be shown of a blob.
type content struct {
	lines  []string
	binary bool
	// abridged is set if the lines leave out data, such as a notebook's outputs.
	abridged bool
}

func contentOf(path string, data []byte) content {
	data = text.Decode(data)
	if bytes.IndexByte(data, 0) >= 0 {
		return content{binary: true}
	}
	readable := change.Readable(path, data)
	return content{lines: secret.MaskFile(path, text.Lines(string(readable))), abridged: len(readable) != len(data)}
}
