package worktree

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path"
	"slices"
	"strings"

	"gainsay/internal/code/change"
	"gainsay/internal/code/diff"
	"gainsay/internal/code/git"
	"gainsay/internal/code/secret"
	"gainsay/internal/gate"
	"gainsay/internal/ledger/memory"
	"gainsay/internal/text"
)

// SharedPath returns the path of the file that shares a decision.
func SharedPath(id string) string { return path.Join(change.SharedWaivers, id+".json") }

// Share writes a decision to the working tree, for the person to commit.
func (w *Worktree) Share(d memory.Decision) error {
	root, err := os.OpenRoot(w.Repo.Root) // so that a link in the repository cannot lead the write outside it
	if err != nil {
		return err
	}
	defer root.Close()
	data, _ := json.MarshalIndent(d, "", "  ") // plain fields always encode
	return errors.Join(root.MkdirAll(change.SharedWaivers, 0o777), root.WriteFile(SharedPath(d.ID), append(data, '\n'), 0o666))
}

// Unshare removes a decision's file from the working tree, and reports whether there was one.
func (w *Worktree) Unshare(id string) bool {
	root, err := os.OpenRoot(w.Repo.Root)
	if err != nil {
		return false
	}
	defer root.Close()
	return root.Remove(SharedPath(id)) == nil
}

// sharedInForce returns the shared decisions that wanted accepts, and that a person can be shown to stand behind.
// Anyone can commit such a file, so it must be in a remote's default branch as well as in base.
func (w *Worktree) sharedInForce(
	ctx context.Context, base *git.Tree, wanted func(memory.Decision) bool,
) ([]memory.Decision, error) {
	fromTarget := w.policyIsFromTarget(ctx)
	if fromTarget { // or else a branch from an old commit would revive what has been taken back
		target, err := w.Repo.Commit(ctx, w.PolicyFrom)
		if err != nil {
			return nil, err
		}
		base = base.Tree(target)
	}
	offered, err := SharedDecisions(ctx, base)
	offered = slices.DeleteFunc(offered, func(d memory.Decision) bool { return !wanted(d) })
	if err != nil || fromTarget || len(offered) == 0 {
		return offered, err
	}
	published, err := w.published(ctx, base.Store)
	var inForce []memory.Decision
	for _, d := range offered {
		if d, ok := published[d.ID]; ok {
			inForce = append(inForce, d)
		}
	}
	if n := len(offered) - len(inForce); n > 0 && err == nil {
		w.Notify("Left aside: " + text.Count(n, "shared decision") + " that the remote's default branch does not have.")
	}
	return inForce, err
}

// policyIsFromTarget reports whether PolicyFrom was chosen by a job in CI or by a person, and not by the builder.
func (w *Worktree) policyIsFromTarget(ctx context.Context) bool {
	if w.PolicyFrom == "" || w.Caller.Vendor != "" {
		return false
	}
	session, _, err := w.Ledger.Peek(ctx)
	return err == nil && !session.Gated
}

// published returns, by id, the decisions that the default branches of the remotes share.
func (w *Worktree) published(ctx context.Context, store *git.Store) (map[string]memory.Decision, error) {
	refs, err := w.Repo.Output(ctx, "for-each-ref", "--format=%(objectname) %(refname)",
		"refs/remotes/*/HEAD", "refs/remotes/*/main", "refs/remotes/*/master")
	published, seen := map[string]memory.Decision{}, map[string]bool{}
	for _, line := range text.Lines(refs) { // in order of name, so a remote's HEAD comes first, and then its main
		tip, ref, _ := strings.Cut(line, " ")
		if seen[path.Dir(ref)] {
			continue
		}
		seen[path.Dir(ref)] = true
		decisions, failure := SharedDecisions(ctx, store.Tree(tip))
		err = errors.Join(err, failure)
		for _, d := range decisions {
			published[d.ID] = d
		}
	}
	return published, err
}

// SharedDecisions returns the well-formed decisions that a tree shares.
func SharedDecisions(ctx context.Context, tree *git.Tree) (decisions []memory.Decision, err error) {
	folder, err := tree.Lookup(ctx, []string{change.SharedWaivers})
	if err != nil || len(folder) == 0 || !git.Dir(folder[0]) {
		return nil, err
	}
	files, err := tree.Tree(folder[0].ID).Files(ctx)
	if err != nil {
		return nil, err
	}
	files = slices.DeleteFunc(slices.Clone(files), func(b diff.Blob) bool { return !diff.Regular(b.Mode) })
	err = tree.Read(ctx, diff.BlobIDs(files), func(_ int, data []byte) error {
		if d, ok := memory.ParseDecision(text.Decode(data)); ok {
			decisions = append(decisions, fitToStore(d))
		}
		return nil
	})
	return decisions, err
}

// fitToStore masks and bounds the words of a shared decision, which anyone may have edited.
func fitToStore(d memory.Decision) memory.Decision {
	for _, words := range []*string{&d.Title, &d.Why, &d.Note, &d.Quote, &d.Category, &d.Fingerprint} {
		*words = text.Clip(secret.Mask(*words), gate.MaxNoteBytes)
	}
	return d
}
