package snapshot

import (
	"slices"
	"strings"
	"testing"

	"gainsay/internal/code/diff"
	"gainsay/internal/code/outline"
	"gainsay/internal/text"
)

func TestANewMethodDoesNotBringItsWholeClass(t *testing.T) {
	other := strings.Repeat("  other() {\n    return 0;\n  }\n\n", 20)
	f := newFile(&diff.File{Path: "a.ts", New: text.Lines("class A {\n" + other + "  added() {\n    return 1;\n  }\n\n" + other + "}\n")})
	if got := f.Function(diff.Span{Start: 81, End: 85}); !slices.Equal(got, []diff.Span{{Start: 81, End: 84}}) {
		t.Errorf("got %v", got)
	}
}

func TestEnclosingAgreesWithTheWholeOutline(t *testing.T) {
	method := "  m() {\n" + strings.Repeat("    step();\n", stretch/3) + "  }\n"
	f := newFile(&diff.File{Path: "a.ts", New: text.Lines(strings.Repeat("class A {\n"+strings.Repeat(method, 7)+"}\n\n", 3))})
	for line := -1; line <= len(f.New); line++ {
		got, _ := f.Enclosing(line)
		if want, _ := outline.Enclosing(f.Symbols(), line); got.Span != want.Span {
			t.Fatalf("line %d is in %v, want %v", line, got.Span, want.Span)
		}
	}
}
