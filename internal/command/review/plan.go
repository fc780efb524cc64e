package review

import (
	"slices"

	"gainsay/internal/code/change"
	"gainsay/internal/code/diff"
	"gainsay/internal/finding"
	"gainsay/internal/finding/match"
	"gainsay/internal/gate"
)

// situation is all that decides what a round sends.
type situation struct {
	change *change.Change
	// key names the reviewers, the mode and the focus of this round.
	key      string
	full     bool
	hasModel bool

	// baseline is the last complete round, or nil. failed are the incomplete ones after it.
	baseline *gate.Round
	failed   []gate.Round
	// delta is what changed after the baseline. It is nil if that is not known.
	delta *change.Change
	// rebased holds the paths whose base has moved since the baseline.
	rebased  map[string]bool
	findings []*finding.Finding
	// outOfSight holds the ids of the findings whose code no reviewer would be shown.
	outOfSight map[string]bool
	// undone holds the ids of the findings that went with a change which is now empty.
	undone   map[string]bool
	recalled recalled
}

// plan is what a round sends.
type plan struct {
	// later is true if the round builds on the baseline.
	later bool
	// whole are the files to send with their whole change, and edits those to send as their edit since the baseline.
	whole, edits []*diff.File
	reuse        gate.Reuse
	// asked maps the findings that need a ruling to the length of their history.
	asked map[string]int
	// paid names the pieces that incomplete rounds have reviewed, and credited their reviewers.
	paid     []string
	credited []gate.Reviewer
}

// isPartial reports whether earlier reviews cover what the round does not send.
func (p plan) isPartial() bool { return p.later || p.reuse.Reviews > 0 }

// leaveOut takes out of the plan what remembered reviews have covered, and adds what has changed since them.
func (p *plan) leaveOut(r recalled) {
	p.reuse = gate.Reuse{Reviews: len(r.Reviews), Files: len(r.Covered)}
	isCovered := func(f *diff.File) bool { return r.Covered[f.Path] }
	p.whole = slices.DeleteFunc(p.whole, isCovered)
	p.edits = slices.DeleteFunc(p.edits, isCovered)
	for _, edit := range r.edits {
		isSameFile := func(f *diff.File) bool { return f.Path == edit.Path }
		switch i := slices.IndexFunc(p.whole, isSameFile); {
		case slices.ContainsFunc(p.edits, isSameFile): // the session's own edit is sent
		case i < 0:
			p.edits = append(p.edits, edit)
		case standsFor(edit, p.whole[i]):
			p.whole = slices.Delete(p.whole, i, i+1)
			p.edits = append(p.edits, edit)
			p.reuse.Partly++
		}
	}
}

// standsFor reports whether an edit of a reviewed version is a whole and shorter account of what is new in a file.
func standsFor(edit, whole *diff.File) bool {
	return edit.Status == diff.Modified && !hidesOldLines(edit) && changedLines(edit) < changedLines(whole)
}

func changedLines(f *diff.File) int {
	added, removed := f.Stat()
	return added + removed
}

// makePlan works out what is new since the last complete round, and what needs a ruling. It does no I/O.
func makePlan(s situation) plan {
	p := plan{later: s.buildsOnBaseline(), asked: map[string]int{}}
	p.whole, p.edits = s.unseen()
	p.leaveOut(s.recalled)
	for _, round := range s.retried() {
		p.paid = append(p.paid, round.Done...)
		if len(round.Done) > 0 {
			p.credited = append(p.credited, round.Reviewers...)
		}
	}
	unruled := slices.DeleteFunc(slices.Clone(s.findings), func(f *finding.Finding) bool {
		return !gate.NeedsRuling(f) || s.upheldInRetry(f) || s.outOfSight[f.ID] || s.undone[f.ID]
	})
	sendsCode := len(p.whole)+len(p.edits) > 0
	nothingIsNew := p.isPartial() && !sendsCode && !slices.ContainsFunc(unruled, s.mayHaveChanged)
	if s.hasModel && !nothingIsNew {
		for _, f := range unruled {
			p.asked[f.ID] = len(f.History)
		}
	}
	return p
}

