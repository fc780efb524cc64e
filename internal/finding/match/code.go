package match

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"gainsay/internal/code/diff"
	"gainsay/internal/code/lang"
	"gainsay/internal/code/outline"
	"gainsay/internal/code/snapshot"
	"gainsay/internal/text"
)

// Digest names parts, whatever their white space.
func Digest(parts ...string) string {
	h := sha256.New()
	for _, part := range parts {
		if squeezed := squeeze(part); squeezed != "" {
			fmt.Fprintln(h, squeezed)
		}
	}
	return hex.EncodeToString(h.Sum(nil)[:8])
}

// within cuts a span down to the lines that f has.
func within(f *snapshot.File, s diff.Span) diff.Span {
	return diff.Merge([]diff.Span{s}, len(f.New))[0]
}

// codeID digests the function that holds s, or else the lines of s.
func (x *Index) codeID(s diff.Span) string {
	f := x.file
	if sym, ok := f.Enclosing(s.Start); ok && (sym.Kind == outline.Func || sym.Kind == outline.Block) {
		s = diff.Span{Start: sym.Head, End: sym.Span.End}
	}
	s = within(f, diff.Span{Start: s.Start, End: max(s.End, s.Start+1)})
	if x.codeIDs[s] == "" {
		lines := f.New[s.Start:s.End]
		if lang.Of(f.Path).Is(lang.Python, lang.YAML) {
			lines = append([]string{nesting(lines)}, lines...)
		}
		x.codeIDs[s] = Digest(lines...)
	}
	return x.codeIDs[s]
}

// nesting spells how deep each line is beneath the first, whatever the width of a level. It is empty if none is.
func nesting(lines []string) string {
	var open []int
	var depths strings.Builder
	for _, line := range lines {
		code := strings.TrimLeft(line, " \t")
		if strings.TrimSpace(code) == "" {
			continue
		}
		indent := len(line) - len(code)
		open = slices.DeleteFunc(open, func(outer int) bool { return outer >= indent })
		depths.WriteString(strconv.Itoa(len(open)))
		open = append(open, indent)
	}
	return strings.TrimLeft(depths.String(), "0")
}

// shows reports whether a row holds a quote, or a telling line of it: one that is more than a bracket or a keyword.
func shows(row diff.Row, quote string) bool {
	const minTellingLine = 5
	line, quote := squeeze(row.Text), squeeze(quote)
	return quote != "" && len(line) >= minTellingLine && (strings.Contains(quote, line) || strings.Contains(line, quote))
}

// excerptLines is how many of a finding's own lines its excerpt is sure to show.
const excerptLines = 4

// Excerpt returns the few rows that are shown with a finding at s. Of a long removal, it takes the quoted ones.
func Excerpt(f *snapshot.File, s diff.Span, quote string) []diff.Row {
	const around, most, longest = 2, 10, 200
	rows := f.Rows(within(f, diff.Span{Start: s.Start - around, End: min(s.End, s.Start+excerptLines) + around}))
	blank := func(r diff.Row) bool { return r.Mark == " " && strings.TrimSpace(r.Text) == "" }
	for len(rows) > 0 && blank(rows[0]) {
		rows = rows[1:]
	}
	for len(rows) > 0 && blank(rows[len(rows)-1]) {
		rows = rows[:len(rows)-1]
	}
	aboutRemovedLines := s.Len() == 0
	if aboutRemovedLines {
		if i := slices.IndexFunc(rows, func(r diff.Row) bool { return r.Mark == "-" && shows(r, quote) }); i >= most-around {
			rows = rows[i-around:]
		}
	}
	var kept []diff.Row
	for i, r := range rows {
		restFits := len(kept)+len(rows)-i <= most
		givesWay := r.Mark == "-" && !aboutRemovedLines && !restFits
		if len(kept) < most && !givesWay {
			r.Text = text.Clip(r.Text, longest)
			kept = append(kept, r)
		}
	}
	return kept
}
