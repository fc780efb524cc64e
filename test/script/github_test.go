//go:build unix

package script

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

// github REMOTE: adds the bare repository $WORK/REMOTE.git as a remote, pushes main to it, and puts the fake gh on the PATH.
// Until then a script has no gh. The fake keeps its files in $WORK/gh, and `mode gh` makes it fail. See test/fakegh.
func github(ts *testscript.TestScript, args []string) {
	bare := filepath.Join(ts.Getenv("WORK"), args[0]+".git")
	ts.Check(ts.Exec("git", "init", "-q", "--bare", bare))
	ts.Check(ts.Exec("git", "remote", "add", args[0], bare))
	ts.Check(ts.Exec("git", "push", "-q", args[0], "main"))

	dir := filepath.Join(ts.Getenv("WORK"), "gh")
	if ts.Getenv("FAKEGH") == dir {
		return
	}
	ts.Check(os.MkdirAll(dir, 0o700))
	ts.Check(os.Symlink(filepath.Join(bin, "fakegh"), filepath.Join(dir, "gh")))
	ts.Setenv("FAKEGH", dir)
	ts.Setenv("PATH", ts.Getenv("PATH")+":"+dir)
}

// event NAME BASE HEAD [MEMBERS]: starts a job of GitHub Actions for pull request 1, between two revisions.
// MEMBERS go into the event's JSON. The step's outputs and summary are written to $WORK/output and $WORK/summary.
func event(ts *testscript.TestScript, args []string) {
	commit := func(rev string) string {
		ts.Check(ts.Exec("git", "rev-parse", rev))
		return strings.TrimSpace(ts.ReadFile("stdout"))
	}
	subject := `"pull_request": {"number": 1, "title": "Divide", "body": "So that bills can be split.",
		"base": {"sha": %q, "ref": "main"}, "head": {"sha": %q}}`
	if args[0] == "merge_group" {
		subject = `"merge_group": {"head_ref": "refs/heads/gh-readonly-queue/main/pr-1-abc", "base_sha": %q, "head_sha": %q}`
	}
	members := append([]string{fmt.Sprintf(subject, commit(args[1]), commit(args[2]))}, args[3:]...)
	set := func(variable, name, content string) {
		path := filepath.Join(ts.Getenv("WORK"), name)
		ts.Check(os.WriteFile(path, []byte(content), 0o600))
		ts.Setenv(variable, path)
	}
	set("GITHUB_EVENT_PATH", "event", "{"+strings.Join(members, ",")+"}")
	set("GITHUB_OUTPUT", "output", "")
	set("GITHUB_STEP_SUMMARY", "summary", "")
	ts.Setenv("GITHUB_EVENT_NAME", args[0])
}
