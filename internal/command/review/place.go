package review

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"path"
	"strconv"
	"strings"

	"gainsay/internal/code/diff"
	"gainsay/internal/code/outline"
	"gainsay/internal/code/snapshot"
	"gainsay/internal/finding"
	"gainsay/internal/finding/match"
	"gainsay/internal/model/panel"
	"gainsay/internal/text"
)

// placer ties findings to the code of one snapshot.
type placer struct {
	source *snapshot.Reader
	// sent are the files as the reviewer saw them. In a later round they hold lines that the whole change does not.
	sent    map[string]*snapshot.File
	indexes map[*snapshot.File]*match.Index
	// functions caches the digests of functions, which many findings can share.
	functions map[functionKey]string
}

type functionKey struct {
	path string
	span diff.Span
}

func newPlacer(source *snapshot.Reader, sent []*snapshot.File) *placer {
	p := &placer{source, map[string]*snapshot.File{}, map[*snapshot.File]*match.Index{}, map[functionKey]string{}}
	for _, f := range sent {
		p.sent[f.Path] = f
	}
	return p
}

func (p *placer) index(f *snapshot.File) *match.Index {
	if p.indexes[f] == nil {
		p.indexes[f] = match.NewIndex(f.File)
	}
	return p.indexes[f]
}

// digest names parts, whatever their white space.
func digest(parts ...string) string {
	h := sha256.New()
	for _, part := range parts {
		if part = strings.Join(strings.Fields(part), ""); part != "" {
			fmt.Fprintln(h, part)
		}
	}
	return hex.EncodeToString(h.Sum(nil)[:8])
}

// codeID digests the function that holds s, or else the lines of s.
func (p *placer) codeID(f *snapshot.File, s diff.Span) string {
	if sym, ok := f.Enclosing(s.Start); ok && (sym.Kind == outline.Func || sym.Kind == outline.Block) {
		s = diff.Span{Start: sym.Head, End: sym.Span.End}
	}
	key := functionKey{f.Path, diff.Merge([]diff.Span{{Start: s.Start, End: max(s.End, s.Start+1)}}, len(f.New))[0]}
	if p.functions[key] == "" {
		p.functions[key] = digest(f.New[key.span.Start:key.span.End]...)
	}
	return p.functions[key]
}

// excerpt returns the few rows that are shown with a finding at s.
func excerpt(f *snapshot.File, s diff.Span) []diff.Row {
	const around, most, longest = 2, 10, 200
	rows := f.Rows(diff.Merge([]diff.Span{{Start: s.Start - around, End: min(s.End, s.Start+4) + around}}, len(f.New))[0])
	blank := func(r diff.Row) bool { return r.Mark == " " && strings.TrimSpace(r.Text) == "" }
	for len(rows) > 0 && blank(rows[0]) {
		rows = rows[1:]
	}
	for len(rows) > 0 && blank(rows[len(rows)-1]) {
		rows = rows[:len(rows)-1]
	}
	var kept []diff.Row
	for i, r := range rows {
		// Removed lines give way first, unless they are what the finding is about.
		if len(kept) < most && (r.Mark != "-" || s.Len() == 0 || len(kept)+len(rows)-i <= most) {
			r.Text = text.Clip(r.Text, longest)
			kept = append(kept, r)
		}
	}
	return kept
}

// put places a finding at s.
func (p *placer) put(out *finding.Finding, f *snapshot.File, s diff.Span) {
	out.File, out.Line = f.Path, min(s.Start+1, len(f.New))
	out.Code, out.CodeID = excerpt(f, s), p.codeID(f, s)
}

