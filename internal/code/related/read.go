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

	"gainsay/internal/code/diff"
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
	blobs := make([]diff.Blob, len(files))
	for i, file := range files {
		blobs[i] = *s.sources[file].Blob
	}
	return s.readBlobs(ctx, blobs, how == toIndex, func(w *worker, i int, data []byte) {
		w, release := w.forSize(len(data))
		defer release()
		data = text.Decode(data)
		if bytes.IndexByte(data, 0) >= 0 {
			data = nil
		}
		content := unsafe.String(unsafe.SliceData(data), len(data))
		if how == toShow {
			content = strings.Join(secret.MaskFile(blobs[i].Path, strings.Split(content, "\n")), "\n")
		}
		w.outline.Read(blobs[i].Path, content)
		visit(w, files[i], content)
	})
}

// reading says what files are read for.
type reading uint8

const (
	// toIndex reads files that may be huge or not on this machine.
	toIndex reading = iota
	// toShow reads files that the index covers. They are masked, so that no result depends on a secret.
	toShow
)

// readBlobs passes the content of each blob to visit, from the working tree if that has it.
// With mayBeOutliers, a huge blob is passed as empty, and one that is not on this machine is left out.
func (s *search) readBlobs(ctx context.Context, blobs []diff.Blob, mayBeOutliers bool, visit func(*worker, int, []byte)) error {
	done := make([]bool, len(blobs))
	parallel(ctx, len(blobs), func(w *worker, i int) {
		if data, ok := w.checkedOut(s.Root, blobs[i]); ok {
			visit(w, i, data)
			done[i] = true
		}
	})
	if !slices.Contains(done, false) || ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if mayBeOutliers {
		if err := s.listOutliers(ctx); err != nil {
			return err
		}
	}
	var w worker
	var rest []int
	var ids []string
	for i, b := range blobs {
		isHuge, isOutlier := s.outliers[b.ID]
		switch {
		case done[i]:
		case isHuge:
			visit(&w, i, nil)
		case !isOutlier:
			rest, ids = append(rest, i), append(ids, b.ID)
		}
	}
	return s.Tree.Read(ctx, ids, func(i int, data []byte) error {
		visit(&w, rest[i], data)
		return nil
	})
}

func (s *search) listOutliers(ctx context.Context) error {
	if s.outliers != nil {
		return nil
	}
	huge, missing, err := s.Tree.Outliers(ctx, maxFileBytes)
	s.outliers = map[string]bool{}
	for _, id := range huge {
		s.outliers[id] = true
	}
	for _, id := range missing {
		s.outliers[id] = false
	}
	return err
}

// checkedOut returns a blob's content from the working tree, if the file there hashes to the blob's id.
func (w *worker) checkedOut(root string, blob diff.Blob) ([]byte, bool) {
	if root == "" {
		return nil, false
	}
	name := filepath.Join(root, filepath.FromSlash(blob.Path))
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
	if len(blob.ID) == 2*sha256.Size {
		hash = sha256.New()
	}
	fmt.Fprintf(hash, "blob %d\x00", len(w.buffer))
	hash.Write(w.buffer)
	return w.buffer, hex.EncodeToString(hash.Sum(nil)) == blob.ID
}
