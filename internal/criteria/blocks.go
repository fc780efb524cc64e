package criteria

import (
	"fmt"
	"html"
	"slices"
	"strings"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/util"

	"gainsay/internal/text"
)

// A block's rank is its depth in the outline. Headings have 1 to 6.
const (
	labelRank = 7 // a bold line
	proseRank = 8
	itemRank  = 9 // plus one for each list around its own
)

// maxMarks bounds the nesting of quotes and lists, because the parser's cost
// grows with its square.
const maxMarks = 32

// block is a heading, a paragraph or a list item, on one line.
type block struct {
	rank int
	text string
	// box marks a check box, and row a table's row. Kiro marks a box as optional with a star.
	box, optional, row, scenario bool
	// leadsList marks a sentence that the following items complete.
	leadsList, aboveBox bool
	// within is the role of the section around it, and section its number, or 0 outside any. opens marks a section's name.
	within  role
	section int
	opens   bool
}

// splitter flattens a document into blocks.
type splitter struct {
	source []byte
	blocks []block
	// parts holds the text of each block, line by line.
	parts [][]string
}

func split(source string) ([]block, error) {
	for line := range strings.Lines(source) {
		if patterns().nested.MatchString(line) {
			return nil, fmt.Errorf("the task nests lists or quotes %d deep; flatten it", maxMarks)
		}
	}
	// Only blocks are parsed, so that __init__ and List<T> stay as written.
	markdown := parser.New(parser.WithDefaultParsers(false), parser.WithBlockParsers(
		util.Prioritized(parser.NewSetextHeadingParser(), 1),
		util.Prioritized(parser.NewThematicBreakParser(), 2),
		util.Prioritized(parser.NewListParser(), 3),
		util.Prioritized(parser.NewListItemParser(), 4),
		util.Prioritized(parser.NewCodeBlockParser(), 5),
		util.Prioritized(parser.NewATXHeadingParser(), 6),
		util.Prioritized(parser.NewFencedCodeBlockParser(), 7),
		util.Prioritized(parser.NewBlockquoteParser(), 8),
		util.Prioritized(parser.NewHTMLBlockParser(), 9),
		util.Prioritized(parser.NewParagraphParser(), 10),
	))
	s := &splitter{source: []byte(dedent(source))}
	s.walk(markdown.Parse(s.source), -1)
	for i := range s.blocks {
		s.blocks[i].setText(s.parts[i])
	}
	return s.blocks, nil
}

// setText joins a block's lines, and takes off the marks that say what kind it is.
func (b *block) setText(lines []string) {
	p := patterns()
	b.text = strings.Join(strings.Fields(uncomment(strings.Join(lines, " "))), " ")
	if mark := p.box.FindString(b.text); b.rank >= itemRank && mark != "" {
		b.text = p.box.ReplaceAllString(b.text, "$1")
		b.box = !strings.ContainsAny(mark, "✅✓✔") // these decorate lists of facts as well
		b.optional = strings.HasSuffix(mark, "* ")
	}
	if bold := p.bold.FindStringSubmatch(b.text); bold != nil && b.rank <= proseRank {
		b.text = bold[1] + bold[2]
	}
	b.scenario = b.scenario || b.rank > 1 && startsScenario(b.text)
}

// startsScenario reports whether a line of Markdown opens a scenario. There, "Example:" is no keyword.
func startsScenario(line string) bool {
	return patterns().scenario.MatchString(line) && !strings.HasPrefix(strings.TrimLeft(line, "*_"), "Example")
}

func uncomment(s string) string {
	if !strings.Contains(s, "<!--") {
		return s
	}
	return patterns().comment.ReplaceAllString(s, "$1")
}

// dedent removes the indentation that all lines share, as in a pasted or scripted task.
func dedent(s string) string {
	shared := len(s)
	for line := range strings.Lines(s) {
		if strings.TrimSpace(line) != "" {
			shared = min(shared, indentOf(line))
		}
	}
	var out strings.Builder
	for line := range strings.Lines(s) {
		out.WriteString(line[min(shared, indentOf(line)):])
	}
	return out.String()
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }

