package text

import (
	"slices"
	"testing"
)

func TestUnique(t *testing.T) {
	first := []string{"b", "a", "b", "B"}
	if got := Unique(first, nil, []string{"c", "a"}); !slices.Equal(got, []string{"b", "a", "B", "c"}) {
		t.Errorf("got %q", got)
	}
	if first[2] != "b" {
		t.Errorf("a list was changed to %q", first)
	}
}
