package report

import (
	"gainsay/internal/finding"
	"gainsay/internal/gate"
	"gainsay/internal/text"
)

// criterion is one of the task's criteria, with the reviewer's last answer.
type criterion struct {
	Text, Status, Evidence string
	// Tone is its colour on the page.
	Tone string
}

// Criteria returns the gate's criteria, or with none, those that the task was assessed on.
func (v *view) Criteria() []criterion {
	var task gate.Assessment
	for _, a := range v.Assessments {
		if a.Mode == gate.ModeTask {
			task = a
		}
	}
	texts := v.Session.Criteria
	if len(texts) == 0 {
		texts = (&gate.Gate{Dropped: v.Session.Dropped}).Undropped(task.Texts())
	}
	answers := map[string]gate.Condition{}
	for _, c := range task.Conditions {
		answers[c.Text] = c
	}
	stale := task.Stamp != gate.Stamp{} && task.Time.Before(v.Latest.Time) && !task.Same(v.Latest.Stamp)
	criteria := make([]criterion, len(texts))
	for i, wanted := range texts {
		answer := answers[wanted]
		c := criterion{Text: wanted, Status: met(answer.Met), Evidence: answer.Evidence, Tone: "fair"}
		if stale && answer.Met != "" {
			c.Status += " on earlier code"
		}
		switch {
		case answer.Met == "yes" && !stale:
			c.Tone = "good"
		case task.State == gate.AssessmentWaived:
			c.Status += ", waived"
		case answer.Met == "no":
			c.Tone = "bad"
		}
		criteria[i] = c
	}
	for _, d := range v.Session.Dropped {
		criteria = append(criteria, criterion{Text: d.Text, Status: "dropped by a person", Evidence: d.Note, Tone: "fair"})
	}
	return criteria
}

// exception is a finding, an assessment or unread work that was let through.
type exception struct{ ID, Title, How, Note string }

// Exceptions returns them all, findings first.
func (v *view) Exceptions() (list []exception) {
	for _, f := range v.All {
		if !f.Exception {
			continue
		}
		how := f.Outcome()
		if f.Last().Action == finding.Cleared {
			how += ", a fallback from the builder's own vendor"
		}
		list = append(list, exception{f.ID, f.Title, how, string(f.ResolutionNote)})
	}
	for _, a := range v.Assessments {
		if a.State == gate.AssessmentWaived {
			list = append(list, exception{a.ID, subject(a), "waived", a.WaiverNote})
		}
	}
	return append(list, v.waived...)
}

// remark is one labelled line of an assessment.
type remark struct{ Label, Text string }

func remarks(a gate.Assessment) (list []remark) {
	add := func(label string, texts ...string) {
		for _, s := range texts {
			if s != "" {
				list = append(list, remark{label, s})
			}
		}
	}
	add("No answer", a.Failure)
	add("Builder", text.Join(": ", string(a.Builder.Verdict), a.Builder.Reason))
	reviewer := text.Join(", ", "Reviewer", reviewers([]gate.Reviewer{a.Cross.Reviewer}))
	add(reviewer, text.Join(": ", string(a.Cross.Verdict), a.Cross.Reason))
	add("Final call", text.Join(": ", string(a.Final.Verdict), a.Final.Reason))
	for _, c := range a.Conditions {
		add(c.ID+" "+met(c.Met), text.Join(" — ", c.Text, c.Evidence, c.Flaw))
	}
	add("To fix", a.Final.FixItems...)
	add("Missed", a.Cross.MissedIssues...)
	add("Follow-up", a.FollowUps...)
	add("Waiver", a.WaiverNote)
	return list
}

// cost is one row of the table of rounds.
type cost struct {
	Name, When, Outcome, Failure, By string
	Calls                            int
	// In and Out are the tokens. They end in a plus if only some reviewers counted theirs, and are words if none did.
	In, Out string
}

func uncounted(u gate.Usage) bool { return u.Calls > 0 && u.InputTokens+u.OutputTokens == 0 }

func (c cost) of(u gate.Usage) cost {
	c.Calls, c.In, c.Out = u.Calls, thousands(u.InputTokens), thousands(u.OutputTokens)
	switch {
	case uncounted(u):
		c.In, c.Out = "not reported", "not reported"
	case u.Uncounted > 0:
		c.In, c.Out = c.In+"+", c.Out+"+"
	}
	return c
}

// Costs lists the rounds and the assessments, and then their total if there are several.
func (v *view) Costs() (rows []cost) {
	for _, r := range v.Rounds {
		row := cost{Name: thousands(r.Number), When: when(r.Time), Outcome: spaced(r.Outcome), Failure: r.Failure}
		row.By = reviewers(r.Reviewers)
		if r.Verifier != "" {
			row.By += ", verified by " + r.Verifier
		}
		rows = append(rows, row.of(r.Usage))
	}
	for _, a := range v.Assessments {
		if a.Spent != (gate.Usage{}) {
			row := cost{Name: a.ID, When: when(a.Time), Outcome: spaced(a.State)}
			row.By = reviewers([]gate.Reviewer{a.Cross.Reviewer})
			rows = append(rows, row.of(a.Spent))
		}
	}
	if len(rows) > 1 {
		rows = append(rows, v.Total())
	}
	return rows
}

// Total is the cost of the session.
func (v *view) Total() cost { return cost{Name: "Total"}.of(v.Usage) }

// spend adds to the session's usage. An older ledger does not say how many calls were uncounted.
func (v *view) spend(u gate.Usage) {
	if uncounted(u) {
		u.Uncounted = u.Calls
	}
	v.Usage.Add(u)
}
