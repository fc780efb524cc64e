package backend

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strings"

	"gainsay/internal/config"
	"gainsay/internal/proc"
)

const (
	geminiLogin = "set GEMINI_API_KEY, or run `gemini` and sign in (personal Google accounts have moved to agy)"
	// geminiSettings outranks the user's own settings in the work folder.
	geminiSettings = `{"hooksConfig":{"enabled":false},"general":{"maxAttempts":2},"skills":{"enabled":false},` +
		`"experimental":{"enableAgents":false},"ide":{"enabled":false},"context":{"includeDirectoryTree":false}}`
	// geminiPolicy takes every tool away. Plan mode is not enough: the model can leave it unasked.
	geminiPolicy = "[[rule]]\ntoolName = \"*\"\ndecision = \"deny\"\npriority = 999\n"
	// geminiCommand makes /material a custom command. Gemini CLI passes what follows one
	// on untouched, where in a plain prompt it would expand each @path.
	geminiCommand = "prompt = \"The material follows.\\n\"\n"
)

// geminiLogins are the variables that each stand for one way to sign in.
var geminiLogins = []string{
	"GEMINI_API_KEY", "GOOGLE_GENAI_USE_VERTEXAI", "GOOGLE_GENAI_USE_GCA", "GEMINI_CLI_USE_COMPUTE_ADC", "CLOUD_SHELL",
}

// gemini drives Gemini CLI.
type gemini struct {
	set         config.Backend
	program     program
	home, model string
	// dotenv is the user's own .env file, which the CLI would read outside any project.
	dotenv string
}

func (g *gemini) prepare(context.Context) (Info, error) {
	var err error
	if g.program, err = findCLI(Gemini, "@google/gemini-cli"); err != nil {
		return Info{}, err
	}
	base := cmp.Or(os.Getenv("GEMINI_CLI_HOME"), inHome(""))
	g.home = userFile(base, ".gemini")
	var user struct {
		Model    struct{ Name string }
		Security struct{ Auth struct{ SelectedType string } }
	}
	readJSON(userFile(g.home, "settings.json"), &user)
	for _, path := range []string{userFile(g.home, ".env"), userFile(base, ".env")} {
		if data, err := os.ReadFile(path); err == nil {
			g.dotenv = string(data)
			break
		}
	}
	signedIn := user.Security.Auth.SelectedType != ""
	for _, name := range geminiLogins {
		signedIn = signedIn || anyEnv(name) || strings.Contains(g.dotenv, name)
	}
	if !signedIn {
		return Info{}, &Error{Cause: SignedOut, Cure: geminiLogin}
	}
	// Left to choose, the CLI first sends the whole prompt to a routing model.
	g.model = cmp.Or(g.set.Model, os.Getenv("GEMINI_MODEL"), user.Model.Name)
	if g.model == "" || strings.HasPrefix(g.model, "auto") {
		g.model = "pro"
	}
	return Info{Model: g.model, MaxPromptBytes: promptBytes(1<<20, hostedReserve), Parallel: hostedParallel}, nil
}

type geminiEvent struct {
	Type, Role, Content, Status, Severity, Message string
	Error                                          struct{ Type, Message string }
	Stats                                          struct {
		tokenUsage
		Models map[string]tokenUsage
	}
}

func (g *gemini) ask(ctx context.Context, req Request) (Reply, error) {
	dir, err := newScratch(
		scratchFile{"system.md", withSchema(req)},
		scratchFile{"deny.toml", geminiPolicy},
		scratchFile{".gemini/.env", g.dotenv}, // ends the CLI's search of parent folders
		scratchFile{workFolder + "/.gemini/settings.json", geminiSettings},
		scratchFile{workFolder + "/.gemini/commands/material.toml", geminiCommand},
	)
	if err != nil {
		return Reply{}, err
	}
	defer dir.remove()
	defer g.forget(dir)
	cmd := g.program.with("-o", "stream-json", "--model="+g.model, "-e", "none",
		"--allowed-mcp-server-names", "none", "--policy", dir.path("deny.toml"))
	cmd.Env = []string{
		"GEMINI_CLI_TRUST_WORKSPACE=true", "GEMINI_CLI_NO_RELAUNCH=true", "GEMINI_SANDBOX=false",
		"GEMINI_SYSTEM_MD=" + dir.path("system.md"),
	}

	var answer strings.Builder
	var result geminiEvent
	var problem string
	_, err = stream(ctx, dir, cmd, "/material\n"+req.Prompt, func(e geminiEvent) {
		switch {
		case e.Type == "init":
			req.Progress("thinking")
		case e.Type == "message" && e.Role == "assistant":
			if answer.Len() == 0 {
				req.Progress("answering")
			}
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
	reply := Reply{Text: answer.String(), InputTokens: result.Stats.Input, OutputTokens: result.Stats.Output}
	most := 0
	for model, used := range result.Stats.Models {
		if used.Output > most {
			reply.Model, most = model, used.Output
		}
	}
	return reply, nil
}

// geminiFailure reads the exit status, which is 41 for no login, and otherwise the HTTP status modulo 256.
func geminiFailure(message string, exit error) error {
	status := 0
	switch code := proc.ExitCode(exit); {
	case code == 41:
		status = 401
	case code+256 >= 400:
		status = code + 256
	}
	return cliFailure(status, message, exit, geminiLogin)
}

// forget removes the transcript, with the code in it, that the CLI keeps for the work folder.
func (g *gemini) forget(dir scratch) {
	for _, kind := range []string{"tmp", "history"} {
		parent := userFile(g.home, kind)
		entries, _ := os.ReadDir(parent)
		for _, entry := range entries {
			if !strings.HasPrefix(entry.Name(), workFolder) {
				continue
			}
			owner, _ := os.ReadFile(filepath.Join(parent, entry.Name(), ".project_root"))
			if strings.EqualFold(strings.TrimSpace(string(owner)), dir.path(workFolder)) {
				_ = os.RemoveAll(filepath.Join(parent, entry.Name()))
			}
		}
	}
}
