package cli

import (
	"strings"

	"gainsay/internal/cli/term"
	"gainsay/internal/command/session"
	"gainsay/internal/finding"
	"gainsay/internal/gate"
	"gainsay/internal/worktree"
)

type startCmd struct {
	Base  string `placeholder:"REF" help:"Cover everything since the branch left REF, and not just what follows HEAD."`
	Owner string `placeholder:"ID" help:"The agent session to hold. By default it is the one that runs this."`
	taskFlags
}

func (c *startCmd) Run(a *app, w *worktree.Worktree) error {
	task, err := c.read(a)
	if err != nil {
		return err
	}
	st, err := session.Start(a.ctx, w, session.StartOptions{
		Base:     c.Base,
		Owner:    c.Owner,
		Task:     task.Title,
		TaskText: task.Text,
		Criteria: task.Criteria,
	})
	return a.showStatus(st, err, (*term.Page).Started)
}

type resolveCmd struct {
	IDs  []string `arg:"" name:"id" help:"The findings, such as F1."`
	As   string   `required:"" placeholder:"STATE" help:"fixed, false_positive, duplicate, wont_fix, accepted_risk or deferred."`
	Note string   `required:"" placeholder:"TEXT" help:"What was changed, or the evidence."`
	Of   string   `placeholder:"ID" help:"The finding that these duplicate."`
}

func (*resolveCmd) Help() string {
	return `The next review rules on a blocker that is claimed fixed, false_positive or duplicate.
The other three wait for a person's "gainsay waive". A finding that does not block closes at once.

Example:

  gainsay resolve F1 F2 --as fixed --note "both queries take parameters now"`
}

func (c *resolveCmd) Run(a *app, w *worktree.Worktree) error {
	st, err := session.Resolve(a.ctx, w, gate.Claim{IDs: splitIDs(c.IDs), As: resolution(c.As), Note: c.Note, Of: c.Of})
	return a.showStatus(st, err, changed(c.IDs))
}

func resolution(s string) finding.Resolution {
	return finding.Resolution(strings.NewReplacer("-", "_", " ", "_", "'", "", "wontfix", "wont_fix").Replace(strings.ToLower(s)))
}

// splitIDs takes ids as people type them: with or without commas, and a finding's without its F.
func splitIDs(typed []string) []string {
	list := strings.FieldsFunc(strings.Join(typed, " "), func(r rune) bool { return r == ',' || r == ' ' })
	for i, id := range list {
		if strings.Trim(id, "0123456789") == "" {
			list[i] = "F" + id
		}
	}
	return list
}

func changed(typed []string) func(*term.Page, *session.Status) {
	return func(p *term.Page, st *session.Status) { p.Changed(st, splitIDs(typed)) }
}

type waiveCmd struct {
	IDs   []string `arg:"" name:"id" help:"Findings (F1), assessments (A1), misread criteria (C1), or \"task\" for all criteria."`
	As    string   `placeholder:"STATE" help:"accepted_risk, wont_fix, deferred or false_positive. By default, as was asked for."`
	Note  string   `placeholder:"TEXT" help:"Why it is acceptable. Required."`
	Share bool     `help:"Also write the decision to a file that you can commit, for other clones and CI."`
}

func (c *waiveCmd) Run(a *app, w *worktree.Worktree) error {
	st, err := session.Waive(a.ctx, w, splitIDs(c.IDs), session.Waiver{As: resolution(c.As), Note: c.Note, Share: c.Share})
	return a.showStatus(st, err, changed(c.IDs))
}

type resumeCmd struct {
	KeepPolicy bool `help:"Keep the frozen policy. Otherwise a person's resume loads the config as it is now."`
}

func (*resumeCmd) Help() string {
	return "It also mends a damaged ledger, and takes over a session that review-by-opp left in reviews/current.json."
}

func (c *resumeCmd) Run(a *app, w *worktree.Worktree) error {
	st, err := session.Resume(a.ctx, w, c.KeepPolicy)
	return a.showStatus(st, err, (*term.Page).Status)
}

type finalizeCmd struct{}

func (*finalizeCmd) Run(a *app, w *worktree.Worktree) error {
	st, err := session.Finalize(a.ctx, w)
	if err := a.showStatus(st, err, (*term.Page).Final); err != nil || st.Decision.Verdict.Passed() {
		return err
	}
	return exit(exitBlocked)
}

type abandonCmd struct {
	Note string `placeholder:"TEXT" help:"Why, for the record."`
}

func (c *abandonCmd) Run(a *app, w *worktree.Worktree) error {
	st, err := session.Abandon(a.ctx, w, c.Note)
	return a.showStatus(st, err, (*term.Page).Abandoned)
}

type decisionsCmd struct {
	Revoke string `placeholder:"ID" help:"Take this decision back (a person only)."`
}

func (c *decisionsCmd) Run(a *app, w *worktree.Worktree) error {
	if c.Revoke != "" {
		if err := session.Revoke(a.ctx, w, c.Revoke); err != nil {
			return err
		}
	}
	decisions, err := session.Decisions(a.ctx, w)
	if err != nil {
		return err
	}
	doc := struct {
		Decisions []session.Decision `json:"decisions"`
	}{decisions}
	return a.print(doc, func(p *term.Page) { p.Decisions(decisions) })
}
