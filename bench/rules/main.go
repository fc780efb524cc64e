// Command rules runs the built-in reviewer over the history of real
// repositories, and prints each blocking finding and the totals.
//
//	go run ./bench/rules [-n COUNT] [-skip COUNT] [-all] [-masks] REPOSITORY...
//
// It follows first parents from HEAD, so a merged branch counts as one change.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"gainsay/internal/code/change"
	"gainsay/internal/code/diff"
	"gainsay/internal/code/git"
	"gainsay/internal/code/secret"
	"gainsay/internal/finding"
	"gainsay/internal/rules"
	"gainsay/internal/text"
)

type options struct {
	count, skip int
	all, masks  bool
}

// totals counts commits, except for the time that the rules took.
type totals struct {
	reviewed, blocked, noted, passedOver int
	// added counts lines, and masked those of them with something masked.
	added, masked int
	spent         time.Duration
}

func (t totals) String() string {
	return fmt.Sprintf("%d commits reviewed, %d blocked, %d more with a finding that does not block, %d empty or unread; "+
		"%d of %d added lines masked; rules took %v",
		t.reviewed, t.blocked, t.noted, t.passedOver, t.masked, t.added, t.spent.Round(time.Millisecond))
}

func main() {
	var opts options
	flag.IntVar(&opts.count, "n", 100, "commits to read in each repository")
	flag.IntVar(&opts.skip, "skip", 0, "newest commits to pass over")
	flag.BoolVar(&opts.all, "all", false, "also print the findings that do not block")
	flag.BoolVar(&opts.masks, "masks", false, "also print each added line that has something masked, unmasked")
	flag.Parse()
	if flag.NArg() == 0 {
		fmt.Fprintln(os.Stderr, "usage: rules [-n COUNT] [-skip COUNT] [-all] [-masks] REPOSITORY...")
		os.Exit(2)
	}
	var sum totals
	for _, dir := range flag.Args() {
		fmt.Println("#", dir)
		if err := measure(context.Background(), dir, opts, &sum); err != nil {
			fmt.Fprintf(os.Stderr, "%s: %v\n", dir, err)
			os.Exit(1)
		}
		fmt.Println("so far:", sum)
	}
}

func measure(ctx context.Context, dir string, opts options, sum *totals) error {
	repo, err := git.Open(ctx, dir)
	if err != nil {
		return err
	}
	store := repo.Scratch("")
	defer store.Close()
	log, err := repo.Output(ctx, "log", "--first-parent", "--format=%H %T %P",
		"-n", strconv.Itoa(opts.count), "--skip", strconv.Itoa(opts.skip))
	if err != nil {
		return err
	}
	for line := range strings.Lines(log) {
		ids := append(strings.Fields(line), repo.EmptyTree())
		c, err := change.Load(ctx, store, ids[2], git.Snapshot{Tree: ids[1]}, change.Options{})
		if err != nil {
			fmt.Println("unread", text.Short(ids[0]), text.Line(err.Error()))
		}
		if err != nil || c.Empty() {
			sum.passedOver++
			continue
		}
		start := time.Now()
		found := rules.Run(rules.Input{
			Files:       c.Files,
			Unsent:      c.Unsent,
			SecretFiles: c.Secrets,
			SecretID:    func(string) string { return "" },
		})
		stale, err := rules.StaleLocks(ctx, c)
		if err != nil {
			return err
		}
		sum.spent += time.Since(start)
		sum.add(ids[0], append(found, stale...), opts.all)
		for _, f := range c.Files {
			sum.addMasks(ids[0], f, opts.masks)
		}
	}
	return nil
}

func (t *totals) addMasks(commit string, f *diff.File, show bool) {
	masked := secret.MaskFile(f.Path, f.New)
	for _, hunk := range f.Hunks {
		t.added += hunk.New.Len()
		for i := hunk.New.Start; i < hunk.New.End; i++ {
			if masked[i] == f.New[i] {
				continue
			}
			t.masked++
			if show {
				fmt.Printf("MASK  %s %s | %.200s | %.200s\n", text.Short(commit), f.Path,
					text.Line(f.New[i]), text.Line(masked[i]))
			}
		}
	}
}

func (t *totals) add(commit string, found []finding.Finding, all bool) {
	blocked := false
	for _, f := range found {
		blocks := f.Section == finding.Issue && f.Severity.Rank() <= finding.Medium.Rank()
		label := "note "
		if blocks {
			blocked, label = true, "BLOCK"
		}
		if blocks || all {
			fmt.Printf("%s %s %s %s: %s | %s\n", label, text.Short(commit), f.Rule, f.Place(), f.Title, text.Line(f.Quote))
		}
	}
	t.reviewed++
	if blocked {
		t.blocked++
	} else if len(found) > 0 {
		t.noted++
	}
}
