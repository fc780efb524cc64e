package outline

import (
	"slices"
	"strings"
)

const (
	// maxSource keeps offsets within a token's fields.
	maxSource = 1 << 30
	// maxDepth bounds recursion. Anything nested deeper is not looked into.
	maxDepth = 200
)

// A token's kind is its character, for punctuation, or one of these.
const (
	word      = 'a'
	number    = '0'
	quoted    = '"'
	operator  = 'o' // any of several characters that has no kind of its own
	arrow     = 'f' // =>
	thinArrow = 't' // ->
	scoped    = 's' // ::
	embed     = 'e' // opens a string with code in it, or a JSX element
	directive = 'd' // opens a preprocessor line
	finish    = 'z' // closes embed and directive
)

type token struct {
	start, end int32
	line       int32
	// pair is the index of the matching bracket, or else the token's own.
	pair int32
	kind byte
	// first is set on the first token of a line.
	first bool
	role  role
}

// role is what is known about a word beyond its neighbours.
type role uint8

const (
	defining role = iota + 1
	importing
	tag
)

// comments is a run of comment lines before the token with the given index.
type comments struct{ before, first, last int32 }

type lexer struct {
	language
	src  string
	at   int
	line int32
	toks []token
	// open holds the unclosed brackets. Those below floor belong to code around a string.
	open  []int32
	floor int
	// branches holds len(open) at each unclosed #if.
	branches []int
	// fresh is set until a line has a token.
	fresh bool
	docs  []comments
	// heredoc is the word that ends a here-document which starts on the next line.
	heredoc string
	depth   int
	// blanked is nil, or a copy of src in which to overwrite what is not code.
	blanked []byte
}

// lex fills in f's tokens and comments.
func (f *File) lex(blanked []byte) {
	// Code has about a token in five bytes. Growing in large steps saves copying.
	if want := len(f.src) / 5; cap(f.toks) < want {
		f.toks = make([]token, 0, max(want, 2*cap(f.toks)))
	}
	l := lexer{language: f.language, src: f.src, toks: f.toks[:0], docs: f.docs[:0], fresh: true, blanked: blanked}
	if l.enter != "" {
		l.markup()
	}
	l.code(false)
	f.toks, f.docs = l.toks, l.docs
}

// lead returns the first line of the comment right above token i, or else the token's own.
func (f *File) lead(i int) int32 {
	t := f.toks[i]
	n, _ := slices.BinarySearchFunc(f.docs, int32(i+1), func(c comments, i int32) int { return int(c.before - i) })
	if n > 0 && t.first && f.docs[n-1].before == int32(i) && f.docs[n-1].last >= t.line-1 {
		return f.docs[n-1].first
	}
	return t.line
}

func isLetter(c byte) bool { return c|0x20-'a' < 26 || c == '_' || c == '$' || c >= 0x80 }
func isDigit(c byte) bool  { return c-'0' < 10 }

// plainKinds gives the kind of token that a byte starts in every language, a space for a blank, or else 0.
var plainKinds = func() [256]byte {
	kinds := [256]byte{' ': ' ', '\t': ' ', '\r': ' ', ',': ',', '.': '.'}
	for c := range kinds {
		if isLetter(byte(c)) {
			kinds[c] = word
		} else if isDigit(byte(c)) {
			kinds[c] = number
		}
	}
	return kinds
}()

// inWord reports whether c is a letter or a digit.
func inWord(c byte) bool { return plainKinds[c] >= number }

// mayJoin holds the bytes that some language joins to the word before them, as in r"", 1'000 and empty?.
var mayJoin = [256]bool{'"': true, '\'': true, '#': true, '?': true, '!': true}

func (l *lexer) peek(n int) byte {
	if l.at+n < len(l.src) {
		return l.src[l.at+n]
	}
	return 0
}

func (l *lexer) has(prefix string) bool { return strings.HasPrefix(l.src[l.at:], prefix) }

// emit makes a token of the next n bytes.
func (l *lexer) emit(kind byte, n int) {
	l.toks = append(l.toks, token{})
	t := &l.toks[len(l.toks)-1] // to fill it in place is much quicker than to copy it there
	t.start, t.end, t.line, t.pair = int32(l.at), int32(l.at+n), l.line, int32(len(l.toks)-1)
	t.kind, t.first = kind, l.fresh
	l.at += n
	l.fresh = false
}

