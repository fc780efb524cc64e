package gate

import (
	"reflect"
	"slices"
	"strings"

	"gainsay/internal/caller"
	"gainsay/internal/finding"
)

// Begin starts a new session in place of this one.
func (s *Session) Begin(id string, scope Scope, base string) {
	s.emit(Event{Begin: &Begin{Format: Format, ID: id, Scope: scope, Base: base}})
}

// Block sets the severities that block. What the builder closed while it did
// not block goes back to being a claim.
func (s *Session) Block(severities []finding.Severity) {
	if slices.Equal(s.severities, severities) {
		return
	}
	if s.Gate == nil {
		s.keepBlockers(severities)
	}
	s.emit(Event{Block: new(append([]finding.Severity{}, severities...))})
	s.doubt("its severity now blocks", func(f *finding.Finding) bool { return f.Last().By == finding.ByBuilder && !f.Exception })
}

// doubt makes each closed blocker that suspect accepts need a ruling again.
func (s *Session) doubt(why string, suspect func(*finding.Finding) bool) {
	for _, f := range s.Findings {
		if f.IsClosed() && s.Weighty(f) && suspect(f) {
			s.reclaim(f, f.Resolution, byGainsay, string(f.ResolutionNote)+" (open to a ruling again: "+why+")")
		}
	}
}

// reclaim gives f a resolution that is still to be confirmed.
func (s *Session) reclaim(f *finding.Finding, as finding.Resolution, by, note string) {
	step := finding.Step{
		Action:      finding.Resolved,
		By:          by,
		State:       finding.Claimed,
		Resolution:  as,
		Note:        note,
		DuplicateOf: f.DuplicateOf,
	}
	switch {
	case !s.Weighty(f):
		step.State = finding.Closed
	case as.Exception(), as.Dispute() && f.Source != finding.Model:
		step.State = finding.AwaitingPerson
	}
	s.step(f, step)
}

// keepBlockers has what was raised as a blocker stay one, though its severity is not among those that are to block.
func (s *Session) keepBlockers(severities []finding.Severity) {
	for _, f := range s.Findings {
		if s.Weighty(f) && !s.kept[f.ID] && !slices.Contains(severities, f.Severity) {
			s.emit(Event{Keep: &f.ID})
		}
	}
}

// Arm adds the gate, or replaces it. Nothing that was decided under other
// rules is taken on trust: the content needs a new review, and a blocker stays
// closed only if a person or this gate's reviewer closed it.
func (s *Session) Arm(g Gate) {
	old := s.Gate
	if old == nil {
		s.keepBlockers(g.Policy.BlockingSeverities)
	}
	if !reflect.DeepEqual(old, &g) {
		s.emit(Event{Arm: &g})
	}
	s.Block(g.Policy.BlockingSeverities)
	if old == nil {
		s.emit(Event{Grant: new("the gate was armed")})
		s.doubtUngated(g.Chain[0])
	}
	if old == nil || !sameReview(old, &g) {
		s.void("the gate's base or policy was set")
	}
}

// doubtUngated reopens what was settled before the gate was armed: by a verifier, or by a reviewer other than the gate's.
func (s *Session) doubtUngated(reviewer string) {
	for _, f := range s.Findings {
		if f.Verification == finding.Refuted {
			issue := *f
			issue.Section, issue.Doubt, issue.Verification = finding.Issue, "", finding.Disputed
			s.describe(issue)
		}
	}
	trusted := func(by string) bool {
		return slices.Contains([]string{finding.ByPerson, string(finding.Rules), string(finding.Check), reviewer}, by)
	}
	s.doubt("the gate was armed", func(f *finding.Finding) bool {
		return !slices.ContainsFunc(strings.Split(f.Last().By, ", "), trusted)
	})
}

// Reconsider puts back before these reviewers each blocker that one of them raised, and that was closed in a round
// without it. Otherwise its next pass would vouch for the ruling of whichever reviewer the builder had turned to.
func (s *Session) Reconsider(reviewers []string) {
	if s.Gate != nil { // the gate's reviewer takes part in every round
		return
	}
	for _, reviewer := range reviewers {
		s.doubt("another reviewer closed it", func(f *finding.Finding) bool {
			last := f.Last()
			foundIt := func(step finding.Step) bool {
				return step.Action.FoundIt() && slices.Contains(strings.Split(step.By, ", "), reviewer)
			}
			raisedIt := slices.Contains(f.Reviewers, reviewer) || slices.ContainsFunc(f.History, foundIt)
			isRuling := last.Action == finding.Cleared && last.By != byGainsay
			tookPart := func(r Round) bool { return r.Number == last.Round && r.By(reviewer) }
			return f.Source == finding.Model && raisedIt && isRuling && !slices.ContainsFunc(s.Rounds, tookPart)
		})
	}
}

