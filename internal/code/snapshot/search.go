package snapshot

import (
	"context"
	"slices"
	"strings"

	"gainsay/internal/code/diff"
)

// Matches are the lines of one file that hold a text.
type Matches struct {
	Path string
	// Count is the number of such lines, and Lines holds the indexes of the first of them.
	Count int
	Lines []int
}

// maxMatchLines bounds Matches.Lines.
const maxMatchLines = 100

// Coverage says which files a search did not read. Absence is proved only for the rest.
type Coverage struct {
	// Withheld counts the files that may not be shown.
	Withheld int
	// NotText counts those that are binary, too large to read in full, submodules, or not downloaded.
	NotText int
}

// Search returns the files that hold each of some literal texts, in no set order.
// It matches masked lines, so that a guess at a secret learns nothing.
func (s *Reader) Search(ctx context.Context, texts []string) (map[string][]Matches, Coverage, error) {
	if len(texts) == 0 {
		return nil, Coverage{}, nil
	}
	texts = slices.Compact(slices.Sorted(slices.Values(texts)))
	found := map[string][]Matches{}
	scan := func(path string, lines []string) {
		for _, wanted := range texts {
			if m := match(path, lines, wanted); m.Count > 0 {
				found[wanted] = append(found[wanted], m)
			}
		}
	}
	for _, f := range s.Files {
		scan(f.Path, f.New)
	}
	blobs, coverage, err := s.searchable(ctx)
	if err != nil {
		return nil, coverage, err
	}
	err = s.Change.Tree.Read(ctx, diff.BlobIDs(blobs), func(i int, data []byte) error {
		content := contentOf(blobs[i].Path, data)
		if content.binary || content.abridged {
			coverage.NotText++
		}
		scan(blobs[i].Path, content.lines)
		return nil
	})
	return found, coverage, err
}

func match(path string, lines []string, wanted string) Matches {
	m := Matches{Path: path}
	for i, line := range lines {
		if !strings.Contains(line, wanted) {
			continue
		}
		m.Count++
		if len(m.Lines) < maxMatchLines {
			m.Lines = append(m.Lines, i)
		}
	}
	return m
}

// searchable returns the unchanged files that a search may read, and counts the files that it may not.
func (s *Reader) searchable(ctx context.Context) (blobs []diff.Blob, coverage Coverage, err error) {
	all, err := s.Change.Tree.Files(ctx)
	if err != nil {
		return nil, coverage, err
	}
	for _, whole := range s.skipped { // some of these, such as an untracked .env, are not in the tree
		if whole {
			coverage.Withheld++
		} else {
			coverage.NotText++
		}
	}
	for _, b := range all {
		switch {
		case s.skipped[b.Path]:
		case !s.Allows(b.Path):
			coverage.Withheld++
		case !hasContent(b):
			coverage.NotText++
		case s.Change.File(b.Path) != nil:
		default:
			blobs = append(blobs, b)
		}
	}
	huge, missing, err := s.Change.Tree.Outliers(ctx, diff.BlobIDs(blobs), maxUnchangedBytes)
	readable := slices.DeleteFunc(blobs, func(b diff.Blob) bool { return huge[b.ID] || missing[b.ID] })
	coverage.NotText += len(blobs) - len(readable)
	return readable, coverage, err
}
