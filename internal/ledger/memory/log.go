package memory

import (
	"path"
	"slices"
	"strings"
	"time"

	"gainsay/internal/gate"
	"gainsay/internal/proc/pool"
)

// Entry is what the log says of a review.
type Entry struct {
	Time    time.Time `json:"time"`
	Session string    `json:"session"`
	Round   int       `json:"round"`
	// Branch is empty for a detached HEAD. Commit is the one that was reviewed, or that the work was on top of.
	Branch string `json:"branch"`
	Commit string `json:"commit"`
	Title  string `json:"title"`

	Outcome   gate.Outcome    `json:"outcome"`
	Reviewers []gate.Reviewer `json:"reviewers"`
	Usage     gate.Usage      `json:"usage"`
	// Findings counts the unclosed issues from all sources, and Blockers those of them that block.
	Findings int `json:"findings"`
	Blockers int `json:"blockers"`
}

// Filter picks reviews. A field that is not set picks all.
type Filter struct {
	Branch string
	// Path is a file, a folder or a glob, from the root of the repository.
	Path string
	// Since is the first moment that counts, and Until the first that does not.
	Since, Until time.Time
}

func (f Filter) picks(r *Review) bool {
	isInPath := func(e Edit) bool { return f.holds(e.From.Path) || f.holds(e.To.Path) }
	return (f.Branch == "" || f.Branch == r.Branch) &&
		(f.Path == "" || slices.ContainsFunc(r.Edits, isInPath)) &&
		!r.Time.Before(f.Since) &&
		(f.Until.IsZero() || r.Time.Before(f.Until))
}

func (f Filter) holds(file string) bool {
	matches, _ := path.Match(f.Path, file) // a name that is no glob may still be a file's
	return matches || f.Path == "." || strings.HasPrefix(file+"/", f.Path+"/")
}

// Log returns the reviews that a filter picks, newest first.
func (m Memory) Log(filter Filter) []Entry {
	ids := m.IDs()
	entries := make([]Entry, len(ids))
	pool.Each(len(ids), func(i int) {
		if r := m.Read(ids[i]); r != nil && filter.picks(r) {
			entries[i] = r.Entry
		}
	})
	return slices.DeleteFunc(entries, func(e Entry) bool { return e.Time.IsZero() })
}

// Totals sums up entries.
type Totals struct {
	Reviews int `json:"reviews"`
	// Findings and Blockers are those after the last round of each session, so that no round counts them again.
	Findings int `json:"findings"`
	Blockers int `json:"blockers"`
	gate.Usage
}

// Sum returns the totals of entries, which are newest first.
func Sum(entries []Entry) Totals {
	totals := Totals{Reviews: len(entries)}
	counted := map[string]bool{}
	for _, e := range entries {
		totals.Add(e.Usage)
		if !counted[e.Session] {
			counted[e.Session] = true
			totals.Findings += e.Findings
			totals.Blockers += e.Blockers
		}
	}
	return totals
}
