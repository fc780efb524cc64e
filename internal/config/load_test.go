package config

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"gainsay/internal/finding"
	"gainsay/internal/text"
)

// files maps names to content. The name "user" is the user's file.
type files map[string]string

func write(t testing.TB, path, content string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

// setUp returns the root of a repository with the given files, for a user who trusts nothing.
func setUp(t testing.TB, content files) string {
	t.Helper()
	root, user := t.TempDir(), filepath.Join(t.TempDir(), "config.json")
	t.Setenv(pathEnv, user)
	write(t, user, content["user"])
	for name, data := range content {
		if name != "user" {
			write(t, filepath.Join(root, name), data)
		}
	}
	return root
}

func mustLoad(t testing.TB, root string) *Loaded {
	t.Helper()
	loaded, err := Load(root, Dir(root))
	if err != nil {
		t.Fatal(err)
	}
	return loaded
}

func (l *Loaded) setting(key string) Setting {
	if i := slices.IndexFunc(l.Settings, func(s Setting) bool { return s.Key == key }); i >= 0 {
		return l.Settings[i]
	}
	return Setting{}
}

func TestDefaults(t *testing.T) {
	const unsetKeys = `{"backend": null, "verifier": "", "$schema": "x", "//": "note"}`
	for _, content := range []string{"", " \r\n", "\ufeff", "{}", "// nothing yet", unsetKeys} {
		got := mustLoad(t, setUp(t, files{ownFile: content}))
		if !reflect.DeepEqual(got.Config, Default()) || len(got.Warnings) > 0 {
			t.Errorf("%q gave %+v, %q", content, got.Config, got.Warnings)
		}
	}
}

func TestEveryReviewerFieldHasAKey(t *testing.T) {
	if keys, fields := len(new(Backend).keys()), reflect.TypeFor[Backend]().NumField(); keys != fields {
		t.Errorf("Backend has %d fields, and a file can set %d", fields, keys)
	}
}

func TestPrecedence(t *testing.T) {
	got := mustLoad(t, setUp(t, files{
		"user": `{"maxRounds": 1, "maxCalls": 7, "exclude": ["private/"],
			"backends": {"codex": {"model": "u", "timeout": "90s"}}}`,
		oppFile:  `{"reviewLedger": {"maxRounds": 2, "reviewScope": "diff"}, "codex": {"reasoningEffort": "low"}}`,
		duetFile: `{"contextScope": "files", "minConfidence": 50, "exclude": ["a"]}`,
		ownFile:  `{"minConfidence": 0, "exclude": ["!private/"], "backends": {"codex": {"model": "r", "effort": ""}}}`,
	}))
	for _, want := range []Setting{
		{"maxCalls", "7", UserFile()},
		{"maxRounds", "2", oppFile},
		{"contextScope", "files", duetFile},
		{"minConfidence", "0", ownFile},
		{"maxBlocks", "5", "default"},
		{"backend", "antigravity", duetFile + " (implied)"},
		{"exclude", `["a","!private/","private/"]`, duetFile + ", " + ownFile + ", " + UserFile()},
		{"backends.codex.model", "r", ownFile},
		{"backends.codex.effort", "low", oppFile},
		{"backends.codex.timeout", "1m30s", UserFile()},
		{"backends.codex.deepEffort", "xhigh", "default"},
	} {
		if setting := got.setting(want.Key); setting != want {
			t.Errorf("got %q, want %q", setting, want)
		}
	}
	if got.Fallbacks != nil || len(got.Warnings) > 0 {
		t.Errorf("fallbacks %q, warnings %q", got.Fallbacks, got.Warnings)
	}
}

func TestSettings(t *testing.T) {
	for _, c := range []struct {
		files              files
		key, value, warned string
	}{
		{files{oppFile: ""}, "backend", "codex", ""},
		{files{oppFile: "", "user": `{"backend": "claude"}`}, "backend", "claude", ""},
		{files{duetFile: "", ownFile: `{"backend": "auto"}`}, "backend", "auto", ""},
		{files{duetFile: `{"backend": "AGY"}`}, "backend", "antigravity", ""},
		{files{ownFile: `{"backends": {"agy": {"model": "m"}}}`}, "backends.antigravity.model", "m", ""},
		{files{ownFile: `{"fallbacks": []}`}, "fallbacks", "[]", ""},
		{files{ownFile: `{"fallbacks": "none"}`}, "fallbacks", "[]", ""},
		{files{ownFile: `{"verifier": "None"}`}, "verifier", "none", ""},
		{files{ownFile: `{"backend": "mine"}`, "user": `{"backends": {"Mine": {"command": ["x"]}}}`}, "backend", "Mine", ""},
		{files{oppFile: `{"reviewLedger": {"reviewScope": "changed-files"}}`}, "contextScope", "files", ""},
		{files{oppFile: `{"reviewScope": "changed-files-plus-tests"}`, "user": `{"contextScope": "diff"}`},
			"contextScope", "repo", ""},
		{files{oppFile: `{"reviewScope": "full-repo"}`, "user": `{"contextScope": "diff"}`}, "contextScope", "repo", ""},
		{files{oppFile: `{"codex": {"auditMode": "Deep"}}`}, "deep", "true", ""},
		{files{oppFile: `{"codex": {"deepAuditReasoningEffort": "X-High"}}`}, "backends.codex.deepEffort", "xhigh", ""},
		{files{oppFile: `{"codex": {"model": "m", "modelStrategy": "fixed"}}`}, "backends.codex.model", "m", ""},
		{files{oppFile: `{"codex": {"model": "m", "modelStrategy": "best_available"}}`},
			"backends.codex.model", "", "codex.model: is ignored"},
		{files{oppFile: `{"codex": {"model": "m", "modelStrategy": "inherit_if_possible"}}`},
			"backends.codex.model", "", "codex.model: is ignored"},
		{files{oppFile: `{"codex": {"model": "", "modelStrategy": "fixed"}}`}, "backends.codex.model", "", "no model is named"},
		{files{ownFile: "{\n\"maxRound\": 9}"}, "maxRounds", "4",
			`.gainsay.json:2: maxRound: unknown key, ignored (did you mean "maxRounds"?)`},
		{files{ownFile: `{"model": "m"}`}, "backend", "auto", `belongs under "backends"`},
		{files{ownFile: `{"backends": {"codx": {"model": "m"}}}`}, "backends.codx.model", "", `did you mean "codex"`},
	} {
		got := mustLoad(t, setUp(t, c.files))
		warnings := strings.Join(got.Warnings, "\n")
		warnedRightly := strings.Contains(warnings, c.warned) && (c.warned == "") == (warnings == "")
		if value := got.setting(c.key).Value; value != c.value || !warnedRightly {
			t.Errorf("%v: %s = %q, want %q; warnings %q", c.files, c.key, value, c.value, warnings)
		}
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	clean := "{\n\"blockingSeverities\": [\"critical\", \"high\"],\n" +
		"\"reviewPrompt\": \"Größe\", \"maxRounds\": 3, \"checkTimeout\": \"1m\"\n}"
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	want := Default()
	want.BlockingSeverities = []finding.Severity{finding.Critical, finding.High}
	want.ReviewPrompt, want.MaxRounds, want.CheckTimeout = "Größe", 3, Duration(time.Minute)
	for _, content := range []string{
		clean, utf16, "\ufeff" + clean, "/* a */" + clean + " // b",
		strings.ReplaceAll(clean, "\n", " // c\r\n"),
		strings.ReplaceAll(clean, "\n", " // c\r"),
		strings.NewReplacer("]", ",]", "\n}", ",}").Replace(clean),
		`{"Blocking_Severities": ["High", " CRITICAL ", "high"], "review-prompt": "Größe",
			"maxRounds": "3", "checkTimeout": "60 s"}`,
	} {
		if got := mustLoad(t, setUp(t, files{ownFile: content})); !reflect.DeepEqual(got.Config, want) || len(got.Warnings) > 0 {
			t.Errorf("%q gave %+v, %q", content, got.Config, got.Warnings)
		}
	}
}

func TestErrors(t *testing.T) {
	backend := func(body string) string { return `{"backends": {"codex": {` + body + `}}}` }
	for content, want := range map[string]string{
		"{\n\"a\": 1\n\"b\": 2}":                       ":3: not valid JSON at column 1",
		"{\n\"reviewPrompt\": \"caf\xe9\"}":            ":2: is not UTF-8",
		`[]`:                                           ":1: write an object",
		`{"minConfidence": 101}`:                       "minConfidence: write a whole number from 0 to 100, not 101",
		`{"minConfidence": 0.7}`:                       "minConfidence: write a whole number",
		`{"maxRounds": 0}`:                             "maxRounds: write a whole number from 1",
		`{"maxRounds": "NaN"}`:                         "maxRounds: write a whole number",
		`{"maxRounds": 2, "max_rounds": 3}`:            "is also set on line 1",
		`{"autoStart": 1}`:                             "true or false",
		`{"blockingSeverities": ["hihg"]}`:             `did you mean "high"`,
		`{"backend": "claud"}`:                         `backend: no reviewer is called "claud" (did you mean "claude"?)`,
		`{"backend": "none"}`:                          "no reviewer is called",
		`{"fallbacks": ["codex", "nobody"]}`:           `fallbacks: no reviewer is called "nobody"`,
		`{"exclude": ["a["]}`:                          `exclude: pattern "a["`,
		`{"exclude": [3]}`:                             "exclude: write text",
		`{"checkTimeout": 600}`:                        "with its unit",
		`{"backends": {"auto": {}}}`:                   "gainsay's own",
		`{"backends": {"a,b": {}}}`:                    "reviewer's name",
		backend(`"model": " --yolo"`):                  "backends.codex.model: write a model's name",
		backend(`"model": "m --yolo"`):                 "backends.codex.model",
		backend(`"effort": "high\"\nsandbox=\"off"`):   "backends.codex.effort",
		backend(`"deepEffort": "-x"`):                  "backends.codex.deepEffort",
		backend(`"command": "x --y"`):                  "write a list of the program",
		backend(`"url": "localhost:80"`):               "starts with http://",
		backend(`"url": "http://h", "command": ["x"]`): "both a command and a url",
		strings.Repeat("[", 50_000):                    "opening brackets",
		strings.Repeat(" ", 1<<20):                     "over the limit of 128 KiB",
	} {
		root := setUp(t, files{ownFile: content})
		_, err := Load(root, Dir(root))
		if fault, ok := errors.AsType[*Error](err); !ok || fault.File != ownFile || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60q gave %v, want %q", content, err, want)
		}
	}
}

func TestSecretsAreNotShown(t *testing.T) {
	secret := strings.Repeat("aB3", 10)
	got := mustLoad(t, setUp(t, files{"user": fmt.Sprintf(
		`{"backends": {"a": {"url": "https://me:%s@host/v1?key=%[1]s"}, "b": {"command": ["x", "--key", "%[1]s"]}}}`, secret)}))
	shown := fmt.Sprint(got.Settings)
	if strings.Contains(shown, secret) || !strings.Contains(shown, "host/v1") ||
		!strings.Contains(got.Backends["a"].URL, secret) {
		t.Errorf("settings %s, url %s", shown, got.Backends["a"].URL)
	}
	for _, key := range []string{"apiKeyEnv", "url", "command"} {
		setUp(t, files{"user": fmt.Sprintf(`{"backends": {"a": {%q: %q}}}`, key, secret)})
		if _, err := Load("", nil); err == nil || strings.Contains(err.Error(), secret) {
			t.Errorf("%s: %v", key, err)
		}
	}
}

func TestLinkIsNotFollowed(t *testing.T) {
	root := setUp(t, files{".env": "PRIVATE=1"})
	if err := os.Symlink(".env", filepath.Join(root, ownFile)); err != nil {
		t.Skip(err)
	}
	if _, err := Load(root, Dir(root)); err == nil || !strings.Contains(err.Error(), "is a link") {
		t.Errorf("got %v", err)
	}
}

func TestMissingUserFileWarns(t *testing.T) {
	t.Setenv(pathEnv, filepath.Join(t.TempDir(), "typo.json"))
	if got := mustLoad(t, t.TempDir()); len(got.Warnings) != 1 || !strings.Contains(got.Warnings[0], pathEnv) {
		t.Errorf("got %q", got.Warnings)
	}
}

const everything = `{"backend": "mine", "fallbacks": ["codex", "rules"], "verifier": "web", "exclude": ["a/**"],
 "checks": ["make test"], "waivers": "builder", "backends": {"mine": {"command": ["./review", "-q"], "timeout": "5m"},
 "web": {"url": "https://example.com/v1", "apiKeyEnv": "WEB_KEY"}}}`

// FuzzLoad holds that no untrusted file can run a program or move code off the user's local reviewer.
func FuzzLoad(f *testing.F) {
	f.Add(everything, `{"reviewLedger": {"maxRounds": 2},
		"codex": {"modelStrategy": "fixed", "model": "m", "auditMode": "deep"}}`)
	f.Add(`{"Backend": "codex", "verifier": "none", "fallbacks": "claude"} // x`, "")
	root := setUp(f, files{"user": `{"backend": "ollama"}`})
	f.Fuzz(func(t *testing.T, own, opp string) {
		got, err := Load(root, func(name string) ([]byte, error) {
			if content, ok := (files{ownFile: own, oppFile: opp})[name]; ok {
				return []byte(content), nil
			}
			return nil, fs.ErrNotExist
		})
		if err != nil {
			if _, ok := errors.AsType[*Error](err); !ok || text.Safe(err.Error()) != err.Error() {
				t.Fatalf("error %q", err)
			}
			return
		}
		checkHarmless(t, got)
		if shown := fmt.Sprint(got.Settings, got.Warnings); text.Safe(shown) != shown {
			t.Fatalf("shows %q", shown)
		}
		var stored Policy
		data, err := json.Marshal(Policy{got.Config})
		if err != nil || json.Unmarshal(data, &stored) != nil || !reflect.DeepEqual(stored.Config, got.Config) {
			t.Fatalf("stored %+v as %+v", got.Config, stored)
		}
	})
}

func checkHarmless(t *testing.T, got *Loaded) {
	t.Helper()
	for _, name := range append([]string{got.Backend}, got.Fallbacks...) {
		if name != ollama {
			t.Fatalf("chose %s", name)
		}
	}
	for name, b := range got.Backends {
		if got.custom(name) || b.APIKeyEnv != "" {
			t.Fatalf("defined %+v", b)
		}
	}
	if len(got.Checks) > 0 || got.Waivers != WaiversPerson || !slices.Contains([]string{Auto, None, ollama}, got.Verifier) {
		t.Fatalf("loaded %+v", got.Config)
	}
}

func BenchmarkLoad(b *testing.B) {
	root := setUp(b, files{"user": everything, ownFile: everything,
		duetFile: `{"diffLimit": 9}`, oppFile: `{"codex": {"model": "m"}}`})
	for b.Loop() {
		mustLoad(b, root)
	}
}

func TestReviewPromptsAddUp(t *testing.T) {
	got := mustLoad(t, setUp(t, files{
		"user":   `{"reviewPrompt": "Answer in German."}`,
		ownFile:  `{"reviewPrompt": "Watch migrations."}`,
		duetFile: `{"reviewPrompt": "Watch migrations."}`,
	}))
	source := got.setting("reviewPrompt").Source
	if got.ReviewPrompt != "Watch migrations.\n\nAnswer in German." || !strings.Contains(source, ", ") {
		t.Errorf("got %+v", got.setting("reviewPrompt"))
	}
}
