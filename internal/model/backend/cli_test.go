package backend

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gainsay/internal/config"
)

const codexAnswer = `not JSON
{"type":"error","message":"Reconnecting... 1/5 (unexpected status 401)"}
{"type":"item.completed","item":{"type":"agent_message","text":"{}"}}
{"type":"item.completed","item":{"type":"agent_message","phase":"commentary","text":"Done."}}
{"type":"turn.completed","usage":{"input_tokens":9,"output_tokens":2}}`

func TestReadyReadsFilesAndStartsNothing(t *testing.T) {
	const catalog = `{"models":[
		{"slug":"hidden","priority":0,"visibility":"hide"},
		{"slug":"second","priority":2,"visibility":"list"},
		{"slug":"best","priority":1,"visibility":"list","context_window":128000,
			"supported_reasoning_levels":[{"effort":"low"},{"effort":"high"}]}]}`
	const profile = "\ufeffmodel = 'a'\r\nmodel_provider = 'oss'\r\nprofile = 'p'\r\nmodel_context_window = 900000\r\n" +
		"[profiles.p]\r\nmodel = 'b'\r\nmodel_reasoning_effort = 'low'\r\n"
	type files = map[string]string
	for name, c := range map[string]struct {
		cli   string
		files files
		set   config.Backend
		want  Info
	}{
		"codex catalog": {
			cli:   Codex,
			files: files{".codex/auth.json": "{}", ".codex/models_cache.json": catalog},
			set:   config.Backend{Effort: "xhigh"},
			want:  Info{"best", "high", 240_000, 4},
		},
		"codex profile": {
			cli:   Codex,
			files: files{".codex/config.toml": profile},
			set:   config.Backend{MaxPromptBytes: 5 << 20},
			want:  Info{"b", "low", codexMaxInput, 4},
		},
		"claude login": {
			cli:   Claude,
			files: files{".claude/.credentials.json": `{"claudeAiOauth":{"a":1}}`},
			set:   config.Backend{MaxPromptBytes: 5 << 20},
			want:  Info{"", "high", 456_000, 4},
		},
		"claude keychain": {
			cli: Claude,
			files: files{
				".claude.json":          `{"oauthAccount":{}}`,
				".claude/settings.json": `{"model":"opus[1m]","effortLevel":"max",}`,
			},
			set:  config.Backend{MaxPromptBytes: 1 << 20},
			want: Info{"opus[1m]", "max", 1 << 20, 4},
		},
		"gemini routing": {
			cli:   Gemini,
			files: files{".gemini/.env": "GEMINI_API_KEY=x", ".gemini/settings.json": `{"model":{"name":"auto"}} // mine`},
			want:  Info{"pro", "", 400_000, 4},
		},
	} {
		t.Run(name, func(t *testing.T) {
			m := newMachine(t)
			m.install(c.cli, act{})
			for path, content := range c.files {
				m.write(m.home, path, content)
			}
			m.cfg.Backends[c.cli] = c.set
			if info, err := m.get(c.cli).Ready(t.Context()); err != nil || info != c.want || len(m.calls()) > 0 {
				t.Errorf("got %+v, %v after %d runs; want %+v", info, err, len(m.calls()), c.want)
			}
		})
	}
}

func TestMissingAndSignedOut(t *testing.T) {
	for _, cli := range []string{Codex, Claude, Gemini} {
		m := newMachine(t)
		_, err := m.ask(cli)
		wantCause(t, err, NotInstalled, "npm install")
		m.install(cli, act{Stdout: `{"loggedIn":false}`, Exit: 1})
		_, err = m.ask(cli)
		wantCause(t, err, SignedOut, "API_KEY")
	}
}

func TestCodexIsAskedOnceAboutAKeyring(t *testing.T) {
	for _, exit := range []int{0, 1} {
		m := newMachine(t)
		m.install(Codex, act{Exit: exit})
		m.write(m.home, ".codex/config.toml", `cli_auth_credentials_store = "keyring"`)
		b := m.get(Codex)
		_, _ = b.Ready(t.Context())
		if _, err := b.Ready(t.Context()); (err == nil) != (exit == 0) || len(m.calls()) != 1 {
			t.Errorf("exit %d gave %v after %d runs", exit, err, len(m.calls()))
		}
	}
}

