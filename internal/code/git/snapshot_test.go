//go:build unix

package git

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
)

func run(t *testing.T, dir string, env []string, args ...string) string {
	t.Helper()
	cmd := exec.Command("git", append([]string{"-c", "user.name=T", "-c", "user.email=t@example.com"}, args...)...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), env...)
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("git %v: %v", args, err)
	}
	return strings.TrimSpace(string(out))
}

// scramble makes one random edit. The names overlap, so files and folders take each other's places.
func scramble(t *testing.T, random *rand.Rand, dir string) {
	names := []string{"a", "a/b", "a/b/c", "a.txt", "a-b", "a/new\nline", "z z/é.txt", "crlf.txt"}
	name := filepath.Join(dir, names[random.IntN(len(names))])
	for p := filepath.Dir(name); p != dir; p = filepath.Dir(p) {
		if info, err := os.Lstat(p); err == nil && !info.IsDir() {
			_ = os.Remove(p)
		}
	}
	_ = os.RemoveAll(name) // these may fail: any state of the folder is a fair test
	_ = os.MkdirAll(filepath.Dir(name), 0o777)
	switch content := fmt.Appendf(nil, "line %d\r\n", random.IntN(3)); random.IntN(8) {
	case 0:
	case 1:
		_ = os.Symlink("a", name)
	case 2:
		_ = os.WriteFile(name, content, 0o755)
	default:
		_ = os.WriteFile(name, content, 0o644)
	}
	switch random.IntN(6) {
	case 0:
		run(t, dir, nil, "add", "-A")
	case 1:
		run(t, dir, nil, "add", "-A")
		run(t, dir, nil, "commit", "-q", "--allow-empty", "-m", "x")
	case 2:
		run(t, dir, nil, "add", "-N", ".")
	}
}

func TestSnapshotsAreWhatGitWouldCommit(t *testing.T) {
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	for seed, autocrlf := range []string{"false", "input"} {
		dir := t.TempDir()
		run(t, dir, nil, "init", "-q")
		run(t, dir, nil, "commit", "-q", "--allow-empty", "-m", "first")
		run(t, dir, nil, "config", "core.autocrlf", autocrlf)
		repo, err := Open(t.Context(), dir)
		if err != nil {
			t.Fatal(err)
		}
		store := repo.Keep(filepath.Join(t.TempDir(), "objects"))
		defer store.Close()
		random := rand.New(rand.NewPCG(uint64(seed), 1))
		for step := range 30 {
			scramble(t, random, dir)
			worktree, err1 := store.Worktree(t.Context(), Capture{})
			again, err2 := store.Worktree(t.Context(), Capture{})
			staged, err3 := store.Staged(t.Context())
			if err1 != nil || err2 != nil || err3 != nil {
				t.Fatal(seed, step, err1, err2, err3)
			}
			wantStaged := run(t, dir, nil, "write-tree")
			index := []string{"GIT_INDEX_FILE=" + filepath.Join(t.TempDir(), "index")}
			run(t, dir, index, "read-tree", wantStaged)
			run(t, dir, index, "add", "-A")
			want := run(t, dir, index, "write-tree")
			if worktree.Tree != want || again.Tree != want || staged.Tree != wantStaged {
				t.Fatalf("seed %d, step %d: got %s, %s and %s, want %s twice and %s\n%s", seed, step,
					worktree.Tree, again.Tree, staged.Tree, want, wantStaged, run(t, dir, nil, "status", "--porcelain=v2"))
			}
		}
	}
}

