package ledger

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"gainsay/internal/caller"
	"gainsay/internal/code/diff"
	"gainsay/internal/config"
	"gainsay/internal/finding"
	"gainsay/internal/gate"
)

// withFindings returns the git directory of a gated session that has n open blockers.
func withFindings(tb testing.TB, n int) string {
	dir := tb.TempDir()
	res := gate.Result{Round: gate.Round{Stamp: gate.Stamp{Tree: "tree", Content: "content"}, Answered: true}}
	for i := range n {
		code := fmt.Sprintf("total = price * count + extra[%d]", i)
		res.Reported = append(res.Reported, finding.Finding{
			Title:    "The total is wrong",
			Severity: finding.High,
			Section:  finding.Issue,
			Source:   finding.Model,
			File:     "basket.py",
			Line:     i + 1,
			Why:      strings.Repeat("It goes wrong. ", 12),
			Quote:    code,
			Code:     []diff.Row{{Text: code}, {Text: code}, {Text: code}},
		})
	}
	must(At(dir).Update(tb.Context(), func(s *gate.Session) error {
		s.Begin(NewID(), gate.Scope{Kind: gate.ScopeWorktree}, "base")
		s.Arm(gate.Gate{Policy: config.Policy{Config: config.Default()}, Chain: []string{"model"}})
		s.Record(res)
		return nil
	}))
	return dir
}

func put(t *testing.T, name string, data []byte) {
	if err := os.WriteFile(name, data, 0o600); err != nil {
		t.Fatal(err)
	}
}

func waive(s *gate.Session) error { return s.Waive([]string{"F1"}, "", "agreed", "") }

func TestAnEditThatKeepsSizeAndTimeNeverPasses(t *testing.T) {
	l := At(withFindings(t, 1))
	must(l.Update(t.Context(), waive))
	was := must(os.Stat(l.events())).ModTime()
	put(t, l.events(), bytes.ReplaceAll(must(os.ReadFile(l.events())), []byte("high"), []byte("info")))
	if err := os.Chtimes(l.events(), was, was); err != nil {
		t.Fatal(err)
	}
	if _, damage, err := l.Verify(t.Context()); damage == "" {
		t.Errorf("the hook sees no damage: %v", err)
	}
}

func TestARefusedUpdateLeavesNoTrace(t *testing.T) {
	l := At(withFindings(t, 600))
	if _, err := l.Update(t.Context(), func(s *gate.Session) error {
		s.Gate.Policy.MaxRounds = 99
		return errors.Join(waive(s), errors.New("refused"))
	}); err == nil {
		t.Fatal("the error is lost")
	}
	s := must(l.Load(t.Context()))
	if len(s.Blockers()) != 600 || s.Gate.Policy.MaxRounds == 99 {
		t.Errorf("%d blockers, under %+v", len(s.Blockers()), s.Gate.Policy)
	}
	view := must(os.ReadFile(filepath.Join(l.dir, "current.json")))
	notice := []byte(`"notice": "A view of events.jsonl. Editing it changes nothing.",`)
	wantWhole(t, "view", bytes.Replace(view, notice, nil, 1), s)
}

func TestSalvageKeepsTheSealedPolicy(t *testing.T) {
	l := At(withFindings(t, 1))
	events := must(os.ReadFile(l.events()))
	edited := bytes.Replace(events, []byte(`"block":["critical","high","medium"]`), []byte(`"block":[]`), 1)
	put(t, l.events(), edited)
	put(t, l.spare(), edited)
	must(l.Recover(t.Context()))
	if s := must(l.Load(t.Context())); len(s.Blockers()) != 1 || len(l.list(damagedSuffix)) != 1 {
		t.Errorf("%d blockers, and the damaged files %v", len(s.Blockers()), l.list(damagedSuffix))
	}
}

func TestPruning(t *testing.T) {
	l := At(withFindings(t, 1))
	for i := range mostKept + 5 {
		if err := l.SavePatches(fmt.Sprintf("%02d", i), []diff.Patch{{}}); err != nil {
			t.Fatal(err)
		}
	}
	left, fresh := filepath.Join(l.dir, ".tmp-left"), filepath.Join(l.dir, ".tmp-fresh")
	put(t, left, nil)
	put(t, fresh, nil)
	if err := os.Chtimes(left, time.Time{}, time.Now().Add(-time.Hour)); err != nil {
		t.Fatal(err)
	}
	must(l.Update(t.Context(), func(s *gate.Session) error { s.Abandon(""); return nil }))
	if kept := l.list(patchesSuffix); len(kept) != mostKept || kept[0] != "05" || len(l.Sessions()) != 1 {
		t.Errorf("it keeps the diffs %v and the sessions %v", kept, l.Sessions())
	}
	if temps := must(filepath.Glob(filepath.Join(l.dir, ".tmp-*"))); len(temps) != 1 || temps[0] != fresh {
		t.Errorf("it leaves %v", temps)
	}
}

func BenchmarkTenThousandFindings(b *testing.B) {
	dir := withFindings(b, 10_000)
	b.Run("Peek", func(b *testing.B) {
		for b.Loop() {
			if _, _, err := At(dir).Peek(b.Context()); err != nil {
				b.Fatal(err)
			}
		}
	})
	b.Run("Load", func(b *testing.B) {
		for b.Loop() {
			must(At(dir).Load(b.Context()))
		}
	})
	b.Run("LoadThenUpdate", func(b *testing.B) {
		for b.Loop() {
			l := At(dir)
			must(l.Load(b.Context()))
			must(l.Update(b.Context(), func(s *gate.Session) error { s.SetOwner(caller.Agent{ID: NewID()}); return nil }))
		}
	})
}
