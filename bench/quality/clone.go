package main

import (
	"context"
	"errors"
	"os"
	"path"
	"path/filepath"
	"strings"

	"gainsay/internal/proc"
)

// repoEnv are the variables that would point git at another repository, as they do inside a hook.
var repoEnv = []string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY"}

// git runs with a fixed author and date, so that the same replay always gets the same commit.
func git(ctx context.Context, dir string, args ...string) (string, error) {
	env := []string{"GIT_TERMINAL_PROMPT=0"}
	for _, role := range []string{"GIT_AUTHOR", "GIT_COMMITTER"} {
		env = append(env, role+"_NAME=replay", role+"_EMAIL=replay@example.invalid", role+"_DATE=2000-01-01T00:00:00Z")
	}
	res, err := proc.Run(ctx, proc.Cmd{Name: "git", Dir: dir, Env: env, Unset: repoEnv,
		Args: append([]string{"-c", "core.hooksPath=" + os.DevNull, "-c", "gc.auto=0", "-c", "maintenance.auto=false"}, args...)})
	return strings.TrimSpace(string(res.Stdout)), err
}

// commits are the two ends of a change, and the object folder that holds them.
type commits struct{ objects, from, to string }

// findCommits looks in the user's clones, which it only reads, then in its own, and then fetches.
func (o *options) findCommits(ctx context.Context, p *pull) (commits, error) {
	if o.repos != "" {
		for _, name := range []string{p.Repo, p.Repo + ".git", path.Base(p.Repo), path.Base(p.Repo) + ".git"} {
			if c, err := commitsIn(ctx, filepath.Join(o.repos, name), p, p.MergeBase); err == nil {
				return c, nil
			}
		}
	}
	from := p.MergeBase
	if from == "" {
		history := filepath.Join(o.out, "history", p.Repo)
		err := o.fetch(ctx, history, p.URL, "--filter=tree:0", p.Base, p.Head)
		if err != nil {
			return commits{}, err
		}
		if from, err = git(ctx, history, "merge-base", p.Base, p.Head); err != nil {
			return commits{}, err
		}
	}
	own := filepath.Join(o.out, "fetched", p.Repo)
	if err := o.fetch(ctx, own, p.URL, "--depth=1", from, p.Head); err != nil {
		return commits{}, err
	}
	return commitsIn(ctx, own, p, from)
}

func commitsIn(ctx context.Context, dir string, p *pull, from string) (c commits, err error) {
	if from == "" {
		if from, err = git(ctx, dir, "merge-base", p.Base, p.Head); err != nil {
			return c, err
		}
	}
	if _, err := git(ctx, dir, "rev-parse", from+"^{tree}", p.Head+"^{tree}"); err != nil {
		return c, err
	}
	objects, err := git(ctx, dir, "rev-parse", "--path-format=absolute", "--git-path", "objects")
	return commits{objects, from, p.Head}, err
}

// fetch makes sure that the bare repository dir has two commits. A ref marks each that arrived whole.
func (o *options) fetch(ctx context.Context, dir, url, extent, a, b string) error {
	refA, refB := "refs/cases/"+a, "refs/cases/"+b
	if _, err := git(ctx, dir, "show-ref", "--verify", refA, refB); err == nil {
		return nil
	}
	if o.offline {
		return errors.New("no clone has its commits, and -offline forbids a fetch")
	}
	if _, err := git(ctx, "", "init", "--bare", "--template=", dir); err != nil {
		return err
	}
	if _, err := git(ctx, dir, "config", "--", "remote.origin.url", url); err != nil {
		return err
	}
	_, err := git(ctx, dir, "fetch", "--quiet", "--no-tags", extent, "origin", a+":"+refA, b+":"+refB)
	return err
}

// stage makes dir a repository whose HEAD is the whole change as one commit.
// Nothing is checked out: gainsay reads a repository's settings from its working
// tree, so none apply. A dir from an earlier attempt keeps its ledger.
func (c commits) stage(ctx context.Context, dir string) error {
	if _, err := git(ctx, "", "init", "--template=", "--object-format=sha1", dir); err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(dir, ".git", "objects", "info", "alternates"), []byte(filepath.ToSlash(c.objects)+"\n"), 0o600); err != nil {
		return err
	}
	// The clone may be shallow, so history ends here.
	if err := os.WriteFile(filepath.Join(dir, ".git", "shallow"), []byte(c.from+"\n"), 0o600); err != nil {
		return err
	}
	commit, err := git(ctx, dir, "commit-tree", "--no-gpg-sign", "-m", "Replay", "-p", c.from, c.to+"^{tree}")
	if err != nil {
		return err
	}
	_, err = git(ctx, dir, "update-ref", "HEAD", commit)
	return err
}
