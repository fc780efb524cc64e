package criteria

import (
	"regexp"
	"strings"
	"sync"
	"unicode"
)

// role is what a section is for.
type role int

const (
	ordinary role = iota
	// wanted sections hold criteria.
	wanted
	// work sections list what is to be done or tried, and outcome sections say in prose what should happen.
	work
	outcome
	// background sections explain. Their plain items are no criteria.
	background
	// aside sections hold no criteria, not even as check boxes.
	aside
)

// wantedPhrases name a section of criteria, also with a few more words.
const wantedPhrases = `acceptance (?:criteria|criterion|tests|scenarios)|done when|definition of done|done conditions|` +
	`(?:done|success|completion|exit|verification|pass.fail) criteria|conditions of satisfaction|functional requirements`

// sectionNames match the whole name of a section, in lower case and with only its letters.
var sectionNames = sync.OnceValue(func() (names [aside + 1]*regexp.Regexp) {
	for role, alternatives := range map[role]string{
		wanted: wantedPhrases + `|acceptance|criteria|acs?|dod|complete when|akzeptanzkriterien|abnahmekriterien|` +
			`crit\pL+ (?:de|d|di) ac\pL+|критерии при[её]мки|受け?入れ?(?:基準|条件)|完了条件|验收标准`,
		work: `(?:implementation|proposed|recommended|required|the) .*|implementation|steps|changes(?: .*)?|plan|` +
			`tasks?|fix(?:es)?|solution|approach|requirements|goals?|to ?do|deliverables|(?:in )?scope|verif\w+(?: .*)?|` +
			`validation|test(?:s|ing| plan)`,
		outcome: `(?:expected|desired) (?:behaviou?r|results?|outcome)|what did you expect.*|describe the solution.*|` +
			`what should happen|(?:proposed|suggested) solution`,
		background: `background|(?:additional |technical )?context|environment|references|links|see also|table of contents|` +
			`glossary|overview|summary|(?:the )?problem(?: statement)?|motivation|why(?: .*)?|(?:the )?root causes?(?: .*)?|` +
			`existing .*|current .*|reus\w+(?: .*)?|.* reuse|(?:\w+ )?(?:findings|analysis|decisions)|risks?(?: .*)?|` +
			`assumptions|dependencies|(?:\w+ )?files(?: to \w+(?: \w+)*| \w+ed)?|key entities|` +
			`(?:development|testing) (?:approach|strategy)`,
		aside: `out of scope(?: for .*)?|not in scope|non goals|future(?: \w+)?|follow ups?|open questions|` +
			`alternatives(?: considered)?|notes?|(?:steps )?to reproduce|(?:actual|current) behaviou?r|post completion|` +
			`progress tracking|execution status|review acceptance checklist|constitution check|code of conduct|` +
			`type of change|(?:preflight|pre submission) checklist`,
	} {
		names[role] = regexp.MustCompile(`^(?:` + alternatives + `)$`)
	}
	return names
})

// roleOf reads a block as the name of a section.
func roleOf(b block) role {
	const maxBytes, maxWords = 120, 7
	if len(b.text) > maxBytes || b.row || b.box || b.scenario {
		return ordinary
	}
	bare := patterns().brackets.ReplaceAllString(strings.ToLower(b.text), "")
	words := strings.FieldsFunc(bare, func(r rune) bool { return !unicode.IsLetter(r) })
	name := strings.Join(words, " ")
	names := sectionNames()
	isHeading := b.rank < proseRank
	isLabel := isHeading || b.rank == proseRank && b.endsInColon()
	isTitle := b.rank == 1
	phraseAt := patterns().wantedPhrase.FindStringIndex(name)
	criteriaFor := phraseAt != nil && phraseAt[0] == 0 && strings.HasPrefix(name[phraseAt[1]:], " for ")
	switch {
	case names[wanted].MatchString(name), isLabel && criteriaFor:
		return wanted
	case names[aside].MatchString(name) && !isTitle && (b.rank < itemRank || b.endsInColon()):
		return aside
	case !isLabel || len(words) > maxWords:
		return ordinary
	}
	// A title with the phrase in it is about criteria, and is no list of them.
	if !isTitle && (phraseAt != nil || patterns().wantedInBrackets.MatchString(b.text)) {
		return wanted
	}
	for _, r := range []role{background, outcome, work} {
		if !isTitle && (isHeading || len(words) <= 3) && names[r].MatchString(name) {
			return r
		}
	}
	return ordinary
}

