package report_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"gainsay/internal/finding"
	"gainsay/internal/report"
	"gainsay/test/markdowntest"
	"gainsay/test/reporttest"
)

func TestMarkdownKeepsItsShape(t *testing.T) {
	tag := regexp.MustCompile(`<[^>]*>`)
	// shape lists the tags, but for those that a model's paragraphs, bullets and code may add.
	shape := func(page string) []string {
		return slices.DeleteFunc(tag.FindAllString(page, -1), func(tag string) bool {
			return slices.Contains([]string{"p", "ul", "ol", "li", "pre", "code"}, strings.Trim(tag, "</>"))
		})
	}
	for name, source := range map[string]func(report.Report) string{
		"report":       func(r report.Report) string { return write(t, "markdown", r) },
		"pull request": func(r report.Report) string { return report.PullRequestBody(r, 60000) },
		"comment":      func(r report.Report) string { return report.Comment(r.Session.Findings[0], "") },
	} {
		want := shape(markdowntest.Render(t, source(reporttest.Filled(t, "x"))))
		for _, x := range []string{
			reporttest.Attack, "`", "1. # a\n   - <b>\n\n   ```\n   @me", "-",
			"a` <b> @me `` | \\", "```\n# a", "a\n---\n|-|\n\n    <b>", "[a", "](b)",
		} {
			page := markdowntest.Render(t, source(reporttest.Filled(t, x)))
			if got := shape(page); !slices.Equal(got, want) || markdowntest.Live(page) != "" {
				t.Errorf("%q takes effect in the %s (%q):\n%v\nwant\n%v", x, name, markdowntest.Live(page), got, want)
			}
		}
	}
}

func TestProseKeepsParagraphsListsAndCode(t *testing.T) {
	f := reporttest.Sample(t, false).Session.Findings[0]
	for prose, want := range map[string]string{
		"One\ntwo\n\n* a\n  b\n* c":                "One\ntwo\n\n- a b\n- c\n",
		"1. Do:\n   ```go\n   x()\n   ```\n2. End": "1. Do:\n\n```go\nx()\n```\n\n2. End\n",
		"1. a\n   1. x\n   2. y\n2. b":             "1. a\n\n- x\n- y\n\n2. b\n",
		"~~~py\nx = 1":                             "```py\nx = 1\n```\n",
		"def f():\n    return 1":                   "```\ndef f():\n    return 1\n```\n",
		"a *b* <T> __init__":                       `a \*b\* \<T> \_\_init\_\_`,
		"404.":                                     "404.",
	} {
		f.Fix = prose
		wantAll(t, report.Comment(f, ""), want)
	}
}

func TestPullRequestBodyFitsAndCountsWhatItLeavesOut(t *testing.T) {
	const findings = 12
	r := reporttest.Large(t, findings)
	whole := report.PullRequestBody(r, 1<<20)
	for limit := -1; limit < len(whole); limit += 7 {
		body := report.PullRequestBody(r, limit)
		if len(body) > max(limit, 0) || body == "" && limit > 200 {
			t.Fatalf("a limit of %d gives %d bytes", limit, len(body))
		}
		if body == "" {
			continue
		}
		page := markdowntest.Render(t, body)
		left := findings - strings.Count(page, "<td>F")
		counted := regexp.MustCompile(fmt.Sprintf(`<p>Left out to fit:.* %d findings?[.,].*</p>\n$`, left)).MatchString(page)
		if !strings.Contains(page, "<strong>Not passed.</strong>") || left > 0 && !counted || strings.Contains(page, "|") {
			t.Fatalf("at a limit of %d, with %d findings left out:\n%s", limit, left, body)
		}
	}
	if got := report.PullRequestBody(r, len(whole)); got != whole || strings.Contains(got, "Left out") {
		t.Errorf("a body that just fits is cut:\n%s", got)
	}
	for limit := range 2000 {
		if body := report.PullRequestBody(reporttest.Sample(t, true), limit); len(body) > limit {
			t.Fatalf("a limit of %d gives %d bytes", limit, len(body))
		}
	}
}

func TestCommentFitsGitHub(t *testing.T) {
	f := reporttest.Sample(t, false).Session.Findings[0]
	for _, atom := range []string{"\x01", "*", "\u202e", "é"} {
		long := strings.Repeat(atom, 100000)
		f.Title, f.Why, f.Fix, f.VerifierReason, f.Doubt, f.Category = long, long, long, long, long, long
		f.Source, f.Quote = finding.Check, long
		if n := utf8.RuneCountInString(report.Comment(f, "")); n > 65536 {
			t.Errorf("%q makes a comment of %d characters", atom, n)
		}
	}
}
