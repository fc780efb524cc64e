//go:build real

package realtest

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"gainsay/test/mock"
)

// pane is a shell in a real terminal.
type pane struct {
	*shipWorld
	socket string
}

func (w *shipWorld) openPane() pane {
	dir, err := os.MkdirTemp("", "tmux") // a socket's path must be short
	if err != nil {
		w.t.Fatal(err)
	}
	p := pane{w, filepath.Join(dir, "s")}
	p.tmux("-f", os.DevNull, "new-session", "-d", "-x", "80", "-y", "24",
		"env", "PATH="+w.Home+"/bin:"+searchPath, "PS1=ready> ", "bash", "--norc", "--noprofile")
	w.t.Cleanup(func() { os.RemoveAll(dir) })
	p.see("ready>")
	return p
}

func (p pane) close() { p.tmux("kill-server") }

func (p pane) tmux(args ...string) string {
	p.t.Helper()
	out := p.run("tmux", append([]string{"-u", "-S", p.socket}, args...)...)
	if out.Code != 0 {
		p.t.Fatalf("tmux %q: %s", args, out)
	}
	return out.Stdout
}

func (p pane) press(keys ...string) { p.tmux(append([]string{"send-keys", "--"}, keys...)...) }

// enter runs a command on a clear screen, and then prints its exit code.
func (p pane) enter(command string) {
	p.press("clear; echo begun$?", "Enter")
	p.see("begun0")
	p.press(command+"; echo exit=$?", "Enter")
}

// see waits until the screen has all of the texts.
func (p pane) see(texts ...string) {
	p.t.Helper()
	for start := time.Now(); ; time.Sleep(30 * time.Millisecond) {
		screen, missing := p.tmux("capture-pane", "-p", "-J"), false
		for _, s := range texts {
			missing = missing || !strings.Contains(screen, s)
		}
		if !missing {
			return
		}
		if time.Since(start) > time.Minute {
			p.t.Fatalf("want %q on the screen:\n%s", texts, screen)
		}
	}
}

func (w *shipWorld) program(name, script string) {
	w.writeHome("bin/"+name, "#!/bin/sh\n"+script+"\n")
	if err := os.Chmod(filepath.Join(w.Home, "bin", name), 0o700); err != nil {
		w.t.Fatal(err)
	}
}

func TestPickerInATerminal(t *testing.T) {
	w := newShipWorld(t)
	w.write("calc.py", buggyCalc+"z = y  # BUG y is not defined \x1b]0;title\a\nopen(name)  # BUG(medium) the file stays open\n")
	w.gainsay(1, "review")
	w.program("my editor", `echo "$@" >"$HOME/opened"; sed -i 's/ # BUG divides.*/if b else 0/' "$3"`)
	w.Env = append(w.Env, `EDITOR="my editor" --wait`)
	p := w.openPane()
	defer p.close()

	// Backing out changes nothing, and gives the terminal back.
	p.enter("gainsay fix")
	p.see("Finding 1 of 3", "Why it is real: It goes wrong", "Fix: Mend it.", "return a / b")
	p.press("a", "d", "w", "never mind", "Enter")
	p.see("1 to apply · 1 to dismiss", `\x1b]0;title`)
	p.tmux("resize-window", "-x", "50", "-y", "9")
	p.press("Up")
	p.see("Finding 2 of 3", "more: J and K scroll")
	p.tmux("resize-window", "-x", "80", "-y", "24")
	p.see("[skip]    F3", "q quit", "open(name)")
	p.press("C-c")
	p.see("Nothing was changed.", "exit=0")
	w.has(w.gainsay(0, "status", "--json"), `!"state":"closed"`)

	p.enter("gainsay fix")
	p.see("Finding 1 of 3")
	p.press("Space", "d", "f", "Enter")
	p.tmux("set-buffer", "y is a global,\nsee naïve.py!")
	p.tmux("paste-buffer", "-p")
	p.press("BSpace", "Enter", "s")
	p.see("[apply]   F1", "[dismiss] F2", "[skip]    F3")
	p.press("Enter")
	p.see("F2 is closed: false_positive", "e my editor")
	p.press("e")
	p.see("Review the change again?")
	p.press("Enter")
	p.see("Closed in this round (1)", "exit=1")
	opened, _ := os.ReadFile(filepath.Join(w.Home, "opened"))
	w.has(string(opened), "--wait +2 "+filepath.Join(w.Repo, "calc.py"))
	w.has(w.gainsay(0, "status", "--json"), `"resolutionNote":"y is a global, see naïve.py"`)

	// The session carries on as the review of the branch. With no gate, a person may ship what is still open.
	w.write("more.py", "x = 1\n")
	w.has(w.gainsay(0, "commit", "-m", "Divide"), "without a pass", "Unreviewed: `more.py`")
	p.enter("gainsay pr")
	p.see("Make the branch divide? [Y/n]")
	p.press("Enter")
	p.see("1 open blocking finding: F3", "[y/N]")
	p.press("y")
	p.see("Created the pull request", "exit=0")
	w.has(w.now().Pulls[0].Body, "the file stays open", "y is a global", "divides by zero")
	w.has(w.git("log", "-1"), "Divide", "!Gainsay-Review")
	w.wantCalls(3)
}

