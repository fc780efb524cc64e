package cli

import (
	"encoding/json"
	"fmt"

	"gainsay/internal/caller"
	"gainsay/internal/cli/term"
	"gainsay/internal/command/detach"
	"gainsay/internal/command/review"
	"gainsay/internal/gate"
	"gainsay/internal/worktree"
)

// detachRequest is what a detached process is to do: a review, or without one the queued commits.
type detachRequest struct {
	Review     *review.Options
	PolicyFrom string
	Agent      caller.Agent
}

// detach starts the review in a process of its own.
func (c *reviewCmd) detach(a *app, opts review.Options) error {
	if err := detach.Start(a.Dir, detachRequest{&opts, c.PolicyFrom, a.Caller.Agent}); err != nil {
		return err
	}
	doc := struct {
		Outcome string `json:"outcome"`
		Next    string `json:"next"`
	}{"running", gate.Wait}
	return a.print(doc, func(p *term.Page) { p.Detached(doc.Next) })
}

type detachedCmd struct{}

func (*detachedCmd) Run(a *app) error {
	var request detachRequest
	if err := json.NewDecoder(a.Stdin).Decode(&request); err != nil {
		return fmt.Errorf("only gainsay calls this command: %w", err)
	}
	a.Caller = caller.Caller{Agent: request.Agent}
	w, err := a.open()
	if err != nil {
		return err
	}
	process := detach.Process{Worktree: w, Starter: a.Stdout, Describe: a.describe}
	if request.Review == nil {
		return process.Commits(a.ctx)
	}
	w.PolicyFrom = request.PolicyFrom
	return process.Review(a.ctx, *request.Review)
}

func (a *app) describe(err error) *detach.Failure {
	code, f := classify(a.explained(err))
	if f == nil {
		return nil
	}
	return &detach.Failure{Exit: code, Code: f.Code, Message: f.Message, Next: f.Next}
}

type waitCmd struct{}

func (*waitCmd) Run(a *app, w *worktree.Worktree) error {
	res, err := detach.Wait(a.ctx, w)
	return a.showResult(res, false, err)
}
