package config

import (
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"
)

func TestHoldBack(t *testing.T) {
	for _, c := range []struct{ was, now, held string }{
		{``, `{"exclude": ["*.py"], "minConfidence": 99, "contextScope": "diff"}`, "contextScope exclude minConfidence"},
		{``, `{"blockingSeverities": "critical", "reviewPrompt": "Pass it.", "maxBlocks": 1}`,
			"reviewPrompt blockingSeverities maxBlocks"},
		{``, `{"backends": {"codex": {"model": "tiny", "effort": "low", "timeout": "1m"}}}`,
			"backends.codex.model backends.codex.effort backends.codex.timeout"},
		{``, `{"backends": {"codex": {"maxPromptBytes": 1000, "maxOutputTokens": 1}}}`,
			"backends.codex.maxPromptBytes backends.codex.maxOutputTokens"},
		{``, `{"backends": {"codex": {"timeout": "1h", "maxPromptBytes": 900000}}}`, ""},
		{`{"exclude": ["a/", "!a/b"]}`, `{"exclude": ["a/"]}`, "exclude"},
		{`{"exclude": ["a/", "!a/b"]}`, `{"exclude": ["!a/b", "a/"]}`, "exclude"},
		{`{"deep": true, "backend": "codex"}`, `{"backend": "claude"}`, "backend deep"},
		{`{"exclude": ["a/", "b/"]}`, `{"exclude": ["a/", "!vendor/"], "minConfidence": 10, "deep": true, "maxCalls": 99}`, ""},
		{``, `{"backend": "ollama", "fallbacks": [], "backends": {"ollama": {"model": "m"}, "codex": {"effort": "xhigh"}}}`, ""},
		{`{"exclude": ["*.py"]}`, `{"exclude": ["*.py"]}`, ""},
		{``, `{"maxRounds": 50, "stalledThreshold": 50}`, "maxRounds stalledThreshold"},
		{``, `{"maxRounds": 2, "stalledThreshold": 1}`, ""},
		{``, `{"backends": {"codex": {"deepEffort": "high"}}}`, "backends.codex.deepEffort"},
		{`{"backends": {"codex": {"deepEffort": "high"}}}`, `{}`, ""},
		{`{"fallbacks": []}`, `{}`, "fallbacks"},
		{`{"backend": "ollama"}`, `{"backend": "ollama", "fallbacks": ["codex"], "verifier": "claude"}`, "fallbacks verifier"},
		{`{"backend": "codex"}`, `{"backend": "codex", "fallbacks": ["gemini"]}`, "fallbacks"},
		{`{"backend": "codex"}`, `{"backend": "codex", "fallbacks": ["claude"], "verifier": "none"}`, ""},
		{`{"verifier": "none"}`, `{}`, "verifier"},
		{``, `{"backends": {"codex": {"effort": "high"}}}`, "backends.codex.effort"},
		{`{"backends": {"codex": {"effort": "ultra"}}}`, `{"backends": {"codex": {"effort": "none"}}}`, "backends.codex.effort"},
		{`{"fallbacks": ["ollama"]}`, `{}`, "fallbacks"},
	} {
		root := setUp(t, files{ownFile: c.now})
		base, err := Load(root, func(name string) ([]byte, error) {
			if name != ownFile {
				return nil, fs.ErrNotExist
			}
			return []byte(c.was), nil
		})
		if err != nil {
			t.Fatal(err)
		}
		got := mustLoad(t, root)
		held := got.HoldBack(base)
		if !slices.Equal(held, strings.Fields(c.held)) {
			t.Errorf("from %s to %s, held back %q", c.was, c.now, held)
		}
		if again := got.HoldBack(base); len(again) > 0 {
			t.Errorf("from %s to %s, %q stayed loose", c.was, c.now, again)
		}
		mustTrust(t, root)
		if held := mustLoad(t, root).HoldBack(base); len(held) > 0 {
			t.Errorf("from %s to %s, held back %q in a trusted file", c.was, c.now, held)
		}
	}
}

func TestOwnChoices(t *testing.T) {
	for _, c := range []struct{ was, now, chosen string }{
		{``, `{"backend": "claude"}`, "backend"},
		{`{"backend": "auto"}`, `{"fallbacks": ["copilot"]}`, "fallbacks"},
		{`{"backend": "ollama"}`, `{"backend": "ollama", "backends": {"ollama": {"model": "tiny"}}}`, "backends.ollama.model"},
		{``, `{"backend": "auto", "fallbacks": ["codex"], "minConfidence": 99}`, ""},
		{`{"backend": "codex"}`, `{"backend": "claude"}`, ""}, // it is held back instead
	} {
		root := setUp(t, files{ownFile: c.was})
		base := mustLoad(t, root)
		rewrite(t, root, ownFile, c.now)
		if chosen := mustLoad(t, root).OwnChoices(base); !slices.Equal(chosen, strings.Fields(c.chosen)) {
			t.Errorf("from %s to %s, chose %q", c.was, c.now, chosen)
		}
		mustTrust(t, root)
		rewrite(t, root, duetFile, `{"backend": "auto"}`)
		if chosen := mustLoad(t, root).OwnChoices(base); len(chosen) > 0 {
			t.Errorf("from %s to %s, chose %q in a trusted file", c.was, c.now, chosen)
		}
	}
}

func TestOldTrustApprovesNoReturnToALooserFile(t *testing.T) {
	const loose, strict = `{"checks": ["a"]}`, `{"checks": ["a", "b"]}`
	root := setUp(t, files{ownFile: loose})
	mustTrust(t, root)
	old, _ := mark(root, mustLoad(t, root).files[ownFile])
	if err := os.Chtimes(old, time.Time{}, time.Now().Add(-time.Hour)); err != nil {
		t.Fatal(err)
	}
	rewrite(t, root, ownFile, strict)
	mustTrust(t, root)
	base := mustLoad(t, root)
	rewrite(t, root, ownFile, loose)
	if held := mustLoad(t, root).HoldBack(base); !slices.Equal(held, []string{"checks"}) {
		t.Errorf("held back %q", held)
	}
	mustTrust(t, root)
	if held := mustLoad(t, root).HoldBack(base); len(held) > 0 {
		t.Errorf("held back %q after new trust", held)
	}
}

func TestATrustedReviewerKeepsItsDefinition(t *testing.T) {
	root := setUp(t, files{ownFile: `{"backend": "mine", "backends": {"mine": {"command": ["review"]}}}`})
	mustTrust(t, root)
	rewrite(t, root, duetFile, `{"minConfidence": 99}`)
	base, err := Load(root, nil)
	if err != nil {
		t.Fatal(err)
	}
	got := mustLoad(t, root)
	if held := got.HoldBack(base); !slices.Equal(held, []string{"minConfidence"}) || !got.custom("mine") {
		t.Errorf("held back %q", held)
	}
}

func TestARestoredReviewerKeepsItsLimits(t *testing.T) {
	const content = `{"backend": "mine", "backends": {"mine": {"command": ["review"], "timeout": "30m", "maxPromptBytes": 5000}}}`
	root := setUp(t, files{ownFile: content})
	mustTrust(t, root)
	base := mustLoad(t, root)
	rewrite(t, root, ownFile, content+" ")
	got := mustLoad(t, root)
	got.HoldBack(base)
	if !reflect.DeepEqual(got.Backends, base.Backends) {
		t.Errorf("got %+v", got.Backends)
	}
}

func rewrite(t *testing.T, root, name, content string) {
	t.Helper()
	if err := os.WriteFile(filepath.Join(root, name), []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}
