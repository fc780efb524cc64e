package cli

import (
	"errors"

	"gainsay/internal/cli/term"
	"gainsay/internal/code/git"
	"gainsay/internal/command/doctor"
)

type doctorCmd struct {
	Call bool `help:"Also put one tiny question, with none of your code, to each reviewer that is ready."`
}

func (c *doctorCmd) Run(a *app) error {
	var report *doctor.Report
	switch w, err := a.open(); {
	case errors.Is(err, git.ErrNoRepo):
		report = doctor.Outside(a.ctx, a.Caller, c.Call)
	case err != nil:
		return err
	default:
		report = doctor.Run(a.ctx, w, c.Call)
	}
	if err := a.print(report, func(p *term.Page) { p.Doctor(report) }); err != nil {
		return err
	}
	code, _ := classify(report.Err)
	return exit(code)
}
