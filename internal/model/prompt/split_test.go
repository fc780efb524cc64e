package prompt

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"gainsay/internal/code/change"
	"gainsay/internal/code/diff"
	"gainsay/internal/code/git"
	"gainsay/internal/code/snapshot"
	"gainsay/internal/config"
)

// randomChange returns a change in which every line is different, and names those that it adds and removes.
func randomChange(random *rand.Rand) (*change.Change, []string) {
	ch := &change.Change{Tree: (&git.Repo{}).Scratch("").Tree("")}
	var changed []string
	serial := 0
	lines := func(kind string, n int) (out []string) {
		for range n {
			serial++
			out = append(out, fmt.Sprintf("<%s%d>%s", kind, serial, strings.Repeat("x", random.IntN(60))))
		}
		return out
	}
	for i := range 1 + random.IntN(12) {
		f := &diff.File{Path: fmt.Sprintf("d%d/f%02d.txt", i/4, i), Status: diff.Modified}
		for range 1 + random.IntN(6) {
			same := lines("same", random.IntN(2)*random.IntN(90)+min(len(f.Hunks), 1))
			removed := lines("old", random.IntN(2)*random.IntN(80))
			added := lines("new", random.IntN(2)*random.IntN(200)+1-min(len(removed), 1))
			f.Old, f.New = append(f.Old, same...), append(f.New, same...)
			f.Hunks = append(f.Hunks, diff.Hunk{
				Old: diff.Span{Start: len(f.Old), End: len(f.Old) + len(removed)}, New: diff.Span{Start: len(f.New), End: len(f.New) + len(added)}})
			f.Old, f.New, changed = append(f.Old, removed...), append(f.New, added...), append(append(changed, removed...), added...)
		}
		ch.Files = append(ch.Files, f)
	}
	return ch, changed
}

func TestEveryChangedLineIsInExactlyOnePart(t *testing.T) {
	for seed := range uint64(60) {
		random := rand.New(rand.NewPCG(seed, 2))
		ch, changed := randomChange(random)
		source := snapshot.New(ch, change.Filter{}, "")
		limit := 4000 + random.IntN(60_000)
		plan := Plan{Heading: "The change", Files: source.Files, Limit: limit, Room: limit - 1500, Prefer: 1000, MaxParts: 1000,
			Details: Details(source, []string{config.ContextDiff, config.ContextRepo}[seed%2])}
		for i, f := range source.Files {
			plan.Items = append(plan.Items, Item{ID: fmt.Sprint("F", i), Path: f.Path, Line: 1 + random.IntN(len(f.New)+1), Text: "## an item\n"})
		}
		parts, err := Split(source, plan)
		if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		marked, items := map[string]int{}, 0
		for _, part := range parts {
			if items += len(part.Items); len(part.Text()) > plan.Room {
				t.Fatalf("seed %d: a part has %d bytes, with room for %d", seed, len(part.Text()), plan.Room)
			}
			shown := map[string]bool{}
			for line := range strings.Lines(part.Text()) {
				margin, code, ok := strings.Cut(strings.TrimSuffix(line, "\n"), "|")
				if ok && shown[code] {
					t.Fatalf("seed %d: %q is in one part twice", seed, code)
				}
				if shown[code] = true; ok && !strings.HasSuffix(margin, " ") {
					marked[code]++
				}
			}
		}
		for _, line := range changed {
			if marked[line] != 1 {
				t.Fatalf("seed %d: %q is sent as changed %d times", seed, line, marked[line])
			}
		}
		if len(marked) != len(changed) || items != len(plan.Items) {
			t.Fatalf("seed %d: %d changed lines and %d items, want %d and %d", seed, len(marked), items, len(changed), len(plan.Items))
		}
	}
}
