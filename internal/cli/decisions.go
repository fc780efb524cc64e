package cli

import (
	"gainsay/internal/cli/term"
	"gainsay/internal/command/session"
)

type decisionsCmd struct {
	Revoke string `placeholder:"ID" help:"Take this decision back (a person only)."`
}

func (c *decisionsCmd) Run(a *app) error {
	w, err := a.open()
	if err == nil && c.Revoke != "" {
		err = session.Revoke(a.ctx, w, c.Revoke)
	}
	if err != nil {
		return err
	}
	decisions, err := session.Decisions(a.ctx, w)
	if err != nil {
		return err
	}
	doc := struct {
		Decisions []session.Decision `json:"decisions"`
	}{decisions}
	return a.print(doc, func(p *term.Page) { p.Decisions(decisions) })
}
