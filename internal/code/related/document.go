package related

import (
	"context"
	"slices"
	"strings"

	"gainsay/internal/code/outline"
)

// document is what a search keeps of a file that it has read.
type document struct {
	source
	file    int32
	id      string
	test    bool
	symbols []outline.Symbol
	imports []outline.Import
	pkg     string
	// exported is the name of the default export.
	exported string
	// refs holds the references of interest, by the name in the code.
	refs map[string][]outline.Ref
	// twins are the lines that read like one that the change rewrites.
	twins []twin
	// offsets holds where each line starts, and where the last one ends.
	offsets []int32

	// defined and bound index symbols and imports by the name that this file uses.
	defined map[string][]outline.Symbol
	bound   map[string]outline.Import
}

type twin struct {
	line int
	text string
}

// newDocument copies what it needs, so that the file's text can be freed.
func newDocument(src source, f *outline.File) *document {
	d := &document{
		source:   src,
		file:     -1,
		test:     src.isTest(),
		symbols:  slices.Clone(f.Symbols),
		imports:  f.Imports,
		pkg:      f.Package,
		exported: f.Default,
		refs:     map[string][]outline.Ref{},
		defined:  map[string][]outline.Symbol{},
		bound:    map[string]outline.Import{},
	}
	detach(&d.pkg, &d.exported)
	for i := range d.symbols {
		s := &d.symbols[i]
		detach(&s.Name, &s.Owner, &s.Bases)
	}
	for i := range d.imports {
		imp := &d.imports[i]
		detach(&imp.Module, &imp.Name, &imp.As)
		d.bound[imp.As] = *imp
	}
	delete(d.bound, "")
	return d
}

// detach replaces parts of a long text with copies.
func detach(parts ...*string) {
	for _, part := range parts {
		*part = strings.Clone(*part)
	}
}

// refsIn is File.Refs with no hold on the file's text.
func refsIn(f *outline.File, want func(name string, line int) bool) []outline.Ref {
	refs := f.Refs(want)
	for i := range refs {
		ref := &refs[i]
		detach(&ref.Name, &ref.Qualifier, &ref.Receiver.Name, &ref.Receiver.Qualifier)
	}
	return refs
}

// interest says what to keep of the files that are read.
type interest struct {
	// defined and used are the names whose definitions and whose references are wanted.
	defined, used map[string]bool
	// lines are the lines whose twins are wanted.
	lines map[string]rewrite
}

const (
	// maxOverloads is how many definitions of one name in one file are considered.
	maxOverloads = 16
	// maxSitesInFile bounds the work that one name causes in one file.
	maxSitesInFile = 200
)

func (d *document) keepDefinitions(names map[string]bool) {
	for _, symbol := range d.symbols {
		if symbol.Kind != outline.Block && names[symbol.Name] && len(d.defined[symbol.Name]) < maxOverloads {
			d.defined[symbol.Name] = append(d.defined[symbol.Name], symbol)
		}
	}
}

// keepRefs records the references to some names, under any alias.
func (d *document) keepRefs(f *outline.File, names map[string]bool) {
	aliases := map[string]bool{}
	for _, imp := range d.imports {
		if imp.Name != imp.As && (imp.Name == "default" || names[imp.Name]) {
			aliases[imp.As] = true
		}
	}
	count := map[string]int{}
	wanted := func(name string, _ int) bool {
		if !names[name] && !aliases[name] {
			return false
		}
		count[name]++
		return count[name] <= maxSitesInFile
	}
	for _, ref := range refsIn(f, wanted) {
		if d.refs[ref.Name] == nil {
			d.refs[ref.Name] = make([]outline.Ref, 0, min(count[ref.Name], maxSitesInFile))
		}
		d.refs[ref.Name] = append(d.refs[ref.Name], ref)
	}
}

// keepLines records where each line starts, and which lines are twins of the given ones.
func (d *document) keepLines(text string, wanted map[string]rewrite) {
	d.offsets = make([]int32, 1, strings.Count(text, "\n")+2)
	for line := range strings.Lines(text) {
		trimmed := strings.TrimSpace(line)
		if _, isTwin := wanted[trimmed]; isTwin {
			d.twins = append(d.twins, twin{d.lines(), strings.Clone(trimmed)})
		}
		width := len(strings.TrimSuffix(line, "\n")) + 1
		d.offsets = append(d.offsets, d.offsets[d.lines()]+int32(width))
	}
}

// load reads files that the index covers, and returns them by number.
func (s *search) load(ctx context.Context, files []int32, how reading, want interest) ([]*document, error) {
	docs := make([]*document, len(s.sources))
	return docs, s.read(ctx, files, how, func(w *worker, file int32, text string) {
		d := newDocument(*s.sources[file], &w.outline)
		d.file, d.id = file, s.index.ID(file)
		d.keepDefinitions(want.defined)
		d.keepRefs(&w.outline, want.used)
		d.keepLines(text, want.lines)
		docs[file] = d
	})
}

func (d *document) lines() int { return len(d.offsets) - 1 }

// width returns the bytes in a line, with its ending.
func (d *document) width(line int) int { return int(d.offsets[line+1] - d.offsets[line]) }
