package outline

import "strings"

// CommentByte fills the comments in what Blank returns.
const CommentByte = '\x01'

// Blank returns lines with each byte of a string, regular expression or JSX text
// as a double quote, and each byte of a comment as CommentByte, so that what is
// left is code, in its place. Lines in an unknown language come back as they are.
func Blank(path string, lines []string) []string {
	lang, src := languageOf(path), strings.Join(lines, "\n")
	if lang.syntax == unknown || len(lines) == 0 || len(src) > maxSource {
		return lines
	}
	blanked := []byte(src)
	f := spare.Get().(*File)
	defer spare.Put(f)
	f.language, f.src = lang, src
	f.lex(blanked)
	return strings.Split(string(blanked), "\n")
}

// blank overwrites what has been read since start, if the caller wants that.
func (l *lexer) blank(start int, with byte) {
	for i := start; i < min(l.at, len(l.blanked)); i++ {
		if l.blanked[i] != '\n' {
			l.blanked[i] = with
		}
	}
}
