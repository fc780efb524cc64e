package related_test

import (
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gainsay/internal/code/change"
	"gainsay/internal/code/diff"
	"gainsay/internal/code/git"
	"gainsay/internal/code/related"
	"gainsay/internal/text"
)

type files map[string]string

// fixture is a repository with one commit and some edits.
type fixture struct {
	testing.TB
	root   string
	change *change.Change
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (x *fixture) git(args ...string) {
	x.Helper()
	settings := []string{"-c", "user.name=a", "-c", "user.email=a@example.com", "-c", "gc.auto=0"}
	cmd := exec.Command("git", append(settings, args...)...)
	cmd.Dir, cmd.Env = x.root, append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1")
	if out, err := cmd.CombinedOutput(); err != nil {
		x.Fatalf("git %v: %v\n%s", args, err, out)
	}
}

// write saves files, and removes those with no content.
func (x *fixture) write(contents files) {
	x.Helper()
	for name, content := range contents {
		name = filepath.Join(x.root, name)
		err := os.MkdirAll(filepath.Dir(name), 0o755)
		if content == "" {
			err = os.Remove(name)
		} else if err == nil {
			err = os.WriteFile(name, []byte(content), 0o644)
		}
		if err != nil {
			x.Fatal(err)
		}
	}
}

func commit(t testing.TB, base files, initFlags ...string) *fixture {
	t.Helper()
	x := &fixture{TB: t, root: t.TempDir()}
	x.git(append([]string{"init", "--quiet"}, initFlags...)...)
	x.write(base)
	x.git("add", ".")
	x.git("commit", "--quiet", "-m", "base")
	return x
}

// edit changes the working tree and takes a snapshot.
func (x *fixture) edit(edits files) *fixture {
	x.write(edits)
	store := must(git.Open(x.Context(), x.root)).Scratch("")
	x.Cleanup(func() { store.Close() })
	snap := must(change.Filter{}.Worktree(x.Context(), store))
	x.change = must(change.Load(x.Context(), store, snap.Head, snap, change.Options{}))
	return x
}

func (x *fixture) finder(cache string) *related.Finder {
	return &related.Finder{
		Objects:  x.change.Tree.Store,
		Snapshot: x.change.Tree.ID,
		Base:     x.change.Base,
		Root:     x.root,
		CacheDir: cache,
		Allow:    change.Filter{}.Allows,
	}
}

func (x *fixture) find(f *related.Finder) []related.Excerpt {
	return must(f.Find(x.Context(), x.changed(), related.Budget))
}

func (x *fixture) changed() (changed []related.Changed) {
	for _, f := range x.change.Files {
		changed = append(changed, related.Changed{File: f, Shown: f.Around(0)})
	}
	return changed
}

// lines returns the text of an excerpt, from its blob.
func (x *fixture) lines(e related.Excerpt) (lines []string) {
	x.Helper()
	err := x.change.Tree.Read(x.Context(), []string{e.ID}, func(_ int, data []byte) error {
		all := text.Lines(string(text.Decode(data)))
		for _, s := range e.Spans {
			lines = append(lines, all[s.Start:s.End]...)
		}
		return nil
	})
	if err != nil {
		x.Fatal(err)
	}
	return lines
}

// size returns the bytes that excerpts take from unchanged files, with each line counted once.
func (x *fixture) size(excerpts []related.Excerpt) (size int) {
	joined := map[string]related.Excerpt{}
	for _, e := range excerpts {
		e.Spans = diff.Merge(slices.Concat(e.Spans, joined[e.Path].Spans), math.MaxInt)
		joined[e.Path] = e
	}
	for path, e := range joined {
		if x.change.File(path) == nil {
			size += diff.Size(x.lines(e))
		}
	}
	return size
}

// expect checks the excerpts outside changed files, given in any order as "path: why".
func (x *fixture) expect(excerpts []related.Excerpt, want ...string) {
	x.Helper()
	var got []string
	for _, e := range excerpts {
		if x.change.File(e.Path) == nil {
			got = append(got, e.Path+": "+e.Why)
		}
	}
	slices.Sort(got)
	got = slices.Compact(got)
	slices.Sort(want)
	if !slices.Equal(got, want) {
		x.Errorf("got:\n%s\nwant:\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

// project returns n TypeScript modules, each of which calls the next, and an edit to the first few.
func project(n, edited int) (base, edits files) {
	base, edits = files{}, files{}
	for i := range n {
		name, next := fmt.Sprintf("src/p%d/m%d.ts", i/50, i), (i+1)%n
		source := fmt.Sprintf("import { step%d_0 } from '../p%d/m%[1]d'\n", next, next/50)
		for j := range 30 {
			source += fmt.Sprintf("\n/** Takes a step. */\nexport function step%d_%d(input: string[]): number {\n"+
				"  const total = input.map((item) => item.length).length\n  return total + step%d_0(input)\n}\n", i, j, next)
		}
		base[name] = source
		if i < edited {
			edits[name] = strings.Replace(source, "return total +", "return total -", 1)
		}
	}
	return base, edits
}
