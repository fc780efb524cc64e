package git

import (
	"regexp"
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

// LacksContext reports whether a hunk past a file's first line opens with an edit, as with `git diff -U0`.
// Nothing then shows where it belongs, or whether it has been applied already.
func (p Patch) LacksContext() bool {
	return regexp.MustCompile(`(?m)^@@ -(1,0|([2-9]|[1-9]\d+)(,\d+)?) .*\n[-+]`).MatchString(string(p))
}

// lacksPrefixes reports whether the patch was made with diff.noprefix, so that
// a header has the same path twice, or starts with the very path that is moved or copied.
func (p Patch) lacksPrefixes() bool {
	var header string
	for _, line := range text.Lines(string(p)) {
		if paths, isHeader := strings.CutPrefix(line, "diff --git "); isHeader {
			header = paths
		}
		verb, source, _ := strings.Cut(line, " from ")
		startsWithSource := (verb == "rename" || verb == "copy") && strings.HasPrefix(header, source+" ")
		if first := header[:len(header)/2]; startsWithSource || header == first+" "+first {
			return true
		}
	}
	return false
}
