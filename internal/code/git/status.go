package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"gainsay/internal/code/diff"
	"gainsay/internal/proc"
)

// dirty is a path that differs between HEAD and the working tree.
type dirty struct {
	// Blob is the index's entry. It has no ID if the index has none.
	diff.Blob
	untracked bool
	// unstaged is true if the working tree may differ from the index.
	unstaged bool
	// staged is true if the index differs from HEAD.
	staged  bool
	deleted bool
	// nested is true for a repository inside this one, and for a submodule with changes of its own.
	nested bool
	// closed is true for a folder that git could not look into.
	closed bool
	// ignored is true for a file or folder that an ignore rule matches. It is no change.
	ignored bool
	// link is the commit that HEAD has for a submodule.
	link string
}

// Unseen is what may keep an edit out of a snapshot.
type Unseen struct {
	// Ignores are the rules that were in force.
	Ignores IgnoreRules
	// Ignored are the files and folders that they match. A folder ends in a slash.
	Ignored []string

	attributeFiles []string
}

// dirtyPaths returns the paths that differ from HEAD, and a snapshot that has no tree yet.
func (r *Repo) dirtyPaths(ctx context.Context, watch func(string) bool) (snap Snapshot, paths []dirty, err error) {
	if watch == nil {
		snap.Head, paths, err = r.status(ctx)
	} else {
		snap, paths, err = r.closeStatus(ctx, watch)
	}
	snap.Repos = map[string]string{}
	for i, d := range paths {
		if d.nested || d.Mode == ModeSubmodule {
			snap.Repos[strings.TrimSuffix(d.Path, "/")] = d.link
		}
		if d.unstaged && r.isMasked(d.Path) { // the index's version stands
			paths[i] = dirty{Blob: d.Blob, staged: d.staged}
		}
	}
	unchanged := func(d dirty) bool { return !d.staged && !d.unstaged && !d.closed && !d.nested }
	return snap, slices.DeleteFunc(paths, unchanged), err
}

// ModeSubmodule is the mode of a link to another repository's commit.
const ModeSubmodule = "160000"

// closeStatus is status with the unwatched files that watch picks. It finds what is ignored in the same walk of the folders.
func (r *Repo) closeStatus(ctx context.Context, watch func(string) bool) (snap Snapshot, paths []dirty, err error) {
	var unwatched, ruleFiles []string
	var beside errgroup.Group
	beside.Go(func() (err error) {
		r.config(ctx) // the answer is remembered
		unwatched, ruleFiles, err = r.readIndex(ctx)
		return err
	})
	snap.Head, paths, err = r.status(ctx, "--ignored=matching")
	err = errors.Join(err, beside.Wait())
	for _, d := range paths {
		if d.ignored {
			snap.Ignored = append(snap.Ignored, d.Path)
		}
		if (d.ignored || d.untracked) && isRuleFile(d.Path) {
			ruleFiles = append(ruleFiles, d.Path)
		}
	}
	snap.Ignores = r.outerIgnores(ctx)
	for _, path := range ruleFiles {
		if name := filepath.Join(r.Root, path); strings.HasSuffix(path, ".gitattributes") {
			snap.attributeFiles = append(snap.attributeFiles, name)
		} else if info, err := os.Lstat(name); err == nil && info.Mode().IsRegular() { // git follows no link here
			snap.Ignores[path] = readRules(name)
		}
	}
	for _, path := range unwatched {
		if watch(path) {
			paths = append(paths, dirty{Blob: diff.Blob{Path: path}, unstaged: true})
		}
	}
	return snap, paths, err
}

func isRuleFile(path string) bool {
	name := path[strings.LastIndexByte(path, '/')+1:]
	return name == ".gitignore" || name == ".gitattributes"
}

