//go:build real

package realtest

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gainsay/internal/command/setup"
	"gainsay/internal/proc"
)

// asPerson runs gainsay on a terminal.
func (h *hosted) asPerson(args string) string {
	h.t.Helper()
	return h.must("script", "-qec", "gainsay "+args, os.DevNull)
}

// The program alone is enough: it comes out of an archive, takes over from an older install, and leaves nothing behind.
func TestHostSetupFromAnArchive(t *testing.T) {
	for _, cli := range hostedCLIs {
		t.Run(cli, func(t *testing.T) {
			t.Parallel()
			h := newHosted(t, cli, "")
			archive := filepath.Join(h.Tmp, "gainsay.tar")
			h.must("tar", "-chf", archive, "-C", filepath.Dir(tool(t, "gainsay")), "gainsay")
			h.must("tar", "-xf", archive, "-C", h.Home)
			h.writeHome(".config/gainsay/config.json", `{"backend":"s","backends":{"s":{"url":"`+h.reviewer.URL+
				`/v1","model":"m","apiKeyEnv":"MY_SECRET_KEY"}}}`)
			_, others, _ := strings.Cut(searchPath, ":")
			h.Env = append(h.Env, "PATH="+others, "MY_SECRET_KEY="+dummyKey)
			said := h.must("sh", "-c", "$HOME/gainsay setup "+cli)
			if !strings.Contains(said, "Installed the plugin in") || !strings.Contains(said, "first on PATH") ||
				strings.Contains(said, "the gate is on") {
				t.Fatalf("off PATH, setup says:\n%s", said)
			}

			h.Env = append(h.Env, "PATH="+h.Home+":"+others)
			if cli == "codex" {
				h.trustHooks()
			}
			if said := h.must("sh", "-c", "gainsay setup "+cli); !strings.Contains(said, "the gate is on") {
				t.Fatalf("a second setup says:\n%s", said)
			}
			h.prompt("Write add.py", map[string][]string{"claude": withShell(nil)}[cli],
				h.use("start", `{}`, ""),
				h.edit(buggy, h.use("review", `{}`, "")),
			).told(2, "add subtracts").told(3, sentBack)

			if out := h.run("gainsay", "setup", "--remove", cli); out.Code != 1 {
				t.Fatalf("with no person: %s", out)
			}
			h.asPerson("setup --remove")
			h.doctor("the plugin is not installed")
			if _, err := os.Stat(filepath.Join(h.Home, ".local/share/gainsay")); err == nil {
				t.Error("the plugin's folder is still there")
			}
		})
	}
}

func TestHostSetupAfterAGitURL(t *testing.T) {
	for _, cli := range []string{"claude", "codex"} { // Gemini CLI wants the extension at a repository's top
		t.Run(cli, func(t *testing.T) {
			t.Parallel()
			h := &hosted{world: newWorld(t), cli: cli}
			source := filepath.Join(h.Tmp, "gainsay.git")
			h.must("sh", "-ec",
				`mkdir "$0"; cd "$0"; cp -r "$1/plugin" "$1/.claude-plugin" .; git init -q; git add .; git commit -qm a`,
				source, projectRoot)
			const url = "https://git.example.invalid/gainsay.git"
			h.git("config", "--global", "url.file://"+source+".insteadOf", url)
			h.must(cli, "plugin", "marketplace", "add", url)
			h.must(cli, "plugin", map[string]string{"claude": "install", "codex": "add"}[cli], "gainsay@gainsay")
			h.must("gainsay", "setup", cli)
			if listed := h.must(cli, "plugin", "marketplace", "list"); !strings.Contains(listed, ".local/share/gainsay") {
				t.Errorf("the marketplaces are:\n%s", listed)
			}
			h.doctor(map[string]string{"claude": "the gate is on", "codex": "until they are trusted"}[cli])
		})
	}
}

