package related

import (
	"context"
	"path"
	"slices"
	"strings"

	"gainsay/internal/code/diff"
	"gainsay/internal/code/lang"
	"gainsay/internal/code/outline"
	"gainsay/internal/code/related/index"
)

// source is a source file of the snapshot.
type source struct {
	Path, dir string
	family    outline.Family
	// importPath is the path by which a Go file's package is imported, if a go.mod says.
	importPath string
	// allowed remembers what Allow said, since asking is slow.
	allowed verdict
}

type verdict uint8

const (
	unasked verdict = iota
	yes
	no
)

func (src *source) isTest() bool { return lang.IsTest(src.Path) }

func sourceAt(path string) source {
	return source{Path: path, dir: dirOf(path), family: outline.FamilyOf(path)}
}

func dirOf(path string) string { return path[:max(strings.LastIndexByte(path, '/'), 0)] }

// search is one call's view of the snapshot. Files are known by their numbers in the index.
type search struct {
	*Finder
	index *index.Index
	// sources holds the files that have been looked at, which in a large repository are few.
	sources []*source
	modules goModules
	// lookups and defining remember answers.
	lookups, defining map[string][]index.Hit
	// learnt accepts the files that the index is sure to cover.
	learnt func(*source) bool
}

// open begins a search, with the index that is kept in dir.
func (f *Finder) open(ctx context.Context, dir string) (*search, error) {
	x := index.Open(dir)
	if x.Commit() != f.Base {
		if err := f.moveToBase(ctx, x); err != nil {
			return nil, err
		}
	}
	edits, err := f.Objects.Differences(ctx, f.Base, f.Snapshot)
	if err != nil {
		return nil, err
	}
	x.Cover(forIndex(edits))
	return &search{
		Finder:   f,
		index:    x,
		sources:  make([]*source, x.Len()),
		lookups:  map[string][]index.Hit{},
		defining: map[string][]index.Hit{},
	}, nil
}

// moveToBase lists the whole base only for an index that is new, or whose own commit is gone.
func (f *Finder) moveToBase(ctx context.Context, x *index.Index) error {
	if x.Commit() != "" {
		if differing, err := f.Objects.Differences(ctx, x.Commit(), f.Base); err == nil {
			x.Move(f.Base, forIndex(differing))
			return nil
		}
	}
	all, err := f.Objects.List(ctx, f.Base)
	x.MoveTo(f.Base, forIndex(all))
	return err
}

// forIndex takes the ID from each blob that no search reads, so that the index counts it as deleted.
func forIndex(blobs []diff.Blob) []diff.Blob {
	for i, b := range blobs {
		if isRead := outline.FamilyOf(b.Path) != "" || isGoMod(b.Path); !isRead || !diff.Regular(b.Mode) {
			blobs[i].ID = ""
		}
	}
	return blobs
}

func (s *search) source(file int32) *source {
	if s.sources[file] == nil {
		s.sources[file] = new(sourceAt(s.index.Path(file)))
		s.sources[file].importPath = s.modules.importPath(s.sources[file])
	}
	return s.sources[file]
}

func (s *search) allows(file int32) bool {
	src := s.source(file)
	if src.allowed == unasked {
		src.allowed = no
		if s.Allow == nil || s.Allow(src.Path) {
			src.allowed = yes
		}
	}
	return src.allowed == yes
}

// lookup returns the files that hold a name. Which files it covers depends on
// the cache, so a caller may heed only those that it had learn cover.
func (s *search) lookup(name string) []index.Hit {
	hits, ok := s.lookups[name]
	if !ok {
		hits = index.InOrder(s.index.Holders(name))
		s.lookups[name] = hits
	}
	return hits
}

// definers returns the files that define a name, of those that learn covered.
func (s *search) definers(name string) []index.Hit {
	hits, ok := s.defining[name]
	if !ok {
		isCovered := func(h index.Hit) bool { return s.learnt(s.source(h.File)) && s.allows(h.File) }
		hits = slices.DeleteFunc(index.InOrder(s.index.Definers(name)), func(h index.Hit) bool { return !isCovered(h) })
		s.defining[name] = hits
	}
	return hits
}

func (s *search) mentions(file int32, name string) bool {
	if name == "" {
		return false
	}
	_, ok := slices.BinarySearchFunc(s.lookup(name), file, func(h index.Hit, file int32) int { return int(h.File - file) })
	return ok
}

// learn makes the index cover every allowed file that want accepts. want goes by a file's folder and family alone.
func (s *search) learn(ctx context.Context, want func(*source) bool) error {
	s.learnt = want
	var unknown []int32
	var refused string
	for file := range s.index.Len() {
		if s.index.Knows(file) || areAlike(s.index.Path(file), refused) {
			continue
		}
		if src := s.source(file); src.family == "" || !want(src) {
			refused = src.Path
		} else if s.allows(file) {
			unknown = append(unknown, file)
		}
	}
	return s.index.Learn(unknown, func(files []int32) error { return s.addNames(ctx, files) })
}

// areAlike reports whether two files share a folder and an extension.
func areAlike(a, b string) bool {
	return dirOf(a) == dirOf(b) && path.Ext(a) != "" && path.Ext(a) == path.Ext(b)
}

func (s *search) addNames(ctx context.Context, files []int32) error {
	return s.read(ctx, files, toIndex, func(w *worker, file int32, _ string) {
		w.names.Reset()
		flags := [...]index.Flags{
			outline.Called:         index.Calls,
			outline.CalledOnImport: index.Calls | index.CallsMember,
			outline.CalledOnValue:  index.CallsMember,
		}
		for name, use := range w.outline.Words() {
			w.names.Add(name, flags[use])
		}
		for _, symbol := range w.outline.Symbols {
			if reachable(symbol) {
				w.names.Add(symbol.Name, index.Defines)
			}
			if symbol.Member && symbol.Owner != "" {
				w.names.Add(memberKey(symbol.Owner, symbol.Name, symbol.Abstract), index.Defines)
			}
		}
		for _, imp := range w.outline.Imports {
			w.names.Add(moduleName(imp.Module, s.sources[file].family), 0)
		}
		s.index.Add(file, &w.names)
	})
}

// reachable reports whether code outside its own function can name a symbol.
func reachable(s outline.Symbol) bool { return s.Kind != outline.Block && (!s.Local || s.Member) }
