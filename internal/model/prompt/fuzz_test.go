package prompt

import (
	"strings"
	"testing"

	"gainsay/internal/code/diff"
)

// A need is a model's text. No reply passes its room, or lets that text start a line.
func FuzzNeed(f *testing.F) {
	seeds := []string{
		"a.txt:1-3", "a.txt:9-0", "a.txt:2147483647", "a.txt:1--5", "a.txt:-1",
		"a.txt:1-9223372036854775807", "base:", "x\n# y",
	}
	for _, seed := range seeds {
		f.Add(seed)
	}
	source := readerOf(added("a.txt", 3000))
	f.Fuzz(func(t *testing.T, written string) {
		const room = 1000
		n := parseNeed(written)
		if n.ranged && n.span.Start < 0 {
			t.Fatalf("got %+v", n)
		}
		var w Writer
		newPart(source, room).fileReply(n, source.File("a.txt")).write(&w, room, func(*listing, []diff.Span) {})
		if w.Len() > room || strings.Contains(w.String(), "\n# ") {
			t.Errorf("got %q", w.String())
		}
	})
}
