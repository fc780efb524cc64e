//go:build real

package realtest

import (
	"context"
	"encoding/json"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"gainsay/internal/config"
	"gainsay/internal/model/backend"
	"gainsay/internal/proc"
)

// startOllama runs a real server, with no models, until the test ends. It returns the server's address.
func (w *world) startOllama() string {
	w.t.Helper()
	port := httptest.NewServer(nil)
	port.Close()
	w.Env = append(w.Env, "OLLAMA_HOST="+port.Listener.Addr().String(), "OLLAMA_NO_CLOUD=1")

	ctx, stop := context.WithCancel(context.Background())
	serve, ended := w.command("ollama", "serve"), make(chan proc.Result, 1)
	go func() {
		res, _ := proc.Run(ctx, serve)
		ended <- res
	}()
	w.t.Cleanup(func() {
		stop()
		if res := <-ended; w.t.Failed() {
			w.t.Logf("the server's log ends:\n%s", res.Stderr[max(0, len(res.Stderr)-4000):])
		}
	})
	for tries := 0; w.run("ollama", "list").Code != 0; tries++ {
		if tries == 300 {
			w.t.Fatal("ollama did not start")
		}
		time.Sleep(100 * time.Millisecond)
	}
	return port.URL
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

	// The model has a token for each byte, so the count shows that nothing was dropped.
	for _, c := range []struct {
		why, name string
		set       config.Backend
		size      int
	}{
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
