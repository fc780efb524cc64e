package related_test

import (
	"slices"
	"strings"
	"testing"

	"gainsay/internal/code/related"
)

const removed = ", which this change removes, moves or renames"

// In each case the text from is replaced by to, in the file that is edited.
var aims = []struct {
	name, edited, from, to string
	base                   files
	want                   []string
}{
	{"a type of two letters", "db/tx.go", "1", "2", files{
		"db/tx.go":    "package db\n\nfunc (t *Tx) Commit() int {\n\treturn 1\n}\n",
		"log/log.go":  "package log\n\nfunc (b *Batch) Commit() {}\n",
		"app/save.go": "package app\n\nfunc save() {\n\ttx := begin()\n\ttx.Commit()\n}\n",
		"app/read.go": "package app\n\nfunc read() { readTx.Commit() }\n",
		"app/not.go":  "package app\n\nfunc not() { batch.Commit() }\n",
	}, []string{"app/save.go: possible caller of Tx.Commit", "app/read.go: possible caller of Tx.Commit"}},
	{"two Python classes of one name", "a.py", "    def get(self):\n        pass\n", "", files{
		"a.py":     "class Client:\n    n = 1\n    def get(self):\n        pass\n",
		"b.py":     "class Client:\n    def get(self):\n        pass\n    def all(self):\n        self.get()\n",
		"use_a.py": "from a import Client\nc = Client()\nc.get()\n",
		"use_b.py": "from b import Client\nc = Client()\nc.get()\ndef f(client):\n    client.get()\n",
	}, []string{"use_a.py: possible use of Client.get" + removed}},
	{"two TypeScript classes of one name", "a.ts", "  send() {}\n", "", files{
		"a.ts":     "export class Client {\n  send() {}\n}\n",
		"b.ts":     "export class Client {\n  send() {}\n  all() { this.send() }\n}\n",
		"use_a.ts": "import { Client } from './a'\nconst f = (c: Client) => c.send()\n",
		"use_b.ts": "import { Client } from './b'\nconst f = (c: Client) => c.send()\nnew Client().send()\n",
	}, []string{"use_a.ts: possible use of Client.send" + removed}},
	{"two Java classes of one name", "a/Client.java", "  void send() {}\n", "", files{
		"a/Client.java": "package a;\nclass Client {\n  void send() {}\n}\n",
		"b/Client.java": "package b;\nclass Client {\n  void send() {}\n}\n",
		"a/Use.java":    "package a;\nclass Use { void f(Client c) { c.send(); } }\n",
		"b/Use.java":    "package b;\nclass Use { void f(Client c) { c.send(); } }\n",
	}, []string{"a/Use.java: possible use of Client.send" + removed}},
	{"a PHP library's class", "app.php", "return 1", "$c = new Client();\n  return $c->get()", files{
		"app.php":        "<?php\nuse GuzzleHttp\\Client;\nfunction f() {\n  return 1;\n}\n",
		"src/Client.php": "<?php\nnamespace App;\nclass Client {\n  function get() {}\n}\n",
	}, nil},
	{"a PHP library's class, untyped", "app.php", "1", "$client->get()", files{
		"app.php":    "<?php\nuse GuzzleHttp\\Client;\nfunction f($client) {\n  return 1;\n}\n",
		"Client.php": "<?php\nclass Client {\n  function get() {}\n}\n",
	}, nil},
	{"super in a grandchild", "a.py", "1", "2", files{
		"a.py":     "class Base:\n    def __init__(self):\n        self.n = 1\n    def close(self):\n        return 1\n",
		"b.py":     "from a import Base\nclass Child(Base):\n    pass\n",
		"c.py":     "from b import Child\nclass Leaf(Child):\n    def close(self):\n        super().close()\n",
		"d.py":     "from b import Child\nclass Twig(Child):\n    def __init__(self):\n        super().__init__()\n",
		"other.py": "import io\nclass Other(io.File):\n    def close(self):\n        super().close()\n",
	}, []string{"b.py: possible use of Base", "c.py: possible caller of Base.close", "d.py: possible caller of Base.__init__"}},
	{"a Go root package under an alias", "kit.go", "1", "2", files{
		"go.mod":    "module example.com/tools\n",
		"kit.go":    "package kit\n\nfunc Open() int { return 1 }\n\nfunc (b Box) Close() int { return 1 }\n",
		"a/a.go":    "package a\n\nimport k \"example.com/tools\"\n\nfunc f() { k.Open() }\n",
		"b/b.go":    "package b\n\nimport k \"example.com/tools\"\n\nfunc f(x k.Box) { x.Close() }\n",
		"no/not.go": "package no\n\nimport k \"example.org/kit\"\n\nfunc f() { k.Open() }\n",
	}, []string{"a/a.go: possible caller of Open", "b/b.go: possible caller of Box.Close"}},
	{"readers of a written field", "set.c", "0", "500", files{
		"set.c":   "void init(struct config *c) {\n  c->retry_delay = 0;\n}\n",
		"conf.h":  "struct config {\n  long retry_delay;\n};\n",
		"retry.c": "void retry(struct config *cfg) {\n  if(!cfg->retry_delay)\n    backoff();\n}\n",
		"local.c": "void f(int retry_delay) {\n  sleep(retry_delay);\n}\n",
	}, []string{"conf.h: also uses retry_delay", "retry.c: also uses retry_delay"}},
	{"a field that is read before its only write", "a.js", "return 1", "if (!box.hitCache) box.hitCache = 1", files{
		"a.js": "export function fill(box) {\n  return 1\n}\n",
		"b.js": "export function full(box) {\n  if (box.hitCache) stop()\n}\n",
	}, []string{"b.js: also uses hitCache"}},
	{"a field from outside an internal folder", "svc/internal/h/h.go", "1", "2", files{
		"go.mod":              "module x.io/m\n",
		"svc/internal/h/h.go": "package h\n\nimport \"x.io/m/model\"\n\n\nfunc f(o *model.Order) {\n\n\n\n\to.PaidAt = 1\n}\n",
		"model/order.go":      "package model\n\ntype Order struct {\n\tPaidAt int\n}\n",
	}, []string{"model/order.go: also uses PaidAt"}},
	{"an overload in another part of a class", "B.cs", "1", "2", files{
		"A.cs": "partial class Db {\n  public int Save(int n) {\n    return Save(\"n\");\n  }\n}\n",
		"B.cs": "partial class Db {\n  public int Save(string s) {\n    return 1;\n  }\n}\n",
	}, []string{"A.cs: possible caller of Db.Save"}},
	{"a library's field", "a.js", "1", "list.length", files{
		"a.js": "export function size(list) {\n  return 1\n}\n",
		"b.js": "export function empty(list) {\n  return list.length === 0\n}\n",
	}, nil},
	{"the same line elsewhere", "a.c", "return backend->init();", "return backend->init ? backend->init() : 1;", files{
		"a.c": "int start(void) {\n  return backend->init();\n}\n",
		"b.c": "int again(void) {\n  start();\n  return backend->init();\n}\n",
	}, []string{"b.c: possible caller of start", "b.c: still has a line that this change rewrites elsewhere"}},
	{"the same method of a related type", "disk.py", "1", "2", files{
		"disk.py":  "class Disk(Store):\n    def save(self):\n        return 1\n",
		"cloud.py": "class Cloud(Store):\n    def save(self):\n        return 3\n",
		"game.py":  "class Game:\n    def save(self):\n        return 4\n",
	}, []string{"cloud.py: namesake of Disk.save"}},
	{"a switch that lacks a new constant", "state.go", "\tDone\n", "\tDone\n\tFailed\n", files{
		"state.go": "package job\n\nconst (\n\tNew = iota\n\tDone\n)\n",
		"name.go":  "package job\n\nfunc name(s int) {\n\tswitch s {\n\tcase Done:\n\t}\n}\n",
		"wait.go":  "package job\n\nfunc wait(s int) bool { return s == Done }\n",
	}, []string{"name.go: lists Done, beside which this change adds Failed"}},
}

