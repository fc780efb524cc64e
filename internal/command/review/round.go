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
	job *worktree.Job
	// opts have Context and Deep as the policy leaves them.
	opts  Options
	seats []panel.Seat
	// ready is true if every seat has a usable reviewer.
	ready bool
	// forge and pull are those of a pull request under review.
	forge *github.Repo
	pull  int

	situation
	checks []gate.CheckResult
	// staleLocks are the findings of the one rule that reads beyond the change.
	staleLocks []finding.Finding
	source     *snapshot.Reader
	// holdsSecret is true if a secret could be guessed from the id of the change's tree.
	holdsSecret bool
	// terms and edits are the round and its change as the memory knows them.
	terms memory.Terms
	edits func() []memory.Edit

	plan plan
	// files are those of the plan, masked.
	files  []*snapshot.File
	placer *match.Placer
	// known are the models' earlier findings, at their present places.
	known     []match.Placed
	decisions []memory.Decision
	// adopted are the findings that came from the memory.
	adopted []gate.Recalled
}

// makeKey digests all that would make a reviewer answer differently on the same content.
func (r *round) makeKey() string {
	policy := r.job.Policy
	var names []string
	for _, seat := range r.seats {
		set := policy.For(seat.Name())
		names = append(names, fmt.Sprintf("%q", []any{seat.Name(), set.Model, set.Effort, set.Command, set.URL}))
	}
	slices.Sort(names)
	texts := []string{r.opts.Focus, r.opts.Context, policy.ReviewPrompt}
	return match.Digest(fmt.Sprintf("%q %t %t %q %d", names, r.opts.Adversarial, r.opts.Deep, texts, policy.MinConfidence))
}

func (r *round) seatNames() (names []string) {
	for _, seat := range r.seats {
		names = append(names, seat.Name())
	}
	return names
}

// prepare reads what the plan depends on, makes the plan, and finds the code of the earlier findings.
func (r *round) prepare(ctx context.Context) (err error) {
	session := r.job.Session
	session.Reconsider(r.seatNames())
	r.key = r.makeKey()
	r.full = r.opts.Full
	r.hasModel = len(r.seats) > 0
	r.baseline, r.failed = session.Reviewed()

	var reading sync.WaitGroup
	reading.Go(func() { r.delta, r.rebased = r.sinceBaseline(ctx) })
	reading.Go(func() { r.staleLocks, err = rules.StaleLocks(ctx, r.change) })
	r.source = snapshot.New(r.change, r.job.Filter, r.job.Ledger.Cache())
	r.holdsSecret = r.findsSecret()
	r.terms = r.makeTerms(ctx)
	r.edits = sync.OnceValue(r.makeEdits)
	r.placer = match.NewPlacer(r.source)
	reading.Wait()
	if err != nil {
		return err
	}

	if err := r.followKnown(ctx, r.moves()); err != nil {
		return err
	}
	if err := r.consultMemory(ctx); err != nil {
		return err
	}
	if err := r.noteOutOfSight(ctx); err != nil {
		return err
	}
	r.findings = session.Findings
	r.undone = r.wentWithChange()
	r.plan = makePlan(r.situation)
	for _, f := range r.plan.whole {
		r.files = append(r.files, r.source.File(f.Path))
	}
	for _, f := range r.plan.edits {
		r.files = append(r.files, r.source.MaskEdit(f))
	}
	r.placer.Sent(r.files)
	return nil
}

// sinceBaseline returns what changed after the baseline, and the paths whose base has moved. It returns
// nil if the baseline's snapshot has lost objects to `git gc`, and then the whole change is reviewed.
func (r *round) sinceBaseline(ctx context.Context) (delta *change.Change, rebased map[string]bool) {
	switch {
	case r.baseline == nil:
		return nil, nil
	case r.baseline.Content == r.change.Content:
		return &change.Change{}, nil
	}
	covered := coveredBy(r.baseline)
	// A gate's filter is frozen, so what it let through then is still to be seen leaving the change.
	delta, err := r.since(ctx, r.baseline.Tree, func(path string) bool {
		return r.inChange(path) || r.job.Session.Gated() && covered(path)
	})
	if err != nil {
		return nil, nil
	}
	if r.baseline.Base == r.change.Base {
		return delta, nil
	}
	pulled, err := r.job.Store.Compare(ctx, r.baseline.Base, r.change.Base)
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

// since compares the snapshot with an earlier tree. keep is as in change.Options.
func (r *round) since(ctx context.Context, tree string, keep func(path string) bool) (*change.Change, error) {
	now := git.Snapshot{Tree: r.change.Tree.ID}
	return change.Load(ctx, r.job.Store, tree, now, change.Options{Filter: r.job.Filter, Keep: keep})
}

func (r *round) inChange(path string) bool { return r.change.File(path) != nil }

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
func (r *round) needsModel() bool { return r.hasModel && len(r.files)+len(r.plan.asked) > 0 }

// describe returns the round as far as it is known before any reviewer has answered.
func (r *round) describe() gate.Round {
	out := gate.Round{
		Base:         r.change.Base,
		Stamp:        worktree.StampOf(r.change),
		HoldsSecret:  r.holdsSecret,
		Key:          r.key,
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
		out.NoteUnsent(r.baseline.Unsent)
	}
	for _, failed := range r.retried() {
		out.NoteUnsent(failed.Unsent)
	}
	for _, review := range slices.Backward(r.recalled.Reviews) {
		out.NoteUnsent(review.Unsent)
	}
	out.Summary, out.Risk = r.lastWalkthrough()
	return out
}

// lastWalkthrough returns what was last said of the whole change, in the rounds or reviews that this one builds on.
func (r *round) lastWalkthrough() (summary, risk string) {
	if continues := r.plan.later || len(r.plan.paid) > 0; continues && !r.change.Empty() {
		last := r.job.Session.Rounds[len(r.job.Session.Rounds)-1]
		return last.Summary, last.Risk
	}
	if reviews := r.recalled.Reviews; len(reviews) > 0 {
		return reviews[0].Summary, reviews[0].Risk
	}
	return "", ""
}
