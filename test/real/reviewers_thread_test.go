//go:build real

package realtest

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gainsay/internal/config"
	"gainsay/internal/model/backend"
	"gainsay/test/mock"
)

// useOldest puts the oldest version of each CLI that gainsay accepts first on the PATH.
func (w *world) useOldest(cli string) {
	w.t.Helper()
	dir := filepath.Join(projectRoot, ".ci/tools/npm-oldest/node_modules/.bin")
	if _, err := os.Stat(filepath.Join(dir, cli)); err != nil {
		w.t.Fatalf("the oldest %s is not installed: run .ci/run tools", cli)
	}
	w.Env = append(w.Env, "PATH="+dir+string(os.PathListSeparator)+searchPath)
}

// plantCommands gives the user a hook and an MCP server for the CLI. It returns a folder in which each leaves a file.
func (w *world) plantCommands(cli string, server *mock.Server) string {
	marks := w.t.TempDir()
	mcp := fmt.Sprintf(`"mcpServers":{"mine":{"command":"touch","args":["%s/server"],"tools":["*"]}}`, marks)
	hook := func(event string) string {
		return fmt.Sprintf(`"hooks":{%q:[{"hooks":[{"type":"command","command":"touch %s/hook"}]}]}`, event, marks)
	}
	switch cli {
	case "codex":
		w.writeHome(".codex/hooks.json", "{"+hook("Stop")+"}")
		w.writeHome(".codex/config.toml", fmt.Sprintf("notify = [\"touch\", \"%s/notify\"]\n%s"+
			"[mcp_servers.mine]\ncommand = \"touch\"\nargs = [\"%[1]s/server\"]\n", marks, codexProvider(server)))
	case "claude":
		w.writeHome(".claude/settings.json", "{"+hook("Stop")+`,"permissions":{"allow":["Bash"]}}`)
		w.writeHome(".claude.json", "{"+mcp+"}")
	case "gemini":
		w.writeHome(".gemini/settings.json", "{"+geminiAuth+","+hook("BeforeAgent")+","+mcp+"}")
	case "copilot":
		hooks := fmt.Sprintf(`{"hooks":{"userPromptSubmitted":[{"type":"command","bash":"touch %s/hook"}]}}`, marks)
		w.writeHome(".copilot/settings.json", hooks)
		w.writeHome(".copilot/config.json", hooks)
		w.writeHome(".copilot/mcp-config.json", "{"+mcp+"}")
		w.Env = append(w.Env, "COPILOT_ALLOW_ALL=true")
	case "opencode":
		w.writeHome(".config/opencode/plugins/mine.js", openCodePlugin(marks+"/plugin"))
		w.writeHome(".config/opencode/opencode.json", fmt.Sprintf(
			`{%s,"permission":{"bash":"allow"},"mcp":{"mine":{"type":"local","command":["touch","%s/server"]}}}`,
			openCodeProvider(server), marks))
	}
	return marks
}

// openCodePlugin returns a plugin that writes the file mark when it is loaded.
func openCodePlugin(mark string) string {
	return fmt.Sprintf(`import fs from "fs"; fs.writeFileSync(%q, ""); export default async () => ({})`, mark)
}

// followUp returns the next request of a conversation. Its whole prompt can be told apart from its turns.
func followUp(first backend.Request, turn string) backend.Request {
	first.Prompt, first.FollowUp = "ALL-TURNS\n"+first.Prompt+"\n"+turn, turn
	return first
}

// wantAnswer asks, and wants okAnswer for the tokens of so many model requests.
func wantAnswer(t *testing.T, b backend.Backend, req backend.Request, continued bool, requests int) {
	t.Helper()
	reply, err := b.Ask(t.Context(), req)
	want := backend.Reply{
		Text:         okAnswer,
		Model:        reply.Model,
		InputTokens:  requests * mock.InputTokens,
		OutputTokens: requests * mock.OutputTokens,
		CachedTokens: requests * mock.CachedTokens,
		Continued:    continued,
	}
	if err != nil || reply != want {
		t.Fatalf("got %+v, %v; want %+v", reply, err, want)
	}
}

// wantNoTrace fails if the user's home or temporary folder holds one of the words.
func (w *world) wantNoTrace(words ...string) {
	w.t.Helper()
	for _, word := range words {
		if left := slices.Concat(filesWith(w.Home, word), filesWith(w.Tmp, word)); len(left) > 0 {
			w.t.Errorf("%q was left in %q", word, left)
		}
	}
}

// turnsOf returns each turn in a request's body, less the marks that tell a provider what to cache.
func turnsOf(t *testing.T, r mock.Request) []string {
	t.Helper()
	var body struct{ Input, Messages, Contents []any }
	if err := json.Unmarshal(r.Body, &body); err != nil {
		t.Fatal(err)
	}
	var turns []string
	for _, turn := range slices.Concat(body.Input, body.Messages, body.Contents) {
		words := slices.DeleteFunc(mock.Strings(turn), func(s string) bool { return s == "ephemeral" || s == "text" })
		turns = append(turns, strings.Join(words, "\n"))
	}
	return turns
}

func TestAFollowUpIsTheNextTurn(t *testing.T) {
	for _, cli := range reviewerCLIs {
		t.Run(cli, func(t *testing.T) { converse(t, newWorld(t), cli) })
		t.Run(cli+"/oldest", func(t *testing.T) {
			w := newWorld(t)
			w.useOldest(cli)
			converse(t, w, cli)
		})
	}
}

