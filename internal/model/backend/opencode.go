package backend

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"gainsay/internal/proc"
)

var openCodeCLI = cli{name: OpenCode, pkg: "opencode-ai", oldest: "1.17.0", login: "run `opencode auth login`"}

const (
	openCodeInline = "OPENCODE_CONFIG_CONTENT"
	// openCodeConfig outranks the user's own. It takes the MCP servers to turn off, and the reference to a file of
	// instructions. Written in place, the instructions could name other files for opencode to insert.
	openCodeConfig = `{"share":"disabled","snapshot":false,"autoupdate":false,"compaction":{"auto":false},"mcp":%s,` +
		`"agent":{"gainsay":{"mode":"primary","prompt":%s,"permission":{"*":"deny"}}}}`
)

// openCode drives `opencode run`, with a database of its own for each conversation.
type openCode struct {
	*cli
	model string
	// variants holds the model's levels of effort, by name.
	variants map[string]struct{}
	// servers turns off each of the user's MCP servers. There is no switch for all of them.
	servers map[string]json.RawMessage
	// files stand in for its config folders.
	files map[string]string
	// inline is what the user has set in openCodeInline.
	inline map[string]json.RawMessage
}

// inquire runs a command that calls no model, and returns its output.
func (o *openCode) inquire(ctx context.Context, args ...string) ([]byte, error) {
	out, err := probeWith(ctx, func(dir *scratch) proc.Cmd { return o.isolated(dir, args...) })
	if err != nil {
		return nil, &Error{Cause: Misconfigured, Detail: lastWords(err), Cure: "check that opencode works on its own"}
	}
	return out, nil
}

func (o *openCode) prepare(ctx context.Context) (Info, error) {
	var err error
	o.inline, err = openCodeMembers(os.Getenv(openCodeInline), openCodeInline)
	if err == nil && o.version == "" {
		err = o.checkVersion(ctx) // an old one would pass over the variables that isolate it
	}
	if err == nil {
		o.files, err = openCodeFiles()
	}
	if err != nil {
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
		return Info{}, &Error{Cause: SignedOut, Detail: "`opencode models` does not list " + o.model}
	}
	var model struct {
		Limit    struct{ Context int }
		Variants map[string]struct{}
	}
	_ = json.NewDecoder(bytes.NewReader(entry)).Decode(&model) // without a window, maxPromptBytes is the limit
	o.variants = model.Variants
	return Info{Model: o.model, Effort: o.set.Effort, MaxPromptBytes: promptRoom(model.Limit.Context, o.set)}, nil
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
	dir := req.Thread.dir
	// Without a title, the prompt also goes to a second model to get one.
	cmd := o.isolated(dir, "run", "--format=json", "--agent=gainsay", "--title=gainsay", "--model="+o.model,
		"--print-logs", "--log-level=ERROR")
	addFlag(&cmd, "--variant", o.variant(req))
	addFlag(&cmd, "--session", req.Thread.id)
	system := encode("{file:" + filepath.ToSlash(dir.put("system.md", withSchema(req))) + "}")
	// The user may choose a provider in this same variable, so gainsay's settings go on top of theirs.
	settings := maps.Clone(o.inline)
	decode(fmt.Appendf(nil, openCodeConfig, encode(o.servers), system), &settings)
	cmd.Env = append(cmd.Env, "OPENCODE_DB="+dir.path("sessions.db"), `OPENCODE_PERMISSION={"*":"deny"}`,
		openCodeInline+"="+encode(settings))

	var reason string
	t := stream(ctx, req, cmd, func(t *turn, e openCodeEvent) {
		switch used := e.Part.Tokens; e.Type {
		case "step_start":
			t.Text = ""
			req.Progress("thinking")
		case "text":
			t.Text += e.Part.Text
		case "step_finish":
			t.InputTokens += used.Input + used.Cache.Read + used.Cache.Write
			t.OutputTokens += used.Output + used.Reasoning
			t.CachedTokens += used.Cache.Read
			t.ended, t.session, reason = true, e.SessionID, e.Part.Reason
		case "error":
			t.ended, t.status, t.problem = false, e.Error.Data.StatusCode, e.Error.Data.Message
		}
	})
	// opencode waits out a usage limit however long it is, and says so only in its log.
	_, logged, _ := strings.Cut(t.stderr, "error.error=")
	logged, _, _ = strings.Cut(logged, "\n")
	if refusal := failure(0, logged); !exited(t.exit) && refusal.Cause == UsageLimit {
		return Reply{}, refusal
	}
	reply, err := t.conclude(req)
	if err == nil && reason != "stop" {
		return Reply{}, &Error{Cause: BadAnswer, Detail: "it ended for the reason " + reason}
	}
	return reply, err
}