// section is one that is open while the blocks are read.
type section struct {
	role        role
	rank, start int
}

// markReporterBoxes withdraws an issue form's list of boxes, which is known by its "I have searched the issues".
func markReporterBoxes(blocks []block) {
	for start, end := 0, 0; start < len(blocks); start = end + 1 {
		isForm := false
		for end = start; end < len(blocks) && blocks[end].box; end++ {
			isForm = isForm || patterns().declaration.MatchString(blocks[end].text)
		}
		for i := start; i < end && isForm; i++ {
			blocks[i].optional = true
		}
	}
}

// markSections sets each block's section.
func markSections(blocks []block) {
	var open []section
	for i := range blocks {
		b := &blocks[i]
		own := roleOf(*b)
		hasItems := i+1 < len(blocks) && blocks[i+1].rank > b.rank
		if b.rank >= itemRank && !hasItems {
			own = ordinary // an item names a section only if it has items of its own
		}
		if own != ordinary && b.rank == proseRank {
			b.rank = labelRank
		}
		for len(open) > 0 && open[len(open)-1].endsAt(blocks, i, own) {
			open = open[:len(open)-1]
		}
		if len(open) > 0 {
			b.within, b.section = open[len(open)-1].role, open[len(open)-1].start+1
		}
		if own == background && b.within == work && b.isStep() {
			own = ordinary // such as "2. Reuse the parser"
		}
		switch {
		case b.isWithdrawn():
			b.within = aside
			open = append(open, section{aside, max(b.rank, proseRank), i})
		case own.opensWithin(b.within):
			b.opens = true
			open = append(open, section{own, b.rank, i})
		case b.isStep() && b.within == ordinary:
			b.within = work
			open = append(open, section{work, b.rank, i})
		}
	}
}

// opensWithin reports whether a name keeps its meaning in a section. Among criteria, "Links" or "Tests" is just a group of them.
func (r role) opensWithin(outer role) bool {
	return r == wanted || r == aside || r != ordinary && outer != wanted && outer != aside
}

// endsAt reports whether the block at index i, whose role is own, lies outside the section.
func (s section) endsAt(blocks []block, i int, own role) bool {
	b := blocks[i]
	if s.rank < b.rank {
		return false
	}
	if s.role != wanted || s.rank != labelRank || b.rank != labelRank || own == wanted || own == aside || b.text == "" {
		return true
	}
	// Bold lines have no levels. One that follows the section's name at once starts a series of groups.
	grouped := blocks[s.start+1].rank == labelRank
	betweenBoxes := i+1 < len(blocks) && blocks[i+1].box && blocks[i-1].box
	return !grouped && !betweenBoxes
}

func (b block) endsInColon() bool { return strings.HasSuffix(strings.TrimRight(b.text, "*_"), ":") }

// isStep reports whether b is a numbered heading of a plan, such as "Step 2: Add the index".
func (b block) isStep() bool {
	return b.rank > 1 && b.rank < proseRank && patterns().step.MatchString(b.text)
}

// isWithdrawn reports whether b is struck out or optional.
func (b block) isWithdrawn() bool {
	struck := strings.HasPrefix(b.text, "~~") && strings.HasSuffix(b.text, "~~") && strings.Count(b.text, "~~") == 2
	return struck || b.optional
}

// isRemark reports whether b is an aside on one line, such as "Notes: low priority".
func (b block) isRemark() bool {
	label, _, labelled := strings.Cut(b.text, ":")
	return labelled && b.rank == proseRank && roleOf(block{text: label, rank: labelRank}) == aside
}
