// Package finding defines the one finding type. Reviewers convert into it, the
// ledger stores it, and reports convert out of it.
package finding

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"time"

	"gainsay/internal/code/diff"
	"gainsay/internal/text"
)

// Severity says how much harm a finding does.
type Severity string

// The severities.
const (
	Critical Severity = "critical"
	High     Severity = "high"
	Medium   Severity = "medium"
	Low      Severity = "low"
	Info     Severity = "info"
)

// Severities lists them all, worst first.
var Severities = []Severity{Critical, High, Medium, Low, Info}

// Rank is 0 for the worst severity, and -1 for one that does not exist.
func (s Severity) Rank() int { return slices.Index(Severities, s) }

// Grave reports whether s is critical or high.
func (s Severity) Grave() bool { return s == Critical || s == High }

// Section says where a finding is shown. Only an issue can block.
type Section string

// The sections.
const (
	Issue    Section = "issue"
	Question Section = "question"
	Nitpick  Section = "nitpick"
)

// State is a finding's place in its lifecycle.
type State string

// The states.
const (
	Open           State = "open"
	Claimed        State = "claimed"
	AwaitingPerson State = "awaiting_person"
	Closed         State = "closed"
)

// Resolution is how a finding was, or is claimed to be, dealt with.
type Resolution string

// The resolutions.
const (
	Fixed         Resolution = "fixed"
	FalsePositive Resolution = "false_positive"
	Duplicate     Resolution = "duplicate"
	WontFix       Resolution = "wont_fix"
	AcceptedRisk  Resolution = "accepted_risk"
	Deferred      Resolution = "deferred"
)

// Resolutions lists them all.
var Resolutions = []Resolution{Fixed, FalsePositive, Duplicate, WontFix, AcceptedRisk, Deferred}

// Exception reports whether r admits the problem and leaves it in.
func (r Resolution) Exception() bool { return r == WontFix || r == AcceptedRisk || r == Deferred }

// Dispute reports whether r denies that there is a problem of its own.
func (r Resolution) Dispute() bool { return r == FalsePositive || r == Duplicate }

// MarshalJSON writes no resolution as null.
func (r Resolution) MarshalJSON() ([]byte, error) { return Note(r).MarshalJSON() }

// Note is text that is null in JSON when it is empty.
type Note string

// MarshalJSON writes an empty note as null.
func (n Note) MarshalJSON() ([]byte, error) {
	if n == "" {
		return []byte("null"), nil
	}
	return json.Marshal(string(n))
}

// Source says what raised a finding.
type Source string

// The sources. No model rules on a finding from Rules or Check.
const (
	Model Source = "model"
	Rules Source = "rules"
	Check Source = "check"
)

// Verification is what a second model made of an issue.
type Verification string

// The verifications. A gated review has none.
const (
	Unverified Verification = "unverified"
	Confirmed  Verification = "confirmed"
	Unsure     Verification = "unsure"
	Refuted    Verification = "refuted"
	// Disputed is a refuted critical or high issue, which stays an issue.
	Disputed Verification = "disputed"
)

// Finding is one reported problem. All its text is untrusted, with secrets masked.
type Finding struct {
	ID       string   `json:"id"`
	Title    string   `json:"title"`
	Severity Severity `json:"severity"`
	Category string   `json:"category"`
	// File is empty, and Line is 0, for a finding that has no place.
	File       string  `json:"file"`
	Line       int     `json:"line"`
	Why        string  `json:"why"`
	Fix        string  `json:"fix"`
	Confidence int     `json:"confidence"`
	Section    Section `json:"section"`
	// Blocking is true for an issue of a blocking severity that is not closed.
	Blocking       bool       `json:"blocking"`
	State          State      `json:"state"`
	Resolution     Resolution `json:"resolution"`
	ResolutionNote Note       `json:"resolutionNote"`
	DuplicateOf    string     `json:"duplicateOf,omitempty"`
	// Exception is true for a blocker that was closed, but not by an independent reviewer or a fix.
	Exception bool `json:"exception,omitempty"`

	Source Source `json:"source"`
	// Rule names the rule, or is the shell line of the check.
	Rule string `json:"rule,omitempty"`
	// Reviewers are those that reported it.
	Reviewers []string `json:"reviewers,omitempty"`
	Quote     string   `json:"quote,omitempty"`
	// Code is a few lines around Line.
	Code []diff.Row `json:"code,omitempty"`
	// CodeID is a digest of that code. It survives line moves.
	CodeID string `json:"codeId,omitempty"`
	// Fingerprint is set once, and is the same for the same problem in another session.
	Fingerprint string `json:"fingerprint,omitempty"`
	// Distinct is true if the finding is known to differ from another on the same lines.
	Distinct bool `json:"distinct,omitempty"`
	// Withdrawn is true for a finding that its reviewer took back in a later turn. Doubt has the reason.
	Withdrawn bool `json:"withdrawn,omitempty"`
	// Doubt says why a finding is an open question.
	Doubt          string       `json:"doubt,omitempty"`
	Verification   Verification `json:"verification,omitempty"`
	VerifierReason string       `json:"verifierReason,omitempty"`

	History []Step `json:"history,omitempty"`
}

