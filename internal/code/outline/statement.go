package outline

import (
	"slices"
	"strings"

	"gainsay/internal/code/diff"
)

// place is the kind of bracketed region that statements stand in.
type place uint8

const (
	topLevel place = iota // a file or namespace
	typeBody
	codeBody
	object // a JavaScript object literal
	list   // arguments or elements
	values // a Go const or var group
	types  // a Go type group
)

// scope is where a statement stands. It is small enough to be passed in registers.
type scope struct {
	owner string
	place place
	local bool
	depth int32
}

// declaration is what a statement turned out to be. It has no Kind if the statement defines nothing.
type declaration struct {
	Name, Owner     string
	Kind            Kind
	Member, Private bool
	// inside is the place in the statement's braces, if opens is set.
	inside place
	opens  bool
	// name is the index of the token that names the symbol.
	name int
}

// parser reads one statement at a time.
type parser struct {
	*File
	scope
	// parts holds the indexes of the statement's tokens. A bracketed group is one part.
	parts []int
	// found is filled in by the declare methods.
	found declaration
}

func (f *File) text(i int) string { return f.src[f.toks[i].start:f.toks[i].end] }

// kindAt returns the kind of a token, or 0 past either end of the file.
func (f *File) kindAt(i int) byte {
	if i < 0 || i >= len(f.toks) {
		return 0
	}
	return f.toks[i].kind
}

// after returns the index that follows a token, or the whole group that it opens.
func (f *File) after(i int) int { return max(i, int(f.toks[i].pair)) + 1 }

// kind returns the kind of the nth part, or 0 if there is none.
func (p *parser) kind(n int) byte {
	if n < 0 || n >= len(p.parts) {
		return 0
	}
	return p.toks[p.parts[n]].kind
}

// word returns the nth part if it is a word.
func (p *parser) word(n int) string {
	if p.kind(n) != word {
		return ""
	}
	return p.text(p.parts[n])
}

// end returns the token after the statement.
func (p *parser) end() int { return p.after(p.parts[len(p.parts)-1]) }

// find returns the first part from n on that has one of the kinds, or len(p.parts).
func (p *parser) find(n int, kinds ...byte) int {
	for n < len(p.parts) && !slices.Contains(kinds, p.kind(n)) {
		n++
	}
	return n
}

// says reports whether one of the first n parts is the given word.
func (p *parser) says(n int, keyword string) bool {
	for i := range n {
		if p.word(i) == keyword {
			return true
		}
	}
	return false
}

// wordBefore returns the last word part before n, or -1.
func (p *parser) wordBefore(n int) int {
	for n--; n >= 0 && p.kind(n) != word; {
		n--
	}
	return n
}

// define declares the nth part, if it is a word, and reports whether it is.
func (p *parser) define(n int, kind Kind) bool {
	if p.kind(n) != word {
		return false
	}
	d := &p.found
	d.Name, d.Kind, d.name = p.word(n), kind, p.parts[n]
	if p.place == typeBody || p.place == object && p.owner != exportsObject {
		d.Member, d.Owner = true, p.owner
	}
	if kind == Type {
		p.open(typeBody)
	}
	return true
}

// defineAt declares a symbol that is no member, and whose name starts at a token.
func (p *parser) defineAt(token int, name string, kind Kind) {
	p.found = declaration{Name: name, Kind: kind, name: token}
}

// open says what the statement's braces hold.
func (p *parser) open(inside place) { p.found.inside, p.found.opens = inside, true }

// statements reads the tokens from start up to end, and every group inside them.
func (p *parser) statements(start, end int, s scope) {
	s.depth++
	if s.depth > maxDepth {
		return
	}
	for start < end {
		p.scope, p.found = s, declaration{}
		head := p.skipDecorators(start, end)
		next := p.split(head, end)
		p.declare()
		if p.found.Kind != 0 {
			p.findBody(p.record(start, next-1))
		}
		d := p.found
		for i := head; i < next; i = p.after(i) {
			if closer := int(p.toks[i].pair); closer > i+1 {
				if inner, ok := p.enter(i, &d, s); ok {
					p.statements(i+1, closer, inner)
				}
			}
		}
		start = next
	}
}

