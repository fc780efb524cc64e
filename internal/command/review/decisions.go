package review

import (
	"context"
	"slices"

	"gainsay/internal/finding"
	"gainsay/internal/finding/match"
	"gainsay/internal/gate"
	"gainsay/internal/ledger/memory"
	"gainsay/internal/rules"
)

// readDecisions finds what people have decided about the files of the change, those of the known findings, and others.
func (r *round) readDecisions(ctx context.Context, others []string) (err error) {
	paths := append([]string{}, others...) // nil would stand for every file
	for _, f := range slices.Concat(r.change.Files, r.change.Unsent) {
		paths = append(paths, match.Stored(f.Path), match.Stored(f.OldPath))
	}
	for _, f := range r.job.Session.Findings {
		paths = append(paths, f.File)
	}
	base := r.change.Base
	if r.job.Scope.Kind == gate.ScopeAll { // an audit has no base
		if base, err = r.job.Repo.Head(ctx); err != nil {
			return err
		}
	}
	r.decisions, err = r.job.Decisions(ctx, r.job.Store.Tree(base), paths)
	if r.holdsSecret { // it may have been waived in another file, and such a waiver is never shared
		for _, d := range r.job.Memory().Decisions(nil) {
			if rules.IsSecret(d.Rule) && !d.Revoked {
				r.decisions = append(r.decisions, d)
			}
		}
	}
	return err
}

// dismissedAlready returns the models' findings that a person has dismissed on code which is still the same.
// The session takes them in as closed, so that the reviewer is told of them and reports list them.
func (r *round) dismissedAlready() (out []gate.Recalled) {
	merger := match.NewMerger(r.known)
	dismissals := map[string]*gate.Dismissal{}
	for _, d := range r.decisions {
		if d.Source != finding.Model {
			continue
		}
		placed := r.placeAgain(d.Finding())
		if placed.CodeID != d.CodeID {
			continue
		}
		dismissal := dismissalOf(d)
		dismissal.Background = !r.placer.Touched(placed)
		dismissals[merger.Add(placed, 0)] = &dismissal
	}
	for _, f := range merger.Findings() {
		out = append(out, gate.Recalled{Finding: f, Dismissal: dismissals[f.Fingerprint]})
	}
	return out
}

// dismissalsOf returns, by fingerprint, the decisions that cover findings of the rules.
func (r *round) dismissalsOf(firing []finding.Finding) map[string]gate.Dismissal {
	dismissals := map[string]gate.Dismissal{}
	for _, d := range r.decisions {
		for _, f := range firing {
			if d.Covers(&f) {
				dismissals[f.Fingerprint] = dismissalOf(d)
			}
		}
	}
	return dismissals
}

func dismissalOf(d memory.Decision) gate.Dismissal {
	return gate.Dismissal{Decision: d.ID, Resolution: d.Resolution, Note: d.Note}
}
