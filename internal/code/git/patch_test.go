package git

import (
	"slices"
	"strings"
	"testing"
)

// A patch that is saved with CRLF reads the same, and no file that it copies goes unnoticed.
func FuzzPatch(f *testing.F) {
	for _, seed := range []string{"", "diff --git a a\n", "diff --git \n", "rename from \"\\056env\"\n", "@@ -1 +1 @@\n-a\n+b"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, start string) {
		source := start + "\ncopy from .env\n"
		patch := NewPatch([]byte(source))
		if !slices.Contains(patch.Sources(), ".env") {
			t.Errorf("%q copies only %q", patch, patch.Sources())
		}
		saved := NewPatch([]byte(strings.ReplaceAll(source, "\n", "\r\n")))
		if !strings.Contains(start, "\r") && (saved != patch || saved.lacksPrefixes() != patch.lacksPrefixes()) {
			t.Errorf("%q is saved as %q", patch, saved)
		}
	})
}
