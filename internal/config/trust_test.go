package config

import (
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
)

func mustTrust(t *testing.T, root string) []Trusted {
	t.Helper()
	trusted, err := Trust(root)
	if err != nil {
		t.Error(err)
	}
	return trusted
}

func TestTrustBelongsToOneRepositoryAndContent(t *testing.T) {
	root := setUp(t, files{ownFile: everything})
	ignored := func(root string) {
		t.Helper()
		got, want := mustLoad(t, root), Default()
		want.Exclude, want.Backends = []string{"a/**"}, got.Backends
		want.UntrustedChecks = []string{"make test"}
		if !reflect.DeepEqual(got.Config, want) || len(got.Backends) > 0 || !slices.Equal(got.Untrusted, []string{ownFile}) ||
			len(got.Warnings) != 1 || !strings.Contains(got.Warnings[0], "gainsay trust") {
			t.Errorf("untrusted file gave %+v, %q", got.Config, got.Warnings)
		}
	}
	ignored(root)

	want := []Trusted{{ownFile, []string{
		"choose mine as the reviewer", "fall back to codex, rules", "choose web as the verifier",
		`set exclude to ["a/**"], even before the file is committed`, `run the check "make test"`,
		"let the builder accept exceptions", `run ["./review","-q"] as the reviewer mine`,
		"set backends.mine.timeout to 5m0s, even before the file is committed",
		"send code to https://example.com/v1 as the reviewer web", "send the value of $WEB_KEY to the reviewer web",
	}}}
	if got := mustTrust(t, root); !reflect.DeepEqual(got, want) {
		t.Errorf("Trust = %q", got)
	}
	got := mustLoad(t, root)
	applied := got.Backend == "mine" && len(got.Checks) == 1 && got.Waivers == WaiversBuilder
	if !applied || got.Backends["web"].APIKeyEnv != "WEB_KEY" || len(got.Warnings)+len(got.UntrustedChecks) > 0 {
		t.Errorf("trusted file gave %+v, %q", got.Config, got.Warnings)
	}

	clone := t.TempDir()
	write(t, filepath.Join(clone, ownFile), everything)
	ignored(clone)
	write(t, filepath.Join(root, ownFile), everything+" ")
	ignored(root)
}

func TestWhatNeedsTrust(t *testing.T) {
	const local, server = `{"backend": "ollama"}`, `{"backend": "s", "backends": {"s": {"url": "http://localhost:1"}}}`
	for _, c := range []struct {
		user, name, content, key string
		needed                   bool
	}{
		{"", ownFile, `{"backend": "claude"}`, "backend", false},
		{"", ownFile, `{"backend": "Rules"}`, "backend", true},
		{"", duetFile, `{"checks": "make"}`, "checks", true},
		{"", ownFile, `{"checks": [], "waivers": "person", "backends": {"codex": {"url": "", "command": []}}}`, "checks", false},
		{`{"checks": ["make"]}`, ownFile, `{"checks": []}`, "checks", true},
		{"", ownFile, `{"backends": {"ollama": {"url": "https://example.com"}}}`, "backends.ollama.url", true},
		{"", ownFile, `{"backends": {"copilot": {"model": "other"}}}`, "backends.copilot.model", true},
		{local, ownFile, `{"backend": "codex"}`, "backend", true},
		{local, ownFile, `{"backend": "auto"}`, "backend", true},
		{local, ownFile, local, "backend", false},
		{local, duetFile, `{}`, "backend", false},
		{local, duetFile, `{"fallbacks": ["codex"]}`, "fallbacks", true},
		{local, ownFile, `{"verifier": "claude"}`, "verifier", true},
		{local, ownFile, `{"verifier": "none"}`, "verifier", false},
		{local, ownFile, `{"backends": {"ollama": {"model": "small"}}}`, "backends.ollama.model", false},
		{local, ownFile, `{"backends": {"ollama": {"model": "big:cloud"}}}`, "backends.ollama.model", true},
		{server, ownFile, `{"backend": "codex"}`, "backend", true},
		{server, ownFile, `{"backends": {"s": {"model": "other/model"}}}`, "backends.s.model", true},
		{server, ownFile, `{"backends": {"s": {"command": ["x"]}}}`, "backends.s.url", true},
		{`{"backend": "rules"}`, ownFile, `{"backend": "codex"}`, "backend", true},
		{`{"backend": "codex", "verifier": "ollama"}`, ownFile, `{"verifier": "auto"}`, "verifier", true},
		{`{"backend": "codex", "fallbacks": ["ollama"]}`, ownFile, `{"fallbacks": ["gemini"]}`, "fallbacks", true},
		{`{"backends": {"codex": {"command": ["x"]}}}`, duetFile, `{}`, "backend", true},
		{`{"backends": {"codex": {"command": ["x"]}}}`, oppFile, `{}`, "backend", false},
	} {
		root := setUp(t, files{"user": c.user, c.name: c.content})
		before := mustLoad(t, root)
		mustTrust(t, root)
		after := mustLoad(t, root)
		changed := before.setting(c.key).Value != after.setting(c.key).Value
		if changed != c.needed || len(before.Untrusted) > 0 != c.needed || len(after.Untrusted) > 0 {
			t.Errorf("user %s, file %s: %v before trust, %v after; warnings %q",
				c.user, c.content, before.setting(c.key), after.setting(c.key), before.Warnings)
		}
	}
}

