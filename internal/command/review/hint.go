package review

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gainsay/internal/fault"
	"gainsay/internal/gate"
	"gainsay/internal/text"
)

// hint points out the review that was probably meant. If there is nothing else to review, a mistaken focus is an error.
func (r *round) hint(ctx context.Context, res *Result) error {
	if r.opts.Scope.Kind != gate.ScopeWorktree {
		return nil
	}
	if flag := r.flagMeantByFocus(ctx); flag != "" {
		value := r.opts.Focus
		switch {
		case flag == "path" && r.change.Untouched():
			flag = "all --path"
		case flag == gate.ScopeBase && r.isAheadOfHead(ctx, value):
			flag, value = gate.ScopeRange, "HEAD.."+value
		}
		command := "gainsay review --" + flag + " " + text.ShellWord(value)
		if r.change.Untouched() {
			const mistaken = "%q is taken as the focus, and there is no change to review; did you mean --%s?"
			return fault.WithNext(fault.Usage(fmt.Sprintf(mistaken, r.opts.Focus, flag)), command)
		}
		r.job.Notify(fmt.Sprintf("%q is taken as the focus. If it is what you want reviewed: %s", r.opts.Focus, command))
	}
	if !r.change.Empty() || r.job.Session.Gated() || r.opts.Scope.Paths != "" {
		return nil
	}
	if trunk, n := r.job.Repo.Ahead(ctx, r.change.Base); n > 0 {
		r.job.Notify(fmt.Sprintf("Nothing is uncommitted, but this branch has %s beyond %s.", text.Count(n, "commit"), trunk))
		res.Next = gate.Scope{Kind: gate.ScopeBase, Rev: trunk}.Review()
	}
	return nil
}

func (r *round) isAheadOfHead(ctx context.Context, rev string) bool {
	return r.job.Repo.IsAncestor(ctx, "HEAD", rev) && !r.job.Repo.IsAncestor(ctx, rev, "HEAD")
}

// flagMeantByFocus returns the flag whose value a one-word focus looks like, or "".
func (r *round) flagMeantByFocus(ctx context.Context) string {
	word := r.opts.Focus
	if word == "" || strings.ContainsAny(word, " \n") {
		return ""
	}
	isRevision := func(rev string) bool {
		_, err := r.job.Repo.Commit(ctx, rev)
		return err == nil
	}
	path := word
	if !filepath.IsAbs(word) {
		path = filepath.Join(r.opts.Dir, word)
	}
	fromRoot, _ := filepath.Rel(r.job.Repo.Root, path) // one on another drive is in no change
	_, statErr := os.Stat(path)
	first, last, hasDots := endsOf(word)
	switch extension := strings.ToLower(filepath.Ext(word)); {
	case extension == ".patch", extension == ".diff":
		return gate.ScopePatch
	case slices.Contains([]string{".md", ".markdown"}, extension) && !r.inChange(filepath.ToSlash(fromRoot)):
		return gate.ScopePlan
	case statErr == nil:
		return "path"
	case hasDots && isRevision(first) && isRevision(last):
		return gate.ScopeRange
	case isRevision(word):
		if isBranch := r.job.Repo.IsAncestor(ctx, "refs/heads/"+word, word); isBranch {
			return gate.ScopeBase
		}
		return gate.ScopeCommit
	case strings.Contains(word, "/pull/"), strings.Trim(word, "#0123456789") == "":
		return gate.ScopePull
	}
	return ""
}

// checkPaths refuses a --path that names nothing, since a misspelt one would otherwise pass.
func (r *round) checkPaths(ctx context.Context) error {
	if len(r.job.Session.Rounds) > 0 { // the session has these very paths, so they were there
		return nil
	}
	for _, path := range r.job.Scope.Only() {
		now, errNow := r.change.Tree.Lookup(ctx, []string{path})
		before, errBefore := r.job.Store.Tree(r.change.Base).Lookup(ctx, []string{path})
		if err := cmp.Or(errNow, errBefore); err != nil {
			return err
		}
		if len(now)+len(before) == 0 {
			return fault.Usage("--path " + text.Path(path) + " is no file or folder that git sees here; check its spelling")
		}
	}
	return nil
}
