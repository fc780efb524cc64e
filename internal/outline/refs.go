package outline

import "iter"

// Ref is a name in code: not in a comment or a string's text, and not being defined.
type Ref struct {
	Name string
	// Dotted is set after ".", "->" or "::". Qualifier is the name before that,
	// which for f().name or a[i].name is f or a.
	Dotted    bool
	Qualifier string
	// Call is set if arguments follow, and for a JSX tag.
	Call bool
	// Import is set inside an import statement.
	Import bool
	// Line is the index of the name's line, and Last of the line where its arguments end.
	Line, Last int
}

// Words yields every name in the file's code, and whether it is called there.
func (f *File) Words() iter.Seq2[string, bool] {
	return func(yield func(string, bool) bool) {
		for i := range f.toks {
			if t := &f.toks[i]; t.kind == word && !yield(f.src[t.start:t.end], f.callEnd(i) >= 0) {
				return
			}
		}
	}
}

// Refs returns, in order, the references that want accepts.
func (f *File) Refs(want func(name string, line int) bool) []Ref {
	var refs []Ref
	for i := range f.toks {
		t := &f.toks[i]
		if t.kind != word || t.role == defining || !want(f.text(i), int(t.line)) {
			continue
		}
		ref := Ref{Name: f.text(i), Import: t.role == importing, Line: int(t.line), Last: int(t.line)}
		if end := f.callEnd(i); end >= 0 {
			ref.Call, ref.Last = true, int(f.toks[end].line)
		}
		if before := f.kindAt(i - 1); before == '.' || before == thinArrow && f.toks[i-1].end == t.start || before == scoped {
			ref.Dotted, ref.Qualifier = true, f.qualifier(i-2)
		}
		refs = append(refs, ref)
	}
	return refs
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
	if f.kindAt(i) != word {
		return ""
	}
	return f.text(i)
}
