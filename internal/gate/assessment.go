package gate

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"gainsay/internal/caller"
	"gainsay/internal/config"
	"gainsay/internal/fault"
	"gainsay/internal/text"
)

// Modes of an Assessment.
const (
	ModeStep = "step"
	ModeTask = "task"
)

// Untitled is the target of a task that was given none.
const Untitled = "The task"

// MaxConditions is the most conditions that one assessment has.
const MaxConditions = 200

// Join returns the conditions of both lists, in order and each once.
func Join(first, more []string) ([]string, error) {
	all := text.Unique(first, more)
	if len(all) > MaxConditions {
		const tooMany = "the list has more than %d entries, which is the limit; divide the task"
		return nil, fault.Usage(fmt.Sprintf(tooMany, MaxConditions))
	}
	return all, nil
}

// AssessmentVerdict is one side's verdict on a step or task.
type AssessmentVerdict string

// The verdicts. Only the builder may be uncertain.
const (
	VerdictPass      AssessmentVerdict = "PASS"
	VerdictFix       AssessmentVerdict = "FIX"
	VerdictUncertain AssessmentVerdict = "UNCERTAIN"
)

// AssessmentState is an assessment's place in the gate.
type AssessmentState string

// The states. Those before AssessmentPassed hold the gate.
const (
	AssessmentOpen      AssessmentState = "open"
	AssessmentUndecided AssessmentState = "undecided"
	AssessmentAwaiting  AssessmentState = "awaiting_person"
	AssessmentPassed    AssessmentState = "passed"
	AssessmentWaived    AssessmentState = "waived"
)

// Opinion is a verdict with its grounds.
type Opinion struct {
	Verdict  AssessmentVerdict `json:"verdict"`
	Reason   string            `json:"reason"`
	FixItems []string          `json:"fixItems"`
}

// Cross is the reviewer's opinion, given without sight of the builder's.
type Cross struct {
	Opinion
	Agreed       bool     `json:"agreedWithClaude"`
	MissedIssues []string `json:"missedIssues"`
	Reviewer     Reviewer `json:"reviewer"`
}

// What a reviewer can say of a condition.
const (
	MetYes     = "yes"
	MetNo      = "no"
	MetUnknown = "unknown"
)

// Condition is one thing that must hold, with the reviewer's answer.
type Condition struct {
	ID   string `json:"id"`
	Text string `json:"text"`
	// Met is MetYes, MetNo or MetUnknown.
	Met      string `json:"met"`
	Evidence string `json:"evidence"`
	// Flaw is set if the reviewer holds the condition itself to be wrong or untestable.
	Flaw string `json:"flaw,omitempty"`
}

// Assessment asks whether a step or a task is done.
type Assessment struct {
	ID         string            `json:"id"`
	Mode       string            `json:"mode"`
	Target     string            `json:"target"`
	Verdict    AssessmentVerdict `json:"verdict"`
	Builder    Opinion           `json:"claudeAssessment"`
	Cross      Cross             `json:"crossAssessment"`
	Final      Opinion           `json:"finalDecision"`
	Conditions []Condition       `json:"conditions"`
	FollowUps  []string          `json:"followUps"`
	State      AssessmentState   `json:"state"`
	WaiverNote string            `json:"waiverNote,omitempty"`
	Time       time.Time         `json:"time"`
	// From is the tree or commit that the assessed change starts at.
	From string `json:"from"`
	Stamp
	// Failure is set if a seat gave no answer. Partial then holds the opinions of the others.
	Failure string        `json:"failure,omitempty"`
	Partial []SeatOpinion `json:"partial,omitempty"`
	// With and Deep are the flags that the reviewers were asked with.
	With []string `json:"with,omitempty"`
	Deep bool     `json:"deep,omitempty"`
	// Asked is true if this version has a new answer, from a call or from a review, and so counts toward the limit.
	Asked bool  `json:"asked,omitempty"`
	Usage Usage `json:"usage"`
	// Spent adds up the Usage of all its versions.
	Spent Usage `json:"-"`
}

// revised returns a copy for a change that calls no one.
func (a *Assessment) revised() Assessment {
	next := *a
	next.Asked, next.Usage = false, Usage{}
	return next
}

// Holds reports whether the assessment keeps the gate shut.
func (a *Assessment) Holds() bool { return a.State != AssessmentPassed && a.State != AssessmentWaived }

// Next returns the command with which the builder takes the assessment further, or "".
func (a *Assessment) Next() string {
	switch a.State {
	case AssessmentUndecided:
		return `gainsay assess decide --verdict fix --reason "why" --fix-item "what"`
	case AssessmentOpen:
		return reassess(a.ID, a.Mode)
	}
	return ""
}

