package outline

import "strings"

// exportsObject owns the object assigned to module.exports, whose functions are a module's own rather than methods.
const exportsObject = "module.exports"

// declareScript reads JavaScript and TypeScript.
func (p *parser) declareScript() {
	if p.place != typeBody && p.place != object && p.importScript() {
		return
	}
	n := 0
	for p.isModifier(n) {
		n++
	}
	if p.place == typeBody || p.place == object {
		if p.member(n) || p.place == typeBody {
			return
		}
		p.place = codeBody // the braces may be a block after a case label
	}
	p.definition(n)
	if p.word(0) == "export" && p.word(1) == "default" {
		if p.found.Kind == 0 && p.isFunction(2) {
			p.defineAt(p.parts[1], "default", Func)
		}
		p.Default = p.found.Name
		if p.found.Kind == 0 {
			p.Default = p.exported(2)
		}
	}
}

// exported returns the name in "name" or "wrap(name)" at the nth part.
func (p *parser) exported(n int) string {
	if last := len(p.parts) - 1; last > n && p.kind(last) == '(' && p.kindAt(p.parts[last]+1) == word {
		return p.text(p.parts[last] + 1)
	}
	return p.word(n)
}

func (p *parser) isModifier(n int) bool {
	switch p.word(n) {
	case "export", "default", "declare", "async", "abstract", "static", "public", "private", "protected",
		"readonly", "override", "accessor", "get", "set":
		next := p.kind(n + 1)
		return next == word || next == '*' || next == '[' || next == quoted
	case "const":
		return p.word(n+1) == "enum"
	}
	return p.kind(n) == '*'
}

// definition reads a statement outside a class or object, from its nth part.
func (p *parser) definition(n int) {
	switch keyword := p.word(n); {
	case keyword == "":
	case keyword == "function":
		p.define(n+1+btoi(p.kind(n+1) == '*'), Func)
	case keyword == "class" && p.word(n+1) != "extends",
		(keyword == "interface" || keyword == "enum" || keyword == "type") && p.kind(n+1) == word:
		p.define(n+1, Type)
	case (keyword == "namespace" || keyword == "module" || keyword == "global") &&
		p.kind(len(p.parts)-1) == '{' && p.find(n, '=') == len(p.parts):
		p.open(topLevel)
	case keyword == "const" || keyword == "let" || keyword == "var":
		p.variable(n + 1)
	default:
		p.expression(n)
	}
}

func (p *parser) variable(name int) {
	switch value := p.find(name, '=') + 1; {
	case p.isFunction(value) || p.wrapsFunction(value):
		p.define(name, Func)
	case p.word(value) == "class":
		p.define(name, Type)
	case !p.local:
		p.define(name, Value)
	}
}

// member reads a method, or a field or property that holds a function, and reports whether the statement is one.
func (p *parser) member(name int) bool {
	next := name + 1
	if p.kind(next) == '?' || p.kind(next) == '!' {
		next++
	}
	var callable bool
	switch p.kind(next) {
	case '(', '<':
		callable = p.place == typeBody || p.kind(len(p.parts)-1) == '{' && !isControl(p.word(name))
	case ':', '=':
		value := p.find(next, '=') + 1
		callable = p.isFunction(next+1) || p.isFunction(value) || p.wrapsFunction(value)
	}
	if !callable {
		return false
	}
	if i := p.parts[name]; p.kind(name) == quoted || p.kind(name) == '[' {
		p.defineAt(i, p.label(i, p.after(i)-1), Block)
	} else if !p.define(name, Func) {
		return false
	}
	p.found.Private = p.says(name, "private") || strings.HasPrefix(p.found.Name, "#")
	return true
}

// expression reads "a.b = function" and calls such as it("works", function).
func (p *parser) expression(n int) {
	name := n
	for p.kind(name) == word && p.kind(name+1) == '.' {
		name += 2
	}
	call := p.parts[len(p.parts)-1]
	startsWithTitle := p.toks[call].kind == '(' && p.kindAt(call+1) == quoted
	switch {
	case p.kind(name) != word:
	case p.kind(name+1) == '=' && p.word(name) == "exports" && p.word(name-2) == "module":
		p.moduleExports(name + 2)
	case p.kind(name+1) == '=':
		p.assignment(n, name)
	case startsWithTitle && p.place != list && p.endsInFunction(call):
		p.defineAt(p.parts[n], p.label(p.parts[n], p.parts[name])+" "+p.label(call+1, call+1), Block)
	}
}

