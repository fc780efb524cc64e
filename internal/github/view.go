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
}

// Proposal reads the pull request with this number.
func (r *Repo) Proposal(ctx context.Context, number int) (p Proposal, err error) {
	if err := r.query(ctx, &p, r.api(number, "")...); err != nil {
		return p, err
	}
	for _, id := range []string{p.Base.SHA, p.Head.SHA} {
		if id == "" || strings.Trim(id, "0123456789abcdef") != "" {
			return p, fmt.Errorf("gh does not say which commits pull request %d has", number)
		}
	}
	return p, nil
}
