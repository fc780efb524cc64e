package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// cli returns a gainsay command. Its arguments are the words of line.
func (r *repo) cli(line string) command {
	return command{dir: r.dir, argv: append([]string{"gainsay"}, strings.Fields(line)...)}
}

// step returns a function that runs a gainsay command, untimed.
func (r *repo) step(line string, checks ...check) func() error {
	return func() error { return r.do(r.cli(line), checks...) }
}

// waiving returns a step in which a person dismisses a finding.
func (r *repo) waiving(id string) func() error {
	return func() error { return r.do(r.cli("waive " + id + " --note agreed").asPerson()) }
}

func (c command) asPerson() command {
	c.person = true
	return c
}

func (l *lab) withConfig(name string, c command) command {
	c.env = append(c.env, "GAINSAY_CONFIG="+l.path("home", name))
	return c
}

// owner is the agent session that sends every event.
const owner = "bench"

// event is what a host sends to a hook.
type event struct {
	Name       string `json:"hook_event_name"`
	Session    string `json:"session_id"`
	Cwd        string `json:"cwd"`
	Continuing bool   `json:"stop_hook_active"`
	Source     string `json:"source,omitempty"`
	Typed      string `json:"command_name,omitempty"`
	TypedArgs  string `json:"command_args,omitempty"`
	Tool       string `json:"tool_name,omitempty"`
	Input      struct {
		Command string `json:"command,omitempty"`
		File    string `json:"file_path,omitempty"`
	} `json:"tool_input,omitzero"`
}

var stopEvent = event{Name: "Stop"}

func startEvent(source string) event { return event{Name: "SessionStart", Source: source} }

func toolEvent(tool, line, file string) event {
	e := event{Name: "PreToolUse", Tool: tool}
	e.Input.Command, e.Input.File = line, file
	return e
}

// sendTo makes e the input of c.
func (e event) sendTo(c command) command {
	e.Session, e.Cwd = owner, c.dir
	data, _ := json.Marshal(e) // it holds only strings and flags
	c.stdin = string(data)
	return c
}

func (r *repo) hook(name string, e event) command { return e.sendTo(r.cli("hook " + name)) }

var blocks = all(exits(0), says(`"decision":"block"`))

// mcp returns a server in which ask is timed. With handshake, its start and the greeting are too.
func (r *repo) mcp(handshake bool, ask func(context.Context, *sdk.ClientSession) (string, error)) command {
	c := r.cli("mcp")
	c.talk = func(ctx context.Context, to io.WriteCloser, from io.ReadCloser) (answer string, start, end time.Time, err error) {
		start = time.Now()
		client := sdk.NewClient(&sdk.Implementation{Name: "bench"}, nil)
		session, err := client.Connect(ctx, &sdk.IOTransport{Reader: from, Writer: to}, nil)
		if err != nil {
			return "", start, end, err
		}
		defer session.Close()
		if !handshake {
			start = time.Now()
		}
		answer, err = ask(ctx, session)
		return answer, start, time.Now(), err
	}
	return c
}

func listTools(ctx context.Context, session *sdk.ClientSession) (names string, err error) {
	for tool, err := range session.Tools(ctx, nil) {
		if err != nil {
			return "", err
		}
		names += tool.Name + "\n"
	}
	return names, nil
}

// tool returns the call of an MCP tool, with arguments in JSON.
func (r *repo) tool(name, arguments string) command {
	return r.mcp(false, func(ctx context.Context, session *sdk.ClientSession) (answer string, err error) {
		res, err := session.CallTool(ctx, &sdk.CallToolParams{Name: name, Arguments: json.RawMessage(arguments)})
		if err != nil {
			return "", err
		}
		for _, content := range res.Content {
			if t, ok := content.(*sdk.TextContent); ok {
				answer += t.Text
			}
		}
		if res.IsError {
			err = errors.New(answer)
		}
		return answer, err
	})
}

// idleScene has what runs with no change and no gate.
func (r *repo) idleScene() scene {
	plain := func(line, text string) trial {
		return trial{{name: line, cmd: r.cli(line), check: all(exits(0), says(text))}}
	}
	quick := []goal{ms(5), noGit, beatsPeer}
	guard := func(what string, e event, c check) trial {
		return trial{{name: "hook guard, " + what, cmd: r.hook("guard", e), check: c, goals: quick}}
	}
	trust := func() error { return r.write(".gainsay.json", []byte(`{"checks": ["true"]}`)) }
	return scene{name: "no change, no gate", setup: steps(), trials: []trial{
		plain("--version", "gainsay "), plain("--help", "finalize"),
		plain("docs", "reviewers"), plain("completion bash", "complete "),
		plain("status --json", `"gated":false`), plain("review --json", "nothing_to_review"), plain("doctor", "fake"),
		append(trial{{name: "hook stop", cmd: r.hook("stop", stopEvent), check: silent, goals: quick}}, r.peerIdleStops()...),
		append(trial{{name: "hook session-start", cmd: r.hook("session-start", startEvent("startup")),
			check: silent, goals: []goal{beatsPeer}}}, r.peerSessionStart()...),
		{{name: "hook session-end", cmd: r.hook("session-end", event{Name: "SessionEnd"}), check: silent}},
		guard("a shell line", toolEvent("Bash", "go test ./... 2>&1 | tail -20 && gainsay status", ""), silent),
		guard("an edit", toolEvent("Edit", "", r.paths[0]), silent),
		guard("a denial", toolEvent("Bash", "rm -r .git/gainsay", ""), all(exits(0), says(`"deny"`))),
		{{name: "hook typed",
			cmd:   r.hook("typed", event{Name: "UserPromptExpansion", Typed: "gainsay:review", TypedArgs: "--deep the SQL"}),
			check: all(exits(0), says("gainsay review --deep"))}},
		{{name: "mcp, start and list the tools", cmd: r.mcp(true, listTools), check: all(exits(0), says("finalize"))}},
		{{name: "mcp docs", cmd: r.tool("docs", `{}`), check: all(exits(0), says("reviewers"))}},
		{{name: "trust", before: trust, cmd: r.cli("trust").asPerson(), check: all(exits(0), says(".gainsay.json"))}},
	}}
}

func count(n int, what string) string { return fmt.Sprint(thousands(n), " ", what) }
