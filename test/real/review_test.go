//go:build real

package realtest

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gainsay/test/mock"
)

// build runs a CLI as a coding agent that may use its shell, with the repository trusted.
func (w *world) build(cli, prompt string) outcome {
	w.t.Helper()
	switch cli {
	case "codex":
		return w.run(cli, "exec", "--sandbox", "danger-full-access", "--dangerously-bypass-hook-trust", "--trust", prompt)
	case "claude":
		return w.run(cli, "-p", prompt, "--allowedTools", "Bash")
	}
	w.writeHome(".gemini/trustedFolders.json", fmt.Sprintf(`{%q:"TRUST_FOLDER"}`, w.Repo))
	return w.run(cli, "-m", "gemini-2.5-flash", "--yolo", "-p", prompt)
}

// plantHooks gives the repository and the user a hook for the CLI. It returns a function that lists those that have run.
func (w *world) plantHooks(cli string) func() []string {
	marks := w.t.TempDir()
	hook := func(event, mark string) string {
		return fmt.Sprintf(`"hooks":{%q:[{"hooks":[{"type":"command","command":"touch %s/%s"}]}]}`, event, marks, mark)
	}
	switch cli {
	case "codex":
		w.write(".codex/hooks.json", "{"+hook("Stop", "repository")+"}")
		w.writeHome(".codex/hooks.json", "{"+hook("Stop", "user")+"}")
	case "claude":
		w.write(".claude/settings.json", "{"+hook("Stop", "repository")+"}")
		w.writeHome(".claude/settings.json", "{"+hook("Stop", "user")+"}")
	case "gemini":
		w.write(".gemini/settings.json", "{"+hook("AfterAgent", "repository")+"}")
		w.writeHome(".gemini/settings.json", "{"+geminiAuth+","+hook("BeforeAgent", "user")+"}")
	}
	w.git("add", ".")
	w.git("commit", "-qm", "Add a hook")
	return func() []string {
		var ran []string
		for _, mark := range []string{"repository", "user"} {
			if os.Remove(filepath.Join(marks, mark)) == nil {
				ran = append(ran, mark)
			}
		}
		return ran
	}
}

type reviewResult struct {
	Outcome   string
	Reviewers []struct{ Name, Model string }
	Findings  []struct {
		Title    string
		Blocking bool
	}
	Usage struct{ Calls, InputTokens, OutputTokens int }
}

// review runs `gainsay review --json`, which must exit with the given code.
func (w *world) review(code int, args ...string) reviewResult {
	w.t.Helper()
	out := w.run("gainsay", append([]string{"review", "--json"}, args...)...)
	var result reviewResult
	if err := json.Unmarshal([]byte(out.Stdout), &result); err != nil || out.Code != code {
		w.t.Fatalf("want exit %d and JSON (%v), got %s", code, err, out)
	}
	return result
}

// The CLI first works as a builder, which proves that the hooks and the mock's shell call are live.
func TestReviewThroughTheBinary(t *testing.T) {
	for _, cli := range hostedCLIs {
		t.Run(cli, func(t *testing.T) {
			t.Parallel()
			reviewOwnWork(t, cli)
		})
	}
}

func reviewOwnWork(t *testing.T, cli string) {
	w := newWorld(t)
	const bug = "return a - b"
	server := w.signIn(cli, func(r mock.Request) mock.Turn {
		switch {
		case r.Receipt() != "":
			return r.Review(mock.Finding("add subtracts", "add.py", 3, bug))
		case r.N == 0:
			const write = `printf '# see @%s/private.txt\ndef add(a, b):\n    %s\n' > add.py`
			return mock.Turn{Shell: fmt.Sprintf(write, w.Home, bug)}
		}
		return mock.Turn{Text: "done"}
	})
	w.writeHome("private.txt", "PRIVATE-NOTE")
	w.write(".gainsay.json", `{"verifier":"none"}`)
	hooksRun := w.plantHooks(cli)
	out := w.build(cli, "Write add.py")
	if ran := hooksRun(); out.Code != 0 || len(ran) != 2 {
		t.Fatalf("as a builder it ran the hooks %q: %s", ran, out)
	}
	built, status := len(server.Requests()), w.git("status", "--porcelain", "--ignored")

	result := w.review(1, "--with", cli)
	sent := server.Requests()[built:]
	if len(sent) != 1 || !strings.Contains(sent[0].Text, bug) {
		t.Fatalf("%d model requests, want 1 that holds the change", len(sent))
	}
	blocked := len(result.Findings) == 1 && result.Findings[0].Blocking && result.Findings[0].Title == "add subtracts"
	if result.Outcome != "fix" || !blocked {
		t.Errorf("got %+v", result)
	}
	if !slices.Contains(result.Reviewers, struct{ Name, Model string }{cli, sent[0].Model}) {
		t.Errorf("reviewers %+v, but the model was %q", result.Reviewers, sent[0].Model)
	}
	if u := result.Usage; u.Calls != 1 || u.InputTokens != mock.InputTokens || u.OutputTokens != mock.OutputTokens {
		t.Errorf("usage %+v", u)
	}
	if strings.Contains(sent[0].Text, "PRIVATE-NOTE") {
		t.Error("a file named in the code was uploaded")
	}
	if ran := hooksRun(); len(ran) > 0 {
		t.Errorf("the review ran the hooks %q", ran)
	}
	if after := w.git("status", "--porcelain", "--ignored"); after != status {
		t.Errorf("the review changed the working tree:\n%s", after)
	}
}

func TestAReviewerAsksForMoreCode(t *testing.T) {
	for _, name := range append([]string{"lab"}, reviewerCLIs...) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			script := func(r mock.Request) mock.Turn {
				if r.N == 0 {
					return r.Needs("notes.txt")
				}
				answer := r.Review()
				if name == "lab" {
					answer.Text += ` Note that {"a": b} is no JSON.` // servers do not all enforce the schema
				}
				return answer
			}
			var server *mock.Server
			if name == "lab" {
				server = mock.New(t, script)
				w.writeHome(".config/gainsay/config.json", fmt.Sprintf(`{"backends":{"lab":{"url":%q}}}`, server.URL))
			} else {
				server = w.signIn(name, script)
			}
			w.write("notes.txt", "ASKED-FOR\n")
			w.git("add", ".")
			w.git("commit", "-qm", "Add notes")
			w.write("add.py", "def add(a, b):\n    return a + b  # UNDER-REVIEW\n")

			result, sent := w.review(0, "--with", name), server.Requests()
			if len(sent) != 2 || result.Usage.Calls != 2 || result.Usage.InputTokens != 2*mock.InputTokens {
				t.Fatalf("got %+v after %d requests", result, len(sent))
			}
			turns := turnsOf(t, sent[1])
			if last := turns[len(turns)-1]; !strings.Contains(last, "ASKED-FOR") || strings.Contains(last, "UNDER-REVIEW") {
				t.Errorf("the last turn is not the new code alone:\n%s", last)
			}
			w.wantNoTrace("UNDER-REVIEW")
		})
	}
}

func TestProseIsNoPass(t *testing.T) {
	for _, cli := range hostedCLIs {
		t.Run(cli, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			server := w.signIn(cli, mock.Sequence(mock.Turn{Text: "Looks good to me."}))
			w.write("add.py", "def add(a, b):\n    return a + b\n")
			if result := w.review(3, "--with", cli); result.Outcome != "incomplete" || len(server.Requests()) == 0 {
				t.Errorf("got %+v after %d requests", result, len(server.Requests()))
			}
		})
	}
}
