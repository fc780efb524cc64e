package config

import (
	"strconv"
	"strings"

	"gainsay/internal/text"
)

// Error is a fault in a settings file. Its text is safe to print.
type Error struct {
	File string
	// Line is 0, and Key is empty, where the fault has none.
	Line int
	Key  string
	// Problem says what is wrong and how to put it right.
	Problem string
}

func (e *Error) Error() string {
	msg := text.Path(e.File)
	if e.Line > 0 {
		msg += ":" + strconv.Itoa(e.Line)
	}
	if e.Key != "" {
		msg += ": " + text.Clip(e.Key, 120)
	}
	return text.Line(msg + ": " + e.Problem)
}

// fold makes the spellings maxRounds, MaxRounds and max_rounds equal.
func fold(s string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '-' || r == ' ' {
			return -1
		}
		return r
	}, strings.ToLower(s))
}

// suggest returns a question that offers the choice nearest to a mistyped
// word, or nothing if none is near.
func suggest(word string, choices []string) string {
	word = fold(word)
	best, least := "", max(2, min(len(word)/3, 3))+1
	for _, choice := range choices {
		folded := fold(choice)
		if len(word) > 2*len(folded) {
			continue
		}
		d := distance(word, folded)
		if len(word) >= 4 && strings.Contains(folded, word) {
			d = min(d, 2)
		}
		if d < least && d < len(word) {
			best, least = choice, d
		}
	}
	if best == "" {
		return ""
	}
	return " (did you mean " + strconv.Quote(best) + "?)"
}

// distance counts the single-byte edits that turn a into b.
func distance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0]++
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
