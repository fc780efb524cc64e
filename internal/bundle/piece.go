package bundle

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"gainsay/internal/change"
	"gainsay/internal/config"
	"gainsay/internal/diff"
	"gainsay/internal/outline"
	"gainsay/internal/prompt"
	"gainsay/internal/text"
)

// Detail says how much of a changed file is shown.
type Detail struct {
	// WholeLines is the length of the longest file that is shown whole.
	WholeLines int
	// Functions shows each hunk in its function, where the file is not shown whole.
	Functions bool
	// Outline adds the names of what is then left out.
	Outline bool
}

// Details lists the ways to show changed files under a contextScope, fullest first.
func Details(scope string) []Detail {
	if scope == config.ContextDiff {
		return []Detail{{}}
	}
	whole := Detail{WholeLines: 400, Functions: true, Outline: true}
	if scope == config.ContextFiles { // with no related code, the files have to say more
		whole.WholeLines = 1000
	}
	return []Detail{whole, {Functions: true}, {}}
}

// piece is a changed file, or some hunks of a huge one, ready to send.
type piece struct {
	file *File
	text string
	// lines are the indexes of the new file's lines that text shows.
	lines []diff.Span
}

// key identifies what a reviewer saw in a piece.
func (p piece) key() string {
	sum := sha256.Sum256([]byte(p.text))
	return hex.EncodeToString(sum[:8])
}

func (f *File) spans(d Detail) (spans []diff.Span, whole bool) {
	switch {
	case len(f.Hunks) == 0:
		return nil, true
	case len(f.New) <= d.WholeLines:
		return []diff.Span{{End: len(f.New)}}, true
	}
	spans = f.Around(3)
	for i := 0; d.Functions && i < len(f.Hunks); i++ {
		spans = append(spans, f.Function(f.Hunks[i].New)...)
	}
	spans = diff.Merge(spans, len(f.New))
	return spans, len(spans) == 1 && spans[0].Len() == len(f.New)
}

func (f *File) title() string {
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

// maxOutlineBytes bounds the outline of one file.
const maxOutlineBytes = 1500

// outlineOf names the functions and types that spans do not show.
func (f *File) outlineOf(spans []diff.Span) string {
	var names []string
	for _, sym := range f.Symbols() {
		if (sym.Kind == outline.Func || sym.Kind == outline.Type) && !covers(spans, sym.Head) {
			names = append(names, fmt.Sprintf("%s:%d", text.Line(sym.Name), sym.Head+1))
		}
	}
	if len(names) == 0 {
		return ""
	}
	return "Also in this file:\n> " + text.Clip(strings.Join(names, " "), maxOutlineBytes) + "\n"
}

// covers reports whether sorted, disjoint spans hold the index i.
func covers(spans []diff.Span, i int) bool {
	at, _ := slices.BinarySearchFunc(spans, i+1, func(s diff.Span, end int) int { return cmp.Compare(s.End, end) })
	return at < len(spans) && spans[at].Has(i)
}

// pieces renders a file in as few pieces of room bytes as hold it. Every
// changed line is in exactly one, and a hunk is divided only if it is larger than a piece.
func (f *File) pieces(d Detail, room int) ([]piece, error) {
	spans, whole := f.spans(d)
	var tail string
	if d.Outline && !whole {
		tail = f.outlineOf(spans)
	}
	c := cutter{file: f, room: room - len(f.title()) - len(tail) - 40}
	for _, span := range spans {
		if err := c.add(f.Rows(span)); err != nil {
			return nil, err
		}
	}
	c.cut()
	if len(c.pieces) == 0 {
		c.pieces = []piece{{file: f}}
	}
	for i := range c.pieces {
		title := f.title()
		if len(c.pieces) > 1 {
			title += fmt.Sprintf("; piece %d of %d", i+1, len(c.pieces))
		}
		c.pieces[i].text = title + ")\n" + c.pieces[i].text + tail
	}
	return c.pieces, nil
}

type cutter struct {
	file   *File
	room   int
	pieces []piece

	text    strings.Builder
	lines   []diff.Span
	changed bool
}

func (c *cutter) add(rows []diff.Row) error {
	rendered, size := make([]string, len(rows)), 0
	for i, r := range rows {
		rendered[i] = prompt.Row(r)
		size += len(rendered[i])
	}
	if size <= c.room && c.text.Len()+len(prompt.Gap)+size > c.room {
		c.cut()
	}
	if c.text.Len() > 0 {
		c.text.WriteString(prompt.Gap)
	}
	for i, r := range rows {
		if len(rendered[i]) > c.room {
			return &change.TooLargeError{Files: []change.Sized{{Path: c.file.Path, Bytes: int64(size)}},
				Limit: fmt.Sprintf("a line of %d bytes does not fit in one request, which has room for %d (maxPromptBytes, or the model's window)", len(r.Text), max(c.room, 0))}
		}
		if c.text.Len()+len(rendered[i]) > c.room {
			c.cut()
		}
		c.text.WriteString(rendered[i])
		c.changed = c.changed || r.Mark != " "
		if last := len(c.lines) - 1; r.Mark != "-" && last >= 0 && c.lines[last].End == r.Number-1 {
			c.lines[last].End++
		} else if r.Mark != "-" {
			c.lines = append(c.lines, diff.Span{Start: r.Number - 1, End: r.Number})
		}
	}
	return nil
}

// cut ends the current piece. One with no changed line is not worth a request.
func (c *cutter) cut() {
	if c.changed {
		c.pieces = append(c.pieces, piece{c.file, c.text.String(), c.lines})
	}
	c.text.Reset()
	c.lines, c.changed = nil, false
}
