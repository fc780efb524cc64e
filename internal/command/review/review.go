// Package review runs one round: it sends a change, or what is new in it, to a
// panel of reviewers, anchors and merges what they report, and records it.
package review

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"gainsay/internal/code/secret"
	"gainsay/internal/config"
	"gainsay/internal/fault"
	"gainsay/internal/gate"
	"gainsay/internal/model/panel"
	"gainsay/internal/worktree"
)

// Options are the flags of a review.
type Options struct {
	Scope gate.Scope
	// Input is the text of a patch or a plan.
	Input []byte
	// Dir is the folder in which the command was given.
	Dir  string
	With []string
	// Context overrides contextScope. In a gated session it can only widen it.
	Context string
	Focus   string
	Purpose Purpose
	// Branch is the one that the work is on, if that need not be checked out.
	Branch string

	Adversarial, Deep bool
	// Full reviews the whole change again, and runs failed checks again.
	Full bool
	// NoChecks leaves the checks to the caller, who runs them once the reviewers are done.
	NoChecks bool
	// DryRun only builds the prompts.
	DryRun bool

	// Pin, if set, says what Scope meant when the review was asked for.
	Pin *Pin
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
	// Side is true if the review was kept apart from the current session.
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

// Run reviews. With an error it may still return a Result, which holds the findings as they stand.
func Run(ctx context.Context, w *worktree.Worktree, opts Options) (*Result, error) {
	if len(opts.Focus) > MaxFocusBytes {
		const tooLong = "the focus has %d bytes, and the limit is %d; shorten it"
		return nil, fault.Usage(fmt.Sprintf(tooLong, len(opts.Focus), MaxFocusBytes))
	}
	r := &round{opts: opts}
	if err := r.begin(ctx, w); err != nil {
		return nil, err
	}
	job := r.job
	defer job.Close()
	r.opts.Context = contextScope(job, opts.Context)
	r.opts.Deep = opts.Deep || job.Policy.Deep
	if err := r.read(ctx); err != nil {
		return nil, err
	}
	if err := r.prepare(ctx); err != nil {
		return nil, err
	}
	res := &Result{
		Root:     w.Repo.Root,
		Session:  job.Session,
		Round:    r.describe(),
		Focus:    secret.Mask(opts.Focus),
		Side:     job.Side,
		Nitpicks: job.Policy.IncludeNitpicks,
	}
	if limit := job.Session.Limit(); limit != "" && !opts.DryRun {
		res.Round.Number = job.Session.RoundNumber()
		res.Round.Outcome = gate.Fix
		res.Reused = true
		return res, errors.Join(gate.LimitRefusal(limit), r.decide(ctx, res))
	}
	r.noteSize(res.Round)
	if opts.DryRun {
		return res, r.preview(ctx, res)
	}
	if err := r.hint(ctx, res); err != nil {
		return nil, err
	}
	if r.hasNothingToStore() {
		res.Round.Outcome = gate.NothingToReview
		res.Session.ID = ""
		return res, nil
	}
	return r.finish(ctx, res)
}

// read seats the panel while it takes the snapshot, and then runs the checks.
func (r *round) read(ctx context.Context) (err error) {
	if r.job.Scope.Brought() {
		if err := r.job.Bring(ctx, func() (from, to string, err error) { return r.bring(ctx) }); err != nil {
			return err
		}
	}
	session := r.job.Session
	seated := ahead(func() (err error) {
		r.seats, err = r.job.Seats(ctx, r.opts.With)
		r.ready = panel.Ready(ctx, r.seats)
		return err
	})
	r.change, err = r.job.Read(ctx)
	if err := cmp.Or(seated(), err); err != nil {
		return err
	}
	if err := r.checkPaths(ctx); err != nil {
		return err
	}
	hasWork := !r.change.Untouched() || len(session.Blockers()) > 0
	if hasWork && session.Limit() == "" && !r.opts.NoChecks {
		r.change, r.checks, err = r.job.RunChecks(ctx, r.change, r.opts.Full)
	}
	return err
}

// ahead starts some work, and returns a function that waits for its result.
func ahead[T any](work func() T) func() T {
	result := sync.OnceValue(work)
	go result()
	return result
}

// hasNothingToStore reports whether the review is of nothing, and so is not to replace the last session.
func (r *round) hasNothingToStore() bool {
	s := r.job.Session
	return r.change.Untouched() && len(s.Rounds)+len(s.Assessments) == 0 && !s.Gated() && !r.job.Side
}

// finish runs the round, and says what is to be done next.
func (r *round) finish(ctx context.Context, res *Result) (*Result, error) {
	err := r.run(ctx, res)
	incomplete := res.Round.Outcome == gate.Incomplete
	switch {
	case err != nil && incomplete:
		return res, err
	case err != nil:
		return nil, err
	case incomplete && !r.ready:
		res.Next = "gainsay doctor"
	}
	return res, r.decide(ctx, res)
}

func (r *round) noteSize(round gate.Round) {
	lines, limit := round.Added+round.Removed, r.job.Policy.DiffLimit
	if limit > 0 && lines > limit && !r.plan.isPartial() {
		r.job.Notify(fmt.Sprintf("The change has %d lines, which is over diffLimit (%d). "+
			"All of it is reviewed, but smaller changes get better reviews.", lines, limit))
	}
}

// contextWidths are the values of contextScope, from the one that sends least.
var contextWidths = []string{config.ContextDiff, config.ContextFiles, config.ContextRepo}

func contextScope(job *worktree.Job, asked string) string {
	if job.Session.Gated() && slices.Index(contextWidths, asked) < slices.Index(contextWidths, job.Policy.ContextScope) {
		return job.Policy.ContextScope
	}
	return cmp.Or(asked, job.Policy.ContextScope)
}

// preview adds the prompts that the round would send to res.
func (r *round) preview(ctx context.Context, res *Result) error {
	if !r.needsModel() {
		return nil
	}
	background, err := r.gather(ctx)
	if err != nil {
		return err
	}
	for _, seat := range r.seats {
		res.Round.Reviewers = append(res.Round.Reviewers, gate.Reviewer{Name: seat.Name()})
	}
	res.Prompts, err = panel.Preview(ctx, r.seats, r.brief(background))
	for _, prompt := range res.Prompts {
		res.Round.Usage.PromptBytes += len(prompt)
	}
	return err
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
