package outline

import "strings"

// Hint is what a file says about the type of a variable.
type Hint struct {
	// Name is the type, as in Qualifier.Name. Unless Sure is set it is only a
	// name that may resemble the type, such as the function that made the value.
	Qualifier, Name string
	Sure            bool
	// Many is set for a list of such values.
	Many bool
}

// binding is a variable of a function that ends before the given line.
type binding struct {
	Hint
	until int
}

// hinter follows a file's declarations in order. It knows the scope of
// functions but not of blocks, so within one the latest declaration holds.
type hinter struct {
	*File
	locals map[string][]binding
	// fields holds what is declared outside functions, or assigned to this or self.
	fields map[string]Hint
	// ends holds where the functions round the current token end, and next is the first symbol not yet reached.
	ends []int
	next int
}

// addHints sets the Receiver of each reference, whose token is at the same place in at.
func (f *File) addHints(refs []Ref, at []int) {
	h := hinter{File: f, locals: map[string][]binding{}, fields: map[string]Hint{}}
	var later []int
	n := 0
	for i := 0; i < len(f.toks); i++ {
		if f.toks[i].kind != word {
			continue
		}
		outside := len(h.ends) == 0
		h.reach(int(f.toks[i].line))
		for n < len(at) && (at[n] < i || !refs[n].Dotted) {
			n++
		}
		if outside && len(h.ends) > 0 {
			if end, tells := h.survey(i); !tells && (n == len(at) || at[n] >= end) {
				i = end - 1
				continue
			}
		}
		if n < len(at) && at[n] == i {
			var local bool
			if refs[n].Receiver, local = h.valueBefore(i - 1); !local {
				later = append(later, n) // a field may be declared further down
			}
		}
		h.declare(i)
	}
	clear(h.locals)
	for _, n := range later {
		refs[n].Receiver, _ = h.valueBefore(at[n] - 1)
	}
}

// survey returns the token after the function that starts at token i, unless that function may tell the type of a field.
// Its other declarations matter only to the references inside it.
func (h *hinter) survey(i int) (end int, tells bool) {
	for last := int32(h.ends[0]); i < len(h.toks) && h.toks[i].line < last; i++ {
		switch h.toks[i].kind {
		case '=', ':', operator:
			assignsTwo := h.syntax == golang && h.kindAt(i-2) == ',' && h.dotted(i-3)
			tells = assignsTwo || h.dotted(i-1) && IsSelf(h.wordAt(i-3))
		case word:
			tells = h.syntax > golang && makesField(h.text(i))
		}
		if tells {
			break
		}
	}
	return i, tells
}

// makesField reports whether a word makes a constructor's parameter a field too.
func makesField(word string) bool {
	return word == "private" || word == "protected" || word == "public" || word == "readonly"
}

func (h *hinter) reach(line int) {
	for ; h.next < len(h.Symbols) && h.Symbols[h.next].Head <= line; h.next++ {
		if s := &h.Symbols[h.next]; s.Kind == Func || s.Kind == Block && s.Owner == "" {
			h.ends = append(h.ends, s.Span.End)
		}
	}
	for len(h.ends) > 0 && h.ends[len(h.ends)-1] <= line {
		h.ends = h.ends[:len(h.ends)-1]
	}
}

// valueBefore returns the type of the variable, field or element that ends before token i.
func (h *hinter) valueBefore(i int) (hint Hint, local bool) {
	i--
	if h.kindAt(i) == '!' {
		i--
	}
	indexed := h.kindAt(i) == ']'
	if indexed {
		i = int(h.toks[i].pair) - 1
	}
	if h.kindAt(i) != word {
		return Hint{}, false
	}
	hint, local = h.lookUp(i)
	if indexed {
		hint = hint.element()
	}
	return hint, local
}

func (t Hint) element() Hint {
	if !t.Many {
		return Hint{}
	}
	t.Many = false
	return t
}

// variable returns the name at token i, without the sign that PHP drops after an arrow.
func (f *File) variable(i int) string { return strings.TrimPrefix(f.text(i), "$") }

func (h *hinter) lookUp(i int) (hint Hint, local bool) {
	name := h.variable(i)
	if h.dotted(i) {
		hint = h.fields[name]
		// Another object's field may only share the name. Go has no word for this.
		hint.Sure = hint.Sure && (h.syntax == golang || IsSelf(h.wordAt(i-2)))
		return hint, false
	}
	for stack := h.locals[name]; len(stack) > 0; stack = h.locals[name] {
		if top := stack[len(stack)-1]; top.until > int(h.toks[i].line) {
			return top.Hint, true
		}
		h.locals[name] = stack[:len(stack)-1]
	}
	return h.fields[name], false
}

