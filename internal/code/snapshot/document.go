package snapshot

import (
	"bytes"
	"context"
	"path"
	"slices"

	"gainsay/internal/code/diff"
	"gainsay/internal/code/git"
	"gainsay/internal/code/secret"
	"gainsay/internal/text"
)

// maxDocumentBytes is how much of a document is read.
const maxDocumentBytes = 256 << 10

// Document is a file of prose, with its secrets masked.
type Document struct {
	Path, Text string
	// Symlink is true if Text is the target of a symbolic link.
	Symlink bool
}

// Documents reads files as they stand in the commit or tree rev, and for a folder every file below it. It reads only
// symbolic links and what wanted accepts. Unlike code, a document may lie in an AI tool's folder. It is never secret or excluded.
func (s *Reader) Documents(ctx context.Context, rev string, paths []string, wanted func(string) bool) ([]Document, error) {
	tree := s.Change.Tree.Tree(rev)
	found, err := tree.Lookup(ctx, paths)
	if err != nil {
		return nil, err
	}
	var blobs []diff.Blob
	for _, entry := range found {
		if !git.Dir(entry) {
			blobs = append(blobs, entry)
			continue
		}
		below, err := tree.Tree(entry.ID).Files(ctx)
		if err != nil {
			return nil, err
		}
		for _, b := range below {
			b.Path = path.Join(entry.Path, b.Path)
			blobs = append(blobs, b)
		}
	}
	blobs = slices.DeleteFunc(blobs, func(b diff.Blob) bool {
		isDocument := b.Mode == diff.ModeSymlink || diff.Regular(b.Mode) && wanted(b.Path)
		return !isDocument || s.filter.KeepsPrivate(b.Path)
	})
	var docs []Document
	err = tree.Read(ctx, diff.BlobIDs(blobs), func(i int, data []byte) error {
		data = text.Decode(data[:min(len(data), maxDocumentBytes)])
		if bytes.IndexByte(data, 0) < 0 {
			docs = append(docs, Document{blobs[i].Path, secret.Mask(string(data)), blobs[i].Mode == diff.ModeSymlink})
		}
		return nil
	})
	return docs, err
}
