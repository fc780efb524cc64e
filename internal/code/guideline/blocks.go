package guideline

import (
	"cmp"
	"slices"
	"strings"

	"gainsay/internal/code/lang"
)

// The levels of what serves as a heading, below Markdown's six.
const (
	labelLevel  = 7 // a bold line
	leadInLevel = 8 // a line that ends in a colon, or a table's header
)

// heading is a line that the blocks below it need for their meaning.
type heading struct {
	text  string
	level int
	topic
	// used is true once a block lies below it.
	used bool
}

// block is what is kept or dropped as one: a paragraph, a list item with those nested in it, a table's row, or fenced code.
type block struct {
	text   string
	fenced bool
	under  []*heading
	// topic is that of the nearest heading that has one.
	topic
	worth
}

// leadIn returns the line, such as "Never use:", that a block continues, or "".
func (b block) leadIn() string {
	if last := len(b.under) - 1; last >= 0 && b.under[last].level >= labelLevel {
		return b.under[last].text
	}
	return ""
}

// splitter cuts a document into blocks.
type splitter struct {
	blocks []block
	open   []*heading
	// topic is what the file's name says.
	topic
}

func split(name, doc string) []block {
	s := splitter{topic: topicOf(lang.Stem(name))}
	lines := strings.Split(patterns().comment.ReplaceAllString(doc, ""), "\n")
	for len(lines) > 0 {
		n := blockLength(lines)
		s.add(lines[:n])
		lines = lines[n:]
	}
	s.close(0)
	return s.blocks
}

// blockLength returns the number of lines in the first block.
func blockLength(lines []string) int {
	p, first := patterns(), lines[0]
	if fence := p.fence.FindString(first); fence != "" {
		end := slices.IndexFunc(lines[1:], func(line string) bool { return strings.HasPrefix(line, fence) })
		if end < 0 {
			return len(lines)
		}
		return end + 2
	}
	if isUnderlined(lines) {
		return 2
	}
	n := 1
	if strings.TrimSpace(first) == "" || p.heading.MatchString(first) || p.label.MatchString(first) {
		return n
	}
	for ; n < len(lines); n++ {
		line := lines[n]
		blank, afterBlank := strings.TrimSpace(line) == "", strings.TrimSpace(lines[n-1]) == ""
		indented := strings.HasPrefix(line, " ") || strings.HasPrefix(line, "\t")
		starts := afterBlank || p.item.MatchString(line) || p.heading.MatchString(line) || p.fence.MatchString(line)
		if starts && !blank && !indented {
			break
		}
	}
	return n
}

// isUnderlined reports whether the first line is a heading or a table's header, by the rule below it.
func isUnderlined(lines []string) bool {
	if len(lines) < 2 || strings.TrimSpace(lines[0]) == "" || !patterns().underline.MatchString(lines[1]) {
		return false
	}
	return strings.Contains(lines[1], "|") || !patterns().item.MatchString(lines[0]) && !patterns().heading.MatchString(lines[0])
}

func (s *splitter) add(lines []string) {
	p, first := patterns(), lines[0]
	underlined := len(lines) == 2 && isUnderlined(lines)
	lines = slices.DeleteFunc(lines, func(line string) bool { return strings.TrimSpace(line) == "" })
	text := strings.TrimSpace(strings.Join(lines, "\n"))
	switch {
	case text == "" || p.underline.MatchString(text):
	case p.fence.MatchString(first):
		s.addBlock(text, true)
	case p.heading.MatchString(first):
		s.addHeading(first, len(first)-len(strings.TrimLeft(first, "#")))
	case underlined && strings.Contains(lines[1], "|"):
		s.addHeading(first, leadInLevel)
	case underlined:
		s.addHeading("## "+first, 2)
	case p.item.MatchString(first):
		s.addBlock(text, false)
	case p.label.MatchString(first):
		s.addHeading(first, labelLevel)
	case strings.HasSuffix(text, ":") && !strings.Contains(text, "@") && !strings.Contains(text, "]("):
		s.addHeading(text, leadInLevel)
	default:
		if last := len(s.open) - 1; last >= 0 && s.open[last].used {
			s.close(leadInLevel)
		}
		s.addBlock(text, false)
	}
}

func (s *splitter) addHeading(text string, level int) {
	s.close(level)
	h := &heading{text: strings.TrimSpace(text), level: level}
	// A title mostly names the project. A lead-in is a sentence, which may use any word.
	isTitle := level == 1 && len(s.blocks) == 0
	if topic := topicOf(text); level != leadInLevel && (!isTitle || topic == aboutRules) {
		h.topic = topic
	}
	s.open = append(s.open, h)
}

func (s *splitter) addBlock(text string, fenced bool) {
	b := block{text: text, fenced: fenced, under: slices.Clone(s.open), topic: s.topic}
	for _, h := range s.open {
		h.used = true
		if b.topic == aboutCode && h.level < labelLevel {
			b.topic = 0 // what lies deeper in such a section mostly describes
		}
		b.topic = cmp.Or(h.topic, b.topic)
	}
	s.blocks = append(s.blocks, b)
}

// close ends the sections of this level and below. A heading with nothing below it may be a rule itself.
func (s *splitter) close(level int) {
	for len(s.open) > 0 && s.open[len(s.open)-1].level >= level {
		last := s.open[len(s.open)-1]
		s.open = s.open[:len(s.open)-1]
		if !last.used {
			s.addBlock(last.text, false)
		}
	}
}

// render writes blocks with the headings above them.
func render(blocks []block) string {
	var lines []string
	written := map[*heading]bool{}
	for _, b := range blocks {
		for _, h := range b.under {
			if !written[h] {
				written[h] = true
				lines = append(lines, h.text)
			}
		}
		lines = append(lines, b.text)
	}
	return strings.Join(lines, "\n")
}
