package gate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"gainsay/internal/caller"
	"gainsay/internal/config"
	"gainsay/internal/fault"
	"gainsay/internal/finding"
	"gainsay/internal/text"
)

// Claim is a resolution that the builder or a person gives to some findings.
type Claim struct {
	IDs  []string
	As   finding.Resolution
	Note string
	// Of is the finding that these duplicate.
	Of string
	By caller.Actor
	// Content is the change as it is now.
	Content string
	// Waivers is the setting of that name. A gate's own policy overrides it.
	Waivers string
}

// MaxNoteBytes is the length of the longest note.
const MaxNoteBytes = 4000

func checkRequest(ids []string, note string) error {
	switch {
	case len(ids) == 0:
		return fault.Usage("an id is required, such as F1; `gainsay status` lists them")
	case strings.TrimSpace(note) == "":
		return fault.Usage("a note is required; say what was done, or why not, with --note")
	case len(note) > MaxNoteBytes:
		return fault.Usage(fmt.Sprintf("the note has %d bytes, and the limit is %d; shorten it", len(note), MaxNoteBytes))
	}
	return nil
}

// UnknownID reports an id that names nothing in the session.
func UnknownID(id string) error {
	return fault.Usage(fmt.Sprintf("there is no finding %q in this session; `gainsay status` lists the ids", text.Clip(id, 40)))
}

// unique returns ids in upper case, and each once.
func unique(ids []string) (upper []string) {
	for _, id := range ids {
		upper = append(upper, strings.ToUpper(id))
	}
	return text.Unique(upper)
}

// Resolve applies a claim. After an error the session must be thrown away.
func (s *Session) Resolve(c Claim) error {
	if err := checkRequest(c.IDs, c.Note); err != nil {
		return err
	}
	switch {
	case !slices.Contains(finding.Resolutions, c.As):
		const known = "fixed, false_positive, duplicate, wont_fix, accepted_risk or deferred"
		return fault.Usage(fmt.Sprintf("%q is no resolution; use %s", text.Clip(string(c.As), 40), known))
	case (c.As == finding.Duplicate) != (c.Of != ""):
		return fault.Usage("`--as duplicate` and `--of ID` go together")
	case c.Of != "" && s.Finding(c.Of) == nil:
		return UnknownID(c.Of)
	}
	if s.Gate != nil {
		c.Waivers = s.Gate.Policy.Waivers
	}
	for _, id := range unique(c.IDs) {
		f := s.Finding(id)
		if f == nil {
			return UnknownID(id)
		}
		if err := s.resolve(f, c); err != nil {
			return err
		}
	}
	return nil
}

// resolve takes the step that a claim on f leads to.
func (s *Session) resolve(f *finding.Finding, c Claim) error {
	step := finding.Step{Action: finding.Resolved, By: string(c.By), Resolution: c.As, Note: c.Note,
		DuplicateOf: strings.ToUpper(c.Of), Content: c.Content, State: finding.Closed}
	of := s.Finding(c.Of)
	noDuplicate := func(why string) error {
		message := fmt.Sprintf("%s cannot be a duplicate of %s, which %s.", f.ID, of.ID, why)
		return &fault.Refusal{Message: message, Next: "gainsay fix"}
	}
	switch {
	case f.IsClosed():
		return nil
	case of == f:
		return noDuplicate("is itself")
	case of != nil && of.DuplicateOf != "":
		return noDuplicate("is given as a duplicate of " + of.DuplicateOf)
	case !f.Blocking:
	case of != nil && !of.Blocking && c.By == caller.Builder:
		return noDuplicate("does not block")
	case c.As == finding.Fixed && StoodOn(f, c.Content) && s.Scope.canSeeEdits():
		return &fault.Refusal{
			Message: f.ID + " cannot be fixed: the code is exactly as it was when the problem was found. " +
				"Change the code, or dispute the finding.",
			Next: "gainsay fix " + f.ID,
		}
	case c.As == finding.Fixed:
		step.State = finding.Claimed
	case c.By == caller.Person:
		step.Exception = c.As.Exception()
	case c.As.Exception() && c.Waivers == config.WaiversBuilder:
		step.Exception = true
	case c.As.Exception() || f.Source != finding.Model || lostDispute(f):
		step.State = finding.AwaitingPerson
	default:
		step.State = finding.Claimed
	}
	s.step(f, step)
	return nil
}

// lostDispute reports whether the reviewer has already rejected a dispute of f's present code.
func lostDispute(f *finding.Finding) bool {
	for i, step := range f.History {
		if i > 0 && step.Action == finding.Upheld && step.CodeID == f.CodeID && f.History[i-1].Resolution.Dispute() {
			return true
		}
	}
	return false
}

// TaskID names the task's assessment to Waive, even before there is one.
const TaskID = "TASK"

// Waive closes findings and assessments on a person's word. With no
// resolution, a finding keeps the one that the builder asked for.
func (s *Session) Waive(ids []string, as finding.Resolution, note, content string) error {
	if err := checkRequest(ids, note); err != nil {
		return err
	}
	if as != "" && !as.Exception() && as != finding.FalsePositive {
		return fault.Usage("a waiver is one of accepted_risk, wont_fix, deferred and false_positive")
	}
	others, err := s.dropCriteria(unique(ids), note)
	if err != nil {
		return err
	}
	for _, id := range others {
		f := s.Finding(id)
		if f == nil {
			if err := s.waiveAssessment(id, note, content); err != nil {
				return err
			}
			continue
		}
		if f.IsClosed() {
			continue
		}
		step := finding.Step{Action: finding.Waived, By: finding.ByPerson, State: finding.Closed, Note: note,
			Resolution: cmp.Or(as, finding.AcceptedRisk), Content: content, Exception: f.Blocking}
		if as == "" && f.Resolution != "" && f.Resolution != finding.Fixed {
			step.Resolution, step.DuplicateOf = f.Resolution, f.DuplicateOf
		}
		s.step(f, step)
	}
	if s.streak > 0 && !slices.ContainsFunc(s.Findings, blocks) {
		s.emit(Event{Grant: new("a person closed the last blocker")})
	}
	return nil
}
