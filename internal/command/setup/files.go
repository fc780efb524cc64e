package setup

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"gainsay/internal/disk"
	"gainsay/plugin"
)

const marketplace = `{"name": "gainsay", "owner": {"name": "gainsay"}, "plugins": [{"name": "gainsay", "source": "./plugin"}]}`

// Write replaces dir by a marketplace that holds the plugin, with hooks for the shell of the system goos.
// Codex and Gemini CLI pass an MCP server only the variables that its manifest names, so variables are added there.
func Write(dir, goos string, variables []string) error {
	fresh := dir + ".new"
	if err := os.RemoveAll(fresh); err != nil {
		return err
	}
	if err := os.CopyFS(filepath.Join(fresh, "plugin"), plugin.Files); err != nil {
		return err
	}
	if err := os.Mkdir(filepath.Join(fresh, ".claude-plugin"), 0o755); err != nil {
		return err
	}
	files := map[string][]byte{"../.claude-plugin/marketplace.json": []byte(marketplace)}
	for name, adapt := range hookFiles(goos) {
		data, err := adaptHooks(name, adapt)
		if err != nil {
			return err
		}
		files[name] = data
	}
	var listed, expanded string
	for _, name := range variables {
		if codex, _ := plugin.Files.ReadFile("codex/mcp.json"); !bytes.Contains(codex, fmt.Appendf(nil, "%q", name)) {
			listed += fmt.Sprintf("%q, ", name)
			expanded += fmt.Sprintf("%q: %q, ", name, "${"+name+":-}")
		}
	}
	files["codex/mcp.json"] = insert("codex/mcp.json", `"env_vars": [`, listed)
	files["gemini/gemini-extension.json"] = insert("gemini/gemini-extension.json", `"env": {`, expanded)
	for name, data := range files {
		if err := disk.Replace(filepath.Join(fresh, "plugin", name), data); err != nil {
			return err
		}
	}
	if err := os.RemoveAll(dir); err != nil {
		return err
	}
	return os.Rename(fresh, dir)
}

// insert returns one of the plugin's files, with more after mark.
func insert(name, mark, more string) []byte {
	data, _ := plugin.Files.ReadFile(name) // the names are constants
	return bytes.Replace(data, []byte(mark), []byte(mark+more), 1)
}

// handler is one hook, in the fields of all three hosts.
type handler struct {
	Type           string `json:"type"`
	Name           string `json:"name,omitempty"`
	If             string `json:"if,omitempty"`
	Command        string `json:"command"`
	CommandWindows string `json:"commandWindows,omitempty"`
	Shell          string `json:"shell,omitempty"`
	Timeout        int    `json:"timeout"`
}

// hookFiles says how each host is told to use PowerShell, which is how they run hooks on Windows.
func hookFiles(goos string) map[string]func(*handler) {
	files := map[string]func(*handler){
		"codex/hooks.json": func(h *handler) { h.CommandWindows = powerShell(h.Command) },
	}
	if goos == "windows" {
		files["gemini/hooks/hooks.json"] = func(h *handler) { h.Command = powerShell(h.Command) }
		files["hooks/hooks.json"] = func(h *handler) { h.Command, h.Shell = powerShell(h.Command), "powershell" }
	}
	return files
}

func adaptHooks(name string, adapt func(*handler)) ([]byte, error) {
	var file struct {
		Hooks map[string][]struct {
			Matcher string     `json:"matcher,omitempty"`
			Hooks   []*handler `json:"hooks"`
		} `json:"hooks"`
	}
	data, _ := plugin.Files.ReadFile(name) // the names are constants
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&file); err != nil {
		return nil, fmt.Errorf("the plugin's %s: %w", name, err)
	}
	for _, groups := range file.Hooks {
		for _, group := range groups {
			for _, h := range group.Hooks {
				adapt(h)
			}
		}
	}
	return json.MarshalIndent(file, "", "  ")
}

// powerShell writes a POSIX hook command for PowerShell 5.1 and later. The line has no double quote, which Windows
// may mangle, and it never captures gainsay's output, which PowerShell would convert to the console's encoding.
func powerShell(posix string) string {
	var steps []string
	if strings.Contains(posix, "GAINSAY_HOST_PID") {
		steps = append(steps,
			"$parent = (Get-Process -Id $PID).Parent.Id",
			"if (-not $parent) { $parent = (Get-CimInstance Win32_Process -Filter ('ProcessId=' + $PID)).ParentProcessId }",
			"$env:GAINSAY_HOST_PID = $parent")
	}
	call := regexp.MustCompile(`gainsay hook [\w-]+`).FindString(posix)
	steps = append(steps, "$ok = $false", "try { "+call+"; $ok = $? } catch {}")
	if reply := regexp.MustCompile(`reply=('.*')`).FindStringSubmatch(posix); reply != nil {
		steps = append(steps, "if (-not $ok) { "+strings.ReplaceAll(reply[1], `"`, "~")+".Replace('~', [string][char]34) }")
	}
	return strings.Join(append(steps, "exit 0"), "; ")
}
