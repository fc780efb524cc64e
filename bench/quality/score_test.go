package main

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"gainsay/internal/code/diff"
	"gainsay/internal/finding"
	"gainsay/internal/gate"
	"gainsay/internal/model/prompt"
)

func issue(line int) finding.Finding {
	return finding.Finding{File: "a.go", Line: line, Section: finding.Issue}
}

func span(from, to int) site { return site{"a.go", from, to} }

func TestIsNear(t *testing.T) {
	for _, c := range []struct {
		name    string
		finding finding.Finding
		site    site
		slack   int
		want    bool
	}{
		{"first line", issue(10), span(10, 12), 0, true},
		{"last line", issue(12), span(10, 12), 0, true},
		{"just before", issue(9), span(10, 12), 0, false},
		{"just after", issue(13), span(10, 12), 0, false},
		{"slack before", issue(7), span(10, 12), 3, true},
		{"slack after", issue(15), span(10, 12), 3, true},
		{"past the slack", issue(16), span(10, 12), 3, false},
		{"another file", finding.Finding{File: "b/a.go", Line: 10}, span(10, 12), 0, false},
		{"no line is not near line 1", issue(0), span(1, 1), 3, false},
	} {
		if got := isNear(c.finding, c.site, c.slack); got != c.want {
			t.Errorf("%s: got %t", c.name, got)
		}
	}
}

// mostPairs tries every assignment.
func mostPairs(findings []finding.Finding, problems []site, slack int) int {
	if len(findings) == 0 {
		return 0
	}
	best := mostPairs(findings[1:], problems, slack)
	for j, problem := range problems {
		if isNear(findings[0], problem, slack) {
			others := slices.Delete(slices.Clone(problems), j, j+1)
			best = max(best, 1+mostPairs(findings[1:], others, slack))
		}
	}
	return best
}

func TestPairsIsTheLargestMatching(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		var findings []finding.Finding
		var problems []site
		for range random.IntN(7) {
			findings = append(findings, issue(1+random.IntN(15)))
		}
		for range random.IntN(7) {
			from := 1 + random.IntN(12)
			problems = append(problems, span(from, from+random.IntN(6)))
		}
		slack := random.IntN(3)
		if got, want := pairs(findings, problems, slack), mostPairs(findings, problems, slack); got != want {
			t.Fatalf("slack %d on %v and %v: got %d, want %d", slack, findings, problems, got, want)
		}
	}
}

func TestScore(t *testing.T) {
	blocker, nitpick, question := issue(10), issue(40), issue(50)
	blocker.Blocking = true
	nitpick.Section = finding.Nitpick
	question.Section = finding.Question
	usage := gate.Usage{Calls: 2, PromptBytes: 100}
	failed := attempt{Outcome: gate.Incomplete, Usage: usage, Wall: time.Second, Findings: []finding.Finding{issue(80)}}
	finished := attempt{
		Outcome:  gate.Fix,
		Usage:    usage,
		Wall:     time.Second,
		Findings: []finding.Finding{blocker, blocker, issue(70), nitpick, question},
	}

	var got score
	retried := &record{Attempts: []attempt{failed, finished}, BilledBytes: 110}
	got.add(&change{problems: []site{span(10, 10), span(40, 40), span(50, 50)}}, retried, 0)
	got.add(&change{problems: []site{span(70, 70), span(80, 80)}}, &record{Attempts: []attempt{failed}, BilledBytes: 100}, 0)
	want := score{
		complete:    ratio{1, 2},
		nearFinding: ratio{3, 5},
		nearBlocker: ratio{1, 5},
		findings:    5,
		blockers:    2,
		usage:       gate.Usage{Calls: 6, PromptBytes: 300},
		billedBytes: 210,
		wall:        3 * time.Second,
	}
	if got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestBilledBytes(t *testing.T) {
	a, b, c := strings.Repeat("a", 100), strings.Repeat("b", 100), strings.Repeat("c", 100)
	for _, test := range []struct {
		name     string
		requests []string
		want     int
	}{
		{"none", nil, 0},
		{"a retry", []string{a, a}, 110},
		{"a follow-up", []string{a, a + b, a + b + c}, 330},
		{"parts with one opening", []string{a + b, a + c}, 310},
		{"a follow-up to an older request", []string{a + b, c, a + b + c}, 420},
		{"a repeat that is not at the start", []string{a + c, b + c}, 400},
	} {
		if got := billedBytes(test.requests); got != test.want {
			t.Errorf("%s: got %d, want %d", test.name, got, test.want)
		}
	}
}

func row(mark string, number int) string {
	return prompt.Row(diff.Row{Mark: mark, Number: number, Text: "## b.go|9"})
}

func TestShownLines(t *testing.T) {
	prompts := []string{
		"## a.go (modified)\n" + row(" ", 1) + row("-", 2) + row("+", 3) + prompt.Gap + row(" ", 8) + "> 20|quoted\n" +
			"## a.gold (added)\n" + row("+", 30) + "## a.go (copy).go\n" + row(" ", 31),
		"## a.go\n" + row(" ", 12) + "# Another section\n" + row(" ", 40),
	}
	if got := slices.Sorted(maps.Keys(shownLines(prompts, "a.go"))); !slices.Equal(got, []int{1, 3, 8, 12}) {
		t.Errorf("got %v", got)
	}
}

func TestCoverage(t *testing.T) {
	c := &change{evidence: []site{span(1, 2), span(1, 4), span(1, 5)}}
	built := attempt{Usage: gate.Usage{PromptBytes: 3000}, Prompts: []string{"## a.go\n" + row(" ", 1) + row(" ", 2)}}
	var v coverage
	v.add(c, built, 2000)
	v.add(c, attempt{Outcome: gate.Incomplete}, 5000)
	const want = "all repo 1/2 1.00 2.00 3.00 0.03 1.50 2/6 1/6 -"
	if got := strings.Join(v.row("all", "repo"), " "); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
