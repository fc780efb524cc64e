package ship

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"gainsay/internal/code/secret"
	"gainsay/internal/fault"
	"gainsay/internal/gate"
	"gainsay/internal/github"
	"gainsay/internal/text"
	"gainsay/internal/worktree"
)

// PullOptions are the flags of `pr`.
type PullOptions struct {
	Base, Title string
	// Message is that of the commit, if one has to be made.
	Message string
	// Branch names a new branch to push, in place of the one that is checked out.
	Branch        string
	With          []string
	Draft, DryRun bool
	// Version is gainsay's, for the body.
	Version string
}

// Command returns the command line that has these options. Of the message it has the subject, to stay on one line.
func (o PullOptions) Command() string {
	words := []string{"gainsay pr"}
	flags := [][2]string{
		{"--branch", o.Branch},
		{"--base", o.Base},
		{"--with", strings.Join(o.With, ",")},
		{"--title", o.Title},
		{"-m", subject(o.Message)},
	}
	for _, flag := range flags {
		if flag[1] != "" {
			words = append(words, flag[0], text.ShellWord(flag[1]))
		}
	}
	if o.Draft {
		words = append(words, "--draft")
	}
	if o.DryRun {
		words = append(words, "--dry-run")
	}
	return strings.Join(words, " ")
}

// Outcome is what became of a pull request.
type Outcome string

// The outcomes.
const (
	Created Outcome = "created"
	Updated Outcome = "updated"
	Planned Outcome = "dry_run"
	Nothing Outcome = "nothing_to_ship"
)

// Shipped is a pull request as it was opened, or in a dry run as it would be.
type Shipped struct {
	Outcome Outcome `json:"outcome"`
	// URL is empty if no pull request exists.
	URL    string `json:"url"`
	Remote string `json:"remote"`
	Branch string `json:"branch"`
	Base   string `json:"base"`
	Draft  bool   `json:"draft"`
	Title  string `json:"title"`
	// Body is gainsay's part. It is empty if the branch has yet to be reviewed.
	Body string `json:"body"`
	// Commits are those of the branch.
	Commits []Revision `json:"commits"`
	// Commit is about the changes that were not yet committed.
	Commit *Committed `json:"commit"`
	gate.Decision
}

// PullRequest is one run of `pr`. Plan and Review change nothing but the
// ledger. Each step of Ship is skipped once it is done, so a failed run can be repeated.
type PullRequest struct {
	w     *worktree.Worktree
	opts  PullOptions
	route *route
	title string
	// commits are those that the branch has beyond its base.
	commits []Revision

	current *gate.Session
	// own is the content as the current session sees it. whole is the content
	// as a review of the whole branch does, or nil until there is one.
	own, whole *content
}

// Plan checks all that can be checked without a model. The caller closes the result.
func Plan(ctx context.Context, w *worktree.Worktree, opts PullOptions) (_ *PullRequest, err error) {
	p := &PullRequest{w: w, opts: opts}
	if p.current, err = w.Ledger.Load(ctx); err != nil {
		return nil, err
	}
	if err := needSettled(ctx, w.Repo); err != nil {
		return nil, err
	}
	if p.route, err = findRoute(ctx, w, opts, p.current); err != nil {
		return nil, err
	}
	if p.own, err = take(ctx, w, p.current, false); err != nil {
		return nil, err
	}
	if err := p.check(ctx); err != nil {
		p.Close()
		return nil, err
	}
	return p, nil
}

// Close removes the snapshots.
func (p *PullRequest) Close() {
	p.own.close()
	if p.whole != nil {
		p.whole.close()
	}
}

// Empty reports whether the branch has nothing that its base lacks.
func (p *PullRequest) Empty() bool { return len(p.commits) == 0 && len(p.own.files) == 0 }

func (p *PullRequest) check(ctx context.Context) (err error) {
	if p.commits, err = revisions(ctx, p.w.Repo, p.own.head, p.route.mergeBase); err != nil {
		return err
	}
	first, err := p.firstMessage(ctx)
	if err != nil {
		return err
	}
	existing := cmp.Or(p.route.existing, &github.Pull{})
	p.title = text.Clip(cmp.Or(subject(p.opts.Title), existing.Title, subject(first), p.route.branch), 250)
	switch {
	case p.current.Gated() && !p.own.decision.Verdict.Passed():
		return shut("Nothing was pushed, because the gate is shut.", p.own.decision)
	case p.Empty():
		return nil
	case !p.route.pushable():
		return p.route.offerBranch(ctx, p.opts, subject(cmp.Or(p.opts.Title, first)))
	}
	if _, err := p.message(p.own); err != nil && !p.opts.DryRun {
		return err
	}
	if err := p.needNothingHeldBack(ctx); err != nil {
		return err
	}
	outgoing, err := revisions(ctx, p.w.Repo, p.own.head, append(p.route.published, p.route.mergeBase)...)
	if err != nil {
		return err
	}
	if err := p.needNoSecrets(ctx, p.own.look.Store, append(outgoing, p.own.pending())...); err != nil {
		return err
	}
	return p.findReview(ctx)
}

