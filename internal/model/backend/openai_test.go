package backend

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"gainsay/internal/config"
	"gainsay/test/mock"
)

const wholeAnswer = `{"choices":[{"message":{"content":"{}"}}]}`

// chatServer makes "mine" a server that has no list of models.
func (m *machine) chatServer(t *testing.T, set config.Backend, chat func(w http.ResponseWriter, r *http.Request, body string)) {
	set.URL = serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet {
			http.NotFound(w, r)
			return
		}
		body, _ := io.ReadAll(r.Body)
		chat(w, r, string(body))
	})
	m.cfg.Backends["mine"] = set
}

func delta(fields string) string { return `data: {"choices":[{"delta":{` + fields + "}}]}\n\n" }

func finish(reason string) string {
	return `data: {"choices":[{"finish_reason":"` + reason + "\"}]}\n\n"
}

func TestShapesOfReplies(t *testing.T) {
	const done = "data: [DONE]\n\n"
	const indented = "\ufeff\n {\n \"choices\": [\n {\"message\": {\"content\": \"{}\"}}\n ],\n \"error\": null\n}\n"
	open, closed := delta(`"content":"{"`), delta(`"content":"}"`)
	parts := `[{"type":"thinking","text":"{\"draft\":1}"},{"type":"text","text":"{"},{"type":"text","text":"}"}]`
	for name, c := range map[string]struct {
		body  string
		cause Cause
	}{
		"whole":               {body: wholeAnswer},
		"indented":            {body: indented},
		"list of parts":       {body: `{"choices":[{"message":{"content":` + parts + `}}]}`},
		"streamed parts":      {body: delta(`"content":`+parts) + done},
		"comments and CRLF":   {body: strings.ReplaceAll(": wait\n\nevent: message\n"+open+"id: 1\n"+closed+done, "\n", "\r\n")},
		"no last event":       {body: open + closed + strings.TrimSpace(finish("stop"))},
		"no empty lines":      {body: strings.ReplaceAll(open+closed+done, "\n\n", "\n")},
		"event on two lines":  {body: "data:{\"choices\":\ndata:[{\"delta\":{\"content\":\"{}\"}}]}\n\n" + done},
		"no choices at first": {body: "data: {\"choices\":[]}\n\n" + delta(`"content":null`) + open + closed + done},
		"repeated at the end": {body: open + closed + "data: " + wholeAnswer + "\n\n" + done},
		"pings":               {body: "event: ping\ndata: ping\n\n" + open + "data: keep-alive\n\n" + closed + done},
		"an empty error":      {body: `{"error":{},` + wholeAnswer[1:]},
		"torn after the end":  {body: open + closed + finish("stop") + "data: {\"usa\n\n"},
		"reasoning":           {body: delta(`"reasoning":"{\"a\":1}"`) + delta(`"reasoning_content":"b"`) + open + closed + done},

		"reasoning alone": {delta(`"reasoning_content":"{}"`) + finish("stop") + done, BadAnswer},
		"broken off":      {open + closed, BadAnswer},
		"a lost piece":    {open + "data: {\"choi\n\n" + closed + done, BadAnswer},
		"out of tokens":   {open + closed + finish("length") + done, BadAnswer},
		"aborted":         {open + closed + finish("abort") + done, BadAnswer},
		"filtered":        {open + closed + finish("content_filter") + done, BadAnswer},
		"late error":      {open + closed + `data: {"error":{"code":500,"message":"Compute error."}}`, OutOfMemory},
	} {
		t.Run(name, func(t *testing.T) {
			m := newMachine(t)
			m.chatServer(t, config.Backend{}, func(w http.ResponseWriter, _ *http.Request, _ string) { fmt.Fprint(w, c.body) })
			reply, err := m.ask("mine")
			if c.cause == "" {
				wantReply(t, reply, err, Reply{Text: "{}"})
			} else {
				wantCause(t, err, c.cause)
			}
		})
	}
}

