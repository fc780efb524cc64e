package review

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gainsay/internal/code/change"
	"gainsay/internal/code/diff"
	"gainsay/internal/finding"
	"gainsay/internal/gate"
	"gainsay/internal/text"
)

// noteOutOfSight notes the blockers that this round cannot judge, because their file has left the review
// without being mended: a new pattern or --path leaves it out, or the base has taken it in.
func (r *round) noteOutOfSight(ctx context.Context) error {
	hidden := r.situation.outOfSight
	var ids []string
	for _, f := range r.job.Session.Blockers() {
		if hidden[f.ID] {
			continue
		}
		if r.checkWasDropped(f) {
			hidden[f.ID] = true
			r.job.Notify(f.ID + " stands, because its check no longer runs. Bring the check back, or have a person waive it.")
		}
		// A model can rule on any file that it may be shown. The rules see only the change.
		wasReviewed := slices.ContainsFunc(r.job.Session.Rounds, func(round gate.Round) bool {
			return slices.Contains(round.Paths, f.File)
		})
		_, editIsUnread := r.change.Outside[f.File]
		withheld := (f.Source == finding.Model && f.CodeID != "" || wasReviewed) && (editIsUnread || !r.source.Allows(f.File))
		unscanned := f.Source == finding.Rules && r.change.File(f.File) == nil
		if !withheld && !unscanned {
			continue
		}
		now, err := r.change.Tree.Lookup(ctx, []string{f.File})
		if err != nil {
			return err
		}
		hidden[f.ID] = len(now) > 0 && (withheld || r.isAsInLastRound(ctx, now[0]))
		if hidden[f.ID] && withheld {
			ids = append(ids, f.ID)
		}
	}
	if len(ids) > 0 {
		r.job.Notify("No reviewer can rule on " + gate.List(ids) + ", whose code is now left out. " +
			"Bring the file back into the review, or have a person waive the finding.")
	}
	return r.noteMovedOutOfSight(ctx)
}

// noteMovedOutOfSight notes the blockers whose quoted code has gone to a file that no reviewer reads.
func (r *round) noteMovedOutOfSight(ctx context.Context) error {
	if !slices.Contains([]string{gate.ScopeWorktree, gate.ScopeBase, gate.ScopeAll}, r.job.Scope.Kind) {
		return nil // the working tree is not what is reviewed
	}
	for _, f := range r.job.Session.Blockers() {
		if f.Quote == "" || r.situation.outOfSight[f.ID] {
			continue
		}
		paths, err := r.hidingPlaces(ctx, f)
		if err != nil {
			return err
		}
		if i := slices.IndexFunc(paths, func(path string) bool { return r.holds(path, f.Quote) }); i >= 0 {
			r.situation.outOfSight[f.ID] = true
			r.job.Notify(f.ID + " stands, because its code is now in " + text.Path(paths[i]) +
				", which is left out. Bring it back, or have a person waive the finding.")
		}
	}
	return nil
}

// distinctQuote is the length from which a quote is unlikely to be in another file by chance.
const distinctQuote = 20

// hidingPlaces returns the unread files to which the code of f may have been moved, with its file or alone.
func (r *round) hidingPlaces(ctx context.Context, f *finding.Finding) (paths []string, err error) {
	now, err := r.change.Tree.Lookup(ctx, []string{f.File})
	fileIsGone := len(now) == 0
	if err != nil || !fileIsGone && (len(f.Quote) < distinctQuote || r.holds(f.File, f.Quote)) {
		return nil, err
	}
	var byChance map[string]bool // a short quote may be in any file that was already there
	if len(f.Quote) < distinctQuote {
		if byChance, err = r.skippedInBase(ctx); err != nil {
			return nil, err
		}
	}
	for _, skipped := range r.change.Skipped {
		if change.IsSharedWaiver(skipped.File) { // it only quotes code
			continue
		}
		_, isByproduct := change.Byproduct(skipped.File)
		mayBeStaleCopy := isByproduct || change.MachineMade(skipped)
		if fileIsGone && !byChance[skipped.File] || !mayBeStaleCopy {
			paths = append(paths, skipped.File)
		}
	}
	if !fileIsGone {
		return paths, nil
	}
	ignored, err := r.job.Store.Output(ctx, "ls-files", "-z", "--others", "--ignored", "--exclude-standard")
	for name := range strings.SplitSeq(ignored, "\x00") {
		if name == f.File || filepath.Base(name) == filepath.Base(f.File) && r.job.Filter.Allows(name) {
			paths = append(paths, name)
		}
	}
	return paths, err
}

// skippedInBase returns the skipped paths that the base already has.
func (r *round) skippedInBase(ctx context.Context) (map[string]bool, error) {
	var paths []string
	for _, skipped := range r.change.Skipped {
		paths = append(paths, skipped.File)
	}
	files, err := r.job.Store.Tree(r.change.Base).Lookup(ctx, paths)
	old := map[string]bool{}
	for _, file := range files {
		old[file.Path] = true
	}
	return old, err
}

// holds reports whether a file of the working tree has a quote in it, however that is spaced.
func (r *round) holds(path, quote string) bool {
	name := filepath.Join(r.job.Store.Root, path)
	if info, err := os.Lstat(name); err != nil || !info.Mode().IsRegular() || info.Size() > change.MaxFileBytes {
		return false
	}
	data, _ := os.ReadFile(name) // the verdict names a file that cannot be read
	squeeze := func(s string) string { return strings.Join(strings.Fields(s), " ") }
	return strings.Contains(squeeze(string(data)), squeeze(quote))
}

func (r *round) isAsInLastRound(ctx context.Context, file diff.Blob) bool {
	rounds := r.job.Session.Rounds
	if len(rounds) == 0 {
		return false
	}
	then, _ := r.job.Store.Tree(rounds[len(rounds)-1].Tree).Lookup(ctx, []string{file.Path}) // it may be lost to `git gc`
	return len(then) > 0 && then[0].ID == file.ID
}

// undone returns the ids of the models' findings that went with a change which is now empty. Each
// has lost its quoted code, or else every file is back as it was in the base that it was found on.
func (r *round) undone() map[string]bool {
	ids := map[string]bool{}
	if !r.change.Empty() {
		return ids
	}
	onOtherBase := func(round gate.Round) bool { return round.Base != r.change.Base }
	allIsBack := r.change.Untouched() && !slices.ContainsFunc(r.job.Session.Rounds, onOtherBase)
	for _, f := range r.known {
		ids[f.ID] = !r.situation.outOfSight[f.ID] && (allIsBack || f.LostItsQuote())
	}
	return ids
}
