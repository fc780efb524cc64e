package panel

import (
	"encoding/json"
	"strings"
	"testing"
)

const (
	receipt = "0123456789abcdef"
	good    = `{"receipt": "` + receipt + `", "findings": [{"quote": "if x { \"receipt\" }"}]}`
	draft   = `{"receipt": "` + receipt + `", "findings": []}`
)

func TestExtract(t *testing.T) {
	for _, reply := range []string{
		good,
		"```json\n" + good + "\n```",
		"I looked at f() { and {\"a\": 1}.\n" + good + "\nThat is all {.",
		"<think>" + draft + "</think>" + good,
	} {
		if raw, _, err := extract(reply, receipt); err != nil || string(raw) != good {
			t.Errorf("%s gave %s, %v", reply, raw, err)
		}
	}
	for reply, want := range map[string]string{
		"Looks fine.":                       "no JSON",
		`{"findings": []}`:                  "no JSON",
		good[:len(good)-1]:                  "cut off",
		draft + "\nNo, wait.\n" + good[:50]: "cut off",
		draft + `{"findings": [{"title": "a bug", "severi`: "cut off",
		strings.Replace(good, "0123", "9999", 1):           "receipt is wrong",
		`{"receipt": "01234567", "findings": []}`:          "receipt is wrong",
		`{"receipt": "` + receipt + `", "needs": "a.go"}`:  `"needs" has the wrong type`,
		strings.Repeat("{", 100_000) + good:                "too much",
	} {
		if _, _, err := extract(reply, receipt); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.80s gave %v, want %q", reply, err, want)
		}
	}
}

func TestSchemaIsStrict(t *testing.T) {
	var schema struct {
		Properties           map[string]json.RawMessage
		Required             []string
		AdditionalProperties *bool
	}
	if err := json.Unmarshal(Answer(Is("kind", Enum("a", "b")), Is("of", Nullable("string"))), &schema); err != nil {
		t.Fatal(err)
	}
	if got := strings.Join(schema.Required, " "); got != "receipt kind of needs" || len(schema.Properties) != 4 || *schema.AdditionalProperties {
		t.Errorf("got %+v", schema)
	}
}

func FuzzExtract(f *testing.F) {
	f.Add("prose " + good + draft[:20])
	f.Fuzz(func(t *testing.T, reply string) {
		raw, _, err := extract(reply, receipt)
		if err == nil && (!json.Valid(raw) || !strings.Contains(reply, string(raw))) {
			t.Errorf("accepted %q", raw)
		}
	})
}
