package review

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"gainsay/internal/finding"
	"gainsay/internal/model/assessment"
	"gainsay/internal/model/panel"
)

// answer is what a reviewer returns.
type answer struct {
	// Findings is nil if the answer has no such list.
	Findings  []report     `json:"findings"`
	Withdrawn []withdrawal `json:"withdrawn"`
	Rulings   []ruling     `json:"rulings"`
	Summary   panel.Loose  `json:"summary"`
	Risk      panel.Loose  `json:"risk"`

	// assessment is asked for only under a gate with criteria, and even then a reviewer may leave it out.
	assessment assessment.Answer
}

// UnmarshalJSON reads the assessment's fields apart from the rest, so that a bad one cannot void the review.
func (a *answer) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, &a.assessment) != nil {
		a.assessment = assessment.Answer{}
	}
	type fields answer
	return json.Unmarshal(data, (*fields)(a))
}

// withdrawal takes back a finding of an earlier turn.
type withdrawal struct {
	Title  panel.Loose `json:"title"`
	Reason panel.Loose `json:"reason"`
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

// answerSchema returns the schema of an answer. The keys that refer to earlier findings are there only if some are known.
func answerSchema(hasKnown, hasCriteria bool) panel.Schema {
	// A model writes in this order, so it has given its grounds before it rates them.
	report := []panel.Field{
		panel.Text("title"),
		panel.Text("file"),
		panel.Is("line", panel.Of("integer")),
		panel.Text("quote"),
		panel.Text("why"),
		panel.Text("fix"),
		panel.Text("category"),
		panel.Is("severity", panel.Enum(finding.Severities...)),
		panel.Is("confidence", panel.Of("integer")),
		panel.Is("nitpick", panel.Of("boolean")),
	}
	if hasKnown {
		report = append(report, panel.Is("sameAs", panel.Nullable("string")))
	}
	fields := []panel.Field{
		panel.Texts("tried"), // nobody reads it, but a model that writes it finds more
		panel.Objects("findings", report...),
		panel.Objects("withdrawn", panel.Text("title"), panel.Text("reason")),
	}
	if hasKnown {
		ruling := panel.Is("ruling", panel.Enum(resolved, stands))
		fields = append(fields, panel.Objects("rulings", panel.Text("id"), panel.Text("reason"), ruling))
	}
	fields = append(fields, panel.Text("summary"), panel.Is("risk", panel.Enum(risks...)))
	if hasCriteria {
		fields = append(fields, assessment.Fields()...)
	}
	return panel.Answer(fields...)
}

// validate tidies the rulings, and drops those that say neither one thing nor the other.
func (a *answer) validate() error {
	for i, r := range a.Rulings {
		a.Rulings[i] = ruling{ID: tidyID(r.ID), Ruling: panel.Word(r.Ruling), Reason: panel.Clean(r.Reason, maxProse)}
	}
	a.Rulings = slices.DeleteFunc(a.Rulings, func(r ruling) bool { return r.Ruling != resolved && r.Ruling != stands })
	if a.Findings == nil {
		return errors.New(`it has no "findings" list`)
	}
	return nil
}

func tidyID(id string) string { return strings.ToUpper(strings.TrimSpace(id)) }

func (a *answer) rulesOn(id string) bool {
	return slices.ContainsFunc(a.Rulings, func(r ruling) bool { return r.ID == id })
}
