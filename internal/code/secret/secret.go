// Package secret finds and masks credentials in text, and knows secret files by name.
//
// Text is cut into words in one pass, with no regular expression.
// All functions are safe for concurrent use.
package secret

import (
	"cmp"
	"slices"
	"strings"
)

// Marker stands in for a masked secret.
const Marker = "[masked]"

// Match is one secret. A private key is one match, at the first line of its body.
type Match struct {
	// Line is an index.
	Line int
	// Kind names the secret in a sentence, as in "GitHub token".
	Kind string
	// Certain is true for a private key or a credential in a provider's format,
	// unless it is an evident placeholder or a documented example.
	Certain bool
	// Generated is true for a password or other credential of no known format
	// that is long and random enough for no person to have made it up.
	Generated bool
}

// Find returns the secrets that MaskLines would mask, in order.
func Find(lines []string) []Match {
	var matches []Match
	for _, h := range scan(lines) {
		if h.Kind != "" {
			matches = append(matches, h.Match)
		}
	}
	return matches
}

// MaskLines replaces each secret with Marker, and keeps the number of lines.
// It never modifies lines, and returns that same slice if it holds no secret.
// Masking masked text changes nothing.
func MaskLines(lines []string) []string {
	hits := scan(lines)
	if len(hits) == 0 {
		return lines
	}
	masked := slices.Clone(lines)
	for len(hits) > 0 {
		var b strings.Builder
		i, at := hits[0].Line, 0
		for ; len(hits) > 0 && hits[0].Line == i; hits = hits[1:] {
			b.WriteString(lines[i][at:hits[0].start])
			b.WriteString(Marker)
			at = hits[0].end
		}
		b.WriteString(lines[i][at:])
		masked[i] = b.String()
	}
	return masked
}

// Mask is MaskLines for free text. Line endings are kept.
func Mask(s string) string { return strings.Join(MaskLines(strings.Split(s, "\n")), "\n") }

// hit is the bytes start <= i < end of a line. The later lines of a private key have no Kind.
type hit struct {
	Match
	start, end int
}

// scanner holds what is known part way through a text.
type scanner struct {
	hits []hit
	line string
	at   int    // the index of line
	next string // the line after it
	// named is the name that the line before left without a value, and wrapped the one that this line does.
	named, wrapped string
	// valueEnd and tokenEnd are how far the line has been read as a value and as a
	// token. Not reading that again keeps the scan linear.
	valueEnd, tokenEnd int
	key                privateKey
}

// scan returns the hits in order, none overlapping another.
func scan(lines []string) []hit {
	var s scanner
	for i, line := range lines {
		s.line, s.at, s.valueEnd, s.tokenEnd = strings.TrimSuffix(line, "\r"), i, 0, 0
		if s.next = ""; i+1 < len(lines) {
			s.next = lines[i+1]
		}
		s.named, s.wrapped = s.wrapped, ""
		s.continued()
		s.words()
	}
	slices.SortStableFunc(s.hits, func(a, b hit) int { return cmp.Or(a.Line-b.Line, a.start-b.start) })
	merged := s.hits[:0]
	for _, h := range s.hits {
		if len(merged) == 0 || merged[len(merged)-1].Line != h.Line || merged[len(merged)-1].end < h.start {
			merged = append(merged, h)
			continue
		}
		last := &merged[len(merged)-1]
		last.end = max(last.end, h.end)
		if h.Certain || byPlace(last.Kind) && !byPlace(h.Kind) {
			last.Match = h.Match
		}
	}
	return merged
}

func (s *scanner) add(start, end int, kind string, certain bool) {
	s.hits = append(s.hits, hit{Match{Line: s.at, Kind: kind, Certain: certain}, start, end})
}

// addValue adds a secret that is known only by its place.
func (s *scanner) addValue(start, end int, kind string) {
	value := s.line[start:end]
	generated := len(value) >= shortestToken && random(value) && !placeholder(value)
	s.hits = append(s.hits, hit{Match{Line: s.at, Kind: kind, Generated: generated}, start, end})
}

// words offers each word of the line to the finders that it could interest.
func (s *scanner) words() {
	line := s.line
	if s.key.open {
		s.keyLine()
	}
	for end := 0; end < len(line); {
		if !wordByte(line[end]) {
			end++
			continue
		}
		start := end
		for end < len(line) && wordByte(line[end]) {
			end++
		}
		if end-start >= shortestToken {
			s.tokens(start, end)
		}
		if end-start < 2 || end == len(line) {
			continue
		}
		switch word, rest := line[start:end], line[end:]; {
		case strings.HasPrefix(rest, "://"):
			s.url(end + len("://"))
		case word == "PRIVATE" || word == "Private-Lines":
			s.keyHeader(start, end)
		case rest[0] == ' ' && (word == "Bearer" || word == "bearer" || word == "Basic" || word == "token" || word == "Token"):
			s.authorization(word, end+1)
			fallthrough
		default:
			s.assignment(start, end)
		}
	}
}
