package markdown

import (
	"regexp"
	"strings"
	"sync"
)

// FrontMatter holds the lines of each key's value, without the dashes of a list.
// It is not read as YAML, because Cursor's is none: `globs: *.ts, *.tsx` has no quotes.
type FrontMatter map[string][]string

// Text returns a key's value on one line, without its quotes or the mark that starts a block of lines.
func (f FrontMatter) Text(key string) string {
	lines := f[key]
	if len(lines) > 0 && strings.Trim(lines[0], ">|+-") == "" {
		lines = lines[1:]
	}
	return strings.Trim(strings.Join(lines, " "), `"'`)
}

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
