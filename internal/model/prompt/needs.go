package prompt

import (
	"context"
	"math"
	"path"
	"strconv"
	"strings"

	"gainsay/internal/code/diff"
	"gainsay/internal/code/related"
	"gainsay/internal/text"
)

const (
	// maxNeeds and maxServedBytes bound what one request for more code gets.
	maxNeeds       = 12
	maxServedBytes = 48_000
)

// need is one entry of a reviewer's "needs".
type need struct {
	name string
	span diff.Span
}

func parseNeed(s string) need {
	n := need{strings.TrimSpace(s), diff.Span{End: math.MaxInt}}
	if i := strings.LastIndexByte(n.name, ':'); i > 0 {
		from, to, ranged := strings.Cut(n.name[i+1:], "-")
		first, err1 := strconv.Atoi(from)
		last, err2 := strconv.Atoi(to)
		switch {
		case err1 == nil && err2 == nil:
			n = need{n.name[:i], diff.Span{Start: max(min(first, last), 1) - 1, End: max(first, last)}}
		case err1 == nil && !ranged && first < math.MaxInt32:
			n = need{n.name[:i], diff.Span{Start: first - 21, End: first + 20}}
		}
	}
	n.name = path.Clean(n.name)
	return n
}

// Served is the reply to a reviewer's request for more code.
type Served struct {
	// Text is the new material.
	Text string
	// Unmet lists the requests for code that exists, or may exist, and was not sent.
	Unmet []string
}

// Serve adds the code that a reviewer asked for to the part, under the same
// rules as the rest of it. It says so where it has none to give.
func (p *Part) Serve(ctx context.Context, asked []string) (served Served, err error) {
	if p.source == nil {
		return served, nil
	}
	var w Writer
	const noteBytes = 160
	room := min(maxServedBytes, p.room-p.w.Len()-noteBytes)
	if len(asked) > maxNeeds && room >= noteBytes {
		w.Say("Only the first %d requests are answered.", maxNeeds)
	}
	asked = asked[:min(len(asked), maxNeeds)]
	needs, names := make([]need, len(asked)), make([]string, len(asked))
	for i, s := range asked {
		needs[i] = parseNeed(s)
		names[i] = needs[i].name
	}
	if err := p.source.Fetch(ctx, names); err != nil {
		return served, err
	}
	for i, n := range needs {
		excerpts := []related.Excerpt{{Path: n.name, Spans: []diff.Span{n.span}}}
		if p.source.File(n.name) == nil {
			var err error
			if excerpts, err = p.source.Symbol(ctx, n.name); err != nil {
				return served, err
			}
		}
		note := "is shown above, or has no such lines"
		if len(excerpts) == 0 {
			note = "does not exist, or may not be sent"
		}
		limit := w.Len() + (room-w.Len())/min(len(needs)-i, 3) - noteBytes
		for _, e := range excerpts {
			wrote, whole := p.excerpt(&w, e, false, limit)
			if !whole {
				note = "is too long to send whole; a range or a symbol takes less"
				break
			} else if wrote {
				note = ""
			}
		}
		if note != "" && w.Len()+noteBytes <= room {
			w.Say("The request %s %s.", text.Clip(strconv.Quote(asked[i]), 80), note)
		}
	}
	before := p.w.Len()
	p.section("The code that you asked for", &w)
	served.Text = p.Text()[before:]
	return served, nil
}