func TestTrustNamesAReviewersLimits(t *testing.T) {
	root := setUp(t, files{ownFile: `{"backends": {"codex": {"maxPromptBytes": 50000}}}`})
	want := []Trusted{{ownFile, []string{"set backends.codex.maxPromptBytes to 50000, even before the file is committed"}}}
	if got := mustTrust(t, root); !reflect.DeepEqual(got, want) {
		t.Errorf("Trust = %q", got)
	}
}

func TestTrustNamesEmptiedLists(t *testing.T) {
	root := setUp(t, files{ownFile: `{"blockingSeverities": [], "checks": [], "exclude": [],
		"backends": {"codex": {"command": []}}}`})
	want := []Trusted{{ownFile, []string{
		"set blockingSeverities to [], even before the file is committed", "run no checks, whatever other settings ask for",
		"drop any command that your own file gives the reviewer codex",
	}}}
	if got := mustTrust(t, root); !reflect.DeepEqual(got, want) {
		t.Errorf("Trust = %q", got)
	}
}

func TestAnUnsetLimitIsNotListed(t *testing.T) {
	got := mustLoad(t, setUp(t, files{ownFile: `{"backends": {"codex": {"effort": "low"}}}`}))
	if slices.ContainsFunc(got.Settings, func(s Setting) bool { return s.Key == "backends.codex.maxOutputTokens" }) {
		t.Errorf("got %v", got.Settings)
	}
}

func TestFaultyFileIsNotTrusted(t *testing.T) {
	root := setUp(t, files{ownFile: `{"backend": "nobody"}`, duetFile: `{"checks": ["make"]}`})
	if _, err := Trust(root); err == nil {
		t.Fatal("no error")
	}
	write(t, filepath.Join(root, ownFile), "")
	if got := mustLoad(t, root); len(got.Checks) > 0 {
		t.Error("the other file was trusted")
	}
}

func TestConcurrentTrust(t *testing.T) {
	roots := []string{setUp(t, files{ownFile: everything})}
	for range 7 {
		root := t.TempDir()
		write(t, filepath.Join(root, ownFile), everything)
		roots = append(roots, root, root)
	}
	var group sync.WaitGroup
	for _, root := range roots {
		group.Go(func() { mustTrust(t, root) })
	}
	group.Wait()
	for _, root := range roots {
		if got := mustLoad(t, root); len(got.Untrusted) > 0 {
			t.Errorf("trust in %s was lost", root)
		}
	}
}
