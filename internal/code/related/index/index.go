// Package index says which files of a snapshot hold a name. It keeps what it learns of
// the commit that the snapshot is based on, and follows that commit from one search to the
// next. It stores paths and hashes, never code, and may name a file that lacks the name.
package index

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"io"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"gainsay/internal/code/diff"
	"gainsay/internal/disk"
)

const (
	catalogName = "catalog"
	// worthKeeping is the number of files from which to store them costs less than to read them at each search.
	worthKeeping = 24
)

// Hit is a file that holds a name.
type Hit struct {
	File  int32
	Flags Flags
}

// Index covers one snapshot, whose files it numbers in order of path. Only Add is safe for concurrent use.
type Index struct {
	dir string
	catalog
	// files are the snapshot's entries. Those from the offset uncommitted on are not in the catalog.
	files       []int
	uncommitted int
	// segments are in the order of segmentNames.
	segments []*segment
	// behind counts the files for which the stored catalog is out of date.
	behind  int
	damaged bool

	mu sync.Mutex
	// storing is set if the next segment is to go to disk.
	storing  bool
	added    []int32
	postings []posting
}

// Open returns what a folder holds. If the folder is "" or unwritable, or its files are damaged, that only costs time.
// The caller moves the index to the snapshot's base, and then calls Cover.
func Open(dir string) *Index {
	x := &Index{dir: dir}
	if dir != "" {
		x.catalog = decodeCatalog(readWithRoom(filepath.Join(dir, catalogName)))
	}
	return x
}

// readWithRoom returns a file's content, or nil, with room for the entries of a change to follow without a copy.
func readWithRoom(name string) []byte {
	file, err := os.Open(name)
	if err != nil {
		return nil
	}
	defer file.Close()
	size, _ := file.Seek(0, io.SeekEnd) // what cannot be read fails its checksum
	data := make([]byte, size, size+64<<10)
	_, _ = file.ReadAt(data, 0)
	return data
}

// Commit returns the commit, or tree, that the index is at. It is "" for a new index.
func (x *Index) Commit() string { return x.commit }

// Move takes the index to another commit, given the files that differ. They are in order, and a deleted one has no ID.
func (x *Index) Move(commit string, differing []diff.Blob) {
	x.commit, x.committed = commit, x.edit(x.committed, differing)
	x.behind += len(differing)
}

// MoveTo is Move, given all the files of the commit.
func (x *Index) MoveTo(commit string, all []diff.Blob) {
	byPath := func(b diff.Blob, path string) int { return cmp.Compare(b.Path, path) }
	x.committed = slices.DeleteFunc(x.committed, func(at int) bool {
		_, remains := slices.BinarySearchFunc(all, x.path(at), byPath)
		return !remains
	})
	x.Move(commit, all)
}

// Cover makes the index that of a snapshot, given the files in which that differs from the commit.
func (x *Index) Cover(edits []diff.Blob) {
	x.segments = make([]*segment, len(x.segmentNames))
	for i, name := range x.segmentNames {
		x.segments[i] = openSegment(filepath.Join(x.dir, name))
	}
	x.prune()
	x.uncommitted = len(x.entries)
	x.files = x.edit(x.committed, edits)
	for file, at := range x.files {
		if n := x.segment(at); n > 0 {
			x.segments[n-1].files[x.slot(at)] = int32(file)
		}
	}
}

// prune drops the segments that are not worth a look-up: those whose files are mostly gone,
// and the small ones if there are many. To read their files again is cheaper than to merge them.
func (x *Index) prune() {
	live := make([]int, len(x.segments)+1)
	for _, at := range x.committed {
		live[x.segment(at)]++
	}
	least := 1
	if limit := 16 + len(x.committed)/250; len(x.segments) > limit {
		least = max(least, slices.Sorted(slices.Values(live[1:]))[len(x.segments)-limit/2]+1)
	}
	renumbered := make([]int, len(live))
	opened, names := x.segments, x.segmentNames
	x.segments, x.segmentNames = nil, nil
	for i, s := range opened {
		if s == nil || live[i+1] < max(least, len(s.files)/2) {
			s.close()
			continue
		}
		x.segments, x.segmentNames = append(x.segments, s), append(x.segmentNames, names[i])
		renumbered[i+1] = len(x.segments)
	}
	if len(x.segments) < len(opened) {
		for _, at := range x.committed {
			x.place(at, renumbered[x.segment(at)], x.slot(at))
		}
	}
}

// Len returns the number of files.
func (x *Index) Len() int32 { return int32(len(x.files)) }

