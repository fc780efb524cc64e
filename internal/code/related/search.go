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
	*diff.Blob
	dir    string
	family outline.Family
	// importPath is the path by which a Go file's package is imported, if a go.mod says.
	importPath string
}

func (src *source) isTest() bool { return lang.IsTest(src.Path) }

func sourceOf(b diff.Blob) source {
	return source{Blob: &b, dir: dirOf(b.Path), family: outline.FamilyOf(b.Path)}
}

func dirOf(path string) string { return path[:max(strings.LastIndexByte(path, '/'), 0)] }

// search is one call's view of the snapshot. Files are numbered by their place in sources.
type search struct {
	*Finder
	sources []source
	index   *index.Index
	modules goModules
	// outliers holds the ids of blobs that are not read: true for a huge one, false for one that is not on this machine.
	outliers map[string]bool
	// allowed, lookups and defining remember answers, since asking is slow.
	allowed           []verdict
	lookups, defining map[string][]index.Hit
	// learnt accepts the files that the index is sure to cover.
	learnt func(*source) bool
}

type verdict uint8

const (
	unasked verdict = iota
	yes
	no
)

func newSearch(f *Finder, blobs []diff.Blob) *search {
	s := &search{
		Finder:   f,
		sources:  make([]source, 0, len(blobs)),
		lookups:  map[string][]index.Hit{},
		defining: map[string][]index.Hit{},
	}
	keys := make([]index.Key, 0, len(blobs))
	byExtension := map[string]outline.Family{}
	for i, b := range blobs {
		extension := path.Ext(b.Path)
		family, known := byExtension[extension]
		if !known {
			family = outline.FamilyOf(extension)
			byExtension[extension] = family
		}
		if family == "" { // it may be known by its name
			family = outline.FamilyOf(b.Path)
		}
		if family != "" && diff.Regular(b.Mode) {
			s.sources = append(s.sources, source{Blob: &blobs[i], dir: dirOf(b.Path), family: family})
			keys = append(keys, index.KeyOf(b.ID, extension))
		}
	}
	s.allowed = make([]verdict, len(keys))
	s.index = f.cache.Open(keys)
	return s
}

func (s *search) allows(file int32) bool {
	if s.allowed[file] == unasked {
		s.allowed[file] = no
		if s.Allow == nil || s.Allow(s.sources[file].Path) {
			s.allowed[file] = yes
		}
	}
	return s.allowed[file] == yes
}

// number returns the number of the file at a path, or -1. Git lists paths in order.
func (s *search) number(path string) int32 {
	byPath := func(src source, path string) int { return strings.Compare(src.Path, path) }
	i, ok := slices.BinarySearchFunc(s.sources, path, byPath)
	if !ok {
		return -1
	}
	return int32(i)
}

// lookup returns the files that hold a name. Which files it covers depends on
// the cache, so a caller may heed only those that it had learn cover.
func (s *search) lookup(name string) []index.Hit {
	hits, ok := s.lookups[name]
	if !ok {
		hits = s.index.Lookup(name)
		s.lookups[name] = hits
	}
	return hits
}

// definers returns the files that define a name, of those that learn covered.
func (s *search) definers(name string) []index.Hit {
	hits, ok := s.defining[name]
	if !ok {
		for _, h := range s.lookup(name) {
			if h.Flags&index.Defines != 0 && s.learnt(&s.sources[h.File]) && s.allows(h.File) {
				hits = append(hits, h)
			}
		}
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

// learn makes the index cover every allowed file that want accepts.
func (s *search) learn(ctx context.Context, want func(*source) bool) error {
	s.learnt = want
	var unknown []int32
	for i := range s.sources {
		if file := int32(i); !s.index.Knows(file) && want(&s.sources[i]) && s.allows(file) {
			unknown = append(unknown, file)
		}
	}
	defer s.index.Flush()
	return s.read(ctx, unknown, toIndex, func(w *worker, file int32, _ string) {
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
