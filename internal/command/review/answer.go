package review

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"gainsay/internal/finding"
	"gainsay/internal/model/panel"
)

// answer is what a reviewer returns.
type answer struct {
	Findings *[]report `json:"findings"`
	Rulings  []ruling  `json:"rulings"`
	Summary  string    `json:"summary"`
	Risk     string    `json:"risk"`
}

// report is a finding in a reviewer's own words.
type report struct {
	Title      string           `json:"title"`
	Severity   finding.Severity `json:"severity"`
	Category   string           `json:"category"`
	File       string           `json:"file"`
	Line       json.Number      `json:"line"`
	Quote      string           `json:"quote"`
	Why        string           `json:"why"`
	Fix        string           `json:"fix"`
	Confidence json.Number      `json:"confidence"`
	Nitpick    bool             `json:"nitpick"`
	SameAs     string           `json:"sameAs"`
}

type ruling struct {
	ID     string `json:"id"`
	Ruling string `json:"ruling"`
	Reason string `json:"reason"`
}

const (
	resolved = "resolved"
	stands   = "stands"
)

// risks are in rising order.
var risks = []string{"low", "medium", "high"}

// The most bytes kept of a model's words.
const (
	maxTitle = 200
	maxProse = 2000
)

func answerSchema() panel.Schema {
	report := panel.Object(
		panel.Text("title"),
		panel.Is("severity", panel.Enum(finding.Severities...)),
		panel.Text("category"),
		panel.Text("file"),
		panel.Is("line", panel.Of("integer")),
		panel.Text("quote"),
		panel.Text("why"),
		panel.Text("fix"),
		panel.Is("confidence", panel.Of("integer")),
		panel.Is("nitpick", panel.Of("boolean")),
		panel.Is("sameAs", panel.Nullable("string")),
	)
	ruling := panel.Object(panel.Text("id"), panel.Text("reason"), panel.Is("ruling", panel.Enum(resolved, stands)))
	return panel.Answer(
		panel.Is("findings", panel.List(report)),
		panel.Is("rulings", panel.List(ruling)),
		panel.Text("summary"),
		panel.Is("risk", panel.Enum(risks...)),
	)
}

// validate tidies an answer. What cannot be understood makes it invalid, since a guess could drop a blocker.
func (a *answer) validate() error {
	if a.Findings == nil {
		return errors.New(`it has no "findings" list`)
	}
	for i := range *a.Findings {
		r := &(*a.Findings)[i]
		r.Severity = finding.Severity(panel.Word(string(r.Severity)))
		r.Why, r.Fix, r.Quote = panel.Clean(r.Why, maxProse), panel.Clean(r.Fix, maxProse), panel.Clean(r.Quote, maxProse)
		r.Title = panel.Clean(cmp.Or(strings.TrimSpace(r.Title), r.Why), maxTitle)
		r.Category = panel.Word(panel.Clean(r.Category, 40))
		switch {
		case r.Title == "":
			return fmt.Errorf("finding %d has no title", i+1)
		case r.Severity.Rank() < 0:
			return fmt.Errorf("finding %d has no severity from critical, high, medium, low and info", i+1)
		}
	}
	for i := range a.Rulings {
		r := &a.Rulings[i]
		r.ID, r.Ruling, r.Reason = strings.ToUpper(strings.TrimSpace(r.ID)), panel.Word(r.Ruling), panel.Clean(r.Reason, maxProse)
	}
	a.Summary = panel.Clean(a.Summary, maxProse)
	if a.Risk = panel.Word(a.Risk); !slices.Contains(risks, a.Risk) {
		a.Risk = ""
	}
	return nil
}

func (r *report) line() int {
	line, _ := r.Line.Float64() // none is 0
	return int(min(max(line, 0), math.MaxInt32))
}

// confidence is from 0 to 100. Some models give a fraction of 1, and some give none.
func (r *report) confidence() (value int, given bool) {
	c, err := r.Confidence.Float64()
	if c <= 1 && strings.Contains(string(r.Confidence), ".") {
		c *= 100
	}
	return int(math.Round(min(max(c, 0), 100))), err == nil
}

func (r ruling) valid() bool { return r.Ruling == resolved || r.Ruling == stands }

func (a *answer) rulesOn(id string) bool {
	return slices.ContainsFunc(a.Rulings, func(r ruling) bool { return r.ID == id && r.valid() })
}

// files returns the names that the findings point at.
func (a *answer) files() (names []string) {
	for _, r := range *a.Findings {
		names = append(names, r.File)
	}
	return names
}

// finding converts a report, as yet with no place or section.
func (r *report) finding(by string) finding.Finding {
	confidence, _ := r.confidence()
	return finding.Finding{
		Title:      r.Title,
		Severity:   r.Severity,
		Category:   r.Category,
		File:       panel.Clean(r.File, 300),
		Line:       r.line(),
		Quote:      r.Quote,
		Why:        r.Why,
		Fix:        r.Fix,
		Confidence: confidence,
		Source:     finding.Model,
		Reviewers:  []string{by},
	}
}

// section says where a report is shown, and for an open question, why. found is false if its code is not there.
func (r *report) section(found bool, minConfidence int) (_ finding.Section, doubt string) {
	confidence, given := r.confidence()
	switch {
	case r.Nitpick:
		return finding.Nitpick, ""
	case !found:
		return finding.Question, "the code that it quotes was not found"
	case given && confidence < minConfidence:
		return finding.Question, fmt.Sprintf("confidence %d", confidence)
	}
	return finding.Issue, ""
}
