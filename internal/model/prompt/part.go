package prompt

import (
	"slices"
	"strings"

	"gainsay/internal/code/diff"
	"gainsay/internal/code/related"
	"gainsay/internal/code/snapshot"
	"gainsay/internal/text"
)

// Part is the material of one request. It shows no line twice.
type Part struct {
	// Keys identify the pieces of the change that it holds.
	Keys []string
	// Items are the ids of its items.
	Items []string

	source *snapshot.Reader
	w      Writer
	room   int
	shown  map[string][]diff.Span
}

func newPart(s *snapshot.Reader, room int) *Part {
	return &Part{source: s, room: room, shown: map[string][]diff.Span{}}
}

// Empty returns a part for a change with no files, which can still serve what a reviewer asks for.
func Empty(s *snapshot.Reader, room int) *Part {
	p := newPart(s, room)
	p.w.Heading("No reviewable file has changed")
	return p
}

// Nothing is Empty with no snapshot behind it, so it serves no code either.
func Nothing(room int) *Part { return Empty(nil, room) }

// Text returns the material so far.
func (p *Part) Text() string { return p.w.String() }

func (p *Part) write(plan Plan, units []unit) {
	var items []unit
	own := map[string]bool{}
	for _, u := range units {
		if u.item != nil {
			items, p.Items = append(items, u), append(p.Items, u.item.ID)
			own[u.path] = own[u.path] || len(plan.Files) == 0
			continue
		}
		if len(p.Keys) == 0 {
			p.w.Heading("%s", plan.Heading)
		}
		p.w.WriteString(u.piece.text)
		p.Keys, own[u.path] = append(p.Keys, u.piece.key()), true
		p.note(u.piece.file, u.piece.lines)
	}

	var asked, code Writer
	for i, u := range items {
		if i == 0 {
			asked.WriteString(plan.ItemsHeading)
		}
		asked.WriteString(u.item.Text)
	}
	// What is asked comes last, but has first call on the room.
	limit := p.room - p.room/10 - asked.Len() - 200
	var wanted []related.Excerpt
	for _, u := range items {
		if last := len(wanted) - 1; last >= 0 && wanted[last].Path == u.path {
			wanted[last].Spans = append(wanted[last].Spans, u.spans...)
		} else {
			wanted = append(wanted, related.Excerpt{Path: u.path, Spans: slices.Clone(u.spans)})
		}
	}
	for _, e := range wanted {
		p.excerpt(&code, e, plan.Marked, limit-p.w.Len())
	}
	heading := "The code that is asked about, as it is now"
	if plan.Marked {
		heading += ", marked against the base of the whole change"
	}
	p.section(heading, &code)

	for _, e := range plan.Excerpts {
		if own[e.For] {
			p.excerpt(&code, e, false, limit-p.w.Len())
		}
	}
	p.section("Related code, for context. It was found by name, so it may be unrelated", &code)
	p.w.WriteString(asked.String())
}

// section moves what w holds, if anything, into the part under a heading.
func (p *Part) section(heading string, w *Writer) {
	if w.Len() > 0 {
		p.w.Heading("%s", heading)
		p.w.WriteString(w.String())
		w.Reset()
	}
}

func (p *Part) note(f *snapshot.File, spans []diff.Span) {
	p.shown[f.Path] = diff.Merge(slices.Concat(p.shown[f.Path], spans), len(f.New))
}

// excerpt writes the lines of e that the part does not yet show, for as long as
// w stays within limit. It reports whether it wrote any, and whether all fitted.
func (p *Part) excerpt(w *Writer, e related.Excerpt, marked bool, limit int) (wrote, whole bool) {
	f := p.source.File(e.Path)
	if f == nil {
		return false, true
	}
	title := "## " + text.Path(e.Path)
	if e.Why != "" {
		title += " (" + text.Line(e.Why) + ")"
	}
	var b strings.Builder
	var lines []diff.Span
	whole = true
	for _, span := range diff.Merge(e.Spans, len(f.New)) {
		for i := span.Start; i < span.End && whole; i++ {
			if covers(p.shown[e.Path], i) {
				continue
			}
			var rows string
			if len(lines) > 0 && lines[len(lines)-1].End != i {
				rows = Gap
			}
			rows += lineOf(f, i, marked)
			if whole = w.Len()+len(title)+b.Len()+len(rows)+len(Gap) < limit; whole {
				b.WriteString(rows)
				lines = append(lines, diff.Span{Start: i, End: i + 1})
			}
		}
	}
	if len(lines) > 0 {
		if lines[len(lines)-1].End < len(f.New) { // or a definition that was cut would read as whole
			b.WriteString(Gap)
		}
		w.WriteString(title + "\n" + b.String())
		p.note(f, lines)
	}
	return len(lines) > 0, whole
}

// lineOf renders the line at index i. If marked, it comes after the lines removed before it.
func lineOf(f *snapshot.File, i int, marked bool) string {
	if !marked {
		return Row(diff.Row{Mark: " ", Number: i + 1, Text: f.New[i]})
	}
	var b strings.Builder
	for _, r := range f.Rows(diff.Span{Start: i, End: i + 1}) {
		b.WriteString(Row(r))
		if r.Mark != "-" && i+1 < len(f.New) { // what was removed after it comes with the next line
			break
		}
	}
	return b.String()
}