// Texts returns the conditions as they were given.
func (a *Assessment) Texts() []string {
	texts := make([]string, len(a.Conditions))
	for i, c := range a.Conditions {
		texts[i] = c.Text
	}
	return texts
}

// Covers reports whether the assessment has every one of conditions.
func (a *Assessment) Covers(conditions []string) bool { return len(a.lacks(conditions)) == 0 }

func (a *Assessment) lacks(conditions []string) []string {
	texts := a.Texts()
	return slices.DeleteFunc(slices.Clone(conditions), func(c string) bool { return slices.Contains(texts, c) })
}

// Assessment returns the assessment with this id, in either case, or nil.
func (s *Session) Assessment(id string) *Assessment {
	return lastOf(s.Assessments, func(a *Assessment) bool {
		return strings.EqualFold(a.ID, id) || a.Mode == ModeTask && strings.EqualFold(id, TaskID)
	})
}

// lastOf returns the last of some assessments that match accepts, or nil.
func lastOf(assessments []*Assessment, match func(*Assessment) bool) *Assessment {
	for _, a := range slices.Backward(assessments) {
		if match(a) {
			return a
		}
	}
	return nil
}

// Earlier returns the assessment that a question repeats, or nil. A session
// has one task. A step that holds the gate is known by its target or by its
// conditions; one that is done, only by both.
func (s *Session) Earlier(mode, target string, conditions []string) *Assessment {
	return lastOf(s.Assessments, func(a *Assessment) bool {
		named, same := strings.EqualFold(a.Target, target), slices.Equal(a.Texts(), conditions)
		switch {
		case a.Mode != mode:
			return false
		case mode == ModeTask:
			return true
		case a.Holds():
			return named || same
		}
		return named && (same || len(conditions) == 0)
	})
}

// Answer returns the version of a in which its reviewers last answered the
// same conditions on the same content, or nil.
func (s *Session) Answer(a *Assessment) *Assessment {
	return lastOf(s.answers, func(old *Assessment) bool {
		isNew := func(name string) bool { return name != old.Cross.Reviewer.Name && !slices.Contains(old.With, name) }
		return a.repeats(old) && old.asksAsMuchAs(a) && !slices.ContainsFunc(a.With, isNew)
	})
}

// repeats reports whether a is a later version of old, on the same content.
func (a *Assessment) repeats(old *Assessment) bool { return old.ID == a.ID && old.Same(a.Stamp) }

// StepBase returns the tree of the last step that passed or was waived, or "".
func (s *Session) StepBase() string {
	if a := lastOf(s.Assessments, func(a *Assessment) bool { return a.Mode == ModeStep && !a.Holds() }); a != nil {
		return a.Tree
	}
	return ""
}

// AssessmentLimit says why no further assessment may call a model, or is empty.
func (s *Session) AssessmentLimit() string {
	failed := 0
	for _, n := range s.tries {
		failed += n
	}
	if s.Gated() && failed >= s.Gate.Policy.MaxRounds {
		return fmt.Sprintf("the round limit is reached: %s did not pass", text.Count(failed, "assessment"))
	}
	return ""
}

func (s *Session) applyAssessment(a Assessment) {
	switch {
	case !a.Holds():
		delete(s.tries, a.ID)
	case a.Asked:
		s.tries[a.ID]++
	}
	if a.Asked {
		s.answers = append(s.answers, new(a))
	}
	a.Spent = a.Usage
	if old := s.Assessment(a.ID); old != nil {
		a.Spent.Add(old.Spent)
		*old = a
	} else {
		s.Assessments = append(s.Assessments, &a)
	}
}

func (s *Session) putAssessment(a Assessment) Assessment {
	if a.ID == "" {
		a.ID = "A" + strconv.Itoa(len(s.Assessments)+1)
	}
	a.Time, a.Verdict = s.Now, a.Final.Verdict
	s.emit(Event{Assessment: &a})
	return a
}

// Assess records both sides' opinions and combines them: a FIX from either
// side is FIX, and an uncertain builder has the last call.
func (s *Session) Assess(a Assessment) Assessment {
	if a.Cross.Verdict == VerdictPass {
		s.keepFix(&a)
	}
	a.Cross.Agreed = a.Cross.Verdict == a.Builder.Verdict
	a.State = AssessmentOpen
	a.Final = Opinion{Verdict: VerdictFix, FixItems: merged(a.Builder.FixItems, a.Cross.FixItems)}
	switch {
	case a.Failure != "":
		a.Final.Verdict = VerdictUncertain
		a.Final.Reason = "The reviewer gave no assessment."
	case a.Builder.Verdict == VerdictUncertain:
		a.State = AssessmentUndecided
		a.Final.Verdict = VerdictUncertain
		a.Final.Reason = "The builder is uncertain, and makes the final call."
	case a.Cross.Agreed && a.Builder.Verdict == VerdictPass:
		a.State = AssessmentPassed
		a.Final = Opinion{VerdictPass, "Both sides pass it.", []string{}}
	case a.Cross.Agreed:
		a.Final.Reason = "Both sides found gaps."
	case a.Cross.Verdict == VerdictFix:
		a.Final.Reason = "The cross-review found gaps."
	default:
		a.Final.Reason = "The builder found gaps."
	}
	old := s.Assessment(a.ID)
	wasWaived := old != nil && old.State == AssessmentWaived && a.repeats(old) && old.Covers(a.Texts())
	if wasWaived && a.Holds() {
		a.State, a.WaiverNote = AssessmentWaived, old.WaiverNote
	}
	return s.putAssessment(a)
}

