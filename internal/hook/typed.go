package hook

import (
	"context"
	"os"
	"slices"
	"strings"

	"gainsay/internal/caller"
	"gainsay/internal/text"
)

const typedEvent = "UserPromptExpansion"

// typed answers a slash command that Claude Code is about to expand. The event
// does not fire for the model's own use of a skill, and it brings the arguments
// as they were typed, so no shell ever reads them.
func typed(ctx context.Context, in input, program Program) reply {
	name, ours := strings.CutPrefix(in.Command, "gainsay:")
	if !ours {
		return reply{}
	}
	switch name {
	case "review", "ask", "pr":
		// These outlast a hook, so the model runs them.
		flags, focus := splitFlags(in.Args, program.Flags(name))
		if name != "pr" && focus != "" {
			flags = append(flags, "--", focus)
		}
		line := "gainsay " + name
		for _, word := range flags {
			line += " " + text.ShellWord(word)
		}
		return reply{Specific: forModel(typedEvent, "gainsay has quoted the user's arguments. The command is:\n"+line)}
	case "start", "resume", "waive", "abandon", "trust":
		return carryOut(ctx, in, name, program)
	}
	return reply{}
}

func carryOut(ctx context.Context, in input, name string, program Program) reply {
	g := gateMeant(ctx, in)
	dir, owner := in.Cwd, true
	if g != nil {
		dir, owner = g.place.Root, g.summary.Owner.ID == "" || g.member(in, false)
		if other, ok := g.sibling(in.Cwd); ok && slices.Contains(g.summary.Covered, other.Name()) {
			dir = other.Root
		}
	}
	// A session that is not the owner's may be one that the owner's model started in a way that left no mark.
	typist := caller.Caller{Agent: in.owner(), Person: name != "start" && (owner || caller.Attended(os.Getenv))}
	typist.Typed = !caller.Nested(os.Getenv)
	switch inTerminal := "run `gainsay " + name + "` in a terminal of your own."; {
	case caller.Nested(os.Getenv) && (name != "start" || g != nil):
		return refuse("An agent started this Claude Code, so its slash commands are not a person's. " +
			"Type it in your own session, or " + inTerminal)
	case !owner && name == "waive":
		return refuse("The gate holds another session. Type /gainsay:resume to take it over, or " + inTerminal)
	case !typist.Person && (name == "abandon" || name == "trust"):
		return refuse("The gate holds another session, and this one is not interactive. " +
			"Type it in an interactive session, or " + inTerminal)
	case name == "start" || name == "trust":
		dir = in.Cwd // a task file is relative to it
	}
	out, ok := program.Run(ctx, dir, typist, typedArgs(name, in.Args, program.Flags(name))...)
	out = brief(out)
	if !ok {
		return reply{Decision: "block", Reason: out}
	}
	visitGate(ctx, in, false)
	done := "gainsay has carried out the user's /gainsay:" + name + ". The result:\n\n" + out
	return reply{SystemMessage: out, Specific: forModel(typedEvent, done)}
}

func refuse(why string) reply {
	return reply{Decision: "block", Reason: "gainsay: nothing was done. " + why}
}

// typedArgs makes a command line of what was typed. Free text is the note of a
// command that takes one. After any other, it is meant for the model.
func typedArgs(name, line string, known map[string]bool) []string {
	var ids []string
	flags, note := splitFlags(line, known)
	if name == "waive" {
		var more []string
		ids, note = splitIDs(note)
		more, note = splitFlags(note, known)
		flags = append(flags, more...)
	}
	args := append([]string{name}, flags...)
	if _, takesNote := known["note"]; takesNote && note != "" {
		// In `--note it is fine`, only the first word was taken for the value.
		switch i := slices.Index(args, "--note"); {
		case i < 0:
			args = append(args, "--note", note)
		case i == len(args)-1:
			args = append(args, note)
		default:
			args[i+1] += " " + note
		}
	}
	return append(args, ids...)
}
