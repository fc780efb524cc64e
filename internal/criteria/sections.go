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
	// expected sections say what should happen, as a bug report does, and work sections list what is to be done.
	expected
	work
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
		expected: `(?:expected|desired) (?:behaviou?r|results?|outcome)|what did you expect.*|describe the solution.*|` +
			`what should happen|i expected.*`,
		work: `(?:(?:proposed|suggested|required|the) )?(?:fix(?:es)?|solution|changes)|implementation(?: steps)?|` +
			`requirements|tasks|to ?do|deliverables`,
		background: `background|(?:additional |technical )?context|references|links|see also|table of contents|glossary|` +
			`overview|summary|purpose|status|(?:the )?problem(?: statement)?|motivation|why(?: .*)?|` +
			`(?:the )?root causes?(?: .*)?|existing .*|current .*|reus\w+(?: .*)?|.* reuse|` +
			`(?:\w+ )?(?:findings|analysis|decisions)|risks?(?: .*)?|assumptions|dependencies|` +
			`(?:\w+ )?files(?: to \w+(?: \w+)*| \w+ed)?|(?:development|testing) (?:approach|strategy)|` +
			`ursache|hintergrund|[ck]ontext[eo]?|контекст|背景|` +
			// an issue form's questions
			`(?:affected |your )?(?:environment|platform|browser|version|operating system)s?|system info\w*|` +
			`describe the bug|what happened|screenshots|` +
			// spec-kit's own notes
			`key entities|complexity tracking|format id p .*|path conventions|dependencies execution order|` +
			`parallel (?:opportunities|team strategy|example.*)|mvp first|incremental delivery`,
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
	// A title or a step with the phrase in it is about criteria, and is no list of them.
	if !isTitle && !b.isNamedStep() && (phraseAt != nil || patterns().wantedInBrackets.MatchString(b.text)) {
		return wanted
	}
	isWork := b.isStep() && b.rank > 2 // such as "### 2. Reuse the parser"
	for _, r := range []role{background, expected, work} {
		if !isTitle && !isWork && (isHeading || len(words) <= 3) && names[r].MatchString(name) {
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
			b.within = open[len(open)-1].role
		}
		switch {
		case b.isWithdrawn():
			b.within = aside
			open = append(open, section{aside, max(b.rank, proseRank), i})
		case own.opensWithin(b.within):
			b.opens = own
			open = append(open, section{own, b.rank, i})
		case b.within == ordinary && b.isNamedStep():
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
		// After "Context:" and its list, "Backend:" starts another.
		leadsNextList := b.rank == proseRank && b.endsInColon() && blocks[i-1].isItem()
		return s.rank == labelRank && s.role >= background && leadsNextList
	}
	if s.role != wanted || s.rank != labelRank || b.rank != labelRank || own == wanted || own == aside || b.text == "" {
		return true
	}
	// Bold lines have no levels. One that follows the section's name at once starts a series of groups.
	grouped := blocks[s.start+1].rank == labelRank
	betweenBoxes := i+1 < len(blocks) && blocks[i+1].box && blocks[i-1].box
	return !grouped && !betweenBoxes
}

// isStep reports whether b is a numbered heading of a plan, such as "Step 2: Add the index".
func (b block) isStep() bool {
	return b.rank > 1 && b.rank < proseRank && patterns().step.MatchString(b.text)
}

// isNamedStep reports whether b is a step by its own word. A bare number may be that of any chapter.
func (b block) isNamedStep() bool { return b.isStep() && !unicode.IsDigit(rune(b.text[0])) }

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
