package prompt

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"gainsay/internal/code/change"
	"gainsay/internal/code/diff"
	"gainsay/internal/code/related"
	"gainsay/internal/code/snapshot"
	"gainsay/internal/text"
)

// Item is something to ask about, such as an earlier finding. It goes in the part that has its code.
type Item struct {
	ID   string
	Path string
	// Line counts from 1. It is 0 for an item with no code to show.
	Line int
	// Text is already written with a Writer.
	Text string
}

// Plan says what to send.
type Plan struct {
	// Heading stands above Files.
	Heading string
	Files   []*snapshot.File
	// Details are tried in order, until one needs no more than Prefer parts. The last may need up to MaxParts.
	Details          []Detail
	Prefer, MaxParts int
	// ItemsHeading stands above the Items of a part, with any instructions.
	ItemsHeading string
	Items        []Item
	// Marked shows the code of items with the marks of the whole change.
	Marked   bool
	Excerpts []related.Excerpt
	// Overview lists the files of the whole change even in a part that is alone.
	Overview bool
	// Done reports whether the piece with this key has been reviewed, and is to be left out.
	Done func(key string) bool
	// Limit is the size of a request, and Room how much of it a part may take, with all that is later served for it.
	Limit, Room int
}

// unit is a piece or an item, with the most room that it can take.
type unit struct {
	path  string
	size  int
	piece *piece
	item  *Item
	// code is the size of an item's code, which is shared with the item before it if spans are the same.
	code  int
	spans []diff.Span
}

const minRoom = 2000

// Split divides a plan into parts. It refuses one that needs more than MaxParts.
func Split(s *snapshot.Reader, p Plan) ([]*Part, error) {
	if p.Room < minRoom {
		return nil, &change.TooLargeError{Limit: "the instructions leave no room for code in one request; raise maxPromptBytes, or use a model with a larger window", Files: sizes(s)}
	}
	overview := overviewOf(s, p.Room/5)
	// A tenth is kept for what the reviewer may ask for.
	room := p.Room - p.Room/10 - len(overview) - len(p.Heading) - len(p.ItemsHeading) - 200
	var groups [][]unit
	for i := range max(len(p.Details), 1) {
		var d Detail
		if len(p.Details) > 0 {
			d = p.Details[i]
		}
		units, err := unitsOf(s, p, d, room)
		if err != nil {
			return nil, err
		}
		if groups = pack(units, room); len(groups) <= p.Prefer {
			break
		}
	}
	if len(groups) > p.MaxParts {
		return nil, &change.TooLargeError{Files: sizes(s),
			Limit: fmt.Sprintf("it needs %d calls for one reviewer, and maxCalls allows %d", len(groups), p.MaxParts)}
	}
	parts := make([]*Part, len(groups))
	for i, units := range groups {
		parts[i] = newPart(s, p.Room)
		if p.Overview || len(groups) > 1 || p.Done != nil {
			parts[i].w.WriteString(overview)
		} else {
			writeUnshown(s, &parts[i].w)
		}
		if len(groups) > 1 {
			parts[i].w.Say("This is part %d of %d. The other parts are judged separately: draw no conclusion from what is missing here.", i+1, len(groups))
		}
		parts[i].write(p, units)
	}
	return parts, nil
}

func sizes(s *snapshot.Reader) []change.Sized {
	sizes := make([]change.Sized, len(s.Files))
	for i, f := range s.Files {
		sizes[i].Path = f.Path
		for _, h := range f.Hunks {
			for _, line := range slices.Concat(f.Old[h.Old.Start:h.Old.End], f.New[h.New.Start:h.New.End]) {
				sizes[i].Bytes += int64(len(line) + 1)
			}
		}
	}
	return sizes
}

