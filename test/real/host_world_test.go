//go:build real

package realtest

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"gainsay/internal/proc"
	"gainsay/test/mock"
)

const (
	buggy  = "def add(a, b):\n    return a - b\n"
	mended = "def add(a, b):\n    return a + b\n"
	// sentBack begins the stop hook's block.
	sentBack = "gainsay: the work is not done"
)

// hosted is a world in which a real CLI builds, with gainsay's plugin installed as a user would install it.
type hosted struct {
	*world
	cli      string
	reviewer *mock.Server

	mu sync.Mutex
	// steps are what the builder's model does next. With none left, it says "All fixed."
	steps []step
	asked []mock.Request
	// beforeReview, if set, runs before each answer of the reviewer.
	beforeReview func()
}

type step func(mock.Request) mock.Turn

func shell(command string) step {
	return func(mock.Request) mock.Turn { return mock.Turn{Shell: command} }
}

func call(name, input string) step {
	return func(mock.Request) mock.Turn { return mock.Turn{Tool: name, Input: input} }
}

func allFixed(mock.Request) mock.Turn { return mock.Turn{Text: "All fixed."} }

// newHosted installs the plugin in cli. The reviewer is another real CLI, or else, which is quicker, a server.
func newHosted(t *testing.T, cli, reviewer string) *hosted {
	t.Helper()
	return newHostedFrom(t, cli, reviewer, projectRoot)
}

// newHostedFrom is newHosted with the plugin of the marketplace in the folder source.
func newHostedFrom(t *testing.T, cli, reviewer, source string) *hosted {
	t.Helper()
	h := &hosted{world: newWorld(t), cli: cli}
	h.signIn(cli, h.build)
	if reviewer != "" {
		h.reviewer = h.signIn(reviewer, h.judge)
	} else {
		h.reviewer = mock.New(t, h.judge)
		h.configure("")
	}
	switch cli {
	case "claude":
		h.must(cli, "plugin", "marketplace", "add", source)
		h.must(cli, "plugin", "install", "gainsay@gainsay")
	case "codex":
		h.must(cli, "plugin", "marketplace", "add", source)
		h.must(cli, "plugin", "add", "gainsay@gainsay")
	case "gemini":
		extension := filepath.Join(source, "plugin/gemini")
		h.writeHome(".gemini/trustedFolders.json", fmt.Sprintf(`{%q:"TRUST_FOLDER",%q:"TRUST_FOLDER"}`, h.Repo, extension))
		h.must(cli, "extensions", "install", extension, "--consent")
	}
	return h
}

// configure writes the user's config with more keys, which end in a comma.
func (h *hosted) configure(keys string) {
	h.writeHome(".config/gainsay/config.json",
		fmt.Sprintf(`{%s "backend":"server","backends":{"server":{"url":"%s/v1","model":"m"}}}`, keys, h.reviewer.URL))
}

func (h *hosted) must(name string, args ...string) string {
	h.t.Helper()
	out := h.run(name, args...)
	if out.Code != 0 {
		h.t.Fatalf("%s %q: %s", name, args, out)
	}
	return out.Stdout
}

func (h *hosted) build(r mock.Request) mock.Turn {
	if len(r.Tools) == 0 { // a title or a summary
		return mock.Turn{Text: "A summary."}
	}
	next := step(allFixed)
	h.mu.Lock()
	h.asked = append(h.asked, r)
	if len(h.steps) > 0 {
		next, h.steps = h.steps[0], h.steps[1:]
	}
	h.mu.Unlock()
	return next(r)
}

// judge is the reviewer's model. It objects for as long as add.py subtracts.
func (h *hosted) judge(r mock.Request) mock.Turn {
	h.mu.Lock()
	before := h.beforeReview
	h.mu.Unlock()
	if before != nil {
		before()
	}
	code, _ := os.ReadFile(filepath.Join(h.Repo, "add.py"))
	wrong := strings.Contains(string(code), "a - b")
	ruling, met, verdict, items := "resolved", "yes", "PASS", "[]"
	if wrong {
		ruling, met, verdict, items = "stands", "no", "FIX", `["Make add add"]`
	}
	var rulings, conditions []string
	for _, heading := range regexp.MustCompile(`(?m)^## ([FC]\d+)\b`).FindAllStringSubmatch(r.Text, -1) {
		if id := heading[1]; id[0] == 'F' {
			rulings = append(rulings, fmt.Sprintf(`{"id":%q,"ruling":%q,"reason":"See the return."}`, id, ruling))
		} else {
			conditions = append(conditions, fmt.Sprintf(`{"id":%q,"met":%q,"evidence":"See the return."}`, id, met))
		}
	}
	answer := r.Review()
	if wrong && len(rulings) == 0 {
		answer = r.Review(mock.Finding("add subtracts", "add.py", 2, "return a - b"))
	}
	answer.Text = strings.Replace(answer.Text, `"rulings":[]`, `"rulings":[`+strings.Join(rulings, ",")+"]", 1)
	if len(conditions) > 0 { // a review under a gate with criteria is asked about them too
		const form = `,"verdict":%q,"conditions":[%s],"missedIssues":[],"fixItems":%s,"followUps":[]}`
		answer.Text = strings.TrimSuffix(answer.Text, "}") + fmt.Sprintf(form, verdict, strings.Join(conditions, ","), items)
	}
	return answer
}

// edit changes add.py, and then takes the step.
func (h *hosted) edit(code string, then step) step {
	return func(r mock.Request) mock.Turn {
		if err := os.WriteFile(filepath.Join(h.Repo, "add.py"), []byte(code), 0o600); err != nil {
			h.t.Error(err)
		}
		return then(r)
	}
}

