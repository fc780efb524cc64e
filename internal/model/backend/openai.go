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
	"strings"
	"sync"
	"time"

	"gainsay/internal/config"
)

// listTimeout bounds the wait for a list of models, which a review can do without.
const listTimeout = 2 * time.Second

// openAI talks to any server that has OpenAI's chat completions.
type openAI struct {
	set    config.Backend
	server server
	model  string
	// refused holds the options that the server has turned down: efforts by name, and schemaOption.
	refused sync.Map
}

const schemaOption = "response_format"

func (o *openAI) prepare(ctx context.Context) (Info, error) {
	base, err := url.Parse(strings.TrimSpace(o.set.URL))
	if err != nil || base.Host == "" || base.Scheme != "http" && base.Scheme != "https" {
		return Info{}, &Error{Cause: Misconfigured, Detail: "its url is not an address such as http://localhost:8080/v1"}
	}
	base.Path = cmp.Or(strings.TrimRight(base.Path, "/"), "/v1")
	base.Path, base.RawPath = strings.TrimSuffix(base.Path, "/chat/completions"), ""
	o.server, o.model = server{base: base, key: strings.TrimSpace(os.Getenv(o.set.APIKeyEnv))}, o.set.Model
	if o.set.APIKeyEnv != "" && o.server.key == "" {
		// A key written in place of its variable's name must not be shown.
		if name := o.set.APIKeyEnv; name == strings.ToUpper(name) {
			return Info{}, &Error{Cause: SignedOut, Detail: "no key", Cure: "set " + name}
		}
		return Info{}, &Error{Cause: SignedOut, Detail: "no key", Cure: "apiKeyEnv must name an environment variable that is set"}
	}
	info := Info{Effort: cmp.Or(o.set.Effort, defaultEffort), Parallel: hostedParallel}
	local := base.Hostname() == "localhost" || net.ParseIP(base.Hostname()).IsLoopback()
	if local {
		info.Parallel = 1
	}
	if local || o.model == "" {
		if info.MaxPromptBytes, err = o.survey(ctx); err != nil {
			return Info{}, err
		}
	}
	info.Model = o.model
	return info, nil
}

// survey reads the server's list of models, if it has one. It adopts an only
// model, and returns the bytes that fit the window, or 0 if that is not given.
func (o *openAI) survey(ctx context.Context) (int, error) {
	ctx, cancel := context.WithTimeout(ctx, listTimeout)
	defer cancel()
	var list struct {
		Data []struct {
			ID            string
			MaxModelLen   int `json:"max_model_len"`
			ContextLength int `json:"context_length"`
		}
	}
	if status, err := o.server.call(ctx, "models", nil, &list); err != nil && status == 0 && ctx.Err() == nil {
		return 0, err
	}
	if o.model == "" && len(list.Data) == 1 {
		o.model = list.Data[0].ID
	}
	for _, m := range list.Data {
		if window := cmp.Or(m.MaxModelLen, m.ContextLength); m.ID == o.model && window > 0 {
			return promptBytes(window, answerRoom(window)), nil
		}
	}
	return 0, nil
}

type chatRequest struct {
	Model    string        `json:"model,omitempty"`
	Messages []chatMessage `json:"messages"`
	Effort   string        `json:"reasoning_effort,omitempty"`
	Format   *chatFormat   `json:"response_format,omitempty"`
}

type chatFormat struct {
	Type   string     `json:"type"`
	Schema chatSchema `json:"json_schema"`
}

type chatSchema struct {
	Name   string          `json:"name"`
	Strict bool            `json:"strict"`
	Schema json.RawMessage `json:"schema"`
}

type chatResponse struct {
	Model   string
	Error   serverError
	Choices []struct {
		Message      struct{ Content, Refusal string }
		FinishReason string `json:"finish_reason"`
	}
	Usage struct {
		Input  int `json:"prompt_tokens"`
		Output int `json:"completion_tokens"`
	}
}

// ask leaves out, one at a time, the options that the server calls bad. Many have no effort or no schemas.
func (o *openAI) ask(ctx context.Context, req Request) (Reply, error) {
	req.Progress("thinking")
	for {
		body := o.request(req)
		var resp chatResponse
		status, err := o.server.call(ctx, "chat/completions", body, &resp)
		if err == nil {
			return resp.reply()
		}
		e, ok := errors.AsType[*Error](err)
		if !ok {
			return Reply{}, err
		}
		badOption := e.Cause == Misconfigured && (status == http.StatusBadRequest || status == http.StatusUnprocessableEntity)
		aboutSchema := strings.Contains(e.Detail, schemaOption) || strings.Contains(e.Detail, "schema")
		switch {
		case badOption && body.Format != nil && (aboutSchema || body.Effort == ""):
			o.refused.Store(schemaOption, true)
		case badOption && body.Effort != "":
			o.refused.Store(body.Effort, true)
		default:
			return Reply{}, e.curing(SignedOut, "check the key in "+cmp.Or(o.set.APIKeyEnv, "the variable that apiKeyEnv names"))
		}
	}
}

func (o *openAI) request(req Request) chatRequest {
	body := chatRequest{Model: o.model, Messages: messages(req)}
	usual := cmp.Or(o.set.Effort, defaultEffort)
	for _, level := range []string{usual, effort(req, o.set, usual)} {
		if _, no := o.refused.Load(level); !no {
			body.Effort = level
		}
	}
	if _, no := o.refused.Load(schemaOption); !no {
		body.Format = &chatFormat{"json_schema", chatSchema{req.Task, true, req.Schema}}
	}
	return body
}

func (r chatResponse) reply() (Reply, error) {
	if r.Error != "" {
		return Reply{}, failure(0, string(r.Error))
	}
	if len(r.Choices) == 0 {
		return Reply{}, &Error{Cause: BadAnswer, Detail: "the response has no choices"}
	}
	switch choice := r.Choices[0]; {
	case choice.FinishReason == "length":
		return Reply{}, cutOff()
	case choice.FinishReason == "content_filter" || choice.Message.Refusal != "":
		return Reply{}, &Error{Cause: BadAnswer, Detail: "it refused: " + cmp.Or(choice.Message.Refusal, "content filter")}
	default:
		return Reply{Text: choice.Message.Content, Model: r.Model, InputTokens: r.Usage.Input, OutputTokens: r.Usage.Output}, nil
	}
}
