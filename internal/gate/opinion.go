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

// Foreseen is what the seats of a review made of the gate's criteria. It is
// shown nowhere until the builder has given its own verdict on the task.
type Foreseen struct {
	Stamp
	Criteria []string      `json:"criteria"`
	Opinions []SeatOpinion `json:"opinions"`
}

// Foreseen returns what a review of this content made of the gate's criteria, as they are now.
func (s *Session) Foreseen(content Stamp) []SeatOpinion {
	if s.Gated() && s.foreseen.Same(content) && slices.Equal(s.foreseen.Criteria, s.Gate.Criteria) {
		return slices.Clone(s.foreseen.Opinions)
	}
	return nil
}

// foresee stores the opinions of a review. On the same content, a seat's objection replaces its
// approval and a new seat is added, but asking again never undoes an objection.
func (s *Session) foresee(content Stamp, opinions []SeatOpinion) {
	kept := s.Foreseen(content)
	changed := false
	for _, o := range opinions {
		switch i := slices.IndexFunc(kept, func(old SeatOpinion) bool { return old.Seat == o.Seat }); {
		case i < 0:
			kept = append(kept, o)
			changed = true
		case o.Objects() && !kept[i].Objects():
			kept[i] = o
			changed = true
		}
	}
	if changed && s.Gated() {
		s.emit(Event{Foreseen: &Foreseen{content, s.Gate.Criteria, kept}})
	}
}

// Objects reports whether the seat holds that the work is not done.
func (o SeatOpinion) Objects() bool {
	return len(o.FixItems) > 0 || slices.ContainsFunc(o.Conditions, func(c Condition) bool { return c.Met != MetYes })
}

// Opinions returns what seats have already said of the same conditions on the same
// content: in an assessment that another seat left incomplete, or in a review.
func (s *Session) Opinions(a *Assessment) []SeatOpinion {
	if old := s.Assessment(a.ID); old != nil && len(old.Partial) > 0 && old.Same(a.Stamp) && old.asksAsMuchAs(a) {
		return slices.Clone(old.Partial)
	}
	if a.Mode != ModeTask || !s.Gated() || !slices.Equal(a.Texts(), s.Gate.Criteria) {
		return nil
	}
	if asksDeeper := a.Deep && !s.Gate.Policy.Deep; asksDeeper {
		return nil
	}
	return s.Foreseen(a.Stamp)
}

func (a *Assessment) asksAsMuchAs(other *Assessment) bool {
	return slices.Equal(a.Texts(), other.Texts()) && (a.Deep || !other.Deep)
}
