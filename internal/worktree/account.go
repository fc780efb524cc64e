package worktree

import (
	"context"
	"maps"
	"slices"
	"sync"

	"gainsay/internal/code/git"
	"gainsay/internal/gate"
)

// account tells the builder's work from everyone else's. Work is the builder's
// if it is not in the gate's inventory, and was not made in a worktree that the gate leaves alone.
type account struct {
	w         *Worktree
	session   *gate.Session
	inventory gate.Inventory
	// covered are the gate's worktrees, this one first. foreign are the repository's others.
	covered, foreign []git.Place
	trail            func() (*git.Trail, error)
	// old holds the ids of the inventory's commits.
	old map[string]bool
}

func (w *Worktree) newAccount(ctx context.Context, s *gate.Session) *account {
	a := &account{w: w, session: s, inventory: s.Inventory, covered: []git.Place{w.Repo.Place()}, old: map[string]bool{}}
	a.trail = sync.OnceValues(func() (*git.Trail, error) { return w.Repo.Trail(ctx) })
	for _, id := range s.Inventory.Commits {
		a.old[id] = true
	}
	if s.Inventory.Time.IsZero() {
		a.inventory.Time = s.Began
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

// isOld reports whether a commit was made before the gate was armed. A format 1 gate has only the time to go by.
func (a *account) isOld(c git.Commit) bool {
	return a.old[c.ID] || a.session.Inventory.Time.IsZero() && c.Time < a.session.Began.Unix()
}

// madeIn returns the commits that were made in some worktrees, old and new.
func madeIn(trail *git.Trail, places ...git.Place) (made []git.Commit) {
	for _, p := range places {
		made = append(made, trail.Heads[p.Name()].Made()...)
	}
	return made
}

// isTheirBranch reports whether another worktree was on a branch when the gate was armed, or another agent since.
func (a *account) isTheirBranch(short string) bool {
	ref := "refs/heads/" + short
	return slices.Contains(a.session.Ceded, ref) || slices.Contains(slices.Collect(maps.Values(a.inventory.Worktrees)), ref)
}

// own returns the builder's commits: the new ones, and those that the gate
// covered from its start. A removed worktree leaves only its branch's log, so a
// commit that no worktree shows is the builder's too.
func (a *account) own(ctx context.Context) ([]git.Commit, error) {
	trail, err := a.trail()
	if err != nil {
		return nil, err
	}
	var commits []git.Commit
	for name, log := range trail.Branches {
		if !a.isTheirBranch(name) {
			commits = append(commits, log.Made()...)
		}
	}
	commits = slices.DeleteFunc(commits, git.Among(madeIn(trail, slices.Concat(a.foreign, a.covered)...)))
	commits = slices.DeleteFunc(append(commits, madeIn(trail, a.covered...)...), a.isOld)
	if pin := a.session.Gate.Pin; pin.Head != pin.Base {
		earlier, err := a.w.Repo.History(ctx, pin.Head, "^"+pin.Base)
		return append(commits, earlier...), err
	}
	return commits, nil
}

// work returns all that the base must not move over. That takes in what the
// user committed in any worktree, unless another agent is known to work there or it is on the branch below.
func (a *account) work(ctx context.Context, store *git.Store) (git.Work, error) {
	own, err := a.own(ctx)
	if err != nil {
		return git.Work{}, err
	}
	trail, _ := a.trail() // own has read it
	if len(a.foreign) > 0 {
		user, _ := a.w.Repo.Output(ctx, "config", "user.email") // with none, any author may be the user
		unclaimed := slices.DeleteFunc(slices.Clone(a.foreign), func(p git.Place) bool {
			return isAnothers(a.session, p) || a.w.Repo.At(p).Branch(ctx) == a.session.Gate.Below
		})
		own = append(own, slices.DeleteFunc(madeIn(trail, unclaimed...), func(c git.Commit) bool {
			return a.isOld(c) || user != "" && c.Author != user
		})...)
	}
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
		Commits:     own,
		Older:       madeIn(trail, a.covered...),
		Uncommitted: reviewed,
		Below:       a.session.Gate.Below,
		Traced:      trail.Heads[a.w.home.Name()].Reaches(a.session.Gate.Pin.Head),
	}, nil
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

// ownsStash reports whether a stash is the builder's. All worktrees share one
// list of stashes, and each entry names the branch that it was made on.
func (a *account) ownsStash(ctx context.Context, trail *git.Trail, stash git.Commit) bool {
	on := stash.StashedOn()
	isOn := func(p git.Place) bool { return git.ShortRef(a.w.Repo.At(p).Branch(ctx)) == on }
	switch {
	case a.isOld(stash):
		return false
	case slices.ContainsFunc(a.covered, isOn):
		return true
	case slices.ContainsFunc(a.foreign, isOn), a.isTheirBranch(on):
		return false
	}
	visited := func(p git.Place) bool { return trail.Heads[p.Name()].Visited(on) }
	return slices.ContainsFunc(a.covered, visited) || !slices.ContainsFunc(a.foreign, visited)
}
