// Package review runs one round: it sends a change, or what is new in it, to a
// panel of reviewers, anchors and merges what they report, and records it.
package review

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"gainsay/internal/code/secret"
	"gainsay/internal/config"
	"gainsay/internal/fault"
	"gainsay/internal/finding"
	"gainsay/internal/gate"
	"gainsay/internal/model/backend"
	"gainsay/internal/model/panel"
	"gainsay/internal/text"
	"gainsay/internal/worktree"
)

// Options are the flags of a review.
type Options struct {
	Scope gate.Scope
	With  []string
	// Context overrides contextScope. In a gated session it can only widen it.
	Context string
	Focus   string

	Adversarial, Deep bool
	// Full reviews the whole change again, and runs failed checks again.
	Full bool
	// DryRun only builds the prompts.
	DryRun bool
}

// MaxFocusBytes is the length of the longest focus.
const MaxFocusBytes = 8000

// Result is a review that got as far as reading the change.
type Result struct {
	Root    string
	Session *gate.Session
	Round   gate.Round
	// Reused is true if nothing was new, so that Round is an earlier one.
	Reused bool
	// Side is true if the review was kept apart from an armed gate.
	Side bool
	// Nitpicks is the includeNitpicks setting.
	Nitpicks bool
	// Decision is what `finalize` would say now. It is set only in a gated session.
	Decision *gate.Decision
	// Focus is as it was sent.
	Focus string
	// Next is the command to run instead, where the same one would do no good.
	Next string
	// Prompts are those of a dry run.
	Prompts []string
}

// seat is a place on the panel, named after the head of its chain.
type seat struct {
	panel.Seat
	name string
	// limit is the MaxPromptBytes of the backend that is expected to answer.
	limit int
	ready bool
}

// Run reviews. With an error it may still return a Result, which holds the findings as they stand.
func Run(ctx context.Context, w *worktree.Worktree, opts Options) (*Result, error) {
	if len(opts.Focus) > MaxFocusBytes {
		return nil, fault.Usage(fmt.Sprintf("the focus has %d bytes, and the limit is %d; shorten it", len(opts.Focus), MaxFocusBytes))
	}
	job, err := w.BeginJob(ctx, opts.Scope, opts.DryRun)
	if err != nil {
		return nil, err
	}
	defer job.Close()
	r := &round{job: job, opts: opts, context: contextScope(job, opts.Context), deep: opts.Deep || job.Policy.Deep}
	job.Search = r.context == config.ContextRepo && len(job.Session.Rounds) == 0
	seated := make(chan error, 1)
	go func() { seated <- r.seat(ctx) }()
	r.change, err = job.Read(ctx)
	if err = cmp.Or(<-seated, err); err != nil {
		return nil, err
	}
	limit := job.Session.Limit()
	if limit == "" && (!r.change.Empty() || len(job.Session.Blockers()) > 0) {
		if r.change, r.checks, err = job.RunChecks(ctx, r.change, opts.Full); err != nil {
			return nil, err
		}
	}
	if err := r.plan(ctx); err != nil {
		return nil, err
	}
	res := &Result{Root: w.Repo.Root, Session: job.Session, Round: r.describe(), Focus: secret.Mask(opts.Focus), Side: job.Side, Nitpicks: job.Policy.IncludeNitpicks}
	if limit != "" && !opts.DryRun {
		res.Round.Number, res.Round.Outcome, res.Reused = len(job.Session.Rounds), gate.Fix, true
		return res, errors.Join(gate.LimitRefusal(limit), r.decide(ctx, res))
	}
	if size := res.Round.Added + res.Round.Removed; size > job.Policy.DiffLimit && job.Policy.DiffLimit > 0 && !r.later {
		w.Notify(fmt.Sprintf("The change has %d lines, which is over diffLimit (%d). All of it is reviewed, but smaller changes get better reviews.", size, job.Policy.DiffLimit))
	}
	if opts.DryRun {
		return res, r.preview(ctx, res)
	}
	r.hint(ctx, res)
	if r.change.Empty() && len(job.Session.Rounds)+len(job.Session.Assessments) == 0 && !job.Session.Gated() && !job.Side {
		res.Round.Outcome, res.Session.ID = gate.NothingToReview, "" // and nothing to put in place of the last session
		return res, nil
	}
	if err := r.run(ctx, res); err != nil && res.Round.Outcome != gate.Incomplete {
		return nil, err
	} else if err != nil {
		return res, err
	}
	if res.Round.Outcome == gate.Incomplete && slices.ContainsFunc(r.panel, func(s seat) bool { return !s.ready }) {
		res.Next = "gainsay doctor"
	}
	return res, r.decide(ctx, res)
}

