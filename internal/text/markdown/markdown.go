// Package markdown reads the blocks of a document as its author meant them, which
// is not always what Markdown says: people type bullets of their own, and use bold
// lines as headings. Inline marks are not read, so __init__ and List<T> stay as written.
package markdown

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/util"

	"gainsay/internal/text"
)

// Kind says what a block is.
type Kind int

// The kinds.
const (
	Paragraph Kind = iota
	Heading
	// Item is a list item's first paragraph. The rest of the item follows it, one deeper.
	Item
	// Header and Row are lines of a table.
	Header
	Row
	Code
	// Break is a rule across the page.
	Break
)

// LabelLevel is the level of a bold line, which serves as a heading below Markdown's six.
const LabelLevel = 7

// Block is one part of a document.
type Block struct {
	Kind Kind
	// Level is that of a heading, and Depth is how many list items lie around the block.
	Level, Depth int
	// Lines are its text, without the marks that give its kind. Source has them as they were written.
	Lines, Source []string
}

// maxNesting bounds the nesting of quotes and lists, because the parser's cost grows with its square.
const maxNesting = 32

// Read returns the blocks of doc in order. Comments are left out. If starts is not nil, it
// names the lines that begin a paragraph of their own even with no blank line above them.
func Read(doc string, starts func(line string) bool) ([]Block, error) {
	return read(text.Lines(Uncomment(doc)), 0, starts, withHTML())
}

var (
	withHTML    = sync.OnceValue(func() parser.Parser { return newParser(util.Prioritized(parser.NewHTMLBlockParser(), 9)) })
	withoutHTML = sync.OnceValue(func() parser.Parser { return newParser() })
)

func newParser(more ...util.PrioritizedValue[parser.BlockParser]) parser.Parser {
	return parser.New(parser.WithDefaultParsers(false), parser.WithBlockParsers(append(more,
		util.Prioritized(parser.NewSetextHeadingParser(), 1),
		util.Prioritized(parser.NewThematicBreakParser(), 2),
		util.Prioritized(parser.NewListParser(), 3),
		util.Prioritized(parser.NewListItemParser(), 4),
		util.Prioritized(parser.NewCodeBlockParser(), 5),
		util.Prioritized(parser.NewATXHeadingParser(), 6),
		util.Prioritized(parser.NewFencedCodeBlockParser(), 7),
		util.Prioritized(parser.NewBlockquoteParser(), 8),
		util.Prioritized(parser.NewParagraphParser(), 10),
	)...))
}

// reader flattens the parser's tree into blocks.
type reader struct {
	starts func(line string) bool
	// written is the document's lines. The parser sees them in standard form as source, where they begin at offsets.
	written []string
	source  []byte
	offsets []int
	blocks  []Block
	err     error
}

func read(lines []string, depth int, starts func(string) bool, p parser.Parser) ([]Block, error) {
	if depth > maxNesting || slices.ContainsFunc(lines, nestsTooDeep) {
		return nil, fmt.Errorf("lists or quotes are nested over %d deep", maxNesting)
	}
	r := reader{starts: starts, written: dedent(lines)}
	for _, line := range r.written {
		r.offsets = append(r.offsets, len(r.source))
		r.source = append(r.source, standard(line)...)
		r.source = append(r.source, '\n')
	}
	r.walk(p.Parse(r.source), depth)
	return r.blocks, r.err
}

// reread adds the blocks in some lines that Markdown took for HTML or for code.
func (r *reader) reread(lines []string, depth int) {
	blocks, err := read(lines, depth, r.starts, withoutHTML())
	r.blocks, r.err = append(r.blocks, blocks...), cmp.Or(r.err, err)
}

// lineAt returns the index of the line that holds an offset of the source.
func (r *reader) lineAt(offset int) int {
	next, _ := slices.BinarySearch(r.offsets, offset+1)
	return max(next-1, 0)
}

func (r *reader) walk(parent ast.Node, depth int) {
	for node := range parent.Children() {
		switch n := node.(type) {
		case *ast.ListItem:
			r.blocks = append(r.blocks, Block{Kind: Item, Depth: depth})
			r.walk(n, depth+1)
		case *ast.Heading:
			r.heading(n, depth)
		case *ast.Paragraph:
			r.paragraph(n, depth)
		case *ast.ThematicBreak:
			r.blocks = append(r.blocks, Block{Kind: Break, Depth: depth})
		case *ast.HTMLBlock:
			r.html(n, depth)
		case *ast.CodeBlock:
			r.code(n, depth)
		default:
			r.walk(n, depth)
		}
	}
}

