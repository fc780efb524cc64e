package criteria

import (
	"slices"
	"strings"
	"unicode"
)

// role is what a section is for.
type role int

const (
	ordinary role = iota
	// wanted sections hold criteria.
	wanted
	// aside sections hold lists that are no criteria.
	aside
)

// Phrases that name a section. A heading may add a few words to one of wantedPhrases.
var (
	wantedPhrases = []string{
		"acceptance criteria", "acceptance criterion", "acceptance tests", "done when", "definition of done", "done conditions",
		"done criteria", "success criteria", "completion criteria", "exit criteria", "conditions of satisfaction",
	}
	wantedNames = []string{"acceptance", "criteria", "ac", "acs", "dod", "complete when"}
	asideNames  = []string{
		"out of scope", "not in scope", "non goals", "future work", "follow ups", "open questions", "alternatives considered",
		"steps to reproduce", "to reproduce", "actual behavior", "actual behaviour", "current behavior", "current behaviour",
		"environment", "background", "context", "additional context", "notes", "references", "links", "see also", "table of contents",
	}
)

// roleOf reads a block as the name of a section.
func roleOf(b block) role {
	if len(b.text) > 120 || b.row || b.box {
		return ordinary
	}
	words := strings.FieldsFunc(strings.ToLower(b.text), func(r rune) bool { return !unicode.IsLetter(r) })
	name := strings.Join(words, " ")
	colon := strings.HasSuffix(strings.TrimRight(b.text, "*_"), ":")
	switch {
	case slices.Contains(wantedPhrases, name), slices.Contains(wantedNames, name):
		return wanted
	case slices.Contains(asideNames, name) && b.rank > 1 && (b.rank < itemRank || colon):
		return aside
	case b.rank >= itemRank || b.rank == proseRank && !colon:
		return ordinary
	}
	for _, phrase := range wantedPhrases {
		// A title with the phrase in it is about criteria, and is no list of them.
		if strings.HasPrefix(name, phrase+" for ") || b.rank > 1 && strings.Contains(" "+name+" ", " "+phrase+" ") && len(words) <= 7 {
			return wanted
		}
	}
	return ordinary
}

// markSections sets each block's section, and reports whether any section is wanted.
func markSections(blocks []block) (sectioned bool) {
	type section struct {
		role        role
		rank, start int
	}
	var open []section
	for i := range blocks {
		b := &blocks[i]
		own := roleOf(*b)
		if b.rank >= itemRank && (i+1 == len(blocks) || blocks[i+1].rank <= b.rank) {
			own = ordinary // an item names a section only if it has items of its own
		}
		if own != ordinary && b.rank == proseRank {
			b.rank = labelRank
		}
		for len(open) > 0 && open[len(open)-1].rank >= b.rank {
			last := open[len(open)-1]
			// Bold lines have no levels. One that follows the section's name at once starts a series of groups.
			grouped := last.rank == labelRank && blocks[last.start+1].rank == labelRank
			boxes := last.rank == labelRank && i+1 < len(blocks) && blocks[i+1].box && blocks[i-1].box
			if last.role == wanted && b.rank == labelRank && own != wanted && !excludes(*b) && b.text != "" && (grouped || boxes) {
				break
			}
			open = open[:len(open)-1]
		}
		if len(open) > 0 {
			b.within = open[len(open)-1].role
		}
		if b.struck() {
			b.within = aside
			open = append(open, section{aside, max(b.rank, proseRank), i})
		} else if own == wanted || own == aside && (b.within != wanted || excludes(*b)) {
			b.opens = true
			sectioned = sectioned || own == wanted
			open = append(open, section{own, b.rank, i})
		}
	}
	return sectioned
}

// excludes reports whether b names an aside that keeps its meaning among
// criteria, where "Links" or "Environment" may be just a group of them.
func excludes(b block) bool {
	name := strings.ToLower(b.text)
	return roleOf(b) == aside && slices.ContainsFunc([]string{"scope", "goals", "future", "follow", "notes"}, func(word string) bool { return strings.Contains(name, word) })
}

func (b block) struck() bool {
	return strings.HasPrefix(b.text, "~~") && strings.HasSuffix(b.text, "~~") && strings.Count(b.text, "~~") == 2
}

// remark reports whether b is an aside on one line, such as "Notes: low priority".
func (b block) remark() bool {
	label, _, labelled := strings.Cut(b.text, ":")
	return labelled && b.rank == proseRank && (excludes(block{text: label, rank: labelRank}) || strings.EqualFold(strings.Trim(label, "*_"), "note"))
}
