//go:build real

package realtest

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"gainsay/internal/config"
	"gainsay/internal/model/backend"
	"gainsay/internal/proc"
)

func freeAddress() string {
	port := httptest.NewServer(nil)
	port.Close()
	return port.Listener.Addr().String()
}

// serve runs a server until the test ends, and returns once it is up.
func (w *world) serve(up func() bool, name string, args ...string) {
	w.t.Helper()
	ctx, stop := context.WithCancel(context.Background())
	cmd, ended := w.command(name, args...), make(chan proc.Result, 1)
	go func() {
		res, _ := proc.Run(ctx, cmd)
		ended <- res
	}()
	w.t.Cleanup(func() {
		stop()
		if res := <-ended; w.t.Failed() {
			w.t.Logf("the server's log ends:\n%s", res.Stderr[max(0, len(res.Stderr)-4000):])
		}
	})
	for tries := 0; !up(); tries++ {
		if tries == 300 || len(ended) > 0 {
			w.t.Fatalf("%s did not start", name)
		}
		time.Sleep(100 * time.Millisecond)
	}
}

// record stands in front of a server. It returns its own address, and a function that lists the bodies posted so far.
func record(t *testing.T, address string) (string, func() [][]byte) {
	target, _ := url.Parse(address)
	proxy := httputil.NewSingleHostReverseProxy(target)
	var mu sync.Mutex
	var bodies [][]byte
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		mu.Lock()
		bodies = append(bodies, body)
		mu.Unlock()
		r.Body = io.NopCloser(bytes.NewReader(body))
		proxy.ServeHTTP(w, r)
	}))
	t.Cleanup(front.Close)
	return front.URL, func() [][]byte {
		mu.Lock()
		defer mu.Unlock()
		return slices.Clone(bodies)
	}
}

// startOllama runs a real server, with no models, until the test ends. It returns the server's address.
func (w *world) startOllama() string {
	w.t.Helper()
	address := freeAddress()
	w.Env = append(w.Env, "OLLAMA_HOST="+address, "OLLAMA_NO_CLOUD=1")
	w.serve(func() bool { return w.run("ollama", "list").Code == 0 }, "ollama", "serve")
	return "http://" + address
}

func TestOllama(t *testing.T) {
	const window = 12 << 10
	w := newWorld(t)
	address := w.startOllama()

	_, err := w.ask("ollama", config.Backend{}, question("Review this."))
	wantCause(t, err, backend.Misconfigured)

	w.writeHome("tiny.gguf", string(tinyModel(window)))
	w.writeHome("Modelfile", "FROM ./tiny.gguf\nTEMPLATE \"{{ .System }} {{ .Prompt }}\"\n"+
		"PARAMETER seed 1\nPARAMETER num_thread 1\n")
	if out := w.run("ollama", "create", "tiny", "-f", filepath.Join(w.Home, "Modelfile")); out.Code != 0 {
		t.Fatal(out)
	}

	front, bodies := record(t, address)
	converseWithServer(t, w.reviewer("ollama", config.Backend{URL: front, Effort: "none"}), bodies)
	if last := bodies()[len(bodies())-1]; !bytes.Contains(last, []byte(`"think":false`)) {
		t.Errorf("thinking was not turned off in %s", last)
	}
	if loaded := w.run("ollama", "ps"); !strings.Contains(loaded.Stdout, " 8192 ") {
		t.Errorf("a small prompt did not load the smallest context: %s", loaded)
	}

	// The model has a token for each byte, so the count shows that nothing was dropped.
	for _, c := range []struct {
		why, name string
		set       config.Backend
		size      int
	}{
		{"a model that cannot think is not asked to", "ollama", config.Backend{Effort: "high"}, 100},
		{"the only model is chosen", "ollama", config.Backend{}, 100},
		{"a prompt past the first estimate arrives whole", "ollama", config.Backend{Model: "tiny:latest"}, 8500},
		{"its OpenAI API works, though it refuses an effort", "local", config.Backend{URL: address + "/v1"}, 100},
	} {
		reply, err := w.ask(c.name, c.set, question(strings.Repeat("x", c.size)))
		var answer struct{ OK *bool }
		if err != nil || json.Unmarshal([]byte(reply.Text), &answer) != nil || answer.OK == nil ||
			reply.Model != "tiny:latest" || reply.InputTokens < c.size || reply.OutputTokens == 0 {
			t.Errorf("%s: got %+v, %v", c.why, reply, err)
		}
	}

	_, err = w.ask("ollama", config.Backend{}, question(strings.Repeat("x", window+1)))
	wantCause(t, err, backend.TooLong)

	_, err = w.ask("ollama", config.Backend{Model: "absent"}, question("Review this."))
	wantCause(t, err, backend.Misconfigured)
	if !strings.Contains(err.Error(), "ollama pull absent") {
		t.Error("the error does not say how to get the model")
	}
}
