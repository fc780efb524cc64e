package outline

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gainsay/internal/text"
)

// samples returns the sources in testdata by the name that they stand for.
func samples(t testing.TB) map[string]string {
	t.Helper()
	names, err := filepath.Glob("testdata/*.txt")
	if err != nil || len(names) == 0 {
		t.Fatalf("no samples: %v", err)
	}
	sources := map[string]string{}
	for _, name := range names {
		data, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		sources[strings.TrimSuffix(filepath.Base(name), ".txt")] = strings.ReplaceAll(string(data), "\r\n", "\n")
	}
	return sources
}

func describe(s Symbol) string {
	name := s.Name
	if s.Member {
		name = s.Owner + "." + name
	}
	return fmt.Sprintf("%s %s -%d +%d", [...]string{Func: "func", Type: "type", Value: "value", Block: "block"}[s.Kind],
		name, s.Head-s.Span.Start, s.Span.End-1-s.Head)
}

// In a sample, each line that names a symbol ends in "§ kind name -above +below",
// which counts the definition's lines on either side of that one.
func TestParse(t *testing.T) {
	for name, source := range samples(t) {
		t.Run(name, func(t *testing.T) {
			lines := text.Lines(source)
			want := make([]string, len(lines))
			for i, line := range lines {
				lines[i], want[i], _ = strings.Cut(line, " § ")
			}
			var crlf File
			crlf.Read(name, strings.Join(lines, "\r\n"))
			for _, symbols := range [][]Symbol{Parse(name, lines), crlf.Symbols} {
				got := make([]string, len(lines))
				for _, s := range symbols {
					got[s.Head] = strings.TrimPrefix(got[s.Head]+"; "+describe(s), "; ")
				}
				for i := range lines {
					if got[i] != want[i] {
						t.Errorf("line %d: %s\n got %q\nwant %q", i+1, lines[i], got[i], want[i])
					}
				}
			}
		})
	}
}

func TestOtherLanguages(t *testing.T) {
	lines := []string{"public func area(of shape: Shape) -> Int {", "  return 1", "}"}
	for _, name := range []string{"a.swift", "a.md", "Makefile"} {
		if got := Parse(name, lines); got != nil {
			t.Errorf("Parse(%q) = %v, want nil", name, got)
		}
	}
	var f File
	if f.Read("a.swift", strings.Join(lines, "\n")); len(f.Symbols) != 1 || describe(f.Symbols[0]) != "func area -0 +2" {
		t.Errorf("guessed %v", f.Symbols)
	}
}

func TestEnclosing(t *testing.T) {
	const source = "import a\nclass A:\n  x = 1\n  def f():\n    def g():\n      pass\n    class B:\n      y = 2\nZ = 3"
	symbols := Parse("a.py", text.Lines(source))
	for line, want := range []string{"", "A", "A", "f", "g", "g", "f", "f", "Z"} {
		if got, ok := Enclosing(symbols, line); got.Name != want || ok != (want != "") {
			t.Errorf("line %d: got %q, want %q", line, got.Name, want)
		}
	}
}

