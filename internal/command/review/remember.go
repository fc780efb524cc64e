package review

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"time"

	"gainsay/internal/code/diff"
	"gainsay/internal/code/git"
	"gainsay/internal/code/secret"
	"gainsay/internal/code/snapshot"
	"gainsay/internal/finding"
	"gainsay/internal/gate"
	"gainsay/internal/ledger/memory"
	"gainsay/internal/model/prompt"
	"gainsay/internal/proc/pool"
	"gainsay/internal/text"
)

// exactDigest names values. Unlike match.Digest, it heeds white space.
func exactDigest(values ...any) string {
	return fmt.Sprintf("%.16x", sha256.Sum256(fmt.Appendf(nil, "%q", values)))
}

// makeTerms returns how strict this round is, if each seat's first ready reviewer answers.
func (r *round) makeTerms(ctx context.Context) memory.Terms {
	policy := r.job.Policy
	terms := memory.Terms{
		Deep:          r.opts.Deep,
		Adversarial:   r.opts.Adversarial,
		Context:       slices.Index(contextWidths, r.opts.Context),
		MinConfidence: policy.MinConfidence,
		Instructions:  exactDigest(prompt.System("review"), policy.ReviewPrompt),
	}
	if r.isOfPlan() { // a plan is right or wrong only beside the code of its day
		terms.Instructions = exactDigest(prompt.System("plan"), policy.ReviewPrompt, r.change.Base)
	}
	if r.opts.Focus != "" {
		terms.Focus = exactDigest(r.opts.Focus)
	}
	for _, seat := range r.seats {
		b, info, _ := seat.First(ctx) // a reviewer that is not ready now may have been then
		set := policy.For(b.Name())
		id := exactDigest(b.Name(), cmp.Or(info.Model, set.Model), set.Command, set.URL)
		terms.Seats = append(terms.Seats, gate.Voucher{ID: id, Effort: cmp.Or(info.Effort, set.Effort)})
	}
	return terms
}

// vouchers returns the reviewers that have read all of the change, in this round or those that it builds on.
// If a fallback has had to read some of it, there are none.
func (r *round) vouchers(ctx context.Context, answered []gate.Reviewer) []gate.Voucher {
	var expected []string
	for _, seat := range r.seats {
		b, _, _ := seat.First(ctx)
		expected = append(expected, b.Name())
	}
	stoodIn := func(by gate.Reviewer) bool { return !slices.Contains(expected, by.Name) }
	if slices.ContainsFunc(answered, stoodIn) || r.plan.later && !slices.Equal(r.terms.Seats, r.baseline.Vouchers) {
		return nil
	}
	return r.terms.Seats
}

func (r *round) makeEdits() []memory.Edit {
	edits := make([]memory.Edit, len(r.change.Files))
	pool.Each(len(edits), func(i int) { edits[i] = editOf(r.change.Files[i], r.source.Files[i]) })
	return edits
}

func editOf(f *diff.File, masked *snapshot.File) memory.Edit {
	added, removed := f.Stat()
	edit := memory.Edit{
		From:  memory.Version{Path: f.OldPath, Mode: f.OldMode, ID: f.OldID},
		To:    memory.Version{Path: f.Path, Mode: f.NewMode, ID: f.NewID},
		Lines: added + removed,
	}
	linesShowAll := len(f.Hunks) > 0 && f.Note == ""
	if !linesShowAll || f.Status == diff.Added || f.Status == diff.Deleted {
		return edit
	}
	spans := f.Around(3)
	for _, h := range f.Hunks {
		spans = append(spans, masked.Function(h.New)...)
	}
	lines := []string{f.OldPath, f.OldMode, f.Path, f.NewMode}
	for _, span := range diff.Merge(spans, len(f.New)) {
		for _, row := range f.Rows(span) {
			lines = append(lines, row.Mark+row.Text)
		}
		lines = append(lines, "")
	}
	edit.Patch = exactDigest(lines)
	return edit
}

// position says where the round's work is.
func (r *round) position(ctx context.Context) git.Position {
	repo := r.job.Repo
	switch scope := r.job.Scope; scope.Kind {
	case gate.ScopeCommit:
		return repo.Position(ctx, scope.Rev)
	case gate.ScopeRange:
		return repo.Position(ctx, scope.To)
	}
	head, _ := repo.Commit(ctx, "HEAD") // a new branch has none
	if branch := repo.Branch(ctx); head == r.change.Base && git.IsBranch(branch) {
		return git.Position{Branch: git.ShortRef(branch), Commit: head} // its subject is not that of the work
	}
	return repo.Position(ctx, "HEAD")
}

// remember puts the round in the repository's memory. A failure only costs a later review.
func (r *round) remember(ctx context.Context, res *Result, at git.Position) {
	round := res.Round
	review := memory.Review{
		Entry: memory.Entry{
			Time:      time.Now(),
			Session:   res.Session.ID,
			Round:     round.Number,
			Branch:    cmp.Or(r.opts.Branch, at.Branch),
			Commit:    at.Commit,
			Title:     text.Clip(text.Line(secret.Mask(r.title(at, round))), 120),
			Outcome:   round.Outcome,
			Reviewers: round.Reviewers,
			Usage:     round.Usage,
			Blockers:  len(res.Session.Blockers()),
		},
		Base:    round.Base,
		Summary: round.Summary,
		Risk:    round.Risk,
		Unsent:  round.Unsent,
		Terms:   r.terms,
		Edits:   r.edits(),
	}
	if r.job.Scope.Kind == gate.ScopePull {
		review.Commit = r.job.Scope.To
	}
	review.Terms.Seats = nil
	if round.Complete() {
		review.Terms.Seats = round.Vouchers
	}
	for _, f := range res.Session.Findings {
		if f.Section == finding.Issue && !f.IsClosed() {
			review.Findings++
		}
		if f.Blocking && f.Source != finding.Check && !r.job.Scope.Brought() { // what was brought is not the branch's
			review.Blocking = append(review.Blocking, f.Description())
		}
		switch {
		case f.Source != finding.Model: // the rules and the checks run every time
		case clearedByReviewer(f):
			review.Settled = append(review.Settled, f.Fingerprint)
		default:
			review.Open = append(review.Open, f.Description())
		}
	}
	if err := r.job.Memory().Remember(context.WithoutCancel(ctx), review); err != nil {
		r.job.Notify("This review could not be remembered, so a later one may pay for it again: " + err.Error())
	}
}

// clearedByReviewer reports whether an independent reviewer has closed f.
func clearedByReviewer(f *finding.Finding) bool {
	return f.IsClosed() && f.Last().Action == finding.Cleared && !f.Exception
}

// title names the work, for the log.
func (r *round) title(at git.Position, round gate.Round) string {
	var task, subject string
	if s := r.job.Session; s.Gated() {
		task = s.Gate.Task
	}
	if kind := r.job.Scope.Kind; at.Commit != r.change.Base && kind != gate.ScopePatch && kind != gate.ScopePlan {
		subject = at.Subject
	}
	return cmp.Or(r.opts.Purpose.Title, task, subject, round.Summary)
}
