package backend

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"gainsay/internal/proc"
)

// turn is what one run of a CLI has said.
type turn struct {
	Reply
	// ended is set once the CLI has reported success. Its exit status alone does not show that.
	ended bool
	// session is the name by which the CLI can carry the conversation on.
	session string
	// problem is the CLI's account of a failure, and status the HTTP status behind it.
	problem string
	status  int

	stderr string
	exit   error
}

// stream runs a CLI that prints an event a line, with the prompt on its stdin. read adds each event to the turn.
func stream[E any](ctx context.Context, req Request, cmd proc.Cmd, read func(*turn, E)) *turn {
	t := &turn{}
	cmd.Stdin = strings.NewReader(req.Prompt)
	cmd.EachLine = func(line []byte) {
		var event E
		if decode(line, &event) {
			read(t, event)
		}
	}
	res, err := req.Thread.dir.run(ctx, cmd)
	t.stderr, t.exit = string(res.Stderr), err
	return t
}

// conclude returns the turn's reply and keeps its session for the next, or else names its failure.
func (t *turn) conclude(req Request) (Reply, error) {
	switch {
	case !exited(t.exit):
		return Reply{}, t.exit
	case t.exit != nil || !t.ended:
		return Reply{}, t.failure()
	}
	req.Thread.id = t.session
	return t.Reply, nil
}

const rejection = `(?i)(unknown (configuration field|feature flag|option|argument|flag)|` +
	`unexpected argument|flag provided but not defined).*`

// failure names the cause of a failed turn. Without an account from its events, the end of its stderr has to do.
func (t *turn) failure() *Error {
	// A complaint about an option comes first, often before a page of help.
	if line := regexp.MustCompile(rejection).FindString(fmt.Sprint(t.exit)); line != "" && t.problem == "" {
		return &Error{Cause: Misconfigured, Detail: line, Cure: "update the CLI and gainsay: they do not agree on the options"}
	}
	return failure(t.status, cmp.Or(t.problem, lastWords(t.exit)))
}

// exited reports whether err is nil or only a bad exit status, so that the output tells the story.
func exited(err error) bool {
	_, ok := errors.AsType[*proc.ExitError](err)
	return ok || err == nil
}

// lastWords describes a process that ended badly by the end of its stderr, where the reason usually is.
func lastWords(err error) string {
	exit, ok := errors.AsType[*proc.ExitError](err)
	if !ok {
		return "it ended without an answer"
	}
	short := proc.ExitError{Name: "it", Code: exit.Code}
	lines := strings.Split(exit.Stderr, "\n")
	for i := len(lines) - 1; i >= 0; i-- {
		if short.Stderr != "" && len(short.Stderr)+len(lines[i]) > maxDetail*3/4 {
			break
		}
		short.Stderr = strings.TrimSpace(lines[i] + "\n" + short.Stderr)
	}
	return short.Error()
}

// tokenUsage holds the counts that the CLIs report. Each gives only some.
type tokenUsage struct {
	Input      int `json:"input_tokens"`
	Output     int `json:"output_tokens"`
	Cached     int `json:"cached_input_tokens"`
	Thinking   int `json:"thinking_tokens"`
	CacheRead  int `json:"cache_read_input_tokens"`
	CacheWrite int `json:"cache_creation_input_tokens"`
}

// structuredOr returns the answer that a CLI checked against the schema, or else the model's last words.
func structuredOr(structured json.RawMessage, words string) string {
	if len(structured) == 0 || string(structured) == "null" {
		return words
	}
	return string(structured)
}
