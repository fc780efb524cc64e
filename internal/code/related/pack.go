package related

import (
	"cmp"
	"math"
	"slices"

	"gainsay/internal/code/diff"
)

const (
	// maxLineBytes keeps minified code and embedded data out of excerpts.
	maxLineBytes = 500
	// A prompt puts marginBytes before each line, and about headingBytes before the lines of each file.
	marginBytes  = 5
	headingBytes = 60
	// minWorth is the worth below which lines are left out even if there is room for them.
	minWorth = 0.2
	// attentionBytes is what one more excerpt costs the reader, beyond its size.
	attentionBytes = 150
)

// piece is a stretch of a file on offer, in two sizes.
type piece struct {
	in *document
	// line is what the piece is about. It lies in both sizes.
	line         int
	narrow, wide []diff.Span
	// score rates the piece. The worth of each size is a multiple of it.
	score                  float64
	narrowWorth, wideWorth float64

	query *query
	why   string
	calls []Call
}

func span(start, end int) diff.Span { return diff.Span{Start: start, End: end} }

// packer spends a budget on the pieces that are worth most for their size.
type packer struct {
	budget  int
	changed map[string]Changed
	pieces  []piece
	// paid marks the lines that the budget has paid for.
	paid map[*document][]bool
}

func newPacker(files []Changed, budget int) *packer {
	p := &packer{budget: budget, changed: map[string]Changed{}, paid: map[*document][]bool{}}
	for _, f := range files {
		p.changed[f.Path] = f
	}
	return p
}

// inDiff reports whether a line is a changed one.
func (p *packer) inDiff(d *document, line int) bool {
	f, ok := p.changed[d.Path]
	if !ok {
		return false
	}
	i, _ := slices.BinarySearchFunc(f.Hunks, line+1, func(h diff.Hunk, end int) int { return cmp.Compare(h.New.End, end) })
	return i < len(f.Hunks) && f.Hunks[i].New.Has(line)
}

// isShown reports whether the reviewer sees a line with the change anyway.
func (p *packer) isShown(d *document, line int) bool {
	return diff.Covers(p.changed[d.Path].Shown, line)
}

func (p *packer) offer(c piece) {
	if c.line < c.in.lines() && c.in.width(c.line) <= maxLineBytes {
		p.pieces = append(p.pieces, c)
	}
}

// price returns the lines of some spans that can be shown, and the bytes that they would add to the prompt.
func (p *packer) price(d *document, spans []diff.Span) (lines []diff.Span, cost int) {
	paid := p.paid[d]
	for _, s := range diff.Merge(spans, d.lines()) {
		for i := s.Start; i < s.End; i++ {
			if d.width(i) > maxLineBytes {
				continue
			}
			lines = append(lines, span(i, i+1))
			if (paid == nil || !paid[i]) && !p.isShown(d, i) {
				cost += d.width(i) + marginBytes
			}
		}
	}
	if paid == nil && cost > 0 {
		cost += len(d.Path) + headingBytes
	}
	return lines, cost
}

// take returns the lines of some spans, if the budget can pay for them.
func (p *packer) take(d *document, spans []diff.Span) []diff.Span {
	lines, cost := p.price(d, spans)
	if cost > p.budget {
		return nil
	}
	if cost > 0 {
		p.budget -= cost
		if p.paid[d] == nil {
			p.paid[d] = make([]bool, d.lines())
		}
		for _, line := range lines {
			p.paid[d][line.Start] = true
		}
	}
	return lines
}

// bid is one size of one piece.
type bid struct {
	piece    int
	spans    []diff.Span
	priority float64
}

// bids returns the sizes that are worth showing, best value first. Size counts by its
// root, or scraps of little worth would crowd out every function's body.
func (p *packer) bids() []bid {
	var bids []bid
	for i, c := range p.pieces {
		add := func(spans []diff.Span, worth float64) {
			if worth >= minWorth {
				_, cost := p.price(c.in, spans)
				bids = append(bids, bid{i, spans, worth / math.Sqrt(float64(cost+attentionBytes))})
			}
		}
		add(c.narrow, c.score*c.narrowWorth)
		add(c.wide, c.score*c.wideWorth)
	}
	slices.SortStableFunc(bids, func(a, b bid) int { return cmp.Compare(b.priority, a.priority) })
	return bids
}

// pack returns an excerpt for each piece that the budget pays for, best first.
func (p *packer) pack() []Excerpt {
	slices.SortStableFunc(p.pieces, func(a, b piece) int { return cmp.Compare(b.score, a.score) })
	lines := make([][]diff.Span, len(p.pieces))
	for _, b := range p.bids() {
		lines[b.piece] = append(lines[b.piece], p.take(p.pieces[b.piece].in, b.spans)...)
	}
	var excerpts []Excerpt
	for i, c := range p.pieces {
		if len(lines[i]) > 0 {
			excerpts = append(excerpts, c.excerpt(lines[i]))
		}
	}
	return excerpts
}

func (c piece) excerpt(lines []diff.Span) Excerpt {
	return Excerpt{
		Path:  c.in.Path,
		ID:    c.in.id,
		Spans: diff.Merge(lines, c.in.lines()),
		Name:  c.query.name,
		Why:   c.why,
		For:   c.query.serves,
		Calls: c.calls,
	}
}
