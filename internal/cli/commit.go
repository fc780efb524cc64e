package cli

import (
	"gainsay/internal/cli/term"
	"gainsay/internal/command/ship"
)

type commitCmd struct {
	Message paragraphs `short:"m" required:"" sep:"none" placeholder:"MSG" help:"The commit message. Each -m is a paragraph."`
}

func (*commitCmd) Help() string {
	return `It commits the working tree, or after "review --staged" the index alone, through "git commit". ` +
		"Untracked secret files stay out. In a gated session the gate must pass. " +
		"Only content that passed gets the Gainsay-Review trailer."
}

func (c *commitCmd) Run(a *app) error {
	w, err := a.openToShip()
	if err != nil {
		return err
	}
	done, err := ship.Commit(a.ctx, w, c.Message.String())
	if err != nil {
		return a.refuse(err)
	}
	outcome := "committed"
	if done.Commit == "" {
		outcome = "nothing_to_commit"
	}
	return a.print(struct {
		Outcome string `json:"outcome"`
		*ship.Committed
	}{outcome, done}, func(p *term.Page) { p.Committed(done) })
}
