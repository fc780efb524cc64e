// Command speed times gainsay's commands, hooks and MCP tools with an instant fake
// reviewer, and prints a Markdown table.
//
//	go run ./bench/speed [-sizes 600,11000] [-repo PATH] [-only REGEXP] [-dir DIR] [-json]
//
// It builds gainsay, and runs it with the default settings and an empty HOME on
// generated repositories, or on scratch copies of real ones. What does not depend on a
// repository's size runs only in the smallest, and a change only where there are enough
// source files for it. For `pr`, gh is a script and the remote is a local folder.
//
// A time is the median of a row's runs, the fake reviewer's own time included. Each run
// follows a timed `git status`, and is checked: a row in which a command did not do what it
// should has no figures, and makes the exit code 1. A missed target does not. One more run,
// which is not timed, gives the peak resident memory of the command's own process (on Linux)
// and the number of git processes. A target that is stated for a size of repository is
// applied to those within a factor of 1.5.
//
// The memory cap is RLIMIT_DATA, which holds for gainsay and for each of its children.
//
// Peers are timed by turns with gainsay. They are other people's programs, so they run only
// where there is no network but loopback:
//
//	unshare -rn sh -c 'ip link set lo up && go run ./bench/speed -roborev PATH'
package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

type options struct {
	sizes, changes, findings numbers
	repos                    []string
	only                     *regexp.Regexp
	dir                      string
	runs, memoryCap          int
	seed                     uint64
	peers                    peers
	// pause is how long after the start of a second a file from that second is no longer new to git.
	pause time.Duration
	log   io.Writer
}

// numbers is a flag with a list of them, which may be empty.
type numbers []int

func (n *numbers) String() string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint([]int(*n)), "[]"), " ", ",")
}

func (n *numbers) Set(s string) error {
	*n = nil
	for word := range strings.FieldsFuncSeq(s, func(r rune) bool { return r == ',' }) {
		x, err := strconv.Atoi(word)
		if err != nil || x < 1 {
			return fmt.Errorf("%q is not a positive number", word)
		}
		*n = append(*n, x)
	}
	return nil
}

func main() {
	opts := options{sizes: numbers{600, 11_000, 100_000}, changes: numbers{3, 50, 500}, findings: numbers{10, 1000, 10_000},
		only: regexp.MustCompile(""), pause: 1020 * time.Millisecond, log: os.Stderr}
	pathFlag := func(name, usage string, set func(string)) {
		flag.Func(name, usage, func(s string) error {
			abs, err := filepath.Abs(s)
			set(abs)
			return err
		})
	}
	flag.Var(&opts.sizes, "sizes", "files in each generated repository; none by default with -repo")
	flag.Var(&opts.changes, "changes", "files in each change")
	flag.Var(&opts.findings, "findings", "findings in each ledger")
	pathFlag("repo", "run on a copy of this `folder`; may be repeated", func(s string) { opts.repos = append(opts.repos, s) })
	const only = "run the rows whose \"scene: command\" matches this `regexp`, and those that they take turns with"
	flag.Func("only", only, func(s string) (err error) {
		opts.only, err = regexp.Compile(s)
		return err
	})
	pathFlag("dir", "keep the repositories in this `folder`, and reuse them", func(s string) { opts.dir = s })
	flag.IntVar(&opts.runs, "runs", 21, "the most timed runs of a row; slow ones stop sooner")
	flag.IntVar(&opts.memoryCap, "memory-cap", 256, "the cap for the limit cases, in `MiB`")
	flag.Uint64Var(&opts.seed, "seed", 1, "the seed of the repositories and the changes")
	pathFlag("roborev", "the roborev `program`", func(s string) { opts.peers.roborev = s })
	pathFlag("review-by-opp", "a `checkout` of review-by-opp", func(s string) { opts.peers.reviewByOpp = s })
	pathFlag("codex-plugin", "a `checkout` of openai/codex-plugin-cc", func(s string) { opts.peers.codexPlugin = s })
	asJSON := flag.Bool("json", false, "print JSON")
	flag.Parse()
	sized := false
	flag.Visit(func(f *flag.Flag) { sized = sized || f.Name == "sizes" })
	if len(opts.repos) > 0 && !sized {
		opts.sizes = nil
	}
	if flag.NArg() > 0 || opts.runs < 1 {
		flag.Usage()
		os.Exit(2)
	}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	rep, err := run(ctx, opts)
	stop()
	if *asJSON && len(rep.Rows) > 0 {
		err = cmp.Or(err, json.NewEncoder(os.Stdout).Encode(rep))
	} else if len(rep.Rows) > 0 {
		rep.markdown(os.Stdout)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "speed:", err)
		os.Exit(1)
	}
}

