package backend

import (
	"path/filepath"
	"testing"
)

func TestOpenCodesFileReferencesKeepTheirMeaning(t *testing.T) {
	folder := filepath.ToSlash(t.TempDir())
	for written, want := range map[string]string{
		"key":                "{file:" + folder + "/key}",
		"./a/../k":           "{file:" + folder + "/k}",
		"~/key":              "{file:~/key}",
		"{env:HOME}/key":     "{file:{env:HOME}/key}",
		folder + "/absolute": "{file:" + folder + "/absolute}",
	} {
		if got := anchorFiles("{file:"+written+"}", folder); got != want {
			t.Errorf("%s gave %s, want %s", written, got, want)
		}
	}
}

// opencode fills in {env:NAME} before it parses. To pass over such settings could send code to another provider.
func TestOpenCodeIsNotRunWithSettingsThatCannotBeCarriedOver(t *testing.T) {
	const settings = `{"plugin":[],"provider":{env:MINE}}`
	for _, variable := range []string{"OPENCODE_CONFIG_DIR", "OPENCODE_CONFIG_CONTENT"} {
		t.Run(variable, func(t *testing.T) {
			m := newMachine(t)
			m.install(OpenCode, act{Stdout: "9.9.9"})
			m.write(m.home, "opencode.json", settings)
			value, named := m.home, "opencode.json"
			if variable == openCodeInline {
				value, named = settings, variable
			}
			t.Setenv(variable, value)
			_, err := m.ask(OpenCode)
			wantCause(t, err, Misconfigured, named)
		})
	}
}

func TestOpenCodesHelpersFindTheirOwnSettings(t *testing.T) {
	m := newMachine(t)
	t.Setenv("XDG_CONFIG_HOME", m.home)
	m.write(m.home, "vault/config", "mine")
	m.write(m.home, "opencode/tools/mine.js", "")
	files, err := openCodeFiles()
	dir, made := newScratch()
	if err != nil || made != nil {
		t.Fatal(err, made)
	}
	(&openCode{cli: &cli{program: []string{OpenCode}}, files: files}).isolated(dir)
	if readText(dir.path(homeFolder+"/vault/config")) != "mine" || exists(dir.path(homeFolder+"/opencode/tools")) {
		t.Error("it has the wrong folders")
	}
	dir.remove()
	if !exists(filepath.Join(m.home, "vault/config")) {
		t.Error("the user's own file was removed")
	}
}
