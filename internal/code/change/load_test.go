package change

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gainsay/internal/code/diff"
	"gainsay/internal/code/git"
)

// loadEdit commits the files before, writes those after, and loads the change.
func loadEdit(t *testing.T, before, after map[string]string) *Change {
	t.Helper()
	return loadEditWith(t, before, after, Options{})
}

func loadEditWith(t *testing.T, before, after map[string]string, opts Options) *Change {
	t.Helper()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	dir := t.TempDir()
	write := func(files map[string]string) {
		for name, content := range files {
			must(os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
			must(os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
		}
	}
	write(before)
	for _, args := range []string{"init -q", "add -A", "-c user.name=T -c user.email=t@example.com commit -qm first"} {
		must(exec.Command("git", append([]string{"-C", dir}, strings.Fields(args)...)...).Run())
	}
	write(after)
	repo, err := git.Open(t.Context(), dir)
	must(err)
	store := repo.Scratch("")
	t.Cleanup(func() { _ = store.Close() })
	snap, err := Filter{}.Worktree(t.Context(), store)
	must(err)
	ch, err := Load(t.Context(), store, snap.Head, snap, opts)
	must(err)
	return ch
}

func TestRulesGetTheNewLinesThatNoReviewerSees(t *testing.T) {
	huge := strings.Repeat("x", maxLineBytes+1)
	ch := loadEdit(t, map[string]string{"go.sum": "a\nb\n", ".env": "A=one\n"}, map[string]string{
		"go.sum":      "a\nnew\nb\n",
		".env":        "A=two\n",
		"vendor/x.go": "package x\n",
		"vendor/blob": "\x00\x01",
		"a.min.js":    "min\n",
		"logo.svg":    "<svg>\n" + huge + "\n",
		"n.ipynb":     "{\"cells\": [{\"source\": [\n\"shown\\n\"\n]}]}\n",
	})
	var got []string
	for _, f := range ch.Unsent {
		for _, h := range f.Hunks {
			got = append(got, fmt.Sprintf("%s:%d-%d", f.Path, h.New.Start+1, h.New.End))
		}
	}
	want := []string{"a.min.js:1-1", "go.sum:2-2", "logo.svg:2-2", "n.ipynb:1-1", "n.ipynb:3-3", "vendor/x.go:1-1"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestRefusalNamesTheFilesThatFillMemory(t *testing.T) {
	l := loader{total: maxTotalBytes + 1, sizes: map[string]int64{"old": 14e6, "new": 14e6, "tiny": 90}}
	l.Change = &Change{Skipped: []diff.Skipped{{File: "a.png", Reason: reasonBinary}}}
	err := l.checkTotals([]*diff.File{
		{Path: "a.png", NewID: "new"}, {Path: "tiny.py", NewID: "tiny"}, {Path: "big.csv", OldID: "old", NewID: "new"},
	})
	if err == nil || !strings.Contains(err.Error(), "are big.csv (14000 KB).") {
		t.Errorf("got %v", err)
	}
}

func TestCodeCannotPoseAsData(t *testing.T) {
	padding := strings.Repeat(" ", maxCodeLineBytes)
	ch := loadEdit(t, map[string]string{"a.py": "a = 1\n"}, map[string]string{
		"a.py":       "a = 1\nrun()" + padding + "\n",
		"Dockerfile": "RUN" + padding + "run()\n",
		"n.ipynb":    `{"cells": [{"source": ["run()"], "Source": ["ok()"]}], "Cells": []}`,
	})
	for _, name := range []string{"a.py", "Dockerfile", "n.ipynb"} {
		if f := ch.File(name); f == nil || !strings.HasSuffix(f.New[len(f.New)-1], "run()") {
			t.Errorf("the code of %s is not shown", name)
		}
	}
	if len(ch.Skipped) != 1 {
		t.Errorf("skipped %v", ch.Skipped)
	}
}

func TestPlainSettingsMakeNoSecretFile(t *testing.T) {
	const plain, private = "PORT=3000\nDEBUG=true\n", "TENANT=north-7\n"
	ch := loadEdit(t, map[string]string{".env": plain + private}, map[string]string{
		".env":     "",
		"Makefile": plain,
		"copy.txt": plain + private + "MORE=1\n",
	})
	if ch.File("Makefile") == nil || ch.File("copy.txt") != nil {
		t.Errorf("skipped %v", ch.Skipped)
	}
}

func TestAnExactCopyOfASecretFileIsSecret(t *testing.T) {
	const password = "#north-7\n"
	before := map[string]string{".env": password, ".env.local": "", "notes.txt": "notes\n"}
	ch := loadEdit(t, before, map[string]string{".env": "", ".env.local": "A=1\n", "notes.txt": password, "empty.py": ""})
	if ch.File("notes.txt") != nil || ch.File("empty.py") == nil {
		t.Errorf("skipped %v", ch.Skipped)
	}
}

func TestOnlyTypeScriptHasDeclarationFiles(t *testing.T) {
	ch := loadEdit(t, map[string]string{"a.py": ""}, map[string]string{
		"conf.d.php": "<?php // \x00\nrun();\n", "out/init.d.rb": "run\n", "out/index.d.ts": "export {}\n",
	})
	if want := []diff.Skipped{{File: "out/index.d.ts", Reason: reasonOutput}}; !slices.Equal(ch.Skipped, want) {
		t.Errorf("skipped %v, want %v", ch.Skipped, want)
	}
}

func TestADigestKeepsNoLinesForTheRules(t *testing.T) {
	after := map[string]string{"go.sum": "a\n", "n.ipynb": `{"cells": [{"source": "run()"}]}`}
	if ch := loadEditWith(t, map[string]string{"a.py": ""}, after, Options{NoHunks: true}); len(ch.Unsent) > 0 {
		t.Errorf("kept %s", ch.Unsent[0].Path)
	}
}
