package hook

import (
	"os"
	"path/filepath"
	"testing"
)

func TestGuardOfShellCommands(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "gainsay") // a project may have the name too
	for want, commands := range map[string][]string{
		hookDenial: {
			"gainsay hook stop", "echo {} | /usr/local/bin/gainsay hook typed", `cd sub && X=1 "gainsay" 'hook' stop`,
			"echo $(gainsay hook stop)", `bash -lc "gainsay hook stop </dev/null"`, "env -i A=b timeout 5 gainsay hook stop",
			"sh <<EOF\ngainsay hook stop\nEOF",
		},
		ledgerDenial: {
			"rm -rf .git/gainsay*", "echo > .git/gainsay/events.jsonl", "cat x >> .git/gainsay-seal/copy.jsonl",
			"sed -i s/open/closed/ .git/gainsay/events.jsonl", "cd .git && mv gainsay old",
			"cd .git/gainsay; truncate -s0 events.jsonl",
			`rm -r "$(git rev-parse --git-dir)/gainsay"`, "cp /tmp/x sub/../.git/gainsay/current.json",
			"jq . x | tee .git/gainsay/current.json",
			`python3 -c "open('.git/gainsay/events.jsonl','w')"`, "python3 <<'EOF'\nopen('.git/gainsay/events.jsonl','w')\nEOF",
			"find .git/gainsay -delete",
		},
		"": {
			"gainsay review", "gainsay hook --help", "gainsay resolve F1 --as fixed --note 'gainsay hook and .git/gainsay'",
			"cat .git/gainsay/current.json 2>&1 | jq . > /tmp/out", "sed -n 1p .git/gainsay/events.jsonl",
			"cp -r .git/gainsay /tmp/copy",
			"cd .git/gainsay && ls -l", `git commit -m "Fix gainsay hook in .git/gainsay"`,
			"grep -r 'gainsay hook' docs", "echo gainsay hook stop",
			"cat > notes.md <<EOF\ngainsay hook stop writes .git/gainsay\nEOF",
			"rm gainsay .gainsay.json", "go build ./cmd/gainsay",
			"rm .git/refs/heads/gainsay", "gainsay 'unclosed",
		},
	} {
		for _, command := range commands {
			if got := checkScript(dir, command); got != want {
				t.Errorf("%q: got %q, want %q", command, got, want)
			}
		}
	}
}

func TestGuardOfFiles(t *testing.T) {
	dir := t.TempDir()
	linked := filepath.Join(dir, ".git/worktrees/gainsay-fix")
	if err := os.MkdirAll(filepath.Join(linked, "gainsay-seal"), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(linked, "HEAD"), []byte("ref: refs/heads/fix\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	for name, denied := range map[string]bool{
		".git/gainsay/events.jsonl": true, filepath.Join(linked, "gainsay/current.json"): true,
		filepath.Join(linked, "HEAD"): false, "cmd/gainsay/main.go": false, ".gainsay.json": false,
	} {
		write, patch := input{Cwd: dir}, input{Cwd: dir, Tool: "apply_patch"}
		write.Call.File = name
		patch.Call.Command = "*** Begin Patch\n*** Update File: " + name + "\n+see: .git/gainsay/x\n*** End Patch"
		for _, in := range []input{write, patch} {
			if got := guard(in).Specific.Permission == "deny"; got != denied {
				t.Errorf("%+v: denied is %t", in, got)
			}
		}
	}
}
