package report

import (
	"slices"
	"strings"

	"gainsay/internal/finding"
	"gainsay/internal/text"
)

type blockKind int

const (
	paragraph blockKind = iota
	bullets
	listing
)

// block is one part of a model's longer text. Paragraphs, bullets and code are
// all the structure that is kept, and each format rebuilds them from plain lines.
type block struct {
	kind  blockKind
	lang  string
	lines []string
}

func parseProse(s string) (blocks []block) {
	lines := text.Lines(text.Safe(s))
	open := false
	for i := 0; i < len(lines); i++ {
		bare := strings.TrimSpace(lines[i])
		kind, line := paragraph, lines[i]
		switch lang := strings.TrimLeft(bare, "`"); {
		case bare == "":
			open = false
			continue
		case strings.HasPrefix(bare, "```") && !strings.Contains(lang, "`"):
			fence, rest := strings.TrimSuffix(bare, lang), lines[i+1:]
			if end := slices.IndexFunc(rest, func(l string) bool { return strings.TrimSpace(l) == fence }); end >= 0 {
				rest = rest[:end]
			}
			blocks, open = append(blocks, block{listing, strings.TrimSpace(lang), rest}), false
			i += len(rest) + 1
			continue
		case strings.HasPrefix(bare, "- "), strings.HasPrefix(bare, "* "):
			kind, line = bullets, bare[2:]
		}
		if !open || blocks[len(blocks)-1].kind != kind {
			blocks, open = append(blocks, block{kind: kind}), true
		}
		b := &blocks[len(blocks)-1]
		b.lines = append(b.lines, line)
	}
	indented := func(line string) bool { return line[0] == '\t' || strings.HasPrefix(line, "    ") }
	for i, b := range blocks {
		if b.kind == paragraph && slices.ContainsFunc(b.lines, indented) { // code without a fence
			blocks[i].kind = listing
		}
	}
	return blocks
}

// why returns the explanation of f. That of a check is its output, and keeps its layout.
func why(f *finding.Finding) []block {
	if f.Source == finding.Check && strings.Contains(f.Why, "\n") {
		return []block{{kind: listing, lines: text.Lines(text.Safe(f.Why))}}
	}
	return parseProse(f.Why)
}