func TestManyFilesGoIntoPacksThatOutliveGC(t *testing.T) {
	const many = 300
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	dir, objects := t.TempDir(), t.TempDir()
	run(t, dir, nil, "init", "-q")
	for i := range many {
		if err := os.WriteFile(filepath.Join(dir, fmt.Sprint(i)), fmt.Appendln(nil, "file", i), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	run(t, dir, nil, "hash-object", "-w", "0") // the repository has this one, until it is pruned
	repo, err := Open(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	store := repo.Keep(objects)
	defer store.Close()
	snap, err := store.Worktree(t.Context(), Capture{})
	if err != nil {
		t.Fatal(err)
	}
	run(t, dir, nil, "gc", "-q", "--prune=now")
	own := []string{"GIT_OBJECT_DIRECTORY=" + objects}
	if got := run(t, dir, own, "grep", "-c", "file", snap.Tree); strings.Count(got, "\n")+1 != many {
		t.Errorf("the snapshot holds %s", got)
	}
	if got := run(t, dir, own, "count-objects"); !strings.HasPrefix(got, "2 objects") {
		t.Errorf("want a tree and one blob loose, got %s", got)
	}
}

// A sandbox mounts /dev/null over dotfiles. A pipe is the same to git, and needs no privilege.
func TestAMaskedFileIsNoChange(t *testing.T) {
	dir := t.TempDir()
	name := filepath.Join(dir, ".mcp.json")
	run(t, dir, nil, "init", "-q")
	if err := os.WriteFile(name, []byte("{}\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	run(t, dir, nil, "add", "-A")
	run(t, dir, nil, "commit", "-qm", "first")
	if err := errors.Join(os.Remove(name), syscall.Mkfifo(name, 0o600)); err != nil {
		t.Fatal(err)
	}
	repo, err := Open(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	store := repo.Scratch("")
	defer store.Close()
	snap, err := store.Worktree(t.Context(), Capture{})
	if err != nil || snap.Tree != run(t, dir, nil, "rev-parse", "HEAD^{tree}") || len(snap.Omitted) > 0 {
		t.Errorf("the snapshot is %+v, with the error %v", snap, err)
	}
}

func TestHeadIsReadAsGitReadsIt(t *testing.T) {
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	dir := t.TempDir()
	run(t, dir, nil, "init", "-q", "-b", "main")
	repo, err := Open(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	const commit = "commit -q --allow-empty -m next"
	for _, step := range []string{
		commit, "pack-refs --all", commit, "switch -qc a/b", commit,
		"symbolic-ref refs/heads/alias refs/heads/main", "symbolic-ref HEAD refs/heads/alias", commit,
		"switch -q --detach", commit,
	} {
		run(t, dir, nil, strings.Fields(step)...)
		wantHead := run(t, dir, nil, "rev-parse", "HEAD")
		wantBranch := strings.Replace(run(t, dir, nil, "rev-parse", "--symbolic-full-name", "HEAD"), "HEAD", wantHead, 1)
		head, err := repo.Head(t.Context())
		if branch := repo.Branch(t.Context()); err != nil || head != wantHead || branch != wantBranch {
			t.Errorf("after %s: got %s on %s (%v), want %s on %s", step, head, branch, err, wantHead, wantBranch)
		}
	}
}

func TestSnapshotHoldsEveryIgnoreRuleInForce(t *testing.T) {
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	dir := t.TempDir()
	run(t, dir, nil, "init", "-q")
	want := IgnoreRules{
		".gitignore": "cache/\nby-parent/.gitignore\n", "new/deep/.gitignore": "*.py\n",
		"self/.gitignore": "*\n", "new/self/.gitignore": ".gitignore\n", "by-parent/.gitignore": "a.go\n",
	}
	if err := errors.Join(writeFiles(dir, want), writeFiles(dir, IgnoreRules{"cache/.gitignore": "no effect"})); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink("deep/.gitignore", filepath.Join(dir, "new", ".gitignore")); err != nil {
		t.Fatal(err)
	}
	run(t, dir, nil, "add", ".gitignore")
	repo, err := Open(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	store := repo.Scratch("")
	defer store.Close()
	snap, err := store.Worktree(t.Context(), Capture{Watch: func(string) bool { return true }})
	delete(snap.Ignores, ".git/info/exclude")
	if err != nil || !maps.Equal(snap.Ignores, want) {
		t.Errorf("got %q (%v), want %q", snap.Ignores, err, want)
	}
	if files, err := store.Tree(snap.Tree).Files(t.Context()); err != nil || len(files) != 3 {
		t.Errorf("got %v (%v), want only the three files that are not ignored", files, err)
	}
}
