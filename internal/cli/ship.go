package cli

import (
	"errors"
	"strings"

	"gainsay/internal/gate"
	"gainsay/internal/ship"
	"gainsay/internal/view"
)

type shipCommands struct {
	Commit commitCmd `cmd:"" group:"Ship:" help:"Commit the change that was reviewed."`
	PR     prCmd     `cmd:"" name:"pr" group:"Ship:" help:"Review the branch, commit, push, and open or update its pull request."`
	Report reportCmd `cmd:"" group:"Ship:" help:"Write a session as Markdown, JSON, SARIF, HTML or annotations."`
}

// paragraphs are the values of -m, which git too takes more than once.
type paragraphs []string

func (p paragraphs) String() string { return strings.Join(p, "\n\n") }

// refuse prints the gate's verdict and reasons with a refusal that has them, and returns err.
func (a *app) refuse(err error) error {
	shut, ok := errors.AsType[*ship.ShutError](err)
	if !ok || !a.json {
		return err
	}
	_, f := classify(err)
	return errors.Join(err, a.print(struct {
		Outcome string   `json:"outcome"`
		Error   *failure `json:"error"`
		gate.Decision
	}{"refused", f, shut.Decision}, func(*view.Page) {}))
}
