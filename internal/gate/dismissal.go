package gate

import (
	"strings"

	"gainsay/internal/finding"
)

// Dismissal is a decision that a person made outside this session.
type Dismissal struct {
	Decision   string
	Resolution finding.Resolution
	Note       string
	// Background is true if the change does not touch the finding's lines, so that it is no exception of this change.
	Background bool
}

func (r *recorder) dismiss(f *finding.Finding, d Dismissal) {
	if f.IsClosed() {
		return
	}
	r.take(f, finding.Step{
		Action:     finding.Waived,
		By:         finding.ByPerson,
		State:      finding.Closed,
		Resolution: d.Resolution,
		Note:       d.Note,
		Decision:   d.Decision,
		Exception:  f.Blocking && !d.Background,
	})
}

// noteRepeat records that a reviewer has reported what a person dismissed. The dismissal holds. The
// finding is listed as an exception from now on, and with the new title, so that the person can tell if it is the same.
func (r *recorder) noteRepeat(f *finding.Finding, now finding.Finding) {
	step := f.Last()
	if !strings.EqualFold(now.Title, f.Title) && !strings.Contains(step.Note, now.Title) && len(step.Note) < MaxNoteBytes {
		step.Note += " (reported again as: " + now.Title + ")"
	}
	step.Exception = f.Exception || r.Weighty(&now)
	if step != f.Last() {
		r.take(f, step)
	}
}

// TakeBack reopens the findings that isOf picks among those that a person dismissed, and returns their ids.
func (s *Session) TakeBack(isOf func(*finding.Finding) bool) (ids []string) {
	for _, f := range s.Findings {
		if f.DismissedByPerson() && isOf(f) {
			s.step(f, finding.Step{
				Action:  finding.Reopened,
				By:      finding.ByPerson,
				State:   finding.Open,
				Note:    "the decision was taken back",
				Content: f.Last().Content,
			})
			ids = append(ids, f.ID)
		}
	}
	return ids
}
