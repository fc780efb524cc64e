package git

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// Edit is one added or removed line of a file. It names a piece of work in a way
// that outlasts a rebase, a squash or a stash. A file with no such line, as a
// binary one, has the id of its new content instead.
type Edit struct{ Path, Line string }

// Edits is a set of them.
type Edits map[Edit]bool

// Paths returns the files that the edits are in, in order.
func (e Edits) Paths() (paths []string) {
	for edit := range e {
		paths = append(paths, edit.Path)
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// Union returns the edits that are in any of the sets.
func Union(sets ...Edits) Edits {
	all := Edits{}
	for _, set := range sets {
		maps.Copy(all, set)
	}
	return all
}

// Without returns the edits that are not in other.
func (e Edits) Without(other Edits) Edits {
	rest := maps.Clone(e)
	maps.DeleteFunc(rest, func(edit Edit, _ bool) bool { return other[edit] })
	return rest
}

// mostPaths is how many paths fit on any system's command line.
const mostPaths = 200

// patchFlags make git print a diff in one way, whatever the settings say.
var patchFlags = []string{
	"-p", "-U0", "--inter-hunk-context=0", "--no-renames", "--no-color", "--no-ext-diff", "--no-textconv",
	"--ignore-cr-at-eol", "--diff-algorithm=myers", "--indent-heuristic", "--src-prefix=a/", "--dst-prefix=b/",
}

// EditsBetween returns the edits that lead from one tree or commit to another.
func (s *Store) EditsBetween(ctx context.Context, from, to string) (Edits, error) {
	byCommit, err := s.edits(ctx, "", from, to, "--")
	return byCommit[""], err
}

// EditsOf returns the edits of all the commits. A merge has none, unless it is a stash.
func (s *Store) EditsOf(ctx context.Context, commits ...Commit) (Edits, error) {
	byCommit, err := s.editsOfEach(ctx, commits, nil)
	return Union(slices.Collect(maps.Values(byCommit))...), err
}

// editsOfEach returns the edits of commits by their ids, in the given paths or in all.
func (s *Store) editsOfEach(ctx context.Context, commits []Commit, paths []string) (map[string]Edits, error) {
	if len(commits) == 0 {
		return nil, nil
	}
	if len(paths) > mostPaths {
		paths = nil
	}
	var lines []string
	for _, c := range commits {
		if c.IsStash() { // it is compared with its first parent, and its third holds the untracked files
			lines = append(append(lines, c.ID+" "+c.Parents[0]), c.Parents[2:]...)
		} else {
			lines = append(lines, c.ID)
		}
	}
	slices.Sort(lines)
	return s.edits(ctx, strings.Join(slices.Compact(lines), "\n")+"\n", append([]string{"--root", "--stdin", "--"}, paths...)...)
}

func (s *Store) edits(ctx context.Context, stdin string, args ...string) (map[string]Edits, error) {
	cmd, err := s.command(slices.Concat([]string{"-c", "core.quotePath=true", "diff-tree", "--full-index"}, patchFlags, args)...)
	if err != nil {
		return nil, err
	}
	cmd.Stdin = strings.NewReader(stdin)
	out, err := output(ctx, cmd)
	edits := Edits{}
	byCommit := map[string]Edits{"": edits}
	var whole Edit // it stands for the file until a line does
	var inHunk bool
	idLength := len(s.EmptyTree())
	for line := range strings.SplitSeq(out, "\n") {
		switch {
		case strings.HasPrefix(line, "diff --git "):
			whole, inHunk = Edit{Path: headerPath(line)}, false
		case strings.HasPrefix(line, "index "):
			_, whole.Line, _ = strings.Cut(line, "..")
			edits[whole] = true
		case strings.HasPrefix(line, "@@ "):
			inHunk = true
		case inHunk && isWorded(line):
			delete(edits, whole)
			edits[Edit{whole.Path, strings.TrimSpace(line)}] = true
		case len(line) == idLength && strings.Trim(line, "0123456789abcdef") == "":
			edits = Edits{}
			byCommit[line] = edits
		}
	}
	return byCommit, err
}

// isWorded reports whether a row of a diff adds or removes more than blanks and brackets, which every file has.
func isWorded(row string) bool {
	changed := strings.HasPrefix(row, "+") || strings.HasPrefix(row, "-")
	return changed && strings.ContainsFunc(row, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) })
}

// headerPath reads "diff --git a/PATH b/PATH".
func headerPath(line string) string {
	both := strings.TrimPrefix(line, "diff --git ")
	path := both[:len(both)/2]
	if unquoted, err := strconv.Unquote(path); err == nil {
		path = unquoted
	}
	return strings.TrimPrefix(path, "a/")
}

// Repeats reports whether e does, in some file, much of what other does: over half of the smaller edit.
func (e Edits) Repeats(other Edits) bool {
	size, otherSize, shared := map[string]int{}, map[string]int{}, map[string]int{}
	for edit := range other {
		otherSize[edit.Path]++
	}
	for edit := range e {
		size[edit.Path]++
		if other[edit] {
			shared[edit.Path]++
		}
	}
	for path, n := range shared {
		if 2*n > min(size[path], otherSize[path]) {
			return true
		}
	}
	return false
}
