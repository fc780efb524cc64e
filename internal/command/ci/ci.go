// Package ci reviews a pull request in GitHub Actions, under the policy of its base branch.
package ci

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"gainsay/internal/code/change"
	"gainsay/internal/code/diff"
	"gainsay/internal/command/review"
	"gainsay/internal/fault"
	"gainsay/internal/finding"
	"gainsay/internal/gate"
	"gainsay/internal/github"
	"gainsay/internal/report"
	"gainsay/internal/text"
	"gainsay/internal/worktree"
)

// Outcome is how a job ended: a gate.Outcome, or Waived.
type Outcome string

// Waived is the outcome of a complete review whose blockers a label, or a shared decision, let through.
const Waived Outcome = "waived"

// Review reviews the pull request. label names the one that waives its findings.
func (e *Event) Review(ctx context.Context, w *worktree.Worktree, label string) (Outcome, report.Report, error) {
	r := report.Report{Project: filepath.Base(w.Repo.Root), Root: w.Repo.Root}
	if err := e.forgetWaivers(w, label); err != nil {
		return Outcome(gate.Incomplete), r, err
	}
	res, err := e.review(ctx, w)
	if err != nil {
		return Outcome(gate.Incomplete), r, err
	}
	r.Session, r.Nitpicks = res.Session, res.Nitpicks
	r.Decision = decide(r.Session)
	outcome := outcomeOf(r.Decision, res.Round)
	if outcome != Outcome(gate.Fix) {
		return outcome, r, nil
	}
	failsCheck := func(f *finding.Finding) bool { return f.Source == finding.Check }
	if e.Queue != nil && slices.ContainsFunc(r.Session.Blockers(), failsCheck) { // nobody has seen how this merge fails
		return outcome, r, nil
	}
	note, err := e.waiver(ctx, w.Repo, label)
	if err != nil {
		w.Notify("The pull request's labels cannot be read, so none waives: " + err.Error())
	}
	note = cmp.Or(note, waivedBefore(w, res.Round.Tree))
	if note == "" {
		return outcome, r, nil
	}
	err = waive(ctx, w, res, note)
	r.Decision = decide(r.Session)
	return outcomeOf(r.Decision, res.Round), r, err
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

// review refuses a job that would review something else, or run a stranger's code with the repository's secrets.
func (e *Event) review(ctx context.Context, w *worktree.Worktree) (*review.Result, error) {
	base, err := e.base(ctx, w.Repo)
	if err != nil {
		return nil, err
	}
	checkout, err := w.Repo.Head(ctx)
	if err != nil {
		return nil, err
	}
	w.PolicyFrom = base
	policy, err := w.Config(ctx)
	if err != nil {
		return nil, err
	}
	if len(policy.Checks) > 0 && !e.mayRunChecks() {
		return nil, fault.Usage("checks run the pull request's code, and a " + text.Line(e.name) +
			" job has the repository's secrets; remove \"checks\", or run `on: pull_request`")
	}
	res, err := review.Run(ctx, w, review.Options{
		Scope:   gate.Scope{Kind: gate.ScopeBase, Rev: base},
		Purpose: review.Purpose{Title: e.Pull.Title, Body: github.AuthorsPart(e.Pull.Body)},
	})
	if err == nil && len(policy.Checks) > 0 {
		err = needUnedited(ctx, w, checkout, res)
	}
	return res, err
}

// needUnedited fails if the checks changed a file of the pull request, since their edits are never merged.
func needUnedited(ctx context.Context, w *worktree.Worktree, checkout string, res *review.Result) error {
	store := w.Repo.Scratch(w.Ledger.Objects(res.Session.ID))
	defer store.Close()
	proposed, err := store.Compare(ctx, res.Round.Base, checkout)
	if err != nil {
		return err
	}
	edits, err := store.Compare(ctx, checkout, res.Round.Tree)
	for _, f := range edits {
		leftOutWhole := func(s diff.Skipped) bool { return s.File == f.Path && !change.ReadInPart(s) }
		skipped := slices.ContainsFunc(res.Round.Skipped, leftOutWhole)
		inPull := slices.ContainsFunc(proposed, func(p *diff.File) bool {
			return p.Path == f.Path || p.OldPath == f.Path || p.Path == f.OldPath
		})
		if inPull && !skipped {
			return fmt.Errorf("%s was edited in this job, so the review was not of the pull request; "+
				"commit what the checks make of it, or use checks that only read", text.Path(f.Path))
		}
	}
	return err
}

// SetOutcome sets the step's output.
func SetOutcome(outcome Outcome) error { return add("GITHUB_OUTPUT", "outcome="+string(outcome)+"\n") }

// Summarize writes the job's summary, and if sarif is not empty, that file.
func Summarize(r report.Report, sarif string) error {
	const mostBytes = 1_000_000 // GitHub drops a summary of more than 1 MiB
	var page, log bytes.Buffer
	if err := report.Write(&page, "markdown", r); err != nil {
		return err
	}
	summary := page.String()
	if len(summary) > mostBytes {
		summary = report.PullRequestBody(r, mostBytes)
	}
	if err := add("GITHUB_STEP_SUMMARY", summary); err != nil || sarif == "" {
		return err
	}
	if err := report.Write(&log, "sarif", r); err != nil {
		return err
	}
	return os.WriteFile(sarif, log.Bytes(), 0o666)
}

// add appends to the runner's file that a variable names, if it names one.
func add(variable, s string) error {
	name := os.Getenv(variable)
	if name == "" {
		return nil
	}
	f, err := os.OpenFile(name, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o666)
	if err != nil {
		return err
	}
	_, err = f.WriteString(s)
	return errors.Join(err, f.Close())
}
