package backend

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"os"
	"slices"
	"strings"
	"time"

	"gainsay/internal/config"
	"gainsay/internal/proc"
)

const (
	claudeLogin     = "run `claude auth login`, or set ANTHROPIC_API_KEY"
	claudeEffortEnv = "CLAUDE_CODE_EFFORT_LEVEL"
)

// claudeGuards go in the environment, and again in --settings, where they outrank the user's settings file.
var claudeGuards = []string{
	"CLAUDE_CODE_DISABLE_ATTACHMENTS=1", // or an @path in the prompt uploads that file
	"DISABLE_AUTO_COMPACT=1",            // or a long conversation is replaced by a summary
	"CLAUDE_CODE_MAX_RETRIES=2",
	// These notes follow the newest turn, so they would keep the cache from serving the next one.
	"CLAUDE_CODE_DISABLE_ENVIRONMENT_INFO=1", "CLAUDE_CODE_DISABLE_CURRENT_DATE=1",
}

// claude drives `claude -p`.
type claude struct {
	cli
	set    config.Backend
	effort string
}

// claudeSettings is the user's settings.json.
type claudeSettings struct {
	Model, EffortLevel, APIKeyHelper string
	Env                              map[string]string
}

func (s claudeSettings) getenv(name string) string { return cmp.Or(s.Env[name], os.Getenv(name)) }

func (c *claude) prepare(ctx context.Context) (Info, error) {
	c.cli = cli{name: Claude, pkg: "@anthropic-ai/claude-code", oldest: "2.1.169"}
	if err := c.find(); err != nil {
		return Info{}, err
	}
	home := cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), inHome(".claude"))
	var user claudeSettings
	readJSON(userFile(home, "settings.json"), &user)
	if !c.signedIn(ctx, home, user) {
		return Info{}, claudeSignedOut()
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
	return c.examine(ctx) == nil
}

// examine asks the CLI whether it has a login.
func (c *claude) examine(ctx context.Context) error {
	res, _ := probe(ctx, c.program.with("auth", "status"))
	status := struct{ LoggedIn bool }{true}
	if decode(res.Stdout, &status) && !status.LoggedIn {
		return claudeSignedOut()
	}
	return nil
}

func claudeSignedOut() error {
	if !anyEnv("CLAUDECODE") {
		return &Error{Cause: SignedOut, Cure: claudeLogin}
	}
	return &Error{
		Cause:  SignedOut,
		Detail: "Claude Code keeps CLAUDE_CODE_OAUTH_TOKEN from the commands that it runs",
		Cure:   "put that token under `env` in `~/.claude/settings.json`, or " + claudeLogin,
	}
}

type claudeEvent struct {
	Type, Subtype, Result string
	Message               json.RawMessage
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

// claudeEntry is one line of a transcript. Claude Code would save its own in the user's home, so gainsay keeps one instead.
type claudeEntry struct {
	Type    string          `json:"type"`
	Message json.RawMessage `json:"message"`
	ID      string          `json:"uuid"`
	Parent  string          `json:"parentUuid,omitempty"`
	Time    time.Time       `json:"timestamp"`
}

// note adds a message to the conversation's transcript.
func (t *Thread) note(role string, message json.RawMessage) {
	entry := claudeEntry{role, message, rand.Text(), t.id, time.Now()}
	t.transcript, t.id = t.transcript+encode(entry)+"\n", entry.ID
}

func (c *claude) command(req Request) (proc.Cmd, error) {
	env := append(slices.Clone(claudeGuards), claudeEffortEnv+"="+effort(req, c.set, c.effort))
	dir, err := req.Thread.folder(
		scratchFile{"system.md", instructions(req)},
		scratchFile{"settings.json", claudeEnvSettings(env)},
	)
	cmd := c.program.with("-p", "--output-format", "stream-json", "--verbose", "--json-schema", string(req.Schema),
		"--no-session-persistence", "--safe-mode", "--setting-sources", "user", "--settings", dir.path("settings.json"),
		"--strict-mcp-config", "--disable-slash-commands", "--permission-mode", "dontAsk",
		"--system-prompt-file", dir.path("system.md"), "--tools", "")
	cmd.Env = env
	if c.set.Model != "" {
		cmd.Args = append(cmd.Args, "--model="+c.set.Model)
	}
	if req.Thread.open {
		cmd.Args = append(cmd.Args, "--resume="+dir.path("turns.jsonl"))
		err = os.WriteFile(dir.path("turns.jsonl"), []byte(req.Thread.transcript), 0o600)
	}
	return cmd, err
}

func (c *claude) ask(ctx context.Context, req Request) (Reply, error) {
	cmd, err := c.command(req)
	if err != nil {
		return Reply{}, err
	}
	prompt := req.Prompt
	if strings.HasPrefix(strings.TrimSpace(prompt), "/") {
		prompt = joined("The material follows.", prompt) // or it is taken as a command
	}
	req.Thread.note("user", []byte(encode(chatMessage{Role: "user", Content: prompt})))
	var result claudeEvent
	var said struct{ Model string }
	var resets int64
	_, err = stream(ctx, req.Thread.dir, cmd, prompt, func(e claudeEvent) {
		switch {
		case e.Type == "result":
			result = e
		case e.Type == "assistant" || e.Type == "user":
			decode(e.Message, &said)
			req.Thread.note(e.Type, e.Message)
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
	req.Thread.open = said.Model != ""
	u := result.Usage
	return Reply{
		Text:         structuredOr(result.Structured, result.Result),
		Model:        said.Model,
		InputTokens:  u.Input + u.CacheRead + u.CacheWrite,
		OutputTokens: u.Output,
		CachedTokens: u.CacheRead,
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
	env := map[string]string{}
	for _, pair := range pairs {
		name, value, _ := strings.Cut(pair, "=")
		env[name] = value
	}
	return `{"env":` + encode(env) + "}"
}
