package outline

import "cmp"

// maxModifiers is how far into a statement its keyword is looked for.
const maxModifiers = 16

func (p *parser) declareGo() {
	keyword, n := p.word(0), 1
	switch p.place {
	case typeBody:
		if p.kind(1) == '(' {
			p.define(0, Func)
		}
		return
	case values:
		keyword, n = "var", 0
	case types:
		keyword, n = "type", 0
	}
	switch {
	case keyword == "package":
		p.Package = p.word(1)
	case keyword == "import":
		p.importGo()
	case keyword == "func" && p.kind(1) == '(':
		p.define(2, Func)
		p.found.Member = true
		for i := p.parts[1] + 1; i < int(p.toks[p.parts[1]].pair); i = p.after(i) {
			p.found.Owner = cmp.Or(p.wordAt(i), p.found.Owner)
		}
	case keyword == "func":
		p.define(1, Func)
	case keyword == "type" && p.kind(n) == '(':
		p.open(types)
	case keyword == "type":
		p.define(n, Type)
	case keyword != "var" && keyword != "const":
	case p.kind(n) == '(':
		p.open(values)
	case p.kind(n+1) == '=' && p.word(n+2) == "func":
		p.define(n, Func)
	default:
		p.define(n, Value)
	}
}

// declareKeyword reads Rust, Kotlin and PHP, where a keyword starts every definition.
func (p *parser) declareKeyword() {
	for n := 0; n < maxModifiers && p.mayPrecedeKeyword(n); n++ {
		if p.keyword(n) {
			p.found.Private = p.says(n, "private")
			return
		}
	}
}

// mayPrecedeKeyword reports whether the nth part is a word, or belongs to a modifier or an annotation.
func (p *parser) mayPrecedeKeyword(n int) bool {
	kind := p.kind(n)
	return kind == word || kind == quoted || kind == '@' || kind == '(' && (p.word(n-1) == "pub" || p.kind(n-2) == '@')
}

// keyword reads the definition that the nth part starts, and reports whether that is a keyword.
func (p *parser) keyword(n int) bool {
	switch p.word(n) {
	case "fn", "fun", "function":
		if p.word(n+1) == "interface" {
			return false
		}
		if name := p.wordBefore(p.find(n, '(')); name != n && p.define(name, Func) && p.kind(name-1) == '.' {
			p.found.Member = true
		}
	case "class", "interface", "trait", "struct", "union", "enum", "object", "type", "typealias":
		if p.word(n+1) == "class" {
			return false
		}
		if p.word(n-1) == "companion" {
			p.extend(n, p.owner, "companion object")
		} else {
			p.define(n+1, Type)
		}
	case "impl":
		var owner string
		for i := n + 1; i < len(p.parts) && (i == n+1 || p.word(i) != "where"); i++ {
			owner = cmp.Or(p.word(i), owner)
		}
		p.extend(n, owner, "impl "+owner)
	case "macro_rules":
		p.define(n+2, Func)
	case "extern":
		if p.kind(n+2) != '{' {
			return false
		}
		p.open(topLevel)
	case "mod", "namespace":
		p.open(topLevel)
	case "const", "static", "val", "var":
		name := p.wordBefore(p.find(n, ':', '=', '(', '{'))
		isFunction := p.kind(name+1) == '(' || p.word(n+1) == "fn" || p.word(n+1) == "function" || p.word(n+2) == "fn"
		return !isFunction && !p.local && p.place != list && name > n && name <= n+2 && p.define(name, Value)
	default:
		return false
	}
	return true
}

// extend declares a block that adds members to a type.
func (p *parser) extend(n int, owner, name string) {
	p.defineAt(p.parts[n], name, Block)
	p.found.Owner = owner
	p.open(typeBody)
}

func (p *parser) declareMacro() {
	name := p.parts[0] + 2
	if p.kindAt(name) != word {
		return
	}
	switch p.wordAt(name - 1) {
	case "include":
		if end := p.end() - 1; p.kindAt(end-2) == '.' {
			p.Imports = append(p.Imports, Import{Module: p.text(end - 3)})
		}
	case "define":
		p.defineAt(name, p.text(name), Value)
		if p.kindAt(name+1) == '(' && p.touches(name) {
			p.found.Kind = Func
		}
	}
}