// last returns the latest token, or a semicolon if there is none.
func (l *lexer) last() token {
	if len(l.toks) == 0 {
		return token{kind: ';'}
	}
	return l.toks[len(l.toks)-1]
}

// skip moves on by n bytes, or to the end.
func (l *lexer) skip(n int) {
	end := min(l.at+n, len(l.src))
	l.line += int32(strings.Count(l.src[l.at:end], "\n"))
	l.at = end
}

// step moves on by one byte.
func (l *lexer) step() {
	l.line += int32(btoi(l.src[l.at] == '\n'))
	l.at++
}

// distance returns how many bytes lie before the next s, or before the end.
func (l *lexer) distance(s string) int {
	if n := strings.Index(l.src[l.at:], s); n >= 0 {
		return n
	}
	return len(l.src) - l.at
}

// wordEnd returns the first index from i on that holds no letter or digit.
func wordEnd(src string, i int) int {
	for i < len(src) && inWord(src[i]) {
		i++
	}
	return i
}

func (l *lexer) wordLen() int { return wordEnd(l.src, l.at) - l.at }

// plain reads the words, numbers, blanks and separators that mean the same in every language, which is most of any file.
// It stops before anything else. To keep its state in variables makes it much quicker than emit.
func (l *lexer) plain() {
	src, at, toks, fresh := l.src, l.at, l.toks, l.fresh
	for at < len(src) {
		kind, end := plainKinds[src[at]], at+1
		if kind == ' ' {
			at++
			continue
		}
		if kind >= number {
			end = wordEnd(src, end)
		}
		if kind == 0 || end == len(src) || mayJoin[src[end]] || kind == '.' && src[end] == '.' {
			break
		}
		toks = append(toks, token{})
		t := &toks[len(toks)-1]
		t.start, t.end, t.line, t.pair = int32(at), int32(end), l.line, int32(len(toks)-1)
		t.kind, t.first = kind, fresh
		at, fresh = end, false
	}
	l.at, l.toks, l.fresh = at, toks, fresh
}

// code reads to the end of the file or, in a hole of a string, past the brace that closes the hole.
func (l *lexer) code(hole bool) {
	braces := 0
	for l.plain(); l.at < len(l.src); l.plain() {
		switch c := l.src[l.at]; c {
		case '\n':
			if hole && l.syntax != script && l.syntax != kotlin {
				return
			}
			l.newline()
		case '{':
			braces++
			l.push(c, 1)
		case '}':
			if hole && braces == 0 {
				l.at++
				return
			}
			braces--
			l.pop('{', c)
		case '(', '[':
			l.push(c, 1)
		case ')':
			l.pop('(', c)
		case ']':
			l.pop('[', c)
		case ',', '.', ':', ';', '+', '&', '|', '!':
			l.symbol(c, l.peek(1))
		case '"', '\'', '`':
			l.quote("")
		default:
			switch {
			case isDigit(c):
				l.number()
			case isLetter(c):
				l.word()
			case (!hole || l.syntax == script) && l.skipComment():
			default:
				l.punctuation(c)
			}
		}
	}
}

func (l *lexer) newline() {
	l.at++
	l.line++
	l.fresh = true
	if l.heredoc != "" {
		l.skipHeredoc()
	}
}

func (l *lexer) word() {
	n := l.wordLen()
	switch next := l.peek(n); {
	case n <= 3 && (next == '"' || next == '\'' || next == '#') && l.prefixed(n):
		return
	case l.syntax == ruby && (next == '?' || next == '!') && l.peek(n+1) != '=':
		n++
	}
	l.emit(word, n)
}

func (l *lexer) number() {
	n := 1
	for c := l.peek(n); inWord(c) || c == '\'' && l.syntax == cpp; c = l.peek(n) {
		n++
	}
	l.emit(number, n)
}

