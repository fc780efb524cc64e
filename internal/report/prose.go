package report

import (
	"slices"
	"strings"
	"sync"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/util"

	"gainsay/internal/finding"
	"gainsay/internal/text"
)

type blockKind int

const (
	paragraph blockKind = iota
	bullets
	numbered
	listing
)

// block is one part of a model's longer text. Paragraphs, lists and code are
// all the structure that is kept, and each format rebuilds them from plain lines.
type block struct {
	kind  blockKind
	lang  string
	lines []string
	// start is the first number of a numbered list.
	start int
}

// proseParser knows only the blocks that are kept. All other markup stays in a paragraph's text.
var proseParser = sync.OnceValue(func() parser.Parser {
	return parser.New(parser.WithDefaultParsers(false), parser.WithBlockParsers(
		util.Prioritized(parser.NewListParser(), 1),
		util.Prioritized(parser.NewListItemParser(), 2),
		util.Prioritized(parser.NewCodeBlockParser(), 3),
		util.Prioritized(parser.NewFencedCodeBlockParser(), 4),
		util.Prioritized(parser.NewParagraphParser(), 5),
	))
})

func parseProse(s string) []block {
	source := []byte(text.Safe(s))
	return appendBlocks(nil, proseParser().Parse(source).FirstChild(), source)
}

// appendBlocks adds a node and those after it. What is nested in a list's item follows that item.
func appendBlocks(blocks []block, node ast.Node, source []byte) []block {
	for ; node != nil; node = node.NextSibling() {
		switch n := node.(type) {
		case *ast.CodeBlock:
			lang, _ := n.Language(source)
			blocks = append(blocks, block{kind: listing, lang: lang, lines: text.Lines(n.Value.Str(source))})
		case *ast.List:
			blocks = appendList(blocks, n, source)
		case *ast.Paragraph:
			b := block{kind: paragraph, lines: sourceLines(n, source)}
			if n.Parent().Kind() == ast.KindDocument && slices.ContainsFunc(b.lines, indented) {
				b.kind = listing // code without a fence
			}
			blocks = append(blocks, b)
		}
	}
	return blocks
}

func appendList(blocks []block, list *ast.List, source []byte) []block {
	kind, number, adjacent := bullets, list.Start, false
	// Nested numbers would run on into those of the outer list.
	if list.IsOrdered() && list.Parent().Kind() == ast.KindDocument {
		kind = numbered
	}
	for item := range list.Children() {
		line, rest := "", item.FirstChild()
		if first, ok := rest.(*ast.Paragraph); ok {
			line, rest = text.Line(strings.Join(sourceLines(first, source), " ")), first.NextSibling()
		}
		if !adjacent {
			blocks = append(blocks, block{kind: kind, start: number})
		}
		last := &blocks[len(blocks)-1]
		last.lines = append(last.lines, line)
		blocks = appendBlocks(blocks, rest, source)
		number, adjacent = number+1, rest == nil
	}
	return blocks
}

// sourceLines returns a paragraph as it was written, with the indentation that the parser drops.
func sourceLines(p *ast.Paragraph, source []byte) []string {
	lines := p.Source()
	return text.Lines(string(source[lines[0].Start:lines[len(lines)-1].Stop]))
}

func indented(line string) bool {
	return strings.HasPrefix(line, "\t") || strings.HasPrefix(line, "    ")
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
