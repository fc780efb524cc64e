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

// diagnose checks what can be checked here, in a repository or outside one.
func (a *app) diagnose(call bool) (*doctor.Report, error) {
	w, err := a.open()
	switch {
	case errors.Is(err, git.ErrNoRepo):
		return doctor.Outside(a.ctx, a.Caller, call), nil
	case err != nil:
		return nil, err
	}
	return doctor.Run(a.ctx, w, call), nil
}

func (c *doctorCmd) Run(a *app) error {
	report, err := a.diagnose(c.Call)
	if err != nil {
		return err
	}
	if err := a.print(report, func(p *term.Page) { p.Doctor(report) }); err != nil {
		return err
	}
	code, _ := classify(report.Err)
	return exit(code)
}
