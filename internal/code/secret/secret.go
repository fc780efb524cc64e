// Package secret finds and masks credentials in text, and knows secret files by name.
//
// A secret is known by its own format, as a provider's token is, or by its
// place: after a telling name, in a URL, as an argument. A literal that looks
// generated is one wherever it stands, unless its place shows it to be a digest,
// an id or data. Only literal values are masked, since the reviewer needs to
// see expressions and references.
//
// Text is read in one pass, and all functions are safe for concurrent use.
package secret

import (
	"slices"
	"strings"
	"sync"

	"gainsay/internal/code/diff"
)

const (
	// Marker stands in for a masked secret.
	Marker = "[masked]"
	// NewMarker stands in for a secret that an edit has put in the place of another.
	NewMarker = "[masked: new value]"
)

// Match is one secret.
type Match struct {
	// Lines are those that hold it. Only a private key has more than one.
	Lines diff.Span
	// Value is the secret itself, and so must never be shown or stored.
	Value string
	// Kind names the secret in a sentence, as in "GitHub token".
	Kind string
	// Certain is true for a private key or a credential in a provider's format,
	// unless it is an evident placeholder or a documented example.
	Certain bool
	// Generated is true for a password or other credential of no known format
	// that is long and random enough for no person to have made it up.
	Generated bool
}

// Find returns the secrets that MaskFile would mask, in order.
func Find(path string, lines []string) []Match {
	var matches []Match
	for hits := scan(path, lines); len(hits) > 0; {
		first, rows := hits[0], []string{hits[0].in(lines)}
		for len(rows) < len(hits) && hits[len(rows)].kind == kindKeyRow {
			rows = append(rows, hits[len(rows)].in(lines))
		}
		matches = append(matches, Match{
			Lines:     diff.Span{Start: first.line, End: hits[len(rows)-1].line + 1},
			Value:     strings.Join(rows, "\n"),
			Kind:      first.kind,
			Certain:   first.certain,
			Generated: first.generated,
		})
		hits = hits[len(rows):]
	}
	return matches
}

// MaskFile replaces each secret with Marker, and keeps the number of lines. The
// path gives the file's format, and is empty for free text. MaskFile never
// modifies lines, and masking masked text changes nothing.
func MaskFile(path string, lines []string) []string { return mask(lines, scan(path, lines)) }

// Mask is MaskFile for free text. Line endings are kept.
func Mask(s string) string { return strings.Join(MaskFile("", strings.Split(s, "\n")), "\n") }

// Masker returns Mask for text that may repeat a secret of the files with nothing beside it to
// show what it is, as a failing test or a commit message does. Plain words, such as "postgres", are left.
func Masker(files []*diff.File) func(string) string {
	const shortest = 6
	known := sync.OnceValue(func() *strings.Replacer {
		var values, pairs []string
		for _, f := range files {
			for _, m := range append(Find(f.OldPath, f.Old), Find(f.Path, f.New)...) {
				values = append(values, strings.Split(m.Value, "\n")...)
			}
		}
		slices.SortFunc(values, func(a, b string) int { return len(b) - len(a) }) // one value may start another
		for _, value := range values {
			if len(value) >= shortest && count(value, lower) < len(value) {
				pairs = append(pairs, value, Marker)
			}
		}
		return strings.NewReplacer(pairs...)
	})
	return func(s string) string { return known().Replace(Mask(s)) }
}

// MaskChange masks both versions of a changed file. A value that replaces
// another becomes NewMarker, so that the edit can be seen.
func MaskChange(f *diff.File) (before, after []string) {
	was, is := scan(f.OldPath, f.Old), scan(f.Path, f.New)
	before, after = mask(f.Old, was), mask(f.New, is)
	if len(was) == 0 {
		return before, after
	}
	for _, hunk := range f.Hunks {
		markReplaced(side{f.Old, before, within(was, hunk.Old)}, side{f.New, after, within(is, hunk.New)})
	}
	return before, mask(f.New, is)
}

// side is one version of a file, with the hits of one hunk.
type side struct {
	lines, masked []string
	hits          []hit
}

// markReplaced marks the added hits whose value was not removed. Where a removed
// line masks alike the value must come from that line, so that a swap shows too.
func markReplaced(removed, added side) {
	type use struct{ maskedLine, value string }
	shapes, values, uses := map[string]bool{}, map[string]bool{}, map[use]bool{}
	shape := func(s side, h hit) string {
		line := strings.TrimSpace(s.masked[h.line])
		return line[:min(len(line), reach)]
	}
	for _, h := range removed.hits {
		u := use{shape(removed, h), h.in(removed.lines)}
		shapes[u.maskedLine], values[u.value], uses[u] = true, true, true
	}
	for i, h := range added.hits {
		u := use{shape(added, h), h.in(added.lines)}
		kept := uses[u] || values[u.value] && !shapes[u.maskedLine]
		added.hits[i].replaced = len(removed.hits) > 0 && !kept
	}
}

// within returns the part of hits that lies on the lines of span.
func within(hits []hit, span diff.Span) []hit {
	byLine := func(h hit, line int) int { return h.line - line }
	from, _ := slices.BinarySearchFunc(hits, span.Start, byLine)
	to, _ := slices.BinarySearchFunc(hits, span.End, byLine)
	return hits[from:to]
}

func mask(lines []string, hits []hit) []string {
	if len(hits) == 0 {
		return lines
	}
	masked := slices.Clone(lines)
	for len(hits) > 0 {
		var b strings.Builder
		i, at := hits[0].line, 0
		for ; len(hits) > 0 && hits[0].line == i; hits = hits[1:] {
			b.WriteString(lines[i][at:hits[0].start])
			if hits[0].replaced {
				b.WriteString(NewMarker)
			} else {
				b.WriteString(Marker)
			}
			at = hits[0].end
		}
		b.WriteString(lines[i][at:])
		masked[i] = b.String()
	}
	return masked
}