// Action is one kind of step in a finding's story.
type Action string

// The actions.
const (
	Raised    Action = "raised"
	Resolved  Action = "resolved"  // the builder or a person gave a resolution
	Upheld    Action = "upheld"    // ruled "stands", reported again, or still firing
	Cleared   Action = "cleared"   // ruled "resolved", or no longer firing
	Waived    Action = "waived"    // a person accepted it
	Reopened  Action = "reopened"  // it came back after it was closed
	Escalated Action = "escalated" // reported again, as a blocker
)

// Who takes a step when it is not a reviewer.
const (
	ByBuilder = "builder"
	ByPerson  = "person"
)

// Step is one entry of a finding's story, with the state that it left.
type Step struct {
	Action Action    `json:"action"`
	Time   time.Time `json:"time"`
	Round  int       `json:"round"`
	// By is ByBuilder, ByPerson or the names of reviewers.
	By          string     `json:"by"`
	State       State      `json:"state"`
	Resolution  Resolution `json:"resolution,omitempty"`
	Note        string     `json:"note,omitempty"`
	DuplicateOf string     `json:"duplicateOf,omitempty"`
	Exception   bool       `json:"exception,omitempty"`
	// Decision is the id of the decision from outside the session that the step applies.
	Decision string `json:"decision,omitempty"`
	// Content and CodeID identify the whole change and the finding's own code at that time.
	Content string `json:"content,omitempty"`
	CodeID  string `json:"codeId,omitempty"`
}

// Last returns the latest step, or the zero one if there is none.
func (f *Finding) Last() Step {
	if len(f.History) == 0 {
		return Step{}
	}
	return f.History[len(f.History)-1]
}

// IsClosed reports whether f is closed.
func (f *Finding) IsClosed() bool { return f.State == Closed }

// Minor reports whether f is too slight for short output, which only counts it: a nitpick, or a low question.
func (f *Finding) Minor() bool {
	return f.Section == Nitpick || f.Section == Question && (f.Severity == Low || f.Severity == Info)
}

// Pending reports whether f is in this section and not closed.
func (s Section) Pending(f *Finding) bool { return f.Section == s && !f.IsClosed() }

// Place returns "file:line" for display, or less where less is known.
func (f *Finding) Place() string {
	if f.Line == 0 || f.File == "" {
		return text.Path(f.File)
	}
	return text.Path(f.File) + ":" + strconv.Itoa(f.Line)
}

// Where returns the findings that keep accepts.
func Where(findings []*Finding, keep func(*Finding) bool) []*Finding {
	return slices.DeleteFunc(slices.Clone(findings), func(f *Finding) bool { return !keep(f) })
}

// Sorted returns findings by priority: blockers first, then by severity, by
// how many reviewers agree, and by confidence. Ties keep their order.
func Sorted(findings []*Finding) []*Finding {
	last := func(b bool) int {
		if b {
			return 1
		}
		return 0
	}
	sorted := append([]*Finding{}, findings...)
	slices.SortStableFunc(sorted, func(a, b *Finding) int {
		return cmp.Or(
			last(!a.Blocking)-last(!b.Blocking),
			last(a.State == Closed)-last(b.State == Closed),
			last(a.Section != Issue)-last(b.Section != Issue),
			a.Severity.Rank()-b.Severity.Rank(),
			len(b.Reviewers)-len(a.Reviewers),
			b.Confidence-a.Confidence,
		)
	})
	return sorted
}
