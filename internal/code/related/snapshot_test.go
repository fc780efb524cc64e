package related_test

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"testing"

	"gainsay/internal/code/diff"
	"gainsay/internal/code/git"
	"gainsay/internal/code/related"
)

const (
	library = "def measure():\n    return 1\n"
	edited  = "def measure():\n    return 2\n"
	caller  = "from lib import measure\nmeasure()\n"
)

func TestWorkingTreeIsNotTrusted(t *testing.T) {
	for _, format := range []string{"sha1", "sha256"} {
		base := files{"lib.py": library, "a.py": caller, "b.py": caller + "\n", "c.py": strings.ToUpper(caller)}
		x := commit(t, base, "--object-format="+format)
		x.edit(files{"lib.py": edited})
		x.write(files{"a.py": strings.ToUpper(caller), "b.py": "", "c.py": caller})
		x.expect(x.find(x.finder(t.TempDir())), "a.py: possible caller of measure", "b.py: possible caller of measure")
	}
}

func TestFilesLeftOut(t *testing.T) {
	x := commit(t, files{
		"lib.py": library, "a.py": caller, "private/b.py": caller, "binary.py": caller + "\x00",
		"huge.py": caller + strings.Repeat("#\n", 1<<19), "long.py": caller[:len(caller)-1] + strings.Repeat(";1", 400),
	})
	if os.Symlink("measure()", filepath.Join(x.root, "link.py")) == nil {
		x.git("add", "link.py")
		x.git("commit", "--quiet", "-m", "link")
	}
	x.edit(files{"lib.py": edited})
	cache := t.TempDir()
	x.find(x.finder(cache)) // the cache now knows of private/b.py
	for _, dir := range []string{"", cache} {
		f := x.finder(dir)
		f.Allow = func(path string) bool { return !strings.HasPrefix(path, "private/") }
		x.expect(x.find(f), "a.py: possible caller of measure")
		x.expect(must(f.Symbol(t.Context(), "measure")), "a.py: possible use of measure")
	}
}

func TestLargeFilesShareWorkers(t *testing.T) {
	base := files{"lib.py": library}
	var want []string
	for _, name := range []string{"a.py", "b.py", "c.py", "d.py", "e.py"} {
		base[name] = caller + strings.Repeat("# "+name+"\n", 20_000)
		want = append(want, name+": possible caller of measure")
	}
	x := commit(t, base).edit(files{"lib.py": edited})
	x.expect(x.find(x.finder("")), want...)
}

func TestEncodings(t *testing.T) {
	wide := "\xff\xfe" + strings.Join(strings.Split(caller, ""), "\x00") + "\x00"
	x := commit(t, files{
		"lib.py":  library,
		"bom.py":  "\ufeff" + caller,
		"crlf.py": strings.ReplaceAll(caller, "\n", "\r\n"),
		"wide.py": wide,
	})
	found := x.edit(files{"lib.py": edited}).find(x.finder(""))
	for _, e := range found {
		if got := strings.Join(x.lines(e), "\n") + "\n"; got != caller {
			t.Errorf("%s: got %q", e.Path, got)
		}
	}
	if len(found) != 3 {
		t.Errorf("got %v", found)
	}
}

func TestPartialCloneDownloadsNothing(t *testing.T) {
	origin := commit(t, files{"lib.py": library, "a.py": caller, "far/b.py": caller + "\n"})
	origin.git("config", "uploadpack.allowFilter", "true")
	x := &fixture{TB: t, root: t.TempDir()}
	x.git("clone", "--quiet", "--no-local", "--sparse", "--filter=blob:none", origin.root, ".")
	x.edit(files{"lib.py": edited})
	x.expect(x.find(x.finder("")), "a.py: possible caller of measure")
	ids := diff.BlobIDs(must(x.change.Tree.Files(t.Context())))
	if _, missing, err := x.change.Tree.Outliers(t.Context(), ids, 100); len(missing) != 1 {
		t.Errorf("missing %v, %v", missing, err)
	}
}

