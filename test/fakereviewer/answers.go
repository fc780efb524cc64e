package main

import (
	"cmp"
	"strconv"
	"strings"
)

type finding struct {
	Title      string `json:"title"`
	Severity   string `json:"severity"`
	Category   string `json:"category"`
	File       string `json:"file"`
	Line       int    `json:"line"`
	Quote      string `json:"quote"`
	Why        string `json:"why"`
	Fix        string `json:"fix"`
	Confidence int    `json:"confidence"`
}

// word is a ruling, a verifier's check or the answer to a condition.
type word struct {
	ID       string `json:"id"`
	Ruling   string `json:"ruling,omitempty"`
	Verdict  string `json:"verdict,omitempty"`
	Met      string `json:"met,omitempty"`
	Reason   string `json:"reason,omitempty"`
	Evidence string `json:"evidence,omitempty"`
}

// entry is a finding or a condition that the prompt asks about.
type entry struct {
	id   string
	text string
	// quote is the line that a finding quoted.
	quote string
}

// scan returns the bugs on the prompt's added lines, the code that it shows as
// it is now, and its entries whose ids start with prefix.
func (c *call) scan(prefix string) (bugs []finding, code map[string]bool, entries []*entry) {
	bugs, code = []finding{}, map[string]bool{}
	var file string
	var current *entry
	quoted := false
	for line := range strings.Lines(c.prompt) {
		line = strings.TrimSuffix(line, "\n")
		margin, text, isCode := strings.Cut(line, "|")
		number, err := strconv.Atoi(strings.TrimRight(margin, "+ "))
		switch {
		case strings.HasPrefix(line, "## "):
			file, current = line[3:], nil
			if i := strings.LastIndex(file, " ("); i >= 0 {
				file = file[:i]
			}
			id, _, _ := strings.Cut(line[3:], " ")
			if _, err := strconv.Atoi(strings.TrimPrefix(id, prefix)); err == nil && strings.HasPrefix(id, prefix) {
				current = &entry{id: id}
				entries = append(entries, current)
			}
		case strings.HasPrefix(line, "# "):
			current = nil
		case current != nil:
			if current.text += line + "\n"; quoted {
				current.quote = strings.TrimSpace(line[1:])
			}
			quoted = line == "It quoted:"
		case isCode && err == nil:
			code[strings.TrimSpace(text)] = true
			if _, rest, ok := strings.Cut(text, "BUG"); ok && strings.HasSuffix(margin, "+") {
				bugs = append(bugs, bug(file, number, text, rest))
			}
		}
	}
	return bugs, code, entries
}

func bug(file string, line int, quote, rest string) finding {
	severity := "high"
	if strings.HasPrefix(rest, "(") {
		severity, rest, _ = strings.Cut(rest[1:], ")")
	}
	title := cmp.Or(strings.TrimSpace(rest), "a bug")
	return finding{title, severity, "correctness", file, line, quote, "It goes wrong: " + title + ".", "Mend it.", 90}
}

// review takes the modes blind (report nothing), relent, stand, no-rulings, and assessing (judge the criteria too).
func (c *call) review() any {
	bugs, code, entries := c.scan("F")
	rulings := []word{}
	for _, e := range entries {
		ruling := word{ID: e.id, Ruling: "resolved", Reason: "The line is gone."}
		if !c.is("relent") && (code[e.quote] || c.is("stand")) {
			ruling = word{ID: e.id, Ruling: "stands", Reason: "The line is still there."}
		}
		if !c.is("no-rulings") {
			rulings = append(rulings, ruling)
		}
	}
	if c.is("blind") || c.is("relent") || c.is("no-rulings") {
		bugs = bugs[:0]
	}
	var judged *assessment
	if c.is("assessing") {
		judged = c.assess(nil)
	}
	return struct {
		Findings []finding `json:"findings"`
		Rulings  []word    `json:"rulings"`
		Summary  string    `json:"summary"`
		Risk     string    `json:"risk"`
		*assessment
	}{bugs, rulings, "The change edits some files.", "medium", judged}
}

// verify takes the mode refute.
func (c *call) verify() any {
	_, _, entries := c.scan("F")
	checks := []word{}
	for _, e := range entries {
		check := word{ID: e.id, Verdict: "confirmed", Reason: "The code shows it."}
		if c.is("refute") {
			check = word{ID: e.id, Verdict: "refuted", Reason: "A guard above prevents it."}
		}
		checks = append(checks, check)
	}
	return struct {
		Checks []word `json:"checks"`
	}{checks}
}

type assessment struct {
	Verdict      string   `json:"verdict"`
	Conditions   []word   `json:"conditions"`
	MissedIssues []string `json:"missedIssues"`
	FixItems     []string `json:"fixItems"`
}

// assess says FIX for an unmet condition or a bug.
func (c *call) assess(bugs []finding) *assessment {
	_, _, entries := c.scan("C")
	verdict, conditions, items := "PASS", []word{}, []string{}
	for _, e := range entries {
		met := word{ID: e.id, Met: "yes", Evidence: "The change does this."}
		if strings.Contains(e.text, "UNMET") {
			met, items = word{ID: e.id, Met: "no", Evidence: "Nothing does this."}, append(items, "Meet "+e.id)
		}
		conditions = append(conditions, met)
	}
	for _, b := range bugs {
		items = append(items, "Mend "+b.Title)
	}
	if len(items) > 0 {
		verdict = "FIX"
	}
	return &assessment{verdict, conditions, items, items}
}
