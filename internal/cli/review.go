package cli

import (
	"fmt"
	"slices"
	"strings"

	"gainsay/internal/cli/term"
	"gainsay/internal/code/diff"
	"gainsay/internal/command/review"
	"gainsay/internal/config"
	"gainsay/internal/fault"
	"gainsay/internal/finding"
	"gainsay/internal/gate"
	"gainsay/internal/worktree"
)

type reviewCmd struct {
	Focus words `arg:"" optional:"" sep:"none" help:"What to take extra care over, in free text."`

	scopeFlags

	With        []string `placeholder:"A" help:"The reviewer, or several as a panel. There is no fallback."`
	Context     string   `placeholder:"diff|files|repo" help:"How much code to send with the change."`
	Adversarial bool     `help:"Try to break confidence in the change, along a checklist."`
	Deep        bool     `help:"Ask three different questions, at the reviewer's deepEffort."`
	Full        bool     `help:"Send the whole change, whatever was reviewed before, and run failed checks again."`
	DryRun      bool     `xor:"run" help:"Print the prompts, and call no one."`
	Detach      bool     `xor:"run" help:"Return at once, and review in the background. The command wait gives the result."`
	PolicyFrom  string   `placeholder:"REV" help:"Read the repository's config from REV, and not from the change."`
}

// words are free text, which the shell has split.
type words []string

func (w words) String() string { return strings.TrimSpace(strings.Join(w, " ")) }

func (*reviewCmd) Help() string {
	return `With no scope flag, the change is HEAD against the working tree, new files included.
In a gated session it is everything since the pinned base, and a scope flag makes a side review.

Examples:

  gainsay review
  gainsay review --base main focus on the SQL
  gainsay review --pr 12 --path src/api
  gainsay review --plan docs/design.md
  gainsay review --with codex,claude --adversarial`
}

// reviewJSON is the output of `review --json`.
type reviewJSON struct {
	Outcome   gate.Outcome       `json:"outcome,omitempty"`
	Round     int                `json:"round"`
	Session   string             `json:"session"`
	Gated     bool               `json:"gated"`
	Base      string             `json:"base"`
	Tree      string             `json:"tree"`
	Files     []string           `json:"files"`
	Reviewers []gate.Reviewer    `json:"reviewers"`
	Risk      string             `json:"risk"`
	Summary   string             `json:"summary"`
	Findings  []*finding.Finding `json:"findings"`
	Skipped   []diff.Skipped     `json:"skipped"`
	Reused    gate.Reuse         `json:"reused,omitzero"`
	Usage     gate.Usage         `json:"usage"`
	Prompts   []string           `json:"prompts,omitempty"`
	Error     *failure           `json:"error,omitempty"`
	*gate.Decision
}

func (c *reviewCmd) Run(a *app, w *worktree.Worktree) error {
	opts := review.Options{
		Dir:         a.here(),
		With:        c.With,
		Context:     strings.ToLower(c.Context),
		Focus:       c.Focus.String(),
		Adversarial: c.Adversarial,
		Deep:        c.Deep,
		Full:        c.Full,
		DryRun:      c.DryRun,
	}
	if !slices.Contains([]string{"", config.ContextDiff, config.ContextFiles, config.ContextRepo}, opts.Context) {
		return fault.Usage(fmt.Sprintf("--context %q is none of diff, files and repo", c.Context))
	}
	var err error
	if opts.Scope, opts.Input, err = c.read(a, w.Repo.Root); err != nil {
		return err
	}
	if c.Detach {
		return c.detach(a, opts)
	}
	w.PolicyFrom = c.PolicyFrom
	res, err := review.Run(a.ctx, w, opts)
	return a.showResult(res, opts.DryRun, err)
}

// showResult prints what a review returned.
func (a *app) showResult(res *review.Result, dry bool, err error) error {
	if res == nil {
		return err
	}
	// After an error, the round is shown only where it adds something: in JSON, or to say why it failed.
	worthShowing := !dry && (a.json || res.Round.Failure != "")
	if err != nil && !worthShowing {
		return err
	}
	return a.showReview(res, dry, err)
}

// showReview prints a round. It returns failed, or else the exit code of the round's outcome.
func (a *app) showReview(res *review.Result, dry bool, failed error) error {
	r := &res.Round
	doc := reviewJSON{
		Outcome:   r.Outcome,
		Round:     r.Number,
		Session:   res.Session.ID,
		Gated:     res.Session.Gated(),
		Base:      r.Base,
		Tree:      r.ShownTree(),
		Files:     append([]string{}, r.Paths...),
		Reviewers: r.Reviewers,
		Risk:      r.Risk,
		Summary:   r.Summary,
		Findings:  finding.Sorted(res.Session.Findings),
		Skipped:   r.Skipped,
		Usage:     r.Usage,
		Reused:    r.Reuse,
		Prompts:   res.Prompts,
		Decision:  res.Decision,
	}
	_, doc.Error = classify(a.explained(failed))
	if failed == nil && r.Failure != "" {
		doc.Error = &failure{Code: gate.ReviewFailed, Message: r.Failure}
	}
	draw := func(p *term.Page) { p.Review(res) }
	if dry {
		draw = func(p *term.Page) { p.DryRun(res) }
	}
	switch err := a.print(doc, draw); {
	case err != nil:
		return err
	case failed != nil:
		return failed
	case r.Outcome == gate.Fix:
		return exit(exitBlocked)
	case r.Outcome == gate.Incomplete:
		if a.json {
			a.progress.notify(r.Failure)
		}
		return exit(exitIncomplete)
	}
	return nil
}

type askCmd struct {
	Question words  `arg:"" sep:"none" help:"The question, in free text. Begin with a finding's id to ask about that."`
	With     string `placeholder:"A" help:"The reviewer to ask."`
}

func (c *askCmd) Run(a *app, w *worktree.Worktree) error {
	q := review.Question{Text: c.Question.String(), With: c.With}
	first, rest, _ := strings.Cut(q.Text, " ")
	if id := strings.TrimRight(first, ":,"); isFindingID(id) {
		q.About, q.Text = id, strings.TrimSpace(rest)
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
