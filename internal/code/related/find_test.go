package related_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"gainsay/internal/code/related"
)

// In each case one file is edited, by putting other code in place of OLD.
var languages = []struct {
	edited, with string
	base         files
	want         []string
}{
	{"span/span.go", "clamp(limits.Max(), n)", files{
		"span/span.go":      "package span\n\nimport \"x.test/m/limits\"\n\nfunc Parse(n int) int {\n\treturn OLD\n}\n",
		"span/clamp.go":     "package span\n\nfunc clamp(a, b int) int { return a }\n",
		"span/span_test.go": "package span\n\nfunc TestParse(t *T) { Parse(1) }\n",
		"limits/max.go":     "package limits\n\nfunc Max() int { return 1 }\n",
		"cmd/main.go":       "package main\n\nimport s \"x.test/m/span\"\n\nfunc main() { s.Parse(1) }\n",
		"other/other.go": "package other\n\nimport \"net/url\"\n\n" +
			"func clamp() { url.Parse(\"span.Parse(1)\") }\nfunc Max() {}\n",
	}, []string{
		"cmd/main.go: possible caller of Parse", "span/span_test.go: test that may use Parse",
		"span/clamp.go: definition of clamp", "limits/max.go: definition of Max",
	}},
	{"src/range.ts", "clamp(n)", files{
		"src/range.ts":      "import { clamp } from '@/math'\nexport const parseRange = (n: number) =>\n  OLD\n",
		"src/math/clamp.ts": "export function clamp(n: number) { return n }\n",
		"src/index.ts":      "export { parseRange } from './range.js'\n",
		"src/View.tsx":      "import { parseRange as parse } from '.'\nconst View = () => <p>it's {parse(1)}</p>\n",
		"src/Page.vue":      "<script setup>\nimport * as all from './range'\nall.parseRange(1)\n</script>\n",
		"src/own.ts":        "function parseRange() {}\nparseRange()\n",
		"src/note.ts":       "// parseRange(1)\n",
		"README.md":         "parseRange(1)\n",
		"tool.py":           "parseRange(1)\n",
	}, []string{
		"src/View.tsx: possible caller of parseRange", "src/Page.vue: possible caller of parseRange",
		"src/math/clamp.ts: possible definition of clamp",
	}},
	{"ui/button.jsx", "2", files{
		"ui/button.jsx": "export default function Button() {\n  return OLD\n}\n",
		"app.jsx":       "import Primary from './ui/button'\nconst App = () => <Primary />\n",
		"other.jsx":     "import Primary from './ui/link'\nconst button = () => <Primary />\n",
	}, []string{"app.jsx: possible caller of Button"}},
	{"shop/cart.py", "2", files{
		"shop/cart.py": "class Cart:\n    def __init__(self):\n        self.n = OLD\n\n" +
			"    def total(self):\n        return OLD\n",
		"shop/pay.py":        "def pay(cart):\n    return cart.total()\n",
		"shop/bill.py":       "class Bill:\n    def total(self):\n        return self.total()\n",
		"tests/test_cart.py": "from shop import cart\n\ndef test_new():\n    cart.Cart()\n",
	}, []string{"shop/pay.py: possible caller of Cart.total", "tests/test_cart.py: test that may use Cart"}},
	{"Cart.java", "Tax.rate()", files{
		"Cart.java": "class Cart {\n  int total() {\n    return OLD;\n  }\n  private int sum() {\n    return OLD;\n  }\n}\n",
		"Tax.java":  "class Tax {\n  static int rate() { return other.sum(); }\n}\n",
		"Pay.kt":    "fun pay(c: Cart) = c.total()\n",
	}, []string{
		"Pay.kt: possible caller of Cart.total", "Tax.java: definition of Tax.rate", "Tax.java: possible definition of Tax",
	}},
	{"Cart.cs", "2", files{
		"Cart.cs": "class Cart\n{\n  public int Total()\n  {\n    return OLD;\n  }\n}\n",
		"Pay.cs":  "class Pay { int Due(Cart c) => c.Total(); }\n",
	}, []string{"Pay.cs: possible caller of Cart.Total"}},
	{"src/cart.rs", "name.clone()", files{
		"src/item.rs": "impl Item {\n    fn clone(&self) {}\n}\n",
		"src/cart.rs": "impl Cart {\n    pub fn new() -> u8 {\n        OLD\n    }\n}\n",
		"src/main.rs": "fn main() { Cart::new(); }\n",
		"src/list.rs": "fn list(cart: Cart) { Vec::new(); }\n",
	}, []string{"src/main.rs: possible caller of Cart.new"}},
	{"list.c", "2", files{
		"list.c":  "int list_len(void) {\n  return OLD;\n}\nstatic int grow(void) {\n  return OLD;\n}\n",
		"main.cc": "int main() { return list_len(); }\n",
		"map.c":   "int put(void) { return grow(); }\n",
	}, []string{"main.cc: possible caller of list_len"}},
	{"cart.rb", "2", files{
		"cart.rb": "class Cart\n  def empty?\n    OLD\n  end\nend\n",
		"pay.rb":  "def pay(cart)\n  return if cart.empty?\nend\n",
	}, []string{"pay.rb: possible use of Cart.empty?"}},
	{"Cart.php", "2", files{
		"Cart.php": "<?php\nclass Cart {\n  function total() {\n    return OLD;\n  }\n}\n",
		"pay.php":  "<?php\n$cart->total();\n",
	}, []string{"pay.php: possible caller of Cart.total"}},
	{"Area.swift", "2", files{
		"Area.swift": "func area() -> Int {\n  return OLD\n}\n",
		"main.swift": "print(area())\n",
	}, []string{"main.swift: possible caller of area"}},
}

