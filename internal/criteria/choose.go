package criteria

import (
	"slices"
	"strings"

	"gainsay/internal/text"
)

// maxLead bounds the part of a parent that is repeated before each of its items.
const maxLead = 200

// rule holds what the file as a whole says about which of its blocks are criteria.
type rule struct {
	// stated is true if the author has set the criteria apart, by a heading or by their form.
	stated bool
	// checklist is true if check boxes take up most of the room, and so cover the work.
	checklist bool
	// report is true for a bug report or a request, whose other sections are answers to a form.
	report bool
	// sectionRank is the lowest rank that heads a section: a bold line does only where there are no headings.
	sectionRank int
}

func ruleFor(blocks []block) rule {
	r := rule{report: hasSection(blocks, expected), sectionRank: labelRank}
	var items, boxes, formal int
	for _, b := range blocks {
		if b.isItem() {
			items++
		}
		if b.box && b.within != aside {
			boxes++
		}
		if b.isFormal() {
			formal++
		}
		if b.isHeadingUpTo(labelRank) && patterns().bugForm.MatchString(b.text) {
			r.report = true
		}
		if b.isHeadingUpTo(labelRank - 1) {
			r.sectionRank = labelRank - 1
		}
	}
	r.stated = hasSection(blocks, wanted) || 2*formal > items
	r.checklist = 2*boxes > MaxCriteria
	return r
}

func hasSection(blocks []block, r role) bool {
	return slices.ContainsFunc(blocks, func(b block) bool { return b.opens == r })
}

// takes reports whether b is a criterion.
func (r rule) takes(b block) bool {
	switch {
	case b.text == "" || b.opens != ordinary || b.within == aside || b.isRemark():
		return false
	case b.box:
		return b.within != background || !r.report
	case b.isFormal(), b.within == wanted, b.within == expected:
		return true
	}
	return (b.isItem() || b.row && b.within == work) && r.plans(b.within)
}

// plans reports whether a section with this role says what is to be done.
func (r rule) plans(section role) bool {
	return !r.checklist && (section == work || section == ordinary && !r.stated)
}

// takesWhole reports whether b heads a part of a plan that lists nothing, and so is one criterion with its prose.
func (r rule) takesWhole(b block, under []block) bool {
	namesWork := b.opens == work && r.plans(work) || b.opens == ordinary && r.plans(b.within) && (b.isStep() || !r.report)
	if !namesWork || !r.heads(b) {
		return false
	}
	hasParts := slices.ContainsFunc(under, func(part block) bool {
		return r.heads(part) && max(part.within, part.opens) < background || r.takes(part)
	})
	return !hasParts && (b.isStep() || len(prose(under)) > 0)
}

// heads reports whether b starts a section. A step does, even as a bold line.
func (r rule) heads(b block) bool { return b.isHeadingUpTo(r.sectionRank) || b.isStep() }

// prose returns the text of those blocks that are neither background nor asides.
func prose(blocks []block) (parts []string) {
	for _, b := range blocks {
		if b.text != "" && b.within < background && b.opens == ordinary && !b.isRemark() {
			parts = append(parts, b.text)
		}
	}
	return parts
}

// leads reports whether b goes before the criteria under it, so that each makes sense alone.
func (r rule) leads(b block) bool {
	switch {
	case b.text == "" || b.opens != ordinary:
		return false
	case b.isItem() || b.leadsList:
		return true
	}
	return b.introduces() && (r.takes(b) || b.isStep() && r.plans(b.within))
}

func (b block) isHeadingUpTo(rank int) bool { return b.rank > 1 && b.rank <= rank && b.text != "" }

// isFormal reports whether b has a requirement's form, in whatever language: an id, a SHALL, or a scenario's steps.
func (b block) isFormal() bool {
	return b.scenario || b.isItem() && b.within != background && patterns().formal.MatchString(b.text)
}

// collect gathers the criteria from blocks whose sections are marked.
func collect(blocks []block) (criteria, skipped []string) {
	r := ruleFor(blocks)
	var parents []block
	var heading string
	firstUnder := map[string]string{} // the heading under which each criterion was first seen
	add := func(criterion string) {
		if first, repeated := firstUnder[criterion]; repeated && first != heading {
			criterion = text.Clip(heading, maxLead) + ": " + criterion // such as "write tests", in each task of a plan
		}
		if _, repeated := firstUnder[criterion]; !repeated {
			firstUnder[criterion] = heading
			criteria = append(criteria, criterion)
		}
	}
	for i := 0; i < len(blocks) && len(criteria) <= MaxCriteria; i++ {
		b, under := blocks[i], below(blocks, i)
		parents = slices.DeleteFunc(parents, func(parent block) bool { return parent.rank >= b.rank })
		if b.rank < labelRank {
			heading = b.text
		}
		switch {
		case r.takesWhole(b, under):
			add(withParents(parents, block{text: joined(b.text, prose(under))}))
		case b.introduces() && r.leads(b) && slices.ContainsFunc(under, r.takes):
		case r.takes(b):
			add(withParents(parents, b))
		case b.isMissed():
			skipped = append(skipped, b.text)
		}
		if r.leads(b) {
			parents = append(parents, b)
		}
	}
	return criteria, skipped
}

// isMissed reports whether the author may have meant b, which is not taken, as a criterion.
func (b block) isMissed() bool {
	return b.text != "" && b.opens == ordinary && (b.isItem() || b.isRemark() && b.within == wanted)
}

// withParents returns b's text after that of its parents. A formal requirement needs none, and a check box no step's name.
func withParents(parents []block, b block) string {
	const most = 4
	if b.isFormal() {
		return b.text
	}
	for _, parent := range slices.Backward(parents[max(0, len(parents)-most):]) {
		if namesStep := parent.isStep() && parent.within != wanted; !b.box || !namesStep {
			b.text = text.Clip(strings.TrimRight(parent.text, ":. "), maxLead) + ": " + b.text
		}
	}
	return b.text
}
