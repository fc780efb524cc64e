package backend

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"gainsay/internal/caller"
	"gainsay/internal/config"
)

func TestCommandContract(t *testing.T) {
	m := newMachine(t)
	m.installAt(filepath.Join(m.root, "tools", "judge"), act{Stdout: "\ufeff{}"})
	m.write(m.root, "rules.md", "")
	m.write(m.root, "run", "")
	written := []string{"tools/judge", "run", "rules.md", "org/model-2.5", "~/x", "a; $b"}
	m.cfg.Backends["mine"] = config.Backend{Model: "m1", Command: written}
	hidden := []string{"GIT_DIR", "GIT_INDEX_FILE", "CLAUDECODE", "CLAUDE_CODE_SESSION_ID", "CODEX_THREAD_ID", "GEMINI_CLI"}
	for _, name := range append(hidden, "MY_SETTING") {
		t.Setenv(name, "set")
	}

	reply, err := m.ask("mine")
	wantReply(t, reply, err, Reply{Text: "{}", Model: "m1"})
	seen := m.calls()[0]
	want := []string{"run", filepath.Join(m.root, "rules.md"), "org/model-2.5", filepath.Join(m.home, "x"), "a; $b"}
	if !slices.Equal(seen.Args, want) {
		t.Errorf("arguments %q, want %q", seen.Args, want)
	}
	if seen.Stdin != "Judge it.\n\n"+question.Prompt || seen.Schema != string(question.Schema) {
		t.Errorf("stdin %q, schema %q", seen.Stdin, seen.Schema)
	}
	if len(seen.Files) > 0 || exists(filepath.Dir(seen.Dir)) {
		t.Errorf("the folder %s held %q, or was left behind", seen.Dir, seen.Files)
	}
	wantWords(t, strings.Join(seen.Env, "\n"), "GAINSAY_TASK=review", caller.ReviewerEnv+"=1", "MY_SETTING=set")
	for _, name := range hidden {
		if slices.Contains(seen.Env, name+"=set") {
			t.Errorf("%s was passed on", name)
		}
	}
}

func TestACommandGetsEveryTurn(t *testing.T) {
	m := newMachine(t)
	m.install("judge", act{Stdout: "{}"})
	m.cfg.Backends["mine"] = config.Backend{Command: []string{"judge"}}
	b, req := m.get("mine"), question
	req.Thread = &Thread{}
	defer req.Thread.Close()
	for i, followUp := range []string{"", "more"} {
		req.FollowUp = followUp
		reply, err := b.Ask(t.Context(), req)
		wantReply(t, reply, err, Reply{Text: "{}"})
		wantWords(t, m.calls()[i].Stdin, req.Prompt)
	}
}

func TestCommandFailures(t *testing.T) {
	key := "sk-" + strings.Repeat("a1", 12)
	for name, c := range map[string]struct {
		act   act
		cause Cause
		words string
	}{
		"empty":               {act{Stdout: " \n"}, BadAnswer, "empty"},
		"endless":             {act{Endless: true}, BadAnswer, "without end"},
		"crash after answer":  {act{Stdout: "{}", Stderr: strings.Repeat("noise\n", 999) + "boom", Exit: 2}, Crashed, "boom"},
		"hang":                {act{Stdout: "{}", Hang: true}, TimedOut, "backends.mine.timeout"},
		"escape sequence":     {act{Stderr: "a\x1b[2Jb", Exit: 1}, Crashed, `a\x1b[2Jb`},
		"key by its shape":    {act{Stderr: "bad " + key + " here", Exit: 1}, Crashed, "bad [hidden] here"},
		"key by its variable": {act{Stderr: "bad plain-words here", Exit: 1}, Crashed, "bad [hidden] here"},
	} {
		t.Run(name, func(t *testing.T) {
			m := newMachine(t)
			t.Setenv("SOME_TOKEN", "plain-words")
			m.install("judge", c.act)
			set := config.Backend{Command: []string{"judge"}}
			if c.act.Hang {
				set.Timeout = config.Duration(100 * time.Millisecond)
			}
			m.cfg.Backends["mine"] = set
			_, err := m.ask("mine")
			wantCause(t, err, c.cause, c.words)
		})
	}
}

func TestCommandIsNotStartedInVain(t *testing.T) {
	m := newMachine(t)
	m.cfg.Backends["mine"] = config.Backend{Command: []string{"judge"}, MaxPromptBytes: 10}
	_, err := m.ask("mine")
	wantCause(t, err, NotInstalled, "judge")

	m.install("judge", act{Stdout: "{}"})
	_, err = m.ask("mine")
	wantCause(t, err, TooLong, "limit is 10")
	if len(m.calls()) > 0 {
		t.Error("it was started")
	}
}

func TestInterruptIsNotAFailureOfTheBackend(t *testing.T) {
	m := newMachine(t)
	m.install("agy", act{Stdout: `{"event":"init"}` + "\n", Hang: true})
	b := m.get("agy")
	ctx, cancel := context.WithCancel(t.Context())
	req := question
	req.Progress = func(string) { cancel() }
	if _, err := b.Ask(ctx, req); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}

	b = m.get("agy")
	_, interrupted := b.Ready(ctx)
	if _, err := b.Ready(t.Context()); !errors.Is(interrupted, context.Canceled) || err != nil {
		t.Errorf("got %v, then %v", interrupted, err)
	}
}
