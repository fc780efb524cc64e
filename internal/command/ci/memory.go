package ci

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"gainsay/internal/command/review"
	"gainsay/internal/disk"
	"gainsay/internal/finding"
	"gainsay/internal/gate"
	"gainsay/internal/worktree"
)

// keptFor is how long a runner keeps the memory of a pull request that has had no job.
const keptFor = 30 * 24 * time.Hour

// Isolate gives the job a session of its own, and the memory of its pull request alone. That lies in
// dir, or else in the checkout's git folder. The caller calls done when the job is over.
func (e *Event) Isolate(ctx context.Context, w *worktree.Worktree, dir string) (done func(), err error) {
	_, err = w.Ledger.Update(ctx, func(s *gate.Session) error {
		if s.Active() && !s.Gated() {
			s.Abandon("the next job began")
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	if e.Queue != nil || e.mayHavePlantedMemory() { // a queue goes by the labels as they are now
		w.MemoryIn, err = os.MkdirTemp("", "gainsay-memory-")
		return func() { _ = os.RemoveAll(w.MemoryIn) }, err
	}
	if dir == "" {
		dir = filepath.Join(w.Repo.CommonDir, "gainsay-pulls")
	}
	w.MemoryIn = filepath.Join(dir, "pull-"+strconv.Itoa(e.Pull.Number))
	now := time.Now()
	err = errors.Join(os.MkdirAll(w.MemoryIn, 0o700), os.Chtimes(w.MemoryIn, now, now))
	others, _ := os.ReadDir(dir) // a later job prunes what this one cannot
	for _, other := range others {
		info, err := other.Info()
		if err == nil && strings.HasPrefix(other.Name(), "pull-") && now.Sub(info.ModTime()) > keptFor {
			_ = os.RemoveAll(filepath.Join(dir, other.Name()))
		}
	}
	return func() {}, err
}

// mayHavePlantedMemory reports whether a stranger could have written the memory: a fork's
// pull_request jobs run the fork's code, and share one cache. Other events' caches are closed to them.
func (e *Event) mayHavePlantedMemory() bool {
	return e.name == "pull_request" && e.Pull.Head.Repo != e.Pull.Base.Repo
}

// waivedTreeFile holds the tree that the label was last put on, and the waiver's note. It
// answers for the blockers that have no code by which to know them again, such as a failed check.
func waivedTreeFile(w *worktree.Worktree) string { return filepath.Join(w.MemoryIn, "waived") }

// waivedBefore returns the note with which the label waived this very tree, or "".
func waivedBefore(w *worktree.Worktree, tree string) string {
	data, _ := os.ReadFile(waivedTreeFile(w)) // most pull requests have none
	if note, same := strings.CutPrefix(string(data), tree+" "); same {
		return note
	}
	return ""
}

// waive lets the blockers of a review through, in this job and for as long as their code is the same.
func waive(ctx context.Context, w *worktree.Worktree, res *review.Result, note string) error {
	blockers := res.Session.Blockers()
	var ids []string
	for _, f := range blockers {
		ids = append(ids, f.ID)
	}
	if err := res.Session.Waive(ids, finding.AcceptedRisk, note, res.Round.Content); err != nil {
		return err
	}
	return errors.Join(
		w.RememberDecisions(ctx, res.Session, blockers),
		disk.Replace(waivedTreeFile(w), []byte(res.Round.Tree+" "+note)),
	)
}

// forgetWaivers takes back what the label has waived, if it is no longer on the pull request.
func (e *Event) forgetWaivers(w *worktree.Worktree, label string) error {
	isLabel := func(l Label) bool { return l.is(label) }
	removed := e.Action == "unlabeled" && isLabel(e.Label)
	absent := e.Pull.Labels != nil && !slices.ContainsFunc(e.Pull.Labels, isLabel)
	if label != "" && !removed && !absent {
		return nil
	}
	return errors.Join(w.Memory().ForgetDecisions(), os.RemoveAll(waivedTreeFile(w)))
}
