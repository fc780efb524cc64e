package worktree

import (
	"cmp"
	"context"
	"slices"

	"gainsay/internal/code/git"
	"gainsay/internal/finding"
	"gainsay/internal/finding/match"
	"gainsay/internal/gate"
	"gainsay/internal/ledger/memory"
)

// Memory returns what the repository remembers, which all its worktrees share.
func (w *Worktree) Memory() memory.Memory { return memory.At(cmp.Or(w.MemoryIn, w.Repo.CommonDir)) }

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

// Decisions returns those that are in force for paths, or for all if paths is nil: the memory's, and the shared
// ones that base already had. A change therefore cannot waive its own findings.
func (w *Worktree) Decisions(ctx context.Context, base *git.Tree, paths []string) ([]memory.Decision, error) {
	own := w.Memory().Decisions(paths)
	known := map[string]bool{}
	for _, d := range own {
		known[d.ID] = true
	}
	shared, err := w.sharedInForce(ctx, base, func(d memory.Decision) bool {
		return !known[d.ID] && (paths == nil || slices.Contains(paths, d.File))
	})
	return slices.DeleteFunc(append(own, shared...), func(d memory.Decision) bool { return d.Revoked }), err
}
