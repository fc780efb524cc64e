package backend

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"os"

	"gainsay/internal/proc"
)

var copilotCLI = cli{
	name:   Copilot,
	pkg:    "@github/copilot",
	oldest: "1.0.83",
	login:  "run `copilot login`, or set COPILOT_GITHUB_TOKEN",
}

const (
	copilotWindow = 128_000
	// copilotProviders lists the user's own model servers. Without it, code would go to GitHub instead.
	copilotProviders = "providers.json"
)

// copilot drives GitHub Copilot CLI, in a home that holds the user's login and none of their hooks, servers or plugins.
type copilot struct {
	*cli
	home, model string
	// account is the part of the user's config.json that says who is signed in.
	account map[string]json.RawMessage
}

func (c *copilot) prepare(ctx context.Context) (Info, error) {
	c.home = cmp.Or(os.Getenv("COPILOT_HOME"), inHome(".copilot"))
	c.account = map[string]json.RawMessage{}
	readJSON(userFile(c.home, "config.json"), &c.account)
	maps.DeleteFunc(c.account, func(key string, _ json.RawMessage) bool { return !containsAny(key, "logged", "tokens") })
	var user struct{ Model string }
	readJSON(userFile(c.home, "settings.json"), &user)
	c.model = cmp.Or(c.set.Model, os.Getenv("COPILOT_MODEL"), user.Model)
	if !c.signedIn(ctx) {
		return Info{}, &Error{Cause: SignedOut}
	}
	return Info{Model: c.model, Effort: c.set.Effort, MaxPromptBytes: promptBytes(copilotWindow, hostedReserve)}, nil
}

// signedIn looks where the CLI does: for a provider of the user's own, a token, its own login, and gh's.
func (c *copilot) signedIn(ctx context.Context) bool {
	var users []json.RawMessage
	decode(c.account["loggedInUsers"], &users)
	inEnv := anyEnv("COPILOT_PROVIDER_BASE_URL", "COPILOT_GITHUB_TOKEN", "GH_TOKEN", "GITHUB_TOKEN")
	if inEnv || len(users) > 0 || exists(userFile(c.home, copilotProviders)) {
		return true
	}
	_, err := probe(ctx, proc.Cmd{Name: "gh", Args: []string{"auth", "token"}})
	return err == nil
}

type copilotEvent struct {
	Type, SessionID string
	Data            struct {
		Content, Model, Message string
		StatusCode              int
	}
}

// ask goes back to the usual effort if the model has not the deep one.
func (c *copilot) ask(ctx context.Context, req Request) (Reply, error) {
	reply, err := c.run(ctx, req, effort(req, c.set, c.set.Effort))
	if req.Deep && containsAny(failureIn(err).Detail, "effort") {
		return c.run(ctx, req, c.set.Effort)
	}
	return reply, err
}

func (c *copilot) run(ctx context.Context, req Request, level string) (Reply, error) {
	dir := req.Thread.dir
	dir.copy(c.home, homeFolder, copilotProviders)
	dir.put(homeFolder+"/config.json", encode(c.account))
	dir.put(homeFolder+"/settings.json", `{"disableAllHooks":true,"ide":{"autoConnect":false}}`)
	// An empty list of tools would mean all of them, so the list names one that does not exist.
	cmd := c.command("--output-format=json", "--available-tools=none", "--disable-builtin-mcps", "--no-custom-instructions",
		"--no-ask-user", "--no-auto-update", "--no-remote-export", "--usage-output-file="+dir.path("usage.json"))
	cmd.Env = []string{"COPILOT_HOME=" + dir.path(homeFolder), "COPILOT_ALLOW_ALL=false"}
	addFlag(&cmd, "--model", c.model)
	addFlag(&cmd, "--reasoning-effort", level)
	addFlag(&cmd, "--resume", req.Thread.id)
	if !req.Thread.open() {
		req.Prompt = joined(withSchema(req), req.Prompt)
	}
	var failed, shortened bool
	t := stream(ctx, req, cmd, func(t *turn, e copilotEvent) {
		switch e.Type {
		case "assistant.turn_start":
			req.Progress("thinking")
		case "assistant.message":
			t.Text, t.Model = e.Data.Content, e.Data.Model
		case "session.error":
			failed = true
			t.status, t.problem = e.Data.StatusCode, e.Data.Message
		case "session.truncation", "session.compaction_complete":
			shortened = true
		case "result":
			t.ended, t.session = true, e.SessionID
		}
	})
	t.ended = t.ended && !failed
	reply, err := t.conclude(req)
	switch {
	case err != nil:
		return Reply{}, err
	case shortened:
		return Reply{}, &Error{Cause: TooLong, Detail: "it shortened the conversation to fit the model"}
	}
	req.Thread.spend(&reply, copilotUsage(dir.path("usage.json")))
	return reply, nil
}

func copilotUsage(path string) (total tokenUsage) {
	var file struct {
		ModelMetrics map[string]struct {
			Usage struct{ InputTokens, OutputTokens, CacheReadTokens int }
		}
	}
	readJSON(path, &file)
	for _, model := range file.ModelMetrics {
		total.Input += model.Usage.InputTokens
		total.Output += model.Usage.OutputTokens
		total.Cached += model.Usage.CacheReadTokens
	}
	return total
}
