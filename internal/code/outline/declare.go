package outline

// maxModifiers is how far into a statement its keyword is looked for.
const maxModifiers = 16

func (p *parser) declareGo(s scope) declaration {
	keyword, n := p.word(0), 1
	switch s.place {
	case typeBody:
		if p.kind(1) != '(' {
			return declaration{}
		}
		return p.named(0, Func, s)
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
		d := p.named(2, Func, s)
		d.Member = true
		for i := p.parts[1] + 1; i < int(p.toks[p.parts[1]].pair); i = p.after(i) {
			if p.toks[i].kind == word {
				d.Owner = p.text(i)
			}
		}
		return d
	case keyword == "func":
		return p.named(1, Func, s)
	case keyword == "type" && p.kind(n) == '(':
		return declaration{inside: types, opens: true}
	case keyword == "type":
		return p.named(n, Type, s)
	case keyword != "var" && keyword != "const":
	case p.kind(n) == '(':
		return declaration{inside: values, opens: true}
	case p.kind(n+1) == '=' && p.word(n+2) == "func":
		return p.named(n, Func, s)
	default:
		return p.named(n, Value, s)
	}
	return declaration{}
}

// declareKeyword reads Rust, Kotlin and PHP, where a keyword starts every definition.
func (p *parser) declareKeyword(s scope) declaration {
	for n := range min(len(p.parts), maxModifiers) {
		switch p.kind(n) {
		case word:
			if d, ok := p.keyword(n, s); ok {
				d.Private = p.says(n, "private")
				return d
			}
		case '(':
			if p.word(n-1) != "pub" && p.kind(n-2) != '@' {
				return declaration{}
			}
		case quoted, '@':
		default:
			return declaration{}
		}
	}
	return declaration{}
}

// keyword reads the definition that the nth part starts, if that is a keyword.
func (p *parser) keyword(n int, s scope) (declaration, bool) {
	switch keyword := p.word(n); keyword {
	case "fn", "fun", "function":
		if p.word(n+1) == "interface" {
			break
		}
		name := p.wordBefore(p.find(n, '('))
		if name == n {
			return declaration{}, true
		}
		d := p.named(name, Func, s)
		d.Member = d.Member || p.kind(name-1) == '.'
		return d, true
	case "class", "interface", "trait", "struct", "union", "enum", "object", "type", "typealias":
		if p.word(n+1) == "class" {
			break
		}
		if p.word(n-1) == "companion" {
			return p.extension(n, s.owner, "companion object"), true
		}
		return p.named(n+1, Type, s), true
	case "impl":
		name := n + 1
		for i := name; i < len(p.parts) && p.word(i) != "where"; i++ {
			if p.kind(i) == word {
				name = i
			}
		}
		return p.extension(n, p.word(name), "impl "+p.word(name)), true
	case "macro_rules":
		return p.named(n+2, Func, s), true
	case "mod", "namespace":
		return namespace(), true
	case "extern":
		return namespace(), p.kind(n+2) == '{'
	case "const", "static", "val", "var":
		name := p.wordBefore(p.find(n, ':', '=', '(', '{'))
		isFunction := p.kind(name+1) == '(' || p.word(n+1) == "fn" || p.word(n+1) == "function" || p.word(n+2) == "fn"
		if isFunction || s.local || s.place == list || name > n+2 {
			break
		}
		return p.named(name, Value, s), name > n
	}
	return declaration{}, false
}

// extension declares a block that adds members to a type.
func (p *parser) extension(n int, owner, name string) declaration {
	return declaration{Symbol: Symbol{Name: name, Kind: Block, Owner: owner}, name: p.parts[n], inside: typeBody, opens: true}
}

func (p *parser) declareMacro() declaration {
	i := p.parts[0] + 1
	if p.kindAt(i) != word || p.kindAt(i+1) != word {
		return declaration{}
	}
	switch p.text(i) {
	case "include":
		if end := p.after(i-1) - 1; p.kindAt(end-2) == '.' {
			p.Imports = append(p.Imports, Import{Module: p.text(end - 3)})
		}
	case "define":
		d := declaration{Symbol: Symbol{Name: p.text(i + 1), Kind: Value}, name: i + 1}
		if p.kindAt(i+2) == '(' && p.toks[i+2].start == p.toks[i+1].end {
			d.Kind = Func
		}
		return d
	}
	return declaration{}
}

