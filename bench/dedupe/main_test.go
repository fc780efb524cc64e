package main

import (
	"math"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func TestFit(t *testing.T) {
	r := ranking{{pair{same: true}, 0.9}, {pair{same: true}, 0.8}, {pair{same: true}, 0.5}, {pair{}, 0.5}, {pair{}, 0.1}}
	for precision, want := range map[float64]float64{1: 0.8, 0.75: 0.5, 0.5: 0.5, 1.1: math.Inf(1)} {
		if got := r.fit(precision, everyPair).threshold; got != want {
			t.Errorf("threshold for %v is %v, want %v", precision, got, want)
		}
	}
}

// Each pull request alone can be split perfectly, but not by the other's threshold.
func TestHeldOutPairsAreNotFitted(t *testing.T) {
	r := ranking{{pair{pr: "a", same: true}, 0.9}, {pair{pr: "a"}, 0.6}, {pair{pr: "b", same: true}, 0.4}, {pair{pr: "b"}, 0.1}}
	got := sum(crossValidate([]string{"a", "b"}, 1, func(string) []ranking { return []ranking{r} }))
	if want := (tally{merged: 1, missed: 1, wrong: 1}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestRun(t *testing.T) {
	folder := t.TempDir()
	for name, rows := range map[string]string{
		"dedupe-dev.jsonl": `{"pr": "PR", "tool": "x", "group": "PR-1", "text": "The file handle leaks on error"}
{"pr": "PR", "tool": "y", "group": "PR-1", "text": "On error the file handle is leaked"}
{"pr": "PR", "tool": "y", "group": "PR-2", "text": "Totals overflow at midnight"}
`,
		"dedupe-dev-unmatched.jsonl": `
{"pr": "PR", "tool": "z", "group": null, "not_groups": ["PR-2"], "text": "Passwords are logged"}
`,
	} {
		content := strings.ReplaceAll(rows, "PR", "a") + strings.ReplaceAll(rows, "PR", "b")
		if err := os.WriteFile(filepath.Join(folder, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	var out strings.Builder
	if err := run(&out, folder, 0.95); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{
		`2 pull requests, 2 pairs of one problem, 4 of different`,
		`gainsay +cross-validated +100.0% +100.0% +0`,
		`TF-IDF +cross-validated +100.0% +100.0% +0`,
	} {
		if !regexp.MustCompile(want).MatchString(out.String()) {
			t.Errorf("no %q in\n%s", want, &out)
		}
	}
}
