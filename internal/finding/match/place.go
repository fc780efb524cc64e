package match

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strconv"
	"strings"

	"gainsay/internal/code/diff"
	"gainsay/internal/code/snapshot"
	"gainsay/internal/finding"
)

// Placer ties findings to the code of one snapshot.
type Placer struct {
	source *snapshot.Reader
	// sent are the files as the reviewer saw them. In a later round they hold lines that the whole change does not.
	sent    map[string]*snapshot.File
	indexes map[*snapshot.File]*Index
	// functions caches the digests of functions, which many findings can share.
	functions map[functionKey]string
}

// NewPlacer returns a Placer for the code that source serves.
func NewPlacer(source *snapshot.Reader) *Placer {
	return &Placer{source, map[string]*snapshot.File{}, map[*snapshot.File]*Index{}, map[functionKey]string{}}
}

// Sent notes the files as the reviewer is shown them.
func (p *Placer) Sent(files []*snapshot.File) {
	for _, f := range files {
		p.sent[f.Path] = f
	}
}

// Placed is a finding with the lines that it is about.
type Placed struct {
	finding.Finding
	// SameAs is the id of the earlier finding that the reviewer says it repeats.
	SameAs string
	// Found is false if the finding points at code that is not there.
	Found bool

	span diff.Span
	// quoted is true if span comes from the quote, and not just from a line number.
	quoted bool
	// crowded is true if the same answer has another report on these lines, or on those of the finding that is there.
	crowded bool
	// removed is true for an earlier finding that is about lines which the change removed.
	removed bool
}

// LostItsQuote reports whether an earlier finding had a place, and the code that it quoted is no longer there.
func (p *Placed) LostItsQuote() bool { return p.Quote != "" && p.CodeID != "" && !p.quoted }

// Update gives p all that f says, but for its place.
func (p *Placed) Update(f *finding.Finding) {
	placed := p.Finding
	p.Finding = *f
	p.File = placed.File
	p.Line = placed.Line
	p.Code = placed.Code
	p.CodeID = placed.CodeID
}

// Withdraw makes p an open question that its reviewer no longer stands by.
func (p *Placed) Withdraw(reason string) {
	p.Section = finding.Question
	p.Withdrawn = true
	p.Doubt = "withdrawn: " + reason
	p.Verification = ""
}

func lineSpan(line int) diff.Span { return diff.Span{Start: line - 1, End: line} }

func (p *Placer) index(f *snapshot.File) *Index {
	if p.indexes[f] == nil {
		p.indexes[f] = NewIndex(f.File)
	}
	return p.indexes[f]
}

// Fetch loads the unchanged files that a model may mean by names.
func (p *Placer) Fetch(ctx context.Context, names []string) error {
	var paths []string
	for _, name := range names {
		if p.source.File(name) == nil {
			paths = append(paths, spellings(name)...)
		}
	}
	return p.source.Fetch(ctx, paths)
}

// Place finds the code of a new report. Its quote decides, and failing that its line, if the change touches it.
func (p *Placer) Place(report finding.Finding) Placed {
	out := Placed{Finding: report}
	f, span, quoted := p.findQuote(report)
	out.span, out.quoted = span, quoted
	if !quoted {
		out.span = lineSpan(report.Line)
	}
	out.Found = quoted || p.inHunk(f, report.Line)
	if out.Found {
		p.put(&out, f)
	}
	out.Fingerprint = Digest(out.File, out.Quote, out.Category)
	return out
}

// findQuote looks in the file that the report names, then in that file as it was sent, then in the other changed files.
func (p *Placer) findQuote(report finding.Finding) (f *snapshot.File, span diff.Span, quoted bool) {
	f = p.file(report.File)
	if f != nil {
		span, quoted = p.index(f).Find(report.Quote, report.Line)
	}
	if f != nil && !quoted && p.sent[f.Path] != nil {
		sent := p.sent[f.Path]
		span, quoted = p.index(sent).Find(report.Quote, report.Line)
		if quoted || !p.inHunk(f, report.Line) {
			f = sent
		}
	}
	if quoted || p.inHunk(f, report.Line) || len(report.Quote) < minFragment {
		return f, span, quoted
	}
	// The right code under the wrong file name is still that code.
	other := p.only(func(f *snapshot.File) bool {
		_, holds := p.index(f).Exact(report.Quote, report.Line)
		return holds
	})
	if other == nil {
		return f, span, false
	}
	span, quoted = p.index(other).Exact(report.Quote, report.Line)
	return other, span, quoted
}

func (p *Placer) inHunk(f *snapshot.File, line int) bool { return f != nil && p.index(f).InHunk(line) }

