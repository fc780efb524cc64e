package doctor

import (
	"os"
	"path/filepath"
	"testing"

	"gainsay/internal/command/setup"
	"gainsay/plugin"
)

func TestOnWindowsOnlySetupsHooksCount(t *testing.T) {
	market := filepath.Join(t.TempDir(), "market")
	if err := setup.Write(market, "windows", nil); err != nil {
		t.Fatal(err)
	}
	for _, file := range []string{"hooks/hooks.json", "codex/hooks.json", "gemini/hooks/hooks.json"} {
		files := []string{file}
		if wrongShell("windows", plugin.Files, files) == "" || wrongShell("linux", plugin.Files, files) != "" {
			t.Errorf("the clone's %s is misjudged", file)
		}
		if why := wrongShell("windows", os.DirFS(filepath.Join(market, "plugin")), files); why != "" {
			t.Errorf("setup's %s: %s", file, why)
		}
	}
}
