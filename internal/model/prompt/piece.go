package prompt

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"gainsay/internal/code/change"
	"gainsay/internal/code/diff"
	"gainsay/internal/code/related"
	"gainsay/internal/code/snapshot"
	"gainsay/internal/config"
	"gainsay/internal/text"
)

// Detail says how much of a changed file is shown.
type Detail struct {
	// Whole picks the files that are shown whole. It may be nil.
	Whole func(*snapshot.File) bool
	// Functions shows each hunk in its function, where the file is not shown whole.
	Functions bool
	// Outline adds the names of what is then left out.
	Outline bool
}

const (
	// maxWholeLines is the length of the longest file that the context "files" shows whole.
	maxWholeLines = 1000
	// maxOutlined is the most files that a change may have and still get outlines.
	maxOutlined = 20
)

// Details lists the ways to show the changed files under a contextScope, fullest first.
func Details(s *snapshot.Reader, scope string) []Detail {
	fullest := Detail{Whole: func(f *snapshot.File) bool { return len(f.New) <= maxWholeLines }, Functions: true, Outline: true}
	switch scope {
	case config.ContextDiff:
		return []Detail{{}}
	case config.ContextRepo:
		whole := related.Whole(s.Change.Files)
		fullest.Whole, fullest.Outline = func(f *snapshot.File) bool { return whole[f.Path] }, len(s.Files) <= maxOutlined
	}
	return []Detail{fullest, {Functions: true}, {}}
}

// piece is a changed file, or some hunks of a huge one, ready to send.
type piece struct {
	file *snapshot.File
	text string
	// lines are the indexes of the new file's lines that text shows.
	lines []diff.Span
}

// key identifies what a reviewer saw in a piece.
func (p piece) key() string {
	sum := sha256.Sum256([]byte(p.text))
	return hex.EncodeToString(sum[:8])
}

func spansOf(f *snapshot.File, d Detail) (spans []diff.Span, whole bool) {
	switch {
	case len(f.Hunks) == 0:
		return nil, true
	case d.Whole != nil && d.Whole(f):
		return []diff.Span{{Start: pastLicence(f), End: len(f.New)}}, true
	}
	spans = f.Around(3)
	for i := 0; d.Functions && i < len(f.Hunks); i++ {
		spans = append(spans, f.Function(f.Hunks[i].New)...)
	}
	spans = diff.Merge(spans, len(f.New))
	return spans, len(spans) == 1 && spans[0].Len() == len(f.New)
}

func titleOf(f *snapshot.File) string {
	notes := []string{string(f.Status)}
	if f.Status == diff.Renamed {
		notes[0] = "renamed from " + text.Path(f.OldPath)
	}
	switch {
	case f.NewMode == diff.ModeSymlink:
		notes = append(notes, "a symlink, shown as its target's name")
	case f.Status == diff.Added && f.NewMode == diff.ModeExecutable:
		notes = append(notes, "executable")
	case f.OldMode != "" && f.NewMode != "" && f.OldMode != f.NewMode:
		notes = append(notes, "mode "+f.OldMode+" to "+f.NewMode)
	}
	if f.Note != "" {
		notes = append(notes, f.Note)
	}
	return "## " + text.Path(f.Path) + " (" + strings.Join(notes, "; ")
}

// covers reports whether sorted, disjoint spans hold the index i.
func covers(spans []diff.Span, i int) bool {
	at, _ := slices.BinarySearchFunc(spans, i+1, func(s diff.Span, end int) int { return cmp.Compare(s.End, end) })
	return at < len(spans) && spans[at].Has(i)
}

// piecesOf renders a file. One that takes most of a request is cut into pieces,
// between hunks where it can be, so that every changed line is in exactly one.
// The cuts depend on the request's limit and not on the room left in it, so a
// retry makes the same ones.
func piecesOf(f *snapshot.File, d Detail, limit, room int) ([]piece, error) {
	spans, whole := spansOf(f, d)
	var tail string
	if d.Outline && !whole {
		tail = outlineOf(f, spans)
	}
	if len(tail) > room/4 {
		tail = ""
	}
	room -= len(titleOf(f)) + len(tail) + 40
	blocks, size := make([]block, len(spans)), 0
	for i, span := range spans {
		blocks[i] = render(f.Rows(span))
		size += blocks[i].size + len(Gap)
		if blocks[i].longest > room {
			return nil, &change.TooLargeError{Files: []change.Sized{{Path: f.Path, Bytes: int64(size)}}, Limit: fmt.Sprintf(
				"a line of %d bytes does not fit in one request, which has room for %d (maxPromptBytes, or the model's window)", blocks[i].longest, max(room, 0))}
		}
	}
	c := cutter{file: f, size: size}
	if size > min(room, limit/2) {
		c.size = min(room, limit/8)
	}
	for _, b := range blocks {
		c.add(b)
	}
	if c.cut(); len(c.pieces) == 0 {
		c.pieces = []piece{{file: f}}
	}
	if n := len(spans); n > 0 && spans[n-1].End < len(f.New) {
		c.pieces[len(c.pieces)-1].text += Gap
	}
	c.pieces[0].text += tail
	for i := range c.pieces {
		title := titleOf(f)
		if len(c.pieces) > 1 {
			title += fmt.Sprintf("; piece %d of %d", i+1, len(c.pieces))
		}
		c.pieces[i].text = title + ")\n" + c.pieces[i].text
	}
	return c.pieces, nil
}

// block is adjacent rows, with each as a prompt shows it.
type block struct {
	rows          []diff.Row
	rendered      []string
	size, longest int
}

func render(rows []diff.Row) block {
	b := block{rows: rows, rendered: make([]string, len(rows))}
	for i, r := range rows {
		b.rendered[i] = Row(r)
		b.size, b.longest = b.size+len(b.rendered[i]), max(b.longest, len(b.rendered[i]))
	}
	return b
}

// cutter fills pieces of at most size bytes, or of one longer line.
type cutter struct {
	file   *snapshot.File
	size   int
	pieces []piece

	text    strings.Builder
	lines   []diff.Span
	changed bool
}

func (c *cutter) add(b block) {
	if b.size <= c.size && c.text.Len()+len(Gap)+b.size > c.size {
		c.cut()
	}
	if c.text.Len() > 0 {
		c.text.WriteString(Gap)
	}
	for i, r := range b.rows {
		if c.text.Len()+len(b.rendered[i]) > c.size {
			c.cut()
		}
		c.text.WriteString(b.rendered[i])
		c.changed = c.changed || r.Mark != " "
		if last := len(c.lines) - 1; r.Mark != "-" && last >= 0 && c.lines[last].End == r.Number-1 {
			c.lines[last].End++
		} else if r.Mark != "-" {
			c.lines = append(c.lines, diff.Span{Start: r.Number - 1, End: r.Number})
		}
	}
}

// cut ends the current piece. One with no changed line is not worth sending.
func (c *cutter) cut() {
	if c.changed {
		c.pieces = append(c.pieces, piece{c.file, c.text.String(), c.lines})
	}
	c.text.Reset()
	c.lines, c.changed = nil, false
}
