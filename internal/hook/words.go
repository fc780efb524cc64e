package hook

import (
	"strings"
	"unicode"
)

// What follows a slash command is prose with a few flags, and no shell line: an
// apostrophe opens no quotation, and a dash makes no flag of an unknown word.

// splitFlags takes the known flags off the start and the end of line, and returns
// them as arguments with the text between. known says whether each takes a value.
// After a lone --, all is text.
func splitFlags(line string, known map[string]bool) (flags []string, rest string) {
	flags, rest = leadingFlags(line, known)
	if word, after := nextWord(rest); word == "--" {
		return flags, unquote(after)
	}
	// Only so much of the end is tried, which keeps the cost linear.
	const longestFlags = 2000
	for _, tail := nextWord(rest); tail != ""; _, tail = nextWord(tail) {
		if len(tail) > longestFlags {
			continue
		}
		if more, left := leadingFlags(tail, known); left == "" {
			return append(flags, more...), unquote(strings.TrimSpace(strings.TrimSuffix(rest, tail)))
		}
	}
	return flags, unquote(rest)
}

func leadingFlags(line string, known map[string]bool) (flags []string, rest string) {
	for rest = strings.TrimSpace(line); ; {
		word, after := nextWord(rest)
		flag, _, joined := strings.Cut(word, "=")
		name, long := strings.CutPrefix(flag, "--")
		takesValue, ok := known[name]
		switch {
		case !long || !ok || joined && !takesValue:
			return flags, rest
		case joined:
			after = rest[len(flag)+1:]
		case !takesValue || after == "": // the command says that the value is missing
			flags, rest = append(flags, flag), after
			continue
		}
		var value string
		value, rest = nextValue(after)
		flags = append(flags, flag, value)
	}
}

func nextWord(s string) (word, rest string) {
	if i := strings.IndexFunc(s, unicode.IsSpace); i >= 0 {
		return s[:i], strings.TrimLeftFunc(s[i:], unicode.IsSpace)
	}
	return s, ""
}

// nextValue is nextWord, but takes a quotation whole. Some keyboards curl the marks.
func nextValue(s string) (value, rest string) {
	for _, marks := range [][2]string{{`"`, `"`}, {`'`, `'`}, {"“", "”"}, {"‘", "’"}} {
		inside, opened := strings.CutPrefix(s, marks[0])
		for rest = inside; opened && rest != ""; {
			var word string
			start := len(inside) - len(rest)
			word, rest = nextWord(rest)
			if strings.HasSuffix(word, marks[1]) {
				return inside[:start+len(word)-len(marks[1])], rest
			}
		}
	}
	return nextWord(s)
}

// unquote drops the marks from text that is one quotation.
func unquote(s string) string {
	if value, rest := nextValue(s); rest == "" {
		return value
	}
	return s
}

// splitIDs takes the ids off the start of "F1, F2 and A1: the reason".
func splitIDs(line string) (ids []string, rest string) {
	listGoesOn := true
	for rest = line; ; {
		word, after := nextWord(rest)
		if len(ids) > 0 && word == "and" {
			word, after = nextWord(after)
			listGoesOn = true
		}
		if !listGoesOn && mayBeginReason(word, ids[len(ids)-1]) {
			return ids, rest
		}
		listGoesOn = strings.HasSuffix(word, ",")
		list := strings.Split(strings.TrimRight(word, ",:"), ",")
		for _, id := range list {
			// Anywhere but first, "task" is a word of the reason.
			numbered := len(id) > 1 && strings.Contains("FfAaCcUu", id[:1]) && strings.Trim(id[1:], "0123456789") == ""
			if !numbered && (id != "task" || len(ids) > 0) {
				return ids, rest
			}
		}
		ids, rest = append(ids, list...), after
		if strings.HasSuffix(word, ":") {
			return ids, rest
		}
	}
}

// mayBeginReason reports whether a word after the id last, such as "u32" or "C99", could be prose.
func mayBeginReason(word, last string) bool {
	if word == "" || strings.ContainsAny(word, ",:") {
		return false
	}
	return strings.Contains("CcUu", word[:1]) && !strings.EqualFold(word[:1], last[:1])
}
