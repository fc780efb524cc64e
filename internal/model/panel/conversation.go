package panel

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"gainsay/internal/gate"
	"gainsay/internal/model/backend"
	"gainsay/internal/model/prompt"
	"gainsay/internal/text"
)

// maxTurns is how many answers a model may give about one part. All but the last may ask for more code.
const maxTurns = 4

// Reply is the result of one conversation, which is about one part.
type Reply[T any] struct {
	Part *prompt.Part
	// Pass names the pass that it belongs to.
	Pass string
	// Answer is the last valid one. If Err is set, it is provisional or nil.
	Answer *T
	// ItemsAnswered is true if Answer deals with every item of Part.
	ItemsAnswered bool
	// Said holds, in order, all that could be read of the model's answers, the rejected ones too.
	Said []Statement[T]
	// Unsent lists the code that the model asked for and never got.
	Unsent []string
	Err    error
	By     gate.Reviewer
	Usage  gate.Usage
}

// Statement is one answer of a conversation.
type Statement[T any] struct {
	Answer *T
	// Whole is true if the answer was complete JSON with the right receipt.
	Whole bool
}

// conversation is the exchange with one backend about one part.
type conversation[T any] struct {
	question Question[T]
	backend  backend.Backend
	progress func(string)

	first string
	// spare is the room that the first request leaves for the later turns.
	spare  int
	turns  []turn
	thread *backend.Thread
	// continues is true if the thread holds all that came before the last of turns.
	continues bool
	servings  int
	reply     Reply[T]
}

// turn is a model's answer, with gainsay's response to it.
type turn struct{ answer, response string }

// Ask asks one backend about one part. It serves the code that the model asks
// for, and tries once more after a failure that may pass.
func (q Question[T]) Ask(ctx context.Context, b backend.Backend, part *prompt.Part, progress func(string)) Reply[T] {
	c := conversation[T]{
		question: q,
		backend:  b,
		progress: progress,
		first:    part.Text() + q.Closing,
		spare:    part.Spare() + noteRoom,
		thread:   &backend.Thread{},
		reply:    Reply[T]{Part: part, Pass: q.Pass},
	}
	defer func() { c.thread.Close() }()
	retried := false
	for c.reply.Err == nil {
		answer, err := c.next(ctx)
		switch {
		case worthRetrying(err) && !retried:
			retried = true
			c.startOver(answer)
		case err != nil:
			c.reply.Err = err
		case len(answer.needs) > 0 && c.mayAsk():
			c.reply.Err = c.serve(ctx, answer)
		default:
			c.noteUnsent(answer.needs)
			return c.reply
		}
	}
	return c.reply
}

func (c *conversation[T]) mayAsk() bool { return c.servings < maxTurns-1 }

// next makes one request, and takes in what can be read of the reply.
func (c *conversation[T]) next(ctx context.Context) (reading, error) {
	request, receipt := c.request()
	reply, err := c.backend.Ask(ctx, request)
	sent := len(request.System) + len(request.Prompt)
	if reply.Continued {
		sent = len(request.FollowUp)
	}
	c.reply.Usage.Add(gate.Usage{
		Calls:        1,
		PromptBytes:  sent,
		InputTokens:  reply.InputTokens,
		OutputTokens: reply.OutputTokens,
		CachedTokens: reply.CachedTokens,
	})
	if reply.InputTokens+reply.OutputTokens == 0 {
		c.reply.Usage.Uncounted++
	}
	c.reply.By.Model = cmp.Or(Clean(reply.Model, 80), c.reply.By.Model)

	answer := read(reply.Text, receipt, c.question.Schema)
	for _, draft := range answer.drafts {
		_, _ = c.takeIn(draft, false) // a draft need not be valid
	}
	if answer.err == nil {
		answer.err = c.takeFinal(answer, err == nil)
	}
	if err != nil {
		answer.err = nil // the fault is not the model's
		return answer, err
	}
	if answer.err != nil {
		const cure = "run it again, or try another model"
		err = &backend.Error{Backend: c.backend.Name(), Cause: backend.BadAnswer, Detail: answer.err.Error(), Cure: cure}
	}
	return answer, err
}

