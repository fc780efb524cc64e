package change

import (
	"context"
	"slices"
	"strings"

	"gainsay/internal/code/diff"
	"gainsay/internal/code/pattern"
	"gainsay/internal/code/secret"
)

// reasonNarrowed is why a changed file outside Filter.Only is left out.
const reasonNarrowed = "outside --path"

// Under reports whether path is the file, or lies in the folder, that prefix names.
func Under(path, prefix string) bool { return path == prefix || strings.HasPrefix(path, prefix+"/") }

// narrow leaves out the files that Only does not name. They are listed, and not even the rules see them.
func (l *loader) narrow(ctx context.Context, files []*diff.File) (named []*diff.File) {
	if len(l.opts.Only) == 0 {
		return files
	}
	var outside []*diff.File
	l.Outside = map[string]*diff.File{}
	for _, f := range files {
		holds := func(prefix string) bool { return Under(f.Path, prefix) || Under(f.OldPath, prefix) }
		if slices.ContainsFunc(l.opts.Only, holds) {
			named = append(named, f)
			continue
		}
		l.skip(f, reasonNarrowed)
		l.Outside[f.Path] = nil
		outside = append(outside, f)
	}
	if !l.opts.NoHunks {
		l.screen(ctx, outside)
	}
	return named
}

// screen gives Outside those of files that a whole review would read. If that could not be done, it gives none.
func (l *loader) screen(ctx context.Context, files []*diff.File) {
	rest := *l
	rest.Change = &Change{Base: l.Base, Tree: l.Tree}
	rest.opts = Options{Filter: l.opts.Filter, NoHunks: true}
	reviewed, _ := rest.sift(files)
	if rest.measure(ctx, reviewed) != nil || rest.readReviewed(ctx, reviewed) != nil {
		return
	}
	for _, f := range rest.Files {
		l.Outside[f.Path] = f
	}
}

// KeepsPrivate reports whether path is that of a secret file, a shared waiver, or a file that the user excludes.
func (f Filter) KeepsPrivate(path string) bool {
	_, inForce := f.Exclude.Match(path)
	_, waiting := f.Private.Match(path)
	return secret.IsFile(path) || IsSharedWaiver(path) || inForce == pattern.Excluded || waiting == pattern.Excluded
}
