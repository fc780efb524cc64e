package ci

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"time"

	"gainsay/internal/command/review"
	"gainsay/internal/finding"
	"gainsay/internal/finding/match"
	"gainsay/internal/gate"
	"gainsay/internal/github"
	"gainsay/internal/ledger/memory"
	"gainsay/internal/text"
	"gainsay/internal/worktree"
)

// waiver is the decision on a finding that blocked when the label was put on.
// The label stays on through later jobs, and there it waives nothing else.
type waiver struct {
	memory.Decision
	// Tree is the content that it was made on.
	Tree string
}

// covers reports whether f is the waived finding. It answers for those that the
// memory cannot know again by their code, and which it therefore leaves open.
func (w waiver) covers(f *finding.Finding, tree string, queued bool) bool {
	sameContent := w.Tree == tree || queued // a queue's tree is the pull request's, merged
	switch {
	case w.Source != f.Source || !sameContent:
		return false
	case f.Source == finding.Check:
		return w.Fingerprint == f.Fingerprint && w.CodeID == f.CodeID
	case f.Source == finding.Rules: // a secret's CodeID is known only to the memory that made it
		return w.Fingerprint == f.Fingerprint
	}
	sameWords := match.NewWording(w.Title + " " + w.Why).Same(match.NewWording(f.Title + " " + f.Why))
	noGraver := f.Severity.Rank() >= w.Severity.Rank()
	return w.CodeID+f.CodeID == "" && w.File == f.File && noGraver && (sameWords || w.Title == f.Title)
}

// waive lets through all the blockers of a complete review if the label has just been put on,
// and else those that it waived before.
func (j *job) waive(res *review.Result) error {
	s, round := res.Session, res.Round
	if round.Outcome != gate.Fix {
		return nil
	}
	dismiss := func(f *finding.Finding, note string) error {
		return s.Waive([]string{f.ID}, finding.AcceptedRisk, note, round.Content)
	}
	var err error
	for _, f := range s.Blockers() {
		if i := slices.IndexFunc(j.waivers, func(w waiver) bool { return w.covers(f, round.Tree, j.Queue != nil) }); i >= 0 {
			err = errors.Join(err, dismiss(f, j.waivers[i].Note))
		}
	}
	if !j.addsLabel(j.WaiverLabel) {
		return err
	}
	blockers := s.Blockers()
	for _, f := range blockers {
		err = errors.Join(err, dismiss(f, j.labelNote()))
	}
	for _, f := range blockers {
		d, byCode := worktree.DecisionOn(s, f)
		if !byCode {
			d = memory.DecisionOn(f)
		}
		j.waivers = append(j.waivers, waiver{d, round.Tree})
	}
	j.keepWaivers()
	return err
}

func (j *job) labelNote() string {
	return j.Sender.Login + " added the label " + strconv.Quote(j.WaiverLabel)
}

// labelling is all that the label waived when it was put on. A later one takes its place.
type labelling struct {
	Time    time.Time
	Waivers []waiver
}

// postWaivers tells a merge queue's job what the label waives, in a comment, since that job has no other way to know.
// It leaves out the checks: nobody has seen how one fails on the merge.
func (j *job) postWaivers(ctx context.Context, hub *github.Repo) error {
	waivers := slices.DeleteFunc(slices.Clone(j.waivers), func(w waiver) bool { return w.Source == finding.Check })
	if !j.addsLabel(j.WaiverLabel) || j.seal == nil || len(waivers) == 0 {
		return nil
	}
	data, err := json.Marshal(labelling{time.Now(), waivers})
	if err != nil {
		return err
	}
	words := j.labelNote() + ", which waives " + text.Count(len(waivers), "finding") + "."
	return hub.PostRecord(ctx, j.Pull.Number, words, j.seal.close(waiversFile, data))
}

// fetchWaivers reads those of a queued pull request, if it still has the label. A queue's event says neither.
func (j *job) fetchWaivers(ctx context.Context) error {
	if j.seal == nil || j.Pull.Number == 0 {
		return nil
	}
	hub, err := j.hub(ctx, j.w.Repo)
	if err != nil {
		return err
	}
	pull, err := hub.Proposal(ctx, j.Pull.Number)
	if err != nil || !hasLabel(pull.Labels, j.WaiverLabel) {
		return err
	}
	records, err := hub.Records(ctx, j.Pull.Number)
	var latest labelling
	for _, sealed := range records {
		var next labelling
		data, err := j.seal.open(waiversFile, sealed) // anyone can comment, or repeat an old comment
		if err == nil && json.Unmarshal(data, &next) == nil && next.Time.After(latest.Time) {
			latest = next
		}
	}
	j.waivers = latest.Waivers
	return err
}

func (j *job) howToWaive() string {
	if j.Queue != nil {
		return "In a merge queue the label " + j.WaiverLabel + " waives only what it waived on the pull request, " +
			"where the job must have `post` on and a key to seal with. To waive more, update the branch and add the label " +
			"again, or first merge a decision made with `gainsay waive --share`."
	}
	return "To waive these findings, a maintainer adds the label " + j.WaiverLabel + ", after removing it if it is on already."
}
