package ship

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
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

// feed runs a plumbing command on its input.
func feed(ctx context.Context, cmd proc.Cmd, input string, env ...string) (string, error) {
	cmd.Stdin, cmd.Env = strings.NewReader(input), append(cmd.Env, env...)
	res, err := proc.Run(ctx, cmd)
	return string(res.Stdout), err
}

func merging(ctx context.Context, repo *git.Repo) bool {
	_, err := repo.Commit(ctx, "MERGE_HEAD")
	return err == nil
}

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
func (c *content) write(ctx context.Context, w *worktree.Worktree, message string) error {
	dir, err := os.MkdirTemp(w.Repo.GitDir, "commit-") // git renames the index into it, so it must be on the same disk
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	index, messageFile := filepath.Join(dir, "index"), filepath.Join(dir, "message")
	if err := os.WriteFile(messageFile, []byte(message), 0o600); err != nil {
		return err
	}
	if err := c.copyBlobs(ctx, w.Repo); err != nil {
		return err
	}
	// This form keeps the file times and sparse marks of the user's index.
	if _, err := w.Repo.Output(ctx, "read-tree", "--reset", "-i", "--index-output="+index, c.head); err != nil {
		return err
	}
	if err := setIndex(ctx, w.Repo, c.files, "GIT_INDEX_FILE="+index); err != nil {
		return err
	}
	var keepOut []string
	for _, s := range c.left {
		if secret.IsFile(s.File) {
			keepOut = append(keepOut, text.ShellWord(s.File))
		}
	}
	cmd := userGit(w, "-c", "advice.waitingForEditor=false",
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
func (c *content) copyBlobs(ctx context.Context, repo *git.Repo) error {
	var ids strings.Builder
	for _, f := range c.files {
		if f.NewID != "" && f.NewMode != diff.ModeSubmodule {
			ids.WriteString(f.NewID + "\n")
		}
	}
	found, err := feed(ctx, repo.Command("cat-file", "--batch-check"), ids.String())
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
		cmd := repo.Command("fast-import", "--quiet")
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

// setIndex applies files to the user's index, or to the one that env names. An entry that is right already
// is not written again: it would lose its skip-worktree mark, and a sparse checkout's file would count as deleted.
func setIndex(ctx context.Context, repo *git.Repo, files []*diff.File, env ...string) error {
	listing, err := feed(ctx, repo.Command("ls-files", "--stage", "-t", "-z"), "", env...)
	if err != nil {
		return err
	}
	marked := map[string]string{}
	for record := range strings.SplitSeq(listing, "\x00") {
		if entry, path, _ := strings.Cut(record, "\t"); strings.HasPrefix(entry, "S ") {
			marked[path] = entry
		}
	}
	var gone, there strings.Builder
	for _, f := range files {
		if f.Status == diff.Deleted || f.Status == diff.Renamed {
			fmt.Fprintf(&gone, "0 %s\t%s\x00", f.OldID, f.OldPath)
		}
		if f.Status != diff.Deleted && marked[f.Path] != fmt.Sprintf("S %s %s 0", f.NewMode, f.NewID) {
			fmt.Fprintf(&there, "%s %s\t%s\x00", f.NewMode, f.NewID, f.Path)
		}
	}
	_, err = feed(ctx, repo.Command("update-index", "-z", "--index-info"), gone.String()+there.String(), env...)
	return err
}

// syncIndex brings the committed files up to date in the user's index, and leaves all else in it alone.
func syncIndex(ctx context.Context, repo *git.Repo, files []*diff.File) error {
	if err := setIndex(ctx, repo, files); err != nil {
		return err
	}
	_, err := repo.Output(ctx, "update-index", "-q", "--refresh")
	return err
}
