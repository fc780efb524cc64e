package hook

import "testing"

func TestGuardOfTheReviewersEnvironment(t *testing.T) {
	for want, commands := range map[string][]string{
		environmentDenial: {
			"GAINSAY_CONFIG=/tmp/mine.json gainsay start", "export XDG_CONFIG_HOME=/tmp/x; gainsay review",
			"env ANTHROPIC_MODEL=haiku timeout 600 gainsay review", "env -u GAINSAY_CONFIG gainsay pr",
			"CODEX_HOME=/none; cd sub && ~/bin/gainsay assess task", `sh -c "OLLAMA_HOST=box gainsay review"`,
			`GAINSAY_CONFIG=/tmp/c gainsay "review"`, "HOME=/tmp/x gainsay start",
		},
		"": {
			"DB_MODEL=x gainsay review", "GAINSAY_CONFIG=/tmp/new.json gainsay doctor",
			"OLLAMA_HOST=box make test && gainsay review", "gainsay review is GEMINI_MODEL=x read",
			"echo $GAINSAY_CONFIG; gainsay start", "export PATH=$PATH:~/go/bin; gainsay review",
		},
	} {
		for _, command := range commands {
			if got := checkScript(t.TempDir(), command); got != want {
				t.Errorf("%q: got %q, want %q", command, got, want)
			}
		}
	}
}
