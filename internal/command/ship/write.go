package ship

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"gainsay/internal/code/diff"
	"gainsay/internal/code/git"
	"gainsay/internal/code/secret"
	"gainsay/internal/proc"
	"gainsay/internal/text"
	"gainsay/internal/worktree"
)

// userGit returns a git command as the user would run it, for runGit.
// What it prints goes to stderr, and only a person is asked for anything.
func userGit(w *worktree.Worktree, args ...string) proc.Cmd {
	cmd := proc.Cmd{Name: "git", Args: args, Dir: w.Repo.Root, Env: w.Repo.Env(), Stdout: os.Stderr}
	if !w.Caller.Person {
		cmd.Stdin, cmd.Env = strings.NewReader(""), append(cmd.Env, "GIT_TERMINAL_PROMPT=0")
	}
	return cmd
}

type servedKey struct{}

// Served marks the commands of a server, whose caller does not see this process's stderr. What git says goes to out.
func Served(ctx context.Context, out io.Writer) context.Context {
	return context.WithValue(ctx, servedKey{}, out)
}

// runGit runs a command of userGit, so that the caller sees what git and its hooks say.
func runGit(ctx context.Context, cmd proc.Cmd) error {
	out, served := ctx.Value(servedKey{}).(io.Writer)
	if !served {
		return proc.Interactive(ctx, cmd)
	}
	const shown, width = 40, 400
	if cmd.Stdout == os.Stderr { // the server's own stderr is the host's log, and must get nothing unmasked
		cmd.Combine, cmd.Stdout = true, nil
	}
	cmd.Env = append(cmd.Env, "SSH_ASKPASS_REQUIRE=force") // the terminal is the host's, and a prompt on it would wait for ever
	res, err := proc.Run(ctx, cmd)
	lines := text.Lines(secret.Mask(string(res.Stderr)))
	for _, line := range lines[max(0, len(lines)-shown):] {
		fmt.Fprintln(out, text.Clip(text.Safe(line), width))
	}
	if exit, ok := errors.AsType[*proc.ExitError](err); ok {
		exit.Stderr = "" // it has been said
	}
	return err
}

// askGit runs git as the user would, and returns its output.
func askGit(ctx context.Context, w *worktree.Worktree, args ...string) (string, error) {
	var out strings.Builder
	cmd := userGit(w, args...)
	cmd.Stdout = &out
	err := runGit(ctx, cmd)
	return out.String(), err
}

// feed runs a plumbing command on its input.
func feed(ctx context.Context, cmd proc.Cmd, input string, env ...string) (string, error) {
	cmd.Stdin, cmd.Env = strings.NewReader(input), append(cmd.Env, env...)
	res, err := proc.Run(ctx, cmd)
	return string(res.Stdout), err
}

func merging(repo *git.Repo) bool { return len(repo.Merging()) > 0 }

// editor stands in for the user's editor, which git runs once the pre-commit
// hook has had its say. So the trailer is never on a tree that it does not
// name, and a hook that stages everything cannot slip a secret file in. The
// comment character is one that no message holds, so that "#12" stays text.
// It is passed in a variable, since git quotes the whole of an editor that fails.
const editor = `vouch() {
	if [ -n "$GAINSAY_KEEP_OUT" ] &&
		! eval "git --literal-pathspecs diff-index --cached --quiet $GAINSAY_TREE -- $GAINSAY_KEEP_OUT"; then
		echo "gainsay: a hook staged a secret file; add that file to .gitignore" >&2
		return 1
	fi
	[ -z "$GAINSAY_TRAILER" ] || [ "$(git write-tree)" != "$GAINSAY_TREE" ] ||
		git -c core.commentChar="$(printf '\001')" interpret-trailers --in-place --no-divider \
			--where end --if-exists replace --if-missing add --trailer "$GAINSAY_TRAILER" "$1"
}`

