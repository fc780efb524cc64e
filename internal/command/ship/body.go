package ship

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"strings"

	"gainsay/internal/github"
	"gainsay/internal/report"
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

const (
	beginMark = "<!-- gainsay:begin "
	endMark   = "<!-- gainsay:end "
	// markRoom is more than the two marks and the blank lines around them take.
	markRoom = 200
)

// fence puts gainsay's part between marks that carry its digest, which no text in it can forge.
func fence(part string) string {
	part = strings.TrimSpace(part)
	sum := sha256.Sum256([]byte(part))
	return fmt.Sprintf("%s%x -->\n\n%s\n\n%s%x -->", beginMark, sum[:8], part, endMark, sum[:8])
}

// splice puts a new part in place of gainsay's earlier one in a description.
// An earlier part that someone has edited is theirs now, and the new one follows it.
func splice(description string, part func(limit int) string) string {
	description = strings.ReplaceAll(description, "\r\n", "\n") // as a browser saves it
	before, after := description, ""
	if strings.TrimSpace(before) != "" {
		before += "\n\n"
	}
	for at := 0; ; at += len(beginMark) {
		i := strings.Index(description[at:], beginMark)
		if i < 0 {
			break
		}
		at += i
		sum, rest, _ := strings.Cut(description[at+len(beginMark):], " -->\n")
		old, tail, closed := strings.Cut(rest, endMark+sum+" -->")
		if closed && strings.HasPrefix(fence(old), beginMark+sum+" ") {
			before, after = description[:at], tail
			break
		}
	}
	fresh := part(github.MaxBody - len(before) - len(after) - markRoom)
	if fresh == "" {
		return description
	}
	return before + fence(fresh) + after
}
