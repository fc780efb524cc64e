package backend

import (
	"cmp"
	"context"
	"encoding/json"
	"strings"
	"time"

	"gainsay/internal/config"
	"gainsay/internal/proc"
)

const (
	agyLogin = "run `agy` once and sign in"
	// agyAgent is the nearest that agy has to a read-only mode.
	agyAgent = "---\nname: gainsay\ndescription: Answers from the prompt alone.\ntools: []\n---\n" +
		"Answer from the prompt alone. You have no tools.\n"
)

// antigravity drives Google's agy. It has no check for a login, and no setting for effort.
type antigravity struct {
	set     config.Backend
	program program
}

func (a *antigravity) prepare(context.Context) (Info, error) {
	path, err := proc.Find("agy")
	if err != nil {
		return Info{}, &Error{Cause: NotInstalled, Cure: "install agy from https://antigravity.google"}
	}
	a.program = program{path}
	return Info{Model: a.set.Model, Parallel: 1}, nil
}

type agyInput struct {
	Event   string `json:"event"`
	Message struct {
		Content string `json:"content"`
	} `json:"message"`
}

type agyResult struct {
	Status, Response, Error string
	Structured              json.RawMessage `json:"structured_output"`
	FinishedReason          string          `json:"finished_reason"`
	Usage                   tokenUsage
}

func (r agyResult) succeeded() bool {
	return r.Status == "SUCCESS" && r.FinishedReason != "interrupted" && r.FinishedReason != "error"
}

type agyEvent struct {
	Event  string
	Result agyResult
}

func (a *antigravity) ask(ctx context.Context, req Request) (Reply, error) {
	dir, err := req.Thread.folder(
		scratchFile{"schema.json", string(req.Schema)},
		scratchFile{workFolder + "/.agents/agents/gainsay.md", agyAgent},
	)
	if err != nil {
		return Reply{}, err
	}
	cmd := a.program.with(
		"--input-format", "stream-json", "--output-format", "stream-json", "--json-schema", dir.path("schema.json"),
		"--agent", "gainsay", "--disable-slash-commands", "--sandbox",
		"--print-timeout", time.Duration(a.set.Timeout).String(),
	)
	if a.set.Model != "" {
		cmd.Args = append(cmd.Args, "--model", a.set.Model)
	}
	input := agyInput{Event: "user"}
	input.Message.Content = joined(req.System, req.Prompt)

	var result agyResult
	res, err := stream(ctx, dir, cmd, encode(input)+"\n", func(e agyEvent) {
		switch e.Event {
		case "init":
			req.Progress("thinking")
		case "result":
			result = e.Result
		}
	})
	// Some versions report success, with part of an answer, when their own deadline passes.
	switch {
	case !exited(err):
		return Reply{}, err
	case result.FinishedReason == "print_timeout" || strings.Contains(string(res.Stderr), "print timeout after"):
		return Reply{}, &Error{Cause: TimedOut}
	case err != nil || !result.succeeded():
		return Reply{}, cliFailure(0, cmp.Or(result.Error, result.FinishedReason), err, agyLogin)
	}
	return Reply{
		Text:         structuredOr(result.Structured, result.Response),
		InputTokens:  result.Usage.Input,
		OutputTokens: result.Usage.Output + result.Usage.Thinking,
	}, nil
}
