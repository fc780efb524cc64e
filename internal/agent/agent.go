// Package agent tells whether gainsay was called by a person or by a coding
// agent, and by which.
package agent

import (
	"cmp"
	"slices"

	"gainsay/internal/backend"
	"gainsay/internal/gate"
)

// The makers of the hosts, as backend.Backend's Vendor names them.
const (
	Anthropic = "anthropic"
	OpenAI    = "openai"
	Google    = "google"
)

// Caller is who gave a command.
type Caller struct {
	Person bool
	// Owner is the agent session that the command came from, as far as it is known.
	gate.Owner
}

// Actor returns the caller's part in the gate.
func (c Caller) Actor() gate.Actor {
	if c.Person {
		return gate.Person
	}
	return gate.Builder
}

// Detect reads the environment. A person is a terminal on stdin with no agent's marker.
func Detect(getenv func(string) string, terminal bool) Caller {
	has := func(names ...string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return getenv(name) != "" })
	}
	var c Caller
	// Claude Code comes last because its markers are inherited by the agents that it starts.
	switch {
	case has("CODEX_SESSION_ID", "CODEX_THREAD_ID", "CODEX_SANDBOX", "CODEX_SANDBOX_NETWORK_DISABLED"):
		c.Owner = gate.Owner{ID: cmp.Or(getenv("CODEX_SESSION_ID"), getenv("CODEX_THREAD_ID")), Vendor: OpenAI}
	case has("GEMINI_CLI"):
		c.Vendor = Google
	case has("CLAUDECODE", "CLAUDE_CODE_SESSION_ID"):
		c.Owner = gate.Owner{ID: getenv("CLAUDE_CODE_SESSION_ID"), Vendor: Anthropic}
	default:
		c.Person = terminal && !has("AI_AGENT", "CURSOR_AGENT", "OPENCODE", "ANTIGRAVITY_AGENT", backend.NestedEnv)
	}
	return c
}

// NeedPerson refuses the caller unless it is a person. what says what was
// asked, typed is the slash command for it, and next the terminal's command.
func (c Caller) NeedPerson(what, typed, next string) error {
	if c.Person {
		return nil
	}
	return &gate.Refusal{Code: gate.AwaitingPerson, Next: next,
		Message: "Only a person can " + what + ". Ask the user to type " + typed + ", or to run this in a terminal of their own."}
}
