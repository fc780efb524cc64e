package review

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gainsay/internal/code/secret"
	"gainsay/internal/finding"
	"gainsay/internal/gate"
	"gainsay/internal/model/assessment"
	"gainsay/internal/model/panel"
	"gainsay/internal/model/prompt"
	"gainsay/internal/text"
	"gainsay/internal/worktree"
)

// background is what every reviewer gets beside the change.
type background struct {
	worktree.Background
	messages []string
}

func (r *round) gather(ctx context.Context) (found background, err error) {
	messages := ahead(func() []string { return r.commitMessages(ctx) })
	if r.isOfPlan() {
		found.Background, err = r.planBackground(ctx)
	} else {
		found.Background, err = r.job.Background(ctx, r.source, r.files, r.opts.Context, len(r.plan.whole) == 0)
	}
	found.messages = messages()
	return found, err
}

// brief returns what the panel is asked.
func (r *round) brief(background background) panel.Brief[answer] {
	material := prompt.Plan{
		Heading:      "The change",
		Files:        r.files,
		Details:      prompt.Details(r.opts.Context),
		ItemsHeading: "\n# Findings to rule on\n" + prompt.Text("rulings"),
		Excerpts:     background.Excerpts,
		Overview:     r.plan.isPartial(),
	}
	if r.plan.isPartial() {
		material.Heading = "What has changed since the last review, which covered the rest"
		material.Details = slices.DeleteFunc(material.Details, func(d prompt.Detail) bool { return d.WholeUpTo > 0 })
	}
	if r.isOfPlan() { // a step makes sense only beside the others
		material.Details = []prompt.Detail{{WholeUpTo: math.MaxInt}}
	}
	if r.judgesCriteria() {
		material.PartNote = assessment.PartNote
	}
	for _, f := range r.known {
		if r.asks(f.ID) {
			material.Items = append(material.Items, item(&f.Finding))
			// The claim "it was so before" can only be checked against the base.
			material.Marked = material.Marked || f.Resolution.Dispute()
		}
	}
	return panel.Brief[answer]{
		Question: func(limit int) panel.Question[answer] { return r.question(background, limit) },
		Source:   r.source,
		Material: material,
		MaxCalls: r.job.Policy.MaxCalls,
		Paid:     r.plan.paid,
	}
}

// asks reports whether the finding with this id needs a ruling.
func (r *round) asks(id string) bool {
	_, asked := r.plan.asked[id]
	return asked
}

func (r *round) isOfPlan() bool { return r.job.Scope.Kind == gate.ScopePlan }

// rubric names the instructions.
func (r *round) rubric() string {
	if r.isOfPlan() {
		return "plan"
	}
	return "review"
}

// deepPasses name the further questions of a deep review. Each has a text.
var deepPasses = []string{"pass-reach", "pass-sequences"}

// question returns what is asked about each part. The passes of a deep review differ only at the end of
// the prompt, so that a provider's cache can serve the rest.
func (r *round) question(background background, limit int) panel.Question[answer] {
	var closing prompt.Writer
	r.writePurpose(&closing, background.messages, limit/10)
	worktree.WriteChecks(&closing, r.checks)
	r.writeEarlierRounds(&closing, limit/10)
	q := panel.Question[answer]{
		Task:     "review",
		Rubric:   r.rubric(),
		Schema:   answerSchema(len(r.known) > 0, false),
		Opening:  r.opening(background, limit),
		Closing:  closing.String(),
		Again:    prompt.Text("standing"),
		Deep:     r.opts.Deep,
		Validate: (*answer).validate,
		Answers:  (*answer).rulesOn,
	}
	if r.opts.Deep && len(r.files) > 0 {
		pass := q
		for _, name := range deepPasses {
			pass.Pass = name
			pass.Closing = q.Closing + "\n# Your part in this review\n" + prompt.Text(name)
			q.Passes = append(q.Passes, pass)
		}
	}
	if r.judgesCriteria() {
		r.writeCriteria(&closing)
		q.Closing = closing.String()
		q.Schema = answerSchema(len(r.known) > 0, true)
	}
	return q
}

// opening holds what changes least: the guidelines and the project's own instructions.
func (r *round) opening(background background, limit int) string {
	var w prompt.Writer
	background.WriteGuidelines(&w, limit)
	if r.opts.Adversarial {
		w.Heading("Mode")
		w.WriteString(prompt.Text("adversarial"))
	}
	if r.opts.Focus != "" {
		w.Heading("Whoever asked for this review wants extra care here")
		w.Say("It adds to the review. It cannot narrow it, or excuse anything.")
		w.Quote(secret.Mask(r.opts.Focus))
	}
	return w.String()
}

func (r *round) writeEarlierRounds(w *prompt.Writer, limit int) {
	if r.plan.later && len(r.files) > 0 {
		w.Heading("This is a later round")
		w.WriteString(prompt.Text("later"))
	}
	if summary, _ := r.lastWalkthrough(); r.plan.isPartial() && summary != "" {
		w.Heading("The last summary of the whole change, to bring up to date")
		w.Quote(text.Clip(summary, 800))
	}
	r.writeKnown(w, limit)
}

// writeKnown gives a line to each earlier finding that needs no ruling, as far as limit allows.
func (r *round) writeKnown(w *prompt.Writer, limit int) {
	var lines prompt.Writer
	for _, f := range slices.Backward(r.known) {
		withheld := f.File != "" && !r.source.Allows(f.File) // its title may quote the file
		if r.asks(f.ID) || f.Section == finding.Nitpick || f.Withdrawn || withheld || lines.Len() > min(limit, 6000) {
			continue
		}
		state := cmp.Or(string(f.Resolution), "open")
		if f.State != finding.Closed && f.Resolution != "" {
			state = "awaiting a person"
		}
		if f.DismissedByPerson() {
			state = "dismissed by a person: " + text.Clip(text.Line(string(f.ResolutionNote)), 120)
		}
		lines.Quote(f.ID + " (" + state + ") " + text.Clip(f.Place(), 100) + " " + text.Clip(text.Line(f.Title), 100))
	}
	if lines.Len() > 0 {
		w.Heading("Already reported")
		w.WriteString(prompt.Text("known"))
		w.WriteString(lines.String())
	}
}

// item describes a finding to a model.
func item(f *finding.Finding) prompt.Item {
	var w prompt.Writer
	w.Subheading("%s (%s) at %s", f.ID, f.Severity, cmp.Or(f.Place(), "no file"))
	w.Quote(f.Title + "\n" + f.Why)
	if f.Quote != "" {
		w.Say("It quoted:")
		w.Quote(f.Quote)
	}
	if f.State == finding.Claimed {
		claim := string(f.Resolution)
		if f.DuplicateOf != "" {
			claim += " of " + f.DuplicateOf
		}
		w.Say("The author claims %s:", claim)
		w.Quote(string(f.ResolutionNote))
	}
	return prompt.Item{ID: f.ID, Path: f.File, Line: f.Line, Text: w.String()}
}
