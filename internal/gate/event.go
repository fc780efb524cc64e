package gate

import (
	"cmp"
	"fmt"
	"time"

	"gainsay/internal/caller"
	"gainsay/internal/code/diff"
	"gainsay/internal/finding"
)

// Format is the version of the events. Any change to them that an earlier
// release would misread needs a new one, and every older one must still load.
const Format = 2

// Event is one line of a ledger. Exactly one of its pointers is set. It holds a
// decision and not its inputs, so a ledger replays to the same state in every release.
type Event struct {
	Time  time.Time `json:"time"`
	Begin *Begin    `json:"begin,omitempty"`
	// Arm sets the gate, or replaces it.
	Arm *Gate `json:"arm,omitempty"`
	// Owner is the agent session that the gate holds.
	Owner *caller.Agent `json:"owner,omitempty"`
	// Scope is another name for the same change.
	Scope *Scope `json:"scope,omitempty"`
	// Block sets the severities that block.
	Block *[]finding.Severity `json:"block,omitempty"`
	// Keep names a finding that blocks whatever severities are set later.
	Keep *string `json:"keep,omitempty"`
	// Finding adds a finding, or replaces the description of one. Its state comes from steps alone.
	Finding  *finding.Finding `json:"finding,omitempty"`
	Move     *Move            `json:"move,omitempty"`
	Step     *Step            `json:"step,omitempty"`
	Checks   *CheckRun        `json:"checks,omitempty"`
	Round    *Round           `json:"round,omitempty"`
	Verified *Verified        `json:"verified,omitempty"`
	// Assessment adds an assessment, or replaces the one with its id.
	Assessment *Assessment `json:"assessment,omitempty"`
	Foreseen   *Foreseen   `json:"foreseen,omitempty"`
	Inventory  *Inventory  `json:"inventory,omitempty"`
	Site       *Site       `json:"site,omitempty"`
	// Cover names a worktree that the owner has moved into, and Cede one that another agent works in.
	Cover *string `json:"cover,omitempty"`
	Cede  *string `json:"cede,omitempty"`
	// Excuse is stray work that a person has waived.
	Excuse *Stray `json:"excuse,omitempty"`
	// Void says why the rounds and the answers to assessments so far no longer count.
	Void *string `json:"void,omitempty"`
	// Grant says why the count toward the round limit starts again.
	Grant *string `json:"grant,omitempty"`
	// Import says that another tool's session was taken over.
	Import *string `json:"import,omitempty"`
	End    *End    `json:"end,omitempty"`
}

// Begin is the first event of a ledger.
type Begin struct {
	Format int    `json:"format"`
	ID     string `json:"id"`
	Scope  Scope  `json:"scope"`
	Base   string `json:"base"`
}

// Move is where a finding's code is now.
type Move struct {
	ID     string `json:"id"`
	File   string `json:"file"`
	Line   int    `json:"line"`
	CodeID string `json:"codeId"`
	// Code is empty if the quoted code is gone. The finding then keeps what it had.
	Code []diff.Row `json:"code,omitempty"`
	// Quote is set if a reviewer has quoted the code in its new place.
	Quote string `json:"quote,omitempty"`
}

// Step is a step of the finding ID.
type Step struct {
	ID string `json:"id"`
	finding.Step
}

// Apply folds one event into the session.
func (s *Session) Apply(e Event) error {
	switch {
	case e.Begin != nil:
		s.applyBegin(e.Begin, e.Time)
	case s.ID == "":
		return fmt.Errorf("an event comes before the session's beginning")
	case e.Arm != nil:
		if len(e.Arm.Chain) == 0 {
			return fmt.Errorf("a gate has no reviewer")
		}
		s.Gate, s.Base = new(*e.Arm), e.Arm.Pin.Base
	case e.Owner != nil:
		s.Owner = *e.Owner
	case e.Scope != nil:
		s.Scope = *e.Scope
	case e.Block != nil:
		s.severities = *e.Block
		for _, f := range s.Findings {
			s.rate(f)
		}
	case e.Keep != nil:
		s.kept[*e.Keep] = true
	case e.Finding != nil:
		s.applyFinding(*e.Finding)
	case e.Move != nil:
		return s.applyMove(e.Move)
	case e.Step != nil:
		return s.applyStep(e.Step)
	case e.Checks != nil:
		s.Checks = *e.Checks
	case e.Round != nil:
		s.applyRound(*e.Round)
		s.heldIn = append(s.heldIn, s.Worktree)
	case e.Verified != nil && len(s.Rounds) > 0:
		last := &s.Rounds[len(s.Rounds)-1]
		last.Verifier, last.Outcome = e.Verified.By, e.Verified.Outcome
		last.Usage.Add(e.Verified.Usage)
	case e.Assessment != nil:
		s.applyAssessment(*e.Assessment)
	case e.Foreseen != nil:
		s.foreseen = *e.Foreseen
	case e.Void != nil:
		s.salvaged = s.salvaged || *e.Void == wasDamaged
		s.foreseen = Foreseen{}
		for _, a := range s.Assessments {
			a.Partial = nil
		}
		s.valid, s.answers = len(s.Rounds), nil
	case e.Grant != nil:
		s.streak, s.stalled = 0, 0
		clear(s.tries)
	case e.Import != nil:
		s.Imported = *e.Import
	case e.End != nil:
		s.End = e.End
	default:
		return s.applyWhereabouts(e)
	}
	return nil
}

