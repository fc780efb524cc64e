package doctor

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tailscale/hujson"

	"gainsay/internal/model/panel"
	"gainsay/internal/proc"
	"gainsay/internal/text"
)

const (
	hostsGroup  = "Hosts"
	hostTimeout = time.Minute
	// pluginPrefix begins the plugin's id, whatever its marketplace is called.
	pluginPrefix = "gainsay@"
)

// host is an agent that a gate can hold.
type host struct {
	name, program string
	// home is the host's own folder, and installed a pattern below it that the plugin's files match.
	home, installed string
	install         string
	// off says why the hooks of an installed plugin do not run in root, or returns "".
	off func(ctx context.Context, home, root string) (string, error)
}

// hosts says for each host whether the gate would hold its agent in root. A
// host is asked itself where it can say, but only once the plugin's files are there.
func hosts(ctx context.Context, root string) []Diagnosis {
	user, _ := os.UserHomeDir() // with none, nothing is found installed
	all := []host{
		{"Claude Code", "claude", cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), filepath.Join(user, ".claude")), "plugins/cache/*/gainsay",
			"run `claude plugin marketplace add DIR` and `claude plugin install gainsay@gainsay`", claudeOff},
		{"Codex", "codex", cmp.Or(os.Getenv("CODEX_HOME"), filepath.Join(user, ".codex")), "plugins/cache/*/gainsay",
			"run `codex plugin marketplace add DIR` and `codex plugin add gainsay@gainsay`", codexOff},
		{"Gemini CLI", "gemini", filepath.Join(cmp.Or(os.Getenv("GEMINI_CLI_HOME"), user), ".gemini"), "extensions/gainsay",
			"run `gemini extensions install DIR/plugin/gemini`", geminiOff},
	}
	ctx, cancel := context.WithTimeout(ctx, hostTimeout)
	defer cancel()
	checks := make([]Diagnosis, len(all))
	var wg sync.WaitGroup
	for i, h := range all {
		wg.Go(func() {
			status, detail := h.check(ctx, root)
			checks[i] = Diagnosis{hostsGroup, h.name, status, detail}
		})
	}
	wg.Wait()
	return checks
}

var errNotInstalled = errors.New("the plugin is not installed")

func (h host) check(ctx context.Context, root string) (Status, string) {
	if _, err := proc.Find(h.program); err != nil {
		return Absent, "not installed"
	}
	why, err := "", errNotInstalled
	if found, _ := fs.Glob(os.DirFS(h.home), h.installed); len(found) > 0 {
		why, err = h.off(ctx, h.home, root)
	}
	if _, missing := proc.Find("gainsay"); err == nil && why == "" && missing != nil {
		why = "its hooks look for gainsay on PATH, and it is not there"
	}
	switch {
	case errors.Is(err, errNotInstalled):
		return Warning, "the gate is OFF: the plugin is not installed; with DIR for gainsay's folder, " + h.install
	case err != nil:
		return Warning, "the gate may be OFF: " + panel.Explain(err)
	case why != "":
		return Warning, "the gate is OFF: " + why
	}
	return OK, "the gate is on"
}

// list decodes what a host's command prints. Gemini CLI prints it on stderr, after its warnings.
func list(ctx context.Context, dir string, into any, program string, args ...string) error {
	res, err := proc.Run(ctx, proc.Cmd{Name: program, Args: args, Dir: dir, MaxOutput: 16 << 20})
	if err != nil {
		return err
	}
	_, body, _ := strings.Cut("\n"+string(res.Stdout)+"\n"+string(res.Stderr), "\n[")
	if err := json.NewDecoder(strings.NewReader("[" + body)).Decode(into); err != nil {
		return fmt.Errorf("`%s %s` printed no list: %w", program, strings.Join(args, " "), err)
	}
	return nil
}

// hookSettings are the switches for hooks in the settings of Claude Code and Gemini CLI.
type hookSettings struct {
	DisableAllHooks *bool
	HooksConfig     struct {
		Enabled  *bool
		Disabled []string
	}
}

// readSettings returns nothing for a file that cannot be read, which its host ignores too.
func readSettings(name string) (s hookSettings) {
	if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() {
		return s
	}
	data, _ := os.ReadFile(name)
	if data, err := hujson.Standardize(text.Decode(data)); err == nil {
		_ = json.Unmarshal(data, &s)
	}
	return s
}

