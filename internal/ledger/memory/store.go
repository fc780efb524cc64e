package memory

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	fastjson "github.com/segmentio/encoding/json"

	"gainsay/internal/disk"
)

// Memory is that of one repository. Writers take turns under a lock. Readers need none,
// because a review's file appears in one step and its name holds a digest of its content.
type Memory struct{ dir string }

// At returns the memory in a repository's common git folder. It creates nothing.
func At(commonDir string) Memory { return Memory{filepath.Join(commonDir, "gainsay-memory")} }

func (m Memory) reviewsDir() string { return filepath.Join(m.dir, "reviews") }

// Exists reports whether anything has ever been remembered.
func (m Memory) Exists() bool {
	_, err := os.Stat(m.dir)
	return err == nil
}

// write runs do while no other writer does.
func (m Memory) write(ctx context.Context, do func() error) error {
	if err := errors.Join(os.MkdirAll(m.reviewsDir(), 0o700), os.MkdirAll(m.indexDir(), 0o700)); err != nil {
		return err
	}
	unlock, err := disk.Lock(ctx, filepath.Join(m.dir, "lock"))
	if err != nil {
		return err
	}
	defer unlock()
	return do()
}

// idLength is that of a review's id: 16 hex digits of its time, then 16 of its digest.
const idLength = 32

func checksum(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:8])
}

// Remember stores a review, and now and then forgets the oldest.
func (m Memory) Remember(ctx context.Context, r Review) error {
	data, err := json.Marshal(r)
	if err != nil {
		return err
	}
	r.ID = fmt.Sprintf("%016x", r.Time.UnixNano()) + checksum(data)
	return m.write(ctx, func() error {
		if err := disk.Replace(filepath.Join(m.reviewsDir(), r.ID), data); err != nil {
			return err
		}
		return errors.Join(m.addToIndex(r), m.pruneNowAndThen())
	})
}

// Read returns the review with this id, or nil if it is gone or damaged.
func (m Memory) Read(id string) *Review {
	if !isID(id) {
		return nil
	}
	data, err := os.ReadFile(filepath.Join(m.reviewsDir(), id))
	r := &Review{ID: id}
	if err != nil || !strings.HasSuffix(id, checksum(data)) || fastjson.Unmarshal(data, r) != nil {
		return nil
	}
	return r
}

func isID(s string) bool { return len(s) == idLength && strings.Trim(s, "0123456789abcdef") == "" }

// IDs lists the stored reviews, newest first.
func (m Memory) IDs() (ids []string) {
	entries, _ := os.ReadDir(m.reviewsDir()) // a repository with no review has no such folder
	for _, entry := range slices.Backward(entries) {
		if isID(entry.Name()) {
			ids = append(ids, entry.Name())
		}
	}
	return ids
}

func appendTo(name string, data []byte) error {
	f, err := os.OpenFile(name, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = f.Write(data)
	return errors.Join(err, f.Close())
}