func (l *lexer) skipComment() bool {
	c, from, start := l.src[l.at], l.at, l.line
	switch {
	case c == l.comment[0] && l.has(l.comment), c == '#' && l.syntax == php && l.peek(1) != '[':
		l.skipLineComment()
	case c == '/' && l.comment == "//" && l.peek(1) == '*':
		l.skipBlockComment()
	case c == '=' && l.syntax == ruby && l.fresh && l.has("=begin"):
		l.skip(l.distance("\n=end") + 5)
	default:
		return false
	}
	l.blank(from, CommentByte)
	if l.fresh {
		if n := len(l.docs) - 1; n >= 0 && l.docs[n].before == int32(len(l.toks)) && l.docs[n].last >= start-1 {
			l.docs[n].last = l.line
		} else {
			l.docs = append(l.docs, comments{int32(len(l.toks)), start, l.line})
		}
	}
	return true
}

func (l *lexer) skipLineComment() {
	if l.syntax != php {
		l.at += l.distance("\n")
		return
	}
	for l.at < len(l.src) && l.src[l.at] != '\n' && !l.has(l.leave) {
		l.at++
	}
}

func (l *lexer) skipBlockComment() {
	l.at += 2
	for open := 1; open > 0 && l.at < len(l.src); open-- {
		n := l.distance("*/")
		if l.syntax == rust || l.syntax == kotlin {
			open += strings.Count(l.src[l.at:l.at+n], "/*")
		}
		l.skip(n + 2)
	}
}

func (l *lexer) punctuation(c byte) {
	next := l.peek(1)
	switch {
	case l.leave != "" && l.depth == 0 && l.has(l.leave):
		l.emit(';', len(l.leave))
		l.markup()
	case c == '\\' && (next == '\n' || next == '\r' && l.peek(2) == '\n'):
		l.skip(l.distance("\n") + 1)
	case c == '#' && l.fresh && (l.syntax == cpp || l.syntax == csharp):
		l.directive()
	case c == '#' && l.syntax == script && isLetter(next):
		l.emit(word, wordEnd(l.src, l.at+1)-l.at)
	case c == '@' && l.syntax == csharp && (next == '"' || next == '$' && l.peek(2) == '"'):
		l.prefixed(l.distance(`"`))
	case c == '/' && (l.syntax == script || l.syntax == ruby) && l.expectsValue():
		l.regexp()
	case c == '%' && l.syntax == ruby && l.expectsValue() && l.percent():
	case c == '<':
		l.less()
	case c == '>' && l.innermost() == '<':
		l.pop('<', c)
	default:
		l.symbol(c, next)
	}
}

// symbol reads an operator or a separator that starts with the bytes c and next.
func (l *lexer) symbol(c, next byte) {
	switch {
	case c == '=' && next == '>':
		l.emit(arrow, 2)
	case c == '-' && next == '>':
		l.emit(thinArrow, 2)
	case c == ':' && next == ':':
		l.emit(scoped, 2)
	case c == '.' && next == '.':
		l.emit(operator, 2+strings.Count(string(l.peek(2)), "."))
	case c == '?' && next == '.':
		l.emit('.', 2)
	case (c == '+' || c == '-') && next == c:
		l.emit(number, 2) // like a value, it can end a statement
	case (c == '&' || c == '|') && next == c && l.syntax != cpp:
		l.dropAngles()
		l.emit(operator, 2)
	case next == '=' && strings.IndexByte("=!>+-*/%&|^:", c) >= 0:
		l.emit(operator, 2+strings.Count(string(l.peek(2)), "="))
	case c == ';':
		l.dropAngles()
		l.emit(c, 1)
	default:
		l.emit(c, 1)
	}
}

// less reads a <, which may open a here-document, a JSX element or type parameters.
func (l *lexer) less() {
	switch next := l.peek(1); {
	case next == '<' && l.startHeredoc():
	case next == '<' || next == '=':
		l.emit(operator, 2)
	case l.jsx && l.expectsValue() && l.startsElement():
		l.element()
	case l.hasGenerics() && next != ' ':
		l.push('<', 1)
	default:
		l.emit('<', 1)
	}
}

// expectsValue reports whether an operand, not an operator, comes next.
func (l *lexer) expectsValue() bool {
	switch t := l.last(); t.kind {
	case word:
		switch l.src[t.start:t.end] {
		case "return", "case", "default", "yield", "await", "typeof", "else", "when", "if", "unless", "and", "or":
			return true
		}
		return l.syntax == ruby && l.fresh
	case number, quoted, finish, ')', ']', '}', '<':
		return l.syntax == ruby && l.fresh
	case '!':
		return t.start == 0 || !isLetter(l.src[t.start-1]) && l.src[t.start-1] != ')' && l.src[t.start-1] != ']'
	}
	return true
}

