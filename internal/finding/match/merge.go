package match

import (
	"slices"
	"strconv"
	"strings"

	"gainsay/internal/finding"
	"gainsay/internal/text"
)

// Merger decides which reports are of one problem. Wrongly merging two bugs is
// worse than showing one twice, so place and wording must both agree, and one
// answer's findings are never merged with each other unless they are identical.
type Merger struct {
	// cells holds the findings so far by file and stretch of lines.
	cells map[cell][]*entry
	byID  map[string]*entry
	// exact holds them by file, line and words.
	exact map[string]*entry
	// fixed holds, by the digest of their quotes, those that were fixed by changing the quoted code.
	fixed        map[string][]*entry
	fingerprints map[string]bool
	reported     []*entry
}

// cell is a line of a file, or a stretch of lines, by its index.
type cell struct {
	file  string
	index int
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
	Placed
	parsed *Wording
	// now is this round's report of it, if there is one. answers lists the answers that had it.
	now     *finding.Finding
	answers []int
}

func (e *entry) wording() Wording {
	if e.parsed == nil {
		e.parsed = new(NewWording(e.Title + ". " + e.Why))
	}
	return *e.parsed
}

func (e *entry) key() string {
	return e.File + "\x00" + strconv.Itoa(e.Line) + "\x00" + strings.ToLower(e.Title) + "\x00" + e.Why
}

// NewMerger returns a Merger that knows the findings of the ledger.
func NewMerger(known []Placed) *Merger {
	m := &Merger{
		cells:        map[cell][]*entry{},
		byID:         map[string]*entry{},
		exact:        map[string]*entry{},
		fixed:        map[string][]*entry{},
		fingerprints: map[string]bool{},
	}
	for _, f := range known {
		e := &entry{Placed: f}
		m.byID[f.ID] = e
		m.remember(e)
		if f.Mended() && !f.quoted && !f.removed {
			m.fixed[Digest(f.Quote)] = append(m.fixed[Digest(f.Quote)], e)
		}
	}
	return m
}

func (m *Merger) remember(e *entry) {
	at := cell{e.File, e.span.Start / stretch}
	m.fingerprints[e.Fingerprint] = true
	if !e.Withdrawn {
		m.cells[at] = append(m.cells[at], e)
		m.exact[e.key()] = e
	}
}

// AddAll takes in all the reports of one answer, and returns what Add does for each.
func (m *Merger) AddAll(reports []Placed, answer int) (fingerprints []string) {
	linesOf := func(p Placed) (lines []cell) {
		for i := range min(max(p.span.Len(), 1), stretch) {
			lines = append(lines, cell{p.File, p.span.Start + i})
		}
		return lines
	}
	reportsOn := map[cell]int{}
	reportsAt := map[*entry]int{}
	for _, p := range reports {
		reportsAt[m.onlyOneAt(p)]++
		for _, l := range linesOf(p) {
			reportsOn[l]++
		}
	}
	for _, p := range reports {
		sharesLine := slices.ContainsFunc(linesOf(p), func(l cell) bool { return reportsOn[l] > 1 })
		e := m.onlyOneAt(p)
		p.crowded = sharesLine || e != nil && reportsAt[e] > 1
		fingerprints = append(fingerprints, m.Add(p, answer))
	}
	return fingerprints
}

// Add takes in one report from the answer with this number. It returns the fingerprint of the finding that stands for it.
func (m *Merger) Add(p Placed, answer int) (fingerprint string) {
	report := &entry{Placed: p}
	if m.echoesFixed(report) {
		return ""
	}
	var e *entry
	if !p.Withdrawn { // a withdrawn report speaks for no other finding, and none for it
		e = m.match(report, answer)
	}
	if e == nil {
		e = report
		for m.fingerprints[e.Fingerprint] { // it is another problem in the same code
			e.Fingerprint = Digest(e.Fingerprint, e.Title, strconv.Itoa(e.Line))
		}
		m.remember(e)
	}
	now := report.Finding
	now.ID, now.Fingerprint = e.ID, e.Fingerprint
	e.answers = append(e.answers, answer)
	if e.now == nil {
		e.now = &now
		m.reported = append(m.reported, e)
		return e.Fingerprint
	}
	reviewers := text.Unique(e.now.Reviewers, now.Reviewers)
	e.now = finding.Sorted([]*finding.Finding{e.now, &now})[0] // a panel never votes a finding down
	e.now.Reviewers = reviewers
	return e.Fingerprint
}

// RepeatsIssue reports whether p repeats an issue of the ledger.
func (m *Merger) RepeatsIssue(p Placed) bool {
	e := m.match(&entry{Placed: p}, -1)
	return e != nil && e.ID != "" && e.Section == finding.Issue
}

