package worktree

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gainsay/internal/code/change"
	"gainsay/internal/code/diff"
	"gainsay/internal/gate"
	"gainsay/internal/text"
)

// files looks for work below the root that a snapshot does not take in.
func (s *search) files(ctx context.Context) error {
	folders, err := s.ignored(ctx)
	if err != nil {
		return err
	}
	nested, err := s.nestedRepos(ctx)
	for _, dir := range folders {
		nested[strings.TrimSuffix(dir, "/")] = ""
	}
	for _, dir := range slices.Sorted(maps.Keys(nested)) {
		err = errors.Join(err, s.nested(ctx, dir, nested[dir]))
	}
	for _, dir := range s.submodules(ctx) {
		nested[dir] = ""
	}
	for _, dir := range slices.Sorted(maps.Keys(nested)) {
		err = errors.Join(err, s.shelvedIn(ctx, dir))
	}
	return errors.Join(err, s.unwatched(ctx), s.index(ctx))
}

// gitOn returns a git command on the first few of paths, which works from any folder.
func (s *search) gitOn(command string, paths []string) string {
	line := "git -C " + text.ShellWord(s.Store.Root) + " " + command + " --"
	for i, path := range paths {
		if i == 0 || len(line) < 150 {
			line += " " + text.ShellWord(path)
		}
	}
	return line
}

// ignored looks for source files that a new ignore rule hides. It returns the repositories that such a rule hides.
func (s *search) ignored(ctx context.Context) (repos []string, err error) {
	if s.inventory.Ignores == nil {
		return nil, nil
	}
	// Ignoring what tools make is ordinary work, even in a build folder that is new.
	filter := s.Filter
	filter.Gated = false
	byTool := func(dir string) bool { return !filter.Allows(dir+"a.py") || s.inToolFolder(dir) }
	paths, err := s.Store.NewlyIgnored(ctx, s.inventory.Ignores, s.snap.Unseen, byTool)
	var hidden, content []string
	for _, path := range paths {
		name := filepath.Join(s.Store.Root, path)
		byproduct, isByproduct := change.Byproduct(path)
		switch {
		case strings.HasSuffix(path, "/"):
			repos = append(repos, path)
		case filepath.Base(path) == ".gitignore" || !filter.Allows(path) || s.inToolFolder(path):
		case isByproduct:
			s.unread = append(s.unread, byproduct)
		case isText(name):
			hidden, content = append(hidden, path), append(content, path, digest(name))
		}
	}
	if len(hidden) > 0 {
		what := "A new ignore rule hides " + pathList(hidden) + "."
		s.add(gate.Stray{ID: gate.StrayID(content...), What: what, Next: s.gitOn("add -f", hidden), Paths: hidden})
	}
	return repos, err
}

// inToolFolder reports whether a path lies in a folder that is marked as a cache, a Python environment or a build.
func (s *search) inToolFolder(path string) bool {
	for dir := filepath.Dir(path); dir != "."; dir = filepath.Dir(dir) {
		for _, mark := range []string{"CACHEDIR.TAG", "pyvenv.cfg", "CMakeCache.txt", "maven-status", "project.assets.json"} {
			if _, err := os.Lstat(filepath.Join(s.Store.Root, dir, mark)); err == nil {
				return true
			}
		}
	}
	return false
}

// isText reports whether a file is one that a review could read.
func isText(name string) bool {
	info, err := os.Lstat(name)
	if err != nil || !info.Mode().IsRegular() || info.Size() == 0 || info.Size() > change.MaxFileBytes {
		return false
	}
	data, err := os.ReadFile(name)
	return err != nil || !bytes.Contains(text.Decode(data), []byte{0})
}

// digest identifies the state of a file by its size and time. The content may be private, so no digest of it is kept.
func digest(name string) string {
	info, err := os.Lstat(name)
	if err != nil {
		return ""
	}
	return fmt.Sprint(info.Size(), info.ModTime().UnixNano())
}

// unwatched looks for new edits to the files that git was already told not to look at.
func (s *search) unwatched(ctx context.Context) error {
	var edited, content []string
	for _, path := range s.session.Gate.Unwatched {
		name := filepath.Join(s.Store.Root, path)
		if was, known := s.inventory.Unwatched[path]; known && s.w.site() == "" && digest(name) != was {
			edited, content = append(edited, path), append(content, path, digest(name))
		}
	}
	if len(edited) == 0 {
		return nil
	}
	still, err := s.Store.Unwatched(ctx)
	edited = slices.DeleteFunc(edited, func(path string) bool { return !slices.Contains(still, path) })
	if len(edited) > 0 {
		s.add(gate.Stray{
			ID:   gate.StrayID(content...),
			What: "git is told to overlook the new edits to " + pathList(edited) + ".",
			Next: s.gitOn("update-index --no-assume-unchanged", edited) + " && " +
				s.gitOn("update-index --no-skip-worktree", edited),
			Paths: edited,
		})
	}
	return err
}

// index looks for staged edits to files that the working tree has put back. A commit would take them in.
func (s *search) index(ctx context.Context) error {
	if len(s.snap.Superseded) == 0 {
		return nil
	}
	edited, err := s.Store.Compare(ctx, s.snap.Head, s.snap.Tree)
	if err != nil {
		return err
	}
	isEdited := map[string]bool{}
	for _, f := range edited {
		isEdited[f.Path] = true
	}
	staged := slices.DeleteFunc(slices.Clone(s.snap.Superseded), func(b diff.Blob) bool {
		hasMoved := b.ID != "" && slices.ContainsFunc(edited, func(f *diff.File) bool { return f.NewID == b.ID })
		return isEdited[b.Path] || hasMoved
	})
	tree, err := s.Store.Edit(ctx, s.snap.Tree, staged)
	if err != nil {
		return err
	}
	edits, err := s.Store.EditsBetween(ctx, s.snap.Tree, tree)
	paths := edits.Paths()
	u := gate.Stray{What: "The index", Next: s.gitOn("checkout", paths), Else: s.gitOn("reset", paths)}
	deletions := slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
		return !slices.Contains(staged, diff.Blob{Path: path})
	})
	if len(deletions) > 0 { // git cannot check these out
		u.Next, u.Else = s.gitOn("reset", deletions), ""
	}
	u.ID = gate.StrayID(fmt.Sprint(staged))
	return errors.Join(err, s.addEdits(u, edits))
}
