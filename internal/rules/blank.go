package rules

import "strings"

// commentByte fills the comments of blanked code.
const commentByte = '\x01'

// blank returns lines with each byte of a string as a double quote, and each
// byte of a comment as commentByte, so that what is left is code, in its place.
func blank(lang language, lines []string) []string {
	if lang == 0 || len(lines) == 0 {
		return lines
	}
	src := strings.Join(lines, "\n")
	b := blanker{lang: lang, src: src, out: []byte(src)}
	for b.at < len(src) {
		b.step()
	}
	return strings.Split(string(b.out), "\n")
}

type blanker struct {
	lang language
	src  string
	out  []byte
	at   int
	// heredoc is the word that ends a here-document which starts on the next line.
	heredoc string
}

var (
	heredocStart = pattern{expr: `^<<[<~-]?['"]?([A-Z][A-Z_0-9]*)\b`}
	rustChar     = pattern{expr: `^'(\\.[^']*|[^\\'])'`}
)

// step reads one byte of code, or a whole string or comment.
func (b *blanker) step() {
	rest, scripted := b.src[b.at:], b.lang&(langPython|langRuby) != 0
	switch c := rest[0]; c {
	case '\n':
		b.at++
		b.skipHeredoc()
	case '#':
		if scripted || b.lang == langPHP && !strings.HasPrefix(rest, "#[") {
			b.fill(commentByte, b.lineEnd())
		} else {
			b.at++
		}
	case '/':
		switch {
		case !scripted && strings.HasPrefix(rest, "//"):
			b.fill(commentByte, b.lineEnd())
		case !scripted && strings.HasPrefix(rest, "/*"):
			b.fill(commentByte, b.past(2, "*/", false, true))
		case b.lang&(langJS|langRuby) != 0 && b.expectsValue():
			b.fill('"', b.past(1, "/", true, false))
		default:
			b.at++
		}
	case '<':
		if b.lang&(langRuby|langPHP) != 0 && strings.HasPrefix(rest, "<<") {
			if m := heredocStart.get().FindStringSubmatch(rest[:min(len(rest), 60)]); m != nil {
				b.heredoc = m[1]
			}
		}
		b.at++
	case '`':
		b.fill('"', b.past(1, "`", b.lang == langJS, b.lang&(langGo|langJS) != 0))
	case '"', '\'':
		b.quoted(rest, c)
	default:
		b.at++
	}
}

func (b *blanker) quoted(rest string, quote byte) {
	before := b.src[max(0, b.at-8):b.at]
	bare := strings.TrimRight(before, "#")
	triple := strings.Repeat(string(quote), 3)
	switch {
	case b.lang == langRust && quote == '\'':
		if char := rustChar.get().FindString(rest[:min(len(rest), 12)]); char != "" {
			b.fill('"', b.at+len(char))
		} else {
			b.at++ // a lifetime
		}
	case b.lang == langRust && strings.HasSuffix(bare, "r"):
		b.fill('"', b.past(1, `"`+before[len(bare):], false, true))
	case b.lang == langC && quote == '"' && strings.HasSuffix(before, "R"):
		tag, _, _ := strings.Cut(rest[1:min(len(rest), 18)], "(")
		b.fill('"', b.past(1, ")"+tag+`"`, false, true))
	case b.lang == langCSharp && hasAny(before, strings.HasSuffix, "@", "@$", `"`):
		// A doubled quote ends a verbatim string and starts another.
		b.fill('"', b.past(1, `"`, false, true))
	case b.lang&(langPython|langJVM|langCSharp) != 0 && strings.HasPrefix(rest, triple):
		b.fill('"', b.past(3, triple, b.lang&(langPython|langJava) != 0, true))
	default:
		b.fill('"', b.past(1, string(quote), true, b.lang == langRust))
	}
}

func (b *blanker) lineEnd() int { return b.past(0, "\n", false, false) }

// past returns the offset after the closer of what opens with n bytes here.
// Unless multiline, an unclosed one ends with its line, which limits the harm of a misreading.
func (b *blanker) past(n int, closer string, escapes, multiline bool) int {
	for i := b.at + n; i < len(b.src); i++ {
		switch c := b.src[i]; {
		case c == '\n' && !multiline:
			return i
		case c == '\\' && escapes:
			i++
		case c == closer[0] && strings.HasPrefix(b.src[i:], closer):
			return i + len(closer)
		}
	}
	return len(b.src)
}

func (b *blanker) fill(with byte, end int) {
	for ; b.at < end; b.at++ {
		if b.src[b.at] != '\n' {
			b.out[b.at] = with
		}
	}
}

// expectsValue reports whether a slash here opens a regular expression.
func (b *blanker) expectsValue() bool {
	before := strings.TrimRight(b.src[max(0, b.at-40):b.at], " \t\n")
	return before == "" || strings.IndexByte("(,=:[!&|?;~", before[len(before)-1]) >= 0 || hasAny(before, strings.HasSuffix, "return", "=>")
}

func (b *blanker) skipHeredoc() {
	for b.heredoc != "" && b.at < len(b.src) {
		end := b.lineEnd()
		if strings.Trim(b.src[b.at:end], " \t;,)") == b.heredoc {
			b.heredoc = ""
		}
		b.fill('"', min(end+1, len(b.src)))
	}
}
