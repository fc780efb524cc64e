package prompt

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gainsay/internal/code/change"
	"gainsay/internal/code/diff"
	"gainsay/internal/code/git"
	"gainsay/internal/code/related"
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
				Old: diff.Span{Start: len(f.Old), End: len(f.Old) + len(removed)},
				New: diff.Span{Start: len(f.New), End: len(f.New) + len(added)},
			})
			f.Old, f.New = append(f.Old, removed...), append(f.New, added...)
			changed = slices.Concat(changed, removed, added)
		}
		ch.Files = append(ch.Files, f)
	}
	return ch, changed
}

func planFor(source *snapshot.Reader, scope string, limit int) Plan {
	return Plan{
		Heading:  "The change",
		Files:    source.Files,
		Details:  Details(scope),
		MaxParts: 1000,
		Limit:    limit,
		Room:     limit - 1500,
	}
}

// countChanged counts the rows of a part that are marked as changed, by their text. No row may be in a part twice.
func countChanged(t *testing.T, part *Part, counts map[string]int) {
	t.Helper()
	shown := map[string]bool{}
	for line := range strings.Lines(part.Text()) {
		margin, code, isRow := strings.Cut(strings.TrimSuffix(line, "\n"), "|")
		if !isRow {
			continue
		}
		if shown[code] {
			t.Fatalf("%q is in one part twice", code)
		}
		shown[code] = true
		if !strings.HasSuffix(margin, " ") {
			counts[code]++
		}
	}
}

func TestEveryChangedLineIsInExactlyOnePart(t *testing.T) {
	for seed := range uint64(60) {
		random := rand.New(rand.NewPCG(seed, 2))
		ch, changed := randomChange(random)
		source := snapshot.New(ch, change.Filter{}, "")
		limit := 4000 + random.IntN([]int{60_000, 60_000, 400_000}[seed%3])
		plan := planFor(source, []string{config.ContextDiff, config.ContextRepo}[seed%2], limit)
		for i, f := range source.Files {
			item := Item{ID: fmt.Sprint("F", i), Path: f.Path, Line: 1 + random.IntN(len(f.New)+1), Text: "## an item\n"}
			plan.Items = append(plan.Items, item)
		}
		parts, err := Split(source, plan)
		if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		marked, items := map[string]int{}, 0
		for _, part := range parts {
			items += len(part.Items)
			if size := len(part.Text()) + plan.Limit - plan.Room; size > min(plan.Limit, PartBytes) {
				t.Fatalf("seed %d: a request has %d bytes, and the limit is %d", seed, size, plan.Limit)
			}
			countChanged(t, part, marked)
		}
		for _, line := range changed {
			if marked[line] != 1 {
				t.Fatalf("seed %d: %q is sent as changed %d times", seed, line, marked[line])
			}
		}
		if len(marked) != len(changed) || items != len(plan.Items) {
			t.Fatalf("seed %d: %d changed lines and %d items, want %d and %d",
				seed, len(marked), items, len(changed), len(plan.Items))
		}
	}
}

// readerOf returns the reader of a change to files, which must be in path order.
func readerOf(files ...*diff.File) *snapshot.Reader {
	return snapshot.New(&change.Change{Tree: (&git.Repo{}).Scratch("").Tree(""), Files: files}, change.Filter{}, "")
}

func added(path string, size int) *diff.File {
	lines := slices.Repeat([]string{strings.Repeat("x", 94)}, size/100)
	return &diff.File{Path: path, Status: diff.Added, New: lines, Hunks: []diff.Hunk{{New: diff.Span{End: len(lines)}}}}
}

func headings(part *Part) (paths []string) {
	for line := range strings.Lines(part.Text()) {
		if words := strings.Fields(line); len(words) > 1 && words[0] == "##" {
			paths = append(paths, words[1])
		}
	}
	return paths
}

func TestPartsKeepTestsWithTheirSource(t *testing.T) {
	source := readerOf(
		added("README.md", 1000), added("a/cart.py", 30_000), added("a/tax.py", 20_000), added("b/user.py", 40_000),
		added("tests/test_all.py", 1000), added("tests/test_cart.py", 20_000), added("tests/test_user.py", 20_000),
	)
	parts, err := Split(source, planFor(source, config.ContextRepo, 400_000))
	if err != nil {
		t.Fatal(err)
	}
	want := [][]string{
		{"a/cart.py", "a/tax.py", "tests/test_cart.py"},
		{"b/user.py", "tests/test_user.py", "tests/test_all.py", "README.md"},
	}
	if !slices.EqualFunc(parts, want, func(p *Part, want []string) bool { return slices.Equal(headings(p), want) }) {
		t.Errorf("got %d parts, the first with %v", len(parts), headings(parts[0]))
	}
}

