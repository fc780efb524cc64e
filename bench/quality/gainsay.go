package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"gainsay/internal/finding"
	"gainsay/internal/gate"
	"gainsay/internal/proc"
	"gainsay/internal/text"
)

// attempt is one run of `gainsay review --json`.
type attempt struct {
	Outcome   gate.Outcome      `json:"outcome"`
	Reviewers []gate.Reviewer   `json:"reviewers"`
	Findings  []finding.Finding `json:"findings"`
	Usage     gate.Usage        `json:"usage"`
	Prompts   []string          `json:"prompts,omitempty"`
	Error     struct {
		Message string `json:"message"`
	} `json:"error,omitzero"`

	// Wall is measured from outside.
	Wall time.Duration `json:"wall"`
}

// complete reports whether there is nothing left to ask.
func (a attempt) complete() bool { return a.Outcome != gate.Incomplete }

// usageStatus is gainsay's exit status for a mistake that every case would meet.
const usageStatus = 2

const configEnv = "GAINSAY_CONFIG"

// findGainsay makes every path absolute, because gainsay runs in another folder.
func (o *options) findGainsay(ctx context.Context) (err error) {
	if name := os.Getenv(configEnv); name != "" {
		o.userConfig, err = filepath.Abs(name)
		if err != nil {
			return err
		}
	}
	if o.gainsay == "" {
		// Without a version stamp the same source gives the same binary, which a later run can recognise.
		build := proc.Cmd{Name: "go", Args: []string{"build", "-buildvcs=false", "-o", o.out, "gainsay/cmd/gainsay"}}
		if _, err := proc.Run(ctx, build); err != nil {
			return fmt.Errorf("build gainsay: %w; run this in its checkout, or name a binary with -gainsay", err)
		}
		o.gainsay = filepath.Join(o.out, "gainsay")
	}
	found, err := proc.Find(o.gainsay)
	if err != nil {
		return err
	}
	o.gainsay, err = filepath.Abs(found)
	return err
}

// review runs gainsay on the commit that is staged in the job's folder.
// A review that fails is an incomplete attempt, and not an error.
func (o *options) review(ctx context.Context, j job, flags ...string) (a attempt, err error) {
	reviewer, config := o.with, o.userConfig
	if reviewer == "" {
		reviewer = tappedName
		config, err = writeTapConfig(j, o.command)
		if err != nil {
			return a, err
		}
	}
	args := []string{"review", "--json", "--commit", "HEAD", "--context", j.scope, "--with", reviewer}
	cmd := exec.CommandContext(ctx, o.gainsay, append(args, flags...)...)
	var stdout, stderr bytes.Buffer
	cmd.Dir, cmd.Stdout, cmd.Stderr = j.repo(), &stdout, &stderr
	cmd.Env = slices.DeleteFunc(cmd.Environ(), func(pair string) bool {
		key, _, _ := strings.Cut(pair, "=")
		return slices.Contains(repoEnv, key)
	})
	if config != "" {
		cmd.Env = append(cmd.Env, configEnv+"="+config)
	}
	// Ctrl-C reaches gainsay too. It needs a moment to store the parts that are
	// paid for, and a second signal would end it at once.
	cmd.Cancel = func() error { return os.ErrProcessDone }
	cmd.WaitDelay = 10 * time.Second

	start := time.Now()
	err = cmd.Run()
	state := cmd.ProcessState
	if state == nil {
		return a, err
	}
	if json.Unmarshal(stdout.Bytes(), &a) != nil {
		a = attempt{Outcome: gate.Incomplete}
		a.Error.Message = fmt.Sprintf("gainsay printed no result (%s): %s", state, text.Clip(stderr.String(), 300))
	}
	a.Wall = time.Since(start)
	if state.ExitCode() == usageStatus && json.Valid(stdout.Bytes()) {
		return a, errors.New(a.Error.Message)
	}
	return a, nil
}
