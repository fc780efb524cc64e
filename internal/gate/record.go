package gate

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"gainsay/internal/finding"
)

// Result is everything that a round found.
type Result struct {
	// Round has a Failure if some of the content went unreviewed.
	Round Round
	// Empty is true if the change holds nothing to review.
	Empty bool
	// Repeat is true if nothing was new since the last complete round, so that no reviewer was asked.
	Repeat bool
	Moves  []Move
	// Reported are the models' findings. One with an ID repeats that finding.
	Reported []finding.Finding
	// Firing are the findings of the rules and the checks, each with its Fingerprint.
	Firing []finding.Finding
	// Dismissals holds, by fingerprint, the earlier decisions that cover some of Firing.
	Dismissals map[string]Dismissal
	// Ran lists the sources whose silence closes their findings.
	Ran []finding.Source
	// OutOfSight holds the findings whose file is as it was, but is no longer reviewed. Silence does not close them.
	OutOfSight map[string]bool
	Rulings    []Ruling
	// Asked maps each finding that needed a ruling to the length of its history when it was sent.
	Asked map[string]int
	// Foreseen is what the reviewers made of the gate's criteria.
	Foreseen []SeatOpinion
}

// Ruling is the reviewers' word on one finding.
type Ruling struct {
	ID       string
	Resolved bool
	Reason   string
	By       string
	// Exception is true if a fallback of the builder's own vendor gave it.
	Exception bool
	// Undone is true if no reviewer was asked, because the change that had the problem is gone.
	Undone bool
	// Seen is the length of the finding's history when it was sent.
	Seen int
}

// byGainsay takes the steps that follow from the rules alone.
const byGainsay = "gainsay"

func blocks(f *finding.Finding) bool { return f.Blocking }

// NeedsRuling reports whether a round is incomplete unless it rules on f.
func NeedsRuling(f *finding.Finding) bool {
	return f.Blocking && f.Source == finding.Model && f.State != finding.AwaitingPerson
}

// StoodOn reports whether f was ever found in exactly this content.
func StoodOn(f *finding.Finding, content string) bool {
	return slices.ContainsFunc(f.History, func(step finding.Step) bool {
		return step.Action.FoundIt() && step.Content == content
	})
}

// recorder applies one Result.
type recorder struct {
	*Session
	round Round
	// ruled holds the findings that this round has had its say on.
	ruled map[string]bool
}

func (s *Session) recorder(round Round) *recorder { return &recorder{s, round, map[string]bool{}} }

// Record applies a round and returns it with its number and outcome. A repeat
// that changes nothing is not a new round: the last is returned, as reused.
func (s *Session) Record(res Result) (_ Round, reused bool) {
	r := s.recorder(res.Round)
	r.round.Time = s.Now
	r.round.Number = s.RoundNumber() + 1
	if r.round.OfNothing {
		r.round.Number = s.RoundNumber()
	}
	for _, m := range res.Moves {
		s.move(m)
	}
	for _, f := range s.Findings {
		if cameBack(f, r.round.Content) {
			r.open(f, finding.Reopened, byGainsay, "the code is back as it was before the fix")
		}
	}
	for _, f := range res.Reported {
		r.report(f)
	}
	for _, ruling := range res.Rulings {
		r.rule(ruling)
	}
	r.automatic(res)

	if unruled := r.unruled(res.Asked); r.round.Failure == "" && len(unruled) > 0 {
		r.round.Failure = "the reviewer gave no ruling on " + List(unruled)
	}
	r.round.Outcome = Incomplete
	if r.round.Failure == "" {
		r.round.Outcome = s.Outcome(res.Empty)
		r.round.Done = nil
	}
	s.foresee(r.round.Stamp, res.Foreseen)
	_, failed := s.Reviewed()
	last := s.ReviewedIn(s.Worktree)
	if n := len(s.Rounds); r.round.Stopped && n > 0 {
		last, failed = &s.Rounds[n-1], nil
	}
	changesNothing := len(r.ruled)+len(failed) == 0 && last != nil && last.sawTheSame(&r.round)
	if res.Repeat && changesNothing {
		r.round.Number = last.Number
		r.round.Time = last.Time
		r.round.Verifier = last.Verifier
		return r.round, true
	}
	s.emit(Event{Round: &r.round})
	return r.round, false
}

