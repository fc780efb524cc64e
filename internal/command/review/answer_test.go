package review

import (
	"encoding/json"
	"testing"
)

// FuzzAnswer checks that every finding of a valid answer is fit to store.
func FuzzAnswer(f *testing.F) {
	f.Add(`{"findings": [{"title": "t", "severity": "high", "file": "a.go", "line": 4, "quote": "save(a)", "confidence": 0.5}]}`)
	f.Add(`{"findings": [{"why": "w", "severity": "LOW", "line": -1e99}, {"title": "t", "severity": "info", "line": 7}]}`)
	f.Fuzz(func(t *testing.T, raw string) {
		var a answer
		if json.Unmarshal([]byte(raw), &a) != nil || a.validate() != nil {
			return
		}
		for _, r := range *a.Findings {
			got := r.finding("fuzz")
			if got.Title == "" || got.Severity.Rank() < 0 || got.Confidence < 0 || got.Confidence > 100 || got.Line < 0 {
				t.Fatalf("got %+v", got)
			}
		}
	})
}