func (s *Session) applyBegin(b *Begin, at time.Time) {
	*s = Session{
		ID:       b.ID,
		Began:    at,
		Scope:    b.Scope,
		Base:     b.Base,
		Findings: []*finding.Finding{},
		Now:      s.Now,
		byID:     map[string]*finding.Finding{},
		kept:     map[string]bool{},
		tries:    map[string]int{},
		pending:  s.pending,
	}
}

// rate works out whether f blocks now.
func (s *Session) rate(f *finding.Finding) { f.Blocking = s.Weighty(f) && !f.IsClosed() }

func (s *Session) applyFinding(f finding.Finding) {
	old := s.byID[f.ID]
	if old == nil {
		old = &finding.Finding{State: finding.Open}
		s.byID[f.ID], s.Findings = old, append(s.Findings, old)
	}
	f.State, f.Resolution, f.ResolutionNote = old.State, old.Resolution, old.ResolutionNote
	f.DuplicateOf, f.Exception, f.History = old.DuplicateOf, old.Exception, old.History
	*old = f
	s.rate(old)
}

func (s *Session) applyMove(m *Move) error {
	f := s.byID[m.ID]
	if f == nil {
		return fmt.Errorf("%q moves but was never raised", m.ID)
	}
	f.File, f.Line, f.CodeID = m.File, m.Line, m.CodeID
	f.Quote = cmp.Or(m.Quote, f.Quote)
	if len(m.Code) > 0 {
		f.Code = m.Code
	}
	return nil
}

func (s *Session) applyStep(step *Step) error {
	f := s.byID[step.ID]
	if f == nil {
		return fmt.Errorf("%q takes a step but was never raised", step.ID)
	}
	s.progress = s.progress || f.Blocking && step.State == finding.Closed
	f.History = append(f.History, step.Step)
	f.State, f.Resolution, f.DuplicateOf, f.Exception = step.State, step.Resolution, step.DuplicateOf, step.Exception
	switch {
	case step.Resolution == "":
		f.ResolutionNote = ""
	case step.Action != finding.Cleared || f.ResolutionNote == "": // a confirmed claim keeps the builder's note
		f.ResolutionNote = finding.Note(step.Note)
	}
	s.rate(f)
	return nil
}

// emit applies an event that a method has already checked, and queues it for the ledger.
func (s *Session) emit(e Event) {
	e.Time = s.Now
	if err := s.Apply(e); err != nil {
		panic("gate: " + err.Error())
	}
	s.pending = append(s.pending, e)
}

// Drain returns the events emitted since the last call.
func (s *Session) Drain() []Event {
	events := s.pending
	s.pending = nil
	return events
}

// step emits a step of f, filling in when it happened and on what code.
func (s *Session) step(f *finding.Finding, step finding.Step) {
	step.Time = s.Now
	step.Round = cmp.Or(step.Round, s.RoundNumber())
	step.CodeID = cmp.Or(step.CodeID, f.CodeID)
	s.emit(Event{Step: &Step{ID: f.ID, Step: step}})
}

// describe emits the description of f, without what its steps decide.
func (s *Session) describe(f finding.Finding) *finding.Finding {
	description := f.Description()
	description.ID = f.ID
	s.emit(Event{Finding: &description})
	return s.byID[f.ID]
}
