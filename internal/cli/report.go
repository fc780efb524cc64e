package cli

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"gainsay/internal/cli/term"
	"gainsay/internal/command/session"
	"gainsay/internal/fault"
	"gainsay/internal/gate"
	"gainsay/internal/github"
	"gainsay/internal/ledger/memory"
	"gainsay/internal/report"
	"gainsay/internal/worktree"
)

type reportCmd struct {
	Session string `arg:"" optional:"" help:"An archived session. By default, the current one."`
	Format  string `placeholder:"FORMAT" help:"markdown (the default), json, sarif, html, github or gitlab; or as FILE ends."`
	Output  string `xor:"to" short:"o" placeholder:"FILE" help:"Write to FILE, and not to stdout."`
	All     bool   `help:"Also show nitpicks and minor questions."`
	List    bool   `xor:"to" help:"List the archived sessions."`
	Post    string `xor:"to" placeholder:"PR" help:"Post the open issues that this pull request (a number or URL) lacks."`
}

// format returns the one that was asked for, or that the output file's name implies.
func (c *reportCmd) format(asJSON bool) (string, error) {
	format := strings.ToLower(c.Format)
	extension := strings.ToLower(strings.TrimPrefix(filepath.Ext(c.Output), "."))
	switch {
	case format == "" && slices.Contains(report.Formats, extension):
		format = extension
	case format == "" || format == "md":
		format = "markdown"
	case !slices.Contains(report.Formats, format):
		return "", fault.Usage(fmt.Sprintf("--format %q is none of %s", c.Format, strings.Join(report.Formats, ", ")))
	}
	if asJSON && c.Output == "" && format != "sarif" && format != "gitlab" {
		return "json", nil
	}
	return format, nil
}

func (c *reportCmd) Run(a *app, w *worktree.Worktree) error {
	format, err := c.format(a.json)
	if err != nil {
		return err
	}
	if c.List {
		return listSessions(a, w)
	}
	r, err := session.Report(a.ctx, w, c.Session)
	if err != nil {
		return err
	}
	if c.Post != "" {
		return post(a, w, c.Post, r.Session)
	}
	r.Version = version()
	r.Nitpicks = r.Nitpicks || c.All
	var out bytes.Buffer
	if err := report.Write(&out, format, r); err != nil {
		return err
	}
	if c.Output == "" || c.Output == "-" {
		_, err := out.WriteTo(a.Stdout)
		return err
	}
	if err := os.WriteFile(a.path(c.Output), out.Bytes(), 0o666); err != nil {
		return err
	}
	return a.print(struct {
		File string `json:"file"`
	}{c.Output}, func(*term.Page) {})
}

func post(a *app, w *worktree.Worktree, pull string, s *gate.Session) error {
	hub, err := github.Open(a.ctx, w.Repo)
	if err != nil {
		return err
	}
	number, err := hub.PullNumber(pull)
	if err != nil {
		return err
	}
	posted, err := hub.Post(a.ctx, number, s.Findings)
	if err != nil {
		return err
	}
	return a.print(posted, func(p *term.Page) { p.Posted(number, posted) })
}

func listSessions(a *app, w *worktree.Worktree) error {
	type entry struct {
		ID       string       `json:"id"`
		Began    time.Time    `json:"began"`
		Verdict  gate.Verdict `json:"verdict"`
		Rounds   int          `json:"rounds"`
		Findings int          `json:"findings"`
		Branch   string       `json:"branch"`
		Commit   string       `json:"commit"`
		Title    string       `json:"title"`
	}
	var doc struct {
		Sessions []entry `json:"sessions"`
	}
	doc.Sessions = []entry{}
	var sessions []*gate.Session
	last := map[string]memory.Entry{}
	for _, review := range slices.Backward(w.Memory().Log(memory.Filter{})) {
		last[review.Session] = review
	}
	for _, id := range w.Ledger.Sessions() {
		s, err := w.Ledger.Archived(id)
		if err != nil {
			w.Notify(fmt.Sprintf("Session %s cannot be read: %v", id, err))
			continue
		}
		sessions = append(sessions, s)
		doc.Sessions = append(doc.Sessions, entry{
			ID:       s.ID,
			Began:    s.Began,
			Verdict:  s.Ended().Verdict,
			Rounds:   s.RoundNumber(),
			Findings: len(s.Findings),
			Branch:   last[id].Branch,
			Commit:   last[id].Commit,
			Title:    last[id].Title,
		})
	}
	return a.print(doc, func(p *term.Page) { p.Sessions(sessions, last) })
}