func TestLanguages(t *testing.T) {
	for _, c := range languages {
		t.Run(c.edited, func(t *testing.T) {
			t.Parallel()
			x := commit(t, c.base).edit(files{c.edited: strings.ReplaceAll(c.base[c.edited], "OLD", c.with)})
			found := x.find(x.finder(""))
			x.expect(found, c.want...)
			for _, e := range found {
				if e.For != c.edited {
					t.Errorf("%s is for %q", e.Path, e.For)
				}
			}
		})
	}
}

// Each case has look-alikes that a declaration, an import or a scope rules out.
var lookAlikes = []struct {
	edited, with string
	base         files
	want         []string
}{
	{"db/source.ts", "2", files{
		"db/source.ts":  "export class Source implements Runner {\n  run() {\n    return OLD\n  }\n}\n",
		"db/runner.ts":  "export interface Runner {\n  run(): number\n}\n",
		"db/manager.ts": "import { Source } from './source'\nexport class Manager {\n  run() {}\n}\n",
		"db/pool.ts":    "import { Source } from './source'\nexport class Pool extends Source {}\n",
		"each.ts":       "import { Source as S } from './db/source'\nconst f = (all: S[]) => all.map((x) => x.run())\n",
		"base.ts":       "import { Runner } from './db/runner'\nconst f = (x: Runner) => x.run()\n",
		"derived.ts":    "import { Pool } from './db/pool'\nPool.run()\n",
		"rival.ts":      "import { Source, Manager } from './db'\nconst f = (source: Manager) => source.run()\n",
		"named.ts":      "import { Source } from './db'\nconst f = (userManager) => userManager.run()\n",
		"foreign.ts":    "import { Source } from './db'\nconst source = new Worker()\nsource.run()\n",
	}, []string{
		"each.ts: possible caller of Source.run", "base.ts: possible caller of Source.run",
		"derived.ts: possible caller of Source.run",
	}},
	{"web/handler.go", "2", files{
		"web/handler.go": "package web\n\nfunc (h handler) Serve() int {\n\treturn OLD\n}\n",
		"web/use.go":     "package web\n\nfunc f() {\n\th := handler{}\n\th.Serve()\n}\n",
		"web/count.go":   "package web\n\nvar n = &atomic.Int32{}\n\nfunc g() { n.Serve() }\n",
		"auth/auth.go":   "package auth\n\nfunc f(handler http.Handler) { handler.Serve() }\n",
		"own/own.go":     "package own\n\ntype Server struct{}\n\nfunc (Server) Serve() {}\n\nfunc f(s Server) { s.Serve() }\n",
		"port/port.go":   "package port\n\ntype Server interface {\n\tServe() int\n}\n\nfunc f(s Server) { s.Serve() }\n",
	}, []string{"web/use.go: possible caller of handler.Serve", "port/port.go: possible caller of handler.Serve"}},
	{"tree/tree.go", "2", files{
		"tree/tree.go": "package tree\n\nfunc (t *Tree) Add() int {\n\treturn OLD\n}\n",
		"time/time.go": "package time\n\nfunc f() { now().Add() }\n",
		"walk/walk.go": "package walk\n\nfunc f() { loadTree().Add() }\n",
	}, []string{"walk/walk.go: possible caller of Tree.Add"}},
	{"tests/Use.php", "new Client()", files{
		"tests/Use.php":  "<?php\nuse Acme\\Client;\nfunction f() {\n  return OLD;\n}\n",
		"src/Client.php": "<?php\nnamespace Acme;\nclass Client {}\n",
	}, []string{"src/Client.php: possible definition of Client"}},
	{"org/app/App.java", "new Logger(new Cart())", files{
		"org/app/App.java":    "import org.slf4j.Logger;\nimport org.shop.Cart;\nclass App {\n  void f() {\n    OLD;\n  }\n}\n",
		"org/log/Logger.java": "class Logger {}\n",
		"org/shop/Cart.java":  "class Cart {}\n",
		"org/golf/Cart.java":  "class Cart {}\n",
	}, []string{"org/shop/Cart.java: definition of Cart"}},
	{"pkg/job.py", "dumps()", files{
		"pkg/job.py":      "from json import dumps\n\ndef job():\n    OLD\n",
		"pkg/json.py":     "def dumps():\n    pass\n",
		"pkg/__init__.py": "\n",
	}, nil},
	{"rig.ts", "env.HOME + path.resolve()", files{
		"rig.ts":   "import { env } from 'node:process'\nimport * as path from 'path'\nexport const home = () => OLD\n",
		"start.js": "export const env = {}\nexport function resolve() {}\n",
	}, nil},
	{"job.py", "sleep()", files{
		"job.py":  "from time import sleep\n\ndef job():\n    OLD\n",
		"lazy.py": "def sleep():\n    pass\n",
	}, nil},
	{"app/tests/it.rs", "format!(\"{}\", Context::new())", files{
		"app/tests/it.rs":         "use crate::common::Context;\nfn check() {\n    OLD;\n}\n",
		"app/tests/common/mod.rs": "pub struct Context {}\nimpl Context {\n    pub fn new() {}\n}\n",
		"py/src/lib.rs":           "struct Context {}\nimpl Context {\n    pub fn new() {}\n}\n",
		"tiny/src/text.rs":        "macro_rules! format { () => {} }\n",
	}, []string{"app/tests/common/mod.rs: definition of Context.new"}},
	{"Use.cs", "module?.Nested.Count", files{
		"Use.cs":    "class Use\n{\n  int F(Module module)\n  {\n    return OLD;\n  }\n}\n",
		"Module.cs": "class Module\n{\n  public List<int> Nested { get; }\n}\n",
		"Other.cs":  "class Other\n{\n  public int Module { get; }\n  public List<int> Nested { get; }\n}\n",
	}, []string{"Module.cs: definition of Module.Nested"}},
}

