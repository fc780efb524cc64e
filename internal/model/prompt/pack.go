package prompt

import (
	"cmp"
	"path"
	"slices"

	"gainsay/internal/code/diff"
	"gainsay/internal/code/lang"
	"gainsay/internal/code/snapshot"
	"gainsay/internal/text"
)

// unit is a piece or an item, with the most room that it can take.
type unit struct {
	path  string
	size  int
	piece *piece
	item  *Item
	// spans are the lines of an item's code, and code is their size. Items with the same spans share them.
	spans []diff.Span
	code  int
	// home is the file that the unit is sorted with: its own, or the source that it tests.
	home string
}

func (u unit) sharesCode(other unit) bool {
	return u.path == other.path && slices.Equal(u.spans, other.spans)
}

func sizeOf(units []unit) (size int) {
	for _, u := range units {
		size += u.size + u.code
	}
	return size
}

// pieceUnits returns, for each file, the pieces that are still to be reviewed.
func pieceUnits(p Plan, d Detail, room pieceRoom) ([][]unit, error) {
	var repeats snapshot.Repeats
	if d.Repeats {
		repeats = snapshot.FindRepeats(p.Files)
	}
	units := make([][]unit, len(p.Files))
	for i, f := range p.Files {
		pieces, err := piecesOf(f, d, repeats, room)
		if err != nil {
			return nil, err
		}
		for _, piece := range pieces {
			if p.Done == nil || !p.Done(piece.key()) {
				units[i] = append(units[i], unit{path: f.Path, size: len(piece.text) + diff.Size(piece.edits), piece: &piece})
			}
		}
	}
	return units, nil
}

func itemUnits(s *snapshot.Reader, items []Item, room int) (units []unit) {
	byPlace := func(a, b Item) int { return cmp.Or(cmp.Compare(a.Path, b.Path), a.Line-b.Line) }
	var last unit
	for _, item := range slices.SortedStableFunc(slices.Values(items), byPlace) {
		if len(item.Text) > room/2 {
			item.Text = text.Clip(item.Text, room/2-1) + "\n"
		}
		u := unit{path: item.Path, size: len(item.Text), item: &item}
		if f := s.File(item.Path); f != nil && item.Line > 0 {
			u.addCode(f, last, room/2)
		}
		units, last = append(units, u), u
	}
	return units
}

// addCode gives an item its function, or three lines if that would take more than room.
func (u *unit) addCode(f *snapshot.File, last unit, room int) {
	line := diff.Span{Start: u.item.Line - 1, End: u.item.Line}
	u.spans = f.Function(line)
	if u.sharesCode(last) {
		u.code = last.code
		return
	}
	u.code = codeSize(f, u.spans)
	if u.code > room {
		u.spans = diff.Merge([]diff.Span{{Start: line.Start - 1, End: line.End + 1}}, len(f.New))
		u.code = min(codeSize(f, u.spans), room)
	}
}

func codeSize(f *snapshot.File, spans []diff.Span) int {
	size := len(f.Path) + 20
	for _, span := range spans {
		size += render(f.Rows(span)).size + len(Gap)
	}
	return size
}

// rank orders files by how much a fault in them matters.
type rank int

const (
	rankSource rank = iota
	rankTest
	rankProse
)

func rankOf(file string) rank {
	switch {
	case lang.IsTest(file):
		return rankTest
	case lang.Of(file) == lang.Prose:
		return rankProse
	}
	return rankSource
}

// arrange sorts units so that those which belong together are neighbours. Source
// goes by folder, each file followed by its tests. Other tests come next, and prose last.
func arrange(units []unit) []unit {
	sources := map[string][]string{}
	ranks := map[string]rank{}
	for _, u := range units {
		if _, seen := ranks[u.path]; !seen {
			ranks[u.path] = rankOf(u.path)
			if name := lang.TestedName(u.path); ranks[u.path] == rankSource {
				sources[name] = append(sources[name], u.path)
			}
		}
	}
	for i := range units {
		u := &units[i]
		u.home = u.path
		if ranks[u.path] == rankTest {
			u.home = cmp.Or(tested(u.path, sources[lang.TestedName(u.path)]), u.path)
		}
	}
	slices.SortStableFunc(units, func(a, b unit) int {
		return cmp.Or(
			cmp.Compare(ranks[a.home], ranks[b.home]),
			cmp.Compare(path.Dir(a.home), path.Dir(b.home)),
			cmp.Compare(a.home, b.home),
			cmp.Compare(ranks[a.path], ranks[b.path]),
			cmp.Compare(a.path, b.path),
		)
	})
	return units
}

// tested picks the source that a test is named after: the one in its folder, or else the only one.
func tested(test string, namesakes []string) string {
	for _, source := range namesakes {
		if len(namesakes) == 1 || path.Dir(source) == path.Dir(test) {
			return source
		}
	}
	return ""
}

// packEvenly fills as few parts as room allows, and makes them about the same size, so that they take about as long.
func packEvenly(units []unit, room int) [][]unit {
	fewest := pack(units, room, false)
	if len(fewest) < 2 {
		return fewest
	}
	total := 0
	for _, u := range units {
		total += u.size
	}
	for _, keepFolders := range [...]bool{true, false} {
		for _, size := range [...]int{min(room, total/len(fewest)*6/5), room} {
			if groups := pack(units, size, keepFolders); len(groups) == len(fewest) {
				return groups
			}
		}
	}
	return fewest
}

// pack fills parts in order. With keepFolders, a part that is over half full takes no folder that it cannot hold whole.
func pack(units []unit, room int, keepFolders bool) (groups [][]unit) {
	folderSizes := map[string]int{}
	for _, u := range units {
		folderSizes[path.Dir(u.home)] += u.size
	}
	used := 0
	for i, u := range units {
		size, folder := u.size+u.code, path.Dir(u.home)
		if i > 0 && u.sharesCode(units[i-1]) {
			size = u.size
		}
		startsFolder := i > 0 && path.Dir(units[i-1].home) != folder
		wouldSplitFolder := keepFolders && startsFolder && used > room/2 && used+folderSizes[folder] > room
		if i == 0 || used+size > room || wouldSplitFolder {
			groups = append(groups, nil)
			used, size = 0, u.size+u.code
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], u)
		used += size
	}
	return groups
}