// bind records the type of the name at token i.
func (h *hinter) bind(i int, hint Hint) {
	name, field := h.variable(i), len(h.ends) == 0 || h.dotted(i)
	if !field {
		stack, until := h.locals[name], h.ends[len(h.ends)-1]
		for len(stack) > 0 && stack[len(stack)-1].until <= until {
			stack = stack[:len(stack)-1] // it is replaced for as long as it would last
		}
		h.locals[name] = append(stack, binding{hint, until})
	}
	field = field || makesField(h.wordAt(i-1-btoi(h.syntax == php)))
	if old, ok := h.fields[name]; field && hint.Name != "" && (!ok || !old.Sure && old.Name != "") {
		h.fields[name] = hint
	} else if field && hint.Sure && old != hint {
		h.fields[name] = Hint{}
	}
}

// declare reads the declaration, if any, that starts with the word at token i.
func (h *hinter) declare(i int) {
	next := h.kindAt(i + 1)
	switch {
	case h.dotted(i) && (!IsSelf(h.wordAt(i-2)) || next != '=' && next != ':'):
	case next == '=' || next == operator && h.text(i+1) == ":=":
		h.assign(i, i+2)
	case h.syntax == golang:
		h.declareGo(i)
	case next == word && (h.text(i+1) == "of" || h.text(i+1) == "in") && (h.wordAt(i-1) == "for" || isDeclarer(h.wordAt(i-1))):
		h.bind(i, h.valueAt(i+2).element())
	case h.syntax == python && h.wordAt(i-1) == "as" && h.kindAt(i-2) == ')':
		start := int(h.toks[i-2].pair) - 1
		for h.kindAt(start-1) == '.' && h.kindAt(start-2) == word {
			start -= 2
		}
		h.bind(i, h.valueAt(start))
	case h.syntax >= php:
		h.declareTypeFirst(i)
	case next == ':' || next == '?' && h.kindAt(i+2) == ':' || next == '!' && h.kindAt(i+2) == ':':
		if hint, end := h.typeAt(i + 2 + btoi(next != ':')); hint.Name != "" && h.kindAt(end) != '(' {
			h.bind(i, hint)
		}
	case next == arrow:
		h.bind(i, h.passedTo(i))
	case h.kindAt(i-1) == '(' && h.kindAt(h.after(i-1)) == arrow:
		h.bind(i, h.passedTo(i-1))
	}
}

func isDeclarer(word string) bool {
	return word == "const" || word == "let" || word == "var" || word == "val" || word == "mut" || word == "auto"
}

// assign reads the value at a token, which is given to the name at token i.
func (h *hinter) assign(i, value int) {
	fresh := isDeclarer(h.wordAt(i-1)) || h.kindAt(value-1) == operator
	switch {
	case h.wordAt(value) == "range":
		if h.kindAt(i-1) == ',' {
			h.bind(i, h.valueAt(value+1).element())
		}
		return
	case h.syntax == golang && h.kindAt(i-1) == ',' && h.kindAt(i-2) == word:
		i -= 2 // a value and an error
	case !fresh && !h.toks[i].first && !h.dotted(i) && h.kindAt(i-1) != ';':
		return // a named argument, or a declaration whose type has been read
	}
	if old, _ := h.lookUp(i); fresh || !old.Sure {
		h.bind(i, h.valueAt(value))
	} else if hint := h.valueAt(value); hint.Sure && h.syntax <= ruby {
		h.bind(i, hint)
	}
}

// declareGo reads "name Type" in parameters, a struct or a var statement.
func (h *hinter) declareGo(i int) {
	before := h.kindAt(i - 1)
	startsField := h.toks[i].first && len(h.ends) == 0
	mayDeclare := before == '(' || before == ',' || before == '{' || h.wordAt(i-1) == "var" || startsField
	if !mayDeclare || i+2 >= len(h.toks) {
		return
	}
	multiplies := h.kindAt(i+1) == '*' && !h.touches(i+1)
	if h.toks[i+1].first || h.touches(i) || multiplies {
		return
	}
	if hint, _ := h.typeAt(i + 1); hint.Name != "" {
		h.bind(i, hint)
	}
}

// declareTypeFirst reads "Type name".
func (h *hinter) declareTypeFirst(i int) {
	hint, name := h.typeAt(i)
	if kind := h.kindAt(name); (kind == '*' || kind == '&' || kind == '?') && (h.touches(name-1) || h.touches(name)) {
		name++
	}
	endsDeclarator := strings.IndexByte("=;,):{", h.kindAt(name+1)) >= 0 || h.wordAt(name+1) == "in"
	if hint.Name != "" && h.kindAt(name) == word && endsDeclarator {
		h.bind(name, hint)
	}
}

// passedTo returns the type of the first parameter of the callback at token i, as in list.map(item => …).
func (h *hinter) passedTo(i int) Hint {
	if h.wordAt(i-1) == "async" {
		i--
	}
	if h.kindAt(i-1) != '(' || h.kindAt(i-3) != '.' || h.wordAt(i-2) == "reduce" {
		return Hint{}
	}
	list, _ := h.valueBefore(i - 3)
	return list.element()
}

