package match

import (
	"fmt"
	"testing"

	"gainsay/internal/code/change"
	"gainsay/internal/code/diff"
	"gainsay/internal/code/git"
	"gainsay/internal/code/snapshot"
	"gainsay/internal/finding"
)

func samplePlacer() *Placer {
	lines := []string{"package a", "", "func F() {", "\tsave(a)", "\tsave(b)", "}", "", "func G() {", "\tkeep(c)", "}"}
	files := []*diff.File{
		{Path: "a.go", OldPath: "a.go", Status: diff.Added, New: lines, Hunks: []diff.Hunk{{New: diff.Span{End: len(lines)}}}},
		{Path: "gone.go", OldPath: "gone.go", Status: diff.Deleted, Old: lines[:1], Hunks: []diff.Hunk{{Old: diff.Span{End: 1}}}},
		{Path: "mode.sh", OldPath: "mode.sh", Status: diff.Modified},
	}
	ch := &change.Change{Tree: (&git.Repo{}).Scratch("").Tree(""), Files: files}
	return NewPlacer(snapshot.New(ch, change.Filter{}, ""))
}

func ignoredError(quote string) finding.Finding {
	return finding.Finding{
		Title: "The error from save is ignored",
		Why:   "A failed save loses the record in silence.",
		File:  "a.go",
		Quote: quote,
	}
}

func TestMerging(t *testing.T) {
	race := finding.Finding{Title: "Called before the lock is taken", Why: "Two goroutines race.", File: "a.go", Quote: "save(a)"}
	for name, c := range map[string]struct {
		now       finding.Finding
		sameAs    string
		dismissed bool
		want      string
	}{
		"the same words in the same place":          {now: ignoredError("save(a)"), want: "F1"},
		"the same mistake on the next line":         {now: ignoredError("save(b)")},
		"another bug on the same line":              {now: race},
		"other words, named by sameAs":              {now: race, sameAs: "f1", want: "F1"},
		"sameAs cannot hide new code behind an old": {now: ignoredError("package a"), sameAs: "F1", dismissed: true},
	} {
		p := samplePlacer()
		known := p.Place(ignoredError("save(a)"))
		known.ID, known.State = "F1", finding.Open
		if c.dismissed {
			known.State, known.Resolution = finding.Closed, finding.FalsePositive
		}
		now := p.Place(c.now)
		now.SameAs = c.sameAs
		m := NewMerger([]Placed{known})
		m.Add(now, 0)
		got := m.Findings()
		if len(got) != 1 || got[0].ID != c.want || (got[0].Fingerprint == known.Fingerprint) != (c.want != "") {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestOneAnswerNeverMergesWithItself(t *testing.T) {
	p, m := samplePlacer(), NewMerger(nil)
	const n = 50
	for i := range n {
		r := ignoredError("save(a)")
		r.Title += fmt.Sprint(" in case ", i)
		m.Add(p.Place(r), 0)
	}
	fingerprints := map[string]bool{}
	for _, f := range m.Findings() {
		fingerprints[f.Fingerprint] = true
	}
	if len(fingerprints) != n {
		t.Errorf("%d reports became %d findings", n, len(fingerprints))
	}
}

// FuzzPlace checks that no finding is placed outside its file, or moves with no edit.
func FuzzPlace(f *testing.F) {
	f.Add("a.go", uint16(4), "save(a)")
	f.Add("gone.go", uint16(0), "package a")
	f.Add("mode.sh", uint16(7), "")
	f.Fuzz(func(t *testing.T, file string, line uint16, quote string) {
		p := samplePlacer()
		got := p.Place(finding.Finding{File: file, Line: int(line), Quote: quote, Section: finding.Issue})
		if got.Found && got.Line > len(p.source.File(got.File).New) {
			t.Fatalf("%s is past the end", got.Place())
		}
		if again := p.Follow(&got.Finding, nil); got.quoted && again.quoted && again.CodeID != got.CodeID {
			t.Fatalf("its code changed from %s to %s with no edit", got.CodeID, again.CodeID)
		}
	})
}