// countingStore counts the blobs that are read.
type countingStore struct {
	*git.Store
	reads int
}

func (c *countingStore) Read(ctx context.Context, ids []string, each func(int, []byte) error) error {
	c.reads += len(ids)
	return c.Store.Read(ctx, ids, each)
}

func TestCacheChangesOnlyTheCost(t *testing.T) {
	base, edits := project(40, 2)
	x := commit(t, base).edit(edits)
	want := x.find(x.finder(""))
	if len(want) == 0 {
		t.Fatal("nothing found")
	}
	const unchanged = 38
	cache := t.TempDir()
	reads := func(dir string) int {
		t.Helper()
		store, f := &countingStore{Store: x.change.Tree.Store}, x.finder(dir)
		f.Objects, f.Root = store, ""
		if got := x.find(f); !reflect.DeepEqual(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
		return store.reads
	}
	if cold, warm := reads(cache), reads(cache); cold != warm+unchanged {
		t.Errorf("read %d blobs cold and %d warm", cold, warm)
	}
	reads(filepath.Join(x.root, "src/p0/m0.ts", "unwritable"))

	for _, damage := range []func([]byte) []byte{
		func([]byte) []byte { return nil },
		func(data []byte) []byte { return data[:len(data)/4] },
		func(data []byte) []byte { data[30]++; return data },
		func(data []byte) []byte { clear(data[len(data)/4:]); return data },
	} {
		for i := range 2 { // the catalog and the one segment
			name := must(filepath.Glob(filepath.Join(cache, "*", "*")))[i]
			data := must(os.ReadFile(name))
			if bytes.Contains(data, []byte("step")) {
				t.Error("the cache holds source text")
			}
			if err := os.WriteFile(name, damage(data), 0o600); err != nil {
				t.Fatal(err)
			}
			if repairing, warm := reads(cache), reads(cache); repairing < warm+unchanged {
				t.Errorf("read %d blobs to repair and %d after", repairing, warm)
			}
		}
	}
}

func TestCacheFollowsCommitsAndSurvivesTheirLoss(t *testing.T) {
	base, edits := project(40, 2)
	base["lib.py"], base["a.py"] = library, caller
	x, cache := commit(t, base).edit(edits), t.TempDir()
	x.find(x.finder(cache))
	x.git("mv", "a.py", "b.py")
	x.git("commit", "--quiet", "-am", "move")
	x.edit(files{"lib.py": edited})
	x.expect(x.find(x.finder(cache)), "b.py: possible caller of measure")

	x.git("checkout", "--quiet", "lib.py")
	x.git("mv", "b.py", "c.py")
	x.git("reset", "--quiet", "--soft", "HEAD~")
	x.git("commit", "--quiet", "--amend", "-m", "anew")
	x.git("reflog", "expire", "--expire=now", "--all")
	x.git("prune")
	x.edit(files{"lib.py": edited})
	x.expect(x.find(x.finder(cache)), "c.py: possible caller of measure")
}

func TestConcurrentSearches(t *testing.T) {
	x := commit(t, files{"lib.py": library, "a.py": caller}).edit(files{"lib.py": edited})
	cache := t.TempDir()
	shared := x.finder(cache)
	var group sync.WaitGroup
	for _, f := range []*related.Finder{shared, shared, x.finder(cache), x.finder(cache)} {
		group.Go(func() { x.expect(x.find(f), "a.py: possible caller of measure") })
	}
	group.Wait()
}

func TestCancel(t *testing.T) {
	x := commit(t, files{"lib.py": library, "a.py": caller}).edit(files{"lib.py": edited})
	ctx, cancel := context.WithCancel(t.Context())
	f := x.finder("")
	f.Allow = func(string) bool { cancel(); return true }
	if _, err := f.Find(ctx, x.changed(), related.Budget); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
