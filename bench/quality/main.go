// Command quality replays pull requests with known findings through the gainsay
// binary, and scores the reviews or, with no model, measures the prompts.
//
//	go run ./bench/quality -cases FILE -with BACKEND
//	go run ./bench/quality -cases FILE -dry-run
//
// bench/README.md describes the cases, the scoring and its limits.
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/gofrs/flock"

	"gainsay/internal/config"
	"gainsay/internal/proc"
	"gainsay/internal/text"
)

const configEnv = "GAINSAY_CONFIG"

type options struct {
	cases, with, repos, out, gainsay, only string
	scopes                                 []string
	limit, slack                           int
	dryRun, offline, mix                   bool

	// env is added to gainsay's environment.
	env            []string
	stdout, stderr io.Writer
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, os.Args[1:], os.Stdout, os.Stderr)
	if stop(); err != nil && !errors.Is(err, flag.ErrHelp) {
		fmt.Fprintln(os.Stderr, "quality:", text.Safe(err.Error()))
		os.Exit(1)
	}
}

func (o *options) parse(args []string) error {
	known := []string{config.ContextDiff, config.ContextFiles, config.ContextRepo}
	flags := flag.NewFlagSet("quality", flag.ContinueOnError)
	flags.SetOutput(o.stderr)
	flags.StringVar(&o.cases, "cases", "", "the `file` of pull requests and their labels")
	flags.StringVar(&o.with, "with", "", "the `reviewer`, or several as a panel")
	flags.BoolVar(&o.dryRun, "dry-run", false, "measure the prompts, and call no model")
	scopes := flags.String("context", strings.Join(known, ","), "the context `scopes` to compare")
	flags.StringVar(&o.only, "only", "", "keep the cases whose name holds this `text`")
	flags.IntVar(&o.limit, "limit", 0, "keep the first `n` of those")
	flags.IntVar(&o.slack, "slack", 3, "how many `lines` from a label an issue may be")
	flags.StringVar(&o.repos, "repos", "", "a `folder` of clones, as owner/name or name")
	flags.BoolVar(&o.offline, "offline", false, "fetch nothing, and leave out the cases that are not at hand")
	flags.StringVar(&o.out, "out", "", "the `folder` for results and fetched commits (default gainsay-quality in your cache folder)")
	flags.BoolVar(&o.mix, "mix", false, "keep results from another reviewer, gainsay build or user config")
	flags.StringVar(&o.gainsay, "gainsay", "", "the `binary` to measure (default: built from this checkout)")
	if err := flags.Parse(args); err != nil {
		return err
	}
	for scope := range strings.SplitSeq(*scopes, ",") {
		if scope = strings.TrimSpace(scope); !slices.Contains(known, scope) {
			return fmt.Errorf("-context %q is none of diff, files and repo", scope)
		} else if !slices.Contains(o.scopes, scope) {
			o.scopes = append(o.scopes, scope)
		}
	}
	switch {
	case flags.NArg() > 0:
		return fmt.Errorf("%q is not a flag; see -help", flags.Arg(0))
	case o.cases == "":
		return errors.New("name the file of cases with -cases")
	case o.with == "" && !o.dryRun:
		return errors.New("name a reviewer with -with, or measure the prompts alone with -dry-run")
	case o.limit < 0 || o.slack < 0:
		return errors.New("-limit and -slack cannot be negative")
	}
	if _, err := os.Stat(cmp.Or(o.repos, ".")); err != nil {
		return fmt.Errorf("-repos: %w", err)
	}
	return nil
}

func run(ctx context.Context, args []string, stdout, stderr io.Writer) error {
	o := &options{stdout: stdout, stderr: stderr}
	if err := o.parse(args); err != nil {
		return err
	}
	pulls, err := loadCases(o.cases)
	if err != nil {
		return err
	}
	if pulls = keep(pulls, func(p *pull) bool { return strings.Contains(p.Name, o.only) }); len(pulls) == 0 {
		return errors.New("there is no case to run; check -cases and -only")
	}
	if o.limit > 0 {
		pulls = pulls[:min(o.limit, len(pulls))]
	}
	lock, err := o.claimFolder()
	if err != nil {
		return err
	}
	defer lock.Close()
	if err := o.findGainsay(ctx); err != nil {
		return err
	}
	if o.dryRun {
		return o.measure(ctx, pulls)
	}
	return o.replay(ctx, pulls)
}

