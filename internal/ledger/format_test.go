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
)

// testdata/format1 was written by the first release's commands. It is never to be written again.
const format1 = "testdata/format1"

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

func TestFormat1OpensWhole(t *testing.T) {
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS(format1)); err != nil {
		t.Fatal(err)
	}
	l := At(dir)
	s := must(l.Load(t.Context()))
	wantWhole(t, "session", must(os.ReadFile(format1+"/session.json")), s)

	sealed, _, _ := bytes.Cut(must(os.ReadFile(l.sealFile())), []byte("\n"))
	var stored struct {
		Now struct{ Standing json.RawMessage }
	}
	peeked, damage, err := l.Peek(t.Context())
	if err != nil || damage != "" || json.Unmarshal(sealed, &stored) != nil {
		t.Fatalf("the seal cannot be read: %q, %v", damage, err)
	}
	wantWhole(t, "standing", stored.Now.Standing, peeked)
	now := s.Summary()
	counted := now.Open.Count == 1 && now.Awaiting.Count == 1 && now.Exceptions == 2
	if !counted || now.Reviewed != peeked.Reviewed || now.Held == nil {
		t.Errorf("the events now replay to %+v", now)
	}

	id := l.Sessions()[0]
	if old := must(l.Archived(id)); old.Ended().Verdict != gate.Clean || len(old.Rounds) != 2 || len(must(l.Patches(id))) != 1 {
		t.Errorf("the archived session is %+v", old)
	}

	events := must(os.ReadFile(l.events()))
	for _, id := range l.Sessions() {
		must(l.Archived(id))
		events = append(events, must(os.ReadFile(l.archived(id+eventsSuffix)))...)
	}
	kinds := map[string]bool{}
	for i, line := range strings.Split(strings.TrimSpace(string(events)), "\n") {
		e := decode([]byte(line))[0].Event
		wantWhole(t, fmt.Sprint("line ", i+1), []byte(line), e)
		for field, value := range reflect.ValueOf(e).Fields() {
			if value.Kind() == reflect.Pointer && !value.IsNil() {
				kinds[field.Name] = true
			}
		}
	}
	if len(kinds) != 16 {
		t.Errorf("format 1 has 16 kinds of event, and these were read: %v", kinds)
	}

	must(l.Update(t.Context(), func(s *gate.Session) error { return s.Waive([]string{"F4"}, "", "agreed", "") }))
	if f := must(At(dir).Load(t.Context())).Finding("F4"); f.Blocking {
		t.Errorf("the session does not carry on: %+v", f)
	}
}
