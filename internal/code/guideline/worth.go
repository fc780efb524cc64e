package guideline

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"gainsay/internal/text"
)

type patternSet struct {
	value, reference, ruleTopic, codeTopic, processTopic    *regexp.Regexp
	shipping, demand, chore, command, script, tool, english *regexp.Regexp
}

var patterns = sync.OnceValue(func() patternSet {
	words := func(alternatives string) *regexp.Regexp { return regexp.MustCompile(`\b(?:` + alternatives + `)\b`) }
	const tools = "git|gh|make|just|task|npm|npx|pnpm|yarn|bun|uv|pip|tox|pytest|cargo|docker|pre-commit|go (?:test|build|run)"
	return patternSet{
		value:     regexp.MustCompile(`(?:\{[^}]*\}|[^,])+`),
		reference: regexp.MustCompile("`[^`\n]*`|" + `(?:^|[\s(*])@(\S+)|\]\(<?([^)>#\s]+)`),
		ruleTopic: words(`style\w*|conventions?|standards?|rules?|practices|principles?|idioms?|coding|naming|gotchas|pitfalls|` +
			`invariants|constraints`),
		codeTopic: words(`patterns|tests?|testing|errors?|security|safety|compatib\w+|api|review\w*|quality|performance|` +
			`dependenc\w+|guidelines?`),
		processTopic: words(`commit\w*|pull requests?|prs?|git|branch\w*|releas\w+|changelog|workflows?|process|` +
			`set ?up|install\w*|getting started|quick ?start|prerequisites|commands?|build|building|run|running|` +
			`debugging|deploy\w*|issues?|bugs|conduct|licen[cs]\w+|cla|community|help|contributors?|contributions?|` +
			`submit\w*|triag\w+|mcp|skills|vs code`),
		// These few are never a matter of code, as commands, workflows or issues may be.
		shipping: words(`commit\w*|pull requests?|prs?|push\w*|branch\w*|releas\w+|changelog|conduct|cla|contributors?|triag\w+`),
		demand: regexp.MustCompile(`^[-*] \[.\]|^\W*(?:use|no|keep|all|every|only)\b|` +
			`^.{0,100}\b(?:must|never|always|should|shall|prefer|avoid|do not|don.t|required?|forbidden|ensure|instead of)\b`),
		chore: regexp.MustCompile(`\b(?:commit messages?|conventional commits?|signed-off|co-authored|squash|force.push|cla\b|` +
			`(?:pr|pull request).(?:title|description|template|body)|` +
			`(?:open|submit|creat)\w* (?:a|the|your) (?:pr|pull request)\b)|` +
			"this file provides guidance"),
		command: regexp.MustCompile("^.{0,80}`(?:\\w+=\\S+ )*(?:" + tools + ") "),
		script:  regexp.MustCompile("^(?:```|~~~)(?:sh|bash|shell|zsh|console|powershell|mermaid)\\b"),
		tool:    regexp.MustCompile("^.{0,80}`(?:" + tools + ")`"),
		english: words(`the|and|with|for|use`),
	}
})

// topic is what a heading is about, as far as its English words tell.
type topic int

const (
	aboutRules topic = iota + 1
	// aboutCode is a matter, such as tests or errors, that a section may describe as well as rule on.
	aboutCode
	aboutProcess
)

func topicOf(heading string) topic {
	heading = strings.ToLower(strings.ReplaceAll(heading, "_", " "))
	switch {
	case patterns().processTopic.MatchString(heading):
		return aboutProcess
	case patterns().ruleTopic.MatchString(heading):
		return aboutRules
	case patterns().codeTopic.MatchString(heading):
		return aboutCode
	}
	return 0
}

// worth is what a block is worth to a reviewer. The first are the best.
type worth int

const (
	// forReview is what was written for reviewers.
	forReview worth = iota
	// rule says how code is written.
	rule
	// detail is an example of a rule, or the rest of a section about code.
	detail
	// advice is for contributors, on how code is written.
	advice
	description
	// process is how to build, commit or release. A reviewer can do nothing with it.
	process
)

// MaxBytes is the most that is sent of all guidelines.
const MaxBytes = 16_000

// Room returns their fair share of a request of limit bytes.
func Room(limit int) int { return limit / 8 }

// ceiling returns the size of all guidelines up to which blocks of this worth are added.
func (w worth) ceiling() int { return [...]int{MaxBytes, MaxBytes, 6000, 4000, 3000, 0}[w] }

// weigh sets the worth of a file's blocks.
func weigh(blocks []block, readers audience) []block {
	const shortBytes = 1200
	whole := strings.ToLower(render(blocks))
	// In another language, or with no sections, nothing tells a rule from a description.
	foreign := len(patterns().english.FindAllStringIndex(whole, -1)) < len(whole)/400
	plain := !slices.ContainsFunc(blocks, func(b block) bool { return len(b.under) > 1 || b.topic != 0 })
	for i, b := range blocks {
		blocks[i].worth = b.worthTo(readers, foreign || plain || len(whole) <= shortBytes)
	}
	return blocks
}

