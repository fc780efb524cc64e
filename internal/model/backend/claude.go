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

	"gainsay/internal/proc"
)

var claudeCLI = cli{
	name:   Claude,
	pkg:    "@anthropic-ai/claude-code",
	oldest: "2.1.169",
	login:  "run `claude auth login`, or set ANTHROPIC_API_KEY",
}

const claudeEffortEnv = "CLAUDE_CODE_EFFORT_LEVEL"

// claude drives `claude -p`.
type claude struct {
	*cli
	effort string
}

// claudeSettings is the user's settings.json.
type claudeSettings struct {
	Model, EffortLevel, APIKeyHelper string
	Env                              map[string]string
}

func (s claudeSettings) getenv(name string) string { return cmp.Or(s.Env[name], os.Getenv(name)) }

func (c *claude) prepare(ctx context.Context) (Info, error) {
	home := cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), inHome(".claude"))
	var user claudeSettings
	readJSON(userFile(home, "settings.json"), &user)
	if !claudeShowsLogin(home, user) {
		if err := c.examine(ctx); err != nil {
			return Info{}, err
		}
	}
	c.effort = cmp.Or(c.set.Effort, user.getenv(claudeEffortEnv), user.EffortLevel, defaultEffort)
	model, window := cmp.Or(c.set.Model, user.getenv("ANTHROPIC_MODEL"), user.Model), 200_000
	if strings.HasSuffix(strings.ToLower(model), "[1m]") {
		window = 1_000_000
	}
	return Info{Model: model, Effort: c.effort, MaxPromptBytes: promptBytes(window, hostedReserve)}, nil
}

// claudeShowsLogin reports whether a variable or file shows a login, so that the CLI need not be asked.
func claudeShowsLogin(home string, user claudeSettings) bool {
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
	return saved.ClaudeAIOAuth != nil || saved.OAuthAccount != nil
}

// examine asks the CLI whether it has a login, and believes only a clear no.
func (c *claude) examine(ctx context.Context) error {
	out, _ := probe(ctx, c.command("auth", "status"))
	status := struct{ LoggedIn bool }{true}
	decode(out, &status)
	switch {
	case status.LoggedIn:
		return nil
	case !anyEnv("CLAUDECODE"):
		return &Error{Cause: SignedOut}
	}
	return &Error{
		Cause:  SignedOut,
		Detail: "Claude Code keeps CLAUDE_CODE_OAUTH_TOKEN from the commands that it runs",
		Cure:   "put that token under `env` in `~/.claude/settings.json`, or " + c.login,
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

func (c *claude) isolated(req Request) proc.Cmd {
	dir := req.Thread.dir
	// These go in the environment, and again in --settings, where they outrank the user's settings file.
	env := map[string]string{
		"CLAUDE_CODE_DISABLE_ATTACHMENTS": "1", // or an @path in the prompt uploads that file
		"DISABLE_AUTO_COMPACT":            "1", // or a long conversation is replaced by a summary
		"CLAUDE_CODE_MAX_RETRIES":         "2",
		// These notes follow the newest turn, so they would keep the cache from serving the next one.
		"CLAUDE_CODE_DISABLE_ENVIRONMENT_INFO": "1",
		"CLAUDE_CODE_DISABLE_CURRENT_DATE":     "1",

		claudeEffortEnv: effort(req, c.set, c.effort),
	}
	cmd := c.command("-p", "--output-format", "stream-json", "--verbose", "--json-schema", string(req.Schema),
		"--no-session-persistence", "--safe-mode", "--setting-sources", "user",
		"--settings", dir.put("settings.json", `{"env":`+encode(env)+"}"),
		"--strict-mcp-config", "--disable-slash-commands", "--permission-mode", "dontAsk",
		"--system-prompt-file", dir.put("system.md", instructions(req)), "--tools", "")
	for name, value := range env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	addFlag(&cmd, "--model", c.set.Model)
	if req.Thread.open() {
		addFlag(&cmd, "--resume", dir.put("turns.jsonl", req.Thread.transcript))
	}
	return cmd
}

func (c *claude) ask(ctx context.Context, req Request) (Reply, error) {
	cmd := c.isolated(req)
	if strings.HasPrefix(strings.TrimSpace(req.Prompt), "/") {
		req.Prompt = joined("The material follows.", req.Prompt) // or it is taken as a command
	}
	req.Thread.note("user", []byte(encode(chatMessage{Role: "user", Content: req.Prompt})))
	var result claudeEvent
	var said struct{ Model string }
	var resets int64
	t := stream(ctx, req, cmd, func(_ *turn, e claudeEvent) {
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
	u := result.Usage
	switch {
	case !exited(t.exit):
		return Reply{}, t.exit
	case t.exit != nil || result.IsError || result.Type == "":
		return Reply{}, result.failure(t, resets)
	case said.Model == "":
		req.Thread.id = "" // the transcript lacks the answer
	}
	return Reply{
		Text:         structuredOr(result.Structured, result.Result),
		Model:        said.Model,
		InputTokens:  u.Input + u.CacheRead + u.CacheWrite,
		OutputTokens: u.Output,
		CachedTokens: u.CacheRead,
	}, nil
}

func (e claudeEvent) failure(t *turn, resets int64) error {
	if e.Subtype == "error_max_structured_output_retries" {
		return &Error{Cause: BadAnswer, Detail: "it did not fit the schema"}
	}
	message := cmp.Or(e.Result, strings.Join(e.Errors, "; "))
	t.status, t.problem = e.Status, strings.TrimSpace(message+" "+e.APIError+" "+e.TerminalReason)
	f := t.failure()
	f.Detail = cmp.Or(message, f.Detail)
	if resets > 0 {
		return f.curing(UsageLimit, waitUntil(time.Unix(resets, 0)))
	}
	return f
}
