// Package related finds the code that a reviewer needs beside a change: the
// callers and tests of what changed, and the definitions that new code uses.
package related

import (
	"context"

	"gainsay/internal/diff"
)

// Tree is a snapshot.
type Tree interface {
	// Files lists every file.
	Files(ctx context.Context) ([]diff.Blob, error)
	// Read passes the content of ids[i] to each. The data is valid only during the call.
	Read(ctx context.Context, ids []string, each func(i int, data []byte) error) error
}

// Finder searches one snapshot.
type Finder struct {
	Tree Tree
	// Root is the working tree.
	Root string
	// CacheDir holds the index. It may be empty or unwritable, which only costs time.
	CacheDir string
	// Allow reports whether a path may be shown. Nil allows all.
	Allow func(path string) bool
}

// Excerpt is some lines of one file.
type Excerpt struct {
	Path string
	// ID is the blob that Spans refer to.
	ID    string
	Spans []diff.Span
	// Why says what the lines are, as in "possible caller of parseRange".
	Why string
	// For is the path of the changed file that the excerpt serves.
	For string
}

// Find returns excerpts for a change, best first, with at most budget bytes of text in all.
func (f *Finder) Find(ctx context.Context, files []*diff.File, budget int) ([]Excerpt, error) {
	return nil, nil
}

// Symbol returns the definitions of a name and then its uses, with at most
// budget bytes of text in all. The name may be qualified, as in Type.method.
func (f *Finder) Symbol(ctx context.Context, name string, budget int) ([]Excerpt, error) {
	return nil, nil
}