// write runs `git commit` on an index of its own, so that a refusal leaves the user's as it was.
func (c *content) write(ctx context.Context, message string) error {
	repo := c.w.Repo
	dir, err := os.MkdirTemp(repo.GitDir, "commit-") // git renames the index into it, so it must be on the same disk
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	index, messageFile := filepath.Join(dir, "index"), filepath.Join(dir, "message")
	if err := os.WriteFile(messageFile, []byte(message), 0o600); err != nil {
		return err
	}
	blobs, err := c.look.Store.Differences(ctx, c.before, c.tree)
	if err != nil {
		return err
	}
	if err := c.copyBlobs(ctx, blobs); err != nil {
		return err
	}
	// This form keeps the file times and sparse marks of the user's index.
	if _, err := repo.Output(ctx, "read-tree", "--reset", "-i", "--index-output="+index, c.head); err != nil {
		return err
	}
	if err := setIndex(ctx, repo, blobs, "GIT_INDEX_FILE="+index); err != nil {
		return err
	}
	var keepOut []string
	for _, s := range c.left {
		if secret.IsFile(s.File) {
			keepOut = append(keepOut, text.ShellWord(s.File))
		}
	}
	cmd := userGit(c.w, "-c", "advice.waitingForEditor=false",
		"commit", "--quiet", "--edit", "--no-status", "--no-verbose", "--cleanup=whitespace", "--file", messageFile)
	cmd.Env = append(cmd.Env, "GIT_INDEX_FILE="+index, `GIT_EDITOR=eval "$GAINSAY_EDITOR"; vouch`, "GAINSAY_EDITOR="+editor,
		"GAINSAY_TREE="+c.tree, "GAINSAY_TRAILER="+c.trailer(), "GAINSAY_KEEP_OUT="+strings.Join(keepOut, " "))
	if err := runGit(ctx, cmd); err != nil {
		return fmt.Errorf("nothing was committed, and the index is as it was: %w; "+
			"mend what git or its hook reported, and run this again", err)
	}
	return nil
}

// copyBlobs puts the snapshot's new files into the repository. They are not
// read from disk again, where they may have changed since.
func (c *content) copyBlobs(ctx context.Context, blobs []diff.Blob) error {
	var ids strings.Builder
	for _, b := range blobs {
		if b.ID != "" && b.Mode != diff.ModeSubmodule {
			ids.WriteString(b.ID + "\n")
		}
	}
	found, err := feed(ctx, c.w.Repo.Command("cat-file", "--batch-check"), ids.String())
	var missing []string
	for _, line := range text.Lines(found) {
		if id, ok := strings.CutSuffix(line, " missing"); ok {
			missing = append(missing, id)
		}
	}
	if err != nil || len(missing) == 0 {
		return err
	}
	r, w := io.Pipe()
	var g errgroup.Group
	g.Go(func() error {
		defer r.Close()
		cmd := c.w.Repo.Command("fast-import", "--quiet")
		cmd.Stdin = r
		_, err := proc.Run(ctx, cmd)
		return err
	})
	err = c.look.Store.Read(ctx, missing, func(_ int, data []byte) error {
		_, err := fmt.Fprintf(w, "blob\ndata %d\n%s\n", len(data), data)
		return err
	})
	w.CloseWithError(err)
	return g.Wait()
}

// setIndex puts blobs into the user's index, or into the one that env names. A blob with no ID removes its path.
func setIndex(ctx context.Context, repo *git.Repo, blobs []diff.Blob, env ...string) error {
	var entries strings.Builder
	for _, b := range blobs {
		fmt.Fprintf(&entries, "%s %s\t%s\x00", cmp.Or(b.Mode, "0"), cmp.Or(b.ID, repo.EmptyBlob()), b.Path)
	}
	_, err := feed(ctx, repo.Command("update-index", "-z", "--index-info"), entries.String(), env...)
	return err
}

// syncIndex brings the files of the new commit up to date in the user's index, and leaves all else in it alone.
// An entry that is right already is not written again: it would lose its skip-worktree mark, and a sparse
// checkout's file would count as deleted.
func (c *content) syncIndex(ctx context.Context, tree string) error {
	repo := c.w.Repo
	blobs, err := c.look.Store.Differences(ctx, c.before, tree)
	if err != nil {
		return err
	}
	list, err := repo.Output(ctx, "diff-index", "--cached", "--name-only", "-z", "--no-renames",
		"--ita-invisible-in-index", "--ignore-submodules=none", tree, "--")
	if err != nil || list == "" {
		return err
	}
	stale := map[string]bool{}
	for path := range strings.SplitSeq(list, "\x00") {
		stale[path] = true
	}
	if err := setIndex(ctx, repo, slices.DeleteFunc(blobs, func(b diff.Blob) bool { return !stale[b.Path] })); err != nil {
		return err
	}
	_, err = repo.Output(ctx, "update-index", "-q", "--refresh")
	return err
}
