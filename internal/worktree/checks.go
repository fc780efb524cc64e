package worktree

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"gainsay/internal/caller"
	"gainsay/internal/code/change"
	"gainsay/internal/code/secret"
	"gainsay/internal/config"
	"gainsay/internal/gate"
	"gainsay/internal/model/prompt"
	"gainsay/internal/proc"
	"gainsay/internal/text"
)

// checkOutputBytes is how much of the end of a check's output is kept.
const checkOutputBytes = 3000

// RunChecks returns the results of the configured checks on a change, and runs them
// unless they have run on this tree. With again, a failure is not taken as
// final. If a check edits files, the change that it leaves is the one returned.
func (j *Job) RunChecks(ctx context.Context, ch *change.Change, again bool) (*change.Change, []gate.CheckResult, error) {
	commands := j.Policy.Checks
	stillHolds := func(r gate.CheckResult, command string) bool {
		return r.Command == secret.Mask(command) && (r.Failure == "" || !again)
	}
	known := j.checks.Tree == ch.Tree.ID && slices.EqualFunc(j.checks.Results, commands, stillHolds)
	switch {
	case len(commands) == 0:
		return ch, nil, nil
	case known:
		if slices.ContainsFunc(j.checks.Results, func(r gate.CheckResult) bool { return r.Failure != "" }) {
			j.Notify("A check has already failed on this content, and is not run again. " +
				"If the cause lay elsewhere: gainsay review --full")
		}
		return ch, j.checks.Results, nil
	case j.Dry:
		return ch, nil, nil
	case !j.Scope.Live():
		j.Notify("The checks were not run: they see the working tree, and this review does not.")
		return ch, nil, nil
	}
	// A formatter's edits are new content, which the other checks have yet to see.
	for range 2 {
		results, err := j.runEachCheck(ctx, secret.Masker(ch.Files))
		if err != nil {
			return nil, nil, err
		}
		after, err := j.Read(ctx)
		if err != nil {
			return nil, nil, err
		}
		// A lone check has seen the lock file or generated code that it wrote.
		edited := after.Content != ch.Content || after.Tree.ID != ch.Tree.ID && len(commands) > 1
		ch = after
		j.checks = gate.CheckRun{Tree: after.Tree.ID, Results: results}
		if !edited {
			break
		}
		j.Notify("Files changed while the checks ran. What they left is what counts.")
	}
	return ch, j.checks.Results, nil
}

// ChecksNotRun returns the checks that a policy leaves out for want of trust, with secrets masked.
func ChecksNotRun(policy *config.Config) (commands []string) {
	for _, command := range policy.UntrustedChecks {
		commands = append(commands, secret.Mask(command))
	}
	return commands
}

func (j *Job) runEachCheck(ctx context.Context, mask func(string) string) (results []gate.CheckResult, err error) {
	timeout := time.Duration(j.Policy.CheckTimeout)
	for _, command := range j.Policy.Checks {
		result := gate.CheckResult{Command: secret.Mask(command)}
		j.Progress("check: " + result.Command)
		cmd := proc.Shell(command)
		var printed transcript
		cmd.Dir = j.Repo.Root
		cmd.Env = []string{caller.ReviewerEnv + "=1", "NO_COLOR=1"}
		cmd.Combine, cmd.Stdout = true, &printed
		limited, cancel := context.WithTimeout(ctx, timeout)
		res, err := proc.Run(limited, cmd)
		cancel()
		switch {
		case ctx.Err() != nil:
			return nil, context.Cause(ctx)
		case errors.Is(err, context.DeadlineExceeded):
			result.Failure = fmt.Sprintf("timed out after %s (checkTimeout)", timeout)
		case proc.ExitCode(err) > 0:
			result.Failure = fmt.Sprintf("exited with status %d", proc.ExitCode(err))
		case err != nil:
			result.Failure = "was killed, or could not start"
		}
		result.Output = ending(mask(string(res.Stderr)), checkOutputBytes)
		if result.Failure != "" {
			result.Signature = signatureOf(result.Failure, secret.Mask(string(printed)), j.Repo.Root)
		}
		results = append(results, result)
	}
	return results, nil
}

// ending returns the last whole lines of s that fit in limit bytes.
func ending(s string, limit int) string {
	s = strings.TrimSpace(s)
	if len(s) > limit {
		s = s[len(s)-limit:]
		if _, rest, ok := strings.Cut(s, "\n"); ok {
			s = rest
		}
	}
	return text.Safe(s)
}

// WriteChecks tells a reviewer how the checks went.
func WriteChecks(w *prompt.Writer, results []gate.CheckResult) {
	const passedOutputBytes = 400
	for i, r := range results {
		if i == 0 {
			w.Heading("The project's checks, as run by gainsay on this content")
		}
		if r.Failure == "" {
			w.Say("Passed:")
			w.Quote("$ " + r.Command + "\n" + ending(r.Output, passedOutputBytes))
		} else {
			w.Say("Failed, which the author is told separately: it %s.", r.Failure)
			w.Quote("$ " + r.Command + "\n" + r.Output)
		}
	}
}
