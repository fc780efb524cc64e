package backend

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync/atomic"

	"gainsay/internal/proc"
)

var geminiCLI = cli{
	name:   Gemini,
	pkg:    "@google/gemini-cli",
	oldest: "0.40.0",
	login:  "set GEMINI_API_KEY, or run `gemini` and sign in (personal Google accounts have moved to agy)",
}

const (
	// geminiSettings outranks the user's own settings in the work folder.
	geminiSettings = `{"hooksConfig":{"enabled":false},"general":{"maxAttempts":2},"skills":{"enabled":false},` +
		`"experimental":{"enableAgents":false},"ide":{"enabled":false},"context":{"includeDirectoryTree":false},` +
		`"tools":{"useRipgrep":false}}`
	// geminiPolicy takes every tool away. Plan mode is not enough: the model can leave it unasked.
	geminiPolicy = "[[rule]]\ntoolName = \"*\"\ndecision = \"deny\"\npriority = 999\n"
	// geminiCommand makes /material a custom command. Gemini CLI passes what follows one
	// on untouched, where in a plain prompt it would expand each @path.
	geminiCommand = "prompt = \"The material follows.\\n\"\n"
)

// The CLI's own exit statuses.
const (
	geminiNoLogin  = 41
	geminiNoPrompt = 42
)

// geminiLogins are the variables that each stand for one way to sign in.
var geminiLogins = []string{
	"GEMINI_API_KEY", "GOOGLE_GENAI_USE_VERTEXAI", "GOOGLE_GENAI_USE_GCA", "GEMINI_CLI_USE_COMPUTE_ADC", "CLOUD_SHELL",
}

// gemini drives Gemini CLI.
type gemini struct {
	*cli
	home, model string
	// dotenv is the user's own .env file, which the CLI would read outside any project.
	dotenv string
	// unchosen is set if the user named no model, and lacksPro once their key has been refused pro.
	unchosen bool
	lacksPro atomic.Bool
}

func (g *gemini) prepare(context.Context) (Info, error) {
	base := cmp.Or(os.Getenv("GEMINI_CLI_HOME"), inHome(""))
	g.home = userFile(base, ".gemini")
	var user struct {
		Model    struct{ Name string }
		Security struct{ Auth struct{ SelectedType string } }
	}
	readJSON(userFile(g.home, "settings.json"), &user)
	g.dotenv = readText(userFile(g.home, ".env"), userFile(base, ".env"))
	isSet := func(name string) bool { return lookUp(name, g.dotenv) != "" }
	if user.Security.Auth.SelectedType == "" && !slices.ContainsFunc(geminiLogins, isSet) {
		return Info{}, &Error{Cause: SignedOut}
	}
	// Left to choose, the CLI first sends the whole prompt to a routing model.
	g.model = cmp.Or(g.set.Model, lookUp("GEMINI_MODEL", g.dotenv), user.Model.Name)
	g.unchosen = g.model == "" || strings.HasPrefix(g.model, "auto")
	if g.unchosen {
		g.model = "pro"
	}
	return Info{Model: g.model, MaxPromptBytes: promptBytes(1<<20, hostedReserve)}, nil
}

type geminiEvent struct {
	Type, Role, Content, Status, Severity, Message string
	Session                                        string `json:"session_id"`
	Error                                          struct{ Type, Message string }
	Stats                                          struct {
		tokenUsage
		Cached int
		Models map[string]tokenUsage
	}
}

// isolated gives the CLI a home with only the user's settings and login in it. It always saves a transcript there,
// and after a failure it writes the prompt to its temporary folder.
func (g *gemini) isolated(dir *scratch, model, system string) proc.Cmd {
	dir.copy(g.home, homeFolder+"/.gemini",
		"settings.json", "oauth_creds.json", "gemini-credentials.json", "google_accounts.json", "installation_id")
	dir.put(".gemini/.env", g.dotenv) // ends the CLI's search of parent folders
	dir.put(workFolder+"/.gemini/settings.json", geminiSettings)
	dir.put(workFolder+"/.gemini/commands/material.toml", geminiCommand)
	cmd := g.command("-o", "stream-json", "--model="+model, "-e", "none",
		"--allowed-mcp-server-names", "none", "--policy", dir.put("deny.toml", geminiPolicy))
	cmd.Env = append(dir.tempEnv(), "GEMINI_CLI_TRUST_WORKSPACE=true", "GEMINI_CLI_NO_RELAUNCH=true", "GEMINI_SANDBOX=false",
		"NO_BROWSER=true", "GEMINI_CLI_HOME="+dir.path(homeFolder), "GEMINI_SYSTEM_MD="+dir.put("system.md", system))
	return cmd
}