// unruled returns the findings that were sent for a ruling, got none, and have taken no other step meanwhile.
func (r *recorder) unruled(asked map[string]int) (ids []string) {
	for _, f := range r.Findings {
		if seen, sent := asked[f.ID]; sent && !r.ruled[f.ID] && seen == len(f.History) {
			ids = append(ids, f.ID)
		}
	}
	return ids
}

func (r *recorder) take(f *finding.Finding, step finding.Step) {
	step.Round, step.Content = r.round.Number, r.round.Content
	r.ruled[f.ID] = true
	r.step(f, step)
}

func (r *recorder) open(f *finding.Finding, action finding.Action, by, note string) {
	r.take(f, finding.Step{Action: action, State: finding.Open, By: by, Note: note})
}

// mend closes f as fixed, with no reviewer's ruling.
func (r *recorder) mend(f *finding.Finding, by, note string) {
	r.take(f, finding.Step{Action: finding.Cleared, State: finding.Closed, By: by, Resolution: finding.Fixed, Note: note})
}

// move records the place of a finding, if that is new.
func (s *Session) move(m Move) {
	if f := s.byID[m.ID]; f != nil && (f.File != m.File || f.Line != m.Line || f.CodeID != m.CodeID || m.Quote != "") {
		s.emit(Event{Move: &m})
	}
}

func (s *Session) nextID() string {
	for n := len(s.Findings) + 1; ; n++ {
		if id := "F" + strconv.Itoa(n); s.byID[id] == nil {
			return id
		}
	}
}

// report takes in one finding, new or repeated, and returns it as the session has it.
// A repeat never makes a blocker less grave.
func (r *recorder) report(now finding.Finding) *finding.Finding {
	by := strings.Join(now.Reviewers, ", ")
	f := r.original(r.byID[now.ID])
	if f == nil {
		now.ID = r.nextID()
		f = r.describe(now)
		r.open(f, finding.Raised, by, "")
		return f
	}
	now.ID = f.ID
	now.Fingerprint = f.Fingerprint
	now.Source = f.Source
	now.Rule = f.Rule
	if r.Weighty(f) && now.Severity.Rank() > f.Severity.Rank() {
		now.Severity = f.Severity
	}
	last := f.Last()
	reopen := func(why string) { r.open(r.describe(now), finding.Reopened, by, why) }
	graver := r.Weighty(&now) && !r.Weighty(f)
	switch {
	case f.Mended():
		reopen("reported again after it was closed as fixed")
	case f.IsClosed() && f.Source == finding.Model && r.byID[f.DuplicateOf].Mended():
		reopen("reported again after " + f.DuplicateOf + " was closed as fixed")
	case f.IsClosed() && last.CodeID != f.CodeID:
		reopen("reported again, and its code has changed since it was dismissed")
	case graver && (!f.IsClosed() || last.By == finding.ByBuilder):
		r.open(r.describe(now), finding.Escalated, by, "reported again, as a blocker")
	case f.DismissedByPerson() && f.Source == finding.Model:
		r.noteRepeat(f, now)
	case r.ruled[f.ID], !f.Blocking, f.State == finding.AwaitingPerson, now.Section != finding.Issue:
		// There is nothing to uphold.
	case f.Source == finding.Model:
		r.open(f, finding.Upheld, by, now.Why)
	case f.State == finding.Claimed || now.Why != f.Why || now.Quote != f.Quote || !StoodOn(f, r.round.Content):
		r.open(r.describe(now), finding.Upheld, by, "it still fires")
	}
	return f
}

