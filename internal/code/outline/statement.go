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

type scope struct {
	place place
	owner string
	local bool
	depth int
}

// declaration is what a statement turned out to be.
type declaration struct {
	// Symbol has no Kind if the statement defines nothing. Its lines are filled in later.
	Symbol
	// name is the index of the token that names the symbol.
	name int
	// inside is the place in the statement's braces, if opens is set.
	inside place
	opens  bool
}

type parser struct {
	*File
	lang language
	// parts holds the indexes of the current statement's tokens. A bracketed group is one part.
	parts []int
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

// named declares the nth part, if it is a word.
func (p *parser) named(n int, kind Kind, s scope) declaration {
	if p.kind(n) != word {
		return declaration{}
	}
	d := declaration{Symbol: Symbol{Name: p.word(n), Kind: kind}, name: p.parts[n]}
	if s.place == typeBody || s.place == object && s.owner != exportsObject {
		d.Member, d.Owner = true, s.owner
	}
	if kind == Type {
		d.inside, d.opens = typeBody, true
	}
	return d
}

// block declares a Block whose name starts at a token.
func block(name string, token int) declaration {
	return declaration{Symbol: Symbol{Name: name, Kind: Block}, name: token}
}

func namespace() declaration { return declaration{inside: topLevel, opens: true} }

// statements reads the tokens from start up to end, and every group inside them.
func (p *parser) statements(start, end int, s scope) {
	s.depth++
	if s.depth > maxDepth {
		return
	}
	for start < end {
		head := p.skipDecorators(start, end)
		next := p.split(head, end, s)
		d := p.declare(s)
		if d.Kind != 0 {
			p.record(d, start, next-1, s)
		}
		for i := head; i < next; i = p.after(i) {
			if closer := int(p.toks[i].pair); closer > i+1 {
				if inner, ok := p.enter(i, d, s); ok {
					p.statements(i+1, closer, inner)
				}
			}
		}
		start = next
	}
}

func (p *parser) declare(s scope) declaration {
	switch {
	case len(p.parts) == 0:
		return declaration{}
	case p.kind(0) == directive:
		return p.declareMacro()
	}
	if p.isImportOfPaths(s) {
		p.importPaths()
		return declaration{}
	}
	if p.word(0) == "package" && p.lang.family == JVM || p.word(0) == "namespace" && p.syntax == php {
		p.readPackage()
	}
	switch p.lang.syntax {
	case golang:
		return p.declareGo(s)
	case script:
		return p.declareScript(s)
	case java, csharp, cpp:
		return p.declareTyped(s)
	}
	return p.declareKeyword(s)
}

func (p *parser) isImportOfPaths(s scope) bool {
	if p.lang.family == JVM {
		return p.word(0) == "import"
	}
	isUse := p.word(btoi(p.word(0) == "pub")) == "use"
	return isUse && s.place != typeBody && (p.syntax == rust || p.syntax == php)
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
func (p *parser) record(d declaration, first, last int, s scope) {
	d.Span = diff.Span{Start: int(p.toks[first].lead), End: int(p.toks[last].line) + 1}
	d.Head = int(p.toks[d.name].line)
	d.Body = d.Span.End - 1
	d.Local = s.local
	if d.Kind != Func {
		d.Body = d.Head
	} else if n := p.bodyPart(); n < len(p.parts) {
		d.Body = max(d.Head, int(p.toks[p.parts[n]].line))
	} else {
		d.Abstract = p.find(0, '=') == len(p.parts)
	}
	d.Bases = p.bases(d)
	if d.Kind != Block {
		p.toks[d.name].role = defining
	}
	p.Symbols = append(p.Symbols, d.Symbol)
}

// bases returns the rest of a type's head.
func (p *parser) bases(d declaration) string {
	if d.Kind != Type {
		return ""
	}
	last := p.after(p.parts[max(p.find(0, '{')-1, 0)]) - 1
	return p.src[p.toks[d.name].end:p.toks[max(last, d.name)].end]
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
func (p *parser) enter(i int, d declaration, s scope) (scope, bool) {
	kind := p.toks[i].kind
	inner := scope{place: list, local: s.local || d.Kind == Func || d.Kind == Block && !d.opens, depth: s.depth}
	switch {
	case d.opens && (kind == '{' || d.inside >= values):
		inner.place, inner.owner = d.inside, d.Name
		if d.Kind == Block {
			inner.owner = d.Owner
		}
	case p.lang.syntax == golang || kind == '<' || kind == directive:
		return inner, false
	case kind == '{' && p.lang.syntax == script && p.opensClass(i):
		inner.place, inner.owner = typeBody, d.Name
	case kind == '{' && p.lang.syntax == script && p.opensObject(i):
		inner.place = object
		if d.Kind == Value {
			inner.owner = d.Name
		}
	case kind == '{':
		inner.place, inner.local = codeBody, true
	}
	return inner, true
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
		case kind == '[' && (p.lang.syntax == csharp || p.lang.syntax == cpp):
			i = p.after(i)
		case kind == word && next == '<' && p.lang.syntax == cpp && p.text(i) == "template":
			i = p.after(i + 1)
		default:
			return i
		}
	}
	return i
}

// split collects the parts of the statement that starts at token i, and returns where the next one starts.
func (p *parser) split(i, end int, s scope) int {
	p.parts = p.parts[:0]
	for i < end {
		t := &p.toks[i]
		if len(p.parts) > 0 && p.endsBefore(i) {
			break
		}
		if t.kind == ';' && t.first && len(p.parts) > 0 && p.lang.syntax == script {
			break // it guards the next line
		}
		if t.kind == ';' || t.kind == ',' && (s.place == object || s.place == list) || t.kind == ':' && p.isLabel() {
			return i + 1
		}
		p.parts = append(p.parts, i)
		i = p.after(i)
		if p.kind(0) == directive {
			break
		}
	}
	return i
}

// endsBefore reports whether the statement so far ends before token i, with no semicolon.
func (p *parser) endsBefore(i int) bool {
	atLineBreak := p.toks[i].first && !p.lang.needsSemicolons() && p.breaksBefore(i)
	return atLineBreak || p.endsAtBrace(i) || p.endsAtMacro(i)
}

func (p *parser) isLabel() bool {
	return p.lang.syntax == cpp && len(p.parts) <= 2 &&
		(p.word(0) == "public" || p.word(0) == "private" || p.word(0) == "protected")
}

// endsAtBrace reports whether a closing brace right before token i ends the statement.
func (p *parser) endsAtBrace(i int) bool {
	if p.toks[i-1].kind != '}' || p.lang.syntax == golang || p.word(0) == "typedef" {
		return false
	}
	switch p.toks[i].kind {
	case ';', ',', '.', '=', '{':
		return false
	case word:
		return !continues(p.text(i))
	}
	return p.lang.needsSemicolons()
}

// endsAtMacro reports whether the statement so far is a C macro on a line of its own, with no semicolon.
func (p *parser) endsAtMacro(i int) bool {
	return p.lang.syntax == cpp && p.toks[i].first && p.toks[i].kind != '{' && isUpper(p.word(0)) &&
		(len(p.parts) == 2 && p.kind(1) == '(' || len(p.parts) == 1 && p.toks[i].lead > p.toks[i-1].line+1)
}

// breaksBefore reports whether the line break before token i ends a statement.
func (p *parser) breaksBefore(i int) bool {
	switch before := p.toks[i-1]; before.kind {
	case word:
		switch p.text(i - 1) {
		case "extends", "implements", "export", "new", "function", "class":
			if p.kindAt(i-2) != '.' && p.kindAt(i-2) != scoped && p.lang.syntax != golang {
				return false
			}
		}
	case number, quoted, finish, ')', ']', '}', '!':
	case '>':
		if int(before.pair) == i-1 {
			return false
		}
	case '?', '*':
		if p.lang.syntax != kotlin {
			return false
		}
	default:
		return false
	}
	switch p.toks[i].kind {
	case word:
		namesMember := p.kindAt(i+1) == '(' && p.lang.syntax == script || p.kindAt(i+1) == ':' // as in a method called "catch"
		return p.lang.syntax == golang || !continues(p.text(i)) || namesMember
	case quoted, '@', '[':
		return true
	case '*':
		return p.toks[i-1].kind == '}'
	}
	return p.lang.syntax == golang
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
