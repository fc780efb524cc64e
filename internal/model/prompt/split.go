package prompt

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"gainsay/internal/code/change"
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
	// Details are tried in order, until one needs no more than MaxParts.
	Details  []Detail
	MaxParts int
	// Together gives up all context, and fills a request beyond PartBytes, before it splits the files.
	Together bool
	// ItemsHeading stands above the Items of a part, with any instructions.
	ItemsHeading string
	Items        []Item
	// Marked shows the code of items with the marks of the whole change.
	Marked   bool
	Excerpts []related.Excerpt
	// Overview lists the files of the whole change even in a part that is alone.
	Overview bool
	// PartNote is said in each part, if there are several.
	PartNote string
	// Done reports whether the piece with this key has been reviewed, and is to be left out.
	Done func(key string) bool
	// Limit is the size of a request, and Room how much of it a part may take, with all that is later served for it.
	Limit, Room int
}

const (
	// PartBytes bounds the first request for one part of a change. A model misses more in a longer one.
	PartBytes = 100_000
	// relatedRoom is kept in a part for related code.
	relatedRoom = PartBytes / 16
	// minRoom is the least room in which a review is of use.
	minRoom = 2000
	// headingRoom is kept for the headings and notes of a part.
	headingRoom = 300
	// maxLaterOverview bounds the list of a change's files in a round that sends only some of them.
	maxLaterOverview = 1000
)

// firstRoom returns how much of a part the first request may hold. The rest is for what the reviewer asks for.
func (p Plan) firstRoom() int {
	room := p.Room - p.Room/10
	if len(p.Files) == 0 || p.Together {
		return room
	}
	instructions := p.Limit - p.Room
	return min(room, max(PartBytes-instructions, PartBytes/2))
}

// Split divides a plan into parts. It refuses one that needs more than MaxParts.
func Split(s *snapshot.Reader, p Plan) ([]*Part, error) {
	if p.Room < minRoom {
		return nil, tooLarge(s, "the instructions leave no room for code in one request; "+
			"raise maxPromptBytes, or use a model with a larger window")
	}
	overview := overviewOf(s, s.Files, min(p.Room/5, PartBytes/10))
	groups, err := groupsOf(s, p, len(overview)+len(p.Heading)+len(p.ItemsHeading)+len(p.PartNote)+headingRoom)
	if err != nil {
		return nil, err
	}
	if len(groups) > p.MaxParts {
		limit := fmt.Sprintf("it needs %d calls for one reviewer, and maxCalls allows %d", len(groups), p.MaxParts)
		return nil, tooLarge(s, limit)
	}
	if p.Overview && len(p.Files) > 0 && len(groups) == 1 && len(overview) > maxLaterOverview {
		overview = overviewNear(s, p.Files)
	}
	parts := make([]*Part, len(groups))
	for i, units := range groups {
		part := newPart(s, p.Room)
		if p.Overview || len(groups) > 1 || p.Done != nil {
			part.w.WriteString(overview)
		} else {
			writeUnshown(s, &part.w)
		}
		if len(groups) > 1 {
			part.w.Say("This is part %d of %d. The other parts are judged separately: "+
				"draw no conclusion from what is missing here.", i+1, len(groups))
			part.w.WriteString(p.PartNote)
		}
		part.write(p, units)
		parts[i] = part
	}
	return parts, nil
}

// groupsOf returns the units of each part, in the fullest detail that the plan has parts for.
func groupsOf(s *snapshot.Reader, p Plan, overhead int) (groups [][]unit, err error) {
	room := pieceRoom{limit: p.Limit, usual: p.firstRoom() - overhead, most: p.Room - p.Room/10 - overhead}
	if room.usual < room.most && len(p.Excerpts) > 0 {
		room.usual -= relatedRoom
	}
	items := itemUnits(s, p.Items, room.usual)
	if len(p.Files) == 0 {
		return packEvenly(arrange(items), room.usual), nil
	}
	for _, d := range p.Details {
		files, err := pieceUnits(p, d, room)
		if err != nil {
			return nil, err
		}
		groups = packEvenly(arrange(append(slices.Concat(files...), items...)), room.usual)
		isRetry := p.Done != nil // its pieces may have been paid for in either form
		if len(groups) > 1 || isRetry {
			if one := pack(arrange(squeeze(p, d, files, items, room)), p.firstRoom()-overhead, false); len(one) <= 1 {
				return one, nil
			}
		}
		if len(groups) <= 1 || len(groups) <= p.MaxParts && !p.Together {
			break
		}
	}
	return groups, nil
}

// squeeze returns the units of full with the items, but shows only as many files in their functions as one part has room for.
func squeeze(p Plan, d Detail, full [][]unit, items []unit, room pieceRoom) []unit {
	// Whole files were asked for by name, and so do not give way.
	bare := full
	if d.Functions && d.WholeUpTo == 0 && mightFit(p.Files, room.most) {
		d.Functions = false
		if units, err := pieceUnits(p, d, room); err == nil {
			bare = units
		}
	}
	for i := range full {
		if isPaid := len(full[i]) == 0; isPaid {
			bare[i] = nil
		}
	}
	units := slices.Clone(items)
	spare := room.usual - sizeOf(items) - sizeOf(slices.Concat(bare...))
	for i := range full {
		extra := sizeOf(full[i]) - sizeOf(bare[i])
		if isPaid := len(bare[i]) == 0; isPaid || extra > max(spare, 0) {
			units = append(units, bare[i]...)
		} else {
			units = append(units, full[i]...)
			spare -= extra
		}
	}
	return units
}

// mightFit spares a large change a second rendering. A repeated edit is shown without the half of it that was removed.
func mightFit(files []*snapshot.File, room int) bool {
	for _, f := range files {
		room -= f.ChangedBytes() / 2
	}
	return room > 0
}

func tooLarge(s *snapshot.Reader, limit string) error {
	sizes := make([]change.Sized, len(s.Files))
	for i, f := range s.Files {
		sizes[i] = change.Sized{Path: f.Path, Bytes: int64(f.ChangedBytes())}
	}
	return &change.TooLargeError{Limit: limit, Files: sizes}
}

// overviewNear lists those files of the whole change that share a folder with one that is sent.
func overviewNear(s *snapshot.Reader, sent []*snapshot.File) string {
	dirs := map[string]bool{}
	for _, f := range sent {
		dirs[path.Dir(f.Path)] = true
	}
	near := slices.DeleteFunc(slices.Clone(s.Files), func(f *snapshot.File) bool { return !dirs[path.Dir(f.Path)] })
	return overviewOf(s, near, maxLaterOverview)
}

// overviewOf lists files of the whole change by folder, or just the folders if that takes more than limit.
func overviewOf(s *snapshot.Reader, files []*snapshot.File, limit int) string {
	var dirs []string
	names := map[string][]string{}
	for _, f := range files {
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
	if others := len(s.Files) - len(files); others > 0 {
		w.Say("And %s in other folders.", text.Count(others, "file"))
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
