// Package index says which files of a snapshot hold a name. What it learns is
// kept by content, so it holds for every later snapshot with the same blobs.
// It stores hashes, never text, and may name a file that lacks the name.
package index

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"encoding/hex"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"gainsay/internal/disk"
)

const suffix = ".names"

// Key stands for a file's content and language.
type Key uint64

// KeyOf returns the key of a blob that is read by the rules of a file extension.
func KeyOf(id, extension string) Key {
	var start [keySize]byte
	_, _ = hex.Decode(start[:], []byte(id[:min(len(id), 2*keySize)])) // ids are hexadecimal
	return Key(le.Uint64(start[:]) ^ uint64(hashOf(extension)))
}

// Hit is a file that holds a name. File indexes the keys given to Open.
type Hit struct {
	File  int32
	Flags Flags
}

// Cache keeps segments between searches.
type Cache struct {
	// Dir is a folder of the cache's own. If it is empty or unwritable, segments stay in memory.
	Dir  string
	held [][]byte
}

// Index is a cache as one snapshot sees it. Only Add is safe for concurrent use.
type Index struct {
	cache    *Cache
	segments []*segment
	opened   []*os.File
	keys     []Key
	// first and next chain the files that share a key. known is set on all of a chain or none.
	first   map[Key]int32
	next    []int32
	known   []bool
	damaged bool

	mu       sync.Mutex
	added    []Key
	postings []posting
}

// Open returns the index for a snapshot whose source files have these keys.
// A segment that cannot be read is dropped, so its files are just not known.
func (c *Cache) Open(keys []Key) *Index {
	x := &Index{
		cache: c,
		keys:  keys,
		first: make(map[Key]int32, len(keys)),
		next:  make([]int32, len(keys)),
		known: make([]bool, len(keys)),
	}
	for i, key := range keys {
		x.next[i] = -1
		if other, ok := x.first[key]; ok {
			x.next[i] = other
		}
		x.first[key] = int32(i)
	}
	var stored []*segment
	entries, _ := os.ReadDir(c.Dir) // no folder is an empty cache
	for _, entry := range entries {
		path := filepath.Join(c.Dir, entry.Name())
		if !strings.HasSuffix(path, suffix) {
			if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > time.Hour {
				_ = os.Remove(path) // left by a writer that was killed
			}
		} else if s := x.load(path); s != nil {
			stored = append(stored, s)
		}
	}
	slices.SortStableFunc(stored, func(a, b *segment) int { return cmp.Compare(len(b.keys), len(a.keys)) })
	x.prune(stored)
	for _, data := range c.held {
		x.attach(decode(bytes.NewReader(data), int64(len(data))))
	}
	return x
}

// prune attaches segments, largest first, and removes those not worth keeping:
// the files that they still cover are cheaper to read again than to merge.
func (x *Index) prune(stored []*segment) {
	// Few segments fill up faster than one per 500 files, so the cut falls on the small ones.
	keep := len(stored)
	if limit := 16 + len(x.keys)/250; keep > limit {
		keep = limit / 2
	}
	total := 0
	for _, s := range stored {
		total += len(s.keys) / keySize
	}
	crowded := total > 3*len(x.keys)+1000
	for i, s := range stored {
		if i >= keep || crowded && 2*x.useful(s) < len(s.keys)/keySize {
			x.discard(s)
		} else {
			x.attach(s)
		}
	}
}

// useful counts the snapshot's files that only s would make known.
func (x *Index) useful(s *segment) (n int) {
	for key := range slices.Chunk(s.keys, keySize) {
		if file, ok := x.first[Key(le.Uint64(key))]; ok && !x.known[file] {
			n++
		}
	}
	return n
}

func (x *Index) load(path string) *segment {
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	x.opened = append(x.opened, file)
	var s *segment
	if info, err := file.Stat(); err == nil {
		s = decode(file, info.Size())
	}
	if s == nil {
		x.discard(&segment{data: file, path: path})
		return nil
	}
	s.path = path
	return s
}

// discard removes a segment's file. If that fails, a later run tries again.
func (x *Index) discard(s *segment) {
	if file, ok := s.data.(*os.File); ok {
		_ = file.Close()
		_ = os.Remove(s.path)
	}
}

func (x *Index) attach(s *segment) {
	s.files = make([]int32, len(s.keys)/keySize)
	live := false
	for n := range s.files {
		s.files[n] = -1
		if file, ok := x.first[Key(le.Uint64(s.keys[n*keySize:]))]; ok && !x.known[file] {
			s.files[n], live = file, true
			for ; file >= 0; file = x.next[file] {
				x.known[file] = true
			}
		}
	}
	if live {
		x.segments = append(x.segments, s)
	}
}

// Close releases the index's files.
func (x *Index) Close() {
	for _, file := range x.opened {
		_ = file.Close() // they were only read
	}
}

// Knows reports whether Lookup covers a file.
func (x *Index) Knows(file int32) bool { return x.known[file] }

// Add records the names of a file. Lookup covers it after Flush.
func (x *Index) Add(file int32, names *Names) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if len(x.added) == maxFiles || len(x.postings)+len(names.postings) > maxPostings {
		x.flush()
	}
	for _, p := range names.postings {
		p.place |= uint16(len(x.added) << flagBits)
		x.postings = append(x.postings, p)
	}
	x.added = append(x.added, x.keys[file])
}

// Flush turns what was added into a segment, and frees the memory that adding took.
func (x *Index) Flush() {
	x.flush()
	x.added, x.postings = nil, nil
}

func (x *Index) flush() {
	if len(x.added) == 0 {
		return
	}
	data := encode(x.added, x.postings)
	x.added, x.postings = x.added[:0], x.postings[:0]
	if dir := x.cache.Dir; dir != "" && os.MkdirAll(dir, 0o700) == nil {
		if path := filepath.Join(dir, rand.Text()+suffix); disk.Replace(path, data) == nil {
			if s := x.load(path); s != nil {
				x.attach(s)
				return
			}
		}
	}
	x.cache.held = append(x.cache.held, data)
	x.attach(decode(bytes.NewReader(data), int64(len(data))))
}

// Lookup returns the known files that hold a name, in order.
func (x *Index) Lookup(name string) []Hit {
	var packed []uint32 // numbers sort several times faster than structs
	for _, s := range x.segments {
		ok := s.lookup(hashOf(name), func(file int32, flags Flags) {
			for ; file >= 0; file = x.next[file] {
				packed = append(packed, uint32(file)<<flagBits|uint32(flags))
			}
		})
		if !ok {
			x.damaged = true
			x.discard(s)
		}
	}
	slices.Sort(packed)
	hits := make([]Hit, len(packed))
	for i, p := range packed {
		hits[i] = Hit{int32(p >> flagBits), Flags(p & (1<<flagBits - 1))}
	}
	return hits
}

// Damaged reports whether a Lookup met a damaged segment and so may have missed
// files. That segment is removed, and a new Index does without it.
func (x *Index) Damaged() bool { return x.damaged }
