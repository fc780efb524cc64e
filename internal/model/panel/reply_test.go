package panel

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
)

const (
	receipt = "0123456789abcdef"
	good    = `{"receipt": "` + receipt + `", "findings": [{"quote": "if x { \"receipt\" }"}]}`
	draft   = `{"receipt": "` + receipt + `", "findings": []}`
)

var schema = Answer(Is("findings", List(Object(Text("title")))))

func TestReadFindsTheAnswer(t *testing.T) {
	for _, reply := range []string{
		good,
		"```json\n" + good + "\n```",
		"I looked at f() { and {\"a\": 1}, where a < b.\n" + good + "\nThat is all {.",
		good + ` Note that {"user": name} is not quoted.`,
		good + ` It opens {"like this`,
		good + ` It opens {"obj`,
		"<think>" + draft + "</think>" + good,
		draft + "</think>" + good,
		good + "<think>" + draft,
	} {
		if r := read(reply, receipt, schema); r.err != nil || string(r.final) != good || len(r.drafts) > 0 {
			t.Errorf("%s gave %+v", reply, r)
		}
	}
}

func TestReadRejects(t *testing.T) {
	for reply, want := range map[string]string{
		"Looks fine.":                                      "no JSON",
		`{"findings": []}`:                                 "no JSON",
		"<think>" + draft:                                  "no JSON",
		"<think>" + draft + "</think> I":                   "no JSON",
		"<thinking>" + draft + "</thinking>":               "no JSON",
		draft + "</think>":                                 "no JSON",
		good[:len(good)-1]:                                 "cut off",
		draft + "\nNo, wait.\n" + good[:50]:                "cut off",
		draft + `{"`:                                       "cut off",
		draft + `{"findings`:                               "cut off",
		draft + `{"analysis": "on second`:                  "cut off",
		draft + `{"rece`:                                   "cut off",
		draft + `{"findings": [{"title": "a bug", "severi`: "cut off",
		strings.Replace(good, "0123", "9999", 1):           "receipt is wrong",
		`{"receipt": "01234567", "findings": []}`:          "receipt is wrong",
		strings.Repeat("{", 100_000) + good:                "too much",
	} {
		if r := read(reply, receipt, schema); r.err == nil || !strings.Contains(r.err.Error(), want) {
			t.Errorf("%.80s gave %v, want %q", reply, r.err, want)
		}
	}
}

func TestReadKeepsWhatARejectedAnswerSaid(t *testing.T) {
	const said = `{"findings": [{"title": "a bug"}`
	for _, reply := range []string{
		said + `, {"title": "anoth`,
		said + `,]}`,
		said + `, {"title": "a "quoted" word"}, {"title": "a third"}]}`,
		said + `]}`,
		said + `], "receipt": "wrong"}`,
		said + `], "receipt": "` + receipt + `"} No, wait. ` + draft,
	} {
		r := read(reply, receipt, schema)
		if len(r.drafts) != 1 || !json.Valid(r.drafts[0]) || !strings.HasPrefix(string(r.drafts[0]), said) {
			t.Errorf("%s kept %s", reply, r.drafts)
		}
	}
}

func TestThoughtTagsInsideAnAnswerAreText(t *testing.T) {
	reply := `{"receipt": "` + receipt + `", "findings": [{"quote": "</think><think>"}], "needs": "a.go"}`
	if r := read(reply, receipt, schema); string(r.final) != reply || !slices.Equal(r.needs, []string{"a.go"}) {
		t.Errorf("got %+v", r)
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
	required := strings.Join(schema.Required, " ")
	if required != "receipt kind of needs" || len(schema.Properties) != 4 || *schema.AdditionalProperties {
		t.Errorf("got %+v", schema)
	}
}

func FuzzRead(f *testing.F) {
	f.Add("prose " + good + draft[:20])
	f.Add("<think>" + draft + "</think>" + good[:len(good)-2])
	f.Fuzz(func(t *testing.T, reply string) {
		r := read(reply, receipt, schema)
		if r.err == nil && (!json.Valid(r.final) || !strings.Contains(reply, string(r.final))) {
			t.Errorf("accepted %q", r.final)
		}
		for _, draft := range r.drafts {
			if !json.Valid(draft) {
				t.Errorf("kept %q", draft)
			}
		}
	})
}
