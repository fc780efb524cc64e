// Package doctor checks that gainsay can work here, by the paths that a review takes.
package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"gainsay/internal/caller"
	"gainsay/internal/code/git"
	"gainsay/internal/command/setup"
	"gainsay/internal/config"
	"gainsay/internal/gate"
	"gainsay/internal/model/backend"
	"gainsay/internal/model/panel"
	"gainsay/internal/model/prompt"
	"gainsay/internal/proc/pool"
	"gainsay/internal/worktree"
)

// Status is how a check went.
type Status string

// The statuses. Only Failed keeps a review from working.
const (
	OK      Status = "ok"
	Absent  Status = "absent"
	Warning Status = "warning"
	Failed  Status = "failed"
)

// Diagnosis is one thing that was looked at.
type Diagnosis struct {
	Group  string `json:"group"`
	Name   string `json:"name"`
	Status Status `json:"status"`
	Detail string `json:"detail"`
}

// Report is all that was found.
type Report struct {
	Checks   []Diagnosis      `json:"checks"`
	Settings []config.Setting `json:"settings"`
	// Err is the first failure.
	Err error `json:"-"`
}

func (r *Report) add(group, name, detail string, err error) {
	status := OK
	if err != nil {
		status, detail = Failed, panel.Explain(err)
	}
	r.Checks = append(r.Checks, Diagnosis{group, name, status, detail})
	r.Err = cmp.Or(r.Err, err)
}

const (
	repository = "Repository"
	reviewers  = "Reviewers"
)

// Outside checks what needs no repository: the user's own config, the reviewers and the hosts.
func Outside(ctx context.Context, who caller.Caller, call bool) *Report {
	r := &Report{Checks: []Diagnosis{{repository, "git", Warning, git.ErrNoRepo.Error()}}}
	loaded, err := config.Load("", nil)
	r.add(repository, "config", "read", err)
	if err == nil {
		r.Settings = loaded.Settings
		r.reviewers(ctx, "", who.Vendor, &loaded.Config, &gate.Session{}, call)
	}
	r.Checks = append(r.Checks, hosts(ctx, "")...)
	return r
}

// Run checks the worktree. With call, it also puts one tiny question to each usable reviewer.
func Run(ctx context.Context, w *worktree.Worktree, call bool) *Report {
	r := &Report{}
	gates := make(chan []Diagnosis, 1)
	go func() { gates <- hosts(ctx, w.Repo.Root) }()
	defer func() { r.Checks = append(r.Checks, <-gates...) }()
	version, err := w.Repo.Output(ctx, "version")
	r.add(repository, "git", strings.TrimPrefix(version, "git ")+", in "+w.Repo.Root, err)
	r.postCommit(ctx, w.Repo)

	notify := w.Notify
	w.Notify = func(warning string) { r.Checks = append(r.Checks, Diagnosis{repository, "config", Warning, warning}) }
	loaded, err := w.Config(ctx)
	w.Notify = notify
	r.add(repository, "config", "read", err)
	if err != nil {
		return r
	}
	r.Settings = loaded.Settings

	s, err := w.Ledger.Load(ctx)
	policy, state := &loaded.Config, "no gate is armed"
	if err != nil {
		s = &gate.Session{}
	} else if s.Gated() {
		policy, state = &s.Gate.Policy.Config, "a gate is armed, under the policy that `gainsay status` shows"
	}
	r.add(repository, "ledger", state, err)
	inspection, err := w.Inspect(ctx, s, policy)
	if err == nil {
		defer inspection.Close()
		_, err = inspection.Change()
	}
	r.add(repository, "snapshot", "the change can be read", err)
	r.reviewers(ctx, w.Repo.Root, w.Caller.Vendor, policy, s, call)
	return r
}

// postCommit checks the git hook of a repository that has asked for one. The hook itself fails in silence.
func (r *Report) postCommit(ctx context.Context, repo *git.Repo) {
	const name = "post-commit hook"
	wanted, problem := setup.CheckPostCommit(ctx, repo)
	if !wanted {
		return
	}
	if problem = cmp.Or(problem, programOff(ctx, "post-commit")); problem != "" {
		r.Checks = append(r.Checks, Diagnosis{repository, name, Warning, "commits are NOT reviewed: " + problem})
		return
	}
	r.add(repository, name, "each commit is reviewed in the background", nil)
}

func (r *Report) reviewers(ctx context.Context, root, builderVendor string, policy *config.Config, s *gate.Session, call bool) {
	set := backend.NewSet(policy, root, builderVendor)
	names := set.Names()
	checks := pool.Map(names, func(name string) Diagnosis { return reviewer(ctx, set, name, call) })
	r.Checks = append(r.Checks, checks...)

	const chosen = "a review would use"
	if policy.Backend == config.Rules {
		r.add(reviewers, chosen, "rules alone", nil)
		return
	}
	chain, err := set.Choose(ctx)
	if s.Gated() {
		chain, err = worktree.Chain(set, s.Gate.Chain)
	}
	var name string
	if err == nil {
		var first backend.Backend
		first, _, err = panel.Seat{Chain: chain, NoneReady: set.NoneReady}.First(ctx)
		name = first.Name()
		if warning := worktree.SameVendor(first, builderVendor); warning != "" && err == nil {
			r.Checks = append(r.Checks, Diagnosis{reviewers, "independence", Warning, warning})
		}
	}
	if i := slices.Index(names, name); err == nil && i >= 0 && checks[i].Status != OK {
		err = errors.New(checks[i].Detail)
	}
	r.add(reviewers, chosen, name, err)
}

func reviewer(ctx context.Context, set *backend.Set, name string, call bool) Diagnosis {
	b, err := set.Get(name)
	var info backend.Info
	if err == nil {
		info, err = b.Ready(ctx)
	}
	detail := "ready"
	switch {
	case err != nil:
	case call:
		detail, err = "answered", probe(ctx, b, info)
	default:
		err = backend.Examine(ctx, b)
	}
	if errors.Is(err, backend.ErrUnproven) {
		detail, err = err.Error(), nil
	}
	if err != nil {
		status := Warning
		if failure, ok := errors.AsType[*backend.Error](err); ok && failure.Cause == backend.NotInstalled {
			status = Absent
		}
		return Diagnosis{reviewers, name, status, strings.TrimPrefix(panel.Explain(err), name+": ")}
	}
	if info.Model != "" {
		detail += ", model " + info.Model
	}
	if info.Effort != "" {
		detail += ", " + info.Effort + " effort"
	}
	return Diagnosis{reviewers, name, OK, fmt.Sprintf("%s, up to %d KB a request", detail, info.MaxPromptBytes/1000)}
}

// probe asks for the review of an empty change, so it sends none of the user's code.
func probe(ctx context.Context, b backend.Backend, info backend.Info) error {
	q := panel.Question[struct{}]{Task: "review", Validate: func(*struct{}) error { return nil },
		Schema: panel.Answer(panel.Is("findings", panel.List(panel.Of("string"))))}
	return q.Ask(ctx, b, prompt.Nothing(q.Room(info.MaxPromptBytes)), func(string) {}).Err
}
