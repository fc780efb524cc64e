package markdown

import (
	"regexp"
	"strings"
	"sync"
)

// FrontMatter holds the lines of each key's value, without the dashes of a list.
// It is not read as YAML, because Cursor's is none: `globs: *.ts, *.tsx` has no quotes.
type FrontMatter map[string][]string

var frontMatter = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\A\s*---[ \t]*\n((?:#.*\n)*[\w-]+:(?s:.*?)\n)---[ \t]*(?:\n|\z)`)
})

// CutFrontMatter splits a document at the end of its front matter, which is nil if it has none.
// The body has LF line endings.
func CutFrontMatter(doc string) (head FrontMatter, body string) {
	doc = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(doc)
	match := frontMatter().FindStringSubmatch(doc)
	if match == nil {
		return nil, doc
	}
	head = FrontMatter{}
	var key string
	for line := range strings.Lines(match[1]) {
		value, isItem := strings.CutPrefix(strings.TrimSpace(line), "- ")
		if value == "" || value[0] == '#' {
			continue
		}
		if !isItem && indentOf(line) == 0 && value != "]" {
			key, value, _ = strings.Cut(value, ":")
		}
		if value = strings.TrimSpace(value); value != "" {
			head[key] = append(head[key], value)
		}
	}
	return head, doc[len(match[0]):]
}
