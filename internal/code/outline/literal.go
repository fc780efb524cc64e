package outline

import "strings"

// literal describes a string after its opening quote.
type literal struct {
	end       string
	multiline bool
	raw       bool
	// hole starts code inside the string. A brace ends it.
	hole string
}

// prefixed reads a string whose quote follows a prefix of n bytes, if the language has that prefix.
func (l *lexer) prefixed(n int) bool {
	prefix, rest := l.src[l.at:l.at+n], l.src[l.at+n:]
	switch {
	case l.syntax == rust && (prefix == "r" || prefix == "br"):
		hashes := len(rest) - len(strings.TrimLeft(rest, "#"))
		if l.peek(n+hashes) != '"' {
			return false
		}
		l.literal(n+hashes+1, literal{end: `"` + rest[:hashes], multiline: true, raw: true})
	case l.syntax == cpp && prefix[n-1] == 'R' && rest[0] == '"':
		mark, _, ok := strings.Cut(rest[1:min(len(rest), 18)], "(")
		if !ok {
			return false
		}
		l.literal(n+1, literal{end: ")" + mark + `"`, multiline: true, raw: true})
	case l.syntax == python && rest[0] != '#' && strings.Trim(prefix, "rRbBuUfFtT") == "",
		l.syntax == csharp && strings.Trim(prefix, "$@") == "" && rest[0] == '"':
		l.at += n
		l.quote(prefix)
	default:
		return false
	}
	return true
}

// quote reads the string or character that starts here.
func (l *lexer) quote(prefix string) {
	c := l.src[l.at]
	lit := literal{end: l.src[l.at : l.at+1]}
	if l.peek(1) == c && l.peek(2) == c && l.tripleQuotes(c) {
		lit = literal{end: l.src[l.at : l.at+3], multiline: true, raw: l.syntax == kotlin || l.syntax == csharp}
	}
	switch {
	case c == '`' && l.syntax == golang:
		lit.multiline, lit.raw = true, true
	case c == '`' && l.syntax == script:
		lit.multiline, lit.hole = true, "${"
	case c == '\'' && l.syntax == rust && l.lifetime():
		l.at++
		l.emit(number, l.wordLen())
		return
	case l.syntax == ruby && l.at > 0 && l.src[l.at-1] == '$':
		l.at++ // a global such as $'
		return
	case l.syntax == rust, l.syntax == php:
		lit.multiline = true
	case c == '"' && l.syntax == kotlin:
		lit.hole = "${"
	case c == '"' && l.syntax == ruby:
		lit.hole = "#{"
	case c == '"' && l.family == Shell:
		l.emit(quoted, 1) // commands are run inside such strings
		return
	}
	if strings.ContainsAny(prefix, "fFtT$") {
		lit.hole = "{"
	}
	if strings.Contains(prefix, "@") {
		lit = literal{end: `"`, multiline: true, raw: true}
	}
	l.literal(len(lit.end), lit)
}

func (l *lexer) tripleQuotes(c byte) bool {
	switch l.syntax {
	case python:
		return c != '`'
	case java, kotlin, csharp, rough:
		return c == '"'
	}
	return false
}

// lifetime tells Rust's 'a from 'a'.
func (l *lexer) lifetime() bool {
	return isLetter(l.peek(1)) && l.peek(1) < 0x80 && l.peek(2) != '\''
}

// literal reads a string whose opening takes n bytes. One without holes is a
// single token, or two if it spans lines, so that both its ends have a line.
func (l *lexer) literal(n int, lit literal) {
	defer l.blank(l.at, '"')
	first := len(l.toks)
	l.emit(quoted, n)
	if l.text(lit) {
		l.group(embed, func() {
			for more := true; more; more = l.text(lit) {
				l.code(true)
				l.emit(',', 0)
			}
		})
		return
	}
	l.toks[first].end = int32(l.at)
	if l.toks[first].line != l.line {
		l.emit(quoted, 0)
	}
}

// text passes over a string's text. It reports whether a hole stopped it.
func (l *lexer) text(lit literal) bool {
	for l.skipPlainText(); l.at < len(l.src); l.skipPlainText() {
		switch c := l.src[l.at]; {
		case c == lit.end[0] && l.has(lit.end):
			l.at += len(lit.end)
			return false
		case c == '\\' && !lit.raw:
			if l.has("\\\r\n") {
				l.at++
			}
			l.skip(2)
		case c == '\n' && !lit.multiline:
			return false
		case c == '{' && lit.hole == "{" && l.peek(1) == '{':
			l.at += 2
		case lit.hole != "" && c == lit.hole[0] && l.depth < maxDepth && l.has(lit.hole):
			l.at += len(lit.hole)
			return true
		default:
			l.step()
		}
	}
	return false
}

// mayEndText holds the bytes that can close a string, escape a character or open a hole.
var mayEndText = [256]bool{'"': true, '\'': true, '`': true, ')': true, '\\': true, '\n': true, '{': true, '$': true, '#': true}

