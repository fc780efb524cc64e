package memory

import (
	"cmp"
	"maps"
	"slices"

	"gainsay/internal/finding"
)

// Query asks what is known of a change.
type Query struct {
	Terms Terms
	// Edits are those of the whole change. Wanted holds the paths of those that would have to be sent.
	Edits  []Edit
	Wanted map[string]bool
	// AllOrNothing holds the paths for which a review of an earlier version is of no use.
	AllOrNothing map[string]bool
	// Now returns the version of each of paths in the snapshot.
	Now func(paths []string) map[string]Version
	// Stored returns those of the blobs with these ids that can still be read.
	Stored func(ids []string) map[string]bool
}

// Recalled is what earlier reviews say of a change.
type Recalled struct {
	// Covered holds the paths whose whole edit has been reviewed.
	Covered map[string]bool
	// Seen holds the versions from which a file's edit is still to be reviewed. Some are of files outside the
	// change: an edit that was reviewed along with it, and is no longer there, may be one that it relies on.
	Seen []Version
	// Reviews are those that were used, newest first.
	Reviews  []*Review
	Findings []Remembered
}

// Remembered is an open finding of an earlier review.
type Remembered struct {
	finding.Finding
	// Current is true if that review was of this very change, so that asking again could tell nothing new.
	Current bool
	// Review is the index of that review, and Session the id of its session.
	Review  int
	Session string
}

// step is one edit of one review.
type step struct {
	Edit
	review *Review
}

// recall is the work of one Query.
type recall struct {
	Query
	finder finder
	edits  map[string]Edit
	// byKey holds editsByKey of each review that has been met.
	byKey map[*Review]map[string]Edit
	// unfit holds the reviews that may not be used.
	unfit map[*Review]bool
	// lacking holds, for each review that has been checked, its edits that the snapshot does not have.
	lacking map[*Review][]Edit
}

// Recall returns what the reviews that meet the query's terms cover of its change.
func (m Memory) Recall(q Query) Recalled {
	r := recall{
		Query:   q,
		finder:  m.newFinder(),
		edits:   map[string]Edit{},
		byKey:   map[*Review]map[string]Edit{},
		unfit:   map[*Review]bool{},
		lacking: map[*Review][]Edit{},
	}
	for _, edit := range q.Edits {
		r.edits[edit.To.Path] = edit
	}
	for {
		found, used := r.cover()
		if r.allFit(used) {
			return r.complete(found, used)
		}
	}
}

// cover finds, for each wanted edit, the steps that lead to its end, or else to the newest version on the way.
func (r *recall) cover() (found Recalled, used []step) {
	found.Covered = map[string]bool{}
	partial := map[string][]step{}
	var ends []string
	for _, edit := range r.Edits {
		if !r.Wanted[edit.To.Path] {
			continue
		}
		reachable := r.reachable(edit.From)
		if way := slices.Concat(leadingTo(edit.To, edit.From, reachable), r.stepsUnder(keyOf(edit.Patch))); len(way) > 0 {
			found.Covered[edit.To.Path] = true
			used = append(used, way...)
			continue
		}
		if r.AllOrNothing[edit.To.Path] {
			continue
		}
		partial[edit.To.Path] = reachable
		for _, s := range reachable {
			ends = append(ends, s.To.ID)
		}
	}
	if len(ends) == 0 {
		return found, used
	}
	stored := r.Stored(ends)
	for _, path := range slices.Sorted(maps.Keys(partial)) {
		edit := r.edits[path]
		ends := slices.DeleteFunc(slices.Clone(partial[path]), func(s step) bool {
			return s.To.Path != path || !stored[s.To.ID] || s.To == edit.From
		})
		if len(ends) > 0 {
			newest := slices.MaxFunc(ends, func(a, b step) int { return cmp.Compare(a.review.ID, b.review.ID) })
			found.Seen = append(found.Seen, newest.To)
			used = append(used, leadingTo(newest.To, edit.From, partial[path])...)
		}
	}
	return found, used
}

// maxSteps bounds the search through one file's history.
const maxSteps = 500

// reachable returns the reviewed edits that can be made one after another, starting from a version.
func (r *recall) reachable(start Version) (steps []step) {
	met := map[Version]bool{start: true}
	for queue := []Version{start}; len(queue) > 0 && len(steps) < maxSteps; queue = queue[1:] {
		for _, s := range r.stepsUnder(versionKey(queue[0])) {
			steps = append(steps, s)
			if !met[s.To] {
				met[s.To] = true
				queue = append(queue, s.To)
			}
		}
	}
	return steps
}

// leadingTo returns those of steps that lie on a way from start to end. They are all used,
// so that a finding on one way is not lost because there is another.
func leadingTo(end, start Version, steps []step) (way []step) {
	met := map[Version]bool{end: true, start: true}
	for queue := []Version{end}; len(queue) > 0; queue = queue[1:] {
		for _, s := range steps {
			if s.To != queue[0] || s.From == end {
				continue
			}
			way = append(way, s)
			if !met[s.From] {
				met[s.From] = true
				queue = append(queue, s.From)
			}
		}
	}
	return way
}

