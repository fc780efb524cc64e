package snapshot

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"gainsay/internal/code/diff"
)

const (
	// minRepeats is the number of places from which an edit counts as repeated.
	minRepeats = 5
	// maxEditBytes bounds the text of a repeated edit.
	maxEditBytes = 400
)

// Edit is the text that a hunk takes out and the text that it puts in, without what the two share at their ends.
type Edit struct{ Old, New string }

// Place is one hunk of one file.
type Place struct {
	Path string
	Hunk diff.Hunk
}

// Repeats holds the hunks that only repeat an edit which an earlier hunk makes.
type Repeats map[Place]Edit

// FindRepeats returns the second and later places of each edit that files make many times.
func FindRepeats(files []*File) Repeats {
	places := map[Edit][]Place{}
	for _, f := range files {
		for _, h := range f.Hunks {
			if edit, ok := editOf(f.Old[h.Old.Start:h.Old.End], f.New[h.New.Start:h.New.End]); ok {
				places[edit] = append(places[edit], Place{f.Path, h})
			}
		}
	}
	repeats := Repeats{}
	for edit, all := range places {
		if len(all) >= minRepeats {
			for _, place := range all[1:] {
				repeats[place] = edit
			}
		}
	}
	return repeats
}

// editOf returns the one edit that turns before into after, if it can be told in a few words.
func editOf(before, after []string) (Edit, bool) {
	if len(before) != len(after) {
		before, after = []string{strings.Join(before, "\n")}, []string{strings.Join(after, "\n")}
	}
	var edit Edit
	for i := range before {
		next := difference(before[i], after[i])
		if i > 0 && next != edit {
			return Edit{}, false
		}
		edit = next
	}
	// A change of white space alone cannot be quoted, and may matter.
	return edit, strings.TrimSpace(edit.Old) != strings.TrimSpace(edit.New) && len(edit.Old)+len(edit.New) <= maxEditBytes
}

// difference drops what two texts share at their start and at their end, but never part of a word.
func difference(a, b string) Edit {
	start := 0
	for start < min(len(a), len(b)) && a[start] == b[start] {
		start++
	}
	for start > 0 && (splitsWord(a, start) || splitsWord(b, start)) {
		start--
	}
	a, b = a[start:], b[start:]
	end := 0
	for end < min(len(a), len(b)) && a[len(a)-1-end] == b[len(b)-1-end] {
		end++
	}
	for end > 0 && (splitsWord(a, len(a)-end) || splitsWord(b, len(b)-end)) {
		end--
	}
	return Edit{a[:len(a)-end], b[:len(b)-end]}
}

// splitsWord reports whether a cut before s[i] would fall inside a word or a character.
func splitsWord(s string, i int) bool { return i > 0 && i < len(s) && inWord(s[i-1]) && inWord(s[i]) }

func inWord(c byte) bool {
	return c >= utf8.RuneSelf || c == '_' || unicode.IsLetter(rune(c)) || unicode.IsDigit(rune(c))
}
