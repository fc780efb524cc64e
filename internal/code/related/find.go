package related

import (
	"cmp"
	"context"
	"slices"

	"gainsay/internal/code/outline"
	"gainsay/internal/code/related/index"
)

const (
	// usersRead, definersRead and listsRead are how many files are read for one name.
	usersRead    = 24
	definersRead = 3
	listsRead    = 8
	// contestedRead replaces usersRead if that covers every file that calls the name,
	// and for a method that other types have too. Most such calls may be of a namesake.
	contestedRead = 96
	// bytesPerFile is how much of a large budget earns one more file. An excerpt takes at least twice that.
	bytesPerFile = 100
)

// lead is a query with the files that may answer it, best first.
type lead struct {
	*query
	files []candidate
	// rivals counts the other files that define the name, and spread those that hold it.
	rivals, spread int
}

type candidate struct {
	file  int32
	score float64
}

func bestFirst(a, b candidate) int { return cmp.Compare(b.score, a.score) }

// find ranks files by the index, reads the best of them, and packs what they offer.
func (s *search) find(ctx context.Context, files []Changed, queries []*query, budget int) ([]Excerpt, error) {
	if slices.ContainsFunc(queries, func(q *query) bool { return q.from.family == outline.Go }) {
		if err := s.readModules(ctx); err != nil {
			return nil, err
		}
	}
	if err := s.learn(ctx, inAny(queries)); err != nil {
		return nil, err
	}
	want := interest{defined: map[string]bool{}, used: map[string]bool{}, lines: replacedLines(files)}
	leads := make([]lead, len(queries))
	for i, q := range queries {
		s.place(q.from)
		leads[i] = s.follow(q)
		want.defined[q.name] = true
		want.used[q.name] = want.used[q.name] || q.aim != toDefinition
	}
	chosen := choose(leads, max(reach, budget/bytesPerFile))
	docs, err := s.load(ctx, chosen, toRank, want)
	if err != nil {
		return nil, err
	}
	p := newPacker(files, budget)
	for _, l := range leads {
		s.offer(p, l, docs)
	}
	offerTwins(p, chosen, docs, want.lines)
	return p.pack(), nil
}

// place ties one side of a changed file to the snapshot.
func (s *search) place(d *document) {
	d.importPath = s.modules.importPath(&d.source)
	d.file = s.index.Number(d.Path)
	if d.file >= 0 && !s.allows(d.file) {
		d.file = -1
	}
}

func (s *search) offer(p *packer, l lead, docs []*document) {
	var read []*document
	for _, c := range l.files {
		if docs[c.file] != nil {
			read = append(read, docs[c.file])
		}
	}
	switch l.aim {
	case toDefinition:
		s.offerDefinitions(p, l, read)
	case toData:
		offerData(p, l, read)
	case toLists:
		s.offerLists(p, l, read)
	case toUses:
		s.offerUses(p, l, read)
		offerNamesakes(p, l, read)
	}
}

// follow ranks the files that hold a query's name, by what the index alone can tell.
func (s *search) follow(q *query) lead {
	l := lead{query: q}
	module := moduleName(modulePath(&q.from.source), q.from.family)
	holds := q.area.test()
	inArea := func(hit index.Hit) bool { return holds(s.source(hit.File)) && s.allows(hit.File) }
	var hits []index.Hit
	if onlyDefinersMatter := q.aim == toDefinition || q.aim == toData; onlyDefinersMatter && s.isWidespread(q.name, inArea) {
		hits, l.spread = s.definers(q.name), widespread
	} else {
		hits = s.lookup(q.name)
	}
	callers := 0
	for _, hit := range hits {
		if !inArea(hit) {
			continue
		}
		l.spread++
		defines := hit.Flags&index.Defines != 0
		if defines {
			l.rivals++
		}
		if !q.mayLieIn(s.source(hit.File), defines) {
			continue
		}
		if hit.Flags&q.calls() != 0 {
			callers++
		}
		l.files = append(l.files, candidate{hit.File, s.promise(q, hit, module)})
	}
	if !q.removed {
		l.rivals = max(l.rivals-1, 0)
	}
	if q.aim == toUses && q.from.exported == q.name {
		s.addImporters(&l, module)
	}
	slices.SortStableFunc(l.files, bestFirst)
	l.files = l.files[:min(len(l.files), l.filesToRead(callers))]
	return l
}

