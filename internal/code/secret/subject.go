package secret

import "strings"

// subject is a name whose value comes apart from it: on the lines below, or in a
// field such as "value" or "default".
type subject struct {
	name
	line, indent int
	// nests is true if what belongs to the name is indented further than its line.
	nests bool
	// open is true if its line ended where the value was due.
	open bool
}

// maxFields is how many lines below a name its value field may be.
const maxFields = 12

// holdsName reports whether the value of a field may be the name of a secret.
func holdsName(field string) bool {
	return isOneOf(field, "name", "key", "ParameterKey", "variable", "env")
}

// resolve returns the name that n stands for before an operator.
func (s *scanner) resolve(n name, op operator) name {
	isField := op == equals || op == colon || op == element
	holdsValue := isOneOf(n.text, "value", "default", "defaultValue", "envDefault", "ParameterValue") ||
		n.text == "string" && op == element
	if s.subject.hint != noHint && isField && holdsValue && s.at-s.subject.line <= maxFields {
		return s.subject.name
	}
	if op == space && hasSuffix(n.text, "proxy_pass", "ProxyPass") { // a web server's directive
		return name{text: n.text}
	}
	return n
}

// noteSubject remembers the name that an assignment leaves without a value, or
// gives as its own value. It reports whether there is nothing more to judge.
func (s *scanner) noteSubject(a assignment) bool {
	rest, word := s.line[a.from:], s.line[a.start:a.end]
	found := subject{name: a.name, line: s.at}
	assigns := a.op == equals || a.op == colon
	inSentence := !assigns && s.line[a.end] == ' ' && !s.startsLine(a.start)
	switch {
	case rest == "" || assigns && len(rest) <= 3 && strings.Trim(rest, `([{\|>-+ `) == "":
		found.nests, found.open = assigns, assigns
		if !assigns && (a.op != comma || a.hint == noHint) {
			return true
		}
	case a.op == comma && a.hint != noHint && quote(s.line[a.end]): // as in add_argument("--password", default="x")
		found.nests = true
	case holdsName(word) && !inSentence && a.op != comma && !strings.HasSuffix(s.line[:a.start], "</"):
		text := strings.TrimLeft(s.after(a.from), `"'`)
		found.name = nameOf(text[:run(text, "_.-:/")])
		if tag := until(text, "<>"); a.tight() && tag < len(text) && text[tag] == '>' {
			s.element(found.name, a.from+len(s.after(a.from))-len(text)+tag+1)
		}
	default:
		if a.noun == "auth" && assigns && strings.HasPrefix(rest, "(") { // a user and a password
			s.argument(anyPassword, 2, a.from+1)
		}
		return false
	}
	found.indent = indent(s.before(min(a.start, reach)))
	s.subject = found
	return rest == "" || found.open
}

// continueSubject ends the subject where its block ends, and judges a line that is nothing but its value.
func (s *scanner) continueSubject() {
	if s.subject.hint == noHint {
		return
	}
	from := indent(s.line)
	rest := strings.TrimRight(s.line[from:], " \t")
	if rest == "" {
		return
	}
	item := strings.HasPrefix(rest, "- ")
	leavesBlock := from < s.subject.indent || from == s.subject.indent && (s.subject.nests && !item || rest[0] == '}')
	if leavesBlock || hasPrefix(rest, "<input", "<button") { // each control of a form has its own value
		s.subject = subject{}
	}
	if !s.subject.open {
		return
	}
	n := s.subject.name
	if item {
		from, rest = from+2, rest[2:]
		if n.text[0] != '-' {
			n = n.vague()
		}
	}
	if n.text[0] == '-' {
		s.subject = subject{}
		if !item || rest[0] == '-' {
			return
		}
	}
	from += stringPrefix(rest)
	if quote(s.line[from]) {
		// With more after it, the string may be the key of a nested mapping.
		if _, to := literal(s.line, from); strings.Trim(s.line[min(to+1, len(s.line)):], ` ,;)+\`) == "" {
			s.judgeString(n, from, true)
			return
		}
	} else if s.syntax != code && !contains(rest+" ", ": ", "-----") && (s.syntax == settings || typed(rest)) {
		s.setting(n, from)
		return
	}
	s.subject.open = item
}

// kubernetesData finds the values of each Kubernetes Secret, whose names say nothing.
func kubernetesData(lines []string, inProgram bool) (hits []hit) {
	for i, read := 0, 0; i < len(lines); i++ {
		if !isSecretKind(lines[i]) {
			continue
		}
		// The kind may come before the data or after it.
		depth := len(lines[i]) - len(strings.TrimLeft(lines[i], " \t-"))
		inObject := func(line string) bool {
			return !strings.HasPrefix(line, "---") && (indent(line) >= depth || strings.TrimSpace(line) == "")
		}
		start, end := i, i+1
		for start > read && inObject(lines[start]) && inObject(lines[start-1]) {
			start--
		}
		for end < len(lines) && inObject(lines[end]) && (!inProgram || !endsString(lines[end-1])) {
			end++
		}
		hits = append(hits, dataValues(lines[:end], start, depth)...)
		i, read = end-1, end
	}
	return hits
}

func isSecretKind(line string) bool {
	if !strings.Contains(line, "Secret") {
		return false
	}
	key, value := field(line)
	return key == "kind" && value == "Secret"
}

// endsString reports whether a line of a program closes the string of many lines that it is in.
func endsString(line string) bool {
	word := strings.Trim(line, " \t\r;,)")
	return contains(line, "`", `"""`, "'''", `"#`) || word != "" && capitals(word) // as a here-document ends
}

// dataValues finds the values under "data" and "stringData", in an object whose own fields are indented by depth.
func dataValues(lines []string, start, depth int) (hits []hit) {
	inData, entryDepth := false, 0
	for i := start; i < len(lines); i++ {
		line := lines[i]
		key, value := field(line)
		from := strings.IndexByte(line, ':') + 1
		switch trimmed := strings.TrimSpace(line); {
		case trimmed == "" || hasPrefix(trimmed, "#", "{{", "-----"):
			continue
		case indent(line) <= depth, indent(line) < entryDepth:
			inData, entryDepth = key == "data" || key == "stringData", 0
			continue
		case entryDepth == 0:
			entryDepth = indent(line)
		case indent(line) > entryDepth: // a line of a block
			value, from = trimmed, 0
		}
		if before, _, closes := strings.Cut(value, "`"); closes && i == len(lines)-1 {
			value = before
		}
		if inData && count(value, alnum) > 0 && !template(value) {
			at := from + strings.Index(line[from:], value)
			hits = append(hits, hit{line: i, start: at, end: at + len(value), kind: kindAssigned})
		}
	}
	return hits
}

// field splits a line of YAML or JSON, and drops its quotes and comment.
func field(line string) (key, value string) {
	key, value, _ = strings.Cut(line, ":")
	value, _, _ = strings.Cut(value, " #")
	return strings.Trim(key, " \t-\"'"), strings.Trim(value, " \t\r,\"'")
}
