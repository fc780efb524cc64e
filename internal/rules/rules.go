// Package rules is the built-in reviewer. It needs no model, and catches the
// ways in which unfinished work is passed off as done.
//
// Only what the diff proves is reported as an issue of medium severity or
// worse. What is merely suspicious is a low issue or a question.
package rules

import (
	"cmp"
	"iter"
	"slices"
	"strings"
	"sync"
	"unicode"

	"gainsay/internal/code/diff"
	"gainsay/internal/finding"
	"gainsay/internal/proc/pool"
	"gainsay/internal/text"
)

const (
	// maxPerRule caps the findings of one rule in one file.
	maxPerRule = 5
	maxQuote   = 200
)

// Input is a change as the rules see it. Its lines are unmasked.
type Input struct {
	Files []*diff.File
	// Unsent are the files that no reviewer sees. Only secrets and conflict markers are looked for in them.
	Unsent []*diff.File
	// SecretFiles are the secret files that the change stages or commits.
	SecretFiles []diff.Blob
	// SecretID names a secret's value without giving it away.
	SecretID func(value string) string
}

// Run returns the findings for a change, masked, in the order of its files.
//
// The finding of a secret has the SecretID of its value as its CodeID. Rule, File and
// Quote together identify any other finding, and survive edits elsewhere in the file.
func Run(in Input) []finding.Finding {
	c := newEdits(in)
	perFile := make([][]finding.Finding, len(c.files))
	pool.Each(len(c.files), func(i int) {
		if f := c.files[i]; f.Status != diff.Deleted && len(f.Hunks) > 0 {
			perFile[i] = c.review(f)
		}
	})
	found := slices.Concat(perFile...)
	for _, b := range in.SecretFiles {
		f := secretFile(b.Path)
		f.CodeID = in.SecretID(b.ID)
		found = append(found, f)
	}
	return found
}

func (c *edits) review(f *file) []finding.Finding {
	groups := [][]report{conflicts(f)}
	if !f.unsent {
		groups = append(groups, c.marked(f), c.assertions(f), syntax(f))
	}
	var found []finding.Finding
	perRule := map[*rule]int{}
	for _, reports := range groups {
		slices.SortStableFunc(reports, func(a, b report) int { return cmp.Compare(b.proof, a.proof) })
		for _, r := range reports {
			next := r.placedIn(f)
			repeats := func(other finding.Finding) bool { return other.Rule == next.Rule && other.Quote == next.Quote }
			if perRule[r.rule] < maxPerRule && !slices.ContainsFunc(found, repeats) {
				found = append(found, next)
				perRule[r.rule]++
			}
		}
	}
	found = append(c.secrets(f), found...)
	slices.SortStableFunc(found, func(a, b finding.Finding) int { return a.Line - b.Line })
	return found
}

// edits is the whole change, for telling new code from code that moved.
type edits struct {
	files    []*file
	secretID func(value string) string
	// added and removed count lines by their squeezed text.
	added, removed func() map[string]int
	// removedWords counts the words on removed lines.
	removedWords func() map[string]int
	// productionWords counts the words on changed lines outside tests and documents.
	productionWords func() map[string]int
}

func newEdits(in Input) *edits {
	c := &edits{secretID: in.SecretID}
	var allOld, sentOld, sentNew, production []*source
	for i, changed := range slices.Concat(in.Files, in.Unsent) {
		if !changed.Regular() {
			continue
		}
		f := newFile(changed)
		f.unsent = i >= len(in.Files)
		c.files, allOld = append(c.files, f), append(allOld, f.old)
		if f.unsent {
			continue
		}
		sentOld, sentNew = append(sentOld, f.old), append(sentNew, f.new)
		if !f.new.Test && !f.new.Sample {
			production = append(production, f.old, f.new)
		}
	}
	squeezed := func(line string) iter.Seq[string] { return slices.Values([]string{squeeze(line)}) }
	c.added, c.removed = tally(sentNew, squeezed), tally(sentOld, squeezed)
	c.removedWords, c.productionWords = tally(allOld, words), tally(production, words)
	return c
}

// tally counts the parts of the changed lines of sources, when it is first asked.
func tally(sources []*source, parts func(line string) iter.Seq[string]) func() map[string]int {
	return sync.OnceValue(func() map[string]int {
		counts := map[string]int{}
		for _, s := range sources {
			for i := range s.changed() {
				for part := range parts(s.lines[i]) {
					counts[part]++
				}
			}
		}
		return counts
	})
}

// words yields the runs of letters, digits and underscores in line.
func words(line string) iter.Seq[string] {
	return strings.FieldsFuncSeq(line, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// squeeze drops from a line what a formatter would change.
func squeeze(line string) string {
	return strings.Map(func(r rune) rune {
		if r == ' ' || r == '\t' || r == ';' || r == '"' || r == '\'' {
			return -1
		}
		return r
	}, line)
}

// proof says how far the diff supports a report.
type proof int

const (
	// suspected is a question: the diff allows an innocent reading.
	suspected proof = iota + 1
	// minor is a low issue: it is so, but often for a good reason.
	minor
	// proven has the rule's own severity.
	proven
)

// rule is what the findings of one kind share.
type rule struct {
	name, category string
	severity       finding.Severity
	fix            string
}

// report is a finding in the making.
type report struct {
	rule       *rule
	proof      proof
	line       int
	title, why string
	// doubt is the innocent reading of what is suspected.
	doubt string
	// quote replaces the line as the quote.
	quote string
	// under is the definition whose first line heads the quote, to tell equal lines apart.
	under *symbol
	// onlyInOld drops the report if under is a new definition. worseInOld
	// makes it proven if under had working code before.
	onlyInOld, worseInOld bool
}

// suspect turns r into a question.
func (r report) suspect(doubt string) report {
	r.proof, r.doubt = suspected, doubt
	return r
}

// placedIn returns the finding at its line of f.
func (r report) placedIn(f *file) finding.Finding {
	found := r.finding(f.Path)
	found.Line, found.Quote = r.line+1, r.quote
	if r.quote == "" {
		found.Quote = f.new.quote(r.line)
	}
	if r.under != nil && r.under.Head != r.line {
		found.Quote = f.new.quote(r.under.Head) + "\n" + found.Quote
	}
	return found
}

func (r report) finding(path string) finding.Finding {
	f := finding.Finding{
		Title: r.title, Severity: r.rule.severity, Category: r.rule.category, File: path, Why: r.why, Fix: r.rule.fix,
		Confidence: 95, Section: finding.Issue, Source: finding.Rules, Rule: r.rule.name,
	}
	switch r.proof {
	case minor:
		f.Severity = finding.Low
	case suspected:
		f.Severity, f.Section, f.Confidence, f.Doubt = finding.Low, finding.Question, 50, r.doubt
	}
	return f
}

func clip(line string) string { return text.Clip(strings.TrimSpace(line), maxQuote) }
