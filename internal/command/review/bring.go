package review

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"gainsay/internal/code/git"
	"gainsay/internal/fault"
	"gainsay/internal/gate"
	"gainsay/internal/github"
	"gainsay/internal/proc"
	"gainsay/internal/text"
)

// bring works out the two ends of a change that is not checked out.
func (r *round) bring(ctx context.Context) (from, to string, err error) {
	switch scope := r.job.Scope; scope.Kind {
	case gate.ScopeRange:
		return r.bringRange(ctx, scope.Rev)
	case gate.ScopePull:
		return r.bringPull(ctx)
	case gate.ScopePatch:
		return r.bringPatch(ctx)
	}
	return r.bringPlan(ctx)
}

// endsOf returns the revisions of a range. One that is left out is HEAD.
func endsOf(revs string) (first, last string, isRange bool) {
	first, last, isRange = strings.Cut(revs, "..")
	return cmp.Or(first, "HEAD"), cmp.Or(strings.TrimPrefix(last, "."), "HEAD"), isRange
}

// bringRange covers the commits that B has and A lacks, be it written A..B or A...B.
func (r *round) bringRange(ctx context.Context, revs string) (from, to string, err error) {
	first, last, isRange := endsOf(revs)
	if !isRange {
		return "", "", fault.Usage(fmt.Sprintf("--range %q is not of the form A..B; for one commit, use --commit", revs))
	}
	resolved := ahead(func() (err error) {
		from, err = r.job.Repo.Commit(ctx, first)
		return err
	})
	to, err = r.job.Repo.Commit(ctx, last)
	if err := cmp.Or(resolved(), err); err != nil {
		return "", "", err
	}
	from, err = r.job.Store.Fork(ctx, from, to)
	if err == nil && from == to {
		err = fault.Usage(fmt.Sprintf("--range %q holds no commits; the older revision comes first", revs))
	}
	return from, to, err
}

func (r *round) bringPull(ctx context.Context) (from, to string, err error) {
	pull, err := r.forge.Proposal(ctx, r.pull)
	if err != nil {
		return "", "", err
	}
	r.opts.Purpose = Purpose{pull.Title, github.AuthorsPart(pull.Body)}
	if err := r.job.Store.Fetch(ctx, remoteOf(ctx, r.job.Repo, r.forge), pull.Base.SHA, pull.Head.SHA); err != nil {
		return "", "", fmt.Errorf("the commits of pull request %d could not be fetched: %w", r.pull, err)
	}
	from, err = r.job.Store.Fork(ctx, pull.Base.SHA, pull.Head.SHA)
	return from, pull.Head.SHA, err
}

// remoteOf returns the name of the remote that is the forge's repository, or else "origin".
func remoteOf(ctx context.Context, repo *git.Repo, forge *github.Repo) string {
	remotes, _ := repo.Output(ctx, "config", "--get-regexp", `^remote\..*\.url$`) // it fails if there is none
	for _, line := range text.Lines(remotes) {
		key, address, _ := strings.Cut(line, " ")
		if forge.Is(github.ParseRemote(address)) {
			return strings.TrimSuffix(strings.TrimPrefix(key, "remote."), ".url")
		}
	}
	return "origin"
}

// bringPatch applies the patch to the working tree's snapshot. A patch of the uncommitted work itself fits only HEAD.
func (r *round) bringPatch(ctx context.Context) (from, to string, err error) {
	patch := git.NewPatch(r.opts.Input)
	if patch.LacksContext() {
		return "", "", fault.Usage("the patch has no context lines to place its edits by; make it with `git diff -U3`")
	}
	for _, source := range patch.Sources() {
		if r.job.Filter.KeepsPrivate(source) {
			const private = "the patch copies or moves %s, a secret or excluded file; take that part out of it"
			return "", "", fault.Usage(fmt.Sprintf(private, text.Path(source)))
		}
	}
	snap, err := r.job.Filter.Worktree(ctx, r.job.Store)
	if err != nil {
		return "", "", err
	}
	for _, from := range []string{snap.Tree, snap.Head} {
		if to, err = r.job.Store.Apply(ctx, from, patch); err == nil {
			return from, to, nil
		}
	}
	if proc.ExitCode(err) > 1 {
		return "", "", fault.Usage(fmt.Sprintf("git cannot read the patch (%v); give all that `git diff --no-color` prints", err))
	}
	return "", "", fault.Usage(fmt.Sprintf("the patch applies neither to the working tree nor to HEAD (%v); "+
		"check out the commit that it was made against, or if it is committed, use --commit or --range", err))
}

// bringPlan makes the plan a new file in the working tree's snapshot, so that its findings have lines like any others.
func (r *round) bringPlan(ctx context.Context) (from, to string, err error) {
	if r.job.Scope.Paths != "" {
		return "", "", fault.Usage("--path cannot narrow a plan; say in the focus which part matters")
	}
	path := r.job.PlanPath()
	if r.job.Filter.KeepsPrivate(path) {
		return "", "", fault.Usage(text.Path(path) + " is a secret or excluded file, and a plan is sent to the reviewer")
	}
	snap, err := r.job.Filter.Worktree(ctx, r.job.Store)
	if err != nil {
		return "", "", err
	}
	if from, err = r.job.WithPlan(ctx, snap.Tree, nil); err != nil {
		return "", "", err
	}
	to, err = r.job.WithPlan(ctx, from, r.opts.Input)
	return from, to, err
}
