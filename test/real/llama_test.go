//go:build real

package realtest

import (
	"encoding/json"
	"net/http"
	"net/url"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gainsay/internal/config"
	"gainsay/internal/model/backend"
)

// startLlama runs llama.cpp's server with the tiny model until the test ends. It returns the server's address.
func (w *world) startLlama(window int) string {
	w.writeHome("tiny.gguf", string(tinyModel(4*uint32(window))))
	address, _ := url.Parse("http://" + freeAddress())
	w.serve(func() bool {
		resp, err := http.Get(address.JoinPath("health").String())
		return err == nil && resp.Body.Close() == nil && resp.StatusCode == http.StatusOK
	}, "llama-server", "--model", filepath.Join(w.Home, "tiny.gguf"), "--port", address.Port(), "--api-key", dummyKey,
		"--ctx-size", strconv.Itoa(window), "--parallel", "1", "--threads", "1", "--seed", "1", "--no-jinja",
		"--chat-template", "chatml")
	return address.String()
}

func TestLlamaCpp(t *testing.T) {
	const window = 4096
	w := newWorld(t)
	address, bodies := record(t, w.startLlama(window))
	w.Env = append(w.Env, "RIGHT="+dummyKey, "WRONG=another-key")
	b := w.reviewer("llama", config.Backend{URL: address, Model: "any name", HeadersEnv: map[string]string{"X-Api-Key": "RIGHT"}})
	if info, err := b.Ready(t.Context()); err != nil || info.MaxPromptBytes != window*3/4*3 {
		t.Fatalf("got %+v, %v; want the server's window, less room for an answer", info, err)
	}
	if second := converseWithServer(t, b, bodies); second.CachedTokens < 500 {
		t.Errorf("the server read the first turn again: %+v", second)
	}

	// The model has a token for each byte, so this passes the estimate and not the server.
	_, err := b.Ask(t.Context(), question(strings.Repeat("x", window+1)))
	wantCause(t, err, backend.TooLong)
	_, err = w.ask("llama", config.Backend{URL: address, APIKeyEnv: "RIGHT", MaxOutputTokens: 3}, question("Review this."))
	wantCause(t, err, backend.BadAnswer)
	_, err = w.ask("llama", config.Backend{URL: address, APIKeyEnv: "WRONG"}, question("Review this."))
	wantCause(t, err, backend.SignedOut)
}

// converseWithServer takes two turns, checks the second on the wire, and returns its reply.
func converseWithServer(t *testing.T, b backend.Backend, bodies func() [][]byte) backend.Reply {
	t.Helper()
	first := question(strings.Repeat("x", 500))
	first.Thread = &backend.Thread{}
	defer first.Thread.Close()
	one, err := b.Ask(t.Context(), first)
	if err != nil || !json.Valid([]byte(one.Text)) {
		t.Fatalf("got %+v, %v", one, err)
	}
	two, err := b.Ask(t.Context(), followUp(first, "SECOND-TURN"))
	if err != nil || !two.Continued || two.InputTokens <= one.InputTokens {
		t.Fatalf("got %+v, %v after %+v", two, err, one)
	}
	type message struct{ Role, Content string }
	var before, after struct{ Messages []message }
	sent := bodies()
	_, _ = json.Unmarshal(sent[len(sent)-2], &before), json.Unmarshal(sent[len(sent)-1], &after)
	want := append(before.Messages, message{"assistant", one.Text}, message{"user", "SECOND-TURN"})
	if len(want) != 4 || !slices.Equal(after.Messages, want) {
		t.Errorf("sent %q, want %q", after.Messages, want)
	}
	return two
}
