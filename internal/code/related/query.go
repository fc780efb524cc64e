package related

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"gainsay/internal/code/diff"
	"gainsay/internal/code/outline"
)

// How much a reviewer gains from seeing the other end of each kind of query.
const (
	weightRemoved   = 3
	weightSignature = 2.5
	weightBody      = 1.6
	weightMember    = 0.9
	weightType      = 0.7
	weightCalled    = 0.7
	weightMentioned = 0.45
	weightAdded     = 0.3
	weightComment   = 0.2
)

// query is a name to follow from a changed file: from a changed definition to
// its uses, or, if refs is set, from new uses to their definition.
type query struct {
	name   string
	weight float64
	// from is the changed file, as it was if the definition is removed.
	from *document
	// serves is that file's present path.
	serves  string
	symbol  outline.Symbol
	removed bool
	refs    []outline.Ref
	area    area
}

// queriesFor returns the weightiest queries of a change, at most limit of each direction.
func queriesFor(files []*diff.File, limit int) []*query {
	changed, used := make([][]*query, len(files)), make([][]*query, len(files))
	parallel(context.Background(), len(files), func(w *worker, i int) {
		f := files[i]
		if !f.Regular() || len(f.Hunks) == 0 || outline.FamilyOf(f.Path) == "" {
			return
		}
		size := max(sizeOf(f.Old), sizeOf(f.New))
		if size > maxFileBytes {
			return
		}
		w, release := w.forSize(size)
		defer release()
		before := w.changedFile(cmp.Or(f.OldPath, f.Path), f.Old)
		after := w.changedFile(f.Path, f.New)
		share := max(8, 4*limit/len(files))
		used[i] = weightiest(usedNames(f, after, &w.outline), share)
		changed[i] = weightiest(changedNames(f, before, after), share)
	})
	queries := append(weightiest(slices.Concat(changed...), limit), weightiest(slices.Concat(used...), limit)...)
	for _, q := range queries {
		q.area = areaOf(q)
	}
	return queries
}

func weightiest(queries []*query, limit int) []*query {
	slices.SortStableFunc(queries, func(a, b *query) int { return cmp.Compare(b.weight, a.weight) })
	return slices.Clone(queries[:min(len(queries), limit)])
}

func sizeOf(lines []string) (size int) {
	for _, line := range lines {
		size += len(line) + 1
	}
	return size
}

// changedFile outlines one side of a changed file.
func (w *worker) changedFile(path string, lines []string) *document {
	w.outline.Read(path, strings.Join(lines, "\n"))
	return newDocument(sourceOf(diff.Blob{Path: path}), &w.outline)
}

// edits counts the changed lines on one side of a file: edits[i] of them come before line i.
type edits []int32

func editsOf(f *diff.File, lines int, side func(diff.Hunk) diff.Span) edits {
	e := make(edits, lines+1)
	for _, h := range f.Hunks {
		for i := side(h).Start; i < min(side(h).End, lines); i++ {
			e[i+1] = 1
		}
	}
	for i := range lines {
		e[i+1] += e[i]
	}
	return e
}

func newEdits(f *diff.File) edits {
	return editsOf(f, len(f.New), func(h diff.Hunk) diff.Span { return h.New })
}

// in counts the changed lines from start up to end.
func (e edits) in(start, end int) int { return int(e[min(end, len(e)-1)] - e[min(start, len(e)-1)]) }

// identity tells definitions in one file apart. Overloads share one.
type identity struct{ owner, name string }

func identify(s outline.Symbol) identity { return identity{s.Owner, s.Name} }

// weigh rates the change to each of a file's definitions, with 0 for none.
func weigh(d *document, e edits) map[identity]float64 {
	inMembers := map[string]int{}
	for _, s := range d.symbols {
		if s.Member && s.Kind == outline.Func {
			inMembers[s.Owner] += e.in(s.Span.Start, s.Span.End) + e.in(s.Span.End, s.Span.End+1)
		}
	}
	weights := map[identity]float64{}
	for _, s := range d.symbols {
		if !reachable(s) {
			continue
		}
		code, weight := e.in(s.Head, s.Span.End), 0.0
		switch {
		case s.Kind == outline.Func && e.in(s.Head, s.Body+1) > 0:
			weight = weightSignature
		case s.Kind == outline.Func && code > 0:
			weight = weightBody
		case code > inMembers[s.Name] || code > 0 && d.family == outline.Go:
			weight = weightType
		case e.in(s.Span.Start, s.Head) > 0:
			weight = weightComment
		}
		weights[identify(s)] = max(weights[identify(s)], weight)
	}
	return weights
}

