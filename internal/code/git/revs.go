package git

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"gainsay/internal/proc"
)

// Commit resolves a revision to a commit id.
func (r *Repo) Commit(ctx context.Context, rev string) (string, error) {
	if rev == "HEAD" {
		if _, id := r.plainHead(); id != "" {
			return id, nil
		}
	}
	id, err := r.Output(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", rev+"^{commit}")
	if proc.ExitCode(err) > 0 || strings.HasPrefix(id, "^") {
		return "", &RevError{rev, "names no commit here; check the spelling, or `git fetch` it"}
	}
	return id, err
}

// plainHead reads HEAD's branch and commit from git's files. Each is "" if it takes git to
// tell, as with a packed branch, a branch that points to another, or a reftable.
func (r *Repo) plainHead() (branch, commit string) {
	name := filepath.Join(r.GitDir, "HEAD")
	if branch = r.Place().Branch(); branch != "" {
		name = filepath.Join(r.CommonDir, branch)
	}
	data, err := os.ReadFile(name)
	switch id := strings.TrimSpace(string(data)); {
	case r.isID(id):
		return branch, id
	case errors.Is(err, fs.ErrNotExist):
		return branch, ""
	}
	return "", ""
}

// isHead reports whether git's files show that the commit id is checked out.
func (r *Repo) isHead(id string) bool {
	_, head := r.plainHead()
	return head != "" && head == id
}

// checkedOut returns the full name of HEAD's branch, or "" if HEAD is detached.
func (r *Repo) checkedOut(ctx context.Context) string {
	branch, _ := r.plainHead()
	if branch == "" {
		branch, _ = r.Output(ctx, "symbolic-ref", "--quiet", "HEAD")
	}
	return branch
}

// Head returns the current commit, or the empty tree before the first one.
func (r *Repo) Head(ctx context.Context) (string, error) {
	id, err := r.Commit(ctx, "HEAD")
	if _, unborn := errors.AsType[*RevError](err); unborn {
		return r.EmptyTree(), nil
	}
	return id, err
}

// MergeBase returns the commit at which HEAD branched from ref.
func (r *Repo) MergeBase(ctx context.Context, ref string) (string, error) {
	id, err := r.Commit(ctx, ref)
	if err != nil {
		return "", err
	}
	base, err := r.Output(ctx, "merge-base", id, "HEAD")
	if proc.ExitCode(err) > 0 {
		return "", &RevError{ref, "shares no history with HEAD; in a shallow clone, run `git fetch --unshallow`"}
	}
	return base, err
}

// Parent returns a commit's tree and first parent. A root commit's parent is the empty tree.
func (r *Repo) Parent(ctx context.Context, commit string) (tree, parent string, err error) {
	// The object itself is read because a shallow clone makes its oldest commit look like a root.
	body, err := r.once("commit", []string{commit}, func() (string, error) { return r.Output(ctx, "cat-file", "commit", commit) })
	if err != nil {
		return "", "", err
	}
	lines := strings.SplitN(body, "\n", 3)
	tree = strings.TrimPrefix(lines[0], "tree ")
	parent, ok := strings.CutPrefix(lines[1], "parent ")
	if !ok {
		return tree, r.EmptyTree(), nil
	}
	isPresent := func() (string, error) { return r.Output(ctx, "cat-file", "-e", parent) }
	if _, err := r.once("present", []string{parent}, isPresent); err != nil {
		return "", "", &RevError{commit, "has a parent that this shallow clone lacks; run `git fetch --deepen=1`"}
	}
	return tree, parent, nil
}

// Has reports whether the repository holds an object.
func (r *Repo) Has(ctx context.Context, id string) bool {
	if r.isHead(id) {
		return true
	}
	_, err := r.Output(ctx, "cat-file", "-e", id)
	return err == nil
}

// IsAncestor reports whether a is b or comes before it. The empty tree comes before everything.
func (r *Repo) IsAncestor(ctx context.Context, a, b string) bool {
	if a == r.EmptyTree() || b == "HEAD" && r.isHead(a) {
		return true
	}
	_, err := r.Output(ctx, "merge-base", "--is-ancestor", a, b)
	return err == nil
}

// Trunk returns the ref of the default branch, the remote's if there is one, or "".
func (r *Repo) Trunk(ctx context.Context) string {
	if ref, err := r.Output(ctx, "symbolic-ref", "--quiet", "--short", "refs/remotes/origin/HEAD"); err == nil {
		return ref
	}
	for _, ref := range []string{"origin/main", "origin/master", "main", "master"} {
		if _, err := r.Commit(ctx, ref); err == nil {
			return ref
		}
	}
	return ""
}

// TopicBranch returns the full name of the local branch that rev names, or "" if that is none or the default one.
func (r *Repo) TopicBranch(ctx context.Context, rev string) string {
	ref := "refs/heads/" + ShortRef(rev)
	if rev == "" || ShortRef(rev) == strings.TrimPrefix(r.Trunk(ctx), "origin/") {
		return ""
	}
	if _, err := r.Output(ctx, "show-ref", "--verify", "--quiet", ref); err != nil {
		return ""
	}
	return ref
}

// Ahead returns the default branch, and how many commits commit has beyond it. It is 0 if that cannot be told.
func (r *Repo) Ahead(ctx context.Context, commit string) (trunk string, n int) {
	trunk = r.Trunk(ctx)
	if trunk != "" && commit != r.EmptyTree() {
		out, _ := r.Output(ctx, "rev-list", "--count", commit, "^"+trunk, "--")
		n, _ = strconv.Atoi(out)
	}
	return trunk, n
}
