package highlight

import (
	"strings"
	"sync"

	"gainsay/internal/code/lang"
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

// For returns a Lexer for a language.
func For(l lang.Language) Lexer { return Lexer{lang: languages()[l]} }

var languages = sync.OnceValue(func() map[lang.Language]*language {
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
		objects = flow + "class interface enum extends implements new this super null try catch finally throw " +
			"import public private protected static abstract "
	)
	all := map[lang.Language]*language{}
	add := func(l lang.Language, spans []delimited, keywords string) {
		all[l] = &language{spans: spans, keywords: map[string]bool{}}
		for k := range strings.FieldsSeq(keywords) {
			all[l].keywords[k] = true
		}
	}
	alike := func(model lang.Language, others ...lang.Language) {
		for _, l := range others {
			all[l] = all[model]
		}
	}
	add(lang.Go, []delimited{slashes, stars, double, char, rawTicks}, `if else for switch case default break continue return
		true false chan const defer fallthrough func go goto import interface map nil package range select struct type var`)
	add(lang.JavaScript, []delimited{slashes, stars, double, single, template}, objects+`as async await const delete export
		from function in instanceof let of readonly type typeof undefined var void yield`)
	alike(lang.JavaScript, lang.TypeScript, lang.TSX, lang.Vue)
	add(lang.Python, []delimited{hash, doubles, singles, double, single}, `False None True and as assert async await break
		class continue def del elif else except finally for from global if import in is lambda nonlocal not or pass raise
		return try while with yield`)
	add(lang.Rust, []delimited{slashes, stars, double, char}, `if else for while break continue return true false as async
		await const crate dyn enum fn impl in let loop match mod move mut pub ref self Self static struct trait type unsafe
		use where`)
	add(lang.C, []delimited{slashes, stars, double, char}, flow+`auto bool catch char class const constexpr define delete
		double enum extern float goto include inline int long namespace new nullptr NULL private public short sizeof static
		struct template this throw try typedef union unsigned using virtual void`)
	alike(lang.C, lang.ObjectiveC)
	add(lang.Java, []delimited{slashes, stars, doubles, double, char}, objects+`async await bool boolean const def double
		final instanceof int long namespace object override package readonly record string throws using val var void`)
	alike(lang.Java, lang.CSharp, lang.Scala)
	add(lang.Kotlin, []delimited{slashes, stars, doubles, double, single}, objects+`as async await const extension final fun
		func guard in is let nil object override package protocol self struct val var when`)
	alike(lang.Kotlin, lang.Swift, lang.Dart, lang.Groovy)
	add(lang.PHP, []delimited{slashes, stars, hash, double, single}, objects+`as const echo elseif fn foreach function match
		namespace use`)
	add(lang.Ruby, []delimited{hash, double, single}, `and begin case class def defmodule defp do else elsif end ensure false
		fn if module nil not or raise rescue return self true unless until when while yield`)
	alike(lang.Ruby, lang.Elixir)
	add(lang.Shell, []delimited{hash, double, loose}, `case do done elif else esac exit export fi for function if in local
		return then until while ARG CMD COPY ENTRYPOINT ENV FROM RUN USER WORKDIR`)
	alike(lang.Shell, lang.Make, lang.Docker)
	add(lang.YAML, []delimited{hash, double, loose}, "true false null")
	alike(lang.YAML, lang.TOML, lang.INI, lang.Terraform)
	add(lang.JSON, []delimited{slashes, double}, "true false null")
	const sql = `add alter and as by create default delete drop from group having in index insert into join key left limit
		not null on or order primary references select set table unique update values where with `
	add(lang.SQL, []delimited{dashes, stars, single}, sql+strings.ToUpper(sql))
	add(lang.Lua, []delimited{dashes, double, single}, `and break do else elseif end false for function if in local nil not
		or repeat return then true until while`)
	add(lang.CSS, []delimited{stars, double, single}, "important media")
	add(lang.Markup, []delimited{markup, {class: String, open: `"`, close: `"`, raw: true, apart: true}}, "")
	return all
})
