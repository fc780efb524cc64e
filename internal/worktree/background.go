package worktree

import (
	"cmp"
	"context"

	"golang.org/x/sync/errgroup"

	"gainsay/internal/code/guideline"
	"gainsay/internal/code/related"
	"gainsay/internal/code/snapshot"
	"gainsay/internal/config"
	"gainsay/internal/gate"
	"gainsay/internal/model/prompt"
)

// Budgets for related code, in bytes.
const (
	// A later round gets relatedLater, and relatedPerLine for each new line.
	relatedLater   = 2000
	relatedPerLine = 60
)

// Background is what a model gets beside the change.
type Background struct {
	Excerpts     []related.Excerpt
	guidelines   []guideline.File
	reviewPrompt string
}

// Background reads the guidelines and, if contextScope asks for it, the code
// that is related to files. In a later round, files are only what is new. The paths that a plan names get their guidelines too.
func (j *Job) Background(
	ctx context.Context, source *snapshot.Reader, files []*snapshot.File, contextScope string, later bool, planned ...string,
) (Background, error) {
	found := Background{reviewPrompt: j.Policy.ReviewPrompt}
	rev, err := j.Base()
	if err != nil {
		return found, err
	}
	audit := j.Scope.Kind == gate.ScopeAll
	if audit {
		rev = source.Change.Tree.ID // an audit has no base
	}
	var group errgroup.Group
	group.Go(func() (err error) {
		found.guidelines, err = guideline.Read(ctx, source, rev, planned...)
		return err
	})
	if contextScope == config.ContextRepo && len(files) > 0 && !audit {
		found.Excerpts, err = source.Related(ctx, files, relatedBudget(files, later))
	}
	err = cmp.Or(group.Wait(), err)
	room := guideline.Room(j.Policy.For(j.Policy.Backend).MaxPromptBytes)
	if notice := guideline.Notice(found.guidelines, room); notice != "" && !later {
		j.Notify(notice)
	}
	return found, err
}

func relatedBudget(files []*snapshot.File, later bool) int {
	if !later {
		return related.Budget
	}
	budget := relatedLater
	for _, f := range files {
		added, _ := f.Stat()
		budget += added * relatedPerLine
	}
	return min(budget, related.Budget)
}

// WriteGuidelines writes the project's standards, in a fair share of a request of limit bytes.
func (b Background) WriteGuidelines(w *prompt.Writer, limit int) {
	prompt.WriteGuidelines(w, b.guidelines, b.reviewPrompt, limit)
}
