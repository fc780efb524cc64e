package review

import (
	"encoding/json"
	"fmt"
	"testing"
)

func TestLooseValuesAreReadAsTheyAreMeant(t *testing.T) {
	for fields, want := range map[string]string{
		`"severity": "Medium", "line": 3, "confidence": 90`:          "medium 3 90 issue",
		`"severity": "minor", "line": "3-4", "confidence": "90%"`:    "low 3 90 issue",
		`"severity": "P0", "line": "L12", "confidence": 0.9`:         "critical 12 90 issue",
		`"severity": "medium-high", "line": [7, 9], "confidence": 1`: "high 7 100 issue",
		`"severity": "warning", "line": null, "confidence": "8/10"`:  "medium 0 80 issue",
		`"severity": "medium", "confidence": "60-80"`:                "medium 0 80 issue",
		`"severity": "medium", "confidence": 9`:                      "medium 0 9 question",
		`"severity": "medium", "confidence": "5%"`:                   "medium 0 5 question",
		`"severity": "medium", "confidence": ".3"`:                   "medium 0 30 question",
		`"severity": "dreadful", "confidence": "fairly sure"`:        "high 0 0 issue",
		`"severity": 2, "why": ["a", "b"]`:                           "high 0 0 issue",
		`"severity": "low", "nitpick": "true"`:                       "low 0 0 nitpick",
		`"severity": "critical", "nitpick": true`:                    "critical 0 0 issue",
	} {
		var r report
		if err := json.Unmarshal([]byte(`{"title": "t", `+fields+`}`), &r); err != nil {
			t.Fatalf("%s: %v", fields, err)
		}
		f := r.finding("model")
		section, _ := r.section(true, 70)
		if got := fmt.Sprint(f.Severity, " ", f.Line, " ", f.Confidence, " ", section); got != want {
			t.Errorf("%s: got %s, want %s", fields, got, want)
		}
	}
}

func TestAFindingOfAnotherShapeKeepsItsWords(t *testing.T) {
	for raw, want := range map[string]string{
		`"The lock is never released"`: "The lock is never released",
		`{"message": "It leaks"}`:      `{"message": "It leaks"}`,
	} {
		var r report
		if err := json.Unmarshal([]byte(raw), &r); err != nil || r.finding("model").Title != want {
			t.Errorf("%s gave %+v, %v", raw, r, err)
		}
	}
}

// FuzzAnswer checks that every finding of an answer is fit to store.
func FuzzAnswer(f *testing.F) {
	f.Add(`{"findings": [{"title": "t", "severity": "high", "file": "a.go", "line": 4, "quote": "save(a)", "confidence": 0.5}]}`)
	f.Add(`{"findings": [{"why": "w", "severity": "LOW", "line": -1e99}, null, {"confidence": "1/0", "line": "1.2.3"}]}`)
	f.Fuzz(func(t *testing.T, raw string) {
		var a answer
		if json.Unmarshal([]byte(raw), &a) != nil {
			return
		}
		for _, r := range a.Findings {
			got := r.finding("fuzz")
			if got.Title == "" || got.Severity.Rank() < 0 || got.Confidence < 0 || got.Confidence > 100 || got.Line < 0 {
				t.Fatalf("got %+v", got)
			}
		}
	})
}
