package git

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gainsay/internal/proc"
)

// Fetch downloads those of some commits that are not here. They go to the store, and no ref or object of the repository changes.
func (s *Store) Fetch(ctx context.Context, remote string, commits ...string) error {
	present := s.Present(ctx, commits)
	missing := slices.DeleteFunc(commits, func(id string) bool { return present[id] })
	if len(missing) == 0 {
		return nil
	}
	_, err := s.output(ctx, append([]string{"-c", "fetch.writeCommitGraph=false", "fetch", "--quiet", "--no-tags",
		"--no-write-fetch-head", "--no-recurse-submodules", "--refmap=", "--end-of-options", remote}, missing...)...)
	return err
}

// Fork returns the commit at which the history of tip leaves that of base.
func (s *Store) Fork(ctx context.Context, base, tip string) (string, error) {
	fork, err := s.output(ctx, "merge-base", base, tip)
	if proc.ExitCode(err) > 0 {
		return "", &RevError{tip, "shares no history with its base; in a shallow clone, run `git fetch --unshallow`"}
	}
	return fork, err
}

// TreeOf returns the tree of a commit, or a tree itself.
func (s *Store) TreeOf(ctx context.Context, id string) (string, error) {
	return s.output(ctx, "rev-parse", "--verify", id+"^{tree}")
}

// Apply returns the tree that a patch makes of another.
func (s *Store) Apply(ctx context.Context, tree string, patch Patch) (patched string, err error) {
	dir, err := os.MkdirTemp("", "gainsay-index-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir)
	apply := "apply --cached --ignore-whitespace --whitespace=nowarn"
	if patch.lacksPrefixes() {
		apply += " -p0"
	}
	for _, args := range []string{"read-tree " + tree, apply, "write-tree"} {
		cmd, err := s.command(strings.Fields("-c core.splitIndex=false -c core.sparseCheckout=false " + args)...)
		if err != nil {
			return "", err
		}
		cmd.Env = append(cmd.Env, "GIT_INDEX_FILE="+filepath.Join(dir, "index"))
		cmd.Stdin = strings.NewReader(string(patch))
		if patched, err = output(ctx, cmd); err != nil {
			return "", err
		}
	}
	return patched, nil
}

// AheadOfLocal returns the remote's branch if ref names a local one that is merely behind it, so that the
// local one would put other people's commits into the change. Otherwise it returns "".
func (r *Repo) AheadOfLocal(ctx context.Context, ref string) string {
	branch := "refs/heads/" + ref
	found, _ := r.Output(ctx, "for-each-ref", "--format=%(refname) %(upstream:short)", "--", branch)
	name, upstream, _ := strings.Cut(found, " ")
	if name != branch {
		return ""
	}
	if upstream == "" {
		upstream = "origin/" + ref
	}
	remoteFork, err := r.MergeBase(ctx, upstream)
	if err != nil || r.IsAncestor(ctx, remoteFork, branch) || !r.IsAncestor(ctx, branch, upstream) {
		return ""
	}
	if r.IsAncestor(ctx, "HEAD", upstream) { // the remote's branch has this work itself
		return ""
	}
	return upstream
}
