package guideline

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"gainsay/internal/text/markdown"
)

// values returns what the front matter lists under some keys, on one line or on several.
func values(head markdown.FrontMatter, keys ...string) (list []string) {
	for _, key := range keys {
		for _, line := range head[key] {
			line, _, _ = strings.Cut(" "+line, " #")
			if line = strings.TrimSpace(line); strings.HasPrefix(line, "[") || line == "]" {
				line = strings.Trim(line, "[]")
			}
			for _, value := range patterns().value.FindAllString(line, -1) {
				if value = strings.Trim(value, " \t\"'"); value != "" {
					list = append(list, value)
				}
			}
		}
	}
	return list
}

// applies reports whether an agent would load the rule for the changed paths, and by which of its globs.
func applies(head markdown.FrontMatter, name, dir string, changed []string) (matched []string, ok bool) {
	globs := values(head, "paths", "globs", "applyTo")
	switch {
	case slices.Contains(values(head, "excludeAgent"), "code-review"):
		return nil, false
	case slices.Contains(values(head, "alwaysApply"), "true"):
		return nil, true
	case len(globs) == 0:
		// Cursor and Copilot load such a rule only on request.
		onRequest := head != nil && path.Ext(name) == ".mdc" || strings.HasSuffix(name, ".instructions.md")
		return nil, !onRequest
	}
	for _, glob := range globs {
		if slices.ContainsFunc(changed, func(file string) bool { return matches(glob, dir, file) }) {
			matched = append(matched, glob)
		}
	}
	return matched, len(matched) > 0
}

// matches reports whether a glob of a rule in dir names the file, or a folder above it.
func matches(glob, dir, file string) bool {
	const maxAlternatives = 4 // each group of them multiplies the cost
	below, inside := strings.CutPrefix(file, folderScope(dir))
	if !inside || strings.Count(glob, "{") > maxAlternatives {
		return false
	}
	if !strings.Contains(glob, "/") {
		glob = "**/" + glob
	}
	glob = path.Join(".", glob)
	return doublestar.MatchUnvalidated(glob, below) ||
		doublestar.MatchUnvalidated(glob+"/**", below) ||
		doublestar.MatchUnvalidated(glob, file)
}
