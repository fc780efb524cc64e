package gate

import (
	"slices"

	"gainsay/internal/finding"
)

// By reports whether a reviewer gave the round, or failed and had a fallback stand in.
func (r *Round) By(reviewer string) bool {
	return slices.ContainsFunc(r.Reviewers, func(by Reviewer) bool { return by.Name == reviewer || by.FallbackFor == reviewer })
}

// Reconsider puts back before these reviewers each blocker that one of them raised, and that was closed in a round
// without it. Otherwise its next pass would vouch for the ruling of whichever reviewer the builder had turned to.
func (s *Session) Reconsider(reviewers []string) {
	if s.Gate != nil { // the gate's reviewer takes part in every round
		return
	}
	for _, f := range s.Findings {
		isOverruled := func(reviewer string) bool { return s.closedWithout(f, reviewer) }
		if slices.ContainsFunc(reviewers, isOverruled) {
			s.reclaim(f, f.Resolution, "gainsay", string(f.ResolutionNote)+" (open to a ruling again: another reviewer closed it)")
		}
	}
}

// closedWithout reports whether f is a blocker that the reviewer raised, and that only other models ruled resolved.
func (s *Session) closedWithout(f *finding.Finding, reviewer string) bool {
	if !f.IsClosed() || f.Source != finding.Model || !s.Weighty(f) || !slices.Contains(f.Reviewers, reviewer) {
		return false
	}
	last := f.Last()
	isRuling := last.Action == finding.Cleared && last.By != "gainsay"
	return isRuling && !slices.ContainsFunc(s.Rounds, func(r Round) bool { return r.Number == last.Round && r.By(reviewer) })
}
