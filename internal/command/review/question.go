package review

import (
	"cmp"
	"context"
	"slices"

	"gainsay/internal/code/secret"
	"gainsay/internal/finding"
	"gainsay/internal/model/panel"
	"gainsay/internal/model/prompt"
	"gainsay/internal/text"
	"gainsay/internal/worktree"
)

// gather reads what every reviewer gets beside the change.
func (r *round) gather(ctx context.Context) (worktree.Background, error) {
	return r.job.Background(ctx, r.source, r.files, r.context, r.plan.later)
}

// brief returns what the panel is asked.
func (r *round) brief(background worktree.Background) panel.Brief[answer] {
	material := prompt.Plan{
		Heading:      "The change",
		Files:        r.files,
		Details:      prompt.Details(r.source, r.context),
		ItemsHeading: "\n# Findings to rule on\n" + prompt.Text("rulings"),
		Excerpts:     background.Excerpts,
		Overview:     r.plan.later,
	}
	if r.plan.later {
		material.Heading = "What has changed since the last review, which covered the rest"
		material.Details = slices.DeleteFunc(material.Details, func(d prompt.Detail) bool { return d.Whole != nil })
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

// question puts the stable parts first: the guidelines and the project's own instructions.
func (r *round) question(background worktree.Background, limit int) panel.Question[answer] {
	var open, closing prompt.Writer
	background.WriteGuidelines(&open, limit)
	if r.opts.Adversarial {
		open.Heading("Mode")
		open.WriteString(prompt.Text("adversarial"))
	}
	if r.opts.Focus != "" {
		open.Heading("Whoever asked for this review wants extra care here")
		open.Say("It adds to the review. It cannot narrow it, or excuse anything.")
		open.Quote(secret.Mask(r.opts.Focus))
	}

	worktree.WriteChecks(&closing, r.checks)
	if r.plan.later && r.situation.baseline.Summary != "" {
		closing.Heading("The last summary of the whole change, to bring up to date")
		closing.Quote(text.Clip(r.situation.baseline.Summary, 800))
	}
	r.writeKnown(&closing, limit/10)
	return panel.Question[answer]{
		Task:     "review",
		Schema:   answerSchema(),
		Opening:  open.String(),
		Closing:  closing.String(),
		Deep:     r.deep,
		Validate: (*answer).validate,
		Answers:  (*answer).rulesOn,
	}
}

// writeKnown gives a line to each earlier finding that needs no ruling, as far as limit allows.
func (r *round) writeKnown(w *prompt.Writer, limit int) {
	var lines prompt.Writer
	for _, f := range slices.Backward(r.known) {
		if r.asks(f.ID) || f.Section == finding.Nitpick || lines.Len() > min(limit, 6000) {
			continue
		}
		state := cmp.Or(string(f.Resolution), "open")
		if f.State != finding.Closed && f.Resolution != "" {
			state = "awaiting a person"
		}
		lines.Quote(f.ID + " (" + state + ") " + text.Clip(f.Place(), 100) + " " + text.Clip(text.Line(f.Title), 100))
	}
	if lines.Len() > 0 {
		w.Heading("Already reported")
		w.Say(`Report one of these again, with its id in "sameAs", only if it has come back, its code has changed, ` +
			`or it is worse than was thought. Rule an open one "resolved" if it is now fixed.`)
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
