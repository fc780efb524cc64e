package git

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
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

// Work is what is known of a builder's work.
type Work struct {
	// Commits may be the builder's. Older ones were made in the same worktrees at any time.
	Commits, Older []Commit
	// Uncommitted holds edits that were seen in a working tree.
	Uncommitted func() Edits
	// Below is a local branch that counts as published.
	Below string
	// Traced is false if the reflogs do not reach back to the pin, so that any commit may be the builder's.
	Traced bool
}

// Follow returns the base to review against now. It moves past the pin only
// over commits that are shown to be someone else's: they are published, and
// they neither are the builder's, nor repeat their edits, nor build on them.
// Without such evidence it stays, which reviews more.
func (s *Store) Follow(ctx context.Context, pin Pin, known func() (Work, error)) (string, error) {
	head, err := s.Head(ctx)
	merging := s.Merging()
	if err != nil || head == pin.Head && len(merging) == 0 || pin.Base == s.EmptyTree() {
		return pin.Base, err
	}
	work, err := known()
	if err != nil || !work.Traced || head == s.EmptyTree() {
		return s.surviving(ctx, pin), err
	}
	base := pin.Base // the reflogs have kept it from being pruned
	sinceBase := append(merging, head, "^"+base)
	commits, err := s.History(ctx, sinceBase...)
	others := notBuiltOn(commits, slices.Concat(work.Commits, work.Older))
	if err != nil || len(others) == 0 {
		return base, err
	}
	unpublished, err := s.History(ctx, append(s.notPublished(ctx, work.Below), sinceBase...)...)
	if err != nil {
		return "", err
	}
	others = notBuiltOn(others, unpublished)
	squashed, err := s.repeating(ctx, others, slices.Concat(work.Commits, unpublished), work.Uncommitted())
	if err != nil {
		return "", err
	}
	others = notBuiltOn(others, squashed)
	if len(others) > 0 {
		base = others[0].ID
	}
	return base, nil
}

// surviving returns the base of a pin, or what stands in if that has been pruned.
func (r *Repo) surviving(ctx context.Context, pin Pin) string {
	for _, id := range []string{pin.Base, pin.Parent} {
		if id != "" && r.Has(ctx, id) {
			return id
		}
	}
	return r.EmptyTree()
}

// Merging returns the commits that an unfinished merge has brought into the working tree.
func (r *Repo) Merging() []string {
	ids, _ := os.ReadFile(filepath.Join(r.GitDir, "MERGE_HEAD")) // only a merge has it, even where refs are in a table
	return strings.Fields(string(ids))
}

// notBuiltOn returns the commits of a history that are none of own, nor copies or descendants of them.
func notBuiltOn(history, own []Commit) []Commit {
	stamps := stampsOf(own)
	marked := map[string]bool{}
	for _, c := range slices.Backward(history) { // parents first
		marked[c.ID] = stamps[c.Stamp] || slices.ContainsFunc(c.Parents, func(id string) bool { return marked[id] })
	}
	return slices.DeleteFunc(slices.Clone(history), func(c Commit) bool { return marked[c.ID] })
}

// PinBefore pins the last commit before those of own that HEAD holds, and before any squash of them that has come in after since.
func (s *Store) PinBefore(ctx context.Context, own []Commit, since string) (Pin, error) {
	squashed, err1 := s.Squashes(ctx, own, "HEAD", "^"+since)
	base, err2 := s.Before(ctx, slices.Concat(own, squashed))
	if err := errors.Join(err1, err2); err != nil {
		return Pin{}, err
	}
	return s.Pin(ctx, base)
}

// Squashes returns the commits among revs that repeat the edits of own.
func (s *Store) Squashes(ctx context.Context, own []Commit, revs ...string) ([]Commit, error) {
	history, err := s.History(ctx, revs...)
	if err != nil {
		return nil, err
	}
	return s.repeating(ctx, history, own, nil)
}

// repeating returns the commits that carry the edits of work, or more, under another name, as a squash merge does.
func (s *Store) repeating(ctx context.Context, commits, work []Commit, more Edits) ([]Commit, error) {
	if len(commits) == 0 {
		return nil, nil
	}
	own, err := s.EditsOf(ctx, work...)
	own = Union(own, more)
	if err != nil || len(own) == 0 {
		return nil, err
	}
	byCommit, err := s.editsOfEach(ctx, commits, own.Paths())
	unlike := func(c Commit) bool { return len(byCommit[c.ID]) == 0 || !byCommit[c.ID].Repeats(own) }
	return slices.DeleteFunc(slices.Clone(commits), unlike), err
}

// notPublished returns revisions that leave out what others can have seen: the
// remotes, the last fetch, and the local default branch and the one below, unless HEAD is on them.
func (r *Repo) notPublished(ctx context.Context, below string) []string {
	revs := []string{"^FETCH_HEAD"}
	current := r.Branch(ctx)
	// With no list, nothing counts as published.
	out, _ := r.Output(ctx, "for-each-ref", "--format=%(refname)", "refs/remotes", "refs/heads/main", "refs/heads/master")
	for ref := range strings.FieldsSeq(out + " " + below) {
		if ref != current {
			revs = append(revs, "^"+ref)
		}
	}
	return revs
}
