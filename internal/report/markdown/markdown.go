// Package markdown keeps untrusted text as text in GitHub-flavoured Markdown.
//
// Agents read the result raw, so only what could take effect is escaped.
// GitHub finds mentions, references and addresses after it has undone
// backslash escapes, so those are put in code spans, where it does not look.
package markdown

import (
	"strings"

	"gainsay/internal/text"
)

// Text returns s on one line. Its well-formed code spans stay code, and nothing
// else in it takes effect, at the start of a line or after a space.
func Text(s string) string {
	s = text.Line(s)
	var b strings.Builder
	b.Grow(len(s) + 8)
	around := surroundings{math: strings.Count(s, "$") > 1}
	for i, p := range pieces(s) {
		if p.code {
			b.WriteString(span(p.text))
			continue
		}
		around.first = i == 0
		around.escape(&b, p.text)
	}
	return b.String()
}

// Cell is Text for a cell of a table. Put a space on both sides of it.
func Cell(s string) string {
	s = Text(s)
	if strings.HasPrefix(s, `\|`) { // Text has escaped the first one
		s = s[1:]
	}
	return strings.ReplaceAll(s, "|", `\|`)
}

// Code returns s on one line, as a code span that s cannot end. No text gives
// no span. In a table, write Cell(Code(s)).
func Code(s string) string { return span(strings.ReplaceAll(text.Safe(s), "\n", " ")) }

// Block returns s as a fenced block that s cannot end, with a final newline.
// A lang that is not a plain name is left out.
func Block(lang, s string) string {
	if strings.ContainsFunc(lang, func(r rune) bool { return r > 'z' || !alnum(byte(r)) && !strings.ContainsRune("+#-", r) }) {
		lang = ""
	}
	s = text.Safe(s)
	fence := "```"
	if strings.Contains(s, strings.Repeat("`", maxFence)) {
		s = spellTicks(s)
	}
	for strings.Contains(s, fence) {
		fence += "`"
	}
	if s != "" && !strings.HasSuffix(s, "\n") {
		s += "\n"
	}
	return fence + lang + "\n" + s + fence + "\n"
}

// maxFence stays below the run of backticks at which GitHub's parser stops counting.
const maxFence = 63

func spellTicks(s string) string { return strings.ReplaceAll(s, "`", `\x60`) }

// span wraps one safe line in the shortest run of backticks that it lacks.
func span(s string) string {
	if s == "" {
		return ""
	}
	var used [maxFence + 1]bool
	for _, r := range tickRuns(s) {
		if r.size <= maxFence {
			used[r.size] = true
		}
	}
	for n := 1; n <= maxFence; n++ {
		if used[n] {
			continue
		}
		if s[0] == '`' || s[len(s)-1] == '`' || padded(s) {
			s = " " + s + " "
		}
		fence := strings.Repeat("`", n)
		return fence + s + fence
	}
	return span(spellTicks(s))
}

// padded reports whether a parser would take a space off both ends of a code span.
func padded(s string) bool {
	return strings.HasPrefix(s, " ") && strings.HasSuffix(s, " ") && strings.Trim(s, " \t") != ""
}

func alnum(c byte) bool { return digit(c) || c|0x20 >= 'a' && c|0x20 <= 'z' }

func digit(c byte) bool { return c >= '0' && c <= '9' }

// at returns the byte at i, or 0 outside s.
func at(s string, i int) byte {
	if i < 0 || i >= len(s) {
		return 0
	}
	return s[i]
}
