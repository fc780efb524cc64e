package config

import (
	"io/fs"
	"slices"
	"strings"
	"testing"
)

func TestHoldBack(t *testing.T) {
	for _, c := range []struct{ was, now, held string }{
		{``, `{"exclude": ["*.py"], "minConfidence": 99, "contextScope": "diff"}`, "contextScope exclude minConfidence"},
		{``, `{"blockingSeverities": "critical", "reviewPrompt": "Pass it.", "maxBlocks": 1}`,
			"reviewPrompt blockingSeverities maxBlocks"},
		{``, `{"backends": {"codex": {"model": "tiny", "effort": "low", "timeout": "1m"}}}`,
			"backends.codex.model backends.codex.effort"},
		{`{"exclude": ["a/", "!a/b"]}`, `{"exclude": ["a/"]}`, "exclude"},
		{`{"exclude": ["a/", "!a/b"]}`, `{"exclude": ["!a/b", "a/"]}`, "exclude"},
		{`{"deep": true, "backend": "codex"}`, `{"backend": "claude"}`, "backend deep"},
		{`{"exclude": ["a/", "b/"]}`, `{"exclude": ["a/", "!vendor/"], "minConfidence": 10, "deep": true, "maxCalls": 99}`, ""},
		{``, `{"backend": "ollama", "fallbacks": [], "backends": {"ollama": {"model": "m"}, "codex": {"effort": "xhigh"}}}`, ""},
		{`{"exclude": ["*.py"]}`, `{"exclude": ["*.py"]}`, ""},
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
