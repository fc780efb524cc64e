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
}

// NewPlacer returns a Placer for the code that source serves.
func NewPlacer(source *snapshot.Reader) *Placer {
	return &Placer{source, map[string]*snapshot.File{}, map[*snapshot.File]*Index{}}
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
		p.indexes[f] = NewIndex(f)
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
		p.index(f).put(&out)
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

// put gives a finding the place, the excerpt and the digest of the code at its span.
func (x *Index) put(out *Placed) {
	out.File = x.file.Path
	out.Line = min(out.span.Start+1, len(x.file.New))
	out.Code = Excerpt(x.file, out.span, out.Quote)
	out.CodeID = x.codeID(out.span)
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