func TestCodexKeepsTheProviderAndHidesItsSecrets(t *testing.T) {
	m := newMachine(t)
	m.install(Codex, act{Stdout: codexAnswer})
	m.write(m.home, ".codex/config.toml", `model = "m"
model_provider = "my.gateway"
cli_auth_credentials_store = "keyring"
notify = ["beep"]
[mcp_servers.x]
command = "beep"
[model_providers."my.gateway"]
base_url = "https://gateway.example/v1"
experimental_bearer_token = "hush-one"
http_headers = { X-Key = "hush-two" }
`)
	reply, err := m.ask(Codex)
	wantReply(t, reply, err, Reply{Text: "{}", Model: "m", InputTokens: 9, OutputTokens: 2})
	seen := m.calls()[0]
	args := strings.Join(seen.Args, " ")
	wantWords(t, args, "--disable shell_tool", "--model=m")
	wantWords(t, seen.CodexConfig, "gateway.example", "X-Key")
	wantWords(t, strings.Join(seen.Env, " "), "hush-one", "hush-two")
	if containsAny(args+seen.CodexConfig, "hush", "beep") {
		t.Errorf("arguments: %s\nconfig: %s", args, seen.CodexConfig)
	}
}

func TestCodexWithABrokenConfigIsNotRun(t *testing.T) {
	m := newMachine(t)
	t.Setenv("CODEX_API_KEY", "x")
	m.install(Codex, act{Stdout: codexAnswer})
	m.write(m.home, ".codex/config.toml", "model_provider = ")
	_, err := m.ask(Codex)
	wantCause(t, err, Misconfigured, "config.toml")
}

func TestCodexGivesUpOnlyOptionsThatGuardNothing(t *testing.T) {
	m := newMachine(t)
	t.Setenv("CODEX_API_KEY", "x")
	m.install(Codex,
		act{Stderr: "unknown configuration field `features.goals`", Exit: 1},
		act{Stderr: "invalid type: boolean `false`, expected struct AgentRoleToml\nin `agents`", Exit: 1},
		act{Stderr: "Unknown feature flag: hooks", Exit: 1},
	)
	_, err := m.ask(Codex)
	wantCause(t, err, Misconfigured, "hooks", "update")
	last := m.calls()[2].CodexConfig
	if containsAny(last, "goals", "agents.") || !strings.Contains(last, "analytics") {
		t.Errorf("the last config:\n%s", last)
	}
}

func TestNewestCodexInTheNpxCacheIsUsed(t *testing.T) {
	m := newMachine(t)
	t.Setenv("CODEX_API_KEY", "x")
	m.install("node", act{Stdout: codexAnswer}, act{Stdout: `{"models":[{"slug":"best","visibility":"list"}]}`})
	for folder, version := range map[string]string{"a": "0.99.0", "b": "0.177.4", "c": "0.100.1", "half-installed": "1.0.0"} {
		dir := filepath.Join(m.home, ".npm/_npx", folder, "node_modules/@openai/codex")
		m.write(dir, "package.json", fmt.Sprintf(`{"version":%q,"bin":{"codex":"bin/codex.js"}}`, version))
		if folder != "half-installed" {
			m.write(dir, "bin/codex.js", "")
		}
	}
	reply, err := m.ask(Codex)
	wantReply(t, reply, err, Reply{Text: "{}", Model: "best", InputTokens: 9, OutputTokens: 2})
	wantWords(t, filepath.ToSlash(m.calls()[0].Args[0]), "_npx/b/")
}

func TestAgy(t *testing.T) {
	m := newMachine(t)
	m.install("agy", act{Stdout: `{"event":"result","result":{"status":"SUCCESS","response":"prose",` +
		`"structured_output":{"a":1},"usage":{"input_tokens":5,"output_tokens":2,"thinking_tokens":1}}}`})
	m.cfg.Backends[Antigravity] = config.Backend{Model: "m"}
	reply, err := m.ask(Antigravity)
	wantReply(t, reply, err, Reply{Text: `{"a":1}`, Model: "m", InputTokens: 5, OutputTokens: 3})
	seen := m.calls()[0]
	var input struct{ Message struct{ Content string } }
	err = json.Unmarshal([]byte(seen.Stdin), &input)
	if err != nil || input.Message.Content != "Judge it.\n\n"+question.Prompt || strings.Count(seen.Stdin, "\n") != 1 {
		t.Errorf("stdin %q", seen.Stdin)
	}
	wantWords(t, strings.Join(append(seen.Args, seen.Files...), " "), "--agent gainsay", "--sandbox", "--model m", ".agents")
}

