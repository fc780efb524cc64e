package guideline

import (
	"cmp"
	"slices"
	"strings"

	"gainsay/internal/code/lang"
	"gainsay/internal/text/markdown"
)

// leadInLevel is the level of a line that ends in a colon, and of a table's header.
const leadInLevel = markdown.LabelLevel + 1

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
	if last := len(b.under) - 1; last >= 0 && b.under[last].level >= markdown.LabelLevel {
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
	blocks, err := markdown.Read(doc, nil)
	if err != nil { // it is still worth sending, as one block
		s.addBlock(doc, false)
		return s.blocks
	}
	for len(blocks) > 0 {
		first, lines := blocks[0], slices.Clone(blocks[0].Source)
		for blocks = blocks[1:]; len(blocks) > 0 && blocks[0].Depth > 0; blocks = blocks[1:] {
			lines = append(lines, blocks[0].Source...)
		}
		lines = slices.DeleteFunc(lines, func(line string) bool { return strings.TrimSpace(line) == "" })
		s.add(first, strings.TrimSpace(strings.Join(lines, "\n")))
	}
	s.close(0)
	return s.blocks
}

// add takes the text of a block with those nested in it.
func (s *splitter) add(b markdown.Block, text string) {
	const longestLabel = 64
	refers := strings.Contains(text, "@") || strings.Contains(text, "](")
	mayBeARule := b.Level == markdown.LabelLevel && (refers || len(text) > longestLabel)
	switch {
	case text == "":
	case b.Kind == markdown.Heading && !mayBeARule:
		s.addHeading(text, b.Level)
	case b.Kind == markdown.Header, b.Kind == markdown.Paragraph && strings.HasSuffix(text, ":") && !refers:
		s.addHeading(text, leadInLevel)
	default:
		if last := len(s.open) - 1; b.Kind == markdown.Paragraph && last >= 0 && s.open[last].used {
			s.close(leadInLevel)
		}
		s.addBlock(text, b.Kind == markdown.Code)
	}
}

func (s *splitter) addHeading(text string, level int) {
	s.close(level)
	h := &heading{text: text, level: level}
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
		if b.topic == aboutCode && h.level < markdown.LabelLevel {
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
