package git

import (
	"strconv"
	"strings"

	"gainsay/internal/text"
)

// Patch is the text of a patch, as `git apply` takes it.
type Patch string

// NewPatch undoes what pasting or saving does to a patch: the loss of its last line feed, and CRLF on every line.
// A patch of a file that really has CRLF keeps it, since its headers have none.
func NewPatch(data []byte) Patch {
	patch := string(data)
	if strings.Count(patch, "\r\n") == strings.Count(patch, "\n") {
		patch = strings.ReplaceAll(patch, "\r\n", "\n")
	}
	return Patch(strings.TrimSuffix(patch, "\n") + "\n")
}

// Sources returns the paths that the patch copies or moves. It brings in their text without holding it.
func (p Patch) Sources() (paths []string) {
	for _, line := range text.Lines(string(p)) {
		for _, header := range []string{"copy from ", "rename from ", "rename old "} {
			path, found := strings.CutPrefix(line, header)
			if unquoted, err := strconv.Unquote(path); err == nil {
				path = unquoted
			}
			if found {
				paths = append(paths, path)
			}
		}
	}
	return paths
}

// lacksPrefixes reports whether the patch was made with diff.noprefix, so that a header has the same path twice.
func (p Patch) lacksPrefixes() bool {
	for _, line := range text.Lines(string(p)) {
		paths, isHeader := strings.CutPrefix(line, "diff --git ")
		if first := paths[:len(paths)/2]; isHeader && paths == first+" "+first {
			return true
		}
	}
	return false
}