func TestAnOldOrBrokenCLIIsNamed(t *testing.T) {
	m := newMachine(t)
	t.Setenv("ANTHROPIC_API_KEY", "x")
	m.install(Claude, act{Stderr: "error: unknown option '--safe-mode'", Exit: 1}, act{Stdout: "2.1.150 (Claude Code)"})
	_, err := m.ask(Claude)
	wantCause(t, err, TooOld, "2.1.150", "2.1.169", "npm install")
	wantCause(t, Examine(t.Context(), m.hurried(Claude)), TooOld)

	saveJSON(m.script, []act{{Stderr: "env: node: No such file", Exit: 127}})
	wantCause(t, Examine(t.Context(), m.hurried(Claude)), Crashed, "node")
}

func TestTheOldestVersionsAreTheOnesThatTheRealTestsRun(t *testing.T) {
	pinned := loadJSON[struct{ Dependencies map[string]string }]("../../../.ci/npm-oldest/package.json").Dependencies
	manual := readText("../../../docs/reviewers.md")
	m := newMachine(t)
	for name, pkg := range map[string]string{
		Codex:    "@openai/codex",
		Claude:   "@anthropic-ai/claude-code",
		Gemini:   "@google/gemini-cli",
		Copilot:  "@github/copilot",
		OpenCode: "opencode-ai",
	} {
		m.install(name, act{Stdout: "0.0.1"})
		wantCause(t, Examine(t.Context(), m.hurried(name)), TooOld, "needs "+pinned[pkg]+" or later")
		wantWords(t, manual, "| "+pinned[pkg]+" |")
	}
}

func TestAnOldPackageIsNeverStarted(t *testing.T) {
	m := newMachine(t)
	t.Setenv("GEMINI_API_KEY", "x")
	m.write(m.home, "pkg/package.json", `{"name":"@google/gemini-cli","version":"0.9.0"}`)
	m.write(m.home, "pkg/bundle/gemini.js", "")
	script := filepath.Join(m.home, "pkg/bundle/gemini.js")
	if err := errors.Join(os.Chmod(script, 0o700), os.Symlink(script, filepath.Join(m.bin, Gemini))); err != nil {
		t.Fatal(err)
	}
	_, err := m.ask(Gemini)
	wantCause(t, err, TooOld, "0.9.0")
}

func TestClaudeCodeWithholdsItsToken(t *testing.T) {
	m := newMachine(t)
	t.Setenv("CLAUDECODE", "1")
	m.install(Claude, act{Stdout: `{"loggedIn":false}`, Exit: 1})
	_, err := m.ask(Claude)
	wantCause(t, err, SignedOut, "CLAUDE_CODE_OAUTH_TOKEN", "settings.json")
}

func TestInASandbox(t *testing.T) {
	for marker, cure := range map[string]string{"SANDBOX_RUNTIME": "excludedCommands", "CODEX_SANDBOX_NETWORK_DISABLED": "MCP"} {
		m := newMachine(t)
		t.Setenv("CODEX_API_KEY", "x")
		t.Setenv(marker, "1")
		m.install(Codex, act{Stderr: "Error: Read-only file system (os error 30)", Exit: 1}, act{Stdout: "0.177.4"})
		_, err := m.ask(Codex)
		wantCause(t, err, Sandboxed, cure)
		wantCause(t, Examine(t.Context(), m.hurried(Codex)), Sandboxed, "--call")
	}
}

func TestAConversationThatCannotBeResumedStartsAnew(t *testing.T) {
	m := newMachine(t)
	t.Setenv("CODEX_API_KEY", "x")
	answer := act{Stdout: `{"type":"thread.started","thread_id":"t1"}` + "\n" + codexAnswer}
	m.install(Codex, answer, act{Stderr: "no rollout found", Exit: 1}, answer)
	m.cfg.Backends[Codex] = config.Backend{Model: "m"}
	b, req := m.get(Codex), question
	req.Thread = &Thread{}
	for _, req.FollowUp = range []string{"", "more"} {
		reply, err := b.Ask(t.Context(), req)
		wantReply(t, reply, err, Reply{Text: "{}", Model: "m", InputTokens: 9, OutputTokens: 2})
	}
	req.Thread.Close()
	calls := m.calls()
	if calls[1].Stdin != "more" || calls[2].Stdin != req.Prompt || slices.Contains(calls[2].Args, "resume") {
		t.Errorf("runs: %+v", calls)
	}
	if exists(calls[0].Dir) || exists(calls[2].Dir) {
		t.Error("a folder was left behind")
	}
}

