// Package report writes a session for people and for other tools. It reads
// nothing but its arguments, so the same session always gives the same bytes.
package report

import (
	"bytes"
	"fmt"
	"io"
	"strings"

	"gainsay/internal/code/diff"
	"gainsay/internal/finding"
	"gainsay/internal/gate"
)

// Report is what every format is written from.
type Report struct {
	Session *gate.Session
	// Decision is the verdict and its reasons now, or at the session's end.
	Decision gate.Decision
	// Patches are the last round's masked diff. Without them each finding shows its own code.
	Patches []diff.Patch
	// Project is the name of the repository's folder.
	Project string
	// Root is the path of that folder. It is never printed: paths under it are made relative.
	Root    string
	Version string
	// Nitpicks shows the minor findings, which are otherwise only counted. JSON always has them.
	Nitpicks bool
}

// Formats lists what Write takes.
var Formats = []string{"markdown", "json", "sarif", "html", "github", "gitlab"}

// Write writes r in one of Formats. It leaves r as it was.
func Write(w io.Writer, format string, r Report) error {
	var write func(*view, *bytes.Buffer) error
	switch format {
	case "markdown":
		write = (*view).markdown
	case "json":
		write = (*view).json
	case "sarif":
		write = (*view).sarif
	case "html":
		write = (*view).html
	case "github":
		write = (*view).annotations
	case "gitlab":
		write = (*view).gitlab
	default:
		return fmt.Errorf("%q is no report format; use one of %s", format, strings.Join(Formats, ", "))
	}
	var out bytes.Buffer
	if err := write(newView(r), &out); err != nil {
		return err
	}
	_, err := out.WriteTo(w)
	return err
}

// view is a Report that is fit to publish. Formats see nothing else, so none
// can print the policy, the owner or a path of the user's machine.
type view struct {
	Project, Version string
	Decision         gate.Decision
	Session          sessionInfo
	Gated            bool
	Patches          []diff.Patch
	// All holds every finding, by priority. Shown lacks the nitpicks that are only counted.
	// Unfolded, which is for Markdown, also lacks the minor questions.
	All, Shown, Unfolded []*finding.Finding
	Rounds               []gate.Round
	Assessments          []gate.Assessment
	Usage                gate.Usage
	// Latest is the last complete round, or else the last one, or else empty.
	Latest      gate.Round
	Walkthrough string
	// waived is the work that a person let through unread.
	waived []exception
}

func newView(r Report) *view {
	s := r.Session
	if s == nil {
		s = &gate.Session{}
	}
	hide := newScrubber(r.Root)
	v := &view{Project: r.Project, Version: r.Version, Gated: s.Gated(), Patches: r.Patches,
		Decision: hide.decision(r.Decision), Session: hide.session(s),
		All: finding.Sorted(s.Findings), Rounds: []gate.Round{}, Assessments: []gate.Assessment{}}
	for i, f := range v.All {
		v.All[i] = hide.finding(f)
	}
	v.Shown = finding.Where(v.All, func(f *finding.Finding) bool { return r.Nitpicks || f.Section != finding.Nitpick })
	v.Unfolded = finding.Where(v.All, func(f *finding.Finding) bool { return r.Nitpicks || !f.Minor() })
	for _, round := range s.Rounds {
		if round.OfNothing {
			continue
		}
		round = hide.round(round)
		v.Rounds = append(v.Rounds, round)
		v.spend(round.Usage)
		if strings.TrimSpace(round.Summary) != "" {
			v.Walkthrough = round.Summary
		}
		if round.Complete() || v.Latest.Number == 0 || !v.Latest.Complete() {
			v.Latest = round
		}
	}
	for _, a := range s.Assessments {
		v.Assessments = append(v.Assessments, hide.assessment(*a))
		v.spend(a.Spent)
	}
	for _, u := range s.Unread {
		v.waived = append(v.waived, exception{u.ID, hide.output(u.What), "waived unread", hide.note(u.Note)})
	}
	return v
}
