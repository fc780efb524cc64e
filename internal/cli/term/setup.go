package term

import (
	"gainsay/internal/command/doctor"
	"gainsay/internal/command/setup"
)

// SetUp writes what `setup` changed and left, and then what `doctor` found, if it ran.
func (p *Page) SetUp(done setup.Result, found *doctor.Report) {
	section := func(title string, items []string) {
		for i, item := range items {
			if i == 0 {
				p.heading(2, bold, title)
			}
			p.item("%s", p.prose(item))
		}
	}
	if len(done.Changed) == 0 {
		p.line("Nothing was changed.")
	}
	section("Changed", done.Changed)
	section("Left for you", done.Left)
	if found != nil {
		p.Doctor(found)
	}
}
