package hook

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"gainsay/internal/caller"
	"gainsay/internal/code/git"
	"gainsay/internal/gate"
	"gainsay/internal/ledger"
	"gainsay/internal/model/panel"
	"gainsay/internal/text"
	"gainsay/internal/worktree"
)

// owns reports whether the gate holds the agent that sent in. A gate with no owner takes it as one.
func (g *armed) owns(ctx context.Context, in input) bool {
	if in.SessionID == "" || g.member(in, false) {
		return true
	}
	if g.summary.Owner.ID != "" {
		return false
	}
	s, err := g.ledger.Update(ctx, func(s *gate.Session) error {
		if s.Gated() && s.Owner.ID == "" {
			s.SetOwner(in.owner())
		}
		return nil
	})
	ledger.Remember(in.SessionID, g.place.Root)
	return err != nil || s.Owner.ID == in.SessionID // when in doubt, hold it
}

// stop answers an agent that wants to end its turn. The first of its gates that blocks answers.
// If none does, the person hears what they all have to say, and of any that could not be checked.
func stop(ctx context.Context, in input) reply {
	haunts := hauntsOf(ctx, in)
	notWoken := haunts.wake(ctx, in)
	gates, notRead := haunts.gates(ctx, in)
	var notices []string
	if err := cmp.Or(notWoken, notRead); err != nil {
		notices = append(notices, unchecked(err).SystemMessage)
	}
	for _, g := range gates {
		owner := g.owns(ctx, in)
		g.noteVisit(ctx, in, owner)
		if !owner {
			g.cede(ctx, in, g.place.Name()) // a new worktree may now be this agent's
			continue
		}
		out := g.stop(ctx, in)
		if out.Decision != "" {
			return out
		}
		notices = append(notices, out.SystemMessage)
	}
	return reply{SystemMessage: text.Join("\n", notices...)}
}

// wake arms the gates that stand by for this agent, if it has edited anything since its last pass.
func (h haunts) wake(ctx context.Context, in input) error {
	for _, place := range h.standingBy(in) {
		w, err := worktree.Open(ctx, place.Root, caller.Caller{Agent: in.owner()})
		if err != nil {
			return err
		}
		w.LeaveEndedGate(ctx)
		if err := w.Wake(ctx); err != nil {
			return err
		}
	}
	return nil
}

// standingBy returns the worktrees in which a gate stands by for this agent.
func (h haunts) standingBy(in input) (places []git.Place) {
	for _, place := range h.all {
		next := ledger.At(place.GitDir).Standby()
		if next != nil && next.Owner.ID == in.SessionID {
			places = append(places, place)
		}
	}
	return places
}

func (g *armed) stop(ctx context.Context, in input) reply {
	turn := ledger.Turn{Session: g.summary.Session, Answers: g.summary.Answers}
	last, counted := g.ledger.Turn()
	if in.continuing() && last.Session == turn.Session && last.Answers == turn.Answers {
		turn.Blocks = last.Blocks
	}
	answer, root, err := g.answer(ctx, turn.Blocks)
	if err != nil {
		return unchecked(err)
	}
	if answer.Block != "" && in.waitsForAgents() {
		return reply{SystemMessage: "gainsay: the agent is waiting for its subagents, and the work has not passed yet."}
	}
	if here := git.Enclosing(in.Cwd); answer.Block != "" && (len(here) == 0 || here[0].Root != root) {
		answer.Block = strings.Replace(answer.Block, "\n", " The gate is in "+text.Clip(text.Path(root), 200)+".\n", 1)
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

// answer puts the stop to the gate, and returns the root of the worktree that
// the answer is about. It runs git only if the ledger's summary does not decide.
func (g *armed) answer(ctx context.Context, blocks int) (_ gate.Stop, root string, err error) {
	detached := g.ledger.Detached().Busy()
	facts := gate.Facts{Running: detached || g.ledger.Held(), Detached: detached, Damage: g.damage}
	places := g.place.Others()
	site := g.place
	if i := slices.IndexFunc(places, func(p git.Place) bool { return p.Name() == g.summary.Worktree }); i >= 0 {
		site = places[i]
	}
	if g.summary.StopsUnseen(facts) {
		return g.summary.Stop(facts, blocks), site.Root, nil
	}
	s, err := g.ledger.Load(ctx)
	if damaged, ok := errors.AsType[*ledger.DamagedError](err); ok {
		return g.summary.Stop(gate.Facts{Damage: damaged.How}, blocks), site.Root, nil
	} else if err != nil {
		return gate.Stop{}, "", err
	}
	w, err := worktree.Open(ctx, site.Root, caller.Caller{})
	if err != nil {
		return gate.Stop{}, "", err
	}
	w.UseLedgerOf(g.place)
	look, err := w.Inspect(ctx, s, &g.summary.Gate.Policy.Config)
	if err != nil {
		return gate.Stop{}, "", err
	}
	defer look.Close()
	return look.Stop(s, blocks), site.Root, nil
}

// waitsForAgents reports whether the turn ends only to wait for subagents, whose
// result begins another. A background shell, such as a server, may never end.
func (in input) waitsForAgents() bool {
	return slices.ContainsFunc(in.Tasks, func(t task) bool {
		isAgent := strings.Contains(t.Type, "agent") || strings.Contains(t.Type, "workflow")
		return isAgent && (t.Status == "running" || t.Status == "pending")
	})
}

func unchecked(err error) reply {
	return notDone("The gate could not be checked: " + panel.Explain(err))
}

func notDone(why string) reply { return reply{SystemMessage: gate.NotDone + ". " + why} }
