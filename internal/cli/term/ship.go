package term

import (
	"fmt"
	"strings"

	"gainsay/internal/code/diff"
	"gainsay/internal/command/ship"
	"gainsay/internal/finding"
	"gainsay/internal/github"
	"gainsay/internal/text"
)

// few writes the first of some items behind a label, unless there are none.
func few[T any](p *Page, label string, items []T, show func(T) string) {
	const most = 12
	var shown []string
	for _, item := range items[:min(len(items), most)] {
		shown = append(shown, show(item))
	}
	if more := len(items) - most; more > 0 {
		shown = append(shown, fmt.Sprintf("and %d more, which --json lists", more))
	}
	if len(shown) > 0 {
		p.labelled(label, strings.Join(shown, ", "))
	}
}

func (p *Page) path(name string) string { return p.name(text.Path(name)) }

func (p *Page) skipped(s diff.Skipped) string { return p.path(s.File) + " (" + p.prose(s.Reason) + ")" }

func (p *Page) leftOut(left []diff.Skipped) { few(p, "Left uncommitted", left, p.skipped) }

// Committed writes what a commit holds, and how far it was reviewed.
func (p *Page) Committed(c *ship.Committed) {
	switch {
	case c.Commit == "" && c.Staged:
		p.heading(1, green, "Nothing to commit")
		p.line("The last review was of the index, and nothing is staged. Stage the change, or review the working tree.")
		p.Next("gainsay review")
		return
	case c.Commit == "":
		p.heading(1, green, "Nothing to commit")
		p.leftOut(c.LeftOut)
		return
	case c.Trailer != "":
		p.heading(1, green, "Committed "+text.Short(c.Commit)+", as reviewed")
	case c.Verdict.Passed():
		p.heading(1, green, "Committed "+text.Short(c.Commit))
	default:
		p.heading(1, yellow, "Committed "+text.Short(c.Commit)+", without a pass")
	}
	label := "Files"
	if c.Staged {
		label = "From the index"
	}
	few(p, label, c.Files, p.path)
	p.leftOut(c.LeftOut)
	few(p, "Unreviewed", c.Unreviewed, p.path)
	p.gaps(c.Gaps)
	if c.Trailer != "" {
		p.item("%s", p.name(c.Trailer))
	}
	p.why(c.Decision)
	p.list("Still open", c.Findings, (*finding.Finding).Status)
	p.Next(c.Next)
}

// Shipped writes what became of a pull request.
func (p *Page) Shipped(s *ship.Shipped) {
	kind := "pull request"
	if s.Draft {
		kind = "draft pull request"
	}
	switch {
	case s.Outcome == ship.Nothing:
		p.heading(1, green, "Nothing to ship")
		p.line("The branch has nothing that %s lacks.", p.name(s.Base))
		p.leftOut(s.Commit.LeftOut)
		return
	case s.Outcome != ship.Planned:
		p.heading(1, green, capital(string(s.Outcome))+" the "+kind)
	case s.URL == "":
		p.heading(1, bold, "Dry run: this would open a "+kind)
	default:
		p.heading(1, bold, "Dry run: this would update the "+kind)
	}
	if s.URL != "" {
		p.item("%s", p.name(s.URL))
	}
	p.field("Title", s.Title)
	p.item("%s %s on %s, into %s", p.paint(dim, "Branch:"), p.name(s.Branch), p.name(s.Remote), p.name(s.Base))
	few(p, "Commits", s.Commits, func(r ship.Revision) string {
		return text.Short(r.ID) + " " + p.prose(text.Clip(r.Subject, 80))
	})
	if s.Outcome == ship.Planned {
		few(p, "To commit", s.Commit.Files, p.path)
	}
	p.leftOut(s.Commit.LeftOut)
	p.labelled("Review", string(s.Verdict))
	p.gaps(s.Gaps)
	p.why(s.Decision)
	if s.Outcome == ship.Planned && s.Body != "" {
		p.heading(2, bold, "Body")
		p.output(strings.TrimSpace(s.Body))
	}
	if s.Next != "" {
		p.Next(s.Next)
	}
}

// Posted writes what was said on a pull request.
func (p *Page) Posted(number int, posted *github.Posted) {
	count := text.Count(len(posted.Inline)+len(posted.InBody), "finding")
	p.heading(1, green, fmt.Sprintf("Posted %s on pull request %d", count, number))
	few(p, "Inline", posted.Inline, p.prose)
	few(p, "Outside the diff, so in the review's body", posted.InBody, p.prose)
	few(p, "There already", posted.Earlier, p.prose)
}
