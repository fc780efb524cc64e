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
	"unsafe"

	"gainsay/internal/code/diff"
	"gainsay/internal/code/outline"
	"gainsay/internal/code/related/index"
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

// read outlines files and passes each to visit, from several goroutines. A
// binary or huge file is passed as empty. Set unchecked unless the files are
// known to be small and present. The text and the outline are valid only during the call.
func (s *search) read(ctx context.Context, files []int32, unchecked bool, visit func(w *worker, file int32, text string)) error {
	parse := func(w *worker, file int32, data []byte) {
		w, release := w.forSize(len(data))
		defer release()
		if data = text.Decode(data); bytes.IndexByte(data, 0) >= 0 {
			data = nil
		}
		content := unsafe.String(unsafe.SliceData(data), len(data))
		w.outline.Read(s.sources[file].Path, content)
		visit(w, file, content)
	}
	done := make([]bool, len(files))
	parallel(ctx, len(files), func(w *worker, i int) {
		if data, ok := w.checkedOut(s.Root, s.sources[files[i]].Blob); ok {
			parse(w, files[i], data)
			done[i] = true
		}
	})
	var rest []int32
	for i, file := range files {
		if !done[i] {
			rest = append(rest, file)
		}
	}
	if len(rest) == 0 || ctx.Err() != nil {
		return context.Cause(ctx)
	}
	var w worker
	if unchecked {
		huge, missing, err := s.Tree.Outliers(ctx, maxFileBytes)
		if err != nil {
			return err
		}
		slices.Sort(huge)
		slices.Sort(missing)
		rest = slices.DeleteFunc(rest, func(file int32) bool {
			_, isHuge := slices.BinarySearch(huge, s.sources[file].ID)
			_, isMissing := slices.BinarySearch(missing, s.sources[file].ID)
			if isHuge && !isMissing {
				parse(&w, file, nil)
			}
			return isHuge || isMissing
		})
	}
	ids := make([]string, len(rest))
	for i, file := range rest {
		ids[i] = s.sources[file].ID
	}
	return s.Tree.Read(ctx, ids, func(i int, data []byte) error {
		parse(&w, rest[i], data)
		return nil
	})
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
	file, err := os.Open(name)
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
