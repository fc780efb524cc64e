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
	"runtime"
	"slices"
	"strings"
	"time"

	"gainsay/internal/caller"
	"gainsay/internal/model/panel"
	"gainsay/internal/proc"
	"gainsay/internal/proc/pool"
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
	// home is the host's own folder, and hooks a pattern below it that the plugin's hooks file matches.
	home, hooks string
	// off says why the hooks of an installed plugin do not run in root, or returns "".
	off func(ctx context.Context, home, root string) (string, error)
}

func knownHosts() []host {
	user, _ := os.UserHomeDir() // with none, nothing is found installed
	home := func(variable, name string) string { return cmp.Or(os.Getenv(variable), filepath.Join(user, name)) }
	geminiHome := filepath.Join(home("GEMINI_CLI_HOME", ""), ".gemini")
	return []host{
		{"Claude Code", "claude", home("CLAUDE_CONFIG_DIR", ".claude"), "plugins/cache/*/gainsay/*/hooks/hooks.json", claudeOff},
		{"Codex", "codex", home("CODEX_HOME", ".codex"), "plugins/cache/*/gainsay/*/codex/hooks.json", codexOff},
		{"Gemini CLI", "gemini", geminiHome, "extensions/gainsay/hooks/hooks.json", geminiOff},
	}
}

// hosts says for each host whether the gate would hold its agent in root. A
// host is asked itself where it can say, but only once the plugin's files are there.
func hosts(ctx context.Context, root string) []Diagnosis {
	ctx, cancel := context.WithTimeout(ctx, hostTimeout)
	defer cancel()
	all := knownHosts()
	checks := pool.Map(all, func(h host) Diagnosis {
		status, detail := h.check(ctx, root)
		return Diagnosis{hostsGroup, h.name, status, detail}
	})
	if claude := all[0]; inSandbox(claude.home, root) {
		const advice = `its sandbox cuts gainsay off from the reviewers; add "sandbox": {"excludedCommands": ["gainsay *"]} to `
		settings := filepath.Join(claude.home, "settings.json")
		checks = append(checks, Diagnosis{hostsGroup, claude.name + " sandbox", Warning, advice + settings})
	}
	return checks
}

// HostWarnings returns what keeps the gate from working in the hosts with these programs, or with none in any host.
func (r *Report) HostWarnings(programs []string) (warnings []string) {
	for _, h := range knownHosts() {
		for _, c := range r.Checks {
			isAsked := len(programs) == 0 || slices.Contains(programs, h.program)
			if isAsked && c.Group == hostsGroup && c.Status == Warning && strings.HasPrefix(c.Name, h.name) {
				warnings = append(warnings, h.name+": "+c.Detail)
			}
		}
	}
	return warnings
}

const notInstalled = "the plugin is not installed; run `gainsay setup`"

func (h host) check(ctx context.Context, root string) (Status, string) {
	const off = "the gate is OFF: "
	if _, err := proc.Find(h.program); err != nil {
		return Absent, "not installed"
	}
	files, _ := fs.Glob(os.DirFS(h.home), h.hooks)
	if len(files) == 0 {
		return Warning, off + notInstalled
	}
	why, err := h.off(ctx, h.home, root)
	if err != nil {
		return Warning, "the gate may be OFF: " + panel.Explain(err)
	}
	if why = cmp.Or(why, wrongShell(runtime.GOOS, os.DirFS(h.home), files), programOff(ctx, "stop")); why != "" {
		return Warning, off + why
	}
	return OK, "the gate is on"
}

// wrongShell says so if none of the hooks files is one that Windows can run, and otherwise returns "".
func wrongShell(goos string, home fs.FS, files []string) string {
	forPowerShell := func(name string) bool {
		data, _ := fs.ReadFile(home, name)
		return strings.Contains(string(data), "$env:")
	}
	if goos == "windows" && !slices.ContainsFunc(files, forPowerShell) {
		return "its hooks are not written for PowerShell; run `gainsay setup`"
	}
	return ""
}

// programOff says why the gainsay that the hooks call would not answer the event, or returns "".
func programOff(ctx context.Context, event string) string {
	if os.Getenv(caller.ReviewerEnv) != "" {
		return caller.ReviewerEnv + " is set, which silences the hooks; unset it"
	}
	res, err := proc.Run(ctx, proc.Cmd{Name: "gainsay", Args: []string{"hook", "--help"}})
	switch {
	case errors.Is(err, proc.ErrNotFound):
		return "the hooks look for gainsay on PATH, and it is not there"
	case err != nil || !strings.Contains(string(res.Stdout), event):
		return "the gainsay on PATH does not answer hooks; replace it with this one"
	}
	return ""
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

type codexHook struct {
	PluginID, EventName, TrustStatus string
	Enabled                          bool
}

func codexOff(ctx context.Context, _, root string) (string, error) {
	hooks, err := codexHooks(ctx, root)
	if err != nil {
		return "", err
	}
	i := slices.IndexFunc(hooks, func(h codexHook) bool {
		return strings.HasPrefix(h.PluginID, pluginPrefix) && h.EventName == "stop"
	})
	switch {
	case i < 0:
		return "Codex loads none of the plugin's hooks; see that `codex plugin list` shows it enabled, " +
			"and that hooks are not turned off in config.toml", nil
	case hooks[i].TrustStatus != "trusted" && hooks[i].TrustStatus != "managed":
		return "Codex silently skips the plugin's hooks until they are trusted; " +
			"start `codex` and accept them, or type /hooks there", nil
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
	var reply struct {
		ID     int
		Result struct{ Data []struct{ Hooks []codexHook } }
		Error  struct{ Message string }
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	cmd := proc.Cmd{Name: "codex", Args: []string{"app-server"}, Dir: root, Stdin: stdin}
	cmd.EachLine = func(line []byte) {
		_ = json.Unmarshal(line, &reply) // other lines leave the result alone
		if reply.ID == 2 {
			stop()
		}
	}
	_, err = proc.Run(ctx, cmd)
	if len(reply.Result.Data) == 0 {
		why := cmp.Or(reply.Error.Message, cmp.Or(err, io.EOF).Error())
		return nil, fmt.Errorf("`codex app-server` did not list its hooks: %.200s", why)
	}
	return reply.Result.Data[0].Hooks, nil
}
