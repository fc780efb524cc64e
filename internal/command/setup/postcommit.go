package setup

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"gainsay/internal/code/git"
	"gainsay/internal/disk"
	"gainsay/internal/fault"
	"gainsay/internal/proc"
	"gainsay/internal/text"
)

const (
	// optIn is a key of the repository's own git config. A hooks folder may be shared with other repositories or people.
	optIn = "gainsay.postCommit"
	// ourLine never fails. The command only queues the commit, so that whatever follows `git commit` finds its review running.
	// The line goes first, because the rest of a hook may exit.
	ourLine = `if [ "$(git config --local ` + optIn + `)" = true ]; then ` +
		"gainsay hook post-commit </dev/null >/dev/null 2>&1 || :; fi # gainsay setup\n"
	// A hook that cannot take ourLine is moved aside. Hooks go by their own name, and look for files beside
	// and above themselves. So it is called through a twin of the hooks folder, which holds a link to each of its files.
	aside    = ".before-gainsay"
	ourHook  = "#!/bin/sh\n" + ourLine + "# gainsay setup wrote this file.\n"
	runAside = `hooks=$(CDPATH= cd -P "$(dirname "$0")" && pwd)
twin=$hooks` + aside + `
(cd "$twin" && ln -s "../${hooks##*/}"/* .) 2>/dev/null
[ ! -x "$twin/post-commit" ] || exec "$twin/post-commit" "$@"
`
)

// installed is a hook file, and the git config file of a repository that uses it.
type installed struct{ Hook, Config string }

// record is the list of hooks that setup has installed, so that all can be removed from anywhere.
type record struct {
	file  string
	hooks []installed
}

func loadRecord() (*record, error) {
	folder, err := ownFolder()
	if err != nil {
		return nil, err
	}
	rec := &record{file: filepath.Join(folder, "post-commit.json")}
	data, _ := os.ReadFile(rec.file)
	_ = json.Unmarshal(data, &rec.hooks) // a missing or damaged list begins anew
	return rec, nil
}

func (rec *record) add(entry installed) {
	if !slices.Contains(rec.hooks, entry) {
		rec.hooks = append(rec.hooks, entry)
	}
}

func (rec *record) save() error {
	data, _ := json.Marshal(rec.hooks) // strings always encode
	return disk.Replace(rec.file, data)
}

// usersGit runs git under the user's own config, where a Repo's git would have no hooks folder.
func usersGit(ctx context.Context, dir string, args ...string) (string, error) {
	res, err := proc.Run(ctx, proc.Cmd{Name: "git", Args: args, Dir: dir})
	return strings.TrimRight(string(res.Stdout), "\r\n"), err
}

// gitPath returns where git keeps a file for the worktree at dir.
func gitPath(ctx context.Context, dir, name string) (string, error) {
	path, err := usersGit(ctx, dir, "rev-parse", "--path-format=absolute", "--git-path", name)
	return filepath.Clean(path), err
}

func hookPath(ctx context.Context, dir string) (string, error) {
	hooks, err := gitPath(ctx, dir, "hooks")
	return filepath.Join(hooks, "post-commit"), err
}

// adopt lists the hook of a repository that was moved or copied after it was set up.
func (rec *record) adopt(ctx context.Context, root, config string) error {
	hook, err := hookPath(ctx, root)
	if _, unset := usersGit(ctx, "", "config", "--file", config, optIn); unset == nil {
		rec.add(installed{hook, config})
	}
	return err
}

// AddPostCommit has every commit in the repository reviewed in the background.
func (r *Result) AddPostCommit(ctx context.Context, repo *git.Repo) error {
	rec, err := loadRecord()
	if err != nil {
		return err
	}
	config, err := gitPath(ctx, repo.Root, "config")
	if err != nil {
		return err
	}
	// With a relative core.hooksPath, each worktree has a hooks folder of its own.
	listing, err := repo.Output(ctx, "worktree", "list", "--porcelain")
	if err != nil {
		return err
	}
	var done []string
	for _, line := range append([]string{"worktree " + repo.Root}, text.Lines(listing)...) {
		dir, isWorktree := strings.CutPrefix(line, "worktree ")
		if info, err := os.Stat(dir); !isWorktree || err != nil || !info.IsDir() {
			continue
		}
		hook, err := hookPath(ctx, dir)
		if err != nil {
			return err
		}
		if slices.Contains(done, hook) {
			continue
		}
		if err := addLine(hook); err != nil {
			return err
		}
		done = append(done, hook)
		r.Changed = append(r.Changed, "Added the background review to "+text.Path(hook))
		rec.add(installed{hook, config})
		if err := rec.save(); err != nil {
			return err
		}
	}
	_, err = repo.Output(ctx, "config", "--local", optIn, "true")
	return err
}

