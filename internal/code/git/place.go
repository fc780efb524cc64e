package git

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// Place is a working tree that was found without running git.
type Place struct{ Root, GitDir string }

// Enclosing returns the working trees that hold dir, innermost first. It starts no process.
func Enclosing(dir string) []Place {
	var places []Place
	dir, err := filepath.EvalSymlinks(dir)
	for ; err == nil; dir = filepath.Dir(dir) {
		dotGit := filepath.Join(dir, ".git")
		if info, err := os.Stat(dotGit); err == nil && info.IsDir() {
			places = append(places, Place{dir, dotGit})
		} else if target := readLink(dir, ".git"); target != "" {
			places = append(places, Place{dir, target})
		}
		if dir == filepath.Dir(dir) {
			break
		}
	}
	return places
}

// readLink returns the path that one of git's link files in dir holds, or "".
func readLink(dir, name string) string {
	link, err := os.ReadFile(filepath.Join(dir, name))
	if err != nil {
		return ""
	}
	target := strings.TrimSpace(strings.TrimPrefix(string(link), "gitdir:"))
	if !filepath.IsAbs(target) {
		target = filepath.Join(dir, target)
	}
	return filepath.Clean(target)
}

// Name returns git's name for the working tree, which stays the same when that is moved.
func (p Place) Name() string {
	if readLink(p.GitDir, "commondir") == "" {
		return "main-worktree"
	}
	return "worktrees/" + filepath.Base(p.GitDir)
}

// Head returns the revision by which any working tree knows this one's HEAD.
func (p Place) Head() string { return p.Name() + "/HEAD" }

// Others returns the repository's other working trees. It starts no process.
func (p Place) Others() (others []Place) {
	common := readLink(p.GitDir, "commondir")
	switch {
	case common == "":
		common = p.GitDir
	case filepath.Base(common) == ".git":
		others = append(others, Place{filepath.Dir(common), common})
	}
	entries, _ := os.ReadDir(filepath.Join(common, "worktrees")) // most repositories have none
	for _, e := range entries {
		gitDir := filepath.Join(common, "worktrees", e.Name())
		dotGit := readLink(gitDir, "gitdir")
		if _, err := os.Stat(dotGit); err == nil && gitDir != p.GitDir {
			others = append(others, Place{filepath.Dir(dotGit), gitDir})
		}
	}
	return others
}

// CommonDir returns the git folder that all the repository's working trees share. It starts no process.
func (p Place) CommonDir() string { return cmp.Or(readLink(p.GitDir, "commondir"), p.GitDir) }

// StillSince reports whether HEAD's log shows that nothing was committed, stashed or switched after t. It starts no process.
func (p Place) StillSince(t time.Time) bool {
	info, err := os.Stat(filepath.Join(p.GitDir, "logs", "HEAD"))
	return err == nil && info.ModTime().Before(t)
}

// AddedAfter reports whether `git worktree add` made the working tree after t. It starts no process.
func (p Place) AddedAfter(t time.Time) bool {
	info, err := os.Stat(filepath.Join(p.GitDir, "commondir")) // git writes it once
	return err == nil && info.ModTime().After(t)
}

// Branch returns the full name of the branch that is checked out, or "" if that takes a process to tell.
func (p Place) Branch() string {
	head, _ := os.ReadFile(filepath.Join(p.GitDir, "HEAD")) // git could not work there either
	if ref := strings.TrimPrefix(strings.TrimSpace(string(head)), "ref: "); IsBranch(ref) && ref != "refs/heads/.invalid" {
		return ref
	}
	return ""
}

// Holds reports whether the other working tree lies below this one's root.
func (p Place) Holds(other Place) bool {
	return strings.HasPrefix(other.Root, p.Root+string(filepath.Separator))
}

// Place returns where the working tree is.
func (r *Repo) Place() Place { return Place{r.Root, r.GitDir} }

// At returns another working tree of the same repository.
func (r *Repo) At(p Place) *Repo {
	other := *r
	other.Root, other.GitDir = p.Root, p.GitDir
	return &other
}

// Branch returns the full name of the branch that is checked out, rebased or bisected, or else HEAD's commit.
func (r *Repo) Branch(ctx context.Context) string {
	if ref := r.checkedOut(ctx); ref != "" {
		return ref
	}
	for _, dir := range []string{"rebase-merge", "rebase-apply"} {
		name, _ := os.ReadFile(filepath.Join(r.GitDir, dir, "head-name")) // it is there only during a rebase
		if ref := strings.TrimSpace(string(name)); IsBranch(ref) {
			return ref
		}
	}
	if start, err := os.ReadFile(filepath.Join(r.GitDir, "BISECT_START")); err == nil {
		if ref := "refs/heads/" + strings.TrimSpace(string(start)); r.Has(ctx, ref) {
			return ref
		}
	}
	head, _ := r.Head(ctx) // a HEAD that cannot be read fails the snapshot too
	return head
}

// IsBranch tells a branch from a detached HEAD, in a result of Branch.
func IsBranch(ref string) bool { return strings.HasPrefix(ref, "refs/heads/") }

// ShortRef returns a ref as people write it.
func ShortRef(ref string) string {
	for _, prefix := range []string{"refs/heads/", "refs/tags/", "refs/remotes/"} {
		if short, ok := strings.CutPrefix(ref, prefix); ok {
			return short
		}
	}
	return ref
}

// Unfinished returns the git command that has stopped half way with commits or
// edits still to come, and the command that takes it on. A plain merge has none to come.
func (r *Repo) Unfinished(ctx context.Context) (command, next string) {
	exists := func(name string) bool {
		_, err := os.Stat(filepath.Join(r.GitDir, name))
		return err == nil
	}
	hasRef := func(name string) bool {
		if !exists("reftable") {
			return exists(name)
		}
		_, err := r.Commit(ctx, name)
		return err == nil
	}
	todo, _ := os.ReadFile(filepath.Join(r.GitDir, "sequencer", "todo")) // it is there only for several commits
	switch {
	case exists("rebase-apply/applying"):
		command = "am"
	case exists("rebase-merge"), exists("rebase-apply"):
		command = "rebase"
	case strings.HasPrefix(string(todo), "revert"), hasRef("REVERT_HEAD"):
		command = "revert"
	case len(todo) > 0, hasRef("CHERRY_PICK_HEAD"):
		command = "cherry-pick"
	case hasRef("MERGE_AUTOSTASH"):
		command = "merge"
	case exists("BISECT_LOG"):
		return "bisect", "git bisect reset"
	default:
		return "", ""
	}
	return command, "git " + command + " --continue"
}
