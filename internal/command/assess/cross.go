package assess

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"

	"gainsay/internal/code/change"
	"gainsay/internal/code/snapshot"
	"gainsay/internal/fault"
	"gainsay/internal/gate"
	"gainsay/internal/model/assessment"
	"gainsay/internal/model/panel"
	"gainsay/internal/model/prompt"
	"gainsay/internal/text"
	"gainsay/internal/worktree"
)

// examination is the reviewers' side of one assessment.
type examination struct {
	job      *worktree.Job
	a        *gate.Assessment
	change   *change.Change
	checks   []gate.CheckResult
	taskText string
}

// run fills in the reviewers' side of the assessment, and its Failure if a seat gave no answer.
// A seat that has already answered on this content is not asked again.
func (e examination) run(ctx context.Context) error {
	seats, err := e.job.Seats(ctx, e.a.With)
	if err != nil {
		return err
	}
	if len(seats) == 0 {
		return fault.Usage(`an assessment needs a model, and ` + "`rules`" + ` is none; name one with --with, or in "backend"`)
	}
	opinions := e.job.Session.Opinions(e.a)
	seats = slices.DeleteFunc(seats, func(seat panel.Seat) bool {
		return slices.ContainsFunc(opinions, func(o gate.SeatOpinion) bool { return o.Seat == seat.Name() })
	})
	if len(seats) > 0 {
		fresh, err := e.ask(ctx, seats)
		if err != nil {
			return err
		}
		opinions = append(opinions, fresh...)
	}
	if len(opinions) > 0 {
		assessment.Combine(e.a, opinions)
	}
	e.a.Asked = e.a.Failure == ""
	if e.a.Failure != "" {
		e.a.Partial = opinions
	}
	return nil
}

// ask returns the opinion of each seat that answered about all of the change.
func (e examination) ask(ctx context.Context, seats []panel.Seat) (opinions []gate.SeatOpinion, err error) {
	var readying sync.WaitGroup
	readying.Go(func() { panel.Ready(ctx, seats) })
	defer readying.Wait()
	source := snapshot.New(e.change, e.job.Filter, e.job.Ledger.Cache())
	scope := e.job.Policy.ContextScope
	background, err := e.job.Background(ctx, source, source.Files, scope, false)
	if err != nil {
		return nil, err
	}
	answers := panel.Ask(ctx, seats, panel.Brief[assessment.Answer]{
		Question: func(limit int) panel.Question[assessment.Answer] { return e.question(background, limit) },
		Source:   source,
		Material: prompt.Plan{
			Heading:  "The change",
			Files:    source.Files,
			Excerpts: background.Excerpts,
			Details:  prompt.Details(scope),
			PartNote: assessment.PartNote,
			// A condition is best judged with all of the change in view, so context gives way before it is split.
			Together: true,
		},
		MaxCalls: e.job.Policy.MaxCalls,
	})
	e.a.Usage = answers.Usage
	if answers.Err != nil {
		e.a.Failure = panel.Explain(answers.Err)
	}
	for _, seat := range answers.Seats {
		if parts, by := seat.Final(); len(parts) > 0 {
			opinions = append(opinions, assessment.OfSeat(seat.Name, by, parts))
		}
	}
	return opinions, nil
}

// question never holds the builder's verdict or reason.
func (e examination) question(background worktree.Background, limit int) panel.Question[assessment.Answer] {
	var opening, closing prompt.Writer
	background.WriteGuidelines(&opening, limit)
	opening.Heading("What you assess")
	opening.WriteString(prompt.Text(e.a.Mode))

	worktree.WriteChecks(&closing, e.checks)
	if len(e.checks) == 0 {
		closing.Heading("No checks were run")
	}
	e.writeTask(&closing, limit/20)
	closing.Heading("What was asked for")
	closing.Quote(e.a.Target)
	assessment.WriteConditions(&closing, e.a.Conditions)
	if len(e.a.Builder.FixItems) > 0 {
		closing.Heading("Problems that the author has listed")
		closing.Quote(strings.Join(e.a.Builder.FixItems, "\n"))
	}
	return panel.Question[assessment.Answer]{
		Task:     "assess",
		Schema:   panel.Answer(assessment.Fields()...),
		Opening:  opening.String(),
		Closing:  closing.String(),
		Again:    panel.InFull,
		Deep:     e.a.Deep,
		Validate: func(got *assessment.Answer) error { return got.Validate(e.a.Conditions) },
	}
}

// writeTask shows the task in about limit bytes. For a step it is background, and includes the task's criteria.
func (e examination) writeTask(w *prompt.Writer, limit int) {
	const maxTaskBytes = 6000
	s := e.job.Session
	heading, task := "The task, as it was written", e.taskText
	if s.Gated() {
		task = cmp.Or(s.Gate.TaskText, task)
	}
	if s.Gated() && e.a.Mode == gate.ModeStep {
		heading = "The task that this step belongs to. The step need not finish it"
		unwritten := slices.DeleteFunc(slices.Clone(s.Gate.Criteria), func(c string) bool { return strings.Contains(task, c) })
		task = text.Join("\n", s.Gate.Task, strings.Join(unwritten, "\n"), task)
	}
	if strings.TrimSpace(task) != "" {
		w.Heading("%s", heading)
		w.Quote(text.Clip(task, min(limit, maxTaskBytes)))
	}
}
