package review

import (
	"cmp"
	"context"
	"slices"

	"gainsay/internal/code/guideline"
	"gainsay/internal/code/related"
	"gainsay/internal/code/secret"
	"gainsay/internal/config"
	"gainsay/internal/finding"
	"gainsay/internal/gate"
	"gainsay/internal/model/panel"
	"gainsay/internal/model/prompt"
	"gainsay/internal/text"
	"gainsay/internal/worktree"
)

// Budgets for related code, in bytes.
const (
	// A later round gets relatedLater, and relatedPerLine for each new line.
	relatedLater   = 2000
	relatedPerLine = 60
	// relatedParts is how many times the budget a change of many files may take.
	relatedParts = 3
)

// gather reads the guidelines and the related code, once for all reviewers.
func (r *round) gather(ctx context.Context) (err error) {
	rev := r.change.Base
	if r.job.Scope.Kind == gate.ScopeAll {
		rev = r.change.Tree.ID // an audit has no base
	}
	guidelines := make(chan error, 1)
	go func() {
		var err error
		r.guidelines, err = guideline.Read(ctx, r.source, rev)
		guidelines <- err
	}()
	if r.context == config.ContextRepo && len(r.files) > 0 && r.job.Scope.Kind != gate.ScopeAll {
		budget := related.Budget
		if r.later {
			budget = relatedLater
			for _, f := range r.files {
				added, _ := f.Stat()
				budget = min(budget+added*relatedPerLine, related.Budget)
			}
		}
		r.excerpts, err = r.source.Related(ctx, r.files, budget*min(1+len(r.files)/60, relatedParts))
	}
	return cmp.Or(<-guidelines, err)
}

// question puts the stable parts first: the guidelines and the project's own instructions.
func (r *round) question(limit int) panel.Question[answer] {
	var open, closing prompt.Writer
	prompt.WriteGuidelines(&open, r.guidelines, r.job.Policy.ReviewPrompt, limit)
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
	if r.later && r.baseline.Summary != "" {
		closing.Heading("The last summary of the whole change, to bring up to date")
		closing.Quote(text.Clip(r.baseline.Summary, 800))
	}
	r.writeKnown(&closing, limit/10)
	return panel.Question[answer]{Task: "review", Schema: answerSchema(), Opening: open.String(), Closing: closing.String(),
		Deep: r.deep, Check: (*answer).check}
}

// writeKnown gives a line to each earlier finding that needs no ruling, as far as limit allows.
func (r *round) writeKnown(w *prompt.Writer, limit int) {
	var lines prompt.Writer
	for _, f := range slices.Backward(r.known) {
		if _, asked := r.asked[f.ID]; asked || f.Section == finding.Nitpick || lines.Len() > min(limit, 6000) {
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
		w.Say(`Report one of these again, with its id in "sameAs", only if it has come back, its code has changed, or it is worse than was thought. Rule an open one "resolved" if it is now fixed.`)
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

// split returns how the seat with this name divides the round among at most maxParts calls.
func (r *round) split(seat string, maxParts int) panel.Split[answer] {
	return func(limit int, earlier []panel.Reply[answer]) (panel.Question[answer], []*prompt.Part, error) {
		q := r.question(limit)
		plan := prompt.Plan{
			Heading: "The change", Files: r.files, Details: prompt.Details(r.source, r.context), Prefer: maxParts, MaxParts: maxParts,
			ItemsHeading: "\n# Findings to rule on\n" + prompt.Text("rulings"),
			Excerpts:     r.excerpts, Overview: r.later, Limit: limit, Room: q.Room(limit),
		}
		if r.later {
			plan.Heading = "What has changed since the last review, which covered the rest"
			plan.Details = slices.DeleteFunc(plan.Details, func(d prompt.Detail) bool { return d.Whole != nil })
		}
		done, ruled := map[string]bool{}, map[string]bool{}
		for _, reply := range earlier {
			if reply.Err == nil {
				for _, key := range reply.Part.Keys {
					done[key] = true
				}
				for _, id := range reply.Part.Items {
					ruled[id] = true
				}
			}
		}
		if len(done)+len(r.done) > 0 {
			plan.Done = func(key string) bool { return done[key] || r.done[seat+":"+key] }
		}
		for _, f := range r.known {
			if _, asked := r.asked[f.ID]; asked && !ruled[f.ID] {
				plan.Items = append(plan.Items, item(&f.Finding))
				plan.Marked = plan.Marked || f.Resolution.Dispute() // "it was so before" can only be checked against the base
			}
		}
		parts, err := prompt.Split(r.source, plan)
		return q, parts, err
	}
}
