// Package gate is the life of a session and its findings, and the rule for when
// work may be called done. It does no I/O: a Session is a fold of its events,
// and each method that changes one checks the rules and then emits more.
//
// Events hold decisions, not the inputs to them, so a stored ledger replays to
// the same state whatever later releases decide.
package gate

import (
	"slices"
	"strings"
	"time"

	"gainsay/internal/caller"
	"gainsay/internal/config"
	"gainsay/internal/finding"
)

// Stamp identifies what was looked at.
type Stamp struct {
	Tree string `json:"tree"`
	// Content leaves out the files that are not reviewed.
	Content string `json:"content"`
}

// Pin is the base of a gated session, as git.Pin has it.
type Pin struct {
	Base   string `json:"base"`
	Parent string `json:"parent,omitempty"`
	Head   string `json:"head"`
}

// Gate is what `start` freezes.
type Gate struct {
	Policy config.Policy `json:"policy"`
	// Chain is the reviewer, then its fallbacks.
	Chain []string `json:"chain"`
	Pin   Pin      `json:"pin"`
	Start Stamp    `json:"start"`
	// Below is the local branch that the work is stacked on, if that is not the default one.
	Below string `json:"below,omitempty"`
	// Task is the title of the task that has these Criteria.
	Task     string             `json:"task,omitempty"`
	Criteria []string           `json:"criteria,omitempty"`
	Dropped  []DroppedCriterion `json:"dropped,omitempty"`
	// TaskText is the start of the task as it was written, with secrets masked.
	TaskText string `json:"taskText,omitempty"`
	// Unwatched are the files whose edits git was ignoring at the start.
	Unwatched []string `json:"unwatched,omitempty"`
}

// Verdict is the gate's last word.
type Verdict string

// The verdicts.
const (
	Clean               Verdict = "clean"
	CleanWithExceptions Verdict = "clean_with_accepted_exceptions"
	NoWork              Verdict = "nothing_to_review"
	Unresolved          Verdict = "unresolved"
	MaxRoundsReached    Verdict = "max_rounds_reached"
)

// Passed reports whether v lets the work through.
func (v Verdict) Passed() bool { return v == Clean || v == CleanWithExceptions || v == NoWork }

// End is how a session finished.
type End struct {
	Time    time.Time `json:"time"`
	Verdict Verdict   `json:"verdict"`
	// Abandoned is true if a person ended it without a pass.
	Abandoned bool   `json:"abandoned,omitempty"`
	Note      string `json:"note,omitempty"`
	Stamp
}

// Session is the state of one ledger. The zero value has not begun.
type Session struct {
	ID    string    `json:"id"`
	Began time.Time `json:"began"`
	Scope Scope     `json:"scope"`
	Base  string    `json:"base"`
	// Gate is nil unless `start` armed one.
	Gate        *Gate              `json:"gate,omitempty"`
	Owner       caller.Agent       `json:"owner,omitzero"`
	Findings    []*finding.Finding `json:"findings"`
	Rounds      []Round            `json:"rounds"`
	Assessments []*Assessment      `json:"assessments,omitempty"`
	Checks      CheckRun           `json:"checks,omitzero"`
	End         *End               `json:"end,omitempty"`
	// Imported identifies the review-by-opp session that was taken over, if any.
	Imported string `json:"imported,omitempty"`

	// Branch is the one that the work is on in the ledger's own worktree. A format 1 session has none.
	Branch string `json:"branch,omitempty"`
	// Worktree is that of the last Site. Covered and Ceded are those of the events Cover and Cede.
	Worktree string   `json:"worktree,omitempty"`
	Covered  []string `json:"covered,omitempty"`
	Ceded    []string `json:"ceded,omitempty"`
	// Unread is the stray work that a person has waived.
	Unread    []Stray   `json:"unread,omitempty"`
	Inventory Inventory `json:"-"`

	// Now dates the events that are emitted.
	Now time.Time `json:"-"`

	severities []finding.Severity
	byID       map[string]*finding.Finding
	// kept holds the ids of the findings that block whatever their severity.
	kept map[string]bool
	// heldIn has the Worktree of each round.
	heldIn []string
	// valid is the index of the first round that still counts as a review.
	valid int
	// streak and stalled count toward the round limit.
	streak, stalled int
	// tries counts, by id, the answers that each assessment has had while it held the gate.
	tries map[string]int
	// answers are the versions of assessments that came from a reviewer, and still count.
	answers  []*Assessment
	foreseen Foreseen
	// progress is true if a blocker was closed since a model last answered.
	progress bool
	salvaged bool
	pending  []Event
}

// Active reports whether the session has begun and not ended.
func (s *Session) Active() bool { return s.ID != "" && s.End == nil }

// Gated reports whether a gate is armed now.
func (s *Session) Gated() bool { return s.Gate != nil && s.End == nil }

// Finding returns the finding with this id, in either case, or nil.
func (s *Session) Finding(id string) *finding.Finding { return s.byID[strings.ToUpper(id)] }

// Weighty reports whether f blocks for as long as it is not closed.
func (s *Session) Weighty(f *finding.Finding) bool {
	always := f.Source == finding.Check || s.kept[f.ID]
	return f.Section == finding.Issue && (always || slices.Contains(s.severities, f.Severity))
}

// Blockers returns the findings that block, by priority.
func (s *Session) Blockers() []*finding.Finding {
	return finding.Sorted(finding.Where(s.Findings, blocks))
}

// Exceptions returns the ids of the findings, assessments and stray work that were let through.
func (s *Session) Exceptions() (ids []string) {
	for _, f := range s.Findings {
		if f.Exception {
			ids = append(ids, f.ID)
		}
	}
	for _, a := range s.Assessments {
		if a.State == AssessmentWaived {
			ids = append(ids, a.ID)
		}
	}
	for _, u := range s.Unread {
		ids = append(ids, u.ID)
	}
	return ids
}
