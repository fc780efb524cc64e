package caller

import (
	"slices"
	"strings"
	"testing"
)

// env has each of the names set to 1.
func env(names string) func(string) string {
	return func(name string) string {
		if slices.Contains(strings.Fields(names), name) {
			return "1"
		}
		return ""
	}
}

func TestPersonIsATerminalWithNoMarker(t *testing.T) {
	if !Detect(env("HOME"), true).Person || Detect(env("HOME"), false).Person {
		t.Error("the terminal does not decide")
	}
	if !Detect(env("CLAUDECODE CLAUDE_CODE_SSE_PORT"), true).Person || Detect(env("CLAUDECODE"), false).Vendor != Anthropic {
		t.Error("an IDE's terminal is not told from Claude Code's shell")
	}
	for markers, vendor := range map[string]string{
		"CLAUDECODE CLAUDE_CODE_CHILD_SESSION": Anthropic,
		"CLAUDECODE CLAUDE_CODE_SESSION_ID":    Anthropic,
		"CLAUDECODE CODEX_THREAD_ID":           OpenAI,
		"CLAUDECODE GEMINI_CLI":                Google,
		"AI_AGENT":                             "",
		"CURSOR_AGENT":                         "",
		ShellEnv:                               "",
	} {
		if c := Detect(env(markers), true); c.Person || c.Vendor != vendor {
			t.Errorf("%s gives %+v", markers, c)
		}
	}
}

func TestNested(t *testing.T) {
	for markers, want := range map[string]bool{
		"": false,
		"CLAUDE_CODE_EXECPATH CLAUDE_CODE_SESSION_ATTENDED": false,
		"CLAUDE_CODE_EXECPATH":                              true,
		ShellEnv + " CLAUDE_CODE_SESSION_ATTENDED":          true,
		"CODEX_THREAD_ID":                                   true,
		"GEMINI_CLI":                                        true,
		"OPENCODE":                                          true,
	} {
		if got := Nested(env("CLAUDECODE AI_AGENT " + markers)); got != want {
			t.Errorf("%q gives %t", markers, got)
		}
	}
}

func TestOnlyClaudeCodeIsOfferedASlashCommand(t *testing.T) {
	for marker, want := range map[string]bool{"CLAUDECODE": true, "CODEX_THREAD_ID": false, "GEMINI_CLI": false} {
		err := Detect(env(marker), false).NeedPerson("waive", "/gainsay:waive", "gainsay waive")
		if err == nil || strings.Contains(err.Error(), "/gainsay:waive") != want {
			t.Errorf("%s is told %v", marker, err)
		}
	}
}
