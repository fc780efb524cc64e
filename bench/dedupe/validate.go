package main

import (
	"cmp"
	"math"
	"slices"
)

type scored struct {
	pair
	score float64
}

// ranking is pairs by falling score.
type ranking []scored

func rank(pairs []pair, score func(pair) float64) ranking {
	r := make(ranking, len(pairs))
	for i, p := range pairs {
		r[i] = scored{p, score(p)}
	}
	slices.SortStableFunc(r, func(a, b scored) int { return cmp.Compare(b.score, a.score) })
	return r
}

func everyPair(pair) bool { return true }

// tally counts what a threshold does with some pairs.
type tally struct {
	// merged and missed are pairs of one problem.
	merged, missed int
	// wrong are pairs of different problems that were merged.
	wrong int
}

func (t tally) precision() float64 { return float64(t.merged) / float64(max(1, t.merged+t.wrong)) }
func (t tally) recall() float64    { return float64(t.merged) / float64(max(1, t.merged+t.missed)) }

func (r ranking) count(threshold float64, use func(pair) bool) (t tally) {
	for _, s := range r {
		switch {
		case !use(s.pair):
		case s.same && s.score >= threshold:
			t.merged++
		case s.same:
			t.missed++
		case s.score >= threshold:
			t.wrong++
		}
	}
	return t
}

type fit struct {
	// threshold gives the most recall at the precision asked for. It is infinite if none reaches that.
	threshold float64
	// quality is average precision times the number of true pairs. It is a steadier
	// way to compare scorers than their recall at one precision.
	quality float64
}

func (r ranking) fit(precision float64, use func(pair) bool) fit {
	r = slices.DeleteFunc(slices.Clone(r), func(s scored) bool { return !use(s.pair) })
	best := fit{threshold: math.Inf(1)}
	merged, mergedBefore := 0, 0
	for i, s := range r {
		if s.same {
			merged++
		}
		if i+1 < len(r) && r[i+1].score == s.score {
			continue // no threshold separates equal scores
		}
		reached := float64(merged) / float64(i+1)
		if merged > mergedBefore && reached >= precision {
			best.threshold = s.score
		}
		best.quality += reached * float64(merged-mergedBefore)
		mergedBefore = merged
	}
	return best
}

// choose returns the index of the best candidate, and its fit.
func choose(candidates []ranking, precision float64, use func(pair) bool) (index int, best fit) {
	for i, candidate := range candidates {
		if f := candidate.fit(precision, use); i == 0 || f.quality > best.quality {
			index, best = i, f
		}
	}
	return index, best
}

// crossValidate judges each pull request by the candidate and threshold that do best on the others.
// It returns a tally for each.
func crossValidate(prs []string, precision float64, candidatesWithout func(heldOut string) []ranking) (folds []tally) {
	for _, heldOut := range prs {
		candidates := candidatesWithout(heldOut)
		i, fitted := choose(candidates, precision, func(p pair) bool { return p.pr != heldOut })
		folds = append(folds, candidates[i].count(fitted.threshold, func(p pair) bool { return p.pr == heldOut }))
	}
	return folds
}

func sum(folds []tally) (total tally) {
	for _, t := range folds {
		total = tally{total.merged + t.merged, total.missed + t.missed, total.wrong + t.wrong}
	}
	return total
}
