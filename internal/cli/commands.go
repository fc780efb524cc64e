package cli

import (
	"slices"

	"github.com/alecthomas/kong"

	"gainsay/internal/worktree"
)

// command is one entry of the help page. run holds its flags, and is an inWorktree or an anywhere.
type command struct {
	name, group string
	run         any
	help        string
}

// inWorktree is a command that needs the caller's worktree.
type inWorktree interface {
	Run(*app, *worktree.Worktree) error
}

// anywhere is a command that needs none, or opens it itself.
type anywhere interface{ Run(*app) error }

func commands() []command {
	const (
		reviewing = "Review:"
		gating    = "The gate:"
		shipping  = "Ship:"
		settingUp = "Set up:"
	)
	return []command{
		{"review", reviewing, &reviewCmd{}, "Have a second model review the change."},
		{"wait", reviewing, &waitCmd{}, "Wait for a review in the background, and give its result."},
		{"log", reviewing, &logCmd{}, "List the repository's reviews, and what they cost."},
		{"fix", reviewing, &fixCmd{}, "Go through the open findings."},
		{"ask", reviewing, &askCmd{}, "Put a question about a finding or the change to the reviewer."},
		{"assess", reviewing, &assessCmd{}, "Ask whether a step or a task is really done."},

		{"start", gating, &startCmd{}, "Arm the gate: pin the base and freeze the policy."},
		{"status", gating, &statusCmd{}, "Show the session, or one finding's story."},
		{"resolve", gating, &resolveCmd{}, "Say how findings were dealt with. For a blocker, this is a claim."},
		{"waive", gating, &waiveCmd{}, "Accept findings or assessments as exceptions (a person only)."},
		{"resume", gating, &resumeCmd{}, "Take a session up again. From a person, grant more rounds."},
		{"finalize", gating, &finalizeCmd{}, "Pass the gate and end the session, or say why not."},
		{"decisions", gating, &decisionsCmd{}, "List what people have dismissed, or take a decision back."},
		{"abandon", gating, &abandonCmd{}, "End the session without a pass (a person only)."},

		{"commit", shipping, &commitCmd{}, "Commit the change that was reviewed."},
		{"pr", shipping, &prCmd{}, "Review the branch, commit, push, and open or update its pull request."},
		{"report", shipping, &reportCmd{}, "Write a session as Markdown, JSON, SARIF, HTML or annotations."},
		{"ci", shipping, &ciCmd{}, "Review the pull request of a GitHub Actions job."},

		{"completion", settingUp, &completionCmd{}, "Print a shell's completion script."},
		{"doctor", settingUp, &doctorCmd{}, "Check git, the config, the reviewers and the hosts."},
		{"trust", settingUp, &trustCmd{}, "Let this repository's config run commands and choose servers (a person only)."},
		{"setup", settingUp, &setupCmd{}, "Install the plugin into Claude Code, Codex and Gemini CLI."},
		{"docs", settingUp, &docsCmd{}, "Print a page of the manual."},
		{"mcp", settingUp, &mcpCmd{}, "Serve the builder's commands as MCP tools, on stdin and stdout."},
		{"hook", settingUp, &hookCmd{}, "Answer a host's hook. Only a host calls this."},

		{name: "detached", run: &detachedCmd{}},
	}
}

// named returns the command of that name, or none.
func named(name string) []command {
	return slices.DeleteFunc(commands(), func(c command) bool { return c.name != name })
}

// commonFlags are those of every command.
type commonFlags struct {
	JSON    bool             `help:"Print one JSON document, on failure too."`
	Version kong.VersionFlag `help:"Print the version."`
}

const description = `A second model reviews the work, and a gate holds the agent until every blocker is closed.

Exit codes: 0 pass or done, 1 blocked or refused, 2 bad usage or config, 3 could not complete.`

// newParser returns a parser that knows these commands. Each that it need not know saves time at start-up.
func newParser(known []command, common *commonFlags) *kong.Kong {
	options := []kong.Option{
		kong.Name("gainsay"),
		kong.Description(description),
		kong.Vars{"version": "gainsay " + version()},
		kong.WithHyphenPrefixedParameters(true),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}),
	}
	for _, c := range known {
		var tags string
		if c.help == "" {
			tags = "hidden"
		}
		options = append(options, kong.DynamicCommand(c.name, c.help, c.group, c.run, tags))
	}
	return kong.Must(common, options...)
}

// Model describes every command, with its flags and arguments.
func Model() *kong.Node { return newParser(commands(), &commonFlags{}).Model.Node }