// valueAt returns the type of the expression that starts at token i, if it is one name, literal or call.
func (h *hinter) valueAt(i int) Hint {
	if h.kindAt(i) == '&' || h.wordAt(i) == "await" {
		i++
	}
	made := h.wordAt(i) == "new" && h.syntax != golang
	hint, end := h.typeAt(i + btoi(made))
	if hint.Name != "" && (made || h.constructs(end)) {
		hint.Sure = hint.Sure && !h.goesOn(end)
		return hint
	}
	if h.kindAt(i) != word {
		return Hint{}
	}
	last := h.pathEnd(i)
	if name := h.text(last); last > i && (name == "new" || name == "default" && h.syntax == rust) {
		return Hint{Name: h.text(last - 2), Sure: !h.goesOn(last+1) && h.namesType(h.text(last-2))}
	}
	if h.kindAt(last+1) == '(' || h.kindAt(last+1) == '<' {
		return Hint{Name: h.text(last)}
	}
	if last+1 < len(h.toks) && !h.toks[last+1].first && strings.IndexByte(";){:", h.kindAt(last+1)) < 0 {
		return Hint{}
	}
	hint, _ = h.lookUp(last)
	return hint
}

// goesOn reports whether a member is taken from the call whose arguments start at token i.
func (h *hinter) goesOn(i int) bool { return h.kindAt(i) == '(' && h.kindAt(h.after(i)) == '.' }

// constructs reports whether token i, after a type's name, starts a new value of that type.
func (h *hinter) constructs(i int) bool {
	switch h.syntax {
	case python, kotlin:
		return h.kindAt(i) == '('
	case golang, rust:
		return h.kindAt(i) == '{' && (h.syntax == rust || h.touches(i-1))
	}
	return false
}

// maxWrappers is how many marks and wrappers round a type are looked through.
const maxWrappers = 6

// typeAt reads the type that starts at token i, and returns the token after it.
func (f *File) typeAt(i int) (hint Hint, end int) {
	for range maxWrappers {
		switch kind, name := f.kindAt(i), f.wordAt(i); {
		case kind == '*' || kind == '&' || name == "mut" || name == "dyn" || name == "readonly":
			i++
			continue
		case kind == '[' && f.syntax == golang:
			i, hint.Many = f.after(i), true
			continue
		case kind != word:
			return Hint{}, i
		}
		last := f.pathEnd(i)
		name, next := f.text(last), last+1
		if kind := f.kindAt(next); kind == '<' || kind == '[' && f.touches(last) {
			next = f.after(next)
		}
		end = max(end, next)
		if many, ok := wrapper(name); ok && next > last+3 {
			i, hint.Many = last+2, hint.Many || many
			continue
		}
		if !f.namesType(name) {
			break
		}
		hint.Name, hint.Many = name, hint.Many || f.kindAt(last+2) == ']' && f.kindAt(last+1) == '['
		if last > i {
			hint.Qualifier = f.text(last - 2)
		}
		other := f.wordAt(next + 1)
		hint.Sure = f.kindAt(next) != '|' || other == "null" || other == "undefined" || other == "None"
		return hint, end
	}
	return Hint{}, end
}

// wrapper reports whether a generic type stands for its first argument, or for many of that.
func wrapper(name string) (many, ok bool) {
	switch name {
	case "Optional", "Option", "Box", "Rc", "Arc", "Readonly", "unique_ptr", "shared_ptr":
		return false, true
	case "Array", "ReadonlyArray", "List", "list", "IList", "IEnumerable", "Iterable", "Sequence", "Vec", "vector":
		return true, true
	}
	return false, false
}

// namesType tells a particular type from a value, a keyword, a type parameter and a type that fits anything.
func (f *File) namesType(name string) bool {
	switch name {
	case "any", "Any", "Self", "Union", "Type", "None", "True", "False", "func", "map", "chan", "struct", "interface":
		return false
	case "string", "str", "dict", "list", "set":
		return true
	}
	return f.syntax == golang || 'A' <= name[0] && name[0] <= 'Z' && len(name) > 1 && !isUpper(name)
}

// pathEnd returns the last word of a name such as a.b::c that starts at token i.
func (f *File) pathEnd(i int) int {
	for f.kindAt(i+2) == word && f.dotted(i+2) {
		i += 2
	}
	return i
}

// wordAt returns token i if it is a word.
func (f *File) wordAt(i int) string {
	if f.kindAt(i) != word {
		return ""
	}
	return f.text(i)
}

// touches reports whether no space follows token i.
func (f *File) touches(i int) bool { return i+1 < len(f.toks) && f.toks[i].end == f.toks[i+1].start }

// IsSelf reports whether a name stands for the current object or its class.
func IsSelf(name string) bool {
	switch name {
	case "this", "self", "Self", "cls", "$this", "static":
		return true
	}
	return false
}
