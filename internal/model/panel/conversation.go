package panel

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"gainsay/internal/gate"
	"gainsay/internal/model/backend"
	"gainsay/internal/model/prompt"
)

// Question is what stays the same across the parts of one task.
type Question[T any] struct {
	// Task is "review", "verify" or "assess".
	Task   string
	Schema Schema
	// Opening comes before the first receipt. It should change little from call to call.
	Opening string
	// Closing comes after each part's material.
	Closing string
	Deep    bool
	// Validate tidies an answer, or says why it is invalid.
	Validate func(*T) error
	// Answers, if set, reports whether an answer deals with the item that has this id.
	Answers func(answer *T, id string) bool
	// Passes are further questions, each of which is asked about all the files.
	Passes []Pass[T]
}

// Pass is one of several questions about the same files.
type Pass[T any] struct {
	// Name is empty for the main one.
	Name     string
	Question Question[T]
}

const (
	// maxServings is how often a model may ask for more code.
	maxServings = 2
	// noteRoom is kept free for the notes that a further try adds.
	noteRoom = 400
)

// Room returns how many bytes of material fit in a request of limit bytes.
func (q Question[T]) Room(limit int) int {
	return limit - len(prompt.System(q.Task)) - len(q.Opening) - len(q.Closing) - prompt.ReceiptBytes - noteRoom
}

// preview returns the first request for a part, as a `command` reviewer reads it.
func (q Question[T]) preview(part *prompt.Part) string {
	sealed, _ := prompt.Seal(q.Opening, part.Text()+q.Closing)
	return prompt.System(q.Task) + sealed
}

// Reply is the result of asking about one part.
type Reply[T any] struct {
	Part *prompt.Part
	// Answer is the last valid one. If Err is set, it came before a failed request for more, and is nil if there was none.
	Answer *T
	// ItemsAnswered is true if Answer deals with every item of Part.
	ItemsAnswered bool
	// Pass names the pass that it belongs to.
	Pass  string
	Err   error
	By    gate.Reviewer
	Usage gate.Usage
}

// Ask asks one backend about one part.
func (q Question[T]) Ask(ctx context.Context, b backend.Backend, part *prompt.Part, progress func(string)) Reply[T] {
	r := Reply[T]{Part: part, By: gate.Reviewer{Name: b.Name()}}
	var note string
	for served, retried := 0, false; ; {
		closing := q.Closing + note
		if served == maxServings {
			closing += "\nNo more code can be sent. Give your final answer.\n"
		}
		sealed, receipt := prompt.Seal(q.Opening, part.Text()+closing)
		req := backend.Request{Task: q.Task, System: prompt.System(q.Task), Prompt: sealed, Schema: q.Schema, Deep: q.Deep, Progress: progress}
		reply, err := b.Ask(ctx, req)
		r.Usage.Add(gate.Usage{Calls: 1, PromptBytes: len(req.System) + len(sealed), InputTokens: reply.InputTokens, OutputTokens: reply.OutputTokens})
		r.By.Model = cmp.Or(Clean(reply.Model, 80), r.By.Model)

		var needs []string
		if note = ""; err == nil {
			var invalid error
			if needs, invalid = q.read(&r, reply.Text, receipt, served < maxServings); invalid != nil {
				note = fmt.Sprintf("\nYour last answer was not accepted: %v. Answer again, with the JSON object alone.\n", invalid)
				err = &backend.Error{Backend: b.Name(), Cause: backend.BadAnswer, Detail: invalid.Error(), Cure: "run it again, or try another model"}
			}
		}
		failure, _ := errors.AsType[*backend.Error](err)
		switch {
		case failure != nil && failure.Retry() && !retried:
			retried = true
			progress(string(failure.Cause) + "; trying once more")
			continue
		case err == nil && len(needs) > 0:
			served++
			progress("asked for more code")
			if _, err = part.Serve(ctx, needs); err == nil {
				continue
			}
		}
		r.Err = err
		return r
	}
}

// read stores a valid answer in r, and returns what it asks for if that can still be served.
func (q Question[T]) read(r *Reply[T], reply, receipt string, mayAsk bool) ([]string, error) {
	raw, needs, err := extract(reply, receipt)
	if err != nil {
		return nil, err
	}
	if !mayAsk {
		needs = nil
	}
	answer := new(T)
	if err = json.Unmarshal(raw, answer); err != nil {
		err = describe(err)
	} else if err = q.Validate(answer); err == nil {
		r.Answer = answer
		r.ItemsAnswered = q.Answers != nil && !slices.ContainsFunc(r.Part.Items, func(id string) bool { return !q.Answers(answer, id) })
	}
	if len(needs) > 0 { // the answer is provisional, so it need not be complete
		return needs, nil
	}
	return nil, err
}
