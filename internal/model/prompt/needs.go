package prompt

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"

	"gainsay/internal/code/diff"
	"gainsay/internal/code/secret"
	"gainsay/internal/text"
)

const (
	// maxNeeds and maxServedBytes bound what one request for more code gets.
	maxNeeds       = 16
	maxServedBytes = 64_000
	// lineReach is how many lines are sent on each side of a single line that is asked for.
	lineReach = 20
	// cutNoteBytes is kept for saying that a reply was cut.
	cutNoteBytes = 200

	servedHeading = "The code that you asked for"
)

// need is one entry of a reviewer's "needs".
type need struct {
	// written is the entry as the reviewer wrote it.
	written string
	// name is a path or a symbol, or with search, a literal text.
	name         string
	search, base bool
	// span is the lines that are asked for, if ranged is set.
	span   diff.Span
	ranged bool
}

func parseNeed(written string) need {
	n := need{written: written}
	if literal, ok := strings.CutPrefix(strings.TrimSpace(written), "search:"); ok {
		n.name, n.search = strings.TrimSpace(literal), true
		return n
	}
	n.name, n.base = strings.CutPrefix(strings.TrimSpace(written), "base:")
	if i := strings.LastIndexByte(n.name, ':'); i > 0 {
		n.span, n.ranged = parseLines(n.name[i+1:])
		if n.ranged {
			n.name = n.name[:i]
		}
	}
	n.name = path.Clean(strings.TrimSpace(n.name))
	return n
}

// parseLines reads "10-40", "10-" or "10".
func parseLines(s string) (diff.Span, bool) {
	from, to, isRange := strings.Cut(s, "-")
	first, err := strconv.ParseInt(strings.TrimSpace(from), 10, 31)
	if err != nil {
		return diff.Span{}, false
	}
	if !isRange {
		return diff.Span{Start: max(int(first)-1-lineReach, 0), End: int(first) + lineReach}, true
	}
	last, err := strconv.Atoi(cmp.Or(strings.TrimSpace(to), strconv.Itoa(math.MaxInt32)))
	return diff.Span{Start: max(min(int(first), last), 1) - 1, End: max(int(first), last)}, err == nil
}

// isPath reports whether the need cannot be for a symbol.
func (n need) isPath() bool {
	return n.base || n.ranged || strings.HasPrefix(n.name, ".") || strings.HasPrefix(n.written, ".") ||
		strings.Contains(n.written, "\n")
}

// symbol returns the name less any folders or namespaces, with a dot after its type.
func (n need) symbol() string {
	return strings.ReplaceAll(n.name[strings.LastIndexAny(n.name, `/\`)+1:], "::", ".")
}

// label returns the entry as a reply quotes it.
func (n need) label() string { return strconv.Quote(text.Clip(secret.Mask(n.written), 80)) }

// reply is the answer to one need.
type reply struct {
	need need
	// note is gainsay's own words, and list is names for it to quote.
	note, list string
	listings   []*listing
	// unmet is set if the code may exist, and is not sent.
	unmet bool
}

func (n need) reply(format string, args ...any) reply {
	return reply{need: n, note: fmt.Sprintf(format, args...)}
}

func (n need) refusal(note string) reply { return reply{need: n, note: note, unmet: true} }

// write writes a reply in at most room bytes, passes the lines that it wrote to shown, and reports whether it all fitted.
func (r reply) write(w *Writer, room int, shown func(*listing, []diff.Span)) (whole bool) {
	limit := w.Len() + room
	var opening Writer
	if r.note != "" {
		opening.Say("For %s: %s", r.need.label(), r.note)
	}
	opening.Quote(r.list)
	whole = opening.Len() <= room
	if whole {
		w.WriteString(opening.String())
	}
	for _, l := range r.listings {
		if whole {
			var written []diff.Span
			written, whole = l.write(w, limit-cutNoteBytes)
			shown(l, written)
		}
	}
	if !whole && w.Len()+cutNoteBytes <= limit {
		w.Say("For %s: the rest does not fit. A range takes less.", text.Clip(r.need.label(), 100))
	}
	return whole
}

// size returns the room that the whole reply needs.
func (r reply) size() int {
	var w Writer
	r.write(&w, maxServedBytes, func(*listing, []diff.Span) {})
	if len(r.listings) == 0 {
		return w.Len()
	}
	return w.Len() + len(Gap) + cutNoteBytes
}

// Served is the reply to a reviewer's request for more code.
type Served struct {
	// Text is the new material. It is never empty.
	Text string
	// Unmet lists the requests for code that was withheld or did not fit.
	Unmet []string
}

// Serve answers a reviewer's needs under the same rules as the rest of the part, and adds the answer to the part.
func (p *Part) Serve(ctx context.Context, asked []string) (Served, error) {
	var needs []need
	var served Served
	for _, written := range asked {
		switch {
		case slices.ContainsFunc(needs, func(n need) bool { return n.written == written }):
		case len(needs) < maxNeeds && p.source != nil:
			needs = append(needs, parseNeed(written))
		default:
			served.Unmet = append(served.Unmet, written)
		}
	}
	replies, err := p.answer(ctx, needs)
	if err != nil {
		return Served{}, err
	}
	var w Writer
	if len(needs) == maxNeeds && len(served.Unmet) > 0 {
		w.Say("Only the first %d requests are answered.", maxNeeds)
	}
	room := min(maxServedBytes, p.Spare()) - len(servedHeading) - w.Len() - len("\n# \n")
	for i, share := range shares(replies, room) {
		r := replies[i]
		if whole := r.write(&w, share, p.noteServed); !whole || r.unmet {
			served.Unmet = append(served.Unmet, r.need.written)
		}
	}
	if w.Len() == 0 {
		w.Say("None of it can be sent.")
	}
	before := p.w.Len()
	p.section(servedHeading, &w)
	served.Text = p.Text()[before:]
	return served, nil
}

// noteServed records lines as shown, unless they are the base's.
func (p *Part) noteServed(l *listing, lines []diff.Span) {
	if l.file == p.source.File(l.file.Path) {
		p.note(l.file, lines)
	}
}

// shares divides room among replies. The small ones get all that they need, and the large ones share the rest.
func shares(replies []reply, room int) []int {
	sizes, order := make([]int, len(replies)), make([]int, len(replies))
	for i, r := range replies {
		sizes[i], order[i] = r.size(), i
	}
	slices.SortStableFunc(order, func(a, b int) int { return sizes[a] - sizes[b] })
	for n, i := range order {
		sizes[i] = min(sizes[i], max(room, 0)/(len(order)-n))
		room -= sizes[i]
	}
	return sizes
}
