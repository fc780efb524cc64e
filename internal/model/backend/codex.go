package backend

import (
	"cmp"
	"context"
	"encoding/json"
	"os"
	"slices"
	"strings"
	"sync"

	"gainsay/internal/config"
	"gainsay/internal/proc"
)

const (
	codexPackage = "@openai/codex"
	codexWindow  = 272_000
	// codexMaxInput is the most characters that `codex exec` reads.
	codexMaxInput = 1 << 20
	codexLogin    = "run `codex login`, or set CODEX_API_KEY"
)

// codexIsolation keeps the model away from the machine. A Codex that rejects one of these is not run.
var codexIsolation = []string{
	`approval_policy="never"`, `web_search="disabled"`, "project_doc_max_bytes=0",
	"features.shell_tool=false", "features.view_image=false",
	"features.hooks=false", "features.plugins=false", "features.apps=false",
}

// codexThrift only saves time and tokens, so a Codex that does not know one of these runs without it.
var codexThrift = []string{
	"features.unbounded_connection_retries=false", "features.shell_snapshot=false", "features.image_generation=false",
	"features.goals=false", "features.sleep_tool=false",
	"agents.enabled=false", "analytics.enabled=false", "skills.include_instructions=false",
}

// codex drives `codex exec`.
type codex struct {
	set     config.Backend
	program program
	// model is empty when Codex is to choose.
	model, effort string
	listed        codexModel
	values, env   []string
	// login is the cure for a refused key.
	login string

	lookUp       sync.Once
	defaultModel string
}

func (c *codex) prepare(ctx context.Context) (Info, error) {
	var err error
	c.program, err = findCLI(Codex, codexPackage)
	if err != nil {
		c.program = findInNpx(Codex, codexPackage)
	}
	if c.program == nil {
		return Info{}, err
	}
	home := cmp.Or(os.Getenv("CODEX_HOME"), inHome(".codex"))
	user, err := readCodexConfig(userFile(home, "config.toml"))
	if err != nil {
		return Info{}, err
	}
	c.values, c.env = user.overrides()
	if err := c.checkLogin(ctx, home, user); err != nil {
		return Info{}, err
	}
	c.model = cmp.Or(c.set.Model, user.Model)
	var catalog codexCatalog
	readJSON(cmp.Or(user.Catalog, userFile(home, "models_cache.json")), &catalog)
	c.listed = catalog.find(c.model)
	c.effort = cmp.Or(c.set.Effort, user.Effort, defaultEffort)
	return Info{
		Model: cmp.Or(c.model, c.listed.Slug), Effort: c.listed.nearest(c.effort), Parallel: hostedParallel,
		MaxPromptBytes: min(promptBytes(cmp.Or(user.Window, c.listed.Window, codexWindow), hostedReserve), codexMaxInput),
	}, nil
}

// checkLogin starts Codex only if the login may be in a keyring. Signed out, `codex exec` would retry for a long time.
func (c *codex) checkLogin(ctx context.Context, home string, user codexConfig) error {
	provider := user.Providers[user.Provider]
	c.login = codexLogin
	if key, ok := provider["env_key"].(string); ok {
		c.login = "check the key in " + key
		if !anyEnv(key) {
			return &Error{Cause: SignedOut, Detail: "the provider " + user.Provider + " has no key", Cure: "set " + key}
		}
		return nil
	}
	ownLogin := user.Provider != "" && user.Provider != "openai" && provider["requires_openai_auth"] != true
	savedLogin := exists(userFile(home, "auth.json")) || exists("/etc/codex/config.toml")
	if ownLogin || savedLogin || anyEnv("CODEX_API_KEY", "CODEX_ACCESS_TOKEN") {
		return nil
	}
	if user.Store != "" && user.Store != "file" {
		status := c.program.with("login", "status", "-c", tomlPair("cli_auth_credentials_store", user.Store))
		if _, err := probe(ctx, status); proc.ExitCode(err) != 1 {
			return nil
		}
	}
	if key := os.Getenv("OPENAI_API_KEY"); key != "" {
		c.env = append(c.env, "CODEX_API_KEY="+key)
		return nil
	}
	return &Error{Cause: SignedOut, Cure: codexLogin}
}

