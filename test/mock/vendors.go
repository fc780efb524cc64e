package mock

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"time"
)

// quote writes s as a JSON string.
func quote(s string) string {
	quoted, _ := json.Marshal(s) // a string always encodes
	return string(quoted)
}

// data sends one server-sent event that has no name.
func data(w http.ResponseWriter, body string) {
	w.Header().Set("Content-Type", "text/event-stream")
	fmt.Fprintf(w, "data: %s\n\n", body)
}

// event sends a named event, whose body is the type and then the fields.
func event(w http.ResponseWriter, kind, fields string, args ...any) {
	w.Header().Set("Content-Type", "text/event-stream")
	fmt.Fprintf(w, "event: %s\n", kind)
	if fields != "" {
		fields = "," + fmt.Sprintf(fields, args...)
	}
	data(w, `{"type":`+quote(kind)+fields+`}`)
}

func answerResponses(w http.ResponseWriter, r Request, t Turn) {
	// Codex's own models reach the shell through a script; other models call it directly.
	if t.Shell != "" {
		t.Tool, t.Input = "exec_command", `{"cmd":`+quote(t.Shell)+`}`
		if slices.Contains(r.Tools, "exec") {
			t.Tool, t.Input = "exec", "text(await tools.exec_command("+t.Input+"))"
		}
	}
	item := fmt.Sprintf(`{"type":"message","role":"assistant","id":"msg_%d","content":[{"type":"output_text","text":%s}]}`,
		r.N, quote(t.Text))
	switch {
	case t.Tool != "" && json.Valid([]byte(t.Input)):
		item = fmt.Sprintf(`{"type":"function_call","call_id":"call_%d","name":%s,"arguments":%s}`,
			r.N, quote(t.Tool), quote(t.Input))
	case t.Tool != "":
		item = fmt.Sprintf(`{"type":"custom_tool_call","call_id":"call_%d","name":%s,"input":%s}`,
			r.N, quote(t.Tool), quote(t.Input))
	}
	event(w, "response.created", `"response":{"id":"resp_%d"}`, r.N)
	if t.Thought != "" {
		event(w, "response.output_item.done", `"item":{"type":"reasoning","id":"rs_%d","summary":[],"encrypted_content":%s}`,
			r.N, quote(t.Thought))
	}
	event(w, "response.output_item.done", `"item":%s`, item)
	event(w, "response.completed", `"response":{"id":"resp_%d","usage":{"input_tokens":%d,`+
		`"input_tokens_details":{"cached_tokens":%d},"output_tokens":%d,"total_tokens":%d}}`,
		r.N, InputTokens, CachedTokens, OutputTokens, InputTokens+OutputTokens)
}

func answerMessages(w http.ResponseWriter, r Request, t Turn) {
	switch {
	case t.Shell != "":
		t.Tool, t.Input = "Bash", `{"command":`+quote(t.Shell)+`}`
	case t.Tool == "" && slices.Contains(r.Tools, "StructuredOutput") && json.Valid([]byte(t.Text)):
		t.Tool, t.Input = "StructuredOutput", t.Text
	}
	block, delta, stop := `{"type":"text","text":""}`, `{"type":"text_delta","text":`+quote(t.Text)+`}`, "end_turn"
	if t.Tool != "" {
		block = fmt.Sprintf(`{"type":"tool_use","id":"toolu_%d","name":%s,"input":{}}`, r.N, quote(t.Tool))
		delta, stop = `{"type":"input_json_delta","partial_json":`+quote(t.Input)+`}`, "tool_use"
	}
	event(w, "message_start", `"message":{"id":"msg_%d","type":"message","role":"assistant","model":%s,"content":[],`+
		`"usage":{"input_tokens":%d,"cache_read_input_tokens":%d,"output_tokens":1}}`,
		r.N, quote(r.Model), InputTokens-CachedTokens, CachedTokens)
	index := 0
	sendBlock := func(block string, deltas ...string) {
		event(w, "content_block_start", `"index":%d,"content_block":%s`, index, block)
		for _, delta := range deltas {
			event(w, "content_block_delta", `"index":%d,"delta":%s`, index, delta)
		}
		event(w, "content_block_stop", `"index":%d`, index)
		index++
	}
	if t.Thought != "" {
		sendBlock(`{"type":"thinking","thinking":"","signature":""}`,
			`{"type":"thinking_delta","thinking":`+quote(t.Thought)+`}`, `{"type":"signature_delta","signature":"c2lnbmVk"}`)
	}
	sendBlock(block, delta)
	event(w, "message_delta", `"delta":{"stop_reason":%q},"usage":{"output_tokens":%d}`, stop, OutputTokens)
	event(w, "message_stop", "")
}

// awaitsLastWord reports whether an older Claude Code has taken the answer, and waits for the model to end its turn.
func awaitsLastWord(r Request) bool {
	var body struct {
		Messages []struct{ Content json.RawMessage }
	}
	if json.Unmarshal(r.Body, &body) != nil || r.API != Messages || len(body.Messages) == 0 {
		return false
	}
	var blocks []struct{ Content string }
	_ = json.Unmarshal(body.Messages[len(body.Messages)-1].Content, &blocks) // other messages have other shapes
	return len(blocks) == 1 && blocks[0].Content == "Structured output provided successfully"
}

// sayLastWord ends the turn outside the script, and claims no tokens for it.
func sayLastWord(w http.ResponseWriter, r Request) {
	event(w, "message_start", `"message":{"id":"msg_end","type":"message","role":"assistant","model":%s,"content":[],`+
		`"usage":{"input_tokens":0,"output_tokens":0}}`, quote(r.Model))
	event(w, "content_block_start", `"index":0,"content_block":{"type":"text","text":""}`)
	event(w, "content_block_delta", `"index":0,"delta":{"type":"text_delta","text":"Done."}`)
	event(w, "content_block_stop", `"index":0`)
	event(w, "message_delta", `"delta":{"stop_reason":"end_turn"},"usage":{"output_tokens":0}`)
	event(w, "message_stop", "")
}

