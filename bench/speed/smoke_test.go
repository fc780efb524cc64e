//go:build unix

package main

import (
	"io"
	"os"
	"regexp"
	"runtime"
	"strings"
	"testing"

	_ "gainsay/internal/cli" // so that a change to the program runs these tests again
)

func tiny(only string) options {
	return options{sizes: numbers{100}, changes: numbers{smallChange}, findings: numbers{10}, only: regexp.MustCompile(only),
		runs: 1, memoryCap: 256, seed: 1, log: io.Discard}
}

func TestSmoke(t *testing.T) {
	t.Parallel()
	rep, err := run(t.Context(), tiny(`^(no change|\d+ fi|one line of 50)`))
	var table strings.Builder
	rep.markdown(&table)
	if err != nil {
		t.Fatalf("%v\n%s", err, &table)
	}
	for _, r := range rep.Rows {
		timed := r.WallRatio > 0 && (r.Calls > 0) == (r.ToPromptMs > 0) && r.ToPromptMs <= r.WallMs
		if !timed || runtime.GOOS == "linux" && r.PeakMiB < 1 {
			t.Errorf("implausible: %+v", r)
		}
	}
	for _, name := range []string{"review, cold cache", "hook stop, blocking", "mcp review", "pr", "review (refused)"} {
		if !strings.Contains(table.String(), "| "+name+" | 1 |") {
			t.Errorf("no row for %s in\n%s", name, &table)
		}
	}
}

func TestMethod(t *testing.T) {
	t.Parallel()
	l, err := newLab(t.Context(), tiny(""))
	if err != nil {
		t.Fatal(err)
	}
	defer l.close()
	source := t.TempDir()
	if err := os.WriteFile(source+"/a.txt", []byte("a\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	r, err := l.copyOf(source)
	if left, _ := os.ReadDir(source); err != nil || len(left) != 1 || len(r.paths) != 1 {
		t.Fatalf("the copy: %v, and its source has %v", err, left)
	}
	shell := func(script string, capped bool) row {
		return row{cmd: command{dir: r.dir, argv: []string{"sh", "-c", script}, capped: capped}, check: exits(0)}
	}
	const grow = `x=x; while [ ${#x} -lt 16000000 ]; do x=$x$x; done`
	l.memoryCap = 8
	got := r.measure(trial{shell("exit 1", false), shell("git version; git version", false),
		shell(grow, false), shell("("+grow+"); :", false), shell(grow, true)})
	if failed := got[0]; failed.Failure == "" || failed.WallMs != 0 {
		t.Errorf("a failure was timed: %+v", failed)
	}
	if got[1].GitProcesses != 2 {
		t.Errorf("two git processes: %+v", got[1])
	}
	if runtime.GOOS != "linux" {
		return
	}
	if own, child := got[2].PeakMiB, got[3].PeakMiB; own < 16 || child == 0 || child > 8 {
		t.Errorf("16 MiB in a process counted as %.1f, and in its child as %.1f", own, child)
	}
	if got[4].Failure == "" {
		t.Error("the memory cap does not hold")
	}
}
