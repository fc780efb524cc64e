package main

import (
	"fmt"
	"io"
	"strconv"
	"strings"

	"gainsay/internal/text"
)

// report is a whole run.
type report struct {
	Machine string   `json:"machine"`
	Seed    uint64   `json:"seed"`
	Seconds float64  `json:"seconds"`
	Rows    []result `json:"rows"`
}

// count returns how many rows failed, how many targets there are, and how many of them were met.
func (rep report) count() (failed, targets, met int) {
	for _, r := range rep.Rows {
		if r.Failure != "" {
			failed++
		}
		for _, t := range r.Targets {
			if targets++; t.Met {
				met++
			}
		}
	}
	return failed, targets, met
}

const tableHead = `| Scene | Command | Runs | ms | × git status | ms to prompt | × git status | ` +
	`Peak MiB | git processes | Bytes sent | Calls | Target | Met |
|---|---|--:|--:|--:|--:|--:|--:|--:|--:|--:|---|---|
`

// markdown writes a table for each repository, and then why rows were refused or failed.
func (rep report) markdown(w io.Writer) {
	failed, targets, met := rep.count()
	fmt.Fprintf(w, "%s; seed %d. %d rows in %.0f s: %d failed, and %d of %d targets are met.\n",
		rep.Machine, rep.Seed, len(rep.Rows), rep.Seconds, failed, met, targets)
	var last result
	var notes string
	for _, r := range rep.Rows {
		if r.Repo != last.Repo {
			fmt.Fprintf(w, "\n## %s\n\n%s", r.Repo, tableHead)
		}
		cells := r.cells()
		if r.Repo == last.Repo && r.Scene == last.Scene {
			cells[0] = ""
		}
		fmt.Fprintf(w, "| %s |\n", strings.Join(cells, " | "))
		if why := r.Failure + r.Refusal; why != "" {
			notes += fmt.Sprintf("- %s; %s; %s: `%s`\n", r.Repo, r.Scene, r.Name,
				strings.ReplaceAll(text.Clip(text.Line(why), 600), "`", "'"))
		}
		last = r
	}
	if notes != "" {
		fmt.Fprintf(w, "\n## Refusals and failures\n\n%s", notes)
	}
}

func (r result) cells() []string {
	if r.Failure != "" {
		return []string{r.Scene, r.Name, "", "", "", "", "", "", "", "", "", "", "**FAILED**"}
	}
	var targets, met []string
	for _, t := range r.Targets {
		targets = append(targets, fmt.Sprintf("≤ %g %s", t.Most, t.What))
		verdict := "**no**"
		if t.Met {
			verdict = "yes"
		}
		met = append(met, fmt.Sprintf("%s (%s)", verdict, number(t.Got)))
	}
	if r.Refusal != "" {
		r.Name += " (refused)"
	}
	optional := func(x float64) string {
		if x == 0 {
			return ""
		}
		return number(x)
	}
	return []string{r.Scene, r.Name, strconv.Itoa(r.Runs), number(r.WallMs), number(r.WallRatio),
		optional(r.ToPromptMs), optional(r.ToPromptRatio),
		optional(r.PeakMiB), strconv.Itoa(r.GitProcesses), thousands(r.BytesSent), strconv.Itoa(r.Calls),
		strings.Join(targets, "; "), strings.Join(met, "; ")}
}

// number keeps three digits, or all that are before the point.
func number(x float64) string {
	if x >= 100 {
		return thousands(int(x + 0.5))
	}
	return strconv.FormatFloat(x, 'g', 3, 64)
}

func thousands(n int) string {
	if n < 1000 {
		return strconv.Itoa(n)
	}
	return fmt.Sprintf("%s,%03d", thousands(n/1000), n%1000)
}
