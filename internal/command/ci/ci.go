// Package ci reviews a pull request in GitHub Actions, under the policy of its base branch.
package ci

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gainsay/internal/code/diff"
	"gainsay/internal/command/review"
	"gainsay/internal/fault"
	"gainsay/internal/finding"
	"gainsay/internal/gate"
	"gainsay/internal/report"
	"gainsay/internal/text"
	"gainsay/internal/worktree"
)

// Event is what started the job. It is read from the runner's file, so none of it passes through a shell.
type Event struct {
	Action string
	// Label is the one that was added or removed.
	Label  struct{ Name string }
	Sender struct{ Login string }
	Pull   struct {
		Number     int
		Base, Head struct{ SHA string }
	} `json:"pull_request"`

	name string
}

// ReadEvent reads the event of this job.
func ReadEvent() (*Event, error) {
	e := &Event{name: os.Getenv("GITHUB_EVENT_NAME")}
	data, err := os.ReadFile(os.Getenv("GITHUB_EVENT_PATH"))
	if err == nil {
		err = json.Unmarshal(data, e)
	}
	if err != nil || e.Pull.Base.SHA == "" || e.Pull.Head.SHA == "" {
		return nil, fault.Usage("GITHUB_EVENT_PATH names no pull request's event; run this in a workflow `on: pull_request`, and elsewhere:\n" +
			"Next: gainsay review --base BASE --policy-from BASE")
	}
	return e, nil
}

// Outcome is how a job ended: a gate.Outcome, or Waived.
type Outcome string

// Waived is the outcome of a complete review whose blockers a label let through.
const Waived Outcome = "waived"

// Review reviews the pull request. label names the one that waives its findings.
func (e *Event) Review(ctx context.Context, w *worktree.Worktree, label string) (Outcome, report.Report, error) {
	r := report.Report{Project: filepath.Base(w.Repo.Root), Root: w.Repo.Root}
	w.PolicyFrom = e.Pull.Base.SHA
	if err := e.check(ctx, w); err != nil {
		return Outcome(gate.Incomplete), r, err
	}
	res, err := review.Run(ctx, w, review.Options{Scope: gate.Scope{Kind: gate.ScopeBase, Rev: e.Pull.Base.SHA}})
	if err == nil && len(res.Session.Checks.Results) > 0 {
		err = needUnedited(ctx, w, e.Pull.Head.SHA, res)
	}
	if err != nil {
		return Outcome(gate.Incomplete), r, err
	}
	outcome := Outcome(res.Round.Outcome)
	r.Session, r.Nitpicks = res.Session, res.Nitpicks
	// A label stays on through later pushes, so it counts only for the commit that it was put on.
	if res.Round.Outcome == gate.Fix && e.Action == "labeled" && label != "" && strings.EqualFold(e.Label.Name, label) {
		// It is not stored: a runner that keeps its checkout must not carry it to the next commit.
		var ids []string
		for _, f := range r.Session.Blockers() {
			ids = append(ids, f.ID)
		}
		outcome, err = Waived, r.Session.Waive(ids, finding.AcceptedRisk, fmt.Sprintf("%s added the label %q", e.Sender.Login, label), res.Round.Content)
	}
	r.Decision = r.Session.Ended()
	return outcome, r, err
}

// check refuses a job that would review something else, or run the change's code with the repository's secrets.
func (e *Event) check(ctx context.Context, w *worktree.Worktree) error {
	const checkout = "check it out with `ref: ${{ github.event.pull_request.head.sha }}` and `fetch-depth: 0`"
	head, err := w.Repo.Commit(ctx, e.Pull.Head.SHA)
	if err != nil || !w.Repo.IsAncestor(ctx, head, "HEAD") {
		return fault.Usage("the checkout is not that of the pull request; " + checkout)
	}
	if _, err := w.Repo.MergeBase(ctx, e.Pull.Base.SHA); err != nil {
		return fault.Usage("the checkout lacks the history of the base branch; " + checkout)
	}
	if e.name == "pull_request" {
		return nil
	}
	policy, err := w.Config(ctx)
	if err == nil && len(policy.Checks) > 0 {
		return fault.Usage(fmt.Sprintf("checks run the pull request's code, and a %s job has the repository's secrets; remove \"checks\", or run `on: pull_request`", text.Line(e.name)))
	}
	return err
}

// needUnedited fails if the checks changed a file of the pull request, since their edits are never merged.
func needUnedited(ctx context.Context, w *worktree.Worktree, head string, res *review.Result) error {
	store := w.Repo.Scratch(w.Ledger.Objects(res.Session.ID))
	defer store.Close()
	proposed, err := store.Compare(ctx, res.Session.Base, head)
	if err != nil {
		return err
	}
	edits, err := store.Compare(ctx, "HEAD", res.Session.Checks.Tree)
	for _, f := range edits {
		skipped := slices.ContainsFunc(res.Round.Skipped, func(s diff.Skipped) bool { return s.File == f.Path })
		if !skipped && slices.ContainsFunc(proposed, func(p *diff.File) bool { return p.Path == f.Path || p.OldPath == f.Path || p.Path == f.OldPath }) {
			return fmt.Errorf("%s was edited in this job, so the review was not of the pull request; commit what the checks make of it, or use checks that only read", text.Path(f.Path))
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
