package main

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"path"
	"slices"
	"strconv"
	"strings"
)

// A folder holds source files, then tests of the first of them, then one document.
const (
	folderFiles   = 20
	folderSources = 16
)

// project is a generated code base. A file depends only on the seed, the size and its number.
type project struct {
	seed  uint64
	files int
}

// module is what other files need to know of a file.
type module struct {
	*language
	folder, base string
	functions    []string
}

func pick[T any](rng *rand.Rand, from []T) T { return from[rng.IntN(len(from))] }

func (p project) module(i int) module {
	rng := rand.New(rand.NewPCG(p.seed, uint64(2*i)))
	f, n := i/folderFiles, len(nouns)
	m := module{language: mix[f%len(mix)]}
	m.folder = path.Join(m.ext[1:]+"src", nouns[f/n%n]+strconv.Itoa(f/n/n), nouns[f%n]+"kit")
	m.base = m.fileName(nouns[(3*f+i%folderFiles)%n], pick(rng, nouns))
	// Sizes are log-normal, as in real code: most files are short, and a few very long.
	for range min(1+int(math.Exp(1.6+rng.NormFloat64())), 300) {
		words := []string{pick(rng, verbs), pick(rng, nouns), pick(rng, nouns)}
		if rng.IntN(6) == 0 { // a short name, which many files share
			words = words[:2]
		}
		m.functions = append(m.functions, m.name(words...))
	}
	return m
}

// refer fills in the format of an import or of a call.
func (m module) refer(format, function string) string {
	return fmt.Sprintf(format, m.folder, strings.ReplaceAll(m.folder, "/", m.separator), path.Base(m.folder), m.base, function)
}

// dependency picks a source file in the language of file i: a neighbour, or one of a few popular folders.
func (p project) dependency(rng *rand.Rand, i int) int {
	f := i / folderFiles
	if rng.IntN(2) == 0 {
		choices := (p.files/folderFiles - f%len(mix) + len(mix) - 1) / len(mix)
		f = f%len(mix) + len(mix)*int(float64(choices)*math.Pow(rng.Float64(), 3))
	}
	return min(f*folderFiles+rng.IntN(folderSources), p.files-1)
}

// file returns the path and the content of file i.
func (p project) file(i int) (string, []byte) {
	m := p.module(i)
	w := &writer{language: m.language, rng: rand.New(rand.NewPCG(p.seed, uint64(2*i+1)))}
	name, used := fmt.Sprintf(m.file, m.folder, m.base), []int{}
	switch place := i % folderFiles; {
	case place == folderFiles-1:
		for _, f := range m.functions {
			fmt.Fprintf(w, "## `%s`\n\n%s\n%s\n%s\n\n", f, w.sentence(), w.sentence(), w.sentence())
		}
		return path.Join(m.folder, "README.md"), w.Bytes()
	case place >= folderSources:
		used = append(used, i-folderSources)
		name = fmt.Sprintf(m.test, m.folder, p.module(used[0]).base)
	default:
		for range 2 + w.rng.IntN(5) {
			used = append(used, p.dependency(w.rng, i))
		}
	}
	if m.head != "" {
		fmt.Fprintf(w, m.head, strings.ReplaceAll(m.folder, "/", "."), path.Base(m.folder))
	}
	for _, j := range slices.Compact(slices.Sorted(slices.Values(used))) {
		other := p.module(j)
		local := j == i || m.language == golang && other.folder == m.folder
		if !local {
			w.WriteString(other.refer(m.use, ""))
		}
		// A file's first function is its entry point, and the one that a change edits.
		for _, callee := range []string{other.functions[0], pick(w.rng, other.functions), pick(w.rng, other.functions)} {
			if !local {
				callee = other.refer(m.call, callee)
			}
			w.callees = append(w.callees, callee)
		}
	}
	w.callees = append(w.callees, m.functions[:min(len(m.functions), 3)]...)
	if m.class != "" {
		fmt.Fprintf(w, "\n"+m.class, strings.TrimSuffix(path.Base(name), m.ext))
	}
	for _, f := range m.functions {
		w.writeFunction(f)
	}
	if m.class != "" {
		w.WriteString("}\n")
	}
	return name, w.Bytes()
}

// writer writes code that parses and calls real functions. It need not compile.
type writer struct {
	bytes.Buffer
	*language
	rng     *rand.Rand
	callees []string
	depth   int
}

func (w *writer) line(format string, args ...any) {
	w.WriteString(strings.Repeat(w.indent, w.depth))
	fmt.Fprintf(w, format+"\n", args...)
}

func (w *writer) block(body func(), format string, args ...any) {
	w.line(format, args...)
	w.depth++
	body()
	if w.depth--; w.end != "" {
		w.line("%s", w.end)
	}
}

func (w *writer) sentence() string {
	return fmt.Sprintf("We %s the %s of each %s before its %s is known.",
		pick(w.rng, verbs), pick(w.rng, nouns), pick(w.rng, nouns), pick(w.rng, nouns))
}

func (w *writer) writeFunction(name string) {
	if w.depth = 0; w.class != "" {
		w.depth = 1
	}
	vars := []string{pick(w.rng, nouns), pick(w.rng, nouns) + "s"}
	w.WriteString("\n")
	w.line("%s %s", w.comment, w.sentence())
	w.block(func() {
		for range 3 + w.rng.IntN(9) {
			vars = append(vars, w.statement(vars))
		}
		w.line(w.leave, vars[len(vars)-1])
	}, w.function, name, vars[0], vars[1])
}

// statement writes one, and returns a variable that is in scope after it.
func (w *writer) statement(vars []string) string {
	a, b, fresh := pick(w.rng, vars), pick(w.rng, vars), camel(pick(w.rng, nouns), pick(w.rng, nouns))
	switch w.rng.IntN(8) {
	case 0, 1:
		w.block(func() { w.line(w.leave, b) }, w.when, fmt.Sprintf("%s > %s+%d", a, b, w.rng.IntN(500)))
		return a
	case 2:
		w.block(func() { w.line(w.log, "cannot "+pick(w.rng, verbs)+" this "+pick(w.rng, nouns), fresh) }, w.each, fresh, a)
		return a
	case 3, 4:
		w.line(w.let, fresh, fmt.Sprintf("%s(%s, %s)", pick(w.rng, w.callees), a, b))
	default:
		w.line(w.let, fresh, fmt.Sprintf("%s*%d + %s.%s", a, w.rng.IntN(100), b, pick(w.rng, nouns)))
	}
	return fresh
}