func (p *parser) declare() {
	switch {
	case len(p.parts) == 0:
	case p.syntax == golang:
		p.declareGo()
	case p.syntax == script:
		p.declareScript()
	case p.kind(0) == directive:
		p.declareMacro()
	case p.isImportOfPaths():
		p.importPaths()
	case p.word(0) == "package" && p.family == JVM:
		p.readPackage()
	case p.word(0) == "namespace" && p.syntax == php:
		p.readPackage()
		p.open(topLevel)
	case p.syntax >= java:
		p.declareTyped()
	default:
		p.declareKeyword()
	}
}

func (p *parser) isImportOfPaths() bool {
	if p.family == JVM {
		return p.word(0) == "import"
	}
	isUse := p.word(btoi(p.word(0) == "pub")) == "use"
	return isUse && p.place != typeBody && (p.syntax == rust || p.syntax == php)
}

// readPackage reads the names after a package or namespace keyword.
func (p *parser) readPackage() {
	var names []string
	for n := 1; p.kind(n) == word; n += 2 {
		names = append(names, p.word(n))
	}
	p.Package = strings.Join(names, "/")
}

// record adds the symbol of the statement that runs from token first to token last.
func (p *parser) record(first, last int) *Symbol {
	d := &p.found
	if d.Kind != Block {
		p.toks[d.name].role = defining
	}
	p.Symbols = append(p.Symbols, Symbol{})
	s := &p.Symbols[len(p.Symbols)-1]
	s.Name, s.Kind, s.Member, s.Owner, s.Private, s.Local = d.Name, d.Kind, d.Member, d.Owner, d.Private, p.local
	s.Head, s.Body = int(p.toks[d.name].line), int(p.toks[last].line)
	s.Span = diff.Span{Start: int(p.lead(first)), End: s.Body + 1}
	if d.Kind == Type {
		headEnd := p.after(p.parts[max(p.find(0, '{')-1, 0)]) - 1
		s.Bases = p.src[p.toks[d.name].end:p.toks[max(headEnd, d.name)].end]
	}
	return s
}

// findBody sets where the signature of a symbol ends.
func (p *parser) findBody(s *Symbol) {
	if s.Kind != Func {
		s.Body = s.Head
	} else if n := p.bodyPart(); n < len(p.parts) {
		s.Body = max(s.Head, int(p.toks[p.parts[n]].line))
	} else {
		s.Abstract = p.find(0, '=') == len(p.parts)
	}
}

// bodyPart returns the part where a function's body starts, or len(p.parts).
func (p *parser) bodyPart() int {
	for n := len(p.parts) - 1; n >= 0; n-- {
		if p.kind(n) == '{' || p.kind(n) == arrow {
			return n
		}
	}
	return len(p.parts)
}

// enter returns the scope in the group that token i opens, and whether it can hold definitions.
func (p *parser) enter(i int, d *declaration, s scope) (scope, bool) {
	kind := p.toks[i].kind
	inner := scope{place: list, local: s.local || d.Kind == Func || d.Kind == Block && !d.opens, depth: s.depth}
	switch {
	case d.opens && (kind == '{' || d.inside >= values):
		inner.place, inner.owner = d.inside, d.Name
		if d.Kind == Block {
			inner.owner = d.Owner
		}
	case p.syntax == golang || kind == '<' || kind == directive:
		return inner, false
	case kind != '{' && inner.local && !p.holdsStatement(i):
		return inner, false
	case kind == '{' && p.syntax == script && p.opensClass(i):
		inner.place, inner.owner = typeBody, d.Name
	case kind == '{' && p.syntax == script && p.opensObject(i):
		inner.place = object
		if d.Kind == Value {
			inner.owner = d.Name
		}
	case kind == '{':
		inner.place, inner.local = codeBody, true
	}
	return inner, true
}

// holdsStatement reports whether the group that token i opens may have a statement in it. Most lists of arguments have none.
func (p *parser) holdsStatement(i int) bool {
	for _, t := range p.toks[i:p.toks[i].pair] {
		if t.kind == '{' || t.kind == arrow || t.kind == directive || t.kind == ';' {
			return true
		}
	}
	return false
}

// skipDecorators returns the first token from i on that is no decorator, attribute or label.
func (p *parser) skipDecorators(i, end int) int {
	for i+1 < end {
		next := p.toks[i+1].kind
		switch kind := p.toks[i].kind; {
		case kind == '@' && next == word && p.text(i+1) != "interface":
			for i += 2; i+1 < end && (p.toks[i].kind == '.' || p.toks[i].kind == ':') && p.toks[i+1].kind == word; {
				i += 2
			}
			if i < end && p.toks[i].kind == '(' {
				i = p.after(i)
			}
		case kind == '#' && next == '[':
			i = p.after(i + 1)
		case kind == '[' && (p.syntax == csharp || p.syntax == cpp):
			i = p.after(i)
		case kind == word && next == '<' && p.syntax == cpp && p.text(i) == "template":
			i = p.after(i + 1)
		default:
			return i
		}
	}
	return i
}