// declareTyped reads Java, C#, C and C++, where only its shape marks a function.
func (p *parser) declareTyped() {
	if p.place == codeBody && p.bodyPart() == len(p.parts) && p.word(0) != "typedef" {
		return // most statements
	}
	stop := p.find(0, '=', '{', arrow)
	if p.says(stop, "namespace") || p.word(0) == "extern" && p.kind(2) == '{' {
		p.open(topLevel)
		return
	}
	if p.word(0) == "typedef" {
		p.typedef()
		return
	}
	name := p.functionName(stop)
	switch {
	case p.typeDefinition(stop, name):
		return
	case name >= 0:
		p.function(name)
	case p.local || p.place == list:
	case p.word(0) == "using" && p.kind(2) == '=':
		p.define(1, Type)
	case p.kind(stop) == '=':
		if p.place == topLevel || p.says(stop, "static") || p.says(stop, "const") {
			p.define(p.wordBefore(stop), Value)
		}
	case p.syntax == csharp && p.place == typeBody && stop > 1 && stop < len(p.parts):
		p.define(stop-1, Func) // a property
	}
	fileStatic := p.syntax == cpp && p.place == topLevel && p.word(0) == "static" && p.word(1) != "inline"
	p.found.Private = fileStatic || p.says(stop, "private")
}

// functionName returns the part before stop that names a parameter list, or -1.
func (p *parser) functionName(stop int) int {
	found := -1
	for n := 1; n < stop && (found < 0 || p.kind(n) != ':'); n++ {
		if p.word(n) == "operator" {
			return n
		}
		name := n - 1
		if p.kind(name) == '<' {
			name--
		}
		if p.kind(n) != '(' || p.kind(name) != word || p.kind(name-1) == '@' {
			continue
		}
		switch text := p.word(name); text {
		case "__attribute__", "__declspec", "decltype", "alignas",
			"public", "private", "protected", "internal", "static", "async", "void":
		default:
			if !isUpper(text) {
				return name
			}
			if found < 0 {
				found = name // a macro, unless no better name follows
			}
		}
	}
	return found
}

// typeDefinition reads the definition of a type, and reports whether the statement is one.
func (p *parser) typeDefinition(stop, function int) bool {
	for n := range stop {
		switch p.word(n) {
		case "class", "struct", "union", "enum", "interface", "record":
			if next := p.word(n + 1); next == "class" || next == "struct" {
				continue
			}
			hasPrimaryConstructor := function == n+1 && p.syntax != cpp
			isFunction := function >= 0 && (function < n || !isUpper(p.word(function))) // and not a macro in the type's head
			if !hasPrimaryConstructor && (p.kind(stop) != '{' || isFunction) {
				return false
			}
			name := n + 1
			for p.syntax == cpp && name+1 < stop && !p.followsTypeName(name+1) {
				name++ // past export macros
			}
			return p.define(name, Type)
		}
	}
	return false
}

// followsTypeName reports whether the nth part can come only after the name of a C++ type.
func (p *parser) followsTypeName(n int) bool {
	return p.kind(n) == ':' || p.kind(n) == '<' || p.word(n) == "final"
}

func (p *parser) function(name int) {
	hasBody := p.bodyPart() < len(p.parts)
	isCall := isControl(p.word(name)) || isControl(p.word(0)) || p.word(name-1) == "new"
	lacksType := name == 0 && p.word(0) != p.owner
	switch {
	case isCall || p.kind(name-1) == '.' && p.place != typeBody:
	case (p.place == codeBody || p.place == list) && (!hasBody || !p.endsType(name-1)):
	case lacksType && isUpper(p.word(0)):
		if hasBody && p.kind(1) == '(' {
			p.defineAt(p.parts[0], p.label(p.parts[0], p.after(p.parts[1])-1), Block)
		}
	case !hasBody && (lacksType || name > 1 && p.syntax == cpp && isUpper(p.word(name))):
		// a call, or an annotating macro after a field
	default:
		p.define(name, Func)
		if p.kind(name-1) == '~' {
			p.found.Name = "~" + p.found.Name
			name--
		}
		if p.kind(name-1) == scoped {
			p.found.Member, p.found.Owner = true, p.word(p.wordBefore(name))
		}
	}
}

// endsType reports whether the nth part can be the end of a return type.
func (p *parser) endsType(n int) bool {
	kind := p.kind(n)
	return kind == word || kind == '<' || kind == '[' || p.syntax == csharp && (kind == '?' || kind == '(')
}

func (p *parser) typedef() {
	if n := p.find(0, '('); p.kind(n+1) == '(' {
		if i := p.after(p.parts[n]) - 2; p.kindAt(i) == word {
			p.defineAt(i, p.text(i), Type)
			return
		}
	}
	p.define(p.wordBefore(len(p.parts)), Type)
}
