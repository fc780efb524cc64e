// Package worktree joins a repository to its ledger and its settings, and
// gives each command the same view of what is under review.
package worktree

import (
	"context"
	"fmt"
	"io/fs"

	"gainsay/internal/caller"
	"gainsay/internal/code/diff"
	"gainsay/internal/code/git"
	"gainsay/internal/config"
	"gainsay/internal/gate"
	"gainsay/internal/ledger"
	"gainsay/internal/text"
)

// Worktree is one worktree, as seen by one caller.
type Worktree struct {
	Repo   *git.Repo
	Ledger ledger.Ledger
	Caller caller.Caller
	// PolicyFrom, if set, is the revision whose config files count, in place of the working tree's.
	PolicyFrom string
	// MemoryIn, if set, is the folder that holds the memory, in place of the common git folder.
	MemoryIn string
	// InBackground is true in the process of the post-commit hook, whose reviews neither wait for nor touch the session.
	InBackground bool
	// Notify passes on something that the user should know. Progress says what is going on now.
	Notify, Progress func(string)

	// home is the worktree that Ledger belongs to.
	home git.Place
	// prepared, if set, is what Prepare has just seen. It serves the next Inspect.
	prepared *Inspection
}

// Open returns the worktree that holds dir.
func Open(ctx context.Context, dir string, who caller.Caller) (*Worktree, error) {
	repo, err := git.Open(ctx, dir)
	if err != nil {
		return nil, err
	}
	quiet := func(string) {}
	w := &Worktree{Repo: repo, Caller: who, Notify: quiet, Progress: quiet}
	w.UseLedgerOf(repo.Place())
	w.followGate(ctx)
	return w, nil
}

// Config reads the settings as they are now, and passes on their warnings.
func (w *Worktree) Config(ctx context.Context) (*config.Loaded, error) {
	read := config.Dir(w.Repo.Root)
	if w.PolicyFrom != "" {
		commit, err := w.Repo.Commit(ctx, w.PolicyFrom)
		if err != nil {
			return nil, err
		}
		store := w.Repo.Scratch("")
		defer store.Close()
		read = func(name string) ([]byte, error) { return readFile(ctx, store.Tree(commit), name) }
	}
	loaded, err := config.Load(w.Repo.Root, read)
	if err != nil {
		return nil, err
	}
	for _, warning := range loaded.Warnings {
		w.Notify(warning)
	}
	return loaded, nil
}

func readFile(ctx context.Context, tree *git.Tree, name string) (data []byte, err error) {
	blobs, err := tree.Lookup(ctx, []string{name})
	switch {
	case err != nil:
		return nil, err
	case len(blobs) == 0:
		return nil, fs.ErrNotExist
	case !diff.Regular(blobs[0].Mode):
		return nil, fmt.Errorf("%s is not a regular file", name)
	}
	err = tree.Read(ctx, []string{blobs[0].ID}, func(_ int, blob []byte) error {
		data = append([]byte{}, blob...)
		return nil
	})
	return data, err
}

// Policy returns the settings that govern a session: the frozen ones if it is gated.
func (w *Worktree) Policy(ctx context.Context, s *gate.Session) (*config.Config, error) {
	if s.Gated() {
		return &s.Gate.Policy.Config, nil
	}
	loaded, err := w.Config(ctx)
	if err != nil {
		return nil, err
	}
	return &loaded.Config, nil
}

// NoteLeftBehind warns of the blockers of s, an ungated session that gives way to the command's own on base.
func (w *Worktree) NoteLeftBehind(ctx context.Context, s *gate.Session, base, command string) {
	n := len(s.Blockers())
	if n == 0 || !s.Active() {
		return
	}
	note := fmt.Sprintf("The last review, of another branch, base or scope, left %s. It is archived: gainsay report %s",
		text.Count(n, "blocking finding"), s.ID)
	if s.Base != base && s.Base != w.Repo.EmptyTree() && w.Repo.IsAncestor(ctx, s.Base, base) {
		note += ". To cover that code again: gainsay " + command + " --base " + text.Short(s.Base)
	}
	w.Notify(note)
}
