package ship

import (
	"context"
	"slices"
	"strings"

	"gainsay/internal/fault"
	"gainsay/internal/gate"
	"gainsay/internal/github"
	"gainsay/internal/text"
)

// below returns the branch that this one is stacked on, or "" if the work comes straight off the default branch.
//
// It is the base that the session was given. Otherwise it is the nearest of the remote's branches that this
// one was made from, or that has an open pull request whose commits this one all holds.
func (r *route) below(ctx context.Context, s *gate.Session) (string, error) {
	given := r.branchName(s.Scope.Rev)
	if s.Scope.Kind == gate.ScopeBase && r.w.OnBranchOf(ctx, s) && r.isBeneath(ctx, given) {
		switch history, err := r.hub.PullHistory(ctx, given); {
		case err != nil:
			return "", err
		case history == github.Ended:
		case slices.Contains(r.branches, given):
			return given, nil
		default:
			return "", &fault.Refusal{
				Message: "Nothing was pushed: this branch is stacked on " + text.Line(given) + ", which the remote lacks. " +
					"Ship that one first, or ship both as one with --base " + text.ShellWord(r.hub.DefaultBranch) + ".",
				Next: "git switch " + text.ShellWord(given) + " && gainsay pr",
			}
		}
	}
	isCandidate := func(name string) bool {
		return name != r.branch && name != r.hub.DefaultBranch && slices.Contains(r.branches, name)
	}
	if !slices.ContainsFunc(r.branches, isCandidate) {
		return "", nil
	}
	ancestors, _ := r.w.Repo.Output(ctx, "for-each-ref", "--format=%(refname)", // none if the clone lacks the default branch
		"--merged=HEAD", "--no-merged="+r.tracking(r.hub.DefaultBranch), r.tracking(""))
	madeFrom := r.branchName(r.madeFrom(ctx))
	nearest, most := "", 0
	for _, ref := range append([]string{madeFrom}, text.Lines(ancestors)...) {
		name := r.branchName(ref)
		if !isCandidate(name) {
			continue
		}
		shared := r.shared(ctx, r.tracking(name))
		if shared <= most {
			continue
		}
		history, err := r.hub.PullHistory(ctx, name)
		if err != nil {
			return "", err
		}
		if history == github.StillOpen || history == github.NeverOpened && name == madeFrom {
			nearest, most = name, shared
		}
	}
	return nearest, nil
}

// isBeneath reports whether another branch, here or on the remote, has some of this one's commits.
func (r *route) isBeneath(ctx context.Context, name string) bool {
	other := name != r.branch && !slices.Contains(r.protected, name)
	return other && r.shared(ctx, r.tracking(name))+r.shared(ctx, "refs/heads/"+name) > 0
}

// shared counts the commits that HEAD has in common with ref, beyond the default branch.
func (r *route) shared(ctx context.Context, ref string) int {
	if _, err := r.w.Repo.Output(ctx, "show-ref", "--verify", "--quiet", "--", ref); err != nil {
		return 0
	}
	fork, _ := r.w.Repo.Output(ctx, "merge-base", ref, "HEAD") // if there is none, the next command lists nothing
	commits, _ := r.w.Repo.Output(ctx, "rev-list", fork, "^"+r.tracking(r.hub.DefaultBranch))
	return len(text.Lines(commits))
}

// madeFrom returns what the reflogs say that the branch was made from, or "".
func (r *route) madeFrom(ctx context.Context) string {
	if r.branch != r.current {
		return r.current
	}
	oldest := func(ref, prefix, suffix string) string {
		log, _ := r.w.Repo.Output(ctx, "reflog", "show", "--format=%gs", ref, "--") // there may be none
		for _, line := range slices.Backward(text.Lines(log)) {
			if strings.HasPrefix(line, prefix) && strings.HasSuffix(line, suffix) {
				return strings.TrimSuffix(strings.TrimPrefix(line, prefix), suffix)
			}
		}
		return ""
	}
	if from := oldest("refs/heads/"+r.branch, "branch: Created from ", ""); from != "HEAD" {
		return from
	}
	return oldest("HEAD", "checkout: moving from ", " to "+r.branch)
}
