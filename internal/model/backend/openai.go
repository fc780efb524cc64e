package backend

import (
	"cmp"
	"context"
	"encoding/json"
	"net"
	"net/url"
	"strings"
	"sync/atomic"
	"time"
)

const (
	// listTimeout bounds the wait for a list of models, which a review can do without.
	listTimeout = 2 * time.Second
	// usualOutput is the limit on an answer where none is set. Some servers would stop at 2,048 tokens.
	usualOutput = 32 << 10
	// deepOutput is that limit in a deep review, whose reasoning counts against it.
	deepOutput = 100_000
)

// openAI talks to any server that has OpenAI's chat completions.
type openAI struct {
	server
	// refused holds the options that the server has turned down.
	refused atomic.Uint32
}

func (o *openAI) prepare(ctx context.Context) (Info, error) {
	base, err := url.Parse(strings.TrimSpace(o.set.URL))
	if err != nil || base.Host == "" || base.Scheme != "http" && base.Scheme != "https" {
		return Info{}, &Error{Cause: Misconfigured, Detail: "its url is not an address such as http://localhost:8080/v1"}
	}
	base.Path = cmp.Or(strings.TrimRight(base.Path, "/"), "/v1")
	base.Path, base.RawPath = strings.TrimSuffix(base.Path, "/chat/completions"), ""
	if err := o.locate(base); err != nil {
		return Info{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, listTimeout)
	defer cancel()
	// Only the lack of a server is a failure: a key that may not list models may still use one.
	if e := failureIn(o.examine(ctx)); e.unanswered() && !e.passing && ctx.Err() == nil {
		return Info{}, e
	}
	info := Info{Model: o.model, Effort: cmp.Or(o.set.Effort, defaultEffort), MaxPromptBytes: promptRoom(o.window, o.set)}
	if host := base.Hostname(); host == "localhost" || net.ParseIP(host).IsLoopback() {
		info.Parallel = 1
	}
	return info, nil
}

// listedModel has the window under each name that servers give it.
type listedModel struct {
	ID            string
	MaxModelLen   int `json:"max_model_len"`
	ContextLength int `json:"context_length"`
	ContextWindow int `json:"context_window"`
	Meta          struct {
		Context int `json:"n_ctx"`
	}
}

// examine reads the model's window from the server's list, if it has one, and adopts an only model.
// The error is why the list suggests that a request would fail.
func (o *openAI) examine(ctx context.Context) error {
	var list struct{ Data []listedModel }
	o.model = o.set.Model
	err := o.call(ctx, "models", nil, &list)
	if e := failureIn(err); e.Cause == Misconfigured && e.status != 0 {
		return ErrUnproven // it keeps no list
	}
	if len(list.Data) > 1 && o.model == "" {
		return &Error{Cause: Misconfigured, Detail: "the server has several models, and none is set"}
	}
	for _, m := range list.Data {
		// A server with one model, such as llama.cpp, often answers to any name.
		if m.ID == o.model || len(list.Data) == 1 {
			o.model = cmp.Or(o.model, m.ID)
			o.window = cmp.Or(m.Meta.Context, m.MaxModelLen, m.ContextLength, m.ContextWindow)
		}
		if m.ID == o.model {
			return nil
		}
	}
	return cmp.Or(err, ErrUnproven)
}

// ask leaves out, one at a time, the options that the server turns down, and remembers those that were at fault:
// each that the server named, and the last. A limit that only did not fit beside this prompt is not at fault.
func (o *openAI) ask(ctx context.Context, req Request) (Reply, error) {
	conversation := messages(req)
	var named, last option
	for refused := option(o.refused.Load()); ; {
		body, sent := o.request(req, conversation, refused)
		d, err := o.generate(ctx, req, "chat/completions", body, readChatChunk)
		if err == nil {
			o.refused.Or(uint32(named | last))
			return d.accept(req.Thread, conversation)
		}
		e := failureIn(err)
		culprit, sure := blame(e, sent)
		if culprit == 0 {
			return Reply{}, err
		}
		refused |= culprit
		last = culprit
		if sure {
			named |= culprit
		} else if tooBig(e) {
			last = 0
		}
	}
}

// chatText is a message's content: a string, or a list of parts, of which only the text counts.
type chatText string

func (t *chatText) UnmarshalJSON(data []byte) error {
	var parts []struct{ Type, Text string }
	if json.Unmarshal(data, (*string)(t)) != nil && decode(data, &parts) {
		for _, part := range parts {
			if part.Type == "" || part.Type == "text" || part.Type == "output_text" {
				*t += chatText(part.Text)
			}
		}
	}
	return nil
}

type chatPiece struct {
	Content chatText
	Refusal string
	reasoning
}

// chatChunk is one event of a streamed response, or the whole of another.
type chatChunk struct {
	Model   string
	Error   serverError
	Choices []struct {
		Delta, Message *chatPiece
		FinishReason   string `json:"finish_reason"`
	}
	Usage struct {
		Input   int `json:"prompt_tokens"`
		Output  int `json:"completion_tokens"`
		Details struct {
			Cached int `json:"cached_tokens"`
		} `json:"prompt_tokens_details"`
	}
}

func readChatChunk(d *draft, chunk []byte) error {
	var c chatChunk
	decode(chunk, &c)
	d.Model = cmp.Or(c.Model, d.Model)
	if u := c.Usage; u.Input > 0 {
		d.InputTokens, d.OutputTokens, d.CachedTokens = u.Input, u.Output, u.Details.Cached
	}
	if len(c.Choices) == 0 {
		return c.Error.err()
	}
	choice := c.Choices[0]
	whole := choice.Delta == nil && choice.Message != nil
	if whole && choice.Message.Content != "" {
		d.content.Reset() // some streams end by repeating all that they sent
	}
	if piece := cmp.Or(choice.Delta, choice.Message); piece != nil {
		d.add(string(piece.Content), piece.reasoning)
		d.refusal += piece.Refusal
	}
	d.finish = cmp.Or(choice.FinishReason, d.finish)
	d.ended = whole || d.finish != ""
	return c.Error.err()
}