// takeIn decodes and keeps an answer, and says why it is invalid if it is.
func (c *conversation[T]) takeIn(raw json.RawMessage, whole bool) (*T, error) {
	answer := new(T)
	// A field of the wrong type is passed over, and the rest is decoded all the same.
	err := describe(json.Unmarshal(raw, answer))
	err = cmp.Or(err, c.question.Validate(answer))
	c.reply.Said = append(c.reply.Said, Statement[T]{answer, whole})
	return answer, err
}

// takeFinal keeps the answer of a reply. One that asks for more code is provisional, and need not be complete.
func (c *conversation[T]) takeFinal(reply reading, whole bool) error {
	answer, err := c.takeIn(reply.final, whole)
	if err == nil && whole {
		unanswered := func(id string) bool { return c.question.Answers == nil || !c.question.Answers(answer, id) }
		c.reply.Answer = answer
		c.reply.ItemsAnswered = !slices.ContainsFunc(c.reply.Part.Items, unanswered)
	}
	if len(reply.needs) > 0 && c.mayAsk() {
		return nil
	}
	return err
}

// serve adds a turn with the code that an answer asks for.
func (c *conversation[T]) serve(ctx context.Context, answer reading) error {
	c.progress("asked for more code")
	served, err := c.reply.Part.Serve(ctx, answer.needs)
	for _, need := range answer.needs {
		c.reply.Unsent = slices.DeleteFunc(c.reply.Unsent, func(unsent string) bool { return unsent == shortNeed(need) })
	}
	c.noteUnsent(served.Unmet)
	c.servings++
	c.continues = true
	var w prompt.Writer
	w.WriteString(served.Text)
	w.Heading("Answer again")
	w.WriteString(c.question.Again)
	if !c.mayAsk() {
		w.Say("No more code can be sent. Give your final answer.")
	}
	c.turns = append(c.turns, turn{answer.shown, w.String()})
	return err
}

// startOver prepares a further try, in a new thread: the old one may lack part of the prompt.
func (c *conversation[T]) startOver(answer reading) {
	c.progress("no usable answer; trying once more")
	c.thread.Close()
	c.thread = &backend.Thread{}
	c.continues = false
	if answer.err == nil && answer.shown == "" {
		return
	}
	var w prompt.Writer
	w.Heading("Answer again")
	w.Say("Your last answer was not accepted: %v. Answer with the JSON object alone.", cmp.Or(answer.err, errCutOff))
	if answer.shown != "" {
		w.Say("Only what is quoted above could be read. Give again whatever else you had found.")
		w.WriteString(c.question.Again)
	}
	c.turns = append(c.turns, turn{answer.shown, w.String()})
}

func (c *conversation[T]) noteUnsent(needs []string) {
	for _, need := range needs {
		c.reply.Unsent = append(c.reply.Unsent, shortNeed(need))
	}
}

func shortNeed(need string) string { return text.Line(Clean(need, 120)) }

// request returns the next request, and the receipt that its answer must give.
func (c *conversation[T]) request() (backend.Request, string) {
	q := c.question
	request := backend.Request{
		Task:     q.Task,
		System:   q.system(),
		Schema:   q.Schema,
		Deep:     q.Deep,
		Thread:   c.thread,
		Progress: c.progress,
	}
	var receipt string
	request.Prompt, receipt = prompt.Seal(q.Opening, c.transcript())
	if c.continues {
		request.FollowUp = c.turns[len(c.turns)-1].response + "\nreceipt: " + receipt[len(receipt)/2:] + "\n"
	}
	return request, receipt
}

// transcript returns all turns as one text. The model's own answers are shortened if it would not fit otherwise.
func (c *conversation[T]) transcript() string {
	const overhead = 40
	spare := c.spare
	for _, t := range c.turns {
		spare -= len(t.response) + overhead
	}
	var w prompt.Writer
	w.WriteString(c.first)
	for _, t := range c.turns {
		if answer := text.Clip(text.Safe(t.answer), max(spare/len(c.turns), 0)); strings.HasPrefix(answer, "{") {
			w.Heading("Your answer")
			w.Quote(answer)
		}
		w.WriteString(t.response)
	}
	return w.String()
}
