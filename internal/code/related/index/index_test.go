package index

import (
	"fmt"
	"os"
	"slices"
	"testing"
)

// fill makes the index know every file. Each holds "all", and defines a name made from its key.
func fill(x *Index) (added int) {
	var names Names
	for i, key := range x.keys {
		if !x.Knows(int32(i)) {
			names.Reset()
			names.Add("all", 0)
			names.Add(fmt.Sprint(key), Defines)
			names.Add(fmt.Sprint(key), Calls)
			x.Add(int32(i), &names)
			added++
		}
	}
	x.Flush()
	return added
}

func keyRange(start, n int) []Key {
	keys := make([]Key, n)
	for i := range keys {
		keys[i] = Key(start + i)
	}
	return keys
}

func TestLookupAcrossSegmentsAndCopies(t *testing.T) {
	keys := append(keyRange(0, maxFiles+10), maxFiles)
	cache := Cache{Dir: t.TempDir()}
	for _, want := range []int{len(keys), 0} {
		x := cache.Open(keys)
		if added := fill(x); added != want {
			t.Errorf("added %d files, want %d", added, want)
		}
		hits := []Hit{{maxFiles, Defines | Calls}, {int32(len(keys) - 1), Defines | Calls}}
		if got := x.Lookup(fmt.Sprint(maxFiles)); !slices.Equal(got, hits) {
			t.Errorf("got %v", got)
		}
		if all, none := x.Lookup("all"), x.Lookup("none"); len(all) != len(keys) || len(none) != 0 {
			t.Errorf("got %d and %d hits", len(all), len(none))
		}
		x.Close()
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

// However a repository changes, its cache stays within a few times what one snapshot needs.
func TestCacheIsBounded(t *testing.T) {
	const files = 1000
	for _, step := range []int{1, 400, files} {
		cache := Cache{Dir: t.TempDir()}
		for run := range 40 {
			x := cache.Open(keyRange(run*step, files))
			added := fill(x)
			if hits := x.Lookup("all"); len(hits) != files || step == 1 && run > 0 && added > 40 {
				t.Fatalf("step %d, run %d: %d hits after adding %d", step, run, len(hits), added)
			}
			x.Close()
			entries, _ := os.ReadDir(cache.Dir)
			var size int64
			for _, entry := range entries {
				if info, err := entry.Info(); err == nil {
					size += info.Size()
				}
			}
			if len(entries) > 22 || size > 6*files*(keySize+2*postingSize) {
				t.Fatalf("step %d, run %d: %d segments, %d bytes", step, run, len(entries), size)
			}
		}
	}
}
