package cli

import (
	"gainsay/internal/cli/term"
	"gainsay/internal/config"
)

type trustCmd struct{}

func (*trustCmd) Run(a *app) error {
	if err := a.Caller.NeedPerson("trust a config", "/gainsay:trust", "gainsay trust"); err != nil {
		return err
	}
	w, err := a.open()
	if err != nil {
		return err
	}
	files, err := config.Trust(w.Repo.Root)
	if err != nil {
		return err
	}
	return a.print(struct {
		Trusted []config.Trusted `json:"trusted"`
	}{append([]config.Trusted{}, files...)}, func(p *term.Page) { p.Trusted(files) })
}
