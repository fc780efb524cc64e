package report

import (
	"strconv"
	"strings"

	"gainsay/internal/finding"
	"gainsay/internal/report/markdown"
	"gainsay/internal/text"
)

const (
	// brief is the most bytes of a title or a note that go on a pull request.
	brief = 400
	// commentPart is the most bytes of each long part of a comment. Escaped, they stay under GitHub's 65,536 characters.
	commentPart = 4000
)

// PullRequestBody describes the change and its review in at most limit bytes.
// To fit, it leaves out whole items from the ends of the longest sections, and
// counts them. It is empty if limit has no room even for the verdict and that count.
func PullRequestBody(r Report, limit int) string {
	v := newView(r)
	head := "## Review\n\n" + v.verdictLine()
	all := []section{
		v.reasonList(), v.walkthrough("### "), v.criteriaList("### "), v.exceptionList("### "),
		v.findingTable(), v.skippedList("### "),
	}
	if body := head + render(all) + v.footer(); len(body) <= limit {
		return body
	}
	kept := make([]section, len(all))
	for i, s := range all {
		kept[i].head = s.head
	}
	worst := len(leftOut(all, kept)) + len(all) // a count only shrinks, but its noun may grow
	if len(head)+worst > limit {
		head = "**" + v.Headline() + ".**\n\n"
	}
	room := limit - len(head) - worst
	if room < 0 {
		return ""
	}
	// The sections take turns, so that a long one does not crowd out the others.
	for n, took := 0, true; took; n++ {
		took = false
		for i, s := range all {
			if len(kept[i].items) != n || n == len(s.items) {
				continue
			}
			size := len(s.items[n])
			if n == 0 {
				size += len(s.head) + len("\n")
			}
			if size <= room {
				kept[i].items, room, took = s.items[:n+1], room-size, true
			}
		}
	}
	return head + render(kept) + leftOut(all, kept)
}

func render(sections []section) string {
	var b strings.Builder
	for _, s := range sections {
		b.WriteString(s.String())
	}
	return b.String()
}

// leftOut counts the items of all that kept lacks.
func leftOut(all, kept []section) string {
	var counts []string
	for i, s := range all {
		switch n := len(s.items) - len(kept[i].items); {
		case n == 1:
			counts = append(counts, "1 "+s.one)
		case n > 1:
			counts = append(counts, strconv.Itoa(n)+" "+s.many)
		}
	}
	if len(counts) == 0 {
		return ""
	}
	return "Left out to fit: " + strings.Join(counts, ", ") + ". `gainsay report --all` shows everything.\n"
}

func (v *view) findingTable() section {
	s := section{head: "### Findings\n\n" + tableHead("ID", "Severity", "Finding", "Where", "Outcome", "Note"),
		one: "finding", many: "findings"}
	for _, f := range v.Unfolded {
		s.items = append(s.items, tableRow(f.ID, string(f.Severity), text.Clip(f.Title, brief),
			markdown.Code(text.Clip(f.Place(), brief)), f.Outcome(), text.Clip(string(f.ResolutionNote), brief)))
	}
	return s
}

// Comment is the body of an inline review comment on f. root is as in a Report.
func Comment(f *finding.Finding, root string) string {
	f = newScrubber(root).finding(f)
	for _, s := range []*string{&f.Why, &f.Fix, &f.Quote} {
		*s = text.Clip(*s, commentPart)
	}
	for _, s := range []*string{&f.Title, &f.Category, &f.Rule, &f.Doubt, &f.VerifierReason} {
		*s = text.Clip(*s, brief)
	}
	body := "**" + f.ID + "** (" + markdown.Text(string(f.Severity)) + ") " + markdown.Text(f.Title) + "\n\n" + explanation(f)
	return body + escaped(" · ", "gainsay", f.Origin(), f.Outcome(), text.Clip(string(f.ResolutionNote), brief)) + "\n"
}