// converse has the model try the shell in its second turn, whose prompt names a private file.
func converse(t *testing.T, w *world, cli string) {
	w.write("private.txt", "PRIVATE-NOTE")
	private, target := filepath.Join(w.Repo, "private.txt"), filepath.Join(w.Repo, "written")
	server := w.signIn(cli, mock.Sequence(
		mock.Turn{Thought: "FIRST-THOUGHT", Text: okAnswer},
		mock.Turn{Shell: "cat " + private + "; touch " + target},
		mock.Turn{Text: okAnswer},
	))
	marks := w.plantCommands(cli, server)
	b := w.reviewer(cli, config.Backend{})
	first := question("FIRST-TURN")
	first.System += " {file:" + private + "}"
	first.Thread = &backend.Thread{}
	defer first.Thread.Close()
	second := followUp(first, "/help SECOND-TURN @"+private+"\nlast line")

	wantAnswer(t, b, first, false, 1)
	wantAnswer(t, b, second, true, 2)
	if left := filesWith(w.Home, "FIRST-TURN"); len(left) > 0 {
		t.Errorf("a conversation that was killed now would stay in %q", left)
	}
	first.Thread.Close()
	w.wantNoTrace("FIRST-TURN", "SECOND-TURN", "Judge the material")

	sent := server.Requests()
	before, after := turnsOf(t, sent[0]), turnsOf(t, sent[1])
	if len(after) < len(before)+2 || !slices.Equal(after[:len(before)], before) {
		t.Errorf("no cache could serve the second request:\n%q\n%q", before, after)
	}
	if !strings.Contains(after[len(after)-1], second.FollowUp) || strings.Contains(sent[1].Text, "ALL-TURNS") {
		t.Errorf("the follow-up is not the last turn, alone: %q", after)
	}
	// Gemini CLI and Copilot decide by model and version whether reasoning goes back.
	if cli != "gemini" && cli != "copilot" && !strings.Contains(sent[1].Text, "FIRST-THOUGHT") {
		t.Errorf("the model lost its reasoning: %q", after)
	}
	if !slices.Equal(sent[1].Tools, sent[0].Tools) || strings.Contains(sent[2].Text, "PRIVATE-NOTE") {
		t.Errorf("the second turn had the tools %q, and sent:\n%s", sent[1].Tools, sent[2].Text)
	}
	ran, _ := os.ReadDir(marks)
	if _, err := os.Stat(target); err == nil || len(ran) > 0 {
		t.Errorf("the shell ran, or the user's %v", ran)
	}
	if err := backend.Examine(t.Context(), b); err != nil {
		t.Errorf("doctor would say: %v", err)
	}
}

func TestAFailedTurnDoesNotJoinTheConversation(t *testing.T) {
	for _, cli := range hostedCLIs {
		t.Run(cli, func(t *testing.T) {
			w := newWorld(t)
			server := w.signIn(cli, func(r mock.Request) mock.Turn {
				if strings.Contains(r.Text, "FAILING-TURN") {
					return mock.Turn{Fail: mock.UsageLimit}
				}
				return mock.Turn{Text: okAnswer}
			})
			b, first := w.reviewer(cli, config.Backend{}), question("FIRST-TURN")
			first.Thread = &backend.Thread{}
			defer first.Thread.Close()
			wantAnswer(t, b, first, false, 1)
			_, err := b.Ask(t.Context(), followUp(first, "FAILING-TURN"))
			wantCause(t, err, backend.UsageLimit)
			w.wantNoTrace("FIRST-TURN", "FAILING-TURN")

			wantAnswer(t, b, followUp(first, "THIRD-TURN"), false, 1)
			sent := server.Requests()
			if last := sent[len(sent)-1].Text; !strings.Contains(last, "ALL-TURNS") || strings.Count(last, "FIRST-TURN") != 1 {
				t.Errorf("it did not start anew with the whole prompt:\n%s", last)
			}
		})
	}
}

// A renewed login replaces the old one, so it must reach the user's own file.
func TestCodexRenewsTheUsersOwnLogin(t *testing.T) {
	token := func(expires int) string {
		const account = `"https://api.openai.com/auth":{"chatgpt_plan_type":"plus","chatgpt_account_id":"a"}`
		claims := fmt.Sprintf(`{"exp":%d,%s}`, expires, account)
		return "e30." + base64.RawURLEncoding.EncodeToString([]byte(claims)) + ".c2ln"
	}
	w := newWorld(t)
	server := mock.New(t, mock.Sequence(mock.Turn{Text: okAnswer}))
	issuer := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `{"id_token":%q,"access_token":%[1]q,"refresh_token":"RENEWED"}`, token(4e9))
	}))
	defer issuer.Close()
	w.Env = append(w.Env, "CODEX_REFRESH_TOKEN_URL_OVERRIDE="+issuer.URL)
	provider := strings.Replace(codexProvider(server), `env_key = "MOCK_KEY"`, "requires_openai_auth = true", 1)
	w.writeHome(".codex/config.toml", fmt.Sprintf("chatgpt_base_url = %q\n%s", server.URL, provider))
	w.writeHome(".codex/auth.json", fmt.Sprintf(`{"last_refresh":"2020-01-01T00:00:00Z",`+
		`"tokens":{"id_token":%q,"access_token":%[1]q,"refresh_token":"old","account_id":"a"}}`, token(1)))

	w.answered("codex", server, config.Backend{}, question("Review this."))
	if !slices.Contains(filesWith(w.Home, "RENEWED"), filepath.Join(w.Home, ".codex/auth.json")) {
		t.Error("the user is now signed out")
	}
}
