// Package host answers the hooks of Claude Code, Codex and Gemini CLI. One reply
// fits all three. A hook never fails: a host takes a failure as leave to stop, or
// as a block without end.
package host

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"time"

	"gainsay/internal/agent"
	"gainsay/internal/backend"
)

const (
	maxInputBytes = 64 << 20
	// inputWait bounds the wait for a host that leaves stdin open and empty.
	inputWait = 2 * time.Second
	// deadline is within the hooks' own timeout, at which a host lets the agent go and tells no one.
	deadline = 25 * time.Second
)

// input is what a host sends.
type input struct {
	SessionID      string `json:"session_id"`
	Cwd            string `json:"cwd"`
	Event          string `json:"hook_event_name"`
	StopHookActive *bool  `json:"stop_hook_active"`
	// Only Codex sends TurnID, and only Claude Code PromptID.
	TurnID   string `json:"turn_id"`
	PromptID string `json:"prompt_id"`
}

// continuing reports whether the turn has been blocked before. A host that does not say is taken to be in one.
func (in input) continuing() bool { return in.StopHookActive == nil || *in.StopHookActive }

func (in input) vendor() string {
	switch {
	case in.Event == "AfterAgent":
		return agent.Google
	case in.TurnID != "":
		return agent.OpenAI
	case in.PromptID != "":
		return agent.Anthropic
	}
	return ""
}

// reply is what a host gets back. The zero value prints nothing.
type reply struct {
	Decision      string `json:"decision,omitempty"`
	Reason        string `json:"reason,omitempty"`
	SystemMessage string `json:"systemMessage,omitempty"`
}

// Hook answers one event.
func Hook(ctx context.Context, event string, stdin io.Reader, stdout io.Writer) {
	var out reply
	defer func() {
		if p := recover(); p != nil {
			out = notDone(fmt.Sprintf("Its %q hook crashed, which is a bug: %.200q", event, fmt.Sprint(p)))
		}
		if out != (reply{}) {
			_ = json.NewEncoder(stdout).Encode(out) // there is no one left to tell
		}
	}()
	if os.Getenv(backend.NestedEnv) != "" {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, deadline)
	defer cancel()
	switch event {
	case "stop":
		out = stop(ctx, read(stdin))
	default:
		out.SystemMessage = fmt.Sprintf("gainsay has no %.40q hook. The plugin may be newer than the program; upgrade gainsay.", event)
	}
}

// read takes what it can. With garbage, the gate around the process's own folder still holds.
func read(stdin io.Reader) (in input) {
	got := make(chan input, 1)
	go func() {
		var in input
		_ = json.NewDecoder(io.LimitReader(stdin, maxInputBytes)).Decode(&in)
		got <- in
	}()
	select {
	case in = <-got:
	case <-time.After(inputWait):
	}
	if info, err := os.Stat(in.Cwd); err != nil || !info.IsDir() {
		in.Cwd = ""
	}
	here, _ := os.Getwd()
	in.Cwd = cmp.Or(in.Cwd, here)
	return in
}
