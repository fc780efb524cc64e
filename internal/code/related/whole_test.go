package related

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"gainsay/internal/code/diff"
)

func TestWholeFilesShareABudget(t *testing.T) {
	file := func(path string, lines, added int) *diff.File {
		return &diff.File{Path: path, New: slices.Repeat([]string{strings.Repeat("x", 49)}, lines), Hunks: []diff.Hunk{{New: diff.Span{End: added}}}}
	}
	whole := Whole([]*diff.File{file("dear", 390, 1), file("long", 401, 400), file("new", 400, 400), file("small", 20, 1), file("middling", 300, 1)})
	if got := strings.Join(slices.Sorted(maps.Keys(whole)), " "); got != "middling new small" {
		t.Errorf("got %s", got)
	}
}