// units are in the order of their folders and names, which keeps related files together.
func unitsOf(s *snapshot.Reader, p Plan, d Detail, room int) (units []unit, err error) {
	for _, f := range p.Files {
		pieces, err := piecesOf(f, d, p.Limit, room)
		if err != nil {
			return nil, err
		}
		for _, piece := range pieces {
			if p.Done == nil || !p.Done(piece.key()) {
				units = append(units, unit{path: f.Path, size: len(piece.text), piece: &piece})
			}
		}
	}
	items := slices.SortedStableFunc(slices.Values(p.Items), func(a, b Item) int { return cmp.Or(cmp.Compare(a.Path, b.Path), a.Line-b.Line) })
	var last unit
	for _, item := range items {
		item.Text = clipLines(item.Text, room/2)
		u := unit{path: item.Path, size: len(item.Text), item: &item}
		if f := s.File(item.Path); f != nil && item.Line > 0 {
			line := diff.Span{Start: item.Line - 1, End: item.Line}
			if u.spans = f.Function(line); last.path == u.path && slices.Equal(last.spans, u.spans) {
				u.code = last.code
			} else if u.code = codeSize(f, u.spans); u.code > room/2 {
				u.spans = diff.Merge([]diff.Span{{Start: line.Start - 1, End: line.End + 1}}, len(f.New))
				u.code = min(codeSize(f, u.spans), room/2)
			}
		}
		units, last = append(units, u), u
	}
	slices.SortStableFunc(units, func(a, b unit) int {
		return cmp.Or(cmp.Compare(path.Dir(a.path), path.Dir(b.path)), cmp.Compare(a.path, b.path))
	})
	return units, nil
}

// clipLines shortens text that is made of whole lines.
func clipLines(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	return text.Clip(s, limit-1) + "\n"
}

func codeSize(f *snapshot.File, spans []diff.Span) int {
	size := len(f.Path) + 20
	for _, span := range spans {
		for _, r := range f.Rows(span) {
			size += len(Row(r))
		}
	}
	return size
}

// pack fills parts in order. One that is nearly full ends with its folder.
func pack(units []unit, room int) (groups [][]unit) {
	left := map[string]int{}
	for _, u := range units {
		left[path.Dir(u.path)] += u.size
	}
	used := 0
	for i, u := range units {
		size, dir := u.size+u.code, path.Dir(u.path)
		if i > 0 && units[i-1].path == u.path && slices.Equal(units[i-1].spans, u.spans) {
			size = u.size
		}
		newFolder := i > 0 && path.Dir(units[i-1].path) != dir
		if i == 0 || used+size > room || newFolder && used > room*4/5 && used+left[dir] > room {
			groups, used, size = append(groups, nil), 0, u.size+u.code
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], u)
		used += size
	}
	return groups
}

// overview lists the files of the whole change by folder, or just the folders if that takes more than limit.
func overviewOf(s *snapshot.Reader, limit int) string {
	var dirs []string
	names := map[string][]string{}
	for _, f := range s.Files {
		dir, name := path.Split(f.Path)
		if names[dir] == nil {
			dirs = append(dirs, dir)
		}
		names[dir] = append(names[dir], text.Path(name))
	}
	var full, brief strings.Builder
	for _, dir := range dirs {
		shown := text.Path(cmp.Or(dir, "./"))
		fmt.Fprintf(&full, "%s: %s\n", shown, strings.Join(names[dir], " "))
		fmt.Fprintf(&brief, "%s: %s\n", shown, text.Count(len(names[dir]), "file"))
	}
	var w Writer
	w.Heading("The files of the whole change")
	if full.Len()+2*len(dirs) <= limit {
		w.Quote(full.String())
	} else {
		w.Quote(text.Clip(brief.String(), limit*3/4))
	}
	writeUnshown(s, &w)
	return w.String()
}

// writeUnshown names the machine-made files that changed too, so that the reviewer does not miss them.
func writeUnshown(s *snapshot.Reader, w *Writer) {
	var names []string
	for _, skip := range s.Change.Skipped {
		if change.MachineMade(skip) {
			names = append(names, text.Path(skip.File))
		}
	}
	if len(names) > 0 {
		w.Heading("Changed too, but machine-made or binary, and not shown")
		w.Quote(text.Clip(strings.Join(names, " "), 400))
	}
}
