package review

import (
	"context"
	"slices"

	"gainsay/internal/finding"
	"gainsay/internal/ledger/memory"
)

// withLeftOpen adds to remembered the blockers that other reviews of the branch have left in this change.
// Those reviews may have had other terms, and so save nothing. Their blockers still need a ruling.
func (r *round) withLeftOpen(ctx context.Context, remembered []memory.Remembered) ([]memory.Remembered, error) {
	isOfBranch := r.job.Scope.Live() || r.job.InBackground
	if r.opts.Full || !isOfBranch || len(r.seats) == 0 || r.change.Empty() {
		return remembered, nil
	}
	var paths []string
	for _, f := range r.change.Files {
		paths = append(paths, f.Path)
	}
	left := slices.DeleteFunc(r.job.LeftBeside(ctx, r.job.Session, paths...), func(f memory.Left) bool {
		isSame := func(other memory.Remembered) bool { return other.Fingerprint == f.Fingerprint }
		return f.Source != finding.Model || !r.meets(f) || slices.ContainsFunc(remembered, isSame)
	})
	left, err := r.job.StillOpen(ctx, r.change.Tree, left)
	isWithin := map[*memory.Review]bool{}
	for _, f := range left {
		if _, asked := isWithin[f.Review]; !asked {
			wasRebased := !r.job.Repo.IsAncestor(ctx, f.Review.Commit, "HEAD")
			isWithin[f.Review] = wasRebased || r.job.Repo.IsAncestor(ctx, r.change.Base, f.Review.Base)
		}
		if isWithin[f.Review] {
			remembered = append(remembered, memory.Remembered{Finding: f.Finding, Review: -1, Session: f.Review.Session})
		}
	}
	return remembered, err
}

// meets reports whether the change edits the file of a blocker. One outside its own review's change comes with any of that.
func (r *round) meets(f memory.Left) bool {
	isItsFile := func(e memory.Edit) bool { return e.To.Path == f.File }
	return r.change.File(f.File) != nil || !slices.ContainsFunc(f.Review.Edits, isItsFile)
}
