package worktree

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"gainsay/internal/code/git"
	"gainsay/internal/gate"
)

// account tells the builder's work from everyone else's. Work is the builder's
// if it is not in the gate's inventory, and was not made in a worktree that the gate leaves alone.
type account struct {
	w       *Worktree
	session *gate.Session
	// since is when the gate was armed.
	since time.Time
	// covered are the gate's worktrees, this one first. foreign are the repository's others.
	covered, foreign []git.Place
	// old holds the ids of the inventory's commits.
	old map[string]bool

	trail   func() (*git.Trail, error)
	commits func() (newCommits, error)
}

// newCommits are those that have appeared since the gate was armed, apart from other people's.
type newCommits struct {
	// own are the builder's. They take in those that the gate covered from its start.
	own []git.Commit
	// stashes are the builder's too, whether the list of stashes holds them or some other ref.
	stashes []git.Commit
	// unsure bear the user's name, but nothing shows who made them: the builder in another clone, another agent or a tool.
	unsure []git.Commit
}

func (w *Worktree) newAccount(ctx context.Context, s *gate.Session) *account {
	a := &account{w: w, session: s, covered: []git.Place{w.Repo.Place()}, old: map[string]bool{}}
	a.since = cmp.Or(s.Inventory.Time, s.Began)
	a.trail = sync.OnceValues(func() (*git.Trail, error) { return w.Repo.Trail(ctx) })
	a.commits = sync.OnceValues(func() (newCommits, error) { return a.findCommits(ctx) })
	for _, id := range s.Inventory.Commits {
		a.old[id] = true
	}
	for _, p := range w.Repo.Place().Others() {
		if covers(w.home, s, p) {
			a.covered = append(a.covered, p)
		} else {
			a.foreign = append(a.foreign, p)
		}
	}
	return a
}

// isOld reports whether a commit was made before the gate was armed. With no inventory there is only the time to go by.
func (a *account) isOld(c git.Commit) bool {
	return a.old[c.ID] || a.session.Inventory.Time.IsZero() && c.Time < a.since.Unix()
}

// theirBranches returns the refs that another worktree was on when the gate was armed, or another agent since.
func (a *account) theirBranches() []string {
	return slices.AppendSeq(slices.Clone(a.session.Ceded), maps.Values(a.session.Inventory.Worktrees))
}

// isTraced reports whether the reflogs reach back to the gate's start, and so show every commit that was made here since.
func (a *account) isTraced(trail *git.Trail) bool {
	return trail.Heads[a.w.home.Name()].Reaches(a.session.Gate.Pin.Head)
}

// recent returns the new commits that the gate's worktrees hold, or any ref but those that skip matches and others' branches.
func (a *account) recent(ctx context.Context, skip ...string) ([]git.Commit, error) {
	for _, p := range a.foreign {
		skip = append(skip, p.Branch())
	}
	commits, err := a.w.Repo.Recent(ctx, a.since, a.covered, append(skip, a.theirBranches()...))
	return slices.DeleteFunc(commits, a.isOld), err
}

// findCommits sorts the new commits by who made them. The reflogs say where each was made.
// Where they are off, a commit under the user's name is the builder's unless only a remote has it.
func (a *account) findCommits(ctx context.Context) (found newCommits, err error) {
	if pin := a.session.Gate.Pin; pin.Head != pin.Base {
		if found.own, err = a.w.Repo.History(ctx, pin.Head, "^"+pin.Base); err != nil {
			return found, err
		}
	}
	var beside sync.WaitGroup
	defer beside.Wait()
	hasMoved := slices.ContainsFunc(a.covered, func(p git.Place) bool { return !p.StillSince(a.since) })
	if hasMoved {
		beside.Go(func() { _, _ = a.trail() }) // the answer is remembered
	}
	recent, err := a.recent(ctx, git.Remotes)
	if err != nil || len(recent) == 0 && !hasMoved {
		return found, err
	}
	trail, err := a.trail()
	if err != nil {
		return found, err
	}
	found.own = append(a.madeByBuilder(trail), found.own...)

	unlogged := git.Except(a.byUser(ctx, recent), trail.Made())
	kept := slices.DeleteFunc(slices.Clone(unlogged), func(c git.Commit) bool { return !c.IsStash() })
	for _, stash := range slices.Concat(trail.Stashes, kept) {
		if a.ownsStash(ctx, trail, stash) {
			found.stashes = append(found.stashes, stash)
		}
		unlogged = slices.DeleteFunc(unlogged, stash.HasPart)
	}
	if a.isTraced(trail) {
		found.unsure = unlogged
		return found, nil
	}
	withPushed, err := a.recent(ctx)
	found.own, found.unsure = append(unlogged, found.own...), a.byUser(ctx, git.Except(withPushed, recent))
	return found, err
}

