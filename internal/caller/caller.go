// Package caller tells whether gainsay was called by a person or by a coding
// agent, and by which.
package caller

import (
	"cmp"
	"slices"

	"gainsay/internal/fault"
	"gainsay/internal/finding"
)

// The makers of the hosts, as backend.Backend's Vendor names them.
const (
	Anthropic = "anthropic"
	OpenAI    = "openai"
	Google    = "google"
)

// ReviewerEnv is set in the environment of every reviewer and check that gainsay
// starts, so that gainsay's own hooks stay silent inside it.
const ReviewerEnv = "GAINSAY_REVIEWER"

// Agent is one session of a coding agent.
type Agent struct {
	// ID is empty until one is known.
	ID string `json:"id"`
	// Vendor is the maker of that agent, if known.
	Vendor string `json:"vendor,omitempty"`
}

// Actor is a caller's part in the gate.
type Actor string

// The actors.
const (
	Builder Actor = finding.ByBuilder
	Person  Actor = finding.ByPerson
)

// Caller is who gave a command.
type Caller struct {
	Person bool
	// Typed is true for a slash command. Even where that is no Person's, the user sees its result.
	Typed bool
	// Agent is the session that the command came from, as far as it is known.
	Agent
}

// Actor returns the caller's part in the gate.
func (c Caller) Actor() Actor {
	if c.Person {
		return Person
	}
	return Builder
}

// Detect reads the environment. A person is a terminal on stdin with no agent's marker.
func Detect(getenv func(string) string, terminal bool) Caller {
	has := environment(getenv).has
	var c Caller
	// Claude Code comes last because its markers are inherited by the agents that it starts.
	switch {
	case has("CODEX_SESSION_ID", "CODEX_THREAD_ID", "CODEX_SANDBOX", "CODEX_SANDBOX_NETWORK_DISABLED"):
		c.Agent = Agent{ID: cmp.Or(getenv("CODEX_SESSION_ID"), getenv("CODEX_THREAD_ID")), Vendor: OpenAI}
	case has("GEMINI_CLI"):
		c.Vendor = Google
	// Its IDE extensions set CLAUDECODE in the person's own terminals too. The model's shell has more than that.
	case has("CLAUDE_CODE_SESSION_ID", "CLAUDE_CODE_CHILD_SESSION"), has("CLAUDECODE") && (!terminal || has("AI_AGENT")):
		c.Agent = Agent{ID: getenv("CLAUDE_CODE_SESSION_ID"), Vendor: Anthropic}
	default:
		c.Person = terminal && !has("AI_AGENT") && !environment(getenv).otherAgent()
	}
	return c
}

// ShellEnv is set, by the session-start hook, for the commands that Claude Code's model runs.
const ShellEnv = "GAINSAY_AGENT_SHELL"

type environment func(string) string

func (e environment) has(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return e(name) != "" })
}

func (e environment) otherAgent() bool {
	return e.has("CURSOR_AGENT", "OPENCODE", "ANTIGRAVITY_AGENT", ShellEnv, ReviewerEnv)
}

// OfHook returns the maker of the host that runs a hook for this session, or "".
func OfHook(getenv func(string) string, session string) string {
	switch {
	case session == "":
	case getenv("CLAUDE_CODE_SESSION_ID") == session:
		return Anthropic
	case getenv("GEMINI_SESSION_ID") == session:
		return Google
	case getenv("PLUGIN_ROOT") != "":
		return OpenAI
	}
	return ""
}

// Attended reports, in one of Claude Code's hooks, whether the session is an interactive one.
func Attended(getenv func(string) string) bool { return getenv("CLAUDE_CODE_SESSION_ATTENDED") == "1" }

// Nested reports, in one of Claude Code's hooks, whether an agent started that
// Claude Code. The session's id cannot tell, because `claude --continue` keeps it.
func Nested(getenv func(string) string) bool {
	e := environment(getenv)
	// Claude Code gives CLAUDE_CODE_EXECPATH to its model's commands, and not to its hooks.
	return e.otherAgent() || Detect(getenv, false).slashless() || e.has("CLAUDE_CODE_EXECPATH") && !Attended(getenv)
}

// slashless reports whether the caller's host lacks gainsay's slash commands.
func (c Caller) slashless() bool { return c.Vendor == OpenAI || c.Vendor == Google }

// NeedPerson refuses the caller unless it is a person. what says what was
// asked, typed is the slash command for it, if any, and next the terminal's command.
func (c Caller) NeedPerson(what, typed, next string) error {
	if c.Person {
		return nil
	}
	how := "type " + typed + ", or to run"
	if c.slashless() || typed == "" {
		how = "run"
	}
	return &fault.Refusal{Code: fault.AwaitingPerson, Next: next,
		Message: "Only a person can " + what + ". Ask the user to " + how + " this in a terminal of their own."}
}
