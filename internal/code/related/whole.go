package related

import (
	"cmp"
	"slices"

	"gainsay/internal/code/diff"
)

const (
	// wholeFileLines is the length of the longest changed file that is worth showing whole.
	wholeFileLines = 400
	// wholeBytes bounds the unchanged text that showing files whole may add to a change.
	wholeBytes = 24 << 10
)

// Whole returns the paths of the changed files that go whole beside the
// excerpts: short ones, those that add least first, while the budget lasts. The
// rest go as their changed functions, since bulk costs tokens and buries the change.
func Whole(files []*diff.File) map[string]bool {
	type candidate struct {
		path  string
		bytes int
	}
	var short []candidate
	for _, f := range files {
		if len(f.New) > wholeFileLines {
			continue
		}
		c, at := candidate{path: f.Path}, 0
		for _, h := range append(slices.Clip(f.Hunks), diff.Hunk{New: diff.Span{Start: len(f.New)}}) {
			for _, line := range f.New[at:h.New.Start] {
				c.bytes += len(line) + 1
			}
			at = h.New.End
		}
		if len(f.Hunks) > 0 {
			short = append(short, c)
		}
	}
	slices.SortStableFunc(short, func(a, b candidate) int { return cmp.Compare(a.bytes, b.bytes) })
	whole, left := map[string]bool{}, wholeBytes
	for _, c := range short {
		if left -= c.bytes; left < 0 {
			break
		}
		whole[c.path] = true
	}
	return whole
}
