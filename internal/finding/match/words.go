package match

import (
	"cmp"
	"hash/fnv"
	"iter"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// fillers say nothing about a problem.
const fillers = `a about after all also an and any are as at be because been being but by can could did do does doing
e eg either etc even for from g had has have here how i ie if in into is it its itself just like likely may might more
most much must now of on once one or other our over per possible possibly potential potentially s same should since so
some such t than that the their them then there these they this those though through thus to too under up upon very via
was we were what when where whereas whether which while who whose will with within would yet you your`

// synonyms has a line for each thing that reviewers say in several ways.
const synonyms = `null nil none undefined npe nullable
race racy concurrent simultaneous parallel atomic
twice duplicate double redundant repeated
missing lack omit absent without forget
wrong incorrect invalid mismatch mistaken erroneous
throw raise panic crash exception
async asynchronous await promise unawaited
remove delete drop
lock mutex
invert reverse swap flip negate negation opposite
override overwrite shadow
check validate verify guard
argument parameter param arg
function method
stale outdated
typo misspell
unused dead unreachable
permission authorization privilege
skip bypass ignore
config setting
fail failure
mutate modify
call invoke
escape sanitize
old previous original`

// stemRunes is the length of a stem. Cutting words this short joins "concurrent" and "concurrency".
const stemRunes = 6

type lexicon struct {
	filler map[string]bool
	// meaning maps a stem to the first stem of its line in synonyms.
	meaning map[string]string
}

var english = sync.OnceValue(func() lexicon {
	l := lexicon{map[string]bool{}, map[string]string{}}
	for word := range strings.FieldsSeq(fillers) {
		l.filler[word] = true
	}
	for line := range strings.Lines(synonyms) {
		words := strings.Fields(line)
		for _, word := range words {
			l.meaning[stem(word)] = stem(words[0])
		}
	}
	return l
})

// word is a run of letters, digits and underscores.
type word struct {
	text string
	// quoted marks one inside backticks, and line a line number.
	quoted, line bool
}

func words(s string) iter.Seq[word] {
	return func(yield func(word) bool) {
		var w word
		for {
			start := strings.IndexFunc(s, func(r rune) bool { return !separates(r) })
			if start < 0 {
				return
			}
			gap, rest := s[:start], s[start:]
			s = strings.TrimLeftFunc(rest, func(r rune) bool { return !separates(r) })
			current := rest[:len(rest)-len(s)]
			afterLine := gap == ":" || w.line || strings.EqualFold(strings.TrimSuffix(w.text, "s"), "line")
			w = word{current, w.quoted != (strings.Count(gap, "`")%2 == 1), afterLine && (numeric(current) || current == "and")}
			if !yield(w) {
				return
			}
		}
	}
}

func numeric(s string) bool { return s[0] >= '0' && s[0] <= '9' }

// terms lists every use of a term in s.
func (w Weights) terms(s string) []term {
	lexicon := english()
	terms := make([]term, 0, len(s)/5)
	var parts []string
	position := 0.0
	for word := range words(s) {
		parts = appendParts(parts[:0], word.text)
		weight, before, partKind := 1/(1+position/w.HalfAt), len(terms), prose
		if word.quoted {
			partKind = code
		}
		if len(parts) > 1 && !strings.ContainsFunc(word.text, unspaced) {
			whole := term{hash("#" + strings.Join(parts, "")), weight, code}
			if strings.HasSuffix(word.text, "Error") || strings.HasSuffix(word.text, "Exception") {
				whole.kind = errorName
			}
			terms, weight, partKind = append(terms, whole), weight*w.Part, code
		}
		for i, part := range parts {
			if lexicon.filler[part] && (!word.quoted || len(parts) > 1) {
				continue
			}
			part = stem(part)
			t := term{hash(cmp.Or(lexicon.meaning[part], part)), weight, partKind}
			if i == 0 && numeric(part) && !word.line {
				t.kind = figure
			}
			terms = append(terms, t)
		}
		if len(terms) > before {
			position++
		}
	}
	return terms
}

func separates(r rune) bool {
	return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) && (r < utf8.RuneSelf || !unicode.IsMark(r))
}

// unspaced reports whether r is of a script that puts no spaces between words.
func unspaced(r rune) bool {
	return r >= utf8.RuneSelf && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai)
}

// appendParts splits parseHTTPHeader or max_size2 into lower-case words, and
// text without spaces into overlapping pairs of characters.
func appendParts(parts []string, word string) []string {
	runes, start := []rune(word), 0
	cut := func(end, next int) {
		if end > start {
			parts = append(parts, strings.ToLower(string(runes[start:end])))
		}
		start = next
	}
	for i, r := range runes {
		switch {
		case r == '_':
			cut(i, i+1)
		case unspaced(r):
			cut(i, i)
			if i+1 < len(runes) && unspaced(runes[i+1]) {
				cut(i+2, i+1)
			}
			start = i + 1
		case i == start:
		case unicode.IsDigit(r) != unicode.IsDigit(runes[i-1]),
			unicode.IsUpper(r) && (!unicode.IsUpper(runes[i-1]) || i+1 < len(runes) && unicode.IsLower(runes[i+1])):
			cut(i, i)
		}
	}
	cut(len(runes), 0)
	return parts
}

// stem makes the forms of an English word equal. The result need not be a word.
func stem(word string) string {
	for _, suffix := range [...]string{"ations", "ation", "ing", "ies", "ied", "ed", "es", "ly", "s"} {
		if rest, ok := strings.CutSuffix(word, suffix); ok && len(rest) >= 3 && !strings.HasSuffix(word, "ss") {
			word = rest
			break
		}
	}
	if n := len(word); n > 3 && (word[n-1] == 'e' || word[n-1] == 'y') {
		word = word[:n-1]
	}
	if n := len(word); n > 3 && word[n-1] == word[n-2] && word[n-1] >= 'a' && word[n-1] <= 'z' {
		word = word[:n-1]
	}
	count := 0
	for i := range word {
		if count++; count > stemRunes {
			return word[:i]
		}
	}
	return word
}

func hash(s string) uint64 {
	h := fnv.New64a()
	h.Write([]byte(s))
	return h.Sum64()
}
