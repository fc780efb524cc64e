// Package ship takes reviewed work to a commit and a pull request. It alone
// writes to the repository, and it does so through the user's own git, so that
// their hooks, signing and credentials apply.
package ship

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"gainsay/internal/code/change"
	"gainsay/internal/code/diff"
	"gainsay/internal/code/git"
	"gainsay/internal/code/pattern"
	"gainsay/internal/code/secret"
	"gainsay/internal/fault"
	"gainsay/internal/gate"
	"gainsay/internal/text"
	"gainsay/internal/worktree"
)

// content is what a commit would hold now, and what one session says of it.
// Both come from one snapshot, so no edit can fall between them.
type content struct {
	w        *worktree.Worktree
	look     *worktree.Inspection
	session  *gate.Session
	decision gate.Decision
	// base is the session's.
	base string

	// before is the tree of head. The store answers a comparison of two trees once, and at no cost if they are the same.
	head, before, tree string
	// files are those that differ between before and tree.
	files []*diff.File
	// seen holds the paths of those that a review has met as they are, whether it read them or named them as unread.
	seen map[string]bool
	// left are the changes that stay out of tree.
	left []diff.Skipped
}

// take reads the index if staged, and else the working tree. The caller closes the result.
// Unless it is an armed gate or has passed this content, a session counts only while it is open and about this branch.
func take(ctx context.Context, w *worktree.Worktree, s *gate.Session, staged bool) (*content, error) {
	if s.Gated() {
		return inspect(ctx, w, s, staged)
	}
	var seen map[string]bool
	if s.Gate != nil || s.ID != "" && s.Scope.CanVouchForCommit() && w.Repo.IsAncestor(ctx, s.Base, "HEAD") {
		if c, err := inspect(ctx, w, s, staged); err == nil {
			if c.decision.Verdict.Passed() && !w.RestsOnRevoked(s) || s.End == nil && w.OnBranchOf(ctx, s) {
				return c, nil
			}
			seen = c.seen
			c.close()
		}
	}
	c, err := inspect(ctx, w, &gate.Session{}, staged)
	if err == nil {
		c.seen = seen
	}
	return c, err
}

func inspect(ctx context.Context, w *worktree.Worktree, s *gate.Session, staged bool) (_ *content, err error) {
	policy, err := w.Policy(ctx, s)
	if err != nil {
		return nil, err
	}
	c := &content{w: w, session: s}
	if c.look, err = w.Inspect(ctx, s, policy); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			c.close()
			err = cmp.Or(needResolved(ctx, w.Repo), err) // an index with conflicts cannot be read
		}
	}()
	c.look.Scope = gate.Scope{Kind: gate.ScopeWorktree}
	if staged {
		c.look.Scope.Kind = gate.ScopeStaged
	}
	snap, err := c.look.Snap()
	if err != nil {
		return nil, err
	}
	if c.base, err = c.look.Base(); err != nil {
		return nil, err
	}
	if c.decision, err = c.look.Decide(s, s.Gated() && w.Ledger.Running()); err != nil {
		return nil, err
	}
	c.head, c.tree, c.left = snap.Head, snap.Tree, slices.Clone(snap.Omitted)
	if c.before, err = c.look.Store.Edit(ctx, c.head, nil); err != nil {
		return nil, err
	}
	if !staged {
		if err := c.leaveOut(ctx, snap); err != nil {
			return nil, err
		}
	}
	if c.files, err = c.look.Store.Compare(ctx, c.before, c.tree); err != nil {
		return nil, err
	}
	c.seen = c.findSeen(ctx)
	c.decision.Unread = c.shipped(c.decision.Unread)
	return c, nil
}

func (c *content) close() { _ = c.look.Close() } // only a temporary folder can be left behind

// passed returns the round whose pass covers the content, or nil.
func (c *content) passed() *gate.Round {
	round := c.look.Reviewed(c.session)
	if v := c.decision.Verdict; round != nil && len(round.Reviewers) > 0 && v.Passed() && v != gate.NoWork {
		return round
	}
	return nil
}

