package memory

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"
)

// A decision's id names a file, and anyone may have written a shared decision.
func FuzzParseDecision(f *testing.F) {
	f.Add([]byte(`{"id": "D0123456789", "resolution": "accepted_risk", "severity": "high", "codeId": "c", "file": "a"}`))
	f.Add([]byte(`{"id": "D0/../../01", "resolution": "accepted_risk", "severity": "high", "codeId": "c"}`))
	f.Add([]byte(`{"id": "D0123456789", "resolution": "fixed", "severity": "high", "codeId": "c"}`))
	f.Add([]byte(`null`))
	f.Fuzz(func(t *testing.T, data []byte) {
		d, ok := ParseDecision(data)
		if !ok {
			return
		}
		m := At("git")
		if filepath.Dir(m.fileOf(d)) != m.decisionsDir() || d.CodeID == "" || d.Resolution == "fixed" {
			t.Fatalf("accepted %+v", d)
		}
		stored, _ := json.Marshal(d)
		if again, ok := ParseDecision(stored); !ok || again.Finding().CodeID != d.CodeID || again.ID != d.ID {
			t.Errorf("%+v is read back as %+v", d, again)
		}
	})
}

// Whatever the index says, only a review of an edit covers it, and that brings its finding.
func FuzzIndex(f *testing.F) {
	m := At(f.TempDir())
	reviewed, other := edit("a", "0", "1"), edit("b", "0", "1")
	remember(f, m, failing(reviewed))
	id := m.IDs()[0]
	for _, seed := range []string{"", id, id[:9], id + "\n", "../reviews/" + id, "\x00"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, tail string) {
		for _, key := range []string{versionKey(reviewed.From), versionKey(other.From), blockedKey("main", "")} {
			if err := os.WriteFile(m.shardOf(key), []byte("\n"+key+tail), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		got := recallOf(m, reviewed, other)
		left := m.LeftOn(LeftQuery{Names: []string{"main"}})
		if got.Covered["b"] || got.Covered["a"] && len(got.Findings) != 1 || len(left) > 0 {
			t.Errorf("got %+v", got)
		}
	})
}
