package highlight

import (
	"math/rand/v2"
	"strings"
	"testing"

	"gainsay/internal/code/lang"
)

func TestTokens(t *testing.T) {
	for _, c := range []struct{ name, code, want string }{
		{"a/b.go", `if f(x1, 0x1F) { return "a\"b" } // c`, `k«if» f«f»(x1, n«0x1F») { k«return» s«"a\"b"» } c«// c»`},
		{"b.go", "x := `a\\\nif` /* b\nc */ '\"'", "x := s«`a\\»\ns«if`» c«/* b»\nc«c */» s«'\"'»"},
		{"a.py", "'''a\n# b''' # c", "s«'''a»\ns«# b'''» c«# c»"},
		{"lib.rs", "&'a str, &'b 'é'", "&'a str, &'b s«'é'»"},
		{"ci.YML", "a: it's $# 'b' # c", "a: it's $# s«'b'» c«# c»"},
		{"a.js", "\"open\nlet", "s«\"open»\nk«let»"},
		{"Dockerfile", "FROM x", "k«FROM» x"},
		{"notes.txt", `if "a"`, `if "a"`},
	} {
		lexer := For(lang.Of(c.name))
		var b strings.Builder
		for line := range strings.SplitSeq(c.code, "\n") {
			lexer.Line(line, func(class Class, token string) {
				if class != Plain {
					token = string(class) + "«" + token + "»"
				}
				b.WriteString(token)
			})
			b.WriteString("\n")
		}
		if got := b.String(); got != c.want+"\n" {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestTokensJoinToGiveTheLine(t *testing.T) {
	atoms := strings.Split(`",',""",\,/*,*/,//,#,--,<!--,-->, ,if,é,1.,(,`+"`", ",")
	for name := range languages() {
		lexer, r := For(name), rand.New(rand.NewPCG(3, 3))
		for range 300 {
			var line, got string
			for range r.IntN(6) {
				line += atoms[r.IntN(len(atoms))]
			}
			lexer.Line(line, func(_ Class, token string) { got += token })
			if got != line {
				t.Fatalf("%s: %q became %q", name, line, got)
			}
		}
	}
}
