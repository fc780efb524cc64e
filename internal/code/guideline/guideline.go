// Package guideline finds the rules that a project has written down for its code.
package guideline

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"gainsay/internal/code/diff"
	"gainsay/internal/code/secret"
	"gainsay/internal/code/snapshot"
	"gainsay/internal/text"
)

// Contributing is the name of the file that is mostly about process, and so gets less room.
const Contributing = "CONTRIBUTING.md"

// guidelineNames are in the order in which they get room.
var guidelineNames = []string{"REVIEW.md", "AGENTS.md", "CLAUDE.md", Contributing}

// File is a file of the project's own rules.
type File struct{ Path, Text string }

// Read returns those that apply to the changed paths, as they stood at
// the commit or tree rev, so that a change cannot rewrite the rules for itself.
func Read(ctx context.Context, s *snapshot.Reader, rev string) ([]File, error) {
	dirs := map[string]bool{".": true}
	for _, f := range s.Files {
		for dir := path.Dir(f.Path); !dirs[dir]; dir = path.Dir(dir) {
			dirs[dir] = true
		}
	}
	paths := []string{".github/CONTRIBUTING.md"}
	for dir := range dirs {
		for _, name := range guidelineNames {
			paths = append(paths, path.Join(dir, name))
		}
	}
	rank := func(p string) int { return slices.Index(guidelineNames, path.Base(p)) }
	slices.SortFunc(paths, func(a, b string) int { return cmp.Or(rank(a)-rank(b), len(a)-len(b), cmp.Compare(a, b)) })
	tree := s.Change.Tree.Tree(rev)
	blobs, err := tree.Lookup(ctx, slices.Compact(paths))
	if err != nil {
		return nil, err
	}
	seen := map[string]bool{}
	blobs = slices.DeleteFunc(blobs, func(b diff.Blob) bool {
		drop := seen[b.ID] || !diff.Regular(b.Mode) || !s.Allows(b.Path)
		seen[b.ID] = seen[b.ID] || !drop
		return drop
	})
	guidelines := make([]File, len(blobs))
	err = tree.Read(ctx, diff.BlobIDs(blobs), func(i int, data []byte) error {
		body := secret.Mask(string(text.Decode(data[:min(len(data), 4*MaxBytes)])))
		if path.Base(blobs[i].Path) == Contributing {
			body = aboutCode(body)
		}
		guidelines[i] = File{blobs[i].Path, body}
		return nil
	})
	return slices.DeleteFunc(guidelines, func(g File) bool { return strings.TrimSpace(g.Text) == "" }), err
}

// The most that is sent of all guidelines, and of a CONTRIBUTING.md.
const (
	MaxBytes             = 24_000
	MaxContributingBytes = 4000
	// shortContributingBytes is the length up to which such a file is sent whole.
	shortContributingBytes = 1200
)

// aboutCode keeps the sections of a CONTRIBUTING.md whose headings speak of
// how code is written. The rest is mostly forking, set-up and licence agreements.
func aboutCode(doc string) string {
	if len(doc) <= shortContributingBytes {
		return doc
	}
	mentions := func(heading string, words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(strings.ToLower(heading), word) })
	}
	var kept strings.Builder
	keeping, headed, fenced := 0, false, false // keeping is the level of the section that is being kept
	for line := range strings.Lines(doc) {
		fenced = fenced != strings.HasPrefix(line, "```")
		if level := len(line) - len(strings.TrimLeft(line, "#")); level > 0 && !fenced {
			if headed = headed || level > 1; level <= keeping {
				keeping = 0
			}
			if keeping == 0 && mentions(line, "style", "convention", "standard", "guideline", "rule", "practice", "principle",
				"coding", "code", "test", "error", "compatib", "api", "review", "naming") &&
				!mentions(line, "contribut", "conduct", "run", "commit", "issue", "pull request", "codespace", "vs code") {
				keeping = level
			}
		}
		if keeping > 0 {
			kept.WriteString(line)
		}
	}
	if !headed {
		return doc
	}
	return kept.String()
}
