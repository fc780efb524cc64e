package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"gainsay/internal/text"
)

// job is one case in one context scope.
type job struct {
	*change
	scope string
	// folder holds all that belongs to the job.
	folder string
}

func (j job) String() string   { return j.name + ", " + j.scope }
func (j job) repo() string     { return filepath.Join(j.folder, "repo") }
func (j job) requests() string { return filepath.Join(j.folder, "requests") }
func (j job) result() string   { return filepath.Join(j.folder, "result.json") }

func (o *options) jobs(c *change) (jobs []job) {
	kind := "reviews"
	if o.dryRun {
		kind = "prompts"
	}
	for _, scope := range o.scopes {
		jobs = append(jobs, job{c, scope, filepath.Join(o.out, kind, c.key(), scope)})
	}
	return jobs
}

// work does one job.
type work func(job, commits) (attempt, error)

// each does every job that is not done. It returns the jobs of the cases whose
// commits could be had, and prints the other cases, which no scope counts.
func (o *options) each(ctx context.Context, changes []*change, done func(job) bool, do work) (ran []job, err error) {
	for i, c := range changes {
		todo := keep(o.jobs(c), func(j job) bool { return !done(j) })
		hasCommits, err := o.doCase(ctx, todo, do, fmt.Sprintf("%d/%d", i+1, len(changes)))
		switch {
		case ctx.Err() != nil:
			return nil, errors.New("interrupted; run the same command to carry on")
		case err != nil:
			return nil, fmt.Errorf("%s: %w", c.name, err)
		case hasCommits:
			ran = append(ran, o.jobs(c)...)
		}
	}
	if len(ran) == 0 {
		return nil, errors.New("no case's commits could be had; check the network, or -repos")
	}
	return ran, nil
}

// doCase does some jobs of one case.
func (o *options) doCase(ctx context.Context, jobs []job, do work, progress string) (hasCommits bool, err error) {
	if len(jobs) == 0 {
		return true, nil
	}
	found, err := o.findCommits(ctx, jobs[0].change)
	if ctx.Err() != nil {
		return false, ctx.Err()
	}
	if err != nil {
		fmt.Fprintf(o.stdout, "left out: %s: %s\n", jobs[0].name, text.Line(err.Error()))
		return false, nil
	}
	for _, j := range jobs {
		a, err := do(j, found)
		if err := cmp.Or(ctx.Err(), err); err != nil {
			return true, err
		}
		status := cmp.Or(string(a.Outcome), "built") + " " + a.Error.Message
		fmt.Fprintf(o.stderr, "%s %s: %s\n", progress, j, text.Line(status))
	}
	return true, nil
}
