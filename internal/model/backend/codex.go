package backend

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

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

// codexIsolation keeps the model away from the machine.
var codexIsolation = []string{`approval_policy="never"`, `web_search="disabled"`, "project_doc_max_bytes=0"}

// codexFeatures reach the machine too. They are turned off by flag, because Codex refuses a flag
// that it does not know, where it would pass over a line of its config.
var codexFeatures = []string{"shell_tool", "hooks", "plugins", "apps", codexImages}

const codexImages = "view_image"

// codexThrift only saves time and tokens, so a Codex that refuses one of these runs without it.
var codexThrift = []string{
	"features.unbounded_connection_retries=false", "features.shell_snapshot=false", "features.image_generation=false",
	"features.goals=false", "features.sleep_tool=false", "features.multi_agent=false",
	"agents.enabled=false", "analytics.enabled=false", "skills.include_instructions=false", "skills.bundled.enabled=false",
}

// codex drives `codex exec`.
type codex struct {
	cli
	set  config.Backend
	home string
	user codexConfig
	// model is empty when Codex is to choose.
	model, effort string
	listed        codexModel
	env           []string
	// login is the cure for a refused key.
	login string
	// inKeyring is set if the login is in the system's keyring, where Codex files it under the path of its home.
	inKeyring bool

	// working is the set-up that this Codex last took.
	working      atomic.Pointer[codexSetup]
	askCatalog   sync.Once
	defaultModel string
}

// codexSetup is the part of a run's settings that depends on the version of Codex.
type codexSetup struct {
	thrift   []string
	provider codexProvider
	// catalog, if set, replaces Codex's list of models.
	catalog string
}

func (c *codex) prepare(ctx context.Context) (Info, error) {
	c.cli = cli{name: Codex, pkg: codexPackage, oldest: "0.130.0"}
	err := c.find()
	if c.program == nil {
		c.findInNpx()
	}
	if c.program != nil {
		err = c.refuseOld(c.version)
	}
	if err != nil {
		return Info{}, err
	}
	c.home = cmp.Or(os.Getenv("CODEX_HOME"), inHome(".codex"))
	if c.user, err = readCodexConfig(c.home); err != nil {
		return Info{}, err
	}
	setup := codexSetup{thrift: codexThrift}
	setup.provider, c.env = c.user.Providers[c.user.Provider].public()
	c.working.Store(&setup)
	if err := c.checkLogin(ctx); err != nil {
		return Info{}, err
	}
	c.model = cmp.Or(c.set.Model, c.user.Model)
	var catalog codexCatalog
	readJSON(cmp.Or(c.user.Catalog, userFile(c.home, "models_cache.json")), &catalog)
	c.listed = catalog.find(c.model)
	c.effort = cmp.Or(c.set.Effort, c.user.Effort, defaultEffort)
	window := cmp.Or(c.user.Window, c.listed.Window, codexWindow)
	return Info{
		Model:          cmp.Or(c.model, c.listed.Slug),
		Effort:         c.listed.nearest(c.effort),
		MaxPromptBytes: min(promptBytes(window, hostedReserve), codexMaxInput),
		Parallel:       hostedParallel,
	}, nil
}

// needsSavedLogin reports whether only `codex login` can have given Codex a key.
func (c *codex) needsSavedLogin() bool {
	provider := c.user.Providers[c.user.Provider]
	openAI := c.user.Provider == "" || c.user.Provider == "openai" || provider["requires_openai_auth"] == true
	ownKey := provider["env_key"] != nil || provider["experimental_bearer_token"] != nil
	return openAI && !ownKey && !anyEnv("CODEX_API_KEY", "CODEX_ACCESS_TOKEN")
}

