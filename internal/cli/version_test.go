package cli

import (
	"os"
	"runtime/debug"
	"strings"
	"testing"
)

func TestVersionOfABuildFromSource(t *testing.T) {
	commit := debug.BuildSetting{Key: "vcs.revision", Value: "0123456789abcdef"}
	modified := func(value string) debug.BuildSetting { return debug.BuildSetting{Key: "vcs.modified", Value: value} }
	for _, c := range []struct {
		module   string
		settings []debug.BuildSetting
		suffix   string
	}{
		{"(devel)", nil, ""},
		{"v" + sourceVersion, []debug.BuildSetting{commit}, ""},
		{"v0.0.0-20270101000000-0123456789ab", []debug.BuildSetting{commit, modified("false")}, "+0123456789"},
		{"v" + sourceVersion + "+dirty", []debug.BuildSetting{commit, modified("true")}, "+0123456789.dirty"},
	} {
		got := versionOf(&debug.BuildInfo{Main: debug.Module{Version: c.module}, Settings: c.settings})
		if got != sourceVersion+c.suffix {
			t.Errorf("module version %s gives %s, want %s", c.module, got, sourceVersion+c.suffix)
		}
	}
}

func TestEveryPackageHasTheSameVersion(t *testing.T) {
	for _, name := range []string{
		".goreleaser.yaml",
		"plugin/.claude-plugin/plugin.json",
		"plugin/.codex-plugin/plugin.json",
		"plugin/gemini/gemini-extension.json",
	} {
		if data, err := os.ReadFile("../../" + name); err != nil || !strings.Contains(string(data), `: "`+sourceVersion) {
			t.Errorf("%s does not have version %s (%v)", name, sourceVersion, err)
		}
	}
}