// worthTo weighs a block. With trusting, what is not plainly about process counts as a rule.
func (b block) worthTo(readers audience, trusting bool) worth {
	p, said := patterns(), strings.ToLower(b.text)
	firstLine, _, _ := strings.Cut(said, "\n")
	isRule := b.topic == aboutRules || b.topic == 0 && trusting
	// A demand on the code may well name a tool, or lie under a heading such as "Commands".
	mayBeOnCode := readers != people && b.demands() && !p.shipping.MatchString(said)
	isCommand := p.command.MatchString(firstLine) || p.script.MatchString(firstLine)
	switch {
	case b.isImport():
		return process
	case readers == reviewers:
		return forReview
	case p.chore.MatchString(firstLine):
		return process
	case isCommand && readers != people && (mayBeOnCode || b.endsARule()):
		return detail
	case isCommand, p.tool.MatchString(firstLine) && !mayBeOnCode:
		return process
	case b.topic == aboutProcess && mayBeOnCode:
		return detail
	case (b.topic == aboutProcess || readers == people && b.topic != aboutRules) && p.processTopic.MatchString(said):
		return process
	case readers == people && (isRule || b.topic == aboutCode && b.demands()):
		return advice
	case readers == people, b.topic == aboutProcess && !b.demands():
		return process
	case b.topic != aboutProcess && !b.fenced && (isRule || b.demands()):
		return rule
	case isRule || b.topic != 0:
		return detail
	}
	return description
}

// demands reports whether a block, or the line that leads to it, says what must be done.
func (b block) demands() bool {
	says := func(s string) bool { return patterns().demand.MatchString(strings.ToLower(s)) }
	return !b.fenced && (says(b.text) || len(b.under) > 0 && says(b.under[len(b.under)-1].text))
}

// endsARule reports whether fenced code completes a line that may be a demand on the code. That line is sent only with it.
func (b block) endsARule() bool {
	leadIn := strings.ToLower(b.leadIn())
	return b.fenced && patterns().demand.MatchString(leadIn) && !patterns().shipping.MatchString(leadIn)
}

// isImport reports whether a block only names other files with @.
func (b block) isImport() bool {
	return !slices.ContainsFunc(strings.Fields(b.text), func(word string) bool { return word != "-" && word[0] != '@' })
}

// Excerpt is what is sent of one file.
type Excerpt struct {
	Path, Scope, Text string
	// Cut is true if something that may concern code is left out.
	Cut bool
	// worthTelling is true if a rule is left out, or much else.
	worthTelling bool
}

// Fit chooses what to send in about room bytes. Blocks are taken by their worth, and each section gets
// its start before any gets more, so a long section does not crowd out the rules at the end of a file.
func Fit(files []File, room int) []Excerpt {
	room = min(room, MaxBytes)
	longest := room
	taken := choose(files, room, longest)
	if leavesOutARule(files, taken) {
		longest = room / 2
		taken = choose(files, room, longest)
	}
	var excerpts []Excerpt
	for _, f := range files {
		e := Excerpt{Path: f.Path, Scope: f.Scope}
		var kept []block
		for i, b := range f.blocks {
			if taken[&f.blocks[i]] {
				b.text = text.Clip(b.text, longest)
				kept = append(kept, b)
			}
			whole := taken[&f.blocks[i]] && b.text == f.blocks[i].text
			e.Cut = e.Cut || !whole && b.worth != process
			e.worthTelling = e.worthTelling || !whole && b.worth <= rule
		}
		e.Text = render(kept)
		if f.audience != people && len(render(f.blocks))-len(e.Text) > MaxBytes/2 {
			e.Cut, e.worthTelling = true, true
		}
		excerpts = append(excerpts, e)
	}
	return excerpts
}

func leavesOutARule(files []File, taken map[*block]bool) bool {
	for _, f := range files {
		for i, b := range f.blocks {
			if b.worth <= rule && !taken[&f.blocks[i]] {
				return true
			}
		}
	}
	return false
}

// choose returns the blocks that fit in room, if each is clipped to longest.
func choose(files []File, room, longest int) map[*block]bool {
	type candidate struct {
		*block
		// title stands for the line that names the file.
		title *heading
		// end is where the block ends, in bytes of its section.
		end int
	}
	var candidates []candidate
	for _, f := range files {
		title := &heading{text: f.Path + f.Scope + " (for all files) (cut to what concerns code)"}
		ends := map[*heading]int{}
		for i, b := range f.blocks {
			section := title
			if len(b.under) > 0 {
				section = b.under[len(b.under)-1]
			}
			ends[section] += len(b.text)
			candidates = append(candidates, candidate{&f.blocks[i], title, ends[section]})
		}
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Or(int(a.worth-b.worth), a.end-b.end) })
	const margin = len("> \n")
	taken, paid, size := map[*block]bool{}, map[*heading]bool{}, 0
	for _, c := range candidates {
		shown := text.Clip(c.text, longest)
		cost := len(shown) + margin*(1+strings.Count(shown, "\n"))
		unpaid := slices.DeleteFunc(append([]*heading{c.title}, c.under...), func(h *heading) bool { return paid[h] })
		for _, h := range unpaid {
			cost += len(h.text) + margin
		}
		if size+cost > min(room, c.ceiling()) {
			continue
		}
		taken[c.block] = true
		size += cost
		for _, h := range unpaid {
			paid[h] = true
		}
	}
	return taken
}

// Notice tells the user which of their files for agents and reviewers are too long for room. It is empty if none is.
func Notice(files []File, room int) string {
	var cut []string
	for _, e := range Fit(files, room) {
		if e.worthTelling {
			cut = append(cut, text.Path(e.Path))
		}
	}
	if len(cut) == 0 {
		return ""
	}
	return "Long guidelines were cut to what most concerns code and review: " + text.Clip(strings.Join(cut, ", "), 200)
}