func (c *codex) ask(ctx context.Context, req Request) (Reply, error) {
	dir, err := newScratch(scratchFile{"schema.json", string(req.Schema)}, scratchFile{"system.md", instructions(req)})
	if err != nil {
		return Reply{}, err
	}
	defer dir.remove()
	thrift := slices.Clone(codexThrift)
	for {
		turn := codexTurn{progress: req.Progress, login: c.login}
		res, err := turn.run(ctx, dir, c.command(dir, req, thrift), req.Prompt)
		if err == nil {
			turn.reply.Model = c.modelUsed(ctx)
			return turn.reply, nil
		}
		unknown := slices.IndexFunc(thrift, func(value string) bool {
			key, _, _ := strings.Cut(value, "=")
			return strings.Contains(string(res.Stderr), "unknown configuration field `"+key+"`")
		})
		if unknown < 0 {
			return Reply{}, err
		}
		thrift = slices.Delete(thrift, unknown, unknown+1)
	}
}

func (c *codex) command(dir scratch, req Request, thrift []string) proc.Cmd {
	args := []string{
		"exec", "--sandbox", "read-only", "--ephemeral", "--skip-git-repo-check", "--json",
		"--ignore-user-config", "--ignore-rules", "--output-schema", dir.path("schema.json"),
	}
	for _, value := range slices.Concat(codexIsolation, thrift, c.values, []string{
		tomlPair("model_instructions_file", dir.path("system.md")),
		tomlPair("model_reasoning_effort", c.listed.nearest(effort(req, c.set, c.effort))),
	}) {
		args = append(args, "-c", value)
	}
	if c.model != "" {
		args = append(args, "--model="+c.model)
	}
	cmd := c.program.with(append(args, "-")...)
	cmd.Env = slices.Clone(c.env)
	return cmd
}

// modelUsed names the model, which Codex's events never do. Its catalog says which one it picks itself.
func (c *codex) modelUsed(ctx context.Context) string {
	if known := cmp.Or(c.model, c.listed.Slug); known != "" {
		return known
	}
	c.lookUp.Do(func() {
		var catalog codexCatalog
		res, err := probe(ctx, c.program.with("debug", "models", "--bundled"))
		if err == nil && json.Unmarshal(res.Stdout, &catalog) == nil {
			c.defaultModel = catalog.find("").Slug
		}
	})
	return c.defaultModel
}

type codexEvent struct {
	Type, Message string
	Item          struct{ Type, Text, Phase string }
	Error         struct{ Message string }
	Usage         tokenUsage
}

// codexTurn gathers the events of one run.
type codexTurn struct {
	progress  func(string)
	stop      context.CancelCauseFunc
	reply     Reply
	completed bool
	failed    string
	login     string
	refusals  int
}

func (t *codexTurn) run(ctx context.Context, dir scratch, cmd proc.Cmd, prompt string) (proc.Result, error) {
	ctx, t.stop = context.WithCancelCause(ctx)
	defer t.stop(nil)
	res, err := stream(ctx, dir, cmd, prompt, t.add)
	switch {
	case !exited(err):
		return res, err
	case err == nil && t.completed:
		return res, nil
	}
	return res, cliFailure(0, t.failed, err, t.login)
}

func (t *codexTurn) add(e codexEvent) {
	switch e.Type {
	case "turn.started":
		t.progress("thinking")
	case "item.completed":
		if e.Item.Type == "agent_message" && e.Item.Phase != "commentary" {
			t.reply.Text = e.Item.Text
		}
	case "turn.completed":
		t.completed = true
		t.reply.InputTokens, t.reply.OutputTokens = e.Usage.Input, e.Usage.Output
	case "turn.failed":
		t.failed = e.Error.Message
	case "error":
		t.progress("retrying")
		// Codex renews a login after the first refusal. It would go on retrying after the second.
		if strings.Contains(e.Message, "status 401") {
			t.refusals++
			if t.refusals == 2 {
				t.stop(&Error{Cause: SignedOut, Detail: e.Message, Cure: t.login})
			}
		}
	}
}
