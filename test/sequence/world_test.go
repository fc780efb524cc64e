//go:build unix

package sequence

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

// world is a repository with a remote, a builder who works in it, and other people who work beside them.
type world struct {
	t      *testing.T
	random *rand.Rand
	// dir holds everything. root is the repository's first worktree, and cwd the one that the builder is in.
	dir, root, cwd string
	// worktrees are the builder's.
	worktrees []string
	// detached are the commits that the builder made on no branch, and has not undone.
	detached []string
	// count numbers the markers, files and commits. Markers up to before belong to an earlier gate.
	count, before int
	story         []string
}

const setUp = `
git config --global user.name Test && git config --global user.email test@example.com
git config --global init.defaultBranch main && git config --global core.editor true
git init -q --bare origin.git && git init -q repo && cd repo
echo 'first = 0' >shared.py && git add -A && git commit -qm first
git remote add origin ../origin.git && git push -qu origin main && git clone -q ../origin.git ../server
printf '.claude/\nlocal/\n' >>.git/info/exclude
echo 'old = 0' >old.py && git stash -qu
git switch -qc older && echo 'older = 0' >older.py && git add -A && git commit -qm older && git switch -q main
git worktree add -q ../theirs
`

func newWorld(t *testing.T, random *rand.Rand) *world {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	root := filepath.Join(dir, "repo")
	w := &world{t: t, random: random, dir: dir, root: root, cwd: root, worktrees: []string{root}}
	config := fmt.Sprintf(`{"backend": "fake", "maxRounds": 50, "stalledThreshold": 50,
		"backends": {"fake": {"command": ["fakereviewer", %q]}}}`, filepath.Join(dir, "fake"))
	if err := os.WriteFile(filepath.Join(dir, "config.json"), []byte(config), 0o600); err != nil {
		t.Fatal(err)
	}
	if out, ok := w.run(dir, "set -e"+setUp); !ok {
		t.Fatal(out)
	}
	if random.IntN(2) == 0 {
		w.do("git switch -qc feature && echo 'early = 0' >early.py && git add -A && git commit -qm early")
	}
	return w
}

// run runs a shell script as the builder, and returns what it printed on stdout.
func (w *world) run(dir, script string) (string, bool) {
	cmd := exec.Command("sh", "-c", script)
	cmd.Dir = dir
	cmd.Env = []string{
		"PATH=" + bin + ":" + os.Getenv("PATH"),
		"HOME=" + w.dir,
		"GAINSAY_CONFIG=" + filepath.Join(w.dir, "config.json"),
		"GIT_CONFIG_NOSYSTEM=1",
		"GIT_DEFAULT_REF_FORMAT=" + cmp.Or(os.Getenv("GIT_DEFAULT_REF_FORMAT"), "files"),
		"GIT_CEILING_DIRECTORIES=" + w.dir,
		"CLAUDE_CODE_SESSION_ID=builder",
	}
	out, err := cmd.Output()
	return strings.TrimSpace(string(out)), err == nil
}

// do runs a step where the builder is. Many steps make no sense in some states, and git refuses those.
func (w *world) do(script string) bool {
	_, ok := w.run(w.cwd, script)
	w.note("$ %s  # ok: %t", script, ok)
	return ok
}

func (w *world) dof(format string, args ...any) bool { return w.do(fmt.Sprintf(format, args...)) }

func (w *world) note(format string, args ...any) {
	w.story = append(w.story, strings.ReplaceAll(fmt.Sprintf(format, args...), w.dir, "$DIR"))
}

func (w *world) fail(format string, args ...any) {
	status, _ := w.run(w.cwd, "gainsay status 2>&1; git status -sb")
	w.t.Fatalf("%s\n\n%s\n\n%s", fmt.Sprintf(format, args...), strings.Join(w.story, "\n"), status)
}

func (w *world) next() int {
	w.count++
	return w.count
}

func (w *world) pick(of ...string) string { return of[w.random.IntN(len(of))] }

func (w *world) start() {
	w.before, w.detached, w.worktrees = w.count, nil, []string{w.cwd}
	if !w.do("gainsay start") {
		w.fail("start failed")
	}
}

// moveTo has the builder change worktree and end a turn there.
func (w *world) moveTo(dir string) {
	w.cwd = dir
	w.dof(`cd %[1]s && echo '{"session_id":"builder","cwd":"%[1]s","stop_hook_active":false}' | gainsay hook stop`, dir)
}

// marker is an edit of the builder's, in a working tree, a stash or a commit.
type marker struct {
	text, path, place string
	number            int
	isBug             bool
}

var markerLine = regexp.MustCompile(`(?m)^(?:\w{40}:|\./)?([^:\n]+):(marker_(\d+)_)(.*)$`)

// markers searches every place in which work can last.
func (w *world) markers() (found []marker) {
	search := func(dir, place, script string) {
		out, _ := w.run(dir, script)
		for _, m := range markerLine.FindAllStringSubmatch(out, -1) {
			number, _ := strconv.Atoi(m[3])
			found = append(found, marker{m[2], m[1], place, number, strings.Contains(m[4], "BUG")})
		}
	}
	for _, dir := range w.worktrees {
		search(dir, dir, "grep -r --exclude-dir=.git --exclude-dir=.claude marker_ .")
	}
	const stashes = `$(git log -g --format='%H %P' refs/stash | cut -d' ' -f1,4)`
	search(w.root, "a stash", "git grep marker_ HEAD^{tree} "+stashes+" | grep -v ^HEAD")
	search(w.root, "a commit", "git grep marker_ $(git for-each-ref --format='%(objectname)') "+strings.Join(w.detached, " "))
	return found
}
