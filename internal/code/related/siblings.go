package related

import (
	"math"
	"slices"
	"strings"

	"gainsay/internal/code/outline"
)

// Siblings are code that may have needed the same change.
const (
	// maxNamesakes is the most other definitions that a name may have for them to count as siblings.
	maxNamesakes = 5
	// minTwinBytes is the length from which a line is unlikely to be repeated by chance.
	minTwinBytes = 20
	// maxRewriteLines is the size of the largest hunk whose old lines are looked for.
	maxRewriteLines = 12
	// maxTwins is the most copies that a line may have and still be no idiom.
	maxTwins = 4
)

// offerNamesakes offers the other versions of an edited function: the same
// method of a related type, or the same function for another platform.
func offerNamesakes(p *packer, l lead, docs []*document) {
	edited := l.symbol.Kind == outline.Func && l.weight >= weightBody && !l.removed
	if !edited || l.from.test || l.rivals > maxNamesakes || isBuiltIn(l.name) {
		return
	}
	for _, d := range docs {
		for _, other := range d.defined[l.name] {
			if l.isSibling(d, other) && !p.inDiff(d, other.Head) {
				c := body(d, other)
				c.why, c.query = "namesake of "+qualified(l.symbol), l.query
				c.score = l.weight * 0.4 * (0.5 + 0.5*nearness(d.dir, l.from.dir))
				p.offer(c)
			}
		}
	}
}

func (q *query) isSibling(d *document, other outline.Symbol) bool {
	switch {
	case d.test || other.Kind != outline.Func || other.Member != q.symbol.Member || !reachable(other):
		return false
	case other.Abstract && q.weight < weightSignature: // a declaration has to follow only a new signature
		return false
	case d.Path == q.from.Path && other.Owner == q.symbol.Owner:
		return other.Head != q.editedHead
	case d.family == outline.Go || d.family == outline.C || d.family == outline.Rust: // their types name no bases
		return d.dir == q.from.dir && !other.Private
	}
	own := definition{Symbol: q.symbol, in: q.from}.lineage()
	return slices.ContainsFunc(definition{Symbol: other, in: d}.lineage(), func(name string) bool {
		// Two types that only share a name are not kin.
		return slices.Contains(own, name) && isExported(name) && (name != other.Owner || name != q.symbol.Owner)
	})
}

// neighbours returns a query for the definition before each new one. What lists the one may need to list the other.
func neighbours(before, after side) (queries []*query) {
	existed := map[identity]bool{}
	for _, s := range before.symbols {
		existed[identify(s)] = true
	}
	// kin holds the latest old definition of each kind and owner that has no new one after it yet.
	type class struct {
		kind  outline.Kind
		owner string
	}
	kin := map[class]outline.Symbol{}
	for _, s := range distinct(after.symbols) {
		c := class{s.Kind, s.Owner}
		if existed[identify(s)] {
			kin[c] = s
		} else if old, ok := kin[c]; ok {
			queries = append(queries, &query{
				aim:    toLists,
				name:   old.Name,
				weight: weightListed,
				from:   after.document,
				symbol: old,
				added:  s.Name,
			})
			delete(kin, c)
		}
	}
	return queries
}

// offerLists offers the places that list a new definition's neighbour, in files that do not know the new one.
func (s *search) offerLists(p *packer, l lead, docs []*document) {
	sites := slices.DeleteFunc(s.sites(definition{l.symbol, l.from, l.rivals, l.spread}, docs, true), func(at site) bool {
		knowsIt := at.in.Path != l.from.Path && s.mentions(at.in.file, l.added)
		return knowsIt || !at.isListed() || p.isShown(at.in, at.Line)
	})
	for rank, at := range sites[:min(len(sites), fewSites)] {
		c := around(at)
		c.why, c.query = "lists "+l.name+", beside which this change adds "+l.added, l.query
		c.score = l.weight * at.odds / (1 + 0.3*float64(rank))
		c.narrowWorth, c.wideWorth = 0, 1.5
		p.offer(c)
	}
}

// isListed reports whether a reference is an entry of a table, a case of a switch, or passed on by a package's index.
func (at site) isListed() bool {
	if at.Import {
		return at.in.family != outline.Go && modulePath(&at.in.source) == at.in.dir
	}
	return at.Listed
}

// rewrite says where a line is rewritten, and how much a copy of it matters.
type rewrite struct {
	path   string
	weight float64
}

// replacedLines returns the distinctive lines of code that a change rewrites, without their indentation.
// A line that is added again is only moved, unless a small hunk wraps it, as in a new condition.
func replacedLines(files []Changed) map[string]rewrite {
	added := map[string]bool{}
	for _, f := range files {
		for _, h := range f.Hunks {
			for _, line := range f.New[h.New.Start:h.New.End] {
				added[strings.TrimSpace(line)] = true
			}
		}
	}
	lines := map[string]rewrite{}
	for _, f := range files {
		for _, h := range f.Hunks {
			if !h.Replaces() || h.Old.Len() > maxRewriteLines {
				continue
			}
			for _, line := range f.Old[h.Old.Start:h.Old.End] {
				line = strings.TrimSpace(line)
				if isDistinctive(line) && (!added[line] || h.Old.Len() == 1) {
					lines[line] = rewrite{f.Path, weightTwin / math.Sqrt(float64(h.Old.Len()))}
				}
			}
		}
	}
	return lines
}

func isDistinctive(line string) bool {
	isComment := strings.IndexAny(line, "/*#") == 0
	return len(line) >= minTwinBytes && !isComment && strings.ContainsAny(line, "(=")
}

// offerTwins offers the lines that still read as a rewritten line did, in the files that were read for other reasons.
func offerTwins(p *packer, files []int32, docs []*document, replaced map[string]rewrite) {
	copies := map[string]int{}
	for _, file := range files {
		for _, t := range docs[file].twins {
			if !p.inDiff(docs[file], t.line) {
				copies[t.text]++
			}
		}
	}
	for _, file := range files {
		d := docs[file]
		for _, t := range d.twins {
			if copies[t.text] <= maxTwins && !d.test && !p.inDiff(d, t.line) {
				c := around(site{Ref: outline.Ref{Line: t.line, Last: t.line}, in: d})
				c.why, c.query = "still has a line that this change rewrites elsewhere", &query{serves: replaced[t.text].path}
				c.score = replaced[t.text].weight / (1 + 0.3*float64(copies[t.text]-1))
				p.offer(c)
			}
		}
	}
}
