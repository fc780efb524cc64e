package session

import (
	"context"
	"errors"
	"strings"

	"gainsay/internal/code/secret"
	"gainsay/internal/config"
	"gainsay/internal/fault"
	"gainsay/internal/finding"
	"gainsay/internal/gate"
	"gainsay/internal/ledger"
	"gainsay/internal/worktree"
)

func needActive(s *gate.Session) error {
	if s.Active() {
		return nil
	}
	return &fault.Refusal{Message: "No session is under way in this worktree.", Next: "gainsay review"}
}

// Resolve records a claim or a resolution, for all of its findings or for none.
func Resolve(ctx context.Context, w *worktree.Worktree, claim gate.Claim) (*Status, error) {
	return show(ctx, w, w.Ledger.Running(), func(s *gate.Session, policy *config.Config, now content) error {
		if err := needActive(s); err != nil {
			return err
		}
		claim.By = w.Caller.Actor()
		claim.Content = now.Content
		claim.Waivers = policy.Waivers
		claim.Note = secret.Mask(claim.Note)
		return s.Resolve(claim)
	})
}

// Waiver is how a person closes findings.
type Waiver struct {
	As   finding.Resolution
	Note string
	// Share also writes the decisions to files that can be committed.
	Share bool
}

// Waive accepts findings or assessments as exceptions. It needs a person.
func Waive(ctx context.Context, w *worktree.Worktree, ids []string, waiver Waiver) (*Status, error) {
	list := gate.Words(ids)
	if waiver.Share {
		list += " --share"
	}
	typed, next := "/gainsay:waive "+list+" and a reason", "gainsay waive "+list+` --note "why"`
	if err := w.Caller.NeedPerson("waive", typed, next); err != nil {
		return nil, err
	}
	note := secret.Mask(waiver.Note)
	status, err := show(ctx, w, w.Ledger.Running(), func(s *gate.Session, _ *config.Config, now content) error {
		if err := needActive(s); err != nil {
			return err
		}
		rest, err := s.Excuse(now.look.Facts(s, false).Strays, ids, note)
		if err != nil || len(rest) == 0 {
			return err
		}
		return s.Waive(rest, waiver.As, note, now.Content)
	})
	if err != nil || !waiver.Share {
		return status, err
	}
	if err := Share(w, status.Session, ids); err != nil {
		return status, err
	}
	return show(ctx, w, w.Ledger.Running(), nil) // the new files are an edit that no review has read
}

// Finalize ends the session if the gate is open. The Status says whether it was.
func Finalize(ctx context.Context, w *worktree.Worktree) (*Status, error) {
	if err := w.Wake(ctx); err != nil {
		return nil, err
	}
	if running := w.Ledger.Running(); running || !w.Ledger.Exists() {
		return show(ctx, w, running, nil)
	}
	release, err := w.Hold(ctx)
	if err != nil {
		return nil, err
	}
	defer release()
	var decided gate.Decision
	var gated bool
	status, err := show(ctx, w, false, func(s *gate.Session, _ *config.Config, now content) error {
		gated = s.Gated()
		decided = s.Finalize(now.Stamp, now.look.Facts(s, false))
		return nil
	})
	if damaged, ok := errors.AsType[*ledger.DamagedError](err); ok {
		return damagedStatus(ctx, w, damaged)
	} else if err != nil {
		return nil, err
	}
	status.Decision = decided
	if gated && decided.Verdict.Passed() && status.Policy.AutoStart {
		if err := w.StandBy(ctx, status.Session); err != nil {
			w.Notify("autoStart will not arm the gate again in this agent session: " + err.Error())
		}
	}
	return status, nil
}

// Abandon ends the session without a pass. It needs a person.
func Abandon(ctx context.Context, w *worktree.Worktree, note string) (*Status, error) {
	if err := w.Caller.NeedPerson("abandon a session", "/gainsay:abandon", "gainsay abandon"); err != nil {
		return nil, err
	}
	if err := mend(ctx, w); err != nil {
		return nil, err
	}
	// Nothing here may depend on the config or the working tree: this is the way out when they are broken.
	s, err := w.Ledger.Update(ctx, func(s *gate.Session) error {
		if err := needActive(s); err != nil {
			return err
		}
		s.Abandon(strings.TrimSpace(secret.Mask(note)))
		return nil
	})
	if err != nil {
		return nil, err
	}
	return &Status{Root: w.Repo.Root, Session: s, Decision: s.Ended(), Policy: new(config.Default())}, nil
}

func mend(ctx context.Context, w *worktree.Worktree) error {
	if !w.Ledger.Exists() {
		return nil
	}
	did, err := w.Ledger.Recover(ctx)
	if did != "" && err == nil {
		w.Notify(did)
	}
	return err
}

// Act lets do change the session under way, given the content as it is now.
func Act(ctx context.Context, w *worktree.Worktree, do func(*gate.Session, gate.Stamp) error) (*Status, error) {
	return show(ctx, w, w.Ledger.Running(), func(s *gate.Session, _ *config.Config, now content) error {
		if err := needActive(s); err != nil {
			return err
		}
		return do(s, now.Stamp)
	})
}
