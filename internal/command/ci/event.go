package ci

import (
	"context"
	"encoding/json"
	"net/url"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"gainsay/internal/code/git"
	"gainsay/internal/fault"
	"gainsay/internal/github"
)

// tokenEnv holds the job's token. Only gh gets it, and no check or reviewer.
const tokenEnv = "GAINSAY_GITHUB_TOKEN"

// Event is what started the job. It is read from the runner's file, so none of it passes through a shell.
type Event struct {
	Action string
	// Label is the one that was added or removed.
	Label  Label
	Sender struct{ Login string }
	// Pull is filled in from Queue in a merge queue.
	Pull struct {
		Number      int
		Title, Body string
		Base, Head  struct {
			SHA, Ref string
			Repo     struct {
				Name string `json:"full_name"`
			}
		}
		Labels []Label
	} `json:"pull_request"`
	// Queue is nil outside a merge queue.
	Queue *struct {
		Base string `json:"base_sha"`
		Head string `json:"head_sha"`
		// Ref ends in pr-NUMBER-COMMIT.
		Ref string `json:"head_ref"`
	} `json:"merge_group"`

	name, token string
}

// Label is one of a pull request's.
type Label struct{ Name string }

func (l Label) is(name string) bool { return name != "" && strings.EqualFold(l.Name, name) }

// ReadEvent reads the event of this job, and takes the token out of the environment.
func ReadEvent() (*Event, error) {
	e := &Event{name: os.Getenv("GITHUB_EVENT_NAME"), token: os.Getenv(tokenEnv)}
	data, err := os.ReadFile(os.Getenv("GITHUB_EVENT_PATH"))
	if err == nil {
		err = json.Unmarshal(data, e)
	}
	if q := e.Queue; q != nil {
		e.Pull.Base.SHA, e.Pull.Head.SHA = q.Base, q.Head
		number, _, _ := strings.Cut(strings.TrimPrefix(path.Base(q.Ref), "pr-"), "-")
		e.Pull.Number, _ = strconv.Atoi(number) // without it, no label is looked up
	}
	if err != nil || e.Pull.Base.SHA == "" || e.Pull.Head.SHA == "" {
		return nil, fault.WithNext(fault.Usage("GITHUB_EVENT_PATH names no pull request's event; "+
			"run this in a workflow `on: pull_request` or `on: merge_group`, and elsewhere:"),
			"gainsay review --base BASE --policy-from BASE")
	}
	return e, os.Unsetenv(tokenEnv)
}

// base returns the commit that the checkout is to be compared with. It refuses a checkout of something else.
func (e *Event) base(ctx context.Context, repo *git.Repo) (string, error) {
	head, err := repo.Commit(ctx, e.Pull.Head.SHA)
	if err != nil || !repo.IsAncestor(ctx, head, "HEAD") {
		return "", fault.Usage("the checkout is not that of the pull request, or lacks its history; " + e.checkoutAdvice())
	}
	// By default a job gets the head merged into the base branch's tip, which may be newer than the event's base.
	if merged, _ := repo.Commit(ctx, "HEAD^2"); merged == head && !e.isAuthorsCheckout(ctx, repo) {
		return repo.Commit(ctx, "HEAD^1")
	}
	// The head may have taken in commits of the base branch that are newer than the event's base.
	tip, err := repo.Commit(ctx, "refs/remotes/origin/"+e.Pull.Base.Ref)
	if err == nil && repo.IsAncestor(ctx, e.Pull.Base.SHA, tip) && !repo.IsAncestor(ctx, head, tip) {
		if shared, err := repo.MergeBase(ctx, tip); err == nil && !repo.IsAncestor(ctx, shared, e.Pull.Base.SHA) {
			return tip, nil
		}
	}
	if _, err := repo.MergeBase(ctx, e.Pull.Base.SHA); err != nil {
		return "", fault.Usage("the checkout lacks the history of the base branch; " + e.checkoutAdvice())
	}
	return e.Pull.Base.SHA, nil
}

// isAuthorsCheckout reports whether the checkout is the tip of the author's branch. The parents of that are theirs to choose.
func (e *Event) isAuthorsCheckout(ctx context.Context, repo *git.Repo) bool {
	checkout, _ := repo.Commit(ctx, "HEAD") // base has read it
	refs := []string{"origin/" + e.Pull.Head.Ref, "pull/" + strconv.Itoa(e.Pull.Number) + "/head"}
	return slices.ContainsFunc(refs, func(ref string) bool {
		tip, err := repo.Commit(ctx, "refs/remotes/"+ref)
		return err == nil && tip == checkout
	})
}

func (e *Event) checkoutAdvice() string {
	advice := "give actions/checkout `fetch-depth: 0`"
	if e.Queue == nil {
		advice += " and `ref: ${{ github.event.pull_request.head.sha }}`"
	}
	if e.name == "pull_request_target" {
		advice += ", and for forks `allow-unsafe-pr-checkout: true`"
	}
	return advice
}

// mayRunChecks reports whether the job may run the change's code. A fork's pull_request job has
// no secrets, and what is in a merge queue has been let in by someone who may write to the repository.
func (e *Event) mayRunChecks() bool { return e.name == "pull_request" || e.name == "merge_group" }

// waiver returns the note with which label waives the findings, or "" if it does not.
func (e *Event) waiver(ctx context.Context, clone *git.Repo, label string) (string, error) {
	// A label stays on through later pushes, so it waives only what blocks when it is put on.
	if e.Action == "labeled" && e.Label.is(label) {
		return e.Sender.Login + " added the label " + strconv.Quote(label), nil
	}
	if e.Queue == nil || e.Pull.Number == 0 || label == "" {
		return "", nil
	}
	// A queue's event has no labels. Its pull request got in only once this job had passed or been waived on it.
	hub, err := e.Hub(ctx, clone)
	if err != nil {
		return "", err
	}
	labels, err := hub.Labels(ctx, e.Pull.Number)
	if !slices.ContainsFunc(labels, func(name string) bool { return Label{name}.is(label) }) {
		return "", err
	}
	return "the queued pull request has the label " + strconv.Quote(label), nil
}

// Hub opens the job's repository on the job's server, whatever the remotes of the clone are.
func (e *Event) Hub(ctx context.Context, clone *git.Repo) (*github.Repo, error) {
	var env []string
	if e.token != "" {
		env = []string{"GH_TOKEN=" + e.token, "GH_ENTERPRISE_TOKEN=" + e.token}
	}
	if server, err := url.Parse(os.Getenv("GITHUB_SERVER_URL")); err == nil && server.Host != "" {
		env = append(env, "GH_HOST="+server.Host)
	}
	return github.OpenNamed(ctx, clone, os.Getenv("GITHUB_REPOSITORY"), env...)
}
