package mcp

import sdk "github.com/modelcontextprotocol/go-sdk/mcp"

// tool offers one command.
type tool struct {
	// command is the words after "gainsay". The tool's name joins them with an underscore.
	command string
	effect  effect
	// allowed lists the command's flags and positional arguments that the tool takes. A flag's name turns into
	// camel case, or into what follows an equals sign. Agents call tools unasked and from inside a sandbox, so
	// nothing here may run a command, or name a file to read or write. A FILE flag takes the file's text.
	allowed     string
	description string
}

// effect is what a tool does to the user's world.
type effect int

const (
	reads effect = iota
	records
	ships
)

func (e effect) hints() *sdk.ToolAnnotations {
	switch e {
	case reads:
		return &sdk.ToolAnnotations{ReadOnlyHint: true}
	case records:
		return &sdk.ToolAnnotations{DestructiveHint: new(false)}
	}
	return &sdk.ToolAnnotations{}
}

const (
	opinion  = " verdict reason fix-item=fixItems"
	scope    = "staged base commit range pr patch plan all path=paths"
	assessor = " base with deep"
	task     = " task criterion=criteria"
)

var tools = []tool{
	{"start", records, "base" + task,
		"Arm the gate before the work."},
	{"review", records, scope + " focus with context adversarial deep full detach",
		"Have a second model review the change and rule on your claims. Name reviewers only if the user does. " +
			"Takes minutes; after a timeout, call it again for the result."},
	{"wait", reads, "",
		"Wait for a detached review, and get its result. After a timeout, call it again."},
	{"log", reads, "branch path since until limit",
		"List the repository's past reviews."},
	{"ask", reads, "question with",
		"Ask the reviewer about a finding or the change. It takes no round."},
	{"fix", reads, "id=ids",
		"List the open findings to work through."},
	{"resolve", records, "id=ids as note of",
		"Say how you dealt with findings. The next review rules on a blocker."},
	{"status", reads, "id",
		"Show the session, or one finding or assessment."},
	{"resume", records, "",
		"Take a session up again, or mend a damaged ledger."},
	{"finalize", records, "",
		"Pass the gate and end the session, or learn why not."},
	{"assess step", records, "target condition=conditions again" + opinion + assessor,
		"Have a second model judge one step against its done conditions. Give your own verdict."},
	{"assess task", records, "target" + task + opinion + assessor,
		"Have a second model judge the completed task against its acceptance criteria, by default those given to start. " +
			"Give your own verdict."},
	{"assess decide", records, opinion,
		"Make the final call, pass or fix, after your uncertain verdict."},
	{"commit", ships, "message",
		"Commit the reviewed change, if the user asks."},
	{"pr", ships, "base title message branch with draft dry-run",
		"Review the branch, commit, push and open a pull request, if the user asks."},
	{"docs", reads, "page",
		"Read a page of gainsay's manual, or list the pages."},
}
