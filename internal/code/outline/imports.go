package outline

import (
	"cmp"
	"path"
	"strings"
)

// Import is one name that a file takes from elsewhere. For C and C++ it is a
// header's bare name. Those of C# and Ruby, which bind no name, are not read.
type Import struct {
	// Module is as written: a path, or Python's dotted name. In Java, Kotlin,
	// Rust and PHP it is the names that lead to Name, joined by slashes.
	Module string
	// Name is what the module calls it: "" for the module itself, "*" for all
	// its names, and "default" for JavaScript's default export.
	Name string
	// As is what this file calls it.
	As string
}

func unquote(s string) string { return strings.Trim(s, "\"'`") }

// markImports keeps the words of the current statement from counting as uses.
func (p *parser) markImports() {
	for i := p.parts[0]; i < p.end(); i++ {
		p.toks[i].role = importing
	}
}

func (p *parser) importGo() {
	p.markImports()
	for i := p.parts[0] + 1; i < p.end(); i++ {
		if p.toks[i].kind != quoted {
			continue
		}
		imp := Import{Module: unquote(p.text(i))}
		dir, base := path.Split(imp.Module)
		if len(base) > 1 && base[0] == 'v' && strings.Trim(base[1:], "0123456789") == "" && dir != "" {
			base = path.Base(dir)
		}
		imp.As = base
		if before := p.toks[i-1].kind; before == '.' {
			imp.Name = "*"
		} else if before == word && i-1 > p.parts[0] {
			imp.As = p.text(i - 1)
		}
		p.Imports = append(p.Imports, imp)
	}
}

// importScript reads an import, a re-export or a require, and reports whether the statement is one.
func (p *parser) importScript() bool {
	var module string
	end := p.find(0, quoted, '=')
	switch p.word(0) {
	case "import", "export":
		if p.kind(end) == quoted && (p.word(end-1) == "from" || end == 1) {
			module = p.text(p.parts[end])
			end--
			break
		}
		fallthrough
	case "const", "let", "var":
		call := end + 1 + btoi(p.word(end+1) == "await")
		loads := p.word(call) == "require" || p.word(call) == "import"
		if !loads || p.kind(call+1) != '(' || p.kindAt(p.parts[call+1]+1) != quoted {
			return false
		}
		module = p.text(p.parts[call+1] + 1)
		if member := p.word(call + 3); member != "" && p.kind(1) == word {
			p.markImports()
			p.Imports = append(p.Imports, Import{unquote(module), member, p.word(1)})
			return true
		}
	default:
		return false
	}
	p.markImports()
	module = unquote(module)
	for n := 1; n < end; n++ {
		switch name := p.word(n); {
		case p.kind(n) == '{':
			p.importNames(module, p.parts[n]+1, int(p.toks[p.parts[n]].pair))
		case p.kind(n) == '*' && p.word(n+1) != "as":
			p.Imports = append(p.Imports, Import{Module: module, Name: "*"})
		case name == "" || name == "as" || name == "type":
		case p.word(n-1) == "as":
			p.Imports = append(p.Imports, Import{Module: module, As: name})
		default:
			p.Imports = append(p.Imports, Import{module, "default", name})
		}
	}
	return true
}

// importNames reads a list such as "a, b as c, d: e" from the tokens between start and end.
func (p *parser) importNames(module string, start, end int) {
	imp := Import{Module: module}
	for i := start; i <= end; i++ {
		switch {
		case i == end || p.toks[i].kind == ',':
			if imp.Name != "" {
				p.Imports = append(p.Imports, imp)
			}
			imp = Import{Module: module}
		case p.toks[i].kind == word || p.toks[i].kind == '*':
			imp.As = p.text(i)
			if imp.Name == "" || imp.Name == "type" && imp.As != "as" && p.text(i-1) == "type" {
				imp.Name = imp.As
			}
		}
	}
}

// importPaths reads "import a.b.C", or a use statement such as "use a::{b::C, D as E}".
func (p *parser) importPaths() {
	p.markImports()
	var names []string
	// groups holds how many names lie before each open brace.
	groups, alias := []int{0}, ""
	end := p.end()
	for i := p.parts[0]; i <= end && len(names) < maxDepth; i++ {
		switch kind, name := p.kindAt(i), p.wordAt(i); {
		case i == end || kind == ',' || kind == '}':
			shared := groups[len(groups)-1]
			if last := len(names) - 1; last >= shared {
				p.Imports = append(p.Imports, Import{strings.Join(names[:last], "/"), names[last], cmp.Or(alias, names[last])})
			}
			if kind == '}' && len(groups) > 1 {
				groups = groups[:len(groups)-1]
			}
			names, alias = names[:groups[len(groups)-1]], ""
		case kind == '{':
			groups = append(groups, len(names))
		case p.wordAt(i-1) == "as":
			alias = name
		case kind == '*':
			names = append(names, "*")
		case name != "" && name != "as" && (p.kindAt(i+1) != word || p.wordAt(i+1) == "as" || i+1 == end): // not a keyword
			names = append(names, name)
		}
	}
}

func (p *parser) importPython() {
	p.markImports()
	end := p.end()
	if p.word(0) == "from" {
		for n := 2; n < len(p.parts); n++ {
			if p.word(n) == "import" {
				p.importNames(p.label(p.parts[1], p.parts[n-1]), p.parts[n]+1, end)
				return
			}
		}
		return
	}
	for n := 1; p.kind(n) == word; n = p.find(n, ',') + 1 {
		last := n
		for p.kind(last+1) == '.' && p.kind(last+2) == word {
			last += 2
		}
		imp := Import{Module: p.label(p.parts[n], p.parts[last]), As: p.word(last)}
		if p.word(last+1) == "as" {
			imp.As = p.word(last + 2)
		}
		p.Imports = append(p.Imports, imp)
	}
}
