package memory

import (
	"slices"

	"gainsay/internal/finding"
)

// blockedKey leads to the reviews of a branch that left a blocker: those that covered a path, or with none, all.
func blockedKey(branch, path string) string {
	return checksum([]byte("blocked\x00" + branch + "\x00" + path))
}

// findingKey leads to the reviews of a branch that left a finding blocking, or settled it.
func findingKey(branch, fingerprint string) string {
	return checksum([]byte("finding\x00" + branch + "\x00" + fingerprint))
}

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
	return append(keys, blockedKey(r.Branch, ""))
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

// LeftOn returns the blockers that the reviews of a branch have left open, under any of its names. The
// newest word on each counts. If paths are given, only the reviews that covered one of them are searched.
func (m Memory) LeftOn(names []string, paths ...string) (left []Left) {
	if len(paths) == 0 {
		paths = []string{""}
	}
	f := finder{Memory: m, shards: map[string][]byte{}, reviews: map[string]*Review{}}
	under := func(key func(branch, subject string) string, subjects ...string) (ids []string) {
		for _, name := range names {
			for _, subject := range subjects {
				ids = append(ids, f.ids(key(name, subject))...)
			}
		}
		return slices.Compact(slices.Sorted(slices.Values(ids)))
	}
	ids := under(blockedKey, paths...)
	for _, review := range f.read(ids[max(0, len(ids)-maxPerBranch):]) {
		if review == nil {
			continue
		}
		isLater := func(id string) bool { return id > review.ID && f.read([]string{id})[0] != nil }
		for _, blocker := range review.Blocking {
			if !slices.ContainsFunc(under(findingKey, blocker.Fingerprint), isLater) {
				left = append(left, Left{blocker, review})
			}
		}
	}
	return left
}
