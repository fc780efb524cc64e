package cli

import (
	"errors"
	"os"

	"gainsay/internal/command/ci"
	"gainsay/internal/finding"
	"gainsay/internal/gate"
	"gainsay/internal/github"
	"gainsay/internal/report"
)

type ciCmd struct {
	WaiverLabel string `placeholder:"NAME" help:"The label that waives the findings of the commit that it is put on."`
	Post        bool   `help:"Comment on the pull request."`
	SARIF       string `name:"sarif" placeholder:"FILE" help:"Also write SARIF to FILE."`
}

func (*ciCmd) Help() string {
	return "It reviews the event's pull request under the base branch's policy, prints annotations, " +
		"and writes the job's summary. gainsay's GitHub Action runs it."
}

// tokenEnv holds the token for --post. Only gh gets it, and no check or reviewer.
const tokenEnv = "GAINSAY_GITHUB_TOKEN"

func (c *ciCmd) Run(a *app) error {
	token := os.Getenv(tokenEnv)
	if err := os.Unsetenv(tokenEnv); err != nil {
		return err
	}
	event, err := ci.ReadEvent()
	if err != nil {
		return err
	}
	w, err := a.openToShip()
	if err != nil {
		return err
	}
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
	if c.Post {
		// A fork's token cannot write, and that is no verdict on the change.
		if err := postAs(a, token, w.Repo.Root, event.Pull.Number, r.Session.Findings); err != nil {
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

func postAs(a *app, token, dir string, number int, findings []*finding.Finding) error {
	var env []string
	if token != "" {
		env = []string{"GH_TOKEN=" + token, "GH_ENTERPRISE_TOKEN=" + token}
	}
	hub, err := github.Open(a.ctx, dir, env...)
	if err == nil {
		_, err = hub.Post(a.ctx, number, findings)
	}
	return err
}
