package ship

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"gainsay/internal/code/git"
	"gainsay/internal/fault"
	"gainsay/internal/gate"
	"gainsay/internal/github"
	"gainsay/internal/text"
	"gainsay/internal/worktree"
)

// route is where a pull request comes from and goes to.
type route struct {
	w   *worktree.Worktree
	hub *github.Repo
	// current is the branch that is checked out, and branch the one to push. They differ if it is to be made.
	current, branch string
	// remote is the name or the address of the one to push to.
	remote string
	// owner is that of the remote, if it is a fork.
	owner string
	// base is the branch to merge into, and baseRef its name in this clone.
	base, baseRef, mergeBase string
	// baseRemote has the base. It differs from remote if that is a fork.
	baseRemote string
	// branches are those that the remote has, and published are their tips.
	branches, published []string
	// protected are the default branches, which are never pushed.
	protected []string
	// existing is nil if no pull request is open.
	existing *github.Pull
}

// findRoute asks git and GitHub, and changes nothing.
func findRoute(ctx context.Context, w *worktree.Worktree, opts PullOptions, s *gate.Session) (*route, error) {
	hub, err := github.Open(ctx, w.Repo)
	if err != nil {
		return nil, err
	}
	r := &route{w: w, hub: hub, protected: []string{hub.DefaultBranch}}
	if ref := w.Repo.Branch(ctx); git.IsBranch(ref) {
		r.current = strings.TrimPrefix(ref, "refs/heads/")
	}
	r.branch = cmp.Or(opts.Branch, r.current)
	if r.branch != r.current {
		if err := needNewBranch(ctx, w.Repo, r.branch); err != nil {
			return nil, err
		}
	}
	target, err := r.chooseRemote(ctx)
	if err != nil {
		return nil, err
	}
	if err := r.askRemote(ctx, target); err != nil {
		return nil, err
	}
	r.base = r.branchName(opts.Base)
	if r.branch != "" && r.branch != hub.DefaultBranch {
		if r.existing, err = hub.FindPull(ctx, r.owner, r.branch, r.base); err != nil {
			return nil, err
		}
	}
	if r.existing != nil {
		r.base = cmp.Or(r.base, r.existing.Base)
	}
	if r.base == "" && r.owner == "" && r.pushable() { // a fork's branch can be no base
		if r.base, err = r.below(ctx, s); err != nil {
			return nil, err
		}
	}
	r.base = cmp.Or(r.base, hub.DefaultBranch)
	r.baseRef = r.baseRemote + "/" + r.base
	r.mergeBase, err = w.Repo.MergeBase(ctx, r.tracking(r.base))
	switch {
	case err == nil || w.Repo.Has(ctx, r.tracking(r.base)):
		return r, err
	case r.owner == "" && len(r.branches) == 0:
		return nil, fault.Usage("the remote is empty, so there is no branch to merge into; push its first one with git")
	default:
		problem := fmt.Sprintf("this clone has no %q to compare with; check the spelling of the base, or fetch it", r.baseRef)
		return nil, fault.WithNext(fault.Usage(problem), "git fetch "+text.ShellWord(r.baseRemote))
	}
}

// tracking returns this clone's ref for a branch of the base's remote.
func (r *route) tracking(branch string) string { return "refs/remotes/" + r.baseRemote + "/" + branch }

// branchName returns the branch that a name such as origin/main or refs/heads/main stands for.
func (r *route) branchName(ref string) string {
	for _, prefix := range []string{"refs/heads/", "refs/remotes/", r.baseRemote + "/"} {
		ref = strings.TrimPrefix(ref, prefix)
	}
	return ref
}

// needNewBranch refuses a name that no new branch can have.
func needNewBranch(ctx context.Context, repo *git.Repo, name string) error {
	if _, err := repo.Output(ctx, "check-ref-format", "refs/heads/"+name); err != nil || name[0] == '-' || name == "HEAD" {
		return fault.Usage(fmt.Sprintf("--branch %q is no valid name for a branch", name))
	}
	if repo.Has(ctx, "refs/heads/"+name) {
		return fault.Usage(fmt.Sprintf("the branch %q exists already; give --branch a new name, or switch to it", name))
	}
	return nil
}

