package backend

import (
	"cmp"
	"encoding/json"
	"net/http"
	"slices"
)

// option is a set of the parts of a chat request that a review can do without, and that some server refuses.
type option uint32

const (
	pastReasoning option = 1 << iota
	deepEffort
	usualEffort
	streamUsage
	streaming
	// oldLimitName is max_tokens. OpenAI's newer models take only max_completion_tokens, which many servers ignore.
	oldLimitName
	// deepLimit, highLimit and lowLimit are gainsay's own limits on the answer. The user's is never left out.
	deepLimit
	highLimit
	lowLimit
	answerSchema
	// systemRole is the instructions as a message of their own. The chat templates of some models, such as Gemma, have none.
	systemRole

	ownLimits = deepLimit | highLimit | lowLimit
)

// complaints holds the words by which a server points at each option, in the order in which options are given up.
var complaints = []struct {
	option option
	words  []string
}{
	{systemRole, []string{"system role", "system message", "'system'", "developer instruction", "roles must alternate"}},
	{pastReasoning, []string{"reasoning_content", "'reasoning'", `"reasoning"`, "messages"}},
	{deepEffort | usualEffort, []string{"effort", "thinking"}},
	{streamUsage, []string{"stream_options", "include_usage"}},
	{ownLimits, []string{"max_tokens", "max_completion_tokens", "max_new_tokens", "output tokens"}},
	{answerSchema, []string{"response_format", "schema"}},
	{streaming, []string{"stream"}},
}

// blame returns the one option, among those sent, to leave out after a refusal, or 0 if that would not help.
// sure is whether the server pointed at it.
func blame(e *Error, sent option) (culprit option, sure bool) {
	first := func(of option) option { return of & -of }
	badRequest := e.status == http.StatusBadRequest || e.status == http.StatusUnprocessableEntity
	switch {
	case badRequest && sent&oldLimitName != 0 && containsAny(e.Detail, "max_completion_tokens"):
		return oldLimitName, true
	case tooBig(e):
		return first(sent & ownLimits), false // some servers count the limit against the window, or the credit
	case !badRequest || e.Cause != Misconfigured:
		return 0, false
	}
	for _, c := range complaints {
		if sent&c.option != 0 && containsAny(e.Detail, c.words...) {
			return first(sent & c.option), true
		}
	}
	return first(sent &^ (streaming | oldLimitName | systemRole)), false
}

// tooBig reports whether a request was refused for its size or its price.
func tooBig(e *Error) bool { return e.Cause == TooLong || e.status == http.StatusPaymentRequired }

type chatRequest struct {
	Model         string          `json:"model,omitempty"`
	Messages      []chatMessage   `json:"messages"`
	Effort        string          `json:"reasoning_effort,omitempty"`
	Format        *chatFormat     `json:"response_format,omitempty"`
	Stream        bool            `json:"stream"`
	StreamOptions json.RawMessage `json:"stream_options,omitempty"`
	OldLimit      int             `json:"max_tokens,omitempty"`
	Limit         int             `json:"max_completion_tokens,omitempty"`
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

// request returns the body of a request without the refused options, and the options that are in it.
func (o *openAI) request(req Request, conversation []chatMessage, refused option) (body chatRequest, sent option) {
	use := func(one option) bool {
		sent |= one &^ refused
		return refused&one == 0
	}
	body = chatRequest{Model: o.model, Messages: slices.Clone(conversation), Limit: o.set.MaxOutputTokens}
	for i, m := range conversation {
		if m.reasoning != (reasoning{}) && !use(pastReasoning) {
			body.Messages[i].reasoning = reasoning{}
		}
	}
	if !use(systemRole) {
		body.Messages[1].Content = joined(body.Messages[0].Content, body.Messages[1].Content)
		body.Messages = body.Messages[1:]
	}
	if req.Deep && use(deepEffort) {
		body.Effort = o.set.DeepEffort
	} else if use(usualEffort) {
		body.Effort = cmp.Or(o.set.Effort, defaultEffort)
	}
	if use(answerSchema) {
		body.Format = &chatFormat{"json_schema", chatSchema{req.Task, true, req.Schema}}
	}
	body.Stream = use(streaming)
	if body.Stream && use(streamUsage) {
		body.StreamOptions = []byte(`{"include_usage":true}`)
	}
	room := deepOutput
	if o.window > 0 {
		room = max(o.window-estimate(conversation), answerRoom(o.window, o.set))
	}
	switch {
	case body.Limit > 0:
	case req.Deep && room > usualOutput && use(deepLimit):
		body.Limit = min(deepOutput, room)
	case use(highLimit):
		body.Limit = min(usualOutput, room)
	case o.window == 0 && use(lowLimit):
		body.Limit = usualOutput / 4
	}
	if body.Limit > 0 && use(oldLimitName) {
		body.OldLimit, body.Limit = body.Limit, 0
	}
	return body, sent
}
