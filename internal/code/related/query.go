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
	weightTwin      = 2
	weightBody      = 1.6
	weightCalled    = 1.6
	weightWritten   = 1.6
	weightRead      = 1.2
	weightListed    = 1.2
	weightValue     = 0.7
	weightMentioned = 0.5
	weightType      = 0.4
	weightAdded     = 0.3
)

// The shares of its weight that a query keeps if the edit only leaves the name
// in place, if the name is just near the edit, and if the edit is to a test.
const (
	shareKept   = 0.6
	shareNearby = 0.5
	shareTest   = 0.25
	// nearbyLines is how far from an edit a name is near it.
	nearbyLines = 3
)

// aim says where a query leads.
type aim uint8

const (
	// toUses leads from a changed definition to its uses.
	toUses aim = iota
	// toDefinition leads from new uses to their definition.
	toDefinition
	// toData leads from a field or variable on a changed line to its other readers and writers.
	toData
	// toLists leads from the neighbour of a new definition to the tables, switches and exports that name it.
	toLists
)

// query is a name to follow from a changed file.
type query struct {
	aim    aim
	name   string
	weight float64
	// from is the changed file, as it was if the name is only on its old side.
	from *document
	// serves is that file's present path, and private is its Changed.Private.
	serves  string
	private bool
	area    area

	// symbol is the changed definition. It is removed if it is no longer where it was, and moved too if its file was renamed.
	symbol         outline.Symbol
	removed, moved bool
	// editedHead is the Head of the overload of symbol that was edited.
	editedHead int

	// added is the new definition beside symbol.
	added string

	// refs are the name's uses in the edit.
	refs []outline.Ref
	// variable is set for data that is no field.
	variable bool
	// owned is set if the edit shows the data to be the repository's own.
	owned bool
	// These say what the edit does with the data. To declare it is to write it, and to test it is to read it.
	reads, tests, writes bool
}

// queriesFor returns the weightiest queries of a change, at most reach of each aim.
func queriesFor(files []Changed) []*query {
	perFile := make([][]*query, len(files))
	parallel(context.Background(), len(files), func(w *worker, i int) {
		perFile[i] = weightiest(w.queries(files[i]), max(8, 4*reach/len(files)))
	})
	queries := weightiest(slices.Concat(perFile...), reach)
	for _, q := range queries {
		q.area = areaOf(q)
	}
	return queries
}

// weightiest keeps at most limit queries of each aim.
func weightiest(queries []*query, limit int) (kept []*query) {
	slices.SortStableFunc(queries, func(a, b *query) int { return cmp.Compare(b.weight, a.weight) })
	count := map[aim]int{}
	for _, q := range queries {
		count[q.aim]++
		if count[q.aim] <= limit {
			kept = append(kept, q)
		}
	}
	return kept
}

// mayHaveQueries reports whether a change edits or moves source code that is not too large to search.
func (f Changed) mayHaveQueries() bool {
	touched := len(f.Hunks) > 0 || f.Status == diff.Renamed
	return touched && f.Regular() && outline.FamilyOf(f.Path) != "" && f.size() <= maxFileBytes
}

func (f Changed) size() int { return max(diff.Size(f.Old), diff.Size(f.New)) }

// queries returns all the queries of one changed file.
func (w *worker) queries(f Changed) []*query {
	if !f.mayHaveQueries() {
		return nil
	}
	w, release := w.forSize(f.size())
	defer release()
	before := w.side(cmp.Or(f.OldPath, f.Path), f.Old, editsOf(f.File, len(f.Old), func(h diff.Hunk) diff.Span { return h.Old }))
	after := w.side(f.Path, f.New, editsOf(f.File, len(f.New), func(h diff.Hunk) diff.Span { return h.New }))

	queries := slices.Concat(changedNames(f.File, before, after), usedNames(before, after))
	if !after.test && f.Status != diff.Deleted {
		queries = append(queries, slices.Concat(touchedData(before, after), neighbours(before, after))...)
	}
	for _, q := range queries {
		q.serves, q.private = f.Path, f.Private
		if after.test && q.aim == toDefinition {
			q.weight *= shareTest
		}
	}
	return queries
}

// side is a changed file as it was or as it is.
type side struct {
	*document
	edits edits
	// refs are the references on changed lines, and on those near them.
	refs []outline.Ref
	// edited holds the names on the changed lines of each hunk.
	edited map[mention]bool
}

// mention is a name in the hunk with some index.
type mention struct {
	hunk   int
	name   string
	dotted bool
}

