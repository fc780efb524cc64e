package prompt

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"gainsay/internal/code/diff"
	"gainsay/internal/code/related"
	"gainsay/internal/code/snapshot"
)

// Part is the material of one conversation. Its first request shows no line twice.
type Part struct {
	// Keys identify the pieces of the change that it holds.
	Keys []string
	// Items are the ids of its items.
	Items []string

	source *snapshot.Reader
	w      Writer
	room   int
	shown  map[string][]diff.Span
}

func newPart(s *snapshot.Reader, room int) *Part {
	return &Part{source: s, room: room, shown: map[string][]diff.Span{}}
}

// Empty returns a part for a change with no files, which can still serve what a reviewer asks for.
func Empty(s *snapshot.Reader, room int) *Part {
	p := newPart(s, room)
	p.w.Heading("No reviewable file has changed")
	return p
}

// Nothing is Empty with no snapshot behind it, so it serves no code either.
func Nothing(room int) *Part { return Empty(nil, room) }

// Text returns the material so far.
func (p *Part) Text() string { return p.w.String() }

// Spare returns the room that is left for what the reviewer asks for.
func (p *Part) Spare() int { return p.room - p.w.Len() }

// Shows reports whether the part holds the line at index i of a file.
func (p *Part) Shows(path string, i int) bool { return diff.Covers(p.shown[path], i) }

func (p *Part) write(plan Plan, units []unit) {
	var pieces []*piece
	var items []unit
	for _, u := range units {
		if u.item != nil {
			items = append(items, u)
		} else {
			pieces = append(pieces, u.piece)
		}
	}
	p.writePieces(plan.Heading, pieces)

	// What is asked comes last, but has first call on the room.
	var asked Writer
	var code []related.Excerpt
	for i, u := range items {
		if i == 0 {
			asked.WriteString(plan.ItemsHeading)
		}
		asked.WriteString(u.item.Text)
		p.Items = append(p.Items, u.item.ID)
		code = append(code, related.Excerpt{Path: u.path, Spans: u.spans})
	}
	limit := plan.firstRoom() - asked.Len()
	heading := "The code that is asked about, as it is now"
	if plan.Marked {
		heading += ", marked against the base of the whole change"
	}
	p.writeExcerpts(heading, code, plan.Marked, limit)
	heading = "Related code, for context. It was found by name, so it may be unrelated"
	p.writeExcerpts(heading, p.related(plan, units), false, limit)
	p.w.WriteString(asked.String())
}

// writePieces writes source before tests, and tells of each repeated edit once.
func (p *Part) writePieces(heading string, pieces []*piece) {
	slices.SortStableFunc(pieces, func(a, b *piece) int { return cmp.Compare(rankOf(a.file.Path), rankOf(b.file.Path)) })
	var w Writer
	var edits []string
	for _, piece := range pieces {
		w.WriteString(piece.text)
		p.Keys = append(p.Keys, piece.key())
		p.note(piece.file, piece.lines)
		for _, edit := range piece.edits {
			if !slices.Contains(edits, edit) {
				edits = append(edits, edit)
			}
		}
	}
	p.section(heading, &w)
	w.WriteString(strings.Join(edits, ""))
	p.section("Repeated edits. After the first of each, only the new lines are shown", &w)
}

// related returns the excerpts that serve some units: all those of a changed
// file, or for a plan with no files, only those that its items concern.
func (p *Part) related(plan Plan, units []unit) []related.Excerpt {
	paths, names := map[string]bool{}, map[string]bool{}
	for _, u := range units {
		if u.piece != nil {
			paths[u.path] = true
		} else if len(plan.Files) == 0 {
			p.addNames(names, u.item)
		}
	}
	return slices.DeleteFunc(slices.Clone(plan.Excerpts), func(e related.Excerpt) bool { return !paths[e.For] && !names[e.Name] })
}

// addNames adds the words of an item, and the name of the definition that it lies in.
func (p *Part) addNames(names map[string]bool, item *Item) {
	for word := range strings.FieldsFuncSeq(item.Text, endsName) {
		names[word] = true
	}
	if f := p.source.File(item.Path); f != nil {
		if holder, ok := f.Enclosing(item.Line - 1); ok {
			names[holder.Name] = true
		}
	}
}

func endsName(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' && r != '$'
}

// section moves what w holds, if anything, into the part under a heading.
func (p *Part) section(heading string, w *Writer) {
	if w.Len() > 0 {
		p.w.Heading("%s", heading)
		p.w.WriteString(w.String())
		w.Reset()
	}
}

func (p *Part) note(f *snapshot.File, spans []diff.Span) {
	p.shown[f.Path] = diff.Merge(slices.Concat(p.shown[f.Path], spans), len(f.New))
}

// writeExcerpts writes a section with the lines of excerpts that the part does
// not yet show, for as long as the part stays within limit.
func (p *Part) writeExcerpts(heading string, excerpts []related.Excerpt, marked bool, limit int) {
	var w Writer
	for _, l := range p.listings(excerpts, p.shown) {
		l.marked = marked
		written, _ := l.write(&w, limit-p.w.Len()-len(heading)-len("\n# \n"))
		p.note(l.file, written)
	}
	p.section(heading, &w)
}