// The agent gets the terminal, the chosen findings, and no flag that would widen its permissions.
func TestPickerHandsOverToAnAgent(t *testing.T) {
	w := newShipWorld(t)
	w.write("calc.py", buggyCalc+"z = y  # BUG y is not defined\n")
	w.gainsay(1, "review")
	w.program("codex", `set -- "$#" $1; test -t 0 && echo "$1 argument" && grep '^###' "$3"; `+
		`trap 'echo carrying on' INT; echo waiting; sleep 60; read -r line`)
	p := w.openPane()
	defer p.close()
	p.enter("gainsay fix")
	p.see("Finding 1 of 2")
	p.press("j", "a", "Enter")
	p.see("c claude · x codex")
	p.press("x")
	p.see("1 argument\n### F2. (high correctness) y is not defined\nwaiting")
	p.press("C-c")
	p.see("carrying on")
	p.press("Enter")
	p.see("Review the change again?")
	p.press("n")
	p.see("Next: gainsay commit", "exit=0")
}

func TestPickerStartsClaudeCode(t *testing.T) {
	w := newShipWorld(t)
	w.write("calc.py", buggyCalc)
	w.gainsay(1, "review")
	w.signIn("claude", func(r mock.Request) mock.Turn {
		name := regexp.MustCompile(`\.git/findings-\d+\.md`).FindString(r.Text)
		if strings.Contains(r.Text, "divides by zero") || name == "" || len(r.Tools) == 0 {
			return mock.Turn{Text: fmt.Sprint("I have the finding: ", strings.Contains(r.Text, "divides by zero"))}
		}
		return mock.Turn{Tool: "Read", Input: fmt.Sprintf(`{"file_path":%q}`, filepath.Join(w.Repo, name))}
	})
	w.Env = append(w.Env, "NO_PROXY=127.0.0.1")
	w.writeHome(".claude/settings.json", `{"permissions":{"defaultMode":"default"}}`)
	w.writeHome(".claude.json", fmt.Sprintf(`{"hasCompletedOnboarding":true,"customApiKeyResponses":{"approved":[%q]},`+
		`"projects":{%q:{"hasTrustDialogAccepted":true}}}`,
		dummyKey[len(dummyKey)-20:], w.Repo))
	p := w.openPane()
	defer p.close()
	p.enter("gainsay fix")
	p.see("Finding 1 of 1")
	p.press("a", "Enter", "c")
	p.see("I have the finding: true")
	p.press("/exit")
	p.see("/exit")
	p.press("Enter")
	p.see("Review the change again?")
	p.press("n")
	p.see("exit=0")
	if left, _ := filepath.Glob(filepath.Join(w.Repo, ".git/findings-*")); len(left) > 0 {
		t.Errorf("%s was left behind", left)
	}
}
