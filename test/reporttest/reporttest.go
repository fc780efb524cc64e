// Package reporttest builds reports for tests, through the gate's own methods.
package reporttest

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"gainsay/internal/caller"
	"gainsay/internal/code/diff"
	"gainsay/internal/config"
	"gainsay/internal/finding"
	"gainsay/internal/gate"
	"gainsay/internal/report"
)

// PolicyURL is in every session's policy, and must be in no report.
const PolicyURL = "http://models.corp.example:8000/v1"

const base = "4be1c07a9d2f6e3581b0c4d7a6f9e2135c8d0b47"

// story plays a gated session.
type story struct {
	testing.TB
	*gate.Session
	patches []diff.Patch
	stamp   gate.Stamp
}

func begin(t testing.TB, task string, criteria []string, patches ...diff.Patch) *story {
	s := &story{TB: t, Session: &gate.Session{Now: time.Date(2026, 3, 9, 14, 5, 0, 0, time.UTC)}, patches: patches}
	s.Begin("20260309-140500", gate.Scope{Kind: gate.ScopeWorktree}, base)
	s.Arm(gate.Gate{Chain: []string{"codex"}, Pin: gate.Pin{Base: base}, Task: task, Criteria: criteria,
		Policy: config.Policy{Config: config.Config{MaxRounds: 4, StalledThreshold: 2, BlockingSeverities: finding.Severities[:3],
			Backends: map[string]config.Backend{"corp": {URL: PolicyURL}}}}})
	return s
}

func (s *story) must(err error) {
	if err != nil {
		s.Fatal(err)
	}
}

// round reviews new content.
func (s *story) round(res gate.Result) {
	n := len(s.Rounds) + 1
	s.Now = s.Now.Add(7 * time.Minute)
	s.stamp = gate.Stamp{Tree: fmt.Sprint(n, "f3a9c5e71b2d84"), Content: fmt.Sprint("content", n)}
	r := &res.Round
	r.Stamp, r.Base, r.Answered, r.Risk, r.Files, r.Added, r.Removed = s.stamp, base, true, "medium", len(s.patches), 24, 3
	r.Usage = gate.Usage{Calls: 1, PromptBytes: 72000 / n, InputTokens: 18400 / n, OutputTokens: 2150 / n}
	if r.Reviewers == nil {
		r.Reviewers = []gate.Reviewer{{Name: "codex", Model: "gpt-5"}}
	}
	for i, ruling := range res.Rulings {
		res.Rulings[i].By, res.Rulings[i].Seen = r.Reviewers[0].Name, len(s.Finding(ruling.ID).History)
	}
	s.Record(res)
}

func (s *story) claim(id string, as finding.Resolution, note string) {
	s.must(s.Resolve(gate.Claim{IDs: []string{id}, As: as, Note: note, By: caller.Builder, Content: "edited"}))
}

func (s *story) report(project string) report.Report {
	decision := s.Finalize(s.stamp, gate.Facts{})
	decision.Gaps = s.Ended().Gaps
	return report.Report{Session: s.Session, Decision: decision, Patches: s.patches, Project: project, Version: "1.2.0"}
}

// patch makes one block from lines that each begin with their mark.
func patch(path string, status diff.Status, first int, lines string) diff.Patch {
	var rows []diff.Row
	old, now := first, first
	for line := range strings.SplitSeq(lines, "\n") {
		row := diff.Row{Mark: line[:1], Number: now, Text: line[1:]}
		if row.Mark == "-" {
			row.Number = old
		} else {
			now++
		}
		if row.Mark != "+" {
			old++
		}
		rows = append(rows, row)
	}
	return diff.Patch{Path: path, OldPath: path, Status: status, Blocks: [][]diff.Row{rows}}
}

func issue(p diff.Patch, line int, severity finding.Severity, category, title, why, fix string) finding.Finding {
	rows := p.Blocks[0]
	at := slices.IndexFunc(rows, func(r diff.Row) bool { return r.Number == line && r.Mark != "-" })
	return finding.Finding{Title: title, Severity: severity, Category: category, File: p.Path, Line: line, Why: why, Fix: fix,
		Confidence: 92, Section: finding.Issue, Source: finding.Model, Reviewers: []string{"codex"},
		Code: rows[max(at-1, 0):min(at+2, len(rows))], CodeID: title, Fingerprint: fmt.Sprintf("%s-%d", category, line)}
}

