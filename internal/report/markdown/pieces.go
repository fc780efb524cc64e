package markdown

import "strings"

// piece is a stretch of a line: prose, or the content of a code span.
type piece struct {
	text string
	code bool
}

// tickRun is a whole run of backticks. It is closed by the run at index closer, or by none if that is 0.
type tickRun struct{ start, size, closer int }

func tickRuns(s string) []tickRun {
	var runs []tickRun
	for i := 0; i < len(s); i++ {
		switch {
		case s[i] != '`':
		case at(s, i-1) == '`':
			runs[len(runs)-1].size++
		default:
			runs = append(runs, tickRun{start: i, size: 1})
		}
	}
	return runs
}

// pieces splits a line into prose and code, in turn.
func pieces(s string) []piece {
	runs := tickRuns(s)
	next := map[int]int{}
	for i := len(runs) - 1; i >= 0; i-- {
		runs[i].closer, next[runs[i].size] = next[runs[i].size], i
	}
	var out []piece
	done := 0
	for i := 0; i < len(runs); i++ {
		open := runs[i]
		if open.closer == 0 {
			continue
		}
		i = open.closer
		code := s[open.start+open.size : runs[i].start]
		if padded(code) {
			code = code[1 : len(code)-1]
		}
		out = append(appendProse(out, s[done:open.start]), piece{code, true})
		done = runs[i].start + open.size
	}
	return joinCode(appendProse(out, s[done:]))
}

// appendProse adds s, with each word that GitHub would act on as code.
func appendProse(out []piece, s string) []piece {
	done, pos := 0, 0
	for word := range strings.SplitSeq(s, " ") {
		if live(word) {
			inner := strings.TrimLeft(word, `("'`)
			start := pos + len(word) - len(inner)
			if bare := strings.TrimRight(inner, `.,;:!?)"'`); live(bare) {
				inner = bare
			}
			if start > done {
				out = append(out, piece{text: s[done:start]})
			}
			out = append(out, piece{inner, true})
			done = start + len(inner)
		}
		pos += len(word) + 1
	}
	if done < len(s) {
		out = append(out, piece{text: s[done:]})
	}
	return out
}

// joinCode merges code spans that touch, whose backticks would run together.
func joinCode(in []piece) []piece {
	out := in[:0]
	for i := 0; i < len(in); {
		p := in[i]
		i++
		if p.code && i < len(in) && in[i].code {
			var b strings.Builder
			b.WriteString(p.text)
			for ; i < len(in) && in[i].code; i++ {
				b.WriteString(in[i].text)
			}
			p.text = b.String()
		}
		out = append(out, p)
	}
	return out
}

// live reports whether word holds a mention, a reference, an address or an emoji's name.
func live(word string) bool {
	for i := range len(word) {
		next := at(word, i+1)
		switch word[i] {
		case '@':
			if alnum(next) || next == '_' || next == '-' || next == '.' {
				return true
			}
		case '#':
			if digit(next) {
				return true
			}
		case '-':
			if digit(next) && i >= 2 && strings.EqualFold(word[i-2:i], "gh") {
				return true
			}
		case '.':
			if i >= 3 && strings.EqualFold(word[i-3:i], "www") {
				return true
			}
		case ':':
			if strings.HasPrefix(word[i:], "://") || emoji(word, i) {
				return true
			}
		}
	}
	return false
}

// emoji reports whether the colon at i opens a name such as :tada:, and not a part of a::b::c or a.go:1:2.
func emoji(word string, i int) bool {
	end := i + 1
	for c := at(word, end); alnum(c) || c == '_' || c == '+' || c == '-'; c = at(word, end) {
		end++
	}
	before := at(word, i-1)
	return end > i+1 && at(word, end) == ':' && !alnum(before) && before != ':'
}