// changedNames returns a query for each definition that a change edits, removes or adds.
func changedNames(f *diff.File, before, after *document) []*query {
	was := weigh(before, editsOf(f, len(f.Old), func(h diff.Hunk) diff.Span { return h.Old }))
	is := weigh(after, newEdits(f))
	var queries []*query
	seen := map[identity]bool{}
	for _, d := range [...]*document{after, before} {
		for _, s := range d.symbols {
			id := identify(s)
			if !reachable(s) || seen[id] {
				continue
			}
			seen[id] = true
			old, existed := was[id]
			q := &query{weight: max(old, is[id]), from: d, serves: f.Path, removed: d == before}
			switch {
			case q.removed:
				q.weight = weightRemoved
			case !existed:
				// Unchanged code reaches a new definition only through an interface.
				q.weight = when(s.Member && f.Status != diff.Added, weightAdded)
			}
			if q.symbol = callable(s, d); q.weight > 0 && q.symbol.Name != "" {
				q.name = q.symbol.Name
				queries = append(queries, q)
			}
		}
	}
	return queries
}

// callable returns a definition as its callers name it: a constructor by its
// type, and with no name if only the language calls it.
func callable(s outline.Symbol, d *document) outline.Symbol {
	switch name := s.Name; {
	case s.Member && (name == "constructor" || name == "__init__" || name == "__new__" || name == "initialize" && d.family == outline.Ruby ||
		name == "__construct" || name == s.Owner && d.family != outline.Go):
		s.Name, s.Owner, s.Member, s.Private = s.Owner, "", false, false
	case name == "_", name == "operator", strings.HasPrefix(name, "__") && strings.HasSuffix(name, "__"),
		d.family == outline.Go && !s.Member && (name == "init" || name == "main" || d.test && strings.HasPrefix(name, "Test")):
		s.Name = ""
	}
	return s
}

// maxRefs is how many of a name's new uses, with different qualifiers, are followed.
const maxRefs = 4

// usedNames returns a query for each name that the new lines use.
func usedNames(f *diff.File, d *document, parsed *outline.File) []*query {
	e := newEdits(f)
	var queries []*query
	byName := map[string]*query{}
	for _, ref := range refsIn(parsed, func(name string, line int) bool { return len(name) > 1 && e.in(line, line+1) > 0 }) {
		name := ref.Name
		imp, imported := d.bound[name]
		if imported && imp.Name != "default" && imp.Name != "" && !ref.Dotted {
			name = imp.Name
		}
		_, viaImport := d.bound[ref.Qualifier]
		if ref.Import || !ref.Call && !ref.Receiver.Sure && !viaImport && !imported && !isExported(name) && d.family != outline.Ruby && (ref.Dotted || d.family != outline.Go) {
			continue // a variable or a field
		}
		q := byName[name]
		if q == nil {
			q = &query{name: name, from: d, serves: f.Path}
			byName[name] = q
			queries = append(queries, q)
		}
		weight := max(when(ref.Call, weightCalled), when(imported || isExported(name), weightMentioned), weightComment)
		q.weight = max(q.weight, weight*(1-when(d.test, 0.5)))
		if len(q.refs) < maxRefs && !slices.ContainsFunc(q.refs, func(r outline.Ref) bool {
			return r.Qualifier == ref.Qualifier && r.Receiver == ref.Receiver && r.Call == ref.Call
		}) {
			q.refs = append(q.refs, ref)
		}
	}
	for _, s := range d.symbols {
		if byName[s.Name] != nil && len(d.defined[s.Name]) < maxOverloads {
			d.defined[s.Name] = append(d.defined[s.Name], s)
		}
	}
	return queries
}

func isExported(name string) bool {
	first, _ := utf8.DecodeRuneInString(name)
	return unicode.IsUpper(first)
}

// area is the part of a repository in which the answer to a query can lie.
type area struct {
	family outline.Family
	// dir is a folder that holds it all: with its subfolders if deep is set.
	dir  string
	deep bool
	// importer, if set, adds the Go packages that this file imports.
	importer *document
}

func areaOf(q *query) area {
	d := q.from
	switch {
	case d.family != outline.Go:
		return area{family: d.family, deep: true}
	case !isExported(q.name) || q.refs == nil && (d.pkg == "main" || strings.HasSuffix(d.Path, "_test.go")):
		return area{family: d.family, dir: d.dir}
	case q.refs != nil:
		return area{family: d.family, dir: d.dir, importer: d}
	}
	parent := strings.LastIndex("/"+d.dir+"/", "/internal/")
	return area{family: d.family, dir: d.dir[:max(parent-1, 0)], deep: true}
}

func (a area) holds(src *source) bool {
	switch {
	case src.family != a.family:
		return false
	case a.deep:
		return within(src.dir, a.dir)
	}
	return src.dir == a.dir || a.importer != nil && (src.dir == "" || a.importer.importOf(src, "") > 0)
}
