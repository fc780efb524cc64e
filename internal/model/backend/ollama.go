package backend

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync/atomic"

	"gainsay/internal/config"
	"gainsay/internal/proc"
)

const (
	// ollamaWindow stands in for a model that does not give its own.
	ollamaWindow = 32 << 10
	// contextStep rounds the context size up: each new size reloads the model.
	contextStep = 8 << 10
)

// ollama talks to Ollama's own API, which unlike its OpenAI one can be told not to cut a prompt.
type ollama struct {
	set    config.Backend
	server server
	model  string
	window int
	// context is the largest context size asked for so far.
	context atomic.Int64
}

// ollamaAddress reads an address the way that Ollama reads OLLAMA_HOST.
func ollamaAddress(written string) (*url.URL, error) {
	written, port := strings.Trim(written, " \t\"'"), ""
	if !strings.Contains(written, "://") {
		if strings.Contains(written, ":") && net.ParseIP(written) != nil {
			written = "[" + written + "]"
		}
		written, port = "http://"+written, "11434"
	}
	u, err := url.Parse(written)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" {
		return nil, &Error{
			Cause:  Misconfigured,
			Detail: "its address is not like localhost:11434",
			Cure:   "correct OLLAMA_HOST, or its url in the config",
		}
	}
	host := u.Hostname()
	if host == "" || net.ParseIP(host).IsUnspecified() {
		host = "127.0.0.1"
	}
	u.Host = strings.TrimSuffix(net.JoinHostPort(host, cmp.Or(u.Port(), port)), ":")
	u.Path = strings.TrimSuffix(strings.TrimRight(u.Path, "/"), "/v1")
	return u, nil
}

func (o *ollama) prepare(ctx context.Context) (Info, error) {
	written := cmp.Or(o.set.URL, os.Getenv("OLLAMA_HOST"))
	base, err := ollamaAddress(written)
	if err != nil {
		return Info{}, err
	}
	o.server = server{base: base, key: strings.TrimSpace(os.Getenv(o.set.APIKeyEnv))}
	err = o.choose(ctx)
	if e, ok := errors.AsType[*Error](err); ok && e.Cause == Unreachable {
		if _, missing := proc.Find(Ollama); missing != nil && written == "" {
			return Info{}, &Error{Cause: NotInstalled, Cure: "install it from https://ollama.com"}
		}
		e.Cure = "start it with `ollama serve`"
	}
	return Info{Model: o.model, MaxPromptBytes: promptBytes(o.window, answerRoom(o.window)), Parallel: 1}, err
}

// choose settles on the configured model, or else the newest one that can chat and runs on the server itself.
func (o *ollama) choose(ctx context.Context) error {
	if o.set.Model != "" {
		chats, err := o.adopt(ctx, o.set.Model)
		if err == nil && !chats {
			return &Error{Cause: Misconfigured, Detail: o.set.Model + " is not a chat model"}
		}
		return err
	}
	var tags struct {
		Models []struct {
			Name       string
			RemoteHost string `json:"remote_host"`
		}
	}
	if _, err := o.server.call(ctx, "api/tags", nil, &tags); err != nil {
		return err
	}
	for _, m := range tags.Models {
		if m.RemoteHost != "" || strings.HasSuffix(m.Name, "cloud") {
			continue
		}
		if chats, err := o.adopt(ctx, m.Name); chats || err != nil {
			return err
		}
	}
	return &Error{Cause: Misconfigured, Detail: "it has no local chat model", Cure: "fetch one with `ollama pull MODEL`"}
}

// adopt takes on the model and its window, and reports whether it can chat.
func (o *ollama) adopt(ctx context.Context, model string) (bool, error) {
	var shown struct {
		Capabilities []string
		Info         map[string]json.RawMessage `json:"model_info"`
	}
	status, err := o.server.call(ctx, "api/show", struct {
		Model string `json:"model"`
	}{model}, &shown)
	if status == http.StatusNotFound {
		return false, &Error{Cause: Misconfigured, Detail: "it has no model " + model, Cure: "run `ollama pull " + model + "`"}
	}
	var architecture string
	o.model, o.window = model, ollamaWindow
	decode(shown.Info["general.architecture"], &architecture)
	decode(shown.Info[architecture+".context_length"], &o.window)
	return err == nil && (len(shown.Capabilities) == 0 || slices.Contains(shown.Capabilities, "completion")), err
}

type ollamaRequest struct {
	Model    string          `json:"model"`
	Messages []chatMessage   `json:"messages"`
	Format   json.RawMessage `json:"format"`
	Think    string          `json:"think,omitempty"`
	// Truncate and Shift stay false: by default Ollama drops what does not fit, and says nothing.
	Truncate bool `json:"truncate"`
	Shift    bool `json:"shift"`
	Options  struct {
		Context int `json:"num_ctx"`
		Predict int `json:"num_predict"`
	} `json:"options"`
}

type ollamaChunk struct {
	Message    struct{ Content, Thinking string }
	Error      serverError
	Done       bool
	DoneReason string `json:"done_reason"`
	Input      int    `json:"prompt_eval_count"`
	Output     int    `json:"eval_count"`
}

// ask uses no more context, and so no more memory, than the prompt seems to need, and doubles it if that was too little.
func (o *ollama) ask(ctx context.Context, req Request) (Reply, error) {
	body := ollamaRequest{Model: o.model, Messages: messages(req), Format: req.Schema, Think: o.set.Effort}
	body.Options.Predict = answerRoom(o.window)
	need := (len(body.Messages[0].Content)+len(req.Prompt))/bytesPerToken + body.Options.Predict
	for size := max((need/contextStep+1)*contextStep, int(o.context.Load())); ; size *= 2 {
		body.Options.Context = min(size, o.window)
		o.context.Store(int64(body.Options.Context))
		reply, err := o.chat(ctx, body, req.Progress)
		if e, ok := errors.AsType[*Error](err); !ok || e.Cause != TooLong || size >= o.window {
			return reply, err
		}
	}
}

func (o *ollama) chat(ctx context.Context, body ollamaRequest, progress func(string)) (Reply, error) {
	progress("reading")
	var answer strings.Builder
	var last ollamaChunk
	out := &events[ollamaChunk]{each: func(c ollamaChunk) {
		if c.Message.Thinking != "" && last.Message.Thinking == "" {
			progress("thinking")
		}
		if c.Message.Content != "" && answer.Len() == 0 {
			progress("answering")
		}
		answer.WriteString(c.Message.Content)
		last = c
	}}
	_, err := o.server.send(ctx, "api/chat", body, out)
	out.flush()
	switch {
	case err != nil:
		return Reply{}, err
	case last.Error != "":
		return Reply{}, failure(0, string(last.Error))
	case !last.Done:
		return Reply{}, &Error{Cause: BadAnswer, Detail: "it was cut off"}
	case last.DoneReason == "length":
		return Reply{}, cutOff()
	}
	return Reply{Text: answer.String(), InputTokens: last.Input, OutputTokens: last.Output}, nil
}
