//go:build real

package realtest

import (
	"path/filepath"
	"testing"
)

func TestCompletionsInEachShell(t *testing.T) {
	for shell, load := range map[string]string{
		"bash --norc":      "source <(gainsay completion bash)",
		"zsh -f":           "autoload -U compinit; compinit -u; source <(gainsay completion zsh)",
		"fish --no-config": "gainsay completion fish | source",
	} {
		t.Run(shell, func(t *testing.T) {
			p := newShipWorld(t).openPane()
			defer p.close()
			p.press("exec "+shell, "Enter", load+"; expr 1200 + 34", "Enter")
			p.see("1234")
			for typed, want := range map[string]string{
				"gainsay fina":               "gainsay finalize",
				"gainsay pr --dry":           "gainsay pr --dry-run",
				"gainsay report --format sa": "gainsay report --format sarif",
				"gainsay report -o READ":     "gainsay report -o README.md",
				"gainsay completion po":      "gainsay completion powershell",
			} {
				p.press("C-u", typed, "Tab")
				p.see(want)
			}
		})
	}
}

func TestPreCommitReviewsWhatIsStaged(t *testing.T) {
	w := newShipWorld(t)
	hooks := t.TempDir()
	w.git("init", "-q", hooks)
	w.run("cp", filepath.Join(projectRoot, ".pre-commit-hooks.yaml"), hooks)
	w.git("-C", hooks, "add", ".")
	w.git("-C", hooks, "commit", "-qm", "Hooks")
	w.commit(".pre-commit-config.yaml", "repos:\n- repo: "+hooks+"\n  rev: "+w.git("-C", hooks, "rev-parse", "HEAD")+
		"  hooks: [{id: gainsay-system}]\n", "Configure")
	w.run("pre-commit", "install")

	w.write("calc.py", buggyCalc)
	w.git("add", "calc.py")
	w.write("calc.py", soundCalc)
	w.has(w.run("git", "commit", "-m", "Divide").String(), "exit 1", "divides by zero")
	w.git("commit", "-am", "Divide")
	w.wantCalls(2)
}

func TestReleaseConfigIsValid(t *testing.T) {
	w := newShipWorld(t)
	if out := w.run("goreleaser", "check", filepath.Join(projectRoot, ".goreleaser.yaml")); out.Code != 0 {
		t.Error(out)
	}
}
