package related

import (
	"context"
	"path"
	"sync"

	"golang.org/x/mod/modfile"

	"gainsay/internal/code/outline"
)

// goModules holds the path by which a folder's Go package is imported. It begins with the folders that have a go.mod.
type goModules map[string]string

func isGoMod(file string) bool { return endsWith(file, "go.mod") }

// readModules must come before a Go source is looked at.
func (s *search) readModules(ctx context.Context) error {
	var manifests []int32
	for file := range s.index.Len() {
		if isGoMod(s.index.Path(file)) && s.allows(file) {
			manifests = append(manifests, file)
		}
	}
	s.modules = goModules{}
	var mu sync.Mutex
	return s.readBlobs(ctx, manifests, true, func(_ *worker, file int32, data []byte) {
		mu.Lock()
		defer mu.Unlock()
		if module := modfile.ModulePath(data); module != "" {
			s.modules[dirOf(s.index.Path(file))] = module
		}
	})
}

// importPath returns the path by which a Go file's package is imported, or "" if no module holds it.
func (m goModules) importPath(src *source) string {
	if src.family != outline.Go || len(m) == 0 {
		return ""
	}
	return m.ofFolder(src.dir)
}

func (m goModules) ofFolder(dir string) string {
	known, ok := m[dir]
	if ok || dir == "" {
		return known
	}
	if parent := m.ofFolder(dirOf(dir)); parent != "" {
		known = parent + "/" + path.Base(dir)
	}
	m[dir] = known
	return known
}
