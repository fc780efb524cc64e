// Package github talks to GitHub through the user's own gh, which holds the
// sign-in. Text goes to it on stdin or as the value of a flag, and never to a shell.
package github

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"time"

	"gainsay/internal/code/git"
	"gainsay/internal/fault"
	"gainsay/internal/proc"
)

// MaxBody is the length of the longest description or comment.
const MaxBody = 65_536

const (
	// signedOut is the status with which gh asks for a sign-in.
	signedOut = 4
	timeout   = 2 * time.Minute
)

// Repo is the repository that gh takes a clone's pull requests to be for.
type Repo struct {
	Owner, Name, DefaultBranch string

	dir, host string
	env       []string
}

// Open checks that gh is installed and signed in, and finds the repository of a clone.
func Open(ctx context.Context, clone *git.Repo) (*Repo, error) { return OpenNamed(ctx, clone, "") }

// OpenNamed is Open for the repository OWNER/NAME, unless name is empty. env holds KEY=value pairs that gh alone gets.
func OpenNamed(ctx context.Context, clone *git.Repo, name string, env ...string) (*Repo, error) {
	r := &Repo{dir: clone.Root, env: append(clone.Env(), env...)}
	var view struct {
		Name, URL        string
		Owner            struct{ Login string }
		DefaultBranchRef struct{ Name string }
	}
	args := []string{"repo", "view", "--json", "name,owner,url,defaultBranchRef"}
	if name != "" {
		args = append(args, "--", name)
	}
	if err := r.query(ctx, &view, args...); err != nil {
		return nil, err
	}
	r.Owner, r.Name, r.DefaultBranch = view.Owner.Login, view.Name, view.DefaultBranchRef.Name
	if address, err := url.Parse(view.URL); err == nil {
		r.host = address.Host
	}
	return r, nil
}

// Is reports whether r has this owner and name.
func (r *Repo) Is(owner, name string) bool {
	return strings.EqualFold(owner, r.Owner) && strings.EqualFold(name, r.Name)
}

// ParseRemote returns the owner and name in the address of a remote, or nothing for a local path.
func ParseRemote(address string) (owner, name string) {
	parts := strings.FieldsFunc(address, func(r rune) bool { return r == '/' || r == ':' })
	if n := len(parts); n >= 3 && strings.Index(address, ":") > 1 && parts[0] != "file" {
		return parts[n-2], strings.TrimSuffix(parts[n-1], ".git")
	}
	return "", ""
}

func (r *Repo) run(ctx context.Context, stdin []byte, args ...string) ([]byte, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, fmt.Errorf("gh gave no answer in %s", timeout))
	defer cancel()
	res, err := proc.Run(ctx, proc.Cmd{Name: "gh", Args: args, Dir: r.dir, Stdin: bytes.NewReader(stdin),
		Env:   append([]string{"GH_PROMPT_DISABLED=1", "GH_NO_UPDATE_NOTIFIER=1", "NO_COLOR=1"}, r.env...),
		Unset: []string{"GH_FORCE_TTY", "CLICOLOR_FORCE", "GH_DEBUG"}})
	switch {
	case errors.Is(err, proc.ErrNotFound):
		err := errors.New("gh, the GitHub CLI, is not installed; install it from https://cli.github.com and sign in")
		return nil, fault.WithNext(err, "gh auth login")
	case proc.ExitCode(err) == signedOut, err != nil && bytes.Contains(res.Stderr, []byte("HTTP 401")):
		return nil, fault.WithNext(errors.New("gh is not signed in to this repository's host"), "gh auth login")
	}
	return res.Stdout, err
}

func (r *Repo) query(ctx context.Context, answer any, args ...string) error {
	out, err := r.run(ctx, nil, args...)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(out, answer); err != nil {
		return fmt.Errorf("read the answer of gh %s: %w", args[0], err)
	}
	return nil
}

// api returns the arguments of a request for part of a pull request.
func (r *Repo) api(number int, part string, flags ...string) []string {
	args := append([]string{"api", fmt.Sprintf("repos/%s/%s/pulls/%d%s", r.Owner, r.Name, number, part)}, flags...)
	if r.host != "" {
		args = append(args, "--hostname="+r.host)
	}
	return args
}

