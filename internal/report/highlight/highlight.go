// Package highlight colours code a line at a time. It knows comments, strings,
// numbers and keywords, which is enough for a diff, where a parser would rarely
// see a whole construct. Its cost is linear in the text.
package highlight

import "strings"

// Class is a kind of token. Its value is short, since a page has one for each token.
type Class string

// The classes.
const (
	Plain   Class = ""
	Keyword Class = "k"
	String  Class = "s"
	Comment Class = "c"
	Number  Class = "n"
	Call    Class = "f"
)

// Lexer carries a comment or a string from one line to the next. A copy goes
// on from the same place. The zero value calls everything Plain.
type Lexer struct {
	lang *language
	// inside is the construct that the last line left open.
	inside *delimited
}

// Line calls emit with each token of the next line. The tokens join to give the line.
func (l *Lexer) Line(s string, emit func(Class, string)) {
	done := 0
	for i := 0; i < len(s) && l.lang != nil; {
		class, size := l.next(s, i)
		if class != Plain {
			if done < i {
				emit(Plain, s[done:i])
			}
			emit(class, s[i:i+size])
			done = i + size
		}
		i += size
	}
	if done < len(s) {
		emit(Plain, s[done:])
	}
}

// next returns the class and the length of the token at i.
func (l *Lexer) next(line string, i int) (Class, int) {
	s := line[i:]
	if d := l.inside; d != nil {
		return d.class, l.finish(d, s, 0)
	}
	if word(s[0]) {
		return l.word(s)
	}
	for j := range l.lang.spans {
		d := &l.lang.spans[j]
		if s[0] != d.open[0] || !strings.HasPrefix(s, d.open) || d.apart && i > 0 && !strings.Contains(" \t=([{,", line[i-1:i]) {
			continue
		}
		if d.char && !charLiteral(s) {
			continue
		}
		return d.class, l.finish(d, s, len(d.open))
	}
	return Plain, 1
}

// finish returns where d ends in s, looking from i.
func (l *Lexer) finish(d *delimited, s string, i int) int {
	l.inside = nil
	for ; d.close != "" && i < len(s); i++ {
		if s[i] == '\\' && !d.raw {
			i++
		} else if strings.HasPrefix(s[i:], d.close) {
			return i + len(d.close)
		}
	}
	if d.long {
		l.inside = d
	}
	return len(s)
}

func (l *Lexer) word(s string) (Class, int) {
	number := s[0] >= '0' && s[0] <= '9'
	n := 1
	for n < len(s) && (word(s[n]) || number && s[n] == '.') {
		n++
	}
	switch {
	case number:
		return Number, n
	case l.lang.keywords[s[:n]]:
		return Keyword, n
	case strings.HasPrefix(s[n:], "("):
		return Call, n
	}
	return Plain, n
}

func word(c byte) bool {
	return c == '_' || c >= 0x80 || c >= '0' && c <= '9' || c|0x20 >= 'a' && c|0x20 <= 'z'
}

// charLiteral tells 'a' and '\n' from a lifetime or a type variable.
func charLiteral(s string) bool {
	end := strings.IndexByte(s[1:min(len(s), 6)], '\'')
	return strings.HasPrefix(s, `'\`) || end == 1 || end > 1 && s[1] >= 0x80
}
