package markdown

import (
	"html"
	"math"
	"regexp"
	"strings"
	"sync"

	"gainsay/internal/text"
)

type patternSet struct {
	marker, margin, hashes, bold, tableRule, definition, fence *regexp.Regexp
}

var patterns = sync.OnceValue(func() patternSet {
	return patternSet{
		// Bullets and numbers, also as word processors paste them and people type them. Groups hold the text's start.
		marker: regexp.MustCompile(`^(?:[•◦▪▫‣●○■□·\x{f0b7}]\s*|` +
			`(?:[-+*–—]|\(?(?:\d{1,3}(?:\.\d+)*|[a-zA-Z])\)|\d{1,3}(?:\.\d+)*\.|[a-z]\.)\s+|` +
			`(?:-|\d{1,3}[.)])(\pL|\[)|(\[[ xX]?\]\s|[☐☑☒✅✓✔]|[A-Z]{1,3}-?\d+[:.)]\s))`),
		margin:     regexp.MustCompile(`^(?:[ \t>]|(?:[-+*]|\d+[.)])[ \t])*`),
		hashes:     regexp.MustCompile(`^(#{2,6})(\pL)`),
		bold:       regexp.MustCompile(`^[^\pL\d*_]*(?:\*{2,3}([^*]*[^*.!])\*{2,3}|__([^_]*[^_.!])__)\s*:?$`),
		tableRule:  regexp.MustCompile(`^[\s|:]*-[\s|:-]*$`),
		definition: regexp.MustCompile(`^\[[^\]]{2,}\]:\s*\S+$`),
		fence:      regexp.MustCompile("^[\\s>]*(?:```+|~~~+)\\s*$"),
	}
})

// standard rewrites a line so that Markdown takes it for the item or the heading that it is meant as.
func standard(line string) string {
	rest := strings.TrimLeft(line, " \t>")
	margin := line[:len(line)-len(rest)]
	if strings.HasPrefix(rest, "##") {
		return margin + patterns().hashes.ReplaceAllString(rest, "$1 $2")
	}
	marker := patterns().marker.FindStringSubmatch(rest)
	isBreak := strings.Trim(rest, "*- ") == ""
	if marker == nil || isBreak || marker[1] != "" && margin != "" { // a wrapped line may start with a flag, such as -v
		return line
	}
	return margin + "- " + marker[1] + marker[2] + rest[len(marker[0]):]
}

// label returns the text of a line that is bold throughout, and is no sentence.
func label(line string) (name string, ok bool) {
	match := patterns().bold.FindStringSubmatch(line)
	if match == nil {
		return "", false
	}
	return match[1] + match[2], true
}

// nestsTooDeep reports whether a line has more than maxNesting marks or tab stops before a quote or an item.
func nestsTooDeep(line string) bool {
	line = standard(line)
	margin := patterns().margin.FindString(line)
	marks := strings.Count(margin, ">") + len(strings.Fields(strings.ReplaceAll(margin, ">", " ")))
	isBreak := strings.Trim(line, "*- ") == ""
	indent := indentOf(strings.ReplaceAll(margin, "\t", "    "))
	return !isBreak && marks > 0 && marks+indent/4 > maxNesting
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }

// dedent removes the indentation that all lines share, as in a pasted or scripted document.
func dedent(lines []string) []string {
	shared := math.MaxInt
	for _, line := range lines {
		if strings.TrimSpace(line) != "" {
			shared = min(shared, indentOf(line))
		}
	}
	for i, line := range lines {
		lines[i] = line[min(shared, indentOf(line)):]
	}
	return lines
}

var comment = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile("((?ms:^ *```.*?^ *```)|(?ms:^ *~~~.*?^ *~~~)|`[^`\n]*`)|<!--(?s:.*?)-->")
})

// Uncomment removes the HTML comments that lie outside code.
func Uncomment(doc string) string {
	if !strings.Contains(doc, "<!--") {
		return doc
	}
	return comment().ReplaceAllString(doc, "$1")
}

var tags = sync.OnceValue(func() (t struct{ heading, item, other *regexp.Regexp }) {
	t.heading = regexp.MustCompile(`(?is)<(?:h[1-6]|summary)\b[^>]*>(.*?)</(?:h[1-6]|summary)>`)
	t.item = regexp.MustCompile(`(?i)<(?:li|tr)\b[^>]*>\s*`)
	t.other = regexp.MustCompile(`(?i)</?(?:details|div|p|ul|ol|li|br|img|input|b|strong|em|i|a|span|code|` +
		`table|thead|tbody|t[rdh])(?:[\s/][^>]*)?>`)
	return t
})

// fromHTML rewrites the few tags that give an issue its structure as Markdown, and drops those that only style it.
func fromHTML(s string) []string {
	if first, _, _ := strings.Cut(s, "\n"); !strings.Contains(s, "</") && !strings.HasSuffix(first, ">") {
		return text.Lines(s) // a sentence about a tag
	}
	s = tags().item.ReplaceAllString(s, "\n- ")
	s = tags().other.ReplaceAllString(s, " ")
	s = tags().heading.ReplaceAllString(s, "\n\n**$1**\n")
	return text.Lines(html.UnescapeString(s))
}