func (w *worker) side(path string, lines []string, e edits) side {
	w.outline.Read(path, strings.Join(lines, "\n"))
	s := side{document: newDocument(sourceAt(path), &w.outline), edits: e, edited: map[mention]bool{}}
	s.refs = refsIn(&w.outline, func(name string, line int) bool { return len(name) > 1 && diff.Covers(e.around, line) })
	names := map[string]bool{}
	for _, ref := range s.refs {
		names[ref.Name] = true
		if m, changed := e.mention(ref); changed {
			s.edited[m] = true
		}
	}
	s.keepDefinitions(names)
	return s
}

// share returns the share of its weight that a reference keeps, given the other side of the file.
// Code that is moved to another hunk keeps all of it, because it now runs at another time.
func (s side) share(ref outline.Ref, other side) float64 {
	switch m, changed := s.edits.mention(ref); {
	case !changed:
		return shareNearby
	case other.edited[m]:
		return shareKept
	}
	return 1
}

// edits describes the changed lines on one side of a file.
type edits struct {
	// before[i] counts the changed lines that come before line i.
	before []int32
	// hunks holds the lines of each hunk, and around those and the lines near them.
	hunks, around []diff.Span
}

func editsOf(f *diff.File, lines int, side func(diff.Hunk) diff.Span) edits {
	e := edits{before: make([]int32, lines+1)}
	for _, h := range f.Hunks {
		s := side(h)
		e.hunks = append(e.hunks, s)
		e.around = append(e.around, span(s.Start-nearbyLines, s.End+nearbyLines))
		for i := s.Start; i < min(s.End, lines); i++ {
			e.before[i+1] = 1
		}
	}
	for i := range lines {
		e.before[i+1] += e.before[i]
	}
	e.around = diff.Merge(e.around, lines)
	return e
}

// in counts the changed lines from start up to end.
func (e edits) in(start, end int) int {
	last := len(e.before) - 1
	return int(e.before[min(end, last)] - e.before[min(start, last)])
}

// mention returns a reference's name with its hunk, if it is on a changed line.
func (e edits) mention(ref outline.Ref) (m mention, changed bool) {
	hunk, changed := diff.Find(e.hunks, ref.Line)
	return mention{hunk, ref.Name, ref.Dotted}, changed
}

// identity tells definitions in one file apart. Overloads share one.
type identity struct{ owner, name string }

func identify(s outline.Symbol) identity { return identity{s.Owner, s.Name} }

// weigh rates the change to each of a file's definitions, with 0 for none.
func (s side) weigh() map[identity]float64 {
	inMethods := map[string]int{}
	for _, sym := range s.symbols {
		if sym.Member && sym.Kind == outline.Func && s.family != outline.Go { // Go's methods lie outside their type
			inMethods[sym.Owner] += s.edits.in(sym.Span.Start, sym.Span.End+1)
		}
	}
	weights := map[identity]float64{}
	for _, sym := range s.symbols {
		if !reachable(sym) {
			continue
		}
		changed, weight := s.edits.in(sym.Head, sym.Span.End), 0.0
		switch {
		case sym.Kind == outline.Func && s.edits.in(sym.Head, sym.Body+1) > 0:
			weight = weightSignature
		case changed > 0 && (sym.Kind == outline.Func || sym.Kind == outline.Value && !isTable(sym)):
			weight = weightBody
		case changed > inMethods[sym.Name]:
			weight = weightType
		}
		weights[identify(sym)] = max(weights[identify(sym)], weight)
	}
	return weights
}

// isTable reports whether a value takes many lines. Its users take it as a whole, whatever it holds.
func isTable(value outline.Symbol) bool { return value.Span.End-value.Head > 3 }

// changedNames returns a query for each definition that a change edits, adds, removes or moves.
func changedNames(f *diff.File, before, after side) (queries []*query) {
	was, is := before.weigh(), after.weigh()
	editedHeads := map[identity]int{}
	for _, s := range after.symbols {
		if _, met := editedHeads[identify(s)]; reachable(s) && (!met || after.edits.in(s.Head, s.Span.End) > 0) {
			editedHeads[identify(s)] = s.Head
		}
	}
	for _, s := range distinct(after.symbols) {
		old, existed := was[identify(s)]
		weight := max(old, is[identify(s)])
		if !existed { // unchanged code reaches a new definition only through an interface
			weight = when(s.Member && f.Status != diff.Added, weightAdded)
		}
		changed := query{symbol: s, editedHead: editedHeads[identify(s)], from: after.document, weight: weight}
		queries = append(queries, changed.asCalled()...)
	}
	moved := importedByPath(before.family) && modulePath(&before.source) != modulePath(&after.source)
	for _, s := range distinct(before.symbols) {
		_, remains := is[identify(s)]
		if !remains || moved && !s.Member {
			gone := query{symbol: s, from: before.document, weight: weightRemoved, removed: true, moved: remains}
			queries = append(queries, gone.asCalled()...)
		}
	}
	return queries
}

