package review

import (
	"context"
	"errors"
	"slices"
	"strings"

	"gainsay/internal/finding"
	"gainsay/internal/gate"
	"gainsay/internal/model/backend"
	"gainsay/internal/model/panel"
	"gainsay/internal/model/prompt"
)

// verdicts is what a verifier returns.
type verdicts struct {
	Checks *[]struct {
		ID      string               `json:"id"`
		Verdict finding.Verification `json:"verdict"`
		Reason  string               `json:"reason"`
	} `json:"checks"`
}

var verifications = []finding.Verification{finding.Confirmed, finding.Refuted, finding.Unsure}

// verify has a second model check the round's new issues, in one call. If that
// fails they stay as they are: unverified, and blocking.
func (r *round) verify(ctx context.Context, res *Result, reviewers []backend.Backend) error {
	var items []prompt.Item
	for _, f := range finding.Sorted(res.Session.Findings) {
		last := f.Last()
		if f.Verification == finding.Unverified && f.State == finding.Open && last.Round == res.Round.Number && last.Action != finding.Upheld {
			items = append(items, item(f))
		}
	}
	if len(items) == 0 || ctx.Err() != nil {
		return nil
	}
	verifier, ok := r.job.Backends.Verifier(ctx, reviewers)
	if !ok {
		return nil
	}
	reply, err := r.askVerifier(ctx, verifier, items)
	var checks []gate.VerifierRuling
	by := verifier.Name()
	if err != nil {
		by = ""
		r.job.Notify("The issues are unverified, because of " + panel.Explain(err))
	} else {
		for _, c := range *reply.Answer.Checks {
			id, verdict := strings.ToUpper(strings.TrimSpace(c.ID)), finding.Verification(panel.Word(string(c.Verdict)))
			if slices.Contains(verifications, verdict) && slices.Contains(reply.Part.Items, id) {
				checks = append(checks, gate.VerifierRuling{ID: id, Verdict: verdict, Reason: panel.Clean(c.Reason, maxProse)})
			}
		}
	}
	res.Session, err = r.job.Commit(ctx, func(s *gate.Session) { s.Verify(by, checks, reply.Usage) })
	if err == nil {
		res.Round = res.Session.Rounds[len(res.Session.Rounds)-1]
	}
	return err
}

func (r *round) askVerifier(ctx context.Context, verifier backend.Backend, items []prompt.Item) (reply panel.Reply[verdicts], err error) {
	info, err := verifier.Ready(ctx)
	if err != nil {
		return reply, err
	}
	text := panel.Of("string")
	q := panel.Question[verdicts]{
		Task: "verify",
		Schema: panel.Answer(panel.Is("checks", panel.List(panel.Object(
			panel.Is("id", text), panel.Is("reason", text), panel.Is("verdict", panel.Enum(verifications...)))))),
		Check: func(v *verdicts) error {
			if v.Checks == nil {
				return errors.New(`it has no "checks" list`)
			}
			return nil
		},
	}
	var opening prompt.Writer
	prompt.WriteGuidelines(&opening, r.guidelines, r.job.Policy.ReviewPrompt, info.MaxPromptBytes)
	q.Opening = opening.String()
	parts, err := prompt.Split(r.source, prompt.Plan{ItemsHeading: "\n# The issues\n", Items: items, Marked: true, Excerpts: r.excerpts,
		MaxParts: len(items), Room: q.Room(info.MaxPromptBytes)})
	if err != nil {
		return reply, err
	}
	reply = q.Ask(ctx, verifier, parts[0], func(note string) { r.job.Progress(verifier.Name() + " verifies: " + note) })
	return reply, reply.Err
}
