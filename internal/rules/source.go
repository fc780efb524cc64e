package rules

import (
	"iter"
	"regexp"
	"slices"
	"strings"
	"sync"

	"gainsay/internal/code/diff"
	"gainsay/internal/code/outline"
	"gainsay/internal/code/secret"
)

type symbol = outline.Symbol

// file is a changed file with both its versions.
type file struct {
	*diff.File
	old, new *source
	// unsent is true if no reviewer sees its edits.
	unsent bool
}

func newFile(f *diff.File) *file {
	var removed, added []diff.Span
	for _, h := range f.Hunks {
		removed, added = append(removed, h.Old), append(added, h.New)
	}
	return &file{File: f, old: newSource(f.OldPath, f.Old, removed), new: newSource(f.Path, f.New, added)}
}

// source is one version of a file. Its views are made when a rule first needs them.
type source struct {
	place
	lines []string
	// edits are the lines that the other version lacks, one span to a hunk.
	edits   []diff.Span
	masked  func() []string
	symbols func() []symbol
	// owners has for each line the innermost function or block, or else type, that holds it.
	owners func() []*symbol
	// blanked is the code alone: see outline.Blank.
	blanked func() []string
	// parents has for each line the nearest one above that is indented less, or -1.
	parents func() []int
}

func newSource(path string, lines []string, edits []diff.Span) *source {
	s := &source{place: placeOf(path), lines: lines, edits: edits}
	s.masked = sync.OnceValue(func() []string { return secret.MaskFile(path, lines) })
	s.symbols = sync.OnceValue(func() []symbol { return s.titled(outline.Parse(path, lines)) })
	s.blanked = sync.OnceValue(func() []string {
		if s.lang == 0 {
			return lines
		}
		return outline.Blank(path, lines)
	})
	s.owners = sync.OnceValue(s.findOwners)
	s.parents = sync.OnceValue(s.findParents)
	return s
}

// changed yields the indexes of the lines that the other version lacks.
func (s *source) changed() iter.Seq[int] {
	return func(yield func(int) bool) {
		for _, span := range s.edits {
			for i := span.Start; i < span.End; i++ {
				if !yield(i) {
					return
				}
			}
		}
	}
}

// touches reports whether any line of span is changed.
func (s *source) touches(span diff.Span) bool {
	i, _ := slices.BinarySearchFunc(s.edits, span.Start+1, func(e diff.Span, end int) int { return e.End - end })
	for ; i < len(s.edits) && s.edits[i].Start < span.End; i++ {
		if s.edits[i].Len() > 0 {
			return true
		}
	}
	return false
}

func (s *source) isChanged(i int) bool { return s.touches(diff.Span{Start: i, End: i + 1}) }

func (s *source) quote(i int) string { return clip(s.masked()[i]) }

// code returns line i with no comments or indentation, and with each string as a run of quotes.
func (s *source) code(i int) string {
	return strings.Trim(s.blanked()[i], " \t"+string(outline.CommentByte))
}

// comment returns line i from the start of its first comment.
func (s *source) comment(i int) string {
	if at := strings.IndexByte(s.blanked()[i], outline.CommentByte); at >= 0 {
		return s.lines[i][at:]
	}
	return ""
}

// next returns the first line after i that has code, or len(s.lines).
func (s *source) next(i int) int {
	i++
	for i < len(s.lines) && s.code(i) == "" {
		i++
	}
	return i
}

func (s *source) indent(i int) int {
	return len(s.lines[i]) - len(strings.TrimLeft(s.lines[i], " \t"))
}

func (s *source) findOwners() []*symbol {
	owners, symbols := make([]*symbol, len(s.lines)), s.symbols()
	for n := range symbols {
		if sym := &symbols[n]; sym.Kind != outline.Value {
			for i := sym.Span.Start; i < min(sym.Span.End, len(owners)); i++ {
				owners[i] = sym
			}
		}
	}
	return owners
}

func (s *source) findParents() []int {
	parents := make([]int, len(s.lines))
	var open []int
	for i := range s.lines {
		code := s.code(i)
		if code == "" || code == "{" || code[0] == '"' || code[0] == ')' || s.lang == langC && code[0] == '#' {
			// Such lines continue the one before them, whatever their indentation.
			parents[i] = -1
			continue
		}
		for len(open) > 0 && s.indent(open[len(open)-1]) >= s.indent(i) {
			open = open[:len(open)-1]
		}
		parents[i] = -1
		if len(open) > 0 {
			parents[i] = open[len(open)-1]
		}
		open = append(open, i)
	}
	return parents
}

const (
	branch pattern = `^(\} *)?(if|elif|elsif|else|elseif|unless|switch|case|default|when|match|except|catch` +
		`|rescue)\b|\b(if|when|match) .*\{$|=> *\{?$|-> *\{?$`
	callback  pattern = `\) *(: *\S+ *)?=> *\{?$`
	alwaysSo  pattern = `^if *\(? *(true|True|1) *\)? *[{:]?$`
	sameLine  pattern = `\b(if|unless|else|case|default|when)\b|&&|\|\||(^| )\?[ ?:]|^: |\b(and|or) `
	earlyExit pattern = `\b(return|yield)\b`
)

// maxLookBack bounds the lines that are read above a statement.
const maxLookBack = 300

// conditional reports whether the statement on line i may not be reached when its function runs.
func (s *source) conditional(i int) bool {
	if code := s.code(i); sameLine.in(code) && !hasAny(code, strings.HasPrefix, "if (true)", "if true", "if True") {
		return true
	}
	head := -1
	if owner := s.owners()[i]; owner != nil {
		head = owner.Head
	}
	for p := s.parents()[i]; p > head; p = s.parents()[p] {
		if code := s.code(p); branch.in(code) && !alwaysSo.in(code) && !callback.in(code) {
			return true
		}
	}
	for j := i - 1; head >= 0 && j > head; j-- {
		code := s.code(j)
		mayLeave := earlyExit.in(code) && s.owners()[j] == s.owners()[i]
		if i-j > maxLookBack || mayLeave || hasAny(code, strings.HasPrefix, "#if", "#el", "#[cfg") {
			return true
		}
	}
	return false
}

// pattern is a regular expression that is compiled when it is first used, and so costs nothing at start-up.
type pattern string

var compiled sync.Map

func (p pattern) get() *regexp.Regexp {
	once, known := compiled.Load(p)
	if !known {
		once, _ = compiled.LoadOrStore(p, sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(string(p)) }))
	}
	return once.(func() *regexp.Regexp)()
}

func (p pattern) in(s string) bool { return p.get().MatchString(s) }

func hasAny(s string, has func(s, part string) bool, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return has(s, part) })
}
