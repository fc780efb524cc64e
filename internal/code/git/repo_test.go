//go:build unix

package git

import (
	"errors"
	"os"
	"os/user"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// repoWith returns a repository that holds files, after some git commands.
func repoWith(t *testing.T, files map[string]string, commands ...string) *Repo {
	t.Helper()
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	dir := t.TempDir()
	if err := writeFiles(dir, files); err != nil {
		t.Fatal(err)
	}
	for _, command := range append([]string{"init -q -b main"}, commands...) {
		run(t, dir, nil, strings.Fields(command)...)
	}
	repo, err := Open(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	return repo
}

func TestEarlierIgnoreRulesMatchCaseAsTheRepositoryDoes(t *testing.T) {
	earlier, now := IgnoreRules{".gitignore": "notes/\n"}, IgnoreRules{".gitignore": "notes/\nb.py\n"}
	files := map[string]string{".gitignore": now[".gitignore"], "Notes/a.py": "a", "b.py": "b"}
	repo := repoWith(t, files, "config core.ignoreCase true")
	unseen := Unseen{Ignores: now, Ignored: []string{"Notes/", "b.py"}}
	hidden, err := repo.NewlyIgnored(t.Context(), earlier, unseen, func(string) bool { return false })
	if err != nil || !slices.Equal(hidden, []string{"b.py"}) {
		t.Errorf("got %q (%v), want only b.py", hidden, err)
	}
}

func TestALinkIsWrittenWithItsTarget(t *testing.T) {
	target, link := filepath.Join(t.TempDir(), "gitconfig"), filepath.Join(t.TempDir(), "link")
	later := time.Now().Add(time.Hour)
	if err := errors.Join(os.WriteFile(target, nil, 0o600), os.Symlink(target, link)); err != nil || WrittenSince(link, later) {
		t.Fatalf("an old link counts as written (%v)", err)
	}
	if err := os.Chtimes(target, later, later.Add(time.Second)); err != nil || !WrittenSince(link, later) {
		t.Errorf("the write to its target does not count (%v)", err)
	}
}

func TestAUsersFileMayLieInANamedHome(t *testing.T) {
	me, err := user.Current()
	if err != nil {
		t.Skip(err)
	}
	repo := repoWith(t, nil, "config core.excludesFile ~"+me.Username+"/ignore")
	if got, want := repo.userFile(t.Context(), "core.excludesfile", "ignore"), filepath.Join(me.HomeDir, "ignore"); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestATopicBranchMayEndInTheTrunksName(t *testing.T) {
	repo := repoWith(t, nil, "commit -q --allow-empty -m first", "branch fix/main", "update-ref refs/remotes/origin/main HEAD")
	for rev, want := range map[string]string{"fix/main": "refs/heads/fix/main", "main": ""} {
		if got := repo.TopicBranch(t.Context(), rev); got != want {
			t.Errorf("%s: got %q, want %q", rev, got, want)
		}
	}
}

func TestACommitSubjectIsNoVisitToABranch(t *testing.T) {
	repo := repoWith(t, nil, "commit -q --allow-empty -m docs", "switch -qc side", "switch -q main")
	trail, err := repo.Trail(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	if log := trail.Heads[repo.Place().Name()]; log.Visited("docs") || !log.Visited("side") {
		t.Errorf("the visits of %v are misread", log)
	}
}

func TestASubjectIsNoCredit(t *testing.T) {
	const subject = "order-by: keep nulls last"
	if got := WithoutCredits(subject + "\n\nSigned-off-by: T <t@example.com>\n"); got != subject {
		t.Errorf("got %q", got)
	}
}

func TestPatchesAsGitMakesThem(t *testing.T) {
	const old = "1\n2\n3\n4\n5\n6\n7\n8\n9\n"
	repo := repoWith(t, map[string]string{"src/a.go": old}, "add -A", "commit -qm first", "mv src/a.go src/b.go")
	store := repo.Scratch("")
	defer store.Close()
	for _, edited := range []string{"1\nnew\n" + old[2:], strings.Replace(old, "6", "six", 1), old + "10\n"} {
		if err := writeFiles(repo.Root, map[string]string{"src/b.go": edited}); err != nil {
			t.Fatal(err)
		}
		run(t, repo.Root, nil, "add", "-A")
		patchWith := func(flag string) Patch { return NewPatch([]byte(run(t, repo.Root, nil, "diff", "--cached", flag))) }
		if !patchWith("-U0").LacksContext() {
			t.Errorf("the lack of context goes unnoticed in %s", patchWith("-U0"))
		}
		for _, patch := range []Patch{patchWith("-U1"), patchWith("--no-prefix")} {
			tree, err := store.Apply(t.Context(), "HEAD", patch)
			if err != nil || tree != run(t, repo.Root, nil, "write-tree") || patch.LacksContext() {
				t.Errorf("got the tree %q (%v) from %s", tree, err, patch)
			}
		}
	}
}