func (r *reader) heading(n *ast.Heading, depth int) {
	lines := n.Source()
	if depth > 0 || len(lines) != 1 { // several lines above a rule are seldom meant as a heading
		r.paragraph(n, depth)
		return
	}
	name := strings.TrimSpace(string(r.source[lines[0].Start:lines[0].Stop]))
	source := strings.Repeat("#", n.Level) + " " + name
	if plain, isBold := label(name); isBold {
		name = plain
	}
	r.blocks = append(r.blocks, Block{Kind: Heading, Level: n.Level, Lines: []string{name}, Source: []string{source}})
}

// opensItem reports whether the latest block is an item that still lacks its text.
func (r *reader) opensItem(depth int) bool {
	last := len(r.blocks) - 1
	return last >= 0 && r.blocks[last].Kind == Item && r.blocks[last].Depth == depth-1 && r.blocks[last].Lines == nil
}

// paragraph reads lines that Markdown has run together, among which may be table rows, bold lines and over-indented items.
func (r *reader) paragraph(n ast.BlockNode, depth int) {
	p := patterns()
	open := r.opensItem(depth) // the next line of prose continues the latest block
	for _, segment := range n.Source() {
		line := strings.TrimSpace(string(r.source[segment.Start:segment.Stop]))
		written := r.written[r.lineAt(segment.Start)]
		b := Block{Depth: depth, Lines: []string{line}, Source: []string{written}}
		last := len(r.blocks) - 1
		outsideList := depth == 0 || indentOf(written) == 0 && !r.opensItem(depth)
		switch name, isLabel := label(line); {
		case line == "" || p.definition.MatchString(line):
			continue
		case p.tableRule.MatchString(line):
			if last >= 0 && r.blocks[last].Kind == Row {
				r.blocks[last].Kind = Header
			}
			continue
		case line[0] == '|':
			b.Kind, b.Lines[0] = Row, strings.Trim(line, "| ")
		case strings.HasPrefix(line, "- "):
			b.Kind, b.Lines[0] = Item, line[len("- "):]
		case outsideList && isLabel && (!open || r.blocks[last].endsSentence()):
			b.Kind, b.Level, b.Depth, b.Lines[0] = Heading, LabelLevel, 0, name
		case outsideList && r.starts != nil && r.starts(line):
			b.Depth = 0
		case open:
			r.blocks[last].Lines = append(r.blocks[last].Lines, line)
			r.blocks[last].Source = append(r.blocks[last].Source, written)
			continue
		}
		r.blocks = append(r.blocks, b)
		open = b.Kind == Paragraph || b.Kind == Item
		depth = b.Depth
	}
}

// endsSentence reports whether a bold line after b starts afresh, and is not the wrapped end of b.
func (b Block) endsSentence() bool {
	if b.Kind == Item {
		return true
	}
	line := strings.TrimRight(b.Lines[len(b.Lines)-1], "*_")
	return line == "" || strings.ContainsAny(line[len(line)-1:], ".:!?")
}

func (r *reader) html(n *ast.HTMLBlock, depth int) {
	raw := n.Value.Str(r.source)
	if r.opensItem(depth) { // an item about a tag
		item := &r.blocks[len(r.blocks)-1]
		item.Lines = text.Lines(raw)
		item.Source = slices.Clone(r.written[r.lineAt(n.Pos()):][:len(item.Lines)])
		return
	}
	r.reread(fromHTML(raw), depth)
}

func (r *reader) code(n *ast.CodeBlock, depth int) {
	lines, count := r.written[r.lineAt(n.Pos()):], len(n.Value.Segments())
	b := Block{Kind: Code, Depth: depth}
	switch code := n.Value.Str(r.source); {
	case n.CodeBlockKind == ast.CodeBlockKindFenced:
		end := min(1+count, len(lines))
		b.Lines, b.Source = lines[1:end], lines[:end]
		if end < len(lines) && patterns().fence.MatchString(lines[end]) {
			b.Source = lines[:end+1]
		}
	case strings.HasPrefix(strings.TrimSpace(code), "- "): // a list that is indented too far
		r.reread(text.Lines(code), depth)
		return
	default:
		b.Lines = lines[:min(count, len(lines))]
		b.Source = b.Lines
	}
	r.blocks = append(r.blocks, b)
}
