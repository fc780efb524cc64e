package backend

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"gainsay/internal/config"
)

const scriptEnv = "BACKEND_TEST_SCRIPT"

// act is what a fake CLI does in one run.
type act struct {
	Stdout, Stderr string
	Exit           int
	Hang, Endless  bool
}

// call is what a fake CLI saw in one run.
type call struct {
	Args, Env, Files   []string
	Dir, Stdin, Schema string
	CodexConfig        string
}

func TestMain(m *testing.M) {
	if script := os.Getenv(scriptEnv); script != "" {
		os.Exit(play(script))
	}
	os.Exit(m.Run())
}

func loadJSON[T any](path string) (value T) {
	readJSON(path, &value)
	return value
}

func saveJSON(path string, value any) {
	data, _ := json.Marshal(value)
	if err := os.WriteFile(path, data, 0o600); err != nil {
		panic(err)
	}
}

// play is the test binary acting as a CLI.
func play(script string) int {
	seen := call{Args: os.Args[1:], Env: os.Environ()}
	stdin, _ := io.ReadAll(os.Stdin)
	config, _ := os.ReadFile(userFile(os.Getenv("CODEX_HOME"), "config.toml"))
	seen.CodexConfig = string(config)
	schema, _ := os.ReadFile(os.Getenv("GAINSAY_SCHEMA"))
	seen.Stdin, seen.Schema = string(stdin), string(schema)
	seen.Dir, _ = os.Getwd()
	seen.Files, _ = filepath.Glob("*")
	calls, acts := loadJSON[[]call](script+".log"), loadJSON[[]act](script)
	saveJSON(script+".log", append(calls, seen))

	a := acts[min(len(calls), len(acts)-1)]
	fmt.Print(a.Stdout)
	fmt.Fprint(os.Stderr, a.Stderr)
	for a.Endless {
		fmt.Print(strings.Repeat("y", 1<<16))
	}
	if a.Hang {
		time.Sleep(time.Hour)
	}
	return a.Exit
}

// machine is an empty home and an empty PATH, on which fakes can be installed.
type machine struct {
	t                       testing.TB
	home, bin, root, script string
	cfg                     config.Config
}

func newMachine(t testing.TB) *machine {
	m := &machine{t: t, home: t.TempDir(), bin: t.TempDir(), root: t.TempDir(), cfg: config.Default()}
	m.script, m.cfg.Backends = filepath.Join(t.TempDir(), "script"), map[string]config.Backend{}
	vendors := []string{
		"CODEX", "OPENAI", "CLAUDE", "ANTHROPIC", "GEMINI", "GOOGLE", "CLOUD", "OLLAMA", "OPENCODE",
		"XDG", "NPM", "LOCALAPPDATA", "SANDBOX",
	}
	for _, pair := range os.Environ() {
		name, _, _ := strings.Cut(pair, "=")
		if slices.ContainsFunc(vendors, func(prefix string) bool { return strings.HasPrefix(strings.ToUpper(name), prefix) }) {
			t.Setenv(name, "")
		}
	}
	for name, value := range map[string]string{
		"HOME": m.home, "USERPROFILE": m.home, "PATH": m.bin, scriptEnv: m.script, "GORACE": "atexit_sleep_ms=0",
	} {
		t.Setenv(name, value)
	}
	return m
}

// install puts a fake on PATH. Every fake plays the acts in order, and then repeats the last.
func (m *machine) install(name string, acts ...act) { m.installAt(filepath.Join(m.bin, name), acts...) }

func (m *machine) installAt(path string, acts ...act) {
	if runtime.GOOS == "windows" {
		path += ".exe"
	}
	self, err := os.Executable()
	if err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o700), os.Symlink(self, path)); err != nil {
		m.t.Fatal(err)
	}
	saveJSON(m.script, acts)
}

func (m *machine) write(dir, name, content string) {
	path := filepath.Join(dir, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600)); err != nil {
		m.t.Fatal(err)
	}
}

func (m *machine) calls() []call { return loadJSON[[]call](m.script + ".log") }

func (m *machine) get(name string) Backend {
	m.t.Helper()
	b, err := NewSet(&m.cfg, m.root, "").Get(name)
	if err != nil {
		m.t.Fatal(err)
	}
	return b
}

var question = Request{Task: "review", System: "Judge it.", Prompt: "the code\nlast line\n", Schema: []byte(`{"type":"object"}`)}

// hurried returns a ready server's backend whose back-off is short.
func (m *machine) hurried(name string) Backend {
	b := m.get(name)
	if _, err := b.Ready(m.t.Context()); err == nil {
		switch d := b.(*reviewer).driver.(type) {
		case *openAI:
			d.pacer.backOff = time.Millisecond
		case *ollama:
			d.pacer.backOff = time.Millisecond
		}
	}
	return b
}

func (m *machine) ask(name string) (Reply, error) {
	return m.hurried(name).Ask(m.t.Context(), question)
}

// wantCause checks the cause, that there is a cure, and that the error has each of the words.
func wantCause(t *testing.T, err error, cause Cause, words ...string) {
	t.Helper()
	if e, ok := errors.AsType[*Error](err); !ok || e.Cause != cause || e.Cure == "" || e.Backend == "" {
		t.Fatalf("got %v, want %q with a cure", err, cause)
	}
	wantWords(t, err.Error(), words...)
}

func wantWords(t *testing.T, got string, words ...string) {
	t.Helper()
	for _, word := range words {
		if !strings.Contains(got, word) {
			t.Errorf("no %q in %q", word, got)
		}
	}
}

func wantReply(t *testing.T, got Reply, err error, want Reply) {
	t.Helper()
	if err != nil || got != want {
		t.Fatalf("got %+v, %v; want %+v", got, err, want)
	}
}