// leaveOut takes out of the tree what neither the user nor a review has let in:
// new files that were skipped, unless they are a product of the change, and edits to secret files.
func (c *content) leaveOut(ctx context.Context, snap git.Snapshot) error {
	store := c.look.Store
	index, err := store.Staged(ctx)
	if err != nil {
		return err
	}
	namesOnly := change.Options{Filter: c.look.Filter, NoHunks: true}
	unstaged, err := change.Load(ctx, store, index.Tree, git.Snapshot{Tree: snap.Tree}, namesOnly)
	if err != nil || len(unstaged.Skipped) == 0 {
		return err
	}
	files, err := store.Compare(ctx, index.Tree, snap.Tree)
	if err != nil {
		return err
	}
	listing, err := store.Output(ctx, "ls-tree", "-z", "--name-only", c.head)
	if err != nil {
		return err
	}
	reviewable, err := c.look.Change()
	if err != nil {
		return err
	}
	tops := strings.Split(listing, "\x00")
	reasons := map[string]string{}
	for _, s := range unstaged.Skipped {
		reasons[s.File] = s.Reason
	}
	var undo []diff.Blob
	for _, f := range files {
		if reason := c.whyLeft(f, reasons, tops); reason != "" && unstaged.File(f.Path) == nil && reviewable.File(f.Path) == nil {
			back := diff.Blob{Path: f.Path}
			if f.Status == diff.Modified {
				back.ID, back.Mode = f.OldID, f.OldMode
			}
			undo = append(undo, back)
			c.left = append(c.left, diff.Skipped{File: f.Path, Reason: reason})
		}
	}
	c.tree, err = store.Edit(ctx, snap.Tree, undo)
	return err
}

// whyLeft returns why a skipped, unstaged change stays out, or "". tops are the top-level names of HEAD.
func (c *content) whyLeft(f *diff.File, reasons map[string]string, tops []string) string {
	top, _, nested := strings.Cut(f.Path, "/")
	reason, listed := reasons[f.Path]
	if !listed {
		reason, _, _ = strings.Cut(reasons[top+"/"], " (") // a crowd is listed as its folder, with a count
	}
	switch match, verdict := c.look.Filter.Exclude.Match(f.Path); {
	case f.Status == diff.Deleted:
	case secret.IsFile(f.Path) && (f.Status != diff.Modified || c.passed() == nil):
		return "secret file"
	case f.Status != diff.Added:
	case verdict == pattern.Excluded:
		return "excluded by " + match
	case !change.MachineMade(diff.Skipped{Reason: reason}) && (!nested || !slices.Contains(tops, top)):
		return reason
	}
	return ""
}

// findSeen returns the paths of the commit's files that are as the last complete round found them.
func (c *content) findSeen(ctx context.Context) map[string]bool {
	seen := map[string]bool{}
	for _, f := range c.files {
		seen[f.Path] = true
	}
	if !lacksReview(c.decision) {
		return seen
	}
	round := c.look.Reviewed(c.session)
	if round == nil {
		return nil
	}
	if edited, err := c.look.Store.Compare(ctx, round.Tree, c.tree); err == nil {
		for _, f := range edited {
			delete(seen, f.Path)
		}
		return seen
	}
	// The round's snapshot is gone. Its stamp still tells whether the files that it read are the same.
	reviewable, err := c.look.Change()
	if err != nil || !c.look.Is(round.Stamp) {
		return nil
	}
	maps.DeleteFunc(seen, func(path string, _ bool) bool { return reviewable.File(path) == nil })
	return seen
}

// shipped returns the unread paths without those that stay out, whose names are no business of a pull request.
func (c *content) shipped(unread []diff.Skipped) []diff.Skipped {
	left := map[string]bool{}
	for _, s := range c.left {
		left[s.File] = true
	}
	return slices.DeleteFunc(slices.Clone(unread), func(s diff.Skipped) bool { return left[s.File] || worktree.IsAside(s) })
}

func lacksReview(d gate.Decision) bool {
	return d.Has(gate.UnreviewedChanges) || d.Has(gate.ReviewFailed)
}

func pathsOf(files []*diff.File) []string {
	paths := []string{}
	for _, f := range files {
		paths = append(paths, f.Path)
	}
	return paths
}

// ShutError is a refusal that comes with the gate's reasons.
type ShutError struct {
	*fault.Refusal
	Decision gate.Decision
}

func (e *ShutError) Unwrap() error { return e.Refusal }

func shut(what string, d gate.Decision) error {
	var b strings.Builder
	for _, r := range d.Reasons {
		b.WriteString("\n- " + r.Message)
	}
	return &ShutError{&fault.Refusal{Code: d.Reasons[0].Code, Message: what + b.String(), Next: d.Next}, d}
}

// needResolved refuses an index with conflicts, as git does.
func needResolved(ctx context.Context, repo *git.Repo) error {
	out, err := repo.Output(ctx, "ls-files", "--unmerged", "-z")
	if err != nil || out == "" {
		return err
	}
	first, _, _ := strings.Cut(out, "\x00")
	_, path, _ := strings.Cut(first, "\t")
	return &fault.Refusal{
		Message: text.Path(path) + " has an unresolved conflict. Resolve it, and tell git.",
		Next:    "git add -- " + text.ShellWord(":/"+path),
	}
}
