package backend

import (
	"context"
	"io"
	"os"
	"time"

	"gainsay/internal/proc"
)

// exitGrace is how long Claude Code gets to end by itself, which lets it finish saving a renewed login.
const exitGrace = 2 * time.Second

// claudeSession is a running Claude Code.
type claudeSession struct {
	stdin *os.File
	kill  context.CancelFunc
	// events is closed when the process has ended, and err then says how.
	events chan claudeEvent
	err    error
	// busy is set while a turn has no result.
	busy bool
}

func startClaude(dir scratch, cmd proc.Cmd) (*claudeSession, error) {
	theirs, ours, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	ctx, kill := context.WithCancel(context.Background())
	s := &claudeSession{stdin: ours, kill: kill, events: make(chan claudeEvent)}
	out := &events[claudeEvent]{each: func(e claudeEvent) { s.events <- e }}
	cmd.Stdin, cmd.Stdout = theirs, out
	go func() {
		defer close(s.events)
		defer theirs.Close()
		_, s.err = dir.run(ctx, cmd)
		out.flush()
	}()
	return s, nil
}

// say sends one turn and returns its result, which is empty if the process ended first. Other events go to each.
func (s *claudeSession) say(ctx context.Context, prompt string, each func(claudeEvent)) (claudeEvent, error) {
	s.busy = true
	go func() {
		// The write fails only if the process has ended, which the events show.
		_, _ = io.WriteString(s.stdin, `{"type":"user","message":{"role":"user","content":`+encode(prompt)+"}}\n")
	}()
	for {
		select {
		case <-ctx.Done():
			return claudeEvent{}, context.Cause(ctx)
		case e, running := <-s.events:
			if !running {
				return e, s.err
			}
			if e.Type == "result" {
				s.busy = false
				return e, nil
			}
			each(e)
		}
	}
}

// close ends the process and waits for it.
func (s *claudeSession) close() {
	defer s.kill()
	if s.busy {
		s.kill()
	}
	_ = s.stdin.Close()
	defer time.AfterFunc(exitGrace, s.kill).Stop()
	for range s.events { //nolint:revive // the events are dropped until the process has ended
	}
}
