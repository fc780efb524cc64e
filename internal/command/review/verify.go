package review

import (
	"context"
	"errors"
	"slices"

	"gainsay/internal/finding"
	"gainsay/internal/gate"
	"gainsay/internal/model/backend"
	"gainsay/internal/model/panel"
	"gainsay/internal/model/prompt"
)

// verdicts is what a verifier returns.
type verdicts struct {
	// Checks is nil if the answer has no such list.
	Checks []struct {
		ID      string               `json:"id"`
		Verdict finding.Verification `json:"verdict"`
		Reason  string               `json:"reason"`
	} `json:"checks"`
}

var verifications = []finding.Verification{finding.Confirmed, finding.Refuted, finding.Unsure}

func (v *verdicts) validate() error {
	if v.Checks == nil {
		return errors.New(`it has no "checks" list`)
	}
	return nil
}

// awaitsVerifier reports whether this round raised f as an issue.
func awaitsVerifier(f *finding.Finding, round int) bool {
	last := f.Last()
	return f.Verification == finding.Unverified && f.State == finding.Open && last.Round == round && last.Action != finding.Upheld
}

// verify has a second model check the round's new issues, in one call. If that
// fails they stay as they are: unverified, and blocking.
func (r *round) verify(ctx context.Context, res *Result, background background) error {
	var items []prompt.Item
	for _, f := range finding.Sorted(res.Session.Findings) {
		if awaitsVerifier(f, res.Round.Number) {
			items = append(items, item(f))
		}
	}
	if len(items) == 0 || ctx.Err() != nil {
		return nil
	}
	verifier, ok := r.verifier(ctx, res.Round.Reviewers)
	if !ok {
		return nil
	}
	answers := panel.Ask(ctx, []panel.Seat{verifier}, panel.Brief[verdicts]{
		Question: func(limit int) panel.Question[verdicts] { return r.verifierQuestion(background, limit) },
		Source:   r.source,
		Material: prompt.Plan{ItemsHeading: "\n# The issues\n", Items: items, Marked: true, Excerpts: background.Excerpts},
		OneCall:  true,
	})
	by := verifier.Name()
	if answers.Err != nil {
		by = ""
		r.job.Notify("The issues are unverified, because of " + panel.Explain(answers.Err))
	}
	session, err := r.job.Commit(ctx, func(s *gate.Session) { s.Verify(by, verifierRulings(answers), answers.Usage) })
	if err != nil {
		return err
	}
	res.Session = session
	res.Round = session.Rounds[len(session.Rounds)-1]
	return nil
}

// verifier returns the seat of a model that is ready, and is none of those who reviewed.
func (r *round) verifier(ctx context.Context, reviewers []gate.Reviewer) (seat panel.Seat, ok bool) {
	var reviewed []backend.Backend
	for _, reviewer := range reviewers {
		if b, err := r.job.Backends.Get(reviewer.Name); err == nil {
			reviewed = append(reviewed, b)
		}
	}
	if len(reviewed) == 0 {
		return seat, false
	}
	b, ok := r.job.Backends.Verifier(ctx, reviewed)
	if !ok {
		return seat, false
	}
	seat = r.job.Seat(b)
	seat.Progress = func(note string) { r.job.Progress("verifier " + note) }
	return seat, true
}

func (r *round) verifierQuestion(background background, limit int) panel.Question[verdicts] {
	var opening prompt.Writer
	background.WriteGuidelines(&opening, limit)
	verdict := panel.Is("verdict", panel.Enum(verifications...))
	return panel.Question[verdicts]{
		Task:     "verify",
		Schema:   panel.Answer(panel.Objects("checks", panel.Text("id"), panel.Text("reason"), verdict)),
		Opening:  opening.String(),
		Again:    panel.InFull,
		Validate: (*verdicts).validate,
	}
}

func verifierRulings(answers panel.Result[verdicts]) (rulings []gate.VerifierRuling) {
	for _, reply := range answers.Replies() {
		if reply.Err != nil {
			continue
		}
		for _, check := range reply.Answer.Checks {
			ruling := gate.VerifierRuling{
				ID:      tidyID(check.ID),
				Verdict: finding.Verification(panel.Word(check.Verdict)),
				Reason:  panel.Clean(check.Reason, maxProse),
			}
			if slices.Contains(verifications, ruling.Verdict) && slices.Contains(reply.Part.Items, ruling.ID) {
				rulings = append(rulings, ruling)
			}
		}
	}
	return rulings
}
