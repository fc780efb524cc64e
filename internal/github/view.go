package github

import (
	"context"
	"fmt"
	"strings"
)

// Proposal is what a pull request proposes.
type Proposal struct {
	Title, Body string
	Base, Head  struct{ SHA string }
	Labels      []Label
}

// Label is one of a pull request's.
type Label struct{ Name string }

// IsCommit reports whether what GitHub gave as a commit's id can be one, and so is no option or expression to git.
func IsCommit(id string) bool { return id != "" && strings.Trim(id, "0123456789abcdef") == "" }

// Proposal reads the pull request with this number.
func (r *Repo) Proposal(ctx context.Context, number int) (p Proposal, err error) {
	if err := r.query(ctx, &p, r.api(number, "")...); err != nil {
		return p, err
	}
	if !IsCommit(p.Base.SHA) || !IsCommit(p.Head.SHA) {
		return p, fmt.Errorf("gh does not say which commits pull request %d has", number)
	}
	return p, nil
}
