package related

import (
	"cmp"
	"slices"
	"strings"

	"gainsay/internal/code/diff"
	"gainsay/internal/code/outline"
)

const (
	// minOdds is the odds from which a use is shown.
	minOdds = 0.2
	// allSites is how many uses of a name are shown. Of more, a sample of fewSites is.
	allSites = 16
	fewSites = 4
	// maxCallLines is how much of a call's arguments is shown.
	maxCallLines = 8
	// wholeHolderLines is the length up to which the function round a reference may be shown whole.
	wholeHolderLines = 14
)

// site is a reference with the odds that it means a given definition.
type site struct {
	outline.Ref
	in   *document
	odds float64
}

// sites returns the likely references to a definition, likeliest first, one to a line.
func (s *search) sites(def definition, docs []*document, withImports bool) []site {
	var found []site
	for _, d := range docs {
		for _, ref := range d.refsTo(def) {
			if ref.Import && !withImports {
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
	slices.SortStableFunc(found, likeliestFirst)
	return found
}

// likeliestFirst orders sites by their odds, with a test a little behind source.
func likeliestFirst(a, b site) int {
	return cmp.Compare(b.odds-when(b.in.test, 0.1), a.odds-when(a.in.test, 0.1))
}

// refsTo returns a file's references to a definition's name, and to any name under which it imports that.
func (d *document) refsTo(def definition) []outline.Ref {
	refs := d.refs[def.Name]
	for _, imp := range d.imports {
		importsIt := imp.Name == def.Name || imp.Name == "default" && def.in.exported == def.Name
		if importsIt && imp.As != def.Name && !def.Member {
			refs = append(slices.Clip(refs), d.refs[imp.As]...)
		}
	}
	return refs
}

// offerUses offers the callers and other uses of a changed or removed definition.
func (s *search) offerUses(p *packer, l lead, docs []*document) {
	sites := s.sites(definition{l.symbol, l.from, l.rivals, l.spread}, docs, l.removed)
	limit, decay := allSites, 0.06
	if l.isSampled(sites) {
		limit, decay = fewSites, 0.4
		sites = spreadOut(sites)
	}
	sites = slices.DeleteFunc(sites, func(at site) bool {
		// The users of a moved file that import it from its new place match only by name.
		return p.inDiff(at.in, at.Line) || l.moved && at.odds < certain
	})
	seenTest := false
	for rank, at := range sites[:min(len(sites), limit)] {
		c := around(at)
		c.why, c.query = l.why(at), l.query
		c.score = l.weight * at.odds / (1 + decay*float64(rank))
		c.wideWorth *= at.odds
		if at.in.test {
			c.score *= 0.6
			c.wideWorth = 0
			if seenTest { // one test shows how it is called; of the others, the line is enough
				c.narrow = []diff.Span{span(at.Line, at.Line+1)}
			}
			seenTest = true
		}
		if at.Call && !l.removed {
			c.calls = []Call{{at.Line, l.serves, l.symbol.Head}}
		}
		p.offer(c)
	}
}

// isSampled reports whether a few uses stand for all: those of a type, or of a much-called function whose signature stays.
func (l lead) isSampled(sites []site) bool {
	if l.removed || l.symbol.Kind == outline.Value {
		return false
	}
	sureCalls := 0
	for _, at := range sites {
		if at.Call && at.odds >= certain {
			sureCalls++
		}
	}
	return l.symbol.Kind == outline.Type || sureCalls > allSites && l.weight < weightSignature
}

// spreadOut moves the third and later sites of each file to the end.
func spreadOut(sites []site) []site {
	var first, later []site
	count := map[*document]int{}
	for _, at := range sites {
		count[at.in]++
		if count[at.in] <= 2 {
			first = append(first, at)
		} else {
			later = append(later, at)
		}
	}
	return append(first, later...)
}

func (q *query) why(at site) string {
	name := qualified(q.symbol)
	if q.private {
		name = at.Name
	}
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

// around returns the lines round a reference, under the head of the function that holds it.
func around(at site) piece {
	bounds := span(0, at.in.lines())
	var head diff.Span
	if holder, ok := holderOf(at.in.symbols, at.Line); ok {
		bounds = span(min(holder.Head, at.Line), holder.Span.End)
		head = span(holder.Head, holder.Head+1)
	}
	end := min(at.Last+1, at.Line+maxCallLines)
	wide := span(max(at.Line-2, bounds.Start), min(end+3, bounds.End))
	if head.Len() > 0 && bounds.Len() <= wholeHolderLines {
		wide = bounds
	}
	return piece{
		in:          at.in,
		line:        at.Line,
		narrow:      []diff.Span{head, span(at.Line, min(end, at.Line+3))},
		wide:        []diff.Span{head, wide},
		narrowWorth: 1,
		wideWorth:   0.6,
	}
}

// holderOf returns the definition that says most about a line: the outermost
// function or the innermost test case, rather than a callback inside it.
func holderOf(symbols []outline.Symbol, line int) (outline.Symbol, bool) {
	var around []outline.Symbol
	for _, s := range symbols {
		if s.Span.Has(line) && (!s.Local || s.Kind == outline.Block) {
			around = append(around, s)
		}
	}
	return outline.Enclosing(around, line)
}
