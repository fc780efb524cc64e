package match

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"gainsay/internal/code/change"
	"gainsay/internal/code/diff"
	"gainsay/internal/code/git"
	"gainsay/internal/code/snapshot"
	"gainsay/internal/finding"
)

func placerOf(f *diff.File) *Placer {
	ch := &change.Change{Tree: (&git.Repo{}).Scratch("").Tree(""), Files: []*diff.File{f}}
	return NewPlacer(snapshot.New(ch, change.Filter{}, ""))
}

func added(lines []string) *diff.File {
	return &diff.File{Path: "a.go", Status: diff.Added, New: lines, Hunks: []diff.Hunk{{New: diff.Span{End: len(lines)}}}}
}

var twoFunctions = []string{
	"package a", "",
	"func F() {", "\topen(theFirstFile)", "\tdefer f.Close()", "}", "",
	"func G() {", "\tdefer f.Close()", "}",
}

func TestAQuotePlacedByOneLineIsKeptWhileItsCodeIs(t *testing.T) {
	p := placerOf(added(twoFunctions))
	placed := p.Place(ignoredError("open(theFirstFile)\nmiscopied()"))
	if again := p.Follow(&placed.Finding, nil); !placed.quoted || again.LostItsQuote() || again.Code == nil {
		t.Errorf("placed %+v, then %+v", placed, again)
	}
}

func TestAQuoteWithALongLineIsLostOnceItIsMended(t *testing.T) {
	lines := slices.Clone(twoFunctions)
	lines[4] = "\tignore(" + strings.Repeat("argument, ", 30) + ")"
	placed := placerOf(added(lines)).Place(ignoredError(lines[3] + "\n" + lines[4]))
	if got := placerOf(added(twoFunctions)).Follow(&placed.Finding, nil); !placed.quoted || !got.LostItsQuote() {
		t.Errorf("placed %+v, then %+v", placed, got)
	}
}

func TestAMendedLineDoesNotMoveToItsLookalike(t *testing.T) {
	report := ignoredError("defer f.Close()")
	report.Line = 5
	placed := placerOf(added(twoFunctions)).Place(report)
	mended := slices.Clone(twoFunctions)
	mended[4] = "\tdefer closeOrLog(f)"
	edit := &diff.File{Path: "a.go", Hunks: []diff.Hunk{{Old: lineSpan(5), New: lineSpan(5)}}}
	got := placerOf(added(mended)).Follow(&placed.Finding, map[string]*diff.File{"a.go": edit})
	if got.Line != 5 || !got.LostItsQuote() {
		t.Errorf("got %+v", got)
	}
}

func TestAQuoteDeepInARemovalIsAboutRemovedLines(t *testing.T) {
	old := []string{"package a"}
	for i := range 30 {
		old = append(old, fmt.Sprintf("var check%d = allow(%d)", i, i))
	}
	removal := diff.Hunk{Old: diff.Span{Start: 1, End: len(old)}, New: diff.Span{Start: 1, End: 1}}
	p := placerOf(&diff.File{Path: "a.go", Status: diff.Modified, Old: old, New: old[:1], Hunks: []diff.Hunk{removal}})
	for _, quote := range old[1:] {
		if placed := p.Place(ignoredError(quote)); !QuotesRemovedLines(&placed.Finding) {
			t.Errorf("%s is shown as %v", quote, placed.Code)
		}
	}
}

func TestOneDismissalCoversNeitherOfTwoReports(t *testing.T) {
	p := placerOf(added(twoFunctions))
	known := p.Place(ignoredError("open(theFirstFile)\ndefer f.Close()"))
	known.ID, known.State, known.Resolution = "F1", finding.Closed, finding.FalsePositive
	known.History = []finding.Step{{Action: finding.Waived, By: finding.ByPerson, State: finding.Closed, CodeID: known.CodeID}}
	race := p.Place(finding.Finding{Title: "Two goroutines race", File: "a.go", Quote: "open(theFirstFile)"})
	leak := p.Place(finding.Finding{Title: "A nil handle panics", File: "a.go", Line: 5, Quote: "defer f.Close()"})
	for want, reports := range map[string][]Placed{"F1": {race}, "": {race, leak}} {
		m := NewMerger([]Placed{known})
		m.AddAll(reports, 0)
		got := m.Findings()
		if len(got) != len(reports) || slices.ContainsFunc(got, func(f finding.Finding) bool { return f.ID != want }) {
			t.Errorf("%d reports became %+v", len(reports), got)
		}
	}
}

func TestNestingIsPartOfPythonCode(t *testing.T) {
	idOf := func(lines ...string) string {
		f := added(lines)
		f.Path = "a.py"
		return placerOf(f).Place(finding.Finding{File: "a.py", Quote: "drop(table)"}).CodeID
	}
	guarded := idOf("def f():", "    if allowed:", "        log()", "        drop(table)")
	if idOf("def f():", "\tif allowed:", "\t\tlog()", "", "\t\tdrop(table)") != guarded {
		t.Error("another width of indentation makes it other code")
	}
	if idOf("def f():", "    if allowed:", "        log()", "    drop(table)") == guarded {
		t.Error("a line that has left its guard is the same code")
	}
}