// maxPerKey is how many of the newest reviews are considered for one key. Reading them is most of what a
// full memory costs. A review carries the open findings of the earlier ones that it used.
const maxPerKey = 32

// stepsUnder returns the edits that a key leads to, in the reviews that may be used, newest first.
func (r *recall) stepsUnder(key string) (steps []step) {
	ids := r.finder.ids(key)
	for _, review := range r.finder.read(ids[:min(len(ids), maxPerKey)]...) {
		if review == nil { // it is damaged, and may have found what the older ones missed
			break
		}
		if r.unfit[review] || !review.Terms.Meets(r.Terms) {
			continue
		}
		if r.byKey[review] == nil {
			r.byKey[review] = review.editsByKey()
		}
		if edit, ok := r.byKey[review][key]; ok {
			steps = append(steps, step{edit, review})
		}
	}
	return steps
}

// allFit marks the used reviews that are unfit, and reports whether none was. A review is
// unfit if what it saw beside this change cannot be shown, or would cost more to send than it saves.
func (r *recall) allFit(used []step) bool {
	saved := map[*Review]int{}
	for _, s := range used {
		saved[s.review] += s.Lines + 1
	}
	fit := true
	for review := range saved {
		cost := 0
		var ids []string
		for _, edit := range r.lacks(review) {
			cost += edit.Lines + 1
			if edit.To.ID != "" {
				ids = append(ids, edit.To.ID)
			}
		}
		if cost > saved[review] || !r.canRead(ids) {
			r.unfit[review] = true
			fit = false
		}
	}
	return fit
}

func (r *recall) canRead(ids []string) bool {
	if len(ids) == 0 {
		return true
	}
	stored := r.Stored(ids)
	return !slices.ContainsFunc(ids, func(id string) bool { return !stored[id] })
}

// lacks returns the edits of a review that lie outside this change and have not been made,
// unless their undoing was reviewed too.
func (r *recall) lacks(review *Review) []Edit {
	if edits, checked := r.lacking[review]; checked {
		return edits
	}
	var outside []Edit
	var paths []string
	for _, edit := range review.Edits {
		if _, inChange := r.edits[edit.To.Path]; !inChange {
			outside = append(outside, edit)
			paths = append(paths, edit.From.Path)
		}
	}
	now := r.Now(paths)
	r.lacking[review] = slices.DeleteFunc(outside, func(edit Edit) bool {
		undoes := func(s step) bool { return s.To == edit.From }
		return now[edit.From.Path] != edit.From || slices.ContainsFunc(r.reachable(edit.To), undoes)
	})
	return r.lacking[review]
}

// complete adds the reviews behind the used steps to found, with what they lack and what they left open.
func (r *recall) complete(found Recalled, used []step) Recalled {
	paths := map[*Review]map[string]bool{}
	for _, s := range used {
		if paths[s.review] == nil {
			paths[s.review] = map[string]bool{}
		}
		paths[s.review][s.To.Path] = true
	}
	found.Reviews = slices.SortedFunc(maps.Keys(paths), func(a, b *Review) int { return cmp.Compare(b.ID, a.ID) })
	// The newest word on a finding counts, and so does the newest version of a file.
	dealtWith, seen := map[string]bool{}, map[string]bool{}
	for i, review := range found.Reviews {
		for _, edit := range r.lacks(review) {
			if !seen[edit.To.Path] {
				seen[edit.To.Path] = true
				found.Seen = append(found.Seen, edit.To)
			}
		}
		current := r.isCurrent(review)
		for _, f := range findingsOn(review, paths[review]) {
			if !dealtWith[f.Fingerprint] {
				dealtWith[f.Fingerprint] = true
				found.Findings = append(found.Findings, Remembered{f, current, i, review.Session})
			}
		}
		if r.isAllHere(review, paths[review]) { // or else the fix may lie in what is missing
			for _, fingerprint := range review.Settled {
				dealtWith[fingerprint] = true
			}
		}
	}
	return found
}

// findingsOn returns a review's open findings, less those in its files that were not used.
func findingsOn(review *Review, used map[string]bool) []finding.Finding {
	edited := map[string]bool{}
	for _, edit := range review.Edits {
		edited[edit.To.Path] = true
	}
	return slices.DeleteFunc(slices.Clone(review.Open), func(f finding.Finding) bool { return edited[f.File] && !used[f.File] })
}

// isCurrent reports whether a review was of exactly this change.
func (r *recall) isCurrent(review *Review) bool {
	differs := func(edit Edit) bool { return !edit.same(r.edits[edit.To.Path]) }
	return len(review.Edits) == len(r.Edits) && !slices.ContainsFunc(review.Edits, differs)
}

// isAllHere reports whether every edit of a review has been made in this snapshot. used holds the paths that it covers.
func (r *recall) isAllHere(review *Review, used map[string]bool) bool {
	wentAnotherWay := func(edit Edit) bool {
		now, inChange := r.edits[edit.To.Path]
		return inChange && !used[edit.To.Path] && !edit.same(now) && edit.To != now.From
	}
	return len(r.lacks(review)) == 0 && !slices.ContainsFunc(review.Edits, wentAnotherWay)
}
