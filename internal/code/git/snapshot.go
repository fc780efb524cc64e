package git

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gainsay/internal/code/diff"
	"gainsay/internal/disk"
	"gainsay/internal/proc/pool"
)

// MaxDirtyFiles is the most new and edited files that one snapshot takes in.
const MaxDirtyFiles = 20_000

// packOver is the number of files past which one pack is quicker than a loose object for each.
const packOver = 40

// Why a snapshot leaves out a folder that is a repository of its own.
const (
	InSubmodule = "edits inside a submodule; review them there"
	InNested    = "nested repository; review it there"
)

// Snapshot is the working tree or the index at one moment.
type Snapshot struct {
	// Head is the commit that was checked out, or the empty tree.
	Head string
	Tree string
	// Omitted are changes that the tree does not hold.
	Omitted []diff.Skipped
	// Superseded are the staged files that have been edited again, or removed, in the working tree.
	// One with no ID is a staged deletion of a file that is still there.
	Superseded []diff.Blob
	// Repos are the repositories below the root that differ from HEAD, each with the commit that HEAD has for it, if any.
	Repos map[string]string
	// Unseen is read only if Capture.Watch is set.
	Unseen
}

// Capture says what a snapshot of the working tree takes in.
type Capture struct {
	// Omit returns the reason to keep a new or edited file out, or "".
	Omit func(path string, untracked bool, info fs.FileInfo) (string, error)
	// Watch, if set, picks the Unwatched files to read all the same.
	Watch func(path string) bool
}

// Worktree takes a snapshot of the working tree, with its untracked files.
func (s *Store) Worktree(ctx context.Context, c Capture) (Snapshot, error) {
	snap, paths, err := s.dirtyPaths(ctx, c.Watch)
	if err != nil {
		return Snapshot{}, err
	}
	head := snap.Head
	var known, unread []diff.Blob
	for _, d := range paths {
		reason, err := s.omit(d, c)
		switch {
		case err != nil:
			return Snapshot{}, err
		case reason != "":
			snap.Omitted = append(snap.Omitted, diff.Skipped{File: d.Path, Reason: reason})
		case d.deleted:
			known = append(known, diff.Blob{Path: d.Path})
		case d.unstaged:
			unread = append(unread, d.Blob)
		default:
			known = append(known, d.Blob)
		}
		if d.staged && d.unstaged && reason == "" {
			snap.Superseded = append(snap.Superseded, d.Blob)
		}
		if d.nested && reason == "" {
			snap.Omitted = append(snap.Omitted, diff.Skipped{File: d.Path + "/", Reason: InSubmodule})
		}
	}
	if len(unread) > MaxDirtyFiles {
		return Snapshot{}, fmt.Errorf("%d new or edited files, such as %q, are more than the limit of %d; "+
			"add those that are not source to .gitignore",
			len(unread), unread[len(unread)/2].Path, MaxDirtyFiles)
	}

	key := s.fingerprint(head, known, unread)
	last := filepath.Join(s.kept, "last")
	if memo, err := os.ReadFile(last); err == nil && s.kept != "" && key != "" {
		if tree, ok := strings.CutPrefix(string(memo), key); ok && s.holds(tree) {
			snap.Tree = tree
			return snap, nil
		}
	}
	read, err := s.readFiles(ctx, unread)
	if err != nil {
		return Snapshot{}, err
	}
	if snap.Tree, err = s.Edit(ctx, head, append(known, read...)); err != nil {
		return Snapshot{}, err
	}
	// The memo is true only if no file changed while git was reading.
	if s.keeps && key != "" && key == s.fingerprint(head, known, unread) && s.own(ctx, read) == nil {
		err = disk.Replace(last, []byte(key+snap.Tree))
	}
	return snap, err
}

// own copies the blobs that git found in the repository, where `git gc` may take them from.
func (s *Store) own(ctx context.Context, blobs []diff.Blob) error {
	var ids []string
	for _, b := range blobs {
		if b.ID != "" && !s.holds(b.ID) {
			ids = append(ids, b.ID)
		}
	}
	if len(blobs) > packOver {
		// To ask for an object that is not there would make a partial clone fetch it.
		cmd := s.Command("cat-file", "--batch-check=%(objectname)", "--batch-all-objects")
		cmd.Env = append(cmd.Env, "GIT_OBJECT_DIRECTORY="+s.kept)
		cmd.Unset = append(cmd.Unset, "GIT_ALTERNATE_OBJECT_DIRECTORIES")
		out, err := output(ctx, cmd)
		if err != nil {
			return err
		}
		held := strings.Fields(out) // in order
		ids = slices.DeleteFunc(ids, func(id string) bool {
			_, found := slices.BinarySearch(held, id)
			return found
		})
	}
	w := &objectWriter{store: s}
	return s.Read(ctx, ids, func(_ int, data []byte) error {
		_, err := w.write("blob", data)
		return err
	})
}

func (s *Store) holds(id string) bool {
	_, err := os.Stat(filepath.Join(s.kept, id[:min(2, len(id))], id[min(2, len(id)):]))
	return err == nil && len(id) > 2
}

func (s *Store) omit(d dirty, c Capture) (string, error) {
	switch {
	case d.closed:
		return "unreadable folder", nil
	case d.untracked && d.nested:
		return InNested, nil
	case d.deleted || !d.unstaged || c.Omit == nil:
		return "", nil
	}
	info, err := os.Lstat(filepath.Join(s.Root, d.Path))
	if err != nil && d.untracked {
		return "gone or unreadable while the snapshot was taken", nil
	} else if err != nil {
		return "", nil // git finds it deleted, or says why not
	}
	return c.Omit(d.Path, d.untracked, info)
}

