package criteria

import (
	"slices"
	"strings"

	"gainsay/internal/text"
	"gainsay/internal/text/markdown"
)

// A block's rank is its depth in the outline. Headings have 1 to 6.
const (
	labelRank = markdown.LabelLevel
	proseRank = labelRank + 1
	itemRank  = proseRank + 1 // plus one for each list around its own
)

// block is a heading, a paragraph or a list item, on one line.
type block struct {
	rank int
	text string
	// box marks a check box, and row a table's row. An optional item starts with that word, or has Kiro's star.
	box, optional, row, scenario bool
	// leadsList marks a sentence that the following items complete.
	leadsList bool
	// within is the role of the section around it. If it is a section's name, opens is that section's role.
	within, opens role
}

// splitter gathers blocks, with the pieces of each one's text.
type splitter struct {
	blocks []block
	parts  [][]string
}

func split(doc string) ([]block, error) {
	read, err := markdown.Read(doc, startsParagraph)
	var s splitter
	for _, b := range read {
		switch {
		case b.Kind == markdown.Heading:
			s.start(block{rank: b.Level}, b.Lines...)
		case b.Kind == markdown.Item, b.Kind == markdown.Row:
			s.start(block{rank: itemRank + b.Depth, row: b.Kind == markdown.Row}, b.Lines...)
		case b.Kind == markdown.Code:
			s.addCode(b)
		case b.Kind == markdown.Paragraph && b.Depth > 0:
			s.extend(b.Depth, b.Lines...)
		case b.Kind == markdown.Paragraph:
			s.addParagraph(b.Lines)
		case b.Kind == markdown.Break && b.Depth == 0:
			s.start(block{rank: labelRank})
		}
	}
	for i := range s.blocks {
		s.blocks[i].setText(strings.Join(s.parts[i], " "))
	}
	return s.blocks, err
}

// setText puts a block's text on one line, and takes off its check box.
func (b *block) setText(s string) {
	b.text = strings.Join(strings.Fields(s), " ")
	if mark := patterns().box.FindString(b.text); b.rank >= itemRank && mark != "" {
		b.text = patterns().box.ReplaceAllString(b.text, "$1")
		b.box = !strings.ContainsAny(mark, "✅✓✔") // these decorate lists of facts as well
		b.optional = strings.HasSuffix(mark, "* ")
	}
	b.optional = b.optional || b.rank >= itemRank && patterns().optional.MatchString(b.text)
	b.scenario = b.scenario || b.rank > 1 && startsScenario(b.text)
}

func (s *splitter) start(b block, lines ...string) {
	s.blocks, s.parts = append(s.blocks, b), append(s.parts, lines)
}

// extend adds lines to the item that lies around them, or at depth 0 to the latest block.
func (s *splitter) extend(depth int, lines ...string) {
	i := len(s.blocks) - 1
	for depth > 0 && i > 0 && s.blocks[i].rank >= itemRank+depth {
		i--
	}
	s.parts[i] = append(s.parts[i], lines...)
}

// addParagraph adds prose, whose first line may be the name of a section.
func (s *splitter) addParagraph(lines []string) {
	if match := patterns().inline.FindStringSubmatch(lines[0]); match != nil {
		s.start(block{rank: labelRank}, match[1])
		lines[0] = match[2]
	} else if namesSection(lines[0]) {
		s.start(block{rank: labelRank}, lines[0])
		lines = lines[1:]
	}
	if strings.Join(lines, "") != "" {
		s.start(block{rank: proseRank}, lines...)
	}
}

// addCode adds the scenarios in some code, or else its start to the text above it.
func (s *splitter) addCode(b markdown.Block) {
	const maxCode = 400
	code := strings.Join(b.Lines, "\n")
	if _, list := scenarios(code); len(list) > 0 && patterns().gherkin.MatchString(code) {
		for _, scenario := range list {
			s.start(block{rank: itemRank + b.Depth, scenario: true}, scenario)
		}
		return
	}
	if len(s.blocks) == 0 || s.blocks[len(s.blocks)-1].rank < proseRank {
		s.start(block{rank: proseRank})
	}
	if code = strings.Join(strings.Fields(code), " "); code != "" {
		s.extend(b.Depth, "`"+text.Clip(code, maxCode)+"`")
	}
}

// startsParagraph reports whether a line opens a section or a scenario, even in the midst of a paragraph.
func startsParagraph(line string) bool {
	return namesSection(line) || patterns().inline.MatchString(line) || startsScenario(line)
}

// namesSection reports whether a line of prose serves as a heading.
func namesSection(line string) bool {
	// A wrapped sentence may leave "context" or "criteria" on a line of its own.
	wrapped := line[0] >= 'a' && line[0] <= 'z' && !strings.HasSuffix(line, ":") && !strings.Contains(line, " ")
	sentence := strings.HasSuffix(strings.TrimRight(line, "*_"), ".")
	return !wrapped && !sentence && roleOf(block{rank: proseRank, text: line}) != ordinary
}

// startsScenario reports whether a line of Markdown opens a scenario. There, "Example:" is no keyword.
func startsScenario(line string) bool {
	return patterns().scenario.MatchString(line) && !strings.HasPrefix(strings.TrimLeft(line, "*_"), "Example")
}

// fold joins to a scenario or a check box the plain items that complete it.
func fold(blocks []block) (folded []block) {
	for i := 0; i < len(blocks); i++ {
		b := blocks[i]
		var parts []string
		for (b.scenario || b.box) && i+1 < len(blocks) && blocks[i+1].completes(b) {
			i++
			if blocks[i].isWithdrawn() || roleOf(blocks[i]) == aside {
				i += len(below(blocks, i))
				continue
			}
			parts = append(parts, blocks[i].text)
		}
		if !b.isWithdrawn() {
			b.text = joined(b.text, parts)
		}
		followedByItem := i+1 < len(blocks) && blocks[i+1].isItem()
		b.leadsList = b.rank == proseRank && b.introduces() && len(strings.Fields(b.text)) > 2 && followedByItem
		folded = append(folded, b)
	}
	return folded
}

// joined makes one criterion of a lead and its parts.
func joined(lead string, parts []string) string {
	if parts = slices.DeleteFunc(parts, func(part string) bool { return part == "" }); len(parts) == 0 {
		return lead
	}
	return text.Clip(strings.TrimRight(lead, ":. ")+": "+strings.Join(parts, "; "), maxFolded)
}

// completes reports whether b is a part of parent, and starts no criterion or section of its own.
func (b block) completes(parent block) bool {
	if b.rank <= parent.rank || b.box || b.scenario {
		return false
	}
	own := roleOf(b)
	return b.isItem() || own != wanted && own != aside
}

// below returns the blocks under the one at index i.
func below(blocks []block, i int) []block {
	end := i + 1
	for end < len(blocks) && blocks[end].rank > blocks[i].rank {
		end++
	}
	return blocks[i+1 : end]
}

func (b block) isItem() bool { return b.rank >= itemRank && !b.row }

func (b block) endsInColon() bool { return strings.HasSuffix(strings.TrimRight(b.text, "*_"), ":") }

// introduces reports whether b says nothing without the blocks under it, and is short enough to go before each.
func (b block) introduces() bool {
	return len(b.text) <= maxLead && (b.rank < proseRank || b.endsInColon())
}
