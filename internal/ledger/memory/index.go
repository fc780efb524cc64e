package memory

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
)

// The index says which reviews hold an edit that starts from a version, or that has a patch. It is 256 files
// of lines, each with a key and an id. It only suggests: what counts is the review that an id leads to.

const keyLength = 16

// maxPerKey is how many of the newest reviews are considered for one key.
// A review carries the open findings of the earlier ones that it used.
const maxPerKey = 64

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
	if r.Branch != "" && len(r.Blocking)+len(r.Open)+len(r.Settled) > 0 {
		add(branchKey(r.Branch))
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

// lookup returns the reviews under a key, newest first.
func (f *finder) lookup(key string) (found []*Review) {
	name := f.shardOf(key)
	if _, loaded := f.shards[name]; !loaded {
		f.shards[name], _ = os.ReadFile(name) // most are not there at first
	}
	ids := idsUnder(f.shards[name], key)
	for _, id := range ids[:min(len(ids), maxPerKey)] {
		if _, loaded := f.reviews[id]; !loaded {
			f.reviews[id] = f.Read(id)
		}
		if r := f.reviews[id]; r != nil && r.Terms.Meets(f.wanted) {
			found = append(found, r)
		}
	}
	return found
}

// idsUnder returns the ids that a shard has under a key, newest first.
func idsUnder(shard []byte, key string) (ids []string) {
	for _, after := range slices.Backward(bytes.Split(shard, []byte("\n"+key))[1:]) {
		ids = append(ids, string(after[:min(len(after), idLength)]))
	}
	return ids
}
