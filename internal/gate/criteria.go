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
}

// Undropped returns those of criteria that no person has dropped. Giving the task file again does not bring one back.
func (g *Gate) Undropped(criteria []string) []string {
	return slices.DeleteFunc(slices.Clone(criteria), func(c string) bool {
		return slices.ContainsFunc(g.Dropped, func(d DroppedCriterion) bool { return d.Text == c })
	})
}

// IsCriterionID reports whether id is like C1, in either case.
func IsCriterionID(id string) bool {
	return len(id) > 1 && strings.EqualFold(id[:1], "C") && strings.Trim(id[1:], "0123456789") == ""
}

// dropCriteria takes the criteria among ids out of the gate, and returns the other ids. Those that stay are numbered anew.
func (s *Session) dropCriteria(ids []string, note string) (others []string, err error) {
	others = slices.DeleteFunc(slices.Clone(ids), IsCriterionID)
	if !s.Gated() || len(others) == len(ids) {
		return ids, nil
	}
	g := *s.Gate
	for _, id := range ids {
		if !IsCriterionID(id) {
			continue
		}
		n, _ := strconv.Atoi(id[1:])
		if n < 1 || n > len(g.Criteria) {
			return nil, UnknownID(id)
		}
		g.Dropped = append(slices.Clip(g.Dropped), DroppedCriterion{g.Criteria[n-1], note})
		// Reviewers also read the task as it was written.
		g.TaskText = "The user has withdrawn this from the task: " + g.Criteria[n-1] + "\n" + g.TaskText
	}
	g.Criteria = g.Undropped(g.Criteria)
	s.Arm(g)
	return others, nil
}
