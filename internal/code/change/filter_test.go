//go:build unix

package change

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gainsay/internal/code/diff"
	"gainsay/internal/code/git"
)

func TestWhatCannotBeReadIsListedOrRefused(t *testing.T) {
	if os.Geteuid() == 0 {
		t.Skip("root can read everything")
	}
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	dir := t.TempDir()
	must(exec.Command("git", "init", "-q", dir).Run())
	must(os.Mkdir(filepath.Join(dir, "volume"), 0))
	must(os.WriteFile(filepath.Join(dir, "server.lock"), []byte("1\n"), 0))
	repo, err := git.Open(t.Context(), dir)
	must(err)
	store := repo.Scratch("")
	defer store.Close()

	snap, err := Filter{}.Worktree(t.Context(), store)
	must(err)
	want := []diff.Skipped{{File: "volume/", Reason: "unreadable folder"}, {File: "server.lock", Reason: reasonLock}}
	if !slices.Equal(snap.Omitted, want) {
		t.Errorf("omitted %v, want %v", snap.Omitted, want)
	}
	must(os.WriteFile(filepath.Join(dir, "a.py"), []byte("1\n"), 0))
	if _, err := (Filter{}).Worktree(t.Context(), store); err == nil || !strings.Contains(err.Error(), "a.py may not be read") {
		t.Errorf("got %v", err)
	}
}
