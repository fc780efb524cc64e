package match

import (
	"index/suffixarray"
	"slices"
	"strings"
	"unicode"

	"gainsay/internal/code/diff"
	"gainsay/internal/code/snapshot"
	"gainsay/internal/text"
)

// Index searches one changed or unchanged file for quotes. Models change white
// space, copy margins and diff marks, and miscount lines, so none of those count.
type Index struct {
	file           *snapshot.File
	kept, removed  haystack
	removedToLines []int
	// codeIDs caches the digests of functions, which many findings can share.
	codeIDs map[diff.Span]string
}

// haystack is lines run together with no white space.
type haystack struct {
	text string
	// ends holds the offset at which each line ends.
	ends []int
	// searches counts the calls of lacks, which builds suffixes once they are many.
	searches int
	suffixes *suffixarray.Index
}

// lacks reports whether needle is known not to occur. Without it, each finding whose code is gone would cost a scan of its file.
func (h *haystack) lacks(needle string) bool {
	const worthAnIndex = 200
	if h.searches++; h.searches == worthAnIndex {
		h.suffixes = suffixarray.New([]byte(h.text))
	}
	return h.suffixes != nil && len(h.suffixes.Lookup([]byte(needle), 1)) == 0
}

func squeeze(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) {
			return -1
		}
		return r
	}, s)
}

func newHaystack(lines []string) haystack {
	var b strings.Builder
	ends := make([]int, len(lines))
	for i, line := range lines {
		b.WriteString(squeeze(text.Safe(line)))
		ends[i] = b.Len()
	}
	return haystack{text: b.String(), ends: ends}
}

// nearest returns the lines of the occurrence of needle that starts closest to the index near.
func (h *haystack) nearest(needle string, near int) (best diff.Span, found bool) {
	if needle == "" || len(h.ends) == 0 || h.lacks(needle) {
		return best, false
	}
	near = min(max(near, 0), len(h.ends)-1)
	from := 0
	if near > 0 {
		from = h.ends[near-1]
	}
	lineAt := func(offset int) int {
		line, _ := slices.BinarySearch(h.ends, offset+1)
		return line
	}
	distance := func(s diff.Span) int { return max(s.Start-near, near-s.End+1, 0) }
	try := func(offset int) {
		s := diff.Span{Start: lineAt(offset), End: lineAt(offset+len(needle)-1) + 1}
		if !found || distance(s) < distance(best) {
			best, found = s, true
		}
	}
	if i := strings.Index(h.text[from:], needle); i >= 0 {
		try(from + i)
	}
	if !found || distance(best) > 0 {
		if i := strings.LastIndex(h.text[:min(len(h.text), from+len(needle)-1)], needle); i >= 0 {
			try(i)
		}
	}
	return best, found
}

// NewIndex indexes a file.
func NewIndex(f *snapshot.File) *Index {
	x := &Index{file: f, kept: newHaystack(f.New), codeIDs: map[diff.Span]string{}}
	var removed []string
	for _, h := range f.Hunks {
		removed = append(removed, f.Old[h.Old.Start:h.Old.End]...)
		x.removedToLines = append(x.removedToLines, slices.Repeat([]int{h.New.Start}, h.Old.Len())...)
	}
	x.removed = newHaystack(removed)
	return x
}

// minFragment is the length of the shortest single line that stands for a longer quote.
const minFragment = 12

// Exact returns the lines that hold the whole quote now, nearest to line, which counts from 1.
func (x *Index) Exact(quote string, line int) (diff.Span, bool) {
	return x.kept.whole(read(quote), line)
}

// Find is Exact, and failing that it takes a part of the quote.
func (x *Index) Find(quote string, line int) (diff.Span, bool) {
	q := read(quote)
	if s, ok := x.kept.whole(q, line); ok {
		return s, true
	}
	return x.part(q, line)
}

func (h *haystack) whole(q reading, line int) (diff.Span, bool) {
	for _, needle := range slices.Compact([]string{q.all, q.bare, q.now}) {
		if s, ok := h.nearest(needle, line-1); ok {
			return s, true
		}
	}
	return diff.Span{}, false
}

// part finds a quote of removed lines, or one long line of the quote. Removed lines give the empty span where they were.
func (x *Index) part(q reading, line int) (diff.Span, bool) {
	near, _ := slices.BinarySearch(x.removedToLines, line-1)
	for _, needle := range slices.Compact(append([]string{q.all, q.bare, q.before}, q.fragments...)) {
		if isWhole := needle == q.all || needle == q.bare; !isWhole {
			if s, ok := x.kept.nearest(needle, line-1); ok {
				return s, true
			}
		}
		if s, ok := x.removed.nearest(needle, near); ok {
			at := x.removedToLines[s.Start]
			return diff.Span{Start: at, End: at}, true
		}
	}
	return diff.Span{}, false
}

// hunkContext is how many unchanged lines on each side belong to a hunk, as in git's diffs.
const hunkContext = 3

// InHunk reports whether line, which counts from 1, is part of the change. All
// of a deleted file is, and all of one that changed only its name or mode.
func (x *Index) InHunk(line int) bool {
	f := x.file
	if f.Status == diff.Deleted || f.Status != "" && len(f.Hunks) == 0 {
		return true
	}
	return line >= 1 && line <= max(len(f.New), 1) && slices.ContainsFunc(f.Hunks, func(h diff.Hunk) bool {
		return line > h.New.Start-hunkContext && line <= h.New.End+hunkContext
	})
}

// reading is the ways to take a quote, each with no white space.
type reading struct {
	// bare is all without margins or fences. now and before have no diff marks either, and only the lines of one side.
	all, bare, now, before string
	// fragments are its longer lines, longest first.
	fragments []string
}

func read(quote string) (q reading) {
	const maxLines, maxFragments = 40, 3
	q.all = squeeze(quote)
	lines := text.Lines(quote)
	for _, line := range lines[:min(len(lines), maxLines)] {
		line = squeeze(line)
		if strings.HasPrefix(line, "```") || line == "..." || line == "…" {
			continue
		}
		if len(lines) == 1 && len(line) > 2 && line[0] == '`' {
			line = strings.Trim(line, "`")
		}
		mark, code := byte(' '), line
		rest := strings.TrimLeft(line, "0123456789")
		switch {
		case strings.HasPrefix(rest, "+|"), strings.HasPrefix(rest, "-|"):
			mark, line, code = rest[0], rest[2:], rest[2:]
		case rest != line && (strings.HasPrefix(rest, "|") || strings.HasPrefix(rest, ":")):
			line, code = rest[1:], rest[1:]
		case strings.HasPrefix(line, "+"), strings.HasPrefix(line, "-"):
			mark, code = line[0], line[1:]
		}
		q.bare += line
		if mark != '-' {
			q.now += code
		}
		if mark != '+' {
			q.before += code
		}
		if code = strings.Trim(code, ".…"); len(code) >= minFragment {
			q.fragments = append(q.fragments, code)
		}
	}
	slices.SortStableFunc(q.fragments, func(a, b string) int { return len(b) - len(a) })
	q.fragments = q.fragments[:min(len(q.fragments), maxFragments)]
	return q
}
