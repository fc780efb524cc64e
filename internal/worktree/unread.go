package worktree

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"gainsay/internal/code/diff"
	"gainsay/internal/code/git"
	"gainsay/internal/code/lang"
	"gainsay/internal/gate"
)

// Some work cannot be told from other people's, or from what tools make. It does not shut the gate, and the verdict names it.

// The reasons for naming a path that is no part of the change.
const (
	reasonIgnored   = "ignored by git, and written since the gate was armed"
	reasonUnsure    = "edited in a new commit under your name that is not in the change"
	reasonUnclaimed = "a new worktree; if its work is yours, review it there"
)

// IsAside reports whether a verdict names a path that is no part of the change, and so no business of those who get that.
func IsAside(unread diff.Skipped) bool {
	return slices.Contains([]string{reasonIgnored, reasonUnsure, reasonUnclaimed}, unread.Reason)
}

// mostNamed is how many paths are named for one reason, before their folders stand for them.
const mostNamed = 20

// name has the verdict name some paths, which are in order.
func (s *search) name(paths []string, reason string) {
	depthOf := func(path string) int { return strings.Count(strings.TrimSuffix(path, "/"), "/") }
	for len(paths) > mostNamed {
		deepest := depthOf(slices.MaxFunc(paths, func(a, b string) int { return depthOf(a) - depthOf(b) }))
		for i, p := range paths {
			if depthOf(p) == deepest {
				paths[i] = path.Dir(strings.TrimSuffix(p, "/")) + "/"
			}
		}
		slices.Sort(paths)
		paths = slices.Compact(paths)
	}
	for _, path := range paths {
		s.unread = append(s.unread, diff.Skipped{File: path, Reason: reason})
	}
}

// nameUnsure names the files in which commits that may be the builder's have edits that no reviewer has read.
func (s *search) nameUnsure(ctx context.Context) error {
	if len(s.unsure) == 0 {
		return nil
	}
	edits, err1 := s.Store.EditsOf(ctx, s.unsure...)
	present, err2 := s.present()
	past, err3 := s.past()
	s.name(edits.Without(git.Union(present, past, s.readAside(ctx))).Paths(), reasonUnsure)
	return errors.Join(err1, err2, err3)
}

// nameUnclaimed names the new worktrees that hold work, and may be the builder's as well as someone else's.
func (s *search) nameUnclaimed(ctx context.Context) {
	for _, p := range s.foreign {
		if wasThere(s.session, p) || isAnothers(s.session, p) || s.session.Excused(gate.StrayID(p.Root)) {
			continue
		}
		edited, err1 := s.w.Repo.At(p).EditedSince(ctx, time.Time{})
		apart, err2 := s.Store.History(ctx, p.Head(), "^"+s.snap.Head)
		isNew := func(c git.Commit) bool { return c.Time >= s.since.Unix() }
		if err1 != nil || err2 != nil || edited || slices.ContainsFunc(s.byUser(ctx, apart), isNew) {
			s.name([]string{s.folderOf(p)}, reasonUnclaimed)
		}
	}
}

// nameIgnored names the ignored text files that were written under the gate, or their folders. What
// a build leaves is named only if it is among newly, the paths that a new rule hides.
func (s *search) nameIgnored(newly []string) {
	mayBeWork := func(file string) bool {
		_, isNewly := slices.BinarySearch(newly, file)
		isToolsState := inDotFolder(file) && !lang.Of(file).Program() || path.Base(file) == ".gitignore"
		return !isToolsState && (isNewly || !isByproduct(file)) &&
			git.WrittenSince(filepath.Join(s.Store.Root, file), s.since) && !s.inToolFolder(file) && s.isText(file)
	}
	holdsNone := func(top string) bool { return !s.holdsAny(top, mayBeWork) }
	s.name(slices.DeleteFunc(slices.Clone(s.snap.Ignored), holdsNone), reasonIgnored)
}

// mostVisited bounds the look into one ignored folder. Past it, the time of the folder itself decides.
const mostVisited = 5000

// holdsAny reports whether wanted accepts top, or a file below it. Other worktrees and installed packages do not count.
func (s *search) holdsAny(top string, wanted func(file string) bool) (found bool) {
	others := slices.Concat(s.covered[1:], s.foreign)
	start, visited := filepath.Join(s.Store.Root, top), 0
	_ = filepath.WalkDir(start, func(name string, entry fs.DirEntry, err error) error { // it returns no error
		visited++
		below := path.Join(top, filepath.ToSlash(name[len(start):]))
		switch {
		case err != nil:
		case visited > mostVisited:
			found = git.WrittenSince(start, s.since)
		case !entry.IsDir():
			found = wanted(below)
		case s.isByTool(below + "/a.py"), slices.ContainsFunc(others, func(p git.Place) bool { return p.Root == name }):
			return fs.SkipDir
		}
		if found || visited > mostVisited {
			return fs.SkipAll
		}
		return nil
	})
	return found
}
