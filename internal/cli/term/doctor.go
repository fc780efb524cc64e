package term

import (
	"gainsay/internal/command/doctor"
	"gainsay/internal/config"
)

// Doctor writes what `doctor` found.
func (p *Page) Doctor(r *doctor.Report) {
	var group string
	for _, c := range r.Checks {
		if c.Group != group {
			group = c.Group
			p.heading(2, bold, group)
		}
		t := dim
		switch c.Status {
		case doctor.OK:
			t = green
		case doctor.Warning:
			t = yellow
		case doctor.Failed:
			t = red
		}
		p.item("%s %s: %s", p.paint(t, "("+string(c.Status)+")"), p.prose(c.Name), p.prose(c.Detail))
	}
	for i, s := range r.Settings {
		if i == 0 {
			p.heading(2, bold, "Settings")
		}
		p.item("%s = %s %s", p.prose(s.Key), p.name(s.Value), p.paint(dim, "from "+p.prose(s.Source)))
	}
}

// Trusted says what each newly trusted file may now do.
func (p *Page) Trusted(files []config.Trusted) {
	if len(files) == 0 {
		p.line("This repository has no config file to trust.")
	}
	for _, f := range files {
		p.heading(2, bold, "Trusted "+p.prose(f.File)+", until it changes")
		for _, allowed := range f.Allows {
			p.item("%s", p.prose(allowed))
		}
	}
}
