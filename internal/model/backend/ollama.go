package backend

import (
	"cmp"
	"context"
	"encoding/json"
	"net"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync/atomic"

	"gainsay/internal/proc"
)

const (
	// ollamaWindow stands in for a model that does not give its own.
	ollamaWindow = 32 << 10
	// contextStep rounds the context size up: each new size reloads the model.
	contextStep = 8 << 10
	// firstRoom is the context that an answer starts with. A model that thinks gets twice as much.
	firstRoom = 4 << 10
)

// ollama talks to Ollama's own API, which unlike its OpenAI one can be told not to cut a prompt.
type ollama struct {
	server
	thinks bool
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
	if err := o.locate(base); err != nil {
		return Info{}, err
	}
	err = o.choose(ctx)
	if e := failureIn(err); e.unanswered() {
		if _, missing := proc.Find(Ollama); missing != nil && written == "" {
			return Info{}, &Error{Cause: NotInstalled, Cure: "install it from https://ollama.com"}
		}
		e.Cure = "start it with `ollama serve`"
	}
	return Info{Model: o.model, MaxPromptBytes: promptRoom(o.window, o.set), Parallel: 1}, err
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
	if err := o.call(ctx, "api/tags", nil, &tags); err != nil {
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
	err := o.call(ctx, "api/show", json.RawMessage(`{"model":`+encode(model)+"}"), &shown)
	if failureIn(err).status == http.StatusNotFound {
		return false, &Error{Cause: Misconfigured, Detail: "it has no model " + model, Cure: "run `ollama pull " + model + "`"}
	}
	var architecture string
	o.model, o.window = model, ollamaWindow
	o.thinks = slices.Contains(shown.Capabilities, "thinking")
	decode(shown.Info["general.architecture"], &architecture)
	decode(shown.Info[architecture+".context_length"], &o.window)
	return err == nil && (len(shown.Capabilities) == 0 || slices.Contains(shown.Capabilities, "completion")), err
}

type ollamaRequest struct {
	Model    string          `json:"model"`
	Messages []chatMessage   `json:"messages"`
	Format   json.RawMessage `json:"format"`
	Think    json.RawMessage `json:"think,omitempty"`
	// Truncate and Shift stay false: by default Ollama drops what does not fit, and says nothing.
	Truncate bool `json:"truncate"`
	Shift    bool `json:"shift"`
	Options  struct {
		Context int `json:"num_ctx"`
		Predict int `json:"num_predict"`
	} `json:"options"`
}

type ollamaChunk struct {
	Message    chatMessage
	Error      serverError
	Done       bool
	DoneReason string `json:"done_reason"`
	Input      int    `json:"prompt_eval_count"`
	Output     int    `json:"eval_count"`
}

// think returns the effort as Ollama takes it: false, true or one of three levels. It refuses all but false from
// a model that cannot think.
func (o *ollama) think() json.RawMessage {
	switch effort := o.set.Effort; {
	case slices.Contains([]string{"none", "off", "false"}, effort):
		return []byte("false")
	case effort == "" || !o.thinks:
		return nil
	case effort == "low" || effort == "medium" || effort == "high":
		return []byte(`"` + effort + `"`)
	}
	return []byte("true")
}

// ask uses no more context, and so no more memory, than the request seems to need, and doubles it if that was too little.
func (o *ollama) ask(ctx context.Context, req Request) (Reply, error) {
	body := ollamaRequest{Model: o.model, Messages: messages(req), Format: req.Schema, Think: o.think()}
	body.Options.Predict = answerRoom(o.window, o.set)
	need := estimate(body.Messages) + firstRoom
	if o.thinks && string(body.Think) != "false" {
		need += firstRoom
	}
	for size := max((need/contextStep+1)*contextStep, int(o.context.Load())); ; size *= 2 {
		body.Options.Context = min(size, o.window)
		o.context.Store(int64(body.Options.Context))
		d, err := o.generate(ctx, req, "api/chat", body, readOllamaChunk)
		contextFull := failedBy(err, TooLong) || err == nil && d.outOfTokens() && d.OutputTokens < body.Options.Predict
		switch {
		case contextFull && size < o.window:
		case err != nil:
			return Reply{}, err
		default:
			return d.accept(req.Thread, body.Messages)
		}
	}
}

func readOllamaChunk(d *draft, chunk []byte) error {
	var c ollamaChunk
	decode(chunk, &c)
	d.add(c.Message.Content, c.Message.reasoning)
	d.ended, d.finish = c.Done, c.DoneReason
	d.InputTokens, d.OutputTokens = c.Input, c.Output
	return c.Error.err()
}
