package markdown

import "strings"

// surroundings is what escaping a piece of prose must know about its line.
type surroundings struct {
	// first is true for the piece that begins the line.
	first bool
	// math is true if the line has the two dollar signs that a formula needs.
	math bool
}

func (a surroundings) escape(b *strings.Builder, s string) {
	marker := -1
	if a.first {
		marker = blockMarker(s)
	}
	for i := range len(s) {
		if i == marker || a.acts(s, i) {
			b.WriteByte('\\')
		}
		b.WriteByte(s[i])
	}
}

// acts reports whether the byte at i could be inline syntax. Beyond the ends
// of s anything may follow, so it assumes the worst there.
func (a surroundings) acts(s string, i int) bool {
	before, after := at(s, i-1), at(s, i+1)
	spaced := before == ' ' && after == ' '
	switch s[i] {
	case '`':
		return true
	case '\\':
		return after != ' ' && !alnum(after)
	case '*', '~':
		return !spaced
	case '_':
		return !spaced && (!alnum(before) || !alnum(after))
	case '<':
		return after != ' ' && !strings.HasPrefix(s[i:], "<= ")
	case '&':
		end := i + 1
		for alnum(at(s, end)) || at(s, end) == '#' {
			end++
		}
		return end > i+1 && at(s, end) == ';'
	case '(':
		return before == ']' // without this, or a definition, brackets make no link
	case '[':
		return after == '^'
	case '$':
		return a.math
	case '#':
		return before == ' ' && (after == '#' || after == 0) // the closing marks of a heading
	}
	return false
}

// blockMarker returns the index of the byte that could open a block at the start of s, or -1.
func blockMarker(s string) int {
	switch s[0] {
	case '>', '[', '|', '=':
		return 0
	case '#', '+', '-', ':':
		if !alnum(at(strings.TrimLeft(s, s[:1]), 0)) {
			return 0
		}
	}
	n := len(s) - len(strings.TrimLeft(s, "0123456789"))
	if c, after := at(s, n), at(s, n+1); n > 0 && (c == '.' || c == ')') && (after == ' ' || after == 0) {
		return n
	}
	return -1
}
