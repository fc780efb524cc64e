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

// noteOutOfSight notes the blockers that this round cannot judge, because their code has left the review
// without being mended: a new pattern or --path leaves it out, the base has taken it in, or it has been moved.
func (r *round) noteOutOfSight(ctx context.Context) error {
	r.outOfSight = map[string]bool{}
	var withheld []string
	for _, f := range r.job.Session.Blockers() {
		if f.Source == finding.Check { // it has no code, and quotes only the check's output
			if r.checkWasDropped(f) {
				r.outOfSight[f.ID] = true
				r.job.Notify(f.ID + " stands, because its check no longer runs. Bring the check back, or have a person waive it.")
			}
			continue
		}
		now, err := r.change.Tree.Lookup(ctx, []string{f.File})
		switch isThere := len(now) > 0; {
		case err != nil:
		case isThere && r.isWithheld(f):
			r.outOfSight[f.ID] = true
			withheld = append(withheld, f.ID)
		case isThere && f.Source == finding.Rules && !r.inChange(f.File) && r.isAsInLastRound(ctx, now[0]):
			r.outOfSight[f.ID] = true // the rules see only the change
		default:
			err = r.noteIfMoved(ctx, f, !isThere)
		}
		if err != nil {
			return err
		}
	}
	if len(withheld) > 0 {
		r.job.Notify("No reviewer can rule on " + gate.List(withheld) + ", whose code is now left out. " +
			"Bring the file back into the review, or have a person waive the finding.")
	}
	return nil
}

// isWithheld reports whether the file of f, which a reviewer has been shown, may no longer be.
func (r *round) isWithheld(f *finding.Finding) bool {
	covers := func(round gate.Round) bool { return slices.Contains(round.Paths, f.File) }
	wasShown := f.Source == finding.Model && f.CodeID != "" || slices.ContainsFunc(r.job.Session.Rounds, covers)
	_, editIsUnread := r.change.Outside[f.File]
	return wasShown && (editIsUnread || !r.source.Allows(f.File))
}

// noteIfMoved notes a blocker whose quoted code has gone to a file that no reviewer reads.
func (r *round) noteIfMoved(ctx context.Context, f *finding.Finding, fileIsGone bool) error {
	isOfWorkingTree := slices.Contains([]string{gate.ScopeWorktree, gate.ScopeBase, gate.ScopeAll}, r.job.Scope.Kind)
	if !isOfWorkingTree || f.Quote == "" {
		return nil
	}
	paths, err := r.hidingPlaces(ctx, f, fileIsGone)
	if i := slices.IndexFunc(paths, func(path string) bool { return r.holds(path, f.Quote) }); i >= 0 {
		r.outOfSight[f.ID] = true
		r.job.Notify(f.ID + " stands, because its code is now in " + text.Path(paths[i]) +
			", which is left out. Bring it back, or have a person waive the finding.")
	}
	return err
}

// distinctQuote is the length from which a quote is unlikely to be in another file by chance.
const distinctQuote = 20

// hidingPlaces returns the unread files to which the code of f may have been moved, with its file or alone.
func (r *round) hidingPlaces(ctx context.Context, f *finding.Finding, fileIsGone bool) (paths []string, err error) {
	isShort := len(f.Quote) < distinctQuote
	if !fileIsGone && (isShort || r.holds(f.File, f.Quote)) {
		return nil, nil
	}
	var mayBeStaleCopies []string
	for _, skipped := range r.change.Skipped {
		switch _, isByproduct := change.Byproduct(skipped.File); {
		case change.IsSharedWaiver(skipped.File): // it only quotes code
		case isByproduct || change.MachineMade(skipped):
			mayBeStaleCopies = append(mayBeStaleCopies, skipped.File)
		default:
			paths = append(paths, skipped.File)
		}
	}
	if !fileIsGone {
		return paths, nil
	}
	byChance := map[string]bool{}
	if isShort { // it may be in any file that was already there
		old, err := r.job.Store.Tree(r.change.Base).Lookup(ctx, mayBeStaleCopies)
		if err != nil {
			return nil, err
		}
		for _, file := range old {
			byChance[file.Path] = true
		}
	}
	paths = append(paths, slices.DeleteFunc(mayBeStaleCopies, func(path string) bool { return byChance[path] })...)
	ignored, err := r.job.Store.Output(ctx, "ls-files", "-z", "--others", "--ignored", "--exclude-standard")
	for name := range strings.SplitSeq(ignored, "\x00") {
		if name == f.File || filepath.Base(name) == filepath.Base(f.File) && r.job.Filter.Allows(name) {
			paths = append(paths, name)
		}
	}
	return paths, err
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

// wentWithChange returns the ids of the models' findings in a change which is now empty, if each
// has lost its quoted code, or else every file is back as it was in the base that it was found on.
func (r *round) wentWithChange() map[string]bool {
	ids := map[string]bool{}
	if !r.change.Empty() {
		return ids
	}
	onOtherBase := func(round gate.Round) bool { return round.Base != r.change.Base }
	allIsBack := r.change.Untouched() && !slices.ContainsFunc(r.job.Session.Rounds, onOtherBase)
	for _, f := range r.known {
		ids[f.ID] = !r.outOfSight[f.ID] && (allIsBack || f.LostItsQuote())
	}
	return ids
}
