package review

import (
	"context"
	"slices"

	"gainsay/internal/code/diff"
	"gainsay/internal/finding"
	"gainsay/internal/gate"
	"gainsay/internal/ledger/memory"
)

// withLeftOpen adds to remembered the blockers that other reviews of the branch have left in this change.
// Those reviews may have had other terms, and so save nothing. Their blockers still need a ruling.
func (r *round) withLeftOpen(ctx context.Context, remembered []memory.Remembered) ([]memory.Remembered, error) {
	isOfBranch := r.job.Scope.Live() || r.job.InBackground
	if r.full || !isOfBranch || !r.hasModel || r.change.Empty() {
		return remembered, nil
	}
	var paths []string
	for _, f := range r.change.Files {
		paths = append(paths, f.Path, f.OldPath)
	}
	anywhere := r.mayHideRename()
	if anywhere {
		paths = nil
	}
	left := slices.DeleteFunc(r.job.LeftBeside(ctx, r.job.Session, paths...), func(f memory.Left) bool {
		isSame := func(other memory.Remembered) bool { return other.Fingerprint == f.Fingerprint }
		return f.Source != finding.Model || !anywhere && !r.meets(f) || slices.ContainsFunc(remembered, isSame)
	})
	left, err := r.job.StillOpen(ctx, r.change.Tree, left)
	left = slices.DeleteFunc(left, func(f memory.Left) bool { return !r.meets(f) })
	isWithin := map[*memory.Review]bool{}
	for _, f := range left {
		if _, asked := isWithin[f.Review]; !asked {
			isWithin[f.Review] = r.spans(ctx, f.Review)
		}
		if isWithin[f.Review] {
			remembered = append(remembered, memory.Remembered{Finding: f.Finding, Review: -1, Session: f.Review.Session})
		}
	}
	return remembered, err
}

// spans reports whether the change may hold what a review read: it starts no later, or that work has been rebased.
func (r *round) spans(ctx context.Context, review *memory.Review) bool {
	startsNoLater := review.Base == r.change.Base || r.job.Repo.IsAncestor(ctx, r.change.Base, review.Base)
	return startsNoLater || !r.job.Repo.IsAncestor(ctx, review.Commit, "HEAD")
}

// mayHideRename reports whether a file that the change adds may have had another name in one of its commits.
func (r *round) mayHideRename() bool {
	spansCommits := r.job.Scope.Kind == gate.ScopeBase || r.job.Session.Gated()
	return spansCommits && slices.ContainsFunc(r.change.Files, func(f *diff.File) bool { return f.Status == diff.Added })
}

// meets reports whether the change edits the file of a blocker. One outside its own review's change comes with any of that.
func (r *round) meets(f memory.Left) bool {
	isItsFile := func(edit *diff.File) bool { return edit.Path == f.File || edit.OldPath == f.File }
	return f.File == "" || len(f.Edits()) == 0 || slices.ContainsFunc(r.change.Files, isItsFile)
}
