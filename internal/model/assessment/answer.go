// Package assessment is a model's side of an assessment: the fields of its
// answer, and how several answers become one opinion. An assessment asks for
// these fields, and a gated review may carry them too.
package assessment

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"gainsay/internal/gate"
	"gainsay/internal/model/panel"
	"gainsay/internal/model/prompt"
)

const maxProse = 2000

// PartNote keeps each of several parts from asking for what another part has. Its fix items can then all count.
const PartNote = `Where this part cannot show a condition, answer "unknown" and give no fix item for it, ` +
	`even if "fixItems" then stays empty. Every fix item blocks the work.` + "\n"

// Answer is what a reviewer says of the conditions, on one part of the change.
type Answer struct {
	Verdict      gate.AssessmentVerdict `json:"verdict"`
	Conditions   []gate.Condition       `json:"conditions"`
	MissedIssues []string               `json:"missedIssues"`
	FixItems     []string               `json:"fixItems"`
	FollowUps    []string               `json:"followUps"`
}

// Fields returns the schema of an Answer's fields.
func Fields() []panel.Field {
	met := panel.Is("met", panel.Enum(gate.MetYes, gate.MetNo, gate.MetUnknown))
	return []panel.Field{
		panel.Objects("conditions", panel.Text("id"), panel.Text("evidence"), met, panel.Text("flaw")),
		panel.Texts("missedIssues"),
		panel.Texts("fixItems"),
		panel.Texts("followUps"),
		panel.Is("verdict", panel.Enum(gate.VerdictPass, gate.VerdictFix)),
	}
}

// WriteConditions adds the conditions to a prompt.
func WriteConditions(w *prompt.Writer, conditions []gate.Condition) {
	w.Heading("The conditions")
	for _, c := range conditions {
		w.Subheading("%s", c.ID)
		w.Quote(c.Text)
	}
}

// Validate tidies an answer and puts its conditions in the order of asked.
func (a *Answer) Validate(asked []gate.Condition) error {
	a.Verdict = gate.AssessmentVerdict(strings.ToUpper(panel.Word(a.Verdict)))
	a.MissedIssues = clean(a.MissedIssues)
	a.FixItems = clean(a.FixItems)
	a.FollowUps = clean(a.FollowUps)
	if a.Verdict != gate.VerdictPass && a.Verdict != gate.VerdictFix {
		return errors.New("its verdict is neither PASS nor FIX")
	}
	conditions := make([]gate.Condition, len(asked))
	for i := range asked {
		c := a.answerTo(asked[i])
		switch {
		case c.Met != gate.MetYes && c.Met != gate.MetNo && c.Met != gate.MetUnknown:
			return fmt.Errorf("it gives no yes, no or unknown for %s", c.ID)
		case c.Met == gate.MetYes && c.Evidence == "":
			return fmt.Errorf("it gives no evidence for %s", c.ID)
		}
		conditions[i] = c
	}
	a.Conditions = conditions
	if a.Verdict == gate.VerdictFix && len(a.FixItems) == 0 && !a.onlyCannotSee() {
		return errors.New("its FIX has no fix item")
	}
	return nil
}

// onlyCannotSee reports whether all that a holds against the work is that some condition is not shown.
func (a *Answer) onlyCannotSee() bool {
	says := func(met string) bool {
		return slices.ContainsFunc(a.Conditions, func(c gate.Condition) bool { return c.Met == met })
	}
	return says(gate.MetUnknown) && !says(gate.MetNo) && len(a.MissedIssues) == 0
}

// answerTo fills in what a says of a condition. If it speaks twice, a yes gives way.
func (a *Answer) answerTo(c gate.Condition) gate.Condition {
	c.Met = ""
	for _, got := range a.Conditions {
		if strings.EqualFold(strings.TrimSpace(got.ID), c.ID) && (c.Met == "" || c.Met == gate.MetYes) {
			c.Met = panel.Word(got.Met)
			c.Evidence = panel.Clean(got.Evidence, maxProse)
			c.Flaw = panel.Clean(got.Flaw, maxProse)
		}
	}
	return c
}

// clean returns the distinct texts of a list, fit to store. The result is never nil.
func clean(list []string) []string {
	out := []string{}
	for _, s := range list {
		s = panel.Clean(s, maxProse)
		if s != "" && !slices.Contains(out, s) && len(out) < gate.MaxConditions {
			out = append(out, s)
		}
	}
	return out
}
