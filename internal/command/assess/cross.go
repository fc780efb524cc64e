package assess

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"gainsay/internal/code/change"
	"gainsay/internal/code/guideline"
	"gainsay/internal/code/related"
	"gainsay/internal/code/snapshot"
	"gainsay/internal/config"
	"gainsay/internal/fault"
	"gainsay/internal/gate"
	"gainsay/internal/model/panel"
	"gainsay/internal/model/prompt"
	"gainsay/internal/worktree"
)

// What a reviewer can say of a condition.
const (
	yes     = "yes"
	no      = "no"
	unknown = "unknown"
)

const (
	maxProse = 2000
)

// answer is what the reviewer returns.
type answer struct {
	Verdict      gate.AssessmentVerdict `json:"verdict"`
	Conditions   []gate.Condition       `json:"conditions"`
	MissedIssues []string               `json:"missedIssues"`
	FixItems     []string               `json:"fixItems"`
	FollowUps    []string               `json:"followUps"`
}

func answerSchema() panel.Schema {
	text := panel.Of("string")
	return panel.Answer(
		panel.Is("conditions", panel.List(panel.Object(
			panel.Is("id", text), panel.Is("evidence", text), panel.Is("met", panel.Enum(yes, no, unknown)), panel.Is("flaw", text)))),
		panel.Is("missedIssues", panel.List(text)), panel.Is("fixItems", panel.List(text)), panel.Is("followUps", panel.List(text)),
		panel.Is("verdict", panel.Enum(gate.VerdictPass, gate.VerdictFix)))
}

func clean(list []string) (out []string) {
	for _, s := range list {
		if s = panel.Clean(s, maxProse); s != "" && !slices.Contains(out, s) && len(out) < gate.MaxConditions {
			out = append(out, s)
		}
	}
	return out
}

// check tidies an answer and puts its conditions in the order of asked.
func (a *answer) check(asked []gate.Condition) error {
	a.Verdict = gate.AssessmentVerdict(strings.ToUpper(panel.Word(string(a.Verdict))))
	a.MissedIssues, a.FixItems, a.FollowUps = clean(a.MissedIssues), clean(a.FixItems), clean(a.FollowUps)
	switch {
	case a.Verdict != gate.VerdictPass && a.Verdict != gate.VerdictFix:
		return errors.New("its verdict is neither PASS nor FIX")
	case a.Verdict == gate.VerdictFix && len(a.FixItems) == 0:
		return errors.New("its FIX has no fix item")
	}
	conditions := slices.Clone(asked)
	for i := range conditions {
		c := &conditions[i]
		c.Met = ""
		for _, got := range a.Conditions {
			if strings.EqualFold(strings.TrimSpace(got.ID), c.ID) && (c.Met == "" || c.Met == yes) { // said twice, the worse counts
				c.Met, c.Evidence, c.Flaw = panel.Word(got.Met), panel.Clean(got.Evidence, maxProse), panel.Clean(got.Flaw, maxProse)
			}
		}
		switch {
		case c.Met != yes && c.Met != no && c.Met != unknown:
			return fmt.Errorf("it gives no yes, no or unknown for %s", c.ID)
		case c.Met == yes && c.Evidence == "":
			return fmt.Errorf("it gives no evidence for %s", c.ID)
		}
	}
	a.Conditions = conditions
	return nil
}

// crossExamine fills in the reviewer's side of a, or its Failure.
func crossExamine(ctx context.Context, job *worktree.Job, opts Options, a *gate.Assessment, ch *change.Change, checks []gate.CheckResult) error {
	seats, err := job.Seats(ctx, opts.With)
	if err != nil {
		return err
	}
	if len(seats) == 0 {
		return fault.Usage("an assessment needs a model, and `rules` is none; name one with --with, or in \"backend\"")
	}
	source := snapshot.New(ch, job.Filter, job.Ledger.Cache())
	base, err := job.Base()
	if err != nil {
		return err
	}
	var excerpts []related.Excerpt
	guidelines, err := guideline.Read(ctx, source, base)
	if err == nil && job.Policy.ContextScope == config.ContextRepo && len(source.Files) > 0 {
		excerpts, err = source.Related(ctx, source.Files, related.Budget)
	}
	if err != nil {
		return err
	}
	split := func(limit int, _ []panel.Reply[answer]) (panel.Question[answer], []*prompt.Part, error) {
		q := question(job.Policy, a, guidelines, checks, limit)
		q.Deep = a.Deep
		// A condition is best judged with all of the change in view, so context gives way before it is split.
		parts, err := prompt.Split(source, prompt.Plan{Heading: "The change", Files: source.Files, Excerpts: excerpts, Limit: limit, Room: q.Room(limit),
			Details: prompt.Details(source, job.Policy.ContextScope), Prefer: 1, MaxParts: job.Policy.MaxCalls / len(seats)})
		if err == nil && len(parts) == 0 {
			parts = append(parts, prompt.Empty(source, q.Room(limit)))
		}
		return q, parts, err
	}
	var views [][]panel.Reply[answer]
	for _, seat := range seats {
		replies, err := panel.Run(ctx, seat, split)
		for _, r := range replies {
			a.Usage.Add(r.Usage)
		}
		if err != nil {
			a.Failure = panel.Explain(err)
			return nil
		}
		by := replies[len(replies)-1].By // a fallback is asked about everything, so only its answers count
		views = append(views, slices.DeleteFunc(replies, func(r panel.Reply[answer]) bool { return r.By.Name != by.Name }))
	}
	combine(a, views)
	return nil
}

