package worktree

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"os"
	"path"
	"slices"

	"gainsay/internal/code/diff"
	"gainsay/internal/code/git"
	"gainsay/internal/code/secret"
	"gainsay/internal/finding"
	"gainsay/internal/finding/match"
	"gainsay/internal/gate"
	"gainsay/internal/ledger/memory"
	"gainsay/internal/text"
)

// Memory returns what the repository remembers, which all its worktrees share.
func (w *Worktree) Memory() memory.Memory { return memory.At(cmp.Or(w.MemoryIn, w.Repo.CommonDir)) }

// SharedWaivers is the tracked folder of shared decisions. Each has a file of its own, so that branches never conflict.
const SharedWaivers = ".gainsay-waivers"

// SharedPath returns the path of the file that shares a decision.
func SharedPath(id string) string { return path.Join(SharedWaivers, id+".json") }

// RememberDecisions keeps a person's dismissals of any of these findings of s beyond the session.
func (w *Worktree) RememberDecisions(ctx context.Context, s *gate.Session, findings []*finding.Finding) error {
	var decisions []memory.Decision
	for _, f := range findings {
		if d, ok := DecisionOn(s, f); ok {
			decisions = append(decisions, d)
		}
	}
	if len(decisions) == 0 {
		return nil
	}
	return w.Memory().Decide(context.WithoutCancel(ctx), decisions...)
}

// DecisionOn returns the decision that closed f, if a person has dismissed it on code that a later session can recognise.
func DecisionOn(s *gate.Session, f *finding.Finding) (d memory.Decision, ok bool) {
	if f == nil || !f.DismissedByPerson() || f.Resolution == finding.Duplicate || f.Source == finding.Check || f.CodeID == "" {
		return d, false
	}
	d = memory.DecisionOn(f)
	d.Removed = match.QuotesRemovedLines(f)
	d.Distinct = f.Distinct || slices.ContainsFunc(s.Findings, func(other *finding.Finding) bool {
		return !other.IsClosed() && other.Source == f.Source && other.File == f.File && other.Line == f.Line
	})
	return d, true
}

// RestsOnRevoked reports whether s has ended with a dismissal that a person has since taken back.
func (w *Worktree) RestsOnRevoked(s *gate.Session) bool {
	if s.Active() || !slices.ContainsFunc(s.Findings, (*finding.Finding).DismissedByPerson) {
		return false
	}
	return slices.ContainsFunc(w.Memory().Decisions(nil), func(d memory.Decision) bool {
		return d.Revoked && slices.ContainsFunc(s.Findings, d.Closed)
	})
}

// Share writes a decision to the working tree, for the person to commit.
func (w *Worktree) Share(d memory.Decision) error {
	root, err := os.OpenRoot(w.Repo.Root) // so that a link in the repository cannot lead the write outside it
	if err != nil {
		return err
	}
	defer root.Close()
	data, _ := json.MarshalIndent(d, "", "  ") // plain fields always encode
	return errors.Join(root.MkdirAll(SharedWaivers, 0o777), root.WriteFile(SharedPath(d.ID), append(data, '\n'), 0o666))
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

// Decisions returns those that are in force for paths, or for all if paths is nil: the memory's, and the shared
// ones as they stood in base. A change therefore cannot waive its own findings.
func (w *Worktree) Decisions(ctx context.Context, base *git.Tree, paths []string) ([]memory.Decision, error) {
	decisions := w.Memory().Decisions(paths)
	known := map[string]bool{}
	for _, d := range decisions {
		known[d.ID] = true
	}
	shared, err := SharedDecisions(ctx, base)
	for _, d := range shared {
		if !known[d.ID] && (paths == nil || slices.Contains(paths, d.File)) {
			decisions = append(decisions, d)
		}
	}
	return slices.DeleteFunc(decisions, func(d memory.Decision) bool { return d.Revoked }), err
}

// SharedDecisions returns the well-formed decisions that a tree shares.
func SharedDecisions(ctx context.Context, tree *git.Tree) (decisions []memory.Decision, err error) {
	folder, err := tree.Lookup(ctx, []string{SharedWaivers})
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
