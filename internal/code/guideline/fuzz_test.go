package guideline

import (
	"strings"
	"testing"
)

func FuzzFrontMatter(f *testing.F) {
	f.Add("---\nglobs: *.ts, src/**/*.{a,b} # why\npaths:\n  - \"src\"\n---\nRule.")
	f.Add("---\r\napplyTo: ['**']\r\n---\r\n")
	f.Fuzz(func(t *testing.T, doc string) {
		head, rest := cutFrontMatter(doc)
		if !strings.HasSuffix(strings.ReplaceAll(doc, "\r\n", "\n"), rest) {
			t.Errorf("the text after the front matter became %q", rest)
		}
		if matched, _ := head.applies("web/a.mdc", "web", []string{"src/a.ts"}); len(matched) > 0 {
			t.Errorf("%q matched a file outside the rule's folder", matched)
		}
	})
}
