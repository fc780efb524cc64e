package term

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"gainsay/internal/code/secret"
	"gainsay/internal/command/session"
	"gainsay/internal/finding"
	"gainsay/internal/gate"
	"gainsay/internal/ledger/memory"
	"gainsay/internal/text"
	"gainsay/internal/worktree"
)

// Status writes a session at a glance.
func (p *Page) Status(st *session.Status) {
	s := st.Session
	switch {
	case st.Decision.Has(gate.LedgerDamaged):
		p.Gate(st.Decision)
		return
	case s.ID == "" && st.LeftOpen.Next != "":
		p.LeftOpen(st.LeftOpen, false)
		p.Next(st.LeftOpen.Next)
		return
	case s.ID == "":
		p.heading(1, bold, "No session in this worktree")
		p.line("Review once with %s, or arm the gate.", p.name("gainsay review"))
		p.Next("gainsay start")
		return
	case s.End != nil:
		rounds := text.Count(s.RoundNumber(), "round")
		p.heading(1, bold, fmt.Sprintf("No gate. The last session ended after %s: %s", rounds, s.End.Verdict))
	case s.Gated():
		p.heading(1, bold, fmt.Sprintf("Gated session, round %d", s.RoundNumber()))
	default:
		p.heading(1, bold, fmt.Sprintf("No gate. Review session, round %d", s.RoundNumber()))
	}
	p.settings(st)
	all := finding.Sorted(s.Findings)
	in := func(want finding.State) []*finding.Finding {
		return finding.Where(all, func(f *finding.Finding) bool { return f.State == want && f.Blocking })
	}
	note := func(f *finding.Finding) string { return f.Status() + ": " + string(f.ResolutionNote) }
	p.list("Open blockers", in(finding.Open), func(*finding.Finding) string { return "" })
	p.list("Claimed", in(finding.Claimed), (*finding.Finding).Status)
	p.list("Awaiting a person", in(finding.AwaitingPerson), note)
	others := finding.Where(all, func(f *finding.Finding) bool { return !f.Blocking && !f.IsClosed() })
	shown := finding.Where(others, func(f *finding.Finding) bool { return st.Policy.IncludeNitpicks || !f.Minor() })
	p.list("Not blocking", shown, func(f *finding.Finding) string { return string(f.Section) })
	if len(shown) < len(others) {
		p.folded(others, "")
	}
	p.list("Closed", finding.Where(all, (*finding.Finding).IsClosed), (*finding.Finding).Status)
	if len(s.Assessments) > 0 {
		p.heading(2, bold, "Assessments")
	}
	for _, a := range s.Assessments {
		target := p.prose(text.Clip(a.Target, 120))
		p.item("%s (%s) %s", p.paint(bold, a.ID), a.Mode, joined(target, string(a.Verdict), string(a.State)))
	}
	p.LeftOpen(st.LeftOpen, false)
	switch {
	case s.Gated():
		p.Gate(st.Decision)
	case st.LeftOpen.Next != "" && len(s.Blockers()) == 0:
		p.Next(st.LeftOpen.Next)
	case s.End != nil:
		p.Next("gainsay start")
	default:
		p.heading(2, bold, "Finalize would say: "+string(st.Decision.Verdict))
		p.reasons(st.Decision)
	}
}

func (p *Page) settings(st *session.Status) {
	s, policy := st.Session, st.Policy
	name, fallbacks := policy.Backend, ""
	if s.Gate != nil {
		policy, name = &s.Gate.Policy.Config, s.Gate.Chain[0]
		if len(s.Gate.Chain) > 1 {
			fallbacks = "falls back to " + p.prose(strings.Join(s.Gate.Chain[1:], ", "))
		}
	}
	by := gate.Reviewer{Name: name, Model: policy.For(name).Model, Effort: policy.For(name).Effort}
	if last, _ := s.Reviewed(); last != nil && len(last.Reviewers) > 0 {
		by = last.Reviewers[0]
	}
	p.labelled("Reviewer", joined(p.reviewer(by), fallbacks, "context "+policy.ContextScope))
	var severities []string
	for _, severity := range policy.BlockingSeverities {
		severities = append(severities, string(severity))
	}
	var rounds string
	if s.Gate != nil {
		rounds = fmt.Sprintf("at most %s in a row without a pass", text.Count(policy.MaxRounds, "round"))
	}
	p.labelled("Policy", joined(cmp.Or(strings.Join(severities, ", "), "no severities")+" block",
		fmt.Sprintf("confidence %d or more", policy.MinConfidence), rounds, "waivers by the "+policy.Waivers))
	p.field("Excluded", text.Clip(strings.Join(policy.Exclude, " "), 300))
	for _, check := range policy.Checks {
		p.labelled("Check", p.name(text.Clip(secret.Mask(check), 200)))
	}
	p.field("Base", text.Short(s.Base))
	p.field("Owner", text.Clip(s.Owner.ID, 80))
	if s.Gate != nil {
		p.Criteria(s.Gate.Conditions(s.Gate.Criteria))
	}
}

