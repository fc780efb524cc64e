package ledger

import (
	"encoding/json"
	"fmt"
	"reflect"
	"testing"
	"time"

	"gainsay/internal/gate"
	"gainsay/internal/ledger/memory"
)

// fill gives every field below v a value of its own.
func fill(v reflect.Value, count *int) {
	*count++
	switch {
	case !v.CanSet():
	case v.Type() == reflect.TypeFor[time.Time]():
		v.Set(reflect.ValueOf(time.Unix(int64(*count), 5).UTC()))
	case v.Kind() == reflect.Struct:
		for _, field := range v.Fields() {
			fill(field, count)
		}
	case v.Kind() == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(v.Elem(), count)
	case v.Kind() == reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 2, 2))
		fill(v.Index(0), count)
		fill(v.Index(1), count)
	case v.Kind() == reflect.Map:
		key, value := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
		fill(key, count)
		fill(value, count)
		v.Set(reflect.MakeMap(v.Type()))
		v.SetMapIndex(key, value)
	case v.Kind() == reflect.String:
		v.SetString(fmt.Sprint(*count, []string{"", "é😀", "\"\\\n\x00<\u2028"}[*count%3]))
	case v.Kind() == reflect.Bool:
		v.SetBool(true)
	case v.CanInt():
		v.SetInt(int64(*count))
	}
}

// What is stored is written by encoding/json, and read by a faster library.
func TestEveryStoredFieldIsReadBack(t *testing.T) {
	var event gate.Event
	fill(reflect.ValueOf(&event).Elem(), new(0))
	event.Begin.ID, event.Finding.ID, event.Assessment.ID = NewID(), "F1", "A1"
	line := must(encode([]gate.Event{event}))
	var want gate.Event
	if err := json.Unmarshal(line, &want); err != nil {
		t.Fatal(err)
	}
	if got := must(decodeLine(line)); !reflect.DeepEqual(got, want) {
		t.Errorf("%s was read as %s", line, must(json.Marshal(got)))
	}

	var review memory.Review
	fill(reflect.ValueOf(&review).Elem(), new(0))
	m := memory.At(t.TempDir())
	if err := m.Remember(t.Context(), review); err != nil {
		t.Fatal(err)
	}
	wantWhole(t, "review", must(json.Marshal(review)), m.Read(m.IDs()[0]))
}
