package backend

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"strings"
	"sync/atomic"

	"gainsay/internal/config"
	"gainsay/internal/proc"
)

const (
	geminiLogin = "set GEMINI_API_KEY, or run `gemini` and sign in (personal Google accounts have moved to agy)"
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
	cli
	set         config.Backend
	home, model string
	// dotenv is the user's own .env file, which the CLI would read outside any project.
	dotenv string
	// unchosen is set if the user named no model, and lacksPro once their key has been refused pro.
	unchosen bool
	lacksPro atomic.Bool
}

func (g *gemini) prepare(context.Context) (Info, error) {
	g.cli = cli{name: Gemini, pkg: "@google/gemini-cli", oldest: "0.40.0"}
	if err := g.find(); err != nil {
		return Info{}, err
	}
	base := cmp.Or(os.Getenv("GEMINI_CLI_HOME"), inHome(""))
	g.home = userFile(base, ".gemini")
	var user struct {
		Model    struct{ Name string }
		Security struct{ Auth struct{ SelectedType string } }
	}
	readJSON(userFile(g.home, "settings.json"), &user)
	g.dotenv = readText(userFile(g.home, ".env"), userFile(base, ".env"))
	signedIn := user.Security.Auth.SelectedType != ""
	for _, name := range geminiLogins {
		signedIn = signedIn || lookUp(name, g.dotenv) != ""
	}
	if !signedIn {
		return Info{}, &Error{Cause: SignedOut, Cure: geminiLogin}
	}
	// Left to choose, the CLI first sends the whole prompt to a routing model.
	g.model = cmp.Or(g.set.Model, lookUp("GEMINI_MODEL", g.dotenv), user.Model.Name)
	g.unchosen = g.model == "" || strings.HasPrefix(g.model, "auto")
	if g.unchosen {
		g.model = "pro"
	}
	return Info{Model: g.model, MaxPromptBytes: promptBytes(1<<20, hostedReserve), Parallel: hostedParallel}, nil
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

// command gives the CLI a home with only the user's settings and login in it. It always saves a transcript there,
// and after a failure it writes the prompt to its temporary folder.
func (g *gemini) command(req Request, model string) (proc.Cmd, error) {
	files := copies(g.home, homeFolder+"/.gemini",
		"settings.json", "oauth_creds.json", "gemini-credentials.json", "google_accounts.json", "installation_id")
	dir, err := req.Thread.folder(append(files,
		scratchFile{"system.md", withSchema(req)},
		scratchFile{"deny.toml", geminiPolicy},
		scratchFile{".gemini/.env", g.dotenv}, // ends the CLI's search of parent folders
		scratchFile{workFolder + "/.gemini/settings.json", geminiSettings},
		scratchFile{workFolder + "/.gemini/commands/material.toml", geminiCommand},
	)...)
	cmd := g.program.with("-o", "stream-json", "--model="+model, "-e", "none",
		"--allowed-mcp-server-names", "none", "--policy", dir.path("deny.toml"))
	if req.Thread.open {
		cmd.Args = append(cmd.Args, "--resume="+req.Thread.id)
	}
	cmd.Env = append(dir.tempEnv(), "GEMINI_CLI_TRUST_WORKSPACE=true", "GEMINI_CLI_NO_RELAUNCH=true", "GEMINI_SANDBOX=false",
		"NO_BROWSER=true", "GEMINI_CLI_HOME="+dir.path(homeFolder), "GEMINI_SYSTEM_MD="+dir.path("system.md"))
	return cmd, err
}

// examine starts the CLI with no prompt. It checks its settings and login before it complains of that.
func (g *gemini) examine(ctx context.Context) error {
	req := Request{Thread: &Thread{}}
	defer req.Thread.Close()
	cmd, err := g.command(req, g.model)
	if err == nil {
		_, err = req.Thread.dir.run(ctx, cmd)
	}
	if err == nil || proc.ExitCode(err) == geminiNoPrompt {
		return nil
	}
	return geminiFailure("", err)
}

// ask falls back to flash where the user named no model and their key, like any free one, may not use pro.
func (g *gemini) ask(ctx context.Context, req Request) (Reply, error) {
	if g.lacksPro.Load() {
		return g.run(ctx, req, "flash")
	}
	reply, err := g.run(ctx, req, g.model)
	e, ok := errors.AsType[*Error](err)
	if !ok || !strings.Contains(e.Detail, "limit: 0,") {
		return reply, err
	}
	if g.unchosen && !req.Thread.open {
		g.lacksPro.Store(true)
		return g.run(ctx, req, "flash")
	}
	return Reply{}, &Error{
		Cause:  Misconfigured,
		Detail: "this key has no quota at all for " + g.model,
		Cure:   `set backends.gemini.model to "flash", or turn on billing for the key`,
	}
}

func (g *gemini) run(ctx context.Context, req Request, model string) (Reply, error) {
	cmd, err := g.command(req, model)
	if err != nil {
		return Reply{}, err
	}
	var answer strings.Builder
	var result geminiEvent
	var problem string
	req.Progress("thinking")
	err = spool(ctx, req.Thread.dir, cmd, "/material\n"+req.Prompt, func(e geminiEvent) {
		switch {
		case e.Type == "init":
			req.Thread.id = e.Session
		case e.Type == "message" && e.Role == "assistant":
			answer.WriteString(e.Content)
		case e.Type == "tool_use":
			answer.Reset()
		case e.Type == "error" && e.Severity == "error":
			problem = e.Message
		case e.Type == "result":
			result = e
		}
	})
	switch {
	case !exited(err):
		return Reply{}, err
	case err != nil:
		return Reply{}, geminiFailure(cmp.Or(result.Error.Message, problem), err)
	case result.Status != "success":
		return Reply{}, &Error{Cause: BadAnswer, Detail: cmp.Or(result.Error.Message, problem, "it ended without an answer")}
	}
	req.Thread.open = req.Thread.id != ""
	stats := result.Stats
	reply := Reply{Text: answer.String(), InputTokens: stats.Input, OutputTokens: stats.Output, CachedTokens: stats.Cached}
	most := 0
	for model, used := range stats.Models {
		if used.Output > most {
			reply.Model, most = model, used.Output
		}
	}
	return reply, nil
}

// spool is stream by way of a file. The CLI prints the prompt back, and may exit before a pipe has taken what follows.
func spool(ctx context.Context, dir scratch, cmd proc.Cmd, prompt string, each func(geminiEvent)) error {
	file, err := os.Create(dir.path("events.jsonl"))
	if err != nil {
		return err
	}
	defer file.Close()
	cmd.Stdin, cmd.Stdout = strings.NewReader(prompt), file
	cmd.MaxOutput = -1 // a limit would put a pipe in between
	_, err = dir.run(ctx, cmd)
	out := &events[geminiEvent]{each: each}
	_, _ = io.Copy(out, io.NewSectionReader(file, 0, maxOutput)) // a failure loses the result, which is noticed
	out.flush()
	return err
}

// geminiFailure reads the exit status, which for a refused request is the HTTP status modulo 256.
func geminiFailure(message string, exit error) error {
	status := 0
	switch code := proc.ExitCode(exit); {
	case code == geminiNoLogin:
		status = 401
	case code+256 >= 400:
		status = code + 256
	}
	return cliFailure(status, message, exit, geminiLogin)
}
