package cli

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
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
		if task, err = t.parse(a); err != nil {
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

func (t taskFlags) parse(a *app) (criteria.Task, error) {
	in := a.Stdin
	if secret.IsFile(filepath.ToSlash(t.Task)) {
		return criteria.Task{}, fmt.Errorf("this is a secret file, and criteria are sent to the reviewer; name a Markdown file")
	}
	if t.Task != "-" {
		f, err := os.Open(a.path(t.Task))
		if err != nil {
			return criteria.Task{}, err
		}
		defer f.Close()
		in = f
	}
	data, err := io.ReadAll(io.LimitReader(in, criteria.MaxBytes+1))
	if err != nil {
		return criteria.Task{}, err
	}
	return criteria.Parse(data)
}

// path resolves a file name that the caller gave.
func (a *app) path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(a.Dir, name)
}
