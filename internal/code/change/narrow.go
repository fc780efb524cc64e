package change

import (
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
func (l *loader) narrow(files []*diff.File) []*diff.File {
	if len(l.opts.Only) == 0 {
		return files
	}
	return slices.DeleteFunc(files, func(f *diff.File) bool {
		holds := func(prefix string) bool { return Under(f.Path, prefix) || Under(f.OldPath, prefix) }
		named := slices.ContainsFunc(l.opts.Only, holds)
		if !named {
			l.skip(f, reasonNarrowed)
		}
		return !named
	})
}

// KeepsPrivate reports whether path is that of a secret file, a shared waiver, or a file that the user excludes.
func (f Filter) KeepsPrivate(path string) bool {
	_, inForce := f.Exclude.Match(path)
	_, waiting := f.Private.Match(path)
	return secret.IsFile(path) || IsSharedWaiver(path) || inForce == pattern.Excluded || waiting == pattern.Excluded
}
