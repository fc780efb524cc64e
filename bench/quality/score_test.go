package main

import (
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"gainsay/internal/code/diff"
	"gainsay/internal/finding"
	"gainsay/internal/gate"
	"gainsay/internal/model/prompt"
)

func issue(line int, category string) finding.Finding {
	return finding.Finding{File: "a.go", Line: line, Category: category, Section: finding.Issue}
}

func span(from, to int, category string) label {
	return label{Path: "a.go", From: from, To: to, Category: category, Context: "Diff Level"}
}

func TestFits(t *testing.T) {
	l := span(10, 12, defect)
	for _, c := range []struct {
		name  string
		m     matcher
		issue finding.Finding
		label label
		want  bool
	}{
		{"first line", matcher{}, issue(10, ""), l, true},
		{"last line", matcher{}, issue(12, ""), l, true},
		{"just before", matcher{}, issue(9, ""), l, false},
		{"just after", matcher{}, issue(13, ""), l, false},
		{"slack before", matcher{slack: 3}, issue(7, ""), l, true},
		{"slack after", matcher{slack: 3}, issue(15, ""), l, true},
		{"past the slack", matcher{slack: 3}, issue(16, ""), l, false},
		{"another file", matcher{}, finding.Finding{File: "b/a.go", Line: 10}, l, false},
		{"no line is not near line 1", matcher{slack: 3}, issue(0, ""), span(1, 1, defect), false},
		{"category ignored", matcher{}, issue(10, "security"), l, true},
		{"category differs", matcher{category: true}, issue(10, "security"), l, false},
		{"category agrees", matcher{category: true}, issue(10, "concurrency"), l, true},
	} {
		if got := c.m.fits(c.issue, c.label); got != c.want {
			t.Errorf("%s: got %t", c.name, got)
		}
	}
}

func TestCategoryOf(t *testing.T) {
	for word, want := range map[string]string{
		"": defect, "correctness": defect, "data": defect, "latest": defect, "Security": security,
		"sql-injection": security, "performance": performance, "tests": maintainability, "code_style": maintainability,
	} {
		if got := categoryOf(issue(1, word)); got != want {
			t.Errorf("%q: got %q, want %q", word, got, want)
		}
	}
}

// mostPairs tries every assignment.
func mostPairs(m matcher, issues []finding.Finding, labels []label) int {
	if len(issues) == 0 {
		return 0
	}
	best := mostPairs(m, issues[1:], labels)
	for j, l := range labels {
		if m.fits(issues[0], l) {
			best = max(best, 1+mostPairs(m, issues[1:], slices.Delete(slices.Clone(labels), j, j+1)))
		}
	}
	return best
}

func TestPairsIsTheLargestMatching(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		var issues []finding.Finding
		var labels []label
		for range random.IntN(7) {
			issues = append(issues, issue(1+random.IntN(15), []string{"data", "security"}[random.IntN(2)]))
		}
		for range random.IntN(7) {
			from := 1 + random.IntN(12)
			labels = append(labels, span(from, from+random.IntN(6), categories[random.IntN(2)]))
		}
		m := matcher{random.IntN(3), random.IntN(2) == 0}
		if got, want := m.pairs(issues, labels), mostPairs(m, issues, labels); got != want {
			t.Fatalf("%+v on %v and %v: got %d, want %d", m, issues, labels, got, want)
		}
	}
}

func reviewed(labels []label, attempts ...attempt) result {
	return result{&pull{Labels: labels}, &record{Attempts: attempts}}
}