// plan gives the builder's model new steps, and forgets what it was asked.
func (h *hosted) plan(steps ...step) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.steps, h.asked = steps, nil
}

// turn is what came of a prompt.
type turn struct {
	t     *testing.T
	asked []mock.Request
	// shown is all that the host printed.
	shown string
}

func (h *hosted) soFar(shown string) turn {
	h.mu.Lock()
	defer h.mu.Unlock()
	return turn{h.t, slices.Clone(h.asked), shown}
}

// prompt runs the CLI without a terminal. Claude Code gets no permission beyond its skills' and the flags.
func (h *hosted) prompt(prompt string, flags []string, steps ...step) turn {
	h.t.Helper()
	h.plan(steps...)
	args := []string{"-p", prompt, "--output-format", "stream-json", "--verbose", "--include-hook-events",
		"--permission-mode", "default"}
	switch h.cli {
	case "codex":
		args = []string{"exec", "--sandbox", "workspace-write", "--trust", prompt}
	case "gemini":
		args = []string{"-m", "gemini-2.5-flash", "--yolo", "-p", prompt}
	}
	return h.soFar(h.run(h.cli, append(args, flags...)...).String())
}

// requests checks how often the model was asked.
func (u turn) requests(want int) turn {
	u.t.Helper()
	if len(u.asked) != want {
		u.t.Fatalf("the model was asked %d times, want %d\n%s", len(u.asked), want, ending(u.shown))
	}
	return u
}

// told checks that each text reached the model with request n, counted from 0, and not only before.
func (u turn) told(n int, texts ...string) turn {
	u.t.Helper()
	if n >= len(u.asked) {
		u.t.Fatalf("the model was asked only %d times\n%s", len(u.asked), ending(u.shown))
	}
	for _, text := range texts {
		count := strings.Count(u.asked[n].Text, text)
		if count == 0 || n > 0 && count == strings.Count(u.asked[n-1].Text, text) {
			u.t.Fatalf("request %d does not bring %q\n%s", n, text, ending(u.shown))
		}
	}
	return u
}

func (u turn) shows(texts ...string) {
	u.t.Helper()
	for _, text := range texts {
		if !strings.Contains(u.shown, text) {
			u.t.Fatalf("the host did not show %q\n%s", text, ending(u.shown))
		}
	}
}

func ending(s string) string { return s[max(0, len(s)-6000):] }

type sessionStatus struct {
	Gated, Ended   bool
	Owner, Verdict string
	Findings       []struct{ State, Resolution, ResolutionNote string }
}

func (h *hosted) status() (st sessionStatus) {
	h.t.Helper()
	if err := json.Unmarshal([]byte(h.must("gainsay", "status", "--json")), &st); err != nil {
		h.t.Fatal(err)
	}
	return st
}

// block arms the gate for a session, and gives it an open blocker.
func (h *hosted) block(owner string) {
	h.t.Helper()
	h.must("gainsay", "start", "--owner", owner)
	h.write("add.py", buggy)
	h.review(1)
}

// doctor checks what `gainsay doctor` says of the host.
func (h *hosted) doctor(want string) {
	h.t.Helper()
	var report struct {
		Checks []struct{ Group, Name, Detail string }
	}
	out := h.run("gainsay", "doctor", "--json")
	_ = json.Unmarshal([]byte(out.Stdout), &report) // with no checks, the test fails below
	for _, c := range report.Checks {
		if c.Group == "Hosts" && strings.HasPrefix(strings.ToLower(c.Name), h.cli) && strings.Contains(c.Detail, want) {
			return
		}
	}
	h.t.Fatalf("doctor does not say %q of %s: %s", want, h.cli, out)
}

// screen is the CLI on a terminal.
type screen struct {
	*hosted
	socket string
}

func (h *hosted) onScreen(args ...string) *screen {
	h.t.Helper()
	dir, err := os.MkdirTemp("", "tmux") // a socket's path must be short
	if err != nil {
		h.t.Fatal(err)
	}
	s := &screen{h, filepath.Join(dir, "s")}
	s.tmux(append([]string{"new-session", "-d", "-x", "200", "-y", "60", h.cli}, args...)...)
	pid := strings.TrimSpace(s.tmux("display-message", "-p", "#{pane_pid}"))
	kill := h.command("sh", "-c", `kill -KILL -$1; tmux -S "$0" kill-server`, s.socket, pid)
	h.t.Cleanup(func() {
		_, _ = proc.Run(context.Background(), kill) // it may have ended already
		os.RemoveAll(dir)
	})
	return s
}

func (s *screen) tmux(args ...string) string {
	s.t.Helper()
	return s.must("tmux", append([]string{"-f", os.DevNull, "-S", s.socket}, args...)...)
}

func (s *screen) text() string { return s.tmux("capture-pane", "-p", "-J") }

func (s *screen) until(what string, done func() bool) {
	s.t.Helper()
	for start := time.Now(); !done(); time.Sleep(200 * time.Millisecond) {
		if time.Since(start) > 2*time.Minute {
			s.t.Fatalf("waited in vain for %s:\n%s", what, s.text())
		}
	}
}

func (s *screen) await(text string) {
	s.t.Helper()
	s.until(text, func() bool { return strings.Contains(s.text(), text) })
}

// enterLine types a line at Claude Code's prompt.
func (s *screen) enterLine(line string) {
	s.t.Helper()
	s.until("the prompt", func() bool { return strings.Contains(s.text(), "for shortcuts") })
	s.tmux("send-keys", "-l", line)
	s.await("❯\u00a0" + line)
	s.tmux("send-keys", "Enter")
}
