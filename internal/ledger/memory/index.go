package memory

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"gainsay/internal/proc/pool"
)

// The index says which reviews hold an edit that starts from a version, or that has a patch. It is 256 files
// of lines, each with a key and an id. It only suggests: what counts is the review that an id leads to.

const keyLength = 16

// maxPerKey is how many of the newest reviews are considered for one key. Reading them is most of what a
// full memory costs. A review carries the open findings of the earlier ones that it used.
const maxPerKey = 32

func (m Memory) indexDir() string { return filepath.Join(m.dir, "index") }

func (m Memory) shardOf(key string) string { return filepath.Join(m.indexDir(), key[:2]) }

func versionKey(v Version) string { return checksum([]byte(v.Path + "\x00" + v.Mode + "\x00" + v.ID)) }

func patchKey(patch string) string { return checksum([]byte(patch)) }

func (m Memory) addToIndex(r Review) (err error) {
	shards := map[string][]byte{}
	add := func(key string) {
		// The line break comes first, so that a line which a killed writer left unfinished spoils no other.
		shards[m.shardOf(key)] = append(shards[m.shardOf(key)], "\n"+key+r.ID...)
	}
	for _, key := range r.branchKeys() {
		add(key)
	}
	if len(r.Terms.Seats) == 0 {
		r.Edits = nil // it can stand in for no other review
	}
	for _, edit := range r.Edits {
		add(versionKey(edit.From))
		if edit.Patch != "" {
			add(patchKey(edit.Patch))
		}
	}
	for name, lines := range shards {
		err = errors.Join(err, appendTo(name, lines))
	}
	return err
}

// finder looks up the reviews that meet some terms, and reads each file once.
type finder struct {
	Memory
	wanted  Terms
	shards  map[string][]byte
	reviews map[string]*Review
}

// lookup returns the reviews under a key, newest first. It stops at one that
// is damaged, since that may have found what the older ones missed.
func (f *finder) lookup(key string) []*Review {
	ids := f.ids(key)
	reviews := f.read(ids[:min(len(ids), maxPerKey)])
	if damaged := slices.Index(reviews, nil); damaged >= 0 {
		reviews = reviews[:damaged]
	}
	return slices.DeleteFunc(reviews, func(r *Review) bool { return !r.Terms.Meets(f.wanted) })
}

// ids returns the ids under a key, newest first.
func (f *finder) ids(key string) (ids []string) {
	name := f.shardOf(key)
	if _, loaded := f.shards[name]; !loaded {
		f.shards[name], _ = os.ReadFile(name) // most are not there at first
	}
	for _, after := range slices.Backward(bytes.Split(f.shards[name], []byte("\n"+key))[1:]) {
		ids = append(ids, string(after[:min(len(after), idLength)]))
	}
	return ids
}

// read returns the reviews with these ids, and nil for each that is not whole.
func (f *finder) read(ids []string) []*Review {
	reviews := make([]*Review, len(ids))
	pool.Each(len(ids), func(i int) {
		reviews[i] = f.reviews[ids[i]]
		if reviews[i] == nil {
			reviews[i] = f.Read(ids[i])
		}
	})
	for i, id := range ids {
		f.reviews[id] = reviews[i]
	}
	return reviews
}