func (l *lexer) push(kind byte, n int) {
	l.open = append(l.open, int32(len(l.toks)))
	l.emit(kind, n)
}

func (l *lexer) innermost() byte {
	if len(l.open) <= l.floor {
		return 0
	}
	return l.toks[l.open[len(l.open)-1]].kind
}

// dropAngles gives up on each open <, which turned out to be a comparison.
func (l *lexer) dropAngles() {
	for l.innermost() == '<' {
		l.open = l.open[:len(l.open)-1]
	}
}

// pop reads a closing bracket. It passes over a few unclosed ones of other
// kinds, but only a brace passes a brace, so that damage stays in its block.
func (l *lexer) pop(opener, closer byte) {
	if opener != '<' {
		l.dropAngles()
	}
	l.emit(closer, 1)
	for i := len(l.open) - 1; i >= max(l.floor, len(l.open)-4); i-- {
		kind := l.toks[l.open[i]].kind
		if kind == opener {
			l.pairWith(l.open[i])
			l.open = l.open[:i]
		}
		if kind == opener || kind == '{' {
			return
		}
	}
}

// pairWith makes the latest token close the one at the given index.
func (l *lexer) pairWith(opener int32) {
	closer := int32(len(l.toks) - 1)
	l.toks[opener].pair, l.toks[closer].pair = closer, opener
}

// group wraps the tokens that read makes, so that no bracket pairs across its edge.
func (l *lexer) group(kind byte, read func()) {
	opener, floor := int32(len(l.toks)), l.floor
	l.emit(kind, 0)
	l.floor = len(l.open)
	l.depth++
	read()
	l.depth--
	l.open, l.floor = l.open[:l.floor], floor
	l.fresh = false
	l.emit(finish, 0)
	l.pairWith(opener)
}

// directive reads a preprocessor line. Each branch of an #if may open the same
// block, so only the brackets of the last one stay open.
func (l *lexer) directive() {
	end := l.at
	for line := range strings.Lines(l.src[l.at:]) {
		end += len(line)
		if !strings.HasSuffix(line, "\\\n") && !strings.HasSuffix(line, "\\\r\n") {
			end -= btoi(strings.HasSuffix(line, "\n"))
			break
		}
	}
	name := strings.TrimLeft(l.src[l.at+1:end], " \t")
	switch last := len(l.branches) - 1; {
	case strings.HasPrefix(name, "if"):
		l.branches = append(l.branches, len(l.open))
	case strings.HasPrefix(name, "el") && last >= 0:
		l.open = l.open[:max(l.floor, min(len(l.open), l.branches[last]))]
	case strings.HasPrefix(name, "endif") && last >= 0:
		l.branches = l.branches[:last]
	}
	if n := unclosedComment(l.src[l.at:end]); n >= 0 {
		end = l.at + n
	}
	if l.blanked != nil && l.depth == 0 {
		line := lexer{language: l.language, src: l.src[:end], at: l.at + 1, depth: 1, blanked: l.blanked}
		line.code(false)
	}
	l.group(directive, func() { l.words(end) })
}

// unclosedComment returns where a block comment starts that goes on past a line, or -1.
func unclosedComment(line string) int {
	if !strings.Contains(line, "/*") { // much quicker than LastIndex
		return -1
	}
	n := strings.LastIndex(line, "/*")
	if strings.Contains(line[:n], `"`) || strings.Contains(line[n:], "*/") {
		return -1
	}
	return n
}

// markup reads up to the next embedded code, or the end.
func (l *lexer) markup() {
	end := l.at + l.distance(l.enter)
	if l.syntax == php {
		l.skip(end - l.at + len(l.enter))
		if l.has("php") {
			l.at += len("php")
		}
		return
	}
	l.group(embed, func() { l.words(end) })
	l.emit(';', 0)
	l.skip(l.distance(">") + 1)
}

// words reads text that is not quite code, keeping only what shows a reference.
func (l *lexer) words(end int) {
	for l.at < end {
		switch c := l.src[l.at]; {
		case isLetter(c):
			l.emit(word, l.wordLen())
		case c == '.' || c == '(' || c == '=':
			l.emit(c, 1)
		default:
			l.step()
		}
	}
}