// declareTyped reads Java, C#, C and C++, where only its shape marks a function.
func (p *parser) declareTyped(s scope) declaration {
	stop := p.find(0, '=', '{', arrow)
	if p.says(stop, "namespace") || p.word(0) == "extern" && p.kind(2) == '{' {
		return namespace()
	}
	if p.word(0) == "typedef" {
		return p.typedef(s)
	}
	name := p.functionName(stop)
	d := p.typeDefinition(stop, name, s)
	switch {
	case d.Kind != 0:
		return d
	case name >= 0:
		d = p.function(name, s)
	case s.local || s.place == list:
	case p.word(0) == "using" && p.kind(2) == '=':
		d = p.named(1, Type, s)
	case p.kind(stop) == '=':
		if s.place == topLevel || p.says(stop, "static") || p.says(stop, "const") {
			d = p.named(p.wordBefore(stop), Value, s)
		}
	case p.lang.syntax == csharp && s.place == typeBody && stop > 1 && stop < len(p.parts):
		d = p.named(stop-1, Func, s) // a property
	}
	fileStatic := p.lang.syntax == cpp && s.place == topLevel && p.word(0) == "static" && p.word(1) != "inline"
	d.Private = fileStatic || p.says(stop, "private")
	return d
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

func (p *parser) typeDefinition(stop, function int, s scope) declaration {
	for n := range stop {
		switch keyword := p.word(n); keyword {
		case "class", "struct", "union", "enum", "interface", "record":
			if next := p.word(n + 1); next == "class" || next == "struct" {
				continue
			}
			hasPrimaryConstructor := function == n+1 && p.lang.syntax != cpp
			isFunction := function >= 0 && (function < n || !isUpper(p.word(function))) // and not a macro in the type's head
			if !hasPrimaryConstructor && (p.kind(stop) != '{' || isFunction) {
				return declaration{}
			}
			name := n + 1
			for p.lang.syntax == cpp && name+1 < stop && !p.followsTypeName(name+1) {
				name++ // past export macros
			}
			return p.named(name, Type, s)
		}
	}
	return declaration{}
}

// followsTypeName reports whether the nth part can come only after the name of a C++ type.
func (p *parser) followsTypeName(n int) bool {
	return p.kind(n) == ':' || p.kind(n) == '<' || p.word(n) == "final"
}

func (p *parser) function(name int, s scope) declaration {
	hasBody := p.bodyPart() < len(p.parts)
	switch before := p.kind(name - 1); {
	case isControl(p.word(name)) || isControl(p.word(0)) || p.word(name-1) == "new" || before == '.' && s.place != typeBody:
		return declaration{}
	case (s.place == codeBody || s.place == list) && (!hasBody || !p.endsType(name-1)):
		return declaration{}
	case name == 0 && isUpper(p.word(0)) && p.word(0) != s.owner:
		if !hasBody || p.kind(1) != '(' {
			return declaration{}
		}
		return block(p.label(p.parts[0], p.after(p.parts[1])-1), p.parts[0])
	case !hasBody && (name == 0 && p.word(0) != s.owner || name > 1 && p.lang.syntax == cpp && isUpper(p.word(name))):
		return declaration{} // a call, or an annotating macro after a field
	}
	d := p.named(name, Func, s)
	if p.kind(name-1) == '~' {
		d.Name = "~" + d.Name
		name--
	}
	if p.kind(name-1) == scoped {
		d.Member, d.Owner = true, p.word(p.wordBefore(name))
	}
	return d
}

// endsType reports whether the nth part can be the end of a return type.
func (p *parser) endsType(n int) bool {
	kind := p.kind(n)
	return kind == word || kind == '<' || kind == '[' || p.lang.syntax == csharp && (kind == '?' || kind == '(')
}

func (p *parser) typedef(s scope) declaration {
	if n := p.find(0, '('); p.kind(n+1) == '(' {
		if i := p.after(p.parts[n]) - 2; p.kindAt(i) == word {
			return declaration{Symbol: Symbol{Name: p.text(i), Kind: Type}, name: i}
		}
	}
	return p.named(p.wordBefore(len(p.parts)), Type, s)
}
