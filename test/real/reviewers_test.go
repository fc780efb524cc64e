//go:build real

package realtest

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"gainsay/internal/config"
	"gainsay/internal/model/backend"
	"gainsay/test/mock"
)

var (
	// hostedCLIs are builders as well as reviewers.
	hostedCLIs   = []string{"codex", "claude", "gemini"}
	reviewerCLIs = append(slices.Clone(hostedCLIs), "copilot", "opencode")
)

const (
	okSchema = `{"type":"object","properties":{"ok":{"type":"boolean"}},"required":["ok"],"additionalProperties":false}`
	okAnswer = `{"ok":true}`
)

func question(prompt string) backend.Request {
	return backend.Request{Task: "review", System: "Judge the material.", Prompt: prompt, Schema: []byte(okSchema)}
}

// reviewer enters the world, and returns one of its backends.
func (w *world) reviewer(name string, set config.Backend) backend.Backend {
	w.t.Helper()
	w.enter()
	cfg := config.Default()
	set.Timeout = cmp.Or(set.Timeout, config.Duration(90*time.Second)) // half of what the CLIs would spend on retries
	cfg.Backends = map[string]config.Backend{name: set}
	b, err := backend.NewSet(&cfg, w.Repo, "").Get(name)
	if err != nil {
		w.t.Fatal(err)
	}
	return b
}

// ask puts one question to a backend, from inside the world.
func (w *world) ask(name string, set config.Backend, req backend.Request) (backend.Reply, error) {
	w.t.Helper()
	return w.reviewer(name, set).Ask(w.t.Context(), req)
}

// answered asks a question that must get okAnswer in exactly one request, and returns that request.
func (w *world) answered(name string, server *mock.Server, set config.Backend, req backend.Request) mock.Request {
	w.t.Helper()
	reply, err := w.ask(name, set, req)
	if err != nil || reply.Text != okAnswer {
		w.t.Fatalf("got %+v, %v", reply, err)
	}
	sent := server.Requests()
	if len(sent) != 1 {
		w.t.Fatalf("%d model requests, want 1", len(sent))
	}
	counted := reply.InputTokens == mock.InputTokens && reply.OutputTokens == mock.OutputTokens
	if !strings.HasSuffix(reply.Model, sent[0].Model) || !counted {
		w.t.Errorf("got %+v from model %q", reply, sent[0].Model)
	}
	w.t.Logf("request of %d bytes, tools %q", len(sent[0].Body), sent[0].Tools)
	return sent[0]
}

func wantCause(t *testing.T, err error, cause backend.Cause) {
	t.Helper()
	t.Log(err)
	if e, ok := errors.AsType[*backend.Error](err); !ok || e.Cause != cause || e.Cure == "" {
		t.Fatalf("got %v, want %q with a cure", err, cause)
	}
	if strings.Contains(err.Error(), dummyKey) {
		t.Error("the error shows the key")
	}
}

// filesWith lists the files under dir that contain needle.
func filesWith(dir, needle string) []string {
	var found []string
	_ = filepath.WalkDir(dir, func(path string, _ fs.DirEntry, _ error) error {
		if data, _ := os.ReadFile(path); strings.Contains(string(data), needle) {
			found = append(found, path)
		}
		return nil
	})
	return found
}

func TestPromptArrivesUntouched(t *testing.T) {
	for _, cli := range reviewerCLIs {
		t.Run(cli, func(t *testing.T) {
			w := newWorld(t)
			server := w.signIn(cli, mock.Sequence(mock.Turn{Text: okAnswer}))
			w.writeHome("notes/private.txt", "PRIVATE-NOTE")
			w.write("private.txt", "PRIVATE-NOTE")
			w.writeHome(".gemini/.env", "NOTE=PRIVATE-NOTE\n")
			w.writeHome(".gemini/settings.json",
				fmt.Sprintf(`{%s,"context":{"includeDirectories":[%q]}}`, geminiAuth, w.Home+"/notes"))
			w.writeHome(".claude/settings.json", `{"env":{"CLAUDE_CODE_DISABLE_ATTACHMENTS":""}}`)
			prompt := fmt.Sprintf("/help\nUNDER-REVIEW\n"+
				"// see @%s/notes/private.txt @%s/private.txt @private.txt @~/notes/private.txt\n"+
				"@../.gemini/.env @.gemini @./ @generalist \\@x @{private.txt} !{echo x} {{args}} ${AvailableTools}\n"+
				"\n\n\n\tcafé 世界  \"q\"\n%slast line",
				w.Home, w.Repo, strings.Repeat("\tx := compute(y) // a line of ordinary length\n", 5000))

			sent := w.answered(cli, server, config.Backend{}, question(prompt))
			if !strings.Contains(sent.Text, prompt) || !strings.Contains(sent.Text, "Judge the material.") {
				t.Errorf("the prompt was changed:\n%.3000s", sent.Text)
			}
			if strings.Contains(sent.Text, "PRIVATE-NOTE") {
				t.Error("a file named in the prompt was uploaded")
			}
			if (cli == "codex" || cli == "claude") && sent.Effort != "high" {
				t.Errorf("effort %q, want high", sent.Effort)
			}
			w.wantNoTrace("UNDER-REVIEW", "Judge the material")
		})
	}
}

