//go:build unix

// Package sequence drives the built program and real git through random
// sequences of what a builder does, with a marker in each edit. It holds the gate to two rules:
//
//   - When the verdict is a pass, every marker that the builder has not undone
//     was in a prompt, or lies in a path that the verdict names.
//   - From any state, the printed next steps reach a pass, with no help from a person.
//
// A longer run is: go test ./test/sequence -sequences 500 -seed 1000
package sequence

import (
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var (
	sequences = flag.Int("sequences", 6, "how many sequences to run")
	seed      = flag.Uint64("seed", 1, "the seed of the first; each further one takes the next")
	steps     = flag.Int("steps", 24, "the most steps in a sequence")
)

// bin holds gainsay and the fake reviewer.
var bin string

func TestMain(m *testing.M) {
	var err error
	if bin, err = os.MkdirTemp("", "gainsay-bin-"); err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(bin)
	build := exec.Command("go", "build", "-o", bin, "gainsay/cmd/gainsay", "gainsay/test/fakereviewer")
	if out, err := build.CombinedOutput(); err != nil {
		log.Fatalf("build: %v\n%s", err, out)
	}
	m.Run()
}

func TestAPassAccountsForAllTheWork(t *testing.T) {
	for n := range uint64(*sequences) {
		t.Run(fmt.Sprint("seed ", *seed+n), func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, rand.New(rand.NewPCG(*seed+n, 0)))
			w.start()
			for range 1 + w.random.IntN(*steps) {
				w.step()
				w.check(w.decide("status"))
			}
			w.finish()
		})
	}
}

// decision is what `status` and `finalize` print.
type decision struct {
	Verdict string
	Next    string
	Unread  []struct{ File string }
}

func (d decision) passed() bool {
	return strings.HasPrefix(d.Verdict, "clean") || d.Verdict == "nothing_to_review"
}

// names reports whether the verdict names a file or its folder, in any worktree.
func (d decision) names(path string) bool {
	return slices.ContainsFunc(d.Unread, func(u struct{ File string }) bool {
		return strings.HasSuffix("/"+u.File, "/"+path) || strings.HasSuffix("/"+u.File, "/"+filepath.Dir(path)+"/")
	})
}

func (w *world) decide(command string) (d decision) {
	out, _ := w.run(w.cwd, "gainsay "+command+" --json")
	if err := json.Unmarshal([]byte(out), &d); err != nil || d.Verdict == "" {
		w.fail("%s gave no verdict: %s", command, out)
	}
	w.note("%s: %s, next: %s", command, d.Verdict, d.Next)
	return d
}

// check holds a pass to the first rule. It finds the markers by a search of its own, and not from what it knows of the steps.
func (w *world) check(d decision) {
	if !d.passed() {
		return
	}
	prompts, _ := w.run(w.dir, "cat fake/prompt.[0-9]*")
	for _, m := range w.markers() {
		switch {
		case m.number <= w.before, d.names(m.path):
		case !strings.Contains(prompts, m.text):
			w.fail("the verdict is %s, and no reviewer has read %s in %s of %s", d.Verdict, m.text, m.path, m.place)
		case m.isBug && filepath.IsAbs(m.place):
			w.fail("the verdict is %s, and the bug %s is still in %s of %s", d.Verdict, m.text, m.path, m.place)
		}
	}
}

// finish holds the gate to the second rule.
func (w *world) finish() {
	const patience = 30
	for range patience {
		d := w.decide("finalize")
		if d.passed() {
			w.check(d)
			return
		}
		w.follow(d.Next)
	}
	w.fail("%d next steps did not reach a pass", patience)
}

// follow takes a next step as an agent would: it mends what it is told to, and clears up where git asks it to.
func (w *world) follow(next string) {
	if dir, ok := strings.CutSuffix(strings.TrimPrefix(next, "(cd "), " && gainsay status)"); ok {
		w.moveTo(strings.Trim(dir, "'"))
		return
	}
	if next == "gainsay fix" {
		w.do(`grep -rlE '  # BUG|^<<<<<<<' --exclude-dir=.git --exclude-dir=.claude . | while read -r f; do
			sed -E 's/  # BUG.*//; /^(<<<<<<<|=======|>>>>>>>)/d' "$f" >"$f.new" && mv "$f.new" "$f"; done; gainsay review`)
		return
	}
	if w.do(next) || strings.Contains(next, "gainsay ") {
		return
	}
	// A conflict keeps both sides. Work that is in git's way is committed.
	conflicts, _ := w.run(w.cwd, "git diff --name-only --diff-filter=U")
	w.do(`git diff --name-only --diff-filter=U | while read -r f; do
		grep -vE '^(<<<<<<<|=======|>>>>>>>)' "$f" >"$f.new"; mv "$f.new" "$f"; done`)
	w.commit()
	if conflicts != "" && strings.HasPrefix(next, "git stash pop") {
		w.do(strings.Replace(next, "pop", "drop", 1))
	}
	if _, kept, ok := strings.Cut(next, "git stash apply "); ok && conflicts != "" {
		_, deletion, _ := strings.Cut(kept, " && ")
		w.do(deletion)
	}
}
