//go:build unix

package script

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/creack/pty"
	"github.com/rogpeppe/go-internal/testscript"
)

var commands = map[string]func(*testscript.TestScript, bool, []string){
	"gainsay": positive(run),
	"person":  positive(person),
	"git":     positive(func(ts *testscript.TestScript, args []string) { ts.Check(ts.Exec("git", args...)) }),
	"write":   positive(func(ts *testscript.TestScript, args []string) { write(ts, args, os.O_TRUNC) }),
	"append":  positive(func(ts *testscript.TestScript, args []string) { write(ts, args, os.O_APPEND) }),
	"config":  positive(config),
	"mode":    positive(mode),
	"calls":   positive(calls),
	"keep":    positive(func(ts *testscript.TestScript, args []string) { keep(ts, args[0]) }),
	"await":   positive(await),
	"github":  positive(github),
	"event":   positive(event),
	"hook":    positive(hook),
	"json":    positive(checkJSON),
}

func positive(do func(*testscript.TestScript, []string)) func(*testscript.TestScript, bool, []string) {
	return func(ts *testscript.TestScript, neg bool, args []string) {
		if neg || len(args) == 0 {
			ts.Fatalf("this command takes arguments, and no !")
		}
		do(ts, args)
	}
}

// wantCode splits a leading =N, the exit code to expect, from args.
func wantCode(args []string) (int, []string) {
	if code, err := strconv.Atoi(strings.TrimPrefix(args[0], "=")); err == nil {
		return code, args[1:]
	}
	return 0, args
}

func checkCode(ts *testscript.TestScript, want int, err error) {
	got := 0
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		got = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if got != want {
		ts.Fatalf("exit code %d, want %d", got, want)
	}
}

// gainsay [=CODE] ARG...: runs gainsay as an agent would, with no terminal.
func run(ts *testscript.TestScript, args []string) {
	want, args := wantCode(args)
	checkCode(ts, want, ts.Exec("gainsay", args...))
}

// person [=CODE] ARG...: runs gainsay with a terminal on stdin.
func person(ts *testscript.TestScript, args []string) {
	want, args := wantCode(args)
	keyboard, terminal, err := pty.Open()
	ts.Check(err)
	defer keyboard.Close()
	defer terminal.Close()
	checkCode(ts, want, ts.Exec("sh", append([]string{"-c", `exec gainsay "$@" <"$0"`, terminal.Name()}, args...)...))
}

// write FILE LINE..., append FILE LINE...
func write(ts *testscript.TestScript, args []string, flag int) {
	name := ts.MkAbs(args[0])
	ts.Check(os.MkdirAll(filepath.Dir(name), 0o777))
	f, err := os.OpenFile(name, os.O_CREATE|os.O_WRONLY|flag, 0o666)
	ts.Check(err)
	_, err = f.WriteString(strings.Join(args[1:], "\n") + "\n")
	ts.Check(errors.Join(err, f.Close()))
}

// config KEYS [FAKE_KEYS]: rewrites the user's config, as in config '"maxRounds": 2' '"timeout": "1s"'.
func config(ts *testscript.TestScript, args []string) {
	lists := make([]string, 2)
	for i, keys := range args {
		if keys != "" {
			lists[i] = keys + ","
		}
	}
	ts.Check(os.WriteFile(ts.Getenv("GAINSAY_CONFIG"), userConfig(ts.Getenv("WORK"), lists[0], lists[1]), 0o600))
}

// mode REVIEWER [MODE...]: sets how a fake reviewer behaves. See test/fakereviewer.
func mode(ts *testscript.TestScript, args []string) {
	write(ts, append([]string{filepath.Join(ts.Getenv("WORK"), args[0], "mode")}, args[1:]...), os.O_TRUNC)
}

// calls REVIEWER N: checks how often a fake reviewer has been called in all.
func calls(ts *testscript.TestScript, args []string) {
	prompts, err := filepath.Glob(filepath.Join(ts.Getenv("WORK"), args[0], "prompt.[0-9]*"))
	ts.Check(err)
	if strconv.Itoa(len(prompts)) != args[1] {
		ts.Fatalf("%s was called %d times, want %s", args[0], len(prompts), args[1])
	}
}

// keep NAME: sets a variable to what the last command printed.
func keep(ts *testscript.TestScript, name string) {
	ts.Setenv(name, strings.TrimSpace(ts.ReadFile("stdout")))
}

// await FILE: waits for a file to appear.
func await(ts *testscript.TestScript, args []string) {
	for start := time.Now(); time.Since(start) < time.Minute; time.Sleep(5 * time.Millisecond) {
		if _, err := os.Stat(ts.MkAbs(args[0])); err == nil {
			return
		}
	}
	ts.Fatalf("%s never appeared", args[0])
}

// hook silent|block|notdone|tell [again] [SESSION]: fires the stop hook from the
// current folder, and checks its answer. With again, the turn has been blocked before.
func hook(ts *testscript.TestScript, args []string) {
	session, again := "s1", false
	for _, arg := range args[1:] {
		if arg == "again" {
			again = true
		} else {
			session = arg
		}
	}
	input := fmt.Sprintf(`{"hook_event_name":"Stop","session_id":%q,"cwd":%q,"stop_hook_active":%t}`,
		session, ts.MkAbs("."), again)
	ts.Check(ts.Exec("sh", "-c", `printf %s "$0" | gainsay hook stop`, input))
	out, got := ts.ReadFile("stdout"), "silent"
	if out != "" {
		var reply struct{ Decision, Reason, SystemMessage string }
		ts.Check(json.Unmarshal([]byte(out), &reply))
		switch {
		case len(reply.Reason)+len(reply.SystemMessage) >= 2000:
			got = "too long"
		case reply.Decision == "block" && strings.Contains(reply.Reason, "\nNext: gainsay "):
			got = "block"
		case reply.Decision == "" && strings.HasPrefix(reply.SystemMessage, "gainsay: NOT DONE"):
			got = "notdone"
		case reply.Decision == "":
			got = "tell"
		}
	}
	if got != args[0] || got == "silent" && out != "" {
		ts.Fatalf("the hook's answer is %s, want %s", got, args[0])
	}
}

// json PATH=VALUE...: checks that stdout is one JSON document with these values.
// In a path, an array takes an index, len for its length, or an element's id or code.
func checkJSON(ts *testscript.TestScript, args []string) {
	var doc any
	ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &doc))
	for _, arg := range args {
		path, want, _ := strings.Cut(arg, "=")
		value := doc
		for key := range strings.SplitSeq(path, ".") {
			value = child(value, key)
		}
		if got := fmt.Sprint(value); got != want && (value != nil || want != "null") {
			ts.Fatalf("%s is %s, want %s", path, got, want)
		}
	}
}

func child(value any, key string) any {
	switch v := value.(type) {
	case map[string]any:
		return v[key]
	case []any:
		if key == "len" {
			return len(v)
		}
		for i, element := range v {
			if strconv.Itoa(i) == key || child(element, "id") == key || child(element, "code") == key {
				return element
			}
		}
	}
	return nil
}