// byUser returns those of commits that are new, and bear the user's name.
func (a *account) byUser(ctx context.Context, commits []git.Commit) []git.Commit {
	isUsers := a.w.Repo.ByUser(ctx)
	return slices.DeleteFunc(slices.Clone(commits), func(c git.Commit) bool { return a.isOld(c) || !isUsers(c) })
}

// madeByBuilder returns the new commits that the reflogs show to be the builder's. A removed
// worktree leaves only its branch's log, so a commit that no worktree shows is the builder's too.
func (a *account) madeByBuilder(trail *git.Trail) (commits []git.Commit) {
	theirs := a.theirBranches()
	for ref, log := range trail.Branches {
		if !slices.Contains(theirs, ref) {
			commits = append(commits, log.Made()...)
		}
	}
	commits = git.Except(commits, trail.MadeIn(slices.Concat(a.foreign, a.covered)...))
	return slices.DeleteFunc(append(commits, trail.MadeIn(a.covered...)...), a.isOld)
}

// ownsStash reports whether a stash is the builder's. All worktrees share one
// list of stashes, and each entry names the branch that it was made on.
func (a *account) ownsStash(ctx context.Context, trail *git.Trail, stash git.Commit) bool {
	on := stash.StashedOn()
	isOn := func(p git.Place) bool { return git.ShortRef(a.w.Repo.At(p).Branch(ctx)) == on }
	switch {
	case a.isOld(stash), len(stash.Parents) < 2:
		return false
	case slices.ContainsFunc(a.covered, isOn):
		return true
	case slices.ContainsFunc(a.foreign, isOn), slices.Contains(a.theirBranches(), "refs/heads/"+on):
		return false
	}
	visited := func(p git.Place) bool { return trail.Heads[p.Name()].Visited(on) }
	return slices.ContainsFunc(a.covered, visited) || !slices.ContainsFunc(a.foreign, visited)
}

// work returns all that the base must not move over. That takes in what the
// user committed in any worktree, unless another agent is known to work there or it is on the branch below.
func (a *account) work(ctx context.Context, store *git.Store) (git.Work, error) {
	found, err1 := a.commits()
	trail, err2 := a.trail()
	pulled, err3 := a.inTopic(ctx, found.unsure)
	if err := errors.Join(err1, err2, err3); err != nil {
		return git.Work{}, err
	}
	unclaimed := slices.DeleteFunc(slices.Clone(a.foreign), func(p git.Place) bool {
		return isAnothers(a.session, p) || a.w.Repo.At(p).Branch(ctx) == a.session.Gate.Below
	})
	reviewed := func() git.Edits {
		for _, round := range slices.Backward(a.session.Rounds) {
			if round.Files > 0 {
				edits, _ := store.EditsBetween(ctx, round.Base, round.Tree) // its snapshot may be gone
				return edits
			}
		}
		return nil
	}
	return git.Work{
		Commits:     slices.Concat(found.own, pulled, a.byUser(ctx, trail.MadeIn(unclaimed...))),
		Older:       trail.MadeIn(a.covered...),
		Uncommitted: reviewed,
		Below:       a.session.Gate.Below,
		Traced:      a.isTraced(trail),
	}, nil
}

// inTopic returns those of commits that HEAD holds, and neither the default branch nor the one below does.
// Wherever they were made, they go out with this branch.
func (a *account) inTopic(ctx context.Context, commits []git.Commit) ([]git.Commit, error) {
	if len(commits) == 0 {
		return nil, nil
	}
	pinned := a.session.Gate.Pin.Head
	topic, err := a.w.Repo.History(ctx, "HEAD", "^"+cmp.Or(a.w.Repo.Trunk(ctx), pinned), "^"+cmp.Or(a.session.Gate.Below, pinned))
	return git.Only(commits, topic), err
}

// follow returns what the gate compares this worktree with.
func (a *account) follow(ctx context.Context, store *git.Store) (string, error) {
	base, err := store.Follow(ctx, git.Pin(a.session.Gate.Pin), func() (git.Work, error) { return a.work(ctx, store) })
	if err != nil || a.w.site() == "" {
		return base, err
	}
	// Another worktree may have forked before the base. What it lacks of that is no deletion.
	if fork, err := store.MergeBase(ctx, base); err == nil {
		return fork, nil
	}
	return base, nil
}