// claimFolder makes the output folder and locks it, since two runs would pay for the same reviews.
func (o *options) claimFolder() (lock *flock.Flock, err error) {
	if o.out == "" {
		cache, err := os.UserCacheDir()
		if err != nil {
			return nil, fmt.Errorf("%w; name a folder with -out", err)
		}
		o.out = filepath.Join(cache, "gainsay-quality")
	}
	if o.out, err = filepath.Abs(o.out); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(o.out, 0o700); err != nil {
		return nil, err
	}
	lock = flock.New(filepath.Join(o.out, "lock"))
	if mine, err := lock.TryLock(); !mine {
		return nil, cmp.Or(err, fmt.Errorf("another run is using %s; wait for it, or name another folder with -out", o.out))
	}
	fmt.Fprintln(o.stderr, "results are in", o.out)
	return lock, nil
}

// findGainsay makes every path absolute, because gainsay runs in another folder.
func (o *options) findGainsay(ctx context.Context) (err error) {
	if name := os.Getenv(configEnv); name != "" {
		if name, err = filepath.Abs(name); err != nil {
			return err
		}
		o.env = []string{configEnv + "=" + name}
	}
	if o.gainsay == "" {
		// Without a version stamp the same source gives the same binary, which a later run can recognise.
		build := proc.Cmd{Name: "go", Args: []string{"build", "-buildvcs=false", "-o", o.out, "gainsay/cmd/gainsay"}}
		if _, err := proc.Run(ctx, build); err != nil {
			return fmt.Errorf("build gainsay: %w; run this in its checkout, or name a binary with -gainsay", err)
		}
		o.gainsay = filepath.Join(o.out, "gainsay")
	}
	if o.gainsay, err = proc.Find(o.gainsay); err != nil {
		return err
	}
	o.gainsay, err = filepath.Abs(o.gainsay)
	return err
}

// each calls do for every case and scope that is not done. It returns the cases
// whose commits could be had, and prints the others, which no scope counts.
func (o *options) each(ctx context.Context, pulls []*pull, done func(*pull, string) bool, do func(*pull, string, commits) (attempt, error)) (ran []*pull, err error) {
	stopped := errors.New("interrupted; run the same command to carry on")
	labels, unplaced := 0, 0
	for i, p := range pulls {
		todo := keep(o.scopes, func(scope string) bool { return !done(p, scope) })
		var c commits
		if len(todo) > 0 {
			if c, err = o.findCommits(ctx, p); ctx.Err() != nil {
				return nil, stopped
			} else if err != nil {
				fmt.Fprintf(o.stdout, "left out: %s: %s\n", p.Name, text.Line(err.Error()))
				continue
			}
		}
		for _, scope := range todo {
			a, err := do(p, scope, c)
			if ctx.Err() != nil {
				return nil, stopped
			} else if err != nil {
				return nil, fmt.Errorf("%s: %w", p.Name, err)
			}
			fmt.Fprintf(o.stderr, "%d/%d %s, %s: %s\n", i+1, len(pulls), p.Name, scope, text.Line(cmp.Or(string(a.Outcome), "built")+" "+a.Error.Message))
		}
		ran, labels, unplaced = append(ran, p), labels+len(p.Labels), unplaced+p.unplaced
	}
	if len(ran) == 0 {
		return nil, errors.New("no case's commits could be had; check the network, or -repos")
	}
	fmt.Fprintf(o.stdout, "%d of %s, with %s (and %d that have no line in the new code, which are not counted)\n",
		len(ran), text.Count(len(pulls), "case"), text.Count(labels, "label"), unplaced)
	return ran, nil
}
