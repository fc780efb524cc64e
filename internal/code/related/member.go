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
	imp, imported := user.bound[ref.Qualifier]
	onModule := imported && imp.Name == "" && user.family != outline.JavaScript
	switch {
	case !ref.Dotted && !hasImplicitSelf(user.family):
		return linkDetached(user, ref, def)
	case onModule && ref.Receiver.Name == "" && ref.Qualifier != def.Owner:
		return when(user.family == outline.Python, 0.05)
	case isSuper(ref.Qualifier, user.family):
		return s.linkInherited(user, ref, def)
	case !ref.Dotted || outline.IsSelf(ref.Qualifier):
		if odds, decided := linkOwn(user, ref, def); decided {
			return odds
		}
		return max(s.linkInherited(user, ref, def), s.linkOnValue(user, ref, def))
	}
	return s.linkOnValue(user, ref, def)
}

// linkDetached rates a bare call, which in JavaScript may be of a method that was taken out of its object.
func linkDetached(user *document, ref outline.Ref, def definition) float64 {
	_, imported := user.bound[ref.Name]
	if user.family != outline.JavaScript || !ref.Call || !def.Local || imported || user.shadows(ref.Name) {
		return 0
	}
	return 0.1 + 0.4*user.importOf(&def.in.source, "")
}

// linkOwn rates a use of a member on the current object, if the type round it has such a member.
func linkOwn(user *document, ref outline.Ref, def definition) (odds float64, decided bool) {
	around, _ := outline.Enclosing(user.symbols, ref.Line)
	if around.Owner == def.Owner && user.Path == def.in.Path {
		return 1, true
	}
	sameOwner := around.Owner == def.Owner && def.Owner != ""
	mayOverload := sameOwner && (user.family == outline.CSharp || user.family == outline.C)
	for _, own := range user.defined[ref.Name] {
		if own.Owner == around.Owner && !own.Abstract {
			return when(mayOverload || def.extends(around.Owner), 0.3), true
		}
	}
	return 1, sameOwner && spansFiles(user.family)
}

// linkInherited rates a use of a member that the type round it would have to inherit.
func (s *search) linkInherited(user *document, ref outline.Ref, def definition) (odds float64) {
	var class outline.Symbol
	for _, symbol := range user.symbols {
		if symbol.Kind == outline.Type && symbol.Span.Has(ref.Line) {
			class = symbol
		}
	}
	if class.Name == def.Owner && user.Path == def.in.Path {
		return 0
	}
	for _, written := range basesOf(class) {
		base := user.original(outline.Ref{Name: written})
		definers := s.definers(base)
		switch {
		case base == def.Owner:
			odds = max(odds, likely*(1-when(s.meansOtherType(user, written, def), 1)))
		case len(s.definers(memberKey(base, def.Name, false))) > 0: // the base has its own
		case s.anyMentions(definers, def.Owner):
			odds = max(odds, 0.8)
		case len(definers) > 0 && def.spread < widespread && !isConstructor(def.Symbol, user.family):
			odds = max(odds, 0.3) // it may come from further up
		}
	}
	return odds
}

func (s *search) anyMentions(files []index.Hit, name string) bool {
	return slices.ContainsFunc(files, func(h index.Hit) bool { return s.mentions(h.File, name) })
}

// linkOnValue rates a member's use by the type of its receiver, or else by circumstance.
func (s *search) linkOnValue(user *document, ref outline.Ref, def definition) float64 {
	odds := s.guessMember(user, ref, def)
	if imp, imported := user.bound[ref.Qualifier]; imported && ref.Receiver.Name == "" {
		odds *= inRepository(user, imp.Module, &def.in.source)
	}
	if receiver := receiverOf(user, ref, def); receiver.Sure && def.Owner != "" {
		return s.throughType(user, receiver, def, odds)
	}
	if s.meansOtherType(user, def.Owner, def) {
		return 0.2 * odds
	}
	if s.namesRival(ref.Qualifier, def) || s.namesRival(ref.Receiver.Name, def) {
		return 0.3 * odds
	}
	return odds
}

// meansOtherType reports whether a file imports or defines a type under a name, and that type is not the member's own.
func (s *search) meansOtherType(user *document, name string, def definition) bool {
	_, imported := user.bound[name]
	defined := !spansFiles(user.family) && slices.ContainsFunc(user.symbols, func(s outline.Symbol) bool {
		return s.Kind == outline.Type && s.Name == name
	})
	if user.Path == def.in.Path || user.family == outline.Go || !imported && !defined {
		return false
	}
	odds, _ := s.linkOwner(user, outline.Hint{Name: name}, def)
	return odds < minOdds
}