// split collects the parts of the statement that starts at token i, and returns where the next one starts.
func (p *parser) split(i, end int) int {
	p.parts = p.parts[:0]
	for ; i < end; i = p.after(i) {
		t := &p.toks[i]
		switch {
		case len(p.parts) > 0 && (t.first || p.toks[i-1].kind == '}') && p.endsBefore(i):
			return i
		case t.kind == ';', t.kind == ',' && (p.place == object || p.place == list), t.kind == ':' && p.isLabel():
			return i + 1
		}
		p.parts = append(p.parts, i)
		if t.kind == directive && len(p.parts) == 1 {
			return p.after(i)
		}
	}
	return i
}

// endsBefore reports whether the statement so far ends before token i, with no semicolon.
func (p *parser) endsBefore(i int) bool {
	atLineBreak := p.toks[i].first && !p.needsSemicolons() && p.breaksBefore(i)
	guardsNextLine := p.toks[i].first && p.toks[i].kind == ';' && p.syntax == script
	return atLineBreak || guardsNextLine || p.endsAtBrace(i) || p.endsAtMacro(i)
}

func (p *parser) isLabel() bool {
	return p.syntax == cpp && len(p.parts) <= 2 &&
		(p.word(0) == "public" || p.word(0) == "private" || p.word(0) == "protected")
}

// endsAtBrace reports whether a closing brace right before token i ends the statement.
func (p *parser) endsAtBrace(i int) bool {
	if p.toks[i-1].kind != '}' || p.syntax == golang || p.word(0) == "typedef" {
		return false
	}
	switch p.toks[i].kind {
	case ';', ',', '.', '=', '{':
		return false
	case word:
		return !continues(p.text(i))
	}
	return p.needsSemicolons()
}

// endsAtMacro reports whether the statement so far is a C macro on a line of its own, with no semicolon.
func (p *parser) endsAtMacro(i int) bool {
	return p.syntax == cpp && p.toks[i].first && p.toks[i].kind != '{' && isUpper(p.word(0)) &&
		(len(p.parts) == 2 && p.kind(1) == '(' || len(p.parts) == 1 && p.lead(i) > p.toks[i-1].line+1)
}

// breaksBefore reports whether the line break before token i ends a statement.
func (p *parser) breaksBefore(i int) bool {
	switch before := p.toks[i-1]; before.kind {
	case word:
		switch p.text(i - 1) {
		case "extends", "implements", "export", "new", "function", "class":
			if p.kindAt(i-2) != '.' && p.kindAt(i-2) != scoped && p.syntax != golang {
				return false
			}
		}
	case number, quoted, finish, ')', ']', '}', '!':
	case '>':
		if int(before.pair) == i-1 {
			return false
		}
	case '?', '*':
		if p.syntax != kotlin {
			return false
		}
	default:
		return false
	}
	switch p.toks[i].kind {
	case word:
		namesMember := p.kindAt(i+1) == '(' && p.syntax == script || p.kindAt(i+1) == ':' // as in a method called "catch"
		return p.syntax == golang || !continues(p.text(i)) || namesMember
	case quoted, '@', '[':
		return true
	case '*':
		return p.toks[i-1].kind == '}'
	}
	return p.syntax == golang
}

// continues reports whether a word carries on the statement before it.
func continues(word string) bool {
	switch word {
	case "extends", "implements", "as", "satisfies", "from", "where", "else", "catch", "finally":
		return true
	}
	return false
}

// isUpper reports whether a name is written as macros and constants are.
func isUpper(name string) bool {
	for i := range len(name) {
		if name[i] >= 'a' {
			return false
		}
	}
	return len(name) > 1
}

// isControl reports whether a word before parentheses is a keyword rather than a name.
func isControl(word string) bool {
	switch word {
	case "if", "for", "foreach", "while", "switch", "catch", "with", "return", "function", "using", "lock", "fixed",
		"synchronized", "try", "else", "new", "throw", "await", "when", "case", "sizeof", "static_assert":
		return true
	}
	return false
}
