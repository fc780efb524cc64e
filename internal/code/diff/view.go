package diff

import (
	"cmp"
	"slices"
)

// Row is one line as a diff shows it.
type Row struct {
	// Mark is "+", "-" or " ".
	Mark string `json:"mark"`
	// Number counts from 1: in the old file for a removed line, else in the new one.
	Number int    `json:"number"`
	Text   string `json:"text"`
}

// Patch is a file's changes with their context, ready to show.
type Patch struct {
	Path    string `json:"path"`
	OldPath string `json:"oldPath"`
	Status  Status `json:"status"`
	// Blocks are runs of adjacent rows.
	Blocks [][]Row `json:"blocks"`
}

// Merge sorts spans, clamps them to a file of n lines, and joins those that touch.
func Merge(spans []Span, n int) []Span {
	sorted := slices.SortedFunc(slices.Values(spans), func(a, b Span) int { return cmp.Compare(a.Start, b.Start) })
	var out []Span
	for _, s := range sorted {
		s = Span{min(max(s.Start, 0), n), max(min(s.End, n), 0)}
		if last := len(out) - 1; last >= 0 && s.Start <= out[last].End {
			out[last].End = max(out[last].End, s.End)
		} else {
			out = append(out, s)
		}
	}
	return out
}

// Find returns which of some sorted, disjoint spans holds the index i, if one does.
func Find(spans []Span, i int) (at int, found bool) {
	at, _ = slices.BinarySearchFunc(spans, i+1, func(s Span, end int) int { return cmp.Compare(s.End, end) })
	return at, at < len(spans) && spans[at].Has(i)
}

// Covers reports whether sorted, disjoint spans hold the index i.
func Covers(spans []Span, i int) bool {
	_, found := Find(spans, i)
	return found
}

// Around returns the spans of the new file that hold each hunk and context lines on both sides.
func (f *File) Around(context int) []Span {
	spans := make([]Span, len(f.Hunks))
	for i, h := range f.Hunks {
		spans[i] = Span{h.New.Start - context, h.New.End + context}
	}
	return Merge(spans, len(f.New))
}

// Rows returns the lines of the new file in s, with the lines that were
// removed in or next to s in their places.
func (f *File) Rows(s Span) []Row {
	var rows []Row
	at := s.Start
	emit := func(mark string, end int) {
		for ; at < min(end, s.End); at++ {
			rows = append(rows, Row{mark, at + 1, f.New[at]})
		}
	}
	first, _ := slices.BinarySearchFunc(f.Hunks, s.Start, func(h Hunk, start int) int { return cmp.Compare(h.New.End, start) })
	for _, h := range f.Hunks[first:] {
		if h.New.Start > s.End {
			break
		}
		emit(" ", h.New.Start)
		if s.Has(h.New.Start) || h.New.Len() == 0 {
			for i := h.Old.Start; i < h.Old.End; i++ {
				rows = append(rows, Row{"-", i + 1, f.Old[i]})
			}
		}
		emit("+", h.New.End)
	}
	emit(" ", s.End)
	return rows
}

// Patch returns the file's changes with context lines around each.
func (f *File) Patch(context int) Patch {
	p := Patch{Path: f.Path, OldPath: f.OldPath, Status: f.Status}
	for _, s := range f.Around(context) {
		p.Blocks = append(p.Blocks, f.Rows(s))
	}
	return p
}
