package review

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"gainsay/internal/finding"
	"gainsay/internal/model/panel"
)

// report is a finding in a reviewer's own words. Each value is read as it is
// meant, and one that cannot be read counts for the finding, not against it.
type report struct {
	Title      panel.Loose `json:"title"`
	Severity   panel.Loose `json:"severity"`
	Category   panel.Loose `json:"category"`
	File       panel.Loose `json:"file"`
	Line       panel.Loose `json:"line"`
	Quote      panel.Loose `json:"quote"`
	Why        panel.Loose `json:"why"`
	Fix        panel.Loose `json:"fix"`
	Confidence panel.Loose `json:"confidence"`
	Nitpick    panel.Loose `json:"nitpick"`
	SameAs     panel.Loose `json:"sameAs"`
}

// UnmarshalJSON takes any value. One that has no title or grounds under their own keys is kept as it was written.
func (r *report) UnmarshalJSON(data []byte) error {
	type fields report
	_ = json.Unmarshal(data, (*fields)(r)) // this fails only on what is no object
	if strings.TrimSpace(string(r.Title+r.Why)) == "" {
		return json.Unmarshal(data, &r.Why)
	}
	return nil
}

func (r *report) title() string {
	return cmp.Or(panel.Clean(r.Title, maxTitle), panel.Clean(r.Why, maxTitle), "A finding that has no title")
}

// finding converts a report, as yet with no place or section.
func (r *report) finding(by string) finding.Finding {
	confidence, _ := r.confidence()
	line, _, _ := firstNumber(string(r.Line))
	return finding.Finding{
		Title:      r.title(),
		Severity:   r.severity(),
		Category:   panel.Word(panel.Clean(r.Category, 40)),
		File:       panel.Clean(r.File, 300),
		Line:       int(min(line, math.MaxInt32)),
		Quote:      panel.Clean(r.Quote, maxProse),
		Why:        panel.Clean(r.Why, maxProse),
		Fix:        panel.Clean(r.Fix, maxProse),
		Confidence: confidence,
		Source:     finding.Model,
		Reviewers:  []string{by},
	}
}

// section says where a report is shown, and for an open question, why. found is false if its code is not there.
func (r *report) section(found bool, minConfidence int) (_ finding.Section, doubt string) {
	confidence, given := r.confidence()
	grave := r.severity().Grave()
	switch {
	case !grave && slices.Contains([]string{"true", "yes"}, panel.Word(r.Nitpick)):
		return finding.Nitpick, ""
	case !grave && !found:
		return finding.Question, "the code that it quotes was not found"
	case given && confidence < minConfidence:
		return finding.Question, fmt.Sprintf("confidence %d", confidence)
	}
	return finding.Issue, ""
}

// severityWords holds the words for each severity, in the order of finding.Severities.
var severityWords = [...]string{
	"critical blocker blocking fatal severe p0",
	"high major error important serious p1",
	"medium moderate med warning warn normal p2",
	"low minor trivial nit nitpick cosmetic p3",
	"info informational information note suggestion hint style p4",
}

// severity returns the gravest that the report names, or else High.
func (r *report) severity() finding.Severity {
	said := strings.FieldsFunc(panel.Word(r.Severity), func(c rune) bool { return !unicode.IsLetter(c) && !unicode.IsDigit(c) })
	for rank, words := range severityWords {
		if slices.ContainsFunc(strings.Fields(words), func(word string) bool { return slices.Contains(said, word) }) {
			return finding.Severities[rank]
		}
	}
	return finding.High
}

// confidence is from 0 to 100. A model may write 90, "90%", 0.9, "9/10" or "80-90", of which the upper end counts.
// A bare 1 may be on either scale, so it is read on the one that blocks.
func (r *report) confidence() (value int, given bool) {
	c, rest, given := firstNumber(string(r.Confidence))
	second, _, hasSecond := firstNumber(rest)
	rest = strings.TrimSpace(rest)
	outOf := strings.HasPrefix(rest, "/") || strings.HasPrefix(rest, "out of")
	if hasSecond && !outOf {
		c = max(c, second)
	}
	switch {
	case outOf && second > 0:
		c *= 100 / second
	case strings.Contains(rest, "%"):
	case c <= 1:
		c *= 100
	}
	return int(math.Round(min(c, 100))), given
}

// firstNumber returns the first number in s, without its sign, and the text after it.
func firstNumber(s string) (n float64, rest string, found bool) {
	isDigit := func(c rune) bool { return '0' <= c && c <= '9' }
	start := strings.IndexFunc(s, isDigit)
	if start < 0 {
		return 0, "", false
	}
	if start > 0 && s[start-1] == '.' {
		start--
	}
	rest = strings.TrimLeftFunc(s[start:], func(c rune) bool { return isDigit(c) || c == '.' })
	n, err := strconv.ParseFloat(strings.TrimRight(s[start:len(s)-len(rest)], "."), 64)
	if err != nil {
		return 0, "", false
	}
	return n, rest, true
}
