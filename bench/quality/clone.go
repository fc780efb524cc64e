package main

import (
	"cmp"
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

func git(ctx context.Context, dir string, args ...string) (string, error) {
	return gitWithInput(ctx, dir, "", args...)
}

// gitWithInput runs git with a fixed author and date, so that the same replay always gets the same commit.
func gitWithInput(ctx context.Context, dir, input string, args ...string) (string, error) {
	env := []string{"GIT_TERMINAL_PROMPT=0"}
	for _, role := range []string{"GIT_AUTHOR", "GIT_COMMITTER"} {
		env = append(env, role+"_NAME=replay", role+"_EMAIL=replay@example.invalid", role+"_DATE=2000-01-01T00:00:00Z")
	}
	settings := []string{"-c", "core.hooksPath=" + os.DevNull, "-c", "gc.auto=0", "-c", "maintenance.auto=false"}
	res, err := proc.Run(ctx, proc.Cmd{
		Name:  "git",
		Args:  append(settings, args...),
		Dir:   dir,
		Env:   env,
		Unset: repoEnv,
		Stdin: strings.NewReader(input),
	})
	return strings.TrimSpace(string(res.Stdout)), err
}

// commits is a change as it was found in a clone.
type commits struct {
	base, head string
	// messages are those of all its commits, oldest first.
	messages string
	// objects is the folder that holds the files of base and head.
	objects string
}

// findCommits looks in the user's clones, which it only reads, then in its own, and then fetches.
func (o *options) findCommits(ctx context.Context, c *change) (commits, error) {
	if o.repos != "" {
		short := path.Base(c.repo)
		for _, name := range []string{c.repo, c.repo + ".git", c.flatRepo() + "/repo", short, short + ".git"} {
			if found, err := commitsInClone(ctx, filepath.Join(o.repos, name), c); err == nil {
				return found, nil
			}
		}
	}
	// All commits without their files, and then the files of two, are far less than a clone.
	history := filepath.Join(o.out, "history", c.repo)
	if err := o.fetch(ctx, history, c.url, "--filter=tree:0", cmp.Or(c.base, c.target), c.head); err != nil {
		return commits{}, err
	}
	found, err := readHistory(ctx, history, c)
	if err != nil {
		return found, err
	}
	files := filepath.Join(o.out, "fetched", c.repo)
	if err := o.fetch(ctx, files, c.url, "--depth=1", found.base, found.head); err != nil {
		return found, err
	}
	return found.withFilesFrom(ctx, files)
}

func commitsInClone(ctx context.Context, dir string, c *change) (commits, error) {
	found, err := readHistory(ctx, dir, c)
	if err != nil {
		return found, err
	}
	return found.withFilesFrom(ctx, dir)
}

// readHistory fills in all but the objects.
func readHistory(ctx context.Context, dir string, c *change) (found commits, err error) {
	found = commits{base: c.base, head: c.head}
	if found.base == "" {
		found.base, err = git(ctx, dir, "merge-base", c.target, c.head)
		if err != nil {
			return found, err
		}
	}
	found.messages, err = git(ctx, dir, "log", "--reverse", "--no-show-signature", "--format=%B", found.base+".."+found.head)
	return found, err
}

func (c commits) withFilesFrom(ctx context.Context, dir string) (_ commits, err error) {
	if _, err := git(ctx, dir, "rev-parse", c.base+"^{tree}", c.head+"^{tree}"); err != nil {
		return c, err
	}
	c.objects, err = git(ctx, dir, "rev-parse", "--path-format=absolute", "--git-path", "objects")
	return c, err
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

// stage makes dir a repository whose HEAD is the whole change as one commit, with all its messages.
// It checks nothing out, so the project's own settings for gainsay do not apply.
// A dir from an earlier attempt keeps its ledger.
func (c commits) stage(ctx context.Context, dir string) error {
	if _, err := git(ctx, "", "init", "--template=", "--object-format=sha1", dir); err != nil {
		return err
	}
	alternates := filepath.Join(dir, ".git", "objects", "info", "alternates")
	if err := os.WriteFile(alternates, []byte(filepath.ToSlash(c.objects)+"\n"), 0o600); err != nil {
		return err
	}
	// The clone may be shallow, so history ends at the base.
	if err := os.WriteFile(filepath.Join(dir, ".git", "shallow"), []byte(c.base+"\n"), 0o600); err != nil {
		return err
	}
	commit, err := gitWithInput(ctx, dir, c.messages+"\n", "commit-tree", "--no-gpg-sign", "-p", c.base, c.head+"^{tree}")
	if err != nil {
		return err
	}
	_, err = git(ctx, dir, "update-ref", "HEAD", commit)
	return err
}

// diffBytes is the size of the staged commit as `git diff` prints it by default.
func diffBytes(ctx context.Context, dir string) (int, error) {
	patch, err := git(ctx, dir, "diff-tree", "--patch", "--find-renames", "HEAD^", "HEAD")
	return len(patch), err
}
