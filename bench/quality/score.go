package main

import (
	"slices"
	"strconv"
	"time"

	"gainsay/internal/finding"
	"gainsay/internal/gate"
)

// isNear reports whether a finding is in the site's file, and at most slack lines outside it.
func isNear(f finding.Finding, s site, slack int) bool {
	return f.File == s.Path && f.Line > 0 && s.From-slack <= f.Line && f.Line <= s.To+slack
}

// pairs returns the size of the largest one-to-one matching of findings to the problems near them.
// So order does not matter, a repeat earns nothing, and one finding cannot stand for two problems.
func pairs(findings []finding.Finding, problems []site, slack int) (count int) {
	const nobody = -1
	owner := slices.Repeat([]int{nobody}, len(problems))
	// assign gives finding i a problem, and moves that problem's owner to another one if it must.
	var assign func(i int, tried []bool) bool
	assign = func(i int, tried []bool) bool {
		for j, problem := range problems {
			if tried[j] || !isNear(findings[i], problem, slack) {
				continue
			}
			tried[j] = true
			if owner[j] == nobody || assign(owner[j], tried) {
				owner[j] = i
				return true
			}
		}
		return false
	}
	for i := range findings {
		if assign(i, make([]bool, len(problems))) {
			count++
		}
	}
	return count
}

// score is what the reviews of some cases found and cost.
type score struct {
	complete ratio
	// nearFinding and nearBlocker are out of the listed problems.
	nearFinding, nearBlocker ratio
	findings, blockers       int

	// The costs cover every attempt, since the failed ones were paid for too.
	usage       gate.Usage
	billedBytes int
	wall        time.Duration
}

// add counts a review. An incomplete one counts with what it did find.
func (s *score) add(c *change, r *record, slack int) {
	findings := keep(r.last().Findings, func(f finding.Finding) bool { return f.Section != finding.Nitpick })
	blockers := keep(findings, func(f finding.Finding) bool { return f.Blocking })
	s.complete.count(r.done())
	s.nearFinding.add(pairs(findings, c.problems, slack), len(c.problems))
	s.nearBlocker.add(pairs(blockers, c.problems, slack), len(c.problems))
	s.findings += len(findings)
	s.blockers += len(blockers)
	s.billedBytes += r.BilledBytes
	for _, a := range r.Attempts {
		s.usage.Add(a.Usage)
		s.wall += a.Wall
	}
}

var scoreColumns = []string{
	"case", "scope", "complete", "problems near a finding", "near a blocker", "findings", "blockers",
	"calls", "sent KB", "billed KB", "tokens in", "tokens out", "seconds",
}

// row gives the costs as means for a case.
func (s *score) row(name, scope string) []string {
	cases := s.complete.whole
	return []string{
		name, scope, s.complete.String(), s.nearFinding.String(), s.nearBlocker.String(),
		strconv.Itoa(s.findings), strconv.Itoa(s.blockers),
		quotient(s.usage.Calls, cases), meanKB(s.usage.PromptBytes, cases), meanKB(s.billedBytes, cases),
		quotient(s.usage.InputTokens, cases), quotient(s.usage.OutputTokens, cases),
		quotient(int(s.wall.Milliseconds()), 1000*cases),
	}
}

func keep[T any](all []T, wanted func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(all), func(v T) bool { return !wanted(v) })
}
