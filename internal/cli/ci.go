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
	w, err := a.openToShip()
	if err != nil {
		return err
	}
	done, err := event.Isolate(a.ctx, w, c.Memory)
	if err != nil {
		return err
	}
	defer done()
	outcome, r, err := event.Review(a.ctx, w, c.WaiverLabel)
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
	if c.Post && event.Queue == nil {
		// A fork's token cannot write, and that is no verdict on the change.
		hub, err := event.Hub(a.ctx, w.Repo)
		if err == nil {
			_, err = hub.Post(a.ctx, event.Pull.Number, r.Session.Findings)
		}
		if err != nil {
			w.Notify("No comments were posted: " + err.Error())
		}
	}
	switch gate.Outcome(outcome) {
	case gate.Fix:
		if c.WaiverLabel != "" {
			w.Notify("To waive these findings, a maintainer adds the label " + c.WaiverLabel +
				", after removing it if it is on already.")
		}
		return exit(exitBlocked)
	case gate.Incomplete:
		return exit(exitIncomplete)
	}
	return nil
}
