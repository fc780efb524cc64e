package cli

import (
	"fmt"
	"strings"

	"gainsay/internal/code/secret"
	"gainsay/internal/command/assess"
	"gainsay/internal/criteria"
	"gainsay/internal/fault"
	"gainsay/internal/text"
)

// taskFlags give the acceptance criteria of a task.
type taskFlags struct {
	Task      string   `placeholder:"FILE" help:"An issue, plan or feature file with the acceptance criteria, or - for stdin."`
	Criterion []string `sep:"none" placeholder:"TEXT" help:"An acceptance criterion. Repeat it for more."`
}

// read returns the task with its secrets masked, and with its title and text cut to what a prompt has room for.
func (t taskFlags) read(a *app) (task criteria.Task, err error) {
	const maxTitleBytes, maxTextBytes = 200, 6000
	if t.Task != "" {
		data, err := a.readInput("--task", t.Task, criteria.MaxBytes)
		if err != nil {
			return task, err
		}
		if task, err = criteria.Parse(data); err != nil {
			return task, fault.Usage(fmt.Sprintf("--task %s: %v", text.Path(t.Task), err))
		}
	}
	if n := len(task.Skipped); n > 0 {
		skipped := text.Clip(secret.Mask(strings.Join(task.Skipped, "; ")), 300)
		a.progress.notify(fmt.Sprintf("Not taken as criteria: %s (%s).", text.Count(n, "list item"), skipped))
	}
	task.Title = text.Clip(secret.Mask(task.Title), maxTitleBytes)
	task.Text = text.Clip(secret.Mask(task.Text), maxTextBytes)
	task.Criteria, err = assess.Tidy(append(task.Criteria, t.Criterion...))
	if err == nil && len(task.Criteria) == 0 && len(t.Criterion) > 0 {
		err = fault.Usage("--criterion is empty; say what must hold")
	}
	return task, err
}
