package hook

import (
	"cmp"
	"context"
	"os"
	"slices"

	"gainsay/internal/code/git"
	"gainsay/internal/gate"
	"gainsay/internal/ledger"
)

// armed is the gate of a worktree.
type armed struct {
	place   git.Place
	ledger  ledger.Ledger
	summary gate.Summary
	damage  string
}

// gateAt returns the gate that is armed in a worktree, or nil.
func gateAt(ctx context.Context, place git.Place) (*armed, error) {
	l := ledger.At(place.GitDir)
	if !l.Exists() {
		return nil, nil
	}
	summary, damage, err := l.Peek(ctx)
	if err != nil || !summary.Gated {
		return nil, err
	}
	return &armed{place, l, summary, damage}, nil
}

// around returns the worktrees that the agent is in, innermost first, and then
// those that its host was started in. An agent in a submodule is still inside the outer one.
func around(in input) []git.Place {
	places := git.Enclosing(in.Cwd)
	if project := os.Getenv("CLAUDE_PROJECT_DIR"); project != "" && project != in.Cwd {
		places = append(places, git.Enclosing(project)...)
	}
	return places
}

// siblings returns the other worktrees of the repository that the agent is in.
func siblings(in input) []git.Place {
	if here := git.Enclosing(in.Cwd); len(here) > 0 {
		return here[0].Others()
	}
	return nil
}

// recalled returns the worktrees that were remembered for the agent, or for the session that it takes over from.
func recalled(ctx context.Context, in input) (places []git.Place) {
	keep := func(root string) bool {
		found := git.Enclosing(root)
		if len(found) == 0 {
			return false
		}
		places = append(places, found[0])
		g, err := gateAt(ctx, found[0])
		return g != nil || err != nil || ledger.At(found[0].GitDir).Standby() != nil
	}
	ledger.Recall(in.SessionID, keep)
	if in.takesOver() {
		ledger.Recall(processKey(in), keep)
	}
	return places
}

// haunts are the worktrees in which an agent may have a gate.
type haunts struct {
	// all has each once: those that are near, those that are recalled, and the siblings.
	all, near, recalled []git.Place
}

// hauntsOf finds them. It starts no process.
func hauntsOf(ctx context.Context, in input) haunts {
	h := haunts{near: around(in), recalled: recalled(ctx, in)}
	for _, place := range slices.Concat(h.near, h.recalled, siblings(in)) {
		if !slices.ContainsFunc(h.all, func(seen git.Place) bool { return seen.GitDir == place.GitDir }) {
			h.all = append(h.all, place)
		}
	}
	return h
}

// gates returns those that hold the agent wherever they are, and then the nearest one around
// it, whoever that holds. The error is of one that may hold it and cannot be read.
func (h haunts) gates(ctx context.Context, in input) (gates []*armed, err error) {
	var nearest []*armed
	for _, place := range h.all {
		g, failed := gateAt(ctx, place)
		isNear := slices.Contains(h.near, place)
		switch {
		case failed != nil && (isNear || slices.Contains(h.recalled, place)):
			err = cmp.Or(err, failed)
		case g == nil:
		case in.SessionID != "" && familyOf(g).admits(ctx, in):
			gates = append(gates, g)
		case isNear && nearest == nil && err == nil:
			nearest = []*armed{g}
		default:
			g.noteVisit(ctx, in, false)
		}
	}
	return append(gates, nearest...), err
}

// gateMeant returns the gate that a typed command is for: the one of the agent's own worktree, or else that of findGate.
func gateMeant(ctx context.Context, in input) *armed {
	if here := git.Enclosing(in.Cwd); len(here) > 0 {
		if g, _ := gateAt(ctx, here[0]); g != nil {
			return g
		}
	}
	g, _ := findGate(ctx, in) // the command reports a failure
	return g
}

// findGate returns the first of the agent's gates, or nil.
func findGate(ctx context.Context, in input) (*armed, error) {
	gates, err := hauntsOf(ctx, in).gates(ctx, in)
	if len(gates) == 0 {
		return nil, err
	}
	return gates[0], nil
}

// sibling returns the other worktree of the gate's repository that dir is in, if there is one.
func (g *armed) sibling(dir string) (git.Place, bool) {
	for _, place := range git.Enclosing(dir) {
		if place == g.place {
			break
		}
		if slices.Contains(g.place.Others(), place) {
			return place, true
		}
	}
	return git.Place{}, false
}

// noteVisit records whose work another worktree of the repository holds, when an agent's hook fires there.
func (g *armed) noteVisit(ctx context.Context, in input, byOwner bool) {
	place, ok := g.sibling(in.Cwd)
	if !ok || slices.Contains(g.summary.Covered, place.Name()) {
		return
	}
	if !byOwner {
		g.cede(ctx, in, place.Name(), cmp.Or(place.Branch(), place.Name())) // the branch may outlast the worktree
	} else if own, _ := gateAt(ctx, place); own == nil {
		g.record(ctx, func(s *gate.Session) { s.Cover(place.Name()) })
	}
}

// cede records that the agent that sent in, which is not the owner, works in some worktrees or on some branches.
func (g *armed) cede(ctx context.Context, in input, names ...string) {
	// An agent that another agent started may be the owner's own helper.
	if in.SessionID == "" || g.summary.Owner.ID == "" || in.nested() {
		return
	}
	for _, name := range names {
		if !slices.Contains(g.summary.Ceded, name) {
			g.record(ctx, func(s *gate.Session) { s.Cede(name) })
		}
	}
}

// record changes the session, if that still has its gate.
// A failure is left to the stop hook, since a damaged ledger shuts the gate.
func (g *armed) record(ctx context.Context, change func(*gate.Session)) {
	_, _ = g.ledger.Update(ctx, func(s *gate.Session) error {
		if s.Gated() {
			change(s)
		}
		return nil
	})
}
