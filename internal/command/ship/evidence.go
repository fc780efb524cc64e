package ship

import (
	"context"
	"errors"
	"slices"

	"gainsay/internal/command/review"
	"gainsay/internal/config"
	"gainsay/internal/fault"
	"gainsay/internal/gate"
	"gainsay/internal/text"
)

// findReview sets whole if the current session has reviewed this content against the branch's base.
// Any other review is found by the next one, in the repository's memory.
func (p *PullRequest) findReview(ctx context.Context) error {
	policy, err := p.w.Policy(ctx, p.current)
	if err == nil && len(p.opts.With) == 0 && p.covers(ctx, p.own, policy) {
		p.whole = p.own
	}
	return err
}

// covers reports whether another review of the branch could add nothing to that of c.
func (p *PullRequest) covers(ctx context.Context, c *content, policy *config.Config) bool {
	round := c.look.Reviewed(c.session)
	gated := c.session.Gate != nil
	if c.base != p.route.mergeBase && (!gated || !p.w.Repo.IsAncestor(ctx, c.base, p.route.mergeBase)) {
		return false
	}
	if gated || round == nil {
		return gated && c.decision.Verdict.Passed()
	}
	byRulesAlone := len(round.Reviewers) == 1 && round.Reviewers[0].Name == config.Rules
	reviewedInFull := !round.Named && (!byRulesAlone || policy.Backend == config.Rules)
	checkedInFull := len(c.session.Checks.Results) >= len(policy.Checks)
	onlyFindingsBlock := !slices.ContainsFunc(c.decision.Reasons, func(r gate.Reason) bool {
		return r.Code != gate.OpenFindings && r.Code != gate.AwaitingPerson
	})
	return reviewedInFull && checkedInFull && onlyFindingsBlock
}

// Review reviews the whole branch, unless that has been done. It returns the round, if it ran one.
func (p *PullRequest) Review(ctx context.Context) (*review.Result, error) {
	if p.whole != nil {
		return nil, nil
	}
	opts := review.Options{Scope: gate.Scope{Kind: gate.ScopeBase, Rev: p.route.baseRef}, With: p.opts.With, Purpose: p.purpose()}
	s := p.current
	ofAllUncommitted := s.Active() && !s.Gated() && s.Scope.Kind == gate.ScopeWorktree && s.Scope.Paths == ""
	switch {
	case s.Gated() && len(opts.With) > 0:
		opts.With = append([]string{s.Gate.Chain[0]}, opts.With...)
	case ofAllUncommitted && s.Base == p.route.mergeBase && s.Base == p.own.head:
		opts.Scope = s.Scope // it is the same change, and so the session carries on
	}
	res, err := review.Run(ctx, p.w, opts)
	if err != nil {
		return nil, err
	}
	if res.Round.Outcome == gate.Incomplete {
		err := errors.New("nothing was pushed, because the review did not complete: " + res.Round.Failure)
		return res, fault.WithNext(err, p.opts.Command())
	}
	p.whole, err = take(ctx, p.w, res.Session, false)
	return res, err
}

// Objection returns why the reviewed branch should not ship, or nil. If
// yields is true, a person may ship it all the same.
func (p *PullRequest) Objection() (yields bool, objection error) {
	if p.whole == nil || p.whole.decision.Verdict.Passed() {
		return false, nil
	}
	switch d := p.whole.decision; {
	case d.Has(gate.UnreviewedChanges):
		d.Next = p.opts.Command()
		return false, shut("Nothing was pushed, because files changed during the review.", d)
	case p.current.Gated():
		d.Next = "gainsay start --base " + text.ShellWord(p.route.baseRef)
		return false, shut("Nothing was pushed: the gate has passed, but the branch as a whole has not. "+
			"Put all of it under the gate, and review it there.", d)
	default:
		return true, shut("Nothing was pushed. Fix the findings, or have a person waive them.", d)
	}
}