// spellings returns the paths that a model may mean by name, likeliest first.
func spellings(name string) []string {
	tidy := strings.Trim(strings.TrimSpace(name), "`")
	if unquoted, err := strconv.Unquote(tidy); err == nil {
		tidy = unquoted
	}
	all := []string{name, path.Clean(tidy)}
	tidy = path.Clean(strings.ReplaceAll(tidy, `\`, "/"))
	bare := strings.TrimSuffix(strings.TrimRight(tidy, "0123456789-"), ":")
	return append(all, tidy, strings.TrimPrefix(tidy, "a/"), strings.TrimPrefix(tidy, "b/"), bare)
}

// fetch loads the unchanged files that reports point at.
func (p *placer) fetch(ctx context.Context, reports []report) error {
	var paths []string
	for _, r := range reports {
		if p.source.File(r.File) == nil {
			paths = append(paths, spellings(r.File)...)
		}
	}
	return p.source.Fetch(ctx, paths)
}

// file returns the file that a model means by name, or nil.
func (p *placer) file(name string) *snapshot.File {
	names := spellings(name)
	for _, spelling := range names {
		if f := cmp.Or(p.source.File(spelling), p.sent[spelling]); f != nil {
			return f
		}
	}
	return p.only(func(f *snapshot.File) bool {
		return f.OldPath == names[2] || strings.HasSuffix(f.Path, "/"+names[2]) || strings.HasSuffix(names[2], "/"+f.Path)
	})
}

// only returns the one changed file that match accepts, or nil.
func (p *placer) only(match func(*snapshot.File) bool) (found *snapshot.File) {
	for _, f := range p.source.Files {
		if match(f) {
			if found != nil {
				return nil
			}
			found = f
		}
	}
	return found
}

// placed is a finding with the lines that it quotes.
type placed struct {
	finding.Finding
	span diff.Span
	// quoted is true if span comes from the quote, and not just from a line number.
	quoted bool
	sameAs string
}

// place turns a report into a finding. Nothing is dropped: one that points at
// code that is not there, or that the reviewer doubts, is an open question.
func (p *placer) place(r report, by string, minConfidence int) placed {
	confidence, given := r.confidence()
	out := placed{sameAs: r.SameAs, Finding: finding.Finding{
		Title: r.Title, Severity: r.Severity, Category: r.Category, File: panel.Clean(r.File, 300), Line: r.line(), Why: r.Why, Fix: r.Fix,
		Confidence: confidence, Section: finding.Issue, Source: finding.Model, Reviewers: []string{by}, Quote: r.Quote}}
	out.span = diff.Span{Start: out.Line - 1, End: out.Line}

	var span diff.Span
	f := p.file(r.File)
	if f != nil {
		span, out.quoted = p.index(f).Find(r.Quote, out.Line)
	}
	if f != nil && !out.quoted && p.sent[f.Path] != nil {
		sent := p.sent[f.Path]
		if span, out.quoted = p.index(sent).Find(r.Quote, out.Line); out.quoted || !p.index(f).InHunk(out.Line) {
			f = sent
		}
	}
	if !out.quoted && (f == nil || !p.index(f).InHunk(out.Line)) {
		// The right code under the wrong file name is still that code.
		if other := p.only(func(f *snapshot.File) bool { _, ok := p.index(f).Exact(r.Quote, out.Line); return ok }); other != nil && len(r.Quote) >= 12 {
			f = other
			span, out.quoted = p.index(f).Exact(r.Quote, out.Line)
		}
	}
	switch {
	case out.quoted:
		out.span = span
		p.put(&out.Finding, f, span)
	case f != nil && p.index(f).InHunk(out.Line):
		p.put(&out.Finding, f, out.span)
	default:
		out.Section, out.Doubt = finding.Question, "the code that it quotes was not found"
	}
	switch {
	case r.Nitpick:
		out.Section, out.Doubt = finding.Nitpick, ""
	case given && confidence < minConfidence && out.Doubt == "":
		out.Section, out.Doubt = finding.Question, fmt.Sprintf("confidence %d", confidence)
	}
	out.Fingerprint = digest(out.File, out.Quote, out.Category)
	return out
}

// follow finds where an earlier finding's code is now. since is what changed after it was last placed, if known.
func (p *placer) follow(old *finding.Finding, since map[string]*diff.File) placed {
	out := placed{Finding: *old}
	out.Code = nil
	if edit := since[old.File]; edit != nil {
		out.File, out.Line = edit.Path, match.Follow(edit.Hunks, old.Line)
	}
	f := p.source.File(out.File)
	if f == nil || f.Status == diff.Deleted {
		f = p.only(func(f *snapshot.File) bool { return stored(f.OldPath) == old.File || stored(f.Path) == old.File })
	}
	if f == nil || old.CodeID == "" && old.Section != finding.Issue {
		if old.CodeID != "" {
			out.CodeID = digest("gone")
		}
		out.span = diff.Span{Start: out.Line - 1, End: out.Line}
		return out
	}
	if out.span, out.quoted = p.index(f).Exact(old.Quote, out.Line); !out.quoted {
		out.span = diff.Span{Start: out.Line - 1, End: out.Line}
	}
	if p.put(&out.Finding, f, out.span); !out.quoted {
		out.Code = nil
	}
	return out
}
