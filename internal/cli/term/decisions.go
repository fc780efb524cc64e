package term

import (
	"time"

	"gainsay/internal/command/session"
	"gainsay/internal/text"
)

// Decisions lists the dismissals that are in force.
func (p *Page) Decisions(decisions []session.Decision) {
	p.heading(1, bold, text.Count(len(decisions), "decision"))
	for _, d := range decisions {
		f := d.Finding()
		var shared string
		if d.Shared {
			shared = "shared"
		}
		p.item("%s (%s) %s", p.paint(bold, d.ID), d.Severity, joined(
			p.prose(d.Title),
			p.name(f.Place()),
			d.Time.Local().Format(time.DateOnly),
			shared,
			string(d.Resolution)+": "+p.prose(d.Note),
		))
	}
	if len(decisions) > 0 {
		p.gap()
		p.line("Each holds while its code is the same. A person takes one back with %s.", p.name("gainsay decisions --revoke ID"))
	}
}
