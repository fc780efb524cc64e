// Command callers replays a repository's commits and scores the excerpts that
// gainsay finds against the call sites that a compiler or parser reports.
//
//	go run ./bench/callers -lang go|ts|py [-commits 40] [-misses] REPOSITORY...
//
// For ts, node must be able to load the typescript package (set NODE_PATH).
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"gainsay/internal/code/change"
	"gainsay/internal/code/diff"
	"gainsay/internal/code/git"
	"gainsay/internal/code/related"
	"gainsay/internal/code/snapshot"
	"gainsay/internal/config"
	"gainsay/internal/model/prompt"
)

type options struct {
	oracle  oracle
	commits int
	budgets []int
	from    string
	answers string
	misses  bool
	show    bool
}

func main() {
	var opts options
	lang := flag.String("lang", "go", "the language to score: go, ts or py")
	flag.IntVar(&opts.commits, "commits", 40, "how many of the latest commits that edit such a file to replay")
	flag.Func("budget", "the most `bytes` of excerpts for each commit; repeat it to compare several", func(value string) error {
		budget, err := strconv.Atoi(value)
		opts.budgets = append(opts.budgets, budget)
		return err
	})
	flag.BoolVar(&opts.misses, "misses", false, "print each call site that was missed, or wrongly offered")
	flag.StringVar(&opts.answers, "answers", "", "a `folder` that keeps the true call sites for later runs")
	flag.BoolVar(&opts.show, "show", false, "print the prompts")
	flag.StringVar(&opts.from, "from", "HEAD", "the latest commit to replay")
	flag.Parse()
	var ok bool
	opts.oracle, ok = oracleFor(*lang)
	if !ok || flag.NArg() == 0 {
		fmt.Fprintln(os.Stderr, "usage: callers -lang go|ts|py [flags] REPOSITORY...")
		flag.PrintDefaults()
		os.Exit(2)
	}
	if opts.budgets == nil {
		opts.budgets = []int{related.Budget}
	}
	fmt.Println(heading)
	for _, repository := range flag.Args() {
		scores, err := replay(context.Background(), repository, opts)
		if err != nil {
			fmt.Fprintf(os.Stderr, "callers: %s: %v\n", repository, err)
			os.Exit(1)
		}
		for i := range scores {
			fmt.Println(scores[i].row(repository, opts.budgets[i]))
		}
	}
}

// run returns what a command prints.
func run(ctx context.Context, dir, name string, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Dir, cmd.Stderr = dir, os.Stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w", name, err)
	}
	return string(out), nil
}

// replay scores a repository's latest commits in a temporary clone, for each budget.
func replay(ctx context.Context, repository string, opts options) (scores []score, err error) {
	temp, err := os.MkdirTemp("", "gainsay-callers-")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(temp)) }()
	opts.answers = cmp.Or(opts.answers, temp)
	if err := os.MkdirAll(opts.answers, 0o700); err != nil {
		return nil, err
	}
	clone := filepath.Join(temp, "clone")
	if _, err := run(ctx, "", "git", "clone", "--quiet", "--shared", "--", repository, clone); err != nil {
		return nil, err
	}
	args := []string{"log", "--no-merges", "--diff-filter=M", "--no-patch", "--format=%H"}
	args = append(args, fmt.Sprint("-", opts.commits), opts.from, "--")
	for _, extension := range opts.oracle.extensions {
		args = append(args, "*"+extension)
	}
	commits, err := run(ctx, clone, "git", args...)
	if err != nil {
		return nil, err
	}
	repo, err := git.Open(ctx, clone)
	if err != nil {
		return nil, err
	}
	scores = make([]score, len(opts.budgets))
	for commit := range strings.FieldsSeq(commits) {
		if err := addCommit(ctx, scores, repo, commit, filepath.Join(temp, "cache"), opts); err != nil {
			return nil, fmt.Errorf("commit %s: %w", commit, err)
		}
	}
	return scores, nil
}

func addCommit(ctx context.Context, scores []score, repo *git.Repo, commit, cache string, opts options) error {
	if _, err := run(ctx, repo.Root, "git", "checkout", "--quiet", "--force", "--detach", commit); err != nil {
		return err
	}
	tree, parent, err := repo.Parent(ctx, commit)
	if err != nil {
		return err
	}
	store := repo.Scratch("")
	defer store.Close()
	ch, err := change.Load(ctx, store, parent, git.Snapshot{Head: commit, Tree: tree}, change.Options{})
	if err != nil {
		return err
	}
	var edited []string
	for _, f := range ch.Files {
		if f.Status != diff.Added && f.Status != diff.Deleted && slices.Contains(opts.oracle.extensions, filepath.Ext(f.Path)) {
			edited = append(edited, f.Path)
		}
	}
	saved := filepath.Join(opts.answers, commit+opts.oracle.extensions[0]+".json")
	functions, err := opts.oracle.recall(ctx, saved, repo.Root, edited)
	if err != nil {
		return err
	}
	shown := io.Discard
	if opts.show {
		shown = os.Stderr
	}
	source := snapshot.New(ch, change.Filter{}, cache)
	for i, budget := range opts.budgets {
		excerpts, err := source.Related(ctx, source.Files, budget)
		if err != nil {
			return err
		}
		parts, err := firstPrompts(source, excerpts)
		if err != nil {
			return err
		}
		for _, miss := range slices.Concat(scores[i].addCalls(ch, functions, parts), scores[i].addOffers(functions, excerpts)) {
			if opts.misses {
				fmt.Fprintln(os.Stderr, commit[:10], "budget", budget, miss)
			}
		}
		scores[i].addSize(parts, shown)
	}
	return nil
}

// firstPrompts returns the parts that a review with the default settings would send.
func firstPrompts(source *snapshot.Reader, excerpts []related.Excerpt) ([]*prompt.Part, error) {
	const limit, instructions, calls = 400_000, 4000, 1000
	return prompt.Split(source, prompt.Plan{
		Heading:  "The change",
		Files:    source.Files,
		Details:  prompt.Details(config.ContextRepo),
		MaxParts: calls,
		Excerpts: excerpts,
		Limit:    limit,
		Room:     limit - instructions,
	})
}