// void makes every review so far count for nothing, and the task's PASS too.
func (s *Session) void(why string) {
	s.emit(Event{Void: &why})
	if task := s.Assessment(TaskID); task != nil && task.State != AssessmentWaived && task.Stamp != (Stamp{}) {
		stale := task.revised()
		stale.Stamp = Stamp{}
		s.emit(Event{Assessment: &stale})
	}
}

// sameReview reports whether a review under one gate is as good as under the other.
func sameReview(a, b *Gate) bool {
	return a.Pin.Base == b.Pin.Base && a.Chain[0] == b.Chain[0] && a.Policy.SameReview(b.Policy)
}

// SetScope records how the session's change was last asked for.
func (s *Session) SetScope(scope Scope) {
	if scope != s.Scope {
		s.emit(Event{Scope: &scope})
	}
}

// SetOwner gives the gate to an agent session. An unknown vendor leaves the known one.
func (s *Session) SetOwner(o caller.Agent) {
	if o.Vendor == "" {
		o.Vendor = s.Owner.Vendor
	}
	if o != s.Owner {
		s.emit(Event{Owner: &o})
	}
}

// Grant lets the rounds go on, on a person's word. It reports whether any had been counted.
func (s *Session) Grant() bool {
	counted := s.streak+len(s.tries) > 0
	if counted {
		s.emit(Event{Grant: new("a person resumed the session")})
	}
	return counted
}

const wasDamaged = "the ledger was damaged"

// Salvaged reports whether the session may have lost events.
func (s *Session) Salvaged() bool { return s.salvaged }

// Distrust follows the replay of a ledger that cannot be shown to be whole.
// Every blocker is open to a ruling again, and no review or assessment counts.
func (s *Session) Distrust() {
	s.void(wasDamaged)
	for _, f := range s.Findings {
		if len(f.History) == 0 { // the step that raised it is lost
			s.step(f, finding.Step{Action: finding.Raised, State: finding.Open, By: strings.Join(f.Reviewers, ", ")})
		}
	}
	s.doubt(wasDamaged, func(*finding.Finding) bool { return true })
	for _, a := range s.Assessments {
		again := a.revised()
		again.State, again.Stamp, again.Failure = AssessmentOpen, Stamp{}, wasDamaged
		s.emit(Event{Assessment: &again})
	}
}

// Import takes over the findings of another tool's session. The builder made
// all of their closures, so those of blockers arrive as claims.
func (s *Session) Import(source string, findings []finding.Finding) {
	s.emit(Event{Import: &source})
	for _, in := range findings {
		in.ID = ""
		f := s.recorder(Round{}).report(in)
		if in.Resolution != "" {
			s.reclaim(f, in.Resolution, finding.ByBuilder, string(in.ResolutionNote))
		}
	}
}

// Finalize ends the session if the gate is open on the content now.
func (s *Session) Finalize(now Stamp, f Facts) Decision {
	f.Is = now.Same
	d := s.SummaryIn(f.Worktree).Decide(f)
	if d.Verdict.Passed() && s.Active() {
		s.emit(Event{End: &End{Time: s.Now, Verdict: d.Verdict, Stamp: now}})
	}
	return d
}

// Abandon ends the session without a pass, on a person's word.
func (s *Session) Abandon(note string) {
	verdict := Unresolved
	if s.Limit() != "" {
		verdict = MaxRoundsReached
	}
	s.emit(Event{End: &End{Time: s.Now, Verdict: verdict, Abandoned: true, Note: note}})
}

// Ended returns the decision of a session that is over, or that was left for
// another, as it stood on the content of its last round.
func (s *Session) Ended() Decision {
	var last Stamp
	if n := len(s.Rounds); n > 0 {
		last = s.Rounds[n-1].Stamp
	}
	round, _ := s.Reviewed()
	gaps := s.Gaps(round)
	gaps.Unread = slices.Concat(gaps.Unread, s.WaivedPaths())
	if s.End != nil && !s.End.Abandoned {
		return Decision{Verdict: s.End.Verdict, Reasons: []Reason{}, Gaps: gaps}
	}
	return s.Summary().Decide(Facts{Is: last.Same, Gaps: gaps})
}

// Same reports whether two stamps are of the same reviewable content.
func (s Stamp) Same(t Stamp) bool {
	return s.Content != "" && s.Content == t.Content || s.Tree != "" && s.Tree == t.Tree
}
