package gate

import (
	"cmp"
	"slices"
	"strings"

	"gainsay/internal/fault"
	"gainsay/internal/text"
)

// Codes of the reasons that the gate is shut.
const (
	OpenFindings      = "open_findings"
	UnconfirmedClaims = "unconfirmed_claims"
	AwaitingPerson    = fault.AwaitingPerson
	UnreviewedChanges = "unreviewed_changes"
	ReviewFailed      = "review_failed"
	ReviewRunning     = "review_running"
	AssessmentNeeded  = "assessment_needed"
	RoundLimit        = "round_limit"
	LedgerDamaged     = "ledger_damaged"
)

// Reason is one thing that keeps the gate shut.
type Reason struct {
	Code    string `json:"code"`
	Message string `json:"message"`

	next string
	// stuck is true if the builder can do nothing about it.
	stuck bool
}

// Facts are what the gate needs to know of the world outside the ledger.
type Facts struct {
	// Is reports whether the content is now that of a stamp. It may be costly.
	Is func(Stamp) bool
	// Empty is true if the change holds nothing to review.
	Empty bool
	// Shelved is the command that brings back work that has been put aside, leaving the change empty.
	Shelved string
	Running bool
	// Damage says what is wrong with the ledger.
	Damage string
}

func (f Facts) is(s Stamp) bool { return s != Stamp{} && f.Is(s) }

// Decision is what `finalize` would say.
type Decision struct {
	Verdict Verdict  `json:"verdict"`
	Reasons []Reason `json:"reasons"`
	// Next is the command to run next.
	Next string `json:"next"`
}

// Has reports whether code is among the reasons.
func (d Decision) Has(code string) bool {
	return slices.ContainsFunc(d.Reasons, func(r Reason) bool { return r.Code == code })
}

// Explain lists the reasons, and ends with the next command.
func (d Decision) Explain() string {
	var b strings.Builder
	for _, r := range d.Reasons {
		b.WriteString("- " + r.Message + "\n")
	}
	return b.String() + "Next: " + d.Next
}

// Decide says whether the work may be called done, and if not, why.
func (st Summary) Decide(f Facts) Decision {
	if f.Damage != "" {
		return st.conclude([]Reason{damaged(f.Damage)})
	}
	var reasons []Reason
	if f.Running {
		reasons = append(reasons, Reason{Code: ReviewRunning, Message: "A review is running. The next command waits for it, and prints its result.", next: st.Review})
	}
	return st.conclude(slices.Concat(reasons, st.findingReasons(), st.contentReasons(f), st.personReasons()))
}

func damaged(how string) Reason {
	return Reason{Code: LedgerDamaged, Message: "The ledger is damaged: " + text.Clip(how, 200) + ".", next: "gainsay resume"}
}

func (st Summary) findingReasons() (reasons []Reason) {
	if n := st.Open.Count; n > 0 {
		reasons = append(reasons, Reason{Code: OpenFindings, next: "gainsay fix",
			Message: text.Count(n, "open blocking finding") + ": " + st.Open.String() + "."})
	}
	if n := st.Claimed.Count; n > 0 {
		reasons = append(reasons, Reason{Code: UnconfirmedClaims, next: st.Review,
			Message: text.Count(n, "claim") + " that the reviewer has not confirmed: " + st.Claimed.String() + "."})
	}
	return reasons
}

func (st Summary) contentReasons(f Facts) (reasons []Reason) {
	reviewed := f.is(st.Reviewed) || f.Empty && st.Reviewed == Stamp{}
	switch {
	case f.Shelved != "":
		reasons = append(reasons, Reason{Code: UnreviewedChanges, next: f.Shelved,
			Message: "The work has been put aside, and nothing is left to pass. Bring it back, or a person can abandon the session."})
	case f.is(st.Failed) && (!reviewed || st.Claimed.Count > 0):
		reasons = append(reasons, Reason{Code: ReviewFailed, Message: "The last review did not complete: " + st.Failure, next: st.Review, stuck: true})
	case !reviewed && st.Reviewed == Stamp{}:
		reasons = append(reasons, Reason{Code: UnreviewedChanges, Message: "The change has not been reviewed.", next: st.Review})
	case !reviewed:
		reasons = append(reasons, Reason{Code: UnreviewedChanges, Message: "The code has changed since its last complete review.", next: st.Review})
	}
	switch {
	case st.Held != nil:
		reasons = append(reasons, Reason{Code: AssessmentNeeded, Message: "Assessment " + st.Held.Message, next: st.Held.Next, stuck: f.is(st.Held.Failed)})
	case st.TaskNeeded && !f.is(st.Task):
		reasons = append(reasons, Reason{Code: AssessmentNeeded, Message: "The task's criteria have no PASS on this content. Give your own verdict: pass, fix or uncertain.", next: reassess("", ModeTask)})
	}
	return reasons
}

func (st Summary) personReasons() []Reason {
	if st.Awaiting.Count == 0 {
		return nil
	}
	return []Reason{{Code: AwaitingPerson, stuck: true,
		Message: "Only a person can accept " + st.Awaiting.String() + ", so an agent should ask. In Claude Code they can type /gainsay:waive.",
		next:    "gainsay waive " + Words(st.Awaiting.IDs) + ` --note "why"`}}
}

// LimitRefusal refuses a model call past the round limit.
func LimitRefusal(limit string) *fault.Refusal {
	return &fault.Refusal{Code: RoundLimit, Next: "gainsay resume",
		Message: "No reviewer will be called, because " + limit + ". Only a person can grant more, so an agent should stop and ask. In Claude Code they can type /gainsay:resume."}
}

func (st Summary) conclude(reasons []Reason) Decision {
	d := Decision{Verdict: Unresolved, Reasons: append([]Reason{}, reasons...)}
	var limit string
	if d.Has(AssessmentNeeded) {
		limit = st.AssessmentLimit
	}
	if d.Has(OpenFindings) || d.Has(UnconfirmedClaims) || d.Has(UnreviewedChanges) || d.Has(ReviewFailed) {
		limit = cmp.Or(st.Limit, limit)
	}
	switch {
	case st.Abandoned != "" && !d.Has(LedgerDamaged):
		d.Verdict, d.Next = st.Abandoned, "gainsay start"
		if len(reasons) == 0 {
			d.Reasons = append(d.Reasons, Reason{Code: UnreviewedChanges, Message: "A person ended this session without a pass."})
		}
	case limit != "":
		refusal := LimitRefusal(limit)
		d.Verdict, d.Next = MaxRoundsReached, refusal.Next
		d.Reasons = append(d.Reasons, Reason{Code: RoundLimit, Message: refusal.Message, stuck: true})
	case len(reasons) > 0:
		d.Next = reasons[0].next
	case st.Exceptions > 0:
		d.Verdict, d.Next = CleanWithExceptions, "gainsay finalize"
	default:
		d.Verdict, d.Next = Clean, "gainsay finalize"
	}
	return d
}
