package secret

import "strings"

// operator is what joins a name to its value.
type operator int

const (
	noOperator operator = iota
	equals              // an assignment or a comparison
	colon
	element  // the end of an XML tag
	space    // nothing but white space
	comma    // the value is the next argument
	bracket  // the name is called with the value
	fallback // the value stands in where the name has none, as in PASSWORD || "x"
)

// assignment is a name at line[start:end], and what may be its value at line[from:].
type assignment struct {
	name
	op               operator
	start, end, from int
}

// tight reports whether it is written name=value, as in a shell or a URL.
func (a assignment) tight() bool { return a.op == equals && a.from == a.end+1 }

// assignment finds a literal value given to the word line[start:end], if that is the name of a secret.
func (s *scanner) assignment(start, end int) {
	word := s.line[start:end]
	own := nameOf(word)
	if own.hint == noHint && s.subject.hint == noHint && !holdsName(word) {
		return
	}
	if strings.HasSuffix(s.line[:start], "${") {
		s.substitution(own, start)
		return
	}
	n, op := readOperator(s.after(end))
	if op == noOperator {
		return
	}
	a := assignment{name: s.resolve(own, op), op: op, start: start, end: end, from: end + n}
	if s.noteSubject(a) || a.hint == noHint {
		return
	}
	switch {
	case op == fallback:
		s.follow(a.name, a.from)
	case op == element:
		s.element(a.name, a.from)
	case op == equals && !a.tight() && s.isSecondTarget(start):
		s.argument(a.name, 2, a.from)
	case op == space && hasSuffix(s.line[:start], "<", `type="`, "type='") && hasPrefix(s.line[a.from:], `value="`, "value='"):
		s.judgeString(a.name, a.from+len("value="), true)
	case quote(s.line[a.from]):
		s.quoted(a)
	case op == equals, op == colon:
		s.bare(a)
		s.follow(a.name, a.from)
	case op == space:
		s.neighbour(a)
	}
}

// isSecondTarget reports whether the name at an offset is the b of the statement "a, b = x, y".
func (s *scanner) isSecondTarget(at int) bool {
	first, found := strings.CutSuffix(strings.TrimSpace(s.before(at)), ",")
	return found && first != "" && run(first, "_.") == len(first)
}

// readOperator returns the operator that s starts with, and where the value after it starts.
func readOperator(s string) (n int, op operator) {
	if s[0] == '>' {
		return 1, element
	}
	if closed := strings.TrimLeft(s, `"')] `); isFallback(closed) {
		return len(s) - len(closed), fallback
	}
	rest := strings.TrimPrefix(strings.TrimLeft(s, `\"']`), "**") // the name may be bold, in Markdown
	if strings.HasPrefix(rest, "[") {                             // the size of a C array
		rest = strings.TrimPrefix(rest[1+run(rest[1:], "_"):], "]")
	}
	if trimmed := strings.TrimLeft(rest, " \t"); trimmed != rest {
		rest, op = trimmed, space
	}
	signs := rest[:len(rest)-len(strings.TrimLeft(rest, "=:!?>|<-"))]
	switch {
	case rest == "", strings.HasPrefix(signs, "::"):
		return 0, noOperator
	case rest[0] == ',':
		rest, op = rest[1:], comma
	case rest[0] == '(', op == noOperator && strings.HasPrefix(rest, `{"`):
		rest, op = rest[1:], bracket
	case signs != "":
		for _, sign := range [...]string{"===", "!==", "||=", "??=", "==", "!=", ":=", "?=", "=>", "<-", "=", ":"} {
			if strings.HasPrefix(signs, sign) {
				rest, op = rest[len(sign):], equals
				if sign == ":" {
					op = colon
				}
				break
			}
		}
	}
	rest = strings.TrimLeft(strings.TrimPrefix(rest, "** "), " \t")
	if typ := declaredType(rest); typ > 0 && (op == colon || op == space) {
		rest, op = rest[typ:], equals
	}
	return len(s) - len(rest) + stringPrefix(rest), op
}

func isFallback(s string) bool {
	return hasPrefix(s, "||", "??", "?:", "or ", "| default", "|default", ".unwrap_or", ".orElse", `{ "`, "{ '") &&
		!hasPrefix(s, "||=", "??=")
}

// declaredType measures the type in a declaration such as "password: Optional[str] = ", with its equals sign.
func declaredType(s string) int {
	n := run(s, "_&'[]<>|?(){}; ")
	if n < len(s) && s[n] == '=' && strings.HasSuffix(s[:n], " ") && contains(s[:n], "str", "Str", "bytes", "CHAR", "get;") {
		return len(s) - len(strings.TrimLeft(s[n+1:], " "))
	}
	return 0
}

