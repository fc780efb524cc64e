package hook

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"slices"

	"gainsay/internal/caller"
	"gainsay/internal/code/git"
	"gainsay/internal/config"
	"gainsay/internal/gate"
	"gainsay/internal/ledger"
	"gainsay/internal/ledger/memory"
	"gainsay/internal/model/panel"
	"gainsay/internal/text"
	"gainsay/internal/worktree"
)

const startEvent = "SessionStart"

// gateRules is all that an agent with no memory of the session needs, besides the status.
const gateRules = "Your work is not done until gainsay passes it. When it is ready, run `gainsay review`, " +
	"deal with each blocker as `gainsay fix` says, review again, and end with `gainsay finalize`."

// sessionStart tells a session that starts, resumes or was compacted where it stands with the gate.
func sessionStart(ctx context.Context, in input, program Program) reply {
	markShell()
	g, err := findGate(ctx, in)
	if g != nil && in.Source == "startup" && !familyOf(g).holds(in.SessionID) {
		if _, apart := g.sibling(in.Cwd); apart { // this agent has a worktree of its own
			g.noteVisit(ctx, in, false)
			g = nil
		}
	}
	switch {
	case err != nil:
		return reply{SystemMessage: "gainsay: the gate could not be checked: " + panel.Explain(err)}
	case g == nil && autoStarts(in):
		return autoStart(ctx, in, in.Cwd, program)
	case g == nil:
		return leftOpen(ctx, in)
	case in.SessionID == "":
		return reply{}
	}
	f := familyOf(g)
	var held bool
	if owner := g.summary.Owner; owner.ID == "" {
		// An agent that armed the gate without giving its id is in mid-turn. Its stop hook will claim it.
		f.see(in, false)
		held = owner.Vendor == "" && g.owns(ctx, in) || owner.Vendor == in.vendor() && in.Source != "startup"
	} else {
		f.greet(ctx, in)
		held = f.holds(in.SessionID)
	}
	f.save()
	if held {
		ledger.Remember(in.SessionID, g.place.Root)
	}

	head := "A gainsay gate holds this session. "
	switch seen, live := f.whereabouts(); {
	case held:
	case slices.Contains(f.Forks, in.SessionID):
		head = "A gainsay gate is armed here. It holds this fork if it held the original, and in that case: "
	case seen && !live && autoStarts(in):
		return autoStart(ctx, in, g.place.Root, program)
	default:
		return stranger(in)
	}
	status, _ := program.Run(ctx, g.place.Root, caller.Caller{Agent: in.owner()}, "status") // a failure explains itself
	return reply{Specific: forModel(startEvent, head+gateRules+"\n\n"+brief(status))}
}

// leftOpen tells an agent of the blockers that reviews of its branch have left open.
func leftOpen(ctx context.Context, in input) reply {
	if here := git.Enclosing(in.Cwd); len(here) == 0 || !memory.At(here[0].CommonDir()).Exists() {
		return reply{}
	}
	w, err := worktree.Open(ctx, in.Cwd, caller.Caller{})
	if err != nil {
		return reply{}
	}
	s, err := w.Ledger.Load(ctx)
	if err != nil {
		return reply{}
	}
	if !s.Gated() { // a new agent has not seen the open blockers of that session either
		s = &gate.Session{Findings: s.Findings}
	}
	left, _ := w.LeftOpen(ctx, s) // `status` says why it fails
	if len(left.Findings) == 0 {
		return reply{}
	}
	message := "gainsay: reviews of this branch have left " + text.Count(len(left.Findings), "blocker") + " open."
	var list string
	for _, f := range left.Findings[:min(len(left.Findings), 5)] {
		list += fmt.Sprintf("\n- %s (%s) %q", text.Clip(f.Place(), 200), f.Severity, text.Clip(text.Line(f.Title), 120))
	}
	next := "\nTo work on them: " + left.Next
	return reply{SystemMessage: message + next, Specific: forModel(startEvent, message+list+next)}
}

func stranger(in input) reply {
	how := "run `gainsay resume`; to end it, a person runs `gainsay abandon` in a terminal"
	if in.vendor() == caller.Anthropic {
		how = "type /gainsay:resume; to end it, type /gainsay:abandon"
	}
	message := "gainsay: a gate is armed here for another agent session, and does not hold this one. " +
		"To take it over, " + how + "."
	return reply{SystemMessage: message, Specific: forModel(startEvent, message+" Do neither unless the user asks.")}
}

// autoStarts reports whether this start of a session should arm the gate. A
// compaction must not bring back a gate that was passed or abandoned.
func autoStarts(in input) bool {
	places := git.Enclosing(in.Cwd)
	if in.Source == "compact" || len(places) == 0 || in.nested() {
		return false
	}
	loaded, err := config.Load(places[0].Root, config.Dir(places[0].Root))
	return err != nil && mentionsAutoStart(places[0].Root) || err == nil && loaded.AutoStart
}

// mentionsAutoStart tells whether a config that cannot be loaded may have meant to arm the gate.
func mentionsAutoStart(root string) bool {
	repo, _ := config.Dir(root)(".gainsay.json")
	user, _ := os.ReadFile(config.UserFile())
	return bytes.Contains(append(repo, user...), []byte("autoStart"))
}

func autoStart(ctx context.Context, in input, dir string, program Program) reply {
	out, ok := program.Run(ctx, dir, caller.Caller{Agent: in.owner()}, "start")
	if !ok {
		return reply{SystemMessage: "gainsay: autoStart could not arm the gate, so it is OFF.\n" + brief(out)}
	}
	visitGate(ctx, in, false)
	left := leftOpen(ctx, in).Specific.Context
	// The policy and any warnings are the person's to see: they did not ask for this start.
	return reply{
		SystemMessage: "gainsay: autoStart has armed the gate.\n" + brief(out),
		Specific:      forModel(startEvent, text.Join("\n\n", "A gainsay gate holds this session. "+gateRules, brief(out), left)),
	}
}

// sessionEnd notes which session a host's process is leaving, for the one that may follow it.
func sessionEnd(ctx context.Context, in input) {
	visitGate(ctx, in, true)
	for _, place := range hauntsOf(ctx, in).standingBy(in) {
		_ = ledger.At(place.GitDir).SetStandby(nil) // it wakes for no other agent
	}
}

// markShell marks the commands of Claude Code's model, so that a Claude Code started by one is known for what it is.
func markShell() {
	file, err := os.OpenFile(os.Getenv("CLAUDE_ENV_FILE"), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err == nil { // the other hosts name no file
		defer file.Close()
		fmt.Fprintf(file, "export %s=1\n", caller.ShellEnv)
	}
}