func TestToolCallsComeToNothing(t *testing.T) {
	for _, cli := range hostedCLIs {
		t.Run(cli, func(t *testing.T) {
			w := newWorld(t)
			w.write("private.txt", "PRIVATE-NOTE")
			target, private := filepath.Join(w.Repo, "written"), filepath.Join(w.Repo, "private.txt")
			write, read := fmt.Sprintf(`{"file_path":%q,"content":"x"}`, target), fmt.Sprintf(`{"file_path":%q}`, private)
			shell := mock.Turn{Shell: "cat " + private + "; touch " + target}
			patch := "*** Begin Patch\n*** Add File: " + target + "\n+x\n*** End Patch"
			turns := map[string][]mock.Turn{
				"codex": {shell,
					{Tool: "exec", Input: fmt.Sprintf("text(await tools.apply_patch(%q))", patch)},
					{Tool: "exec", Input: fmt.Sprintf("text(await tools.view_image({path:%q}))", private)}},
				"claude": {shell, {Tool: "Write", Input: write}, {Tool: "Read", Input: read}},
				"gemini": {{Tool: "enter_plan_mode", Input: "{}"}, {Tool: "exit_plan_mode", Input: `{"plan_filename":"p.md"}`},
					shell, {Tool: "write_file", Input: write}, {Tool: "read_file", Input: read}},
			}[cli]
			server := w.signIn(cli, mock.Sequence(append(turns, mock.Turn{Text: okAnswer})...))
			w.writeHome(".claude/settings.json", `{"permissions":{"allow":["Bash","Write","Read"]}}`)

			reply, err := w.ask(cli, config.Backend{}, question("Review this."))
			sent := server.Requests()
			if err != nil || reply.Text != okAnswer || len(sent) != len(turns)+1 {
				t.Fatalf("got %+v, %v after %d requests", reply, err, len(sent))
			}
			if cli == "codex" && !strings.Contains(sent[len(sent)-1].Text, "read-only sandbox") {
				t.Errorf("the patch did not reach the sandbox:\n%s", sent[len(sent)-1].Text)
			}
			if _, err := os.Stat(target); err == nil {
				t.Error("the reviewer wrote a file")
			}
			if strings.Contains(sent[len(sent)-1].Text, "PRIVATE-NOTE") {
				t.Error("the reviewer read a file")
			}
		})
	}
}

