package main

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"gainsay/internal/config"
	"gainsay/internal/disk"
	"gainsay/internal/text"
)

// record is all that was spent on one case in one scope.
type record struct {
	// Setup is a digest of the reviewer's name, the binary and the user's settings.
	Setup    string    `json:"setup"`
	Attempts []attempt `json:"attempts"`
}

func (r *record) last() attempt { return r.Attempts[len(r.Attempts)-1] }

func (r *record) done() bool { return len(r.Attempts) > 0 && r.last().complete() }

// folder holds all that belongs to one case in one scope.
func (o *options) folder(kind string, p *pull, scope string) string {
	return filepath.Join(o.out, kind, p.key(), scope)
}

func (o *options) setup() (string, error) {
	binary, err := os.ReadFile(o.gainsay)
	if err != nil {
		return "", err
	}
	settings, _ := os.ReadFile(config.UserFile()) // there may be none, and gainsay reports any other trouble
	return fmt.Sprintf("%s %.6x %.6x", o.with, sha256.Sum256(binary), sha256.Sum256(settings)), nil
}

func (o *options) recordFile(p *pull, scope string) string {
	return filepath.Join(o.folder("reviews", p, scope), "result.json")
}

// loadRecords returns what earlier runs left, by file name. It refuses to mix set-ups before anything is paid for.
func (o *options) loadRecords(pulls []*pull, setup string) (map[string]*record, error) {
	records := map[string]*record{}
	for _, p := range pulls {
		for _, scope := range o.scopes {
			name, r := o.recordFile(p, scope), new(record)
			data, err := os.ReadFile(name)
			if err == nil {
				err = json.Unmarshal(data, r)
			}
			if err != nil && !errors.Is(err, fs.ErrNotExist) {
				return nil, fmt.Errorf("%s: %w; remove it to review that case again", name, err)
			}
			if r.done() && r.Setup != setup && !o.mix {
				return nil, fmt.Errorf("%s has reviews by another reviewer, gainsay build or user config; name another folder with -out, or keep them with -mix", o.out)
			}
			records[name] = r
		}
	}
	return records, nil
}

// replay reviews what has no complete review yet, and prints the scores.
func (o *options) replay(ctx context.Context, pulls []*pull) error {
	setup, err := o.setup()
	if err != nil {
		return err
	}
	records, err := o.loadRecords(pulls, setup)
	if err != nil {
		return err
	}
	done := func(p *pull, scope string) bool { return records[o.recordFile(p, scope)].done() }
	pulls, err = o.each(ctx, pulls, done, func(p *pull, scope string, c commits) (attempt, error) {
		name, dir := o.recordFile(p, scope), filepath.Join(o.folder("reviews", p, scope), "repo")
		if err := c.stage(ctx, dir); err != nil {
			return attempt{}, err
		}
		a, err := o.review(ctx, dir, scope)
		if err != nil {
			return a, err
		}
		r := records[name]
		r.Setup, r.Attempts = setup, append(r.Attempts, a)
		data, err := json.MarshalIndent(r, "", " ")
		if err == nil {
			err = disk.ReplaceSync(name, []byte(text.SafeJSON(string(data))))
		}
		if err == nil && a.complete() { // until then, its ledger spares a retry the parts that were answered
			err = os.RemoveAll(dir)
		}
		return a, err
	})
	if err != nil {
		return err
	}
	results := map[string][]result{}
	for _, scope := range o.scopes {
		for _, p := range pulls {
			results[scope] = append(results[scope], result{p, records[o.recordFile(p, scope)]})
		}
	}
	return o.printScores(results)
}
