package ship

import (
	"context"
	"slices"
	"strings"

	"gainsay/internal/fault"
	"gainsay/internal/gate"
	"gainsay/internal/github"
	"gainsay/internal/text"
	"gainsay/internal/worktree"
)

// stack finds the branch that a route's branch is stacked on.
type stack struct {
	*route
	w   *worktree.Worktree
	hub *github.Repo
}

// below returns that branch, or "" if the work comes straight off the default branch.
//
// It is the base that the session was given. Otherwise it is the nearest of the remote's branches that this
// one was made from, or that has an open pull request whose commits this one all holds.
func (s stack) below(ctx context.Context, scope gate.Scope) (string, error) {
	if given := s.branchName(scope.Rev); scope.Kind == gate.ScopeBase && s.isBeneath(ctx, given) {
		switch history, err := s.hub.PullHistory(ctx, given); {
		case err != nil:
			return "", err
		case history == github.Ended:
		case slices.Contains(s.branches, given):
			return given, nil
		default:
			return "", &fault.Refusal{
				Message: "Nothing was pushed: this branch is stacked on " + text.Line(given) + ", which the remote lacks. " +
					"Ship that one first, or ship both as one with --base " + text.ShellWord(s.hub.DefaultBranch) + ".",
				Next: "git switch " + text.ShellWord(given) + " && gainsay pr",
			}
		}
	}
	ancestors, _ := s.w.Repo.Output(ctx, "for-each-ref", "--format=%(refname)", // none if the clone lacks the default branch
		"--merged=HEAD", "--no-merged="+s.tracking(s.hub.DefaultBranch), s.tracking(""))
	madeFrom := s.branchName(s.madeFrom(ctx))
	nearest, most := "", 0
	for _, ref := range append([]string{madeFrom}, text.Lines(ancestors)...) {
		name := s.branchName(ref)
		shared := s.shared(ctx, s.tracking(name))
		if name == s.branch || shared <= most || !slices.Contains(s.branches, name) {
			continue
		}
		history, err := s.hub.PullHistory(ctx, name)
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
func (s stack) isBeneath(ctx context.Context, name string) bool {
	other := name != s.branch && !slices.Contains(s.protected, name)
	return other && s.shared(ctx, s.tracking(name))+s.shared(ctx, "refs/heads/"+name) > 0
}

// shared counts the commits that HEAD has in common with ref, beyond the default branch.
func (s stack) shared(ctx context.Context, ref string) int {
	if _, err := s.w.Repo.Output(ctx, "show-ref", "--verify", "--quiet", "--", ref); err != nil {
		return 0
	}
	fork, _ := s.w.Repo.Output(ctx, "merge-base", ref, "HEAD") // if there is none, the next command lists nothing
	commits, _ := s.w.Repo.Output(ctx, "rev-list", fork, "^"+s.tracking(s.hub.DefaultBranch))
	return len(text.Lines(commits))
}

// madeFrom returns what the reflogs say that the branch was made from, or "".
func (s stack) madeFrom(ctx context.Context) string {
	if s.branch != s.current {
		return s.current
	}
	oldest := func(ref, prefix, suffix string) string {
		log, _ := s.w.Repo.Output(ctx, "reflog", "show", "--format=%gs", ref, "--") // there may be none
		for _, line := range slices.Backward(text.Lines(log)) {
			if strings.HasPrefix(line, prefix) && strings.HasSuffix(line, suffix) {
				return strings.TrimSuffix(strings.TrimPrefix(line, prefix), suffix)
			}
		}
		return ""
	}
	if from := oldest("refs/heads/"+s.branch, "branch: Created from ", ""); from != "HEAD" {
		return from
	}
	return oldest("HEAD", "checkout: moving from ", " to "+s.branch)
}