// put gives a finding the place, the excerpt and the digest of the code at its span in f.
func (p *Placer) put(out *Placed, f *snapshot.File) {
	out.File = f.Path
	out.Line = min(out.span.Start+1, len(f.New))
	out.Code = Excerpt(f, out.span, out.Quote)
	out.CodeID = p.codeID(f, out.span)
}

// Follow finds where an earlier finding's code is now. edits holds, by old
// path, what changed after the finding was last placed, as far as that is known.
func (p *Placer) Follow(old *finding.Finding, edits map[string]*diff.File) Placed {
	out := Placed{Finding: *old, removed: QuotesRemovedLines(old)}
	out.Code = nil
	if edit := edits[old.File]; edit != nil {
		out.File = edit.Path
		out.Line = followLine(edit.Hunks, old.Line)
	}
	out.span = lineSpan(out.Line)
	f := p.source.File(out.File)
	if f == nil || f.Status == diff.Deleted {
		f = p.only(func(f *snapshot.File) bool { return Stored(f.OldPath) == old.File || Stored(f.Path) == old.File })
	}
	neverPlaced := old.CodeID == "" && old.Section != finding.Issue
	if f == nil || neverPlaced {
		if old.CodeID != "" {
			out.CodeID = Digest("gone")
		}
		return out
	}
	if span, quoted := p.findAgain(f, &out); quoted && !p.isLookalike(f, span, out.span, old.Line, edits[old.File]) {
		out.span, out.quoted = span, true
	}
	out.Found = true
	p.put(&out, f)
	if !out.quoted {
		out.Code = nil
	}
	return out
}

// findAgain looks for an earlier finding's quote. A part of it will do if that is how the finding was placed.
func (p *Placer) findAgain(f *snapshot.File, old *Placed) (diff.Span, bool) {
	if span, whole := p.index(f).Exact(old.Quote, old.Line); whole {
		return span, true
	}
	span, found := p.index(f).Find(old.Quote, old.Line)
	return span, found && (old.removed || p.codeID(f, span) == old.CodeID)
}

// isLookalike reports whether found is only the same text elsewhere: edit replaced the
// finding's own line, which is now at followed, and found is old code of another function.
func (p *Placer) isLookalike(f *snapshot.File, found, followed diff.Span, oldLine int, edit *diff.File) bool {
	if edit == nil || found.Len() == 0 || found.Has(followed.Start) || p.codeID(f, found) == p.codeID(f, followed) {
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

// Touched reports whether the change, or what was sent of it, touches the lines of a finding that has a place.
func (p *Placer) Touched(f Placed) bool {
	touches := func(h diff.Hunk) bool {
		if h.New.Len() == 0 || f.span.Len() == 0 { // a removal touches the lines on both sides of it
			return h.New.Start <= f.span.End && f.span.Start <= h.New.End
		}
		return h.New.Overlaps(f.span)
	}
	return slices.ContainsFunc([]*snapshot.File{p.source.File(f.File), p.sent[f.File]}, func(file *snapshot.File) bool {
		return file != nil && file.Status != "" && (len(file.Hunks) == 0 || slices.ContainsFunc(file.Hunks, touches))
	})
}

// Stored returns a path as it comes back from the ledger, whose JSON holds only UTF-8.
func Stored(path string) string { return string([]rune(path)) }

// spellings returns the paths that a model may mean by name, likeliest first.
func spellings(name string) []string {
	slashed := withSlashes(name)
	withoutLine := strings.TrimSuffix(strings.TrimRight(slashed, "0123456789-"), ":")
	return []string{
		name,
		path.Clean(unquoted(name)),
		slashed,
		strings.TrimPrefix(slashed, "a/"),
		strings.TrimPrefix(slashed, "b/"),
		withoutLine,
	}
}

func unquoted(name string) string {
	name = strings.Trim(strings.TrimSpace(name), "`")
	if inner, err := strconv.Unquote(name); err == nil {
		return inner
	}
	return name
}

func withSlashes(name string) string { return path.Clean(strings.ReplaceAll(unquoted(name), `\`, "/")) }

// file returns the file that a model means by name, or nil.
func (p *Placer) file(name string) *snapshot.File {
	for _, spelling := range spellings(name) {
		if f := cmp.Or(p.source.File(spelling), p.sent[spelling]); f != nil {
			return f
		}
	}
	name = withSlashes(name)
	return p.only(func(f *snapshot.File) bool {
		return f.OldPath == name || strings.HasSuffix(f.Path, "/"+name) || strings.HasSuffix(name, "/"+f.Path)
	})
}

// only returns the one changed file that fits, or nil.
func (p *Placer) only(fits func(*snapshot.File) bool) (found *snapshot.File) {
	for _, f := range p.source.Files {
		if !fits(f) {
			continue
		}
		if found != nil {
			return nil
		}
		found = f
	}
	return found
}
