package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"gainsay/internal/code/diff"
	"gainsay/internal/finding"
	"gainsay/internal/gate"
	"gainsay/internal/text"
)

// attempt is one run of `gainsay review --json`.
type attempt struct {
	Outcome   gate.Outcome      `json:"outcome"`
	Reviewers []gate.Reviewer   `json:"reviewers"`
	Findings  []finding.Finding `json:"findings"`
	Skipped   []diff.Skipped    `json:"skipped"`
	Usage     gate.Usage        `json:"usage"`
	Prompts   []string          `json:"prompts,omitempty"`
	Error     struct {
		Message string `json:"message"`
	} `json:"error,omitzero"`

	// Wall and CPU are measured from outside. CPU includes the processes that gainsay starts.
	Wall time.Duration `json:"wall"`
	CPU  time.Duration `json:"cpu"`
}

// complete reports whether there is nothing left to ask.
func (a attempt) complete() bool { return a.Outcome != gate.Incomplete }

// usageStatus is gainsay's exit status for a mistake that every case would meet.
const usageStatus = 2

// review runs gainsay on the commit that stage made. A review that fails is an
// incomplete attempt, and not an error.
func (o *options) review(ctx context.Context, dir, scope string, flags ...string) (attempt, error) {
	cmd := exec.CommandContext(ctx, o.gainsay, append([]string{"review", "--json", "--commit", "HEAD", "--context", scope, "--with", o.with}, flags...)...)
	var stdout, stderr bytes.Buffer
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, &stdout, &stderr
	cmd.Env = append(slices.DeleteFunc(cmd.Environ(), func(pair string) bool {
		key, _, _ := strings.Cut(pair, "=")
		return slices.Contains(repoEnv, key)
	}), o.env...)
	// Ctrl-C reaches gainsay too. It needs a moment to store the parts that are
	// paid for, and a second signal would end it at once.
	cmd.Cancel, cmd.WaitDelay = func() error { return os.ErrProcessDone }, 10*time.Second

	start := time.Now()
	err := cmd.Run()
	state := cmd.ProcessState
	if state == nil {
		return attempt{}, err
	}
	var a attempt
	if json.Unmarshal(stdout.Bytes(), &a) != nil {
		a = attempt{Outcome: gate.Incomplete}
		a.Error.Message = fmt.Sprintf("gainsay printed no result (%s): %s", state, text.Clip(stderr.String(), 300))
	}
	a.Wall, a.CPU = time.Since(start), state.UserTime()+state.SystemTime()
	if state.ExitCode() == usageStatus && json.Valid(stdout.Bytes()) {
		return a, errors.New(a.Error.Message)
	}
	return a, nil
}