// CheckPostCommit reports whether the repository has asked for background reviews, and if so why git would not start one.
func CheckPostCommit(ctx context.Context, repo *git.Repo) (wanted bool, problem string) {
	if value, _ := repo.Output(ctx, "config", "--local", optIn); value != "true" {
		return false, ""
	}
	hook, err := hookPath(ctx, repo.Root)
	if err != nil {
		return true, err.Error()
	}
	script, _ := os.ReadFile(hook)
	info, err := os.Stat(hook)
	switch {
	case err != nil || !strings.Contains(string(script), "\n"+ourLine):
		return true, text.Path(hook) + " does not call gainsay; run `gainsay setup --post-commit`"
	case !executable(info):
		return true, "git passes over the hook; run `chmod +x " + text.ShellWord(hook) + "`"
	}
	return true, ""
}

func executable(info fs.FileInfo) bool { return info.Mode()&0o100 != 0 || runtime.GOOS == "windows" }

func addLine(hook string) error {
	if err := os.MkdirAll(filepath.Dir(hook), 0o755); err != nil {
		return fmt.Errorf("git's hooks folder cannot hold a hook (%w); see `git config core.hooksPath`", err)
	}
	info, err := os.Lstat(hook)
	if errors.Is(err, fs.ErrNotExist) {
		return os.WriteFile(hook, []byte(ourHook), 0o755)
	} else if err != nil {
		return err
	}
	data, _ := os.ReadFile(hook) // one that cannot be read is moved aside
	if strings.HasPrefix(string(data), ourHook) {
		return os.Chmod(hook, info.Mode().Perm()|0o111)
	}
	script := withoutOurLine(string(data))
	shebang := regexp.MustCompile(`\A#!.*\b(?:ba|da|z|k)?sh\b[^\r\n]*\n`).FindString(script)
	if shebang != "" && info.Mode().IsRegular() && executable(info) {
		return os.WriteFile(hook, []byte(shebang+ourLine+script[len(shebang):]), 0)
	}
	if _, err := os.Lstat(hook + aside); err == nil {
		return fault.Usage(text.Path(hook+aside) + " is an earlier hook that has since been replaced; " +
			"delete it or move it away, and run this again")
	}
	hooks := filepath.Dir(hook)
	twin := hooks + aside
	if err := errors.Join(os.RemoveAll(twin), os.Mkdir(twin, 0o755)); err != nil {
		return err
	}
	target := filepath.Join("..", filepath.Base(hooks), "post-commit"+aside)
	if err := os.Symlink(target, filepath.Join(twin, "post-commit")); err != nil {
		return errors.Join(err, os.Remove(twin))
	}
	if err := os.Rename(hook, hook+aside); err != nil {
		return err
	}
	return os.WriteFile(hook, []byte(ourHook+runAside), 0o755)
}

func withoutOurLine(script string) string {
	return regexp.MustCompile(`(?m)^.*# gainsay setup\n`).ReplaceAllString(script, "")
}

// RemovePostCommit undoes AddPostCommit for the repository at root, or with no root for all.
func (r *Result) RemovePostCommit(ctx context.Context, root string) error {
	rec, err := loadRecord()
	if err != nil {
		return err
	}
	config, err := gitPath(ctx, root, "config")
	if err == nil {
		err = rec.adopt(ctx, root, config)
	}
	if err != nil && root != "" { // with no root, git looks at the current folder, which need not be a repository
		return err
	}
	all := slices.Clone(rec.hooks)
	rec.hooks = slices.DeleteFunc(rec.hooks, func(h installed) bool { return root == "" || h.Config == config })
	for _, h := range all {
		if slices.Contains(rec.hooks, h) {
			continue
		}
		// The repository, or the key, may be gone already.
		_, _ = usersGit(ctx, "", "config", "--file", h.Config, "--unset", optIn)
		stillUsed := slices.ContainsFunc(rec.hooks, func(other installed) bool { return other.Hook == h.Hook })
		if !stillUsed {
			if err := removeLine(h.Hook); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
		}
		if _, err := os.Stat(h.Config); err != nil {
			r.Left = append(r.Left, "The repository of "+text.Path(h.Hook)+" is gone. "+
				"If it was moved and is not named above, run `gainsay setup --remove --post-commit` in it")
			continue
		}
		r.Changed = append(r.Changed, "Removed the background review from "+text.Path(h.Hook))
	}
	return rec.save()
}

func removeLine(hook string) error {
	data, err := os.ReadFile(hook)
	if err != nil {
		return err
	}
	switch rest := withoutOurLine(string(data)); rest {
	case string(data):
		return nil
	case withoutOurLine(ourHook):
		return os.Remove(hook)
	case withoutOurLine(ourHook + runAside):
		return errors.Join(os.Rename(hook+aside, hook), os.RemoveAll(filepath.Dir(hook)+aside))
	default:
		return os.WriteFile(hook, []byte(rest), 0)
	}
}
