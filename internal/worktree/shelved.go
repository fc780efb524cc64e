package worktree

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"gainsay/internal/code/git"
	"gainsay/internal/gate"
	"gainsay/internal/text"
)

// shelved looks for the builder's stashes and commits whose edits the change lacks.
func (s *search) shelved(ctx context.Context) (err error) {
	for _, stash := range s.stashes {
		err = errors.Join(err, s.stash(ctx, stash))
	}
	return errors.Join(err, s.refs(ctx))
}

func (s *search) stash(ctx context.Context, stash git.Commit) error {
	trail, _ := s.trail() // it was read for the stashes
	u := gate.Stray{ID: gate.StrayID(stash.ID), What: "A stash", Next: "git stash pop", Else: "git stash drop"}
	switch position := slices.IndexFunc(trail.Stashes, stash.HasPart); {
	case position > 0:
		name := fmt.Sprintf(" 'stash@{%d}'", position)
		u.Next, u.Else = u.Next+name, u.Else+name
	case position < 0:
		refs, err := s.Store.RefsWith(ctx, []git.Commit{stash})
		i := slices.IndexFunc(refs, func(ref git.Ref) bool { return ref.ID == stash.ID && isShelf(ref) })
		if i < 0 { // it is a checkpoint, or commits were made on top of it
			s.unsure = append(s.unsure, stash)
			return err
		}
		name := text.ShellWord(git.ShortRef(refs[i].Name))
		u.What, u.Else = "A stash that is kept as "+name, deletion(refs[i])
		u.Next = "git stash apply " + name + " && " + u.Else // or else it would be asked for again once its code is mended
	}
	edits, err1 := s.Store.EditsOf(ctx, stash)
	uncommitted, err2 := s.uncommitted()
	edited := uncommitted.Paths()
	if slices.ContainsFunc(edits.Paths(), func(path string) bool { return slices.Contains(edited, path) }) {
		u.What += ", which may have been applied and kept,"
		u.Next = "git add -u && " + u.Next // git does not apply a stash over unstaged edits
	}
	return errors.Join(err1, err2, s.addEdits(u, edits))
}

// isShelf reports whether a ref is a local branch or a tag.
func isShelf(ref git.Ref) bool {
	return git.IsBranch(ref.Name) || strings.HasPrefix(ref.Name, "refs/tags/")
}

// deletion returns the command that deletes a branch or a tag.
func deletion(ref git.Ref) string {
	name := text.ShellWord(git.ShortRef(ref.Name))
	if git.IsBranch(ref.Name) {
		return "git branch -D " + name
	}
	return "git tag -d " + name
}

// refs looks at the branches, tags and detached commits that hold commits of the builder's which no covered worktree does.
func (s *search) refs(ctx context.Context) error {
	if len(s.own) == 0 {
		return nil
	}
	history, err := s.history()
	revs := git.IDs(git.Except(s.own, history))
	if err != nil || len(revs) == 0 {
		return err
	}
	for _, p := range s.covered {
		revs = append(revs, "^"+p.Head())
	}
	left, err := s.Store.History(ctx, revs...)
	left = git.Only(left, s.own)
	if err != nil || len(left) == 0 {
		return err
	}
	// Their branch may be gone because the server has squashed it into the default one.
	squashed, err1 := s.Store.Squashes(ctx, left, cmp.Or(s.Store.Trunk(ctx), "HEAD"), "^HEAD")
	left = append(left, squashed...)
	refs, err2 := s.holding(ctx, left)
	if err := errors.Join(err1, err2); err != nil {
		return err
	}
	settled := sync.OnceValue(func() git.Edits { return git.Union(s.readAside(ctx), s.carriedOver(ctx)) })
	named := git.Edits{} // each piece of work is named once, however many refs hold it
	for _, ref := range refs {
		_, edits, err := s.leftOn(ctx, ref, left)
		if err != nil {
			return err
		}
		edits = edits.Without(named)
		if len(edits) == 0 {
			continue
		}
		edits = edits.Without(settled())
		maps.Copy(named, edits)
		if err := s.addEdits(s.describe(ctx, ref), edits); err != nil {
			return err
		}
	}
	return nil
}

// holding returns the branches, tags and detached commits that may hold some commits.
// Any other ref may be a tool's checkpoint of the work, so what that holds is only named.
func (s *search) holding(ctx context.Context, commits []git.Commit) (refs []git.Ref, err error) {
	all, err1 := s.Store.RefsWith(ctx, commits)
	trail, err2 := s.trail()
	var others []string
	for _, ref := range all {
		if git.ShortRef(ref.Name) == ref.Name {
			others = append(others, ref.ID, "^"+s.snap.Head)
		} else {
			refs = append(refs, ref)
		}
	}
	for _, p := range s.covered {
		for _, id := range trail.Heads[p.Name()].LeftDetached() {
			refs = append(refs, git.Ref{Name: id, ID: id})
		}
	}
	kept, err3 := s.Store.History(ctx, others...)
	s.unsure = slices.Concat(s.unsure, git.Only(kept, commits))
	return refs, errors.Join(err1, err2, err3)
}

