package index

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"gainsay/internal/code/diff"
)

// tree holds the version of each file, by path.
type tree map[string]int

func numbered(start, n int) tree {
	t := tree{}
	for i := range n {
		t[fmt.Sprintf("%06d.go", start+i)] = start + i + 1
	}
	return t
}

func idOf(version int) string { return fmt.Sprintf("%040x", version) }

// since returns the files in which t differs from another tree.
func (t tree) since(old tree) (blobs []diff.Blob) {
	both := maps.Clone(t)
	maps.Copy(both, old)
	for _, path := range slices.Sorted(maps.Keys(both)) {
		if t[path] == 0 {
			blobs = append(blobs, diff.Blob{Path: path})
		} else if t[path] != old[path] {
			blobs = append(blobs, diff.Blob{Path: path, ID: idOf(t[path])})
		}
	}
	return blobs
}

// history is a repository's commits, by name.
type history map[string]tree

// search brings the index in dir to a snapshot of a commit, and returns how many files it had to read.
// Each file holds "all", and defines and calls its own id.
func (h history) search(t *testing.T, dir, commit string, snapshot tree) (read int) {
	t.Helper()
	x := Open(dir)
	defer x.Close()
	if old, ok := h[x.Commit()]; ok {
		x.Move(commit, h[commit].since(old))
	} else {
		x.MoveTo(commit, h[commit].since(nil))
	}
	x.Cover(snapshot.since(h[commit]))
	var unknown []int32
	for file := range x.Len() {
		if !x.Knows(file) {
			unknown = append(unknown, file)
		}
	}
	err := x.Learn(unknown, func(files []int32) error {
		var names Names
		for _, file := range files {
			names.Reset()
			names.Add("all", 0)
			names.Add(x.ID(file), Defines)
			names.Add(x.ID(file), Calls)
			x.Add(file, &names)
			read++
		}
		return nil
	})
	if all := InOrder(x.Holders("all")); err != nil || len(all) != len(snapshot) || len(InOrder(x.Definers("all"))) > 0 {
		t.Fatalf("%d of %d files hold the common name; %v", len(all), len(snapshot), err)
	}
	for path, version := range snapshot {
		file := x.Number(path)
		holders, definers := InOrder(x.Holders(idOf(version))), InOrder(x.Definers(idOf(version)))
		if !slices.Equal(holders, []Hit{{file, Defines | Calls}}) || !slices.Equal(definers, []Hit{{file, Defines}}) {
			t.Fatalf("%s is file %d, but its name has %v and %v", path, file, holders, definers)
		}
	}
	return read
}

func TestOnlyEditsAreReadAgain(t *testing.T) {
	h, dir := history{"a": numbered(0, maxFiles+10)}, t.TempDir()
	snapshot := maps.Clone(h["a"])
	snapshot["000001.go"], snapshot["new.go"] = 1<<20, 1<<21
	delete(snapshot, "000002.go")
	for _, want := range []int{len(snapshot), 2} {
		if read := h.search(t, dir, "a", snapshot); read != want {
			t.Errorf("read %d files, want %d", read, want)
		}
	}
}

func TestNamesOutliveTheirCommit(t *testing.T) {
	dir, later := t.TempDir(), numbered(5, 100)
	history{"gone": numbered(0, 100)}.search(t, dir, "gone", numbered(0, 100))
	if read := (history{"b": later}).search(t, dir, "b", later); read != 5 {
		t.Errorf("read %d files, want 5", read)
	}
}

func TestAnyHistory(t *testing.T) {
	random, version := rand.New(rand.NewPCG(1, 2)), 1000
	edit := func(from tree, most int) tree {
		edited := maps.Clone(from)
		for range random.IntN(most) {
			path := fmt.Sprintf("%06d.go", random.IntN(200))
			version++
			edited[path] = version
			if random.IntN(4) == 0 {
				delete(edited, path)
			}
		}
		return edited
	}
	h, dir := history{"0": numbered(0, 150)}, t.TempDir()
	for i := 1; i < 80; i++ {
		commit := fmt.Sprint(i)
		h[commit] = edit(h[fmt.Sprint(max(0, i-1-random.IntN(3)))], 40)
		h.search(t, dir, commit, edit(h[commit], 10))
	}
}

func TestNamesGrow(t *testing.T) {
	var names Names
	for i := range 10_000 {
		names.Add(fmt.Sprint(i%5000), 0)
	}
	if len(names.postings) != 5000 {
		t.Errorf("got %d names", len(names.postings))
	}
}

// However a repository changes, its cache stays within a few times what one commit needs.
func TestCacheIsBounded(t *testing.T) {
	const files, bytesEach = 300, 60
	for _, step := range []int{1, 5, 120, files} {
		h, dir := history{}, t.TempDir()
		for run := range 45 {
			commit := fmt.Sprint(run)
			h[commit] = numbered(run*step, files)
			if read := h.search(t, dir, commit, h[commit]); step == 1 && run > 0 && read > worthKeeping {
				t.Fatalf("run %d read %d files", run, read)
			}
			stored, _ := os.ReadDir(dir)
			var size int64
			for _, entry := range stored {
				if info, err := entry.Info(); err == nil {
					size += info.Size()
				}
			}
			if len(stored) > 20 || size > 3*files*bytesEach {
				t.Fatalf("step %d, run %d: %d files, %d bytes", step, run, len(stored), size)
			}
		}
	}
}