func (r *Repo) send(ctx context.Context, method string, number int, part string, body any) error {
	data, err := json.Marshal(body)
	if err == nil {
		_, err = r.run(ctx, data, r.api(number, part, "--method="+method, "--input=-")...)
	}
	return err
}

// list reads every page of a pull request's files, comments or reviews.
func list[T any](ctx context.Context, r *Repo, number int, part string) (all []T, err error) {
	out, err := r.run(ctx, nil, r.api(number, "/"+part+"?per_page=100", "--paginate", "--jq=.[]")...)
	for items := json.NewDecoder(bytes.NewReader(out)); err == nil && items.More(); {
		var item T
		err = items.Decode(&item)
		all = append(all, item)
	}
	return all, err
}

// Pull is a pull request.
type Pull struct {
	Number    int
	URL       string
	Title     string
	Body      string
	Base      string                 `json:"baseRefName"`
	Draft     bool                   `json:"isDraft"`
	HeadOwner struct{ Login string } `json:"headRepositoryOwner"`
}

// FindPull returns the open pull request from a branch, or nil. owner is that
// of the fork that has the branch, if one does. An empty base matches any.
func (r *Repo) FindPull(ctx context.Context, owner, branch, base string) (*Pull, error) {
	var pulls []Pull
	err := r.query(ctx, &pulls, "pr", "list", "--head="+branch, "--state=open", "--limit=100",
		"--json=number,url,title,body,baseRefName,isDraft,headRepositoryOwner")
	for _, p := range pulls {
		if strings.EqualFold(cmp.Or(p.HeadOwner.Login, r.Owner), cmp.Or(owner, r.Owner)) && (base == "" || base == p.Base) {
			return &p, nil
		}
	}
	return nil, err
}

// History is what has become of the pull requests from a branch.
type History int

// The histories.
const (
	NeverOpened History = iota
	StillOpen
	// Ended means that each is merged or closed.
	Ended
)

// PullHistory looks at the pull requests from one of the repository's own branches.
func (r *Repo) PullHistory(ctx context.Context, branch string) (History, error) {
	var pulls []struct {
		State             string
		IsCrossRepository bool
	}
	err := r.query(ctx, &pulls, "pr", "list", "--head="+branch, "--state=all", "--limit=100", "--json=state,isCrossRepository")
	history := NeverOpened
	for _, p := range pulls {
		switch {
		case p.IsCrossRepository:
		case p.State == "MERGED" || p.State == "CLOSED":
			history = Ended
		default:
			return StillOpen, nil
		}
	}
	return history, err
}

// CreatePull opens a pull request from head, which is a branch or OWNER:BRANCH, and returns its address.
func (r *Repo) CreatePull(ctx context.Context, head string, p Pull) (string, error) {
	args := []string{"pr", "create", "--base=" + p.Base, "--head=" + head, "--title=" + p.Title, "--body-file=-"}
	if p.Draft {
		args = append(args, "--draft")
	}
	out, err := r.run(ctx, []byte(p.Body), args...)
	return strings.TrimSpace(string(out)), err
}

// EditPull sets the description, and the title unless that is empty.
func (r *Repo) EditPull(ctx context.Context, number int, title, body string) error {
	return r.send(ctx, "PATCH", number, "", struct {
		Title string `json:"title,omitempty"`
		Body  string `json:"body"`
	}{title, body})
}

// PullNumber reads a pull request of r as people write it: 12, #12 or its address.
func (r *Repo) PullNumber(s string) (int, error) {
	digits := strings.TrimPrefix(strings.TrimSpace(s), "#")
	if address, err := url.Parse(digits); err == nil && address.Host != "" {
		if path := strings.Split(address.Path, "/"); len(path) > 4 && path[3] == "pull" && r.Is(path[1], path[2]) {
			digits = path[4]
		}
	}
	number, err := strconv.Atoi(digits)
	if err != nil || number <= 0 {
		return 0, fault.Usage(fmt.Sprintf("%q is no pull request of %s/%s; give its number or its address", s, r.Owner, r.Name))
	}
	return number, nil
}
