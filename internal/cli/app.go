package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"gainsay/internal/cli/term"
	"gainsay/internal/code/git"
	"gainsay/internal/code/secret"
	"gainsay/internal/command/detach"
	"gainsay/internal/config"
	"gainsay/internal/fault"
	"gainsay/internal/gate"
	"gainsay/internal/ledger"
	"gainsay/internal/report"
	"gainsay/internal/text"
	"gainsay/internal/worktree"
)

// The exit codes.
const (
	exitDone       = 0
	exitBlocked    = 1
	exitUsage      = 2
	exitIncomplete = 3
)

// exit ends a command that has already printed its result.
type exit int

func (e exit) Error() string { return fmt.Sprintf("exit status %d", int(e)) }

// app is what every command runs with.
type app struct {
	Env
	ctx      context.Context
	json     bool
	progress *progress
	// printed is true once the one JSON document is out.
	printed bool
}

func (a *app) open() (*worktree.Worktree, error) {
	w, err := worktree.Open(a.ctx, a.Dir, a.Caller)
	if err == nil {
		w.Notify, w.Progress = a.progress.notify, a.progress.update
	}
	return w, err
}

// print writes doc with --json, and otherwise the page that draw makes.
func (a *app) print(doc any, draw func(*term.Page)) error {
	a.progress.stop()
	a.printed = true
	if a.json {
		data, err := json.Marshal(doc)
		if err == nil {
			_, err = io.WriteString(a.Stdout, text.SafeJSON(report.WithoutDigests(string(data), true))+"\n")
		}
		return err
	}
	page := &term.Page{Style: a.Style}
	draw(page)
	_, err := io.WriteString(a.Stdout, page.String())
	return err
}

// failure is an error in JSON.
type failure struct {
	Code    string `json:"code"`
	Message string `json:"message"`
	Next    string `json:"next,omitempty"`
}

// classify returns the exit code of an error, and the error in JSON.
func classify(err error) (int, *failure) {
	if err == nil {
		return exitDone, nil
	}
	if stored, ok := errors.AsType[*detach.Failure](err); ok {
		return stored.Exit, &failure{stored.Code, stored.Message, stored.Next}
	}
	f := &failure{Code: "failed", Message: secret.Mask(err.Error()), Next: secret.Mask(fault.Next(err))}
	if refusal, ok := errors.AsType[*fault.Refusal](err); ok {
		f.Code = cmp.Or(refusal.Code, "refused")
		return exitBlocked, f
	}
	switch {
	case is[*ledger.DamagedError](err):
		f.Code = gate.LedgerDamaged
		return exitBlocked, f
	case isBadUsage(err):
		f.Code = "usage"
		return exitUsage, f
	}
	return exitIncomplete, f
}

// isBadUsage reports whether the caller can mend err in the command line or the config.
func isBadUsage(err error) bool {
	return is[fault.Usage](err) ||
		is[*config.Error](err) ||
		is[*git.RevError](err) ||
		errors.Is(err, git.ErrNoRepo)
}

func is[E error](err error) bool {
	_, ok := errors.AsType[E](err)
	return ok
}

// explained rewords an error that only says that a signal, or the end of a server, stopped the command.
func (a *app) explained(err error) error {
	if a.ctx.Err() == nil || !errors.Is(err, a.ctx.Err()) && !errors.Is(err, context.Cause(a.ctx)) {
		return err
	}
	const interrupted = "interrupted before it was done"
	if next := fault.Next(err); next != "" { // such an error says how far the command got
		reword := strings.NewReplacer(context.Cause(a.ctx).Error(), interrupted, a.ctx.Err().Error(), interrupted)
		return fault.WithNext(errors.New(reword.Replace(err.Error())), next)
	}
	return errors.New(interrupted + "; run the command again")
}

// finish reports how a command ended, and returns its exit code.
func (a *app) finish(err error) int {
	a.progress.stop()
	if code, ok := errors.AsType[exit](err); ok {
		return int(code)
	}
	code, f := classify(a.explained(err))
	if f == nil {
		return code
	}
	message := a.ErrStyle.Notice(text.Clip(text.Safe(f.Message), 1600))
	if f.Next != "" {
		message += "Next: " + text.Clip(text.Line(f.Next), 300) + "\n"
	}
	fmt.Fprint(a.Stderr, message)
	if a.json && !a.printed {
		doc := struct {
			Outcome gate.Outcome  `json:"outcome"`
			Error   *failure      `json:"error"`
			Reasons []gate.Reason `json:"reasons,omitempty"`
		}{Outcome: gate.Incomplete, Error: f}
		if slices.Contains([]string{gate.LedgerDamaged, gate.RoundLimit, gate.AwaitingPerson}, f.Code) {
			doc.Reasons = []gate.Reason{{Code: f.Code, Message: f.Message}}
		}
		_ = a.print(doc, nil) // the error is on stderr already
	}
	return code
}
