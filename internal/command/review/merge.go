package review

import (
	"slices"
	"strconv"
	"strings"

	"gainsay/internal/finding"
	"gainsay/internal/finding/match"
	"gainsay/internal/gate"
)

// merger decides which reports are of one problem. Wrongly merging two bugs is
// worse than showing one twice, so place and wording must both agree, and one
// answer's findings are never merged with each other unless they are identical.
type merger struct {
	// cells holds the findings so far by file and stretch of lines.
	cells map[cell][]*entry
	byID  map[string]*entry
	// exact holds them by file, line and title.
	exact        map[string]*entry
	fingerprints map[string]bool
	reported     []*entry
}

type cell struct {
	file    string
	stretch int
}

const (
	// near is how many lines apart two findings may be when a quote cannot say.
	near = 3
	// stretch is the height of a cell. A quote is never taken to be longer.
	stretch = 16
	// maxRivals bounds the comparisons for one report.
	maxRivals = 1000
)

// entry is a finding of the ledger, or a new one of this round.
type entry struct {
	placed
	wording *match.Wording
	// now is this round's report of it, if there is one. answers lists the answers that had it.
	now     *finding.Finding
	answers []int
}

func (e *entry) text() match.Wording {
	if e.wording == nil {
		e.wording = new(match.NewWording(e.Title + ". " + e.Why))
	}
	return *e.wording
}

func (e *entry) key() string {
	return e.File + "\x00" + strconv.Itoa(e.Line) + "\x00" + strings.ToLower(e.Title) + "\x00" + e.Why
}

func newMerger(known []placed) *merger {
	m := &merger{cells: map[cell][]*entry{}, byID: map[string]*entry{}, exact: map[string]*entry{}, fingerprints: map[string]bool{}}
	for _, f := range known {
		m.byID[f.ID] = &entry{placed: f}
		m.remember(m.byID[f.ID])
	}
	return m
}

func (m *merger) remember(e *entry) {
	at := cell{e.File, e.span.Start / stretch}
	m.cells[at], m.exact[e.key()], m.fingerprints[e.Fingerprint] = append(m.cells[at], e), e, true
}

// add takes in one report from the answer with this number.
func (m *merger) add(p placed, answer int) {
	report := &entry{placed: p}
	e := m.match(report, answer)
	if e == nil {
		for e = report; m.fingerprints[e.Fingerprint]; { // another problem in the same code
			e.Fingerprint = digest(e.Fingerprint, e.Title, strconv.Itoa(e.Line))
		}
		m.remember(e)
	}
	now := report.Finding
	now.ID, now.Fingerprint = e.ID, e.Fingerprint
	if e.answers = append(e.answers, answer); e.now == nil {
		e.now, m.reported = &now, append(m.reported, e)
		return
	}
	reviewers := e.now.Reviewers
	if !slices.Contains(reviewers, now.Reviewers[0]) {
		reviewers = append(reviewers, now.Reviewers[0])
	}
	e.now = finding.Sorted([]*finding.Finding{e.now, &now})[0] // a panel never votes a finding down
	e.now.Reviewers = reviewers
}

func (m *merger) match(r *entry, answer int) *entry {
	if e := m.byID[strings.ToUpper(strings.TrimSpace(r.sameAs))]; e != nil && !slices.Contains(e.answers, answer) && !apart(e, r) {
		if e.File == r.File && (!dismissed(e) || samePlace(e, r)) || e.text().Same(r.text()) && (!dismissed(e) || !e.quoted) {
			return e
		}
	}
	if e := m.exact[r.key()]; e != nil {
		return e
	}
	var best *entry
	var bestScore float64
	rivals := 0
	for _, shift := range []int{0, -1, 1} {
		for _, e := range m.cells[cell{r.File, r.span.Start/stretch + shift}] {
			if rivals++; rivals > maxRivals {
				return best
			}
			if slices.Contains(e.answers, answer) || !samePlace(e, r) || !strings.EqualFold(e.Title, r.Title) && !e.text().Same(r.text()) {
				continue
			}
			if score := e.text().Score(r.text()); best == nil || score > bestScore {
				best, bestScore = e, score
			}
		}
	}
	return best
}

func dismissed(e *entry) bool { return e.State == finding.Closed && e.Resolution != finding.Fixed }

// apart reports whether r quotes other code than an unclosed finding does, with both still there.
// That is the same mistake made twice, and mending the first would close the second.
func apart(e, r *entry) bool {
	return e.State != finding.Closed && e.quoted && r.quoted && !samePlace(e, r) && (e.File != r.File || e.CodeID != r.CodeID)
}

func samePlace(a, b *entry) bool {
	slack := near
	if a.quoted && b.quoted {
		slack = 0
	}
	end := func(e *entry) int { return max(e.span.End, e.span.Start+1) }
	return a.File == b.File && a.span.Start < end(b)+slack && b.span.Start < end(a)+slack
}

// moves follows the blockers whose quoted code is gone to where they were reported again.
func (m *merger) moves() (moves []gate.Move) {
	for _, e := range m.reported {
		if e.Blocking && !e.quoted && e.now.CodeID != "" {
			moves = append(moves, moveTo(e.now))
		}
	}
	return moves
}

func moveTo(f *finding.Finding) gate.Move {
	return gate.Move{ID: f.ID, File: f.File, Line: f.Line, CodeID: f.CodeID, Code: f.Code}
}

// findings returns this round's reports, merged. One that repeats a finding of the ledger has its id.
func (m *merger) findings() []finding.Finding {
	out := make([]finding.Finding, len(m.reported))
	for i, e := range m.reported {
		out[i] = *e.now
	}
	return out
}
