package main

import (
	"bytes"
	"go/parser"
	"go/token"
	"math"
	"reflect"
	"strings"
	"testing"
	"time"
)

func times(ms ...time.Duration) []time.Duration {
	for i := range ms {
		ms[i] *= time.Millisecond
	}
	return ms
}

func TestResultIsOfMedians(t *testing.T) {
	got := tally{wall: times(90, 10, 30), toPrompt: times(8, 6, 70), status: times(5, 3, 100, 1),
		probe: &sample{wall: time.Hour, peakBytes: 3 << 19, gits: 7, prompts: []string{"abc", "de"}}}.result(row{name: "a"})
	want := result{Name: "a", Runs: 3, WallMs: 30, ToPromptMs: 8, GitStatusMs: 4, WallRatio: 7.5, ToPromptRatio: 2,
		PeakMiB: 1.5, GitProcesses: 7, BytesSent: 5, Calls: 2}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestGoals(t *testing.T) {
	ours := result{Name: "ours", WallMs: 30, BytesSent: 20}
	first, broken := result{Name: "first", WallMs: 10, BytesSent: 100}, result{Name: "first", Peer: true, Failure: "crashed"}
	none := math.NaN()
	for name, c := range map[string]struct {
		goal   goal
		others []result
		got    float64
		met    bool
	}{
		"at the limit": {ms(30), nil, 30, true},
		"over it":      {ms(29), nil, 30, false},
		"another row":  {timesRow("first", 1.2), []result{first}, 3, false},
		"a failed row": {timesRow("first", 1.2), []result{broken}, none, false},
		"the best peer": {beatsPeer,
			[]result{first, broken, {Peer: true, WallMs: 300}, {Peer: true, WallMs: 120}}, 0.25, true},
		"no peer":               {beatsPeer, []result{first}, none, false},
		"all rounds":            {allRounds(), []result{first}, 1.2, true},
		"a failed round":        {allRounds(), []result{first, broken}, none, false},
		"memory not measured":   {mib(32), nil, none, false},
		"only if it is refused": {ifRefused(true, ms(1)), nil, none, false},
	} {
		results := append(c.others, ours)
		judge(append(make(trial, len(c.others)), row{goals: []goal{c.goal}}), results)
		var want []target
		if !math.IsNaN(c.got) {
			want = []target{{c.goal.what, c.goal.most, c.got, c.met}}
		}
		if got := results[len(c.others)].Targets; !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, want %+v", name, got, want)
		}
	}
}

func TestNumbers(t *testing.T) {
	written := map[float64]string{0: "0", 0.05114: "0.0511", 4.996: "5", 99.96: "100", 999.5: "1,000", 1002003: "1,002,003"}
	for x, want := range written {
		if got := number(x); got != want {
			t.Errorf("number(%v) = %s, want %s", x, got, want)
		}
	}
}

func TestRefusalMustNameTheLimit(t *testing.T) {
	check := worksOrNames(exits(0), "limit of 5")
	for _, c := range []struct {
		sample
		ok bool
	}{
		{sample{}, true},
		{sample{code: 3, stdout: `{"error": {"message": "over the limit of 5"}}`}, true},
		{sample{code: 3, stdout: `{"error": {"message": "git ran out of memory"}}`}, false},
		{sample{code: 2, stderr: "fatal error: out of memory; limit of 5"}, false},
	} {
		if err := check(&c.sample); (err == nil) != c.ok {
			t.Errorf("%+v: got %v", c.sample, err)
		}
	}
}

func TestProject(t *testing.T) {
	for _, files := range []int{1, 30, smallRepo} {
		p, names, size := project{1, files}, map[string]bool{}, 0
		for i := range files {
			name, content := p.file(i)
			names[name], size = true, size+len(content)
			if _, again := p.file(i); !bytes.Equal(content, again) {
				t.Fatalf("%s is not repeatable", name)
			}
			if strings.HasSuffix(name, ".go") {
				if _, err := parser.ParseFile(token.NewFileSet(), name, content, 0); err != nil {
					t.Fatal(err)
				}
			}
		}
		if len(names) != files {
			t.Errorf("%d files have %d names", files, len(names))
		}
		if mean := size / files; files == smallRepo && (mean < 3000 || mean > 10_000) {
			t.Errorf("a file has %d bytes on average", mean)
		}
	}
}
