package mcp

import (
	"encoding/json"
	"slices"
	"testing"
)

func FuzzArguments(f *testing.F) {
	f.Add([]byte(`{"base": "--help", "path": ["a", ""], "deep": true, "full": false, "focus": null}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		var call map[string]given
		if json.Unmarshal(data, &call) != nil {
			return
		}
		for name, words := range call {
			if slices.Contains(words, "") {
				t.Errorf("%q gave an empty word: %q", name, words)
			}
		}
	})
}
