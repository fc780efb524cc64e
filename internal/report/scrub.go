package report

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"gainsay/internal/finding"
	"gainsay/internal/gate"
)

// scrubber takes the user's machine out of a session, since reports are published.
// Reviewers see only relative paths, so their text stays as it is. The builder, a
// person and local programs are the ones who know more.
type scrubber struct {
	// root matches the repository's folder, if that is known.
	root *regexp.Regexp
}

const (
	marks     = `\s"'()<>` + "`"
	pathStart = `(^|[` + marks + `\[=:])(?:file://)?`
	pathPart  = `[^` + marks + `\[\]:]*`
)

func lazy(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}

var (
	homePath = lazy(pathStart + `(?:/(?:(?:home|Users)/[\w.-]+|root)/|[A-Za-z]:[\\/]Users[\\/][^\\/\n]+[\\/])`)
	anyPath  = lazy(pathStart + `(?:~?/[\w.-]` + pathPart + `/|[A-Za-z]:[\\/](?:` + pathPart + `[\\/])?)`)
	address  = lazy(`\b[a-z]+://[^` + marks + `]*[^` + marks + `.,;:]|` +
		`(?:\b\d{1,3}(?:\.\d{1,3}){3}|\[[0-9a-f:]+\]):\d+|\blookup [\w-]+\.[\w.-]+`)
)

func newScrubber(root string) scrubber {
	root = filepath.Clean(root)
	if filepath.Dir(root) == root {
		return scrubber{}
	}
	quoted := regexp.QuoteMeta(strings.ToValidUTF8(filepath.ToSlash(root), ""))
	return scrubber{regexp.MustCompile(pathStart + strings.ReplaceAll(quoted, "/", `[\\/]`) + `([\\/]|$|[` + marks + `,;:])`)}
}

// note cleans what the builder or a person wrote. Other absolute paths in it may well be routes, and stay.
func (h scrubber) note(s string) string {
	if !strings.ContainsAny(s, `/\`) {
		return s
	}
	if h.root != nil {
		s = h.root.ReplaceAllString(s, "$1.$2")
	}
	return homePath().ReplaceAllString(s, "$1~/")
}

func each(in []string, clean func(string) string) []string {
	out := slices.Clone(in)
	for i, s := range out {
		out[i] = clean(s)
	}
	return out
}

// output cleans what a local program printed: addresses go, and a path outside the repository keeps only its last name.
func (h scrubber) output(s string) string {
	if s == "" {
		return s
	}
	return anyPath().ReplaceAllString(address().ReplaceAllString(h.note(s), "[address]"), "$1…/")
}

func (h scrubber) finding(in *finding.Finding) *finding.Finding {
	f := *in
	if f.Source == finding.Check {
		for _, s := range []*string{&f.Title, &f.Why, &f.Fix, &f.Rule, &f.Quote} {
			*s = h.output(*s)
		}
	}
	f.ResolutionNote, f.History = finding.Note(h.note(string(f.ResolutionNote))), slices.Clone(f.History)
	for i, step := range f.History {
		f.History[i].Note = h.note(step.Note)
	}
	return &f
}

func (h scrubber) round(r gate.Round) gate.Round {
	r.Failure, r.Reviewers = h.output(r.Failure), slices.Clone(r.Reviewers)
	r.ChecksNotRun, r.Unsent = each(r.ChecksNotRun, h.output), each(r.Unsent, h.note)
	for i, reviewer := range r.Reviewers {
		r.Reviewers[i].Model = h.output(reviewer.Model) // a local server may name its model by its file
	}
	return r
}

func (h scrubber) assessment(a gate.Assessment) gate.Assessment {
	a.Partial = nil // it serves only to ask again, and Cross already sums it up
	a.Failure, a.Cross.Reviewer.Model = h.output(a.Failure), h.output(a.Cross.Reviewer.Model)
	a.Target, a.WaiverNote, a.Conditions = h.note(a.Target), h.note(a.WaiverNote), slices.Clone(a.Conditions)
	for _, o := range []*gate.Opinion{&a.Builder, &a.Final} {
		o.Reason, o.FixItems = h.note(o.Reason), each(o.FixItems, h.note)
	}
	for i, c := range a.Conditions {
		a.Conditions[i].Text = h.note(c.Text)
	}
	return a
}

func (h scrubber) decision(d gate.Decision) gate.Decision {
	d.ChecksNotRun, d.Unsent = each(d.ChecksNotRun, h.output), each(d.Unsent, h.note)
	d.Unread = slices.Clone(d.Unread)
	for i, s := range d.Unread {
		d.Unread[i].Reason = h.note(s.Reason) // it may quote a waiver
	}
	d.Reasons = append([]gate.Reason{}, d.Reasons...)
	for i, r := range d.Reasons {
		d.Reasons[i].Message = h.output(r.Message)
	}
	return d
}

// sessionInfo is the part of a session's header that may be published.
type sessionInfo struct {
	ID    string     `json:"id"`
	Began time.Time  `json:"began,omitzero"`
	Scope gate.Scope `json:"scope,omitzero"`
	Base  string     `json:"base"`
	// HadGate stays true after the session has ended.
	HadGate  bool                    `json:"hadGate"`
	Task     string                  `json:"task,omitempty"`
	Criteria []string                `json:"criteria,omitempty"`
	Dropped  []gate.DroppedCriterion `json:"droppedCriteria,omitempty"`
	End      *gate.End               `json:"end,omitempty"`
}

func (h scrubber) session(s *gate.Session) sessionInfo {
	info := sessionInfo{ID: s.ID, Began: s.Began, Scope: s.Scope, Base: s.Base}
	if g := s.Gate; g != nil {
		info.HadGate, info.Task, info.Criteria = true, h.note(g.Task), each(g.Criteria, h.note)
		for _, d := range g.Dropped {
			info.Dropped = append(info.Dropped, gate.DroppedCriterion{ID: d.ID, Text: h.note(d.Text), Note: h.note(d.Note)})
		}
	}
	if s.End != nil {
		info.End = new(*s.End)
		info.End.Note = h.note(s.End.Note)
	}
	return info
}