func TestAims(t *testing.T) {
	for _, c := range aims {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			x := commit(t, c.base).edit(files{c.edited: strings.ReplaceAll(c.base[c.edited], c.from, c.to)})
			x.expect(x.find(x.finder("")), c.want...)
		})
	}
}

func TestAnEarlierOverloadIsANamesake(t *testing.T) {
	const source = "class A {\n  void emit(String s) {\n    first();\n  }\n  void emit(byte[] b) {\n    put(1);\n  }\n}\n"
	x := commit(t, files{"A.java": source}).edit(files{"A.java": strings.Replace(source, "1", "2", 1)})
	found := x.find(x.finder(""))
	if !slices.ContainsFunc(found, func(e related.Excerpt) bool { return slices.Contains(x.lines(e), "    first();") }) {
		t.Errorf("got %v", found)
	}
}

func TestMendedCopiesMakeNoIdiom(t *testing.T) {
	const call = "  backend->init(options, 1);\n"
	base, edits := files{"missed.c": "void missed(void) {\n  a();\n" + call + "}\n"}, files{}
	for _, name := range []string{"a", "b", "c", "d"} {
		base[name+".c"] = "void start_" + name + "(void) {\n" + call + "}\n"
		edits[name+".c"] = strings.Replace(base[name+".c"], call, "  if (backend)\n  "+call, 1)
		base["missed.c"] += "void use_" + name + "(void) { start_" + name + "(); }\n"
	}
	x := commit(t, base).edit(edits)
	found := x.find(x.finder(""))
	if !slices.ContainsFunc(found, func(e related.Excerpt) bool { return strings.HasPrefix(e.Why, "still has a line") }) {
		t.Errorf("got %v", found)
	}
}

func TestImportersOfARenamedFile(t *testing.T) {
	const source = "def total():\n    return 1\n"
	x := commit(t, files{
		"cart.py":  source,
		"stale.py": "from cart import total\n",
		"new.py":   "from basket import total\ntotal()\n",
	})
	x.edit(files{"cart.py": "", "basket.py": source})
	x.expect(x.find(x.finder("")), "stale.py: possible use of total"+removed)
}

func TestCalleeComesWithItsLogic(t *testing.T) {
	const user = "from rules import allowed\ndef f():\n    return 1\n"
	callee := "def allowed():\n" + strings.Repeat("    check()\n", 45) + "    return verdict\n"
	x := commit(t, files{"a.py": user, "rules.py": callee}).edit(files{"a.py": strings.Replace(user, "1", "allowed()", 1)})
	found := x.find(x.finder(""))
	if !slices.ContainsFunc(found, func(e related.Excerpt) bool { return slices.Contains(x.lines(e), "    return verdict") }) {
		t.Errorf("got %v", found)
	}
}