// original follows closed duplicates to the finding that stands for them. It
// stays among the models' findings, since only a rule speaks for a rule's.
func (s *Session) original(f *finding.Finding) *finding.Finding {
	for range s.Findings { // a damaged ledger may hold a circle
		if f == nil || !f.IsClosed() || f.Source != finding.Model {
			break
		}
		of := s.byID[f.DuplicateOf]
		if of == nil || of.Source != finding.Model {
			break
		}
		f = of
	}
	return f
}

// cameBack reports whether f was closed as fixed, and its code or the whole
// change is once more exactly as it was when the problem was there.
func cameBack(f *finding.Finding, content string) bool {
	if !f.Mended() || f.Source != finding.Model {
		return false
	}
	closed := f.Last()
	return slices.ContainsFunc(f.History, func(step finding.Step) bool {
		sameChange := step.Content == content && content != closed.Content
		sameCode := step.CodeID == f.CodeID && f.CodeID != "" && f.CodeID != closed.CodeID
		return step.Action.FoundIt() && (sameChange || sameCode)
	})
}

// awaits reports whether a ruling can apply to f. It answers the claim that was sent, and no later one.
func awaits(f *finding.Finding, ruling Ruling) bool {
	undecided := f.State == finding.Open || f.State == finding.Claimed
	return f.Source == finding.Model && undecided && ruling.Seen == len(f.History)
}

func (r *recorder) rule(ruling Ruling) {
	f := r.Finding(ruling.ID)
	if f == nil || r.ruled[f.ID] || !awaits(f, ruling) {
		return
	}
	switch {
	case ruling.Undone:
		r.mend(f, byGainsay, "the change was undone")
	case !ruling.Resolved:
		if f.Blocking {
			r.open(f, finding.Upheld, ruling.By, ruling.Reason)
		}
	case !f.Resolution.Dispute() && StoodOn(f, r.round.Content):
		if f.Blocking {
			note := ruling.By + " ruled it resolved, but on content in which it was found, so nothing was fixed"
			r.open(f, finding.Upheld, byGainsay, note)
		}
	case f.Resolution.Dispute() && lostDispute(f): // the code went back after the claim was made
		r.take(f, finding.Step{
			Action:      finding.Resolved,
			State:       finding.AwaitingPerson,
			By:          byGainsay,
			Resolution:  f.Resolution,
			DuplicateOf: f.DuplicateOf,
			Note:        string(f.ResolutionNote) + " (a dispute of this code was rejected before)",
		})
	default:
		r.take(f, finding.Step{
			Action:      finding.Cleared,
			State:       finding.Closed,
			By:          ruling.By,
			Note:        ruling.Reason,
			Resolution:  cmp.Or(f.Resolution, finding.Fixed),
			DuplicateOf: f.DuplicateOf,
			Exception:   ruling.Exception && f.Blocking,
		})
	}
}

// automatic raises what the rules and checks report, and closes what they no longer do.
func (r *recorder) automatic(res Result) {
	quiet := map[string]*finding.Finding{}
	for _, f := range r.Findings {
		if f.Source != finding.Model {
			quiet[f.Fingerprint] = f
		}
	}
	for _, now := range res.Firing {
		if f := quiet[now.Fingerprint]; f != nil {
			now.ID = f.ID
			delete(quiet, now.Fingerprint)
			r.move(Move{ID: f.ID, File: now.File, Line: now.Line, CodeID: now.CodeID, Code: now.Code})
		}
		f := r.report(now)
		if dismissal, decided := res.Dismissals[f.Fingerprint]; decided {
			r.dismiss(f, dismissal)
		}
	}
	for _, f := range r.Findings {
		lookedFor := slices.Contains(res.Ran, f.Source) && !res.OutOfSight[f.ID]
		if quiet[f.Fingerprint] == f && !f.IsClosed() && lookedFor {
			r.mend(f, string(f.Source), "it no longer fires")
		}
	}
}
