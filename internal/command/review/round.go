package review

import (
	"context"
	"fmt"
	"slices"

	"gainsay/internal/code/change"
	"gainsay/internal/code/diff"
	"gainsay/internal/code/git"
	"gainsay/internal/code/guideline"
	"gainsay/internal/code/related"
	"gainsay/internal/code/snapshot"
	"gainsay/internal/finding"
	"gainsay/internal/gate"
	"gainsay/internal/worktree"
)

// round is the work of one review, from the change to its result.
type round struct {
	job     *worktree.Job
	opts    Options
	context string
	deep    bool
	panel   []seat
	key     string

	change *change.Change
	checks []gate.CheckResult
	source *snapshot.Reader
	placer *placer

	// baseline is the last complete round. later is true if this one builds on it.
	baseline *gate.Round
	later    bool
	// covered holds the baseline's paths.
	covered map[string]bool
	// files are what to send: the whole change, or what is new in it.
	files []*snapshot.File
	// known are the models' earlier findings, at their present places.
	known []placed
	// asked maps the findings that need a ruling to the length of their history.
	asked map[string]int
	// done holds the pieces that incomplete rounds have already paid for.
	done map[string]bool
	// credited are the reviewers of those pieces.
	credited []gate.Reviewer

	guidelines []guideline.File
	excerpts   []related.Excerpt
}

// makeKey digests all that would make a reviewer answer differently on the same content.
func (r *round) makeKey() string {
	var names []string
	for _, s := range r.panel {
		set := r.job.Policy.For(s.name)
		names = append(names, fmt.Sprintf("%q", []any{s.name, set.Model, set.Effort, set.Command, set.URL}))
	}
	slices.Sort(names)
	p := r.job.Policy
	return digest(fmt.Sprintf("%q %t %t %q %d", names, r.opts.Adversarial, r.deep,
		[]string{r.opts.Focus, r.context, p.ReviewPrompt}, p.MinConfidence))
}

// plan works out what is new since the last complete round, and what needs a ruling.
func (r *round) plan(ctx context.Context) error {
	s := r.job.Session
	r.source = snapshot.New(r.change, r.job.Filter, r.job.Ledger.Cache())
	r.files, r.key = r.source.Files, r.makeKey()

	var retries []gate.Round
	r.baseline, retries = s.Reviewed()
	edits := map[string]*diff.File{}
	if delta := r.delta(ctx); delta != nil {
		for _, f := range delta.Files {
			edits[stored(f.OldPath)] = f
		}
		if r.later = r.baseline.Key == r.key && !r.opts.Full && (r.baseline.Files > 0 || len(r.files) == 0); r.later {
			r.files = r.news(ctx, delta)
		}
	}
	r.placer = newPlacer(r.source, r.files)
	if slices.ContainsFunc(retries, func(failed gate.Round) bool {
		return failed.Tree != "" && r.baseline != nil && failed.Tree != r.baseline.Tree
	}) {
		clear(edits) // the findings have moved since the baseline
	}
	if err := r.followKnown(ctx, edits); err != nil {
		return err
	}

	r.done = map[string]bool{}
	retrying := 0 // the first round whose word on this content still holds
	for _, failed := range retries {
		if failed.Key != r.key || r.opts.Full {
			continue
		}
		for _, key := range failed.Done {
			r.done[key] = true
		}
		if len(failed.Done) > 0 {
			r.credited = append(r.credited, failed.Reviewers...)
		}
		if retrying == 0 && failed.Content == r.change.Content {
			retrying = failed.Number
		}
	}
	r.asked = map[string]int{}
	claimed := false
	for _, f := range r.known {
		if !gate.NeedsRuling(&f.Finding) {
			continue
		}
		last := f.Last()
		if f.State == finding.Open && retrying > 0 && last.Round >= retrying && last.Content == r.change.Content {
			continue
		}
		r.asked[f.ID] = len(f.History)
		claimed = claimed || f.State == finding.Claimed || last.Content != r.change.Content && last.Round != r.baselineNumber()
	}
	if r.later && len(r.files) == 0 && !claimed || len(r.panel) == 0 {
		clear(r.asked)
	}
	return nil
}

