package assessment

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"gainsay/internal/gate"
	"gainsay/internal/model/panel"
)

// OfSeat makes one opinion of a seat's answers about each part of a change.
// A part that cannot see a condition yields to one that can. Every fix item counts, whatever the part's verdict.
func OfSeat(seat string, by gate.Reviewer, parts []*Answer) gate.SeatOpinion {
	o := gate.SeatOpinion{Seat: seat, Reviewer: by}
	var conditions [][]gate.Condition
	for _, part := range parts {
		conditions = append(conditions, part.Conditions)
		o.MissedIssues = append(o.MissedIssues, part.MissedIssues...)
		o.FixItems = append(o.FixItems, part.FixItems...)
		o.FollowUps = append(o.FollowUps, part.FollowUps...)
	}
	o.Conditions = pick(conditions, gate.MetNo, gate.MetYes, gate.MetUnknown)
	return o
}

// pick returns, for each condition, the answer that comes first in order.
func pick(answers [][]gate.Condition, order ...string) []gate.Condition {
	picked := slices.Clone(answers[0])
	for _, conditions := range answers[1:] {
		for i, c := range conditions {
			if slices.Index(order, c.Met) < slices.Index(order, picked[i].Met) {
				picked[i] = c
			}
		}
	}
	return picked
}

// Combine fills in the reviewers' side of a. The worst opinion counts, and its reviewer is credited.
func Combine(a *gate.Assessment, opinions []gate.SeatOpinion) {
	var conditions [][]gate.Condition
	var fixItems, missed, followUps []string
	for _, o := range opinions {
		conditions = append(conditions, o.Conditions)
		fixItems = append(fixItems, o.FixItems...)
		missed = append(missed, o.MissedIssues...)
		followUps = append(followUps, o.FollowUps...)
	}
	a.Conditions = pick(conditions, gate.MetNo, gate.MetUnknown, gate.MetYes)
	var unmet, toMeet []string
	for _, c := range a.Conditions {
		if c.Met != gate.MetYes {
			unmet = append(unmet, fmt.Sprintf("%s (%s): %s", c.ID, c.Met, cmp.Or(c.Flaw, c.Evidence, c.Text)))
			toMeet = append(toMeet, "Meet "+c.ID+", and show it: "+c.Text)
		}
	}
	if len(fixItems) == 0 { // a PASS needs a yes on every condition
		fixItems = toMeet
	}
	decisive := opinions[max(slices.IndexFunc(opinions, gate.SeatOpinion.Objects), 0)]
	a.FollowUps = clean(followUps)
	a.Cross = gate.Cross{
		Opinion:      gate.Opinion{Verdict: gate.VerdictPass, Reason: "Every condition is met.", FixItems: clean(fixItems)},
		MissedIssues: clean(missed),
		Reviewer:     decisive.Reviewer,
	}
	if len(fixItems) > 0 {
		a.Cross.Verdict = gate.VerdictFix
		a.Cross.Reason = panel.Clean(cmp.Or(strings.Join(unmet, " · "), strings.Join(missed, " "), fixItems[0]), maxProse)
	}
}
