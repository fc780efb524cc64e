package match

import (
	"testing"

	"gainsay/internal/code/diff"
	"gainsay/internal/code/snapshot"
	"gainsay/internal/text"
)

var sample = &diff.File{
	Status: diff.Modified,
	Old:    []string{"func f() {", "\tcheckPermission(user)", "\tretry()", "}"},
	New:    []string{"func f() {", "\tretry()", "\ttotal := price *", "\t\tcount", "", "", "", "", "", "\tretry()", "}"},
	Hunks: []diff.Hunk{
		{Old: diff.Span{Start: 1, End: 2}, New: diff.Span{Start: 1, End: 1}},
		{Old: diff.Span{Start: 3, End: 3}, New: diff.Span{Start: 2, End: 4}},
	},
}

func TestFind(t *testing.T) {
	for _, c := range []struct {
		quote string
		line  int
		want  diff.Span
	}{
		{"total := price * count", 99, diff.Span{Start: 2, End: 4}},
		{"retry()", 1, diff.Span{Start: 1, End: 2}},
		{"retry()", 8, diff.Span{Start: 9, End: 10}},
		{"`retry()`", 99, diff.Span{Start: 9, End: 10}},
		{"```go\n3+|\ttotal := price *\n4+|\t\tcount\n```", 0, diff.Span{Start: 2, End: 4}},
		{" func f() {\n-\tcheckPermission(user)\n \tretry()", 5, diff.Span{Start: 0, End: 2}},
		{"-|\tcheckPermission(user)", 9, diff.Span{Start: 1, End: 1}},
		{"total := price * ...\n// my comment", 9, diff.Span{Start: 2, End: 3}},
	} {
		if got, ok := NewIndex(&snapshot.File{File: sample}).Find(c.quote, c.line); !ok || got != c.want {
			t.Errorf("%q near %d is at %v, %t; want %v", c.quote, c.line, got, ok, c.want)
		}
	}
	for _, quote := range []string{"", " \n", "...", "never written", "}\nnever written"} {
		if got, ok := NewIndex(&snapshot.File{File: sample}).Find(quote, 1); ok {
			t.Errorf("%q was found at %v", quote, got)
		}
	}
	if _, ok := NewIndex(&snapshot.File{File: sample}).Exact("checkPermission(user)", 2); ok {
		t.Error("a removed line counts as still there")
	}
}

func TestInHunk(t *testing.T) {
	for line, want := range map[int]bool{0: false, 1: true, 7: true, 8: false, 99: false} {
		if got := NewIndex(&snapshot.File{File: sample}).InHunk(line); got != want {
			t.Errorf("line %d: %t", line, got)
		}
	}
}

func TestFollow(t *testing.T) {
	for before, after := range map[int]int{1: 1, 2: 2, 3: 2, 4: 5} {
		if got := followLine(sample.Hunks, before); got != after {
			t.Errorf("line %d went to %d, want %d", before, got, after)
		}
	}
}

func FuzzFind(f *testing.F) {
	f.Add("a\n\n  b c\n", "-gone\n", "2+|b", 2)
	f.Fuzz(func(t *testing.T, now, before, quote string, line int) {
		file := &diff.File{Status: diff.Modified, Old: text.Lines(before), New: text.Lines(now)}
		file.Hunks = []diff.Hunk{{Old: diff.Span{End: len(file.Old)}, New: diff.Span{End: len(file.New)}}}
		x := NewIndex(&snapshot.File{File: file})
		if s, ok := x.Find(quote, line); ok && (s.Start < 0 || s.Start > s.End || s.End > len(file.New)) {
			t.Errorf("%v is outside a file of %d lines", s, len(file.New))
		}
		for i, shown := range file.New {
			shown = text.Safe(shown)
			if s, ok := x.Exact(shown, i+1); squeeze(shown) != "" && (!ok || !s.Has(i)) {
				t.Errorf("line %d, %q, was found at %v, %t", i+1, shown, s, ok)
			}
		}
	})
}