// leftOn reports whether a ref holds any of the commits own beyond HEAD. It
// also returns those of their edits that stand on the ref and never came to HEAD.
func (s *search) leftOn(ctx context.Context, ref git.Ref, own []git.Commit) (holds bool, edits git.Edits, err error) {
	commits, err1 := s.Store.History(ctx, ref.ID, "^"+s.snap.Head)
	history, err2 := s.history()
	commits = git.Only(commits, own)
	if strings.HasPrefix(ref.Name, "refs/remotes/") { // a pushed commit stays there for a while after it is amended
		trail, _ := s.trail() // holding has read it
		amended := trail.Heads[s.w.Repo.Place().Name()].Versions(history)
		commits = slices.DeleteFunc(commits, func(pushed git.Commit) bool { return amended[pushed.Stamp] })
	}
	if err := errors.Join(err1, err2); err != nil || len(commits) == 0 {
		return false, nil, err
	}
	from := s.Store.EmptyTree()
	if oldest := commits[len(commits)-1]; len(oldest.Parents) > 0 {
		from = oldest.Parents[0]
	}
	standing, err1 := s.Store.EditsBetween(ctx, from, ref.ID)
	made, err2 := s.Store.EditsOf(ctx, commits...)
	past, err3 := s.past()
	undone := made.Without(standing)
	return true, made.Without(undone).Without(past), errors.Join(err1, err2, err3)
}

// carriedOver returns the edits of the older commits, and other people's, that the builder has only copied, as by a rebase.
func (s *search) carriedOver(ctx context.Context) git.Edits {
	namesakes, _ := s.Store.Namesakes(ctx, s.own) // after a failure, the copies count as new work
	isUsers := s.Store.ByUser(ctx)
	originals := slices.DeleteFunc(git.Except(namesakes, s.own), func(c git.Commit) bool {
		return isUsers(c) && !s.isOld(c) && c.Time >= s.since.Unix() // a server may have copied the builder's
	})
	edits, _ := s.Store.EditsOf(ctx, originals...)
	fromStart, _ := s.Store.EditsBetween(ctx, s.session.Gate.Pin.Base, s.session.Gate.Pin.Head)
	return edits.Without(fromStart) // earlier versions of the commits that the gate covers are the builder's work too
}

// readAside returns the edits that the gate's reviewer has passed in side reviews.
func (s *search) readAside(ctx context.Context) (edits git.Edits) {
	for _, id := range s.w.Ledger.Sessions() {
		if id <= s.session.ID {
			continue
		}
		side, err := s.w.Ledger.Archived(id)
		if err != nil {
			continue
		}
		round, _ := side.Reviewed()
		if round != nil && round.Outcome == gate.Pass && byReviewer(round, s.session.Gate) {
			read, _ := s.Store.EditsBetween(ctx, round.Base, round.Tree) // its tree is gone unless it was committed
			maps.DeleteFunc(read, func(edit git.Edit, _ bool) bool { return !takesIn(side.Scope, edit.Path) })
			edits = git.Union(edits, read)
		}
	}
	return edits
}

// describe names a ref that was left, and the ways out.
func (s *search) describe(ctx context.Context, ref git.Ref) gate.Stray {
	name := text.ShellWord(git.ShortRef(ref.Name))
	u := gate.Stray{ID: gate.StrayID(ref.ID), What: "The commit " + text.Short(ref.ID), Next: "git merge --no-edit " + name}
	switch {
	case git.IsBranch(ref.Name):
		u.What, u.Else = "The branch "+name, deletion(ref)
		if !s.differs(ctx, s.base) && len(s.session.Blockers()) == 0 && !s.isCheckedOut(ctx, ref.Name) {
			u.Next = "git switch " + name
		}
	case strings.HasPrefix(ref.Name, "refs/tags/"):
		u.What, u.Else = "The tag "+name, deletion(ref)
	case ref.Name != ref.ID:
		u.What = "The pushed branch " + name
		if s.isOwnUpstream(ctx, ref.Name) {
			u.Else = "git push --force-with-lease"
		}
	}
	return u
}

// isOwnUpstream reports whether ref is the pushed copy of this branch, and not the default one.
func (s *search) isOwnUpstream(ctx context.Context, ref string) bool {
	upstream, _ := s.Store.Output(ctx, "rev-parse", "--symbolic-full-name", "@{upstream}") // there may be none
	sameName := strings.HasSuffix(ref, "/"+git.ShortRef(s.Store.Branch(ctx)))
	return ref == upstream && sameName && git.ShortRef(ref) != git.ShortRef(s.Store.Trunk(ctx))
}
