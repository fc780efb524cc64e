package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// fullScore is two complete reviews, with two of the three problems found among three blockers.
const fullScore = " 2/2 2/3 2/3 3 3 "

func TestReplayFromClones(t *testing.T) {
	w := newWorld(t)
	state := func() string { return w.git("for-each-ref") + w.git("count-objects") + w.git("status", "--porcelain") }
	before := state()
	args := []string{"-with", "fake", "-context", "diff,repo", "-offline", "-repos", w.path("repos")}
	w.expect(append(args, "-limit", "1"), "all repo 1/1 1/2 ")
	w.expectCalls(2)
	for range 2 {
		w.expect(args, "all diff"+fullScore, "all repo"+fullScore, "reviewer: fake", "not by a judge")
		w.expectCalls(4)
	}
	if state() != before {
		t.Error("the clone was changed")
	}

	w.configure(300_000)
	w.expect(args, "keep them with -mix")
	w.expect(append(args, "-mix"), "all repo"+fullScore)
	w.expectCalls(4)
}

func TestReplayByFetch(t *testing.T) {
	w := newWorld(t)
	w.git("config", "uploadpack.allowFilter", "true")
	gone := w.cases[0]
	gone.ID, gone.Intro = "gone", strings.Repeat("1", 40)
	w.cases = append(w.cases, gone)
	w.expect([]string{"-with", "fake", "-offline"}, "no case's commits could be had")
	w.expect([]string{"-with", "fake", "-context", "diff"}, "left out: gone", "all diff"+fullScore)
	w.expect([]string{"-with", "fake", "-offline"}, "all repo"+fullScore)
}

func TestStagedCommitHasEveryMessage(t *testing.T) {
	w := newWorld(t)
	w.git("config", "uploadpack.allowFilter", "true")
	first := w.cases[0]
	// The base is the merge base of the two cases.
	c := &change{repo: first.Repo, url: first.URL, target: w.cases[1].Intro, head: first.Intro}
	for _, repos := range []string{w.path("repos"), ""} {
		o := options{repos: repos, out: w.path("out")}
		found, err := o.findCommits(t.Context(), c)
		dir := t.TempDir()
		if err != nil {
			t.Fatal(err)
		}
		if err := found.stage(t.Context(), dir); err != nil {
			t.Fatal(err)
		}
		got, err := git(t.Context(), dir, "log", "-1", "--format=%P %B")
		if want := first.Parent + " Add a total\n\nRaise the price"; got != want {
			t.Errorf("with -repos %q: got %q, %v", repos, got, err)
		}
	}
}

func TestCommandIsBilledForWhatItRead(t *testing.T) {
	w := newWorld(t)
	command := fmt.Sprintf("'%s' '%s'", filepath.Join(bin, "fakereviewer"), w.path("fake"))
	args := []string{"-command", command, "-only", "first", "-repos", w.path("repos")}
	write(t, w.path("fake/mode"), "crash-on=BUG")
	w.expect(args, "all repo 0/1 ")
	write(t, w.path("fake/mode"), "")
	w.expect(args, "all repo 1/1 1/2 ")

	// Every call had the same request, so only the first costs its whole size.
	request, err := os.ReadFile(w.path("fake/prompt.last"))
	if err != nil {
		t.Fatal(err)
	}
	billed := len(request) + (w.calls()-1)*len(request)/10
	w.expect(args, fmt.Sprintf(" %d.00 ", w.calls()), " "+meanKB(billed, 1)+" ")
}

func TestIncompleteReviewPaysOnlyForWhatFailed(t *testing.T) {
	w := newWorld(t)
	w.configure(36_000)
	args := []string{"-with", "fake", "-context", "diff", "-only", "second", "-repos", w.path("repos")}
	write(t, w.path("fake/mode"), "crash-on=CRASH")
	w.expect(args, "all diff 0/1 1/1 ", "incomplete, and scored as it stands: second")
	paid := w.calls()
	write(t, w.path("fake/mode"), "")
	w.expect(args, fmt.Sprintf("all diff 1/1 1/1 1/1 1 1 %d.00 ", paid+1))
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
	out, err := w.try(ctx, interrupter(cancel), args...)
	if out != "" || err == nil || !strings.Contains(err.Error(), "interrupted") {
		t.Fatalf("got %q, %v", out, err)
	}
	w.expectCalls(1)
	w.expect(args, "all diff"+fullScore, "all repo"+fullScore)
	w.expectCalls(4)
}

func TestDryRun(t *testing.T) {
	w := newWorld(t)
	w.expect([]string{"-dry-run", "-context", "diff,repo", "-repos", w.path("repos")},
		"first, diff: evidence use.go:4-4 has 0 of 1 lines shown",
		"all diff 2/2 ", " 0/1 0/1 2/3 all repo 2/2 ", " 1/1 1/1 3/3 error")
	w.expectCalls(0)
	if saved, _ := filepath.Glob(w.path("out/prompts/*/*/1.txt")); len(saved) != 4 {
		t.Errorf("the saved prompts are %q", saved)
	}
}

func TestBadUsage(t *testing.T) {
	w := newWorld(t)
	w.expect(nil, "name a reviewer with -with")
	w.expect([]string{"-with", "fake", "-command", "cat"}, "give only one")
	w.expect([]string{"-dry-run", "-context", "all"}, "none of diff, files and repo")
	w.expect([]string{"-dry-run", "-only", "nothing"}, "no case to run")
	w.expect([]string{"-with", "faek", "-repos", w.path("repos")}, "error: first:", "faek")
}
