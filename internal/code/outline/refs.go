package outline

import (
	"iter"
	"slices"
)

// Ref is a name in code: not in a comment or a string's text, and not being defined.
type Ref struct {
	Name string
	// Dotted is set after ".", "->" or "::". Qualifier is the name before that,
	// which for f().name or a[i].name is f or a.
	Dotted    bool
	Qualifier string
	// Receiver is what the file says about the qualifier's type.
	Receiver Hint
	// Call is set if arguments follow, and for a JSX tag.
	Call bool
	// Write is set if a value is assigned to the name, or to an element of it.
	Write bool
	// Key is set for the name of a field in a Go literal, which is a Write too.
	Key bool
	// Declares is set if the name stands where that of a field would, in the body of a type.
	Declares bool
	// Tested is set if the value decides a branch, or is compared.
	Tested bool
	// Listed is set for a case of a switch, and for a name that stands alone in a table or list.
	Listed bool
	// Import is set inside an import statement.
	Import bool
	// Line is the index of the name's line, and Last of the line where its arguments end.
	Line, Last int
}

// Use says how a name is used in one place.
type Use uint8

// The uses.
const (
	// Mentioned is any use but a call, a definition included.
	Mentioned Use = iota
	// Called is a call of the bare name.
	Called
	// CalledOnImport and CalledOnValue are calls after a dot.
	CalledOnImport
	CalledOnValue
)

// Words yields every name in the file's code.
func (f *File) Words() iter.Seq2[string, Use] {
	return func(yield func(string, Use) bool) {
		imported := make(map[string]bool, len(f.Imports))
		for _, imp := range f.Imports {
			imported[imp.As] = imp.As != ""
		}
		for i := range f.toks {
			if f.toks[i].kind != word {
				continue
			}
			use := CalledOnValue
			switch {
			case f.callEnd(i) < 0:
				use = Mentioned
			case !f.dotted(i):
				use = Called
			case imported[f.qualifier(i-2)]:
				use = CalledOnImport
			}
			if !yield(f.text(i), use) {
				return
			}
		}
	}
}

// Refs returns, in order, the references that want accepts.
func (f *File) Refs(want func(name string, line int) bool) []Ref {
	var at []int
	for i := range f.toks {
		if t := &f.toks[i]; t.kind == word && t.role != defining && want(f.text(i), int(t.line)) {
			at = append(at, i)
		}
	}
	refs := slices.Grow([]Ref(nil), len(at))
	for _, i := range at {
		t := &f.toks[i]
		ref := Ref{Name: f.text(i), Import: t.role == importing, Line: int(t.line), Last: int(t.line)}
		if end := f.callEnd(i); end >= 0 {
			ref.Call, ref.Last = true, int(f.toks[end].line)
		}
		if f.dotted(i) {
			ref.Dotted, ref.Qualifier = true, f.qualifier(i-2)
		}
		ref.Key, ref.Declares = f.isKey(i), f.mayDeclare(i)
		ref.Listed, ref.Tested = f.isListed(i), f.isTested(i)
		ref.Write = ref.Key || f.isAssigned(i)
		refs = append(refs, ref)
	}
	if slices.ContainsFunc(refs, func(ref Ref) bool { return ref.Dotted }) {
		f.addHints(refs, at)
	}
	return refs
}

// isAssigned reports whether an assignment or an increment follows the word at i.
func (f *File) isAssigned(i int) bool {
	next := i + 1
	if f.kindAt(next) == '[' {
		next = f.after(next)
	}
	if f.syntax == golang {
		next = f.listEnd(next)
	}
	if next >= len(f.toks) {
		return false
	}
	switch f.text(next) {
	case "=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "++", "--":
		return true
	}
	return false
}

func (f *File) isKey(i int) bool {
	startsEntry := f.kindAt(i-1) == '{' || f.kindAt(i-1) == ','
	return f.syntax == golang && f.kindAt(i+1) == ':' && startsEntry && !f.isCase(i)
}

