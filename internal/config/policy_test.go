package config

import (
	"encoding/json"
	"reflect"
	"testing"
)

func TestEveryFieldIsStored(t *testing.T) {
	var p Policy
	stored := map[any]bool{}
	for _, field := range p.stored() {
		stored[field] = true
	}
	fields := reflect.ValueOf(&p.Config).Elem()
	for i := range fields.NumField() {
		if !stored[fields.Field(i).Addr().Interface()] {
			t.Errorf("Config.%s is lost in a gate; give it a line in keys", fields.Type().Field(i).Name)
		}
	}
}

// Each key in turn plays the setting that was added after the gate was armed.
func TestLaterSettingTakesItsDefaultAndVoidsNothing(t *testing.T) {
	today := Policy{Default()}
	for name := range today.stored() {
		older := today.stored()
		delete(older, name)
		data, err := json.Marshal(older)
		if err != nil {
			t.Fatal(err)
		}
		var opened Policy
		if err := json.Unmarshal(data, &opened); err != nil {
			t.Fatal(err)
		}
		if !reflect.DeepEqual(opened, today) || !opened.SameReview(today) {
			t.Errorf("without %s, the policy differs by %v", name, opened.Differences(today))
		}
	}
}

func TestStoredZeroIsNoDefault(t *testing.T) {
	var p Policy
	if err := json.Unmarshal([]byte(`{"minConfidence": 0, "blockingSeverities": ["low"], "maxRounds": 9}`), &p); err != nil {
		t.Fatal(err)
	}
	want := []Difference{
		{"blockingSeverities", `["critical","high","medium"]`, `["low"]`},
		{"maxRounds", "4", "9"},
		{"minConfidence", "70", "0"},
	}
	if got := (Policy{Default()}).Differences(p); !reflect.DeepEqual(got, want) || p.SameReview(Policy{Default()}) {
		t.Errorf("differences: %v", got)
	}
}
