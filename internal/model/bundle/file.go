package bundle

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"gainsay/internal/code/diff"
	"gainsay/internal/code/outline"
	"gainsay/internal/code/secret"
	"gainsay/internal/text"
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

func (f *File) blank(i int) bool {
	return i >= 0 && i < len(f.New) && strings.TrimSpace(f.New[i]) == ""
}

// Function returns the lines to show around s: those of the function that
// holds it, within reason, or else a few on each side. A definition that is
// too long to show whole still shows the line with its name.
func (f *File) Function(s diff.Span) []diff.Span {
	for s.Len() > 1 && f.blank(s.Start) { // a new function's blank lines lie outside it
		s.Start++
	}
	for s.Len() > 1 && f.blank(s.End-1) {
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

// pastLicence returns the index at which a file starts, less an unchanged licence comment.
func (f *File) pastLicence() int {
	end, licence := 0, false
	for ; end < len(f.New) && end < f.Hunks[0].New.Start; end++ {
		line := strings.TrimSpace(f.New[end])
		if !slices.ContainsFunc([]string{"// ", "/*", "*", "# "}, func(mark string) bool { return strings.HasPrefix(line+" ", mark) }) {
			break
		}
		licence = licence || strings.Contains(line, "Copyright") || strings.Contains(line, "License")
	}
	if licence && f.blank(end) && end < f.Hunks[0].New.Start && outline.FamilyOf(f.Path) != "" {
		return end + 1
	}
	return 0
}

// maxOutlineNames bounds the outline of one file.
const maxOutlineNames = 60

// outlineOf names the functions and types that spans do not show, those nearest to the first of them if there are many.
func (f *File) outlineOf(spans []diff.Span) string {
	var names []string
	before := 0
	for _, sym := range f.Symbols() {
		if (sym.Kind == outline.Func || sym.Kind == outline.Type) && !sym.Local && !covers(spans, sym.Head) {
			names = append(names, fmt.Sprintf("%s:%d", text.Clip(text.Line(sym.Name), 40), sym.Head+1))
			if sym.Head < f.Hunks[0].New.Start {
				before++
			}
		}
	}
	if len(names) == 0 {
		return ""
	}
	label := "Also in this file"
	if len(names) > maxOutlineNames {
		label += fmt.Sprintf(", of %d", len(names))
		first := min(max(before-maxOutlineNames/2, 0), len(names)-maxOutlineNames)
		names = names[first : first+maxOutlineNames]
	}
	return label + ":\n> " + strings.Join(names, " ") + "\n"
}
