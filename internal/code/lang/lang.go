// Package lang says what kind of file a path is: its language, and whether it
// is a test, data for one, or a sample. It goes by the path alone.
package lang

import (
	"path"
	"slices"
	"strings"
	"sync"
)

// Language is the name that a code fence would give. It is empty if unknown.
type Language string

// The languages that some package treats in a way of its own. Of knows more.
const (
	Go         Language = "go"
	JavaScript Language = "javascript"
	TypeScript Language = "typescript"
	TSX        Language = "tsx"
	Vue        Language = "vue" // Svelte too: a script inside markup
	Python     Language = "python"
	Ruby       Language = "ruby"
	Java       Language = "java"
	Kotlin     Language = "kotlin"
	Scala      Language = "scala"
	Groovy     Language = "groovy"
	CSharp     Language = "csharp"
	Rust       Language = "rust"
	C          Language = "c" // C++ too
	ObjectiveC Language = "objc"
	PHP        Language = "php"
	Swift      Language = "swift"
	Dart       Language = "dart"
	Elixir     Language = "elixir"
	Lua        Language = "lua"
	Shell      Language = "shell"
	SQL        Language = "sql"
	Terraform  Language = "terraform"
	Make       Language = "makefile"
	Docker     Language = "dockerfile"
	YAML       Language = "yaml"
	TOML       Language = "toml"
	INI        Language = "ini"
	JSON       Language = "json"
	CSS        Language = "css"
	Markup     Language = "html" // XML and SVG too
	Prose      Language = "markdown"
)

type entry struct {
	language Language
	// names are extensions, or whole file names, in lower case.
	names []string
	// comment starts a line comment in a programming language, and is empty for any other.
	comment string
}

var table = []entry{
	{Go, []string{"go"}, "//"},
	{JavaScript, []string{"js", "jsx", "mjs", "cjs"}, "//"},
	{TypeScript, []string{"ts", "mts", "cts"}, "//"},
	{TSX, []string{"tsx"}, "//"},
	{Vue, []string{"vue", "svelte"}, "//"},
	{Python, []string{"py", "pyi", "pyw"}, "#"},
	{Ruby, []string{"rb", "rake", "gemfile", "rakefile"}, "#"},
	{Java, []string{"java"}, "//"},
	{Kotlin, []string{"kt", "kts"}, "//"},
	{Scala, []string{"scala"}, "//"},
	{Groovy, []string{"groovy", "gradle"}, "//"},
	{CSharp, []string{"cs"}, "//"},
	{Rust, []string{"rs"}, "//"},
	{C, []string{"c", "h", "cc", "cpp", "cxx", "hh", "hpp", "hxx", "cu", "cuh"}, "//"},
	{ObjectiveC, []string{"m", "mm"}, "//"},
	{PHP, []string{"php"}, "//"},
	{Swift, []string{"swift"}, "//"},
	{Dart, []string{"dart"}, "//"},
	{"zig", []string{"zig"}, "//"},
	{"solidity", []string{"sol"}, "//"},
	{Shell, []string{"sh", "bash", "zsh"}, "#"},
	{Elixir, []string{"ex", "exs"}, "#"},
	{"perl", []string{"pl", "pm"}, "#"},
	{"julia", []string{"jl"}, "#"},
	{"nim", []string{"nim"}, "#"},
	{"crystal", []string{"cr"}, "#"},
	{"gdscript", []string{"gd"}, "#"},
	{"powershell", []string{"ps1"}, "#"},
	{Lua, []string{"lua"}, "--"},
	{SQL, []string{"sql"}, ""},
	{Terraform, []string{"tf"}, ""},
	{Make, []string{"mk", "makefile"}, ""},
	{Docker, []string{"dockerfile"}, ""},
	{YAML, []string{"yml", "yaml"}, ""},
	{TOML, []string{"toml"}, ""},
	{INI, []string{"ini", "cfg"}, ""},
	{JSON, []string{"json", "jsonc"}, ""},
	{CSS, []string{"css", "scss", "less"}, ""},
	{Markup, []string{"html", "htm", "xml", "svg"}, ""},
	{Prose, []string{"md", "mdx", "markdown", "rst", "adoc"}, ""},
}

// Of returns the language of the file at a slash-separated path.
func Of(file string) Language {
	base := strings.ToLower(path.Base(file))
	if l := Named(strings.TrimPrefix(path.Ext(base), ".")); l != "" {
		return l
	}
	// Makefile and Dockerfile.dev are known by their names. A program called "go" is not.
	if name, _, _ := strings.Cut(base, "."); strings.HasSuffix(name, "file") && path.Ext(base) != ".lock" {
		return Named(name)
	}
	return ""
}

// Named returns the language that a code fence means by a name or an extension.
func Named(name string) Language { return byName()[strings.ToLower(name)] }

var byName = sync.OnceValue(func() map[string]Language {
	languages := map[string]Language{}
	for _, e := range table {
		languages[string(e.language)] = e.language
		for _, name := range e.names {
			languages[name] = e.language
		}
	}
	return languages
})

// Comment returns what starts a line comment, or "" if l is no programming language.
func (l Language) Comment() string {
	for _, e := range table {
		if e.language == l {
			return e.comment
		}
	}
	return ""
}

// Program reports whether l is a programming language, as opposed to settings, data or prose.
func (l Language) Program() bool { return l.Comment() != "" }

// Is reports whether l is one of the given languages.
func (l Language) Is(languages ...Language) bool { return slices.Contains(languages, l) }
