package backend

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"gainsay/internal/config"
	"gainsay/test/mock"
)

func serve(t *testing.T, handler http.HandlerFunc) string {
	s := httptest.NewServer(handler)
	t.Cleanup(s.Close)
	return s.URL
}

func TestURLAsPeopleWriteIt(t *testing.T) {
	m := newMachine(t)
	t.Setenv("MY_KEY", " k\r\n")
	var paths []string
	address := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet {
			fmt.Fprint(w, `{"data":[{"id":"only","max_model_len":8000}]}`)
			return
		}
		var body chatRequest
		_ = json.NewDecoder(r.Body).Decode(&body)
		key, whole := r.Header.Get("Authorization"), body.Messages[1].Content == question.Prompt
		paths = append(paths, fmt.Sprintf("%s %s %s %s %t", r.URL.Path, key, body.Model, body.Effort, whole))
		fmt.Fprint(w, `{"model":"only-v2","choices":[{"message":{"content":"{}"}}],`+
			`"usage":{"prompt_tokens":3,"completion_tokens":1}}`)
	})
	for _, suffix := range []string{"", "/", "/v1", "/v1/ ", "/v1/chat/completions"} {
		m.cfg.Backends["mine"] = config.Backend{URL: address + suffix, APIKeyEnv: "MY_KEY"}
		b := m.get("mine")
		reply, err := b.Ask(t.Context(), question)
		wantReply(t, reply, err, Reply{Text: "{}", Model: "only-v2", InputTokens: 3, OutputTokens: 1})
		if info, _ := b.Ready(t.Context()); info.MaxPromptBytes != 18_000 {
			t.Errorf("got %+v", info)
		}
	}
	if want := []string{"/v1/chat/completions Bearer k only high true"}; !slices.Equal(slices.Compact(paths), want) {
		t.Errorf("requests: %q", paths)
	}
}

func TestURLRefusals(t *testing.T) {
	for turn, want := range map[mock.Turn]struct {
		cause Cause
		words string
	}{
		{Fail: mock.BadKey}:      {SignedOut, "Refused: Bearer [hidden]); check the key in MY_LOGIN"},
		{Fail: mock.UsageLimit}:  {UsageLimit, "wait until"},
		{Fail: mock.TooLong}:     {TooLong, "backends.mine.maxPromptBytes"},
		{Fail: mock.ServerError}: {Unreachable, "HTTP 500"},
		{}:                       {BadAnswer, "empty"},
		{Hang: true}:             {TimedOut, "100ms"},
	} {
		m := newMachine(t)
		t.Setenv("MY_LOGIN", "hush")
		server := mock.New(t, mock.Sequence(turn))
		set := config.Backend{URL: server.URL, APIKeyEnv: "MY_LOGIN"}
		if turn.Hang {
			set.Timeout = config.Duration(100 * time.Millisecond)
		}
		m.cfg.Backends["mine"] = set
		_, err := m.ask("mine")
		wantCause(t, err, want.cause, want.words)
		if n := len(server.Requests()); n > 1 && want.cause != Unreachable && want.cause != TooLong {
			t.Errorf("%q took %d requests", want.cause, n)
		}
	}
}

func TestURLBadSettings(t *testing.T) {
	gone := httptest.NewServer(nil)
	gone.Close()
	for _, c := range []struct {
		set   config.Backend
		cause Cause
	}{
		{config.Backend{URL: "hush"}, Misconfigured},
		{config.Backend{URL: gone.URL, APIKeyEnv: "GAINSAY_UNSET"}, SignedOut},
		{config.Backend{URL: gone.URL, HeadersEnv: map[string]string{"api-key": "GAINSAY_UNSET"}}, SignedOut},
		{config.Backend{URL: gone.URL, APIKeyEnv: "hush-a-key"}, SignedOut},
		{config.Backend{URL: "http://me:hush@" + gone.Listener.Addr().String() + "/v1?key=hush"}, Unreachable},
	} {
		m := newMachine(t)
		m.cfg.Backends["mine"] = c.set
		_, err := m.get("mine").Ready(t.Context())
		if wantCause(t, err, c.cause); strings.Contains(err.Error(), "hush") {
			t.Errorf("a secret is in %q", err)
		}
	}
}

// fakeOllama lists a cloud model, an embedding model and a chat model, and answers all else with chat.
func fakeOllama(t *testing.T, chat http.HandlerFunc) string {
	return serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/v1/models":
		case "/api/tags":
			fmt.Fprint(w, `{"models":[{"name":"far","remote_host":"x"},{"name":"embed"},{"name":"coder"}]}`)
		case "/api/show":
			if body, _ := io.ReadAll(r.Body); strings.Contains(string(body), "embed") {
				fmt.Fprint(w, `{"capabilities":["embedding"]}`)
				return
			}
			fmt.Fprint(w, `{"capabilities":["completion","thinking"],`+
				`"model_info":{"general.architecture":"q","q.context_length":131072}}`)
		default:
			chat(w, r)
		}
	})
}

