//go:build unix

// Package script drives the built binary against real git, with only the model faked.
//
// Each file below testdata is a testscript. It starts in $WORK/repo, a new
// repository in which the script's files below repo/ are the first commit. The
// user's config, $GAINSAY_CONFIG, names the fake reviewers "fake" (the default)
// and "other", which keep their prompts in $WORK/fake and $WORK/other.
// commands_test.go has the commands that scripts can use besides testscript's own.
package script

import (
	"fmt"
	"io/fs"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// programs are the system's programs that scripts may use. No reviewer is among them.
const programs = `git sh cat sed grep awk seq sleep touch head tail tr wc ls find sort cksum
	cp mv rm mkdir ln chmod dd env printf true false uname basename dirname expr`

// bin holds gainsay, the fakes and the programs.
var bin string

func TestMain(m *testing.M) {
	var err error
	if bin, err = os.MkdirTemp("", "gainsay-bin-"); err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(bin)
	build := exec.Command("go", "build", "-o", bin, "gainsay/cmd/gainsay", "gainsay/test/fakereviewer", "gainsay/test/fakegh")
	if out, err := build.CombinedOutput(); err != nil {
		log.Fatalf("build: %v\n%s", err, out)
	}
	for _, name := range strings.Fields(programs) {
		path, err := exec.LookPath(name)
		if err == nil {
			err = os.Symlink(path, filepath.Join(bin, name))
		}
		if err != nil {
			log.Fatal(err)
		}
	}
	m.Run()
}

func TestScripts(t *testing.T) {
	// go test caches a result until a folder that the test has read changes, and knows nothing of the build above.
	for _, sources := range []string{"../../cmd", "../../internal", "../fakereviewer", "../fakegh"} {
		if err := filepath.WalkDir(sources, func(_ string, _ fs.DirEntry, err error) error { return err }); err != nil {
			t.Fatal(err)
		}
	}
	groups, err := os.ReadDir("testdata")
	if err != nil {
		t.Fatal(err)
	}
	for _, group := range groups {
		t.Run(group.Name(), func(t *testing.T) {
			t.Parallel()
			testscript.Run(t, testscript.Params{Dir: filepath.Join("testdata", group.Name()), Setup: setup, Cmds: commands,
				UpdateScripts: os.Getenv("UPDATE") != ""})
		})
	}
}

const gitConfig = `[user]
	name = Test
	email = test@example.com
[init]
	defaultBranch = main
[protocol "file"]
	allow = always
[advice]
	detachedHead = false
`

func setup(env *testscript.Env) error {
	home, repo := filepath.Join(env.WorkDir, "home"), filepath.Join(env.WorkDir, "repo")
	config := filepath.Join(home, "gainsay.json")
	env.Vars = append(env.Vars, "PATH="+bin, "HOME="+home, "GAINSAY_CONFIG="+config, "GIT_CONFIG_NOSYSTEM=1", "TZ=UTC",
		"GIT_CEILING_DIRECTORIES="+env.WorkDir, "OLLAMA_HOST="+noOllama(env))
	env.Cd = repo
	for _, dir := range []string{home, repo} {
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return err
		}
	}
	if err := os.WriteFile(filepath.Join(home, ".gitconfig"), []byte(gitConfig), 0o600); err != nil {
		return err
	}
	if err := os.WriteFile(config, userConfig(env.WorkDir, "", ""), 0o600); err != nil {
		return err
	}
	git := exec.Command("sh", "-c", "git init -q && git add -A && git commit -q --allow-empty -m first")
	git.Dir, git.Env = repo, env.Vars
	if out, err := git.CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, out)
	}
	return nil
}

// noOllama returns the address of a server that is not Ollama, so that no script finds this machine's own.
func noOllama(env *testscript.Env) string {
	server := httptest.NewServer(http.NotFoundHandler())
	env.Defer(server.Close)
	return server.URL
}

// userConfig has more top-level keys, and more keys for the backend "fake". Each list ends in a comma.
func userConfig(work, top, fake string) []byte {
	if !strings.Contains(top, `"backend"`) {
		top += `"backend": "fake",`
	}
	return fmt.Appendf(nil, `{%s "backends": {"fake": {%s "command": ["fakereviewer", %q]}, `+
		`"other": {"command": ["fakereviewer", %q]}}}`,
		top, fake, filepath.Join(work, "fake"), filepath.Join(work, "other"))
}
