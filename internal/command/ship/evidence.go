package ship

import (
	"context"
	"errors"
	"iter"
	"slices"

	"gainsay/internal/command/review"
	"gainsay/internal/config"
	"gainsay/internal/fault"
	"gainsay/internal/finding"
	"gainsay/internal/gate"
	"gainsay/internal/text"
)

// recentSessions is how far back the archive is searched for a review of the branch.
const recentSessions = 20

// archive yields the recent sessions that can be read, newest first.
func (p *PullRequest) archive() iter.Seq[*gate.Session] {
	return func(yield func(*gate.Session) bool) {
		ids := p.w.Ledger.Sessions()
		for _, id := range slices.Backward(ids[max(0, len(ids)-recentSessions):]) {
			if s, err := p.w.Ledger.Archived(id); err == nil && !s.Gated() && !yield(s) {
				return
			}
		}
	}
}

// findReview sets whole if this content has been reviewed against the branch's base already.
func (p *PullRequest) findReview(ctx context.Context) error {
	policy, err := p.w.Policy(ctx, p.current)
	if err != nil || len(p.opts.With) > 0 {
		return err
	}
	if p.covers(ctx, p.own, policy) {
		p.whole = p.own
		return nil
	}
	if !p.current.Gated() && p.own.session.Active() && len(p.own.session.Blockers()) > 0 {
		return nil // an earlier pass does not answer a later finding
	}
	for s := range p.archive() {
		if s.Base != p.route.mergeBase || p.current.Gated() && !byReviewerOf(p.current.Gate, s) {
			continue
		}
		c, err := take(ctx, p.w, s, false)
		if err != nil {
			return err
		}
		covers := p.covers(ctx, c, policy)
		// Findings in the archive cannot be closed, so without a gate they are raised anew.
		if covers && (c.decision.Verdict.Passed() || p.current.Gated()) {
			p.whole = c
			return nil
		}
		c.close()
		if covers {
			break
		}
	}
	return nil
}

// covers reports whether another review of the branch could add nothing to that of c.
func (p *PullRequest) covers(ctx context.Context, c *content, policy *config.Config) bool {
	round, _ := c.session.Reviewed()
	gated := c.session.Gate != nil
	if c.base != p.route.mergeBase && (!gated || !p.w.Repo.IsAncestor(ctx, c.base, p.route.mergeBase)) {
		return false
	}
	if gated || round == nil {
		return gated && c.decision.Verdict.Passed()
	}
	byRulesAlone := len(round.Reviewers) == 1 && round.Reviewers[0].Name == config.Rules
	reviewedInFull := !byRulesAlone || policy.Backend == config.Rules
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
	switch s := p.current; {
	case s.Gated() && len(opts.With) > 0:
		opts.With = append([]string{s.Gate.Chain[0]}, opts.With...)
	case s.Active() && !s.Gated() && s.Scope.Kind == gate.ScopeWorktree && s.Base == p.route.mergeBase && s.Base == p.own.head:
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
	if res.Session.ID != p.current.ID && len(res.Session.Findings) > 0 {
		if err := p.keepDismissals(ctx, res); err != nil {
			return nil, err
		}
	}
	p.whole, err = take(ctx, p.w, res.Session, false)
	return res, err
}

// keepDismissals closes what a new session has raised again, on the same code,
// after a person dismissed it in an earlier review of this branch.
func (p *PullRequest) keepDismissals(ctx context.Context, res *review.Result) (err error) {
	type identity struct{ fingerprint, code string }
	latest := map[identity]*finding.Finding{}
	for _, s := range slices.Backward(append([]*gate.Session{p.current}, slices.Collect(p.archive())...)) {
		onBranch := s.Base == p.route.mergeBase || slices.ContainsFunc(p.commits, func(r Revision) bool { return r.ID == s.Base })
		for _, f := range s.Findings {
			if onBranch && s.ID != res.Session.ID && dismissed(f) {
				latest[identity{f.Fingerprint, f.Last().CodeID}] = f
			}
		}
	}
	keep := func(s *gate.Session) error {
		for _, f := range s.Findings {
			old := latest[identity{f.Fingerprint, f.CodeID}]
			if old != nil && s.ID == res.Session.ID && f.Severity.Rank() >= old.Severity.Rank() {
				if err := s.Waive([]string{f.ID}, old.Resolution, string(old.ResolutionNote), res.Round.Content); err != nil {
					return err
				}
			}
		}
		return nil
	}
	var s *gate.Session
	if res.Side {
		s, err = p.w.Ledger.Aside(res.Session.ID, keep)
	} else {
		s, err = p.w.Ledger.Update(ctx, keep)
	}
	if err == nil && s.ID == res.Session.ID {
		res.Session, res.Round.Outcome = s, s.Outcome(false)
	}
	return err
}

// dismissed reports whether a person closed f and left its code as it is.
func dismissed(f *finding.Finding) bool {
	return f.State == finding.Closed && f.Last().By == finding.ByPerson &&
		(f.Resolution.Exception() || f.Resolution == finding.FalsePositive)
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