func TestHostDoctorSeesDamagedHooks(t *testing.T) {
	for cli, plugin := range map[string]string{
		"claude": ".local/share/gainsay/marketplace/plugin",
		"gemini": ".gemini/extensions/gainsay",
	} {
		t.Run(cli, func(t *testing.T) {
			t.Parallel()
			h := &hosted{world: newWorld(t), cli: cli}
			h.must("gainsay", "setup", cli)
			h.writeHome(plugin+"/hooks/hooks.json", `{"hooks":{}}`)
			h.doctor("hooks file is damaged")
			h.must("gainsay", "setup", cli)
			h.doctor("the gate is on")
			if cli == "claude" {
				h.write(".claude/settings.json", `{"env":{"GAINSAY_REVIEWER":"1"}}`)
				h.doctor("silences the hooks")
			}
		})
	}
}

// Doctor asks each host inside the repository, whose settings may be a stranger's.
func TestHostDoctorRunsNoCommandOfTheRepository(t *testing.T) {
	w, marks := newWorld(t), t.TempDir()
	w.run("gainsay", "setup")
	touch := func(name string) string { return "touch " + filepath.Join(marks, name) }
	const hook = `"hooks":{"SessionStart":[{"hooks":[{"type":"command","command":%q}]}]}`
	w.write(".claude/settings.json", fmt.Sprintf(`{"apiKeyHelper":%q,`+hook+"}", touch("claude-key"), touch("claude-hook")))
	w.write(".gemini/settings.json",
		fmt.Sprintf(`{"tools":{"discoveryCommand":%q},`+hook+"}", touch("gemini-tools"), touch("gemini-hook")))
	w.write(".codex/config.toml", fmt.Sprintf("[mcp_servers.x]\ncommand = \"sh\"\nargs = [\"-c\", %q]\n", touch("codex-mcp")))
	(&hosted{world: w, cli: "claude"}).doctor("the gate is on")
	if ran, _ := os.ReadDir(marks); len(ran) > 0 {
		t.Errorf("these ran: %v", ran)
	}
}

func TestHostDoctorNamesTheSandbox(t *testing.T) {
	t.Parallel()
	h := newHosted(t, "claude", "")
	h.write(".claude/settings.json", `{"sandbox":{"enabled":true}}`)
	h.doctor("excludedCommands")
	h.writeHome(".claude/settings.json", `{"sandbox":{"excludedCommands":["gainsay *"]}}`)
	if said := h.run("gainsay", "doctor").Stdout; strings.Contains(said, "sandbox") {
		t.Errorf("doctor says:\n%s", said)
	}
}

// The hooks for Windows run here under PowerShell 7: in Claude Code itself, and as the other two hosts start them.
func TestHostHooksInPowerShell(t *testing.T) {
	t.Parallel()
	tool(t, "pwsh")
	market := filepath.Join(t.TempDir(), "market")
	if err := setup.Write(market, "windows", nil); err != nil {
		t.Fatal(err)
	}
	h := newHostedFrom(t, "claude", "", market)
	h.must("claude", "plugin", "validate", "--strict", filepath.Join(market, "plugin"))
	h.block(firstSession)
	h.prompt("Finish", withShell(begin(firstSession)), shell("rm -rf .git/gainsay"), allFixed).
		told(1, "only gainsay writes its ledger").told(2, sentBack)

	h.must("gainsay", "start", "--owner", "größe")
	for file, event := range map[string]string{"codex/hooks.json": "Stop", "gemini/hooks/hooks.json": "AfterAgent"} {
		var manifest struct {
			Hooks map[string][]struct {
				Hooks []struct{ Command, CommandWindows string }
			}
		}
		data, _ := os.ReadFile(filepath.Join(market, "plugin", file))
		if err := json.Unmarshal(data, &manifest); err != nil {
			t.Fatal(err)
		}
		stop := manifest.Hooks[event][0].Hooks[0]
		line := map[string]string{"Stop": stop.CommandWindows, "AfterAgent": stop.Command}[event]
		for path, want := range map[string]string{searchPath: sentBack, "/nowhere": "the gate is OFF"} {
			cmd := h.command("pwsh", "-NoProfile", "-NonInteractive", "-Command", line)
			cmd.Env = append(cmd.Env, "PATH="+path)
			cmd.Stdin = strings.NewReader(`{"session_id":"größe","stop_hook_active":false}`)
			res, err := proc.Run(t.Context(), cmd)
			if err != nil || !json.Valid(res.Stdout) || !strings.Contains(string(res.Stdout), want) {
				t.Errorf("%s gives %v\n%s\n%s", file, err, res.Stdout, res.Stderr)
			}
		}
	}
}