// status returns HEAD and the dirty paths. The options undo each setting that makes git look less closely.
func (r *Repo) status(ctx context.Context, flags ...string) (head string, paths []dirty, err error) {
	args := []string{"-c", "core.trustctime=true", "-c", "core.checkStat=default",
		"status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames",
		"--untracked-files=all", "--ignore-submodules=none"}
	res, err := proc.Run(ctx, r.Command(append(args, flags...)...))
	for line := range strings.Lines(string(res.Stderr)) { // git tells of these in no other way
		if rest, ok := strings.CutPrefix(line, "warning: could not open directory '"); ok {
			dir, _, _ := strings.Cut(rest, "': ")
			paths = append(paths, dirty{Blob: diff.Blob{Path: dir}, closed: true})
		}
	}
	head = r.EmptyTree()
	removed := map[string]bool{} // from the index; git lists these before the untracked files
	for _, record := range records(string(res.Stdout)) {
		switch record[0] {
		case '#':
			if id, ok := strings.CutPrefix(record, "# branch.oid "); ok && id != "(initial)" {
				head = id
			}
		case '?':
			paths = append(paths, dirty{
				Blob:      diff.Blob{Path: record[2:]},
				untracked: true,
				unstaged:  true,
				staged:    removed[record[2:]],
				nested:    strings.HasSuffix(record, "/"),
			})
		case '!':
			paths = append(paths, dirty{Blob: diff.Blob{Path: record[2:]}, ignored: true})
		case '1': // 1 XY sub mH mI mW hH hI path
			f := strings.SplitN(record, " ", 9)
			removed[f[8]] = f[1][0] == 'D'
			d := dirty{
				Blob:     diff.Blob{Path: f[8], Mode: f[4], ID: objectID(f[7])},
				unstaged: f[1][1] != '.',
				staged:   f[1][0] != '.',
				deleted:  f[5] == "000000",
				nested:   f[2][0] == 'S' && f[2][2:] != "..",
			}
			if f[3] == ModeSubmodule {
				d.link = f[6]
			}
			paths = append(paths, d)
		case 'u': // u XY sub m1 m2 m3 mW h1 h2 h3 path
			f := strings.SplitN(record, " ", 11)
			ours := diff.Blob{Path: f[10], Mode: f[4], ID: objectID(f[8])}
			paths = append(paths, dirty{Blob: ours, unstaged: true, deleted: f[6] == "000000"})
		}
	}
	return head, paths, err
}

// EditedSince reports whether any uncommitted edit was made at or after a time.
func (r *Repo) EditedSince(ctx context.Context, since time.Time) (bool, error) {
	_, paths, err := r.status(ctx)
	return slices.ContainsFunc(paths, func(d dirty) bool {
		for name := filepath.Join(r.Root, d.Path); ; name = filepath.Dir(name) { // a deletion shows in its folder's time
			if info, err := os.Lstat(name); err == nil {
				return !info.ModTime().Before(since)
			}
		}
	}), err
}

// isMasked reports whether a device, pipe or socket stands at path, as where a sandbox mounts /dev/null over a file.
func (r *Repo) isMasked(path string) bool {
	info, err := os.Lstat(filepath.Join(r.Root, path))
	return err == nil && info.Mode()&(fs.ModeDevice|fs.ModeNamedPipe|fs.ModeSocket) != 0
}

// objectID returns "" for git's all-zero id.
func objectID(id string) string {
	if strings.Trim(id, "0") == "" {
		return ""
	}
	return id
}

// Unwatched lists the files that git was told not to look at: with assume-unchanged,
// or with skip-worktree if they are on disk, unlike those of a sparse checkout.
func (r *Repo) Unwatched(ctx context.Context) ([]string, error) {
	unwatched, _, err := r.readIndex(ctx)
	return unwatched, err
}

// readIndex returns the Unwatched files, and the tracked files of ignore rules and attributes.
// It asks git once for each state of the index.
func (r *Repo) readIndex(ctx context.Context) (unwatched, ruleFiles []string, err error) {
	index := cmp.Or(os.Getenv("GIT_INDEX_FILE"), filepath.Join(r.GitDir, "index"))
	list := func() (string, error) { return r.Output(ctx, "ls-files", "-v", "-z") }
	out, err := r.once(index+" at "+FileState(index), nil, list)
	for record := range strings.SplitSeq(out, "\x00") {
		if record == "" {
			continue
		}
		tag, path := record[0], record[2:]
		if isRuleFile(path) {
			ruleFiles = append(ruleFiles, path)
		}
		if tag == 'H' || tag == 'M' {
			continue
		}
		if _, err := os.Lstat(filepath.Join(r.Root, path)); err == nil || tag == 'h' {
			unwatched = append(unwatched, path)
		}
	}
	return unwatched, ruleFiles, err
}

// FileState identifies the state of a file by its size and time. The content may be private, so no digest of it is kept.
func FileState(name string) string {
	info, err := os.Lstat(name)
	if err != nil {
		return ""
	}
	return fmt.Sprint(info.Size(), info.ModTime().UnixNano())
}
