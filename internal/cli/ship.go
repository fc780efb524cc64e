package cli

import (
	"errors"
	"fmt"
	"strings"

	"gainsay/internal/cli/term"
	"gainsay/internal/command/ship"
	"gainsay/internal/fault"
	"gainsay/internal/gate"
	"gainsay/internal/worktree"
)

// paragraphs are the values of -m, which git too takes more than once.
type paragraphs []string

func (p paragraphs) String() string { return strings.Join(p, "\n\n") }

// refuse prints a refusal as JSON, with the verdict and reasons if it has them, and returns err.
func (a *app) refuse(err error) error {
	if !a.json || !is[*fault.Refusal](err) {
		return err
	}
	doc := struct {
		Outcome string   `json:"outcome"`
		Error   *failure `json:"error"`
		*gate.Decision
	}{Outcome: "refused"}
	_, doc.Error = classify(err)
	if shut, ok := errors.AsType[*ship.ShutError](err); ok {
		doc.Decision = &shut.Decision
	}
	return errors.Join(err, a.print(doc, nil))
}

type commitCmd struct {
	Message paragraphs `short:"m" required:"" sep:"none" placeholder:"MSG" help:"The commit message. Each -m is a paragraph."`
}

func (*commitCmd) Help() string {
	return `It commits the working tree, or after "review --staged" the index alone, through "git commit". ` +
		"Untracked secret files stay out. In a gated session the gate must pass. " +
		"Only content that passed gets the Gainsay-Review trailer."
}

func (c *commitCmd) Run(a *app, w *worktree.Worktree) error {
	done, err := ship.Commit(a.ctx, w, c.Message.String())
	if err != nil {
		return a.refuse(err)
	}
	outcome := "committed"
	if done.Commit == "" {
		outcome = "nothing_to_commit"
	}
	return a.print(struct {
		Outcome string `json:"outcome"`
		*ship.Committed
	}{outcome, done}, func(p *term.Page) { p.Committed(done) })
}

type prCmd struct {
	Base string `placeholder:"REF" help:"The branch to merge into. By default the open pull request's, or the default branch."`

	Branch  string     `placeholder:"NEW" help:"Make this branch, and push it in place of the one that is checked out."`
	Title   string     `placeholder:"TEXT" help:"The title. By default, the subject of the branch's first commit."`
	Message paragraphs `short:"m" sep:"none" placeholder:"MSG" help:"The message for uncommitted work. By default, the title."`
	With    []string   `placeholder:"A" help:"The reviewer, or several as a panel."`
	Draft   bool       `help:"Open it as a draft."`
	DryRun  bool       `help:"Say what would happen. Call no model, and change nothing."`
}

func (*prCmd) Help() string {
	return `It needs gh. It checks every outgoing commit for secrets, never force-pushes, and never pushes the default branch.
After a failure, run it again.

Example:

  gainsay pr --branch retry-uploads -m "Retry failed uploads" --draft`
}

func (c *prCmd) Run(a *app, w *worktree.Worktree) error {
	pull, err := c.plan(a, w)
	if err != nil {
		return a.refuse(err)
	}
	defer pull.Close()
	var shipped *ship.Shipped
	if c.DryRun || pull.Empty() {
		if _, objection := pull.Objection(); objection != nil {
			return a.refuse(objection)
		}
		shipped = pull.Describe()
	} else if shipped, err = reviewAndShip(a, pull); err != nil {
		return a.refuse(err)
	}
	return a.print(shipped, func(p *term.Page) { p.Shipped(shipped) })
}

// plan lets a person take up the offer of a new branch.
func (c *prCmd) plan(a *app, w *worktree.Worktree) (*ship.PullRequest, error) {
	opts := ship.PullOptions{
		Base:    c.Base,
		Branch:  c.Branch,
		Title:   c.Title,
		Message: c.Message.String(),
		With:    c.With,
		Draft:   c.Draft,
		DryRun:  c.DryRun,
		Version: version(),
	}
	pull, err := ship.Plan(a.ctx, w, opts)
	refusal, offered := errors.AsType[*ship.BranchError](err)
	if offered && a.confirm(fmt.Sprintf("%s\nMake the branch %s?", refusal.Message, refusal.Offer), true) {
		opts.Branch = refusal.Offer
		return ship.Plan(a.ctx, w, opts)
	}
	return pull, err
}

func reviewAndShip(a *app, pull *ship.PullRequest) (*ship.Shipped, error) {
	res, err := pull.Review(a.ctx)
	a.progress.stop()
	shown := res != nil && !a.json && res.Round.Outcome == gate.Fix
	if shown {
		err = errors.Join(err, a.print(nil, func(p *term.Page) { p.Review(res) }))
	}
	if err != nil {
		return nil, err
	}
	if yields, objection := pull.Objection(); objection != nil {
		if shut, ok := errors.AsType[*ship.ShutError](objection); ok && shown && yields {
			shut.Next = "" // the review has just said what is next
		}
		question := ""
		for _, r := range pull.Describe().Reasons {
			question += r.Message + "\n"
		}
		if !yields || !a.confirm(question+"Open the pull request all the same, with these in its body?", false) {
			return nil, objection
		}
	}
	return pull.Ship(a.ctx)
}
