package gate

import "slices"

// SeatOpinion is what one seat of a panel made of an assessment's conditions.
type SeatOpinion struct {
	Seat         string      `json:"seat"`
	Reviewer     Reviewer    `json:"reviewer"`
	Conditions   []Condition `json:"conditions"`
	MissedIssues []string    `json:"missedIssues,omitempty"`
	FixItems     []string    `json:"fixItems,omitempty"`
	FollowUps    []string    `json:"followUps,omitempty"`
}

// Opinions returns what seats have already said of the same conditions on the
// same content, in an assessment that another seat left incomplete.
func (s *Session) Opinions(a *Assessment) []SeatOpinion {
	if old := s.Assessment(a.ID); old != nil && old.Same(a.Stamp) && old.asksAsMuchAs(a) {
		return slices.Clone(old.Partial)
	}
	return nil
}

func (a *Assessment) asksAsMuchAs(other *Assessment) bool {
	return slices.Equal(a.Texts(), other.Texts()) && (a.Deep || !other.Deep)
}
