package backend

import (
	"cmp"
	"context"
	"encoding/json"
	"os"
	"slices"
	"strings"
	"time"

	"gainsay/internal/config"
)

const (
	claudeLogin     = "run `claude auth login`, or set ANTHROPIC_API_KEY"
	claudeEffortEnv = "CLAUDE_CODE_EFFORT_LEVEL"
)

// claudeGuards go in the environment, and again in --settings, where they outrank the user's settings file.
// Without the first, an @path in the prompt uploads that file.
var claudeGuards = []string{"CLAUDE_CODE_DISABLE_ATTACHMENTS=1", "CLAUDE_CODE_MAX_RETRIES=2"}

// claude drives `claude -p`.
type claude struct {
	set     config.Backend
	program program
	effort  string
}

// claudeSettings is the user's settings.json.
type claudeSettings struct {
	Model, EffortLevel, APIKeyHelper string
	Env                              map[string]string
}

func (s claudeSettings) getenv(name string) string { return cmp.Or(s.Env[name], os.Getenv(name)) }

func (c *claude) prepare(ctx context.Context) (Info, error) {
	var err error
	if c.program, err = findCLI(Claude, "@anthropic-ai/claude-code"); err != nil {
		return Info{}, err
	}
	home := cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), inHome(".claude"))
	var user claudeSettings
	readJSON(userFile(home, "settings.json"), &user)
	if !c.signedIn(ctx, home, user) {
		return Info{}, &Error{Cause: SignedOut, Cure: claudeLogin}
	}
	c.effort = cmp.Or(c.set.Effort, user.getenv(claudeEffortEnv), user.EffortLevel, defaultEffort)
	model, window := cmp.Or(c.set.Model, user.getenv("ANTHROPIC_MODEL"), user.Model), 200_000
	if strings.HasSuffix(strings.ToLower(model), "[1m]") {
		window = 1_000_000
	}
	return Info{Model: model, Effort: c.effort, MaxPromptBytes: promptBytes(window, hostedReserve), Parallel: hostedParallel}, nil
}

// signedIn asks the CLI only when no variable or file shows a login, and believes only a clear no.
func (c *claude) signedIn(ctx context.Context, home string, user claudeSettings) bool {
	inEnv := slices.ContainsFunc([]string{
		"ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN",
		"CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_VERTEX", "CLAUDE_CODE_USE_FOUNDRY",
	}, func(name string) bool { return user.getenv(name) != "" })
	if inEnv || user.APIKeyHelper != "" {
		return true
	}
	var saved struct{ ClaudeAIOAuth, OAuthAccount *struct{} }
	readJSON(userFile(home, ".credentials.json"), &saved)
	// On macOS the token is in the keychain, and only the account is in a file.
	readJSON(userFile(cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), inHome("")), ".claude.json"), &saved)
	if saved.ClaudeAIOAuth != nil || saved.OAuthAccount != nil {
		return true
	}
	res, _ := probe(ctx, c.program.with("auth", "status"))
	var status struct{ LoggedIn *bool }
	return json.Unmarshal(res.Stdout, &status) != nil || status.LoggedIn == nil || *status.LoggedIn
}

type claudeEvent struct {
	Type, Subtype, Result string
	Message               struct{ Model string }
	IsError               bool            `json:"is_error"`
	Structured            json.RawMessage `json:"structured_output"`
	Status                int             `json:"api_error_status"`
	APIError              string          `json:"api_error"`
	TerminalReason        string          `json:"terminal_reason"`
	Errors                []string
	Usage                 tokenUsage
	RateLimit             struct {
		Status   string
		ResetsAt int64
	} `json:"rate_limit_info"`
}

func (c *claude) ask(ctx context.Context, req Request) (Reply, error) {
	level := effort(req, c.set, c.effort)
	env := append(slices.Clone(claudeGuards), claudeEffortEnv+"="+level)
	dir, err := newScratch(scratchFile{"system.md", instructions(req)}, scratchFile{"settings.json", claudeEnvSettings(env)})
	if err != nil {
		return Reply{}, err
	}
	defer dir.remove()
	cmd := c.program.with("-p", "--output-format", "stream-json", "--verbose", "--json-schema", string(req.Schema),
		"--no-session-persistence", "--safe-mode", "--setting-sources", "user", "--settings", dir.path("settings.json"),
		"--strict-mcp-config", "--disable-slash-commands", "--permission-mode", "dontAsk",
		"--system-prompt-file", dir.path("system.md"), "--tools", "")
	if c.set.Model != "" {
		cmd.Args = append(cmd.Args, "--model="+c.set.Model)
	}
	cmd.Env = env

	prompt := req.Prompt
	if strings.HasPrefix(strings.TrimSpace(prompt), "/") {
		prompt = joined("The material follows.", prompt) // or it is taken as a command
	}
	var result claudeEvent
	var model string
	var resets int64
	_, err = stream(ctx, dir, cmd, prompt, func(e claudeEvent) {
		switch {
		case e.Type == "result":
			result = e
		case e.Type == "assistant":
			model = cmp.Or(e.Message.Model, model)
		case e.Subtype == "init":
			req.Progress("thinking")
		case e.Subtype == "api_retry":
			req.Progress("retrying")
		case e.RateLimit.Status == "rejected":
			resets = e.RateLimit.ResetsAt
		}
	})
	if !exited(err) {
		return Reply{}, err
	}
	if err != nil || result.IsError || result.Type == "" {
		return Reply{}, result.failure(err, resets)
	}
	u := result.Usage
	return Reply{
		Text: structuredOr(result.Structured, result.Result), Model: model,
		InputTokens: u.Input + u.CacheRead + u.CacheWrite, OutputTokens: u.Output,
	}, nil
}

func (e claudeEvent) failure(exit error, resets int64) error {
	if e.Subtype == "error_max_structured_output_retries" {
		return &Error{Cause: BadAnswer, Detail: "it did not fit the schema"}
	}
	message := cmp.Or(e.Result, strings.Join(e.Errors, "; "))
	f := cliFailure(e.Status, strings.TrimSpace(message+" "+e.APIError+" "+e.TerminalReason), exit, claudeLogin)
	f.Detail = cmp.Or(message, f.Detail)
	if resets > 0 {
		return f.curing(UsageLimit, waitUntil(time.Unix(resets, 0)))
	}
	return f
}

// claudeEnvSettings writes KEY=value pairs as a settings file.
func claudeEnvSettings(pairs []string) string {
	var settings struct {
		Env map[string]string `json:"env"`
	}
	settings.Env = map[string]string{}
	for _, pair := range pairs {
		name, value, _ := strings.Cut(pair, "=")
		settings.Env[name] = value
	}
	data, _ := json.Marshal(settings) // strings always encode
	return string(data)
}
