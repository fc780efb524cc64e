package review

import (
	"encoding/json"
	"fmt"
	"testing"

	"gainsay/internal/code/change"
	"gainsay/internal/code/diff"
	"gainsay/internal/code/git"
	"gainsay/internal/code/snapshot"
	"gainsay/internal/finding"
)

func samplePlacer() *placer {
	lines := []string{"package a", "", "func F() {", "\tsave(a)", "\tsave(b)", "}"}
	return newPlacer(snapshot.New(&change.Change{Tree: (&git.Repo{}).Scratch("").Tree(""), Files: []*diff.File{
		{Path: "a.go", OldPath: "a.go", Status: diff.Added, New: lines, Hunks: []diff.Hunk{{New: diff.Span{End: len(lines)}}}},
		{Path: "gone.go", OldPath: "gone.go", Status: diff.Deleted, Old: lines[:1], Hunks: []diff.Hunk{{Old: diff.Span{End: 1}}}},
		{Path: "mode.sh", OldPath: "mode.sh", Status: diff.Modified},
	}}, change.Filter{}, ""), nil)
}

func unchecked(quote string) report {
	return report{Title: "The error from save is ignored", Why: "A failed save loses the record in silence.", Severity: finding.High, File: "a.go", Quote: quote}
}

func TestMerging(t *testing.T) {
	other := report{Title: "Called before the lock is taken", Why: "Two goroutines race on the map.", Severity: finding.High, File: "a.go", Quote: "save(a)"}
	named := other
	named.SameAs = "f1"
	elsewhere := unchecked("package a")
	elsewhere.SameAs = "F1"
	for name, c := range map[string]struct {
		now       report
		dismissed bool
		want      string
	}{
		"the same words in the same place":          {unchecked("save(a)"), false, "F1"},
		"the same mistake on the next line":         {unchecked("save(b)"), false, ""},
		"another bug on the same line":              {other, false, ""},
		"other words, named by sameAs":              {named, false, "F1"},
		"sameAs cannot hide new code behind an old": {elsewhere, true, ""},
	} {
		p := samplePlacer()
		known := p.place(unchecked("save(a)"), "one", 70)
		if known.ID, known.State = "F1", finding.Open; c.dismissed {
			known.State, known.Resolution = finding.Closed, finding.FalsePositive
		}
		m := newMerger([]placed{known})
		m.add(p.place(c.now, "two", 70), 0)
		if got := m.findings(); len(got) != 1 || got[0].ID != c.want || (got[0].Fingerprint == known.Fingerprint) != (c.want != "") {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestOneAnswerNeverMergesWithItself(t *testing.T) {
	p, m := samplePlacer(), newMerger(nil)
	const n = 50
	for i := range n {
		r := unchecked("save(a)")
		r.Title += fmt.Sprint(" in case ", i)
		m.add(p.place(r, "one", 70), 0)
	}
	fingerprints := map[string]bool{}
	for _, f := range m.findings() {
		fingerprints[f.Fingerprint] = true
	}
	if len(fingerprints) != n {
		t.Errorf("%d reports became %d findings", n, len(fingerprints))
	}
}

// FuzzAnswer checks that nothing in a valid answer is dropped, or placed outside its file.
func FuzzAnswer(f *testing.F) {
	f.Add(`{"findings": [{"title": "t", "severity": "high", "file": "a.go", "line": 4, "quote": "save(a)", "confidence": 0.5}]}`)
	f.Add(`{"findings": [{"why": "w", "severity": "LOW", "file": "gone.go", "line": -1e99}, {"title": "t", "severity": "info", "file": "mode.sh", "line": 7}]}`)
	f.Fuzz(func(t *testing.T, raw string) {
		var a answer
		if json.Unmarshal([]byte(raw), &a) != nil || a.check() != nil {
			return
		}
		p := samplePlacer()
		for _, r := range *a.Findings {
			got := p.place(r, "fuzz", 70)
			if got.Title == "" || got.Confidence < 0 || got.Confidence > 100 || got.Line < 0 {
				t.Fatalf("got %+v", got)
			}
			if got.Section == finding.Issue && got.Line > len(p.source.File(got.File).New) {
				t.Fatalf("%s is past the end", got.Place())
			}
			if again := p.follow(&got.Finding, nil); got.quoted && again.quoted && again.CodeID != got.CodeID {
				t.Fatalf("its code changed from %s to %s with no edit", got.CodeID, again.CodeID)
			}
		}
	})
}
