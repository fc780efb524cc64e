package change

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"

	"gainsay/internal/code/diff"
	"gainsay/internal/code/git"
	"gainsay/internal/code/secret"
	"gainsay/internal/text"
)

// maxTotalBytes bounds the text, old and new, that one change holds in memory.
const maxTotalBytes = 256 << 20

type loader struct {
	*Change
	opts  Options
	store *git.Store
	// tracked are those of topFolders that the base has.
	tracked []string

	// sizes holds how much each file has grown.
	sizes        []Sized
	total, added int64
	pairs        []git.Pair
	paired       []*diff.File
}

func (l *loader) findTracked(ctx context.Context, files []*diff.File) error {
	if !slices.ContainsFunc(files, func(f *diff.File) bool {
		_, now := folderKind(f.Path, nil)
		_, before := folderKind(f.OldPath, nil)
		return now != "" || before != ""
	}) {
		return nil
	}
	found, err := l.store.Tree(l.Base).Lookup(ctx, topFolders)
	for _, b := range found {
		if git.Dir(b) {
			l.tracked = append(l.tracked, b.Path)
		}
	}
	return err
}

func (l *loader) skip(f *diff.File, reason string) {
	l.Skipped = append(l.Skipped, diff.Skipped{File: f.Path, Reason: reason})
}

func (l *loader) kept(path string) bool { return l.opts.Keep != nil && l.opts.Keep(path) }

func (l *loader) byPlace(path string) string {
	if l.kept(path) {
		return ""
	}
	reason, _ := l.opts.byPlace(path, l.tracked)
	return reason
}

// sift leaves out files by their paths. A rename across that line counts as a deletion and an addition.
func (l *loader) sift(files []*diff.File) (kept []*diff.File) {
	secrets := map[string]bool{}
	for _, f := range files {
		if f.OldID != "" && secret.IsFile(f.OldPath) && f.OldID != l.store.EmptyBlob() {
			secrets[f.OldID] = true
		}
	}
	for _, f := range files {
		reason := l.byPlace(f.Path)
		if reason == "" && secrets[f.NewID] { // git sees no rename in a move onto another file, or in a second copy
			reason = reasonSecret
		}
		if f.Status == diff.Renamed {
			switch before := l.byPlace(f.OldPath); {
			case before == reasonSecret && reason == "": // a new name makes it no less secret
				reason = reasonSecret
			case before != "" && reason == "":
				f = &diff.File{Path: f.Path, OldPath: f.Path, Status: diff.Added, NewMode: f.NewMode, NewID: f.NewID}
			case before == "" && reason != "":
				gone := &diff.File{Path: f.OldPath, OldPath: f.OldPath, Status: diff.Deleted, OldMode: f.OldMode}
				if reason == reasonSecret || strings.HasPrefix(reason, reasonExcluded) { // its old lines are those of a private file
					gone.Note, l.Files = "moved to a path that may not be sent", append(l.Files, gone)
				} else {
					gone.OldID, kept = f.OldID, append(kept, gone)
				}
			}
		}
		if reason == "" {
			kept = append(kept, f)
			continue
		}
		l.skip(f, reason)
		if reason == reasonSecret && f.Status != diff.Deleted {
			l.Secrets = append(l.Secrets, diff.Blob{Path: f.Path, ID: f.NewID, Mode: f.NewMode})
		}
	}
	return kept
}

// side is the old or new version of a file.
type side struct {
	file *diff.File
	id   string
	old  bool
}

// sides lists the blobs of files, each file's old one first.
func sides(files []*diff.File) (all []side, ids []string) {
	for _, f := range files {
		if f.OldID != "" && f.OldMode != diff.ModeSubmodule {
			all, ids = append(all, side{f, f.OldID, true}), append(ids, f.OldID)
		}
		if f.NewID != "" && f.NewMode != diff.ModeSubmodule {
			all, ids = append(all, side{f, f.NewID, false}), append(ids, f.NewID)
		}
	}
	return all, ids
}

// read loads the lines of files, and leaves out those whose content says so.
func (l *loader) read(ctx context.Context, files []*diff.File) error {
	files, err := l.dropOversized(ctx, files)
	if err != nil {
		return err
	}
	for _, f := range files {
		if f.OldMode == diff.ModeSubmodule || f.NewMode == diff.ModeSubmodule {
			l.takeSubmodule(f)
		}
	}
	all, ids := sides(files)
	var old version
	err = l.store.Read(ctx, ids, func(i int, data []byte) error {
		s := all[i]
		v := version{id: s.id, text: text.Decode(data)}
		v.recoded = !bytes.Equal(v.text, data)
		before, after := old, v
		if s.old {
			before, after = v, version{}
		}
		if old = (version{}); s.old && i+1 < len(all) && all[i+1].file == s.file {
			old = v
			return nil
		}
		return l.take(s.file, before, after)
	})
	if err != nil {
		return err
	}
	hunks, err := l.store.Hunks(ctx, l.pairs)
	for i := range hunks {
		l.paired[i].Hunks = hunks[i]
	}
	return err
}

