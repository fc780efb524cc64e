package review

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"gainsay/internal/code/change"
	"gainsay/internal/code/diff"
	"gainsay/internal/finding"
	"gainsay/internal/gate"
)

func changeOf(content string, paths ...string) *change.Change {
	ch := &change.Change{Content: content}
	for _, path := range paths {
		ch.Files = append(ch.Files, &diff.File{Path: path, OldPath: path, Status: diff.Modified})
	}
	return ch
}

// secondRound is a round in which a.go has been edited and c.go is new, after one that found F1 in a.go and b.go.
func secondRound() situation {
	raised := finding.Step{Action: finding.Raised, Round: 1, Content: "first"}
	return situation{
		change:   changeOf("second", "a.go", "b.go", "c.go"),
		delta:    changeOf("", "a.go", "c.go"),
		key:      "key",
		hasModel: true,
		baseline: &gate.Round{
			Number: 1,
			Key:    "key",
			Files:  2,
			Paths:  []string{"a.go", "b.go"},
			Stamp:  gate.Stamp{Content: "first"},
		},
		findings: []*finding.Finding{
			{ID: "F1", Blocking: true, State: finding.Open, Source: finding.Model, History: []finding.Step{raised}},
		},
	}
}

func unchanged(s *situation) { s.change, s.delta = changeOf("first", "a.go", "b.go"), changeOf("") }

func failedOnce(s *situation) {
	s.failed = []gate.Round{{Number: 2, Key: "key", Done: []string{"piece"}, Stamp: gate.Stamp{Content: "second"}}}
}

func (p plan) String() string {
	paths := func(files []*diff.File) (paths []string) {
		for _, f := range files {
			paths = append(paths, f.Path)
		}
		return paths
	}
	asked := slices.Sorted(maps.Keys(p.asked))
	return fmt.Sprint("whole", paths(p.whole), " edits", paths(p.edits), " asked", asked, " paid", p.paid)
}

func TestPlan(t *testing.T) {
	const everything = "whole[a.go b.go c.go] edits[] asked[F1] paid[]"
	for name, c := range map[string]struct {
		alter func(*situation)
		want  string
	}{
		"a later round":    {func(*situation) {}, "whole[c.go] edits[a.go] asked[F1] paid[]"},
		"a first round":    {func(s *situation) { s.baseline, s.delta = nil, nil }, everything},
		"a lost snapshot":  {func(s *situation) { s.delta = nil }, everything},
		"another reviewer": {func(s *situation) { s.key = "other" }, everything},
		"--full":           {func(s *situation) { failedOnce(s); s.full = true }, everything},
		"after nothing":    {func(s *situation) { s.baseline.Files = 0 }, everything},
		"rules alone":      {func(s *situation) { s.hasModel = false }, "whole[c.go] edits[a.go] asked[] paid[]"},
		"the same content": {unchanged, "whole[] edits[] asked[] paid[]"},
		"a retry":          {failedOnce, "whole[c.go] edits[a.go] asked[F1] paid[piece]"},
		"a claim on the same content": {
			func(s *situation) { unchanged(s); s.findings[0].State = finding.Claimed },
			"whole[] edits[] asked[F1] paid[]",
		},
		"a retry that has upheld the finding": {
			func(s *situation) {
				failedOnce(s)
				s.findings[0].History[0] = finding.Step{Round: 2, Content: "second"}
			},
			"whole[c.go] edits[a.go] asked[] paid[piece]",
		},
		"a finding that awaits a person": {
			func(s *situation) { s.findings[0].State = finding.AwaitingPerson },
			"whole[c.go] edits[a.go] asked[] paid[]",
		},
		"a pull under a file of the change, and beside it": {
			func(s *situation) {
				s.rebased = map[string]bool{"b.go": true, "theirs.go": true}
				s.delta = changeOf("", "a.go", "c.go", "theirs.go")
			},
			"whole[b.go c.go] edits[a.go] asked[F1] paid[]",
		},
		"a file that leaves the change": {
			func(s *situation) { s.change, s.delta = changeOf("second", "a.go"), changeOf("", "b.go") },
			"whole[] edits[b.go] asked[F1] paid[]",
		},
	} {
		s := secondRound()
		c.alter(&s)
		if got := makePlan(s).String(); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, c.want)
		}
	}
}
