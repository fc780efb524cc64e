package snapshot

import (
	"strings"
	"sync"

	"gainsay/internal/code/diff"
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
	return &File{File: f, Symbols: symbols, stretches: sync.OnceValue(func() map[int][]outline.Symbol {
		touching := map[int][]outline.Symbol{}
		for _, sym := range symbols() {
			for i := sym.Span.Start / stretch; i*stretch < sym.Span.End; i++ {
				touching[i] = append(touching[i], sym)
			}
		}
		return touching
	})}
}

// Enclosing is outline.Enclosing, at a cost that does not grow with the file.
func (f *File) Enclosing(line int) (outline.Symbol, bool) {
	return outline.Enclosing(f.stretches()[line/stretch], line)
}

// Mask returns a copy of a changed file that is safe to send and to store.
func Mask(f *diff.File) *File {
	masked := *f
	masked.New, masked.Old = secret.MaskLines(f.New), secret.MaskLines(f.Old)
	return newFile(&masked)
}

// How many lines are shown on each side of a place: in a function, and anywhere else.
const (
	functionReach = 60
	windowReach   = 6
)

// Blank reports whether the line at index i exists and holds only white space.
func (f *File) Blank(i int) bool {
	return i >= 0 && i < len(f.New) && strings.TrimSpace(f.New[i]) == ""
}

// Function returns the lines to show around s: those of the function that
// holds it, within reason, or else a few on each side. A definition that is
// too long to show whole still shows the line with its name.
func (f *File) Function(s diff.Span) []diff.Span {
	for s.Len() > 1 && f.Blank(s.Start) { // a new function's blank lines lie outside it
		s.Start++
	}
	for s.Len() > 1 && f.Blank(s.End-1) {
		s.End--
	}
	reach := func(sym outline.Symbol) int {
		if sym.Kind == outline.Type {
			return windowReach
		}
		return functionReach
	}
	shown := diff.Span{Start: s.Start - windowReach, End: s.End + windowReach}
	var spans []diff.Span
	if sym, ok := f.Enclosing(s.Start); ok {
		shown.Start = max(sym.Span.Start, s.Start-reach(sym))
		spans = append(spans, diff.Span{Start: sym.Head, End: sym.Head + 1})
	}
	if sym, ok := f.Enclosing(max(s.Start, s.End-1)); ok {
		shown.End = min(sym.Span.End, s.End+reach(sym))
	}
	return diff.Merge(append(spans, shown), len(f.New))
}
