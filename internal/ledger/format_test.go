package ledger

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"reflect"
	"strings"
	"testing"

	"gainsay/internal/gate"
	"gainsay/internal/ledger/memory"
)

// Each of these was written by the commands of the first release with that format, and is never to be written again.
const (
	format1 = "testdata/format1"
	format2 = "testdata/format2"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// lacks returns the first value in was that now does not have. A later release may add fields.
func lacks(path string, was, now any) string {
	switch was := was.(type) {
	case map[string]any:
		fields, _ := now.(map[string]any)
		for key, value := range was {
			if lost := lacks(path+"."+key, value, fields[key]); lost != "" {
				return lost
			}
		}
	case []any:
		list, _ := now.([]any)
		if len(list) != len(was) {
			return fmt.Sprintf("%s has %d elements, and had %d", path, len(list), len(was))
		}
		for i := range was {
			if lost := lacks(fmt.Sprint(path, ".", i), was[i], list[i]); lost != "" {
				return lost
			}
		}
	default:
		if was != now {
			return fmt.Sprintf("%s is %v, and was %v", path, now, was)
		}
	}
	return ""
}

func wantWhole(t *testing.T, name string, was []byte, now any) {
	t.Helper()
	var before, after any
	if json.Unmarshal(was, &before) != nil || json.Unmarshal(must(json.Marshal(now)), &after) != nil {
		t.Fatalf("%s is not JSON", name)
	}
	if lost := lacks(name, before, after); lost != "" {
		t.Error(lost)
	}
}

// openWhole opens a copy of a stored ledger, and checks that its session, its seal and each
// of its events have all that they had. kinds is how many kinds of event the fixture holds.
func openWhole(t *testing.T, fixture string, kinds int) (dir string) {
	dir = t.TempDir()
	if err := os.CopyFS(dir, os.DirFS(fixture)); err != nil {
		t.Fatal(err)
	}
	l := At(dir)
	wantWhole(t, "session", must(os.ReadFile(fixture+"/session.json")), must(l.Load(t.Context())))

	sealed, _, _ := bytes.Cut(must(os.ReadFile(l.sealFile())), []byte("\n"))
	var stored struct {
		Now struct{ Standing json.RawMessage }
	}
	peeked, damage, err := l.Peek(t.Context())
	if err != nil || damage != "" || json.Unmarshal(sealed, &stored) != nil {
		t.Fatalf("the seal cannot be read: %q, %v", damage, err)
	}
	wantWhole(t, "standing", stored.Now.Standing, peeked)

	events := must(os.ReadFile(l.events()))
	for _, id := range l.Sessions() {
		must(l.Archived(id))
		events = append(events, must(os.ReadFile(l.archived(id+eventsSuffix)))...)
	}
	read := map[string]bool{}
	for i, line := range strings.Split(strings.TrimSpace(string(events)), "\n") {
		e := decode([]byte(line))[0].Event
		wantWhole(t, fmt.Sprint("line ", i+1), []byte(line), e)
		for field, value := range reflect.ValueOf(e).Fields() {
			if value.Kind() == reflect.Pointer && !value.IsNil() {
				read[field.Name] = true
			}
		}
	}
	if len(read) != kinds {
		t.Errorf("%s has %d kinds of event, and these were read: %v", fixture, kinds, read)
	}
	return dir
}

func wantToCarryOn(t *testing.T, dir, blocker string) {
	must(At(dir).Update(t.Context(), func(s *gate.Session) error { return s.Waive([]string{blocker}, "", "agreed", "") }))
	if f := must(At(dir).Load(t.Context())).Finding(blocker); f.Blocking {
		t.Errorf("the session does not carry on: %+v", f)
	}
}

func TestFormat1OpensWhole(t *testing.T) {
	dir := openWhole(t, format1, 16)
	l := At(dir)
	peeked, _, _ := l.Peek(t.Context()) // openWhole has checked it
	now := must(l.Load(t.Context())).Summary()
	counted := now.Open.Count == 1 && now.Awaiting.Count == 1 && now.Exceptions == 2
	if !counted || now.Reviewed != peeked.Reviewed || now.Held == nil {
		t.Errorf("the events now replay to %+v", now)
	}
	id := l.Sessions()[0]
	if old := must(l.Archived(id)); old.Ended().Verdict != gate.Clean || len(old.Rounds) != 2 || len(must(l.Patches(id))) != 1 {
		t.Errorf("the archived session is %+v", old)
	}
	wantToCarryOn(t, dir, "F4")
}

func TestFormat2OpensWhole(t *testing.T) {
	dir := openWhole(t, format2, 16)
	if now := must(At(dir).Load(t.Context())).Summary(); now.Open.Count != 1 || len(now.Covered) != 1 {
		t.Errorf("the events now replay to %+v", now)
	}
	wantToCarryOn(t, dir, "F2")

	m := memory.At(dir)
	for _, id := range m.IDs() {
		wantWhole(t, "review "+id, must(os.ReadFile(format2+"/gainsay-memory/reviews/"+id)), m.Read(id))
	}
	decisions := m.Decisions([]string{"old.py"})
	if len(m.IDs()) != 3 || len(decisions) != 1 || decisions[0].Note != "It is guarded" {
		t.Errorf("the memory holds the reviews %v and the decisions %+v", m.IDs(), decisions)
	}
}
