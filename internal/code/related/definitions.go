package related

import (
	"cmp"
	"slices"

	"gainsay/internal/code/diff"
	"gainsay/internal/code/outline"
)

const (
	// A wrong definition misleads more than a wrong use, so it takes better odds, and a member's better still.
	minDefinitionOdds = 0.39
	minMemberOdds     = 0.59
	// A function up to wholeLines long is shown whole. Of a longer one, and of any other definition, startLines are.
	wholeLines = 60
	startLines = 30
	docLines   = 4
)

// offerDefinitions offers the one or two definitions that a query's references most likely mean.
func (s *search) offerDefinitions(p *packer, l lead, docs []*document) {
	if isBuiltIn(l.name) {
		l.spread = widespread
	}
	var found []piece
	for _, d := range docs {
		for _, symbol := range d.defined[l.name] {
			if c, ok := s.definitionPiece(l, definition{symbol, d, l.rivals, l.spread}); ok {
				found = append(found, c)
			}
		}
	}
	slices.SortStableFunc(found, func(a, b piece) int { return cmp.Compare(b.score, a.score) })
	for rank, c := range found[:min(len(found), 2)] {
		if p.inDiff(c.in, c.line) { // a large change may have it in another part, where its signature is of use
			c.narrowWorth, c.wideWorth = 0.5, 0
		}
		if c.score >= 0.95*found[0].score {
			c.score /= float64(1 + rank)
			p.offer(c)
		}
	}
}

func (s *search) definitionPiece(l lead, def definition) (piece, bool) {
	odds := 0.0
	for _, ref := range l.refs {
		odds = max(odds, s.link(l.from, ref, def))
	}
	if !reachable(def.Symbol) || odds < minDefinitionOdds || def.Member && odds < minMemberOdds {
		return piece{}, false
	}
	c := body(def.in, def.Symbol)
	c.why, c.query = "definition of "+qualified(def.Symbol), l.query
	if odds < certain {
		c.why = "possible " + c.why
	}
	// What much of the repository uses is seldom misused, and a body says more than a prototype.
	c.score = l.weight * odds / (1 + float64(min(def.spread, widespread))/20) * (1 - when(def.Abstract, 0.3))
	return c, true
}

// body returns a definition, or the start of a long one. Its narrow size is the signature.
func body(d *document, s outline.Symbol) piece {
	end := s.Span.End
	if s.Kind != outline.Func || end-s.Head > wholeLines {
		end = min(end, s.Head+startLines)
	}
	c := piece{
		in:        d,
		line:      s.Head,
		narrow:    []diff.Span{span(s.Head, min(s.Body+1, end))},
		wide:      []diff.Span{span(max(s.Span.Start, s.Head-docLines), end)},
		wideWorth: 1.5,
	}
	if s.Kind == outline.Func {
		c.wideWorth += float64(min(end-s.Head, startLines)) / 20 // the more logic, the less a name tells
	}
	return c
}
