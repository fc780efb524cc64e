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
	Label  github.Label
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
		Labels []github.Label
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

// ReadEvent reads the event of this job, and takes the token out of the environment.
func ReadEvent() (*Event, error) {
	data, _ := os.ReadFile(os.Getenv("GITHUB_EVENT_PATH")) // no file is no event
	e, ok := parseEvent(data)
	if !ok {
		return nil, fault.WithNext(fault.Usage("GITHUB_EVENT_PATH names no pull request's event; "+
			"run this in a workflow `on: pull_request` or `on: merge_group`, and elsewhere:"),
			"gainsay review --base BASE --policy-from BASE")
	}
	e.name, e.token = os.Getenv("GITHUB_EVENT_NAME"), os.Getenv(tokenEnv)
	return e, os.Unsetenv(tokenEnv)
}

// parseEvent reports whether data is the event of a pull request, or of a merge queue.
func parseEvent(data []byte) (e *Event, ok bool) {
	e = &Event{}
	err := json.Unmarshal(data, e)
	if q := e.Queue; q != nil {
		e.Pull.Base.SHA, e.Pull.Head.SHA = q.Base, q.Head
		number, _, _ := strings.Cut(strings.TrimPrefix(path.Base(q.Ref), "pr-"), "-")
		e.Pull.Number, _ = strconv.Atoi(number) // without it, no label is looked up
	}
	return e, err == nil && github.IsCommit(e.Pull.Base.SHA) && github.IsCommit(e.Pull.Head.SHA) && e.Pull.Number >= 0
}

func hasLabel(labels []github.Label, name string) bool {
	return name != "" && slices.ContainsFunc(labels, func(l github.Label) bool { return strings.EqualFold(l.Name, name) })
}

// addsLabel reports whether the event is that of a person who puts the label on.
func (e *Event) addsLabel(name string) bool {
	return e.Queue == nil && e.Action == "labeled" && hasLabel([]github.Label{e.Label}, name)
}

// lacksLabel reports whether the event shows that the label is not on the pull request.
func (e *Event) lacksLabel(name string) bool {
	removed := e.Action == "unlabeled" && hasLabel([]github.Label{e.Label}, name)
	return removed || e.Pull.Labels != nil && !hasLabel(e.Pull.Labels, name)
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

// hub opens the job's repository on the job's server, whatever the remotes of the clone are.
func (e *Event) hub(ctx context.Context, clone *git.Repo) (*github.Repo, error) {
	var env []string
	if e.token != "" {
		env = []string{"GH_TOKEN=" + e.token, "GH_ENTERPRISE_TOKEN=" + e.token}
	}
	if server, err := url.Parse(os.Getenv("GITHUB_SERVER_URL")); err == nil && server.Host != "" {
		env = append(env, "GH_HOST="+server.Host)
	}
	return github.OpenNamed(ctx, clone, os.Getenv("GITHUB_REPOSITORY"), env...)
}
