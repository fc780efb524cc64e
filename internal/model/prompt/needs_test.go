package prompt

import (
	"slices"
	"strings"
	"testing"

	"gainsay/internal/code/diff"
	"gainsay/internal/code/related"
	"gainsay/internal/config"
)

func TestParseNeed(t *testing.T) {
	for written, want := range map[string]need{
		" ./a.go ":           {name: "a.go"},
		"a.go:10-40":         {name: "a.go", span: diff.Span{Start: 9, End: 40}, ranged: true},
		"base:a.go:40-10":    {name: "a.go", span: diff.Span{Start: 9, End: 40}, ranged: true, base: true},
		"a.go:5":             {name: "a.go", span: diff.Span{End: 5 + lineReach}, ranged: true},
		"range::parse":       {name: "range::parse"},
		"search: a//b.go:10": {name: "a//b.go:10", search: true},
	} {
		want.written = written
		if got := parseNeed(written); got != want {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
}

func TestServeKeepsToItsRoom(t *testing.T) {
	source := readerOf(added("big.txt", 90_000), added("small.txt", 300))
	for room := 100; room < 80_000; room += 1 + room/3 {
		part := newPart(source, room)
		served, err := part.Serve(t.Context(), []string{"big.txt", ".env", "small.txt", "small.txt:7-9"})
		if err != nil || served.Text == "" || len(served.Text) > room {
			t.Fatalf("room %d: %d bytes, %v", room, len(served.Text), err)
		}
		if room > 3000 && (!slices.Equal(served.Unmet, []string{"big.txt", ".env"}) || !part.Shows("small.txt", 2)) {
			t.Errorf("room %d: %q are unmet", room, served.Unmet)
		}
	}
}

func TestAFollowUpMayPassThePartsSize(t *testing.T) {
	source := readerOf(added("a.txt", 90_000), added("b.txt", 50_000))
	parts, err := Split(source, planFor(source, config.ContextRepo, 400_000))
	if err != nil {
		t.Fatal(err)
	}
	served, err := parts[0].Serve(t.Context(), []string{"b.txt"})
	if err != nil || len(served.Unmet) > 0 || len(parts[0].Text()) < PartBytes || strings.Contains(served.Text, "a.txt") {
		t.Errorf("%d bytes in all, %q are unmet, %v", len(parts[0].Text()), served.Unmet, err)
	}
}

func TestItemsAloneGetOnlyTheCodeThatTheyConcern(t *testing.T) {
	source := readerOf(added("a.py", 300), added("round.py", 300), added("tax.py", 300))
	item := Item{ID: "F1", Path: "a.py", Line: 1, Text: "> round_cents() drops a cent\n"}
	plan := Plan{MaxParts: 1, Room: 50_000, Items: []Item{item}}
	for path, name := range map[string]string{"round.py": "round_cents", "tax.py": "tax_rate"} {
		plan.Excerpts = append(plan.Excerpts, related.Excerpt{Path: path, Name: name, For: "a.py", Spans: []diff.Span{{End: 1}}})
	}
	parts, err := Split(source, plan)
	if err != nil || !slices.Equal(headings(parts[0]), []string{"a.py", "round.py"}) {
		t.Errorf("got %v, %v", headings(parts[0]), err)
	}
}
