package criteria

import (
	"slices"
	"strings"

	"gainsay/internal/text"
)

// maxLead bounds the part of a parent that is repeated before each of its items.
const maxLead = 200

// rule decides which blocks are criteria, by the best evidence that the file has.
func rule(blocks []block) func(block) bool {
	var items, formal int
	has := map[role]bool{}
	boxed := map[int]bool{} // the sections that have check boxes
	for _, b := range blocks {
		has[b.within] = has[b.within] || !b.opens && (b.isItem() || b.within != work)
		has[wanted] = has[wanted] || b.opens && roleOf(b) == wanted
		if b.box && b.within != aside && b.text != "" {
			boxed[b.section] = true
		}
		if b.isItem() {
			items++
		}
		if b.isFormal() {
			formal++
		}
	}
	switch {
	case len(boxed) > 0:
		return func(b block) bool {
			return b.box || b.scenario || b.groupsBoxes() || b.within == wanted && !boxed[b.section]
		}
	case has[wanted] || 2*formal > items:
		return func(b block) bool { return b.within == wanted || b.isFormal() }
	case has[work] || has[outcome] || slices.ContainsFunc(blocks, block.isStep):
		return block.isPlanned
	}
	return func(b block) bool { return b.within == ordinary && (b.isItem() || b.leadsList) || b.scenario }
}

// groupsBoxes reports whether b is a sentence, an item or a name that the boxes below it need for their meaning.
func (b block) groupsBoxes() bool {
	return b.aboveBox && (b.leadsList || b.isItem() || b.within == wanted && b.rank < proseRank)
}

// isPlanned reports whether b is a step of a plan, or what is expected of it.
func (b block) isPlanned() bool {
	return b.within == work && (b.isItem() || b.isStep() || b.leadsList) || b.within == outcome || b.isFormal()
}

func (b block) isItem() bool { return b.rank >= itemRank && !b.row }

// isFormal reports whether b has a requirement's form, in whatever language: an id, a SHALL, or a scenario's steps.
func (b block) isFormal() bool {
	return b.scenario || b.isItem() && b.within != background && patterns().formal.MatchString(b.text)
}

// fold joins to a scenario, or to a check box that ends in a colon, the plain items that complete it.
func fold(blocks []block) (folded []block) {
	for i := 0; i < len(blocks); i++ {
		b := blocks[i]
		var parts []string
		for (b.scenario || b.box && b.endsInColon()) && i+1 < len(blocks) && blocks[i+1].completes(b) {
			i++
			if blocks[i].isWithdrawn() || roleOf(blocks[i]) == aside {
				i += len(below(blocks, i))
				continue
			}
			parts = append(parts, blocks[i].text)
		}
		if len(parts) > 0 {
			b.text = text.Clip(strings.TrimSuffix(b.text, ":")+": "+strings.Join(parts, "; "), maxFolded)
		}
		followedByItem := i+1 < len(blocks) && blocks[i+1].isItem()
		b.leadsList = b.rank == proseRank && b.introduces() && len(strings.Fields(b.text)) > 2 && followedByItem
		b.aboveBox = followedByItem && blocks[i+1].box
		if b.isItem() {
			b.aboveBox = slices.ContainsFunc(below(blocks, i), func(child block) bool { return child.box })
		}
		folded = append(folded, b)
	}
	return folded
}

// completes reports whether b is a part of parent, and starts no criterion or section of its own.
func (b block) completes(parent block) bool {
	if b.rank <= parent.rank || b.box || b.scenario {
		return false
	}
	own := roleOf(b)
	return b.isItem() || own != wanted && own != aside
}

// alone returns b as it would be with no list below it.
func (b block) alone() block {
	b.leadsList, b.aboveBox = false, false
	return b
}

// collect gathers the criteria from blocks whose sections are marked. An item
// is read with its parents before it, so that it makes sense alone.
func collect(blocks []block) (criteria, skipped []string) {
	isCriterion := rule(blocks)
	takes := func(b block) bool {
		return b.text != "" && !b.opens && b.within != aside && !b.isRemark() && isCriterion(b)
	}
	var parents []block
	var heading string
	firstUnder := map[string]string{} // the heading under which each criterion was first seen
	for i := 0; i < len(blocks) && len(criteria) <= MaxCriteria; i++ {
		b := blocks[i]
		parents = slices.DeleteFunc(parents, func(parent block) bool { return parent.rank >= b.rank })
		if b.rank < labelRank {
			heading = b.text
		}
		if !takes(b) {
			if b.isMissed() {
				skipped = append(skipped, b.text)
			}
			continue
		}
		full := b.text
		if !b.isFormal() {
			full = withParents(parents, b.text)
		}
		if b.rank != proseRank || b.introduces() {
			parents = append(parents, b)
		}
		if !takes(b.alone()) || b.introduces() && slices.ContainsFunc(below(blocks, i), takes) {
			continue
		}
		if first, repeated := firstUnder[full]; repeated && first != heading {
			full = text.Clip(heading, maxLead) + ": " + full // such as "write tests", in each task of a plan
		}
		if _, repeated := firstUnder[full]; !repeated {
			firstUnder[full] = heading
			criteria = append(criteria, full)
		}
	}
	return criteria, skipped
}

// isMissed reports whether the author may have meant b, which is not taken, as a criterion.
func (b block) isMissed() bool {
	return b.text != "" && !b.opens && (b.isItem() || b.isRemark() && b.within == wanted)
}

// below returns the blocks under the one at index i.
func below(blocks []block, i int) []block {
	end := i + 1
	for end < len(blocks) && blocks[end].rank > blocks[i].rank {
		end++
	}
	return blocks[i+1 : end]
}

func withParents(parents []block, item string) string {
	const most = 4
	for _, parent := range slices.Backward(parents[max(0, len(parents)-most):]) {
		item = text.Clip(strings.TrimRight(parent.text, ":. "), maxLead) + ": " + item
	}
	return item
}

// introduces reports whether b says nothing without the blocks under it, and is short enough to go before each.
func (b block) introduces() bool {
	return len(b.text) <= maxLead && (b.rank < proseRank || b.endsInColon())
}
