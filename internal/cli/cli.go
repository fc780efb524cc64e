// Package cli is the command line. Each command parses its flags, delegates,
// and prints; exit codes are chosen in one place.
package cli

import (
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/alecthomas/kong"
	xterm "golang.org/x/term"

	"gainsay/internal/caller"
	"gainsay/internal/cli/term"
	"gainsay/internal/fault"
)

// root is the whole command line.
type root struct {
	Review reviewCmd `cmd:"" group:"Review:" help:"Have a second model review the change."`
	Wait   waitCmd   `cmd:"" group:"Review:" help:"Wait for a review in the background, and give its result."`
	Log    logCmd    `cmd:"" group:"Review:" help:"List the repository's reviews, and what they cost."`
	Fix    fixCmd    `cmd:"" group:"Review:" help:"Go through the open findings."`
	Ask    askCmd    `cmd:"" group:"Review:" help:"Put a question about a finding or the change to the reviewer."`
	Assess assessCmd `cmd:"" group:"Review:" help:"Ask whether a step or a task is really done."`

	Start     startCmd     `cmd:"" group:"The gate:" help:"Arm the gate: pin the base and freeze the policy."`
	Status    statusCmd    `cmd:"" group:"The gate:" help:"Show the session, or one finding's story."`
	Resolve   resolveCmd   `cmd:"" group:"The gate:" help:"Say how findings were dealt with. For a blocker, this is a claim."`
	Waive     waiveCmd     `cmd:"" group:"The gate:" help:"Accept findings or assessments as exceptions (a person only)."`
	Resume    resumeCmd    `cmd:"" group:"The gate:" help:"Take a session up again. From a person, grant more rounds."`
	Finalize  finalizeCmd  `cmd:"" group:"The gate:" help:"Pass the gate and end the session, or say why not."`
	Decisions decisionsCmd `cmd:"" group:"The gate:" help:"List what people have dismissed, or take a decision back."`
	Abandon   abandonCmd   `cmd:"" group:"The gate:" help:"End the session without a pass (a person only)."`

	shipCommands

	Doctor doctorCmd `cmd:"" group:"Set up:" help:"Check git, the config, the reviewers and the hosts."`
	Trust  trustCmd  `cmd:"" group:"Set up:" help:"Let this repository's config run commands and choose servers (a person only)."`
	hostCommands
	Detached detachedCmd `cmd:"" hidden:""`

	JSON    bool             `help:"Print one JSON document, on failure too."`
	Version kong.VersionFlag `help:"Print the version."`
}

const description = `A second model reviews the work, and a gate holds the agent until every blocker is closed.

Exit codes: 0 pass or done, 1 blocked or refused, 2 bad usage or config, 3 could not complete.`

// Env is the world that one command runs in.
type Env struct {
	Dir            string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	Caller         caller.Caller
	// Style is that of Stdout, and ErrStyle that of Stderr.
	Style, ErrStyle term.Style
}

// Main runs the process's command line and returns its exit code.
func Main(args []string) int {
	if answerHook(args) {
		return exitDone
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal kills at once
	return Run(ctx, args, Env{
		Stdin:    os.Stdin,
		Stdout:   os.Stdout,
		Stderr:   os.Stderr,
		Style:    styleOf(os.Stdout),
		ErrStyle: styleOf(os.Stderr),
		Caller:   caller.Detect(os.Getenv, xterm.IsTerminal(int(os.Stdin.Fd()))),
	})
}

func styleOf(f *os.File) term.Style {
	width, _, err := xterm.GetSize(int(f.Fd()))
	if err != nil {
		return term.Style{}
	}
	if width < 20 { // a terminal that does not know its size
		width = 80
	}
	return term.Style{Width: width, Color: os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"}
}

// Run runs one command line in env and returns its exit code.
func Run(ctx context.Context, args []string, env Env) int {
	a := &app{Env: env, ctx: ctx, progress: &progress{w: env.Stderr, style: env.ErrStyle}}
	var line root
	exited := false
	parser := kong.Must(&line,
		kong.Name("gainsay"),
		kong.Description(description),
		kong.Vars{"version": "gainsay " + version()},
		kong.Writers(env.Stdout, env.Stderr),
		kong.Exit(func(int) { exited = true }),
		kong.WithHyphenPrefixedParameters(true),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}),
	)
	args = spellOut(args, parser.Model.Node)
	parsed, err := parser.Parse(args)
	switch {
	case exited:
		return exitDone
	case err != nil:
		a.json = slices.Contains(args, "--json")
		help := "gainsay --help"
		if parse, ok := errors.AsType[*kong.ParseError](err); ok && parse.Context != nil && parse.Context.Selected() != nil {
			help = parse.Context.Selected().FullPath() + " --help"
		}
		return a.finish(fault.WithNext(fault.Usage(err.Error()), help))
	}
	a.json = line.JSON
	return a.finish(parsed.Run(a))
}

// spellOut turns no arguments, `version` and `help [COMMAND]` into what the parser knows.
func spellOut(args []string, model *kong.Node) []string {
	switch {
	case len(args) == 0:
		return []string{"--help"}
	case args[0] == "version":
		return []string{"--version"}
	case args[0] != "help":
		return args
	}
	topic := args[1:]
	if len(topic) > 0 && subcommand(model, topic[0]) == nil {
		return []string{"docs"} // a question, which the manual may answer
	}
	return append(slices.Clone(topic), "--help")
}

// Model describes every command, with its flags and arguments.
func Model() *kong.Node { return kong.Must(&root{}, kong.Name("gainsay")).Model.Node }

// subcommand returns the command of that name below node, or nil.
func subcommand(node *kong.Node, name string) *kong.Node {
	for _, child := range node.Children {
		if child.Name == name {
			return child
		}
	}
	return nil
}