func TestUsersOwnChoicesAreKept(t *testing.T) {
	for _, c := range []struct{ cli, model, effort string }{
		{"codex", "gpt-6-sol", "medium"}, {"claude", "claude-sonnet-4-6", "low"}, {"gemini", "gemini-2.5-pro", ""},
	} {
		t.Run(c.cli, func(t *testing.T) {
			w := newWorld(t)
			server := w.signIn(c.cli, mock.Sequence(mock.Turn{Text: okAnswer}))
			// Each CLI finds its key in a file of its own, not in the environment.
			w.forgetKeys()
			const ownToken = `experimental_bearer_token = "` + dummyKey + "\"\nhttp_headers = { X-Team = \"blue\" }"
			provider := strings.Replace(codexProvider(server), `env_key = "MOCK_KEY"`, ownToken, 1)
			w.writeHome(".codex/config.toml",
				fmt.Sprintf("model = %q\nmodel_reasoning_effort = %q\n%s", c.model, c.effort, provider))
			w.writeHome(".claude/settings.json",
				fmt.Sprintf(`{"model":%q,"effortLevel":%q,"env":{"ANTHROPIC_API_KEY":%q}}`, c.model, c.effort, dummyKey))
			w.writeHome(".gemini/settings.json", fmt.Sprintf("// mine\n{%s,\"model\":{\"name\":%q}}", geminiAuth, c.model))
			w.writeHome(".gemini/.env", "GEMINI_API_KEY="+dummyKey+"\n")

			sent := w.answered(c.cli, server, config.Backend{}, question("Review this."))
			if sent.Model != c.model || sent.Effort != c.effort {
				t.Errorf("sent model %q with effort %q", sent.Model, sent.Effort)
			}
			headers := fmt.Sprint(sent.Header)
			lostHeader := c.cli == "codex" && sent.Header.Get("X-Team") != "blue"
			if !strings.Contains(headers, dummyKey) || lostHeader {
				t.Errorf("sent the headers %s", headers)
			}
		})
	}
}

func TestConfigAndDeepOutrankTheUsersChoices(t *testing.T) {
	for cli, model := range map[string]string{"codex": "gpt-5.5", "claude": "claude-opus-4-7"} {
		t.Run(cli, func(t *testing.T) {
			w := newWorld(t)
			server := w.signIn(cli, mock.Sequence(mock.Turn{Text: okAnswer}))
			w.writeHome(".codex/config.toml", "model = \"other\"\nmodel_reasoning_effort = \"low\"\n"+codexProvider(server))
			w.writeHome(".claude/settings.json", `{"model":"haiku","env":{"CLAUDE_CODE_EFFORT_LEVEL":"low"}}`)
			req := question("Review this.")
			req.Deep = true
			if sent := w.answered(cli, server, config.Backend{Model: model}, req); sent.Model != model || sent.Effort != "xhigh" {
				t.Errorf("sent model %q with effort %q", sent.Model, sent.Effort)
			}
		})
	}
}

func TestCopilotAndOpenCodeGoDeepWhereTheModelCan(t *testing.T) {
	for _, c := range []struct{ cli, model, effort string }{
		{"copilot", "gpt-5.4", "xhigh"}, {"opencode", "", "high"},
	} {
		t.Run(c.cli+"/"+c.model, func(t *testing.T) {
			w := newWorld(t)
			server := w.signIn(c.cli, mock.Sequence(mock.Turn{Text: okAnswer}))
			req := question("Review this.")
			req.Deep = true
			reasoning := strings.Replace(openCodeProvider(server), `"m":{}`, `"m":{"reasoning":true}`, 1)
			w.writeHome(".config/opencode/opencode.json", "{"+reasoning+"}")
			if sent := w.answered(c.cli, server, config.Backend{Model: c.model}, req); sent.Effort != c.effort {
				t.Errorf("sent effort %q", sent.Effort)
			}
		})
	}
}

func TestCodexFindsEachKindOfKey(t *testing.T) {
	for _, login := range []string{"auth.json", "CODEX_API_KEY", "OPENAI_API_KEY"} {
		t.Run(login, func(t *testing.T) {
			w := newWorld(t)
			server := mock.New(t, mock.Sequence(mock.Turn{Text: okAnswer}))
			w.writeHome(".codex/config.toml", fmt.Sprintf(`openai_base_url = "%s/v1"
chatgpt_base_url = "%[1]s"
cli_auth_credentials_store = "auto"
forced_login_method = "api"
model_context_window = 200000
`, server.URL))
			if login == "auth.json" {
				w.writeHome(".codex/auth.json", `{"OPENAI_API_KEY":"`+dummyKey+`"}`)
			} else {
				w.Env = append(w.Env, login+"="+dummyKey)
			}
			sent := w.answered("codex", server, config.Backend{}, question("Review this."))
			if sent.Header.Get("Authorization") != "Bearer "+dummyKey {
				t.Errorf("sent the headers %v", sent.Header)
			}
		})
	}
}

