package backend

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"gainsay/internal/proc"
)

var codexCLI = cli{name: Codex, pkg: "@openai/codex", oldest: "0.130.0", login: "run `codex login`, or set CODEX_API_KEY"}

const (
	codexWindow = 272_000
	// codexMaxInput is the most characters that `codex exec` reads.
	codexMaxInput = 1 << 20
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
	*cli
	home string
	// user has gainsay's model and effort in place of the user's. Its Model is empty when Codex is to choose.
	user   codexConfig
	listed codexModel
	env    []string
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
	var err error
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
	c.user.Model = cmp.Or(c.set.Model, c.user.Model)
	var catalog codexCatalog
	readJSON(cmp.Or(c.user.Catalog, userFile(c.home, "models_cache.json")), &catalog)
	c.listed = catalog.find(c.user.Model)
	c.user.Effort = cmp.Or(c.set.Effort, c.user.Effort, defaultEffort)
	window := cmp.Or(c.user.Window, c.listed.Window, codexWindow)
	return Info{
		Model:          cmp.Or(c.user.Model, c.listed.Slug),
		Effort:         c.listed.nearest(c.user.Effort),
		MaxPromptBytes: min(promptBytes(window, hostedReserve), codexMaxInput),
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
	return &Error{Cause: SignedOut}
}

func (c *codex) hasSavedLogin(ctx context.Context) bool {
	_, err := probe(ctx, c.command("login", "status"))
	return proc.ExitCode(err) != 1
}

// examine asks Codex whether the login in its auth.json is one.
func (c *codex) examine(ctx context.Context) error {
	if c.needsSavedLogin() && exists(userFile(c.home, "auth.json")) && !c.hasSavedLogin(ctx) {
		return &Error{Cause: SignedOut}
	}
	return nil
}

func (c *codex) ask(ctx context.Context, req Request) (Reply, error) {
	ownHome := req.Thread.open() || !c.inKeyring && c.lendFiles(req.Thread.dir)
	for setup := *c.working.Load(); ; {
		t, usage := c.run(ctx, req, c.isolated(req, setup, ownHome))
		started := t.session != ""
		if !ownHome {
			t.session = ""
		}
		reply, err := t.conclude(req)
		switch {
		case err == nil:
			c.working.Store(&setup)
			reply.Model = c.modelUsed(ctx)
			req.Thread.spend(&reply, usage)
			return reply, nil
		case started:
			return Reply{}, err
		}
		if setup, err = c.concede(ctx, setup, t.stderr, err); err != nil {
			return Reply{}, err
		}
	}
}

// lendFiles links the user's login into the conversation's own home, and reports whether that worked.
// A copy would not do: when Codex renews a login, the old one stops working.
func (c *codex) lendFiles(dir *scratch) bool {
	for _, name := range []string{"auth.json", ".env", "models_cache.json", "installation_id", "managed_config.toml"} {
		own, err := filepath.Abs(userFile(c.home, name))
		link := dir.path(homeFolder + "/" + name)
		if err != nil || exists(userFile(c.home, name)) && os.Symlink(own, link) != nil && os.Link(own, link) != nil {
			return false
		}
	}
	return true
}

// isolated runs Codex in a home of its own, where it can save the conversation for the next turn.
// In the user's home it saves nothing, and takes the settings as arguments.
func (c *codex) isolated(req Request, setup codexSetup, ownHome bool) proc.Cmd {
	dir, user := req.Thread.dir, c.user
	cmd := c.command("exec", "--sandbox", "read-only", "--skip-git-repo-check", "--json", "--ignore-rules",
		"--output-schema", dir.put("schema.json", string(req.Schema)))
	cmd.Env = append(dir.tempEnv(), c.env...)
	for _, feature := range codexFeatures {
		if feature != codexImages || setup.catalog == "" {
			cmd.Args = append(cmd.Args, "--disable", feature)
		}
	}
	if setup.catalog != "" {
		user.Catalog = dir.put("catalog.json", setup.catalog)
	}
	user.Instructions = dir.put("system.md", instructions(req))
	user.Effort = c.listed.nearest(effort(req, c.set, user.Effort))
	user.Providers = nil
	if setup.provider != nil {
		user.Providers = map[string]codexProvider{user.Provider: setup.provider}
	}
	if ownHome {
		user.Store = "file"
	}
	addFlag(&cmd, "--model", user.Model)
	settings := slices.Concat(codexIsolation, setup.thrift, user.lines())
	if ownHome {
		cmd.Env = append(cmd.Env, "CODEX_HOME="+dir.path(homeFolder), "CODEX_SQLITE_HOME="+dir.path(homeFolder))
		dir.put(homeFolder+"/config.toml", strings.Join(settings, "\n"))
	} else {
		cmd.Args = append(cmd.Args, "--ephemeral", "--ignore-user-config")
		for _, setting := range settings {
			cmd.Args = append(cmd.Args, "-c", setting)
		}
	}
	if req.Thread.open() {
		cmd.Args = append(cmd.Args, "resume", req.Thread.id)
	}
	cmd.Args = append(cmd.Args, "-")
	return cmd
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
	out, _ := probe(ctx, c.command("debug", "models"))
	var known codexCatalog
	var whole struct {
		Models []map[string]json.RawMessage `json:"models"`
	}
	if !decode(out, &known) || !decode(out, &whole) || known.find(c.user.Model).Slug == "" {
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
	if known := cmp.Or(c.user.Model, c.listed.Slug); known != "" {
		return known
	}
	c.askCatalog.Do(func() {
		var catalog codexCatalog
		out, _ := probe(ctx, c.command("debug", "models", "--bundled"))
		decode(out, &catalog)
		c.defaultModel = catalog.find("").Slug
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

// run returns the turn, and the tokens of the whole conversation.
func (c *codex) run(ctx context.Context, req Request, cmd proc.Cmd) (t *turn, usage tokenUsage) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	refusals := 0
	t = stream(ctx, req, cmd, func(t *turn, e codexEvent) {
		switch e.Type {
		case "thread.started":
			t.session = e.Thread
		case "turn.started":
			req.Progress("thinking")
		case "item.completed":
			if e.Item.Type == "agent_message" && e.Item.Phase != "commentary" {
				t.Text = e.Item.Text
			}
		case "turn.completed":
			t.ended, usage = true, e.Usage
		case "turn.failed":
			t.problem = e.Error.Message
		case "error":
			req.Progress("retrying")
			// Codex renews a login after the first refusal. It would go on retrying after the second.
			if strings.Contains(e.Message, "status 401") {
				refusals++
			}
			if refusals == 2 {
				stop(&Error{Cause: SignedOut, Detail: e.Message})
			}
		}
	})
	return t, usage
}
