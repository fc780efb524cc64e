package cli

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gainsay/internal/code/secret"
	"gainsay/internal/fault"
	"gainsay/internal/gate"
	"gainsay/internal/text"
)

// scopeFlags say what to review.
type scopeFlags struct {
	Staged bool     `xor:"scope" help:"Review the index."`
	Base   *string  `xor:"scope" placeholder:"REF" help:"Review everything since the branch left REF."`
	Commit *string  `xor:"scope" placeholder:"REV" help:"Review one commit, against its first parent."`
	Range  *string  `xor:"scope" placeholder:"A..B" help:"Review the commits that B has and A lacks."`
	PR     *string  `xor:"scope" name:"pr" placeholder:"NUMBER" help:"Review a pull request, by its number or address."`
	Patch  *string  `xor:"scope" placeholder:"FILE" help:"Review a patch, or - for stdin."`
	Plan   *string  `xor:"scope" placeholder:"FILE" help:"Review a design against the code, or - for stdin."`
	All    bool     `xor:"scope" help:"Audit the whole repository."`
	Path   []string `sep:"none" placeholder:"P" help:"Review only this file or folder. Repeat it for more."`
}

// The sizes of the largest plan and patch.
const (
	maxPlanBytes  = 256 << 10
	maxPatchBytes = 64 << 20
)

// read returns the scope in the repository at root, with the text of its patch or plan.
func (f scopeFlags) read(a *app, root string) (scope gate.Scope, input []byte, err error) {
	switch {
	case f.Staged:
		scope.Kind = gate.ScopeStaged
	case f.All:
		scope.Kind = gate.ScopeAll
	case f.Base != nil:
		scope = gate.Scope{Kind: gate.ScopeBase, Rev: *f.Base}
	case f.Commit != nil:
		scope = gate.Scope{Kind: gate.ScopeCommit, Rev: *f.Commit}
	case f.Range != nil:
		scope = gate.Scope{Kind: gate.ScopeRange, Rev: *f.Range}
	case f.PR != nil:
		scope = gate.Scope{Kind: gate.ScopePull, Rev: strings.TrimPrefix(*f.PR, "#")}
	case f.Patch != nil:
		scope = gate.Scope{Kind: gate.ScopePatch, Rev: a.fileOrStdin(*f.Patch)}
		input, err = a.readInput("--patch", *f.Patch, maxPatchBytes)
	case f.Plan != nil:
		scope = gate.Scope{Kind: gate.ScopePlan, Rev: a.fileOrStdin(*f.Plan)}
		input, err = a.readPlan(*f.Plan)
	default:
		scope.Kind = gate.ScopeWorktree
	}
	if err == nil {
		scope.Paths, err = a.fromRoot(root, f.Path)
	}
	return scope, input, err
}

// here returns the caller's folder, spelled as git spells the root.
func (a *app) here() string {
	dir, _ := filepath.Abs(a.Dir) // it fails only if the folder is gone, and then so has git
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		return resolved
	}
	return dir
}

// path resolves a file name that the caller gave.
// No shell has read a slash command, so it may still have "~/" for the home folder.
func (a *app) path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(name, "~/") {
		return filepath.Join(home, name[1:])
	}
	return filepath.Join(a.here(), name)
}

// fileOrStdin returns the file that name leads to, through any links. A pipe cannot be read twice, so it counts as stdin.
func (a *app) fileOrStdin(name string) string {
	target, _ := filepath.EvalSymlinks(a.path(name)) // it fails for some pipes
	if info, err := os.Stat(target); name == gate.Stdin || err != nil || !info.Mode().IsRegular() {
		return gate.Stdin
	}
	return target
}

// readPlan refuses what no reviewer could fault, and so would pass: a binary document, or a file's name in place of its text.
func (a *app) readPlan(name string) ([]byte, error) {
	plan, err := a.readInput("--plan", name, maxPlanBytes)
	switch {
	case bytes.Contains(plan, []byte{0}), bytes.HasPrefix(plan, []byte("%PDF-")):
		return nil, fault.Usage(fmt.Sprintf("--plan %s: it is not text; save it as plain text or Markdown", text.Path(name)))
	case len(bytes.Fields(plan)) == 1 && filepath.Ext(string(plan)) != "":
		return nil, fault.Usage("the plan is only a file's name; give that file's text")
	}
	return plan, err
}

// readInput reads the file that a flag names, or stdin. Its text is for a reviewer, so it cannot be a secret file.
func (a *app) readInput(flag, name string, limit int) ([]byte, error) {
	refuse := func(problem any) ([]byte, error) {
		return nil, fault.Usage(fmt.Sprintf("%s %s: %v", flag, text.Path(name), problem))
	}
	in := a.Stdin
	if name != gate.Stdin {
		target, _ := filepath.EvalSymlinks(a.path(name)) // Open reports what is wrong
		if secret.IsFile(filepath.ToSlash(name)) || secret.IsFile(filepath.ToSlash(target)) {
			return refuse("this is a secret file, and its text would be sent to the reviewer")
		}
		f, err := os.Open(a.path(name))
		if err != nil {
			return refuse(err)
		}
		defer f.Close()
		in = f
	}
	data, err := io.ReadAll(io.LimitReader(in, int64(limit)+1))
	switch {
	case err != nil:
		return refuse(err)
	case len(data) > limit:
		return refuse(fmt.Sprintf("it is over the limit of %d KiB; divide it", limit>>10))
	case len(bytes.TrimSpace(text.Decode(data))) == 0:
		return refuse("it is empty")
	}
	return text.Decode(data), nil
}

// fromRoot turns the values of --path into a gate.Scope's Paths. As in git, one that begins with ":/" is from the root.
func (a *app) fromRoot(root string, names []string) (string, error) {
	var paths []string
	for _, name := range names {
		absolute := a.path(name)
		if inRoot, ok := strings.CutPrefix(name, ":/"); ok {
			absolute = filepath.Join(root, inRoot)
		}
		path, err := filepath.Rel(root, viaRoot(root, absolute))
		if err != nil || !filepath.IsLocal(path) || name == "" || strings.Contains(name, "\n") {
			return "", fault.Usage(fmt.Sprintf("--path %q is no path in this repository", name))
		}
		paths = append(paths, filepath.ToSlash(path))
	}
	if slices.Contains(paths, ".") {
		return "", nil
	}
	slices.Sort(paths)
	return strings.Join(slices.Compact(paths), "\n"), nil
}

// viaRoot spells a path from root, if a link in its leading folders leads there.
func viaRoot(root, path string) string {
	for dir := path; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if resolved, _ := filepath.EvalSymlinks(dir); resolved == root {
			return filepath.Join(root, path[len(dir):])
		}
	}
	return path
}
