// Package ci reviews a pull request in GitHub Actions, under the policy of its base branch.
//
// The pull request's own code may run in this job, as a check, and in others that share its cache.
// So the checks come last, when no secret is needed any more, and a job believes only what was sealed with its key.
package ci

import (
	"context"
	"os"
	"path/filepath"

	"gainsay/internal/command/review"
	"gainsay/internal/config"
	"gainsay/internal/gate"
	"gainsay/internal/github"
	"gainsay/internal/ledger"
	"gainsay/internal/report"
	"gainsay/internal/worktree"
)

// Outcome is how a job ended: a gate.Outcome, or Waived.
type Outcome string

// Waived is the outcome of a complete review whose blockers a label, or a shared decision, let through.
const Waived Outcome = "waived"

// Options are the flags of `ci`.
type Options struct {
	// WaiverLabel is empty if no label waives.
	WaiverLabel string
	// Memory is the folder that outlasts the job. By default it is in the git folder.
	Memory string
	Post   bool
}

// job is one run on an event.
type job struct {
	*Event
	Options
	w      *worktree.Worktree
	policy *config.Config
	// seal is nil if the job has no key. It then keeps nothing, and believes nothing that was kept.
	seal *seal
	// waivers are those of the label, since it was last put on.
	waivers []waiver
}

// Review reviews the pull request, and comments on it if opts say so.
func (e *Event) Review(ctx context.Context, w *worktree.Worktree, opts Options) (Outcome, report.Report, error) {
	j := &job{Event: e, Options: opts, w: w}
	res, err := j.run(ctx)
	if err != nil {
		return Outcome(gate.Incomplete), report.Report{}, err
	}
	r := report.Report{
		Session:  res.Session,
		Decision: decide(res.Session),
		Project:  filepath.Base(w.Repo.Root),
		Root:     w.Repo.Root,
		Nitpicks: res.Nitpicks,
	}
	outcome := outcomeOf(r.Decision, res.Round)
	if outcome == Outcome(gate.Fix) && j.WaiverLabel != "" {
		w.Notify(j.howToWaive())
	}
	return outcome, r, nil
}

func (j *job) run(ctx context.Context) (*review.Result, error) {
	// A runner may keep its checkout, with whatever an earlier job's code wrote in the git folder.
	own, err := os.MkdirTemp("", "gainsay-job-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(own)
	j.w.UseLedgerOf(j.w.Repo.Place())
	j.w.Ledger, j.w.MemoryIn = ledger.At(own), filepath.Join(own, "memory")

	if err := j.prepare(ctx); err != nil {
		return nil, err
	}
	if err := j.recall(ctx); err != nil {
		return nil, err
	}
	res, err := review.Run(ctx, j.w, review.Options{
		Scope:    gate.Scope{Kind: gate.ScopeBase, Rev: j.w.PolicyFrom},
		Purpose:  review.Purpose{Title: j.Pull.Title, Body: github.AuthorsPart(j.Pull.Body)},
		NoChecks: true,
	})
	j.keepMemory()
	if err != nil {
		return nil, err
	}
	if err := j.waive(res); err != nil {
		return nil, err
	}
	if j.Post && j.Queue == nil {
		// A fork's token cannot write, and that is no verdict on the change.
		if err := j.comment(ctx, res.Session); err != nil {
			j.w.Notify("No comments were posted: " + err.Error())
		}
	}
	if len(j.policy.Checks) == 0 || len(res.Session.Rounds) == 0 {
		return res, nil
	}
	if err := j.check(ctx, res); err != nil {
		return nil, err
	}
	return res, j.waive(res)
}

// prepare refuses a job that would review something else, or let the change's code near a secret.
func (j *job) prepare(ctx context.Context) (err error) {
	if j.w.PolicyFrom, err = j.base(ctx, j.w.Repo); err != nil {
		return err
	}
	if j.policy, err = j.w.Policy(ctx, &gate.Session{}); err != nil {
		return err
	}
	if len(j.policy.Checks) > 0 {
		if err := j.prepareForChecks(); err != nil {
			return err
		}
	}
	j.seal, err = j.findSeal()
	return err
}

func (j *job) comment(ctx context.Context, s *gate.Session) error {
	hub, err := j.hub(ctx, j.w.Repo)
	if err != nil {
		return err
	}
	if err := j.postWaivers(ctx, hub); err != nil {
		return err
	}
	_, err = hub.Post(ctx, j.Pull.Number, s.Findings)
	return err
}

// decide gives the verdict on the content that was just reviewed. A review of nothing leaves no round.
func decide(s *gate.Session) gate.Decision {
	if len(s.Rounds) == 0 {
		return gate.Decision{Verdict: gate.NoWork}
	}
	return s.Ended()
}

// outcomeOf names a decision. The summary tells the same decision, so it cannot disagree with the exit code.
func outcomeOf(d gate.Decision, last gate.Round) Outcome {
	switch {
	case d.Verdict.Passed() && last.Outcome == gate.NothingToReview:
		return Outcome(gate.NothingToReview)
	case d.Verdict == gate.CleanWithExceptions:
		return Waived
	case d.Verdict.Passed():
		return Outcome(gate.Pass)
	case last.Outcome == gate.Fix:
		return Outcome(gate.Fix)
	}
	return Outcome(gate.Incomplete)
}
