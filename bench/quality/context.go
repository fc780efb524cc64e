package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"gainsay/internal/code/diff"
	"gainsay/internal/text"
)

// shownLines returns the numbers of the lines of a file that the prompts show.
func shownLines(prompts []string, path string) map[int]bool {
	shown, title := map[int]bool{}, "## "+text.Path(path)
	for _, prompt := range prompts {
		inside := false
		for _, line := range text.Lines(prompt) {
			if strings.HasPrefix(line, "#") {
				inside = line == title || strings.HasPrefix(line, title+" (") && strings.HasSuffix(line, ")")
			} else if margin, _, isCode := strings.Cut(line, "|"); inside && isCode {
				if n, err := strconv.Atoi(strings.TrimRight(margin, "+ ")); err == nil {
					shown[n] = true
				}
			}
		}
	}
	return shown
}

// coverage is what the prompts of one scope cost and hold.
type coverage struct {
	built         ratio
	bytes, calls  []int
	wall, cpu     []time.Duration
	lines, labels ratio
	// gaps describe the labels that are not shown whole, and the cases that were refused.
	gaps []string
}

// add counts a dry run. The labels of a refused one count as not shown.
func (c *coverage) add(p *pull, a attempt) {
	if c.built.add(count(a.complete()), 1); a.complete() {
		c.bytes, c.calls = append(c.bytes, a.Usage.PromptBytes), append(c.calls, len(a.Prompts))
		c.wall, c.cpu = append(c.wall, a.Wall.Round(time.Millisecond)), append(c.cpu, a.CPU.Round(time.Millisecond))
	} else {
		c.gaps = append(c.gaps, p.Name+": "+text.Line(a.Error.Message))
	}
	for _, l := range p.Labels {
		shown, size := 0, l.To-l.From+1
		for n := range shownLines(a.Prompts, l.Path) {
			shown += count(l.From <= n && n <= l.To)
		}
		c.lines.add(shown, size)
		if c.labels.add(count(shown == size), 1); shown == size || !a.complete() {
			continue
		}
		gap := fmt.Sprintf("%s: %s:%d-%d has %d of %d lines shown", p.Name, text.Path(l.Path), l.From, l.To, shown, size)
		if i := slices.IndexFunc(a.Skipped, func(s diff.Skipped) bool { return s.File == l.Path }); i >= 0 {
			gap += " (skipped: " + text.Line(a.Skipped[i].Reason) + ")"
		}
		c.gaps = append(c.gaps, gap)
	}
}

// measure builds each case's prompts, saves them for reading, and prints what they hold.
func (o *options) measure(ctx context.Context, pulls []*pull) error {
	if o.with == "" { // default settings, and a reviewer that is never called
		name := filepath.Join(o.out, "defaults.json")
		if err := os.WriteFile(name, []byte(`{"backends": {"nobody": {"command": ["git"]}}}`), 0o600); err != nil {
			return err
		}
		o.with, o.env = "nobody", []string{configEnv + "=" + name}
	}
	totals := map[string]*coverage{}
	for _, scope := range o.scopes {
		totals[scope] = new(coverage)
	}
	never := func(*pull, string) bool { return false }
	_, err := o.each(ctx, pulls, never, func(p *pull, scope string, c commits) (attempt, error) {
		folder := o.folder("prompts", p, scope)
		dir := filepath.Join(folder, "repo")
		if err := errors.Join(os.RemoveAll(folder), c.stage(ctx, dir)); err != nil {
			return attempt{}, err
		}
		a, err := o.review(ctx, dir, scope, "--dry-run")
		for i, prompt := range a.Prompts {
			err = errors.Join(err, os.WriteFile(filepath.Join(folder, fmt.Sprintf("%d.txt", i+1)), []byte(prompt), 0o600))
		}
		totals[scope].add(p, a)
		return a, errors.Join(err, os.RemoveAll(dir))
	})
	if err != nil {
		return err
	}
	w := o.table("scope", "cases built", "prompt bytes", "calls", "time", "CPU time", "labelled lines shown", "labels shown whole")
	for _, scope := range o.scopes {
		c := totals[scope]
		fmt.Fprintf(w, "%s\t%s\t%s\t%s\t%s\t%s\t%s\t%s\n", scope, c.built, spread(c.bytes), spread(c.calls), spread(c.wall), spread(c.cpu), c.lines, c.labels)
	}
	fmt.Fprintln(w)
	for _, scope := range o.scopes {
		for _, gap := range totals[scope].gaps {
			fmt.Fprintf(w, "%s: %s\n", scope, gap)
		}
	}
	return w.Flush()
}