// distinct returns the reachable symbols, with one for all the overloads of a name.
func distinct(symbols []outline.Symbol) (kept []outline.Symbol) {
	seen := map[identity]bool{}
	for _, s := range symbols {
		if reachable(s) && !seen[identify(s)] {
			seen[identify(s)] = true
			kept = append(kept, s)
		}
	}
	return kept
}

// asCalled returns the query under each name by which code calls its symbol.
func (q query) asCalled() []*query {
	q.name = q.symbol.Name
	switch {
	case q.weight == 0:
	case isConstructor(q.symbol, q.from.family) && q.symbol.Owner != "":
		byType := q
		byType.name, byType.symbol.Name = q.symbol.Owner, q.symbol.Owner
		byType.symbol.Owner, byType.symbol.Member, byType.symbol.Private = "", false, false
		if q.name == "__init__" || q.name == "__construct" { // a subclass calls these by name
			return []*query{&byType, &q}
		}
		return []*query{&byType}
	case !onlyLanguageCalls(q.symbol, q.from):
		return []*query{&q}
	}
	return nil
}

func isConstructor(s outline.Symbol, family outline.Family) bool {
	switch s.Name {
	case "constructor", "__init__", "__new__", "__construct":
		return s.Member
	case "initialize":
		return s.Member && family == outline.Ruby
	}
	return s.Member && s.Name == s.Owner && family != outline.Go
}

// onlyLanguageCalls reports whether a definition is one that no code names, such as an operator or Go's init.
func onlyLanguageCalls(s outline.Symbol, d *document) bool {
	if d.family == outline.Go && !s.Member {
		isTest := d.test && strings.HasPrefix(s.Name, "Test")
		return isTest || s.Name == "_" || s.Name == "init" || s.Name == "main"
	}
	isSpecial := strings.HasPrefix(s.Name, "__") && strings.HasSuffix(s.Name, "__")
	return isSpecial || s.Name == "_" || s.Name == "operator" || s.Name == "constructor"
}

// maxRefs is how many of a name's new uses, with different qualifiers, are followed.
const maxRefs = 4

// usedNames returns a query for the definition of each name that the new lines, or those near them, use.
func usedNames(before, after side) (queries []*query) {
	byName := map[string]*query{}
	for _, ref := range after.refs {
		if !after.mayHaveDefinition(ref) {
			continue
		}
		name := after.original(ref)
		q := byName[name]
		if q == nil {
			q = &query{aim: toDefinition, name: name, from: after.document}
			byName[name] = q
			queries = append(queries, q)
		}
		weight := max(weightMentioned, when(ref.Call, weightCalled), when(after.hasVariable(name), weightValue))
		q.weight = max(q.weight, weight*after.share(ref, before))
		q.addRef(ref)
	}
	return queries
}

func (q *query) addRef(ref outline.Ref) {
	alike := func(r outline.Ref) bool {
		return r.Qualifier == ref.Qualifier && r.Receiver == ref.Receiver && r.Call == ref.Call
	}
	if len(q.refs) < maxRefs && !slices.ContainsFunc(q.refs, alike) {
		q.refs = append(q.refs, ref)
	}
}

// mayHaveDefinition tells a name that an outline may hold from a local variable or a plain field.
func (d *document) mayHaveDefinition(ref outline.Ref) bool {
	_, imported := d.bound[ref.Name]
	_, viaImport := d.bound[ref.Qualifier]
	switch {
	case ref.Import:
		return false
	case ref.Call, ref.Receiver.Sure, imported, viaImport, isExported(ref.Name), d.family == outline.Ruby:
		return true
	}
	return !ref.Dotted && (d.family == outline.Go || len(d.defined[ref.Name]) > 0)
}

// original returns the name that a reference has in the module from which it is imported.
func (d *document) original(ref outline.Ref) string {
	if imp := d.bound[ref.Name]; !ref.Dotted && imp.Name != "" && imp.Name != "default" {
		return imp.Name
	}
	return ref.Name
}

func isExported(name string) bool {
	first, _ := utf8.DecodeRuneInString(name)
	return unicode.IsUpper(first)
}
