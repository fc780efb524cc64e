package report

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode/utf16"

	"gainsay/internal/code/diff"
	"gainsay/internal/finding"
	"gainsay/internal/gate"
	"gainsay/internal/text"
)

// document is the JSON report. Its first five fields are those of `status --json`.
type document struct {
	Gated       bool               `json:"gated"`
	Round       int                `json:"round"`
	Verdict     gate.Verdict       `json:"verdict"`
	Reasons     []gate.Reason      `json:"reasons"`
	Findings    []*finding.Finding `json:"findings"`
	Summary     string             `json:"summary"`
	Skipped     []diff.Skipped     `json:"skipped"`
	Rounds      []gate.Round       `json:"rounds"`
	Assessments []gate.Assessment  `json:"assessments"`
	Usage       gate.Usage         `json:"usage"`
	Session     sessionInfo        `json:"session"`
	Project     string             `json:"project"`
	Version     string             `json:"version"`
}

func (v *view) json(w *bytes.Buffer) error {
	var all bytes.Buffer
	err := encode(&all, document{Gated: v.Gated, Round: len(v.Rounds), Verdict: v.Decision.Verdict, Reasons: v.Decision.Reasons,
		Findings: v.All, Summary: v.Walkthrough, Skipped: append([]diff.Skipped{}, v.Decision.Unread...), Rounds: v.Rounds,
		Assessments: v.shownAssessments(), Usage: v.Usage, Session: v.Session, Project: v.Project, Version: v.Version})
	holdsSecret := slices.ContainsFunc(v.Rounds, func(r gate.Round) bool { return r.HoldsSecret })
	w.WriteString(WithoutDigests(all.String(), holdsSecret || len(v.Rounds) == 0))
	return err
}

// shownAssessments leaves out the id of each tree that no round found free of secrets.
func (v *view) shownAssessments() []gate.Assessment {
	shown := func(id string) string {
		if id == v.Session.Base || slices.ContainsFunc(v.Rounds, func(r gate.Round) bool { return r.ShownTree() == id }) {
			return id
		}
		return ""
	}
	list := slices.Clone(v.Assessments)
	for i, a := range list {
		list[i].From, list[i].Tree = shown(a.From), shown(a.Tree)
	}
	return list
}

// encode writes doc as JSON that is safe on a terminal too: what text.Safe would spell out is a \u escape.
func encode(w *bytes.Buffer, doc any) error {
	var b strings.Builder
	enc := json.NewEncoder(&b)
	enc.SetIndent("", "  ")
	enc.SetEscapeHTML(false)
	if err := enc.Encode(doc); err != nil {
		return err
	}
	s, done := b.String(), 0
	for i, r := range s {
		if r > '~' && text.Safe(string(r)) != string(r) {
			w.WriteString(s[done:i])
			for _, unit := range utf16.AppendRune(nil, r) {
				fmt.Fprintf(w, `\u%04x`, unit)
			}
			done = i + len(string(r))
		}
	}
	_, err := w.WriteString(s[done:])
	return err
}
