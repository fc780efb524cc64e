package rules

import (
	"strings"

	"gainsay/internal/finding"
)

var ruleConflict = rule{"conflict-marker", "correctness", finding.High,
	"Finish the merge: keep the right code from each side, and delete the marker lines."}

// conflictMarker returns the character of git's marker on line, or 0.
func conflictMarker(line string) byte {
	for _, marker := range [...]string{"<<<<<<<", "=======", ">>>>>>>"} {
		rest, ok := strings.CutPrefix(line, marker)
		labelled := ok && strings.HasPrefix(rest, " ") && marker[0] != '=' && !strings.Contains(rest, marker[:3])
		if ok && rest == "" || labelled {
			return marker[0]
		}
	}
	return 0
}

// conflicts reports each added conflict, and markers that a resolution left behind.
func conflicts(f *file) []report {
	s, suspicious := f.new, false
	for i := range s.changed() {
		suspicious = suspicious || conflictMarker(s.lines[i]) != 0
	}
	if !suspicious || s.Fixture {
		return nil
	}
	var reports []report
	open, divided, fenced := -1, false, false
	flush := func(whole bool) {
		if open >= 0 && s.isChanged(open) {
			if r := conflictAt(s, open, whole, fenced); r.proof != 0 {
				reports = append(reports, r)
			}
		}
		open, divided = -1, false
	}
	inFence := false
	for i, line := range s.lines {
		if s.lang == 0 && hasAny(strings.TrimLeft(line, " "), strings.HasPrefix, "```", "~~~") {
			inFence = !inFence
		}
		switch marker := conflictMarker(line); {
		case marker == '<':
			flush(false)
			open, fenced = i, inFence
		case marker == '=' && open >= 0:
			divided = true
		case marker == '>' || marker == '=' && s.lang != 0:
			if open < 0 {
				open, fenced = i, inFence
			}
			flush(divided)
		}
	}
	flush(false)
	return reports
}

// conflictAt judges the marker on line i. It is whole if the other two follow it.
func conflictAt(s *source, i int, whole, fenced bool) report {
	r := report{rule: &ruleConflict, proof: proven, line: i, title: "Merge conflict marker left in the file",
		why: "Git wrote this line to mark a conflict, and it was never taken out."}
	quoted := fenced || s.lang != 0 && conflictMarker(s.blanked()[i]) == 0
	switch {
	case s.lang != 0 && !quoted:
		return r
	case quoted && (!whole || s.Test), !whole && len(s.lines[i]) == len("<<<<<<<"):
		return report{}
	case quoted || s.Test || !whole && s.Sample:
		return r.suspect("It may be an example of a conflict.")
	}
	return r
}
