package cli

import (
	"errors"

	"gainsay/internal/command/ci"
	"gainsay/internal/gate"
	"gainsay/internal/report"
)

type ciCmd struct {
	WaiverLabel string `placeholder:"NAME" help:"The label that waives what blocks when it is put on."`
	Memory      string `placeholder:"DIR" help:"Keep each pull request's memory in DIR, and not in the git folder."`
	Post        bool   `help:"Comment on the pull request."`
	SARIF       string `name:"sarif" placeholder:"FILE" help:"Also write SARIF to FILE."`
}

func (*ciCmd) Help() string {
	return "It reviews the event's pull request under the base branch's policy, prints annotations, " +
		"and writes the job's summary. gainsay's GitHub Action runs it."
}

func (c *ciCmd) Run(a *app) error {
	event, err := ci.ReadEvent()
	if err != nil {
		return err
	}
	w, err := a.open()
	if err != nil {
		return err
	}
	outcome, r, err := event.Review(a.ctx, w, ci.Options{WaiverLabel: c.WaiverLabel, Memory: c.Memory, Post: c.Post})
	if err := errors.Join(err, ci.SetOutcome(outcome)); err != nil {
		return err
	}
	a.progress.stop()
	r.Version, a.printed = version(), true
	format := "github"
	if a.json {
		format = "json"
	}
	if err := errors.Join(report.Write(a.Stdout, format, r), ci.Summarize(r, c.SARIF)); err != nil {
		return err
	}
	switch gate.Outcome(outcome) {
	case gate.Fix:
		return exit(exitBlocked)
	case gate.Incomplete:
		return exit(exitIncomplete)
	}
	return nil
}
