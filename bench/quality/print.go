package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"gainsay/internal/gate"
	"gainsay/internal/text"
)

// table starts a table after an empty line. The caller flushes it.
func (o *options) table(columns ...string) *tabwriter.Writer {
	w := tabwriter.NewWriter(o.stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(w, "\n"+strings.Join(columns, "\t"))
	return w
}

func (o *options) printScores(results map[string][]result) error {
	scores := o.table("scope", "labels", "precision: location", "and category", "recall: location", "and category")
	for _, scope := range o.scopes {
		for _, g := range groups() {
			precision, recall := matcher{o.slack, false}.score(results[scope], g)
			strictPrecision, strictRecall := matcher{o.slack, true}.score(results[scope], g)
			fmt.Fprintf(scores, "%s\t%s\t%s\t%s\t%s\t%s\n", scope, g.name, precision, strictPrecision, recall, strictRecall)
		}
	}
	if err := scores.Flush(); err != nil {
		return err
	}
	costs := o.table("scope", "complete", "retries", "calls", "prompt bytes", "tokens in", "tokens out", "time", "per case", "unscored findings")
	var notes []string
	for _, scope := range o.scopes {
		c := costOf(results[scope])
		fmt.Fprintf(costs, "%s\t%s\t%d\t%d\t%d\t%s\t%s\t%s\t%s\t%d\n", scope, c.complete, c.retries, c.Calls, c.PromptBytes,
			tokens(c.InputTokens), tokens(c.OutputTokens), c.total.Round(time.Millisecond), spread(c.times), c.unscored)
		for _, r := range results[scope] {
			if !r.done() {
				notes = append(notes, fmt.Sprintf("incomplete, and scored as it stands: %s, %s: %s", r.Name, scope, text.Line(r.last().Error.Message)))
			}
			for _, by := range r.last().Reviewers {
				notes = append(notes, "reviewer: "+text.Line(by.Name+" "+by.Model+" "+by.Effort))
			}
		}
	}
	slices.Sort(notes)
	fmt.Fprintln(costs, "\n"+strings.Join(slices.Compact(notes), "\n"))
	return costs.Flush()
}

// cost sums every attempt, since the failed ones were paid for too.
type cost struct {
	gate.Usage
	complete          ratio
	retries, unscored int
	total             time.Duration
	times             []time.Duration
}

func costOf(results []result) (c cost) {
	for _, r := range results {
		var wall time.Duration
		for _, a := range r.Attempts {
			c.Add(a.Usage)
			wall += a.Wall
		}
		c.complete.add(count(r.done()), 1)
		c.retries += len(r.Attempts) - 1
		c.unscored += len(r.last().Findings) - len(r.issues())
		c.total, c.times = c.total+wall, append(c.times, wall.Round(time.Millisecond))
	}
	return c
}

func count(b bool) int {
	if b {
		return 1
	}
	return 0
}

func tokens(n int) string {
	if n == 0 {
		return "not reported"
	}
	return fmt.Sprint(n)
}

// spread gives the median and the 90th percentile, by nearest rank.
func spread[T cmp.Ordered](values []T) string {
	if len(values) == 0 {
		return "-"
	}
	sorted := slices.Sorted(slices.Values(values))
	at := func(percent int) T { return sorted[(len(sorted)*percent+99)/100-1] }
	return fmt.Sprintf("%v, p90 %v", at(50), at(90))
}