const refund = ` // Refund returns part or all of a charge.
-func (s *Service) Refund(ctx context.Context, id string) error {
-	charge, err := s.load(ctx, id)
+func (s *Service) Refund(ctx context.Context, id string, cents int64) error {
+	charge, err := s.db.Charge(ctx, "SELECT * FROM charges WHERE id = $1", id)
 	if err != nil {
 		return fmt.Errorf("load charge %q: %w", id, err)
 	}
+	if cents <= 0 || cents > charge.Cents {
+		return ErrAmount
+	}
+	for range 3 { // the gateway drops a request now and then
+		if err = s.gateway.Refund(ctx, charge.Ref, cents); err == nil {
+			break
+		}
+	}
 	return err
 }`

const form = `+export async function submit(id: string, amount: string) {
+  const cents = parseFloat(amount) * 100;
+  const res = await fetch("/api/refunds", { method: "POST", body: JSON.stringify({ id, cents }) });
+  return res.ok;
+}`

// Sample is a session with findings in each state. With passed, it goes on to its end.
func Sample(t testing.TB, passed bool) report.Report {
	server, client := patch("billing/refund.go", diff.Modified, 40, refund), patch("web/refund form.ts", diff.Added, 1, form)
	criteria := []string{"A refund never exceeds what is left of the charge", "Support staff can enter an amount"}
	manual := patch("docs/billing.md", diff.Modified, 12, "-Refunds are whole.\n+Refunds may be partial.")
	s := begin(t, "Partial refunds", criteria, server, client, manual)

	injection := issue(server, 42, finding.Critical, "security", "The charge id is pasted into SQL",
		"`id` comes from the request, so a caller can read any table.", "Pass `id` as a parameter.")
	injection.Code = []diff.Row{{Mark: "+", Number: 42,
		Text: "\tcharge, err := s.db.Charge(ctx, \"SELECT * FROM charges WHERE id = '\"+id+\"'\")"}}
	question := issue(client, 3, finding.Medium, "security", "Is this route covered by the CSRF check?",
		"The request sends no token.", "")
	question.Section, question.Confidence, question.Doubt = finding.Question, 55, "its confidence is below 70"
	nitpick := issue(client, 1, finding.Info, "style", "`submit` says little",
		"The name fits any form.", "Call it `submitRefund`.")
	nitpick.Section = finding.Nitpick
	skipped := []diff.Skipped{{File: "go.sum", Reason: "lock file"}}
	s.round(gate.Result{Round: gate.Round{Skipped: skipped,
		Summary: "Adds partial refunds, from the support form down to the gateway.\n\n" +
			"- `Refund` takes an amount, and tries the gateway three times.\n- A new form posts to `/api/refunds`."},
		Reported: []finding.Finding{injection,
			issue(server, 46, finding.High, "correctness", "Earlier refunds are not counted",
				"Two refunds of 60% each pass this check, so more goes out than was charged.",
				"Compare with what is left:\n```go\n"+
					"if cents <= 0 || cents > charge.Cents-charge.Refunded {\n\treturn ErrAmount\n}\n```"),
			issue(server, 50, finding.Medium, "reliability", "A retry can refund twice",
				"A request that timed out may have gone through.", "Send an idempotency key."),
			issue(client, 2, finding.Medium, "correctness", "Cents are not rounded",
				"`19.99 * 100` is 1998.9999999999998, which the server refuses.", "Use `Math.round`."),
			question, nitpick}})
	s.claim("F1", finding.Fixed, "The id is now a query parameter.")
	s.claim("F2", finding.FalsePositive, "The gateway refuses too much.")
	s.claim("F3", finding.AcceptedRisk, "The gateway has no idempotency keys yet.")
	s.must(s.Waive([]string{"F3"}, "", "Finance reconciles refunds daily.", "edited"))
	s.round(gate.Result{Round: gate.Round{Skipped: skipped}, Rulings: []gate.Ruling{
		{ID: "F1", Resolved: true, Reason: "The query is constant."},
		{ID: "F2", Reason: "The gateway checks each refund alone, not their sum."},
		{ID: "F4", Reason: "The line is unchanged."},
	}})
	s.claim("F4", finding.Fixed, "Rounded before sending.")

	cross := gate.Opinion{Verdict: gate.VerdictFix, Reason: "The first criterion fails on a second refund.",
		FixItems: []string{"Subtract earlier refunds."}}
	first := gate.Condition{ID: "C1", Text: criteria[0], Met: "no", Evidence: "`Refund` compares with the whole charge."}
	if passed {
		s.claim("F2", finding.Fixed, "Earlier refunds are subtracted.")
		s.round(gate.Result{Round: gate.Round{Skipped: skipped}, Rulings: []gate.Ruling{
			{ID: "F2", Resolved: true}, {ID: "F4", Resolved: true},
		}})
		cross = gate.Opinion{Verdict: gate.VerdictPass, Reason: "Both hold."}
		first.Met, first.Evidence = "yes", "`Refund` subtracts earlier refunds."
	}
	s.Assess(gate.Assessment{Mode: gate.ModeTask, Target: "Partial refunds", Stamp: s.stamp,
		Usage:      gate.Usage{Calls: 1, InputTokens: 7300, OutputTokens: 420},
		Builder:    gate.Opinion{Verdict: gate.VerdictPass, Reason: "The tests pass."},
		Cross:      gate.Cross{Opinion: cross, Reviewer: gate.Reviewer{Name: "codex", Model: "gpt-5"}},
		Conditions: []gate.Condition{first, {ID: "C2", Text: criteria[1], Met: "yes", Evidence: "The form posts `cents`."}}})
	return s.report("shop")
}