// examine starts the CLI with no prompt. It checks its settings and login before it complains of that.
func (g *gemini) examine(ctx context.Context) error {
	_, err := probeWith(ctx, func(dir *scratch) proc.Cmd { return g.isolated(dir, g.model, instructions(Request{})) })
	if err == nil || proc.ExitCode(err) == geminiNoPrompt {
		return nil
	}
	return (&turn{exit: err, status: geminiStatus(err)}).failure()
}

// ask falls back to flash where the user named no model and their key, like any free one, may not use pro.
func (g *gemini) ask(ctx context.Context, req Request) (Reply, error) {
	if !g.lacksPro.Load() {
		reply, err := g.run(ctx, req, g.model)
		if !strings.Contains(failureIn(err).Detail, "limit: 0,") {
			return reply, err
		}
		if !g.unchosen || req.Thread.open() {
			return Reply{}, &Error{
				Cause:  Misconfigured,
				Detail: "this key has no quota at all for " + g.model,
				Cure:   `set backends.gemini.model to "flash", or turn on billing for the key`,
			}
		}
		g.lacksPro.Store(true)
	}
	return g.run(ctx, req, "flash")
}

// run takes the events by way of a file. The CLI prints the prompt back, and may exit before a pipe has taken what follows.
func (g *gemini) run(ctx context.Context, req Request, model string) (Reply, error) {
	dir := req.Thread.dir
	file, err := os.Create(dir.path("events.jsonl"))
	if err != nil {
		return Reply{}, err
	}
	defer file.Close()
	cmd := g.isolated(dir, model, withSchema(req))
	addFlag(&cmd, "--resume", req.Thread.id)
	cmd.Stdin, cmd.Stdout = strings.NewReader("/material\n"+req.Prompt), file
	cmd.MaxOutput = -1 // a limit would put a pipe in between
	req.Progress("thinking")
	_, err = dir.run(ctx, cmd)
	output, _ := io.ReadAll(io.NewSectionReader(file, 0, maxOutput)) // a failure loses the result, which is noticed
	t := readGemini(output)
	t.exit, t.status = err, geminiStatus(err)
	if err == nil && !t.ended {
		return Reply{}, &Error{Cause: BadAnswer, Detail: cmp.Or(t.problem, lastWords(nil))}
	}
	return t.conclude(req)
}

func readGemini(output []byte) *turn {
	t := &turn{}
	var answer strings.Builder
	for line := range bytes.Lines(output) {
		var e geminiEvent
		decode(line, &e)
		switch {
		case e.Type == "init":
			t.session = e.Session
		case e.Type == "message" && e.Role == "assistant":
			answer.WriteString(e.Content)
		case e.Type == "tool_use":
			answer.Reset()
		case e.Type == "error" && e.Severity == "error":
			t.problem = e.Message
		case e.Type == "result":
			t.ended, t.problem = e.Status == "success", cmp.Or(e.Error.Message, t.problem)
			t.InputTokens, t.OutputTokens, t.CachedTokens = e.Stats.Input, e.Stats.Output, e.Stats.Cached
			most := 0
			for model, used := range e.Stats.Models {
				if used.Output > most {
					t.Model, most = model, used.Output
				}
			}
		}
	}
	t.Text = answer.String()
	return t
}

// geminiStatus returns the HTTP status of a refused request, which the CLI exits with, modulo 256.
func geminiStatus(exit error) int {
	switch code := proc.ExitCode(exit); {
	case code == geminiNoLogin:
		return http.StatusUnauthorized
	case code+256 >= 400:
		return code + 256
	}
	return 0
}
