package main

import (
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

var commitA, commitB = strings.Repeat("a", 40), strings.Repeat("b", 40)

func saved(t *testing.T, content string) string {
	t.Helper()
	name := filepath.Join(t.TempDir(), "data")
	write(t, name, strings.NewReplacer("AAA", commitA, "BBB", commitB).Replace(content))
	return name
}

func TestCommitsWithProblems(t *testing.T) {
	const row = `{"id": "one", "repo": "o/n", "parent": "AAA", "intro": "BBB", "sites": [` +
		`{"path": "a.go", "from_line": 1, "to_line": 2, "role": "cause"},` +
		`{"path": "b.go", "from_line": 9, "to_line": 4, "role": "evidence"}]}`
	changes, err := loadCases(saved(t, "\ufeff"+row+"\r\n\r\n"))
	if err != nil {
		t.Fatal(err)
	}
	const otherProblem = `{"case": "other", "file": "c.go", "line": 1}` + "\n"
	if err := addProblems(saved(t, otherProblem), changes); err == nil {
		t.Error("a file of problems for other cases was accepted")
	}
	err = addProblems(saved(t, otherProblem+`{"case": "one", "file": "a.go", "line": 2}`), changes)
	want := []*change{{
		name: "one", repo: "o/n", url: "https://github.com/o/n.git", base: commitA, head: commitB,
		problems: []site{{"a.go", 2, 2}},
		evidence: []site{{"b.go", 4, 9}},
	}}
	if err != nil || !reflect.DeepEqual(changes, want) {
		t.Errorf("got %+v, %v", changes[0], err)
	}
}

func TestAACRSamples(t *testing.T) {
	changes, err := loadCases(saved(t, ` [{
		"githubPrUrl": "https://github.com/o/n/pull/1", "source_commit": "AAA", "target_commit": "BBB", "comments": [
			{"path": "a.go", "side": "right", "from_line": 9, "to_line": 4, "category": "Performance"},
			{"path": "a.go", "side": "left", "from_line": 1, "to_line": 1, "category": "Performance"},
			{"path": "a.go", "side": "right", "from_line": 2, "to_line": 2, "category": "Maintainability and Readability"}]}]`))
	if err != nil {
		t.Fatal(err)
	}
	want := []*change{{
		name: "o/n/pull/1", repo: "o/n", url: "https://github.com/o/n.git", target: commitA, head: commitB,
		problems: []site{{"a.go", 4, 9}},
	}}
	if !reflect.DeepEqual(changes, want) {
		t.Errorf("got %+v", changes[0])
	}
}

func TestBadCases(t *testing.T) {
	const good = `{"id": "p", "repo": "o/n", "parent": "AAA", "intro": "BBB"}` + "\n"
	for content, want := range map[string]string{
		good + "{":                               "line 2",
		good + good:                              "repeats",
		strings.Replace(good, `"p"`, `""`, 1):    `no "id"`,
		strings.Replace(good, "o/n", "o/..", 1):  "owner/name",
		strings.Replace(good, "BBB", "--all", 1): "40 hex digits",
		strings.Replace(good, "AAA", "", 1):      "40 hex digits",
	} {
		if _, err := loadCases(saved(t, content)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", content, err, want)
		}
	}
}