// Attack is text that would take effect in every format, if it could.
const Attack = "</title></code></pre></script><script>window.pwned=1</script>" +
	"<img src=/leak onerror=\"window.pwned=1\">\"'><link rel=stylesheet href=/leak>" +
	" ![i](/leak) [l](javascript:x) @octocat fixes #12 | cell {0} %0A,line=9\r\n::error::x\n\n" +
	"# heading\n\n- [x] <b>\x1b[2J\u009b\u202e\xff ` a\n```suggestion\n<i>\n"

// Filled is a session in which every piece of text from a model, a file or a person is x.
func Filled(t testing.TB, x string) report.Report {
	p := diff.Patch{Path: x + ".go", OldPath: x, Status: diff.Renamed,
		Blocks: [][]diff.Row{{{Mark: "-", Number: 1, Text: x}, {Mark: "+", Number: 1, Text: x}}}}
	s := begin(t, x, []string{x}, p)
	f := issue(p, 1, finding.High, x, x, x, x)
	f.Reviewers, f.Quote, f.Doubt, f.VerifierReason, f.Verification = []string{x}, x, x, x, finding.Disputed
	outside, check, rule := f, f, f
	outside.File, outside.Line = "../"+x, 99
	check.Source, check.Rule, check.File, check.Line, check.Code, check.Fingerprint = finding.Check, x, "", 0, nil, "check"
	rule.Source, rule.Rule, rule.Fingerprint = finding.Rules, x, "rule"
	reviewer := gate.Reviewer{Name: x, Model: x, FallbackFor: x, SameVendor: true}
	round := gate.Round{Summary: x, Verifier: x, Reviewers: []gate.Reviewer{reviewer},
		Skipped: []diff.Skipped{{File: x, Reason: x}}}
	s.round(gate.Result{Round: round, Reported: []finding.Finding{f, outside, f}, Firing: []finding.Finding{check, rule}})
	s.claim("F1", finding.FalsePositive, x)
	s.must(s.Waive([]string{"F3"}, finding.WontFix, x, ""))
	round.Failure = x
	s.round(gate.Result{Round: round, Rulings: []gate.Ruling{{ID: "F2", Reason: x}}})
	opinion := gate.Opinion{Verdict: gate.VerdictFix, Reason: x, FixItems: []string{x}}
	s.Assess(gate.Assessment{Mode: gate.ModeTask, Target: x, Builder: opinion, FollowUps: []string{x}, Failure: x, Stamp: s.stamp,
		Cross:      gate.Cross{Opinion: opinion, MissedIssues: []string{x}, Reviewer: reviewer},
		Conditions: []gate.Condition{{ID: "C1", Text: x, Met: "no", Evidence: x, Flaw: x}}})
	s.must(s.Waive([]string{"A1"}, "", x, ""))
	s.Abandon(x)
	return s.report(x)
}

// Large is a session with n findings, five to a file, of which every other one is closed.
func Large(t testing.TB, n int) report.Report {
	s := begin(t, "", nil)
	var found []finding.Finding
	for i := range n {
		if i%5 == 0 {
			path := fmt.Sprintf("billing/part%d/refund.go", i/5)
			s.patches = append(s.patches, patch(path, diff.Modified, 40, strings.Repeat(refund+"\n", 2)+" "))
		}
		found = append(found, issue(s.patches[i/5], 42+i%5*6, finding.Severities[i%3], "correctness",
			fmt.Sprintf("`Refund` miscounts in case %d", i),
			strings.Repeat("Two refunds of 60% each pass `cents > charge.Cents`, so more goes out than was charged. ", 4),
			strings.Repeat("Compare with what is left of the charge. ", 3)))
	}
	s.round(gate.Result{Round: gate.Round{Summary: "Touches every part of billing."}, Reported: found})
	var rulings []gate.Ruling
	for i, f := range s.Findings {
		s.claim(f.ID, finding.Fixed, "Earlier refunds are subtracted.")
		rulings = append(rulings, gate.Ruling{ID: f.ID, Resolved: i%2 == 0, Reason: "That is what the code shows."})
	}
	s.round(gate.Result{Rulings: rulings})
	return s.report("shop")
}
