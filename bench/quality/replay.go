package main

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"gainsay/internal/config"
	"gainsay/internal/disk"
	"gainsay/internal/text"
)

// record is all that was spent on one job.
type record struct {
	// Setup is a digest of the reviewer, the binary and the settings.
	Setup    string    `json:"setup"`
	Attempts []attempt `json:"attempts"`
	// BilledBytes covers all attempts. It is zero with -with, whose requests the benchmark cannot see.
	BilledBytes int `json:"billedBytes"`
}

func (r *record) last() attempt { return r.Attempts[len(r.Attempts)-1] }

func (r *record) done() bool { return len(r.Attempts) > 0 && r.last().complete() }

func (o *options) setup() (string, error) {
	binary, err := os.ReadFile(o.gainsay)
	if err != nil {
		return "", err
	}
	settings := []byte(o.command)
	if o.with != "" {
		settings, _ = os.ReadFile(config.UserFile()) // there may be none, and gainsay reports any other trouble
	}
	return fmt.Sprintf("%s %.6x %.6x", o.with, sha256.Sum256(binary), sha256.Sum256(settings)), nil
}

// loadRecords returns what earlier runs left. It refuses to mix set-ups before anything is paid for.
func (o *options) loadRecords(changes []*change, setup string) (map[job]*record, error) {
	records := map[job]*record{}
	for _, c := range changes {
		for _, j := range o.jobs(c) {
			r := new(record)
			data, err := os.ReadFile(j.result())
			if err == nil {
				err = json.Unmarshal(data, r)
			}
			if err != nil && !errors.Is(err, fs.ErrNotExist) {
				return nil, fmt.Errorf("%s: %w; remove it to review that case again", j.result(), err)
			}
			if r.done() && r.Setup != setup && !o.mix {
				return nil, fmt.Errorf("%s has reviews by another reviewer, gainsay build or user config; "+
					"name another folder with -out, or keep them with -mix", o.out)
			}
			records[j] = r
		}
	}
	return records, nil
}

// reviewAndSave makes one more attempt at a job, and stores it in r and on disk.
func (o *options) reviewAndSave(ctx context.Context, j job, found commits, r *record) (a attempt, err error) {
	if len(r.Attempts) == 0 { // the user removed the result, and its requests must not be billed again
		err = os.RemoveAll(j.requests())
	}
	if err := errors.Join(err, found.stage(ctx, j.repo())); err != nil {
		return a, err
	}
	a, err = o.review(ctx, j)
	if err != nil {
		return a, err
	}
	r.Attempts = append(r.Attempts, a)
	if o.command != "" {
		requests, err := readRequests(j)
		if err != nil {
			return a, err
		}
		r.BilledBytes = billedBytes(requests)
	}
	data, err := json.MarshalIndent(r, "", " ")
	if err != nil {
		return a, err
	}
	if err := disk.ReplaceSync(j.result(), []byte(text.SafeJSON(string(data)))); err != nil {
		return a, err
	}
	if !a.complete() { // its ledger spares a retry the parts that were answered
		return a, nil
	}
	return a, os.RemoveAll(j.repo())
}

// replay reviews what has no complete review yet, and prints the scores.
func (o *options) replay(ctx context.Context, changes []*change) error {
	setup, err := o.setup()
	if err != nil {
		return err
	}
	records, err := o.loadRecords(changes, setup)
	if err != nil {
		return err
	}
	done := func(j job) bool { return records[j].done() }
	jobs, err := o.each(ctx, changes, done, func(j job, found commits) (attempt, error) {
		records[j].Setup = setup
		return o.reviewAndSave(ctx, j, found, records[j])
	})
	if err != nil {
		return err
	}
	return o.printScores(jobs, records)
}

func (o *options) printScores(jobs []job, records map[job]*record) error {
	totals := map[string]*score{}
	for _, scope := range o.scopes {
		totals[scope] = new(score)
	}
	rows := [][]string{scoreColumns}
	var notes []string
	for _, j := range jobs {
		r := records[j]
		var own score
		own.add(j.change, r, o.slack)
		totals[j.scope].add(j.change, r, o.slack)
		rows = append(rows, own.row(j.name, j.scope))
		if !r.done() {
			cause := text.Line(r.last().Error.Message)
			notes = append(notes, fmt.Sprintf("incomplete, and scored as it stands: %s: %s", j, cause))
		}
		for _, by := range r.last().Reviewers {
			notes = append(notes, "reviewer: "+text.Line(by.Name+" "+by.Model+" "+by.Effort))
		}
	}
	for _, scope := range o.scopes {
		rows = append(rows, totals[scope].row("all", scope))
	}
	slices.Sort(notes)
	method := fmt.Sprintf("Findings are matched by place (within %s), not by a judge.", text.Count(o.slack, "line"))
	return o.print(append(slices.Compact(notes), method), rows)
}
