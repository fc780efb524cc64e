package main

import (
	"fmt"
	"slices"
	"strings"

	"gainsay/internal/finding"
)

// The data set's categories.
const (
	defect          = "Code Defect"
	security        = "Security Vulnerability"
	performance     = "Performance"
	maintainability = "Maintainability and Readability"
)

var categories = []string{defect, security, performance, maintainability}

// categoryOf maps a reviewer's free word to the data set's categories.
func categoryOf(f finding.Finding) string {
	words := strings.FieldsFunc(strings.ToLower(f.Category), func(r rune) bool { return r < 'a' || r > 'z' })
	for _, word := range words {
		switch word {
		case "security", "vulnerability", "privacy", "injection", "secret", "secrets":
			return security
		case "performance", "perf", "efficiency", "scalability":
			return performance
		case "maintainability", "readability", "style", "naming", "docs", "documentation", "duplication", "test", "tests", "testing":
			return maintainability
		}
	}
	return defect
}

// ratio is a count out of a total.
type ratio struct{ part, whole int }

func (r *ratio) add(part, whole int) { r.part, r.whole = r.part+part, r.whole+whole }

func (r ratio) String() string {
	if r.whole == 0 {
		return "-"
	}
	return fmt.Sprintf("%.1f%% (%d/%d)", 100*float64(r.part)/float64(r.whole), r.part, r.whole)
}

// matcher says which issue may stand for which label.
type matcher struct {
	// slack is how many lines outside a label's range an issue may be.
	slack int
	// category also requires the same category.
	category bool
}

func (m matcher) fits(f finding.Finding, l label) bool {
	return f.File == l.Path && f.Line > 0 && f.Line >= l.From-m.slack && f.Line <= l.To+m.slack &&
		(!m.category || categoryOf(f) == l.Category)
}

// pairs returns the size of the largest one-to-one matching, so that order does
// not matter, a repeat earns nothing, and one issue cannot find two labels.
func (m matcher) pairs(issues []finding.Finding, labels []label) (n int) {
	owner := slices.Repeat([]int{-1}, len(labels))
	var place func(i int, tried []bool) bool
	place = func(i int, tried []bool) bool {
		for j, l := range labels {
			if tried[j] || !m.fits(issues[i], l) {
				continue
			}
			if tried[j] = true; owner[j] < 0 || place(owner[j], tried) {
				owner[j] = i
				return true
			}
		}
		return false
	}
	for i := range issues {
		if place(i, make([]bool, len(labels))) {
			n++
		}
	}
	return n
}

// group is a row of the score table: some of the labels, and the issues of their categories.
type group struct {
	name       string
	categories []string
	// context, if set, keeps only the labels of that level. Issues have none, so there is no precision.
	context string
}

func groups() []group {
	bugs := []string{defect, security, performance}
	all := []group{{"all", categories, ""}, {"bugs (all but maintainability)", bugs, ""}}
	for _, c := range categories {
		all = append(all, group{c, []string{c}, ""})
	}
	for _, level := range []string{"Diff Level", "File Level", "Repo Level"} {
		all = append(all, group{"bugs, " + level, bugs, level})
	}
	return all
}

// result is a case with its review.
type result struct {
	*pull
	*record
}

// issues are what gainsay put forward as problems. Open questions and nitpicks are not.
func (r result) issues() []finding.Finding {
	return keep(r.last().Findings, func(f finding.Finding) bool { return f.Section == finding.Issue })
}

// score sums over all results. An incomplete one counts with what it did find.
func (m matcher) score(results []result, g group) (precision, recall ratio) {
	for _, r := range results {
		issues := r.issues()
		ownIssues := keep(issues, func(f finding.Finding) bool { return g.context == "" && slices.Contains(g.categories, categoryOf(f)) })
		ownLabels := keep(r.Labels, func(l label) bool {
			return slices.Contains(g.categories, l.Category) && (g.context == "" || g.context == l.Context)
		})
		precision.add(m.pairs(ownIssues, r.Labels), len(ownIssues))
		recall.add(m.pairs(issues, ownLabels), len(ownLabels))
	}
	return precision, recall
}

func keep[T any](all []T, wanted func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(all), func(v T) bool { return !wanted(v) })
}
