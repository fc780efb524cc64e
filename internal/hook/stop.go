package hook

import (
	"context"
	"fmt"

	"gainsay/internal/caller"
	"gainsay/internal/code/git"
	"gainsay/internal/gate"
	"gainsay/internal/ledger"
	"gainsay/internal/model/panel"
	"gainsay/internal/worktree"
)

// armed is the gate of a worktree.
type armed struct {
	place   git.Place
	ledger  ledger.Ledger
	summary gate.Summary
	damage  string
}

// findGate returns the innermost armed gate around dir, or nil. It starts no
// process. An agent that has gone into a submodule is still inside the gate.
func findGate(ctx context.Context, dir string) (*armed, error) {
	for _, place := range git.Enclosing(dir) {
		l := ledger.At(place.GitDir)
		if !l.Exists() {
			continue
		}
		summary, damage, err := l.Peek(ctx)
		if err != nil {
			return nil, err
		}
		if summary.Gated {
			return &armed{place, l, summary, damage}, nil
		}
	}
	return nil, nil
}

// owns reports whether the gate holds the agent that sent in. A gate with no owner takes it as one.
func (g *armed) owns(ctx context.Context, in input) bool {
	if g.summary.Owner.ID != "" || in.SessionID == "" {
		return in.SessionID == "" || in.SessionID == g.summary.Owner.ID
	}
	s, err := g.ledger.Update(ctx, func(s *gate.Session) error {
		if s.Gated() && s.Owner.ID == "" {
			s.SetOwner(caller.Agent{ID: in.SessionID, Vendor: in.vendor()})
		}
		return nil
	})
	return err != nil || s.Owner.ID == in.SessionID // when in doubt, hold it
}

// stop answers an agent that wants to end its turn.
func stop(ctx context.Context, in input) reply {
	g, err := findGate(ctx, in.Cwd)
	if err != nil {
		return unchecked(err)
	}
	if g == nil || !g.owns(ctx, in) {
		return reply{}
	}
	turn := ledger.Turn{Session: g.summary.Session, Answers: g.summary.Answers}
	last, counted := g.ledger.Turn()
	if in.continuing() && last.Session == turn.Session && last.Answers == turn.Answers {
		turn.Blocks = last.Blocks
	}

	var look *worktree.Inspection
	facts := gate.Facts{Running: g.ledger.Running(), Damage: g.damage, Is: func(stamp gate.Stamp) bool {
		if look == nil && err == nil {
			look, err = g.look(ctx)
		}
		return err == nil && (look.Is(stamp) || g.untouched(look, stamp))
	}}
	answer := g.summary.Stop(facts, turn.Blocks)
	if look != nil {
		defer look.Close()
	}
	if answer == (gate.Stop{}) {
		if _, facts.Damage, err = g.ledger.Verify(ctx); err != nil {
			return unchecked(err)
		} else if facts.Damage != "" {
			answer = g.summary.Stop(facts, turn.Blocks)
		}
	}

	if answer.Block != "" {
		turn.Blocks++
	} else if in.StopHookActive == nil { // nothing else says when such a host's turn ends
		turn.Blocks = 0
	}
	if turn.Blocks != last.Blocks || counted && turn != last && turn.Blocks > 0 {
		// With no count, only the host's own flag can bound the blocks.
		if err := g.ledger.SetTurn(turn); err != nil && answer.Block != "" && in.continuing() {
			return notDone(fmt.Sprintf("Its blocks cannot be counted (%s).\n%s", panel.Explain(err), answer.Block))
		}
	}
	if answer.Block != "" {
		return reply{Decision: "block", Reason: answer.Block}
	}
	return reply{SystemMessage: answer.Tell}
}

// untouched reports whether stamp is the gate's start, and there is still no
// change at all. A pull gives the content a new name, but is no work of the agent's.
func (g *armed) untouched(look *worktree.Inspection, stamp gate.Stamp) bool {
	if st := g.summary; stamp.Tree != st.Gate.Start.Tree || st.Reviewed != (gate.Stamp{}) || st.Failure != "" || st.Held != nil {
		return false
	}
	ch, err := look.Change()
	return err == nil && ch.Untouched()
}

func (g *armed) look(ctx context.Context) (*worktree.Inspection, error) {
	repo, err := git.Open(ctx, g.place.Root)
	if err != nil {
		return nil, err
	}
	frozen := g.summary.Gate
	subject, err := worktree.NewComparison(ctx, repo.Scratch(g.ledger.Objects(g.summary.Session)), &frozen.Policy.Config, frozen, gate.Scope{}, "")
	if err != nil {
		return nil, err
	}
	return subject.Inspect(ctx), nil
}

func unchecked(err error) reply {
	return notDone("The gate could not be checked: " + panel.Explain(err))
}

func notDone(why string) reply { return reply{SystemMessage: gate.NotDone + ". " + why} }
