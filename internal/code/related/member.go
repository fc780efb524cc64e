package related

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"gainsay/internal/code/outline"
	"gainsay/internal/code/related/index"
)

// memberKey is the name under which the index notes that a type declares a member, with or without a body.
func memberKey(owner, name string, abstract bool) string {
	if abstract {
		return owner + ";" + name
	}
	return owner + "." + name
}

func (s *search) linkMember(user *document, ref outline.Ref, def definition) float64 {
	same := user.Path == def.in.Path
	imp, imported := user.bound[ref.Qualifier]
	switch {
	case !ref.Dotted && !hasImplicitSelf(user.family):
		// A method may have been taken out of its object.
		_, bound := user.bound[ref.Name]
		return when(user.family == outline.JavaScript && ref.Call && def.Local && !bound && !user.shadows(ref.Name), 0.1+0.4*user.importOf(&def.in.source, ""))
	case imported && imp.Name == "" && user.family != outline.JavaScript && ref.Receiver.Name == "" && ref.Qualifier != def.Owner:
		return when(user.family == outline.Python, 0.05)
	case !ref.Dotted || outline.IsSelf(ref.Qualifier):
		around, _ := outline.Enclosing(user.symbols, ref.Line)
		if around.Owner == def.Owner && (same || def.Owner != "") {
			return 1
		}
		for _, own := range user.defined[ref.Name] {
			if own.Owner == around.Owner {
				return when(def.extends(around.Owner), 0.3)
			}
		}
	}
	odds := s.guessMember(user, ref, def)
	if imported && ref.Receiver.Name == "" {
		odds *= inRepository(user, imp.Module, &def.in.source)
	}
	if receiver := receiverOf(user, ref, def); receiver.Sure && def.Owner != "" {
		return s.throughType(user, receiver, def, odds)
	}
	if s.namesRival(ref.Qualifier, def) || s.namesRival(ref.Receiver.Name, def) {
		return 0.3 * odds
	}
	return odds
}

// namesRival reports whether a name such as userRepository ends in that of another type with such a member.
func (s *search) namesRival(name string, def definition) bool {
	if def.rivals == 0 || def.Owner == "" || len(name) > 64 || resembles(name, def.Owner) {
		return false
	}
	for i, r := range name {
		if i == 0 || unicode.IsUpper(r) || name[i-1] == '_' {
			rival := strings.Replace(name[i:], string(r), string(unicode.ToUpper(r)), 1)
			if len(s.definers(memberKey(rival, def.Name, false))) > 0 {
				return !def.extends(rival)
			}
		}
	}
	return false
}

// guessMember rates a member's use by circumstance alone.
func (s *search) guessMember(user *document, ref outline.Ref, def definition) float64 {
	same := user.Path == def.in.Path
	odds := 0.6 / float64(1+min(def.rivals, 3))
	common := def.spread >= widespread || isBuiltIn(def.Name)
	if common || def.Owner == "" && !same {
		odds /= 2
	}
	reaches := max(when(same || user.family == outline.Go && user.dir == def.in.dir, 1), user.importOf(&def.in.source, def.in.pkg))
	evidence := 0.2 * reaches
	if user.family != outline.Go || isExported(def.Owner) || reaches > 0 {
		named := resembles(ref.Qualifier, def.Owner) || resembles(ref.Receiver.Name, def.Owner)
		evidence += when(s.mentions(user.file, def.Owner), 0.25) + when(named, 0.25)
	}
	// A call with no receiver may be of an inherited method.
	if common && evidence == 0 && ref.Dotted && !outline.IsSelf(ref.Qualifier) {
		odds /= 3
	}
	return min(odds+evidence+0.05*nearness(user.dir, def.in.dir), 0.9)
}

// receiverOf returns the type through which a member is reached: that of a
// variable, or one that is named outright. In Go and C# a capital does not mark a type.
func receiverOf(user *document, ref outline.Ref, def definition) outline.Hint {
	name := ref.Qualifier
	capital := isExported(name) && name != strings.ToUpper(name) && !outline.IsSelf(name) && user.family != outline.CSharp
	if ref.Receiver.Sure || user.family == outline.Go || name != def.Owner && !capital {
		return ref.Receiver
	}
	return outline.Hint{Name: name, Sure: true}
}

// throughType rates a member's use on a value of a known type, given the odds by circumstance.
func (s *search) throughType(user *document, t outline.Hint, def definition, guess float64) float64 {
	if t.Many {
		return 0
	}
	name := t.Name
	if imp, ok := user.bound[name]; ok && t.Qualifier == "" && imp.Name != "" && imp.Name != "default" {
		name = imp.Name
	}
	if name == def.Owner {
		// Only a namesake with the same member is a rival.
		rivals := max(len(s.definers(memberKey(name, def.Name, def.Abstract)))-1, 0)
		owner := definition{outline.Symbol{Name: name, Kind: outline.Type}, def.in, rivals, 0}
		if odds := s.link(user, outline.Ref{Name: t.Name, Qualifier: t.Qualifier, Dotted: t.Qualifier != ""}, owner); odds >= 0.5 {
			return max(odds, likely, when(rivals == 0, certain))
		} else if odds >= minOdds {
			return guess
		}
	}
	// declarers returns the files that define a name and may be those of the type.
	declarers := func(key string) []index.Hit {
		return slices.DeleteFunc(slices.Clone(s.definers(key)), func(h index.Hit) bool { return !mayDefine(user, t, &s.sources[h.File]) })
	}
	definers := declarers(name)
	switch {
	case def.extends(name):
		return 0.45 // the call may be dispatched to this type
	case len(declarers(memberKey(name, def.Name, true))) > 0:
		// An interface, which a type may fit without saying so.
		return min(max(guess, minOdds), 0.5) * (1 - when(user.family != outline.Go && !s.mentions(def.in.file, name), 0.5))
	case len(declarers(memberKey(name, def.Name, false))) > 0:
		return 0
	case slices.ContainsFunc(definers, func(h index.Hit) bool { return s.mentions(h.File, def.Owner) }):
		return max(guess, 0.7) // it seems to be inherited
	}
	return when(len(definers) > 0, 0.5*guess)
}

// mayDefine reports whether a type may come from a file. Only in Go does its spelling tell.
func mayDefine(user *document, t outline.Hint, src *source) bool {
	if user.family != outline.Go {
		return src.family == user.family
	}
	if t.Qualifier == "" {
		return src.dir == user.dir
	}
	imp, ok := user.bound[t.Qualifier]
	return !ok && path.Base(src.dir) == t.Qualifier || ok && user.resolves(imp.Module, src, t.Qualifier) > 0
}

// extends reports whether the head of a member's type names another type.
func (def definition) extends(base string) bool {
	for _, s := range def.in.symbols {
		if s.Kind == outline.Type && s.Name == def.Owner {
			return slices.Contains(strings.FieldsFunc(s.Bases, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }), base)
		}
	}
	return false
}

func hasImplicitSelf(family outline.Family) bool {
	switch family {
	case outline.Go, outline.JavaScript, outline.Python, outline.PHP, outline.Rust:
		return false
	}
	return true
}

// resembles reports whether a variable seems to be named after a type.
func resembles(variable, owner string) bool {
	variable, owner = fold(variable), fold(owner)
	return len(variable) > 2 && len(owner) > 2 && (strings.Contains(owner, variable) || strings.Contains(variable, owner))
}