// Criteria echoes what a task is held to.
func (p *Page) Criteria(criteria []gate.Condition) {
	for _, c := range criteria {
		p.field(c.ID, c.Text)
	}
}

// Changed writes where the named findings and assessments now stand, and the gate.
func (p *Page) Changed(st *session.Status, ids []string) {
	for _, id := range ids[:min(len(ids), mostLines)] {
		if f := st.Session.Finding(id); f != nil && f.State == finding.Closed {
			p.item("%s is closed: %s.", f.ID, f.Status())
		} else if f != nil {
			p.item("%s is %s.", f.ID, f.Status())
		} else if a := st.Session.Assessment(id); a != nil {
			p.item("%s is %s.", a.ID, a.State)
		}
	}
	if g := st.Session.Gate; g != nil && slices.ContainsFunc(ids, gate.IsCriterionID) {
		for _, dropped := range g.Dropped {
			p.field("Dropped", dropped.Text)
		}
		p.Criteria(g.Conditions(g.Criteria))
	}
	p.gap()
	p.reasons(st.Decision)
}

// Final writes the gate's last word.
func (p *Page) Final(st *session.Status) {
	s := st.Session
	if !st.Decision.Verdict.Passed() {
		p.Gate(st.Decision)
		return
	}
	p.heading(1, green, "Passed: "+string(st.Decision.Verdict))
	if last, _ := s.Reviewed(); last == nil || last.Files == 0 {
		p.line("No reviewable file differs from the base, so there was nothing to review.")
	} else {
		p.line("%s reviewed in %s, with %s.",
			text.Count(last.Files, "file"), text.Count(s.RoundNumber(), "round"), text.Count(len(s.Findings), "finding"))
	}
	if s.ID != "" && !s.Scope.CanVouchForCommit() {
		p.line("It covers only %s.", p.name(s.Scope.Review()))
	}
	p.gaps(st.Decision.Gaps)
	exceptions := finding.Where(s.Findings, func(f *finding.Finding) bool { return f.Exception })
	p.list("Exceptions", exceptions, func(f *finding.Finding) string {
		return fmt.Sprintf("%s by %s: %s", f.Resolution, f.Last().By, f.ResolutionNote)
	})
	for _, a := range s.Assessments {
		if a.State == gate.AssessmentWaived {
			p.item("%s %s", p.paint(bold, a.ID), joined(p.prose(a.Target), "waived: "+p.prose(a.WaiverNote)))
		}
	}
}

// gaps names what a pass does not vouch for.
func (p *Page) gaps(gaps gate.Gaps) {
	few(p, "Not read", gaps.Unread, p.skipped)
	p.unsent(gaps.Unsent)
	for _, doubt := range gaps.Doubts {
		p.field("Open question", fmt.Sprintf("%s (%s) %s", doubt.ID, doubt.Severity, doubt.Title))
	}
	for _, check := range gaps.ChecksNotRun {
		p.labelled("Check not run", p.name(text.Clip(check, 200))+" (it needs "+p.name("gainsay trust")+")")
	}
}

func (p *Page) unsent(requests []string) {
	p.field("Asked for, and not sent", strings.Join(requests, ", "))
}

// Abandoned says that a session has ended without a pass.
func (p *Page) Abandoned(st *session.Status) {
	p.heading(1, yellow, "Abandoned: "+string(st.Decision.Verdict))
	p.line("The gate is off, and the work did not pass. %s shows the session.", p.name("gainsay report"))
}