// question never holds the builder's verdict or reason.
func question(policy *config.Config, a *gate.Assessment, guidelines []guideline.File, checks []gate.CheckResult, limit int) panel.Question[answer] {
	var open, closing prompt.Writer
	prompt.WriteGuidelines(&open, guidelines, policy.ReviewPrompt, limit)
	open.Heading("What you assess")
	open.WriteString(prompt.Text(a.Mode))

	worktree.WriteChecks(&closing, checks)
	if len(checks) == 0 {
		closing.Heading("No checks were run")
	}
	closing.Heading("What was asked for")
	closing.Quote(a.Target)
	closing.Heading("The conditions")
	for _, c := range a.Conditions {
		closing.Subheading("%s", c.ID)
		closing.Quote(c.Text)
	}
	if len(a.Builder.FixItems) > 0 {
		closing.Heading("Problems that the author has listed")
		closing.Quote(strings.Join(a.Builder.FixItems, "\n"))
	}
	asked := slices.Clone(a.Conditions)
	return panel.Question[answer]{Task: "assess", Schema: answerSchema(), Opening: open.String(), Closing: closing.String(),
		Check: func(got *answer) error { return got.check(asked) }}
}

// onlyUnseen reports whether all that a has against one part of a change is
// that it cannot see conditions which other parts meet.
func onlyUnseen(a *answer, parts []panel.Reply[answer]) (unseen bool) {
	for i, c := range a.Conditions {
		elsewhere := slices.ContainsFunc(parts, func(r panel.Reply[answer]) bool { return r.Answer.Conditions[i].Met == yes })
		if c.Met == no || !elsewhere {
			return false
		}
		unseen = unseen || c.Met == unknown
	}
	return unseen && len(a.MissedIssues) == 0
}

// combine makes one opinion of each reviewer's answers about each part. Within
// a reviewer, a part that cannot see a condition yields to one that can.
// Between reviewers, the worst answer counts.
func combine(a *gate.Assessment, views [][]panel.Reply[answer]) {
	cross := gate.Cross{Reviewer: views[0][0].By}
	var followUps, unmet []string
	for _, replies := range views {
		for _, r := range replies {
			cross.MissedIssues, followUps = append(cross.MissedIssues, r.Answer.MissedIssues...), append(followUps, r.Answer.FollowUps...)
			if r.Answer.Verdict == gate.VerdictFix && !onlyUnseen(r.Answer, replies) {
				cross.FixItems = append(cross.FixItems, r.Answer.FixItems...)
			} else {
				followUps = append(followUps, r.Answer.FixItems...)
			}
		}
	}
	itemised := len(cross.FixItems) > 0
	by := func(order ...string) func(a, b gate.Condition) int {
		return func(a, b gate.Condition) int { return slices.Index(order, a.Met) - slices.Index(order, b.Met) }
	}
	for i := range a.Conditions {
		var perReviewer []gate.Condition
		for _, replies := range views {
			var perPart []gate.Condition
			for _, r := range replies {
				perPart = append(perPart, r.Answer.Conditions[i])
			}
			perReviewer = append(perReviewer, slices.MinFunc(perPart, by(no, yes, unknown)))
		}
		c := slices.MinFunc(perReviewer, by(no, unknown, yes))
		if a.Conditions[i] = c; c.Met != yes {
			unmet = append(unmet, fmt.Sprintf("%s (%s): %s", c.ID, c.Met, cmp.Or(c.Flaw, c.Evidence, c.Text)))
			if !itemised { // a PASS needs yes on all
				cross.FixItems = append(cross.FixItems, "Meet "+c.ID+", and show it: "+c.Text)
			}
		}
	}
	cross.Verdict, cross.Reason = gate.VerdictPass, "Every condition is met."
	if len(cross.FixItems) > 0 {
		cross.Verdict, cross.Reason = gate.VerdictFix, cmp.Or(strings.Join(unmet, " · "), strings.Join(cross.MissedIssues, " "), cross.FixItems[0])
	}
	cross.Reason = panel.Clean(cross.Reason, maxProse)
	cross.FixItems, cross.MissedIssues = append([]string{}, clean(cross.FixItems)...), append([]string{}, clean(cross.MissedIssues)...)
	a.Cross, a.FollowUps, a.Asked = cross, append([]string{}, clean(followUps)...), true
}
