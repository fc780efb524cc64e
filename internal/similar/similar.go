// Package similar decides whether two findings' wording describes the same problem.
package similar

import (
	"math"
	"slices"
	"strings"
	"unicode"
)

const threshold = 0.45

// Text is a wording prepared for many comparisons.
type Text struct{ words []string }

// New prepares s.
func New(s string) Text {
	words := strings.FieldsFunc(strings.ToLower(s), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	words = slices.DeleteFunc(words, func(w string) bool { return len(w) < 4 })
	slices.Sort(words)
	return Text{slices.Compact(words)}
}

// Score is from 0 for unrelated wordings to 1 for equal ones.
func (t Text) Score(u Text) float64 {
	shared := 0
	for _, w := range t.words {
		if _, found := slices.BinarySearch(u.words, w); found {
			shared++
		}
	}
	return float64(shared) / max(1, math.Sqrt(float64(len(t.words)*len(u.words))))
}

// Same reports whether t and u describe the same problem.
func (t Text) Same(u Text) bool { return t.Score(u) >= threshold }

// Score is Text.Score for one comparison.
func Score(a, b string) float64 { return New(a).Score(New(b)) }

// Same is Text.Same for one comparison.
func Same(a, b string) bool { return New(a).Same(New(b)) }