func TestLookAlikes(t *testing.T) {
	for _, c := range lookAlikes {
		t.Run(c.edited, func(t *testing.T) {
			t.Parallel()
			x := commit(t, c.base).edit(files{c.edited: strings.ReplaceAll(c.base[c.edited], "OLD", c.with)})
			x.expect(x.find(x.finder("")), c.want...)
		})
	}
}

func TestLocalClassStaysInItsTest(t *testing.T) {
	const body = "():\n    class Fake:\n        def __init__(self):\n            self.n = 1\n" +
		"        def go(self):\n            return 1\n    Fake().go()\n\n"
	source := "def test_a" + body + "def test_b" + body
	x := commit(t, files{"test_a.py": source}).edit(files{"test_a.py": strings.Replace(source, " 1\n", " 2\n", 2)})
	found := x.find(x.finder(""))
	inOtherTest := func(e related.Excerpt) bool { return e.Spans[len(e.Spans)-1].End > 8 }
	if len(found) == 0 || slices.ContainsFunc(found, inOtherTest) {
		t.Errorf("got %v", found)
	}
}

func TestRemovedComesFirst(t *testing.T) {
	x := commit(t, files{
		"lib.py":  "def kept():\n    return 1\n\ndef old_name():\n    pass\n",
		"gone.py": "def dropped():\n    pass\n",
		"a.py":    "from lib import kept\nkept()\n",
		"y.py":    "from gone import dropped\n",
		"z.py":    "import lib\nlib.old_name()\n",
	}).edit(files{"lib.py": "def kept():\n    return 2\n\ndef new_name():\n    pass\n", "gone.py": ""})
	found := x.find(x.finder(""))
	const removed = ", which this change removes, moves or renames"
	x.expect(found, "a.py: possible caller of kept",
		"y.py: possible use of dropped"+removed, "z.py: possible use of old_name"+removed)
	if last := found[len(found)-1]; last.Path != "a.py" {
		t.Errorf("last is %s", last.Path)
	}
}

func TestExcerptIsHeadAndCall(t *testing.T) {
	filler := strings.Repeat("    pass\n", 500)
	source := "def size():\n    return 1\n\ndef user(a):\n" + filler +
		"    before = 1\n    size(\n    )\n" + filler
	x := commit(t, files{"a.py": source}).edit(files{"a.py": strings.Replace(source, "return 1", "return 2", 1)})
	found := x.find(x.finder(""))
	want := []string{"def user(a):", "    pass", "    before = 1", "    size(", "    )", "    pass", "    pass", "    pass"}
	if len(found) != 1 || !slices.Equal(x.lines(found[0]), want) {
		t.Errorf("got %v", found)
	}
}