func TestRefs(t *testing.T) {
	for _, c := range []struct{ name, source, want string }{
		{"a.ts", "f(); // f()\n'f()'; /* f() */ /f()/; `f() ${a?.f<T>(`${f}`)}`", "f() a.f() f"},
		{"a.ts", "function f() {}\nimport {f} from 'f'\nx!.f?.(); g().f", "import:f x.f() g.f"},
		{"a.tsx", "const a = <p f='f'>f() isn't {f()} <ui.F /></p>; f()", "f() ui.F() f()"},
		{"a.vue", "<template><p @click=\"f(1)\">don't</p></template>\n<script setup lang=\"ts\">\nf()\n</script>", "f() f()"},
		{"a.py", "'''f()\n'''\nprint(f'{{f}} {self.f():#x}', rb'f') # f", "self.f()"},
		{"a.rb", "puts \"f #{a.f(1)}\", <<~X, %w[f]\n  f()\nX\nf", "a.f() f"},
		{"a.rs", "let s = r#\"\" f()\"#; A::f::<T>('\"'); f!(x)", "A.f() f()"},
		{"a.cs", "class A { void M() { var s = @\"f\\\" + $\"{f()} f\"; } }", "f()"},
		{"a.php", "f() <?php $a->f(); # f ?> f() <?= F::f() ?>", "$a.f() F F.f()"},
		{"a.kt", "fun g() { h(type f 1) }", "f"},
		{"a.sh", "x=\"$(f 1)\"\ncat <<END\na.f\nEND\n", "f"},
		{"a.cc", "#define G(x) f(x)\nauto s = R\"x()\" f())x\";", "f()"},
	} {
		var f File
		f.Read(c.name, c.source)
		var got []string
		for _, ref := range f.Refs(func(name string, _ int) bool { return strings.EqualFold(name, "f") }) {
			s := ref.Name
			if ref.Dotted {
				s = ref.Qualifier + "." + s
			}
			if ref.Call {
				s += "()"
			}
			if ref.Import {
				s = "import:" + s
			}
			got = append(got, s)
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s: %q gives %q, want %q", c.name, c.source, got, c.want)
		}
	}
}

func TestNamesInAGoList(t *testing.T) {
	type roles struct{ write, listed, declares bool }
	for source, want := range map[string]roles{
		"switch k { case a.B, f: }":        {listed: true},
		"x := T{a: b, f: 1}":               {write: true},
		"s.f, s.err = dial()":              {write: true},
		"x := g(s.f, b)":                   {},
		"type T struct {\nstart, f int\n}": {declares: true},
	} {
		var f File
		f.Read("a.go", source)
		ref := f.Refs(func(name string, _ int) bool { return name == "f" })[0]
		if got := (roles{ref.Write, ref.Listed, ref.Declares}); got != want {
			t.Errorf("%q gives %+v, want %+v", source, got, want)
		}
	}
}

func TestHints(t *testing.T) {
	for _, c := range []struct{ name, source, want string }{
		{"a.ts", "function g(a: Aa, b?: n.Bb | null, c: Aa | Bb, d: any) { a.f(); b!.f(); c.f(); d.f() }", "Aa n.Bb ~Aa ~"},
		{"a.ts", "class C { g() { this.a.f(); this.b.f(); other.a.f() }\n a = new Aa<T>()\n constructor(private b: Bb) {} }",
			"Aa Bb ~Aa"},
		{"a.ts", "let all: Aa[]\nfunction g() { all = load(); all.f(); all[0].f(); " +
			"all.map(async (x) => x.f()); for (const y of all) y.f() }", "[]Aa Aa Aa Aa"},
		{"a.ts", "function g(a: Aa) { a.f() }\nfunction h(a) { a.f(); " +
			"const b = db.getRepo(1); b.f(); const c = new Aa().next(); c.f() }", "Aa ~ ~getRepo ~Aa"},
		{"a.ts", "function g(a: Aa) {\n function h(a: Bb) { a.f() }\n a.f(); run((a) => a.f()) }", "Bb Aa ~"},
		{"a.go", "var n = &atomic.Int32{}\nfunc (s *set) g(l []*x.Item, k int) {\nn.f(); s.f(); s.t.f()\n" +
			"for _, i := range l { i.f() }\nt, err := NewTree(k * s)\nt.f(); err.f() }\ntype set struct {\nt Tree\n}",
			"atomic.Int32 set Tree x.Item ~NewTree ~"},
		{"a.py", "class C:\n def g(self, a: Optional[Aa], d: dict):\n  self.a = a\n  b = m.Bb(a=Cc())\n  a.f(); b.f(); d.f()\n" +
			" def h(self):\n  self.a.f()", "Aa m.Bb dict Aa"},
		{"a.py", "def g():\n with m.Aa() as a, open(p) as b:\n  a.f(); b.f()", "m.Aa ~open"},
		{"A.java", "class A { Aa a; void g(List<Bb> l) { a.f(); for (Bb b : l) b.f(); var c = new Cc(); c.f(); l.f(); } }",
			"Aa Bb Cc []Bb"},
		{"a.cs", "class A { void G(Aa? a) { Bb b = null; a?.f(); b.f(); x = IsOk ? c : b; c.f(); } }", "Aa Bb ~"},
		{"a.rs", "fn g(a: &mut Box<dyn Aa>) { let b = Bb::new(); a.f(); b.f(); }", "Aa Bb"},
		{"a.cc", "void g(const ns::Aa& a, std::unique_ptr<Bb> b) { a.f(); b->f(); }", "ns.Aa Bb"},
		{"a.php", "<?php class C { private Aa $a; function g(Bb $b) { $this->a->f(); $b->f(); } }", "Aa Bb"},
		{"a.rb", "def g\n  a = Aa.new\n  a.f\nend", "Aa"},
	} {
		var f File
		f.Read(c.name, c.source)
		var got []string
		for _, ref := range f.Refs(func(name string, _ int) bool { return name == "f" }) {
			hint := ref.Receiver
			marks := strings.Repeat("~", btoi(!hint.Sure)) + strings.Repeat("[]", btoi(hint.Many))
			got = append(got, marks+strings.TrimPrefix(hint.Qualifier+"."+hint.Name, "."))
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s: %q gives %q, want %q", c.name, c.source, got, c.want)
		}
	}
}

