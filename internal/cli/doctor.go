package cli

import (
	"gainsay/internal/doctor"
	"gainsay/internal/view"
)

type doctorCmd struct {
	Call bool `help:"Also put one tiny question, with none of your code, to each reviewer that is ready."`
}

func (c *doctorCmd) Run(a *app) error {
	w, err := a.open()
	if err != nil {
		return err
	}
	report := doctor.Run(a.ctx, w, c.Call)
	if err := a.print(report, func(p *view.Page) { p.Doctor(report) }); err != nil {
		return err
	}
	code, _ := classify(report.Err)
	return exit(code)
}
