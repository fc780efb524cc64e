package cli

import (
	"errors"
	"strings"
	"sync"

	"gainsay/internal/command/ship"
	"gainsay/internal/fault"
	"gainsay/internal/gate"
	"gainsay/internal/worktree"
)

type shipCommands struct {
	Commit commitCmd `cmd:"" group:"Ship:" help:"Commit the change that was reviewed."`
	PR     prCmd     `cmd:"" name:"pr" group:"Ship:" help:"Review the branch, commit, push, and open or update its pull request."`
	Report reportCmd `cmd:"" group:"Ship:" help:"Write a session as Markdown, JSON, SARIF, HTML or annotations."`
	CI     ciCmd     `cmd:"" name:"ci" group:"Ship:" help:"Review the pull request of a GitHub Actions job."`

	Completion completionCmd `cmd:"" group:"Set up:" help:"Print a shell's completion script."`
}

// paragraphs are the values of -m, which git too takes more than once.
type paragraphs []string

func (p paragraphs) String() string { return strings.Join(p, "\n\n") }

// openToShip is open for a command that reads the settings several times. It gives each warning once.
func (a *app) openToShip() (*worktree.Worktree, error) {
	w, err := a.open()
	if err != nil {
		return nil, err
	}
	var said sync.Map
	notify := w.Notify
	w.Notify = func(message string) {
		if _, again := said.LoadOrStore(message, true); !again {
			notify(message)
		}
	}
	return w, nil
}

// refuse prints a refusal as JSON, with the verdict and reasons if it has them, and returns err.
func (a *app) refuse(err error) error {
	if !a.json || !is[*fault.Refusal](err) {
		return err
	}
	doc := struct {
		Outcome string   `json:"outcome"`
		Error   *failure `json:"error"`
		*gate.Decision
	}{Outcome: "refused"}
	_, doc.Error = classify(err)
	if shut, ok := errors.AsType[*ship.ShutError](err); ok {
		doc.Decision = &shut.Decision
	}
	return errors.Join(err, a.print(doc, nil))
}
