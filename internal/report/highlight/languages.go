package highlight

import (
	"path"
	"strings"
	"sync"
)

// delimited is a comment or a string. Without close it runs to the end of the line.
type delimited struct {
	class       Class
	open, close string
	// long may span lines, and raw has no backslash escapes.
	long, raw bool
	// apart does not open in the middle of a word, and char holds one character.
	apart, char bool
}

type language struct {
	// spans are tried in order, so a longer opener comes before its prefix.
	spans    []delimited
	keywords map[string]bool
}

// For returns a Lexer for a file's path, or for a language's name as a code fence gives it.
func For(name string) Lexer {
	name = strings.ToLower(path.Base(name))
	return Lexer{lang: languages()[name[strings.LastIndexByte(name, '.')+1:]]}
}

var languages = sync.OnceValue(func() map[string]*language {
	var (
		slashes  = delimited{class: Comment, open: "//"}
		stars    = delimited{class: Comment, open: "/*", close: "*/", long: true, raw: true}
		hash     = delimited{class: Comment, open: "#", apart: true}
		dashes   = delimited{class: Comment, open: "--"}
		markup   = delimited{class: Comment, open: "<!--", close: "-->", long: true, raw: true}
		double   = delimited{class: String, open: `"`, close: `"`}
		single   = delimited{class: String, open: "'", close: "'"}
		loose    = delimited{class: String, open: "'", close: "'", raw: true, apart: true}
		char     = delimited{class: String, open: "'", close: "'", char: true}
		doubles  = delimited{class: String, open: `"""`, close: `"""`, long: true}
		singles  = delimited{class: String, open: "'''", close: "'''", long: true}
		template = delimited{class: String, open: "`", close: "`", long: true}
		rawTicks = delimited{class: String, open: "`", close: "`", long: true, raw: true}
	)
	const (
		flow    = "if else for while do switch case default break continue return true false "
		objects = flow + "class interface enum extends implements new this super null try catch finally throw import public private protected static abstract "
	)
	all := map[string]*language{}
	add := func(names, keywords string, spans ...delimited) {
		lang := &language{spans: spans, keywords: map[string]bool{}}
		for k := range strings.FieldsSeq(keywords) {
			lang.keywords[k] = true
		}
		for name := range strings.FieldsSeq(names) {
			all[name] = lang
		}
	}
	add("go", "if else for switch case default break continue return true false chan const defer fallthrough func go goto import interface map nil package range select struct type var",
		slashes, stars, double, char, rawTicks)
	add("js jsx mjs cjs ts tsx mts cts javascript typescript vue svelte",
		objects+"as async await const delete export from function in instanceof let of readonly type typeof undefined var void yield",
		slashes, stars, double, single, template)
	add("py pyi python", "False None True and as assert async await break class continue def del elif else except finally for from global if import in is lambda nonlocal not or pass raise return try while with yield",
		hash, doubles, singles, double, single)
	add("rs rust", "if else for while break continue return true false as async await const crate dyn enum fn impl in let loop match mod move mut pub ref self Self static struct trait type unsafe use where",
		slashes, stars, double, char)
	add("c h cc cpp cxx hpp hh m mm", flow+"auto bool catch char class const constexpr define delete double enum extern float goto include inline int long namespace new nullptr NULL private public short sizeof static struct template this throw try typedef union unsigned using virtual void",
		slashes, stars, double, char)
	add("java cs csharp scala", objects+"async await bool boolean const def double final instanceof int long namespace object override package readonly record string throws using val var void",
		slashes, stars, doubles, double, char)
	add("kt kts kotlin swift dart", objects+"as async await const extension final fun func guard in is let nil object override package protocol self struct val var when",
		slashes, stars, doubles, double, single)
	add("php", objects+"as const echo elseif fn foreach function match namespace use", slashes, stars, hash, double, single)
	add("rb ruby rake gemfile ex exs", "and begin case class def defmodule defp do else elsif end ensure false fn if module nil not or raise rescue return self true unless until when while yield",
		hash, double, single)
	add("sh bash zsh shell makefile mk dockerfile", "case do done elif else esac exit export fi for function if in local return then until while ARG CMD COPY ENTRYPOINT ENV FROM RUN USER WORKDIR",
		hash, double, loose)
	add("yml yaml toml ini cfg tf", "true false null", hash, double, loose)
	add("json jsonc", "true false null", slashes, double)
	const sql = "add alter and as by create default delete drop from group having in index insert into join key left limit not null on or order primary references select set table unique update values where with "
	add("sql", sql+strings.ToUpper(sql), dashes, stars, single)
	add("lua", "and break do else elseif end false for function if in local nil not or repeat return then true until while", dashes, double, single)
	add("css scss less", "important media", stars, double, single)
	add("html htm xml svg", "", markup, delimited{class: String, open: `"`, close: `"`, raw: true, apart: true})
	return all
})
