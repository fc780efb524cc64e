package doctor

import (
	"cmp"
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"gainsay/internal/caller"
	"gainsay/internal/text"
)

// hookSettings are the switches for hooks in the settings of Claude Code and Gemini CLI.
type hookSettings struct {
	file                  string
	DisableAllHooks       *bool
	AllowManagedHooksOnly bool
	Env                   map[string]any
	Sandbox               struct {
		Enabled          *bool
		ExcludedCommands []string
	}
	HooksConfig struct {
		Enabled  *bool
		Disabled []string
	}
}

// readSettings passes over a file that cannot be read, which its host ignores too.
func readSettings(files ...string) (all []hookSettings) {
	for _, file := range files {
		if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() {
			continue
		}
		s := hookSettings{file: file}
		data, _ := os.ReadFile(file)
		data, _ = hujson.Standardize(text.Decode(data))
		_ = json.Unmarshal(data, &s)
		all = append(all, s)
	}
	return all
}

// systemFolder returns the folder, of those given, in which an administrator of this system keeps a host's settings.
func systemFolder(unix, mac, windows string) string {
	switch runtime.GOOS {
	case "darwin":
		return filepath.Join("/Library/Application Support", mac)
	case "windows":
		return windows
	}
	return filepath.Join("/etc", unix)
}

// managedSettings returns the files in which an administrator sets Claude Code's settings.
func managedSettings() []string {
	dir := systemFolder("claude-code", "ClaudeCode", filepath.Join(os.Getenv("ProgramFiles"), "ClaudeCode"))
	more, _ := filepath.Glob(filepath.Join(dir, "managed-settings.d", "*.json"))
	slices.Reverse(more)
	return append(more, filepath.Join(dir, "managed-settings.json"))
}

// claudeSettings returns Claude Code's settings. The first that has a key decides.
func claudeSettings(home, root string) []hookSettings {
	project := filepath.Join(root, ".claude")
	return readSettings(append(managedSettings(),
		filepath.Join(project, "settings.local.json"),
		filepath.Join(project, "settings.json"),
		filepath.Join(home, "settings.json"),
	)...)
}

// inSandbox reports whether Claude Code runs gainsay in its Bash sandbox.
func inSandbox(home, root string) bool {
	var enabled *bool
	var excluded []string
	for _, s := range claudeSettings(home, root) {
		enabled = cmp.Or(enabled, s.Sandbox.Enabled)
		excluded = append(excluded, s.Sandbox.ExcludedCommands...)
	}
	cured := slices.Contains(excluded, "gainsay *") || slices.Contains(excluded, "gainsay:*")
	return os.Getenv("SANDBOX_RUNTIME") != "" || enabled != nil && *enabled && !cured
}

const damagedHooks = "the plugin's hooks file is damaged; run `gainsay setup`"

// lacksStopHook reports whether the plugin in dir would hold no one. Hosts list such a plugin as working.
func lacksStopHook(dir string) bool {
	data, _ := os.ReadFile(filepath.Join(dir, "hooks", "hooks.json"))
	return !json.Valid(data) || !strings.Contains(string(data), "gainsay hook stop")
}

func claudeOff(ctx context.Context, home, root string) (string, error) {
	type plugin struct {
		ID      string
		Enabled bool
		Errors  []string
		// A plugin is read from a marketplace that is a folder, and otherwise from the cache.
		ReadFromFolder, InstallPath string
	}
	var plugins []plugin
	if err := list(ctx, root, &plugins, "claude", "plugin", "list", "--json"); err != nil {
		return "", err
	}
	plugins = slices.DeleteFunc(plugins, func(p plugin) bool { return !strings.HasPrefix(p.ID, pluginPrefix) })
	switch i := slices.IndexFunc(plugins, func(p plugin) bool { return p.Enabled }); {
	case len(plugins) == 0:
		return notInstalled, nil
	case i < 0:
		return "the plugin is disabled here; run `claude plugin enable " + plugins[0].ID + "`", nil
	case len(plugins[i].Errors) > 0:
		return "the plugin does not load: " + text.Clip(plugins[i].Errors[0], 300), nil
	case lacksStopHook(cmp.Or(plugins[i].ReadFromFolder, plugins[i].InstallPath)):
		return damagedHooks, nil
	}
	for _, name := range []string{"CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE"} {
		if value := os.Getenv(name); value != "" && value != "0" && value != "false" {
			return name + " is set, which turns hooks off; unset it", nil
		}
	}
	decided := false
	for _, s := range claudeSettings(home, root) {
		switch {
		case s.Env[caller.ReviewerEnv] != nil:
			return caller.ReviewerEnv + " silences the hooks, and is set in " + s.file, nil
		case s.AllowManagedHooksOnly && slices.Contains(managedSettings(), s.file):
			return "allowManagedHooksOnly is set in " + s.file, nil
		case !decided && s.DisableAllHooks != nil && *s.DisableAllHooks:
			return "disableAllHooks is set in " + s.file, nil
		}
		decided = decided || s.DisableAllHooks != nil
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
		return notInstalled, nil
	case !extensions[i].IsActive:
		return "the extension is disabled here; run `gemini extensions enable gainsay --scope workspace`", nil
	case lacksStopHook(filepath.Join(home, "extensions", "gainsay")):
		return damagedHooks, nil
	}
	decided := false
	managed := systemFolder("gemini-cli", "GeminiCli", `C:\ProgramData\gemini-cli`)
	system := cmp.Or(os.Getenv("GEMINI_CLI_SYSTEM_SETTINGS_PATH"), filepath.Join(managed, "settings.json"))
	for _, s := range readSettings(system, filepath.Join(root, ".gemini/settings.json"), filepath.Join(home, "settings.json")) {
		hooks := s.HooksConfig
		turnedOff := !decided && hooks.Enabled != nil && !*hooks.Enabled
		if turnedOff || slices.Contains(hooks.Disabled, "gainsay-stop") {
			return "hooksConfig turns its hook off, in " + s.file, nil
		}
		decided = decided || hooks.Enabled != nil
	}
	return "", nil
}
