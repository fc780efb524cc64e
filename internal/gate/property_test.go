package gate

import (
	"encoding/json"
	"flag"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"gainsay/internal/caller"
	"gainsay/internal/config"
	"gainsay/internal/finding"
)

// world plays a builder, a reviewer and a person who do anything at all. It
// keeps its own account of what they did, and holds the session to that.
type world struct {
	s      *Session
	events []Event
	policy config.Config
	// code is the version of each function. A check fails while the last is 1.
	code [3]int
	// sent is a review that has begun and is not yet recorded.
	sent *Result
	seen map[string]int

	// reviewed and assessed hold the contents that have a complete review, and a PASS of the task.
	reviewed, assessed map[string]bool
	taskExcused        bool
	// unpassed counts the answered rounds since a pass or a person's word.
	unpassed int
}

func (w *world) stamp() Stamp {
	return Stamp{Tree: fmt.Sprint("tree", w.code), Content: fmt.Sprint(w.code)}
}

func (w *world) codeID(function int) string { return fmt.Sprint(function, "/", w.code[function]) }

func one[T any](t *rapid.T, label string, of ...T) T { return rapid.SampledFrom(of).Draw(t, label) }

func (w *world) someID(t *rapid.T) string {
	return fmt.Sprint("F", rapid.IntRange(1, len(w.s.Findings)+1).Draw(t, "id"))
}

func replayed(t *rapid.T, events []Event) *Session {
	s := &Session{}
	for _, e := range events {
		if err := s.Apply(e); err != nil {
			t.Fatal(err)
		}
	}
	return s
}

// act runs one command as the ledger would, and checks that only the blockers in mayClose stop blocking.
func (w *world) act(t *rapid.T, mayClose []string, do func() error) {
	before := w.s.Blockers()
	if do() != nil {
		w.s = replayed(t, w.events)
		return
	}
	w.events = append(w.events, w.s.Drain()...)
	for _, f := range before {
		now := w.s.Finding(f.ID)
		if now == nil || !now.Blocking && (now.State != finding.Closed || !slices.Contains(mayClose, f.ID)) {
			t.Fatalf("%s stopped blocking with no ruling and no person: %+v", f.ID, now)
		}
	}
}

func (w *world) Edit(t *rapid.T) { w.code[one(t, "function", 0, 1, 2)] = one(t, "version", 0, 1, 2) }

func (w *world) Resolve(t *rapid.T) {
	c := Claim{
		IDs:     []string{w.someID(t)},
		As:      one(t, "as", finding.Resolutions...),
		Note:    "why",
		By:      one(t, "by", caller.Builder, caller.Builder, caller.Person),
		Content: w.stamp().Content,
		Waivers: config.WaiversBuilder,
	}
	if c.As == finding.Duplicate {
		c.Of = w.someID(t)
	}
	var mayClose []string
	if c.By == caller.Person && c.As != finding.Fixed || c.As.Exception() && w.policy.Waivers == config.WaiversBuilder {
		mayClose = c.IDs
	}
	w.act(t, mayClose, func() error { return w.s.Resolve(c) })
}

func (w *world) Waive(t *rapid.T) {
	ids := []string{one(t, "what", w.someID(t), TaskID)}
	w.act(t, ids, func() error { return w.s.Waive(ids, "", "why", w.stamp().Content) })
	w.taskExcused = w.taskExcused || ids[0] == TaskID
	if len(w.s.Blockers()) == 0 {
		w.unpassed = 0
	}
}

func (w *world) Resume(t *rapid.T) {
	if one(t, "person", false, true) {
		w.unpassed = 0
		w.act(t, nil, func() error { w.s.Grant(); return nil })
	}
	w.act(t, nil, func() error { w.s.Arm(*w.s.Gate); return nil })
	if one(t, "damaged", false, false, false, true) {
		w.act(t, nil, func() error { w.s.Distrust(); return nil })
		w.reviewed, w.assessed, w.taskExcused = map[string]bool{}, map[string]bool{}, false
	}
}

// Review sends a review, or takes in the answer to the one that was sent, so that anything can happen in between.
func (w *world) Review(t *rapid.T) {
	if w.sent == nil && w.s.Limit() == "" {
		w.send(t)
		if one(t, "slow", false, false, true) {
			return
		}
	}
	if w.sent != nil {
		w.answer(t)
	}
}

