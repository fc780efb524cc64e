package backend

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"gainsay/internal/config"
	"gainsay/internal/proc"
	"gainsay/internal/text"
)

const (
	defaultEffort = "high"
	// readyTimeout bounds a check that calls no model.
	readyTimeout = 45 * time.Second
	// maxOutput bounds what is read from a reviewer. Streams spend some hundred bytes a token.
	maxOutput = 32 << 20
	// maxAnswer bounds the text of an answer.
	maxAnswer = 2 << 20
	maxDetail = 400
	// bytesPerToken is low for code, so that a prompt sized by it fits.
	bytesPerToken = 3
	// hostedReserve is the tokens left for a CLI's own preamble, the reasoning and the answer.
	hostedReserve  = 48_000
	hostedParallel = 4
)

// driver is what differs from one backend to the next. Its methods return an
// *Error where they know the cause, and leave Backend and Detail's clean-up to reviewer.
type driver interface {
	// prepare is called until it has once finished, and never beside ask.
	// MaxPromptBytes is what the model's window allows, or 0 if that is unknown. Parallel is 0 for the usual number.
	prepare(ctx context.Context) (Info, error)
	// ask gets a Request whose Progress and Thread are not nil. Unless the driver is a server's, the Thread has a folder.
	// If the Thread is open, Prompt is the new turn alone.
	ask(ctx context.Context, req Request) (Reply, error)
}

// reviewer makes a Backend of a driver: it owns the deadlines, the limits and the shape of errors.
type reviewer struct {
	name, vendor string
	set          config.Backend
	driver       driver
	// cli is nil for a server or a command.
	cli      *cli
	isServer bool

	mu       sync.Mutex
	prepared bool
	info     Info
	err      error
}

// newReviewer returns nil for a name that means nothing. A command or url
// replaces the built-in backend of that name, but Ollama's url is its address.
func newReviewer(name string, set config.Backend, root string) Backend {
	r := &reviewer{name: name, set: set}
	switch {
	case len(set.Command) > 0:
		r.driver = &command{set: set, root: root}
	case name == Ollama:
		r.isServer, r.driver = true, &ollama{server: server{set: set}}
	case set.URL != "":
		r.isServer, r.driver = true, &openAI{server: server{set: set}}
	case name == Codex:
		r.vendor, r.driver = "openai", &codex{cli: r.runs(codexCLI)}
	case name == Claude:
		r.vendor, r.driver = "anthropic", &claude{cli: r.runs(claudeCLI)}
	case name == Gemini:
		r.vendor, r.driver = "google", &gemini{cli: r.runs(geminiCLI)}
	case name == Copilot:
		r.driver = &copilot{cli: r.runs(copilotCLI)}
	case name == OpenCode:
		r.driver = &openCode{cli: r.runs(openCodeCLI)}
	case name == Antigravity:
		r.vendor, r.driver = "google", &antigravity{cli: r.runs(agyCLI)}
	default:
		return nil
	}
	return r
}

func (r *reviewer) runs(program cli) *cli {
	program.set = r.set
	r.cli = &program
	return r.cli
}

func (r *reviewer) Name() string   { return r.name }
func (r *reviewer) Vendor() string { return r.vendor }

func (r *reviewer) Ready(ctx context.Context) (Info, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.prepared {
		return r.info, r.err
	}
	limited, cancel := context.WithTimeoutCause(ctx, readyTimeout,
		&Error{Cause: TimedOut, Detail: "no sign of life in " + readyTimeout.String(), Cure: "check that it works on its own"})
	defer cancel()
	info, err := r.prepare(limited)
	if ctx.Err() != nil {
		return Info{}, context.Cause(ctx)
	}
	r.prepared = true
	if err != nil {
		r.err = r.explain(cmp.Or(context.Cause(limited), err))
		return Info{}, r.err
	}
	r.info = info
	return info, nil
}

func (r *reviewer) prepare(ctx context.Context) (Info, error) {
	if r.cli != nil {
		if err := r.cli.find(); err != nil {
			return Info{}, err
		}
	}
	info, err := r.driver.prepare(ctx)
	info.MaxPromptBytes = min(cmp.Or(info.MaxPromptBytes, r.set.MaxPromptBytes), r.set.MaxPromptBytes)
	info.Parallel = cmp.Or(info.Parallel, hostedParallel)
	return info, err
}

func (r *reviewer) Ask(ctx context.Context, req Request) (Reply, error) {
	info, err := r.Ready(ctx)
	if err != nil {
		return Reply{}, err
	}
	if size := len(req.System) + len(req.Prompt); size > info.MaxPromptBytes {
		detail := fmt.Sprintf("%d bytes, and the limit is %d", size, info.MaxPromptBytes)
		return Reply{}, r.explain(&Error{Cause: TooLong, Detail: detail, Cure: "review a smaller change"})
	}
	if req.Progress == nil {
		req.Progress = func(string) {}
	}
	if req.Thread == nil {
		req.Thread = &Thread{}
		defer req.Thread.Close()
	}
	reply, err := r.converse(ctx, req)
	switch {
	case ctx.Err() != nil:
		return Reply{}, context.Cause(ctx)
	case err != nil:
		return Reply{}, r.explain(r.blameVersion(ctx, err))
	}
	reply.Model = cmp.Or(text.Clip(text.Line(reply.Model), 100), info.Model)
	return reply, nil
}

