package text

import "slices"

// Unique returns the strings of some lists in order, and each once.
func Unique(lists ...[]string) []string {
	seen := map[string]bool{}
	return slices.DeleteFunc(slices.Concat(lists...), func(s string) bool {
		repeated := seen[s]
		seen[s] = true
		return repeated
	})
}
