package cli

import (
	"strings"

	"gainsay/internal/cli/term"
	"gainsay/internal/command/review"
)

type askCmd struct {
	Question words  `arg:"" sep:"none" help:"The question, in free text. Begin with a finding's id to ask about that."`
	With     string `placeholder:"A" help:"The reviewer to ask."`
}

func (c *askCmd) Run(a *app) error {
	q := review.Question{Text: c.Question.String(), With: c.With}
	first, rest, _ := strings.Cut(q.Text, " ")
	if id := strings.TrimRight(first, ":,"); isFindingID(id) {
		q.About, q.Text = id, strings.TrimSpace(rest)
	}
	w, err := a.open()
	if err != nil {
		return err
	}
	answer, err := review.Ask(a.ctx, w, q)
	if err != nil {
		return err
	}
	return a.print(answer, func(p *term.Page) { p.Answer(answer) })
}

func isFindingID(word string) bool {
	return len(word) > 1 && strings.EqualFold(strings.TrimRight(word, "0123456789"), "F")
}
