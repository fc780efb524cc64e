package backend

import (
	"cmp"
	"context"
	"encoding/json"
	"strings"
	"time"
)

var agyCLI = cli{name: "agy", login: "run `agy` once and sign in"}

// agyAgent is the nearest that agy has to a read-only mode.
const agyAgent = "---\nname: gainsay\ndescription: Answers from the prompt alone.\ntools: []\n---\n" +
	"Answer from the prompt alone. You have no tools.\n"

// antigravity drives Google's agy. It has no check for a login, and no setting for effort.
type antigravity struct{ *cli }

func (a *antigravity) prepare(context.Context) (Info, error) {
	return Info{Model: a.set.Model, Parallel: 1}, nil
}

type agyEvent struct {
	Event  string
	Result struct {
		Status, Response, Error string
		Structured              json.RawMessage `json:"structured_output"`
		FinishedReason          string          `json:"finished_reason"`
		Usage                   tokenUsage
	}
}

func (a *antigravity) ask(ctx context.Context, req Request) (Reply, error) {
	dir := req.Thread.dir
	dir.put(workFolder+"/.agents/agents/gainsay.md", agyAgent)
	cmd := a.command("--input-format", "stream-json", "--output-format", "stream-json",
		"--json-schema", dir.put("schema.json", string(req.Schema)),
		"--agent", "gainsay", "--disable-slash-commands", "--sandbox", "--print-timeout", time.Duration(a.set.Timeout).String())
	if a.set.Model != "" {
		cmd.Args = append(cmd.Args, "--model", a.set.Model)
	}
	req.Prompt = `{"event":"user","message":{"content":` + encode(joined(req.System, req.Prompt)) + "}}\n"
	var reason string
	t := stream(ctx, req, cmd, func(t *turn, e agyEvent) {
		switch r := e.Result; e.Event {
		case "init":
			req.Progress("thinking")
		case "result":
			reason = r.FinishedReason
			t.Text = structuredOr(r.Structured, r.Response)
			t.InputTokens, t.OutputTokens = r.Usage.Input, r.Usage.Output+r.Usage.Thinking
			t.ended = r.Status == "SUCCESS" && reason != "interrupted" && reason != "error"
			t.problem = cmp.Or(r.Error, reason)
		}
	})
	// Some versions report success, with part of an answer, when their own deadline passes.
	if reason == "print_timeout" || strings.Contains(t.stderr, "print timeout after") {
		return Reply{}, &Error{Cause: TimedOut}
	}
	return t.conclude(req)
}