// start adds a block and returns its index.
func (s *splitter) start(b block, line string) int {
	s.blocks = append(s.blocks, b)
	s.parts = append(s.parts, []string{line})
	return len(s.blocks) - 1
}

// walk reads the children of parent. Their text belongs to the block at index
// item, which is -1 outside a list.
func (s *splitter) walk(parent ast.Node, item int) {
	for node := range parent.Children() {
		switch n := node.(type) {
		case *ast.ListItem:
			s.walk(n, s.start(block{rank: s.rankUnder(item)}, ""))
		case *ast.Heading:
			lines := s.lines(n)
			if item < 0 && len(lines) <= 1 {
				s.start(block{rank: n.Level}, strings.Join(lines, ""))
			} else { // several lines above a rule are seldom meant as a heading
				s.readLines(lines, item)
			}
		case *ast.Paragraph:
			s.readLines(s.lines(n), item)
		case *ast.ThematicBreak:
			if item < 0 {
				s.start(block{rank: labelRank}, "")
			}
		case *ast.HTMLBlock:
			if raw := n.Value.Str(s.source); item >= 0 && n.PreviousSibling() == nil {
				s.readLines(strings.Split(uncomment(raw), "\n"), item) // an item about a tag
			} else {
				s.readLines(htmlLines(raw), item)
			}
		case *ast.CodeBlock:
			s.readCode(n, item)
		default:
			s.walk(n, item)
		}
	}
}

func (s *splitter) rankUnder(item int) int {
	if item < 0 {
		return itemRank
	}
	return s.blocks[item].rank + 1
}

// lines returns a block's lines, with the indentation of those that only white space precedes.
func (s *splitter) lines(n ast.BlockNode) []string {
	var lines []string
	for _, segment := range n.Source() {
		start := segment.Start
		for start > 0 && (s.source[start-1] == ' ' || s.source[start-1] == '\t') {
			start--
		}
		lines = append(lines, string(s.source[start:segment.Stop]))
	}
	return lines
}

// htmlLines rewrites the few tags that give an issue its structure as Markdown.
func htmlLines(s string) []string {
	s = patterns().tag.ReplaceAllString(patterns().htmlItem.ReplaceAllString(uncomment(s), "\n• "), " ")
	return strings.Split(html.UnescapeString(patterns().htmlHeading.ReplaceAllString(s, "\n**$1**\n")), "\n")
}

func (s *splitter) readCode(n *ast.CodeBlock, item int) {
	code := strings.TrimSpace(n.Value.Str(s.source))
	if n.CodeBlockKind == ast.CodeBlockKindIndented && patterns().marker.MatchString(code) {
		s.readLines(strings.Split(n.Value.Str(s.source), "\n"), item)
		return
	}
	if _, list := scenarios(code); len(list) > 0 && patterns().gherkin.MatchString(code) {
		for _, scenario := range list {
			s.start(block{rank: s.rankUnder(item), scenario: true}, scenario)
		}
		return
	}
	const maxCode = 400
	if last := len(s.blocks) - 1; item < 0 && last >= 0 && s.blocks[last].rank >= proseRank && !s.namesSection(last) {
		item = last
	}
	if item < 0 {
		item = s.start(block{rank: proseRank}, "")
	}
	if code != "" {
		s.parts[item] = append(s.parts[item], "`"+text.Clip(code, maxCode)+"`")
	}
}

func (s *splitter) namesSection(i int) bool {
	return len(s.parts[i]) == 1 && roleOf(block{rank: s.blocks[i].rank, text: s.parts[i][0]}) != ordinary
}

// paragraph is the state of reading one.
type paragraph struct {
	// item is the index of the list item that it lies in, and current that of the block that the next line continues, or -1.
	item, current int
	// indents are those of the open items that began in it.
	indents []int
}

