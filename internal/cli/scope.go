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
		input, err = a.readInput("--plan", *f.Plan, maxPlanBytes)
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
func (a *app) path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(a.here(), name)
}

func (a *app) fileOrStdin(name string) string {
	if name == gate.Stdin {
		return name
	}
	return a.path(name)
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
		path, err := filepath.Rel(root, absolute)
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
