package secret

import (
	"iter"
	"math"
	"slices"
	"strings"
	"unicode/utf8"
)

func digit(c byte) bool  { return c-'0' < 10 }
func lower(c byte) bool  { return c-'a' < 26 }
func upper(c byte) bool  { return c-'A' < 26 }
func letter(c byte) bool { return lower(c | 0x20) }
func alnum(c byte) bool  { return letter(c) || digit(c) }

func wordByte(c byte) bool { return alnum(c) || c == '_' || c == '-' || c == '.' }
func quote(c byte) bool    { return c == '"' || c == '\'' || c == '`' }

// run counts the letters, digits and bytes of extra that s starts with.
func run(s, extra string) int {
	n := 0
	for n < len(s) && (alnum(s[n]) || strings.IndexByte(extra, s[n]) >= 0) {
		n++
	}
	return n
}

// until counts the bytes of s before the first of stops.
func until(s, stops string) int {
	if n := strings.IndexAny(s, stops); n >= 0 {
		return n
	}
	return len(s)
}

func count(s string, is func(byte) bool) int {
	n := 0
	for i := range len(s) {
		if is(s[i]) {
			n++
		}
	}
	return n
}

// runs yields the longest stretches of s whose bytes pass a test.
func runs(s string, is func(byte) bool) iter.Seq[string] {
	return strings.FieldsFuncSeq(s, func(r rune) bool { return r >= utf8.RuneSelf || !is(byte(r)) })
}

// trimEnd drops from the end of s the bytes that pass a test.
func trimEnd(s string, is func(byte) bool) string {
	for s != "" && is(s[len(s)-1]) {
		s = s[:len(s)-1]
	}
	return s
}

// around returns the longest stretch about s[at] whose bytes pass a test.
func around(s string, at int, is func(byte) bool) (start, end int) {
	for end = at; end < len(s) && is(s[end]); {
		end++
	}
	return len(trimEnd(s[:at], is)), end
}

// lastByte returns 0 for an empty string.
func lastByte(s string) byte {
	if s == "" {
		return 0
	}
	return s[len(s)-1]
}

func mixedCase(s string) bool { return count(s, upper) > 0 && count(s, lower) > 0 }

func indent(s string) int { return len(s) - len(strings.TrimLeft(s, " \t")) }

func hasPrefix(s string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(s, prefix) })
}

func hasSuffix(s string, suffixes ...string) bool {
	return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(s, suffix) })
}

func contains(s string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(s, part) })
}

// isOneOf reports whether s is one of words, in any case.
func isOneOf(s string, words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return len(s) == len(word) && strings.EqualFold(s, word) })
}

// random reports whether s looks generated: it moves between digits, small
// letters and capitals far more often than names and prose do.
func random(s string) bool {
	moves := 0
	for i := 1; i < len(s); i++ {
		if a, b := s[i-1], s[i]; alnum(a) && alnum(b) && (digit(a) != digit(b) || lower(a) && upper(b)) {
			moves++
		}
	}
	return len(s) >= 16 && moves*5 >= len(s)
}

// placeholder reports whether the body of a credential was evidently typed by a person.
func placeholder(body string) bool {
	body = body[:min(len(body), 200)]
	return entropy(body) < 2.75 || contains(strings.ToLower(body),
		"example", "sample", "dummy", "fake", "test", "mock", "your", "placeholder", "redacted", "changeme",
		"invalid", "notreal", "secret", "token", "xxxxx", "000000", "1234567", "abcdefg")
}

// entropy is Shannon's measure, in bits for each byte of s.
func entropy(s string) float64 {
	var counts [256]float64
	for i := range len(s) {
		counts[s[i]]++
	}
	bits := 0.0
	for _, n := range counts {
		if share := n / float64(len(s)); n > 0 {
			bits -= share * math.Log2(share)
		}
	}
	return bits
}

func hexadecimal(s string) bool { return strings.Trim(s, "0123456789abcdefABCDEF-") == "" }
