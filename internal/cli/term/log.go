package term

import (
	"cmp"
	"fmt"

	"gainsay/internal/gate"
	"gainsay/internal/ledger/memory"
	"gainsay/internal/text"
)

// Log lists reviews, which may be only the newest of those in totals.
func (p *Page) Log(entries []memory.Entry, totals memory.Totals) {
	p.heading(1, bold, joined(text.Count(totals.Reviews, "review"), tally(totals.Findings, totals.Blockers, totals.Usage)))
	for _, e := range entries {
		date := e.Time.Local().Format("2006-01-02 15:04")
		p.item("%s", joined(date, p.work(e), p.paint(bold, string(e.Outcome)), tally(e.Findings, e.Blockers, e.Usage)))
	}
	if more := totals.Reviews - len(entries); more > 0 {
		p.line("%d more are in the totals. %s lists them all.", more, p.name("--limit 0"))
	}
}

// work names what a review was of.
func (p *Page) work(e memory.Entry) string {
	return joined(p.prose(e.Branch), text.Short(e.Commit), p.prose(text.Clip(e.Title, 60)))
}

func tally(findings, blockers int, usage gate.Usage) string {
	found := text.Count(findings, "finding")
	if blockers > 0 {
		found += fmt.Sprintf(" (%d blocking)", blockers)
	}
	return joined(found, cmp.Or(cost(usage, false), "no call"))
}