// Most of these exit 0.
func TestHalfAnswersAreFailures(t *testing.T) {
	agy := func(fields string) string { return `{"event":"result","result":{` + fields + `}}` }
	const (
		codexMessage   = `{"type":"item.completed","item":{"type":"agent_message","text":"{}"}}`
		claudeError    = `{"type":"result","subtype":"success","is_error":true,"result":"{}","api_error_status":529}`
		claudeNoSchema = `{"type":"result","subtype":"error_max_structured_output_retries","is_error":true}`
		agyAnswer      = `"status":"SUCCESS","response":"{}"`
	)
	agyUsage := "flag provided but not defined: -agent\n" + strings.Repeat("  usage\n", 99)
	for name, c := range map[string]struct {
		cli   string
		act   act
		cause Cause
	}{
		"codex never completes": {Codex, act{Stdout: codexMessage}, Crashed},
		"codex dies late":       {Codex, act{Stdout: codexAnswer, Exit: 1}, Crashed},
		"codex never stops":     {Codex, act{Endless: true}, BadAnswer},
		"claude says nothing":   {Claude, act{}, Crashed},
		"claude errs":           {Claude, act{Stdout: claudeError}, Unreachable},
		"claude misses schema":  {Claude, act{Stdout: claudeNoSchema, Exit: 1}, BadAnswer},
		"gemini never ends":     {Gemini, act{Stdout: `{"type":"message","role":"assistant","content":"{}"}`}, BadAnswer},
		"gemini has no login":   {Gemini, act{Exit: 41}, SignedOut},
		"agy is denied a tool":  {"agy", act{Stdout: agy(`"status":"SUCCESS","structured_output":null`)}, BadAnswer},
		"agy times out quietly": {"agy", act{Stdout: agy(agyAnswer), Stderr: "[agy] print timeout after 5m"}, TimedOut},
		"agy is interrupted":    {"agy", act{Stdout: agy(agyAnswer + `,"finished_reason":"interrupted"`)}, Crashed},
		"agy is out of quota":   {"agy", act{Stderr: `AGY_ERROR: {"status":"RESOURCE_EXHAUSTED"}`, Exit: 3}, UsageLimit},
		"agy is too old":        {"agy", act{Stderr: agyUsage, Exit: 2}, Misconfigured},
	} {
		t.Run(name, func(t *testing.T) {
			m := newMachine(t)
			for _, key := range []string{"CODEX_API_KEY", "ANTHROPIC_API_KEY", "GEMINI_API_KEY"} {
				t.Setenv(key, "x")
			}
			m.install(c.cli, c.act)
			_, err := m.ask(c.cli)
			wantCause(t, err, c.cause)
		})
	}
}

func TestTheLastLineOfADotenvFileCounts(t *testing.T) {
	if got := lookUp("GAINSAY_UNSET", "GAINSAY_UNSET=\nGAINSAY_UNSET=real\n"); got != "real" {
		t.Errorf("got %q", got)
	}
}

func TestTokensOfASecondTurn(t *testing.T) {
	for _, total := range []tokenUsage{{Input: 44, Output: 4, Cached: 20}, {Input: 24, Output: 1, Cached: 20}} {
		var reply Reply
		thread := Thread{total: tokenUsage{Input: 20, Output: 3}}
		thread.spend(&reply, total)
		wantReply(t, reply, nil, Reply{InputTokens: 24, OutputTokens: 1, CachedTokens: 20})
	}
}

func TestCopilotGivesUpADeepEffortThatIsRefused(t *testing.T) {
	m := newMachine(t)
	t.Setenv("COPILOT_GITHUB_TOKEN", "dummy")
	m.install(Copilot,
		act{Stdout: `{"type":"session.error","data":{"statusCode":400,"message":"unknown reasoning_effort"}}` + "\n", Exit: 1},
		act{Stdout: `{"type":"assistant.message","data":{"content":"{}"}}` + "\n" + `{"type":"result"}` + "\n"})
	m.cfg.Backends[Copilot] = config.Backend{Effort: "low"}
	deep := question
	deep.Deep = true
	if _, err := m.get(Copilot).Ask(t.Context(), deep); err != nil {
		t.Fatal(err)
	}
	for i, level := range []string{"xhigh", "low"} {
		wantWords(t, strings.Join(m.calls()[i].Args, " "), "--reasoning-effort="+level)
	}
}