func (l *lexer) skipPlainText() {
	src, at := l.src, l.at
	for at < len(src) && !mayEndText[src[at]] {
		at++
	}
	l.at = at
}

func (l *lexer) regexp() {
	defer l.blank(l.at, '"')
	n, class := 1, false
	for ; l.at+n < len(l.src) && l.peek(n) != '\n'; n++ {
		c := l.peek(n)
		if c == '/' && !class {
			n++
			break
		}
		if c == '\\' && l.peek(n+1) != '\n' && l.peek(n+1) != 0 {
			n++
		}
		class = c == '[' || class && c != ']'
	}
	l.emit(number, n)
}

// percent reads a Ruby literal such as %w[a b], as far as its line goes.
func (l *lexer) percent() bool {
	n := 1
	if isLetter(l.peek(n)) {
		n++
	}
	kind := strings.IndexByte("([{|!/", l.peek(n))
	if kind < 0 {
		return false
	}
	defer l.blank(l.at, '"')
	opener, closer := l.peek(n), ")]}|!/"[kind]
	for depth := 1; depth > 0 && l.at+n+1 < len(l.src) && l.peek(n+1) != '\n'; {
		switch n++; l.peek(n) {
		case closer:
			depth--
		case opener:
			depth++
		}
	}
	l.emit(number, n+1)
	return true
}

// startHeredoc reads the opening of a here-document, if one is here.
func (l *lexer) startHeredoc() bool {
	if l.syntax != ruby && l.syntax != php && l.family != Shell {
		return false
	}
	start := l.at
	l.at += 2
	marked := strings.IndexByte("<~-", l.peek(0)) >= 0
	if marked {
		l.at++
	}
	if marked && l.peek(0) == ' ' {
		l.at++
	}
	quotes := 0
	if c := l.peek(0); c == '\'' || c == '"' {
		quotes = 1
	}
	l.at += quotes
	name := l.src[l.at : l.at+l.wordLen()]
	n := min(l.at+len(name)+quotes, len(l.src)) - start
	l.at = start
	if name == "" || !isLetter(name[0]) || !marked && (l.syntax == php || name != strings.ToUpper(name)) {
		return false
	}
	l.heredoc = name
	l.emit(number, n)
	return true
}

func (l *lexer) skipHeredoc() {
	defer l.blank(l.at, '"')
	for l.at < len(l.src) {
		for l.peek(0) == ' ' || l.peek(0) == '\t' {
			l.at++
		}
		if l.src[l.at:l.at+l.wordLen()] == l.heredoc {
			l.fresh = false
			l.emit(number, len(l.heredoc))
			break
		}
		l.skip(l.distance("\n") + 1)
	}
	l.heredoc = ""
}

// startsElement tells a JSX element from the type parameters of an arrow function.
func (l *lexer) startsElement() bool {
	c := l.peek(1)
	if l.depth >= maxDepth || c != '>' && !isLetter(c) {
		return false
	}
	rest := l.src[wordEnd(l.src, l.at+1):]
	return !strings.HasPrefix(rest, ",") && !strings.HasPrefix(rest, " extends ") && !strings.HasPrefix(rest, " =") &&
		(c < 'A' || c > 'Z' || !strings.HasPrefix(rest, ">("))
}

// element reads a JSX element, keeping tag names and the code in braces.
func (l *lexer) element() {
	l.group(embed, func() {
		for open := l.tag(); open > 0 && l.at < len(l.src); {
			switch l.src[l.at] {
			case '<':
				open += l.tag()
			case '{':
				l.hole()
			case '}', '>':
				return // not allowed in JSX text, so this was no element
			default:
				l.step()
				if l.src[l.at-1] > ' ' {
					l.blank(l.at-1, '"')
				}
			}
		}
	})
}

func (l *lexer) hole() {
	l.at++
	l.code(true)
	l.emit(',', 0)
}

// tag reads one JSX tag and returns how it changes the count of open elements.
func (l *lexer) tag() int {
	l.at++
	if l.peek(0) == '/' {
		l.skip(l.distance(">") + 1)
		return -1
	}
	for isLetter(l.peek(0)) {
		plain := l.peek(0) >= 'a'
		l.emit(word, l.wordLen())
		if l.peek(0) == '.' {
			l.emit('.', 1)
		} else if last := &l.toks[len(l.toks)-1]; plain {
			last.kind = number // an HTML tag refers to nothing
		} else {
			last.role = tag
		}
	}
	l.emit(',', 0)
	for angles := 1; l.at < len(l.src); {
		switch c := l.src[l.at]; {
		case c == '{':
			l.hole()
		case c == '"' || c == '\'':
			l.at++
			start := l.at - 1
			l.text(literal{end: string(c), multiline: true, raw: true})
			l.blank(start, '"')
		case l.has("/>"):
			l.at += 2
			return 0
		case c == '/' && l.skipComment():
		case c == '<':
			l.at++
			angles++
		case c == '>':
			l.at++
			angles--
			if angles == 0 {
				return 1
			}
		default:
			l.step()
		}
	}
	return 0
}
