package backend

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"gainsay/internal/config"
	"gainsay/internal/proc"
)

const (
	openCodeLogin  = "run `opencode auth login`"
	openCodeInline = "OPENCODE_CONFIG_CONTENT"
	// openCodeConfig outranks the user's own. It takes the MCP servers to turn off, and the reference to a file of
	// instructions. Written in place, the instructions could name other files for opencode to insert.
	openCodeConfig = `{"share":"disabled","snapshot":false,"autoupdate":false,"compaction":{"auto":false},"mcp":%s,` +
		`"agent":{"gainsay":{"mode":"primary","prompt":%s,"permission":{"*":"deny"}}}}`
)

// openCode drives `opencode run`, with a database of its own for each conversation.
type openCode struct {
	cli
	set   config.Backend
	model string
	// variants holds the model's levels of effort, by name.
	variants map[string]struct{}
	// servers turns off each of the user's MCP servers. There is no switch for all of them.
	servers map[string]json.RawMessage
	folder  []scratchFile
}

// command runs opencode without plugins, and without the settings of any folder around the work folder.
func (o *openCode) command(dir scratch, args ...string) proc.Cmd {
	cmd := o.program.with(append(args, "--pure")...)
	cmd.Env = []string{"OPENCODE_CONFIG_DIR=" + dir.path(workFolder),
		"OPENCODE_DISABLE_PROJECT_CONFIG=1", "OPENCODE_DISABLE_CLAUDE_CODE=1", "OPENCODE_AUTO_SHARE=0"}
	return cmd
}

// inquire runs a command that calls no model, and returns its output.
func (o *openCode) inquire(ctx context.Context, args ...string) ([]byte, error) {
	dir, err := newScratch(o.folder...)
	if err != nil {
		return nil, err
	}
	defer dir.remove()
	res, err := dir.run(ctx, o.command(dir, args...))
	if err != nil {
		return nil, &Error{Cause: Misconfigured, Detail: lastWords(err), Cure: "check that opencode works on its own"}
	}
	return res.Stdout, nil
}

func (o *openCode) prepare(ctx context.Context) (Info, error) {
	o.cli = cli{name: OpenCode, pkg: "opencode-ai", oldest: "1.17.0"}
	err := o.find()
	if err == nil && o.version == "" {
		err = o.checkVersion(ctx) // an old one would pass over the variables that isolate it
	}
	if err != nil {
		return Info{}, err
	}
	if o.folder, err = openCodeFolder(); err != nil {
		return Info{}, err
	}
	settings, err := o.inquire(ctx, "debug", "config")
	var user struct {
		Model string
		MCP   map[string]struct{}
	}
	if err != nil || !decode(settings, &user) {
		return Info{}, cmp.Or(err, error(&Error{Cause: Crashed, Detail: "it did not show its settings"}))
	}
	o.servers = map[string]json.RawMessage{}
	for name := range user.MCP {
		o.servers[name] = []byte(`{"enabled":false}`)
	}
	// Left to choose, opencode sends the prompt to a free model that the user never picked.
	o.model = cmp.Or(o.set.Model, user.Model)
	if o.model == "" {
		return Info{}, &Error{Cause: Misconfigured, Detail: "no model", Cure: "set backends.opencode.model to PROVIDER/MODEL"}
	}
	listing, err := o.inquire(ctx, "models", "--verbose")
	if err != nil {
		return Info{}, err
	}
	// Each model that has a login is listed as its name on a line, and then a JSON object.
	listing = bytes.ReplaceAll(listing, []byte("\r\n"), []byte("\n"))
	_, entry, listed := bytes.Cut(append([]byte("\n"), listing...), []byte("\n"+o.model+"\n"))
	if !listed {
		return Info{}, &Error{Cause: SignedOut, Detail: "`opencode models` does not list " + o.model, Cure: openCodeLogin}
	}
	var model struct {
		Limit    struct{ Context int }
		Variants map[string]struct{}
	}
	_ = json.NewDecoder(bytes.NewReader(entry)).Decode(&model) // without a window, maxPromptBytes is the limit
	o.variants = model.Variants
	limit := promptBytes(model.Limit.Context, answerRoom(model.Limit.Context, o.set))
	return Info{Model: o.model, Effort: o.set.Effort, MaxPromptBytes: limit, Parallel: hostedParallel}, nil
}

