package gate

import (
	"slices"
	"strings"
)

// Stop is the answer to an agent that wants to end its turn. The zero value lets it, in silence.
type Stop struct {
	// Block sends the agent back, with this reason.
	Block string
	// Tell lets it go, with this message for the person.
	Tell string
}

// NotDone begins the message that lets an agent go without a pass.
const NotDone = "gainsay: NOT DONE"

// Wait is the command that gives the result of a running review.
const Wait = "gainsay wait"

// Stop answers the gate's owner, who was sent back blocks times in this turn
// since the last complete round.
func (st Summary) Stop(f Facts, blocks int) Stop {
	if !st.Gated {
		return Stop{}
	}
	const running = "A review is running, so the work has not passed yet.\nNext: " + Wait
	switch {
	case f.Detached && blocks < st.Gate.Policy.MaxBlocks:
		return Stop{Block: "gainsay: the work is not done. " + running}
	case f.Detached:
		return Stop{Tell: NotDone + ". " + running}
	case f.Running:
		return Stop{Tell: "gainsay: a review is running, so the work has not passed yet. Its result: " + Wait}
	}
	d := st.stopDecision(f)
	limit := st.Gate.Policy.MaxBlocks
	if !slices.ContainsFunc(d.Reasons, func(r Reason) bool { return r.Code != UnreviewedChanges && r.Code != UnreadWork }) {
		limit = min(limit, 1) // the agent may have stopped to ask the user something
	}
	switch {
	case len(d.Reasons) == 0:
		return Stop{}
	case d.builderIsStuck():
		return Stop{Tell: NotDone + ". The agent can do no more.\n" + d.Explain()}
	case blocks >= limit:
		const letGo = ". The agent stopped with the gate shut, and is not sent back again in this turn.\n"
		return Stop{Tell: NotDone + letGo + d.Explain()}
	}
	head := "gainsay: the work is not done.\n"
	if d.Has(OpenFindings) {
		head += strings.Join(st.Open.Lines, "\n") + "\n"
	}
	if !strings.HasPrefix(d.Next, "gainsay ") {
		head += "First run: " + d.Next + "\n"
		d.Next = st.Review
	}
	return Stop{Block: head + d.Explain()}
}

// builderIsStuck reports whether sending the agent back could not help.
func (d Decision) builderIsStuck() bool {
	if d.Has(RoundLimit) || d.Has(ReviewFailed) && !d.Has(OpenFindings) {
		return true
	}
	return !slices.ContainsFunc(d.Reasons, func(r Reason) bool { return !r.stuck })
}

// idle reports whether nothing has been reviewed, assessed or put to a person yet.
func (st Summary) idle() bool {
	return st.neverReviewed() && st.Failure == "" && st.Held == nil && st.Awaiting.Count == 0
}

// StopsUnseen reports whether Stop needs no facts about the content, which are costly.
func (st Summary) StopsUnseen(f Facts) bool {
	return f.Running || f.Damage != "" || st.findingsDecide()
}

func (st Summary) findingsDecide() bool {
	return st.Open.Count > 0 || st.Claimed.Count > 0 && st.Failure == ""
}

func (st Summary) stopDecision(f Facts) Decision {
	var d Decision
	switch {
	case f.Damage != "":
	case st.findingsDecide():
		d.addFindings(st)
		d.addAwaiting(st)
		return st.conclude(d)
	case st.idle() && len(f.Strays) == 0 && (f.Empty || f.OffBranch == nil && f.isExactly(st.Gate.Start)):
		return d // the work has not begun
	}
	return st.Decide(f)
}
