package review

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"gainsay/internal/code/change"
	"gainsay/internal/code/diff"
	"gainsay/internal/code/git"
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
	if r.mayRecall() {
		r.situation.recalled = r.recall(ctx)
	}
	remembered, err := r.withLeftOpen(ctx, r.situation.recalled.findings)
	if err != nil {
		return err
	}
	if err := r.readDecisions(ctx, remembered); err != nil {
		return err
	}
	dismissed, err := r.dismissedAlready(ctx)
	if err := cmp.Or(err, r.adopt(ctx, dismissed)); err != nil {
		return err
	}
	open, err := r.placeRemembered(ctx, remembered)
	if err := cmp.Or(err, r.adopt(ctx, open)); err != nil {
		return err
	}
	r.situation.findings = r.job.Session.Findings
	return r.noteOutOfSight(ctx)
}

// adopt gives findings to the round's own copy of the session. They reach the ledger with the round's result.
func (r *round) adopt(ctx context.Context, findings []gate.Recalled) error {
	r.job.Session.Recall(findings)
	r.adopted = append(r.adopted, findings...)
	return r.followKnown(ctx, nil)
}

// recalled is what the repository's memory gives a round.
type recalled struct {
	// covered holds the paths whose whole change has been reviewed.
	covered map[string]bool
	// edits lead from reviewed versions of other files to the present ones.
	edits    []*diff.File
	reviews  []*memory.Review
	findings []memory.Remembered
}

// mayRecall reports whether the round has code to send that an earlier review could have covered.
func (r *round) mayRecall() bool {
	wouldSend := len(r.seats) > 0 && r.plan.sendsCode() && r.job.Session.Limit() == "" && !r.stoppedByCheck()
	return wouldSend && !r.opts.Full
}

// recall asks the memory about the files that the plan would send. If what it offers cannot be read, it offers nothing.
func (r *round) recall(ctx context.Context) recalled {
	var failed error
	query := memory.Query{
		Terms:        r.terms(ctx),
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
	for _, f := range slices.Concat(r.plan.whole, r.plan.edits) {
		query.Wanted[f.Path] = true
	}
	for _, f := range r.plan.edits {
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
	return recalled{covered: found.Covered, edits: edits, reviews: found.Reviews, findings: found.Findings}
}

// savingNothing returns the files of the change that are better sent whole than as edits of a version that was seen.
func (r *round) savingNothing(seen []memory.Version, edits []*diff.File) map[string]bool {
	useless := map[string]bool{}
	for _, version := range seen {
		if r.change.File(version.Path) != nil {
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
	inChange := func(path string) bool { return r.change.File(path) != nil }
	now := git.Snapshot{Tree: r.change.Tree.ID}
	delta, err := change.Load(ctx, r.job.Store, then, now, change.Options{Filter: r.job.Filter, Keep: inChange})
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(delta.Files, func(f *diff.File) bool { return isSecret(r.change, f.Path) }), nil
}

// placeRemembered finds the code of remembered findings, and merges them with each other and with the session's.
func (r *round) placeRemembered(ctx context.Context, remembered []memory.Remembered) (out []gate.Recalled, err error) {
	var paths []string
	for _, f := range remembered {
		paths = append(paths, f.File)
	}
	if err := r.source.Fetch(ctx, paths); err != nil {
		return nil, err
	}
	byReview := map[int][]match.Placed{}
	isCurrent := map[int]bool{}
	for _, f := range remembered {
		if f.Session == r.job.Session.ID {
			continue // the session has it, and knows what has become of it
		}
		placed := r.placer.Follow(&f.Finding, nil)
		placed.SameAs = r.idOf(f.Fingerprint)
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
	return out, nil
}

// idOf returns the id of the session's finding that has this fingerprint, or "".
func (r *round) idOf(fingerprint string) string {
	findings := r.job.Session.Findings
	if i := slices.IndexFunc(findings, func(f *finding.Finding) bool { return f.Fingerprint == fingerprint }); i >= 0 {
		return findings[i].ID
	}
	return ""
}