// chooseRemote sets the remote to push to, and the one that has the base. It returns where a push would go.
func (r *route) chooseRemote(ctx context.Context) (target string, err error) {
	list, err := r.w.Repo.Output(ctx, "remote", "--verbose")
	if err != nil {
		return "", err
	}
	pushURLs := map[string]string{}
	for _, line := range text.Lines(list) { // NAME, a tab, URL, and (fetch) or (push)
		name, rest, _ := strings.Cut(line, "\t")
		if url, ok := strings.CutSuffix(rest, " (push)"); ok {
			pushURLs[name] = cmp.Or(pushURLs[name], url)
		}
	}
	remotes := slices.Sorted(maps.Keys(pushURLs))
	if len(remotes) == 0 {
		return "", fault.WithNext(fault.Usage("this repository has no remote to push to"), "git remote add origin URL")
	}
	setting := func(key string) string { return r.w.Repo.Setting(ctx, key, "") }
	usual := []string{"origin", setting("branch." + r.branch + ".remote")}
	if len(remotes) == 1 {
		usual = remotes
	}
	if i := slices.IndexFunc(usual, func(name string) bool { return pushURLs[name] != "" }); i >= 0 {
		r.baseRemote = usual[i]
	}
	// These settings may hold an address, as they do after `gh pr checkout`.
	r.remote = cmp.Or(setting("branch."+r.branch+".pushremote"), setting("remote.pushdefault"), r.baseRemote)
	if r.remote == "" {
		problem := "this repository has several remotes, and none is called origin; say which one to push to"
		return "", fault.WithNext(fault.Usage(problem), "git config remote.pushDefault NAME")
	}
	if pushURLs[r.remote] != "" {
		r.baseRemote = r.remote
	}
	address := cmp.Or(pushURLs[r.remote], r.remote)
	owner, name := github.ParseRemote(address)
	if owner == "" {
		owner, name = github.ParseRemote(setting("remote." + r.remote + ".url"))
	}
	for _, other := range remotes {
		switch {
		case !r.hub.Is(github.ParseRemote(setting("remote." + other + ".url"))):
		case owner != "" && !r.hub.Is(owner, name):
			r.owner, r.baseRemote = owner, other
		case r.baseRemote == "":
			r.baseRemote = other
		}
	}
	if strings.Contains(list, r.remote+"\t"+address+" (fetch)") {
		return r.remote, nil
	}
	return address, nil
}

// askRemote finds out what the remote holds now. What it held at the last fetch may have been purged since.
func (r *route) askRemote(ctx context.Context, target string) error {
	out, err := askGit(ctx, r.w, "ls-remote", "--symref", "--", target, "HEAD", "refs/heads/*")
	if err != nil {
		return fmt.Errorf("the remote %q cannot be reached, and nothing was changed: %w", r.remote, err)
	}
	for _, line := range text.Lines(out) {
		value, name, _ := strings.Cut(line, "\t")
		if branch, ok := strings.CutPrefix(value, "ref: refs/heads/"); ok && name == "HEAD" {
			r.protected = append(r.protected, branch)
		} else if !strings.HasPrefix(value, "ref: ") {
			r.published = append(r.published, value)
			if branch, ok := strings.CutPrefix(name, "refs/heads/"); ok {
				r.branches = append(r.branches, branch)
			}
		}
	}
	return nil
}

// pushable reports whether the branch is one that a pull request may come from.
func (r *route) pushable() bool {
	return r.branch != "" && !slices.Contains(r.protected, r.branch) && (r.branch != r.base || r.owner != "")
}

// push never forces: the refspec has no plus, and names both ends so that no setting maps it elsewhere.
func (r *route) push(ctx context.Context, again string) error {
	args := []string{"push", "--porcelain", "--no-follow-tags"}
	if r.w.Repo.Setting(ctx, "branch."+r.branch+".merge", "") == "" {
		args = append(args, "--set-upstream")
	}
	out, err := askGit(ctx, r.w, append(args, "--", r.remote, "refs/heads/"+r.branch+":refs/heads/"+r.branch)...)
	switch {
	case err == nil:
		return nil
	case strings.Contains(out, "\t[rejected]"):
		return &fault.Refusal{
			Code: "diverged",
			Message: r.remote + "/" + r.branch + " has commits that this branch lacks, and gainsay never force-pushes. " +
				"Take them in, and run this again.",
			Next: "git pull --rebase " + text.ShellWord(r.remote) + " " + text.ShellWord(r.branch),
		}
	}
	err = fmt.Errorf("the push failed, and the work is committed: %w\n%s", err, strings.TrimSpace(out))
	return fault.WithNext(err, again)
}

// BranchError is a refusal to push the branch that is checked out.
type BranchError struct {
	*fault.Refusal
	// Offer is a name for a new branch.
	Offer string
}

func (e *BranchError) Unwrap() error { return e.Refusal }

// offerBranch refuses, and names a new branch after the title.
func (r *route) offerBranch(ctx context.Context, opts PullOptions, title string) error {
	words := strings.FieldsFunc(strings.ToLower(title), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	stem := cmp.Or(strings.TrimSuffix(text.Clip(strings.Join(words[:min(len(words), 5)], "-"), 50), "…"), "change")
	taken := func(name string) bool {
		out, _ := r.w.Repo.Output(ctx, "for-each-ref", "--count=1", "refs/heads/"+name, "refs/remotes/"+r.remote+"/"+name)
		return out != ""
	}
	opts.Branch = stem
	for n := 2; taken(opts.Branch); n++ {
		opts.Branch = fmt.Sprintf("%s-%d", stem, n)
	}
	why := fmt.Sprintf("gainsay never pushes %s, which pull requests are merged into.", text.Line(r.branch))
	if r.branch == "" {
		why = "No branch is checked out."
	}
	refusal := &fault.Refusal{
		Code:    "default_branch",
		Message: why + " It can make a new branch for this work.",
		Next:    opts.Command(),
	}
	return &BranchError{refusal, opts.Branch}
}

// needSettled refuses in the middle of a git operation. Half of a rebase is nothing to
// publish, and a new branch would make git forget a merge.
func needSettled(ctx context.Context, repo *git.Repo) error {
	command, _ := repo.Unfinished(ctx)
	if merging(repo) {
		command = "merge"
	}
	if command == "" {
		return nil
	}
	return &fault.Refusal{
		Message: "Nothing was pushed, because a git " + command + " is in progress. Finish or abort it, and run this again.",
		Next:    "git status",
	}
}
