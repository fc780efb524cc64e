package git

import (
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

// outerIgnores returns the user's global rules, followed by those of the git directory.
func (r *Repo) outerIgnores(ctx context.Context) IgnoreRules {
	global, local := r.userFile(ctx, "core.excludesfile", "ignore"), filepath.Join(r.CommonDir, "info", "exclude")
	return IgnoreRules{".git/info/exclude": readRules(global) + "\n" + readRules(local)}
}

func readRules(name string) string {
	data, _ := os.ReadFile(name) // git too takes a file that it cannot read for an empty one
	return strings.TrimPrefix(string(data), "\uFEFF")
}

// NewlyIgnored returns the files that are ignored now, and would not be under
// the earlier rules. It does not look into the folders that skip names.
func (r *Repo) NewlyIgnored(ctx context.Context, earlier IgnoreRules, now Unseen, skip func(dir string) bool) ([]string, error) {
	if maps.Equal(now.Ignores, earlier) {
		return nil, nil
	}
	// git itself applies the earlier rules, in a repository that holds nothing else.
	dir, err := os.MkdirTemp("", "gainsay-ignore-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	files := IgnoreRules{".git/HEAD": "ref: refs/heads/main", ".git/objects/keep": "", ".git/refs/keep": ""}
	files[".git/config"] = "[core]\nignoreCase = " + r.Setting(ctx, "core.ignorecase", "false") + "\n"
	maps.Copy(files, earlier)
	if err := writeFiles(dir, files); err != nil {
		return nil, err
	}
	tops, err := r.notIgnoredIn(ctx, dir, now.Ignored)
	tops = slices.DeleteFunc(tops, func(path string) bool { return strings.HasSuffix(path, "/") && skip(path) })
	var listed []string
	for some := range slices.Chunk(tops, mostPaths) {
		list := []string{"ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--"}
		out, failed := r.Output(ctx, append(list, some...)...)
		listed, err = append(listed, records(out)...), errors.Join(err, failed)
	}
	hidden, failed := r.notIgnoredIn(ctx, dir, listed)
	return hidden, errors.Join(err, failed)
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

// notIgnoredIn returns those of listed that the repository in dir does not ignore.
func (r *Repo) notIgnoredIn(ctx context.Context, dir string, listed []string) (paths []string, err error) {
	if len(listed) == 0 {
		return nil, nil
	}
	cmd := r.Command("-c", "core.excludesFile="+os.DevNull, "check-ignore", "--no-index", "-z", "-v", "-n", "--stdin")
	cmd.Dir = dir
	cmd.Env = append(cmd.Env, "GIT_DIR="+filepath.Join(dir, ".git"), "GIT_WORK_TREE="+dir, "GIT_LITERAL_PATHSPECS=0")
	cmd.Stdin = strings.NewReader("./" + strings.Join(listed, "\x00./") + "\x00") // no name then reads as pathspec magic
	out, err := output(ctx, cmd)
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