// checkLogin starts Codex only if the login may be in a keyring. Signed out, `codex exec` would retry for a long time.
func (c *codex) checkLogin(ctx context.Context) error {
	dotenv := readText(userFile(c.home, ".env"))
	c.login = codexLogin
	if key, ok := c.user.Providers[c.user.Provider]["env_key"].(string); ok {
		c.login = "check the key in " + key
		if lookUp(key, dotenv) == "" {
			return &Error{Cause: SignedOut, Detail: "the provider " + c.user.Provider + " has no key", Cure: "set " + key}
		}
	}
	inFile := exists(userFile(c.home, "auth.json")) && c.user.Store != "keyring"
	if !c.needsSavedLogin() || inFile {
		return nil
	}
	managed := exists("/etc/codex/config.toml") // it may set another provider, or a keyring
	c.inKeyring = managed || c.user.Store != "" && c.user.Store != "file" && c.hasSavedLogin(ctx)
	if c.inKeyring {
		return nil
	}
	if key := lookUp("OPENAI_API_KEY", dotenv); key != "" {
		c.env = append(c.env, "CODEX_API_KEY="+key)
		return nil
	}
	return &Error{Cause: SignedOut, Cure: codexLogin}
}

func (c *codex) hasSavedLogin(ctx context.Context) bool {
	_, err := probe(ctx, c.program.with("login", "status"))
	return proc.ExitCode(err) != 1
}

// examine asks Codex whether the login in its auth.json is one.
func (c *codex) examine(ctx context.Context) error {
	if c.needsSavedLogin() && exists(userFile(c.home, "auth.json")) && !c.hasSavedLogin(ctx) {
		return &Error{Cause: SignedOut, Cure: codexLogin}
	}
	return nil
}

func (c *codex) ask(ctx context.Context, req Request) (Reply, error) {
	dir, err := req.Thread.folder(scratchFile{"schema.json", string(req.Schema)}, scratchFile{"system.md", instructions(req)})
	if err != nil {
		return Reply{}, err
	}
	ownHome := req.Thread.open || !c.inKeyring && c.lendFiles(dir)
	for setup := *c.working.Load(); ; {
		cmd, err := c.command(req, setup, ownHome)
		if err != nil {
			return Reply{}, err
		}
		turn := codexTurn{progress: req.Progress, login: c.login}
		res, err := turn.run(ctx, dir, cmd, req.Prompt)
		if err == nil {
			c.working.Store(&setup)
			reply := Reply{Text: turn.answer, Model: c.modelUsed(ctx)}
			req.Thread.spend(&reply, turn.usage)
			req.Thread.id = turn.thread
			req.Thread.open = ownHome && turn.thread != ""
			return reply, nil
		}
		if turn.thread != "" {
			return Reply{}, err
		}
		if setup, err = c.concede(ctx, setup, string(res.Stderr), err); err != nil {
			return Reply{}, err
		}
	}
}

// lendFiles links the user's login into the conversation's own home, and reports whether that worked.
// A copy would not do: when Codex renews a login, the old one stops working.
func (c *codex) lendFiles(dir scratch) bool {
	for _, name := range []string{"auth.json", ".env", "models_cache.json", "installation_id", "managed_config.toml"} {
		own, err := filepath.Abs(userFile(c.home, name))
		link := dir.path(homeFolder + "/" + name)
		if err != nil || exists(userFile(c.home, name)) && os.Symlink(own, link) != nil && os.Link(own, link) != nil {
			return false
		}
	}
	return true
}

