// Package term writes results for whoever ran the command: in colour on a
// terminal, and as plain Markdown anywhere else. Untrusted text stays text in both.
package term

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"gainsay/internal/code/diff"
	"gainsay/internal/report/markdown"
	"gainsay/internal/text"
)

// Style says where a page is going. The zero value is Markdown.
type Style struct {
	// Width is that of a terminal.
	Width int
	Color bool
}

// Page collects output.
type Page struct {
	Style
	b strings.Builder
}

// String returns the page.
func (p *Page) String() string { return p.b.String() }

// tone is a terminal's code for a colour or weight.
type tone string

const (
	bold   tone = "1"
	dim    tone = "2"
	red    tone = "31"
	green  tone = "32"
	yellow tone = "33"
	cyan   tone = "36"
)

func (p *Page) terminal() bool { return p.Width > 0 }

func (p *Page) paint(t tone, s string) string {
	if !p.Color || s == "" {
		return s
	}
	return "\x1b[" + string(t) + "m" + s + "\x1b[0m"
}

// prose makes untrusted text safe within a line.
func (p *Page) prose(s string) string {
	if p.terminal() {
		return text.Line(s)
	}
	return markdown.Text(s)
}

// name is prose for a path or a command.
func (p *Page) name(s string) string {
	if p.terminal() {
		return p.paint(cyan, text.Line(s))
	}
	return markdown.Code(s)
}

func (p *Page) gap() {
	if s := p.b.String(); s != "" && !strings.HasSuffix(s, "\n\n") {
		p.b.WriteByte('\n')
	}
}

// heading starts a section. Like line and item, it takes text that is already safe.
func (p *Page) heading(level int, t tone, s string) {
	p.gap()
	if p.terminal() {
		p.wrap("", "", p.paint(bold+";"+t, s))
	} else {
		p.b.WriteString(strings.Repeat("#", level) + " " + s + "\n")
	}
}

func (p *Page) line(format string, args ...any) { p.wrap("", "", fmt.Sprintf(format, args...)) }

func (p *Page) item(format string, args ...any) {
	bullet := "- "
	if p.terminal() {
		bullet = "  "
	}
	p.wrap(bullet, "    ", fmt.Sprintf(format, args...))
}

// labelled writes text that is already safe behind a label.
func (p *Page) labelled(label, value string) { p.item("%s %s", p.paint(dim, label+":"), value) }

// field writes untrusted text behind a label, unless it is empty.
func (p *Page) field(label, value string) {
	if value != "" {
		p.labelled(label, p.prose(value))
	}
}

// Next ends a page with the command to run.
func (p *Page) Next(command string) {
	p.gap()
	p.b.WriteString("Next: " + p.paint(bold, command) + "\n")
}

// Notice returns a message for stderr, folded to the width of a terminal.
func (s Style) Notice(message string) string {
	p := Page{Style: s}
	for line := range strings.SplitSeq("gainsay: "+text.Safe(message), "\n") {
		p.wrap("", "  ", line)
	}
	return p.String()
}

// wrap folds s to the terminal's width.
func (p *Page) wrap(first, rest, s string) {
	p.b.WriteString(first)
	if !p.terminal() {
		p.b.WriteString(s + "\n")
		return
	}
	for i, line := range fold(s, min(p.Width, 110)-len(rest)) {
		if i > 0 {
			p.b.WriteString(rest)
		}
		p.b.WriteString(line + "\n")
	}
}

func fold(s string, width int) (lines []string) {
	var line []string
	used := 0
	for word := range strings.SplitSeq(s, " ") {
		if used > 0 && used+columns(word) > width {
			lines = append(lines, strings.Join(line, " "))
			line, used = nil, 0
		}
		line = append(line, word)
		used += columns(word) + 1
	}
	return append(lines, strings.Join(line, " "))
}

// columns counts the characters of s outside the codes that paint adds.
func columns(s string) (n int) {
	for s != "" {
		shown, code, _ := strings.Cut(s, "\x1b")
		n += utf8.RuneCountInString(shown)
		_, s, _ = strings.Cut(code, "m")
	}
	return n
}

// code writes numbered rows, and points at line.
func (p *Page) code(rows []diff.Row, line int) {
	var b strings.Builder
	for _, r := range rows {
		number, t := strconv.Itoa(r.Number), dim
		switch {
		case r.Mark == "-":
			number, t = "", red
		case r.Number == line:
			t = bold
		case r.Mark == "+":
			t = green
		}
		row := fmt.Sprintf("%4s %s %s", number, r.Mark, text.Safe(r.Text))
		if p.terminal() {
			row = "  " + p.paint(t, text.Clip(strings.ReplaceAll(row, "\t", "    "), max(p.Width-2, 40)))
		}
		b.WriteString(row + "\n")
	}
	p.block(b.String())
}

// output writes untrusted text line by line.
func (p *Page) output(s string) {
	s = text.Safe(s)
	if p.terminal() && s != "" {
		s = "    " + strings.ReplaceAll(s, "\n", "\n    ") + "\n"
	}
	p.block(s)
}

func (p *Page) block(s string) {
	if s != "" && !p.terminal() {
		s = markdown.Block("", strings.TrimSuffix(s, "\n"))
	}
	p.b.WriteString(s)
}

// joined puts the parts that are not empty on one line.
func joined(parts ...string) string { return text.Join(" · ", parts...) }
