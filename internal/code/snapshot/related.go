package snapshot

import (
	"context"
	"slices"
	"strings"

	"gainsay/internal/code/diff"
	"gainsay/internal/code/related"
	"gainsay/internal/code/secret"
)

// A change gets baseRelatedBytes of related code, and one more for every changedBytesPerRelated that it changes.
const (
	baseRelatedBytes       = 8000
	changedBytesPerRelated = 8
)

// Related finds the code that bears on files: callees, callers, other users of
// the same data, and siblings. The amount follows the size of the change, up to limit bytes.
func (s *Reader) Related(ctx context.Context, files []*File, limit int) ([]related.Excerpt, error) {
	changed := make([]related.Changed, len(files))
	size, repeats := 0, FindRepeats(files)
	for i, f := range files {
		changed[i] = related.Changed{File: f.File, Shown: f.Shown(InFunction, repeats)}
		size += f.ChangedBytes()
	}
	if err := s.recallMoved(ctx, changed); err != nil {
		return nil, err
	}
	excerpts, err := s.finder.Find(ctx, changed, min(limit, baseRelatedBytes+size/changedBytesPerRelated))
	if err != nil {
		return nil, err
	}
	if err := s.loadExcerpts(ctx, excerpts); err != nil {
		return nil, err
	}
	return slices.DeleteFunc(excerpts, s.betraysSecret), nil
}

// betraysSecret reports whether an excerpt may have been chosen for a name that lies inside a mask.
func (s *Reader) betraysSecret(e related.Excerpt) bool {
	var lines []string
	if f := s.File(e.Path); f != nil {
		for _, span := range diff.Merge(e.Spans, len(f.New)) {
			lines = append(lines, f.New[span.Start:span.End]...)
		}
	}
	shown := strings.Join(lines, "\n")
	return strings.Contains(shown, secret.Marker) && !strings.Contains(shown, e.Name)
}

// recallMoved gives the files that were moved out of sight their old lines, so
// that the code which still uses them can be found. The lines are never shown.
func (s *Reader) recallMoved(ctx context.Context, changed []related.Changed) error {
	places := map[string]int{}
	var paths []string
	for i, c := range changed {
		if movedOutOfSight(c.File) {
			places[c.OldPath] = i
			paths = append(paths, c.OldPath)
		}
	}
	blobs, err := s.base().Lookup(ctx, paths)
	if err != nil {
		return err
	}
	blobs, err = s.small(ctx, blobs)
	if err != nil {
		return err
	}
	return s.Change.Tree.Read(ctx, diff.BlobIDs(blobs), func(i int, data []byte) error {
		c := &changed[places[blobs[i].Path]]
		recalled := *c.File
		recalled.Old = contentOf(c.OldPath, data).lines
		recalled.Hunks = []diff.Hunk{{Old: diff.Span{End: len(recalled.Old)}}}
		c.File, c.Private = &recalled, true
		return nil
	})
}

// Symbol finds the whole definitions of a name, and then some of its uses.
func (s *Reader) Symbol(ctx context.Context, name string) ([]related.Excerpt, error) {
	excerpts, err := s.finder.Symbol(ctx, name)
	if err != nil {
		return nil, err
	}
	return excerpts, s.loadExcerpts(ctx, excerpts)
}

func (s *Reader) loadExcerpts(ctx context.Context, excerpts []related.Excerpt) error {
	var blobs []diff.Blob
	for _, e := range excerpts {
		b := diff.Blob{Path: e.Path, ID: e.ID, Mode: diff.ModeFile}
		if s.File(e.Path) == nil && !slices.Contains(blobs, b) {
			blobs = append(blobs, b)
		}
	}
	return s.load(ctx, blobs)
}