func claudeOff(ctx context.Context, home, root string) (string, error) {
	type plugin struct {
		ID      string
		Enabled bool
		Errors  []string
	}
	var plugins []plugin
	if err := list(ctx, root, &plugins, "claude", "plugin", "list", "--json"); err != nil {
		return "", err
	}
	plugins = slices.DeleteFunc(plugins, func(p plugin) bool { return !strings.HasPrefix(p.ID, pluginPrefix) })
	switch i := slices.IndexFunc(plugins, func(p plugin) bool { return p.Enabled }); {
	case len(plugins) == 0:
		return "", errNotInstalled
	case i < 0:
		return "the plugin is disabled here; run `claude plugin enable " + plugins[0].ID + "`", nil
	case len(plugins[i].Errors) > 0:
		return "the plugin does not load: " + text.Clip(plugins[i].Errors[0], 300), nil
	}
	// The first file that has the key decides.
	for _, name := range []string{filepath.Join(root, ".claude/settings.local.json"), filepath.Join(root, ".claude/settings.json"), filepath.Join(home, "settings.json")} {
		if off := readSettings(name).DisableAllHooks; off != nil && *off {
			return "disableAllHooks is set in " + name, nil
		} else if off != nil {
			break
		}
	}
	return "", nil
}

func geminiOff(ctx context.Context, home, root string) (string, error) {
	type extension struct {
		Name     string
		IsActive bool
	}
	var extensions []extension
	if err := list(ctx, root, &extensions, "gemini", "extensions", "list", "--output-format", "json"); err != nil {
		return "", err
	}
	switch i := slices.IndexFunc(extensions, func(e extension) bool { return e.Name == "gainsay" }); {
	case i < 0:
		return "", errNotInstalled
	case !extensions[i].IsActive:
		return "the extension is disabled here; run `gemini extensions enable gainsay --scope workspace`", nil
	}
	decided := false
	for _, name := range []string{filepath.Join(root, ".gemini/settings.json"), filepath.Join(home, "settings.json")} {
		hooks := readSettings(name).HooksConfig
		if !decided && hooks.Enabled != nil && !*hooks.Enabled || slices.Contains(hooks.Disabled, "gainsay-stop") {
			return "hooksConfig turns its hook off, in " + name, nil
		}
		decided = hooks.Enabled != nil
	}
	return "", nil
}

type codexHook struct {
	PluginID, EventName, TrustStatus string
	Enabled                          bool
}

func codexOff(ctx context.Context, _, root string) (string, error) {
	hooks, err := codexHooks(ctx, root)
	if err != nil {
		return "", err
	}
	i := slices.IndexFunc(hooks, func(h codexHook) bool { return strings.HasPrefix(h.PluginID, pluginPrefix) && h.EventName == "stop" })
	switch {
	case i < 0:
		return "Codex loads none of the plugin's hooks; see that `codex plugin list` shows it enabled, and that hooks are not turned off in config.toml", nil
	case hooks[i].TrustStatus != "trusted" && hooks[i].TrustStatus != "managed":
		return "Codex silently skips the plugin's hooks until they are trusted; start `codex` and accept them, or type /hooks there", nil
	case !hooks[i].Enabled:
		return "its Stop hook is disabled; type /hooks in `codex`", nil
	}
	return "", nil
}

// codexHooks asks Codex's app server, because trust depends on hashes that only Codex computes.
func codexHooks(ctx context.Context, root string) ([]codexHook, error) {
	// The server drops its requests when stdin ends, so that stays open until the answer is in.
	stdin, requests, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer stdin.Close()
	defer requests.Close()
	dir, _ := json.Marshal(root) // a string always encodes
	fmt.Fprintf(requests, `{"id":1,"method":"initialize","params":{"clientInfo":{"name":"gainsay","version":"1"}}}
{"method":"initialized"}
{"id":2,"method":"hooks/list","params":{"cwds":[%s]}}
`, dir)
	replies, stdout := io.Pipe()
	var wg sync.WaitGroup
	defer wg.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	defer replies.Close()
	wg.Go(func() {
		_, err := proc.Run(ctx, proc.Cmd{Name: "codex", Args: []string{"app-server"}, Dir: root, Stdin: stdin, Stdout: stdout})
		stdout.CloseWithError(err)
	})
	for lines := json.NewDecoder(replies); ; {
		var reply struct {
			ID     int
			Result struct{ Data []struct{ Hooks []codexHook } }
			Error  struct{ Message string }
		}
		switch err := lines.Decode(&reply); {
		case err != nil:
			return nil, fmt.Errorf("`codex app-server` did not list its hooks: %w", err)
		case reply.ID == 2 && len(reply.Result.Data) == 0:
			return nil, fmt.Errorf("`codex app-server` did not list its hooks: %.200s", reply.Error.Message)
		case reply.ID == 2:
			return reply.Result.Data[0].Hooks, nil
		}
	}
}
