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

// Decision is what `finalize` would say.
type Decision struct {
	Verdict Verdict  `json:"verdict"`
	Reasons []Reason `json:"reasons"`
	// Next is the command to run next.
	Next string `json:"next"`
	Gaps
}

// Has reports whether any of codes is among the reasons.
func (d Decision) Has(codes ...string) bool {
	return slices.ContainsFunc(d.Reasons, func(r Reason) bool { return slices.Contains(codes, r.Code) })
}

// add gives one more reason, with the command that deals with it.
func (d *Decision) add(code, message, next string) { d.addStuck(false, code, message, next) }

// addStuck is add for a reason that the builder may be unable to do anything about.
func (d *Decision) addStuck(stuck bool, code, message, next string) {
	d.Reasons = append(d.Reasons, Reason{code, message, next, stuck})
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
	d := Decision{Reasons: []Reason{}}
	if f.Damage != "" {
		d.add(LedgerDamaged, "The ledger is damaged: "+text.Clip(f.Damage, 200)+".", "gainsay resume")
		return st.conclude(d)
	}
	if f.Running {
		d.add(ReviewRunning, "A review is running. The next command waits for it, and prints its result.", Wait)
	}
	if f.OffBranch != nil {
		d.add(UnreadWork, f.OffBranch.What, f.OffBranch.Next)
		d.addFindings(st)
		return st.conclude(d)
	}
	d.addStrays(f.Strays, false)
	d.addFindings(st)
	d.addContent(st, f)
	d.addAwaiting(st)
	d.addStrays(f.Strays, true)
	d.addAssessments(st, f)
	d = st.conclude(d)
	if d.Verdict == Clean && f.Empty && len(f.Elsewhere) == 0 {
		d.Verdict = NoWork
	}
	if d.Verdict == NoWork && st.Gated && st.neverReviewed() {
		d.Next = st.Review // once the work is done
	}
	d.Gaps = f.Gaps
	return d
}

func (d *Decision) addFindings(st Summary) {
	if n := st.Open.Count; n > 0 {
		d.add(OpenFindings, text.Count(n, "open blocking finding")+": "+st.Open.String()+".", "gainsay fix")
	}
	if n := st.Claimed.Count; n > 0 {
		message := text.Count(n, "claim") + " that the reviewer has not confirmed: " + st.Claimed.String() + "."
		d.add(UnconfirmedClaims, message, st.Review)
	}
}

func (st Summary) neverReviewed() bool { return st.Reviewed == Stamp{} }

func (d *Decision) addContent(st Summary, f Facts) {
	reviewed := f.isExactly(st.Reviewed) || f.Empty && st.neverReviewed()
	needsReview := !reviewed || st.Claimed.Count > 0
	switch {
	case needsReview && f.is(st.Failed):
		d.addStuck(true, ReviewFailed, "The last review did not complete: "+st.Failure, st.Review)
	case !needsReview && st.Open.Count == 0 && f.Beside != "":
		d.add(UnreviewedChanges, "The last review did not read the uncommitted edits to "+f.Beside+".", Scope{}.Review())
	case reviewed:
	case f.is(st.Reviewed):
		const message = "A path that no model reads has changed, so the checks and rules must run again. " +
			"That needs no model call."
		d.add(UnreviewedChanges, message, st.Review)
	case st.neverReviewed():
		d.add(UnreviewedChanges, "The change has not been reviewed.", st.Review)
	default:
		d.add(UnreviewedChanges, "The code has changed since its last complete review.", st.Review)
	}
}

func (d *Decision) addAssessments(st Summary, f Facts) {
	switch {
	case st.Held != nil:
		d.addStuck(f.is(st.Held.Failed), AssessmentNeeded, "Assessment "+st.Held.Message, st.Held.Next)
	case st.TaskNeeded && !f.holdsTheWork(st.Task):
		const message = "The task's criteria have no PASS on this content. Give your own verdict: pass, fix or uncertain."
		d.add(AssessmentNeeded, message, reassess("", ModeTask))
	}
}

func (d *Decision) addAwaiting(st Summary) {
	if st.Awaiting.Count > 0 {
		message := "Only a person can accept " + st.Awaiting.String() +
			", so an agent should ask. In Claude Code they can type /gainsay:waive."
		d.addStuck(true, AwaitingPerson, message, "gainsay waive "+Words(st.Awaiting.IDs)+` --note "why"`)
	}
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

// conclude gives d the verdict and the next command that follow from its reasons.
func (st Summary) conclude(d Decision) Decision {
	var limit string
	if d.Has(AssessmentNeeded) {
		limit = st.AssessmentLimit
	}
	if d.Has(OpenFindings, UnconfirmedClaims, UnreviewedChanges, ReviewFailed) {
		limit = cmp.Or(st.Limit, limit)
	}
	switch {
	case st.Abandoned != "" && !d.Has(LedgerDamaged):
		d.Verdict, d.Next = st.Abandoned, "gainsay start"
		if len(d.Reasons) == 0 {
			d.add(UnreviewedChanges, "A person ended this session without a pass.", d.Next)
		}
	case limit != "":
		refusal := LimitRefusal(limit)
		d.Verdict, d.Next = MaxRoundsReached, refusal.Next
		d.addStuck(true, RoundLimit, refusal.Message, refusal.Next)
	case len(d.Reasons) > 0:
		d.Verdict, d.Next = Unresolved, d.Reasons[0].next
	case st.Exceptions > 0:
		d.Verdict, d.Next = CleanWithExceptions, "gainsay finalize"
	default:
		d.Verdict, d.Next = Clean, "gainsay finalize"
	}
	return d
}
