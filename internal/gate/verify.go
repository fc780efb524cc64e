package gate

import "gainsay/internal/finding"

// VerifierRuling is a verifier's word on one issue.
type VerifierRuling struct {
	ID      string
	Verdict finding.Verification
	Reason  string
}

// Verify applies a verifier's checks to the last round. A refuted issue
// becomes an open question, unless it is critical or high.
func (s *Session) Verify(by string, checks []VerifierRuling, usage Usage) {
	if s.Gate != nil || len(s.Rounds) == 0 {
		return
	}
	for _, c := range checks {
		old := s.Finding(c.ID)
		if old == nil || old.Verification != finding.Unverified {
			continue
		}
		f := *old
		f.Verification, f.VerifierReason = c.Verdict, c.Reason
		switch {
		case c.Verdict != finding.Refuted:
		case f.Severity.Grave():
			f.Verification = finding.Disputed
		default:
			f.Section, f.Doubt = finding.Question, "refuted by "+by
		}
		s.describe(f)
	}
	outcome := s.Rounds[len(s.Rounds)-1].Outcome
	if outcome == Fix {
		outcome = s.Outcome(false)
	}
	s.emit(Event{Verified: &Verified{By: by, Usage: usage, Outcome: outcome}})
}