// readLines reads a paragraph, in which Markdown may have run together section
// names, table rows and items with marks that it does not know.
func (s *splitter) readLines(lines []string, item int) {
	p := patterns()
	at := paragraph{item: item, current: item}
	for i, raw := range lines {
		line := strings.TrimSpace(raw)
		if line == "" || p.tableRule.MatchString(line) || p.definition.MatchString(line) {
			continue
		}
		if outsideList := at.item < 0 || i > 0 && indentOf(raw) == 0; outsideList {
			fresh := at.current < 0 || s.blocks[at.current].rank >= itemRank || endsSentence(lines[i-1])
			if next, ok := s.readName(line, fresh); ok {
				at = paragraph{item: -1, current: next}
				continue
			}
		}
		s.readLine(&at, lines, i)
	}
}

func (s *splitter) readLine(at *paragraph, lines []string, i int) {
	p := patterns()
	line, indent := strings.TrimSpace(lines[i]), indentOf(lines[i])
	marker := p.marker.FindStringSubmatch(line)
	wrappedFlag := marker != nil && marker[1] != "" && indent > 0 // a wrapped line that starts with a flag, such as -v
	opensItsItem := at.item >= 0 && i == 0 && len(s.parts[at.item]) <= 1
	switch {
	case line[0] == '|' && (at.current < 0 || !startsScenario(s.parts[at.current][0])):
		if isHeader := i+1 < len(lines) && p.tableRule.MatchString(lines[i+1]); !isHeader {
			s.start(block{rank: s.rankUnder(at.item), row: true}, strings.Trim(line, "| "))
		}
		at.current = at.item
	case marker != nil && !wrappedFlag && !opensItsItem:
		at.indents = slices.DeleteFunc(at.indents, func(open int) bool { return open >= indent })
		rank := s.rankUnder(at.item) + len(at.indents)
		if at.item >= 0 && indent == 0 {
			rank = s.blocks[at.item].rank
		}
		at.indents = append(at.indents, indent)
		at.current = s.start(block{rank: rank}, marker[1]+marker[2]+line[len(marker[0]):])
	case at.current < 0, at.item < 0 && startsScenario(line):
		at.current = s.start(block{rank: proseRank}, line)
	default:
		s.parts[at.current] = append(s.parts[at.current], line)
	}
}

func endsSentence(line string) bool {
	line = strings.TrimRight(line, "*_ \t\n")
	return line == "" || strings.ContainsAny(line[len(line)-1:], ".:!?")
}

// readName takes a line that serves as a heading, and returns the block that
// the next line continues, or -1. A bold line with an ordinary name counts
// only if it is fresh, and not the wrapped end of a sentence.
func (s *splitter) readName(line string, fresh bool) (next int, ok bool) {
	p := patterns()
	if match := p.hashes.FindStringSubmatch(line); match != nil {
		s.start(block{rank: len(match[1])}, match[2])
		return -1, true
	}
	if match := p.inline.FindStringSubmatch(line); match != nil {
		s.start(block{rank: labelRank}, match[2])
		if rest := match[3]; rest[0] != '(' || !strings.HasSuffix(strings.TrimSuffix(rest, ":"), ")") {
			return s.start(block{rank: proseRank}, rest), true
		}
		return -1, true
	}
	if p.marker.MatchString(line) {
		return -1, false
	}
	// A wrapped sentence may leave "context" or "criteria" on a line of its own.
	wrapped := line[0] >= 'a' && line[0] <= 'z' && !strings.HasSuffix(line, ":") && (!fresh || !strings.Contains(line, " "))
	named := !wrapped && roleOf(block{rank: proseRank, text: line}) != ordinary
	sentence := strings.HasSuffix(strings.TrimRight(line, "*_"), ".")
	if !sentence && (named || fresh && p.bold.MatchString(line)) {
		s.start(block{rank: labelRank}, line)
		return -1, true
	}
	return -1, false
}