// inFunctions returns a change that adds size bytes to each of 50 files, within a function of about 1,100 bytes.
func inFunctions(size int) *snapshot.Reader {
	var files []*diff.File
	for i := range 50 {
		half := slices.Repeat([]string{"    kept = " + strings.Repeat("1", 40)}, 10)
		line := fmt.Sprintf("    added%d = %s", i, strings.Repeat("1", size))
		files = append(files, &diff.File{
			Path:   fmt.Sprintf("f%02d.py", i),
			Status: diff.Modified,
			Old:    slices.Concat([]string{"def f():"}, half, half),
			New:    slices.Concat([]string{"def f():"}, half, []string{line}, half),
			Hunks:  []diff.Hunk{{Old: diff.Span{Start: 11, End: 11}, New: diff.Span{Start: 11, End: 12}}},
		})
	}
	return readerOf(files...)
}

func TestContextNeverCostsASecondCall(t *testing.T) {
	split := func(plan Plan, source *snapshot.Reader) (parts []*Part, functions int) {
		parts, err := Split(source, plan)
		if err != nil {
			t.Fatal(err)
		}
		for _, part := range parts {
			functions += strings.Count(part.Text(), "def f():")
		}
		return parts, functions
	}
	squeezed := 0
	for size := 500; size < 2000; size += 50 {
		source := inFunctions(size)
		plan := planFor(source, config.ContextRepo, 400_000)
		plan.Excerpts = []related.Excerpt{{}}
		bare, _ := split(planFor(source, config.ContextDiff, 400_000), source)
		parts, functions := split(plan, source)
		switch {
		case len(bare) == 1 && (len(parts) > 1 || len(parts[0].Text()) > PartBytes):
			t.Errorf("%d bytes a file: %d parts, the first of %d bytes", size, len(parts), len(parts[0].Text()))
		case len(bare) > 1 && functions < 50:
			t.Errorf("%d bytes a file: it is split all the same, and has only %d functions", size, functions)
		case functions > 0 && functions < 50:
			squeezed++
			plan.Done = func(key string) bool { return slices.Contains(parts[0].Keys, key) }
			if again, _ := split(plan, source); len(again) > 0 {
				t.Errorf("%d bytes a file: a retry sends %d pieces again", size, len(again[0].Keys))
			}
		}
	}
	if squeezed == 0 {
		t.Error("the room that is left never goes to functions")
	}
}

func TestARetryMakesNoRoomForWhatIsPaid(t *testing.T) {
	source := inFunctions(2000)
	plan := planFor(source, config.ContextRepo, 400_000)
	parts, err := Split(source, plan)
	if err != nil || len(parts) != 2 {
		t.Fatalf("%d parts (%v), want 2", len(parts), err)
	}
	plan.Done = func(key string) bool { return slices.Contains(parts[1].Keys, key) }
	again, err := Split(source, plan)
	if err != nil || len(again) != 1 || !slices.Equal(again[0].Keys, parts[0].Keys) {
		t.Errorf("the first part is not sent as it was (%v)", err)
	}
}

func TestEachPartTellsOfARepeatedEdit(t *testing.T) {
	var files []*diff.File
	for i := range 200 {
		lines := func(name string) []string {
			return []string{"before()", fmt.Sprintf("x%d = %s(1)", i, name), "after()"}
		}
		line := diff.Span{Start: 1, End: 2}
		files = append(files, &diff.File{
			Path:   fmt.Sprintf("f%03d.py", i),
			Status: diff.Modified,
			Old:    lines("fetch"),
			New:    lines("load"),
			Hunks:  []diff.Hunk{{Old: line, New: line}},
		})
	}
	source := readerOf(files...)
	parts, err := Split(source, planFor(source, config.ContextRepo, 16_000))
	if err != nil || len(parts) < 2 {
		t.Fatal(len(parts), err)
	}
	var all string
	for _, part := range parts {
		all += part.Text()
	}
	for row, want := range map[string]int{
		"\n2+|x": len(files), "\n-|": 1, "|before()": 1, `> "fetch" became "load"`: len(parts),
	} {
		if got := strings.Count(all, row); got != want {
			t.Errorf("%q is there %d times, want %d", row, got, want)
		}
	}
}

func TestALaterRoundListsOnlyTheNearFilesOfALargeChange(t *testing.T) {
	files := []*diff.File{added("near/sent.txt", 100), added("near/beside.txt", 100)}
	for i := range 100 {
		files = append(files, added(fmt.Sprintf("far/other-%d.txt", i), 100))
	}
	source := readerOf(files...)
	plan := planFor(source, config.ContextRepo, 400_000)
	plan.Files, plan.Overview = []*snapshot.File{source.File("near/sent.txt")}, true
	parts, err := Split(source, plan)
	if err != nil {
		t.Fatal(err)
	}
	got := parts[0].Text()
	if !strings.Contains(got, "beside.txt") || !strings.Contains(got, "And 100 files") || strings.Contains(got, "far/") {
		t.Errorf("got %s", got)
	}
}