// isWidespread reports whether many of the files that count hold a name. It does not look at them all.
func (s *search) isWidespread(name string, counts func(index.Hit) bool) bool {
	n := 0
	for hit := range s.index.Holders(name) {
		if counts(hit) {
			n++
		}
		if n == widespread {
			return true
		}
	}
	return false
}

// mayLieIn reports whether a file that holds the query's name can answer it.
func (q *query) mayLieIn(src *source, defines bool) bool {
	switch q.aim {
	case toDefinition:
		return defines
	case toData, toLists:
		return !src.isTest()
	}
	// C#'s partial classes share what is private, and so do C's headers.
	return !q.symbol.Private || stem(src.Path) == stem(q.from.Path) || q.from.family == outline.C
}

// promise rates how likely a file is to answer a query. module is the name by which the query's own file is imported.
func (s *search) promise(q *query, hit index.Hit, module string) float64 {
	src, own := s.source(hit.File), hit.File == q.from.file
	score := nearness(src.dir, q.from.dir) + when(own, 2)
	switch q.aim {
	case toDefinition:
		score += 2*q.from.importOf(src, "") + q.namedBy(src)
		score += when(s.owns(hit.File, q), 2)
		score -= when(src.isTest() && !q.from.test, 2)
	case toLists:
		score += when(hit.Flags == 0, 1) + when(s.mentions(hit.File, module), 1) // a list neither calls nor defines
	case toUses:
		score += when(hit.Flags&q.calls() != 0, 1.5)
		score += when(s.mentions(hit.File, q.symbol.Owner), 1) + when(s.mentions(hit.File, module), 1)
		score -= when(hit.Flags&index.Defines != 0 && !own, 0.7)
	}
	return score
}

// filesToRead returns how many of a lead's files are worth reading, given how many of them call its name.
func (l lead) filesToRead(callers int) int {
	contested := l.symbol.Member && l.rivals > 0
	switch {
	case l.aim == toDefinition:
		return definersRead
	case l.aim == toLists:
		return listsRead
	case l.aim == toData && l.spread > commonData:
		return 0
	case l.aim == toUses && (contested || callers <= contestedRead):
		return min(max(usersRead, callers+1+l.rivals), contestedRead) // with the files that define it
	}
	return usersRead
}

// calls returns the flags of a file that may call a query's symbol.
func (q *query) calls() index.Flags {
	switch family := q.from.family; {
	case family != outline.Go && family != outline.JavaScript && family != outline.Python:
		return index.Calls | index.CallsMember
	case q.symbol.Member:
		return index.CallsMember
	}
	return index.Calls
}

// namedBy rates a file by the imports that bind a query's name or its qualifiers.
func (q *query) namedBy(src *source) (best float64) {
	for _, ref := range q.refs {
		if imp, ok := q.from.bound[cmp.Or(ref.Qualifier, ref.Name)]; ok {
			best = max(best, 2*leadsTo(&q.from.source, imp.Module, src))
		}
		best = max(best, when(resembles(ref.Qualifier, stem(src.Path)), 1))
	}
	return best
}

// owns reports whether a file gives a query's name to the type of one of its receivers.
func (s *search) owns(file int32, q *query) bool {
	return slices.ContainsFunc(q.refs, func(ref outline.Ref) bool {
		return ref.Dotted && s.mentions(file, memberKey(cmp.Or(ref.Receiver.Name, ref.Qualifier), q.name, false))
	})
}

// addImporters adds the files that may import a default export under a name of their own.
func (s *search) addImporters(l *lead, module string) {
	for _, hit := range s.lookup(module) {
		src := s.source(hit.File)
		if l.area.holds(src) && !s.mentions(hit.File, l.name) && s.allows(hit.File) {
			l.files = append(l.files, candidate{hit.File, 1 + nearness(src.dir, l.from.dir)})
		}
	}
}

// choose returns the files to read: those that promise most, over all leads.
func choose(leads []lead, limit int) []int32 {
	var all []candidate
	for _, l := range leads {
		for rank, c := range l.files {
			all = append(all, candidate{c.file, l.weight / (1 + 0.25*float64(rank))})
		}
	}
	slices.SortStableFunc(all, bestFirst)
	var files []int32
	seen := map[int32]bool{}
	for _, c := range all {
		if !seen[c.file] && len(files) < limit {
			seen[c.file] = true
			files = append(files, c.file)
		}
	}
	return files
}
