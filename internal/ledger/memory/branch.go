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

// LeftOn returns the blockers that the reviews of a branch have left open. The newest word on each counts.
// If paths are given, only the reviews that covered one of them are searched.
func (m Memory) LeftOn(branch string, paths ...string) (left []Left) {
	if len(paths) == 0 {
		paths = []string{""}
	}
	f := finder{Memory: m, shards: map[string][]byte{}, reviews: map[string]*Review{}}
	var ids []string
	for _, path := range paths {
		ids = append(ids, f.ids(blockedKey(branch, path))...)
	}
	ids = slices.Compact(slices.Sorted(slices.Values(ids)))
	for _, review := range f.read(ids[max(0, len(ids)-maxPerBranch):]) {
		for _, blocker := range review.Blocking {
			isLater := func(id string) bool { return id > review.ID }
			if !slices.ContainsFunc(f.ids(findingKey(branch, blocker.Fingerprint)), isLater) {
				left = append(left, Left{blocker, review})
			}
		}
	}
	return left
}
