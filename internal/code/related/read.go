package related

import (
	"bytes"
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"unsafe"

	"gainsay/internal/code/outline"
	"gainsay/internal/code/related/index"
	"gainsay/internal/code/secret"
	"gainsay/internal/proc/pool"
	"gainsay/internal/text"
)

const (
	// maxFileBytes is the size of the largest file that is searched.
	maxFileBytes = 1 << 20
	// maxWorkers bounds memory, which grows with the rate at which files are read.
	maxWorkers = 4
	// The tokens of a file take up to 24 times its size, so those over largeBytes share largeWorkers.
	largeBytes   = 64 << 10
	largeWorkers = 2
)

// worker holds the memory that one goroutine reuses from file to file.
type worker struct {
	outline outline.File
	names   index.Names
	buffer  []byte
	// large holds the idle workers for large files. It is nil for a worker on its own.
	large chan *worker
}

// forSize returns the worker for a file of some size, and a function that gives it back.
func (w *worker) forSize(size int) (*worker, func()) {
	if size <= largeBytes || w.large == nil {
		return w, func() {}
	}
	shared := <-w.large
	return shared, func() { w.large <- shared }
}

// parallel calls do with each number below n, until ctx ends.
func parallel(ctx context.Context, n int, do func(w *worker, i int)) {
	large := make(chan *worker, largeWorkers)
	for range largeWorkers {
		large <- new(worker)
	}
	workers := make([]worker, min(pool.Processors(), maxWorkers))
	_ = pool.Run(len(workers), n, func(w, i int) error { // the caller looks at ctx itself
		workers[w].large = large
		do(&workers[w], i)
		return ctx.Err()
	})
}

// read outlines files and passes each to visit, from several goroutines. A binary or
// huge file is passed as empty. The text and the outline are valid only during the call.
func (s *search) read(ctx context.Context, files []int32, how reading, visit func(w *worker, file int32, text string)) error {
	return s.readBlobs(ctx, files, how == toIndex, func(w *worker, file int32, data []byte) {
		path := s.index.Path(file)
		w, release := w.forSize(len(data))
		defer release()
		data = text.Decode(data)
		if bytes.IndexByte(data, 0) >= 0 {
			data = nil
		}
		content := unsafe.String(unsafe.SliceData(data), len(data))
		if how == toAnswer {
			content = strings.Join(secret.MaskFile(path, strings.Split(content, "\n")), "\n")
		}
		w.outline.Read(path, content)
		visit(w, file, content)
	})
}

// reading says what files are read for.
type reading uint8

const (
	// toIndex reads files that may be huge or not on this machine.
	toIndex reading = iota
	// toRank reads files that the index covers.
	toRank
	// toAnswer masks them too, so that a reviewer's guess at a secret learns nothing.
	toAnswer
)

// readBlobs passes the content of each file to visit, from the working tree if that has it.
// With mayBeOutliers, a huge blob is passed as empty, and one that is not on this machine is left out.
func (s *search) readBlobs(ctx context.Context, files []int32, mayBeOutliers bool, visit func(*worker, int32, []byte)) error {
	rest := slices.Clone(files)
	parallel(ctx, len(files), func(w *worker, i int) {
		if data, ok := w.checkedOut(s.Root, s.index.Path(files[i]), s.index.ID(files[i])); ok {
			visit(w, files[i], data)
			rest[i] = -1
		}
	})
	rest = slices.DeleteFunc(rest, func(file int32) bool { return file < 0 })
	if len(rest) == 0 || ctx.Err() != nil {
		return context.Cause(ctx)
	}
	var w worker
	if mayBeOutliers {
		huge, missing, err := s.Objects.Outliers(ctx, s.idsOf(rest), maxFileBytes)
		if err != nil {
			return err
		}
		rest = slices.DeleteFunc(rest, func(file int32) bool {
			if huge[s.index.ID(file)] {
				visit(&w, file, nil)
			}
			return huge[s.index.ID(file)] || missing[s.index.ID(file)]
		})
	}
	return s.Objects.Read(ctx, s.idsOf(rest), func(i int, data []byte) error {
		visit(&w, rest[i], data)
		return nil
	})
}

func (s *search) idsOf(files []int32) []string {
	ids := make([]string, len(files))
	for i, file := range files {
		ids[i] = s.index.ID(file)
	}
	return ids
}

// checkedOut returns a blob's content from the working tree, if the file there hashes to the blob's id.
func (w *worker) checkedOut(root, path, id string) ([]byte, bool) {
	if root == "" {
		return nil, false
	}
	name := filepath.Join(root, filepath.FromSlash(path))
	info, err := os.Lstat(name)
	if err != nil || !info.Mode().IsRegular() || info.Size() > maxFileBytes {
		return nil, false
	}
	file, err := os.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0) // the flag spares four system calls
	if err != nil {
		return nil, false
	}
	defer file.Close()
	w.buffer = slices.Grow(w.buffer[:0], int(info.Size()))[:info.Size()]
	if _, err := io.ReadFull(file, w.buffer); err != nil {
		return nil, false
	}
	hash := sha1.New()
	if len(id) == 2*sha256.Size {
		hash = sha256.New()
	}
	fmt.Fprintf(hash, "blob %d\x00", len(w.buffer))
	hash.Write(w.buffer)
	return w.buffer, hex.EncodeToString(hash.Sum(nil)) == id
}
