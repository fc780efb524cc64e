package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"gainsay/internal/text"
)

// shownLines returns the numbers of the lines of a file that the prompts show.
func shownLines(prompts []string, path string) map[int]bool {
	shown := map[int]bool{}
	for _, prompt := range prompts {
		inFile := false
		for _, line := range text.Lines(prompt) {
			if strings.HasPrefix(line, "#") {
				inFile = isHeadingOf(line, path)
			} else if number, ok := lineNumber(line); inFile && ok {
				shown[number] = true
			}
		}
	}
	return shown
}

// isHeadingOf reports whether line is "## path" or "## path (notes)".
func isHeadingOf(line, path string) bool {
	rest, ok := strings.CutPrefix(line, "## "+text.Path(path))
	hasNotes := strings.HasPrefix(rest, " (") && strings.HasSuffix(rest, ")")
	return ok && (rest == "" || hasNotes)
}

// lineNumber reads the margin of a line of code, such as "12+|x := 1".
func lineNumber(line string) (int, bool) {
	margin, _, isCode := strings.Cut(line, "|")
	number, err := strconv.Atoi(strings.TrimRight(margin, "+ "))
	return number, isCode && err == nil
}

// linesShown counts the lines of the site that the prompts show.
func (s site) linesShown(prompts []string) (count int) {
	for number := range shownLines(prompts, s.Path) {
		if s.From <= number && number <= s.To {
			count++
		}
	}
	return count
}

// coverage is what the first prompts of some cases cost and hold.
type coverage struct {
	built                               ratio
	diffBytes, promptBytes, billedBytes int
	prompts                             int
	// evidenceHeld counts the sites of which at least half the lines are shown.
	evidenceHeld, evidenceWhole ratio
	problemsShown               ratio
}

// add counts a dry run. A refused one adds no bytes, and its sites count as not shown.
func (v *coverage) add(c *change, a attempt, diffBytes int) {
	v.built.count(a.complete())
	if a.complete() {
		v.diffBytes += diffBytes
		v.promptBytes += a.Usage.PromptBytes
		v.billedBytes += billedBytes(a.Prompts)
		v.prompts += len(a.Prompts)
	}
	for _, s := range c.evidence {
		shown := s.linesShown(a.Prompts)
		v.evidenceHeld.count(2*shown >= s.lines())
		v.evidenceWhole.count(shown == s.lines())
	}
	for _, s := range c.problems {
		v.problemsShown.count(s.linesShown(a.Prompts) == s.lines())
	}
}

var coverageColumns = []string{
	"case", "scope", "built", "prompts", "diff KB", "sent KB", "billed KB", "sent/diff",
	"evidence held", "whole", "problems' lines",
}

// row gives the bytes and prompts as means for a case that was built.
func (v *coverage) row(name, scope string) []string {
	cases := v.built.part
	return []string{
		name, scope, v.built.String(), quotient(v.prompts, cases),
		meanKB(v.diffBytes, cases), meanKB(v.promptBytes, cases), meanKB(v.billedBytes, cases),
		quotient(v.promptBytes, v.diffBytes),
		v.evidenceHeld.String(), v.evidenceWhole.String(), v.problemsShown.String(),
	}
}

// gaps says why a case was refused, or which of its sites are not shown whole.
func gaps(j job, a attempt) (lines []string) {
	if !a.complete() {
		return []string{fmt.Sprintf("%s: %s", j, text.Line(a.Error.Message))}
	}
	describe := func(kind string, sites []site) {
		for _, s := range sites {
			if shown := s.linesShown(a.Prompts); shown < s.lines() {
				lines = append(lines, fmt.Sprintf("%s: %s %s has %d of %d lines shown", j, kind, s, shown, s.lines()))
			}
		}
	}
	describe("evidence", j.evidence)
	describe("problem", j.problems)
	return lines
}

// buildPrompts makes a job's first prompts and saves them for reading. It also returns the size of the diff.
func (o *options) buildPrompts(ctx context.Context, j job, found commits) (a attempt, size int, err error) {
	if err := errors.Join(os.RemoveAll(j.folder), found.stage(ctx, j.repo())); err != nil {
		return a, 0, err
	}
	a, err = o.review(ctx, j, "--dry-run")
	if err != nil {
		return a, 0, err
	}
	for i, prompt := range a.Prompts {
		if err := os.WriteFile(filepath.Join(j.folder, fmt.Sprintf("%d.txt", i+1)), []byte(prompt), 0o600); err != nil {
			return a, 0, err
		}
	}
	if a.complete() {
		size, err = diffBytes(ctx, j.repo())
	}
	return a, size, errors.Join(err, os.RemoveAll(j.repo()))
}

// measure builds each case's first prompts, and prints what they cost and hold.
func (o *options) measure(ctx context.Context, changes []*change) error {
	totals := map[string]*coverage{}
	for _, scope := range o.scopes {
		totals[scope] = new(coverage)
	}
	rows := [][]string{coverageColumns}
	var notes []string
	never := func(job) bool { return false }
	_, err := o.each(ctx, changes, never, func(j job, found commits) (attempt, error) {
		a, size, err := o.buildPrompts(ctx, j, found)
		var own coverage
		own.add(j.change, a, size)
		totals[j.scope].add(j.change, a, size)
		rows = append(rows, own.row(j.name, j.scope))
		notes = append(notes, gaps(j, a)...)
		return a, err
	})
	if err != nil {
		return err
	}
	for _, scope := range o.scopes {
		rows = append(rows, totals[scope].row("all", scope))
	}
	return o.print(notes, rows)
}