// fingerprint digests everything that a snapshot is made from, so that an
// unchanged working tree needs no further git process. Content is read, not
// times, so that no edit is too quick to see. It is "" if it cannot be told.
func (s *Store) fingerprint(head string, known, unread []diff.Blob) string {
	h := sha256.New()
	fmt.Fprintf(h, "%s %q %q", head, known, unread)
	buf := make([]byte, 64<<10)
	for _, b := range unread {
		name := filepath.Join(s.Root, b.Path)
		info, err := os.Lstat(name)
		if err != nil || !info.Mode().IsRegular() {
			return ""
		}
		fmt.Fprintln(h, info.Mode()&fs.ModePerm, info.Size(), info.ModTime().UnixNano()) // `touch` has a file read again
		f, err := os.Open(name)
		if err != nil {
			return ""
		}
		_, err = io.CopyBuffer(h, io.LimitReader(f, info.Size()), buf)
		if errors.Join(err, f.Close()) != nil {
			return ""
		}
	}
	return hex.EncodeToString(h.Sum(nil))
}

// readFiles stores files, and shares a great many among the processors.
func (s *Store) readFiles(ctx context.Context, files []diff.Blob) ([]diff.Blob, error) {
	const leastShare = 200
	shares := slices.Collect(slices.Chunk(files, max(len(files)/pool.Processors()+1, leastShare)))
	err := pool.Run(len(shares), len(shares), func(_, i int) (err error) {
		shares[i], err = s.readShare(ctx, shares[i])
		return err
	})
	return slices.Concat(shares...), err
}

// readShare stores files as `git add` would, through an index of their own.
// Their current entries go in first: git looks at them for modes and line endings.
func (s *Store) readShare(ctx context.Context, files []diff.Blob) ([]diff.Blob, error) {
	dir, err := os.MkdirTemp("", "gainsay-index-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	run := func(stdin string, args ...string) (string, error) {
		cmd, err := s.command(slices.Concat([]string{"-c", "core.splitIndex=false", "-c", "core.safecrlf=false",
			"-c", "core.sparseCheckout=false", "-c", "core.ignoreStat=false", "-c", "core.untrackedCache=false"}, args)...)
		if err != nil {
			return "", err
		}
		cmd.Env = append(cmd.Env, "GIT_INDEX_FILE="+filepath.Join(dir, "index"))
		cmd.Stdin = strings.NewReader(stdin)
		return output(ctx, cmd)
	}

	var entries, asArguments []string
	var names strings.Builder
	var blobs []diff.Blob
	for _, b := range files {
		if b.ID != "" {
			entries = append(entries, b.Mode+" "+b.ID+"\t"+b.Path+"\x00")
			asArguments = append(asArguments, "--cacheinfo", b.Mode+","+b.ID+","+b.Path)
		}
		names.WriteString(b.Path + "\x00")
		blobs = append(blobs, diff.Blob{Path: b.Path}) // deleted, unless it is listed below
	}
	var settings []string
	if len(files) > packOver { // so many entries may not fit on a command line
		asArguments = nil
		if _, err := run(strings.Join(entries, ""), "update-index", "-z", "--index-info"); err != nil {
			return nil, err
		}
		if s.sharesPacks(ctx) { // git streams the files that it takes for big into one pack
			settings = []string{"-c", "core.bigFileThreshold=1", "-c", "pack.compression=0"}
		}
	}
	update := []string{"update-index", "--add", "--remove", "--replace"}
	add := slices.Concat(settings, update, asArguments, []string{"-z", "--stdin"})
	if _, err := run(names.String(), add...); err != nil {
		return nil, fmt.Errorf("read the working tree: %w", err)
	}
	out, err := run("", "ls-files", "--stage", "-z")
	for _, record := range records(out) {
		info, path, _ := strings.Cut(record, "\t")
		f := strings.Fields(info)
		blobs = append(blobs, diff.Blob{Path: path, Mode: f[0], ID: f[1]})
	}
	return blobs, err
}

// sharesPacks reports whether git puts the big files of one update-index into one pack. Before 2.37, each gets its own.
func (r *Repo) sharesPacks(ctx context.Context) bool {
	var major, minor int
	out, _ := r.Output(ctx, "version") // an unknown version gets loose objects
	_, _ = fmt.Sscanf(out, "git version %d.%d", &major, &minor)
	return major > 2 || minor >= 37
}

// Staged takes a snapshot of the index.
func (s *Store) Staged(ctx context.Context) (Snapshot, error) {
	head, err := s.Head(ctx)
	if err != nil {
		return Snapshot{}, err
	}
	out, err := s.Output(ctx, "diff-index", "--cached", "--raw", "-z", "--no-abbrev", "--no-renames",
		"--ita-invisible-in-index", "--ignore-submodules=none", head, "--")
	if err != nil {
		return Snapshot{}, err
	}
	staged := parseRaw(out)
	for _, f := range staged {
		if f.Status == unmerged {
			return Snapshot{}, fmt.Errorf("%q has an unresolved conflict; "+
				"resolve it and `git add` it, or review without --staged", f.Path)
		}
	}
	tree, err := s.Edit(ctx, head, newSides(staged))
	return Snapshot{Head: head, Tree: tree}, err
}