// command runs Codex in a home of its own, where it can save the conversation for the next turn.
// In the user's home it saves nothing, and takes the settings as arguments.
func (c *codex) command(req Request, setup codexSetup, ownHome bool) (proc.Cmd, error) {
	dir, user := req.Thread.dir, c.user
	cmd := c.program.with("exec", "--sandbox", "read-only", "--skip-git-repo-check", "--json", "--ignore-rules",
		"--output-schema", dir.path("schema.json"))
	cmd.Env = append(dir.tempEnv(), c.env...)
	var err error
	for _, feature := range codexFeatures {
		if feature != codexImages || setup.catalog == "" {
			cmd.Args = append(cmd.Args, "--disable", feature)
		}
	}
	if setup.catalog != "" {
		user.Catalog = dir.path("catalog.json")
		err = os.WriteFile(user.Catalog, []byte(setup.catalog), 0o600)
	}
	if c.model != "" {
		cmd.Args = append(cmd.Args, "--model="+c.model)
	}
	if ownHome {
		user.Store = "file"
	}
	settings := slices.Concat(codexIsolation, setup.thrift, user.settings(setup.provider), []string{
		tomlPair("model_instructions_file", dir.path("system.md")),
		tomlPair("model_reasoning_effort", c.listed.nearest(effort(req, c.set, c.effort))),
	})
	if ownHome {
		cmd.Env = append(cmd.Env, "CODEX_HOME="+dir.path(homeFolder), "CODEX_SQLITE_HOME="+dir.path(homeFolder))
		err = errors.Join(err, os.WriteFile(dir.path(homeFolder+"/config.toml"), []byte(strings.Join(settings, "\n")), 0o600))
	} else {
		cmd.Args = append(cmd.Args, "--ephemeral", "--ignore-user-config")
		for _, setting := range settings {
			cmd.Args = append(cmd.Args, "-c", setting)
		}
	}
	if req.Thread.open {
		cmd.Args = append(cmd.Args, "resume", req.Thread.id)
	}
	cmd.Args = append(cmd.Args, "-")
	return cmd, err
}

// concede returns the set-up without what Codex refused at its start, or the refusal if that cannot be given up.
func (c *codex) concede(ctx context.Context, setup codexSetup, stderr string, refusal error) (codexSetup, error) {
	if setup.catalog == "" && strings.Contains(stderr, "feature flag: "+codexImages) {
		var err error
		setup.catalog, err = c.textOnlyCatalog(ctx)
		return setup, err
	}
	before := len(setup.thrift) + len(setup.provider)
	setup.thrift = slices.DeleteFunc(slices.Clone(setup.thrift), func(setting string) bool {
		key, _, _ := strings.Cut(setting, "=")
		table, _, _ := strings.Cut(key, ".")
		return containsAny(stderr, "`"+key+"`", "in `"+table+"`")
	})
	setup.provider = maps.Clone(setup.provider)
	maps.DeleteFunc(setup.provider, func(key string, _ any) bool {
		return strings.Contains(stderr, "unknown configuration field `model_providers.*."+key+"`")
	})
	if len(setup.thrift)+len(setup.provider) == before {
		return setup, refusal
	}
	return setup, nil
}

// textOnlyCatalog is for a Codex whose image viewer has no switch. It will show no file to a model that is listed as blind.
func (c *codex) textOnlyCatalog(ctx context.Context) (string, error) {
	res, _ := probe(ctx, c.program.with("debug", "models"))
	var known codexCatalog
	var whole struct {
		Models []map[string]json.RawMessage `json:"models"`
	}
	if !decode(res.Stdout, &known) || !decode(res.Stdout, &whole) || known.find(c.model).Slug == "" {
		return "", &Error{
			Cause:  TooOld,
			Detail: "with a model that it does not list, it cannot be kept from reading your images",
			Cure:   "update Codex to 0.147.0 or later",
		}
	}
	for _, model := range whole.Models {
		model["input_modalities"] = []byte(`["text"]`)
	}
	return encode(whole), nil
}

// modelUsed names the model, which Codex's events never do. Its catalog says which one it picks itself.
func (c *codex) modelUsed(ctx context.Context) string {
	if known := cmp.Or(c.model, c.listed.Slug); known != "" {
		return known
	}
	c.askCatalog.Do(func() {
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
	Thread        string `json:"thread_id"`
	Item          struct{ Type, Text, Phase string }
	Error         struct{ Message string }
	Usage         tokenUsage
}

// codexTurn gathers the events of one run.
type codexTurn struct {
	progress       func(string)
	stop           context.CancelCauseFunc
	thread, answer string
	usage          tokenUsage
	completed      bool
	failed         string
	login          string
	refusals       int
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
	case "thread.started":
		t.thread = e.Thread
	case "turn.started":
		t.progress("thinking")
	case "item.completed":
		if e.Item.Type == "agent_message" && e.Item.Phase != "commentary" {
			t.answer = e.Item.Text
		}
	case "turn.completed":
		t.completed = true
		t.usage = e.Usage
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
