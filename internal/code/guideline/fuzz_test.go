package guideline

import (
	"strings"
	"testing"

	"gainsay/internal/text/markdown"
)

func FuzzFrontMatter(f *testing.F) {
	f.Add("---\nglobs: *.ts, src/**/*.{a,b} # why\npaths:\n  - \"src\"\n---\nRule.")
	f.Add("---\r\napplyTo: ['**']\r\n---\r\n")
	f.Fuzz(func(t *testing.T, doc string) {
		head, rest := markdown.CutFrontMatter(doc)
		if !strings.HasSuffix(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(doc), rest) {
			t.Errorf("the text after the front matter became %q", rest)
		}
		if matched, _ := applies(head, "web/a.mdc", "web", []string{"src/a.ts"}); len(matched) > 0 {
			t.Errorf("%q matched a file outside the rule's folder", matched)
		}
	})
}
