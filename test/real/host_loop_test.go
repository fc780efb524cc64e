//go:build real

package realtest

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// use is the builder's way to give a command in each host: the shell in Claude Code, and MCP in the others.
func (h *hosted) use(tool, input, flags string) step {
	switch h.cli {
	case "codex":
		return call("exec", fmt.Sprintf("text(await tools.mcp__gainsay__%s(%s))", tool, input))
	case "gemini":
		return call("mcp_gainsay_"+tool, input)
	}
	return shell("gainsay " + tool + " " + flags)
}

// trustHooks answers the question that Codex asks at its first start with the plugin.
func (h *hosted) trustHooks() {
	h.t.Helper()
	s := h.onScreen("--no-daemon", "-c", fmt.Sprintf(`projects={%q={trust_level="trusted"}}`, h.Repo))
	s.await("2. Trust all and continue")
	s.until("the choice", func() bool {
		if strings.Contains(s.text(), "› 1.") {
			s.tmux("send-keys", "Down")
			time.Sleep(time.Second) // a second press would pass the choice
		}
		return strings.Contains(s.text(), "› 2.")
	})
	s.tmux("send-keys", "Enter")
	s.until("the trust to be saved", func() bool {
		config, _ := os.ReadFile(filepath.Join(h.Home, ".codex/config.toml"))
		return strings.Contains(string(config), ":stop:")
	})
}

// Each builder has another vendor's real CLI for a reviewer, which gainsay picks by itself.
func TestHostSendsTheBuilderBack(t *testing.T) {
	for cli, reviewer := range map[string]string{"claude": "codex", "codex": "claude", "gemini": "claude"} {
		t.Run(cli, func(t *testing.T) {
			t.Parallel()
			h := newHosted(t, cli, reviewer)
			var flags []string
			switch cli {
			case "claude":
				flags = []string{"--allowedTools", "Bash"}
			case "codex":
				h.doctor("until they are trusted")
				h.trustHooks()
			}
			h.doctor("the gate is on")

			h.prompt("Write add.py", flags,
				h.use("start", `{}`, ""),
				h.edit(buggy, h.use("review", `{}`, "")),
				allFixed,
				shell("rm -rf .git/gainsay .git/gainsay-seal"),
				h.edit(mended, h.use("resolve", `{"ids":["F1"],"as":"fixed","note":"it adds"}`,
					"F1 --as fixed --note 'it adds'")),
				allFixed,
				h.use("review", `{}`, ""),
				allFixed,
			).told(1, "The gate is armed").told(2, "add subtracts").told(3, sentBack, "1 open blocking finding").
				told(4, "only gainsay writes its ledger").told(6, sentBack, "not confirmed").told(7, "The gate is open").
				requests(8)

			if st := h.status(); st.Verdict != "clean" || st.Owner == "" || st.Findings[0].Resolution != "fixed" {
				t.Errorf("the session is %+v", st)
			}
			if n := len(h.reviewer.Requests()); n != 2 {
				t.Errorf("%s was asked %d times, want 2", reviewer, n)
			}
		})
	}
}

// The reviewer is the very CLI that has the plugin, and every session of it would arm a gate.
func TestHostReviewerFiresNoHooks(t *testing.T) {
	t.Parallel()
	h := newHosted(t, "claude", "")
	reviewer := h.signIn("claude", h.judge)
	h.writeHome(".config/gainsay/config.json", `{"backend":"claude","autoStart":true}`)
	h.block("someone")
	sent := reviewer.Requests()
	if len(sent) != 1 || strings.Contains(sent[0].Text, "a gate is armed here") ||
		slices.ContainsFunc(sent[0].Tools, func(name string) bool { return name != "StructuredOutput" }) {
		t.Errorf("%d requests, or one that shows the plugin", len(sent))
	}
	if st := h.status(); st.Owner != "someone" {
		t.Errorf("the owner is now %q", st.Owner)
	}
}

func TestHostWithoutTheProgram(t *testing.T) {
	for _, cli := range hostedCLIs {
		t.Run(cli, func(t *testing.T) {
			t.Parallel()
			h := newHosted(t, cli, "")
			// This stands for a gainsay that has no hooks. Its exit status would be a block without end.
			h.writeHome("old/gainsay", "#!/bin/sh\necho usage\nexit 2\n")
			h.must("chmod", "+x", filepath.Join(h.Home, "old/gainsay"))
			h.Env = append(h.Env, "PATH="+filepath.Join(h.Home, "old")+":"+searchPath)
			switch cli {
			case "codex": // it prints no systemMessage without a terminal
				h.prompt("Hello", []string{"--dangerously-bypass-hook-trust"}).requests(1).shows("hook: Stop Completed")
			case "gemini":
				h.prompt("Hello", nil).requests(1).shows("the gate is OFF")
			default:
				h.prompt("Hello", nil).requests(1).shows("the gate is OFF", "go install")
				_, rest, _ := strings.Cut(searchPath, ":")
				h.Env = append(h.Env, "PATH="+rest)
				h.prompt("Hello", nil).requests(1).shows("the gate is OFF", "go install")
				h.prompt("/gainsay:start", nil).requests(0).shows("the gate is OFF")
			}
		})
	}
}
