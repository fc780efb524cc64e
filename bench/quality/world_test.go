package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// bin holds gainsay and fakereviewer.
var bin string

func TestMain(m *testing.M) {
	var err error
	if bin, err = os.MkdirTemp("", "quality"); err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(bin)
	build := exec.Command("go", "build", "-o", bin, "gainsay/cmd/gainsay", "gainsay/test/fakereviewer")
	if out, err := build.CombinedOutput(); err != nil {
		log.Panicf("%v: %s", err, out)
	}
	m.Run()
}

func write(t *testing.T, name, content string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(name, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

// world is a repository with two changes from one base, their problems, and a fake reviewer.
type world struct {
	*testing.T
	root, origin string
	cases        []commitRow
}

func newWorld(t *testing.T) *world {
	w := &world{T: t, root: t.TempDir()}
	w.origin = w.path("repos/acme+shop/repo")
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	t.Setenv(configEnv, w.path("config.json"))
	w.configure(400_000)

	filler := strings.Repeat("// filler\n", 20)
	write(t, filepath.Join(w.origin, "a.go"), "package shop\n"+filler)
	w.git("init")
	base := w.commit("Open the shop", map[string]string{
		".gainsay.json": `{"exclude": ["*.go"]}`, // if it applied, nothing would be reviewed
		"price.go":      "package shop\n\nfunc Price() int {\n\treturn 1\n}\n",
		"use.go":        "package shop\n\nfunc Use() int {\n\treturn Price()\n}\n",
	})
	w.commit("Add a total", map[string]string{"a.go": "package shop\n" + filler + "// BUG the total overflows\n"})
	first := w.commit("Raise the price", map[string]string{
		"price.go": "package shop\n\nfunc Price() int {\n\treturn 2 // BUG nobody listed this\n}\n",
	})
	w.git("checkout", "--detach", base)
	second := w.commit("Add two long files", map[string]string{
		"b.go": "package shop\n// BUG a lock is kept\n" + strings.Repeat(filler, 60),
		"c.go": "package shop\n" + strings.Repeat(filler, 60) + "// CRASH\n",
	})

	url := "file://" + filepath.ToSlash(w.origin)
	caller := roleSite{site{"use.go", 4, 4}, "evidence"}
	w.cases = []commitRow{
		{ID: "first", Repo: "acme/shop", URL: url, Parent: base, Intro: first, Sites: []roleSite{caller}},
		{ID: "second", Repo: "acme/shop", URL: url, Parent: base, Intro: second},
	}
	write(t, w.path("problems"), `{"case": "first", "file": "a.go", "line": 22}
		{"case": "first", "file": "use.go", "line": 4}
		{"case": "second", "file": "b.go", "line": 2}`)
	return w
}

func (w *world) path(name string) string { return filepath.Join(w.root, name) }

func (w *world) configure(maxPromptBytes int) {
	const config = `{"verifier": "none", "backends": {"fake": {"command": [%q, %q], "maxPromptBytes": %d}}}`
	write(w.T, w.path("config.json"), fmt.Sprintf(config, filepath.Join(bin, "fakereviewer"), w.path("fake"), maxPromptBytes))
}

func (w *world) git(args ...string) string {
	w.Helper()
	out, err := git(w.Context(), w.origin, args...)
	if err != nil {
		w.Fatal(err)
	}
	return out
}

func (w *world) commit(message string, files map[string]string) string {
	for name, content := range files {
		write(w.T, filepath.Join(w.origin, name), content)
	}
	w.git("add", ".")
	w.git("commit", "-m", message)
	return w.git("rev-parse", "HEAD")
}

// try runs the benchmark, and returns its output with single spaces.
func (w *world) try(ctx context.Context, stderr io.Writer, args ...string) (string, error) {
	var cases, out strings.Builder
	for _, c := range w.cases {
		if err := json.NewEncoder(&cases).Encode(c); err != nil {
			w.Fatal(err)
		}
	}
	write(w.T, w.path("cases"), cases.String())
	common := []string{
		"-cases", w.path("cases"), "-problems", w.path("problems"),
		"-out", w.path("out"), "-gainsay", filepath.Join(bin, "gainsay"),
	}
	err := run(ctx, append(common, args...), &out, stderr)
	return strings.Join(strings.Fields(out.String()), " "), err
}

// expect runs the benchmark, and looks for each of want in its output or its error.
func (w *world) expect(args []string, want ...string) {
	w.Helper()
	out, err := w.try(w.Context(), io.Discard, args...)
	for _, part := range want {
		if got := fmt.Sprintf("%s error: %v", out, err); !strings.Contains(got, part) {
			w.Fatalf("%q is not in:\n%s", part, got)
		}
	}
}

func (w *world) calls() int {
	names, _ := filepath.Glob(w.path("fake/prompt.[0-9]*"))
	return len(names)
}

func (w *world) expectCalls(want int) {
	w.Helper()
	if got := w.calls(); got != want {
		w.Fatalf("the reviewer had %d calls, want %d", got, want)
	}
}
