package snapshot

import (
	"slices"
	"strings"
	"sync"

	"gainsay/internal/code/diff"
	"gainsay/internal/code/lang"
	"gainsay/internal/code/outline"
	"gainsay/internal/code/secret"
)

// File is a file of the snapshot with its secrets masked. One that the change
// does not touch has no Status and no Hunks.
type File struct {
	*diff.File
	// Symbols returns its outline.
	Symbols func() []outline.Symbol
	// stretches holds the symbols that touch each stretch of lines.
	stretches func() map[int][]outline.Symbol
}

// stretch is a number of lines.
const stretch = 64

func newFile(f *diff.File) *File {
	symbols := sync.OnceValue(func() []outline.Symbol { return outline.Parse(f.Path, f.New) })
	stretches := sync.OnceValue(func() map[int][]outline.Symbol {
		touching := map[int][]outline.Symbol{}
		for _, sym := range symbols() {
			for i := sym.Span.Start / stretch; i*stretch < sym.Span.End; i++ {
				touching[i] = append(touching[i], sym)
			}
		}
		return touching
	})
	return &File{File: f, Symbols: symbols, stretches: stretches}
}

// Enclosing is outline.Enclosing, at a cost that does not grow with the file.
func (f *File) Enclosing(line int) (outline.Symbol, bool) {
	return outline.Enclosing(f.stretches()[line/stretch], line)
}

// Mask returns a copy of a changed file that is safe to send and to store.
func Mask(f *diff.File) *File {
	masked := *f
	masked.Old, masked.New = secret.MaskChange(f)
	return newFile(&masked)
}

// MaskEdit is Mask for an edit that ends in the snapshot. It does not scan or outline a changed file a second time.
func (s *Reader) MaskEdit(edit *diff.File) *File {
	whole := s.File(edit.Path)
	if whole == nil || !slices.Equal(whole.New, edit.New) { // how a secret is masked depends on what it replaces
		return Mask(edit)
	}
	masked := *edit
	masked.Old = secret.MaskFile(edit.OldPath, edit.Old)
	return &File{File: &masked, Symbols: whole.Symbols, stretches: whole.stretches}
}

// Masker is secret.Masker for the change. It scans only the files that are known to hold a secret.
func (s *Reader) Masker() func(string) string {
	var files []*diff.File
	for i, f := range s.Change.Files {
		if masked := s.Files[i]; !slices.Equal(f.Old, masked.Old) || !slices.Equal(f.New, masked.New) {
			files = append(files, f)
		}
	}
	return secret.Masker(files)
}

// Blank reports whether the line at index i exists and holds only white space.
func (f *File) Blank(i int) bool {
	return i >= 0 && i < len(f.New) && strings.TrimSpace(f.New[i]) == ""
}

const (
	// wholeFunctionLines is the length of the longest function that is always shown whole.
	wholeFunctionLines = 50
	// functionReach is how many lines of a longer one are shown on each side of a place.
	functionReach = 12
	// windowReach is how many are shown where there is no function to show.
	windowReach = 3
	// maxSignatureLines bounds what is shown of a long function's signature.
	maxSignatureLines = 6
)

// Shown returns the lines to show of a changed file. Each hunk gets the context
// that around gives it, but a repeated replacement gets none.
func (f *File) Shown(around func(*File, diff.Hunk) []diff.Span, repeats Repeats) []diff.Span {
	var spans []diff.Span
	for _, h := range f.Hunks {
		_, repeated := repeats[Place{f.Path, h}]
		if repeated && h.Replaces() {
			spans = append(spans, h.New)
			continue
		}
		spans = append(spans, diff.Span{Start: h.New.Start - 1, End: h.New.End + 1})
		if !repeated {
			spans = append(spans, around(f, h)...)
		}
	}
	return diff.Merge(spans, len(f.New))
}

// InWindow gives a hunk the context that git would.
func InWindow(_ *File, h diff.Hunk) []diff.Span {
	return []diff.Span{{Start: h.New.Start - windowReach, End: h.New.End + windowReach}}
}

// InFunction gives a hunk its function. An edit to a test, or one that only rewords a comment, gets less.
func InFunction(f *File, h diff.Hunk) []diff.Span {
	if lang.IsTest(f.Path) || f.onlyComments(h) {
		return f.Near(h.New, windowReach-1)
	}
	return f.Function(h.New)
}

// onlyComments reports whether a hunk adds and removes nothing but line comments and blank lines.
func (f *File) onlyComments(h diff.Hunk) bool {
	mark := lang.Of(f.Path).Comment()
	isCode := func(line string) bool {
		line = strings.TrimSpace(line)
		return line != "" && !strings.HasPrefix(line, mark)
	}
	return mark != "" &&
		!slices.ContainsFunc(f.Old[h.Old.Start:h.Old.End], isCode) &&
		!slices.ContainsFunc(f.New[h.New.Start:h.New.End], isCode)
}

// Function returns the lines to show around s: the whole function that holds
// it, or the nearest part of a long one, or else a few lines on each side.
func (f *File) Function(s diff.Span) []diff.Span {
	return f.around(s, func(holder outline.Symbol) int {
		switch {
		case holder.Kind != outline.Func && holder.Kind != outline.Block:
			return windowReach
		case holder.Span.End-holder.Head <= wholeFunctionLines:
			return wholeFunctionLines
		}
		return functionReach
	})
}

// Near returns s with up to reach lines on each side, under the signature of the definition that holds it.
func (f *File) Near(s diff.Span, reach int) []diff.Span {
	return f.around(s, func(outline.Symbol) int { return reach })
}

// around widens each end of s by the reach for the definition that holds it, and no further than that definition goes.
func (f *File) around(s diff.Span, reach func(holder outline.Symbol) int) []diff.Span {
	for s.Len() > 1 && f.Blank(s.Start) { // a new function's blank lines lie outside it
		s.Start++
	}
	for s.Len() > 1 && f.Blank(s.End-1) {
		s.End--
	}
	first, startsInside := f.Enclosing(s.Start)
	last, endsInside := f.Enclosing(max(s.Start, s.End-1))
	before, after := reach(first), reach(last)
	// A remainder that is shorter than the reach is not worth leaving out.
	if startsInside && s.Start-first.Head <= 2*before {
		before *= 2
	}
	if endsInside && last.Span.End-s.End <= 2*after {
		after *= 2
	}
	shown := diff.Span{Start: s.Start - before, End: s.End + after}
	var spans []diff.Span
	if startsInside {
		shown.Start = max(shown.Start, first.Span.Start)
		spans = append(spans, diff.Span{Start: first.Head, End: min(first.Body+1, first.Head+maxSignatureLines)})
	}
	if endsInside {
		shown.End = min(shown.End, last.Span.End)
	}
	return diff.Merge(append(spans, shown), len(f.New))
}
