package gate

import (
	"slices"
	"strconv"
	"strings"
)

// DroppedCriterion is one that a person took out of the task, as misread.
type DroppedCriterion struct {
	Text string `json:"text"`
	Note string `json:"note"`
	// ID is the one that it had, which no other criterion takes.
	ID string `json:"id"`
}

// Undropped returns those of criteria that no person has dropped. Giving the task file again does not bring one back.
func (g *Gate) Undropped(criteria []string) []string {
	return slices.DeleteFunc(slices.Clone(criteria), func(c string) bool {
		return slices.ContainsFunc(g.Dropped, func(d DroppedCriterion) bool { return d.Text == c })
	})
}

// Conditions numbers the task's criteria, passing over the ids of those that were dropped. g may be nil.
func (g *Gate) Conditions(texts []string) (conditions []Condition) {
	for n := 1; len(conditions) < len(texts); n++ {
		id := "C" + strconv.Itoa(n)
		if g == nil || !slices.ContainsFunc(g.Dropped, func(d DroppedCriterion) bool { return d.ID == id }) {
			conditions = append(conditions, Condition{ID: id, Text: texts[len(conditions)], Met: MetUnknown})
		}
	}
	return conditions
}

// IsCriterionID reports whether id is like C1, in either case.
func IsCriterionID(id string) bool {
	return len(id) > 1 && strings.EqualFold(id[:1], "C") && strings.Trim(id[1:], "0123456789") == ""
}

// dropCriteria takes the criteria among ids out of the gate, and returns the other ids.
func (s *Session) dropCriteria(ids []string, note string) (others []string, err error) {
	others = slices.DeleteFunc(slices.Clone(ids), IsCriterionID)
	if !s.Gated() || len(others) == len(ids) {
		return ids, nil
	}
	g := *s.Gate
	criteria := g.Conditions(g.Criteria)
	for _, id := range ids {
		if !IsCriterionID(id) {
			continue
		}
		i := slices.IndexFunc(criteria, func(c Condition) bool { return strings.EqualFold(c.ID, id) })
		if i < 0 {
			return nil, UnknownID(id)
		}
		g.Dropped = append(slices.Clip(g.Dropped), DroppedCriterion{criteria[i].Text, note, criteria[i].ID})
		// Reviewers also read the task as it was written.
		g.TaskText = "The user has withdrawn this from the task: " + criteria[i].Text + "\n" + g.TaskText
	}
	g.Criteria = g.Undropped(g.Criteria)
	s.Arm(g)
	if task := s.Assessment(TaskID); task != nil && task.Holds() && len(g.Criteria)+len(g.Undropped(task.Texts())) == 0 {
		return others, s.waiveAssessment(TaskID, note, "") // nothing is left of it to assess again
	}
	return others, nil
}
