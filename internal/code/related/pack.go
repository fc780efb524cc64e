package related

import (
	"cmp"
	"slices"
	"strings"

	"gainsay/internal/code/diff"
	"gainsay/internal/code/outline"
)

const (
	// maxLineBytes keeps minified code and embedded data out of excerpts.
	maxLineBytes = 500
	// maxCallLines is how much of a call's arguments is shown.
	maxCallLines = 8
	// A definition up to wholeLines long is shown whole. Of a longer one, startLines follow the signature.
	wholeLines = 20
	startLines = 8
	docLines   = 6
)

// piece is a stretch of a file on offer, in two sizes.
type piece struct {
	in *document
	// line is what the piece is about. It lies in both sizes.
	line         int
	narrow, wide []diff.Span
	why, serves  string
	score        float64
	defines      bool
	calls        []Call
}

func span(start, end int) diff.Span { return diff.Span{Start: start, End: end} }

// around returns the lines round a reference, under the head of the function that holds it.
func around(at site, why, serves string, score float64) piece {
	bounds := span(0, at.in.lines())
	holder, ok := holderOf(at.in.symbols, at.Line)
	var head diff.Span
	if ok {
		bounds, head = span(min(holder.Head, at.Line), holder.Span.End), span(holder.Head, holder.Head+1)
	}
	end := min(at.Last+1, at.Line+maxCallLines)
	return piece{
		in: at.in, line: at.Line, why: why, serves: serves, score: score,
		narrow: []diff.Span{head, span(at.Line, min(end+1, at.Line+3, bounds.End))},
		wide:   []diff.Span{head, span(max(at.Line-2, bounds.Start), min(end+3, bounds.End))},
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

// start returns a definition, or the start of a long one.
func start(d *document, s outline.Symbol, why, serves string, score float64) piece {
	signature := min(s.Body+1, s.Head+wholeLines)
	end := s.Span.End
	if end-s.Head > wholeLines {
		end = min(end, signature+startLines)
	}
	return piece{
		in: d, line: s.Head, why: why, serves: serves, score: score, defines: !d.test,
		narrow: []diff.Span{span(max(s.Span.Start, s.Head-2), min(signature+3, end))},
		wide:   []diff.Span{span(max(s.Span.Start, s.Head-docLines), end)},
	}
}

// packer fills a budget with the best pieces.
type packer struct {
	budget int
	// changed holds the changed files by number.
	changed map[int32]*diff.File
	whole   map[int32]bool
	pieces  []piece
	// taken marks the lines that are in an excerpt.
	taken map[*document][]bool
}

// inDiff reports whether a line is a changed one, which the reviewer sees anyway.
func (p *packer) inDiff(d *document, line int) bool {
	f := p.changed[d.file]
	if f == nil {
		return false
	}
	i, _ := slices.BinarySearchFunc(f.Hunks, line+1, func(h diff.Hunk, end int) int { return cmp.Compare(h.New.End, end) })
	return i < len(f.Hunks) && f.Hunks[i].New.Has(line)
}

func (p *packer) offer(c piece) {
	if c.line < c.in.lines() && c.in.width(c.line) <= maxLineBytes {
		c.score *= discount(p.whole[c.in.file])
		p.pieces = append(p.pieces, c)
	}
}

// take claims the free lines of some spans, if the budget allows.
func (p *packer) take(d *document, spans []diff.Span) []diff.Span {
	if p.taken[d] == nil {
		p.taken[d] = make([]bool, d.lines())
	}
	var lines []diff.Span
	cost := 0
	for _, s := range diff.Merge(spans, d.lines()) {
		for i := s.Start; i < s.End; i++ {
			if !p.taken[d][i] && d.width(i) <= maxLineBytes {
				lines = append(lines, span(i, i+1))
				cost += d.width(i)
			}
		}
	}
	if cost > p.budget {
		return nil
	}
	p.budget -= cost
	for _, line := range lines {
		p.taken[d][line.Start] = true
	}
	return lines
}

// strong is the score from which a piece in its narrow size is worth more than widening a better one.
const strong = 0.4

// pack returns the excerpts, best first.
func (p *packer) pack() []Excerpt {
	slices.SortStableFunc(p.pieces, func(a, b piece) int { return cmp.Compare(b.score, a.score) })
	p.taken = map[*document][]bool{}
	lines := make([][]diff.Span, len(p.pieces))
	for i, c := range p.pieces {
		if c.score >= strong {
			lines[i] = p.take(c.in, c.narrow)
		}
	}
	for i, c := range p.pieces {
		more := p.take(c.in, c.wide)
		if more == nil {
			more = p.take(c.in, c.narrow)
		}
		lines[i] = append(lines[i], more...)
	}
	return p.excerpts(lines)
}

// maxReasons is how many reasons one excerpt gives.
const maxReasons = 4

// excerpts joins the lines of each piece, so that a file's uses, and its
// definitions, read as one excerpt for each changed file that they serve.
func (p *packer) excerpts(lines [][]diff.Span) []Excerpt {
	type group struct {
		in      *document
		serves  string
		defines bool
	}
	var out []Excerpt
	var reasons [][]string
	places := map[group]int{}
	for i, c := range p.pieces {
		key := group{c.in, c.serves, c.defines}
		at, ok := places[key]
		if len(lines[i]) == 0 && (!ok || !p.taken[c.in][c.line]) {
			continue
		}
		if !ok {
			at, places[key] = len(out), len(out)
			out = append(out, Excerpt{Path: c.in.Path, ID: c.in.ID, For: c.serves})
			reasons = append(reasons, nil)
		}
		if len(reasons[at]) < maxReasons && !slices.Contains(reasons[at], c.why) {
			reasons[at] = append(reasons[at], c.why)
		}
		out[at].Calls = append(out[at].Calls, c.calls...)
		out[at].Why = strings.Join(reasons[at], "; ")
		out[at].Spans = diff.Merge(append(out[at].Spans, lines[i]...), c.in.lines())
	}
	return out
}
