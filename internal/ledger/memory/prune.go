package memory

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"

	"gainsay/internal/disk"
)

// The memory keeps the newest reviews that fit both limits. It is pruned after every pruneEvery reviews.
const (
	maxReviews = 10_000
	maxBytes   = 64 << 20
	pruneEvery = 100
)

// pruneNowAndThen counts the writes in the length of a file, which costs less than listing the reviews.
func (m Memory) pruneNowAndThen() error {
	counter := filepath.Join(m.dir, "writes")
	if info, err := os.Stat(counter); err != nil || info.Size() < pruneEvery {
		return appendTo(counter, []byte{'.'})
	}
	return errors.Join(m.prune(maxReviews, maxBytes), os.Remove(counter))
}

// prune removes the oldest reviews, whatever killed writers have left, and the index's lines for both.
func (m Memory) prune(most int, room int64) error {
	kept := map[string]bool{}
	for _, id := range m.IDs() {
		info, err := os.Stat(filepath.Join(m.reviewsDir(), id))
		if err != nil {
			return err
		}
		room -= info.Size()
		if room < 0 || len(kept) == most {
			break
		}
		kept[id] = true
	}
	entries, err := os.ReadDir(m.reviewsDir())
	if err != nil || len(entries) == len(kept) {
		return err
	}
	for _, entry := range entries { // oldest first, so that a kill leaves the newest
		if !kept[entry.Name()] {
			err = errors.Join(err, os.RemoveAll(filepath.Join(m.reviewsDir(), entry.Name())))
		}
	}
	return errors.Join(err, m.pruneIndex(kept))
}

func (m Memory) pruneIndex(kept map[string]bool) error {
	shards, err := os.ReadDir(m.indexDir())
	for _, shard := range shards {
		name := filepath.Join(m.indexDir(), shard.Name())
		old, _ := os.ReadFile(name) // one that cannot be read is emptied
		var lines []byte
		for line := range bytes.SplitSeq(old, []byte("\n")) {
			if len(line) == keyLength+idLength && kept[string(line[keyLength:])] {
				lines = append(append(lines, '\n'), line...)
			}
		}
		if len(lines) == 0 {
			err = errors.Join(err, os.RemoveAll(name))
		} else if len(lines) < len(old) {
			err = errors.Join(err, disk.Replace(name, lines))
		}
	}
	return err
}
