// Package related finds the code that decides whether a change is right: the
// functions that it calls, the callers of what it edits, the other users of its
// data, and siblings that may have needed the same edit. It checks no types. It
// ranks matching names by declarations, imports and folders, and returns only
// line numbers, which package snapshot turns into text.
package related

import (
	"context"
	"path/filepath"
	"slices"
	"sync"

	"gainsay/internal/code/diff"
)

// Budget is the most related code that one prompt can use. Most changes get much less.
const Budget = 32 << 10

// reach is how many names of each aim are looked up for a change, and the least number of files that may be read for them.
const reach = 160

// Objects is a store of git objects.
type Objects interface {
	// List returns the files of a tree or commit, in order of path.
	List(ctx context.Context, tree string) ([]diff.Blob, error)
	// Differences returns the files in which a tree differs from an older one, in order of path. A deleted one has no ID.
	Differences(ctx context.Context, from, to string) ([]diff.Blob, error)
	// Read passes the content of ids[i] to each. The data is valid only during the call.
	Read(ctx context.Context, ids []string, each func(i int, data []byte) error) error
	// Outliers returns those of the blobs ids that are over maxBytes, and those that are not on this machine.
	Outliers(ctx context.Context, ids []string, maxBytes int) (huge, missing map[string]bool, err error)
}

// Finder searches one snapshot. It is safe for concurrent use, and its results
// depend only on the snapshot, Allow and the arguments.
type Finder struct {
	Objects Objects
	// Snapshot is the tree to search. Base is a commit or tree that differs little from it, and is likely to last.
	Snapshot, Base string
	// Root is the working tree, where a file that hashes to its blob's id is
	// quicker to read than the blob. It may be empty.
	Root string
	// CacheDir holds the index. It may be empty or unwritable, which only costs time.
	CacheDir string
	// Allow reports whether a path may be read and shown. Nil allows all.
	Allow func(path string) bool

	mu sync.Mutex
}

// Changed is a changed file.
type Changed struct {
	*diff.File
	// Shown are the lines that the reviewer sees with the change, which cost nothing in an excerpt.
	Shown []diff.Span
	// Private keeps the names in the file out of the excerpts' reasons.
	Private bool
}

// Excerpt is some lines of one file. It may overlap others.
type Excerpt struct {
	Path string
	// ID is the blob that Spans refer to.
	ID string
	// Spans are in order.
	Spans []diff.Span
	// Name is the name that led to the lines, if one did.
	Name string
	// Why says what the lines are, as in "possible caller of parseRange".
	Why string
	// For is the path of the changed file that the excerpt serves. Symbol leaves it empty.
	For string
	// Defines is set on the definitions that Symbol returns. Their Name has the owner's too, as in Type.method.
	Defines bool
	// Calls are the calls that the excerpt was chosen for.
	Calls []Call
}

// Call is a possible call of a changed function. Both ends are line indexes.
type Call struct {
	Line int
	// Path and Callee are the file and the line that name the function.
	Path   string
	Callee int
}

// Find returns excerpts for a change, best first, that add at most budget bytes to a prompt.
func (f *Finder) Find(ctx context.Context, files []Changed, budget int) ([]Excerpt, error) {
	if budget <= 0 {
		return nil, nil
	}
	queries := sync.OnceValue(func() []*query { return queriesFor(files) })
	if !slices.ContainsFunc(files, Changed.mayHaveQueries) {
		return nil, nil
	}
	go queries() // while the index opens
	return f.search(ctx, func(s *search) ([]Excerpt, error) { return s.find(ctx, files, queries(), budget) })
}

// Symbol returns the whole definitions of a name, and then some of its uses.
// The name may be qualified, as in Type.method.
func (f *Finder) Symbol(ctx context.Context, name string) ([]Excerpt, error) {
	qualifier, name := splitName(name)
	if name == "" {
		return nil, nil
	}
	return f.search(ctx, func(s *search) ([]Excerpt, error) { return s.symbol(ctx, qualifier, name) })
}

// search runs a job, and again each time that the index proves damaged: once
// without the damaged part, and then without the cache.
func (f *Finder) search(ctx context.Context, job func(*search) ([]Excerpt, error)) ([]Excerpt, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for try := 0; ; try++ {
		dir := ""
		if f.CacheDir != "" && try < 2 {
			dir = filepath.Join(f.CacheDir, "names")
		}
		s, err := f.open(ctx, dir)
		if err != nil {
			return nil, err
		}
		found, err := job(s)
		s.index.Close()
		if err != nil || !s.index.Damaged() {
			return found, err
		}
	}
}