// worklistInFull is how many findings one worklist shows in full.
const worklistInFull = 10

// Worklist writes findings for an agent to work through.
func (p *Page) Worklist(st *session.Status, todo []*finding.Finding) {
	if st.Decision.Has(gate.LedgerDamaged) {
		p.Gate(st.Decision)
		return
	}
	assessmentHolds := st.Session.Active() && slices.ContainsFunc(st.Session.Assessments, (*gate.Assessment).Holds)
	if len(todo) == 0 && st.LeftOpen.Next != "" && !assessmentHolds {
		p.LeftOpen(st.LeftOpen, true)
		p.Next(st.LeftOpen.Next)
		return
	}
	if len(todo) == 0 {
		p.heading(1, green, "No open findings")
		for _, a := range st.Session.Assessments {
			if a.Holds() && st.Session.Active() {
				p.texts("To fix for "+a.ID, a.Final.FixItems)
			}
		}
		p.reasons(st.Decision)
		return
	}
	p.heading(1, bold, text.Count(len(todo), "finding")+" to work through")
	for _, f := range todo[:min(len(todo), worklistInFull)] {
		p.Finding(f)
	}
	if more := len(todo) - worklistInFull; more > 0 {
		p.gap()
		p.line("%d more follow when these are resolved.", more)
	}
	p.LeftOpen(st.LeftOpen, false)
	p.howToResolve(todo[0])
}

// LeftOpen lists the blockers that are in no session, with their grounds if inFull.
func (p *Page) LeftOpen(left worktree.LeftOpen, inFull bool) {
	if len(left.Findings) == 0 {
		return
	}
	p.heading(2, red, text.Count(len(left.Findings), "blocker")+" left open by earlier reviews of this branch")
	for _, f := range left.Findings[:min(len(left.Findings), worklistInFull)] {
		about := joined(p.prose(f.Title), p.name(f.Place()))
		if inFull {
			about = joined(about, p.prose(f.Why), p.prose(f.Fix))
		}
		p.item("(%s) %s", f.Severity, about)
	}
	p.gap()
	p.line("%s brings them into the session, where they can be closed.", p.name(left.Next))
}

// howToResolve ends a page that has shown findings in full.
func (p *Page) howToResolve(first *finding.Finding) {
	p.heading(2, bold, "How to resolve")
	p.line("Check each against the code. Then fix it, or dispute it with evidence. The reviewer rules on what you claim.")
	p.item("%s after the edit", p.name("--as fixed"))
	p.item("%s, or %s, with the evidence in the note", p.name("--as false_positive"), p.name("--as duplicate --of ID"))
	p.item("%s for a real problem that stays; a person must then accept a blocker",
		p.name("--as wont_fix|accepted_risk|deferred"))
	p.Next("gainsay resolve " + first.ID + ` --as fixed --note "what changed"`)
}

// Started says what a gate was armed with.
func (p *Page) Started(st *session.Status) {
	p.heading(1, green, "The gate is armed")
	p.settings(st)
	d := st.Decision
	untouched := len(st.Session.Rounds)+len(st.Session.Assessments) == 0
	onlyCriteriaAreOpen := len(d.Reasons) == 1 && d.Has(gate.AssessmentNeeded)
	if d.Verdict.Passed() || untouched && onlyCriteriaAreOpen {
		p.gap()
		p.line("Do the work, then have it reviewed.")
		p.Next("gainsay review")
		return
	}
	p.Gate(st.Decision)
}

// Sessions lists archived sessions. last holds the last review of each, by its id.
func (p *Page) Sessions(sessions []*gate.Session, last map[string]memory.Entry) {
	if len(sessions) == 0 {
		p.line("No session has been archived.")
	}
	for _, s := range sessions {
		p.item("%s", joined(p.name(s.ID), s.Scope.Kind, string(s.Ended().Verdict),
			text.Count(s.RoundNumber(), "round"), text.Count(len(s.Findings), "finding"), p.work(last[s.ID])))
	}
	p.gap()
	p.line("%s lists the reviews of all worktrees, also of removed ones.", p.name("gainsay log"))
}
