package main

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func loadText(t *testing.T, content string) ([]*pull, error) {
	t.Helper()
	name := filepath.Join(t.TempDir(), "cases")
	write(t, name, strings.NewReplacer("AAA", strings.Repeat("a", 40), "BBB", strings.Repeat("b", 40)).Replace(content))
	return loadCases(name)
}

func TestBothFormsLoadAlike(t *testing.T) {
	const labels = `[{"path": "a.go", "side": "right", "from_line": 9, "to_line": 4, "category": "Performance"},` +
		`{"path": "a.go", "side": "left", "from_line": 1, "to_line": 1, "category": "Performance"}]`
	for _, content := range []string{
		"\ufeff" + `{"pr": "o/n/pull/1", "repo": "o/n", "base": "AAA", "head": "BBB", "findings": ` + labels + "}\r\n\r\n",
		` [{"githubPrUrl": "https://github.com/o/n/pull/1", "source_commit": "AAA", "target_commit": "BBB", "comments": ` + labels + "}]",
	} {
		pulls, err := loadText(t, content)
		if err != nil || len(pulls) != 1 {
			t.Fatalf("got %v, %v", pulls, err)
		}
		p := pulls[0]
		if p.Name != "o/n/pull/1" || p.URL != "https://github.com/o/n.git" || p.key() != "o+n-aaaaaaaaaa-bbbbbbbbbb" || p.unplaced != 1 ||
			!slices.Equal(p.Labels, []label{{Path: "a.go", Side: "right", From: 4, To: 9, Category: performance}}) {
			t.Errorf("got %+v", p)
		}
	}
}

func TestBadCases(t *testing.T) {
	const good = `{"pr": "p", "repo": "o/n", "merge_base": "AAA", "head": "BBB", "findings": []}` + "\n"
	for content, want := range map[string]string{
		good + "{":                                              "line 2",
		good + good:                                             "repeats",
		strings.Replace(good, `"p"`, `""`, 1):                   `no "pr"`,
		strings.Replace(good, "o/n", "o/..", 1):                 "owner/name",
		strings.Replace(good, "BBB", "--all", 1):                "40 hex digits",
		strings.Replace(good, "AAA", "", 1):                     "40 hex digits",
		strings.Replace(good, "[]", `[{"category": "Bug"}]`, 1): `"Bug" is none of`,
	} {
		if _, err := loadText(t, content); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", content, err, want)
		}
	}
}
