//go:build unix

package script

import (
	"os"
	"path/filepath"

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
