package gate

import (
	"fmt"
	"strings"

	"gainsay/internal/caller"
	"gainsay/internal/finding"
	"gainsay/internal/text"
)

// Summary is all that the gate needs to know of a session. Its size does not
// grow with the ledger, so the stop hook reads it instead of the events.
type Summary struct {
	Session string       `json:"session"`
	Gated   bool         `json:"gated"`
	Owner   caller.Agent `json:"owner"`
	// Review is the command that carries the session on.
	Review string `json:"review"`
	// Abandoned is the verdict, once a person has ended the session unpassed.
	Abandoned Verdict `json:"abandoned,omitempty"`
	// Gate is nil if none was ever armed.
	Gate *Gate `json:"gate,omitempty"`
	// Worktree, Covered and Ceded are the session's.
	Worktree string   `json:"worktree,omitempty"`
	Covered  []string `json:"covered,omitempty"`
	Ceded    []string `json:"ceded,omitempty"`
	// Answers counts the complete rounds in which a reviewer answered.
	Answers int `json:"answers,omitempty"`

	Open       Tally `json:"open,omitzero"`
	Claimed    Tally `json:"claimed,omitzero"`
	Awaiting   Tally `json:"awaiting,omitzero"`
	Exceptions int   `json:"exceptions,omitempty"`

	Reviewed Stamp `json:"reviewed,omitzero"`
	// Failure is that of the last round, on the content Failed.
	Failure string `json:"failure,omitempty"`
	Failed  Stamp  `json:"failed,omitzero"`
	Limit   string `json:"limit,omitempty"`

	// Held is the next assessment that the builder must take further.
	Held *Held `json:"held,omitempty"`
	// TaskNeeded is true if the task needs a PASS. Task is the content that has one.
	TaskNeeded      bool   `json:"taskNeeded,omitempty"`
	Task            Stamp  `json:"task,omitzero"`
	AssessmentLimit string `json:"assessmentLimit,omitempty"`
}

// Held is an assessment that holds the gate.
type Held struct {
	Message string `json:"message"`
	Next    string `json:"next"`
	// Failed is the content on which the reviewer last gave no assessment.
	Failed Stamp `json:"failed,omitzero"`
}

// shown is how many ids or findings a message names. With Clip, it keeps every message under 2 KB.
const shown = 5

// Tally counts some findings, and names the first few.
type Tally struct {
	Count int      `json:"count"`
	IDs   []string `json:"ids"`
	Lines []string `json:"lines"`
}

func (t *Tally) add(id string, line func() string) {
	t.Count++
	if t.Count <= shown {
		t.IDs, t.Lines = append(t.IDs, id), append(t.Lines, line())
	}
}

// String lists the ids.
func (t Tally) String() string {
	if more := t.Count - len(t.IDs); more > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(t.IDs, ", "), more)
	}
	return strings.Join(t.IDs, ", ")
}

// List names the first few of ids, and counts the rest.
func List(ids []string) string {
	return Tally{Count: len(ids), IDs: ids[:min(len(ids), shown)]}.String()
}

// Words returns the first few of ids as words of a command.
func Words(ids []string) string {
	var words []string
	for _, id := range ids[:min(len(ids), shown)] {
		words = append(words, text.ShellWord(text.Clip(text.Line(id), 20)))
	}
	return strings.Join(words, " ")
}

// Summary sums the session up.
func (s *Session) Summary() Summary {
	st := Summary{
		Session:         s.ID,
		Gated:           s.Gated(),
		Gate:            s.Gate,
		Owner:           s.Owner,
		Worktree:        s.Worktree,
		Covered:         s.Covered,
		Ceded:           s.Ceded,
		Review:          s.Scope.Review(),
		Exceptions:      len(s.Exceptions()),
		Limit:           s.Limit(),
		AssessmentLimit: s.AssessmentLimit(),
	}
	if s.Gate != nil {
		st.Review = Scope{}.Review()
	}
	if s.End != nil && s.End.Abandoned {
		st.Abandoned = s.End.Verdict
	}
	for _, f := range s.Blockers() {
		tally := &st.Open
		switch f.State {
		case finding.Claimed:
			tally = &st.Claimed
		case finding.AwaitingPerson:
			tally = &st.Awaiting
		}
		tally.add(f.ID, func() string {
			return fmt.Sprintf("%s [%s] %s %s", f.ID, f.Severity, text.Clip(f.Place(), 60), text.Clip(text.Line(f.Title), 80))
		})
	}
	for _, r := range s.Rounds {
		if r.Answered && r.Complete() {
			st.Answers++
		}
	}
	complete, since := s.Reviewed()
	if complete != nil {
		st.Reviewed = complete.Stamp
	}
	if len(since) > 0 {
		last := since[len(since)-1]
		st.Failure, st.Failed = text.Clip(text.Line(last.Failure), 300), last.Stamp
	}
	st.TaskNeeded = s.Gate != nil && len(s.Gate.Criteria) > 0
	for _, a := range s.Assessments {
		st.addAssessment(a, s.Gate)
	}
	return st
}

func (st *Summary) addAssessment(a *Assessment, g *Gate) {
	if a.Mode == ModeTask && st.TaskNeeded && a.Covers(g.Criteria) {
		switch a.State {
		case AssessmentPassed:
			st.Task = a.Stamp
		case AssessmentWaived, AssessmentAwaiting:
			st.TaskNeeded = false
		}
	}
	name := fmt.Sprintf("%s (%s)", a.ID, text.Clip(text.Line(a.Target), 60))
	switch {
	case a.State == AssessmentAwaiting:
		st.Awaiting.add(a.ID, func() string { return name })
	case a.State == AssessmentUndecided: // `decide` takes the last of these, and calls no one
		st.Held, st.AssessmentLimit = &Held{Message: name + " awaits the builder's final call: pass or fix.", Next: a.Next()}, ""
	case !a.Holds() || st.Held != nil:
	case a.Failure != "":
		failure := text.Clip(text.Line(a.Failure), 160)
		st.Held = &Held{Message: name + " has no answer: " + failure, Next: a.Next(), Failed: a.Stamp}
	default:
		gaps := text.Clip(text.Line(strings.Join(a.Final.FixItems, "; ")), 200)
		st.Held = &Held{Message: name + " is not done. Mend this first: " + gaps, Next: a.Next()}
	}
}
