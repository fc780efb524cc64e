package match

import (
	"slices"
	"strings"

	"gainsay/internal/code/diff"
	"gainsay/internal/code/snapshot"
	"gainsay/internal/finding"
	"gainsay/internal/text"
)

// Follow finds where an earlier finding's code is now. edits holds, by old
// path, what changed after the finding was last placed, as far as that is known.
func (p *Placer) Follow(old *finding.Finding, edits map[string]*diff.File) Placed {
	edit := edits[old.File]
	out := carried(old, edit)
	f := p.source.File(out.File)
	if f == nil || f.Status == diff.Deleted {
		f = p.only(func(f *snapshot.File) bool { return Stored(f.OldPath) == old.File || Stored(f.Path) == old.File })
	}
	neverPlaced := old.CodeID == "" && old.Section != finding.Issue
	if f != nil && !neverPlaced {
		return p.index(f).Follow(old, edit)
	}
	if old.CodeID != "" {
		out.CodeID = Digest("gone")
	}
	return out
}

// Follow is the Placer's, for a finding whose file is known to be this one. edit may be nil.
func (x *Index) Follow(old *finding.Finding, edit *diff.File) Placed {
	out := carried(old, edit)
	if span, ok := x.quoteAgain(old, out.Line); ok && !x.isLookalike(span, out.span, old.Line, edit) {
		out.span, out.quoted = span, true
	} else if span, ok := x.lineAgain(old, out.Line); ok && edit == nil {
		out.span = span
	}
	out.Found = true
	x.put(&out)
	if !out.quoted {
		out.Code = nil
	}
	return out
}

// LostItsQuote reports whether an earlier finding had a place, and the code that it quoted is no longer there.
func (p *Placed) LostItsQuote() bool { return p.Quote != "" && p.CodeID != "" && !p.quoted }

// Stands reports whether p, which has followed old, found its quote, or else found its code as it was.
func (p *Placed) Stands(old *finding.Finding) bool { return p.quoted || p.CodeID == old.CodeID }

// carried returns old at the line to which edit, if there is one, has moved it.
func carried(old *finding.Finding, edit *diff.File) Placed {
	out := Placed{Finding: *old, removed: QuotesRemovedLines(old)}
	out.Code = nil
	if edit != nil {
		out.File = edit.Path
		out.Line = followLine(edit.Hunks, old.Line)
	}
	out.span = lineSpan(out.Line)
	return out
}

// followLine returns where line, which counts from 1, has gone after hunks. A line
// that they replaced goes to the start of what replaced it.
func followLine(hunks []diff.Hunk, line int) int {
	shift := 0
	for _, h := range hunks {
		switch {
		case line-1 < h.Old.Start:
			return line + shift
		case h.Old.Has(line - 1):
			return h.New.Start + min(line-1-h.Old.Start, max(h.New.Len()-1, 0)) + 1
		}
		shift = h.New.End - h.Old.End
	}
	return line + shift
}

// quoteAgain looks for an earlier finding's quote. A part of it will do if that is how the finding was placed.
func (x *Index) quoteAgain(old *finding.Finding, line int) (diff.Span, bool) {
	q := read(old.Quote)
	if span, ok := x.kept.whole(q, line); ok {
		return span, true
	}
	span, ok := x.part(q, line)
	return span, ok && (QuotesRemovedLines(old) || x.codeID(span) == old.CodeID || span.Len() > 0 && wasMisquoted(old))
}

// wasMisquoted reports whether the excerpt of f shows that its quote was never there whole.
func wasMisquoted(f *finding.Finding) bool {
	var shown []string
	for _, row := range f.Code {
		if start, isClipped := strings.CutSuffix(row.Text, "…"); isClipped && shows(diff.Row{Text: start}, f.Quote) {
			return false
		}
		if row.Mark != "-" {
			shown = append(shown, row.Text)
		}
	}
	excerpt, lines := newHaystack(shown), text.Lines(f.Quote)
	_, holdsStart := excerpt.whole(read(strings.Join(lines[:min(len(lines), excerptLines)], "\n")), 1)
	return len(shown) > 0 && !holdsStart
}

// lineAgain looks for the line that a finding was on, in code that is still the same. That follows one with no usable quote.
func (x *Index) lineAgain(old *finding.Finding, line int) (diff.Span, bool) {
	i := slices.IndexFunc(old.Code, func(row diff.Row) bool { return row.Mark != "-" && row.Number == old.Line })
	if i < 0 {
		return diff.Span{}, false
	}
	span, ok := x.kept.nearest(squeeze(old.Code[i].Text), line-1)
	return span, ok && x.codeID(span) == old.CodeID
}

// isLookalike reports whether found is only the same text elsewhere: edit replaced the
// finding's own line, which is now at followed, and found is old code of another function.
func (x *Index) isLookalike(found, followed diff.Span, oldLine int, edit *diff.File) bool {
	if edit == nil || found.Len() == 0 || found.Has(followed.Start) || x.codeID(found) == x.codeID(followed) {
		return false
	}
	replaced := slices.ContainsFunc(edit.Hunks, func(h diff.Hunk) bool { return h.Old.Has(oldLine - 1) })
	added := slices.ContainsFunc(edit.Hunks, func(h diff.Hunk) bool { return h.New.Overlaps(found) })
	return replaced && !added
}

// QuotesRemovedLines reports whether the excerpt of f shows its quote on a removed line, and on no other.
func QuotesRemovedLines(f *finding.Finding) (removed bool) {
	for _, row := range f.Code {
		if !shows(row, f.Quote) {
			continue
		}
		if row.Mark != "-" {
			return false
		}
		removed = true
	}
	return removed
}
