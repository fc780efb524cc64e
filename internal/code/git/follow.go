package git

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"gainsay/internal/text"
)

// Pin is the base of a gated session.
type Pin struct {
	Base string `json:"base"`
	// Parent stands in if Base is amended away and then pruned.
	Parent string `json:"parent,omitempty"`
	// Head is where HEAD stood when the base was pinned.
	Head string `json:"head"`
}

// Pin fixes base, which is a commit or the empty tree.
func (r *Repo) Pin(ctx context.Context, base string) (Pin, error) {
	head, err := r.Head(ctx)
	_, parent, _ := r.Parent(ctx, base) // with none, Follow falls back to the empty tree
	return Pin{Base: base, Parent: parent, Head: head}, err
}

// Follow returns the base to review against now. It moves past the pin only
// over commits that came from elsewhere, by a pull, merge or rebase. Wherever
// the evidence is missing it stays put, which reviews more.
func (r *Repo) Follow(ctx context.Context, pin Pin) (string, error) {
	head, err := r.Head(ctx)
	if err != nil || head == pin.Head {
		return pin.Base, err
	}
	base := r.EmptyTree()
	for _, id := range []string{pin.Parent, pin.Base} {
		if id != "" && r.Has(ctx, id) {
			base = id
		}
	}
	if base == r.EmptyTree() || head == r.EmptyTree() {
		return base, nil
	}
	own, ok := r.ownCommits(ctx, pin.Head)
	if !ok {
		return base, nil
	}
	// What was already on the branch when it was pinned is under review, whoever made it.
	earlier, err := r.history(ctx, pin.Head, "^"+base)
	if err != nil {
		return "", err
	}
	unpublished, err := r.history(ctx, append([]string{head, "^" + base, "--not"}, r.published(ctx)...)...)
	if err != nil {
		return "", err
	}
	for _, c := range slices.Concat(earlier, unpublished) {
		own[c.id], own[c.stamp] = true, true
	}
	commits, err := r.history(ctx, head, "^"+base)
	// What builds on the work holds the work. The base and all before it are no part of that, whoever made them.
	work := map[string]bool{}
	for _, c := range slices.Backward(commits) { // parents first
		if own[c.id] || own[c.stamp] || slices.ContainsFunc(c.parents, func(p string) bool { return work[p] }) {
			work[c.id] = true
		} else {
			base = c.id
		}
	}
	return base, err
}

// logFormat gives a commit's stamp last: what a rebase or cherry-pick elsewhere would keep.
const logFormat = "%H%x01%P%x01%gs%x01%at %ae %s"

type commit struct {
	id, action, stamp string
	parents           []string
}

func (r *Repo) history(ctx context.Context, revs ...string) ([]commit, error) {
	return r.log(ctx, append([]string{"--topo-order"}, revs...)...)
}

func (r *Repo) log(ctx context.Context, args ...string) ([]commit, error) {
	out, err := r.Output(ctx, slices.Concat([]string{"log", "-z", "--no-show-signature", "--encoding=UTF-8", "--format=" + logFormat}, args, []string{"--"})...)
	var commits []commit
	for _, record := range records(out) {
		if f := strings.SplitN(record, "\x01", 4); len(f) == 4 {
			commits = append(commits, commit{id: f[0], parents: strings.Fields(f[1]), action: f[2], stamp: f[3]})
		}
	}
	return commits, err
}

// ownCommits returns the ids and stamps of the commits that this working tree
// made. It fails unless HEAD's reflog reaches back to since.
func (r *Repo) ownCommits(ctx context.Context, since string) (map[string]bool, bool) {
	entries, err := r.log(ctx, "--walk-reflogs", "HEAD")
	own := map[string]bool{}
	for _, c := range entries {
		if !onlyMoves(c.action) {
			own[c.id], own[c.stamp] = true, true
		}
	}
	return own, err == nil && slices.ContainsFunc(entries, func(c commit) bool { return c.id == since })
}

// onlyMoves reports whether a reflog message is one that moves HEAD and makes no commit.
func onlyMoves(message string) bool {
	action, detail, _ := strings.Cut(message, ": ")
	verb, _, _ := strings.Cut(action, " ")
	switch verb {
	case "checkout", "reset", "clone":
		return true
	case "pull", "merge", "rebase":
		return strings.HasSuffix(action, "(start)") || strings.HasSuffix(action, "(finish)") ||
			strings.HasSuffix(action, "(abort)") || strings.EqualFold(detail, "fast-forward")
	}
	return false
}

// published returns revisions that name other people's work: the remotes, the
// last fetch, and the local default branch unless HEAD is on it.
func (r *Repo) published(ctx context.Context) []string {
	revs := []string{"--remotes"}
	current, _ := r.Output(ctx, "symbolic-ref", "--quiet", "HEAD") // empty when detached
	for _, ref := range []string{"FETCH_HEAD", "refs/heads/main", "refs/heads/master"} {
		if id, err := r.Commit(ctx, ref); err == nil && ref != current {
			revs = append(revs, id)
		}
	}
	return revs
}

// Shelved returns the git command that brings back work put aside since a time:
// in a stash, or on a branch that this working tree committed to and left. It is "" if there is none.
func (r *Repo) Shelved(ctx context.Context, since time.Time) string {
	out, _ := r.Output(ctx, "for-each-ref", "--no-merged=HEAD", "--format=%(committerdate:unix) %(objectname) %(refname)", "refs/stash", "refs/heads") // with no HEAD there is none
	var own map[string]bool
	for line := range strings.Lines(out) {
		f := strings.Fields(line)
		if at, _ := strconv.ParseInt(f[0], 10, 64); len(f) != 3 || at < since.Unix() {
			continue
		}
		branch, ok := strings.CutPrefix(f[2], "refs/heads/")
		if !ok {
			return "git stash pop"
		}
		if own == nil {
			own, _ = r.ownCommits(ctx, "")
		}
		if own[f[1]] {
			return "git switch " + text.ShellWord(text.Clip(text.Line(branch), 100))
		}
	}
	return ""
}