func (r *round) baselineNumber() int {
	if r.baseline == nil {
		return -1
	}
	return r.baseline.Number
}

// delta returns what changed after the last complete round, or nil if that is
// not known. Its snapshot may have lost objects to `git gc`, and then more is reviewed.
func (r *round) delta(ctx context.Context) *change.Change {
	switch {
	case r.baseline == nil:
		return nil
	case r.baseline.Content == r.change.Content:
		return &change.Change{}
	}
	r.covered = map[string]bool{}
	for _, path := range r.baseline.Paths {
		r.covered[stored(path)] = true
	}
	// A gate's filter is frozen, so what it let through then is still to be seen leaving the change.
	keep := func(path string) bool { return r.change.File(path) != nil || r.job.Session.Gated() && r.seen(path) }
	delta, err := change.Load(ctx, r.job.Store, r.baseline.Tree, git.Snapshot{Tree: r.change.Tree.ID}, change.Options{Filter: r.job.Filter, Keep: keep})
	if err != nil {
		return nil
	}
	return delta
}

// seen reports whether the last complete round covered a file.
func (r *round) seen(path string) bool { return r.covered[stored(path)] }

// stored returns a path as it comes back from the ledger, whose JSON holds only UTF-8.
func stored(path string) string { return string([]rune(path)) }

// news returns what no reviewer has seen. A file of the change comes as its edit
// since the last round if that round covered the rest of it, and otherwise whole.
// So does the edit that takes a file out of the change. What a pull brought in does not.
func (r *round) news(ctx context.Context, delta *change.Change) (files []*snapshot.File) {
	if r.baseline.Content == r.change.Content {
		return nil
	}
	private := map[string]bool{}
	for _, b := range r.change.Secrets {
		private[b.Path] = true
	}
	stale, err := r.rebased(ctx)
	if err != nil {
		return r.source.Files
	}
	for _, b := range delta.Secrets { // delta has no edit for these
		stale[b.Path] = true
	}
	whole := map[string]bool{}
	for _, f := range r.source.Files {
		was := f.Path
		if edit := delta.File(f.Path); edit != nil {
			was = edit.OldPath
		}
		if !r.seen(was) || stale[f.Path] || stale[f.OldPath] {
			files, whole[f.Path] = append(files, f), true
		}
	}
	for _, f := range delta.Files {
		if !whole[f.Path] && !private[f.Path] && r.seen(f.OldPath) {
			files = append(files, snapshot.Mask(f))
		}
	}
	return files
}

// rebased returns the paths whose base has moved since the last round. The same
// content is a different change there: it may now undo what a pull brought in.
func (r *round) rebased(ctx context.Context) (map[string]bool, error) {
	paths := map[string]bool{}
	if r.baseline.Base == r.change.Base {
		return paths, nil
	}
	files, err := r.job.Store.Compare(ctx, r.baseline.Base, r.change.Base)
	for _, f := range files {
		paths[f.OldPath], paths[f.Path] = true, true
	}
	return paths, err
}

func (r *round) followKnown(ctx context.Context, edits map[string]*diff.File) error {
	var earlier []*finding.Finding
	var paths []string
	for _, f := range r.job.Session.Findings {
		if f.Source == finding.Model {
			earlier, paths = append(earlier, f), append(paths, f.File)
		}
	}
	if err := r.source.Fetch(ctx, paths); err != nil {
		return err
	}
	for _, f := range earlier {
		r.known = append(r.known, r.placer.follow(f, edits))
	}
	return nil
}

// needsModel reports whether there is anything to ask.
func (r *round) needsModel() bool { return len(r.panel) > 0 && len(r.files)+len(r.asked) > 0 }
