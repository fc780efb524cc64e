package memory

import (
	"bytes"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gainsay/internal/proc/pool"
)

// The index leads from keys to reviews. It is 256 files of lines, each with
// a key and an id. It only suggests: what counts is the review that an id leads to.

const keyLength = 16

func keyOf(parts ...string) string { return checksum([]byte(strings.Join(parts, "\x00"))) }

// versionKey leads to the reviews of an edit that starts from a version. keyOf a patch leads to those that have it.
func versionKey(v Version) string { return keyOf(v.Path, v.Mode, v.ID) }

// editsByKey returns the edits of r under each key that leads to them.
func (r *Review) editsByKey() map[string]Edit {
	edits := map[string]Edit{}
	for _, edit := range r.Edits {
		edits[versionKey(edit.From)] = edit
		if edit.Patch != "" {
			edits[keyOf(edit.Patch)] = edit
		}
	}
	return edits
}

func (m Memory) indexDir() string { return filepath.Join(m.dir, "index") }

func (m Memory) shardOf(key string) string { return filepath.Join(m.indexDir(), key[:2]) }

func (m Memory) addToIndex(r Review) (err error) {
	keys := r.branchKeys()
	if canStandIn := len(r.Terms.Seats) > 0; canStandIn {
		keys = slices.AppendSeq(keys, maps.Keys(r.editsByKey()))
	}
	shards := map[string][]byte{}
	for _, key := range keys {
		// The line break comes first, so that a line which a killed writer left unfinished spoils no other.
		shards[m.shardOf(key)] = append(shards[m.shardOf(key)], "\n"+key+r.ID...)
	}
	for name, lines := range shards {
		err = errors.Join(err, appendTo(name, lines))
	}
	return err
}

// finder looks reviews up, and reads each file once.
type finder struct {
	Memory
	shards  map[string][]byte
	reviews map[string]*Review
}

func (m Memory) newFinder() finder { return finder{m, map[string][]byte{}, map[string]*Review{}} }

// ids returns the ids under a key, newest first.
func (f finder) ids(key string) (ids []string) {
	shard, loaded := f.shards[key[:2]]
	if !loaded {
		shard, _ = os.ReadFile(f.shardOf(key)) // most are not there at first
		f.shards[key[:2]] = shard
	}
	for _, after := range slices.Backward(bytes.Split(shard, []byte("\n"+key))[1:]) {
		ids = append(ids, string(after[:min(len(after), idLength)]))
	}
	return ids
}

// read returns the reviews with these ids, and nil for each that is not whole.
func (f finder) read(ids ...string) []*Review {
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
