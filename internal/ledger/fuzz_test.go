package ledger_test

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"gainsay/internal/caller"
	"gainsay/internal/cli/term"
	"gainsay/internal/command/assess"
	"gainsay/internal/command/review"
	"gainsay/internal/command/session"
	"gainsay/internal/config"
	"gainsay/internal/finding"
	"gainsay/internal/gate"
	"gainsay/internal/ledger"
	"gainsay/internal/report"
)

func fixture(tb testing.TB, name string) []byte {
	data, err := os.ReadFile("testdata/format1/" + name)
	if err != nil {
		tb.Fatal(err)
	}
	return data
}

// splice puts text in place of some lines of the fixture's events. Random bytes alone would rarely get past line 1.
func splice(events []byte, at, drop uint8, text []byte) []byte {
	lines := slices.Collect(bytes.Lines(events))
	from := min(int(at), len(lines))
	return bytes.Join(slices.Replace(lines, from, min(from+int(drop), len(lines)), append(slices.Clip(text), '\n')), nil)
}

var oddLines = []string{
	`{"finding":{"id":"F99","section":"issue","severity":"high","source":"model","line":-5,"code":[{"number":-1}]}}`,
	`{"step":{"id":"F1","state":"closed","resolution":"duplicate","duplicateOf":"F1","exception":true,"round":99}}`,
	`{"begin":{"format":1,"id":"../outside"}}`, `{"arm":{"chain":[""]}}`, `{"block":[]}`,
	`{"round":{"number":-1}}`, `{"verified":{}}`,
	`{"assessment":{"id":"A1","mode":"task","state":"undecided","asked":true}}`,
	`{"void":""}`, `{"end":{"verdict":"clean"}}`, `{"move":{"id":"F1"}}`,
}

// use does to a session all that the commands do.
func use(t *testing.T, s *gate.Session) {
	st := s.Summary()
	facts := gate.Facts{Is: func(gate.Stamp) bool { return true }}
	if stop := st.Stop(facts, 0); len(stop.Block)+len(stop.Tell) >= 2000 {
		t.Errorf("the hook's answer is too long: %+v", stop)
	}
	status := &session.Status{Session: s, Decision: st.Decide(facts), Policy: new(config.Default())}
	page := &term.Page{}
	page.Status(status)
	page.Final(status)
	page.Worklist(status, s.Findings)
	page.Sessions([]*gate.Session{s}, nil)
	page.Review(&review.Result{Session: s})
	res := gate.Result{Ran: []finding.Source{finding.Rules}}
	for _, f := range s.Findings {
		page.Story(f)
		res.Reported = append(res.Reported, *f)
		res.Rulings = append(res.Rulings, gate.Ruling{ID: f.ID, Resolved: true, Seen: len(f.History)})
	}
	for _, a := range s.Assessments {
		page.Assessment(&assess.Result{Assessment: *a})
	}
	for _, format := range report.Formats {
		_ = report.Write(io.Discard, format, report.Report{Session: s, Decision: s.Ended()}) // an error is a fine answer
	}
	if s.Active() {
		s.Record(res)
		_ = s.Resolve(gate.Claim{IDs: []string{"F1"}, As: finding.FalsePositive, Note: "no"})
		_, _ = s.Decide(gate.Opinion{Verdict: gate.VerdictPass}, caller.Builder, gate.Stamp{})
		_ = s.Waive([]string{gate.TaskID, "F2"}, "", "yes", "")
		s.Distrust()
		s.Abandon("")
	}
}

// The archive has no seal, so whatever replays must be safe to use.
func FuzzReplay(f *testing.F) {
	events := fixture(f, "gainsay/events.jsonl")
	for _, line := range oddLines {
		f.Add(uint8(255), uint8(0), []byte(line))
		f.Add(uint8(1), uint8(255), []byte(line))
	}
	f.Fuzz(func(t *testing.T, at, drop uint8, text []byte) {
		if s, err := ledger.Replay(splice(events, at, drop, text)); err == nil {
			use(t, s)
		}
	})
}

func FuzzRecover(f *testing.F) {
	events, seal := fixture(f, "gainsay/events.jsonl"), fixture(f, "gainsay-seal/seal")
	for i, line := range oddLines {
		f.Add(uint8(i*5), uint8(i%3*100), []byte(line), uint16(i%2*65535))
	}
	f.Fuzz(func(t *testing.T, at, drop uint8, text []byte, sealKept uint16) {
		dir, edited := t.TempDir(), splice(events, at, drop, text)
		sealed := int(sealKept) >= len(seal)
		cutSeal := seal[:min(int(sealKept), len(seal))]
		for name, data := range map[string][]byte{"gainsay/events.jsonl": edited, "gainsay-seal/seal": cutSeal} {
			name = filepath.Join(dir, name)
			if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, data, 0o600)); err != nil {
				t.Fatal(err)
			}
		}
		l := ledger.At(dir)
		st, damage, err := l.Peek(t.Context())
		if err != nil || sealed && !st.Gated || damage == "" && len(edited) != len(events) {
			t.Fatalf("the hook sees the gate %t, the damage %q and the error %v", st.Gated, damage, err)
		}
		_, err = l.Recover(t.Context())
		if _, newer := errors.AsType[*ledger.FormatError](err); newer && !sealed {
			return
		}
		s, loadErr := l.Load(t.Context())
		if err = errors.Join(err, loadErr); err != nil {
			t.Fatal(err)
		}
		if sealed && !s.Gated() || s.Ended().Verdict.Passed() {
			t.Fatalf("after recovery it is gated: %t, and %s", s.Gated(), s.Ended().Verdict)
		}
		use(t, s)
	})
}
