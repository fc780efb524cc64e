// Package proc is the only place that starts processes. It owns cancellation,
// kills a process together with its children, and bounds what it captures.
package proc

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"
)

const (
	// stderrKept is how much of the end of stderr a Result holds.
	stderrKept = 64 << 10
	// pipeGrace bounds the wait for pipes that a stray grandchild holds open.
	pipeGrace = 500 * time.Millisecond
)

var (
	// ErrNotFound reports a program that is not installed.
	ErrNotFound = exec.ErrNotFound
	// ErrTooMuchOutput reports a process that was killed for passing Cmd.MaxOutput.
	ErrTooMuchOutput = errors.New("too much output")
)

// Cmd describes a process to start.
type Cmd struct {
	Name string
	Args []string
	Dir  string
	// Env holds KEY=value pairs that are added to the inherited environment.
	Env []string
	// Unset names inherited variables to leave out.
	Unset []string
	Stdin io.Reader
	// Stdout receives the output as it comes. If nil, Result.Stdout holds it.
	Stdout io.Writer
	// EachLine, if set, receives the output in place of Stdout. It must not keep a line.
	EachLine func(line []byte)
	// Combine sends stdout to the same bounded tail as stderr, in Result.Stderr. Stdout, if set, gets both.
	Combine bool
	// MaxOutput kills the process once its stdout passes this many bytes. Zero means no limit.
	MaxOutput int64
}

// Result is what a finished process left behind.
type Result struct {
	Stdout []byte
	// Stderr is the last 64 KiB of the stream.
	Stderr []byte
}

// ExitError reports a process that ran and did not exit with status 0.
type ExitError struct {
	Name string
	// Code is -1 if a signal ended the process.
	Code   int
	Stderr string
}

func (e *ExitError) Error() string {
	if e.Stderr == "" {
		return fmt.Sprintf("%s exited with status %d", e.Name, e.Code)
	}
	return fmt.Sprintf("%s exited with status %d: %s", e.Name, e.Code, e.Stderr)
}

// ExitCode returns the status in an ExitError, 0 for nil, and -1 for any other error.
func ExitCode(err error) int {
	if err == nil {
		return 0
	}
	if exit, ok := errors.AsType[*ExitError](err); ok {
		return exit.Code
	}
	return -1
}

// Find returns the path of a program on PATH, or an error that wraps ErrNotFound.
func Find(name string) (string, error) { return exec.LookPath(name) }

// Run starts c in its own process group and waits for it. No process of that
// group outlives the call. If ctx ends first, the error is its cause. The
// Result is filled in on failure too.
func Run(ctx context.Context, c Cmd) (Result, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)

	var stdout bytes.Buffer
	var stderr tail
	cmd := c.command(ctx)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = c.Stdin, c.Stdout, &stderr
	switch {
	case c.EachLine != nil:
		split := &lines{each: c.EachLine}
		defer split.flush()
		cmd.Stdout = split
	case c.Combine && c.Stdout != nil:
		cmd.Stdout = io.MultiWriter(&stderr, c.Stdout)
	case c.Combine:
		cmd.Stdout = &stderr
	case c.Stdout == nil:
		cmd.Stdout = &stdout
	}
	if c.MaxOutput > 0 {
		cmd.Stdout = &capped{w: cmd.Stdout, left: c.MaxOutput, stop: cancel}
	}
	if c.Combine {
		cmd.Stderr = cmd.Stdout // one writer gets one pipe, which keeps the order
	}
	isolate(cmd)
	err := cmd.Run()
	reap(cmd)

	res := Result{Stdout: stdout.Bytes(), Stderr: stderr.bytes()}
	if ctx.Err() != nil {
		return res, context.Cause(ctx)
	}
	return res, c.explain(err, res.Stderr)
}

// Interactive runs c on the caller's terminal and waits for it. Stdin and
// Stdout default to the caller's own.
func Interactive(ctx context.Context, c Cmd) error {
	cmd := c.command(ctx)
	cmd.Stdin = cmp.Or[io.Reader](c.Stdin, os.Stdin)
	cmd.Stdout = cmp.Or[io.Writer](c.Stdout, os.Stdout)
	cmd.Stderr = os.Stderr
	return c.explain(cmd.Run(), nil)
}

func (c Cmd) command(ctx context.Context) *exec.Cmd {
	cmd := exec.CommandContext(ctx, c.Name, c.Args...)
	cmd.Dir = c.Dir
	cmd.WaitDelay = pipeGrace
	cmd.Env = append(slices.DeleteFunc(cmd.Environ(), func(pair string) bool {
		key, _, _ := strings.Cut(pair, "=")
		return slices.Contains(c.Unset, key)
	}), c.Env...)
	return cmd
}

func (c Cmd) explain(err error, stderr []byte) error {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return &ExitError{Name: c.Name, Code: exit.ExitCode(), Stderr: strings.TrimSpace(string(stderr))}
	}
	if errors.Is(err, exec.ErrWaitDelay) {
		return nil // it exited well, and only a stray child held the pipe
	}
	return err
}
