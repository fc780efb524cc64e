package review

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"gainsay/internal/code/secret"
	"gainsay/internal/code/snapshot"
	"gainsay/internal/config"
	"gainsay/internal/fault"
	"gainsay/internal/finding/match"
	"gainsay/internal/gate"
	"gainsay/internal/model/panel"
	"gainsay/internal/model/prompt"
	"gainsay/internal/worktree"
)

// Question is about the finding with the id About, or if that is empty, about the change.
type Question struct{ About, Text, With string }

// Answer is a reviewer's reply to a Question.
type Answer struct {
	About    string        `json:"finding,omitempty"`
	Text     string        `json:"answer"`
	Reviewer gate.Reviewer `json:"reviewer"`
	Usage    gate.Usage    `json:"usage"`
}

// reply is what the reviewer returns.
type reply struct {
	Answer panel.Loose `json:"answer"`
}

const maxAnswerBytes = 16_000

func (r *reply) validate() error {
	if strings.TrimSpace(string(r.Answer)) == "" {
		return errors.New(`its "answer" is empty`)
	}
	return nil
}

// Ask puts a question to the reviewer. It takes no round, runs no check and stores nothing.
func Ask(ctx context.Context, w *worktree.Worktree, q Question) (*Answer, error) {
	if q.Text == "" || len(q.Text) > MaxFocusBytes {
		const usage = "give a question of up to %d bytes, as in: gainsay ask F1 when does this fail?"
		return nil, fault.Usage(fmt.Sprintf(usage, MaxFocusBytes))
	}
	job, err := w.Consult(ctx)
	if err != nil {
		return nil, err
	}
	defer job.Close()
	brief, err := briefFor(ctx, job, q)
	if err != nil {
		return nil, err
	}
	seats, err := job.Seats(ctx, strings.Fields(q.With))
	if err != nil {
		return nil, err
	}
	if len(seats) == 0 {
		return nil, fault.Usage("a question needs a model, and `rules` is none; name one with --with")
	}
	answers := panel.Ask(ctx, seats[len(seats)-1:], brief) // the last seat is the one that With names
	if answers.Err != nil {
		return nil, errors.New(panel.Explain(answers.Err))
	}
	replies, by := answers.Seats[0].Final()
	return &Answer{strings.ToUpper(q.About), panel.Clean(replies[0].Answer, maxAnswerBytes), by, answers.Usage}, nil
}

func briefFor(ctx context.Context, job *worktree.Job, q Question) (brief panel.Brief[reply], err error) {
	ch, err := job.Read(ctx)
	if err != nil {
		return brief, err
	}
	var closing prompt.Writer
	closing.Heading("The question")
	closing.Say("No other request deals with it, so ask for whatever you are not shown.")
	closing.Quote(secret.Mask(q.Text))
	question := panel.Question[reply]{
		Task:     "ask",
		Schema:   panel.Answer(panel.Text("answer")),
		Closing:  closing.String(),
		Again:    panel.InFull,
		Validate: (*reply).validate,
	}
	source := snapshot.New(ch, job.Filter, job.Ledger.Cache())
	brief = panel.Brief[reply]{
		Question: func(int) panel.Question[reply] { return question },
		Source:   source,
		Material: prompt.Plan{
			Heading:  "The change",
			Files:    source.Files,
			Details:  prompt.Details(config.ContextDiff),
			Together: true,
		},
		OneCall: true,
	}
	if q.About == "" {
		return brief, nil
	}
	f := job.Session.Finding(q.About)
	if f == nil {
		return brief, gate.UnknownID(q.About)
	}
	if f.File != "" && !source.Allows(f.File) {
		return brief, fault.Usage(f.ID + " quotes a file that may not be sent now; bring it back into the review first")
	}
	placed := f
	if err := source.Fetch(ctx, []string{f.File}); err == nil {
		placed = new(match.NewPlacer(source).Follow(f, nil).Finding)
	}
	brief.Material = prompt.Plan{ItemsHeading: "\n# The finding\n", Items: []prompt.Item{item(placed)}, Marked: true}
	return brief, nil
}