// converse sends the follow-up alone if the conversation can be carried on, and otherwise starts anew with the whole prompt.
func (r *reviewer) converse(ctx context.Context, req Request) (Reply, error) {
	asked := terms{r, req.System, string(req.Schema), req.Deep}
	if req.Thread.open() && req.Thread.terms == asked && req.FollowUp != "" {
		next := req
		next.Prompt = req.FollowUp
		reply, err := r.attempt(ctx, next)
		// These causes may lie in the saved conversation. Any other would strike a new one too.
		if ctx.Err() != nil || !failedBy(err, Crashed, Misconfigured, TooLong) {
			reply.Continued = err == nil
			return reply, err
		}
	}
	req.Thread.Close()
	req.Thread.terms = asked
	if !r.isServer {
		var err error
		if req.Thread.dir, err = newScratch(); err != nil {
			return Reply{}, err
		}
	}
	return r.attempt(ctx, req)
}

// attempt makes one request. A failure ends the conversation, which may now hold a part of that turn.
func (r *reviewer) attempt(ctx context.Context, req Request) (Reply, error) {
	timeout := time.Duration(r.set.Timeout)
	limited, cancel := context.WithTimeoutCause(ctx, timeout, &Error{Cause: TimedOut, Detail: "no answer in " + timeout.String()})
	defer cancel()
	reply, err := r.driver.ask(limited, req)
	switch {
	case failedBy(err, UsageLimit): // it is the cause even if the time ran out
	case err != nil:
		err = cmp.Or(context.Cause(limited), err)
	case len(reply.Text) > maxAnswer:
		err = proc.ErrTooMuchOutput
	case strings.TrimSpace(reply.Text) == "":
		err = &Error{Cause: BadAnswer, Detail: "it was empty"}
	default:
		return reply, nil
	}
	req.Thread.Close()
	return Reply{}, err
}

// explain turns any failure into an *Error that is safe to show and has a cure.
func (r *reviewer) explain(err error) error {
	e := Error{Cause: Crashed, Detail: err.Error()}
	if known, ok := errors.AsType[*Error](err); ok {
		e = *known
	} else if errors.Is(err, proc.ErrTooMuchOutput) {
		e = Error{Cause: BadAnswer, Detail: fmt.Sprintf("it wrote without end; the limit for an answer is %d MiB", maxAnswer>>20)}
	}
	blameSandbox(&e)
	e.Backend = r.name
	e.Detail = text.Clip(text.Line(hideKeys(e.Detail, r.set)), maxDetail)
	e.Cure = text.Line(cmp.Or(e.Cure, r.cure(e.Cause)))
	return &e
}

func (r *reviewer) cure(cause Cause) string {
	key := "backends." + r.name
	switch cause {
	case SignedOut:
		if r.cli != nil {
			return r.cli.login
		}
		return "check the key in " + cmp.Or(strings.Join(secretNames(r.set), " and "), "the variable that apiKeyEnv names")
	case UsageLimit:
		return "wait, or choose another reviewer with --with"
	case TooLong:
		return "lower " + key + ".maxPromptBytes, so that the change is sent in smaller parts"
	case OutOfMemory:
		return "lower " + key + ".maxPromptBytes, or give the server a smaller context or model"
	case TimedOut:
		return "try again, or raise " + key + ".timeout"
	case Unreachable:
		return "check the network and the server, then try again"
	case Misconfigured:
		return "check " + key + " in the config"
	}
	return "try again, or choose another reviewer with --with"
}

// promptBytes is how much prompt fits a window of so many tokens beside the reserve.
func promptBytes(window, reserve int) int { return max(window-reserve, window/4) * bytesPerToken }

// answerRoom is the tokens that a server's model may spend on reasoning and its answer.
func answerRoom(window int, set config.Backend) int {
	return cmp.Or(set.MaxOutputTokens, min(16<<10, window/4))
}

// promptRoom is how much prompt fits beside that.
func promptRoom(window int, set config.Backend) int {
	return promptBytes(window, answerRoom(window, set))
}

// instructions is System for a CLI, which would fall back on its own if there were none.
func instructions(req Request) string { return cmp.Or(req.System, "Answer from the prompt alone.") }

// effort returns the reasoning effort for a request, given the usual one.
func effort(req Request, set config.Backend, usual string) string {
	if req.Deep {
		return set.DeepEffort
	}
	return usual
}

// joined is the whole request as one text, for a backend with no place for instructions.
func joined(system, prompt string) string {
	if system == "" {
		return prompt
	}
	return strings.TrimRight(system, "\n") + "\n\n" + prompt
}

// withSchema adds the schema to the instructions, for a model that is not otherwise shown it.
func withSchema(req Request) string {
	const demand = "Answer with one JSON object, and nothing else, that fits this JSON Schema:\n"
	return joined(req.System, demand+string(req.Schema)+"\n")
}

// anyEnv reports whether one of the variables has a value.
func anyEnv(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return os.Getenv(name) != "" })
}