// linkOwner rates how likely a type's name in a file is to mean a member's own type.
// It also counts the rivals: the types of that name in other files that have such a member.
func (s *search) linkOwner(user *document, t outline.Hint, def definition) (odds float64, rivals int) {
	for _, h := range s.definers(memberKey(def.Owner, def.Name, def.Abstract)) {
		if h.File != def.in.file {
			rivals++
		}
	}
	owner := definition{Symbol: outline.Symbol{Name: def.Owner, Kind: outline.Type}, in: def.in, rivals: rivals}
	return s.link(user, outline.Ref{Name: t.Name, Qualifier: t.Qualifier, Dotted: t.Qualifier != ""}, owner), rivals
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
	samePackage := user.family == outline.Go && user.dir == def.in.dir
	reaches := max(when(same || samePackage, 1), user.importOf(&def.in.source, def.in.pkg))
	evidence := 0.2 * reaches
	if user.family != outline.Go || isExported(def.Owner) || reaches > 0 {
		named := resembles(ref.Qualifier, def.Owner) || resembles(ref.Receiver.Name, def.Owner)
		evidence += when(s.mentions(user.file, def.Owner), 0.25) + when(named, 0.25)
	}
	// A call with no receiver may be of an inherited method.
	if common && evidence == 0 && ref.Dotted && !outline.IsSelf(ref.Qualifier) {
		odds /= 3
	}
	if def.rivals >= widespread/4 { // circumstance says less about a method that many types have
		evidence /= 2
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
	name := user.original(outline.Ref{Name: t.Name, Dotted: t.Qualifier != ""})
	if name == def.Owner {
		switch odds, rivals := s.linkOwner(user, t, def); {
		case odds >= 0.5:
			return max(odds, likely, when(rivals == 0, certain))
		case odds >= minOdds:
			return guess
		case t.Qualifier == "" && s.meansOtherType(user, t.Name, def):
			return 0
		}
	}
	// declarers returns the files that define a name and may be those of the type.
	declarers := func(key string) []index.Hit {
		elsewhere := func(h index.Hit) bool { return !mayDefine(user, t, s.source(h.File)) }
		return slices.DeleteFunc(slices.Clone(s.definers(key)), elsewhere)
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
	case s.anyMentions(definers, def.Owner):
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
	return base != def.Owner && slices.Contains(def.lineage(), base)
}

// lineage returns the name of a member's type, and the words in that type's head.
func (def definition) lineage() []string {
	for _, s := range def.in.symbols {
		if s.Kind == outline.Type && s.Name == def.Owner {
			return append(basesOf(s), s.Name)
		}
	}
	return nil
}

// basesOf returns the words in the head of a type, among which are the names of its bases.
func basesOf(class outline.Symbol) []string {
	return strings.FieldsFunc(class.Bases, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// isSuper reports whether a qualifier stands for the base of the current type.
func isSuper(qualifier string, family outline.Family) bool {
	switch family {
	case outline.PHP:
		return qualifier == "parent"
	case outline.CSharp:
		return qualifier == "base"
	case outline.Go, outline.Rust, outline.C:
		return false
	}
	return qualifier == "super"
}

// spansFiles reports whether the members of one type may be written in several files.
func spansFiles(family outline.Family) bool {
	switch family {
	case outline.JavaScript, outline.Python, outline.PHP, outline.JVM:
		return false
	}
	return true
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
	short, long := fold(variable), fold(owner)
	if len(short) > len(long) {
		short, long = long, short
	}
	if len(short) == 2 { // two letters lie in many names by chance, so they must be the last word, as in readTx or read_tx
		return lastWord(variable) == lastWord(owner)
	}
	return len(short) > 2 && strings.Contains(long, short)
}

// lastWord returns the last word of a name in any convention, in lower case.
func lastWord(name string) string {
	start := 0
	for i := 1; i < len(name); i++ {
		startsWord := unicode.IsLower(rune(name[i-1])) && unicode.IsUpper(rune(name[i]))
		if startsWord || name[i-1] == '_' {
			start = i
		}
	}
	return fold(name[start:])
}
