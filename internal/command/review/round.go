package review

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"gainsay/internal/code/change"
	"gainsay/internal/code/diff"
	"gainsay/internal/code/git"
	"gainsay/internal/code/snapshot"
	"gainsay/internal/finding"
	"gainsay/internal/finding/match"
	"gainsay/internal/gate"
	"gainsay/internal/github"
	"gainsay/internal/ledger/memory"
	"gainsay/internal/model/panel"
	"gainsay/internal/rules"
	"gainsay/internal/worktree"
)

// round is the work of one review: plan, ask, record.
type round struct {
	job     *worktree.Job
	opts    Options
	context string
	deep    bool
	seats   []panel.Seat
	// forge and pull are those of a pull request under review.
	forge *github.Repo
	pull  int

	change *change.Change
	checks []gate.CheckResult
	// staleLocks are the findings of the one rule that reads beyond the change.
	staleLocks []finding.Finding
	source     *snapshot.Reader
	// holdsSecret is findsSecret, which may have much to read, done once.
	holdsSecret func() bool

	situation situation
	plan      plan
	// files are those of the plan, masked.
	files  []*snapshot.File
	placer *match.Placer
	// known are the models' earlier findings, at their present places.
	known     []match.Placed
	merger    *match.Merger
	decisions []memory.Decision
	// adopted are the findings that came from the memory.
	adopted []gate.Recalled
	// allEdits is the result of edits, once that has been called.
	allEdits []memory.Edit
}

// key digests all that would make a reviewer answer differently on the same content.
func (r *round) key() string {
	policy := r.job.Policy
	var names []string
	for _, seat := range r.seats {
		set := policy.For(seat.Name())
		names = append(names, fmt.Sprintf("%q", []any{seat.Name(), set.Model, set.Effort, set.Command, set.URL}))
	}
	slices.Sort(names)
	texts := []string{r.opts.Focus, r.context, policy.ReviewPrompt}
	return match.Digest(fmt.Sprintf("%q %t %t %q %d", names, r.opts.Adversarial, r.deep, texts, policy.MinConfidence))
}

func (r *round) seatNames() (names []string) {
	for _, seat := range r.seats {
		names = append(names, seat.Name())
	}
	return names
}

// prepare reads what the plan depends on, makes the plan, and finds the code of the earlier findings.
func (r *round) prepare(ctx context.Context) error {
	r.source = snapshot.New(r.change, r.job.Filter, r.job.Ledger.Cache())
	r.job.Session.Reconsider(r.seatNames())
	r.holdsSecret = sync.OnceValue(r.findsSecret)
	r.situation = situation{
		change:     r.change,
		key:        r.key(),
		full:       r.opts.Full,
		hasModel:   len(r.seats) > 0,
		findings:   r.job.Session.Findings,
		outOfSight: map[string]bool{},
	}
	r.situation.baseline, r.situation.failed = r.job.Session.Reviewed()
	r.situation.delta, r.situation.rebased = r.since(ctx, r.situation.baseline)
	err := r.noteOutOfSight(ctx)
	if err != nil {
		return err
	}
	if r.staleLocks, err = rules.StaleLocks(ctx, r.change); err != nil {
		return err
	}
	r.plan = makePlan(r.situation)
	r.placer = match.NewPlacer(r.source)
	if err := r.followKnown(ctx, r.plan.moves); err != nil {
		return err
	}
	r.situation.undone = r.undone()
	if err := r.consultMemory(ctx); err != nil {
		return err
	}
	r.plan = makePlan(r.situation)
	for _, f := range r.plan.whole {
		r.files = append(r.files, r.source.File(f.Path))
	}
	for _, f := range r.plan.edits {
		r.files = append(r.files, snapshot.Mask(f))
	}
	r.placer.Sent(r.files)
	r.merger = match.NewMerger(r.known)
	return nil
}

// since returns what changed after a round, and the paths whose base has moved. It returns
// nil if the round's snapshot has lost objects to `git gc`, and then the whole change is reviewed.
func (r *round) since(ctx context.Context, baseline *gate.Round) (delta *change.Change, rebased map[string]bool) {
	switch {
	case baseline == nil:
		return nil, nil
	case baseline.Content == r.change.Content:
		return &change.Change{}, nil
	}
	covered := coveredBy(baseline)
	// A gate's filter is frozen, so what it let through then is still to be seen leaving the change.
	keep := func(path string) bool { return r.change.File(path) != nil || r.job.Session.Gated() && covered(path) }
	now := git.Snapshot{Tree: r.change.Tree.ID}
	delta, err := change.Load(ctx, r.job.Store, baseline.Tree, now, change.Options{Filter: r.job.Filter, Keep: keep})
	if err != nil {
		return nil, nil
	}
	if baseline.Base == r.change.Base {
		return delta, nil
	}
	pulled, err := r.job.Store.Compare(ctx, baseline.Base, r.change.Base)
	if err != nil {
		return nil, nil
	}
	rebased = map[string]bool{}
	for _, f := range pulled {
		rebased[f.OldPath] = true
		rebased[f.Path] = true
	}
	return delta, rebased
}

// followKnown finds the code of the models' findings that it has not met yet. moves is what changed after they were placed.
func (r *round) followKnown(ctx context.Context, moves map[string]*diff.File) error {
	earlier := finding.Where(r.job.Session.Findings, func(f *finding.Finding) bool { return f.Source == finding.Model })
	for i := range r.known { // the memory may have reopened one
		r.known[i].Update(earlier[i])
	}
	earlier = earlier[len(r.known):]
	var paths []string
	for _, f := range earlier {
		paths = append(paths, f.File)
	}
	if err := r.source.Fetch(ctx, paths); err != nil {
		return err
	}
	for _, f := range earlier {
		r.known = append(r.known, r.placer.Follow(f, moves))
	}
	return nil
}

// needsModel reports whether there is anything to ask.
func (r *round) needsModel() bool { return len(r.seats) > 0 && len(r.files)+len(r.plan.asked) > 0 }

// describe returns the round as far as it is known before any reviewer has answered.
func (r *round) describe() gate.Round {
	out := gate.Round{
		Base:         r.change.Base,
		Stamp:        worktree.StampOf(r.change),
		HoldsSecret:  r.holdsSecret(),
		Key:          r.situation.key,
		Files:        len(r.change.Files),
		Skipped:      r.change.Skipped,
		Named:        len(r.opts.With) > 0,
		Reviewers:    []gate.Reviewer{},
		ChecksNotRun: worktree.ChecksNotRun(r.job.Policy),
		Reuse:        r.plan.reuse,
	}
	out.Added, out.Removed = r.change.Stat()
	for _, f := range r.change.Files {
		out.Paths = append(out.Paths, f.Path)
	}
	if r.plan.later {
		out.NoteUnsent(r.situation.baseline.Unsent)
	}
	for _, failed := range r.situation.retried() {
		out.NoteUnsent(failed.Unsent)
	}
	for _, review := range slices.Backward(r.situation.recalled.reviews) {
		out.NoteUnsent(review.Unsent)
		out.Summary, out.Risk = review.Summary, review.Risk
	}
	if continues := r.plan.later || len(r.plan.paid) > 0; continues && !r.change.Empty() {
		last := r.job.Session.Rounds[len(r.job.Session.Rounds)-1]
		out.Summary, out.Risk = last.Summary, last.Risk
	}
	return out
}
