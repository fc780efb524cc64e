package worktree

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gainsay/internal/code/change"
	"gainsay/internal/code/diff"
	"gainsay/internal/code/git"
	"gainsay/internal/code/lang"
	"gainsay/internal/finding"
	"gainsay/internal/gate"
	"gainsay/internal/text"
)

// files looks for work below the root that a snapshot does not take in.
func (s *search) files(ctx context.Context) error {
	ignored, err := s.newlyIgnored(ctx)
	if s.forVerdict {
		s.nameIgnored(ignored)
	}
	return errors.Join(err, s.repositories(ctx, ignored), s.unwatched(ctx), s.misread(ctx), s.index(ctx))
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

// addFiles adds a place that is made of files. Its id changes when any of them does.
func (s *search) addFiles(paths []string, what, next string) {
	var content []string
	for _, path := range paths {
		content = append(content, path, git.FileState(filepath.Join(s.Store.Root, path)))
	}
	s.add(gate.Stray{ID: gate.StrayID(content...), What: what + " " + pathList(paths) + ".", Next: next, Paths: paths})
}

// newlyIgnored looks for source files, and the files of blockers, that a new ignore rule hides.
// It returns all that such a rule hides, in order. A repository ends in a slash.
func (s *search) newlyIgnored(ctx context.Context) (paths []string, err error) {
	earlier := s.session.Inventory.Ignores
	if earlier == nil {
		return nil, nil
	}
	paths, err = s.Store.NewlyIgnored(ctx, earlier, s.snap.Unseen, func(dir string) bool { return s.isByTool(dir + "a.py") })
	slices.Sort(paths)
	blockers := s.session.Blockers()
	var hidden []string
	for _, path := range paths {
		hasBlocker := slices.ContainsFunc(blockers, func(f *finding.Finding) bool { return f.File == path })
		if (hasBlocker || isSource(path)) && !isByproduct(path) && !s.isByTool(path) && s.isText(path) {
			hidden = append(hidden, path)
		}
	}
	if len(hidden) > 0 {
		s.addFiles(hidden, "A new ignore rule hides", s.gitOn("add -f", hidden))
	}
	return paths, err
}

// isSource reports whether a file is program code, and no tool's. To ignore local settings, notes or data is
// ordinary work, and they may hold secrets, so no agent must be told to add them.
func isSource(path string) bool {
	isDeclaration := strings.HasSuffix(path, ".d.ts")
	return lang.Of(path).Program() && !isDeclaration && !inDotFolder(path)
}

func isByproduct(path string) bool {
	_, is := change.Byproduct(path)
	return is
}

// inDotFolder reports whether a path lies in a folder of the kind where editors and other tools keep their state.
func inDotFolder(file string) bool {
	return strings.Contains("/"+file[:strings.LastIndex(file, "/")+1], "/.")
}

// isByTool reports whether no review would read a file.
// Ignoring what tools make is ordinary work, even in a build folder that is new.
func (s *search) isByTool(path string) bool {
	filter := s.Filter
	filter.Gated = false
	return !filter.Allows(path) || s.inToolFolder(path)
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
func (s *search) isText(path string) bool {
	name := filepath.Join(s.Store.Root, path)
	info, err := os.Lstat(name)
	if err != nil || !info.Mode().IsRegular() || info.Size() == 0 || info.Size() > change.MaxFileBytes {
		return false
	}
	file, err := os.Open(name)
	if err != nil {
		return true
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, 8000)) // what cannot be read may be text
	return !bytes.Contains(text.Decode(start), []byte{0})
}

// unwatched looks for new edits to the files that git was already told not to look at.
func (s *search) unwatched(ctx context.Context) error {
	if s.w.site() != "" {
		return nil
	}
	marked, err := s.Store.Unwatched(ctx)
	edited := slices.DeleteFunc(marked, func(path string) bool {
		was, known := s.session.Inventory.Unwatched[path]
		return !known || git.FileState(filepath.Join(s.Store.Root, path)) == was
	})
	if len(edited) > 0 {
		next := s.gitOn("update-index --no-assume-unchanged", edited) + " && " +
			s.gitOn("update-index --no-skip-worktree", edited)
		s.addFiles(edited, "git is told to overlook the new edits to", next)
	}
	return err
}

// misread looks for edits that git drops when it reads a file. It compares the snapshot with the disk, which
// is costly, so it needs a sign: a new filter, new attributes, or for a verdict any write to git's configuration.
func (s *search) misread(ctx context.Context) error {
	earlier := s.session.Inventory.Settings
	if earlier == nil {
		return nil
	}
	filters := s.Store.NewFilters(ctx, earlier)
	reconfigured := s.forVerdict && s.Store.ConfiguredSince(ctx, s.since)
	if len(filters) == 0 && !reconfigured && !s.Store.ConvertsSince(ctx, s.snap, s.since) {
		return nil
	}
	files, err1 := s.Store.Tree(s.snap.Tree).Misread(ctx, func(path string) bool {
		return git.WrittenSince(filepath.Join(s.Store.Root, path), s.since) && s.isText(path)
	})
	ch, err2 := s.Change()
	if err := errors.Join(err1, err2); err != nil {
		return err
	}
	var converted []string
	for _, f := range files {
		isNamed := slices.ContainsFunc(ch.Skipped, func(skipped diff.Skipped) bool { return skipped.File == f.Path })
		reread := "touch " + text.ShellWord(filepath.Join(s.Store.Root, f.Path))
		switch config := filters[f.Filter]; {
		case isNamed, slices.Contains(s.session.Gate.Unwatched, f.Path):
		case config == "" && f.Filter == "lfs": // its pointer changes with any edit
		case config != "" && f.Filter != "lfs": // to take up Git LFS is ordinary work
			remove := "git config --file " + text.ShellWord(config) + " --remove-section " + text.ShellWord("filter."+f.Filter)
			s.addFiles([]string{f.Path}, "The new git filter "+text.Line(f.Filter)+" hides edits to", remove+" && "+reread)
		case f.Converted:
			converted = append(converted, f.Path)
		default:
			s.addFiles([]string{f.Path}, "git overlooks the edits to", reread)
		}
	}
	s.name(converted, "read only as git converts it")
	return nil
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
