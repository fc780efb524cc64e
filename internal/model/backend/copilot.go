package backend

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"os"
	"slices"

	"gainsay/internal/config"
	"gainsay/internal/proc"
)

const (
	copilotLogin  = "run `copilot login`, or set COPILOT_GITHUB_TOKEN"
	copilotWindow = 128_000
)

// copilot drives GitHub Copilot CLI, in a home that holds the user's login and none of their hooks, servers or plugins.
type copilot struct {
	cli
	set   config.Backend
	model string
	// providers are the user's own model servers. Without them, code would go to GitHub instead.
	providers []scratchFile
	// account is the part of the user's config.json that says who is signed in.
	account map[string]json.RawMessage
}

func (c *copilot) prepare(ctx context.Context) (Info, error) {
	c.cli = cli{name: Copilot, pkg: "@github/copilot", oldest: "1.0.83"}
	if err := c.find(); err != nil {
		return Info{}, err
	}
	home := cmp.Or(os.Getenv("COPILOT_HOME"), inHome(".copilot"))
	c.providers = copies(home, homeFolder, "providers.json")
	c.account = map[string]json.RawMessage{}
	readJSON(userFile(home, "config.json"), &c.account)
	maps.DeleteFunc(c.account, func(key string, _ json.RawMessage) bool { return !containsAny(key, "logged", "tokens") })
	var user struct{ Model string }
	readJSON(userFile(home, "settings.json"), &user)
	c.model = cmp.Or(c.set.Model, os.Getenv("COPILOT_MODEL"), user.Model)
	if !c.signedIn(ctx) {
		return Info{}, &Error{Cause: SignedOut, Cure: copilotLogin}
	}
	limit := promptBytes(copilotWindow, hostedReserve)
	return Info{Model: c.model, Effort: c.set.Effort, MaxPromptBytes: limit, Parallel: hostedParallel}, nil
}

// signedIn looks where the CLI does: for a provider of the user's own, a token, its own login, and gh's.
func (c *copilot) signedIn(ctx context.Context) bool {
	if anyEnv("COPILOT_PROVIDER_BASE_URL", "COPILOT_GITHUB_TOKEN", "GH_TOKEN", "GITHUB_TOKEN") || len(c.providers) > 0 {
		return true
	}
	var users []json.RawMessage
	if decode(c.account["loggedInUsers"], &users) && len(users) > 0 {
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
	if e, ok := errors.AsType[*Error](err); ok && req.Deep && containsAny(e.Detail, "effort") {
		return c.run(ctx, req, c.set.Effort)
	}
	return reply, err
}

func (c *copilot) run(ctx context.Context, req Request, level string) (Reply, error) {
	dir, err := req.Thread.folder(append(slices.Clone(c.providers),
		scratchFile{homeFolder + "/config.json", encode(c.account)},
		scratchFile{homeFolder + "/settings.json", `{"disableAllHooks":true,"ide":{"autoConnect":false}}`},
	)...)
	if err != nil {
		return Reply{}, err
	}
	// An empty list of tools would mean all of them, so the list names one that does not exist.
	cmd := c.program.with("--output-format=json", "--available-tools=none", "--disable-builtin-mcps", "--no-custom-instructions",
		"--no-ask-user", "--no-auto-update", "--no-remote-export", "--usage-output-file="+dir.path("usage.json"))
	cmd.Env = []string{"COPILOT_HOME=" + dir.path(homeFolder), "COPILOT_ALLOW_ALL=false"}
	if c.model != "" {
		cmd.Args = append(cmd.Args, "--model="+c.model)
	}
	if level != "" {
		cmd.Args = append(cmd.Args, "--reasoning-effort="+level)
	}
	prompt := joined(withSchema(req), req.Prompt)
	if req.Thread.open {
		prompt, cmd.Args = req.Prompt, append(cmd.Args, "--resume="+req.Thread.id)
	}
	var answer, problem, result copilotEvent
	shortened := false
	_, err = stream(ctx, dir, cmd, prompt, func(e copilotEvent) {
		switch e.Type {
		case "assistant.turn_start":
			req.Progress("thinking")
		case "assistant.message":
			answer = e
		case "session.error":
			problem = e
		case "session.truncation", "session.compaction_complete":
			shortened = true
		case "result":
			result = e
		}
	})
	switch {
	case !exited(err):
		return Reply{}, err
	case err != nil || result.Type == "" || problem.Type != "":
		return Reply{}, cliFailure(problem.Data.StatusCode, problem.Data.Message, err, copilotLogin)
	case shortened:
		return Reply{}, &Error{Cause: TooLong, Detail: "it shortened the conversation to fit the model"}
	}
	reply := Reply{Text: answer.Data.Content, Model: answer.Data.Model}
	req.Thread.spend(&reply, copilotUsage(dir.path("usage.json")))
	req.Thread.id, req.Thread.open = result.SessionID, result.SessionID != ""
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
