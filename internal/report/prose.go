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

// part is a labelled piece of what a finding says.
type part struct {
	label  string
	blocks []block
}

// parts returns those that f has.
func parts(f *finding.Finding) []part {
	var printed []block
	if out := output(f); out != "" {
		printed = []block{{kind: listing, lines: text.Lines(text.Safe(out))}}
	}
	all := []part{{"Why", parseProse(f.Why)}, {"Output", printed}, {"Fix", parseProse(f.Fix)}, {"Note", parseProse(f.Caveat())}}
	return slices.DeleteFunc(all, func(p part) bool { return len(p.blocks) == 0 })
}

// output is the end of what a failing check printed, and empty for other findings.
func output(f *finding.Finding) string {
	if f.Source != finding.Check {
		return ""
	}
	return strings.Trim(f.Quote, "\n")
}
