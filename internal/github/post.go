package github

import (
	"context"
	"encoding/base64"
	"fmt"
	"strings"

	"gainsay/internal/code/diff"
	"gainsay/internal/code/secret"
	"gainsay/internal/finding"
	"gainsay/internal/report"
	"gainsay/internal/report/markdown"
	"gainsay/internal/text"
)

// perReview is the most findings in one review. GitHub times out on many more.
const perReview = 50

// Posted lists findings by what became of them.
type Posted struct {
	Inline []string `json:"inline"`
	// InBody are those with no line in the pull request's diff.
	InBody []string `json:"inBody"`
	// Earlier are those that the pull request had already.
	Earlier []string `json:"earlier"`
}

type comment struct {
	Path string `json:"path"`
	Line int    `json:"line"`
	Side string `json:"side"`
	Body string `json:"body"`
}

type review struct {
	Commit   string    `json:"commit_id,omitempty"`
	Event    string    `json:"event"`
	Body     string    `json:"body"`
	Comments []comment `json:"comments"`
}

// place is a line of a file's new version.
type place struct {
	path string
	line int
}

// Post comments on each issue that is not closed, unless the pull request has that comment already.
func (r *Repo) Post(ctx context.Context, number int, findings []*finding.Finding) (*Posted, error) {
	var pull struct{ Head struct{ SHA string } }
	if err := r.query(ctx, &pull, r.api(number, "")...); err != nil {
		return nil, err
	}
	lines, err := r.diffLines(ctx, number)
	if err != nil {
		return nil, err
	}
	marks, err := r.unseen(ctx, number, markStart, "comments", "reviews")
	if err != nil {
		return nil, err
	}
	had := commented(findings, marks)
	posted := &Posted{Inline: []string{}, InBody: []string{}, Earlier: []string{}}
	var todo []*finding.Finding
	for _, f := range finding.Sorted(findings) {
		switch {
		case !finding.Issue.Pending(f):
		case had[f]:
			posted.Earlier = append(posted.Earlier, f.ID)
		default:
			todo = append(todo, f)
		}
	}
	for len(todo) > 0 {
		next, inline, inBody := r.compose(todo, lines)
		next.Commit = pull.Head.SHA
		err := r.send(ctx, "POST", number, "/reviews", next)
		if err != nil && len(inline) > 0 && strings.Contains(err.Error(), "HTTP 422") {
			lines = nil // the diff has moved, and one stray line fails the whole review
			continue
		} else if err != nil {
			return nil, err
		}
		posted.Inline, posted.InBody = append(posted.Inline, inline...), append(posted.InBody, inBody...)
		todo = todo[len(inline)+len(inBody):]
	}
	return posted, nil
}

// compose makes a review of as many of the first findings as one can hold.
func (r *Repo) compose(todo []*finding.Finding, lines map[place]string) (out review, inline, inBody []string) {
	const headRoom = 200
	out.Event, out.Comments = "COMMENT", []comment{} // the only kind that is allowed on one's own pull request
	for i, f := range todo[:min(len(todo), perReview)] {
		body := report.Comment(f, r.dir) + "\n" + markStart + markOf(f).String() + markEnd + "\n"
		if line, ok := lines[place{f.File, f.Line}]; ok && sameLine(f, line) {
			out.Comments = append(out.Comments, comment{f.File, f.Line, "RIGHT", body})
			inline = append(inline, f.ID)
			continue
		}
		body = "\n---\n\n" + markdown.Code(text.Clip(f.Place(), 400)) + "\n\n" + body
		if i > 0 && len(out.Body)+len(body)+headRoom > MaxBody {
			break
		}
		out.Body += body
		inBody = append(inBody, f.ID)
	}
	head := "gainsay reports " + text.Count(len(inline)+len(inBody), "finding") + "."
	if len(inBody) > 0 {
		head += " What follows has no line in this diff."
	}
	out.Body = head + "\n" + out.Body
	return out, inline, inBody
}

// ownRow returns the line that f is on, as it was reviewed. It is the zero Row if f does not show it.
func ownRow(f *finding.Finding) diff.Row {
	for _, row := range f.Code {
		if row.Number == f.Line && row.Mark != "-" {
			return row
		}
	}
	return diff.Row{}
}

// sameLine reports whether the pull request has the code that was reviewed there, and not an edit of it.
func sameLine(f *finding.Finding, line string) bool {
	row := ownRow(f)
	seen, clipped := strings.CutSuffix(strings.TrimSpace(row.Text), "…")
	line = strings.TrimSpace(secret.Mask(line))
	return row.Number == 0 || line == seen || clipped && strings.HasPrefix(line, seen)
}

// The lines of a comment that GitHub does not show.
const (
	markStart   = "<!-- gainsay:finding "
	recordStart = "<!-- gainsay:record "
	markEnd     = " -->"
)

// unseen returns what stands in the unseen lines that begin with start, in a pull request's comments or reviews.
func (r *Repo) unseen(ctx context.Context, number int, start string, parts ...string) (values []string, err error) {
	for _, part := range parts {
		written, err := list[struct{ Body string }](ctx, r, number, part)
		if err != nil {
			return nil, err
		}
		for _, w := range written {
			for _, line := range text.Lines(w.Body) {
				if value, ok := strings.CutPrefix(line, start); ok {
					values = append(values, strings.TrimSuffix(value, markEnd))
				}
			}
		}
	}
	return values, nil
}

// PostRecord comments with some words, and unseen data for Records.
func (r *Repo) PostRecord(ctx context.Context, number int, words string, data []byte) error {
	body := markdown.Text(words) + "\n\n" + recordStart + base64.StdEncoding.EncodeToString(data) + markEnd + "\n"
	return r.send(ctx, "POST", number, "/reviews", review{Event: "COMMENT", Body: body, Comments: []comment{}})
}

// Records returns the data of each such comment, whoever wrote it.
func (r *Repo) Records(ctx context.Context, number int) (records [][]byte, err error) {
	values, err := r.unseen(ctx, number, recordStart, "reviews")
	for _, value := range values {
		if data, err := base64.StdEncoding.DecodeString(value); err == nil {
			records = append(records, data)
		}
	}
	return records, err
}

// diffLines returns the lines that can take a comment.
func (r *Repo) diffLines(ctx context.Context, number int) (map[place]string, error) {
	files, err := list[struct{ Filename, Patch string }](ctx, r, number, "files")
	lines := map[place]string{}
	for _, f := range files {
		at := place{path: f.Filename}
		for _, line := range text.Lines(f.Patch) {
			if strings.HasPrefix(line, "@@") {
				_, start, _ := strings.Cut(line, " +")
				_, _ = fmt.Sscanf(start, "%d", &at.line) // a wrong number is caught by sameLine
			} else if strings.HasPrefix(line, "+") || strings.HasPrefix(line, " ") {
				lines[at] = line[1:]
				at.line++
			}
		}
	}
	return lines, err
}
