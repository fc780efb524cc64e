package prompt

import (
	"slices"
	"strings"

	"gainsay/internal/code/diff"
	"gainsay/internal/code/related"
	"gainsay/internal/code/snapshot"
	"gainsay/internal/text"
)

// maxReasons is how many reasons one heading gives.
const maxReasons = 3

// listing is some lines of a file, under a heading that says why.
type listing struct {
	file    *snapshot.File
	reasons []string
	spans   []diff.Span
	// marked shows the lines with the marks of the whole change.
	marked bool
	// sought is a text that must stay in view where a long line is cut.
	sought string
}

// listings joins the excerpts of each file, in the order of their first, less the lines that skip holds for that file.
func (p *Part) listings(excerpts []related.Excerpt, skip map[string][]diff.Span) (listings []*listing) {
	byPath := map[string]*listing{}
	for _, e := range excerpts {
		f := p.source.File(e.Path)
		if f == nil {
			continue
		}
		spans := without(diff.Merge(e.Spans, len(f.New)), skip[e.Path])
		if len(spans) == 0 {
			continue
		}
		l := byPath[e.Path]
		if l == nil {
			l = &listing{file: f}
			byPath[e.Path] = l
			listings = append(listings, l)
		}
		l.spans = append(l.spans, spans...)
		if e.Why != "" && len(l.reasons) < maxReasons && !slices.Contains(l.reasons, e.Why) {
			l.reasons = append(l.reasons, e.Why)
		}
	}
	return listings
}

// without returns sorted spans less the lines of skip, which is sorted too.
func without(spans, skip []diff.Span) (kept []diff.Span) {
	for _, s := range spans {
		for i := s.Start; i < s.End; i++ {
			if !diff.Covers(skip, i) {
				kept = withLine(kept, i)
			}
		}
	}
	return kept
}

// write writes the listing for as long as w stays within limit. It returns the lines that it wrote, and whether those are all.
func (l *listing) write(w *Writer, limit int) (written []diff.Span, whole bool) {
	var b strings.Builder
	b.WriteString("## " + text.Path(l.file.Path))
	if len(l.reasons) > 0 {
		b.WriteString(" (" + text.Line(strings.Join(l.reasons, "; ")) + ")")
	}
	b.WriteString("\n")
	whole = true
	for _, span := range diff.Merge(l.spans, len(l.file.New)) {
		for i := span.Start; i < span.End && whole; i++ {
			rows := l.rows(i)
			if i == span.Start && len(written) > 0 {
				rows = Gap + rows
			}
			whole = w.Len()+b.Len()+len(rows)+len(Gap) <= limit
			if whole {
				b.WriteString(rows)
				written = withLine(written, i)
			}
		}
	}
	if len(written) == 0 {
		return nil, whole
	}
	w.WriteString(b.String())
	if written[len(written)-1].End < len(l.file.New) { // or a definition that was cut would read as whole
		w.WriteString(Gap)
	}
	return written, whole
}

// rows renders the line at index i. In a marked listing, it comes after the lines removed before it.
func (l *listing) rows(i int) string {
	f := l.file
	if !l.marked {
		line := f.New[i]
		if at := strings.Index(line, l.sought); len(line) > maxContextLine && at > maxContextLine/2 {
			line = "…" + strings.ToValidUTF8(line[at-maxContextLine/4:], "")
		}
		return Row(diff.Row{Mark: " ", Number: i + 1, Text: line})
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