func (l *loader) dropOversized(ctx context.Context, files []*diff.File) ([]*diff.File, error) {
	all, ids := sides(files)
	if err := l.store.Download(ctx, ids); err != nil {
		return nil, err
	}
	sizes, err := l.store.Sizes(ctx, ids)
	if err != nil {
		return nil, err
	}
	dropped := map[*diff.File]bool{}
	for i, s := range all {
		switch {
		case sizes[i] <= MaxFileBytes:
			if !s.old && i > 0 && all[i-1].file == s.file {
				l.sizes = append(l.sizes, Sized{s.file.Path, max(sizes[i]-sizes[i-1], 0)})
			} else if !s.old {
				l.sizes = append(l.sizes, Sized{s.file.Path, sizes[i]})
			}
		case s.old && s.file.NewID == "":
			dropped[s.file] = true
			l.skip(s.file, "deleted, and too large to show")
		case s.old: // what is there now is read as if it were new
			s.file.OldID, s.file.Note = "", "the old version is too large to show"
		default:
			start, err := l.store.Peek(ctx, s.id, sniffBytes)
			if err != nil {
				return nil, err
			}
			reason, err := l.opts.oversized(s.file.Path, start, sizes[i])
			if err != nil {
				return nil, err
			}
			dropped[s.file] = true
			l.skip(s.file, reason)
		}
	}
	return slices.DeleteFunc(files, func(f *diff.File) bool { return dropped[f] }), nil
}

// version is one side of a file as text. It has no id if that side does not exist.
type version struct {
	id   string
	text []byte
	// recoded is true if the text differs from the blob, which had a byte-order mark.
	recoded bool
}

func (l *loader) takeSubmodule(f *diff.File) {
	f.Note = fmt.Sprintf("submodule, from commit %q to %q", text.Short(f.OldID), text.Short(f.NewID))
	if all, _ := sides([]*diff.File{f}); len(all) == 0 {
		l.Files = append(l.Files, f)
	}
}

func (l *loader) take(f *diff.File, before, after version) error {
	if reason := l.byContent(f, before, after); reason != "" {
		if reason == reasonBinary && len(before.text) > 0 && !binary(f.OldPath, before.text) { // its text is lost, which is a change to review
			f.Note, l.Files = "it was text, and is now binary", append(l.Files, f)
		}
		l.skip(f, reason)
		return nil
	}
	if binary(f.OldPath, before.text) {
		before, f.Note = version{}, "it was binary"
	}
	l.Files = append(l.Files, f)
	l.total += int64(len(before.text) + len(after.text))
	l.added += int64(max(len(after.text)-len(before.text), 0))
	switch {
	case l.total > maxTotalBytes:
		return &TooLargeError{fmt.Sprintf("its files hold more than the limit of %d MiB", maxTotalBytes>>20), l.sizes}
	case l.opts.MaxAdded > 0 && l.added > l.opts.MaxAdded:
		return &TooLargeError{"its new text alone needs more calls than maxCalls allows", l.sizes}
	}
	f.Old, f.New = text.Lines(string(before.text)), text.Lines(string(after.text))
	switch {
	case l.opts.NoHunks || before.id == after.id || len(f.Old)+len(f.New) == 0:
	case len(f.Old) == 0 || len(f.New) == 0:
		f.Hunks = []diff.Hunk{{Old: diff.Span{End: len(f.Old)}, New: diff.Span{End: len(f.New)}}}
	default:
		return l.pair(f, before, after)
	}
	return nil
}

// byContent returns why f is left out for what it holds, or "".
func (l *loader) byContent(f *diff.File, before, after version) string {
	now := after
	if after.id == "" {
		now = before
	}
	if binary(f.Path, now.text) {
		return reasonBinary
	}
	if _, forced := l.opts.byName(f.Path); forced || l.kept(f.Path) || l.opts.Gated && (before.id == "" || machineMade(f.OldPath, before.text) == "") {
		return ""
	}
	return machineMade(f.Path, now.text)
}

// pair queues a file for diffing, and notes what its lines will not show.
func (l *loader) pair(f *diff.File, before, after version) (err error) {
	crlf := []byte("\r\n")
	switch was, is := bytes.Contains(before.text, crlf), bytes.Contains(after.text, crlf); {
	case is && !was:
		f.Note = "it now has CRLF line endings"
	case was && !is:
		f.Note = "it now has LF line endings"
	case before.recoded != after.recoded:
		f.Note = "its byte-order mark changed"
	}
	for _, v := range []*version{&before, &after} {
		if v.recoded && err == nil {
			v.id, err = l.store.PutBlob(v.text)
		}
	}
	l.pairs, l.paired = append(l.pairs, git.Pair{Old: before.id, New: after.id}), append(l.paired, f)
	return err
}
