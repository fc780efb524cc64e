package prompt

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"gainsay/internal/code/change"
	"gainsay/internal/code/diff"
	"gainsay/internal/code/lang"
	"gainsay/internal/code/snapshot"
	"gainsay/internal/config"
	"gainsay/internal/text"
)

// Detail says how much of a changed file is shown.
type Detail struct {
	// WholeUpTo is the number of lines up to which a file is shown whole.
	WholeUpTo int
	// Functions shows each hunk in its function, where the file is not shown whole.
	Functions bool
	// Repeats shows an edit that is made in many places once, and after that only its new lines.
	Repeats bool
}

// maxWholeLines is the length of the longest file that the context "files" shows whole.
const maxWholeLines = 1000

// Details lists the ways to show the changed files under a contextScope, fullest first.
func Details(scope string) []Detail {
	switch scope {
	case config.ContextDiff:
		return []Detail{{}}
	case config.ContextRepo:
		return []Detail{{Functions: true, Repeats: true}, {Repeats: true}}
	}
	return []Detail{{WholeUpTo: maxWholeLines, Functions: true}, {Functions: true}, {}}
}

func (d Detail) spans(f *snapshot.File, repeats snapshot.Repeats) []diff.Span {
	switch {
	case len(f.Hunks) == 0:
		return nil
	case 0 < len(f.New) && len(f.New) <= d.WholeUpTo:
		return []diff.Span{{Start: pastLicence(f), End: len(f.New)}}
	case d.Functions:
		return f.Shown(snapshot.InFunction, repeats)
	}
	return f.Shown(snapshot.InWindow, repeats)
}

// pastLicence returns the index at which a file starts, less an unchanged licence comment.
func pastLicence(f *snapshot.File) int {
	firstChange := f.Hunks[0].New.Start
	end := 0
	for end < firstChange && isComment(f.New[end]) {
		end++
	}
	comment := strings.Join(f.New[:end], "\n")
	isLicence := strings.Contains(comment, "Copyright") || strings.Contains(comment, "License")
	if isLicence && end < firstChange && f.Blank(end) && lang.Of(f.Path).Program() {
		return end + 1
	}
	return 0
}

func isComment(line string) bool {
	line = strings.TrimSpace(line) + " "
	return slices.ContainsFunc([]string{"// ", "/*", "*", "# "}, func(mark string) bool { return strings.HasPrefix(line, mark) })
}

// piece is a changed file, or some hunks of a huge one, ready to send.
type piece struct {
	file *snapshot.File
	text string
	// lines are the indexes of the new file's lines that text shows.
	lines []diff.Span
	// edits tell of the repeated edits whose removed lines text leaves out. A part holds each once.
	edits []string
}

// key identifies what a reviewer saw in a piece.
func (p piece) key() string {
	sum := sha256.Sum256([]byte(p.text + strings.Join(p.edits, "")))
	return hex.EncodeToString(sum[:8])
}

// fold returns a file without the removed lines of its repeated replacements, and the text that stands for them.
func fold(f *snapshot.File, repeats snapshot.Repeats) (folded diff.File, edits []string) {
	folded = *f.File
	folded.Hunks = slices.Clone(f.Hunks)
	told := map[snapshot.Edit]bool{}
	for i, h := range f.Hunks {
		edit, repeated := repeats[snapshot.Place{Path: f.Path, Hunk: h}]
		if !repeated || !h.Replaces() || !told[edit] && len(told) == maxFoldedEdits {
			continue
		}
		folded.Hunks[i].Old.End = h.Old.Start
		if !told[edit] {
			told[edit] = true
			edits = append(edits, "> "+strconv.Quote(edit.Old)+" became "+strconv.Quote(edit.New)+"\n")
		}
	}
	return folded, edits
}

// maxFoldedEdits is how many different edits are folded in one file. With more, the reader could not tell which is where.
const maxFoldedEdits = 4

// titleOf returns a file's heading, without the closing parenthesis.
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

// pieceRoom bounds the pieces of a file.
type pieceRoom struct {
	// limit is the size of a request. Where a file is cut depends on it and not on
	// the room that is left in one, so that a retry makes the same cuts.
	limit int
	// usual is the room for the pieces of one part, and most is what a single long line may take.
	usual, most int
}

// piecesOf renders a file. One that takes most of a part is cut into pieces,
// between hunks where it can be, so that every changed line is in exactly one.
func piecesOf(f *snapshot.File, d Detail, repeats snapshot.Repeats, room pieceRoom) ([]piece, error) {
	spans := d.spans(f, repeats)
	folded, edits := fold(f, repeats)
	title := titleOf(f)
	if len(edits) > 0 {
		title += "; has a repeated edit"
	}
	overhead := len(title) + diff.Size(edits) + len("; piece 1000 of 1000)\n") + 2*len(Gap)
	blocks, size := make([]block, len(spans)), 0
	for i, span := range spans {
		blocks[i] = render(folded.Rows(span))
		size += blocks[i].size + len(Gap)
		if longest := blocks[i].longest; longest > room.most-overhead {
			return nil, lineTooLong(change.Sized{Path: f.Path, Bytes: int64(size)}, longest, room.most-overhead)
		}
	}
	c := cutter{file: f, size: size}
	if size > min(room.usual-overhead, room.limit/2) {
		c.size = min(room.usual-overhead, room.limit/8, PartBytes/5)
	}
	pieces := c.cutAll(blocks)
	if n := len(spans); n > 0 && spans[n-1].End < len(f.New) {
		pieces[len(pieces)-1].text += Gap
	}
	for i := range pieces {
		count := ""
		if len(pieces) > 1 {
			count = fmt.Sprintf("; piece %d of %d", i+1, len(pieces))
		}
		pieces[i].text = title + count + ")\n" + pieces[i].text
		pieces[i].edits = edits
	}
	return pieces, nil
}

func lineTooLong(file change.Sized, length, room int) error {
	const format = "a line of %d bytes does not fit in one request, which has room for %d (maxPromptBytes, or the model's window)"
	return &change.TooLargeError{Files: []change.Sized{file}, Limit: fmt.Sprintf(format, length, max(room, 0))}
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

// cutAll returns at least one piece, which is empty for a file with no changed line.
func (c *cutter) cutAll(blocks []block) []piece {
	for _, b := range blocks {
		c.add(b)
	}
	c.cut()
	if len(c.pieces) == 0 {
		return []piece{{file: c.file}}
	}
	return c.pieces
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
		if r.Mark != "-" {
			c.lines = withLine(c.lines, r.Number-1)
		}
	}
}

// withLine adds the index i to spans that lie before it.
func withLine(spans []diff.Span, i int) []diff.Span {
	if last := len(spans) - 1; last >= 0 && spans[last].End == i {
		spans[last].End++
		return spans
	}
	return append(spans, diff.Span{Start: i, End: i + 1})
}

// cut ends the current piece. One with no changed line is not worth sending.
func (c *cutter) cut() {
	if c.changed {
		c.pieces = append(c.pieces, piece{file: c.file, text: c.text.String(), lines: c.lines})
	}
	c.text.Reset()
	c.lines, c.changed = nil, false
}
