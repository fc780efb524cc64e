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
	UnreadWork        = "unread_work"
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
	// Empty is true if no path has changed.
	Empty bool
	Gaps
	// Worktree names the one that the content is in, as Site does.
	Worktree string
	// Strays is the work that lies outside the change. Elsewhere are the reviewed contents of the gate's other worktrees.
	Strays    []Stray
	Elsewhere []Stamp
	// Beside names the uncommitted edits that a review of some paths, or of something brought in, has not read.
	Beside string
	// OffBranch is set if the branch has nothing to do with the gate's.
	OffBranch *Stray
	// Running is true while a review runs, and Detached if no command is waiting for its result.
	Running, Detached bool
	// Damage says what is wrong with the ledger.
	Damage string
}

func (f Facts) is(s Stamp) bool { return s != Stamp{} && f.Is(s) }

// isExactly is like is, but the skipped paths count too, as they do for the checks and the rules.
func (f Facts) isExactly(s Stamp) bool { return f.is(s) && (s.Tree == "" || f.is(Stamp{Tree: s.Tree})) }

// holdsTheWork reports whether a stamp is of the content here or, with no work here, of that in another worktree.
func (f Facts) holdsTheWork(s Stamp) bool {
	return f.is(s) || f.Empty && slices.ContainsFunc(f.Elsewhere, s.Same)
}

// stuckIf marks a reason that the builder can do nothing about, if cannot is true.
func (r Reason) stuckIf(cannot bool) Reason {
	r.stuck = cannot
	return r
}

func reason(code, message, next string) Reason {
	return Reason{Code: code, Message: message, next: next}
}

// Decision is what `finalize` would say.
type Decision struct {
	Verdict Verdict  `json:"verdict"`
	Reasons []Reason `json:"reasons"`
	// Next is the command to run next.
	Next string `json:"next"`
	Gaps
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
		const message = "A review is running. The next command waits for it, and prints its result."
		reasons = append(reasons, reason(ReviewRunning, message, Wait))
	}
	if f.OffBranch != nil {
		reasons = append(reasons, reason(UnreadWork, f.OffBranch.What, f.OffBranch.Next))
		return st.conclude(append(reasons, st.findingReasons()...))
	}
	d := st.conclude(slices.Concat(
		reasons,
		strayReasons(f.Strays, false),
		st.findingReasons(),
		st.contentReasons(f),
		st.personReasons(),
		strayReasons(f.Strays, true),
		st.assessmentReasons(f),
	))
	if d.Verdict == Clean && f.Empty && len(f.Elsewhere) == 0 {
		d.Verdict = NoWork
	}
	if d.Verdict == NoWork && st.Gated && st.neverReviewed() {
		d.Next = st.Review // once the work is done
	}
	d.Gaps = f.Gaps
	return d
}

func damaged(how string) Reason {
	return reason(LedgerDamaged, "The ledger is damaged: "+text.Clip(how, 200)+".", "gainsay resume")
}

func (st Summary) findingReasons() (reasons []Reason) {
	if n := st.Open.Count; n > 0 {
		message := text.Count(n, "open blocking finding") + ": " + st.Open.String() + "."
		reasons = append(reasons, reason(OpenFindings, message, "gainsay fix"))
	}
	if n := st.Claimed.Count; n > 0 {
		message := text.Count(n, "claim") + " that the reviewer has not confirmed: " + st.Claimed.String() + "."
		reasons = append(reasons, reason(UnconfirmedClaims, message, st.Review))
	}
	return reasons
}

func (st Summary) neverReviewed() bool { return st.Reviewed == Stamp{} }

func (st Summary) contentReasons(f Facts) []Reason {
	reviewed := f.isExactly(st.Reviewed) || f.Empty && st.neverReviewed()
	needsReview := !reviewed || st.Claimed.Count > 0
	switch {
	case needsReview && f.is(st.Failed):
		return []Reason{reason(ReviewFailed, "The last review did not complete: "+st.Failure, st.Review).stuckIf(true)}
	case !needsReview && st.Open.Count == 0 && f.Beside != "":
		message := "The last review did not read the uncommitted edits to " + f.Beside + "."
		return []Reason{reason(UnreviewedChanges, message, Scope{}.Review())}
	case reviewed:
		return nil
	case f.is(st.Reviewed):
		const message = "A path that no model reads has changed, so the checks and rules must run again. " +
			"That needs no model call."
		return []Reason{reason(UnreviewedChanges, message, st.Review)}
	case st.neverReviewed():
		return []Reason{reason(UnreviewedChanges, "The change has not been reviewed.", st.Review)}
	}
	return []Reason{reason(UnreviewedChanges, "The code has changed since its last complete review.", st.Review)}
}

func (st Summary) assessmentReasons(f Facts) []Reason {
	switch {
	case st.Held != nil:
		return []Reason{reason(AssessmentNeeded, "Assessment "+st.Held.Message, st.Held.Next).stuckIf(f.is(st.Held.Failed))}
	case st.TaskNeeded && !f.holdsTheWork(st.Task):
		const message = "The task's criteria have no PASS on this content. Give your own verdict: pass, fix or uncertain."
		return []Reason{reason(AssessmentNeeded, message, reassess("", ModeTask))}
	}
	return nil
}

func (st Summary) personReasons() []Reason {
	if st.Awaiting.Count == 0 {
		return nil
	}
	message := "Only a person can accept " + st.Awaiting.String() +
		", so an agent should ask. In Claude Code they can type /gainsay:waive."
	next := "gainsay waive " + Words(st.Awaiting.IDs) + ` --note "why"`
	return []Reason{reason(AwaitingPerson, message, next).stuckIf(true)}
}

// LimitRefusal refuses a model call past the round limit.
func LimitRefusal(limit string) *fault.Refusal {
	return &fault.Refusal{
		Code: RoundLimit,
		Message: "No reviewer will be called, because " + limit + ". Only a person can grant more, " +
			"so an agent should stop and ask. In Claude Code they can type /gainsay:resume.",
		Next: "gainsay resume",
	}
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
