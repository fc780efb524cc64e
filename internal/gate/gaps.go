package gate

import (
	"gainsay/internal/code/diff"
	"gainsay/internal/finding"
)

// Gaps are what a verdict does not vouch for.
type Gaps struct {
	// Unread are the changed paths that no reviewer read, or read only in part.
	Unread []diff.Skipped `json:"unread,omitempty"`
	// ChecksNotRun were left out for want of trust.
	ChecksNotRun []string `json:"checksNotRun,omitempty"`
	// Unsent is the code that a reviewer asked for and never got.
	Unsent []string `json:"unsent,omitempty"`
	// Doubts are the critical and high open questions.
	Doubts []Doubt `json:"openQuestions,omitempty"`
}

// Doubt names an open question.
type Doubt struct {
	ID       string           `json:"id"`
	Severity finding.Severity `json:"severity"`
	Title    string           `json:"title"`
}

// Gaps returns those of the session, whose last complete round is last. That may be nil.
func (s *Session) Gaps(last *Round) (gaps Gaps) {
	if last != nil {
		gaps = Gaps{Unread: last.Skipped, ChecksNotRun: last.ChecksNotRun, Unsent: last.Unsent}
	}
	for _, f := range s.Findings {
		if f.Severity.Grave() && f.Section == finding.Question && !f.IsClosed() && !f.Withdrawn {
			gaps.Doubts = append(gaps.Doubts, Doubt{f.ID, f.Severity, f.Title})
		}
	}
	return gaps
}
