package memory

import (
	"slices"

	"gainsay/internal/finding"
)

// blockedKey leads to the reviews of a branch that left a blocker: those that covered a path, or with none, all.
func blockedKey(branch, path string) string { return keyOf("blocked", branch, path) }

// findingKey leads to the reviews of a branch that left a finding blocking, or settled it.
func findingKey(branch, fingerprint string) string { return keyOf("finding", branch, fingerprint) }

// sessionKey leads to the reviews of a session that left a blocker.
func sessionKey(id string) string { return keyOf("session", id) }

// branchKeys returns the keys under which LeftOn looks for r.
func (r Review) branchKeys() (keys []string) {
	if r.Branch == "" {
		return nil
	}
	for _, fingerprint := range r.Settled {
		keys = append(keys, findingKey(r.Branch, fingerprint))
	}
	if len(r.Blocking) == 0 {
		return keys
	}
	for _, f := range r.Blocking {
		keys = append(keys, findingKey(r.Branch, f.Fingerprint))
	}
	for _, edit := range r.Edits {
		keys = append(keys, blockedKey(r.Branch, edit.To.Path))
	}
	return append(keys, blockedKey(r.Branch, ""), sessionKey(r.Session))
}

// maxPerBranch is how many of the newest reviews with blockers are searched.
const maxPerBranch = 200

// Left is a blocker, with the last review that had it open.
type Left struct {
	finding.Finding
	Review *Review
}

// Edits returns the review's edit of the blocker's file, or all its edits if the blocker has no file.
func (f Left) Edits() []Edit {
	return slices.DeleteFunc(slices.Clone(f.Review.Edits), func(e Edit) bool { return f.File != "" && e.To.Path != f.File })
}

// DismissedBy reports whether d closes the blocker. An older decision on other code had lapsed when that was raised.
func (f Left) DismissedBy(d Decision) bool {
	return !d.Revoked && d.Fingerprint == f.Fingerprint && (d.CodeID == f.CodeID || d.Time.After(f.Review.Time))
}

// LeftQuery asks for the blockers that the reviews of a branch have left open.
type LeftQuery struct {
	// Names are all that the branch has had.
	Names []string
	// Paths, if there are any, limit the search to the reviews that covered one of them.
	Paths []string
	// Session, if it is set, is one whose reviews need not be read. Known holds the fingerprints to leave out.
	Session string
	Known   map[string]bool
}

// LeftOn answers a LeftQuery. The newest word on each blocker counts.
func (m Memory) LeftOn(q LeftQuery) (left []Left) {
	if len(q.Paths) == 0 {
		q.Paths = []string{""}
	}
	f := m.newFinder()
	under := func(key func(branch, subject string) string, subjects ...string) (ids []string) {
		for _, name := range q.Names {
			for _, subject := range subjects {
				ids = append(ids, f.ids(key(name, subject))...)
			}
		}
		return slices.Compact(slices.Sorted(slices.Values(ids)))
	}
	var own []string
	if q.Session != "" {
		own = f.ids(sessionKey(q.Session))
	}
	ids := slices.DeleteFunc(under(blockedKey, q.Paths...), func(id string) bool { return slices.Contains(own, id) })
	for _, review := range f.read(ids[max(0, len(ids)-maxPerBranch):]...) {
		if review == nil {
			continue
		}
		isLater := func(id string) bool { return id > review.ID && f.read(id)[0] != nil }
		for _, blocker := range review.Blocking {
			if !q.Known[blocker.Fingerprint] && !slices.ContainsFunc(under(findingKey, blocker.Fingerprint), isLater) {
				left = append(left, Left{blocker, review})
			}
		}
	}
	return left
}
