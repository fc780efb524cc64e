package ship

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"gainsay/internal/code/diff"
	"gainsay/internal/code/secret"
	"gainsay/internal/fault"
	"gainsay/internal/finding"
	"gainsay/internal/gate"
	"gainsay/internal/text"
	"gainsay/internal/worktree"
)

// TrailerKey names the trailer of a commit whose content passed.
const TrailerKey = "Gainsay-Review"

// Committed is the result of a commit.
type Committed struct {
	// Commit is empty if there was nothing to commit.
	Commit string `json:"commit"`
	Tree   string `json:"tree"`
	// Staged is true if the index alone was committed.
	Staged bool     `json:"staged"`
	Files  []string `json:"files"`
	// LeftOut are the changes that stay uncommitted.
	LeftOut []diff.Skipped `json:"leftOut"`
	// Trailer is empty unless the content passed.
	Trailer string `json:"trailer"`
	// Unreviewed are the committed files that no review saw as they are.
	Unreviewed []string `json:"unreviewed"`
	// Rewritten is true if a hook changed the content.
	Rewritten bool `json:"rewritten"`
	// Findings are the issues that are not closed.
	Findings []*finding.Finding `json:"findings"`
	gate.Decision
}

// Commit commits the change under review. With a gate armed, it must have passed.
func Commit(ctx context.Context, w *worktree.Worktree, message string) (*Committed, error) {
	message, err := cleanMessage(message)
	if err != nil {
		return nil, err
	}
	s, err := w.Ledger.Load(ctx)
	if err != nil {
		return nil, err
	}
	staged := stagedReview(w, s)
	c, err := take(ctx, w, s, staged == s && s.Gate == nil)
	if err != nil {
		return nil, err
	}
	defer c.close()
	if s.Gated() && !c.decision.Verdict.Passed() {
		return nil, shut("Nothing was committed, because the gate is shut.", c.decision)
	}
	if staged == nil || staged == s || staged.Base != c.head {
		return c.commit(ctx, message)
	}
	// What s says is about the working tree, which the index need not match.
	index, err := take(ctx, w, staged, true)
	if err != nil {
		return nil, err
	}
	defer index.close()
	leftToGate := len(index.files) == 0 && s.Gate != nil
	switch {
	case c.decision.Verdict.Passed() && (leftToGate || index.tree == c.tree):
		return c.commit(ctx, message)
	case s.Gated() && !index.passedFor(s.Gate):
		return nil, &fault.Refusal{
			Code: gate.UnreviewedChanges,
			Message: "Nothing was committed: the last review was of the index, which the gate's reviewer has not passed. " +
				"Stage what the gate passed, or mend the index.",
			Next: staged.Scope.Review(),
		}
	}
	return index.commit(ctx, message)
}

// passedFor reports whether c has a pass that a gate accepts: from its own reviewer, unless there was nothing to read.
func (c *content) passedFor(g *gate.Gate) bool {
	round, _ := c.session.Reviewed()
	return c.decision.Verdict.Passed() && (round == nil || round.Files == 0 || round.By(g.Chain[0]))
}

// cleanMessage spells out control characters, and drops any claim of a review that the caller wrote.
func cleanMessage(message string) (string, error) {
	lines := slices.DeleteFunc(text.Lines(text.Safe(message)), func(line string) bool {
		key, _, found := strings.Cut(line, ":")
		return found && strings.EqualFold(strings.TrimSpace(key), TrailerKey)
	})
	if message = strings.TrimSpace(strings.Join(lines, "\n")); message == "" {
		return "", fault.Usage("the commit message is empty; give one with -m")
	}
	if kind := secretIn(message); kind != "" {
		return "", fault.Usage(fmt.Sprintf("the commit message holds a secret (%s); take it out", kind))
	}
	return message + "\n", nil
}

// secretIn returns the kind of the first evident secret in prose, or "".
func secretIn(prose string) string {
	for _, m := range secret.Find("", text.Lines(prose)) {
		if m.Certain {
			return m.Kind
		}
	}
	return ""
}

// trailer returns the line that vouches for the content, or "" if it has not passed.
func (c *content) trailer() string {
	round := c.passed()
	if round == nil {
		return ""
	}
	var names []string
	for _, r := range round.Reviewers {
		if r.Model != "" {
			r.Name += " (" + r.Model + ")"
		}
		names = append(names, text.Clip(text.Line(r.Name), 120))
	}
	return fmt.Sprintf("%s: %s by %s, tree %s", TrailerKey, c.decision.Verdict, strings.Join(names, " and "), c.tree)
}

// preview describes the commit that c would make.
func (c *content) preview() *Committed {
	return &Committed{
		Tree:       c.tree,
		Staged:     c.look.Scope.Kind == gate.ScopeStaged,
		Files:      pathsOf(c.files),
		LeftOut:    append([]diff.Skipped{}, c.left...),
		Unreviewed: slices.DeleteFunc(pathsOf(c.files), func(path string) bool { return c.seen[path] }),
		Findings:   finding.Sorted(finding.Where(c.session.Findings, finding.Issue.Pending)),
		Decision:   c.decision,
	}
}

func (c *content) commit(ctx context.Context, message string) (*Committed, error) {
	done := c.preview()
	if len(c.files) == 0 && !merging(c.w.Repo) {
		return done, nil
	}
	ctx = context.WithoutCancel(ctx) // git hears an interrupt itself, and tidies up after it
	if err := c.write(ctx, message); err != nil {
		return nil, err
	}
	var err error
	if done.Commit, err = c.w.Repo.Commit(ctx, "HEAD"); err != nil {
		return nil, err
	}
	var object string
	err = c.look.Store.Read(ctx, []string{done.Commit}, func(_ int, data []byte) error {
		object = string(data)
		return nil
	})
	if err != nil {
		return nil, err
	}
	done.Tree, _, _ = strings.Cut(strings.TrimPrefix(object, "tree "), "\n")
	files, err := c.look.Store.Compare(ctx, c.before, done.Tree)
	if err != nil {
		return nil, err
	}
	if err := c.syncIndex(ctx, done.Tree); err != nil {
		err = fmt.Errorf("commit %s was made, but the index still lacks it: %w", text.Short(done.Commit), err)
		return nil, fault.WithNext(err, "git reset")
	}
	done.Files = pathsOf(files)
	if done.Tree != c.tree {
		return done, c.noteRewrite(ctx, done)
	}
	if strings.Contains(object, c.trailer()) { // a hook may have rewritten the message
		done.Trailer = c.trailer()
	}
	if !c.session.Gated() && (done.Verdict.Passed() || lacksReview(done.Decision)) {
		done.Next = "gainsay pr" // which reviews what has not been
	}
	return done, nil
}

// noteRewrite records that a git hook changed the content of the commit, which no review has then seen.
func (c *content) noteRewrite(ctx context.Context, done *Committed) error {
	edits, err := c.look.Store.Compare(ctx, c.tree, done.Tree)
	done.Rewritten = true
	done.Unreviewed = slices.Compact(slices.Sorted(slices.Values(append(done.Unreviewed, pathsOf(edits)...))))
	done.Verdict = gate.Unresolved
	done.Reasons = append(done.Reasons,
		gate.Reason{Code: gate.UnreviewedChanges, Message: "A git hook changed the content of the commit."})
	done.Next = gate.Scope{Kind: gate.ScopeCommit, Rev: "HEAD"}.Review()
	if c.session.Gated() {
		done.Next = gate.Scope{}.Review()
	}
	return err
}
