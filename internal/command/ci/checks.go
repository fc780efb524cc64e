package ci

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"gainsay/internal/code/change"
	"gainsay/internal/code/diff"
	"gainsay/internal/code/git"
	"gainsay/internal/command/review"
	"gainsay/internal/fault"
	"gainsay/internal/gate"
	"gainsay/internal/text"
)

// prepareForChecks refuses a job whose secrets cannot be kept from the change's code. A fork's pull_request
// job has none, and what is in a merge queue has been let in by someone who may write to the repository.
func (j *job) prepareForChecks() error {
	if j.name != "pull_request" && j.name != "merge_group" {
		return fault.Usage("checks run the pull request's code, and a " + text.Line(j.name) +
			" job has the repository's secrets; remove \"checks\", or run `on: pull_request`")
	}
	if j.token == "" && len(j.secretVariables()) == 0 {
		return nil
	}
	if err := conceal(); err != nil {
		return fault.Usage(fmt.Sprintf("checks run the pull request's code, and this job's secrets cannot be hidden "+
			"from it here (%v); remove \"checks\", and run them in a job of their own", err))
	}
	return nil
}

// check runs the checks, and adds their failures to res. From here on no process gets a secret, and
// nothing on disk can take back a finding, since the session is not read again.
func (j *job) check(ctx context.Context, res *review.Result) error {
	if names := j.secretVariables(); len(names) > 0 {
		j.w.Notify("The checks run without " + text.Line(strings.Join(names, ", ")) + ".")
		for _, name := range names {
			if err := os.Unsetenv(name); err != nil {
				return err
			}
		}
	}
	checking, err := j.w.BeginJob(ctx, res.Session.Scope, false)
	if err != nil {
		return err
	}
	defer checking.Close()
	checkout, err := j.w.Repo.Head(ctx)
	if err != nil {
		return err
	}
	before, err := checking.Read(ctx)
	if err != nil {
		return err
	}
	after, results, err := checking.RunChecks(ctx, before, true)
	if err != nil {
		return err
	}
	for _, seen := range []*change.Change{before, after} {
		if err := needUnedited(ctx, checking.Store, checkout, seen); err != nil {
			return err
		}
	}
	if failed := review.FailedChecks(checking, results); len(failed) > 0 {
		res.Session.Rounds = nil // the job's one round is recorded anew, with its checks
		res.Round, _ = res.Session.Record(gate.Result{Round: res.Round, Firing: failed})
	}
	return nil
}

// needUnedited fails if the job has changed a file of the pull request, since such edits are never merged.
func needUnedited(ctx context.Context, store *git.Store, checkout string, now *change.Change) error {
	proposed, err := store.Compare(ctx, now.Base, checkout)
	if err != nil {
		return err
	}
	edits, err := store.Compare(ctx, checkout, now.Tree.ID)
	for _, f := range edits {
		leftOutWhole := func(s diff.Skipped) bool { return s.File == f.Path && !change.ReadInPart(s) }
		inPull := slices.ContainsFunc(proposed, func(p *diff.File) bool {
			return p.Path == f.Path || p.OldPath == f.Path || p.Path == f.OldPath
		})
		if inPull && !slices.ContainsFunc(now.Skipped, leftOutWhole) {
			return fmt.Errorf("%s was edited in this job, so the result is not that of the pull request; "+
				"commit what the checks make of it, or use checks that only read", text.Path(f.Path))
		}
	}
	return err
}
