package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"gainsay/internal/fault"
	"gainsay/internal/finding"
	"gainsay/internal/gate"
	"gainsay/internal/ledger"
	"gainsay/internal/ledger/memory"
	"gainsay/internal/text"
	"gainsay/internal/worktree"
)

// Decision is a dismissal that is in force.
type Decision struct {
	memory.Decision
	// Shared is true if HEAD has its file.
	Shared bool `json:"shared"`
}

// Decisions lists the repository's dismissals: its own, newest first, and then those that others have shared.
func Decisions(ctx context.Context, w *worktree.Worktree) ([]Decision, error) {
	all, shared, err := decisionsAtHead(ctx, w)
	decisions := []Decision{}
	for _, d := range all {
		isShared := slices.ContainsFunc(shared, func(other memory.Decision) bool { return other.ID == d.ID })
		decisions = append(decisions, Decision{d, isShared})
	}
	return decisions, err
}

// decisionsAtHead returns those that are in force, and those that HEAD shares, which may not be yet.
func decisionsAtHead(ctx context.Context, w *worktree.Worktree) (inForce, shared []memory.Decision, err error) {
	head, err := w.Repo.Head(ctx)
	if err != nil {
		return nil, nil, err
	}
	store := w.Repo.Scratch("")
	defer store.Close()
	inForce, err1 := w.Decisions(ctx, store.Tree(head), nil)
	shared, err2 := worktree.SharedDecisions(ctx, store.Tree(head))
	return inForce, shared, cmp.Or(err1, err2)
}

// Revoke takes a decision back, and reopens what it has closed in the session of any worktree. It needs a person.
func Revoke(ctx context.Context, w *worktree.Worktree, id string) error {
	command := "gainsay decisions --revoke " + gate.Words([]string{id})
	if err := w.Caller.NeedPerson("take a decision back", "", command); err != nil {
		return err
	}
	inForce, shared, err := decisionsAtHead(ctx, w)
	if err != nil {
		return err
	}
	decisions := slices.Concat(inForce, shared)
	i := slices.IndexFunc(decisions, func(d memory.Decision) bool { return strings.EqualFold(d.ID, id) })
	if i < 0 {
		return fault.WithNext(fault.Usage(fmt.Sprintf("there is no decision %q", text.Clip(id, 40))), "gainsay decisions")
	}
	d := decisions[i]
	d.Revoked = true
	if err := w.Memory().Decide(ctx, d); err != nil {
		return err
	}
	w.Notify(d.ID + " is taken back: " + text.Line(d.Title))
	if w.Unshare(d.ID) {
		w.Notify("Commit the removal of " + worktree.SharedPath(d.ID) + ", so that it ends for others too.")
	}
	here := w.Repo.Place()
	for _, place := range append(here.Others(), here) {
		err = errors.Join(err, reopen(ctx, w, ledger.At(place.GitDir), d))
	}
	return err
}

func reopen(ctx context.Context, w *worktree.Worktree, l ledger.Ledger, d memory.Decision) error {
	if !l.Exists() {
		return nil
	}
	_, err := l.Update(ctx, func(s *gate.Session) error {
		if !s.Active() {
			return nil
		}
		if ids := s.TakeBack(d.Closed); len(ids) > 0 {
			w.Notify("Open again: " + gate.List(ids) + ", in session " + s.ID + ".")
		}
		return nil
	})
	return err
}

// Share writes the dismissals of these findings to the working tree, for the person to commit.
func Share(w *worktree.Worktree, s *gate.Session, ids []string) error {
	for _, id := range ids {
		d, ok := worktree.DecisionOn(s, s.Finding(id))
		if !ok || d.Source == finding.Rules && d.Category == "security" {
			w.Notify(gate.Words([]string{id}) + " is not shared. Only a finding on code can be: no secret, check or assessment.")
			continue
		}
		if err := w.Share(d); err != nil {
			return fmt.Errorf("the decision holds here, but could not be shared: %w", err)
		}
		w.Notify("Wrote " + worktree.SharedPath(d.ID) + ". It counts for others once it is in the default branch.")
	}
	return nil
}