func TestRefusedOptionsAreLeftOutOnce(t *testing.T) {
	for name, c := range map[string]struct {
		// The server refuses a body that holds one of the words.
		words   []string
		message string
		limit   int
		// tries counts the requests for two answers.
		tries int
		kept  string
	}{
		"effort":        {[]string{"effort"}, "unknown reasoning_effort", 0, 4, `"max_tokens":100000`},
		"schema":        {[]string{"response_format"}, "no response_format", 0, 3, "xhigh"},
		"usage":         {[]string{"stream_options"}, "extra input: stream_options", 0, 3, `"stream":true`},
		"stream":        {[]string{`"stream":true`}, "verify your organization to stream", 0, 3, "json_schema"},
		"high limit":    {[]string{"100000", "32768"}, "max_tokens is too large", 0, 4, `"max_tokens":8192`},
		"window":        {[]string{"100000"}, "maximum context length is 50000", 0, 4, `"max_tokens":32768`},
		"limit's name":  {[]string{"max_tokens"}, "use max_completion_tokens", 900, 3, `"max_completion_tokens":900`},
		"system role":   {[]string{`"role":"system"`}, "System role not supported", 0, 3, question.System},
		"no reason":     {[]string{"effort", "response_format"}, "bad field", 900, 8, `"max_tokens":900`},
		"wrong guesses": {[]string{"response_format"}, "bad field", 0, 9, `"max_tokens":100000`},
	} {
		t.Run(name, func(t *testing.T) {
			m := newMachine(t)
			var sent []string
			m.chatServer(t, config.Backend{MaxOutputTokens: c.limit}, func(w http.ResponseWriter, _ *http.Request, body string) {
				sent = append(sent, body)
				if containsAny(body, c.words...) {
					http.Error(w, c.message, http.StatusBadRequest)
					return
				}
				fmt.Fprint(w, wholeAnswer)
			})
			b, deep := m.get("mine"), question
			deep.Deep = true
			for range 2 {
				reply, err := b.Ask(t.Context(), deep)
				wantReply(t, reply, err, Reply{Text: "{}"})
			}
			if len(sent) != c.tries || !strings.Contains(sent[c.tries-1], c.kept) {
				t.Errorf("sent:\n%s", strings.Join(sent, "\n"))
			}
		})
	}
}

func TestOnlyFailuresThatMayPassAreRetried(t *testing.T) {
	const dropConnection = 0
	for _, c := range []struct {
		status              int
		message, retryAfter string
		failures, requests  int
		cause               Cause
	}{
		{429, "slow down", "0.01", 2, 3, ""},
		{503, "busy", time.Now().Add(-time.Hour).Format(http.TimeFormat), 1, 2, ""},
		{502, "<html>", "", 3, 4, ""},
		{200, `{"error":{"message":"Overloaded"}}`, "", 1, 2, ""},
		{dropConnection, "", "", 1, 2, ""},
		{500, "broken", "", 99, triesAfterFault, Unreachable},
		{429, "slow down", "", 99, triesThrottled, UsageLimit},
		{429, "slow down", "3600", 99, 1, UsageLimit},
		{429, "insufficient_quota", "", 99, 1, UsageLimit},
		{500, "Compute error.", "", 99, 1, OutOfMemory},
		{401, "no", "", 99, 1, SignedOut},
	} {
		m := newMachine(t)
		var requests atomic.Int64
		m.chatServer(t, config.Backend{}, func(w http.ResponseWriter, _ *http.Request, _ string) {
			switch {
			case int(requests.Add(1)) > c.failures:
				fmt.Fprint(w, wholeAnswer)
			case c.status == dropConnection:
				panic(http.ErrAbortHandler)
			default:
				w.Header().Set("Retry-After", c.retryAfter)
				http.Error(w, c.message, c.status)
			}
		})
		_, err := m.ask("mine")
		if int(requests.Load()) != c.requests || (err != nil || c.cause != "") && !failedBy(err, c.cause) {
			t.Errorf("%+v: %v after %d requests", c, err, requests.Load())
		}
	}
}

// The server throttles the first request of every part, once all of them have arrived.
func TestThrottledPartsGoOneAtATime(t *testing.T) {
	m := newMachine(t)
	var arrived, running atomic.Int64
	var together sync.WaitGroup
	together.Add(hostedParallel)
	m.chatServer(t, config.Backend{}, func(w http.ResponseWriter, _ *http.Request, _ string) {
		if arrived.Add(1) <= hostedParallel {
			together.Done()
			together.Wait()
			http.Error(w, "slow down", http.StatusTooManyRequests)
			return
		}
		if running.Add(1) > 1 {
			t.Error("two requests ran at once")
		}
		time.Sleep(10 * time.Millisecond)
		running.Add(-1)
		fmt.Fprint(w, wholeAnswer)
	})
	b := m.hurried("mine")
	var parts sync.WaitGroup
	for range hostedParallel {
		parts.Go(func() {
			if _, err := b.Ask(t.Context(), question); err != nil {
				t.Error(err)
			}
		})
	}
	parts.Wait()
}

func TestAServerThatFallsSilentIsGivenUp(t *testing.T) {
	m := newMachine(t)
	m.chatServer(t, config.Backend{}, func(w http.ResponseWriter, r *http.Request, _ string) {
		fmt.Fprint(w, delta(`"content":"{"`))
		w.(http.Flusher).Flush()
		<-r.Context().Done()
	})
	b := m.hurried("mine")
	d := b.(*reviewer).driver.(*openAI)
	d.timeout = 100 * time.Millisecond
	_, err := b.Ask(t.Context(), question)
	wantCause(t, err, TimedOut, "silent")
}

