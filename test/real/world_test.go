//go:build real

package realtest

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"gainsay/internal/proc"
	"gainsay/test/mock"
)

// dummyKey is the API key that every CLI is given.
const dummyKey = "dummy-key-for-the-mock"

// world is a new user's machine: an empty home, a repository with one commit, and no other environment than Env.
type world struct {
	t               *testing.T
	Home, Repo, Tmp string
	// Env holds KEY=value pairs. The last for a key wins.
	Env []string
}

func newWorld(t *testing.T) *world {
	t.Helper()
	top, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	w := &world{t: t, Home: filepath.Join(top, "home"), Repo: filepath.Join(top, "repo"), Tmp: filepath.Join(top, "tmp")}
	w.Env = []string{"PATH=" + searchPath, "HOME=" + w.Home, "TMPDIR=" + w.Tmp, "LANG=C.UTF-8", "GIT_CONFIG_NOSYSTEM=1"}
	if err := os.Mkdir(w.Tmp, 0o700); err != nil {
		t.Fatal(err)
	}
	w.writeHome(".gitconfig", "[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n")
	w.write("README.md", "# Example\n")
	w.git("init", "-q")
	w.git("add", ".")
	w.git("commit", "-qm", "Start")
	return w
}

// write creates a file in the repository, with its folders.
func (w *world) write(name, content string) {
	w.t.Helper()
	w.create(filepath.Join(w.Repo, name), content)
}

// writeHome creates a file in the home folder, with its folders.
func (w *world) writeHome(name, content string) {
	w.t.Helper()
	w.create(filepath.Join(w.Home, name), content)
}

func (w *world) create(path, content string) {
	w.t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		w.t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		w.t.Fatal(err)
	}
}

// outcome is how a program ended.
type outcome struct {
	Stdout, Stderr string
	Code           int
}

func (o outcome) String() string {
	return fmt.Sprintf("exit %d\nstdout: %s\nstderr: %s", o.Code, o.Stdout, o.Stderr)
}

// command describes a program that runs in the repository with this world's environment alone.
func (w *world) command(name string, args ...string) proc.Cmd {
	w.t.Helper()
	return proc.Cmd{Name: tool(w.t, name), Args: args, Dir: w.Repo, Env: w.Env, Unset: inherited()}
}

// run runs a program to its end. Any exit status is fine, but a hang fails the test.
func (w *world) run(name string, args ...string) outcome {
	w.t.Helper()
	ctx, cancel := context.WithTimeout(w.t.Context(), 3*time.Minute)
	defer cancel()
	res, err := proc.Run(ctx, w.command(name, args...))
	out := outcome{string(res.Stdout), string(res.Stderr), proc.ExitCode(err)}
	if out.Code < 0 {
		w.t.Fatalf("%s %q: %v\n%s", name, args, err, out)
	}
	return out
}

// git runs a git command that must succeed, and returns its output.
func (w *world) git(args ...string) string {
	w.t.Helper()
	out := w.run("git", args...)
	if out.Code != 0 {
		w.t.Fatalf("git %q: %s", args, out)
	}
	return out.Stdout
}

// enter gives the test's own process this world's environment and folder. The test cannot be parallel.
func (w *world) enter() {
	for _, name := range inherited() {
		w.t.Setenv(name, "") // so that it is restored
		os.Unsetenv(name)
	}
	for _, pair := range w.Env {
		name, value, _ := strings.Cut(pair, "=")
		w.t.Setenv(name, value)
	}
	w.t.Chdir(w.Repo)
}

func inherited() []string {
	var names []string
	for _, pair := range os.Environ() {
		name, _, _ := strings.Cut(pair, "=")
		names = append(names, name)
	}
	return names
}

// signIn points a CLI at a new mock, as a user with a gateway and an API key would.
func (w *world) signIn(cli string, script mock.Script) *mock.Server {
	w.t.Helper()
	tool(w.t, cli)
	server := mock.New(w.t, script)
	switch cli {
	case "codex":
		w.writeHome(".codex/config.toml", codexProvider(server))
		w.Env = append(w.Env, "MOCK_KEY="+dummyKey)
	case "claude":
		w.Env = append(w.Env, "ANTHROPIC_BASE_URL="+server.URL, "ANTHROPIC_API_KEY="+dummyKey,
			"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1")
	case "gemini":
		w.writeHome(".gemini/settings.json", "{"+geminiAuth+"}")
		w.Env = append(w.Env, "GOOGLE_GEMINI_BASE_URL="+server.URL, "GEMINI_API_KEY="+dummyKey)
	case "copilot":
		w.Env = append(w.Env, "COPILOT_PROVIDER_BASE_URL="+server.URL+"/v1", "COPILOT_PROVIDER_API_KEY="+dummyKey,
			"COPILOT_MODEL=gpt-4.1", "COPILOT_OFFLINE=true")
	case "opencode":
		w.writeHome(".config/opencode/opencode.json", "{"+openCodeProvider(server)+"}")
		w.Env = append(w.Env, "OPENCODE_DISABLE_MODELS_FETCH=1")
	}
	return server
}

// openCodeProvider is the members of opencode.json that signIn writes.
func openCodeProvider(server *mock.Server) string {
	return fmt.Sprintf(`"model":"mock/m","provider":{"mock":{"npm":"@ai-sdk/openai-compatible",`+
		`"options":{"baseURL":"%s/v1","apiKey":%q},"models":{"m":{}}}}`, server.URL, dummyKey)
}

// geminiAuth is the members of Gemini CLI's settings.json that signIn writes.
const geminiAuth = `"security":{"auth":{"selectedType":"gemini-api-key"}},"privacy":{"usageStatisticsEnabled":false}`

// codexProvider is the config.toml that signIn writes. Top-level keys go before it, and tables after.
func codexProvider(server *mock.Server) string {
	return fmt.Sprintf("model_provider = \"mock\"\n[analytics]\nenabled = false\n[model_providers.mock]\nname = \"mock\"\n"+
		"base_url = \"%s/v1\"\nwire_api = \"responses\"\nenv_key = \"MOCK_KEY\"\n", server.URL)
}
