package review

import (
	"context"
	"slices"

	"gainsay/internal/finding"
	"gainsay/internal/ledger/memory"
	"gainsay/internal/worktree"
)

// withLeftOpen adds to remembered the blockers that other reviews of the branch have left in this change.
// Those reviews may have had other terms, and so save nothing. Their blockers still need a ruling.
func (r *round) withLeftOpen(ctx context.Context, remembered []memory.Remembered) ([]memory.Remembered, error) {
	if r.opts.Full || !r.job.Scope.Live() || len(r.seats) == 0 {
		return remembered, nil
	}
	isAncestor := func(a, b string) bool { return r.job.Repo.IsAncestor(ctx, a, b) }
	within, rebased := map[*memory.Review]bool{}, map[*memory.Review]bool{}
	left := slices.DeleteFunc(r.job.LeftBeside(ctx, r.job.Session), func(f memory.Left) bool {
		isSame := func(other memory.Remembered) bool { return other.Fingerprint == f.Fingerprint }
		if f.Source != finding.Model || slices.ContainsFunc(remembered, isSame) {
			return true
		}
		if _, asked := within[f.Review]; !asked {
			within[f.Review] = isAncestor(r.change.Base, f.Review.Base)
			rebased[f.Review] = !isAncestor(f.Review.Commit, "HEAD")
		}
		return !within[f.Review] && (!rebased[f.Review] || r.change.File(f.File) == nil)
	})
	left, err := worktree.StillThere(ctx, r.change.Tree, left)
	for _, f := range left {
		remembered = append(remembered, memory.Remembered{Finding: f.Finding, Review: -1, Session: f.Review.Session})
	}
	return remembered, err
}
