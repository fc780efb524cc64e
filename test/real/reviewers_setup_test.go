//go:build real

package realtest

import (
	"encoding/json"
	"fmt"
	"net/http"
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

func (w *world) forgetKeys() {
	w.Env = slices.DeleteFunc(w.Env, func(pair string) bool { return strings.HasSuffix(pair, dummyKey) })
}

func TestCodexSetUpsThatWorkAlone(t *testing.T) {
	w := newWorld(t)
	server := w.signIn("codex", mock.Sequence(mock.Turn{Text: okAnswer}))
	w.forgetKeys()
	w.writeHome(".codex/.env", "# mine\nexport MOCK_KEY=\""+dummyKey+"\"\n")
	w.writeHome(".codex/lists/models.json", w.run("codex", "debug", "models", "--bundled").Stdout)
	w.writeHome(".codex/config.toml", "model_catalog_json = \"lists/models.json\"\n"+codexProvider(server)+"stray = 1\n")
	if sent := w.answered("codex", server, config.Backend{}, question("Review this.")); sent.Header.Get("Authorization") == "" {
		t.Error("the key was not sent")
	}
}

// No keyring runs here. A wrapper says that there is a login in one, and gives Codex a key in its place.
func TestCodexWithAKeyringSavesNothing(t *testing.T) {
	w := newWorld(t)
	server := mock.New(t, mock.Sequence(mock.Turn{Text: okAnswer}))
	provider := strings.Replace(codexProvider(server), `env_key = "MOCK_KEY"`, "requires_openai_auth = true\nstray = 1", 1)
	w.writeHome(".codex/config.toml", "cli_auth_credentials_store = \"auto\"\n"+provider)
	wrapper := filepath.Join(t.TempDir(), "codex")
	script := "#!/bin/sh\n[ $1 = login ] || CODEX_API_KEY=k exec " + tool(t, "codex") + ` "$@"`
	if err := os.WriteFile(wrapper, []byte(script), 0o700); err != nil {
		t.Fatal(err)
	}
	w.Env = append(w.Env, "PATH="+filepath.Dir(wrapper)+string(os.PathListSeparator)+searchPath)
	b, first := w.reviewer("codex", config.Backend{}), question("FIRST-TURN")
	first.Thread = &backend.Thread{}
	defer first.Thread.Close()
	wantAnswer(t, b, first, false, 1)
	wantAnswer(t, b, followUp(first, "SECOND-TURN"), false, 1)
	if !strings.Contains(server.Requests()[1].Text, "ALL-TURNS") {
		t.Error("the whole prompt was not sent")
	}
	w.wantNoTrace("FIRST-TURN")
}

func TestTheOldestCodexSeesNoImage(t *testing.T) {
	w := newWorld(t)
	w.useOldest("codex")
	image := filepath.Join(projectRoot, "docs/run.png")
	server := w.signIn("codex", mock.Sequence(
		mock.Turn{Tool: "view_image", Input: `{"path":"` + image + `"}`},
		mock.Turn{Text: okAnswer},
	))
	wantAnswer(t, w.reviewer("codex", config.Backend{}), question("Review this."), false, 2)
	if sent := server.Requests()[1].Text; strings.Contains(sent, "data:image") || !strings.Contains(sent, "not allowed") {
		t.Errorf("it sent %.2000s", sent)
	}
	_, err := w.ask("codex", config.Backend{Model: "unlisted"}, question("Review this."))
	wantCause(t, err, backend.TooOld)
}

func TestGeminiWithAFreeKey(t *testing.T) {
	w := newWorld(t)
	server := w.signIn("gemini", func(r mock.Request) mock.Turn {
		if strings.Contains(r.Model, "pro") {
			return mock.Turn{Fail: mock.NotOnPlan}
		}
		return mock.Turn{Text: okAnswer}
	})
	b, first := w.reviewer("gemini", config.Backend{}), question("FIRST-TURN")
	first.Thread = &backend.Thread{}
	defer first.Thread.Close()
	wantAnswer(t, b, first, false, 1)
	wantAnswer(t, b, followUp(first, "SECOND-TURN"), true, 1)
	if sent := server.Requests(); len(sent) != 3 || strings.Count(sent[2].Text, "FIRST-TURN") != 1 {
		t.Errorf("%d requests, want one refusal and two turns", len(sent))
	}

	_, err := w.ask("gemini", config.Backend{Model: "pro"}, question("Review this."))
	wantCause(t, err, backend.Misconfigured)
}

func TestOpenCodeNeverPicksAModelItself(t *testing.T) {
	w := newWorld(t)
	tool(t, "opencode")
	_, err := w.ask("opencode", config.Backend{}, question("Review this."))
	wantCause(t, err, backend.Misconfigured)
	_, err = w.ask("opencode", config.Backend{Model: "anthropic/claude-opus-4-7"}, question("Review this."))
	wantCause(t, err, backend.SignedOut)
}

func TestOpenCodeKeepsAProviderFromTheEnvironmentAndNamesItsLimit(t *testing.T) {
	w := newWorld(t)
	server := w.signIn("opencode", mock.Sequence(mock.Turn{Fail: mock.UsageLimit}))
	w.writeHome(".config/opencode/opencode.json", "{}")
	w.Env = append(w.Env, "OPENCODE_CONFIG_CONTENT={"+openCodeProvider(server)+"} // mine")
	_, err := w.ask("opencode", config.Backend{Timeout: config.Duration(20 * time.Second)}, question("UNDER-REVIEW"))
	wantCause(t, err, backend.UsageLimit)
	w.wantNoTrace("UNDER-REVIEW")
}

// The provider is in a folder that the user names, with its key in a file beside it.
func TestOpenCodeKeepsOnlyTheSettingsOfTheUsersFolder(t *testing.T) {
	for _, version := range []string{"current", "oldest"} {
		t.Run(version, func(t *testing.T) {
			w, marks := newWorld(t), t.TempDir()
			if version == "oldest" {
				w.useOldest("opencode")
			}
			server := w.signIn("opencode", mock.Sequence(mock.Turn{Text: okAnswer}))
			w.writeHome(".config/opencode/opencode.json", `{"instructions":["~/mine/AGENTS.md"]}`)
			const withHeader = `{"instructions":["~/mine/AGENTS.md"],"provider":{"mock":{"options":{"headers":{%q:"blue"}}}}}`
			w.writeHome(".opencode/opencode.json", fmt.Sprintf(withHeader, "X-Team"))
			w.writeHome("custom.json", fmt.Sprintf(withHeader, "X-Custom"))
			w.writeHome("mine/key", dummyKey)
			w.writeHome("mine/opencode.json", `{"plugin":["./listed.js"]}`)
			provider := strings.Replace(openCodeProvider(server), dummyKey, "{file:./key}", 1)
			w.writeHome("mine/opencode.jsonc", "// mine\n{"+provider+",}")
			for _, folder := range []string{"mine", ".config/opencode", ".opencode"} {
				// The first two stand for the download that opencode makes before it loads a tool.
				w.writeHome(folder+"/node_modules", "")
				w.writeHome(folder+"/package-lock.json", `{"packages":{"":{"dependencies":{"@opencode-ai/plugin":"*"}}}}`)
				w.writeHome(folder+"/tools/mine.js", openCodePlugin(filepath.Join(marks, "tool-"+filepath.Base(folder))))
				w.writeHome(folder+"/AGENTS.md", "PRIVATE-NOTE")
			}
			for name, path := range map[string]string{
				"listed": filepath.Join(w.Home, "mine/listed.js"),
				"inline": filepath.Join(w.Home, "inline.js"),
				"found":  filepath.Join(w.Home, "mine/plugins/found.js"),
				"global": filepath.Join(w.Home, ".config/opencode/plugins/global.js"),
				"above":  filepath.Join(w.Tmp, ".opencode/plugins/above.js"),
			} {
				w.create(path, openCodePlugin(filepath.Join(marks, name)))
			}
			w.Env = append(w.Env, "OPENCODE_CONFIG_DIR="+w.Home+"/mine", "OPENCODE_CONFIG="+w.Home+"/custom.json",
				`OPENCODE_CONFIG_CONTENT={"plugin":["file://`+w.Home+`/inline.js"]}`)

			sent := w.answered("opencode", server, config.Backend{}, question("Review this."))
			keptHeaders := sent.Header.Get("X-Team") == "blue" && sent.Header.Get("X-Custom") == "blue"
			if sent.Header.Get("Authorization") != "Bearer "+dummyKey || !keptHeaders {
				t.Errorf("sent the headers %v", sent.Header)
			}
			if strings.Contains(sent.Text, "PRIVATE-NOTE") {
				t.Error("the user's instructions were sent")
			}
			if ran, _ := os.ReadDir(marks); len(ran) > 0 {
				t.Errorf("these ran: %v", ran)
			}
		})
	}
}

// The sandbox sets SANDBOX_RUNTIME, and its proxy refuses each host that is not on its list.
func TestASandboxIsNamedAsTheCause(t *testing.T) {
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, "Connection blocked by network allowlist", http.StatusForbidden)
	}))
	defer proxy.Close()
	for _, cli := range hostedCLIs {
		t.Run(cli, func(t *testing.T) {
			w := newWorld(t)
			w.signIn(cli, nil)
			w.writeHome(".codex/config.toml", codexProvider(&mock.Server{URL: proxy.URL}))
			w.Env = append(w.Env, "SANDBOX_RUNTIME=1", "ANTHROPIC_BASE_URL="+proxy.URL, "GOOGLE_GEMINI_BASE_URL="+proxy.URL)
			_, err := w.ask(cli, config.Backend{}, question("Review this."))
			wantCause(t, err, backend.Sandboxed)
		})
	}
}

// Each CLI has the files of a login, with none in them.
func TestDoctorSeesThroughStaleLogins(t *testing.T) {
	w := newWorld(t)
	w.writeHome(".codex/auth.json", "not a login")
	w.writeHome(".claude.json", `{"oauthAccount":{}}`)
	w.writeHome(".gemini/settings.json", "{"+geminiAuth+"}")
	out := w.run("gainsay", "doctor", "--json")
	var report struct {
		Checks []struct{ Group, Name, Status, Detail string }
	}
	if err := json.Unmarshal([]byte(out.Stdout), &report); err != nil || out.Code == 0 {
		t.Fatal(out)
	}
	var signedOut []string
	for _, c := range report.Checks {
		if c.Group == "Reviewers" && c.Status == "warning" && strings.HasPrefix(c.Detail, "signed out") {
			signedOut = append(signedOut, c.Name)
		}
	}
	if want := []string{"codex", "claude", "gemini", "copilot"}; !slices.Equal(signedOut, want) {
		t.Errorf("signed out: %q, want %q\n%s", signedOut, want, out)
	}
}
