package review

import (
	"cmp"
	"slices"
	"strings"

	"gainsay/internal/gate"
	"gainsay/internal/model/panel"
)

// rulings combines the panel's word on each earlier finding.
func (r *round) rulings(seats []panel.SeatResult[answer]) (out []gate.Ruling) {
	votes := map[string][]gate.Ruling{}
	for _, seat := range seats {
		for id, vote := range r.votesOf(seat) {
			votes[id] = append(votes[id], vote)
		}
	}
	for _, f := range r.known {
		if ruling, decided := tally(votes[f.ID], len(seats)); decided {
			ruling.ID = f.ID
			ruling.Seen = len(f.History)
			out = append(out, ruling)
		}
	}
	return out
}

// tally decides on one finding. One "stands" is enough, and "resolved" needs every seat.
func tally(votes []gate.Ruling, seats int) (all gate.Ruling, decided bool) {
	var names []string
	for _, vote := range votes {
		if !vote.Resolved {
			return vote, true
		}
		all.Reason = cmp.Or(all.Reason, vote.Reason)
		all.Exception = all.Exception || vote.Exception
		names = append(names, vote.By)
	}
	all.Resolved = true
	all.By = strings.Join(names, ", ")
	return all, len(votes) == seats && seats > 0
}

// votesOf takes a seat's ruling on a blocker only from a final answer to the part that showed it.
// If the seat rules twice, "stands" counts.
func (r *round) votesOf(seat panel.SeatResult[answer]) map[string]gate.Ruling {
	votes := map[string]gate.Ruling{}
	for _, reply := range seat.Replies {
		if reply.Err != nil {
			continue
		}
		for _, ruling := range reply.Answer.Rulings {
			f := r.job.Session.Finding(ruling.ID)
			if f == nil || f.Blocking && !slices.Contains(reply.Part.Items, f.ID) {
				continue
			}
			if earlier, voted := votes[f.ID]; voted && !earlier.Resolved {
				continue
			}
			votes[f.ID] = gate.Ruling{
				Resolved:  ruling.Ruling == resolved,
				Reason:    ruling.Reason,
				By:        reply.By.Name,
				Exception: reply.By.FallbackFor != "" && reply.By.SameVendor,
			}
		}
	}
	return votes
}
