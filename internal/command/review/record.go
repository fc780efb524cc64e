package review

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"gainsay/internal/code/git"
	"gainsay/internal/config"
	"gainsay/internal/finding"
	"gainsay/internal/gate"
	"gainsay/internal/model/panel"
	"gainsay/internal/text"
)

// run asks whoever has to be asked, and stores the round.
func (r *round) run(ctx context.Context, res *Result) error {
	result := gate.Result{
		Round:      res.Round,
		Empty:      r.change.Empty(),
		Asked:      r.plan.asked,
		Ran:        []finding.Source{finding.Rules},
		OutOfSight: r.outOfSight,
	}
	if len(r.checks) == len(r.job.Policy.Checks) {
		result.Ran = append(result.Ran, finding.Check)
	}
	if r.stoppedByCheck() {
		r.job.Notify("A check fails, so no reviewer was asked. This round does not count toward the limits.")
		result.Round.Stopped, result.Repeat = true, true
		result.Asked, result.Firing = nil, r.firing()
		return r.store(ctx, result, res)
	}
	for _, f := range r.known {
		result.Moves = append(result.Moves, moveTo(&f.Finding))
		if r.undone[f.ID] {
			result.Rulings = append(result.Rulings, gate.Ruling{ID: f.ID, Undone: true, Seen: len(f.History)})
		}
	}
	result.Round.OfNothing = r.change.Untouched() && !r.needsModel()
	if len(r.files)+r.plan.reuse.Reviews == 0 { // no code is new, so the judgement of the criteria holds
		result.Foreseen = r.judgedBefore()
	}
	firing := sync.OnceValue(r.firing)
	position := sync.OnceValue(func() git.Position { return r.position(ctx) })

	var background background
	if r.needsModel() {
		var err error
		if background, err = r.gather(ctx); err != nil {
			return err
		}
		go func() { // this is done while the reviewers read, and before the builder can commit again
			firing()
			position()
		}()
		answers := panel.Ask(ctx, r.seats, r.brief(background))
		// The answers have been paid for, so they are taken in even if ctx has ended.
		if err := r.takeIn(context.WithoutCancel(ctx), answers, &result); err != nil {
			return err
		}
	} else {
		r.creditUnasked(ctx, &result)
	}
	result.Firing = firing()
	if err := r.store(ctx, result, res); err != nil {
		return err
	}
	if !res.Reused && !r.change.Empty() {
		defer r.remember(ctx, res, position())
	}
	if res.Session.Gate == nil && r.needsModel() {
		return r.verify(ctx, res, background)
	}
	return nil
}

// creditUnasked says whose word a round rests on, when it asks no model.
func (r *round) creditUnasked(ctx context.Context, result *gate.Result) {
	switch round := &result.Round; {
	case r.plan.reuse.Reviews > 0:
		round.Vouchers = r.vouchers(ctx, nil)
		for _, review := range r.recalled.Reviews {
			round.Reviewers = panel.Credit(round.Reviewers, review.Reviewers...)
		}
	case r.change.Empty():
		result.Repeat = r.plan.later
	case r.plan.later && len(r.files) == 0:
		round.Reviewers, round.Vouchers = r.baseline.Reviewers, r.baseline.Vouchers
		result.Repeat = true
	default:
		round.Reviewers = []gate.Reviewer{{Name: config.Rules}}
		round.Answered = !r.hasModel
	}
}

// store records a result in the ledger, and in res even if that fails: the findings have been paid for.
func (r *round) store(ctx context.Context, result gate.Result, res *Result) error {
	result.Dismissals = r.dismissalsOf(result.Firing)
	session, err := r.job.Commit(ctx, func(s *gate.Session) {
		s.Reconsider(r.seatNames())
		s.Recall(r.adopted)
		res.Round, res.Reused = s.Record(result)
	})
	if err != nil {
		result.Round.Failure = "its result could not be stored"
		result.Repeat = false
		res.Round, res.Reused = res.Session.Record(result)
		return err
	}
	res.Session, res.Side = session, r.job.Side
	if res.Reused {
		return nil
	}
	if err := r.job.Ledger.SavePatches(session.ID, r.source.Patches()); err != nil {
		r.job.Notify("The diff could not be kept for reports: " + err.Error())
	}
	return nil
}

// takeIn adds what the panel said to result.
func (r *round) takeIn(ctx context.Context, answers panel.Result[answer], result *gate.Result) error {
	round := &result.Round
	if answers.Err != nil {
		round.Failure = panel.Explain(answers.Err)
	}
	round.Usage = answers.Usage
	round.Done = answers.Paid
	round.Answered = len(answers.Reviewers) > 0
	round.Reviewers = panel.Credit(round.Reviewers, slices.Concat(answers.Reviewers, r.plan.credited)...)
	round.Vouchers = r.vouchers(ctx, round.Reviewers)
	summary, risk := walkthrough(answers.Seats)
	round.Summary, round.Risk = cmp.Or(summary, round.Summary), cmp.Or(risk, round.Risk)
	result.Rulings = append(result.Rulings, r.rulings(answers.Seats)...)
	for _, reply := range answers.Replies() {
		round.NoteUnsent(reply.Unsent)
	}
	if r.judgesCriteria() {
		result.Foreseen = r.foresee(answers)
	}
	return r.takeFindings(ctx, answers.Replies(), result)
}

// walkthrough joins the summaries of the first seat that gave any, and returns the highest risk that any answer names.
func walkthrough(seats []panel.SeatResult[answer]) (summary, risk string) {
	for _, seat := range seats {
		var summaries []string
		for _, reply := range seat.Replies {
			if reply.Answer == nil {
				continue
			}
			if said := panel.Word(reply.Answer.Risk); slices.Index(risks, said) > slices.Index(risks, risk) {
				risk = said
			}
			if said := panel.Clean(reply.Answer.Summary, maxProse); reply.Pass == "" && !slices.Contains(summaries, said) {
				summaries = append(summaries, said)
			}
		}
		summary = cmp.Or(summary, text.Join(" ", summaries...))
	}
	return text.Clip(summary, maxProse), risk
}
