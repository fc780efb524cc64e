package cli

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"gainsay/internal/cli/picker"
	"gainsay/internal/cli/term"
	"gainsay/internal/code/secret"
	"gainsay/internal/command/review"
	"gainsay/internal/command/session"
	"gainsay/internal/fault"
	"gainsay/internal/finding"
	"gainsay/internal/gate"
	"gainsay/internal/worktree"
)

// pick is `fix` for a person: choose, dismiss, hand over, and review again.
func pick(a *app, t *picker.Terminal, w *worktree.Worktree, st *session.Status, findings []*finding.Finding) error {
	choices, err := t.Pick(a.ctx, findings)
	if err != nil {
		return err
	}
	var apply []*finding.Finding
	var dismissed []string
	for _, c := range choices {
		if c.Apply {
			apply = append(apply, c.Finding)
		} else if c.As != "" {
			dismissed = append(dismissed, c.Finding.ID)
		}
	}
	if len(dismissed) > 0 {
		if st, err = dismiss(a.ctx, w, st.Session.ID, choices); err != nil {
			return err
		}
	}
	if err := a.print(nil, func(p *term.Page) { p.Picked(st, apply, dismissed) }); err != nil || len(apply) == 0 {
		return err
	}
	if ran, err := t.HandOff(a.ctx, w.Repo, apply); err != nil || !ran {
		return err
	}
	// An interrupt so far was meant for the agent or the editor.
	ctx, stop := signal.NotifyContext(context.WithoutCancel(a.ctx), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	a.ctx = ctx
	return reviewAgain(a, t, w, st.Session)
}

// dismiss records all of a person's dismissals in the session that they saw, or none.
func dismiss(ctx context.Context, w *worktree.Worktree, seen string, choices []picker.Choice) (*session.Status, error) {
	return session.Act(ctx, w, func(s *gate.Session, now gate.Stamp) error {
		if s.ID != seen {
			return &fault.Refusal{Message: "Nothing was dismissed: another session has begun here.", Next: "gainsay fix"}
		}
		for _, c := range choices {
			if c.As == "" {
				continue
			}
			if err := s.Waive([]string{c.Finding.ID}, c.As, secret.Mask(c.Note), now.Content); err != nil {
				return err
			}
		}
		return nil
	})
}

func reviewAgain(a *app, t *picker.Terminal, w *worktree.Worktree, s *gate.Session) error {
	opts := review.Options{Scope: gate.Scope{Kind: gate.ScopeWorktree}}
	if !s.Gated() {
		opts.Scope = s.Scope
		if round, _ := s.Reviewed(); round != nil {
			for _, r := range round.Reviewers { // the code goes to nobody new
				opts.With = append(opts.With, r.Name)
			}
		}
	}
	if !opts.Scope.Live() || !t.Confirm(a.ctx, "Review the change again?", true) {
		return a.print(nil, func(p *term.Page) { p.Applied(s) })
	}
	res, err := review.Run(a.ctx, w, opts)
	if err != nil {
		return err
	}
	return a.showReview(res, false, nil)
}

// terminal returns the one at which a person can be asked things, or nil.
func (a *app) terminal() *picker.Terminal {
	in, inIsFile := a.Stdin.(*os.File)
	out, outIsFile := a.Stdout.(*os.File)
	canDraw := inIsFile && outIsFile && a.Style.Width > 0 && os.Getenv("TERM") != "dumb"
	if !canDraw || !a.Caller.Person || a.json {
		return nil
	}
	a.progress.stop()
	return picker.NewTerminal(in, out, a.Style.Color)
}

// confirm asks a person. With nobody to ask, the answer is no.
func (a *app) confirm(question string, byDefault bool) bool {
	t := a.terminal()
	return t != nil && t.Confirm(a.ctx, question, byDefault)
}