func TestCommonNameIsSampled(t *testing.T) {
	base := files{"log.py": "def log():\n    return 1\n"}
	for i := range 60 {
		base[fmt.Sprintf("m%d.py", i)] = "from log import log\nlog()\n"
	}
	x := commit(t, base).edit(files{"log.py": "def log():\n    return 2\n"})
	if found := x.find(x.finder("")); len(found) != 4 {
		t.Errorf("got %d excerpts, want 4", len(found))
	}
}

func TestContestedNameIsFoundAmongMany(t *testing.T) {
	const source = "export class Source {\n  run() {\n    return 1\n  }\n}\n"
	const imports = "import { Source, Manager } from './source'\n"
	base := files{
		"source.ts":  source,
		"manager.ts": "export class Manager {\n  run() {}\n}\n",
		"z.ts":       imports + "const f = (x: Source) => x.run()\n",
	}
	for i := range 60 {
		base[fmt.Sprintf("m%d.ts", i)] = imports + "const f = (x: Manager) => x.run()\n"
	}
	x := commit(t, base).edit(files{"source.ts": strings.Replace(source, "1", "2", 1)})
	found := x.find(x.finder(""))
	x.expect(found, "z.ts: possible caller of Source.run")
	want := []related.Call{{Line: 1, Path: "source.ts", Callee: 1}}
	if len(found) > 0 && !slices.Equal(found[0].Calls, want) {
		t.Errorf("got calls %v, want %v", found[0].Calls, want)
	}
}

func TestFunctionIsFoundAmongLibraryNamesakes(t *testing.T) {
	base := files{"app/time.py": "def sleep():\n    return 1\n", "z/use.py": "from app.time import sleep\nsleep()\n"}
	for i := range 40 {
		base[fmt.Sprintf("app/m%d.py", i)] = "import time\nfrom trio import sleep\nsleep()\n"
	}
	x := commit(t, base).edit(files{"app/time.py": "def sleep():\n    return 2\n"})
	x.expect(x.find(x.finder("")), "z/use.py: possible caller of sleep")
}

func TestBudget(t *testing.T) {
	base, edits := project(40, 40)
	maps.DeleteFunc(edits, func(name, _ string) bool { return strings.ContainsAny(name[len(name)-4:], "13579") })
	x := commit(t, base).edit(edits)
	f := x.finder("")
	for _, budget := range []int{0, 10, 300, 5000} {
		size := x.size(must(f.Find(t.Context(), x.changed(), budget)))
		if size > budget || size < budget/4-10 {
			t.Errorf("budget %d gives %d bytes", budget, size)
		}
	}
}

func TestSymbol(t *testing.T) {
	body := strings.Repeat("\tn++\n", 40)
	x := commit(t, files{
		"a/a.go":   "package a\n\n// Close closes.\nfunc (c *Conn) Close() {\n" + body + "}\n",
		"b/b.go":   "package b\n\ntype T struct{ limit int }\n\nfunc Close() {}\n",
		"c/c.go":   "package c\n\nimport \"x.test/b\"\n\nfunc f() { b.Close() }\n",
		"a/use.go": "package a\n\nfunc g(conn *Conn) { conn.Close() }\n",
	}).edit(nil)
	f := x.finder("")
	method := []string{"a/a.go: definition of Conn.Close", "a/use.go: possible use of Close"}
	function := []string{"b/b.go: definition of Close", "c/c.go: possible use of Close"}
	for name, want := range map[string][]string{
		"Conn.Close": method, "(*Conn).Close()": method, "a::Conn::Close": method, "Conn#Close": method,
		"b.Close": function, "Close": slices.Concat(method, function),
		"T.limit": {"b/b.go: possible use of limit"}, "absent": nil, "": nil, "()": nil,
	} {
		x.expect(must(f.Symbol(t.Context(), name)), want...)
	}
	if first := must(f.Symbol(t.Context(), "Conn.Close"))[0]; len(x.lines(first)) != 43 {
		t.Errorf("the first excerpt is not the whole definition: %v", first)
	}
}

func BenchmarkFind(b *testing.B) {
	for _, c := range []struct{ files, edited int }{{600, 3}, {11_000, 3}, {11_000, 500}} {
		b.Run(fmt.Sprintf("%d files, %d edited", c.files, c.edited), func(b *testing.B) {
			base, edits := project(c.files, c.edited)
			x := commit(b, base).edit(edits)
			for _, cache := range [][2]string{{"cold", ""}, {"warm", b.TempDir()}} {
				b.Run(cache[0], func(b *testing.B) {
					x.find(x.finder(cache[1]))
					for b.Loop() {
						x.change.Tree = x.change.Tree.Tree(x.change.Tree.ID) // list the files again
						x.find(x.finder(cache[1]))
					}
				})
			}
		})
	}
}
