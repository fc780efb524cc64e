package gate

import (
	"slices"
	"testing"

	"gainsay/internal/config"
)

func TestAWaivedTaskKeepsTheIDsOfItsCriteria(t *testing.T) {
	s := &Session{}
	s.Begin("session", Scope{Kind: ScopeWorktree}, "base")
	s.Arm(Gate{Policy: config.Policy{Config: config.Default()}, Chain: []string{"model"}, Criteria: []string{"a", "b", "c"}})
	if err := s.Waive([]string{"C2", TaskID}, "", "agreed", ""); err != nil {
		t.Fatal(err)
	}
	want := []Condition{{ID: "C1", Text: "a", Met: MetUnknown}, {ID: "C3", Text: "c", Met: MetUnknown}}
	if got := s.Assessment(TaskID).Conditions; !slices.Equal(got, want) {
		t.Errorf("got %+v", got)
	}
}
