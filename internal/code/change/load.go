package change

import (
	"bytes"
	"context"
	"fmt"
	"slices"

	"gainsay/internal/code/diff"
	"gainsay/internal/code/git"
	"gainsay/internal/text"
)

// maxTotalBytes bounds the text, old and new, of a change's reviewable files, and again of the others.
const maxTotalBytes = 256 << 20

type loader struct {
	*Change
	opts  Options
	store *git.Store
	// tracked are those of topFolders that the base has.
	tracked []string
	// secretText holds the lines of each secret file that the change touches.
	secretText []map[string]bool
	// secretIDs are the blobs of those files. They tell an exact copy, whatever its lines look like.
	secretIDs []string

	// sizes holds the size of each blob.
	sizes                     map[string]int64
	total, added, unsentBytes int64
	// growth holds how much readable text each file so far has gained.
	growth []Sized
	pairs  []git.Pair
	paired []*diff.File
}

// version is one side of a file as text. It has no id if that side does not exist.
type version struct {
	id   string
	text []byte
	// recoded is true if the text differs from the blob, as it does without a byte-order mark.
	recoded bool
}

// side is the old or new version of a file.
type side struct {
	file *diff.File
	old  bool
}

// sides lists the blobs of files, each file's old one first.
func sides(files ...*diff.File) (all []side, ids []string) {
	for _, f := range files {
		if f.OldID != "" && f.OldMode != diff.ModeSubmodule {
			all, ids = append(all, side{f, true}), append(ids, f.OldID)
		}
		if f.NewID != "" && f.NewMode != diff.ModeSubmodule {
			all, ids = append(all, side{f, false}), append(ids, f.NewID)
		}
	}
	return all, ids
}

// load fills in the change from the files that differ.
func (l *loader) load(ctx context.Context, files []*diff.File) error {
	if err := l.findTracked(ctx, files); err != nil {
		return err
	}
	if err := l.findSecretText(ctx, files); err != nil {
		return err
	}
	reviewed, unsent := l.sift(l.narrow(ctx, files))
	if l.opts.NoHunks {
		unsent = nil
	}
	if err := l.measure(ctx, slices.Concat(reviewed, unsent)); err != nil {
		return err
	}
	if err := l.readReviewed(ctx, reviewed); err != nil {
		return err
	}
	unsent = slices.DeleteFunc(unsent, func(f *diff.File) bool { return l.huge(f.OldID) || l.huge(f.NewID) })
	return l.each(ctx, unsent, func(f *diff.File, before, after version) error {
		l.keepForRules(f, gained(f, before.text, after.text, nil))
		return nil
	})
}

func (l *loader) measure(ctx context.Context, files []*diff.File) error {
	_, ids := sides(files...)
	if err := l.store.Download(ctx, ids); err != nil {
		return err
	}
	sizes, err := l.store.Sizes(ctx, ids)
	l.sizes = map[string]int64{}
	for i, size := range sizes {
		l.sizes[ids[i]] = size
	}
	return err
}

func (l *loader) huge(id string) bool { return l.sizes[id] > MaxFileBytes }

// each calls visit with both versions of every file that has a blob.
func (l *loader) each(ctx context.Context, files []*diff.File, visit func(f *diff.File, before, after version) error) error {
	all, ids := sides(files...)
	var before version
	return l.store.Read(ctx, ids, func(i int, data []byte) error {
		f := all[i].file
		v := version{id: ids[i], text: text.Decode(data)}
		v.recoded = !bytes.Equal(v.text, data)
		switch {
		case !all[i].old:
			defer func() { before = version{} }()
			return visit(f, before, v)
		case i+1 < len(all) && all[i+1].file == f:
			before = v
			return nil
		}
		return visit(f, v, version{})
	})
}

