package related

import (
	"context"
	"path"
	"strings"
	"sync"

	"gainsay/internal/code/diff"
	"gainsay/internal/code/outline"
)

// goModules holds the path of each Go module, by the folder of its go.mod. The root is ".".
type goModules map[string]string

// readModules gives each Go source the path by which it is imported.
func (s *search) readModules(ctx context.Context, blobs []diff.Blob) error {
	var manifests []diff.Blob
	for _, b := range blobs {
		if endsWith(b.Path, "go.mod") && diff.Regular(b.Mode) && (s.Allow == nil || s.Allow(b.Path)) {
			manifests = append(manifests, b)
		}
	}
	s.modules = goModules{}
	var mu sync.Mutex
	err := s.readBlobs(ctx, manifests, true, func(_ *worker, i int, data []byte) {
		mu.Lock()
		defer mu.Unlock()
		for line := range strings.Lines(string(data)) {
			if words := strings.Fields(line); len(words) >= 2 && words[0] == "module" {
				s.modules[path.Dir(manifests[i].Path)] = strings.Trim(words[1], `"`)
			}
		}
	})
	for i := range s.sources {
		if src := &s.sources[i]; i > 0 && src.dir == s.sources[i-1].dir && src.family == s.sources[i-1].family {
			src.importPath = s.sources[i-1].importPath
		} else {
			src.importPath = s.modules.importPath(*src)
		}
	}
	return err
}

// importPath returns the path by which a Go file's package is imported, or "" if no module holds it.
func (m goModules) importPath(src source) string {
	if src.family != outline.Go {
		return ""
	}
	below := ""
	for dir := path.Dir(src.Path); ; dir = path.Dir(dir) {
		if module, ok := m[dir]; ok {
			return path.Join(module, below)
		}
		if dir == "." {
			return ""
		}
		below = path.Join(path.Base(dir), below)
	}
}