// hint points out the review that was probably meant.
func (r *round) hint(ctx context.Context, res *Result) {
	if r.opts.Scope.Kind != gate.ScopeWorktree || r.job.Session.Gated() {
		return
	}
	if focus := r.opts.Focus; focus != "" && !strings.ContainsAny(focus, " \n") {
		if _, err := r.job.Repo.Commit(ctx, focus); err == nil {
			r.job.Notify(fmt.Sprintf("%q is taken as the focus. To review since that revision, or that commit alone, put --base or --commit before it.", focus))
		}
	}
	if !r.change.Empty() {
		return
	}
	if trunk, n := r.job.Repo.Ahead(ctx, r.change.Base); n > 0 {
		r.job.Notify(fmt.Sprintf("Nothing is uncommitted, but this branch has %s beyond %s.", text.Count(n, "commit"), trunk))
		res.Next = gate.Scope{Kind: gate.ScopeBase, Rev: trunk}.Review()
	}
}

func contextScope(job *worktree.Job, asked string) string {
	widths := []string{config.ContextDiff, config.ContextFiles, config.ContextRepo}
	if job.Session.Gated() && slices.Index(widths, asked) < slices.Index(widths, job.Policy.ContextScope) {
		return job.Policy.ContextScope
	}
	return cmp.Or(asked, job.Policy.ContextScope)
}

func (r *round) seat(ctx context.Context) error {
	seats, err := r.job.Seats(ctx, r.opts.With)
	if err != nil {
		return err
	}
	for _, s := range seats {
		b, info, err := s.First(ctx) // the error comes again if the seat has to be asked
		r.panel = append(r.panel, seat{s, s.Chain[0].Name(), cmp.Or(info.MaxPromptBytes, r.job.Policy.For(b.Name()).MaxPromptBytes), err == nil})
	}
	return nil
}

// describe returns the round as far as it is known before any reviewer has answered.
func (r *round) describe() gate.Round {
	out := gate.Round{Base: r.change.Base, Stamp: worktree.StampOf(r.change), Key: r.key,
		Files: len(r.change.Files), Skipped: r.change.Skipped, Reviewers: []gate.Reviewer{}}
	out.Added, out.Removed = r.change.Stat()
	for _, f := range r.change.Files {
		out.Paths = append(out.Paths, f.Path)
	}
	if last := len(r.job.Session.Rounds) - 1; (r.later || len(r.done) > 0) && !r.change.Empty() {
		out.Summary, out.Risk = r.job.Session.Rounds[last].Summary, r.job.Session.Rounds[last].Risk
	}
	return out
}

func (r *round) preview(ctx context.Context, res *Result) error {
	if !r.needsModel() {
		return nil
	}
	if err := r.gather(ctx); err != nil {
		return err
	}
	for _, s := range r.panel {
		q, parts, err := r.split(s.name, r.maxParts())(s.limit, nil)
		if err != nil {
			return err
		}
		res.Round.Reviewers = append(res.Round.Reviewers, gate.Reviewer{Name: s.name})
		for _, part := range parts {
			res.Prompts = append(res.Prompts, q.Preview(part))
			res.Round.Usage.PromptBytes += len(res.Prompts[len(res.Prompts)-1])
		}
	}
	return nil
}

// run asks whoever has to be asked, and stores the round.
func (r *round) run(ctx context.Context, res *Result) (err error) {
	result := gate.Result{Round: res.Round, Empty: r.change.Empty(), Asked: r.asked, Ran: []finding.Source{finding.Rules}}
	if len(r.checks) == len(r.job.Policy.Checks) {
		result.Ran = append(result.Ran, finding.Check)
	}
	for _, f := range r.known {
		result.Moves = append(result.Moves, moveTo(&f.Finding))
	}
	firing := make(chan []finding.Finding, 1)
	go func() { firing <- r.firing() }()

	var answered []backend.Backend
	switch {
	case r.needsModel():
		if answered, err = r.askPanel(ctx, &result); err != nil {
			return err
		}
	case r.later && len(r.files) == 0:
		result.Round.Reviewers, result.Repeat = r.baseline.Reviewers, true
	case !r.change.Empty():
		result.Round.Reviewers, result.Round.Answered = []gate.Reviewer{{Name: config.Rules}}, len(r.panel) == 0
	}
	result.Firing = <-firing
	if res.Session, err = r.job.Commit(ctx, func(s *gate.Session) { res.Round, res.Reused = s.Record(result) }); err != nil {
		// The findings have been paid for, so they are shown all the same.
		result.Round.Failure, result.Repeat = "its result could not be stored", false
		res.Session = r.job.Session
		res.Round, res.Reused = res.Session.Record(result)
		return err
	}
	if !res.Reused {
		if err := r.job.Ledger.SavePatches(res.Session.ID, r.source.Patches()); err != nil {
			r.job.Notify("The diff could not be kept for reports: " + err.Error())
		}
	}
	if res.Session.Gate == nil && len(answered) > 0 {
		return r.verify(ctx, res, answered)
	}
	return nil
}

// decide looks at the working tree again, since it may have changed during the review.
func (r *round) decide(ctx context.Context, res *Result) error {
	if !res.Session.Gated() || ctx.Err() != nil {
		return nil
	}
	d, err := r.job.Comparison.Inspect(ctx).Decide(res.Session, false)
	res.Decision = &d
	return err
}
