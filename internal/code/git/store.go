package git

import (
	"bytes"
	"compress/zlib"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"

	"gainsay/internal/disk"
	"gainsay/internal/proc"
)

// Store is a private object folder, with the repository's own as its alternate.
type Store struct {
	*Repo
	// kept holds the snapshots of earlier rounds. It may be empty, or not exist.
	kept string
	// dir returns the folder that takes new objects, and makes it on first use.
	dir     func() (string, error)
	scratch string
	keeps   bool
	idle    [batches]atomic.Pointer[catFile]
}

// Keep returns a store whose snapshots stay in dir.
func (r *Repo) Keep(dir string) *Store {
	return &Store{Repo: r, kept: dir, keeps: true, dir: sync.OnceValues(func() (string, error) {
		return dir, os.MkdirAll(dir, 0o700)
	})}
}

// Scratch returns a store that can read the snapshots in kept, which may be
// "". Its own go to a temporary folder that Close removes.
func (r *Repo) Scratch(kept string) *Store {
	s := &Store{Repo: r, kept: kept}
	s.dir = sync.OnceValues(func() (_ string, err error) {
		s.scratch, err = os.MkdirTemp("", "gainsay-objects-")
		return s.scratch, err
	})
	return s
}

// Close ends the store's git processes, and removes a scratch store's objects.
func (s *Store) Close() error {
	for kind := range s.idle {
		if c := s.idle[kind].Swap(nil); c != nil {
			_ = c.end() // it is killed, so it never ends well
		}
	}
	return os.RemoveAll(s.scratch)
}

// command returns a git command that sees the store. It sees no index, which git would read for nothing at a great cost.
func (s *Store) command(args ...string) (proc.Cmd, error) {
	dir, err := s.dir()
	alternates := []string{quotePath(s.objects)}
	if _, err := os.Stat(s.kept); err == nil && !s.keeps {
		alternates = append(alternates, quotePath(s.kept))
	}
	if inherited := os.Getenv("GIT_ALTERNATE_OBJECT_DIRECTORIES"); inherited != "" {
		alternates = append(alternates, inherited)
	}
	cmd := s.Command(append([]string{"-c", "core.fsmonitor=false", "-c", "core.fsync=none"}, args...)...)
	cmd.Env = append(cmd.Env, "GIT_OBJECT_DIRECTORY="+dir, "GIT_INDEX_FILE="+filepath.Join(dir, "no-index"),
		"GIT_ALTERNATE_OBJECT_DIRECTORIES="+strings.Join(alternates, string(os.PathListSeparator)))
	return cmd, err
}

// quotePath protects a list separator in a path.
func quotePath(p string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(p) + `"`
}

// objectWriter stores loose objects. Doing that here makes a snapshot cost as
// much as the change, where an index would cost as much as the repository.
type objectWriter struct {
	store *Store
	zip   *zlib.Writer // reused: a new one allocates a megabyte
}

func (w *objectWriter) write(kind string, body []byte) (string, error) {
	object := append(fmt.Appendf(nil, "%s %d\x00", kind, len(body)), body...)
	h := w.store.newHash()
	h.Write(object)
	id := hex.EncodeToString(h.Sum(nil))

	dir, err := w.store.dir()
	if err != nil {
		return "", err
	}
	name := filepath.Join(dir, id[:2], id[2:])
	if _, err := os.Stat(name); err == nil {
		return id, nil
	}
	var packed bytes.Buffer
	if w.zip == nil {
		w.zip, _ = zlib.NewWriterLevel(&packed, zlib.NoCompression) // fails only on a bad level
	}
	w.zip.Reset(&packed)
	_, err = w.zip.Write(object)
	if err := errors.Join(err, w.zip.Close(), os.MkdirAll(filepath.Dir(name), 0o700)); err != nil {
		return "", err
	}
	return id, disk.Replace(name, packed.Bytes())
}
