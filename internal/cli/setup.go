package cli

import (
	"errors"
	"maps"
	"slices"

	"gainsay/internal/cli/term"
	"gainsay/internal/code/git"
	"gainsay/internal/command/doctor"
	"gainsay/internal/command/setup"
	"gainsay/internal/config"
	"gainsay/internal/text"
	"gainsay/internal/worktree"
)

type setupCmd struct {
	Hosts      []string `arg:"" optional:"" name:"host" enum:"claude,codex,gemini" help:"claude, codex or gemini; else all."`
	PostCommit bool     `help:"Also review each commit of this repository in the background."`
	Remove     bool     `help:"Undo everything, or only what the other arguments name (a person only)."`
}

func (*setupCmd) Help() string { return "Run it again after you upgrade gainsay." }

func (c *setupCmd) Run(a *app) error {
	doc := struct {
		setup.Result
		Doctor *doctor.Report `json:"doctor,omitempty"`
		Error  *failure       `json:"error,omitempty"`
	}{Result: setup.Result{Changed: []string{}, Left: []string{}}}
	change := c.install
	if c.Remove {
		change = c.remove
	}
	err := change(a, &doc.Result)
	if err != nil && len(doc.Changed) == 0 {
		return err
	}
	if !c.Remove {
		report, failed := a.diagnose(false)
		if err = errors.Join(err, failed); failed == nil {
			doc.Doctor = &doctor.Report{Checks: report.Checks, Settings: []config.Setting{}}
			doc.Left = append(doc.Left, report.HostWarnings(c.Hosts)...)
		}
	}
	_, doc.Error = classify(a.explained(err))
	return errors.Join(err, a.print(doc, func(p *term.Page) { p.SetUp(doc.Result, doc.Doctor) }))
}

func (c *setupCmd) install(a *app, done *setup.Result) error {
	if c.PostCommit {
		w, err := a.open()
		if err != nil {
			return err
		}
		if err := done.AddPostCommit(a.ctx, w.Repo); err != nil {
			return err
		}
	}
	a.progress.update("installing the plugin")
	return done.Install(a.ctx, c.Hosts, reviewerVariables())
}

// reviewerVariables returns the names of the variables that the reviewers in the user's own config read.
func reviewerVariables() (names []string) {
	loaded, err := config.Load("", nil)
	if err != nil {
		return nil // doctor reports it
	}
	for _, b := range loaded.Backends {
		names = append(slices.AppendSeq(names, maps.Values(b.HeadersEnv)), b.APIKeyEnv)
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return name == "" })
}

func (c *setupCmd) remove(a *app, done *setup.Result) error {
	command := "gainsay setup --remove"
	if c.PostCommit {
		command += " --post-commit"
	}
	for _, host := range c.Hosts {
		command += " " + text.ShellWord(host)
	}
	if err := a.Caller.NeedPerson("remove gainsay", "", command); err != nil {
		return err
	}
	if c.PostCommit {
		w, err := a.open()
		if err != nil {
			return err
		}
		if err := done.RemovePostCommit(a.ctx, w.Repo.Root); err != nil || len(c.Hosts) == 0 {
			return err
		}
	}
	return done.Remove(a.ctx, c.Hosts)
}

type doctorCmd struct {
	Call bool `help:"Also put one tiny question, with none of your code, to each reviewer that is ready."`
}

// diagnose checks what can be checked here, in a repository or outside one.
func (a *app) diagnose(call bool) (*doctor.Report, error) {
	w, err := a.open()
	switch {
	case errors.Is(err, git.ErrNoRepo):
		return doctor.Outside(a.ctx, a.Caller, call), nil
	case err != nil:
		return nil, err
	}
	return doctor.Run(a.ctx, w, call), nil
}

func (c *doctorCmd) Run(a *app) error {
	report, err := a.diagnose(c.Call)
	if err != nil {
		return err
	}
	if err := a.print(report, func(p *term.Page) { p.Doctor(report) }); err != nil {
		return err
	}
	code, _ := classify(report.Err)
	return exit(code)
}

type trustCmd struct{}

func (*trustCmd) Run(a *app, w *worktree.Worktree) error {
	if err := a.Caller.NeedPerson("trust a config", "/gainsay:trust", "gainsay trust"); err != nil {
		return err
	}
	files, err := config.Trust(w.Repo.Root)
	if err != nil {
		return err
	}
	return a.print(struct {
		Trusted []config.Trusted `json:"trusted"`
	}{append([]config.Trusted{}, files...)}, func(p *term.Page) { p.Trusted(files) })
}
