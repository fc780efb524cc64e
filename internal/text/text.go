// Package text turns bytes into lines, and makes untrusted text safe to show.
package text

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	xunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode drops a byte-order mark and converts from the encoding that it names.
// Bytes without one are returned as they are.
func Decode(data []byte) []byte {
	out, _, _ := transform.Bytes(xunicode.BOMOverride(transform.Nop), data) // the decoders replace bad input and never fail
	return out
}

// Lines splits s at LF or CRLF. A final line ending adds no empty line.
func Lines(s string) []string {
	lines := make([]string, 0, strings.Count(s, "\n")+1)
	for line := range strings.Lines(s) {
		lines = append(lines, strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r"))
	}
	return lines
}

// Safe spells out control characters, direction overrides, invisible tag
// characters and invalid UTF-8 as escapes. Tabs and line feeds stay.
func Safe(s string) string {
	if utf8.ValidString(s) && !strings.ContainsFunc(s, hidden) {
		return s
	}
	var b strings.Builder
	for s = strings.ReplaceAll(s, "\r\n", "\n"); s != ""; {
		r, size := utf8.DecodeRuneInString(s)
		switch {
		case r == utf8.RuneError && size == 1:
			fmt.Fprintf(&b, `\x%02x`, s[0])
		case hidden(r):
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		default:
			b.WriteString(s[:size])
		}
		s = s[size:]
	}
	return b.String()
}

func hidden(r rune) bool {
	if r < utf8.RuneSelf {
		return r < ' ' && r != '\n' && r != '\t' || r == 0x7f
	}
	separator := r == '\u2028' || r == '\u2029'
	tag := r >= 0xe0000 && r <= 0xe007f
	return unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) || separator || tag
}

// Line is Safe on one line, with each run of white space as one space.
func Line(s string) string { return Safe(strings.Join(strings.Fields(s), " ")) }

// Path shows a file name on one line. One that needs escapes is quoted as in Go.
func Path(p string) string {
	if Safe(p) == p && !strings.ContainsAny(p, "\n\t\"") {
		return p
	}
	return strconv.Quote(p)
}

// Clip shortens s to at most limit bytes, on a character boundary, and marks the cut.
func Clip(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	end := max(0, limit-len("…"))
	for end > 0 && !utf8.RuneStart(s[end]) {
		end--
	}
	return s[:end] + "…"
}

// Count writes a number with its noun, which takes an s unless n is 1.
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

// Short abbreviates an object id or digest.
func Short(id string) string { return id[:min(len(id), 10)] }

// ShellWord quotes s, where it has to, as one word of a command for a POSIX shell.
func ShellWord(s string) string {
	if s != "" && !strings.ContainsFunc(s, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_-./@:+,", r)
	}) {
		return s
	}
	return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
}

// SafeJSON escapes the characters that Safe would, in a JSON document, without changing its value.
func SafeJSON(doc string) string {
	if !strings.ContainsFunc(doc, hidden) {
		return doc
	}
	var b strings.Builder
	for _, r := range doc {
		if !hidden(r) {
			b.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&b, `\u%04x`, unit)
		}
	}
	return b.String()
}
