package review

import (
	"context"
	"strings"

	"gainsay/internal/finding"
	"gainsay/internal/finding/match"
	"gainsay/internal/gate"
	"gainsay/internal/model/panel"
)

// takeFindings places all that the reviewers reported, in any turn, merges it
// with the findings of the ledger, and adds it to result.
func (r *round) takeFindings(ctx context.Context, replies []panel.Reply[answer], result *gate.Result) error {
	merger := match.NewMerger(r.known)
	answers := 0
	for _, reply := range replies {
		for turn, said := range reply.Said {
			var files []string
			for _, report := range said.Answer.Findings {
				files = append(files, string(report.File))
			}
			if err := r.placer.Fetch(ctx, files); err != nil {
				return err
			}
			var reports []match.Placed
			for _, report := range said.Answer.Findings {
				reports = append(reports, r.place(report, reply.By.Name, merger))
			}
			withdraw(reports, reply.Said[turn+1:])
			merger.AddAll(reports, answers)
			answers++
		}
	}
	result.Reported = merger.Findings()
	for _, f := range merger.Moved() {
		move := moveTo(f)
		move.Quote = f.Quote
		result.Moves = append(result.Moves, move)
	}
	return nil
}

// withdraw marks those of an answer's reports that a later answer takes back with a reason.
// It passes over a title that several have, since the withdrawal cannot say which it means.
func withdraw(reports []match.Placed, later []panel.Statement[answer]) {
	reasons, uses := map[string]string{}, map[string]int{}
	for _, said := range later {
		for _, w := range said.Answer.Withdrawn {
			if title := strings.ToLower(panel.Clean(w.Title, maxTitle)); said.Whole && reasons[title] == "" {
				reasons[title] = panel.Clean(w.Reason, maxProse)
			}
		}
	}
	for _, report := range reports {
		uses[strings.ToLower(report.Title)]++
	}
	for i := range reports {
		if title := strings.ToLower(reports[i].Title); reasons[title] != "" && uses[title] == 1 {
			reports[i].Withdraw(reasons[title])
		}
	}
}

// place turns a report into a finding. Nothing is dropped: one that points at
// code that is not there, or that the reviewer doubts, is an open question.
func (r *round) place(report report, by string, merger *match.Merger) match.Placed {
	placed := r.placer.Place(report.finding(by))
	placed.SameAs = string(report.SameAs)
	placed.Distinct = panel.Word(report.SameAs) == "different"
	placed.Section, placed.Doubt = report.section(placed.Found, r.job.Policy.MinConfidence)
	if r.straysFromChange(placed) && !merger.RepeatsIssue(placed) {
		placed.Section = finding.Question
		placed.Doubt = "raised in a later round, on lines that the change never touched"
	}
	if placed.Section == finding.Issue && !r.job.Session.Gated() {
		placed.Verification = finding.Unverified
	}
	return placed
}

// straysFromChange reports whether a later round raises an issue, and no grave one, on lines that the change
// never touched. If a new one blocked, each round could find something else there, and the rounds would never end.
func (r *round) straysFromChange(p match.Placed) bool {
	laterRoundOfCode := r.plan.later && !r.isOfPlan()
	mildIssue := p.Section == finding.Issue && !p.Severity.Grave()
	return laterRoundOfCode && mildIssue && !r.placer.Touched(p)
}

func moveTo(f *finding.Finding) gate.Move {
	return gate.Move{ID: f.ID, File: f.File, Line: f.Line, CodeID: f.CodeID, Code: f.Code}
}
