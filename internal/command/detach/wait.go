package detach

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"

	"gainsay/internal/command/review"
	"gainsay/internal/fault"
	"gainsay/internal/gate"
	"gainsay/internal/ledger"
	"gainsay/internal/worktree"
)

// Wait waits for the reviews that are running, and returns the last result as review.Run would now.
func Wait(ctx context.Context, w *worktree.Worktree) (*review.Result, error) {
	w.LeaveEndedGate(ctx)
	if err := w.Await(ctx, w.Ledger.Running); err != nil {
		return nil, err
	}
	// A commit's result never hides one that was asked for.
	last, run := lastOf(w.Ledger.Detached())
	if last.Collected || last.Time.IsZero() {
		if err := w.Await(ctx, w.Commits().Busy); err != nil {
			return nil, err
		}
		if other, _ := lastOf(w.Commits()); other.Time.After(last.Time) {
			last = other
		}
	} else {
		last.Collected = true
		_ = run.Save(last.encode()) // or else it is given once more
	}
	s, err := w.Ledger.Load(ctx)
	if err != nil {
		return nil, err
	}
	if last.Position != positionOf(s) {
		last = lastRound(w, s)
	}
	for _, notice := range last.Notices {
		w.Notify(notice)
	}
	return last.result(ctx, w, s)
}

// lastOf returns the zero record if the lane has none that can be read.
func lastOf(lane ledger.Lane) (r record, run ledger.Run) {
	run, ok := lane.Last()
	if data, err := run.Result(); !ok || err != nil || json.Unmarshal(data, &r) != nil {
		return record{}, run
	}
	return r, run
}

// lastRound describes the session as it stands, for when a command in the foreground has moved it on.
func lastRound(w *worktree.Worktree, s *gate.Session) record {
	if len(s.Rounds) == 0 {
		return record{Done: true}
	}
	round := s.Rounds[len(s.Rounds)-1]
	return record{Done: true, Review: &review.Result{Root: w.Repo.Root, Session: s, Round: round}}
}

func (r record) result(ctx context.Context, w *worktree.Worktree, current *gate.Session) (*review.Result, error) {
	if !r.Done {
		killed := errors.New("the detached review was killed before it was done, which is not a pass")
		return nil, fault.WithNext(killed, r.Scope.Review())
	}
	var failure error
	if r.Failure != nil {
		failure = r.Failure
	}
	if r.Review == nil {
		none := fault.Usage("no review is running, and there is no result to give")
		return nil, cmp.Or(failure, fault.WithNext(none, "gainsay review --detach"))
	}
	if err := r.refresh(ctx, w, current); err != nil {
		return nil, cmp.Or(failure, err)
	}
	return r.Review, failure
}

// refresh brings the result up to date. Findings may have been closed since the review, and files edited.
func (r record) refresh(ctx context.Context, w *worktree.Worktree, current *gate.Session) (err error) {
	res := r.Review
	switch res.Session.ID {
	case "": // there was nothing to review
	case current.ID:
		res.Session = current
		if res.Round.Complete() && res.Round.Files > 0 && current.Limit() == "" {
			res.Round.Outcome = current.Outcome(false)
		}
	default:
		if res.Session, err = w.Ledger.Archived(res.Session.ID); err != nil {
			return err
		}
	}
	policy, err := w.Policy(ctx, current)
	if err != nil {
		return err
	}
	look, err := w.Inspect(ctx, res.Session, policy)
	if err != nil {
		return err
	}
	defer look.Close()
	res.Nitpicks, res.Decision = policy.IncludeNitpicks, nil
	// The snapshots of a change that was brought in are kept only while it is the session.
	canCompare := !res.Session.Scope.Brought() || res.Session == current && current.Active()
	switch {
	case r.OfCommits:
		if !w.Repo.IsAncestor(ctx, r.Scope.Rev, "HEAD") {
			outdate(res, "the commit that was reviewed is no longer on this branch", "gainsay review --commit HEAD")
		}
	case canCompare && res.Round.Complete() && !look.Is(res.Round.Stamp):
		outdate(res, "files have changed since this review began, and it says nothing of those edits", look.Scope.Review())
	}
	if res.Session.Gated() {
		d, err := look.Decide(res.Session, false)
		res.Decision = &d
		return err
	}
	return nil
}

// outdate keeps a result that is not about the present work from counting as a pass.
func outdate(res *review.Result, why, next string) {
	res.Round.Failure, res.Next = why, next
	if res.Round.Outcome != gate.Fix {
		res.Round.Outcome = gate.Incomplete
	}
}
