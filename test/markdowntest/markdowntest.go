// Package markdowntest shows tests what a reader of some Markdown would get.
package markdowntest

import (
	"regexp"
	"strings"
	"testing"

	"github.com/yuin/goldmark/v2/extension"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/renderer/html"
)

var (
	gfm      = parser.New(parser.WithExtensions(extension.NewGFMParser(), extension.NewFootnoteParser()))
	renderer = html.New(html.WithUnsafe(),
		html.WithExtensions(extension.NewGFMHTMLRenderer(), extension.NewFootnoteHTMLRenderer()))
	code = regexp.MustCompile(`<code[^<>]*>[^<]*</code>`)
	live = regexp.MustCompile(`@\w|#\d|(?i:gh-\d|www\.)|://`)
)

// Render turns GitHub-flavoured Markdown into HTML, and lets raw HTML through.
func Render(t testing.TB, source string) string {
	t.Helper()
	var b strings.Builder
	if err := renderer.Render(&b, []byte(source), gfm.Parse([]byte(source))); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

// Live returns the first mention, reference or address outside code in a rendered page, or "".
func Live(page string) string { return live.FindString(code.ReplaceAllString(page, " ")) }
