package gate

import (
	"slices"

	"gainsay/internal/finding"
)

// Voucher is a reviewer that has read all of a change.
type Voucher struct {
	// ID digests the reviewer's name, model, and command or address.
	ID     string `json:"id"`
	Effort string `json:"effort,omitempty"`
}

// efforts are in rising order.
var efforts = []string{"none", "minimal", "low", "medium", "high", "xhigh", "max"}

// MatchedBy reports whether other is the same reviewer, at no less effort.
func (v Voucher) MatchedBy(other Voucher) bool {
	rank := slices.Index(efforts, v.Effort)
	return v.ID == other.ID && (v.Effort == other.Effort || rank >= 0 && slices.Index(efforts, other.Effort) > rank)
}

// Reuse counts what a round took from the repository's memory.
type Reuse struct {
	Reviews int `json:"reviews"`
	// Files were not sent at all, and Partly only as far as they have changed since.
	Files  int `json:"files"`
	Partly int `json:"partly"`
}

// Recalled is an open finding of a review outside the session. It has an ID if it repeats one of the session's.
type Recalled struct {
	finding.Finding
	// Content is the session's own if that review was of this very change, and otherwise empty.
	Content string
	// Dismissal is set if a person has dismissed it.
	Dismissal *Dismissal
}

// Recall takes in the findings that come along with the reviews which the next round reuses.
func (s *Session) Recall(findings []Recalled) {
	for _, in := range findings {
		known := s.byID[in.ID]
		r := s.recorder(Round{Number: s.RoundNumber() + 1, Stamp: Stamp{Content: in.Content}})
		fixedSince := known.Mended() && in.Content == ""
		switch {
		case in.Dismissal != nil && known == nil:
			r.dismiss(r.report(in.Finding), *in.Dismissal)
		case in.Dismissal != nil:
			r.dismiss(known, *in.Dismissal)
		case known != nil && known.Blocking, fixedSince: // the session knows better
		case s.Gate != nil:
			r.report(unverified(in.Finding))
		default:
			r.report(in.Finding)
		}
	}
}

// unverified undoes a verifier's word, which does not count under a gate.
func unverified(f finding.Finding) finding.Finding {
	if f.Verification == finding.Refuted {
		f.Section = finding.Issue
		f.Doubt = ""
	}
	f.Verification = ""
	f.VerifierReason = ""
	return f
}
