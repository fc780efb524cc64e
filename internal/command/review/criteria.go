package review

import (
	"slices"

	"gainsay/internal/gate"
	"gainsay/internal/model/assessment"
	"gainsay/internal/model/panel"
	"gainsay/internal/model/prompt"
	"gainsay/internal/text"
)

// criteria returns the gate's criteria as conditions, if there are any.
func (r *round) criteria() []gate.Condition {
	if !r.job.Session.Gated() {
		return nil
	}
	return r.job.Session.Gate.Conditions(r.job.Session.Gate.Criteria)
}

// judgedBefore returns what the reviewers of the baseline made of the criteria, if this round builds on it.
func (r *round) judgedBefore() []gate.SeatOpinion {
	if !r.plan.later || r.plan.reuse.Reviews > 0 {
		return nil
	}
	return r.job.Session.Foreseen(r.baseline.Stamp)
}

// judgesCriteria reports whether the reviewers can tell if the task is done, which spares `assess task` its call.
// They can if they see the whole change, or what is new in it beside their own last judgement.
func (r *round) judgesCriteria() bool {
	seesAll := !r.plan.isPartial() || len(r.judgedBefore()) > 0
	return len(r.criteria()) > 0 && len(r.files) > 0 && len(r.plan.paid) == 0 && seesAll
}

func (r *round) writeCriteria(w *prompt.Writer) {
	assessment.WriteConditions(w, r.criteria())
	w.Heading("Is the task done?")
	w.WriteString(prompt.Text("criteria"))
	before := r.judgedBefore()
	if len(before) == 0 {
		return
	}
	w.Say("This is how the task stood before these edits. Keep what they do not change:")
	if r.opts.DryRun {
		w.Say("(A dry run leaves it out, because the builder must give its own verdict first.)")
		return
	}
	var last gate.Assessment
	assessment.Combine(&last, before)
	for _, c := range last.Conditions {
		w.Quote(c.ID + " " + c.Met + ": " + text.Clip(text.Line(c.Evidence), 200))
	}
	for _, item := range last.Cross.FixItems {
		w.Quote("To fix: " + text.Clip(text.Line(item), 200))
	}
}

// foresee returns the opinion of each seat that judged the criteria in every one of its answers.
func (r *round) foresee(answers panel.Result[answer]) (opinions []gate.SeatOpinion) {
	invalid := func(part *assessment.Answer) bool { return part.Validate(r.criteria()) != nil }
	for _, seat := range answers.Seats {
		final, by := seat.Final()
		var parts []*assessment.Answer
		for _, a := range final {
			parts = append(parts, &a.assessment)
		}
		// One part of a later round would repeat the old "no" that another part has mended.
		trustworthy := len(parts) == 1 || len(parts) > 1 && !r.plan.later
		if trustworthy && !slices.ContainsFunc(parts, invalid) {
			opinions = append(opinions, assessment.OfSeat(seat.Name, by, parts))
		}
	}
	return opinions
}