// moduleExports reads the value of module.exports, which starts at the given part.
func (p *parser) moduleExports(value int) {
	outer := p.scope
	p.scope = scope{local: true}
	p.definition(value + btoi(p.word(value) == "async"))
	p.scope, p.Default = outer, p.found.Name
	if p.found.Kind == 0 && !p.found.opens {
		p.Default = p.exported(value)
		p.found = declaration{Name: exportsObject, inside: object, opens: p.kind(value) == '{'}
	}
}

// assignment reads a statement that assigns to the parts from first to name.
func (p *parser) assignment(first, name int) {
	if !p.isFunction(name + 2) {
		return
	}
	p.define(name, Func)
	owner := p.word(name - 2)
	if owner == "prototype" {
		owner = p.word(name - 4)
	}
	if name > first && owner != "exports" {
		p.found.Member, p.found.Owner = true, owner
	}
}

func btoi(b bool) int {
	if b {
		return 1
	}
	return 0
}

// endsInFunction reports whether the arguments that a token opens hold a function with a block.
func (p *parser) endsInFunction(opener int) bool {
	for i := opener + 1; i < int(p.toks[opener].pair); i = p.after(i) {
		if before := p.toks[i-1].kind; p.toks[i].kind == '{' && (before == arrow || before == ')') {
			return true
		}
	}
	return false
}

// label returns the source of some tokens, on one line and of bounded length.
func (p *parser) label(first, last int) string {
	start, end := int(p.toks[first].start), int(p.toks[last].end)
	return strings.ToValidUTF8(strings.Join(strings.Fields(p.src[start:min(end, start+80)]), " "), "")
}

// isFunction reports whether a function expression starts at the nth part.
func (p *parser) isFunction(n int) bool {
	return n < len(p.parts) && p.startsFunction(p.parts[n], p.end())
}

// startsFunction reports whether a function expression starts at token i and lies before end.
func (p *parser) startsFunction(i, end int) bool {
	if i+1 < end && p.toks[i].kind == word && p.text(i) == "async" {
		i++
	}
	if i < end && p.toks[i].kind == '<' {
		i = p.after(i)
	}
	if i >= end || p.toks[i].kind != word && p.toks[i].kind != '(' {
		return false
	}
	if p.toks[i].kind == word {
		return p.text(i) == "function" || p.kindAt(i+1) == arrow
	}
	i = p.after(i)
	if p.kindAt(i) == ':' {
		for i < end && p.toks[i].kind != arrow && p.toks[i].kind != ',' {
			i = p.after(i)
		}
	}
	return i < end && p.toks[i].kind == arrow
}

// wrapsFunction reports whether the value at the nth part is a function in
// parentheses, or passed to a wrapper such as memo or useCallback.
func (p *parser) wrapsFunction(n int) bool {
	if p.word(n) == "React" {
		n += 2
	}
	if wrapper := p.word(n); wrapper != "" {
		if p.local && wrapper != "useCallback" {
			return false
		}
		n++
	}
	if p.kind(n) == '<' {
		n++
	}
	isLastCall := p.kind(n) == '(' && p.kind(n+1) != '(' && p.kind(n+1) != '.'
	return isLastCall && p.startsFunction(p.parts[n]+1, int(p.toks[p.parts[n]].pair))
}

// opensClass reports whether the brace at token i follows the head of a class expression.
func (p *parser) opensClass(i int) bool {
	for back := i - 1; back >= i-6 && (p.kindAt(back) == word || p.kindAt(back) == '.'); back-- {
		if p.text(back) == "class" {
			return true
		}
	}
	return false
}

// opensObject tells the brace of an object literal, at token i, from that of a block.
func (p *parser) opensObject(i int) bool {
	switch p.kindAt(i - 1) {
	case '=', '(', '[', ',', ':', '?', operator, embed:
		return true
	case word:
		return p.text(i-1) == "return" || p.text(i-1) == "default"
	}
	return false
}
