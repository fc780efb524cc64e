package worktree

import (
	"context"
	"slices"
	"strings"

	"gainsay/internal/code/change"
	"gainsay/internal/code/git"
	"gainsay/internal/finding"
	"gainsay/internal/gate"
	"gainsay/internal/ledger/memory"
	"gainsay/internal/text"
)

// LeftOpen holds the blockers that earlier reviews of the branch left open, and that the current session lacks.
type LeftOpen struct {
	Findings []*finding.Finding `json:"findings"`
	// Next is the command that brings them into a session.
	Next string `json:"next"`
}

// LeftOpen returns those whose code is still in the working tree, and that no one has closed.
func (w *Worktree) LeftOpen(ctx context.Context, current *gate.Session) (open LeftOpen, err error) {
	left := w.LeftBeside(ctx, current)
	if len(left) == 0 {
		return open, nil
	}
	policy, err := w.Policy(ctx, current)
	if err != nil {
		return open, err
	}
	look, err := w.Inspect(ctx, &gate.Session{}, policy)
	if err != nil {
		return open, err
	}
	defer look.Close()
	snap, err := look.Snap()
	if err != nil {
		return open, err
	}
	if left, err = w.StillOpen(ctx, look.Store.Tree(snap.Tree), left); err != nil || len(left) == 0 {
		return open, err
	}
	for _, f := range left {
		f.State, f.Blocking = finding.Open, true
		open.Findings = append(open.Findings, &f.Finding)
	}
	open.Findings = finding.Sorted(open.Findings)
	open.Next = w.commandCovering(ctx, look.Store, left, current.Gated())
	return open, nil
}

// LeftBeside returns the branch's remembered blockers that the session s does not know. paths are as in a LeftQuery.
func (w *Worktree) LeftBeside(ctx context.Context, s *gate.Session, paths ...string) []memory.Left {
	branch := w.Repo.Branch(ctx)
	if !git.IsBranch(branch) {
		return nil
	}
	query := memory.LeftQuery{Names: w.Repo.Names(branch), Paths: paths, Known: map[string]bool{}}
	if s.Active() && !s.Salvaged() { // it has every finding of its own rounds
		query.Session = s.ID
	}
	for _, f := range s.Findings {
		if s.Active() || closedForGood(s, f) {
			query.Known[f.Fingerprint] = true
		}
	}
	return w.Memory().LeftOn(query)
}

// StillOpen returns those of left whose code is in tree, and that no one has closed since their review.
func (w *Worktree) StillOpen(ctx context.Context, tree *git.Tree, left []memory.Left) ([]memory.Left, error) {
	if len(left) == 0 {
		return nil, nil
	}
	decisions := w.Memory().Decisions(pathsOfLeft(left))
	left, err := stillThere(ctx, tree, left)
	dealtWith := map[string]bool{}
	read := map[string]bool{}
	for _, f := range left {
		if slices.ContainsFunc(decisions, f.DismissedBy) {
			dealtWith[f.Fingerprint] = true
		}
		if id := f.Review.Session; !read[id] {
			read[id] = true
			for _, closed := range w.closedIn(id) {
				dealtWith[closed.Fingerprint] = true
			}
		}
	}
	return slices.DeleteFunc(left, func(f memory.Left) bool { return dealtWith[f.Fingerprint] }), err
}

// closedIn returns the findings that an archived session has closed for good.
func (w *Worktree) closedIn(session string) []*finding.Finding {
	s, err := w.Ledger.Archived(session)
	if err != nil { // it is the current one, or another worktree's
		return nil
	}
	return finding.Where(s.Findings, func(f *finding.Finding) bool { return closedForGood(s, f) })
}

// closedForGood reports whether f was closed by anything but a decision, which can be taken back.
func closedForGood(s *gate.Session, f *finding.Finding) bool {
	_, isDecision := DecisionOn(s, f)
	return f.IsClosed() && !isDecision
}

func pathsOfLeft(left []memory.Left) (paths []string) {
	for _, f := range left {
		paths = append(paths, f.File)
	}
	return paths
}

// commandCovering returns the command whose change holds the code of all these blockers.
func (w *Worktree) commandCovering(ctx context.Context, store *git.Store, left []memory.Left, gated bool) string {
	base := "HEAD"
	for _, f := range left {
		if f.Review.Base == w.Repo.EmptyTree() {
			return gate.Scope{Kind: gate.ScopeAll}.Review()
		}
		if older, err := w.Repo.Output(ctx, "merge-base", base, f.Review.Base); err == nil {
			base = older
		}
	}
	// The branch as a whole leaves out what a rebase has brought in since, and is what `pr` will ask for.
	trunk, ahead := w.Repo.Ahead(ctx, "HEAD")
	oldest := slices.MinFunc(left, func(a, b memory.Left) int { return a.Review.Time.Compare(b.Review.Time) }).Review
	mayBeAhead := ahead > 0 && (oldest.Commit == oldest.Base || !w.Repo.IsAncestor(ctx, oldest.Commit, trunk))
	if mayBeAhead && !reachedTrunk(ctx, store, left, base, trunk) {
		base = trunk
	} else {
		base = text.Short(base)
	}
	if gated {
		return "gainsay start --base " + text.ShellWord(base)
	}
	return gate.Scope{Kind: gate.ScopeBase, Rev: base}.Review()
}

// reachedTrunk reports whether the code of a blocker came to the trunk between base and the point where HEAD leaves that.
func reachedTrunk(ctx context.Context, store *git.Store, left []memory.Left, base, trunk string) bool {
	fork, err := store.MergeBase(ctx, trunk)
	if err != nil || store.IsAncestor(ctx, fork, base) {
		return false
	}
	there, err := stillThere(ctx, store.Tree(fork), left)
	return err != nil || len(there) > 0
}

// takesIn reports whether the paths that narrow a scope, if any do, take in a file.
func takesIn(scope gate.Scope, file string) bool {
	return scope.Paths == "" || slices.ContainsFunc(scope.Only(), func(path string) bool { return change.Under(file, path) })
}

// wouldHide reports whether a review of scope would replace the session s, and not see the code of all its blockers.
func (w *Worktree) wouldHide(ctx context.Context, s *gate.Session, scope gate.Scope) bool {
	hasOwnBlockers := s.Active() && len(s.Blockers()) > 0 && !s.Scope.Brought()
	if !hasOwnBlockers || scope == s.Scope || !w.OnBranchOf(ctx, s) {
		return false
	}
	isOutside := func(f *finding.Finding) bool { return !takesIn(scope, f.File) }
	if scope.Brought() || slices.ContainsFunc(s.Blockers(), isOutside) {
		return true
	}
	if scope.Kind != gate.ScopeCommit {
		return false
	}
	tree, parent, err := commitTrees(ctx, w.Repo, scope.Rev)
	if err != nil || parent != s.Base {
		return true
	}
	changed, _ := w.Repo.Output(ctx, "diff-tree", "-r", "-z", "--name-only", parent, tree) // with none, all would be hidden
	paths := strings.Split(changed, "\x00")
	return slices.ContainsFunc(s.Blockers(), func(f *finding.Finding) bool { return !slices.Contains(paths, f.File) })
}