// firstMessage returns the message of the branch's own first commit, which may be yet to make.
func (p *PullRequest) firstMessage(ctx context.Context) (string, error) {
	own, r := p.commits, p.route
	if !slices.Contains(r.protected, r.base) && r.base != r.current {
		var err error
		if own, err = revisions(ctx, p.w.Repo, p.own.head, r.mergeBase, "refs/heads/"+r.base); err != nil {
			return "", err
		}
	}
	if n := len(p.commits) - len(own); n > 0 {
		p.w.Notify(fmt.Sprintf("The pull request also holds %s of %s, until that branch is pushed.",
			text.Count(n, "commit"), text.Line(r.base)))
	}
	if len(own) == 0 {
		return p.opts.Message, nil
	}
	return own[0].Subject, nil
}

// message returns that of the commit that c needs, or "" if it needs none.
func (p *PullRequest) message(c *content) (string, error) {
	if len(c.files) == 0 {
		return "", nil
	}
	if p.opts.Message+p.opts.Title != "" {
		return cleanMessage(cmp.Or(p.opts.Message, p.opts.Title))
	}
	opts := p.opts
	opts.Message = "what changed"
	problem := fmt.Sprintf("%s, such as %s, must be committed first; give a message with -m, or %s what does not belong",
		text.Count(len(c.files), "changed file"), text.Path(c.files[0].Path), p.stash())
	return "", fault.WithNext(fault.Usage(problem), opts.Command())
}

// stash says how to put work aside. An armed gate would count a stash as unread work.
func (p *PullRequest) stash() string {
	if p.current.Gated() {
		return "run `gainsay finalize` and then stash"
	}
	return "stash"
}

// Describe returns the pull request as it would be now.
func (p *PullRequest) Describe() *Shipped {
	c := cmp.Or(p.whole, p.own)
	s := &Shipped{
		Outcome:  Planned,
		Remote:   secret.Mask(p.route.remote),
		Branch:   p.route.branch,
		Base:     p.route.base,
		Draft:    p.opts.Draft,
		Title:    p.title,
		Commits:  p.commits,
		Commit:   c.preview(),
		Decision: c.decision,
	}
	if pull := p.route.existing; pull != nil {
		s.URL, s.Draft = pull.URL, pull.Draft
	}
	opts := p.opts
	opts.DryRun = false
	s.Next = opts.Command()
	switch {
	case p.Empty():
		s.Outcome, s.Next = Nothing, ""
	case p.whole == nil:
		s.Verdict = gate.Unresolved
		s.Reasons = []gate.Reason{{Code: gate.UnreviewedChanges, Message: "The branch has yet to be reviewed as a whole."}}
	default:
		s.Body = p.body(github.MaxBody / 2)
	}
	return s
}

// Ship commits, pushes, and opens or updates the pull request. It follows
// Review, and a person's word if Objection has one.
func (p *PullRequest) Ship(ctx context.Context) (*Shipped, error) {
	c, r, again := p.whole, p.route, p.opts.Command()
	message, err := p.message(c)
	if err != nil {
		return nil, err
	}
	if c.tree != p.own.tree { // a check has edited it
		if err := p.needNoSecrets(ctx, c.look.Store, c.pending()); err != nil {
			return nil, err
		}
	}
	s := p.Describe()
	if r.branch != r.current {
		if err := runGit(ctx, userGit(p.w, "checkout", "--quiet", "--no-track", "-b", r.branch)); err != nil {
			return nil, fmt.Errorf("make the branch %q: %w", r.branch, err)
		}
	}
	if message != "" {
		if s.Commit, err = c.commit(ctx, message); err != nil {
			return nil, err
		}
	}
	if s.Commits, err = revisions(ctx, p.w.Repo, "refs/heads/"+r.branch, r.mergeBase); err != nil {
		return nil, err
	}
	if n := len(s.Commits); n == 0 || s.Commits[n-1].tree != c.tree {
		return nil, &fault.Refusal{Code: gate.UnreviewedChanges, Next: again,
			Message: "Nothing was pushed: a git hook or another commit has changed the branch since its review."}
	}
	wasChecked := func(rev Revision) bool {
		return slices.ContainsFunc(p.commits, func(planned Revision) bool { return planned.ID == rev.ID })
	}
	if err := p.needNoSecrets(ctx, c.look.Store, slices.DeleteFunc(slices.Clone(s.Commits), wasChecked)...); err != nil {
		return nil, err
	}
	if err := r.push(ctx, again); err != nil {
		return nil, err
	}
	if err := p.publish(ctx, s); err != nil {
		return nil, fault.WithNext(fmt.Errorf("the branch is pushed, but the pull request is not written: %w", err), again)
	}
	s.Next = ""
	if p.current.Gated() {
		s.Next = "gainsay finalize"
	}
	return s, nil
}

func (p *PullRequest) publish(ctx context.Context, s *Shipped) error {
	r := p.route
	pull, err := r.hub.FindPull(ctx, r.owner, r.branch, r.base) // people may have written in it during the review
	if err != nil {
		return err
	}
	if pull == nil {
		pull := github.Pull{Base: r.base, Title: p.title, Body: github.Splice("", p.body), Draft: p.opts.Draft}
		s.Outcome = Created
		s.URL, err = r.hub.CreatePull(ctx, text.Join(":", r.owner, r.branch), pull)
		return err
	}
	s.Outcome, s.URL = Updated, pull.URL
	if p.opts.Draft && !pull.Draft {
		p.w.Notify("The pull request is open for review already, and stays so.")
	}
	return r.hub.EditPull(ctx, pull.Number, subject(p.opts.Title), github.Splice(pull.Body, p.body))
}
