package hook_test

import (
	"bytes"
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"gainsay/internal/caller"
	"gainsay/internal/config"
	"gainsay/internal/finding"
	"gainsay/internal/gate"
	"gainsay/internal/hook"
	"gainsay/internal/ledger"
)

// Whatever a host sends, the stop hook answers with at most one short reply, and the blocks of a turn end.
func FuzzStopHookInput(f *testing.F) {
	for _, input := range []string{
		``, `null`, `[]`, `{`, "\xff\xfe{\x00}\x00", `{"cwd":7,"session_id":{}}`,
		`{"cwd":"no\u0000where"}`, `{"stop_hook_active":"true"}`, `{} {}`,
		`{"hook_event_name":"Stop","session_id":"owner","cwd":".","stop_hook_active":true,"prompt_id":"p"}`,
		`{"hook_event_name":"AfterAgent","session_id":"another","stop_hook_active":false,"turn_id":"t"}`,
	} {
		f.Add([]byte(input))
	}
	for _, name := range []string{"XDG_CACHE_HOME", "HOME", "LocalAppData", "CLAUDE_PROJECT_DIR"} {
		f.Setenv(name, f.TempDir())
	}
	dir, policy := f.TempDir(), config.Default()
	l := ledger.At(filepath.Join(dir, ".git"))
	if _, err := l.Update(f.Context(), func(s *gate.Session) error {
		s.Begin(ledger.NewID(), gate.Scope{Kind: gate.ScopeWorktree}, "base")
		s.Arm(gate.Gate{Policy: config.Policy{Config: policy}, Chain: []string{"model"}})
		s.SetOwner(caller.Agent{ID: "owner"})
		blocker := finding.Finding{Severity: finding.High, Section: finding.Issue, Source: finding.Model}
		s.Record(gate.Result{Reported: []finding.Finding{blocker}})
		return nil
	}); err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, input []byte) {
		var sent struct {
			Cwd     any `json:"cwd"`
			Session any `json:"session_id"`
			Active  any `json:"stop_hook_active"`
		}
		_ = json.NewDecoder(bytes.NewReader(input)).Decode(&sent) // garbage leaves it empty
		if cwd, _ := sent.Cwd.(string); cwd != "" && !filepath.IsLocal(cwd) {
			t.Skip("the test stays in its own folder")
		}
		t.Chdir(dir)
		for blocks := 0; ; blocks++ {
			var out bytes.Buffer
			hook.Hook(t.Context(), "stop", bytes.NewReader(input), &out, hook.Program{})
			var reply struct{ Decision, Reason, SystemMessage string }
			if session, _ := sent.Session.(string); out.Len() == 0 && session != "" && session != "owner" {
				return
			}
			err := json.Unmarshal(out.Bytes(), &reply)
			if err != nil || out.Len() >= 2000 || !strings.HasSuffix(reply.Reason+reply.SystemMessage, "\nNext: gainsay fix") {
				t.Fatalf("the reply is %q", out.String())
			}
			if reply.Decision == "" || sent.Active == false { // each of those begins a turn
				return
			}
			if blocks == policy.MaxBlocks {
				t.Fatal("it blocks without end")
			}
		}
	})
}