// isCase reports whether the name that ends at word i is one of the values after "case".
func (f *File) isCase(i int) bool { return f.wordAt(f.listStart(i)-1) == "case" }

// maxListed bounds the walk along a list of names, so that a long list costs no more than its length.
const maxListed = 32

// listStart returns the first word of a list of names such as a.b, c that ends at word i.
func (f *File) listStart(i int) int {
	i = f.pathStart(i)
	for n := 0; n < maxListed && f.kindAt(i-1) == ',' && f.kindAt(i-2) == word; n++ {
		i = f.pathStart(i - 2)
	}
	return i
}

// listEnd returns the token after the further names of such a list, which begin with a comma at token i.
func (f *File) listEnd(i int) int {
	if f.kindAt(i) != ',' {
		return i
	}
	for n := 0; n < maxListed && (f.kindAt(i) == ',' || f.kindAt(i) == '.') && f.kindAt(i+1) == word; n++ {
		i += 2
	}
	return i
}

// pathStart returns the first word of a name such as a.b::c that ends at token i.
func (f *File) pathStart(i int) int {
	for f.dotted(i) && f.kindAt(i-2) == word {
		i -= 2
	}
	return i
}

// isTested reports whether the name that ends at word i stands next to a condition's keyword or a comparison.
func (f *File) isTested(i int) bool {
	tests := func(at int) bool {
		if at < 0 || at >= len(f.toks) {
			return false
		}
		switch f.text(at) {
		case "if", "elif", "while", "switch", "unless", "not", "and", "or", "is",
			"!", "&&", "||", "==", "!=", "===", "!==", "<=", ">=":
			return true
		}
		return false
	}
	before := f.pathStart(i) - 1
	if f.kindAt(before) == '(' {
		before--
	}
	if f.kindAt(i+1) == '.' || f.kindAt(i+1) == thinArrow { // what is tested lies further along
		return false
	}
	return tests(before) || tests(i+1) && !f.toks[i+1].first
}

// isListed reports whether the name that ends at word i follows "case", or is an entry that starts or ends its line.
func (f *File) isListed(i int) bool {
	start, next := f.pathStart(i), f.kindAt(i+1)
	endsLine := next == ',' && i+2 < len(f.toks) && f.toks[i+2].first
	isKey := f.toks[start].first && (next == ':' || next == arrow)
	return f.isCase(i) || endsLine || isKey
}

// mayDeclare reports whether the word at i would name a field, if it were in the body of a type.
func (f *File) mayDeclare(i int) bool {
	next := f.kindAt(i + 1)
	if f.syntax == golang {
		startsLine := f.toks[i].first || !f.dotted(i) && f.toks[f.listStart(i)].first
		return startsLine && next != '.' && next != '('
	}
	return next == ':' || next == '=' || next == '?' || next == ';' && f.syntax >= php
}

// dotted reports whether the word at i follows a member operator. An arrow with
// a space after it leads to a return type or a lambda's body instead.
func (f *File) dotted(i int) bool {
	before := f.kindAt(i - 1)
	return before == '.' || before == scoped || before == thinArrow && f.touches(i-1)
}

// callEnd returns the token that ends the call of the word at i, or -1 if it is not called.
func (f *File) callEnd(i int) int {
	switch f.toks[i].role {
	case tag:
		return i
	case defining, importing:
		return -1
	}
	next := i + 1
	if kind := f.kindAt(next); kind == '!' || kind == '.' || kind == scoped {
		next++ // name!(), name?.() and name::<T>()
	}
	if f.kindAt(next) == '<' {
		next = f.after(next)
	}
	if f.kindAt(next) != '(' || f.toks[next].first {
		return -1
	}
	return f.after(next) - 1
}

// qualifier returns the name at token i, or that of the call or element which ends there.
func (f *File) qualifier(i int) string {
	if f.kindAt(i) == '!' {
		i--
	}
	if i >= 0 && int(f.toks[i].pair) < i {
		i = int(f.toks[i].pair) - 1
	}
	return f.wordAt(i)
}
