package mcp

import (
	"context"
	"fmt"

	"github.com/google/jsonschema-go/jsonschema"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// commandLine is built so that no value can be read as a flag: each is joined to
// its flag by =, or follows --.
type commandLine struct {
	head, rest []string
	stdin      string
}

func command(words ...string) commandLine { return commandLine{head: words} }

func (c commandLine) flag(name string, values ...string) commandLine {
	for _, value := range values {
		if value != "" {
			c.head = append(c.head, "--"+name+"="+value)
		}
	}
	return c
}

func (c commandLine) when(on bool, name string) commandLine {
	if on {
		c.head = append(c.head, "--"+name)
	}
	return c
}

func (c commandLine) args(values ...string) commandLine {
	for _, value := range values {
		if value != "" {
			c.rest = append(c.rest, value)
		}
	}
	return c
}

// task passes a task as text. A path would let an agent send a reviewer a file from outside its sandbox.
func (c commandLine) task(markdown string, criteria []string) commandLine {
	if c.stdin = markdown; markdown != "" {
		c = c.flag("task", "-")
	}
	return c.flag("criterion", criteria...)
}

func (c commandLine) words() []string {
	if len(c.rest) == 0 {
		return c.head
	}
	return append(append(c.head, "--"), c.rest...)
}

// arguments are those of one tool.
type arguments interface{ line() commandLine }

func add[In arguments](s *Server, server *sdk.Server, name string, hints sdk.ToolAnnotations, description string) {
	schema, err := jsonschema.For[In](nil)
	if err != nil {
		panic(fmt.Sprintf("the schema of %s: %v", name, err))
	}
	for _, property := range schema.Properties {
		if property.Items != nil { // a list comes out nullable, which not every model's API takes
			property.Type, property.Types = "array", nil
		}
	}
	sdk.AddTool(server, &sdk.Tool{Name: name, Description: description, Annotations: &hints, InputSchema: schema},
		func(ctx context.Context, req *sdk.CallToolRequest, in In) (*sdk.CallToolResult, any, error) {
			result, err := s.call(ctx, req, in.line())
			return result, nil, err
		})
}

func (s *Server) addTools(server *sdk.Server) {
	reads, records, ships := sdk.ToolAnnotations{ReadOnlyHint: true}, sdk.ToolAnnotations{DestructiveHint: new(false)}, sdk.ToolAnnotations{}
	add[start](s, server, "start", records, "Arm the gate before the work.")
	add[review](s, server, "review", records, "Have a second model review the change and rule on your claims. Takes minutes; after a timeout, call it again for the result.")
	add[fix](s, server, "fix", reads, "List the open findings to work through.")
	add[resolve](s, server, "resolve", records, "Say how you dealt with findings. The next review rules on a blocker.")
	add[status](s, server, "status", reads, "Show the session, or one finding or assessment.")
	add[resume](s, server, "resume", records, "Take a session up again, or mend a damaged ledger.")
	add[finalize](s, server, "finalize", records, "Pass the gate and end the session, or learn why not.")
	add[assessStep](s, server, "assess_step", records, "Have a second model judge one step against its done conditions. Give your own verdict.")
	add[assessTask](s, server, "assess_task", records, "Have a second model judge the completed task against its acceptance criteria. Give your own verdict.")
	add[assessDecide](s, server, "assess_decide", records, "Make the final call, pass or fix, after your uncertain verdict.")
	add[commit](s, server, "commit", ships, "Commit the reviewed change, if the user asks.")
	add[pr](s, server, "pr", ships, "Review the branch, commit, push and open a pull request, if the user asks.")
	add[docs](s, server, "docs", reads, "Read a page of gainsay's manual, or list the pages.")
}

type start struct {
	Base     string   `json:"base,omitempty" jsonschema:"cover all since the branch left this ref"`
	Task     string   `json:"task,omitempty" jsonschema:"Markdown text that lists acceptance criteria"`
	Criteria []string `json:"criteria,omitempty"`
}

func (in start) line() commandLine {
	return command("start").flag("base", in.Base).task(in.Task, in.Criteria)
}

type review struct {
	Focus       string   `json:"focus,omitempty"`
	Staged      bool     `json:"staged,omitempty"`
	Base        string   `json:"base,omitempty"`
	Commit      string   `json:"commit,omitempty"`
	All         bool     `json:"all,omitempty" jsonschema:"audit the whole repository"`
	With        []string `json:"with,omitempty" jsonschema:"reviewers, if the user names them"`
	Context     string   `json:"context,omitempty" jsonschema:"diff, files or repo"`
	Adversarial bool     `json:"adversarial,omitempty"`
	Deep        bool     `json:"deep,omitempty"`
	Full        bool     `json:"full,omitempty" jsonschema:"send the whole change again"`
}

func (in review) line() commandLine {
	return command("review").when(in.Staged, "staged").flag("base", in.Base).flag("commit", in.Commit).when(in.All, "all").
		flag("with", in.With...).flag("context", in.Context).when(in.Adversarial, "adversarial").when(in.Deep, "deep").when(in.Full, "full").args(in.Focus)
}

type fix struct {
	IDs []string `json:"ids,omitempty"`
}

func (in fix) line() commandLine { return command("fix").args(in.IDs...) }

type resolve struct {
	IDs  []string `json:"ids"`
	As   string   `json:"as" jsonschema:"fixed, false_positive, duplicate, wont_fix, accepted_risk or deferred"`
	Note string   `json:"note" jsonschema:"what changed, or the evidence"`
	Of   string   `json:"of,omitempty" jsonschema:"the finding that these duplicate"`
}

func (in resolve) line() commandLine {
	return command("resolve").flag("as", in.As).flag("note", in.Note).flag("of", in.Of).args(in.IDs...)
}

type status struct {
	ID string `json:"id,omitempty"`
}

func (in status) line() commandLine { return command("status").args(in.ID) }

type resume struct{}

func (resume) line() commandLine { return command("resume") }

type finalize struct{}

func (finalize) line() commandLine { return command("finalize") }

// Opinion is the builder's own assessment.
type Opinion struct {
	Verdict  string   `json:"verdict" jsonschema:"pass, fix or uncertain"`
	Reason   string   `json:"reason"`
	FixItems []string `json:"fixItems,omitempty" jsonschema:"needed with fix"`
}

func (in Opinion) assess(mode string) commandLine {
	return command("assess", mode).flag("verdict", in.Verdict).flag("reason", in.Reason).flag("fix-item", in.FixItems...)
}

type assessStep struct {
	Target     string   `json:"target,omitempty"`
	Conditions []string `json:"conditions,omitempty"`
	Again      string   `json:"again,omitempty" jsonschema:"an earlier assessment to repeat, such as A1"`
	With       []string `json:"with,omitempty"`
	Opinion
}

func (in assessStep) line() commandLine {
	return in.assess("step").flag("target", in.Target).flag("condition", in.Conditions...).flag("again", in.Again).flag("with", in.With...)
}

type assessTask struct {
	Target   string   `json:"target,omitempty"`
	Task     string   `json:"task,omitempty" jsonschema:"Markdown text that lists the criteria"`
	Criteria []string `json:"criteria,omitempty" jsonschema:"by default, those given to start"`
	Base     string   `json:"base,omitempty"`
	With     []string `json:"with,omitempty"`
	Opinion
}

func (in assessTask) line() commandLine {
	return in.assess("task").flag("target", in.Target).task(in.Task, in.Criteria).flag("base", in.Base).flag("with", in.With...)
}

type assessDecide struct{ Opinion }

func (in assessDecide) line() commandLine { return in.assess("decide") }

type commit struct {
	Message string `json:"message"`
}

func (in commit) line() commandLine { return command("commit").flag("message", in.Message) }

type pr struct {
	Base    string   `json:"base,omitempty"`
	Title   string   `json:"title,omitempty"`
	Message string   `json:"message,omitempty" jsonschema:"for a commit of what is uncommitted"`
	Branch  string   `json:"branch,omitempty" jsonschema:"a new branch to make"`
	With    []string `json:"with,omitempty"`
	Draft   bool     `json:"draft,omitempty"`
	DryRun  bool     `json:"dryRun,omitempty"`
}

func (in pr) line() commandLine {
	return command("pr").flag("base", in.Base).flag("title", in.Title).flag("message", in.Message).flag("branch", in.Branch).
		flag("with", in.With...).when(in.Draft, "draft").when(in.DryRun, "dry-run")
}

type docs struct {
	Page string `json:"page,omitempty"`
}

func (in docs) line() commandLine { return command("docs").args(in.Page) }
