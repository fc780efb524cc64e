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
	if out, err := exec.Command("go", "build", "-o", bin, "gainsay/cmd/gainsay", "gainsay/test/fakereviewer").CombinedOutput(); err != nil {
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

// world is a repository with two pull requests from one base, and a fake reviewer.
type world struct {
	*testing.T
	root, origin string
	pulls        []pull
}

func newWorld(t *testing.T) *world {
	w := &world{T: t, root: t.TempDir()}
	w.origin = w.path("repos/acme/shop")
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	t.Setenv(configEnv, w.path("config.json"))
	w.configure(400_000)

	filler := strings.Repeat("// filler\n", 20)
	write(t, filepath.Join(w.origin, "a.go"), "package shop\n"+filler)
	w.git("init")
	// If these settings applied, nothing would be reviewed.
	base := w.commit(map[string]string{".gainsay.json": `{"exclude": ["*.go"]}`, ".duetrc.json": "{broken",
		"price.go": "package shop\n\nfunc Price() int {\n\treturn 1\n}\n", "use.go": "package shop\n\nfunc Use() int {\n\treturn Price()\n}\n"})
	w.commit(map[string]string{"a.go": "package shop\n" + filler + "// BUG the total overflows\n"})
	first := w.commit(map[string]string{"price.go": "package shop\n\nfunc Price() int {\n\treturn 2 // BUG nobody labelled this\n}\n"})
	w.git("checkout", "--detach", base)
	second := w.commit(map[string]string{"b.go": "package shop\n// BUG a lock is kept\n" + strings.Repeat(filler, 15), "c.go": "package shop\n// CRASH\n" + strings.Repeat(filler, 15)})
	w.git("checkout", "--detach", base)
	later := w.commit(map[string]string{"later.go": "package shop\n// BUG in no pull request\n"})

	url := "file://" + filepath.ToSlash(w.origin)
	w.pulls = []pull{
		{Name: "acme/shop/pull/1", Repo: "acme/shop", URL: url, Base: later, MergeBase: base, Head: first, Labels: []label{
			span(22, 22, defect), span(2, 3, defect), {Path: "use.go", From: 4, To: 4, Category: defect}}},
		{Name: "acme/shop/pull/2", Repo: "acme/shop", URL: url, Base: later, Head: second, Labels: []label{
			{Path: "b.go", From: 2, To: 2, Category: security}}},
	}
	return w
}

func (w *world) path(name string) string { return filepath.Join(w.root, name) }

func (w *world) configure(maxPromptBytes int) {
	write(w.T, w.path("config.json"), fmt.Sprintf(`{"verifier": "none", "backends": {"fake": {"command": [%q, %q], "maxPromptBytes": %d}}}`,
		filepath.Join(bin, "fakereviewer"), w.path("fake"), maxPromptBytes))
}

func (w *world) git(args ...string) string {
	w.Helper()
	out, err := git(w.Context(), w.origin, args...)
	if err != nil {
		w.Fatal(err)
	}
	return out
}

func (w *world) commit(files map[string]string) string {
	for name, content := range files {
		write(w.T, filepath.Join(w.origin, name), content)
	}
	w.git("add", ".")
	w.git("commit", "-m", "Edit")
	return w.git("rev-parse", "HEAD")
}

// try runs the benchmark, and returns its output with single spaces.
func (w *world) try(ctx context.Context, stderr io.Writer, args ...string) (string, error) {
	var cases, out strings.Builder
	for _, p := range w.pulls {
		if err := json.NewEncoder(&cases).Encode(p); err != nil {
			w.Fatal(err)
		}
	}
	write(w.T, w.path("cases"), cases.String())
	err := run(ctx, append([]string{"-cases", w.path("cases"), "-out", w.path("out"), "-gainsay", filepath.Join(bin, "gainsay")}, args...), &out, stderr)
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

const fullScore = " all 66.7% (2/3) 33.3% (1/3) 50.0% (2/4) 25.0% (1/4)"

func TestReplayFromClones(t *testing.T) {
	w := newWorld(t)
	state := func() string { return w.git("for-each-ref") + w.git("count-objects") + w.git("status", "--porcelain") }
	before := state()
	args := []string{"-with", "fake", "-offline", "-repos", w.path("repos")}
	w.expect(append(args, "-limit", "1"), "1 of 1 case,", "repo all 50.0% (1/2)")
	w.expectCalls(3)
	for range 2 {
		w.expect(args, "diff"+fullScore, "files"+fullScore, "repo"+fullScore, "repo 100.0% (2/2) 0 2 ", "not reported", "reviewer: fake")
		w.expectCalls(6)
	}
	if state() != before {
		t.Error("the clone was changed")
	}

	w.configure(300_000)
	w.expect(args, "keep them with -mix")
	w.expect(append(args, "-mix"), "repo"+fullScore)
	w.expectCalls(6)
}

func TestReplayByFetch(t *testing.T) {
	w := newWorld(t)
	w.git("config", "uploadpack.allowFilter", "true")
	w.pulls = append(w.pulls, pull{Name: "gone", Repo: "acme/shop", URL: w.pulls[0].URL, MergeBase: w.pulls[0].MergeBase,
		Head: strings.Repeat("1", 40), Labels: []label{span(1, 1, defect)}})
	w.expect([]string{"-with", "fake", "-offline"}, "no case's commits could be had")
	w.expect([]string{"-with", "fake", "-context", "diff"}, "left out: gone", "2 of 3 cases", "diff"+fullScore)
	w.expect([]string{"-with", "fake", "-context", "repo", "-offline"}, "repo"+fullScore)
}

func TestIncompleteReviewPaysOnlyForWhatFailed(t *testing.T) {
	w := newWorld(t)
	w.configure(11_000)
	args := []string{"-with", "fake", "-context", "diff", "-only", "pull/2", "-repos", w.path("repos")}
	write(t, w.path("fake/mode"), "crash-on=CRASH")
	w.expect(args, "diff all 100.0% (1/1)", "diff 0.0% (0/1) 0 ", "incomplete, and scored as it stands: acme/shop/pull/2")
	paid := w.calls()
	write(t, w.path("fake/mode"), "")
	w.expect(args, "diff all 100.0% (1/1)", fmt.Sprintf("diff 100.0%% (1/1) 1 %d ", paid+1))
	w.expectCalls(paid + 1)
	if last, err := os.ReadFile(w.path("fake/prompt.last")); err != nil || strings.Contains(string(last), "## b.go") {
		t.Errorf("the part that was answered went again: %v", err)
	}
}

// interrupter cancels a run when its first review is reported.
type interrupter context.CancelFunc

func (cancel interrupter) Write(line []byte) (int, error) {
	if strings.HasPrefix(string(line), "1/2") {
		cancel()
	}
	return len(line), nil
}

func TestInterruptedRunCarriesOn(t *testing.T) {
	w := newWorld(t)
	args := []string{"-with", "fake", "-context", "diff,repo", "-repos", w.path("repos")}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if out, err := w.try(ctx, interrupter(cancel), args...); out != "" || err == nil || !strings.Contains(err.Error(), "interrupted") {
		t.Fatalf("got %q, %v", out, err)
	}
	w.expectCalls(1)
	w.expect(args, "diff"+fullScore, "repo"+fullScore)
	w.expectCalls(4)
}

func TestDryRun(t *testing.T) {
	w := newWorld(t)
	w.expect([]string{"-dry-run", "-repos", w.path("repos")},
		"40.0% (2/5) 50.0% (2/4) files", "80.0% (4/5) 75.0% (3/4) repo", "100.0% (5/5) 100.0% (4/4)",
		"files: acme/shop/pull/1: use.go:4-4 has 0 of 1 lines shown")
	w.expectCalls(0)
	if saved, _ := filepath.Glob(w.path("out/prompts/*/*/1.txt")); len(saved) != 6 {
		t.Errorf("the saved prompts are %q", saved)
	}
}

func TestBadUsage(t *testing.T) {
	w := newWorld(t)
	w.expect(nil, "name a reviewer with -with")
	w.expect([]string{"-dry-run", "-context", "all"}, "none of diff, files and repo")
	w.expect([]string{"-dry-run", "-only", "nothing"}, "no case to run")
	w.expect([]string{"-with", "faek", "-repos", w.path("repos")}, "error: acme/shop/pull/1:", "faek")
}