// Path returns a file's path.
func (x *Index) Path(file int32) string { return x.path(x.files[file]) }

// ID returns a file's blob.
func (x *Index) ID(file int32) string { return x.id(x.files[file]) }

// Number returns the number of the file at a path, or -1.
func (x *Index) Number(path string) int32 {
	if file, ok := x.find(x.files, path); ok {
		return int32(file)
	}
	return -1
}

// Knows reports whether look-ups cover a file.
func (x *Index) Knows(file int32) bool { return x.segment(x.files[file]) > 0 }

// Learn has look-ups cover more files. It calls read with some of them at a time, and read calls Add for each.
func (x *Index) Learn(files []int32, read func(files []int32) error) error {
	isEdited := func(file int32) bool { return x.files[file] >= x.uncommitted }
	committed := slices.DeleteFunc(slices.Clone(files), isEdited)
	if x.dir != "" && x.behind+len(committed) >= worthKeeping && os.MkdirAll(x.dir, 0o700) == nil {
		x.storing = true
		if err := read(committed); err != nil {
			return err
		}
		x.flush()
		x.storing = false
		x.save()
		files = slices.DeleteFunc(files, func(file int32) bool { return !isEdited(file) })
	}
	err := read(files)
	x.flush()
	x.added, x.postings = nil, nil
	return err
}

// Add records the names of a file.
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
	x.added = append(x.added, file)
}

// flush turns what was added into a segment. One that is only in memory has a name that no file has.
func (x *Index) flush() {
	if len(x.added) == 0 {
		return
	}
	name, data := rand.Text(), encodeSegment(len(x.added), x.postings)
	var s *segment
	if path := filepath.Join(x.dir, name); x.storing && disk.Replace(path, data) == nil {
		s = openSegment(path)
	}
	if s == nil {
		s = decodeSegment(bytes.NewReader(data), int64(len(data)))
	}
	x.segments, x.segmentNames = append(x.segments, s), append(x.segmentNames, name)
	for slot, file := range x.added {
		s.files[slot] = file
		x.place(x.files[file], len(x.segments), slot)
	}
	x.added, x.postings = x.added[:0], x.postings[:0]
}

// save stores the catalog and removes every other file that it does not name.
// A search that runs meanwhile may lose a segment that way, which only costs it time.
func (x *Index) save() {
	if disk.Replace(filepath.Join(x.dir, catalogName), x.encode()) != nil {
		return
	}
	x.behind = 0
	stored, _ := os.ReadDir(x.dir) // a later search tries again
	for _, entry := range stored {
		if name := entry.Name(); name != catalogName && !slices.Contains(x.segmentNames, name) {
			_ = os.Remove(filepath.Join(x.dir, name))
		}
	}
}

// Holders yields the known files that hold a name, in no set order.
func (x *Index) Holders(name string) iter.Seq[Hit] { return x.hits(hashOf(name)) }

// Definers yields those of them that define it. Their Flags say nothing more.
func (x *Index) Definers(name string) iter.Seq[Hit] { return x.hits(hashOf(name) ^ definitionSalt) }

func (x *Index) hits(hash uint32) iter.Seq[Hit] {
	return func(yield func(Hit) bool) {
		for i, s := range x.segments {
			postings, intact := s.bucket(hash)
			if !intact {
				x.damaged = true
				s.close()
				_ = os.Remove(filepath.Join(x.dir, x.segmentNames[i])) // if it stays, the next search meets it too
			}
			for p := range slices.Chunk(postings, postingSize) {
				place := le.Uint16(p[4:])
				hit := Hit{s.files[place>>flagBits], Flags(place & (1<<flagBits - 1))}
				if le.Uint32(p) == hash && hit.File >= 0 && !yield(hit) {
					return
				}
			}
		}
	}
}

// InOrder returns hits in the order of their files.
func InOrder(hits iter.Seq[Hit]) []Hit {
	var packed []uint32 // numbers sort several times faster than structs
	for hit := range hits {
		packed = append(packed, uint32(hit.File)<<flagBits|uint32(hit.Flags))
	}
	slices.Sort(packed)
	ordered := make([]Hit, len(packed))
	for i, p := range packed {
		ordered[i] = Hit{int32(p >> flagBits), Flags(p & (1<<flagBits - 1))}
	}
	return ordered
}

// Damaged reports whether a look-up met a damaged segment and so may have missed
// files. That segment is removed, and a new Index does without it.
func (x *Index) Damaged() bool { return x.damaged }

// Close releases the index's files.
func (x *Index) Close() {
	for _, s := range x.segments {
		s.close()
	}
}