// variant returns the effort for a request. A deep one gets the model's highest if the model has not the one that is set.
func (o *openCode) variant(req Request) string {
	for _, level := range []string{o.set.DeepEffort, "max", "xhigh", "high"} {
		if _, listed := o.variants[level]; listed && req.Deep {
			return level
		}
	}
	return o.set.Effort
}

type openCodeEvent struct {
	Type, SessionID string
	Part            struct {
		Text, Reason string
		Tokens       struct {
			Input, Output, Reasoning int
			Cache                    struct{ Read, Write int }
		}
	}
	Error struct {
		Data struct {
			Message    string
			StatusCode int
		}
	}
}

func (o *openCode) ask(ctx context.Context, req Request) (Reply, error) {
	dir, err := req.Thread.folder(append([]scratchFile{{"system.md", withSchema(req)}}, o.folder...)...)
	if err != nil {
		return Reply{}, err
	}
	// Without a title, the prompt also goes to a second model to get one.
	cmd := o.command(dir, "run", "--format=json", "--agent=gainsay", "--title=gainsay", "--model="+o.model,
		"--print-logs", "--log-level=ERROR")
	if variant := o.variant(req); variant != "" {
		cmd.Args = append(cmd.Args, "--variant="+variant)
	}
	if req.Thread.open {
		cmd.Args = append(cmd.Args, "--session="+req.Thread.id)
	}
	system := encode("{file:" + filepath.ToSlash(dir.path("system.md")) + "}")
	// The user may choose a provider in this same variable, so gainsay's settings go on top of theirs.
	settings := map[string]json.RawMessage{}
	decodeLoosely([]byte(os.Getenv(openCodeInline)), &settings)
	decode(fmt.Appendf(nil, openCodeConfig, encode(o.servers), system), &settings)
	cmd.Env = append(cmd.Env, "OPENCODE_DB="+dir.path("sessions.db"), `OPENCODE_PERMISSION={"*":"deny"}`,
		openCodeInline+"="+encode(settings))

	var reply Reply
	var last openCodeEvent
	res, err := stream(ctx, dir, cmd, req.Prompt, func(e openCodeEvent) {
		switch used := e.Part.Tokens; e.Type {
		case "step_start":
			reply.Text = ""
			req.Progress("thinking")
		case "text":
			reply.Text += e.Part.Text
		case "step_finish":
			reply.InputTokens += used.Input + used.Cache.Read + used.Cache.Write
			reply.OutputTokens += used.Output + used.Reasoning
			reply.CachedTokens += used.Cache.Read
			last = e
		case "error":
			last = e
		}
	})
	// opencode waits out a usage limit however long it is, and says so only in its log.
	_, logged, _ := strings.Cut(string(res.Stderr), "error.error=")
	logged, _, _ = strings.Cut(logged, "\n")
	switch refusal := failure(0, logged); {
	case !exited(err) && refusal.Cause == UsageLimit:
		return Reply{}, refusal
	case !exited(err):
		return Reply{}, err
	case err != nil || last.Type != "step_finish":
		return Reply{}, cliFailure(last.Error.Data.StatusCode, last.Error.Data.Message, err, openCodeLogin)
	case last.Part.Reason != "stop":
		return Reply{}, &Error{Cause: BadAnswer, Detail: "it ended for the reason " + last.Part.Reason}
	}
	req.Thread.id, req.Thread.open = last.SessionID, last.SessionID != ""
	return reply, nil
}
