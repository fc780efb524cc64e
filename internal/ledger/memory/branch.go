package memory

import (
	"os"
	"slices"

	"gainsay/internal/finding"
)

// branchKey leads to those reviews of a branch that say anything of a finding.
func branchKey(branch string) string { return checksum([]byte("branch\x00" + branch)) }

// maxPerBranch is how many of the newest of them are searched.
const maxPerBranch = 200

// Left is a blocker, with the last review that had it open.
type Left struct {
	finding.Finding
	Review *Review
}

// LeftOn returns the blockers that the reviews of a branch have left open. The newest word on each counts.
func (m Memory) LeftOn(branch string) (left []Left) {
	dealtWith := map[string]bool{}
	shard, _ := os.ReadFile(m.shardOf(branchKey(branch))) // most are not there at first
	ids := idsUnder(shard, branchKey(branch))
	for _, id := range ids[:min(len(ids), maxPerBranch)] {
		review := m.Read(id)
		if review == nil {
			continue
		}
		for _, f := range review.Blocking {
			if !dealtWith[f.Fingerprint] {
				left = append(left, Left{f, review})
			}
		}
		for _, f := range slices.Concat(review.Blocking, review.Open) {
			dealtWith[f.Fingerprint] = true
		}
		for _, fingerprint := range review.Settled {
			dealtWith[fingerprint] = true
		}
	}
	return left
}