// echoesFixed reports whether report only repeats a fixed finding, and quotes the code that the fix took away.
func (m *Merger) echoesFixed(report *entry) bool {
	if report.Quote == "" || report.quoted && report.span.Len() > 0 {
		return false
	}
	return slices.ContainsFunc(m.fixed[Digest(report.Quote)], func(e *entry) bool {
		named := strings.EqualFold(strings.TrimSpace(report.SameAs), e.ID)
		return named || e.File == report.File && sameWords(e, report)
	})
}

// match returns the finding that report repeats, or nil.
func (m *Merger) match(report *entry, answer int) *entry {
	named := m.byID[strings.ToUpper(strings.TrimSpace(report.SameAs))]
	if named != nil && !slices.Contains(named.answers, answer) && mayBeNamed(named, report) {
		return named
	}
	if e := m.exact[report.key()]; e != nil {
		return e
	}
	var best *entry
	var bestScore float64
	here := m.at(report)
	if len(here) == 1 && dismissalCovers(here[0], report) {
		return here[0]
	}
	for _, e := range here {
		if slices.Contains(e.answers, answer) || !sameWords(e, report) {
			continue
		}
		if score := e.wording().Score(report.wording()); best == nil || score > bestScore {
			best, bestScore = e, score
		}
	}
	return best
}

// onlyOneAt returns the finding on the lines of p, if there is just one.
func (m *Merger) onlyOneAt(p Placed) *entry {
	if here := m.at(&entry{Placed: p}); len(here) == 1 {
		return here[0]
	}
	return nil
}

// at returns the findings on the lines of report.
func (m *Merger) at(report *entry) (found []*entry) {
	for _, shift := range []int{0, -1, 1} {
		more := m.cells[cell{report.File, report.span.Start/stretch + shift}]
		found = append(found, more[:min(len(more), maxRivals-len(found))]...)
	}
	return slices.DeleteFunc(found, func(e *entry) bool { return !samePlace(e, report) })
}

// mayBeNamed reports whether to take a reviewer's word that report repeats e.
// A dismissal covers only its own code, so new code cannot hide behind one.
func mayBeNamed(e, report *entry) bool {
	switch {
	case madeTwice(e, report):
		return false
	case e.Dismissed():
		return samePlace(e, report) || !e.quoted && e.wording().Same(report.wording())
	}
	return e.File == report.File || e.wording().Same(report.wording())
}

// dismissalCovers reports whether a person has dismissed e, and report is its return in other words: it quotes
// the same unchanged code, is no graver, and nothing shows that the lines hold a second problem.
func dismissalCovers(e, report *entry) bool {
	holds := e.DismissedByPerson() && e.Last().CodeID == e.CodeID
	secondProblem := e.Distinct || report.Distinct || report.crowded
	return holds && e.quoted && report.quoted && !secondProblem && report.Severity.Rank() >= e.Severity.Rank()
}

// madeTwice reports whether report is about other code than an unclosed finding does, with both still there.
// If they were merged, mending the first would close the second.
func madeTwice(e, report *entry) bool {
	sameFunction := e.File == report.File && e.CodeID == report.CodeID
	return !e.IsClosed() && stillThere(e) && report.Found && !samePlace(e, report) && !sameFunction
}

// stillThere reports whether a finding's quote is found, or else its code is as it was when the problem was last seen.
func stillThere(e *entry) bool {
	return e.quoted || e.CodeID != "" && slices.ContainsFunc(e.History, func(step finding.Step) bool {
		return step.Action.FoundIt() && step.CodeID == e.CodeID
	})
}

func sameWords(a, b *entry) bool {
	return strings.EqualFold(a.Title, b.Title) || a.wording().Same(b.wording())
}

func samePlace(a, b *entry) bool {
	slack := near
	if a.quoted && b.quoted {
		slack = 0
	}
	end := func(e *entry) int { return max(e.span.End, e.span.Start+1) }
	return a.File == b.File && a.span.Start < end(b)+slack && b.span.Start < end(a)+slack
}

// Moved returns the blockers whose quoted code is gone, at the places where they were reported again.
func (m *Merger) Moved() (moved []*finding.Finding) {
	for _, e := range m.reported {
		if e.Blocking && !stillThere(e) && e.now.CodeID != "" {
			moved = append(moved, e.now)
		}
	}
	return moved
}

// Findings returns this round's reports, merged. One that repeats a finding of the ledger has its id.
func (m *Merger) Findings() []finding.Finding {
	out := make([]finding.Finding, len(m.reported))
	for i, e := range m.reported {
		out[i] = *e.now
	}
	return out
}
