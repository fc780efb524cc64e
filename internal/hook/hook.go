// Package hook answers the hooks of Claude Code, Codex and Gemini CLI. One reply
// fits all three. A hook never fails: a host takes a failure as leave to stop, or
// as a block without end.
package hook

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"gainsay/internal/caller"
	"gainsay/internal/text"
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

	Transcript string `json:"transcript_path"`
	// Source says why a session starts: startup, resume, compact, clear or fork.
	Source string `json:"source"`
	// Tasks still run in the background when Claude Code stops.
	Tasks []task `json:"background_tasks"`
	// Command and Args are a slash command, as it was typed.
	Command string `json:"command_name"`
	Args    string `json:"command_args"`
	Tool    string `json:"tool_name"`
	Call    struct {
		Command string `json:"command"`
		File    string `json:"file_path"`
		Dir     string `json:"dir_path"`
	} `json:"tool_input"`
}

type task struct {
	Type   string `json:"type"`
	Status string `json:"status"`
}

// continuing reports whether the turn has been blocked before. A host that does not say is taken to be in one.
func (in input) continuing() bool { return in.StopHookActive == nil || *in.StopHookActive }

func (in input) vendor() string {
	switch {
	case in.Event == "AfterAgent":
		return caller.Google
	case in.TurnID != "":
		return caller.OpenAI
	case in.PromptID != "":
		return caller.Anthropic
	}
	return caller.OfHook(os.Getenv, in.SessionID)
}

// nested reports whether the host is a Claude Code that an agent has started.
func (in input) nested() bool { return in.vendor() == caller.Anthropic && caller.Nested(os.Getenv) }

func (in input) owner() caller.Agent { return caller.Agent{ID: in.SessionID, Vendor: in.vendor()} }

// reply is what a host gets back. The zero value prints nothing.
type reply struct {
	Decision      string   `json:"decision,omitempty"`
	Reason        string   `json:"reason,omitempty"`
	SystemMessage string   `json:"systemMessage,omitempty"`
	Specific      specific `json:"hookSpecificOutput,omitzero"`
}

// specific is the part of a reply that depends on the event.
type specific struct {
	Event string `json:"hookEventName"`
	// Context goes to the model.
	Context          string `json:"additionalContext,omitempty"`
	Permission       string `json:"permissionDecision,omitempty"`
	PermissionReason string `json:"permissionDecisionReason,omitempty"`
}

// forModel returns the part of a reply to event that gives the model some context.
func forModel(event, context string) specific { return specific{Event: event, Context: context} }

// Program is the command line, through which hooks carry out commands.
type Program struct {
	// Run returns all that a command printed, and whether it succeeded.
	Run func(ctx context.Context, dir string, who caller.Caller, args ...string) (output string, ok bool)
	// Flags returns the long flags of a command, and whether each takes a value.
	Flags func(command string) map[string]bool
}

// Hook answers one event.
func Hook(ctx context.Context, event string, stdin io.Reader, stdout io.Writer, program Program) {
	var out reply
	defer func() {
		if p := recover(); p != nil {
			out = notDone(fmt.Sprintf("Its %q hook crashed, which is a bug: %.200q", event, fmt.Sprint(p)))
		}
		if out != (reply{}) {
			_ = json.NewEncoder(stdout).Encode(out) // there is no one left to tell
		}
	}()
	if os.Getenv(caller.ReviewerEnv) != "" {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, deadline)
	defer cancel()
	switch event {
	case "stop":
		out = stop(ctx, read(stdin))
	case "session-start":
		out = sessionStart(ctx, read(stdin), program)
	case "session-end":
		sessionEnd(ctx, read(stdin))
	case "guard":
		out = guard(read(stdin))
	case "typed":
		out = typed(ctx, read(stdin), program)
	default:
		out.SystemMessage = fmt.Sprintf("gainsay has no %.40q hook, so the gate may be OFF. "+
			"The plugin is newer than the program; "+
			"upgrade gainsay with `go install ./cmd/gainsay` in its folder, or from a release archive.", event)
	}
}

// read takes what it can. With garbage, the gate around the process's own folder still holds.
func read(stdin io.Reader) (in input) {
	got := make(chan input, 1)
	go func() {
		var in input
		if json.NewDecoder(io.LimitReader(stdin, maxInputBytes)).Decode(&in) != nil {
			in.StopHookActive = nil // a value of the wrong type reads as false, which would begin a turn at every stop
		}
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

// brief keeps the start of a command's output and its last line, the next step.
// Claude Code swaps context of more than 10,000 characters for a file's name.
func brief(output string) string {
	const limit = 6000
	output = strings.TrimSpace(output)
	if len(output) <= limit {
		return output
	}
	return text.Clip(output, limit) + "\n" + text.Clip(output[strings.LastIndex(output, "\n")+1:], 300)
}