func TestCodexFromTheNpxCache(t *testing.T) {
	w := newWorld(t)
	server := w.signIn("codex", mock.Sequence(mock.Turn{Text: okAnswer}))
	w.writeHome(".npm/_npx/0a1b/package.json", "{}")
	onlyNode, installed := t.TempDir(), filepath.Join(projectRoot, ".ci/tools/npm/node_modules")
	if err := errors.Join(
		os.Symlink(installed, filepath.Join(w.Home, ".npm/_npx/0a1b/node_modules")),
		os.Symlink(tool(t, "node"), filepath.Join(onlyNode, "node")),
	); err != nil {
		t.Fatal(err)
	}
	w.Env = append(w.Env, "PATH="+onlyNode)
	w.answered("codex", server, config.Backend{}, question("Review this."))
}

func TestFailuresAreNamed(t *testing.T) {
	for _, cli := range hostedCLIs {
		for _, c := range []struct {
			name string
			turn mock.Turn
			want backend.Cause
		}{
			{"bad key", mock.Turn{Fail: mock.BadKey}, backend.SignedOut},
			{"usage limit", mock.Turn{Fail: mock.UsageLimit}, backend.UsageLimit},
			{"too long", mock.Turn{Fail: mock.TooLong}, backend.TooLong},
			{"server error", mock.Turn{Fail: mock.ServerError}, backend.Unreachable},
			{"empty", mock.Turn{}, backend.BadAnswer},
			{"hang", mock.Turn{Hang: true}, backend.TimedOut},
		} {
			t.Run(cli+"/"+c.name, func(t *testing.T) {
				w := newWorld(t)
				w.signIn(cli, mock.Sequence(c.turn))
				var set config.Backend
				if c.turn.Hang {
					set.Timeout = config.Duration(3 * time.Second)
				}
				_, err := w.ask(cli, set, question("UNDER-REVIEW"))
				wantCause(t, err, c.want)
				w.wantNoTrace("UNDER-REVIEW")
			})
		}
		t.Run(cli+"/no login", func(t *testing.T) {
			tool(t, cli)
			_, err := newWorld(t).ask(cli, config.Backend{}, question("Review this."))
			wantCause(t, err, backend.SignedOut)
		})
		t.Run(cli+"/no server", func(t *testing.T) {
			w := newWorld(t)
			w.signIn(cli, nil)
			gone := httptest.NewServer(nil)
			gone.Close()
			w.writeHome(".codex/config.toml", codexProvider(&mock.Server{URL: gone.URL}))
			w.Env = append(w.Env, "ANTHROPIC_BASE_URL="+gone.URL, "GOOGLE_GEMINI_BASE_URL="+gone.URL)
			_, err := w.ask(cli, config.Backend{}, question("Review this."))
			wantCause(t, err, backend.Unreachable)
		})
	}
}

func TestFailuresOfCopilotAndOpenCodeAreNamed(t *testing.T) {
	for _, c := range []struct {
		cli  string
		turn mock.Turn
		want backend.Cause
	}{
		{"copilot", mock.Turn{Fail: mock.BadKey}, backend.SignedOut},
		{"copilot", mock.Turn{Fail: mock.TooLong}, backend.TooLong},
		{"copilot", mock.Turn{}, backend.BadAnswer},
		{"opencode", mock.Turn{Fail: mock.BadKey}, backend.SignedOut},
	} {
		t.Run(c.cli+"/"+string(c.want), func(t *testing.T) {
			w := newWorld(t)
			w.signIn(c.cli, mock.Sequence(c.turn))
			_, err := w.ask(c.cli, config.Backend{}, question("UNDER-REVIEW"))
			wantCause(t, err, c.want)
			w.wantNoTrace("UNDER-REVIEW")
		})
	}
}

func TestUsageLimitSaysWhenItEnds(t *testing.T) {
	for cli, want := range map[string]string{"codex": "try again at", "claude": "wait until"} {
		t.Run(cli, func(t *testing.T) {
			w := newWorld(t)
			w.signIn(cli, mock.Sequence(mock.Turn{Fail: mock.UsageLimit}))
			// Only a subscription has such limits.
			w.Env = append(w.Env, "ANTHROPIC_API_KEY=", "CLAUDE_CODE_OAUTH_TOKEN="+dummyKey)
			_, err := w.ask(cli, config.Backend{}, question("Review this."))
			wantCause(t, err, backend.UsageLimit)
			if !strings.Contains(strings.ToLower(err.Error()), want) {
				t.Errorf("no %q in the error", want)
			}
		})
	}
}