// stringPrefix measures what stands before the quote of a string that is escaped, raw or of bytes.
func stringPrefix(s string) int {
	for _, prefix := range [...]string{`\`, "b", "r", "u", "@", "L", "N", "r#"} {
		if len(s) > len(prefix) && quote(s[len(prefix)]) && strings.HasPrefix(s, prefix) {
			return len(prefix)
		}
	}
	return 0
}

// literal returns the place of the text in the string that opens at line[at].
// It is empty if the string does not close on this line.
func literal(line string, at int) (from, to int) {
	q, escaped := line[at], at > 0 && line[at-1] == '\\'
	from = at + 1
	if from+1 < len(line) && line[from] == q && line[from+1] == q {
		from += 2
	}
	for to = from; to < len(line); to++ {
		if line[to] == q || escaped && line[to] == '\\' && to+1 < len(line) && line[to+1] == q {
			return from, to
		}
		if line[to] == '\\' {
			to++
		}
	}
	return from, from
}

// unquote returns the place of line[from:to] without the quotes that it may start with.
func unquote(line string, from, to int) (int, int) {
	if from < to && quote(line[from]) {
		return literal(line[:to], from)
	}
	return from, to
}

// inString reports whether one of quotes may be open at an offset.
func (s *scanner) inString(at int, quotes ...string) bool {
	for _, q := range quotes {
		if strings.Count(s.before(at), q)%2 == 1 {
			return true
		}
	}
	return false
}

// judgeString judges the string that opens at line[at], and returns where it closes.
func (s *scanner) judgeString(n name, at int, sure bool) int {
	from, to := literal(s.line, at)
	if !concatenation(s.line[from:to], at > reach || s.inString(at, s.line[at:at+1])) {
		s.judge(n, from, to, sure)
	}
	return to
}

func (s *scanner) quoted(a assignment) {
	isVerb := isOneOf(a.text, "pass") && (a.op == space || s.line[a.from] == '`') // as in "pass `--force`"
	if isVerb || a.op == comma && strings.HasSuffix(s.line[:a.start], "/") {
		a.name = a.vague()
	}
	sure := true
	switch before := strings.ToLower(strings.TrimRight(s.before(a.start), `"' `)); a.op {
	case comma:
		setter := hasSuffix(before, "get(", "set(", "put(", "add(", "env(", "fetch(", "define(", "property(", "header(",
			"default(")
		sure = setter || a.text[0] == '-' || capitals(a.text) && strings.HasSuffix(before, "(")
	case bracket:
		method := a.text[strings.LastIndexByte(a.text, '.')+1:]
		sure = hasPrefix(strings.ToLower(method), "set", "with") || method != a.text && isOneOf(method, "password", "apiKey") ||
			s.line[a.end] == '{'
	case space:
		sure = s.syntax != freeText || capitals(a.text) || a.text[0] == '-'
	case colon:
		if strings.HasSuffix(before, "?") { // the first branch of a condition
			return
		}
	}
	s.judgeString(a.name, a.from, sure)
}

// element judges the text of the XML element that starts at line[from:].
func (s *scanner) element(n name, from int) {
	const cdata = "<![CDATA["
	if strings.HasPrefix(s.line[from:], cdata) {
		from += len(cdata)
		s.judge(n, from, from+max(strings.Index(s.after(from), "]]>"), 0), true)
	} else if to := from + until(s.line[from:], "<>"); strings.HasPrefix(s.line[to:], "</") {
		s.judge(n, from, to, true)
	}
}

// startsLine reports whether only indentation, or the mark of a list or a comment, precedes an offset.
func (s *scanner) startsLine(at int) bool {
	return at < reach && strings.Trim(s.line[:at], " \t-+#\"'") == ""
}

// bare judges a value that has no quotes.
func (s *scanner) bare(a assignment) {
	line, before := s.line, s.before(a.start)
	rest := line[a.from:]
	opensString := hasSuffix(before, `"`, "'", "`") && !quote(line[a.end])
	switch {
	case a.op == colon && strings.HasSuffix(before, "? "):
	case a.tight() && hasSuffix(before, ";") && !capitals(a.text): // a connection string
		s.judge(a.name, a.from, a.from+until(rest, "\"'`\\;<"), true)
	case a.tight() && opensString && capitals(a.text) && fillsString(rest): // a variable of the environment
		s.judge(a.name, a.from, a.from+len(strings.TrimRight(rest[:until(rest, "\"'`")], "&;")), true)
	case a.tight() && (opensString || hasSuffix(before, "?", "&")): // a query
		s.judge(a.name, a.from, a.from+until(rest, " \t\"'`\\&;<"), true)
	case s.syntax == settings && s.startsLine(a.start) && !opensString && (!a.tight() || !capitals(a.text)):
		s.setting(a.name, a.from)
	default:
		value := trimClosers(rest[:until(rest, " \t\"'`\\")])
		sure := s.isData(a, value, opensString) || a.tight() && hasSuffix(before, ",") && s.syntax != code
		isVariable := s.syntax == code && run(value, "_") == len(value) && !random(value) && !s.startsLine(a.start)
		if sure || s.syntax == freeText && joinedWords(value) || typed(value) && !isVariable {
			s.judge(a.name, a.from, a.from+len(value), sure || a.hint == password)
		}
		if len(value) > reach {
			s.valueEnd = a.from + len(value)
		}
	}
}

// fillsString reports whether rest is one value up to a closing quote, though it may hold the separators of a query.
func fillsString(rest string) bool {
	end := until(rest, " \t\"'`\\<")
	afterSeparator := rest[until(rest[:end], "&;"):end]
	return end < len(rest) && quote(rest[end]) && !strings.Contains(afterSeparator, "=")
}

// trimClosers takes from a value's end the punctuation of what surrounds it.
func trimClosers(value string) string {
	if first, next, _ := strings.Cut(value, ","); strings.HasPrefix(next[run(next, "_.-"):], "=") { // a list of options
		value = first
	}
	value = strings.TrimRight(value, ",;")
	if !strings.ContainsAny(value, "([{") {
		value = strings.TrimRight(value, ",;)]}")
	}
	return value
}

// isData reports whether the syntax around a value with no quotes shows that it is no expression.
func (s *scanner) isData(a assignment, value string, opensString bool) bool {
	after := s.line[a.from+len(value):]
	if s.syntax >= shell {
		inMapping := s.syntax == settings && hasSuffix(strings.TrimSpace(s.before(a.start)), "{", ",") && hasPrefix(after,
			",", "}", " }")
		header := opensString && hasPrefix(after, `"`, "'")
		return a.tight() || a.from == a.end+1 && a.text == "pass" || inMapping || header
	}
	if strings.ContainsAny(value, "()[]{}<>") || hasPrefix(value, "*", "&", "!", "@", "#", ":", ".") {
		return false
	}
	if a.tight() && (a.text[0] == '-' || s.inString(a.start, `"`, "'", "`")) {
		return true
	}
	if hasPrefix(after, ",", ";", ")") {
		return false
	}
	// A line of YAML or of a .env file, but not a typed field or the last entry of a list.
	lastEntry := hasPrefix(strings.TrimLeft(s.next, " \t"), "}", ")", ",")
	alone := s.startsLine(a.start) && (after == "" || strings.HasPrefix(after, " #")) && !lastEntry
	word := len(value) > len("bytes") && !strings.Contains(value, ".") && (capitals(a.text) || lower(value[0]))
	// A program holds commands in its comments, and in strings of many lines.
	inCommand := s.syntax == freeText || hasSuffix(s.before(a.start), "export ", "ENV ", "env ", " -e ", "// ", "# ")
	return a.tight() && capitals(a.text) && inCommand || alone && word && (a.tight() || a.op == colon)
}

// setting judges the rest of a line in a file of settings.
func (s *scanner) setting(n name, from int) {
	rest := s.line[from:]
	if hasPrefix(rest, "&", "!!") && strings.Contains(rest, " ") { // a YAML anchor or type
		from += strings.IndexByte(rest, ' ') + 1
		rest = s.line[from:]
	}
	value, _, _ := strings.Cut(rest, " #")
	value = strings.TrimRight(value, " \t")
	alias := hasPrefix(value, "*", "&", "!") && run(value[1:], "_-") == until(value[1:], " ") && count(value, digit) == 0
	if !alias && !hasPrefix(value, "#", "{ ", "[ ") {
		from, to := unquote(s.line, from, from+len(value))
		s.judge(n, from, to, true)
	}
}

// neighbour judges a word that follows its name after a space.
func (s *scanner) neighbour(a assignment) {
	rest := s.line[a.from:]
	value := strings.TrimRight(rest[:until(rest, " \t\"'`\\")], ",;.")
	flag := a.text[0] == '-' && !contains(a.text, "-no-", "-ask-")
	endsLine := value == strings.TrimRight(rest, "; \t")
	directive := s.syntax == settings && s.startsLine(a.start) && endsLine && !strings.Contains(s.before(a.start), "#") ||
		s.syntax == shell && hasSuffix(s.before(a.start), "ENV ", "setenv ", "setx ")
	if strings.HasPrefix(value, "-") {
		return
	}
	if !flag && !directive && (s.syntax != settings || !typed(value)) {
		a.name = a.vague()
	}
	s.judge(a.name, a.from, a.from+len(value), s.syntax >= shell)
}
