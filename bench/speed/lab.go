package main

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// lab is the closed world that everything runs in: an empty HOME, and a PATH on
// which no real reviewer can be found.
type lab struct {
	options
	ctx context.Context
	// work is scratch. data holds the repositories.
	work, data string
	env        []string
	notOllama  *httptest.Server
}

const gitConfig = `[user]
	name = Bench
	email = bench@example.com
[init]
	defaultBranch = main
[gc]
	auto = 0
[maintenance]
	auto = false
`

// countingGit stands before git on the PATH of a probe.
const countingGit = "#!/bin/sh\necho >>\"$HOME/../gits\"\nexec \"$HOME/../bin/git\" \"$@\"\n"

func newLab(ctx context.Context, opts options) (*lab, error) {
	work, err := os.MkdirTemp("", "gainsay-speed-")
	if err != nil {
		return nil, err
	}
	l := &lab{options: opts, ctx: ctx, work: work, notOllama: httptest.NewServer(http.NotFoundHandler())}
	l.data = cmp.Or(opts.dir, l.path("data"))
	l.env = []string{"HOME=" + l.path("home"), "PATH=" + l.path("bin"), "TMPDIR=" + l.path("tmp"), "GIT_CONFIG_NOSYSTEM=1",
		"GAINSAY_CONFIG=" + l.path("home", "gainsay.json"), "OLLAMA_HOST=" + l.notOllama.URL}
	if err := l.furnish(); err != nil {
		l.close()
		return nil, err
	}
	return l, nil
}

func (l *lab) path(names ...string) string { return filepath.Join(l.work, filepath.Join(names...)) }

func (l *lab) close() {
	l.notOllama.Close()
	os.RemoveAll(l.work)
}

func (l *lab) progress(what string) { fmt.Fprintln(l.log, what) }

func (l *lab) furnish() error {
	for _, dir := range []string{"bin", "probe", "tmp", "calls"} {
		if err := os.Mkdir(l.path(dir), 0o700); err != nil {
			return err
		}
	}
	l.progress("building")
	build := exec.CommandContext(l.ctx, "go", "build", "-o", l.path("bin"),
		"gainsay/cmd/gainsay", "gainsay/test/fakereviewer", "gainsay/bench/speed/tap")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("build: %w\n%s", err, out)
	}
	for _, name := range append([]string{"git", "sh"}, l.peers.programs()...) {
		program, err := exec.LookPath(name)
		if err := cmp.Or(err, os.Symlink(program, l.path("bin", name))); err != nil {
			return err
		}
	}
	return cmp.Or(
		os.WriteFile(l.path("probe", "git"), []byte(countingGit), 0o700),
		os.WriteFile(l.path("bin", "gh"), []byte(fakeGH), 0o700),
		writeFile(l.path("home", ".gitconfig"), []byte(gitConfig)),
		writeFile(l.path("endless", "mode"), []byte("endless")),
		writeFile(l.path("assessing", "mode"), []byte("assessing")),
		writeFile(l.path("home", "assessing.json"),
			fmt.Appendf(nil, `{"backend": "fake", "backends": {"fake": {"command": ["tap", %q]}}}`, l.path("assessing"))),
		l.configure("gainsay.json"),
		l.configure("more-calls.json", `"maxCalls": 600`),
		l.configure("verifier.json", `"verifier": "second"`),
		os.Mkdir(l.path("peer-bin"), 0o700),
		os.Symlink(l.path("bin", "tap"), l.path("peer-bin", "gemini")))
}

// configure writes a user's config. But for keys and the reviewers, it has the defaults.
func (l *lab) configure(name string, keys ...string) error {
	reviewers := fmt.Sprintf(`"backend": "fake", "backends": {"fake": {"command": ["tap"]}, `+
		`"second": {"command": ["tap"]}, "endless": {"command": ["tap", %q]}}`,
		l.path("endless"))
	return writeFile(l.path("home", name), []byte("{"+strings.Join(append(keys, reviewers), ", ")+"}"))
}

// do runs a command that only prepares for a measurement, and has to succeed.
func (l *lab) do(c command, checks ...check) error {
	if len(checks) == 0 {
		checks = []check{exits(0)}
	}
	s, err := l.run(c, false)
	if err == nil {
		err = s.verify(checks...)
	}
	if err != nil {
		return fmt.Errorf("%.100s: %w", strings.Join(c.argv, " "), err)
	}
	return nil
}