func (w *world) send(t *rapid.T) {
	res := &Result{Round: Round{Stamp: w.stamp(), Answered: true}, Asked: map[string]int{}, Ran: []finding.Source{finding.Check}}
	w.sent, w.seen = res, map[string]int{}
	for _, f := range w.s.Findings {
		w.seen[f.ID] = len(f.History)
		if f.Source == finding.Model {
			res.Moves = append(res.Moves, Move{ID: f.ID, Line: f.Line, CodeID: w.codeID(f.Line)})
		}
		if NeedsRuling(f) {
			res.Asked[f.ID] = len(f.History)
		}
	}
	if w.code[2] == 1 {
		res.Firing = []finding.Finding{
			{Source: finding.Check, Section: finding.Issue, Severity: finding.High, Fingerprint: "check", CodeID: "check"},
		}
	}
	for range one(t, "reports", 0, 0, 0, 1, 2) {
		f := finding.Finding{
			Source:    finding.Model,
			Line:      one(t, "function", 0, 1),
			Reviewers: []string{"model"},
			Severity:  one(t, "severity", finding.High, finding.Low),
			Section:   one(t, "section", finding.Issue, finding.Issue, finding.Question),
		}
		if old := w.s.Finding(w.someID(t)); old != nil && old.Source == finding.Model {
			f.ID, f.Line = old.ID, old.Line
		}
		f.CodeID = w.codeID(f.Line)
		res.Reported = append(res.Reported, f)
	}
}

func (w *world) answer(t *rapid.T) {
	res := *w.sent
	w.sent = nil
	var mayClose []string
	complete := true
	for _, f := range w.s.Findings {
		ruling := one(t, "ruling", "resolved", "resolved", "resolved", "stands", "none")
		if ruling != "none" {
			res.Rulings = append(res.Rulings, Ruling{ID: f.ID, Resolved: ruling == "resolved", By: "model", Seen: w.seen[f.ID]})
		}
		// Only a dispute can be granted on the very content in which the problem was found.
		grantable := f.Resolution.Dispute() || f.History[0].Content != res.Round.Content
		granted := ruling == "resolved" && f.State != finding.AwaitingPerson && grantable
		if f.Source == finding.Model && granted || f.Source == finding.Check && len(res.Firing) == 0 {
			mayClose = append(mayClose, f.ID)
		}
	}
	if one(t, "crash", false, false, false, false, true) {
		res.Round.Failure, res.Round.Answered, res.Rulings, res.Reported, complete = "it crashed", false, nil, nil, false
	}
	var round Round
	w.act(t, mayClose, func() error { round, _ = w.s.Record(res); return nil })
	for id, steps := range res.Asked {
		complete = complete && len(w.s.Finding(id).History) > steps
	}
	if round.Complete() && !complete {
		t.Fatalf("round %d counts as complete", round.Number)
	}
	w.reviewed[res.Round.Content] = w.reviewed[res.Round.Content] || complete
	if round.Outcome == Pass {
		w.unpassed = 0
	} else if round.Answered {
		w.unpassed++
	}
	if w.unpassed > w.policy.MaxRounds {
		t.Fatalf("%d rounds in a row did not pass, and the limit is %d", w.unpassed, w.policy.MaxRounds)
	}
}

func (w *world) Assess(t *rapid.T) {
	a := Assessment{Mode: ModeTask, Stamp: w.stamp(), Conditions: []Condition{{ID: "C1", Text: "works"}}, Asked: true}
	if old := w.s.Assessment(TaskID); old != nil {
		a.ID = old.ID
	}
	a.Builder.Verdict = one(t, "builder", VerdictPass, VerdictPass, VerdictFix, VerdictUncertain)
	a.Cross.Verdict = one(t, "reviewer", VerdictPass, VerdictPass, VerdictFix)
	if old := w.s.Answer(&a); old != nil {
		a.Cross, a.Asked = old.Cross, false
	} else if w.s.AssessmentLimit() != "" {
		return
	}
	w.act(t, nil, func() error { w.s.Assess(a); return nil })
	if a.Builder.Verdict == VerdictUncertain && one(t, "decide", true, false) {
		w.act(t, nil, func() error {
			_, err := w.s.Decide(Opinion{Verdict: VerdictPass}, caller.Builder, w.stamp())
			return err
		})
		w.taskExcused = w.taskExcused || w.policy.Waivers == config.WaiversBuilder
	}
	w.assessed[a.Content] = w.assessed[a.Content] || a.Cross.Verdict == VerdictPass && a.Builder.Verdict != VerdictFix
}

