package related

import (
	"cmp"
	"path"
	"strings"

	"gainsay/internal/code/outline"
)

const (
	// certain is the odds of a link that an import or a scope proves.
	certain = 0.95
	// likely is the highest odds that circumstantial evidence gives.
	likely = 0.94
)

// definition is a symbol in its file, with what the index says of its name.
type definition struct {
	outline.Symbol
	in *document
	// rivals counts the other files that define the name, and spread those that hold it.
	rivals, spread int
}

// link rates, from 0 to 1, how likely a reference in a file is to mean a definition.
func (s *search) link(user *document, ref outline.Ref, def definition) float64 {
	var odds float64
	switch {
	case user.Path != def.in.Path && hidden(def, user), user.Path == def.in.Path && outOfScope(def, ref.Line):
		return 0
	case def.Member:
		odds = s.linkMember(user, ref, def)
	case user.family == outline.Go:
		odds = linkGo(user, ref, def)
	case user.family == outline.JavaScript || user.family == outline.Python:
		odds = linkModule(user, ref, def)
		if user.family == outline.Python && s.importsNamesake(user, ref, def.in) {
			odds = min(odds, minOdds)
		}
	default:
		odds = s.linkGlobal(user, ref, def)
	}
	uncalled := def.Kind == outline.Func && !ref.Call && !ref.Import && user.family != outline.Ruby
	if uncalled && (!def.Member || odds < likely) {
		odds *= 0.5
	}
	return odds
}

// hidden reports whether a definition is out of another file's reach. C#'s
// partial classes share what is private, and so does a C header.
func hidden(def definition, user *document) bool {
	samePartialClass := user.family == outline.CSharp && stem(user.Path) == stem(def.in.Path)
	inHeader := user.family == outline.C && isHeader(def.in.Path)
	private := def.Private && !samePartialClass && !inHeader
	onlyForTests := def.in.test && (!user.test || def.Local)
	return private || onlyForTests
}

// outOfScope reports whether a line lies outside the function that holds a local
// definition. Members travel with their objects, though not from test to test.
func outOfScope(def definition, line int) bool {
	if !def.Local || def.Member && !def.in.test {
		return false
	}
	for _, s := range def.in.symbols {
		// A test's helper may return an object with methods.
		holds := s.Kind == outline.Block || s.Kind == outline.Func && (!def.Member || strings.HasPrefix(fold(s.Name), "test"))
		if holds && s.Head < def.Head && s.Span.Has(def.Head) && !s.Span.Has(line) {
			return true
		}
	}
	return false
}

// importOf rates how surely a file imports another, whose Go package has the given name.
func (d *document) importOf(to *source, pkg string) float64 {
	best := 0.0
	for i, imp := range d.imports {
		if i == 0 || imp.Module != d.imports[i-1].Module {
			best = max(best, d.resolves(imp.Module, to, pkg))
		}
	}
	return best
}

func (d *document) resolves(module string, to *source, pkg string) float64 {
	// With no go.mod to say, a root package is known only by its name in the import path.
	isUnknownRoot := d.family == outline.Go && to.dir == "" && to.importPath == ""
	namesRoot := isUnknownRoot && pkg != "" && strings.Contains(module, "/") && strings.Contains(module, pkg)
	return max(leadsTo(&d.source, module, to), when(namesRoot, 0.8))
}

// shadows reports whether a file has a definition of its own for a bare name.
func (d *document) shadows(name string) bool {
	for _, s := range d.defined[name] {
		if !s.Member {
			return true
		}
	}
	return false
}

func linkGo(user *document, ref outline.Ref, def definition) float64 {
	if !ref.Dotted {
		for _, imp := range user.imports {
			if imp.Name == "*" && user.resolves(imp.Module, &def.in.source, def.in.pkg) > 0 {
				return 0.8
			}
		}
		return when(user.dir == def.in.dir && user.pkg == def.in.pkg, 1)
	}
	if imp, ok := user.bound[ref.Qualifier]; ok {
		return user.resolves(imp.Module, &def.in.source, def.in.pkg)
	}
	return when(ref.Qualifier == def.in.pkg && user.Path != def.in.Path, 0.8*user.importOf(&def.in.source, def.in.pkg))
}

// linkModule serves JavaScript and Python, where a name from another file has to be imported.
func linkModule(user *document, ref outline.Ref, def definition) float64 {
	imp, imported := user.bound[ref.Name]
	switch {
	case ref.Dotted:
		return linkQualified(user, ref, def)
	case user.Path == def.in.Path && (!imported || user.shadows(ref.Name)):
		return 1
	case imported:
		return linkImported(user, imp, def)
	case user.shadows(ref.Name):
		return 0
	}
	for _, imp := range user.imports {
		if imp.Name == "*" && user.family == outline.Python {
			if via := leadsTo(&user.source, imp.Module, &def.in.source); via > 0 {
				return 0.8 * via
			}
		}
	}
	return linkUnbound(ref, def)
}

// linkUnbound rates a name that nothing in its file explains: a global, a fixture, or one that was passed in.
func linkUnbound(ref outline.Ref, def definition) float64 {
	return when(def.rivals == 0 && ref.Call && def.spread < widespread, 0.3)
}

