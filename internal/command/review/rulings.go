package review

import (
	"cmp"
	"slices"
	"strings"

	"gainsay/internal/finding"
	"gainsay/internal/gate"
	"gainsay/internal/model/panel"
)

// rulings combines the panel's word on each earlier finding.
func (r *round) rulings(seats []panel.SeatResult[answer]) (out []gate.Ruling) {
	for _, f := range r.known {
		if ruling, decided := tally(&f.Finding, seats); decided {
			ruling.ID = f.ID
			ruling.Seen = len(f.History)
			out = append(out, ruling)
		}
	}
	return out
}

// tally decides on one finding. One "stands" is enough, and "resolved" needs every seat.
func tally(f *finding.Finding, seats []panel.SeatResult[answer]) (all gate.Ruling, decided bool) {
	var names []string
	for _, seat := range seats {
		vote, voted := voteOn(f, seat)
		switch {
		case !voted:
			continue
		case !vote.Resolved:
			return vote, true
		}
		all.Reason = cmp.Or(all.Reason, vote.Reason)
		all.Exception = all.Exception || vote.Exception
		names = append(names, vote.By)
	}
	all.Resolved = true
	all.By = strings.Join(names, ", ")
	return all, len(names) == len(seats) && len(seats) > 0
}

// voteOn takes a seat's ruling on a blocker only from a final answer to the part that showed it.
// If the seat rules twice, "stands" counts.
func voteOn(f *finding.Finding, seat panel.SeatResult[answer]) (vote gate.Ruling, voted bool) {
	for _, reply := range seat.Replies {
		if reply.Err != nil || f.Blocking && !slices.Contains(reply.Part.Items, f.ID) {
			continue
		}
		for _, ruling := range reply.Answer.Rulings {
			if ruling.ID == f.ID && (!voted || vote.Resolved) {
				voted = true
				vote = gate.Ruling{
					Resolved:  ruling.Ruling == resolved,
					Reason:    ruling.Reason,
					By:        reply.By.Name,
					Exception: reply.By.FallbackFor != "" && reply.By.SameVendor,
				}
			}
		}
	}
	return vote, voted
}
