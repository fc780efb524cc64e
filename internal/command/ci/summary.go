package ci

import (
	"bytes"
	"errors"
	"os"

	"gainsay/internal/report"
)

// SetOutcome sets the step's output.
func SetOutcome(outcome Outcome) error { return add("GITHUB_OUTPUT", "outcome="+string(outcome)+"\n") }

// Summarize writes the job's summary, and if sarif is not empty, that file.
func Summarize(r report.Report, sarif string) error {
	const mostBytes = 1_000_000 // GitHub drops a summary of more than 1 MiB
	var page, log bytes.Buffer
	if err := report.Write(&page, "markdown", r); err != nil {
		return err
	}
	summary := page.String()
	if len(summary) > mostBytes {
		summary = report.PullRequestBody(r, mostBytes)
	}
	if err := add("GITHUB_STEP_SUMMARY", summary); err != nil || sarif == "" {
		return err
	}
	if err := report.Write(&log, "sarif", r); err != nil {
		return err
	}
	return os.WriteFile(sarif, log.Bytes(), 0o666)
}

// add appends to the runner's file that a variable names, if it names one.
func add(variable, s string) error {
	name := os.Getenv(variable)
	if name == "" {
		return nil
	}
	f, err := os.OpenFile(name, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o666)
	if err != nil {
		return err
	}
	_, err = f.WriteString(s)
	return errors.Join(err, f.Close())
}
