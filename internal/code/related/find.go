package related

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"gainsay/internal/code/diff"
	"gainsay/internal/code/outline"
	"gainsay/internal/code/related/index"
)

const (
	// usersRead and definersRead are how many files are read for one name.
	usersRead = 24
	// contestedRead replaces usersRead if that covers every file that calls the name,
	// and for a method that other types have too. Most such calls may be of a namesake.
	contestedRead = 96
	definersRead  = 3
	// A use is shown from minOdds. A wrong definition misleads more, so it takes more.
	minOdds           = 0.2
	minDefinitionOdds = 0.39
	// certain is the odds of a link that an import or a scope proves.
	certain = 0.95
)

// lead is a query with the files that may answer it, best first.
type lead struct {
	*query
	files          []candidate
	rivals, spread int
}

type candidate struct {
	file  int32
	score float64
}

func bestFirst(a, b candidate) int { return cmp.Compare(b.score, a.score) }

func (s *search) find(ctx context.Context, files []*diff.File, queries []*query, budget int) ([]Excerpt, error) {
	if err := s.learn(ctx, inAny(queries)); err != nil {
		return nil, err
	}
	changed, shown, whole := map[int32]*diff.File{}, map[int32]bool{}, Whole(files)
	for _, f := range files {
		n := s.number(f.Path)
		changed[n], shown[n] = f, whole[f.Path]
	}
	leads := make([]lead, len(queries))
	defined, used := map[string]bool{}, map[string]bool{}
	for i, q := range queries {
		if q.from.file = s.number(q.from.Path); q.from.file >= 0 && !s.allows(q.from.file) {
			q.from.file = -1
		}
		leads[i] = s.follow(q)
		defined[q.name] = true
		used[q.name] = used[q.name] || q.refs == nil
	}
	docs, err := s.load(ctx, choose(leads, shown, reach(budget)+min(3*len(files), 300)),
		func(name string) bool { return defined[name] }, func(name string) bool { return used[name] })
	if err != nil {
		return nil, err
	}
	p := packer{budget: budget, changed: changed, whole: shown}
	for _, l := range leads {
		var read []*document
		for _, c := range l.files {
			if docs[c.file] != nil {
				read = append(read, docs[c.file])
			}
		}
		if l.refs != nil {
			s.offerDefinitions(&p, l, read)
		} else {
			s.offerUses(&p, l, read)
			offerNamedTests(&p, l, read)
		}
	}
	return p.pack(), nil
}

// inAny returns a test for lying in the area of some query. Files come in order
// of path, so one answer serves a run of them.
func inAny(queries []*query) func(*source) bool {
	areas := map[area]bool{}
	for _, q := range queries {
		areas[q.area] = true
	}
	var last source
	var answer bool
	return func(src *source) bool {
		if src.dir != last.dir || src.family != last.family {
			last, answer = *src, false
			for a := range areas {
				answer = answer || a.holds(src)
			}
		}
		return answer
	}
}

// follow ranks the files that hold a query's name, by what the index alone can tell.
func (s *search) follow(q *query) lead {
	l, limit := lead{query: q}, usersRead
	if q.refs != nil {
		limit = definersRead
	}
	module := moduleName(modulePath(&q.from.source), q.from.family)
	holds := inAny([]*query{q})
	calls, callers := q.calls(), 0
	for _, hit := range s.lookup(q.name) {
		src, defines := &s.sources[hit.File], hit.Flags&index.Defines != 0
		if !holds(src) || q.refs != nil && !defines && l.spread >= widespread || !s.allows(hit.File) {
			continue
		}
		l.spread++
		l.rivals += int(when(defines, 1))
		own := hit.File == q.from.file
		score := nearness(src.dir, q.from.dir) + when(own, 2)
		switch {
		case q.refs != nil && !defines, q.symbol.Private && !own && stem(src.Path) != stem(q.from.Path) && q.from.family != outline.C:
			continue
		case q.refs != nil:
			score += 2*q.from.importOf(src, "") + q.namedBy(src) + when(s.owns(hit.File, q), 2) - when(isTest(src.Path) && !q.from.test, 2)
		default:
			callers += int(when(hit.Flags&calls != 0, 1))
			score += when(hit.Flags&calls != 0, 1.5) + when(s.mentions(hit.File, q.symbol.Owner), 1) +
				when(s.mentions(hit.File, module), 1) - when(defines && !own, 0.7)
		}
		l.files = append(l.files, candidate{hit.File, score})
	}
	if !q.removed {
		l.rivals = max(l.rivals-1, 0)
	}
	if q.refs == nil && q.from.exported == q.name {
		s.addImporters(&l, module)
	}
	if q.symbol.Member && l.rivals > 0 || q.refs == nil && callers <= contestedRead {
		limit = min(max(limit, callers+1+l.rivals), contestedRead) // with the files that define it
	}
	slices.SortStableFunc(l.files, bestFirst)
	l.files = l.files[:min(len(l.files), limit)]
	return l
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
		if src := &s.sources[hit.File]; l.area.holds(src) && !s.mentions(hit.File, l.name) && s.allows(hit.File) {
			l.files = append(l.files, candidate{hit.File, 1 + nearness(src.dir, l.from.dir)})
		}
	}
}

