package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/creack/pty"
)

// patience bounds one process, so that a hang is a failed row.
const patience = 10 * time.Minute

// command is one process. A program with no folder is one of the lab's.
type command struct {
	dir  string
	argv []string
	env  []string
	// path is searched before the lab's programs.
	path string

	// At most one of these is its input. person is a terminal.
	stdin  string
	stream io.Reader
	person bool
	talk   talk

	// capped runs it, and all that it starts, under the memory cap.
	capped bool
}

// talk converses with a server. It returns the answer that is to be checked, and when the timed part began and ended.
type talk func(ctx context.Context, to io.WriteCloser, from io.ReadCloser) (answer string, start, end time.Time, err error)

// sample is one run of a command.
type sample struct {
	code           int
	stdout, stderr string
	prompts        []string
	// toPrompt is the time until the first reviewer had all of its prompt.
	wall, toPrompt time.Duration
	// Only a probe knows these.
	peakBytes int64
	gits      int
}

func (l *lab) prepare(ctx context.Context, c command, probe bool) *exec.Cmd {
	argv := slices.Clone(c.argv)
	if !filepath.IsAbs(argv[0]) {
		argv[0] = l.path("bin", argv[0])
	}
	if c.capped {
		capped := fmt.Sprintf(`ulimit -d %d && exec "$@"`, l.memoryCap<<10)
		argv = append([]string{l.path("bin", "sh"), "-c", capped, "sh"}, argv...)
	}
	search := []string{l.path("bin")}
	if c.path != "" {
		search = append(search, c.path)
	}
	if probe {
		search = append(search, l.path("probe"))
	}
	slices.Reverse(search)
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Dir, cmd.Stdin, cmd.WaitDelay = c.dir, c.stream, time.Second
	cmd.Env = slices.Concat(l.env, c.env, []string{"PATH=" + strings.Join(search, string(os.PathListSeparator))})
	if c.stdin != "" {
		cmd.Stdin = strings.NewReader(c.stdin)
	}
	return cmd
}

// run runs c. A probe also measures its memory and counts its git processes, which spoils its times.
func (l *lab) run(c command, probe bool) (*sample, error) {
	ctx, cancel := context.WithTimeout(l.ctx, patience)
	defer cancel()
	cmd := l.prepare(ctx, c, probe)
	var stdout, stderr strings.Builder
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if c.person {
		keyboard, terminal, err := pty.Open()
		if err != nil {
			return nil, err
		}
		defer keyboard.Close()
		defer terminal.Close()
		cmd.Stdin = terminal
	}
	hangUp, err := converse(ctx, cmd, c.talk)
	if err != nil {
		return nil, err
	}

	s, start := &sample{}, time.Now()
	if probe {
		s.peakBytes, err = runForPeak(cmd)
	} else {
		err = cmd.Run()
	}
	s.wall, s.stdout, s.stderr = time.Since(start), stdout.String(), stderr.String()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		s.code, err = exit.ExitCode(), nil
	}
	if c.talk != nil {
		t := hangUp()
		s.stdout, s.wall, start, err = t.answer, t.end.Sub(t.start), t.start, cmp.Or(err, t.err)
	}
	return s, cmp.Or(ctx.Err(), err, l.collect(s, start))
}

type talked struct {
	answer     string
	start, end time.Time
	err        error
}

// converse connects cmd to t, if there is one. Call hangUp once cmd has ended.
func converse(ctx context.Context, cmd *exec.Cmd, t talk) (hangUp func() talked, err error) {
	if t == nil {
		return nil, nil
	}
	stdin, to, err1 := os.Pipe()
	from, stdout, err2 := os.Pipe()
	if err := cmp.Or(err1, err2); err != nil {
		return nil, err
	}
	cmd.Stdin, cmd.Stdout = stdin, stdout
	done := make(chan talked)
	go func() {
		answer, start, end, err := t(ctx, to, from)
		to.Close()
		from.Close()
		done <- talked{answer, start, end, err}
	}()
	return func() talked {
		stdin.Close()
		stdout.Close()
		return <-done
	}, nil
}

// collect takes away what the reviewers and the counting git left.
func (l *lab) collect(s *sample, start time.Time) error {
	calls, err := os.ReadDir(l.path("calls"))
	for i, call := range calls { // the earliest is first
		name := l.path("calls", call.Name())
		prompt, readErr := os.ReadFile(name)
		stamp, _, _ := strings.Cut(call.Name(), "-")
		nanos, parseErr := strconv.ParseInt(stamp, 10, 64)
		if s.prompts = append(s.prompts, string(prompt)); i == 0 {
			s.toPrompt = time.Unix(0, nanos).Sub(start)
		}
		err = cmp.Or(err, readErr, parseErr, os.Remove(name))
	}
	if info, statErr := os.Stat(l.path("gits")); statErr == nil {
		s.gits, err = int(info.Size()), cmp.Or(err, os.Remove(l.path("gits")))
	}
	return err
}
