package backend

import (
	"errors"
	"strings"
	"testing"

	"gainsay/internal/config"
	"gainsay/internal/fault"
)

func names(backends []Backend) string {
	var all []string
	for _, b := range backends {
		all = append(all, b.Name())
	}
	return strings.Join(all, " ")
}

var configured = map[string]config.Backend{
	"mine": {Command: []string{"judge"}},
	"Lab":  {URL: "https://lab.example"},
	"idle": {Model: "m"},
}

func TestChain(t *testing.T) {
	for _, c := range []struct {
		backend, builder string
		fallbacks        []string
		want             string
	}{
		{"auto", "", nil, "codex claude gemini ollama"},
		{"auto", "anthropic", nil, "codex gemini ollama claude"},
		{"auto", "openai", []string{"codex", "mine"}, "claude gemini ollama codex mine"},
		{"Codex", "", nil, "codex claude"},
		{"agy", "anthropic", nil, "antigravity codex claude"},
		{"gemini", "", []string{}, "gemini"},
		{"claude", "", []string{"rules", "Lab"}, "claude Lab"},
		{"ollama", "", nil, "ollama"},
		{"mine", "", nil, "mine"},
		{"opencode", "", nil, "opencode"},
		{"Lab", "", nil, "Lab"},
		{"ollama", "", []string{"claude"}, "ollama claude"},
	} {
		cfg := config.Config{Backend: c.backend, Fallbacks: c.fallbacks, Backends: configured}
		if chain, err := NewSet(&cfg, "", c.builder).Chain(); err != nil || names(chain) != c.want {
			t.Errorf("%+v gave %q, %v", c, names(chain), err)
		}
	}
}

func TestUnknownNames(t *testing.T) {
	for _, cfg := range []config.Config{{Backend: "idle"}, {Backend: "codex", Fallbacks: []string{"idle"}}} {
		cfg.Backends = configured
		_, err := NewSet(&cfg, "", "").Chain()
		if _, ok := errors.AsType[fault.Usage](err); !ok {
			t.Fatalf("got %v", err)
		}
		wantWords(t, err.Error(), `"idle"`, "codex, claude, gemini, antigravity, ollama, copilot, opencode, Lab, mine or rules")
	}
}

func TestAutoNeverFallsBackFromALocalModelUnasked(t *testing.T) {
	m := newMachine(t)
	m.install(Claude)
	t.Setenv("ANTHROPIC_API_KEY", "x")
	t.Setenv("OLLAMA_HOST", fakeOllama(t, nil))
	for _, c := range []struct {
		builder   string
		fallbacks []string
		want      string
	}{{"anthropic", nil, "ollama"}, {"anthropic", []string{"claude"}, "ollama claude"}, {"", nil, "claude gemini ollama"}} {
		chain, err := NewSet(&config.Config{Backend: "auto", Fallbacks: c.fallbacks}, m.root, c.builder).Choose(t.Context())
		if err != nil || names(chain) != c.want {
			t.Errorf("%+v gave %q, %v", c, names(chain), err)
		}
	}
}

func TestABuiltInNameWithACommandIsPrivate(t *testing.T) {
	cfg := config.Config{Backend: "codex", Backends: map[string]config.Backend{"codex": {Command: []string{"judge"}}}}
	if chain, err := NewSet(&cfg, "", "").Chain(); err != nil || names(chain) != "codex" || chain[0].Vendor() != "" {
		t.Errorf("got %q, %v", names(chain), err)
	}
}

func TestVerifier(t *testing.T) {
	m := newMachine(t)
	for _, cli := range []string{Codex, Claude, "judge", "agy"} {
		m.install(cli)
	}
	t.Setenv("CODEX_API_KEY", "x")
	t.Setenv("ANTHROPIC_API_KEY", "x")
	t.Setenv("OLLAMA_HOST", "ftp://unusable")
	for _, c := range []struct {
		verifier, builder, reviewers string
		fallbacks                    []string
		want                         string
	}{
		{"auto", "anthropic", "codex", nil, "claude"},
		{"auto", "anthropic", "claude", nil, "codex"},
		{"auto", "google", "codex", nil, "claude"},
		{"auto", "", "codex claude", nil, ""},
		{"auto", "anthropic", "mine", nil, ""},
		{"auto", "anthropic", "codex mine", nil, ""},
		{"auto", "anthropic", "mine", []string{"gemini", "codex"}, "codex"},
		{"none", "anthropic", "codex", nil, ""},
		{"agy", "", "mine", nil, "antigravity"},
		{"codex", "anthropic", "codex", nil, ""},
		{"gemini", "anthropic", "codex", nil, ""},
	} {
		cfg := config.Config{Backend: "auto", Verifier: c.verifier, Fallbacks: c.fallbacks, Backends: configured}
		set := NewSet(&cfg, m.root, c.builder)
		reviewers, err := set.list(strings.Fields(c.reviewers))
		got := ""
		if b, ok := set.Verifier(t.Context(), reviewers); ok {
			got = b.Name()
		}
		if err != nil || got != c.want {
			t.Errorf("%+v gave %q, %v", c, got, err)
		}
	}
}

func TestNoneReadySuggestsAgyOnlyWhenItIsAllThereIs(t *testing.T) {
	m := newMachine(t)
	set := NewSet(&m.cfg, m.root, "")
	missing := []error{&Error{Backend: Codex, Cause: NotInstalled}, &Error{Backend: Claude, Cause: NotInstalled}}
	suggests := func(errs ...error) bool { return strings.Contains(set.NoneReady(errs).Error(), "--with agy") }
	if suggests(missing...) {
		t.Error("agy is not installed")
	}
	m.install("agy")
	if !suggests(missing...) || suggests(missing[0], &Error{Backend: Claude, Cause: SignedOut}) {
		t.Error("agy is suggested in the wrong case")
	}
	err := set.NoneReady(append(missing, &Error{Backend: Gemini, Cause: SignedOut, Cure: "set a key"}))
	wantWords(t, err.Error(), "gemini: signed out; set a key.", "Not installed: codex, claude;", "gainsay doctor", "--with rules")
}