// choose returns the files to read: those that promise most, over all leads.
func choose(leads []lead, whole map[int32]bool, limit int) []int32 {
	var all []candidate
	for _, l := range leads {
		for rank, c := range l.files {
			all = append(all, candidate{c.file, l.weight * discount(whole[c.file]) / (1 + 0.25*float64(rank))})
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

// discount lowers the worth of a file's lines if the prompt is likely to hold them anyway.
func discount(whole bool) float64 {
	if whole {
		return 0.01
	}
	return 1
}

// site is a reference with the odds that it means a given definition.
type site struct {
	outline.Ref
	in   *document
	odds float64
}

// maxSitesInFile bounds the work that one name causes in one file.
const maxSitesInFile = 200

// sites returns the likely references to a definition, likeliest first, one to a line.
func (s *search) sites(def definition, docs []*document, imports bool) []site {
	var found []site
	for _, d := range docs {
		refs := d.refs[def.Name]
		for _, imp := range d.imports {
			if imp.As != def.Name && !def.Member && (imp.Name == def.Name || imp.Name == "default" && def.in.exported == def.Name) {
				refs = append(slices.Clip(refs), d.refs[imp.As]...)
			}
		}
		for _, ref := range refs {
			if ref.Import && !imports {
				continue
			}
			odds := s.link(d, ref, def)
			if last := len(found) - 1; last >= 0 && found[last].in == d && found[last].Line == ref.Line {
				found[last].odds = max(found[last].odds, odds)
			} else if odds >= minOdds {
				found = append(found, site{ref, d, odds})
			}
		}
	}
	slices.SortStableFunc(found, func(a, b site) int {
		return cmp.Compare(b.odds-when(b.in.test, 0.1), a.odds-when(a.in.test, 0.1))
	})
	return found
}

const (
	// allSites is how many uses of a name are shown in full. Of more, a sample of fewSites is.
	allSites = 16
	fewSites = 5
)

func (s *search) offerUses(p *packer, l lead, docs []*document) {
	sites := s.sites(definition{l.symbol, l.from, l.rivals, l.spread}, docs, l.removed)
	sure := 0
	for _, at := range sites {
		sure += int(when(at.odds >= certain && at.Call, 1))
	}
	limit, decay := allSites, 0.06
	if sure > allSites && l.weight < weightSignature || l.symbol.Kind != outline.Func && !l.removed {
		limit, decay = fewSites, 0.4
		sites = spreadOut(sites)
	}
	rank := 0
	for _, at := range sites {
		if rank == limit {
			break
		}
		if p.inDiff(at.in, at.Line) {
			continue
		}
		c := around(at, l.why(at), l.serves, l.weight*at.odds*(1-when(at.in.test, 0.2))/(1+decay*float64(rank)))
		if at.Call && !l.removed {
			c.calls = []Call{{at.Line, l.serves, l.symbol.Head}}
		}
		p.offer(c)
		rank += int(discount(p.whole[at.in.file]))
	}
}

// spreadOut moves the third and later sites of each file to the end.
func spreadOut(sites []site) []site {
	var first, later []site
	count := map[*document]int{}
	for _, at := range sites {
		if count[at.in]++; count[at.in] <= 2 {
			first = append(first, at)
		} else {
			later = append(later, at)
		}
	}
	return append(first, later...)
}

func (q *query) why(at site) string {
	name := qualified(q.symbol)
	switch {
	case q.removed:
		return "possible use of " + name + ", which this change removes, moves or renames"
	case at.in.test:
		return "test that may use " + name
	case at.Call:
		return "possible caller of " + name
	}
	return "possible use of " + name
}

func qualified(s outline.Symbol) string { return strings.TrimPrefix(s.Owner+"."+s.Name, ".") }

// offerNamedTests offers the start of a test that is named after a changed
// function, which shows what is expected of it better than the call alone.
func offerNamedTests(p *packer, l lead, docs []*document) {
	name := fold(l.name)
	if l.symbol.Kind != outline.Func || l.weight < weightBody || l.from.test || len(name) < 4 {
		return
	}
	for _, d := range docs {
		if !d.test || testedName(stem(d.Path)) != stem(l.from.Path) {
			continue
		}
		for _, test := range d.symbols {
			if test.Kind != outline.Value && test.Name != l.name && strings.Contains(fold(test.Name), name) && !p.inDiff(d, test.Head) {
				p.offer(start(d, test, "test that may use "+qualified(l.symbol), l.serves, 0.15*l.weight))
				return
			}
		}
	}
}

// offerDefinitions offers the one or two definitions that a query's references most likely mean.
func (s *search) offerDefinitions(p *packer, l lead, docs []*document) {
	if isBuiltIn(l.name) {
		l.spread = widespread
	}
	var found []piece
	for _, d := range docs {
		for _, symbol := range d.defined[l.name] {
			odds := 0.0
			for _, ref := range l.refs {
				odds = max(odds, s.link(l.from, ref, definition{symbol, d, l.rivals, l.spread}))
			}
			if reachable(symbol) && odds >= minDefinitionOdds+when(symbol.Member, 0.2) {
				why := "definition of " + qualified(symbol)
				if odds < certain {
					why = "possible " + why
				}
				found = append(found, start(d, symbol, why, l.serves, max(l.weight, when(symbol.Member && odds >= likely, weightMember*(1-when(l.from.test, 0.5))))*odds))
			}
		}
	}
	slices.SortStableFunc(found, func(a, b piece) int { return cmp.Compare(b.score, a.score) })
	for rank, def := range found[:min(len(found), 2)] {
		if def.score >= 0.95*found[0].score && !p.inDiff(def.in, def.line) {
			def.score /= float64(1 + rank)
			p.offer(def)
		}
	}
}
