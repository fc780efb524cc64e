// Command quality replays changes with known problems through the gainsay
// binary. It scores the reviews or, with no model, measures the first prompts.
//
//	go run ./bench/quality -cases FILE -dry-run
//	go run ./bench/quality -cases FILE -problems FILE -with REVIEWER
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
	"gainsay/internal/text"
)

type options struct {
	cases, problems, only string
	with, command         string
	repos, out, gainsay   string
	scopes                []string
	limit, slack          int
	dryRun, offline, mix  bool

	// userConfig is the absolute path of GAINSAY_CONFIG, if that is set.
	userConfig     string
	stdout, stderr io.Writer
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, os.Args[1:], os.Stdout, os.Stderr)
	stop()
	if err != nil && !errors.Is(err, flag.ErrHelp) {
		fmt.Fprintln(os.Stderr, "quality:", text.Safe(err.Error()))
		os.Exit(1)
	}
}

func (o *options) parse(args []string) error {
	flags := flag.NewFlagSet("quality", flag.ContinueOnError)
	flags.SetOutput(o.stderr)
	flags.StringVar(&o.cases, "cases", "", "the `file` of changes")
	flags.StringVar(&o.problems, "problems", "", "the `file` of their known problems")
	flags.BoolVar(&o.dryRun, "dry-run", false, "measure the first prompts, and call no model")
	flags.StringVar(&o.with, "with", "", "the `reviewer`, or several as a panel, under your user config")
	flags.StringVar(&o.command, "command", "", "a shell `line` that is the reviewer, under default settings; gives billed bytes")
	scopes := flags.String("context", config.ContextRepo, "the context `scopes` to compare, such as diff,files,repo")
	flags.StringVar(&o.only, "only", "", "keep the cases whose name holds this `text`")
	flags.IntVar(&o.limit, "limit", 0, "keep the first `n` of those")
	flags.IntVar(&o.slack, "slack", 3, "how many `lines` from a problem a finding may be")
	flags.StringVar(&o.repos, "repos", "", "a `folder` of clones, as owner/name, owner+name/repo or name; they are only read")
	flags.BoolVar(&o.offline, "offline", false, "fetch nothing, and leave out the cases that are not at hand")
	flags.StringVar(&o.out, "out", "", "the `folder` for results and fetched commits (default gainsay-quality in your cache)")
	flags.BoolVar(&o.mix, "mix", false, "keep results from another reviewer, gainsay build or user config")
	flags.StringVar(&o.gainsay, "gainsay", "", "the `binary` to measure (default: built from this checkout)")
	if err := flags.Parse(args); err != nil {
		return err
	}
	if flags.NArg() > 0 {
		return fmt.Errorf("%q is not a flag; see -help", flags.Arg(0))
	}
	for scope := range strings.SplitSeq(*scopes, ",") {
		scope = strings.TrimSpace(scope)
		if !slices.Contains([]string{config.ContextDiff, config.ContextFiles, config.ContextRepo}, scope) {
			return fmt.Errorf("-context %q is none of diff, files and repo", scope)
		}
		if !slices.Contains(o.scopes, scope) {
			o.scopes = append(o.scopes, scope)
		}
	}
	return o.validate()
}

func (o *options) validate() error {
	hasReviewer := o.with != "" || o.command != ""
	switch {
	case o.cases == "":
		return errors.New("name the file of cases with -cases")
	case !hasReviewer && !o.dryRun:
		return errors.New("name a reviewer with -with or -command, or measure the prompts alone with -dry-run")
	case o.with != "" && o.command != "":
		return errors.New("-with and -command each name the reviewer; give only one")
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
	changes, err := o.chosenCases()
	if err != nil {
		return err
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
		return o.measure(ctx, changes)
	}
	return o.replay(ctx, changes)
}

func (o *options) chosenCases() ([]*change, error) {
	changes, err := loadCases(o.cases)
	if err == nil && o.problems != "" {
		err = addProblems(o.problems, changes)
	}
	if err != nil {
		return nil, err
	}
	changes = keep(changes, func(c *change) bool { return strings.Contains(c.name, o.only) })
	if len(changes) == 0 {
		return nil, errors.New("there is no case to run; check -cases and -only")
	}
	if o.limit > 0 {
		changes = changes[:min(o.limit, len(changes))]
	}
	return changes, nil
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
	o.out, err = filepath.Abs(o.out)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(o.out, 0o700); err != nil {
		return nil, err
	}
	lock = flock.New(filepath.Join(o.out, "lock"))
	if locked, err := lock.TryLock(); !locked {
		return nil, cmp.Or(err, fmt.Errorf("another run is using %s; wait for it, or name another folder with -out", o.out))
	}
	fmt.Fprintln(o.stderr, "results are in", o.out)
	return lock, nil
}
