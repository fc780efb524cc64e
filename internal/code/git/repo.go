// Package git reads a repository and takes snapshots of it. Only plumbing is
// used, with every option spelled out, so that a user's settings never change
// a result. Nothing here writes to the working tree, index, refs or objects.
package git

import (
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"gainsay/internal/proc"
)

// ErrNoRepo reports a folder that is not in a git working tree.
var ErrNoRepo = errors.New("not in a git working tree; change to one, or run `git init`")

// RevError reports a revision that cannot be used.
type RevError struct{ Rev, Problem string }

func (e *RevError) Error() string { return fmt.Sprintf("%q %s", e.Rev, e.Problem) }

// Repo is one working tree of a repository.
type Repo struct {
	// Root is the top of the working tree.
	Root string
	// GitDir belongs to this working tree alone.
	GitDir string
	// CommonDir is shared by all the working trees of the repository.
	CommonDir string

	objects string
	sha256  bool
	// pinned are the options that hold some settings as they were earlier.
	pinned []string
	// settled holds the answers to questions about objects, which never change.
	settled *sync.Map
}

// Open finds the working tree that holds dir.
func Open(ctx context.Context, dir string) (*Repo, error) {
	res, err := proc.Run(ctx, proc.Cmd{Name: "git", Dir: dir, Env: []string{"LC_ALL=C"}, Args: []string{
		"rev-parse", "--path-format=absolute", "--show-toplevel", "--git-dir", "--git-path", "objects", "--show-object-format",
		"--git-common-dir",
	}})
	switch stderr := string(res.Stderr); {
	case errors.Is(err, proc.ErrNotFound):
		return nil, errors.New("git is not installed; install git 2.31 or later")
	case strings.Contains(stderr, "not a git repository"), strings.Contains(stderr, "must be run in a work tree"):
		return nil, ErrNoRepo
	case err != nil:
		return nil, err
	}
	f := strings.Split(strings.TrimSuffix(string(res.Stdout), "\n"), "\n")
	if len(f) != 5 {
		return nil, errors.New("cannot read this repository: it needs git 2.31 or later, and a path with no line break")
	}
	return &Repo{
		Root:      filepath.Clean(f[0]),
		GitDir:    filepath.Clean(f[1]),
		CommonDir: filepath.Clean(f[4]),
		objects:   f[2],
		sha256:    f[3] == "sha256",
		settled:   new(sync.Map),
	}, nil
}

// Command returns a git command that runs at the root, takes no optional
// lock, fires no hook, and reads pathspecs as plain names. It starts no
// housekeeping either, as the downloads of a partial clone otherwise would.
func (r *Repo) Command(args ...string) proc.Cmd {
	quiet := []string{"-c", "core.hooksPath=" + os.DevNull, "-c", "maintenance.auto=false", "-c", "gc.auto=0"}
	cmd := proc.Cmd{
		Name: "git", Dir: r.Root,
		Args: slices.Concat(quiet, r.pinned, args),
		Env:  []string{"GIT_OPTIONAL_LOCKS=0", "GIT_LITERAL_PATHSPECS=1", "GIT_TERMINAL_PROMPT=0", "LC_ALL=C"},
		Unset: []string{
			"GIT_DIFF_OPTS", "GIT_EXTERNAL_DIFF",
			"GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS",
		},
	}
	cmd.Env = append(cmd.Env, "GIT_NO_REPLACE_OBJECTS=1") // a replaced commit is not the one that is pushed
	cmd.Env = append(cmd.Env, r.Env()...)
	return cmd
}

// Env returns what a git that runs at the root needs to find the repository.
// The caller's own GIT_DIR or GIT_WORK_TREE may be relative to another folder.
func (r *Repo) Env() []string {
	if os.Getenv("GIT_DIR") == "" && os.Getenv("GIT_WORK_TREE") == "" {
		return nil
	}
	return []string{"GIT_DIR=" + r.GitDir, "GIT_WORK_TREE=" + r.Root}
}

// Output runs Command(args) and returns its output without the last line ending.
func (r *Repo) Output(ctx context.Context, args ...string) (string, error) {
	return output(ctx, r.Command(args...))
}

func output(ctx context.Context, cmd proc.Cmd) (string, error) {
	res, err := proc.Run(ctx, cmd)
	return strings.TrimSuffix(string(res.Stdout), "\n"), err
}

// once remembers the answer to a question about some objects, if all are named by id. It does not remember a failure.
func (r *Repo) once(question string, objects []string, ask func() (string, error)) (string, error) {
	if slices.ContainsFunc(objects, func(name string) bool { return !r.isID(name) }) {
		return ask()
	}
	key := question + " " + strings.Join(objects, " ")
	shared, _ := r.settled.LoadOrStore(key, sync.OnceValues(ask)) // those who ask at the same time share one process
	answer, err := shared.(func() (string, error))()
	if err != nil {
		r.settled.Delete(key)
	}
	return answer, err
}

// isID reports whether name is an object's full id.
func (r *Repo) isID(name string) bool {
	return len(name) == 2*r.newHash().Size() && strings.Trim(name, "0123456789abcdef") == ""
}

// records splits output in which each record ends with a NUL.
func records(out string) []string {
	all := strings.Split(out, "\x00")
	return all[:len(all)-1]
}

func (r *Repo) newHash() hash.Hash {
	if r.sha256 {
		return sha256.New()
	}
	return sha1.New()
}

// EmptyTree returns the id of the tree with no files, the base of a first commit.
func (r *Repo) EmptyTree() string { return r.empty("tree") }

// EmptyBlob returns the id of a file with nothing in it.
func (r *Repo) EmptyBlob() string { return r.empty("blob") }

func (r *Repo) empty(kind string) string {
	h := r.newHash()
	h.Write([]byte(kind + " 0\x00"))
	return hex.EncodeToString(h.Sum(nil))
}