// readReviewed loads the lines of files, and leaves out those whose content says so.
func (l *loader) readReviewed(ctx context.Context, files []*diff.File) error {
	var toRead []*diff.File
	for _, f := range files {
		fits, err := l.checkSize(ctx, f)
		if err != nil {
			return err
		}
		if fits {
			l.noteSubmodule(f)
			toRead = append(toRead, f)
		}
	}
	err := l.each(ctx, toRead, func(f *diff.File, before, after version) error {
		if err := l.take(f, before, after); err != nil {
			return err
		}
		return l.checkTotals(toRead)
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

// checkSize leaves out or refuses a file that is past MaxFileBytes.
func (l *loader) checkSize(ctx context.Context, f *diff.File) (fits bool, err error) {
	switch {
	case l.huge(f.NewID):
		return false, l.skipHuge(ctx, f)
	case l.huge(f.OldID) && f.NewID == "":
		l.skip(f, "deleted, and too large to show")
		return false, nil
	case l.huge(f.OldID): // what is there now is read as if it were new
		f.OldID, f.Note = "", "the old version is too large to show"
	}
	return true, nil
}

func (l *loader) skipHuge(ctx context.Context, f *diff.File) error {
	var before, after []byte
	all, ids := sides(f)
	for i, id := range ids {
		start, err := l.store.Peek(ctx, id, int(min(sniffBytes, l.sizes[id])))
		if err != nil {
			return err
		}
		if all[i].old {
			before = text.Decode(start)
		} else {
			after = start
		}
	}
	reason, err := l.opts.oversized(f.Path, after, l.sizes[f.NewID])
	if err == nil {
		l.skipContent(f, reason, before)
	}
	return err
}

// skipContent leaves a file out for what it now holds. To lose its text that way is a change to review.
func (l *loader) skipContent(f *diff.File, reason string, before []byte) {
	wasText := len(before) > 0 && opaque(f.OldPath, before) == ""
	if wasText && (reason == reasonBinary || reason == reasonLFS) {
		f.Note = "it was text, and is now " + reason
		l.Files = append(l.Files, f)
	}
	l.skip(f, reason)
}

func (l *loader) noteSubmodule(f *diff.File) {
	if f.OldMode != diff.ModeSubmodule && f.NewMode != diff.ModeSubmodule {
		return
	}
	f.Note = fmt.Sprintf("submodule, from commit %q to %q", text.Short(f.OldID), text.Short(f.NewID))
	if all, _ := sides(f); len(all) == 0 {
		l.Files = append(l.Files, f)
	}
}

// take adds a file to those that are reviewed, or to those that are left out.
func (l *loader) take(f *diff.File, before, after version) error {
	becomesCopy := after.id != before.id && slices.Contains(l.secretIDs, after.id)
	if becomesCopy || l.gainsSecretText(before.text, after.text) {
		l.skip(f, reasonSecret)
		return nil
	}
	if reason := l.byContent(f, before, after); reason != "" {
		l.skipContent(f, reason, before.text)
		if !l.opts.NoHunks {
			l.keepForRules(f, gained(f, before.text, after.text, nil))
		}
		return nil
	}
	if reason := opaque(f.OldPath, before.text); reason != "" {
		before, f.Note = version{}, "it was "+reason
	}
	if !l.withholdData(f, &before, &after) {
		return nil
	}
	l.Files = append(l.Files, f)
	grown := int64(max(len(after.text)-len(before.text), 0))
	l.total += int64(len(before.text) + len(after.text))
	l.added += grown
	l.growth = append(l.growth, Sized{f.Path, grown})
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

// withholdData cuts both versions down to what is Readable, and names the file
// if that hides part of the edit. It reports whether anything is left to review.
func (l *loader) withholdData(f *diff.File, before, after *version) bool {
	was, is := Readable(f.OldPath, before.text), Readable(f.Path, after.text)
	oldCut, newCut := !bytes.Equal(was, before.text), !bytes.Equal(is, after.text)
	if !oldCut && !newCut || slices.Contains(l.opts.Settings, f.Path) {
		return true
	}
	reason := reasonHugeLine
	if isNotebook(f.Path) {
		reason, f.Note = reasonNotebook, "a notebook, shown as the source of its cells"
	}
	hidden := gained(f, before.text, after.text, shownIn(text.Lines(string(is))))
	if !l.opts.NoHunks {
		l.keepForRules(f, hidden)
	}
	onlyHidden := bytes.Equal(was, is) && f.Status == diff.Modified && f.OldMode == f.NewMode
	if hidden != nil || onlyHidden {
		l.skip(f, reason)
	}
	before.text, before.recoded = was, true
	after.text, after.recoded = is, true
	return !onlyHidden
}

// gained returns a copy of f whose hunks are the lines that it did not have
// before, but for those that are shown. It returns nil if there are none.
func gained(f *diff.File, before, after []byte, shown func(line string) bool) *diff.File {
	if opaque(f.Path, after) != "" {
		return nil
	}
	g := *f
	g.Old, g.New = text.Lines(string(before)), text.Lines(string(after))
	had := map[string]int{}
	for _, line := range g.Old {
		had[line]++
	}
	for i, line := range g.New {
		had[line]--
		switch last := len(g.Hunks) - 1; {
		case had[line] >= 0 || shown != nil && shown(line):
		case last >= 0 && g.Hunks[last].New.End == i:
			g.Hunks[last].New.End++
		default:
			g.Hunks = append(g.Hunks, diff.Hunk{New: diff.Span{Start: i, End: i + 1}})
		}
	}
	if len(g.Hunks) == 0 {
		return nil
	}
	return &g
}

// keepForRules adds what gained returned for f to Unsent, while there is room.
func (l *loader) keepForRules(f, lines *diff.File) {
	if size := l.sizes[f.OldID] + l.sizes[f.NewID]; lines != nil && l.unsentBytes+size <= maxTotalBytes {
		l.Unsent = append(l.Unsent, lines)
		l.unsentBytes += size
	}
}

// checkTotals refuses a change that has passed a limit, and names those of files that weigh most toward that limit.
func (l *loader) checkTotals(files []*diff.File) error {
	if l.opts.MaxAdded > 0 && l.added > l.opts.MaxAdded {
		sizes := l.growth
		for _, f := range l.notLeftOut(files) {
			if f.Old == nil && f.New == nil { // it is yet to be read
				sizes = append(sizes, Sized{f.Path, max(l.sizes[f.NewID]-l.sizes[f.OldID], 0)})
			}
		}
		return &TooLargeError{"its new text alone needs more calls than maxCalls allows", sizes}
	}
	if l.total > maxTotalBytes {
		var sizes []Sized
		for _, f := range l.notLeftOut(files) {
			sizes = append(sizes, Sized{f.Path, max(l.sizes[f.OldID], l.sizes[f.NewID])})
		}
		return &TooLargeError{fmt.Sprintf("its files hold more than the limit of %d MiB", maxTotalBytes>>20), sizes}
	}
	return nil
}

// notLeftOut returns those of files that are reviewed, or yet to be read.
func (l *loader) notLeftOut(files []*diff.File) []*diff.File {
	skipped := map[string]bool{}
	for _, s := range l.Skipped {
		skipped[s.File] = true
	}
	return slices.DeleteFunc(slices.Clone(files), func(f *diff.File) bool { return skipped[f.Path] && f.New == nil })
}

// byContent returns why f is left out for what it holds, or "".
func (l *loader) byContent(f *diff.File, before, after version) string {
	now := after
	if after.id == "" {
		now = before
	}
	if reason := opaque(f.Path, now.text); reason != "" {
		return reason
	}
	_, forced := l.opts.byName(f.Path)
	newMark := before.id == "" || machineMade(f.OldPath, before.text) == ""
	if forced || l.kept(f.Path) || l.opts.Gated && newMark {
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
	l.pairs = append(l.pairs, git.Pair{Old: before.id, New: after.id})
	l.paired = append(l.paired, f)
	return err
}
