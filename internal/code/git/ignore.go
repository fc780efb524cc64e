package git

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gainsay/internal/proc"
)

// IgnoreRules holds the text of each file of ignore rules, by its path in the working tree.
type IgnoreRules map[string]string

// outerRules is the key of the user's global rules, followed by those of the git directory.
const outerRules = ".git/info/exclude"

// globalRules returns the path of the user's own file of ignore rules.
func (r *Repo) globalRules(ctx context.Context) string {
	name, err := r.Output(ctx, "config", "--path", "core.excludesFile")
	if err != nil {
		home, _ := os.UserHomeDir() // git then has no global rules either
		return filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config")), "git", "ignore")
	}
	return name
}

func isRuleFile(path string) bool {
	return path == ".gitignore" || strings.HasSuffix(path, "/.gitignore")
}

// readRules reads the global rules, those of the git directory, and those in files of the working tree.
func (r *Repo) readRules(global string, files []string) IgnoreRules {
	read := func(name string) string {
		if !filepath.IsAbs(name) {
			name = filepath.Join(r.Root, name)
		}
		data, _ := os.ReadFile(name) // git too takes a file that it cannot read for an empty one
		return strings.TrimPrefix(string(data), "\uFEFF")
	}
	rules := IgnoreRules{outerRules: read(global) + "\n" + read(filepath.Join(r.CommonDir, "info", "exclude"))}
	for _, name := range files {
		if info, err := os.Lstat(filepath.Join(r.Root, name)); err == nil && info.Mode().IsRegular() { // git follows no link here
			rules[name] = read(name)
		}
	}
	return rules
}

// NewlyIgnored returns the files that are ignored by the rules of now, and would
// not be under the earlier ones. It does not look into the folders that skip names.
func (r *Repo) NewlyIgnored(ctx context.Context, earlier, now IgnoreRules, skip func(dir string) bool) ([]string, error) {
	if maps.Equal(now, earlier) {
		return nil, nil
	}
	// git itself applies the earlier rules, in a repository that holds nothing else.
	dir, err := os.MkdirTemp("", "gainsay-ignore-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	files := IgnoreRules{".git/HEAD": "ref: refs/heads/main", ".git/objects/keep": "", ".git/refs/keep": ""}
	ignoreCase, err := r.Output(ctx, "config", "--type=bool", "--default=false", "core.ignoreCase")
	if err != nil {
		return nil, err
	}
	files[".git/config"] = "[core]\nignoreCase = " + ignoreCase + "\n"
	maps.Copy(files, earlier)
	if err := writeFiles(dir, files); err != nil {
		return nil, err
	}
	list := []string{"ls-files", "-z", "--others", "--ignored", "--exclude-standard"}
	tops, err := r.notIgnoredIn(ctx, dir, append(list, "--directory"))
	tops = slices.DeleteFunc(tops, func(path string) bool { return strings.HasSuffix(path, "/") && skip(path) })
	var hidden []string
	for some := range slices.Chunk(tops, mostPaths) {
		found, failed := r.notIgnoredIn(ctx, dir, slices.Concat(list, []string{"--"}, some))
		hidden, err = append(hidden, found...), errors.Join(err, failed)
	}
	slices.Sort(hidden)
	return slices.Compact(hidden), err
}

func writeFiles(dir string, files map[string]string) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for name, data := range files {
		err = errors.Join(err, root.MkdirAll(filepath.Dir(name), 0o700), root.WriteFile(name, []byte(data), 0o600))
	}
	return err
}

// notIgnoredIn runs a git command that lists paths, and returns those that the repository in dir does not ignore.
func (r *Repo) notIgnoredIn(ctx context.Context, dir string, list []string) (paths []string, err error) {
	out, err := r.Output(ctx, list...)
	if err != nil || out == "" {
		return nil, err
	}
	listed := records(out)
	cmd := r.Command("-c", "core.excludesFile="+os.DevNull, "check-ignore", "--no-index", "-z", "-v", "-n", "--stdin")
	cmd.Dir = dir
	cmd.Env = append(cmd.Env, "GIT_DIR="+filepath.Join(dir, ".git"), "GIT_WORK_TREE="+dir, "GIT_LITERAL_PATHSPECS=0")
	cmd.Stdin = strings.NewReader("./" + strings.Join(listed, "\x00./") + "\x00") // no name then reads as pathspec magic
	out, err = output(ctx, cmd)
	if err != nil && proc.ExitCode(err) != 1 {
		return nil, err
	}
	for match := range slices.Chunk(records(out), 4) { // source, line, pattern, path
		if pattern := match[2]; pattern == "" || pattern[0] == '!' {
			paths = append(paths, strings.TrimPrefix(match[3], "./"))
		}
	}
	return paths, nil
}