func TestAFinishedAnswerOutlivesSilence(t *testing.T) {
	m := newMachine(t)
	m.chatServer(t, config.Backend{}, func(w http.ResponseWriter, r *http.Request, _ string) {
		fmt.Fprint(w, delta(`"content":"{}"`)+finish("stop"))
		w.(http.Flusher).Flush()
		<-r.Context().Done()
	})
	b := m.hurried("mine")
	b.(*reviewer).driver.(*openAI).timeout = 2 * time.Second
	reply, err := b.Ask(t.Context(), question)
	wantReply(t, reply, err, Reply{Text: "{}"})
}

func TestARequestDoesNotExpireInTheQueue(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newPacer()
		for range hostedParallel - 1 {
			p.places <- struct{}{}
			p.easeOff(0)
		}
		p.places <- struct{}{} // this request keeps the last place and never ends
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		if err := p.enter(ctx); err != nil {
			t.Error(err)
		}
	})
}

func TestHeadersComeFromTheEnvironmentAndAreNeverShown(t *testing.T) {
	m := newMachine(t)
	t.Setenv("AZURE", "hush")
	set := config.Backend{HeadersEnv: map[string]string{"api-key": "AZURE"}}
	m.chatServer(t, set, func(w http.ResponseWriter, r *http.Request, _ string) {
		http.Error(w, "refused "+r.Header.Get("Api-Key")+r.Header.Get("Authorization")+".", http.StatusUnauthorized)
	})
	_, err := m.ask("mine")
	wantCause(t, err, SignedOut, "refused [hidden].", "check the key in AZURE")
}

func TestAServersConversationKeepsItsReasoningAndOnlyWholeTurns(t *testing.T) {
	m := newMachine(t)
	answer := mock.Turn{Thought: "hm", Text: "{}"}
	server := mock.New(t, mock.Sequence(answer, answer, mock.Turn{Thought: "lost"}, answer))
	m.cfg.Backends["mine"] = config.Backend{URL: server.URL}
	b, req := m.get("mine"), question
	req.Thread = &Thread{}
	var replies []Reply
	for _, req.FollowUp = range []string{"", "second", "third", "fourth"} {
		reply, _ := b.Ask(t.Context(), req)
		replies = append(replies, reply)
	}
	if !replies[1].Continued || replies[1].CachedTokens != mock.CachedTokens || replies[1].Text != "{}" || replies[3].Continued {
		t.Errorf("got %+v", replies)
	}
	sent := make([]chatRequest, 4)
	for i, r := range server.Requests() {
		_ = json.Unmarshal(r.Body, &sent[i])
	}
	want := append(sent[0].Messages,
		chatMessage{"assistant", "{}", reasoning{ReasoningContent: "hm"}}, chatMessage{Role: "user", Content: "second"})
	if !slices.Equal(sent[1].Messages, want) || !slices.Equal(sent[3].Messages, sent[0].Messages) {
		t.Errorf("sent %+v", sent)
	}
}

func TestAModelThatIsNotListedIsUnproven(t *testing.T) {
	for body, status := range map[string]int{"no list": 404, `{"data":[{"id":"a"},{"id":"b"}]}`: 200} {
		m := newMachine(t)
		address := serve(t, func(w http.ResponseWriter, _ *http.Request) { http.Error(w, body, status) })
		m.cfg.Backends["mine"] = config.Backend{URL: address, Model: "c"}
		if err := Examine(t.Context(), m.hurried("mine")); !errors.Is(err, ErrUnproven) {
			t.Errorf("%s: %v", body, err)
		}
	}
}

func TestExamineReadsTheListOfModels(t *testing.T) {
	for _, c := range []struct {
		status int
		body   string
		cause  Cause
	}{
		{200, `{"data":[{"id":"a"}]}`, ""},
		{200, `{"data":[{"id":"a"},{"id":"b"}]}`, Misconfigured},
		{200, "<html>", BadAnswer},
		{401, "no", SignedOut},
		{503, "Loading model", Unreachable},
	} {
		m := newMachine(t)
		address := serve(t, func(w http.ResponseWriter, _ *http.Request) { http.Error(w, c.body, c.status) })
		m.cfg.Backends["mine"] = config.Backend{URL: address}
		if err := Examine(t.Context(), m.hurried("mine")); (err != nil || c.cause != "") && !failedBy(err, c.cause) {
			t.Errorf("%+v: %v", c, err)
		}
	}
}