// keepFix gives a the FIX that its conditions, or some of them, already had on
// this content. Asking again does not undo a FIX; a change does.
func (s *Session) keepFix(a *Assessment) {
	old := lastOf(s.answers, func(old *Assessment) bool {
		return a.repeats(old) && old.Cross.Verdict == VerdictFix && a.Covers(old.Texts())
	})
	if old == nil {
		return
	}
	a.Cross, a.Conditions = old.Cross, slices.Clone(a.Conditions)
	for _, was := range old.Conditions {
		c := &a.Conditions[slices.Index(a.Texts(), was.Text)]
		c.Met, c.Evidence, c.Flaw = was.Met, was.Evidence, was.Flaw
	}
}

func merged(lists ...[]string) []string {
	items := []string{}
	for _, item := range slices.Concat(lists...) {
		if !slices.ContainsFunc(items, func(have string) bool { return strings.EqualFold(have, item) }) {
			items = append(items, item)
		}
	}
	return items
}

// Decide gives the final call on the last assessment that awaits one.
func (s *Session) Decide(call Opinion, by caller.Actor, now Stamp) (Assessment, error) {
	old := lastOf(s.Assessments, func(a *Assessment) bool { return a.State == AssessmentUndecided })
	if old == nil {
		return Assessment{}, &fault.Refusal{
			Message: "No assessment awaits a decision. Only one made with `--verdict uncertain` does.",
			Next:    "gainsay status",
		}
	}
	a := old.revised()
	a.State, a.Final = AssessmentOpen, Opinion{call.Verdict, call.Reason, merged(a.Final.FixItems, call.FixItems)}
	switch {
	case call.Verdict == VerdictFix && len(a.Final.FixItems) == 0:
		return a, fault.Usage("a FIX needs something to fix; add --fix-item TEXT")
	case call.Verdict == VerdictFix:
	case !now.Same(a.Stamp):
		return a, &fault.Refusal{
			Code:    AssessmentNeeded,
			Message: "The code has changed since " + a.ID + " was assessed.",
			Next:    reassess(a.ID, a.Mode),
		}
	case a.Cross.Verdict == VerdictPass || !s.Gated():
		a.State, a.Final.FixItems = AssessmentPassed, []string{}
	case by == caller.Person || s.Gate.Policy.Waivers == config.WaiversBuilder:
		a.State, a.WaiverNote = AssessmentWaived, call.Reason
	default:
		a.State = AssessmentAwaiting
	}
	return s.putAssessment(a), nil
}

func (s *Session) waiveAssessment(id, note, content string) error {
	var a Assessment
	switch old := s.Assessment(id); {
	case old != nil && s.passStillHolds(old, content):
		return nil // there is nothing to excuse
	case old != nil:
		a = old.revised()
	case id == TaskID && s.Gate != nil && len(s.Gate.Criteria) > 0:
		a = Assessment{Mode: ModeTask, Target: cmp.Or(s.Gate.Task, Untitled)}
		a.Final = Opinion{VerdictUncertain, "It was never assessed.", []string{}}
	default:
		return UnknownID(id)
	}
	if a.Mode == ModeTask && s.Gate != nil { // the waiver is of the criteria as they stand now
		all := s.Gate.Conditions(append(a.Texts(), a.lacks(s.Gate.Criteria)...))
		a.Conditions = slices.Concat(a.Conditions, all[len(a.Conditions):])
	}
	a.State, a.WaiverNote = AssessmentWaived, note
	s.putAssessment(a)
	return nil
}

// passStillHolds reports whether a has passed, and if it is the task's, on this content and on all the criteria.
func (s *Session) passStillHolds(a *Assessment, content string) bool {
	coversTask := a.Content == content && (s.Gate == nil || a.Covers(s.Gate.Criteria))
	return a.State == AssessmentPassed && (a.Mode == ModeStep || coversTask)
}

func reassess(id, mode string) string {
	if mode == ModeTask {
		return `gainsay assess task --verdict pass --reason "why"`
	}
	return "gainsay assess step --again " + id + ` --verdict pass --reason "why"`
}
