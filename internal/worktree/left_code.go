package worktree

import (
	"context"
	"slices"

	"gainsay/internal/code/change"
	"gainsay/internal/code/diff"
	"gainsay/internal/code/git"
	"gainsay/internal/code/snapshot"
	"gainsay/internal/finding/match"
	"gainsay/internal/ledger/memory"
	"gainsay/internal/text"
)

// stillThere returns the blockers whose code is in tree, or whose file is as it was reviewed.
func stillThere(ctx context.Context, tree *git.Tree, left []memory.Left) (there []memory.Left, err error) {
	files, err := filesOfLeft(ctx, tree, left)
	if err != nil {
		return nil, err
	}
	var blobs []diff.Blob
	for _, path := range pathsOfLeft(left) {
		if file := files[path]; diff.Regular(file.Mode) && !slices.Contains(blobs, file) {
			blobs = append(blobs, file)
		}
	}
	indexes := map[diff.Blob]*match.Index{}
	err = tree.Read(ctx, diff.BlobIDs(blobs), func(i int, data []byte) error {
		path := blobs[i].Path
		lines := text.Lines(string(change.Readable(path, text.Decode(data))))
		indexes[blobs[i]] = match.NewIndex(snapshot.Mask(&diff.File{Path: path, New: lines}))
		return nil
	})
	for _, f := range left {
		isUnedited := func(e memory.Edit) bool { return e.To.ID == files[e.To.Path].ID }
		found := slices.ContainsFunc(f.Edits(), isUnedited)
		if file := files[f.File]; indexes[file] != nil {
			line, stands := lineOf(f, file, indexes[file])
			f.File, f.Line, found = file.Path, line, found || stands
		}
		if found {
			there = append(there, f)
		}
	}
	return there, err
}

// lineOf returns the line of a blocker in its file, and whether what it objects to is still so.
func lineOf(f memory.Left, file diff.Blob, index *match.Index) (line int, stands bool) {
	if !match.QuotesRemovedLines(&f.Finding) {
		now := index.Follow(&f.Finding, nil)
		return now.Line, now.Stands(&f.Finding)
	}
	// The same lines in another place do not make up for those that were removed. A removal at the end is put on the line before.
	span, quoted := index.Exact(f.Quote, f.Line)
	isBack := quoted && (span.Start == f.Line-1 || span.Start == f.Line)
	isUndone := func(e memory.Edit) bool { return e.From.ID == file.ID }
	return f.Line, !isBack && !slices.ContainsFunc(f.Edits(), isUndone)
}

// maxFollowed bounds the commits from which renames are followed, since each costs a comparison.
const maxFollowed = 8

// filesOfLeft returns the files of tree that the blockers are about, by the paths that they had then.
func filesOfLeft(ctx context.Context, tree *git.Tree, left []memory.Left) (map[string]diff.Blob, error) {
	paths := pathsOfLeft(left)
	for _, f := range left {
		for _, edit := range f.Edits() {
			paths = append(paths, edit.To.Path)
		}
	}
	blobs, err := tree.Lookup(ctx, slices.Compact(slices.Sorted(slices.Values(paths))))
	files := map[string]diff.Blob{}
	for _, b := range blobs {
		files[b.Path] = b
	}
	changes := map[string][]*diff.File{}
	for _, f := range slices.Backward(left) {
		if f.File == "" || files[f.File].ID != "" {
			continue
		}
		commit := f.Review.Commit
		if _, compared := changes[commit]; !compared && len(changes) < maxFollowed {
			changes[commit], _ = tree.Compare(ctx, commit, tree.ID) // the commit may be lost to `git gc`
		}
		files[f.File] = renamed(f, changes[commit])
	}
	return files, err
}

// renamed returns what has become of the file of f, if changes have given it another name.
func renamed(f memory.Left, changes []*diff.File) diff.Blob {
	for _, now := range changes {
		isAsReviewed := func(e memory.Edit) bool { return e.To.ID == now.NewID }
		wasUncommitted := now.Status == diff.Added && slices.ContainsFunc(f.Edits(), isAsReviewed)
		if wasUncommitted || now.Status == diff.Renamed && now.OldPath == f.File {
			return diff.Blob{Path: now.Path, Mode: now.NewMode, ID: now.NewID}
		}
	}
	return diff.Blob{}
}
