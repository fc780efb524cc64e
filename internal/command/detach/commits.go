package detach

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"gainsay/internal/caller"
	"gainsay/internal/code/git"
	"gainsay/internal/command/review"
	"gainsay/internal/command/ship"
	"gainsay/internal/gate"
	"gainsay/internal/ledger"
)

// The post-commit hook queues "COMMIT:BRANCH", and starts a process unless one is at work.
// Both happen under the queue's lock, as does that process's end, so no commit falls between two.

// quiet is how long the queue must stay the same before it is reviewed, so that a burst of commits costs one review.
const quiet = time.Second

// PostCommit has HEAD reviewed in the background. The process that it starts gets request.
func PostCommit(ctx context.Context, request any) error {
	if os.Getenv(caller.ReviewerEnv) != "" {
		return nil
	}
	repo, err := git.Open(ctx, "")
	if err != nil {
		return err
	}
	head, err := repo.Commit(ctx, "HEAD")
	if err != nil {
		return err
	}
	line := head + ":" + repo.Branch(ctx)
	lane := ledger.At(repo.GitDir).Commits()
	return lane.Queue(ctx, func(lines []string) []string {
		if !lane.Busy() {
			_ = Start("", request, "GIT_INDEX_FILE") // the next commit tries again
		}
		return append(lines, line)
	})
}

// Commits reviews the queued commits beside the session, until no more come.
func (p *Process) Commits(ctx context.Context) error {
	w := p.Worktree
	w.InBackground = true
	before, _ := lastOf(w.Commits())
	if err := p.begin(ctx, w.Commits(), gate.Scope{Kind: gate.ScopeCommit, Rev: "HEAD"}); err != nil {
		return err
	}
	defer p.run.End()
	last := record{Done: true}
	if before.Done { // a run with nothing to review passes the last result on
		last = before
	}
	var seen, done []string
	for ended := false; !ended && ctx.Err() == nil; {
		var batch []string
		held := commitsToCome(ctx, w.Repo) // the next of them starts another process
		var saving error
		err := w.Commits().Queue(ctx, func(lines []string) []string {
			lines = lines[min(len(done), len(lines)):]
			settled := slices.Equal(lines, seen)
			if ended = len(lines) == 0 || settled && held; ended {
				saving = p.run.Save(last.encode())
				p.run.End()
			} else if settled {
				batch = lines
			}
			seen = lines
			return lines
		})
		if err = errors.Join(err, saving); err != nil {
			return err
		}
		for _, opts := range p.plan(ctx, batch, before) {
			last = p.review(ctx, opts)
			before = last
		}
		if done = batch; batch == nil && !ended {
			time.Sleep(quiet)
		}
	}
	return ctx.Err()
}

// commitsToCome reports whether a rebase or the like has stopped, and will make further commits.
func commitsToCome(ctx context.Context, repo *git.Repo) bool {
	todo, err := os.ReadFile(filepath.Join(repo.GitDir, "rebase-merge", "git-rebase-todo"))
	if err != nil {
		unfinished, _ := repo.Unfinished(ctx)
		return unfinished != ""
	}
	committing := strings.Fields("pick p reword r edit e squash s fixup f merge m")
	for line := range strings.Lines(string(todo)) {
		if step, _, _ := strings.Cut(line, " "); slices.Contains(committing, step) {
			return true
		}
	}
	conflicts, _ := repo.Output(ctx, "ls-files", "--unmerged") // if it fails, the review only comes early
	return conflicts != ""
}

// plan returns one review for each unbroken line of queued commits, oldest first. It leaves out
// the commits that have been rewritten, merges, and those that `gainsay commit` made of a pass.
func (p *Process) plan(ctx context.Context, lines []string, before record) (reviews []review.Options) {
	repo := p.Worktree.Repo
	queued := map[string]bool{}
	for _, line := range lines {
		commit, _, _ := strings.Cut(line, ":")
		queued[commit] = true
	}
	for _, line := range slices.Backward(lines) {
		tip, ref, _ := strings.Cut(line, ":")
		if !git.IsBranch(ref) || !repo.Has(ctx, ref) {
			ref = repo.Branch(ctx)
		}
		// A branch moves only when its rebase ends.
		isKept := func() bool { return repo.IsAncestor(ctx, tip, ref) || repo.IsAncestor(ctx, tip, "HEAD") }
		if !queued[tip] || !isKept() {
			continue
		}
		base := p.walkBack(ctx, tip, queued)
		if base == tip {
			continue
		}
		opts := review.Options{Scope: gate.Scope{Kind: gate.ScopeCommit, Rev: tip, From: base}}
		if git.IsBranch(ref) {
			opts.Branch = git.ShortRef(ref)
		}
		if before.needsRuling(ctx, repo, base) {
			opts.Scope.From = before.Scope.From
		}
		reviews = append(reviews, opts)
	}
	slices.Reverse(reviews)
	return reviews
}

// needsRuling reports whether r did not pass, and the commits after base follow or amend its own.
// They are then reviewed together, so that the reviewer rules on a fix.
func (r record) needsRuling(ctx context.Context, repo *git.Repo, base string) bool {
	return r.Review != nil && r.Review.Round.Outcome != gate.Pass &&
		repo.IsAncestor(ctx, r.Scope.From, base) && repo.IsAncestor(ctx, base, r.Scope.Rev)
}

// walkBack takes tip and its forebears out of queued for as long as they need a review, and returns the first that does not.
func (p *Process) walkBack(ctx context.Context, tip string, queued map[string]bool) (base string) {
	repo := p.Worktree.Repo
	format := "--format=%x00%H%n%T%n%P%n%(trailers:key=" + ship.TrailerKey + ",valueonly)"
	out, _ := repo.Output(ctx, "log", "--first-parent", "--no-show-signature", "-n", strconv.Itoa(len(queued)), format, tip, "--")
	base = tip
	for _, commit := range strings.Split(out, "\x00")[1:] {
		fields := strings.SplitN(commit, "\n", 4)
		id, tree, parents, trailer := fields[0], fields[1], fields[2], strings.Join(fields[3:], "")
		if !queued[id] || strings.Contains(parents, " ") || strings.Contains(trailer, tree) {
			break
		}
		delete(queued, id)
		base = cmp.Or(parents, repo.EmptyTree())
	}
	return base
}
