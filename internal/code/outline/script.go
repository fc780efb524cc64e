package outline

import "strings"

// exportsObject owns the object assigned to module.exports, whose functions are a module's own rather than methods.
const exportsObject = "module.exports"

// declareScript reads JavaScript and TypeScript.
func (p *parser) declareScript(s scope) declaration {
	if s.place != typeBody && s.place != object && p.importScript() {
		return declaration{}
	}
	n := 0
	for p.isModifier(n) {
		n++
	}
	if s.place == typeBody || s.place == object {
		if d := p.member(n, s); d.Kind != 0 || s.place == typeBody {
			return d
		}
		s.place = codeBody // the braces may be a block after a case label
	}
	d := p.definition(n, s)
	if p.word(0) == "export" && p.word(1) == "default" {
		if d.Kind == 0 && p.isFunction(2) {
			d = declaration{Symbol: Symbol{Name: "default", Kind: Func}, name: p.parts[1]}
		}
		p.Default = d.Name
		if d.Kind == 0 {
			p.Default = p.exported(2)
		}
	}
	return d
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
func (p *parser) definition(n int, s scope) declaration {
	switch p.word(n) {
	case "function":
		if p.kind(n+1) == '*' {
			n++
		}
		return p.named(n+1, Func, s)
	case "class":
		if p.word(n+1) != "extends" {
			return p.named(n+1, Type, s)
		}
	case "interface", "enum", "type":
		if p.kind(n+1) == word {
			return p.named(n+1, Type, s)
		}
	case "namespace", "module", "global":
		if p.kind(len(p.parts)-1) == '{' && p.find(n, '=') == len(p.parts) {
			return namespace()
		}
	case "const", "let", "var":
		return p.variable(n+1, s)
	}
	return p.expression(n, s)
}

func (p *parser) variable(name int, s scope) declaration {
	value := p.find(name, '=') + 1
	switch {
	case p.isFunction(value) || p.wrapsFunction(value, s):
		return p.named(name, Func, s)
	case p.word(value) == "class":
		return p.named(name, Type, s)
	case s.local:
		return declaration{}
	}
	return p.named(name, Value, s)
}

// member reads a method, or a field or property that holds a function.
func (p *parser) member(name int, s scope) declaration {
	next := name + 1
	if p.kind(next) == '?' || p.kind(next) == '!' {
		next++
	}
	var callable bool
	switch p.kind(next) {
	case '(', '<':
		callable = s.place == typeBody || p.kind(len(p.parts)-1) == '{' && !isControl(p.word(name))
	case ':', '=':
		value := p.find(next, '=') + 1
		callable = p.isFunction(next+1) || p.isFunction(value) || p.wrapsFunction(value, s)
	}
	if !callable {
		return declaration{}
	}
	d := p.named(name, Func, s)
	if kind := p.kind(name); kind == quoted || kind == '[' {
		i := p.parts[name]
		d = block(p.label(i, p.after(i)-1), i)
	}
	d.Private = p.says(name, "private") || strings.HasPrefix(d.Name, "#")
	return d
}

// expression reads "a.b = function" and calls such as it("works", function).
func (p *parser) expression(n int, s scope) declaration {
	name := n
	for p.kind(name) == word && p.kind(name+1) == '.' {
		name += 2
	}
	if p.kind(name) != word {
		return declaration{}
	}
	if p.kind(name+1) == '=' {
		return p.assignment(n, name, s)
	}
	call := p.parts[len(p.parts)-1]
	startsWithTitle := p.toks[call].kind == '(' && p.kindAt(call+1) == quoted
	if startsWithTitle && s.place != list && p.endsInFunction(int(p.toks[call].pair)) {
		return block(p.label(p.parts[n], p.parts[name])+" "+p.label(call+1, call+1), p.parts[n])
	}
	return declaration{}
}

// assignment reads a statement that assigns to the parts from first to name.
func (p *parser) assignment(first, name int, s scope) declaration {
	owner, value := p.word(name-2), name+2
	if owner == "module" && p.word(name) == "exports" {
		d := p.definition(min(value+btoi(p.word(value) == "async"), len(p.parts)), scope{local: true})
		p.Default = d.Name
		if d.Kind == 0 && !d.opens {
			p.Default = p.exported(value)
			return declaration{Symbol: Symbol{Name: exportsObject}, inside: object, opens: p.kind(value) == '{'}
		}
		return d
	}
	if !p.isFunction(value) {
		return declaration{}
	}
	d := p.named(name, Func, s)
	if owner == "prototype" {
		owner = p.word(name - 4)
	}
	if name > first && owner != "exports" {
		d.Member, d.Owner = true, owner
	}
	return d
}

func btoi(b bool) int {
	if b {
		return 1
	}
	return 0
}

// endsInFunction reports whether the arguments that end at a token hold a function with a block.
func (p *parser) endsInFunction(closer int) bool {
	for i := int(p.toks[closer].pair) + 1; i < closer; i = p.after(i) {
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
	return n < len(p.parts) && p.startsFunction(p.parts[n], p.after(p.parts[len(p.parts)-1]))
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
func (p *parser) wrapsFunction(n int, s scope) bool {
	if p.word(n) == "React" {
		n += 2
	}
	if wrapper := p.word(n); wrapper != "" {
		if s.local && wrapper != "useCallback" {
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
