package guideline

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// frontMatter holds the values of each key. Cursor's is not YAML: `globs: *.ts, *.tsx` has no quotes.
type frontMatter map[string][]string

func cutFrontMatter(doc string) (frontMatter, string) {
	doc = strings.ReplaceAll(doc, "\r\n", "\n")
	match := patterns().frontMatter.FindStringSubmatch(doc)
	if match == nil {
		return nil, doc
	}
	head := frontMatter{}
	var key string
	for line := range strings.Lines(match[1]) {
		line, _, _ = strings.Cut(" "+line, " #")
		if strings.TrimSpace(line) == "" {
			continue
		}
		values, isItem := strings.CutPrefix(strings.TrimSpace(line), "- ")
		if !isItem && !strings.HasPrefix(line, "  ") {
			key, values, _ = strings.Cut(values, ":")
		}
		if strings.HasPrefix(strings.TrimSpace(values), "[") || strings.TrimSpace(values) == "]" {
			values = strings.Trim(values, " []")
		}
		for _, value := range patterns().value.FindAllString(values, -1) {
			if value = strings.Trim(value, " \t\"'"); value != "" {
				head[key] = append(head[key], value)
			}
		}
	}
	return head, doc[len(match[0]):]
}

// applies reports whether an agent would load the rule for the changed paths, and by which of its globs.
func (head frontMatter) applies(name, dir string, changed []string) (matched []string, ok bool) {
	globs := slices.Concat(head["paths"], head["globs"], head["applyTo"])
	switch {
	case slices.Contains(head["excludeAgent"], "code-review"):
		return nil, false
	case slices.Contains(head["alwaysApply"], "true"):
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