func TestScore(t *testing.T) {
	nitpick, question := issue(40, "style"), issue(50, "performance")
	nitpick.Section, question.Section = finding.Nitpick, finding.Question
	far := span(20, 20, security)
	far.Context = "Repo Level"
	results := []result{
		reviewed([]label{span(10, 10, defect), far, span(40, 40, maintainability), span(50, 50, performance)},
			attempt{Outcome: gate.Fix, Findings: []finding.Finding{
				issue(10, "correctness"), issue(10, "data"), // a repeat
				issue(20, "correctness"), // the right place, in the wrong category
				issue(70, "security"),    // where only the next case has a label
				nitpick, question,
			}}),
		reviewed([]label{span(70, 70, security), span(80, 80, defect)},
			attempt{Outcome: gate.Incomplete, Findings: []finding.Finding{issue(80, "correctness")}}),
	}
	// Precision and recall by location, and then with the category too.
	want := map[string][4]ratio{
		"all":                            {{3, 5}, {3, 6}, {2, 5}, {2, 6}},
		"bugs (all but maintainability)": {{3, 5}, {3, 5}, {2, 5}, {2, 5}},
		defect:                           {{3, 4}, {2, 2}, {2, 4}, {2, 2}},
		security:                         {{0, 1}, {1, 2}, {0, 1}, {0, 2}},
		performance:                      {{}, {0, 1}, {}, {0, 1}},
		maintainability:                  {{}, {0, 1}, {}, {0, 1}},
		"bugs, Diff Level":               {{}, {2, 4}, {}, {2, 4}},
		"bugs, Repo Level":               {{}, {1, 1}, {}, {0, 1}},
	}
	for _, g := range groups() {
		var got [4]ratio
		got[0], got[1] = matcher{}.score(results, g)
		got[2], got[3] = matcher{category: true}.score(results, g)
		if got != want[g.name] {
			t.Errorf("%s: got %v, want %v", g.name, got, want[g.name])
		}
	}
}

func TestCostCountsFailedAttempts(t *testing.T) {
	usage := gate.Usage{Calls: 2, PromptBytes: 100, InputTokens: 30, OutputTokens: 5}
	failed := attempt{Outcome: gate.Incomplete, Usage: usage, Wall: time.Second}
	passed := attempt{Outcome: gate.Pass, Usage: usage, Wall: time.Second, Findings: []finding.Finding{issue(1, ""), {Section: finding.Nitpick}}}
	c := costOf([]result{reviewed(nil, failed, passed), reviewed(nil, failed)})
	if c.Usage != (gate.Usage{Calls: 6, PromptBytes: 300, InputTokens: 90, OutputTokens: 15}) ||
		c.complete != (ratio{1, 2}) || c.retries != 1 || c.unscored != 1 || c.total != 3*time.Second {
		t.Errorf("got %+v", c)
	}
}

func TestSpread(t *testing.T) {
	for want, values := range map[string][]int{
		"-": nil, "7, p90 7": {7}, "2, p90 9": {9, 1, 2}, "5, p90 9": {10, 9, 8, 7, 6, 5, 4, 3, 2, 1},
	} {
		if got := spread(values); got != want {
			t.Errorf("%v: got %q, want %q", values, got, want)
		}
	}
}

func TestShownLines(t *testing.T) {
	row := func(mark string, n int) string { return prompt.Row(diff.Row{Mark: mark, Number: n, Text: "## b.go|9"}) }
	prompts := []string{
		"## a.go (modified)\n" + row(" ", 1) + row("-", 2) + row("+", 3) + prompt.Gap + row(" ", 8) + "> 20|quoted\n" +
			"## a.gold (added)\n" + row("+", 30) + "## a.go (copy).go\n" + row(" ", 31),
		"## a.go\n" + row(" ", 12) + "# Another section\n" + row(" ", 40),
	}
	if got := slices.Sorted(maps.Keys(shownLines(prompts, "a.go"))); !slices.Equal(got, []int{1, 3, 8, 12}) {
		t.Errorf("got %v", got)
	}
}

func TestRefusedCaseShowsNoLines(t *testing.T) {
	var c coverage
	c.add(&pull{Labels: []label{span(1, 4, defect)}}, attempt{Outcome: gate.Incomplete})
	if c.built != (ratio{0, 1}) || c.lines != (ratio{0, 4}) || c.labels != (ratio{0, 1}) || len(c.bytes) != 0 || len(c.gaps) != 1 {
		t.Errorf("got %+v", c)
	}
}