// run returns what it measured even with an error.
func run(ctx context.Context, opts options) (rep report, err error) {
	start := time.Now()
	defer func() { rep.Seconds = time.Since(start).Seconds() }()
	git, err := exec.Command("git", "version").Output()
	if err := cmp.Or(err, opts.peers.check()); err != nil {
		return rep, err
	}
	rep.Seed = opts.seed
	rep.Machine = fmt.Sprintf("%s/%s, %d cores, %s, %s",
		runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), runtime.Version(), strings.TrimSpace(string(git)))
	l, err := newLab(ctx, opts)
	if err != nil {
		return rep, err
	}
	defer l.close()
	repos, err := l.repos()
	if err != nil {
		return rep, err
	}
	for i, r := range repos {
		r.smallest = i == 0
		for _, s := range r.scenes() {
			if rep.Rows = append(rep.Rows, r.play(s)...); ctx.Err() != nil {
				return report{}, ctx.Err()
			}
		}
	}
	if failed, _, _ := rep.count(); failed > 0 {
		return rep, fmt.Errorf("%d of %d rows failed", failed, len(rep.Rows))
	} else if len(rep.Rows) == 0 {
		return rep, errors.New("no row matches -only at these sizes")
	}
	return rep, nil
}

// repos returns the repositories, smallest first.
func (l *lab) repos() (repos []*repo, err error) {
	add := func(r *repo, failure error) { repos, err = append(repos, r), cmp.Or(err, failure) }
	for _, files := range l.sizes {
		add(l.generate(files))
	}
	for _, source := range l.options.repos {
		add(l.copyOf(source))
	}
	if err == nil {
		slices.SortStableFunc(repos, func(a, b *repo) int { return len(a.paths) - len(b.paths) })
	}
	return repos, err
}

// scenes returns all that is measured in r.
func (r *repo) scenes() []scene {
	scenes := slices.Concat(r.reviewScenes(), r.gateScenes())
	if r.smallest {
		scenes = slices.Concat([]scene{r.idleScene()}, scenes, r.ledgerScenes(), r.memoryScenes(), r.limitScenes())
	}
	return scenes
}

// play measures the chosen trials of a scene.
func (r *repo) play(s scene) (results []result) {
	trials := slices.DeleteFunc(s.trials, func(t trial) bool {
		return !slices.ContainsFunc(t, func(row row) bool { return r.only.MatchString(s.name + ": " + row.name) })
	})
	if len(trials) == 0 {
		return nil
	}
	start := time.Now()
	if err := steps(r.reset, s.setup, r.settle)(); err != nil {
		results, trials = []result{{Name: "setup", Failure: err.Error()}}, nil
	}
	for _, t := range trials {
		measured := r.measure(t)
		judge(t, measured)
		results = append(results, measured...)
	}
	if err := r.forget(); err != nil { // or a gate that is left armed would also hold the agent in the next repository
		results = append(results, result{Name: "cleanup", Failure: err.Error()})
	}
	for i := range results {
		results[i].Repo, results[i].Scene = r.name, s.name
	}
	r.progress(fmt.Sprintf("%5.1f s  %s; %s", time.Since(start).Seconds(), r.name, s.name))
	return results
}

// steps returns a function that takes steps until one fails.
func steps(steps ...func() error) func() error {
	return func() error {
		for _, step := range steps {
			if err := step(); err != nil {
				return err
			}
		}
		return nil
	}
}
