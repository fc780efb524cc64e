package rules

import (
	"strings"
)

const (
	// maxLine is the length past which a line is taken for data.
	maxLine = 1000
	// maxJudged bounds how often one sign is judged in a file, since judging reads the lines around it.
	maxJudged = 500
)

// sign is a construct that shows on one line: a skip, a stub or a suppression.
type sign struct {
	langs language
	// words are separated by spaces. Only a line that holds one is looked at.
	words string
	// match is tried on the line's code, or on its comment if inComment.
	match     pattern
	inComment bool
	// judge gives the report for line i, which has no proof if there is nothing to say.
	judge func(s *source, i int) report
}

// cue is one of a sign's words.
type cue struct {
	word string
	*sign
}

// cuesFor returns the cues of the signs that count in a place.
func cuesFor(p place) []cue {
	tables := [][]sign{suppressionSigns}
	if p.Test || p.lang&(langRust|langPython|langJVM|langCSharp) != 0 { // these mark a test wherever it is
		tables = append(tables, skipSigns)
	}
	if p.Test {
		tables = append(tables, returnSigns)
	} else if !p.Sample {
		tables = append(tables, stubSigns)
	}
	var cues []cue
	for _, signs := range tables {
		for i := range signs {
			if signs[i].langs&p.lang != 0 {
				for word := range strings.FieldsSeq(signs[i].words) {
					cues = append(cues, cue{word, &signs[i]})
				}
			}
		}
	}
	return cues
}

// mark returns the report of the first sign on line i that has something to say.
func (s *source) mark(cues []cue, judged map[*sign]int, i int) report {
	if len(s.lines[i]) > maxLine {
		return report{}
	}
	for _, c := range cues {
		if !strings.Contains(s.lines[i], c.word) || judged[c.sign] == maxJudged {
			continue
		}
		subject := s.code(i)
		if c.inComment {
			subject = s.comment(i)
		}
		if c.match.in(subject) {
			judged[c.sign]++
			if r := c.judge(s, i); r.proof != 0 {
				r.line = i
				return r
			}
		}
	}
	return report{}
}

func (s *source) changedMarks(cues []cue) []report {
	var marks []report
	judged := map[*sign]int{}
	for i := range s.changed() {
		if r := s.mark(cues, judged, i); r.proof != 0 {
			marks = append(marks, r)
		}
	}
	return marks
}

// marked reports the signs that the change brings into f, but not those that it only edits or moves.
func (c *edits) marked(f *file) []report {
	if f.new.lang == 0 || f.new.Fixture {
		return nil
	}
	cues := cuesFor(f.new.place)
	added := f.new.changedMarks(cues)
	if len(added) == 0 {
		return nil
	}
	type kind struct {
		rule  *rule
		proof proof
		under string
	}
	was, is := f.old.byName(), f.new.byName()
	// A mark in a definition that both versions have is paired only within it.
	kindOf := func(r report) kind {
		if r.under != nil && was[r.under.Name] != nil && is[r.under.Name] != nil {
			return kind{r.rule, r.proof, r.under.Name}
		}
		return kind{r.rule, r.proof, ""}
	}
	removed := map[kind]int{}
	for _, r := range f.old.changedMarks(cues) {
		removed[kindOf(r)]++
	}
	var reports []report
	for _, r := range added {
		switch k := kindOf(r); {
		case removed[k] > 0:
			removed[k]--
		case k.under == "" && (r.onlyInOld || c.movedIn(f, r)):
		default:
			if r.worseInOld && len(was[k.under]) == 1 && len(is[k.under]) == 1 && f.old.losesCode(was[k.under][0]) {
				r.proof = proven
			}
			reports = append(reports, r)
		}
	}
	return reports
}

// losesCode reports whether a statement that did something was removed from fn.
func (s *source) losesCode(fn *symbol) bool {
	for i := fn.Head + 1; i < fn.Span.End; i++ {
		code := strings.Trim(s.code(i), `"`)
		if s.isChanged(i) && code != "" && !hasAny(code, strings.HasPrefix, "pass", "...", "raise", "end") {
			return true
		}
	}
	return false
}

// movedIn reports whether the line of r, and the head of its definition, were removed elsewhere.
func (c *edits) movedIn(f *file, r report) bool {
	moved := func(i int) bool {
		line := squeeze(f.New[i])
		return c.removed()[line] >= c.added()[line]
	}
	return moved(r.line) && (r.under == nil || !f.new.isChanged(r.under.Head) || c.removed()[squeeze(f.New[r.under.Head])] > 0)
}

// byName groups the definitions by their names.
func (s *source) byName() map[string][]*symbol {
	groups, symbols := map[string][]*symbol{}, s.symbols()
	for i := range symbols {
		groups[symbols[i].Name] = append(groups[symbols[i].Name], &symbols[i])
	}
	return groups
}