// linkQualified rates a name that is taken from what may be a module.
func linkQualified(user *document, ref outline.Ref, def definition) float64 {
	to := &def.in.source
	imp, imported := user.bound[ref.Qualifier]
	if !imported {
		return max(when(ref.Qualifier == moduleName(modulePath(to), to.family), 0.7), linkUnbound(ref, def))
	}
	via := leadsTo(&user.source, imp.Module, to)
	if user.family == outline.Python && imp.Name != "" {
		via = max(0.5*via, leadsTo(&user.source, strings.TrimSuffix(imp.Module, ".")+"."+imp.Name, to))
	}
	return max(via, when(def.rivals == 0, 0.4)*inRepository(user, imp.Module, to))
}

// linkImported rates a name that an import binds.
func linkImported(user *document, imp outline.Import, def definition) float64 {
	sole := when(def.rivals == 0, 1)
	via := leadsTo(&user.source, imp.Module, &def.in.source)
	if imp.Name == "default" {
		odds := max(when(via != viaFolder, via), when(imp.As == def.Name, 0.5*sole))
		return when(def.in.exported == def.Name, odds)
	}
	// Another module may pass the name on.
	passed := sole * (0.5 + when(strings.HasPrefix(imp.Module, "."), 0.25)) * inRepository(user, imp.Module, &def.in.source)
	return max(via-when(via < 0.9, 0.2*(1-sole)), passed)
}

// importsNamesake reports whether a reference comes through "import json" or
// the like, while the file of that name lies in a package and so needs a longer path.
func (s *search) importsNamesake(user *document, ref outline.Ref, to *document) bool {
	imp := user.bound[cmp.Or(ref.Qualifier, ref.Name)]
	return imp.Module == stem(to.Path) && to.dir != "" && s.index.Number(to.dir+"/__init__.py") >= 0
}

// linkGlobal serves languages in which a top-level name can be used without importing its file.
func (s *search) linkGlobal(user *document, ref outline.Ref, def definition) float64 {
	module := stem(def.in.Path)
	if module == "mod" {
		module = path.Base(def.in.dir)
	}
	imp, imported := user.bound[cmp.Or(ref.Qualifier, ref.Name)]
	inside := inRepository(user, imp.Module, &def.in.source)
	switch {
	case imported && inside == 0, !ref.Dotted && inOtherNamespace(user, ref.Name, def.in):
		return 0
	case user.Path == def.in.Path:
		return 1 - when(ref.Dotted, 0.7)
	case ref.Dotted && ref.Qualifier == module:
		return 1
	case imported && !ref.Dotted && onPath(path.Base(imp.Module), def.in.Path):
		return certain
	case imported && !ref.Dotted:
		return inside * 0.6 / float64(1+min(def.rivals, 1)) // another module may pass the name on
	case isBuiltIn(def.Name) && user.dir != def.in.dir && !s.mentions(user.file, module):
		return 0.1
	case user.shadows(ref.Name) && stem(user.Path) != module && !isHeader(user.Path):
		return 0.1
	}
	odds := 0.8/float64(1+min(def.rivals, 3)) + 0.2*nearness(user.dir, def.in.dir)
	odds += when(module != def.Name && s.mentions(user.file, module), 0.3)
	if ref.Dotted && def.Kind == outline.Func {
		odds *= 0.6
	}
	return min(odds, likely)
}

// inOtherNamespace reports whether the packages or namespaces that two JVM or
// PHP files declare show that a bare name in the first cannot come from the second.
func inOtherNamespace(user *document, name string, to *document) bool {
	imp, imported := user.bound[name]
	_, importsAll := user.bound["*"]
	switch {
	case user.family == outline.PHP && imported:
		return !strings.EqualFold(imp.Module, to.pkg)
	case to.pkg == "":
		return false
	case imported:
		return !within(imp.Module, to.pkg) // a nested class has a longer path
	case user.family == outline.PHP:
		return false // the name may be written with its namespace
	}
	return user.pkg != "" && user.pkg != to.pkg && !importsAll
}

// widespread is the number of files past which a name is likely to be the standard library's too.
const widespread = 40

// isBuiltIn reports whether standard libraries commonly have a method, function, macro or type of this name.
func isBuiltIn(name string) bool {
	switch fold(name) {
	case "add", "append", "asref", "clear", "clone", "close", "contains", "delete", "equals", "error", "filter", "find",
		"format", "from", "get", "has", "insert", "into", "isempty", "items", "iter", "join", "keys", "len", "map", "next",
		"pop", "push", "put", "read", "remove", "replace", "servehttp", "set", "size", "split", "string",
		"then", "tostring", "update", "values", "write",
		"assert", "asserteq", "box", "eprintln", "err", "free", "list", "malloc", "matches", "max", "min", "ok", "option",
		"panic", "print", "printf", "println", "puts", "result", "vec", "writeln":
		return true
	}
	return false
}

// fold makes the spellings of a name in different conventions equal.
func fold(name string) string {
	return strings.ToLower(strings.ReplaceAll(strings.TrimLeft(name, "$#"), "_", ""))
}
