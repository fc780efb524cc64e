package ship

import (
	"path/filepath"

	"gainsay/internal/command/review"
	"gainsay/internal/github"
	"gainsay/internal/report"
	"gainsay/internal/text"
)

// body describes the reviews in at most limit bytes.
func (p *PullRequest) body(limit int) string {
	write := func(c *content, limit int) string {
		root := p.w.Repo.Root
		r := report.Report{
			Session:  c.session,
			Decision: c.decision,
			Project:  filepath.Base(root),
			Root:     root,
			Version:  p.opts.Version,
		}
		return report.PullRequestBody(r, limit)
	}
	if !p.hasOwnReview() {
		return write(p.whole, limit)
	}
	// The latest session has the findings that were closed on the way, and the criteria.
	const between = "\n---\n\nThe latest part of the branch had a review of its own.\n\n"
	whole := write(p.whole, limit/2)
	if latest := write(p.own, limit-len(whole)-len(between)); latest != "" {
		return whole + between + latest
	}
	return whole
}

// hasOwnReview reports whether the latest work passed in another session than the whole branch, and that has more to tell.
func (p *PullRequest) hasOwnReview() bool {
	s := p.own.session
	hasMore := len(s.Findings) > 0 || s.Gate != nil
	return hasMore && p.own.passed() != nil && s.ID != p.whole.session.ID
}

// purpose is what the pull request says that it is for.
func (p *PullRequest) purpose() review.Purpose {
	purpose := review.Purpose{Title: p.title, Body: p.opts.Message}
	if pull := p.route.existing; pull != nil {
		purpose.Body = text.Join("\n\n", github.AuthorsPart(pull.Body), purpose.Body)
	}
	return purpose
}