func TestBlank(t *testing.T) {
	for _, c := range []struct{ name, source, want string }{
		{"a.ts", "a('//', /'/) /* b\n*/ `${`c`}` // d", `a("""", """) ~~~~` + "\n" + `~~ """""""" ~~~~`},
		{"a.tsx", "<p a='b'>it's {c}</p>", `<p a=""">"""" {c}</p>`},
		{"a.c", "#define A \"//\" // b", `#define A """" ~~~~`},
		{"a.rb", "a <<~B # c\n d\nB\ne", "a <<~B ~~~\n\"\"\n\"\ne"},
		{"a.md", "'a' // b", "'a' // b"},
	} {
		got := strings.Join(Blank(c.name, text.Lines(c.source)), "\n")
		got = strings.ReplaceAll(got, string(CommentByte), "~")
		if got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestImports(t *testing.T) {
	for _, c := range []struct {
		name, source string
		want         []Import
	}{
		{"a.go", "import (\n\"a/b/v2\"\nx \"c\"\n. \"d\"\n)", []Import{{"a/b/v2", "", "b"}, {"c", "", "x"}, {"d", "*", "d"}}},
		{"a.ts", "import A, {b as c, type D} from './m'\nimport * as n from 'n'\nexport * from './o'",
			[]Import{{"./m", "default", "A"}, {"./m", "b", "c"}, {"./m", "D", "D"}, {"n", "", "n"}, {"./o", "*", ""}}},
		{"a.js", "const {a: b} = require('m'), z = 1\nconst c = require('n').d\nconst e = await import('o')",
			[]Import{{"m", "a", "b"}, {"n", "d", "c"}, {"o", "default", "e"}}},
		{"a.py", "import a.b, c as d\nfrom ..e import (f as g,\n h)\nfrom . import *",
			[]Import{{"a.b", "", "b"}, {"c", "", "d"}, {"..e", "f", "g"}, {"..e", "h", "h"}, {".", "*", "*"}}},
		{"a.rs", "pub use crate::a::{b::C, D as E, f::*};",
			[]Import{{"crate/a/b", "C", "C"}, {"crate/a", "D", "E"}, {"crate/a/f", "*", "*"}}},
		{"a.kt", "import a.b.C\nimport a.d as e\nclass F", []Import{{"a/b", "C", "C"}, {"a", "d", "e"}}},
		{"a.java", "import static a.B.c;", []Import{{"a/B", "c", "c"}}},
		{"a.php", "<?php use A\\B; class C { use D; }", []Import{{"A", "B", "B"}}},
		{"a.c", "#include \"lib/list.h\"", []Import{{Module: "list"}}},
	} {
		var f File
		if f.Read(c.name, c.source); !slices.Equal(f.Imports, c.want) {
			t.Errorf("%s: got %v, want %v", c.name, f.Imports, c.want)
		}
	}
}

var extensions = []string{
	".go", ".ts", ".tsx", ".vue", ".py", ".rb", ".java", ".kt", ".cs", ".rs", ".cc", ".php", ".swift", ".sh", ".lua",
}

// checkBounds fails if any line that an outline names is out of order or outside the source.
func checkBounds(t *testing.T, extension, source string) {
	t.Helper()
	var f File
	f.Read("a"+extension, source)
	lines := strings.Count(source, "\n") + 1
	for _, s := range f.Symbols {
		if s.Span.Start < 0 || !s.Span.Has(s.Head) || s.Body < s.Head || s.Span.End > lines {
			t.Fatalf("%s: %+v in %d lines of %q", extension, s, lines, text.Clip(source, 200))
		}
	}
	for _, ref := range f.Refs(func(string, int) bool { return true }) {
		if ref.Last < ref.Line || ref.Last >= lines {
			t.Fatalf("%s: %+v in %d lines of %q", extension, ref, lines, text.Clip(source, 200))
		}
	}
	got := Blank("a"+extension, strings.Split(source, "\n"))
	if len(got) != lines || len(strings.Join(got, "\n")) != len(source) {
		t.Fatalf("%s: blanking changes the shape of %q", extension, text.Clip(source, 200))
	}
	for name := range f.Words() {
		if name == "" {
			t.Fatalf("%s: empty word in %q", extension, text.Clip(source, 200))
		}
	}
}

// A file cut off at any point is what a half-written one looks like.
func TestTruncated(t *testing.T) {
	for name, source := range samples(t) {
		for end := range source {
			checkBounds(t, filepath.Ext(name), source[:end])
		}
	}
}

// Pieces of valid code in a random order reach states that random bytes seldom do.
func TestShuffled(t *testing.T) {
	for name, source := range samples(t) {
		random := rand.New(rand.NewPCG(1, 2))
		pieces := regexp.MustCompile(`\w+ ?|(?s:.)`).FindAllString(source, -1)
		for range 2000 {
			var b strings.Builder
			for range 1 + random.IntN(8) {
				at := random.IntN(len(pieces))
				b.WriteString(strings.Join(pieces[at:min(at+1+random.IntN(6), len(pieces))], ""))
			}
			checkBounds(t, filepath.Ext(name), strings.Repeat("<?", btoi(name == "a.php"))+b.String())
		}
	}
}

// Input that nests or repeats without end would overflow the stack, or hang if the cost were quadratic.
func TestRepetition(t *testing.T) {
	for _, unit := range []string{
		"(", "{", "`${", "<a>{", "f\"{", "a<", "/[", "const ", "//?><?", "/*", "def f\n ", "@a ",
		"a.", "#if\n{", "x=(a):", "Aa.", "a=b.", "use a::{", "a:List<", "# ",
	} {
		for _, extension := range extensions {
			checkBounds(t, extension, "<?"+strings.Repeat(unit, 5000))
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, source := range samples(f) {
		f.Add(source)
	}
	f.Fuzz(func(t *testing.T, source string) {
		for _, extension := range extensions {
			checkBounds(t, extension, source)
		}
	})
}

func BenchmarkRead(b *testing.B) {
	source := strings.Repeat(samples(b)["a.tsx"], 100)
	b.SetBytes(int64(len(source)))
	var f File
	for b.Loop() {
		f.Read("a.tsx", source)
	}
}