// Check holds after every action.
func (w *world) Check(t *rapid.T) {
	st, now := w.s.Summary(), w.stamp()
	facts := Facts{Is: now.Same}
	d := st.Decide(facts)
	unclosed := func(f *finding.Finding) bool { return w.s.Weighty(f) && f.State != finding.Closed }
	if d.Verdict.Passed() {
		switch {
		case slices.ContainsFunc(w.s.Findings, unclosed):
			t.Fatal("it passes with a blocker that is not closed")
		case !w.reviewed[now.Content]:
			t.Fatal("it passes on content that has no complete review")
		case len(st.Gate.Criteria) > 0 && !w.assessed[now.Content] && !w.taskExcused:
			t.Fatal("it passes with no PASS of the task")
		}
	} else if len(d.Reasons) == 0 || !strings.HasPrefix(d.Next, "gainsay ") {
		t.Fatalf("it refuses with no reason or no next command: %+v", d)
	}

	blocks := 0
	for ; st.Stop(facts, blocks).Block != ""; blocks++ {
		if blocks >= w.policy.MaxBlocks || d.Verdict.Passed() {
			t.Fatalf("block number %d, with the verdict %s", blocks+1, d.Verdict)
		}
	}
	begun := now != st.Gate.Start || len(w.s.Blockers()) > 0
	told := strings.HasPrefix(st.Stop(facts, blocks).Tell, NotDone)
	if told && d.Verdict.Passed() || !told && !d.Verdict.Passed() && begun {
		t.Fatalf("the person is told: %t, with the verdict %s", told, d.Verdict)
	}
}

func encoded(t *rapid.T, value any) string {
	data, err := json.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestAnySequenceOfActions(t *testing.T) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "400"} {
		if f := flag.Lookup(name); f.Value.String() == f.DefValue && f.Value.Set(value) != nil {
			t.Fatal("cannot set", name)
		}
	}
	passes := 0
	rapid.Check(t, func(t *rapid.T) {
		w := &world{s: &Session{}, policy: config.Default(), reviewed: map[string]bool{}, assessed: map[string]bool{}}
		w.policy.MaxRounds, w.policy.MaxBlocks = one(t, "maxRounds", 4, 2), one(t, "maxBlocks", 5, 1)
		w.policy.Waivers = one(t, "waivers", config.WaiversPerson, config.WaiversBuilder)
		w.s.Begin("session", Scope{Kind: ScopeWorktree}, "base")
		criteria := one(t, "criteria", nil, []string{"works"})
		w.s.Arm(Gate{Policy: config.Policy{Config: w.policy}, Chain: []string{"model"}, Start: w.stamp(), Criteria: criteria})
		w.events = w.s.Drain()
		actions := []func(*rapid.T){w.Review, w.Edit, w.Resolve, w.Review, w.Resolve, w.Assess, w.Waive, w.Resume}
		for range rapid.IntRange(20, 120).Draw(t, "actions") {
			actions[rapid.IntRange(0, len(actions)-1).Draw(t, "action")](t)
			w.Check(t)
			if len(w.s.Findings) > 0 && w.s.Summary().Decide(Facts{Is: w.stamp().Same}).Verdict.Passed() {
				passes++
			}
		}

		if !reflect.DeepEqual(replayed(t, w.events), w.s) {
			t.Fatal("the events replay to another state")
		}
		var stored []Event
		if err := json.Unmarshal([]byte(encoded(t, w.events)), &stored); err != nil {
			t.Fatal(err)
		}
		s := replayed(t, stored)
		if got, want := encoded(t, []any{s, s.Summary()}), encoded(t, []any{w.s, w.s.Summary()}); got != want {
			t.Fatalf("the stored events replay to\n%s\nand not to\n%s", got, want)
		}
	})
	if passes == 0 {
		t.Error("no sequence with a finding ever passed, so the test shows nothing")
	}
}