func candidate(t Turn) string {
	if t.Shell != "" {
		t.Tool, t.Input = "run_shell_command", `{"command":`+quote(t.Shell)+`}`
	}
	part := `{"text":` + quote(t.Text) + `}`
	if t.Thought != "" {
		part = fmt.Sprintf(`{"thought":true,"text":%s},{"text":%s,"thoughtSignature":%[1]s}`, quote(t.Thought), quote(t.Text))
	}
	if t.Tool != "" {
		part = fmt.Sprintf(`{"functionCall":{"name":%s,"args":%s}}`, quote(t.Tool), t.Input)
	}
	return fmt.Sprintf(`{"candidates":[{"content":{"role":"model","parts":[%s]},"finishReason":"STOP"}],`+
		`"usageMetadata":{"promptTokenCount":%d,"cachedContentTokenCount":%d,"candidatesTokenCount":%d,"totalTokenCount":%d}}`,
		part, InputTokens, CachedTokens, OutputTokens, InputTokens+OutputTokens)
}

func answerGenerate(w http.ResponseWriter, _ Request, t Turn) { data(w, candidate(t)) }

func answerGenerateWhole(w http.ResponseWriter, _ Request, t Turn) {
	reply(w, http.StatusOK, candidate(t))
}

func answerChat(w http.ResponseWriter, r Request, t Turn) {
	if t.Shell != "" {
		t.Tool, t.Input = "bash", `{"command":`+quote(t.Shell)+`,"description":"Run it"}`
	}
	message, finish := `"role":"assistant","content":`+quote(t.Text), "stop"
	if t.Thought != "" {
		message += `,"reasoning_content":` + quote(t.Thought)
	}
	if t.Tool != "" {
		finish = "tool_calls"
		message += fmt.Sprintf(`,"tool_calls":[{"index":0,"id":"call_%d","type":"function",`+
			`"function":{"name":%s,"arguments":%s}}]`, r.N, quote(t.Tool), quote(t.Input))
	}
	head := fmt.Sprintf(`"id":"chat_%d","model":%s`, r.N, quote(r.Model))
	usage := fmt.Sprintf(`"usage":{"prompt_tokens":%d,"prompt_tokens_details":{"cached_tokens":%d},"completion_tokens":%d}`,
		InputTokens, CachedTokens, OutputTokens)
	if !r.Stream {
		const whole = `{%s,"choices":[{"index":0,"message":{%s},"finish_reason":%q}],%s}`
		reply(w, http.StatusOK, fmt.Sprintf(whole, head, message, finish, usage))
		return
	}
	data(w, fmt.Sprintf(`{%s,"choices":[{"index":0,"delta":{%s}}]}`, head, message))
	data(w, fmt.Sprintf(`{%s,"choices":[{"index":0,"delta":{},"finish_reason":%q}]}`, head, finish))
	data(w, fmt.Sprintf(`{%s,"choices":[],%s}`, head, usage))
	data(w, "[DONE]")
}

func reply(w http.ResponseWriter, status int, body string) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	fmt.Fprint(w, body)
}

func refuse(w http.ResponseWriter, r Request, f Failure) {
	status, kind, message, extra := http.StatusInternalServerError, "api_error", "Internal error", ""
	switch f {
	case BadKey:
		// Real servers repeat the key, or a part of it.
		key := r.Header.Get("Authorization") + r.Header.Get("X-Api-Key") + r.Header.Get("X-Goog-Api-Key")
		status, kind, message = http.StatusUnauthorized, "authentication_error", "Refused: "+key
	case UsageLimit:
		reset := time.Now().Add(3 * time.Hour).Unix()
		status, kind, message = http.StatusTooManyRequests, "usage_limit_reached", "You have exhausted your daily quota."
		extra = fmt.Sprintf(`,"resets_at":%d`, reset)
		switch r.API {
		case Messages:
			kind = "rate_limit_error"
			w.Header().Set("Anthropic-Ratelimit-Unified-Status", "rejected")
			w.Header().Set("Anthropic-Ratelimit-Unified-Representative-Claim", "five_hour")
			w.Header().Set("Anthropic-Ratelimit-Unified-Reset", fmt.Sprint(reset))
		case Generate:
			extra = `,"status":"RESOURCE_EXHAUSTED","details":[` +
				`{"@type":"type.googleapis.com/google.rpc.QuotaFailure","violations":[{"quotaId":"RequestsPerDay"}]}]`
		case Chat:
			w.Header().Set("Retry-After", "10800")
		}
	case NotOnPlan:
		status, extra = http.StatusTooManyRequests, `,"status":"RESOURCE_EXHAUSTED"`
		message = "You exceeded your current quota.\n* Quota exceeded for metric: " +
			"generativelanguage.googleapis.com/generate_content_free_tier_requests, limit: 0, model: " + r.Model
	case TooLong:
		status, kind = http.StatusBadRequest, "invalid_request_error"
		message = "prompt is too long: 300000 tokens > 200000 maximum"
		switch r.API {
		case Responses:
			event(w, "response.failed", `"response":{"id":"r","error":{"code":"context_length_exceeded","message":"too long"}}`)
			return
		case Generate:
			message = "The input token count (2000000) exceeds the maximum number of tokens allowed (1048576)."
		}
	}
	if r.API == Generate {
		extra += fmt.Sprintf(`,"code":%d`, status)
	}
	reply(w, status, fmt.Sprintf(`{"type":"error","error":{"type":%q,"message":%s%s}}`, kind, quote(message), extra))
}