// buildsOnBaseline reports whether the last complete round asked the same of the same reviewers, about something.
func (s situation) buildsOnBaseline() bool {
	if s.delta == nil || s.full || s.baseline.Key != s.key {
		return false
	}
	return s.baseline.Files > 0 || len(s.change.Files) == 0
}

// retried returns the incomplete rounds that this one tries again.
func (s situation) retried() []gate.Round {
	return slices.DeleteFunc(slices.Clone(s.failed), func(round gate.Round) bool { return s.full || round.Key != s.key })
}

// upheldInRetry reports whether an incomplete round has already found f on this very content.
func (s situation) upheldInRetry(f *finding.Finding) bool {
	last := f.Last()
	if f.State != finding.Open || last.Content != s.change.Content {
		return false
	}
	return slices.ContainsFunc(s.retried(), func(round gate.Round) bool {
		return round.Content == s.change.Content && round.Number <= last.Round
	})
}

// mayHaveChanged reports whether a ruling on f could differ from the last, though no code is new.
func (s situation) mayHaveChanged(f *finding.Finding) bool {
	last := f.Last()
	onlyBaseHasMoved := s.baseline != nil && last.Round == s.baseline.Number && len(s.recalled.Reviews) == 0
	return f.State == finding.Claimed || last.Content != s.change.Content && !onlyBaseHasMoved
}

// moves returns, by old path, what changed after the earlier findings were last placed.
// That is the delta, unless an incomplete round has placed them on other content since.
func (s situation) moves() map[string]*diff.File {
	moves := map[string]*diff.File{}
	placedAnew := func(round gate.Round) bool { return round.Tree != "" && round.Tree != s.baseline.Tree }
	if s.delta == nil || slices.ContainsFunc(s.failed, placedAnew) {
		return moves
	}
	for _, f := range s.delta.Files {
		moves[match.Stored(f.OldPath)] = f
	}
	return moves
}

// unseen returns what the session has yet to review. A file of the change comes as its edit since the
// baseline if that round covered the rest of it, and otherwise whole. Every other edit since the
// baseline comes too, such as one that takes a file out of the change. What a pull brought in does not.
func (s situation) unseen() (whole, edits []*diff.File) {
	switch {
	case !s.buildsOnBaseline() || s.change.Empty():
		return slices.Clone(s.change.Files), nil
	case s.baseline.Content == s.change.Content:
		return nil, nil
	}
	covered := coveredBy(s.baseline)
	sentWhole := map[string]bool{}
	for _, f := range s.change.Files {
		if s.needsWhole(f, covered) {
			whole = append(whole, f)
			sentWhole[f.Path] = true
		}
	}
	for _, f := range s.delta.Files {
		broughtByPull := (s.rebased[f.Path] || s.rebased[f.OldPath]) && !covered(f.OldPath)
		if !sentWhole[f.Path] && !isSecret(s.change, f.Path) && !broughtByPull {
			edits = append(edits, f)
		}
	}
	return whole, edits
}

// needsWhole reports whether the edit since the baseline cannot stand for the change of f.
func (s situation) needsWhole(f *diff.File, covered func(string) bool) bool {
	pathThen := f.Path
	if edit := s.delta.File(f.Path); edit != nil {
		pathThen = edit.OldPath
		if hidesOldLines(edit) {
			return true
		}
	}
	// On a new base the same content is a different change: it may undo what a pull brought in.
	onNewBase := s.rebased[f.Path] || s.rebased[f.OldPath]
	editIsWithheld := isSecret(s.delta, f.Path) || isSecret(s.delta, f.OldPath)
	return !covered(pathThen) || onNewBase || editIsWithheld
}

// hidesOldLines reports whether an edit starts from a version that could not be shown, such as a binary one.
func hidesOldLines(edit *diff.File) bool {
	return edit.Status != diff.Added && len(edit.Old) == 0 && edit.Note != ""
}

func isSecret(ch *change.Change, path string) bool {
	return slices.ContainsFunc(ch.Secrets, func(b diff.Blob) bool { return b.Path == path })
}

// coveredBy returns a test of whether a round covered the file at a path.
func coveredBy(round *gate.Round) func(path string) bool {
	paths := map[string]bool{}
	for _, path := range round.Paths {
		paths[match.Stored(path)] = true
	}
	return func(path string) bool { return paths[match.Stored(path)] }
}
