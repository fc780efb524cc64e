package review

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"gainsay/internal/code/diff"
	"gainsay/internal/finding"
	"gainsay/internal/finding/match"
	"gainsay/internal/gate"
	"gainsay/internal/ledger/memory"
)

// consultMemory takes in what people have decided, and then what earlier reviews have covered.
func (r *round) consultMemory(ctx context.Context) error {
	if r.change.Untouched() {
		return nil
	}
	r.recalled = r.recall(ctx)
	remembered, err := r.withLeftOpen(ctx, r.recalled.Findings)
	if err != nil {
		return err
	}
	var paths []string
	for _, f := range remembered {
		paths = append(paths, f.File)
	}
	if err := r.readDecisions(ctx, paths); err != nil {
		return err
	}
	for _, d := range r.decisions {
		if d.Source == finding.Model {
			paths = append(paths, d.File)
		}
	}
	if err := r.source.Fetch(ctx, paths); err != nil {
		return err
	}
	if err := r.adopt(ctx, r.dismissedAlready()); err != nil {
		return err
	}
	return r.adopt(ctx, r.placeRemembered(remembered))
}

// adopt gives findings to the round's own copy of the session. They reach the ledger with the round's result.
func (r *round) adopt(ctx context.Context, findings []gate.Recalled) error {
	r.job.Session.Recall(findings)
	r.adopted = append(r.adopted, findings...)
	return r.followKnown(ctx, nil)
}

// recalled is what the repository's memory gives a round.
type recalled struct {
	memory.Recalled
	// edits lead from the versions that were seen to the present ones.
	edits []*diff.File
}

// recall asks the memory about the files that the round would send. If what it offers cannot be read, it offers nothing.
func (r *round) recall(ctx context.Context) recalled {
	whole, sinceBaseline := r.unseen()
	wouldAsk := r.hasModel && r.job.Session.Limit() == "" && !r.stoppedByCheck()
	if r.full || !wouldAsk || len(whole)+len(sinceBaseline) == 0 {
		return recalled{}
	}
	var failed error
	query := memory.Query{
		Terms:        r.terms,
		Edits:        r.edits(),
		Wanted:       map[string]bool{},
		AllOrNothing: map[string]bool{},
		Stored:       func(ids []string) map[string]bool { return r.job.Store.Present(ctx, ids) },
		Now: func(paths []string) map[string]memory.Version {
			versions, err := r.versions(ctx, paths)
			failed = cmp.Or(failed, err)
			return versions
		},
	}
	for _, f := range slices.Concat(whole, sinceBaseline) {
		query.Wanted[f.Path] = true
	}
	for _, f := range sinceBaseline {
		query.AllOrNothing[f.Path] = true
	}
	found := r.job.Memory().Recall(query)
	edits, err := r.editsSince(ctx, found.Seen)
	if useless := r.savingNothing(found.Seen, edits); len(useless) > 0 && err == nil {
		maps.Copy(query.AllOrNothing, useless)
		found = r.job.Memory().Recall(query)
		edits, err = r.editsSince(ctx, found.Seen)
	}
	if cmp.Or(failed, err) != nil {
		return recalled{}
	}
	return recalled{found, edits}
}

// savingNothing returns the files of the change that are better sent whole than as edits of a version that was seen.
func (r *round) savingNothing(seen []memory.Version, edits []*diff.File) map[string]bool {
	useless := map[string]bool{}
	for _, version := range seen {
		if r.inChange(version.Path) {
			useless[version.Path] = true
		}
	}
	for _, edit := range edits {
		if useless[edit.Path] && standsFor(edit, r.change.File(edit.Path)) {
			delete(useless, edit.Path)
		}
	}
	return useless
}

func (r *round) versions(ctx context.Context, paths []string) (map[string]memory.Version, error) {
	versions := map[string]memory.Version{}
	for _, path := range paths {
		versions[path] = memory.Version{Path: path}
	}
	blobs, err := r.change.Tree.Lookup(ctx, paths)
	for _, blob := range blobs {
		versions[blob.Path] = blob
	}
	return versions, err
}

// editsSince compares the snapshot with one in which some files have earlier versions.
func (r *round) editsSince(ctx context.Context, seen []memory.Version) ([]*diff.File, error) {
	if len(seen) == 0 {
		return nil, nil
	}
	then, err := r.job.Store.Edit(ctx, r.change.Tree.ID, seen)
	if err != nil {
		return nil, err
	}
	delta, err := r.since(ctx, then, r.inChange)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(delta.Files, func(f *diff.File) bool { return isSecret(r.change, f.Path) }), nil
}

// placeRemembered finds the code of remembered findings, and merges them with each other and with the session's.
func (r *round) placeRemembered(remembered []memory.Remembered) (out []gate.Recalled) {
	byReview := map[int][]match.Placed{}
	isCurrent := map[int]bool{}
	for _, f := range remembered {
		if f.Session == r.job.Session.ID {
			continue // the session has it, and knows what has become of it
		}
		placed := r.placeAgain(f.Finding)
		if placed.Code == nil {
			placed.Code = f.Code
		}
		byReview[f.Review] = append(byReview[f.Review], placed)
		isCurrent[f.Review] = f.Current
	}
	merger := match.NewMerger(r.known)
	current := map[string]bool{}
	for _, review := range slices.Sorted(maps.Keys(byReview)) {
		for _, fingerprint := range merger.AddAll(byReview[review], review) {
			current[fingerprint] = current[fingerprint] || isCurrent[review]
		}
	}
	for _, f := range merger.Findings() {
		in := gate.Recalled{Finding: f}
		if current[f.Fingerprint] {
			in.Content = r.change.Content
		}
		out = append(out, in)
	}
	return out
}

// placeAgain finds the code of a finding from the memory, and the session's own finding with its fingerprint, if any.
func (r *round) placeAgain(f finding.Finding) match.Placed {
	placed := r.placer.Follow(&f, nil)
	for _, own := range r.job.Session.Findings {
		if own.Fingerprint == f.Fingerprint {
			placed.SameAs = own.ID
			break
		}
	}
	return placed
}