func TestOllamaChoosesALocalChatModelAndNeverCuts(t *testing.T) {
	m := newMachine(t)
	var body []byte
	t.Setenv("OLLAMA_HOST", fakeOllama(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ = io.ReadAll(r.Body)
		fmt.Fprint(w, `{"message":{"thinking":"hm"}}`+"\n"+`{"message":{"content":"{"}}`+"\n"+
			`{"message":{"content":"}"},"done":true,"done_reason":"stop","prompt_eval_count":7,"eval_count":2}`)
	}))
	reply, err := m.ask(Ollama)
	wantReply(t, reply, err, Reply{Text: "{}", Model: "coder", InputTokens: 7, OutputTokens: 2})
	wantWords(t, string(body), `"truncate":false`, `"shift":false`, `"num_ctx":16384`, `"format":{"type":"object"}`)
}

func TestOllamaThinksAsAskedAndGrowsItsContextForAnAnswer(t *testing.T) {
	for effort, want := range map[string]string{
		"none": "false 8192,false 16384,false 32768",
		"low":  `"low" 16384,"low" 32768`,
		"max":  "true 16384,true 32768",
	} {
		m := newMachine(t)
		var sent []string
		m.cfg.Backends[Ollama] = config.Backend{Effort: effort, URL: fakeOllama(t, func(w http.ResponseWriter, r *http.Request) {
			var body ollamaRequest
			_ = json.NewDecoder(r.Body).Decode(&body)
			sent = append(sent, fmt.Sprintf("%s %d", body.Think, body.Options.Context))
			if body.Options.Context < 20_000 {
				fmt.Fprint(w, `{"message":{"content":"{"},"done":true,"done_reason":"length","eval_count":7000}`)
				return
			}
			fmt.Fprint(w, `{"message":{"content":"{}"},"done":true,"done_reason":"stop"}`)
		})}
		reply, err := m.ask(Ollama)
		wantReply(t, reply, err, Reply{Text: "{}", Model: "coder"})
		if got := strings.Join(sent, ","); got != want {
			t.Errorf("%s: sent %s", effort, got)
		}
	}
}

func TestServersHalfAnswersAreFailures(t *testing.T) {
	elsewhere := serve(t, func(http.ResponseWriter, *http.Request) { t.Error("a redirect was followed") })
	const outOfTokens = `{"message":{"content":"{}"},"done":true,"done_reason":"length",` +
		`"choices":[{"message":{"content":"{}"},"finish_reason":"length"}]}`
	say := func(body string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, body) }
	}
	for name, c := range map[string]struct {
		handler http.HandlerFunc
		cause   Cause
	}{
		"web page":   {say("<html>"), BadAnswer},
		"no ending":  {say(`{"message":{"content":"{}"}}`), BadAnswer},
		"length":     {say(outOfTokens), BadAnswer},
		"late error": {say(`{"error":{"message":"out of memory"}}`), OutOfMemory},
		"redirect":   {http.RedirectHandler(elsewhere, http.StatusTemporaryRedirect).ServeHTTP, Misconfigured},
		"endless": {func(w http.ResponseWriter, _ *http.Request) {
			for chunk, err := make([]byte, 1<<20), error(nil); err == nil; {
				_, err = w.Write(chunk)
			}
		}, BadAnswer},
	} {
		for _, reviewer := range []string{Ollama, "mine"} {
			t.Run(reviewer+"/"+name, func(t *testing.T) {
				m := newMachine(t)
				m.cfg.Backends[reviewer] = config.Backend{URL: fakeOllama(t, c.handler)}
				_, err := m.ask(reviewer)
				wantCause(t, err, c.cause)
			})
		}
	}
}

func TestPlainHTTPNeverGoesThroughAProxy(t *testing.T) {
	t.Setenv("HTTP_PROXY", "http://proxy.example")
	req := httptest.NewRequest(http.MethodPost, "http://gpu.example:11434/api/chat", nil)
	if proxy, err := client.Transport.(*http.Transport).Proxy(req); proxy != nil || err != nil {
		t.Errorf("got %v, %v", proxy, err)
	}
}

func TestOllamaAddress(t *testing.T) {
	for written, want := range map[string]string{
		"": "http://127.0.0.1:11434", "0.0.0.0": "http://127.0.0.1:11434", ":1234": "http://127.0.0.1:1234",
		"box": "http://box:11434", ` "box:1" `: "http://box:1", "::1": "http://[::1]:11434", "[::1]:2": "http://[::1]:2",
		"http://box": "http://box", "https://box/ollama/": "https://box/ollama", "http://box:3/v1": "http://box:3",
	} {
		if got, err := ollamaAddress(written); err != nil || got.String() != want {
			t.Errorf("%q gave %v, %v; want %s", written, got, err, want)
		}
	}
	if _, err := ollamaAddress("ftp://box"); err == nil {
		t.Error("ftp was accepted")
	}
}
