package report

import (
	"html/template"
	"strconv"
	"strings"

	"gainsay/internal/code/diff"
	"gainsay/internal/code/lang"
	"gainsay/internal/report/highlight"
	"gainsay/internal/text"
)

// markup builds the parts of the page that grow with the change, at a small
// part of a template's cost. Everything in it goes through put.
type markup struct{ b strings.Builder }

// tags is HTML from this package's source. A string variable does not convert to it by itself.
type tags string

func fragment(write func(*markup)) template.HTML {
	var m markup
	write(&m)
	return template.HTML(m.b.String())
}

// put writes html with each % replaced by the next value, escaped. A % may
// stand only for text, or in a quoted attribute that holds no script or style and does not begin a URL.
func (m *markup) put(html tags, values ...string) {
	rest := string(html)
	for _, value := range values {
		var before string
		before, rest, _ = strings.Cut(rest, "%")
		m.b.WriteString(before)
		m.b.WriteString(template.HTMLEscapeString(text.Safe(value)))
	}
	m.b.WriteString(rest)
}

// inline writes s with what stands between backticks as code.
func (m *markup) inline(s string) {
	for {
		before, rest, _ := strings.Cut(s, "`")
		code, after, closed := strings.Cut(rest, "`")
		if !closed || code == "" {
			m.put("%", s)
			return
		}
		m.put("%<code>%</code>", before, code)
		s = after
	}
}

func (m *markup) prose(blocks []block) {
	for _, b := range blocks {
		switch b.kind {
		case listing:
			lexer := highlight.For(lang.Named(b.lang))
			m.put("<pre>\n")
			for _, line := range b.lines {
				m.code(&lexer, line)
				m.put("\n")
			}
			m.put("</pre>")
		case bullets:
			m.put("<ul>")
			m.items(b.lines)
			m.put("</ul>")
		case numbered:
			m.put(`<ol start="%">`, strconv.Itoa(b.start))
			m.items(b.lines)
			m.put("</ol>")
		case paragraph:
			m.put("<p>")
			m.inline(strings.Join(b.lines, "\n"))
			m.put("</p>")
		}
	}
}

func (m *markup) items(lines []string) {
	for _, line := range lines {
		m.put("<li>")
		m.inline(line)
		m.put("</li>")
	}
}

func (m *markup) code(lexer *highlight.Lexer, line string) {
	lexer.Line(text.Safe(line), func(class highlight.Class, token string) {
		if class == highlight.Plain {
			m.put("%", token)
		} else {
			m.put(`<i class="%">%</i>`, string(class), token)
		}
	})
}

// rows writes adjacent lines of a diff, and calls after below each.
func (m *markup) rows(path string, rows []diff.Row, after func(diff.Row)) {
	old := highlight.For(lang.Of(path))
	now := old
	m.put(`<div class="rows">`)
	for _, row := range rows {
		lexer, class := &now, "row"
		switch row.Mark {
		case "-":
			lexer, class = &old, "row removed"
		case "+":
			class = "row added"
		}
		m.put(`<div class="%" data-line="%"><code>`, class, strconv.Itoa(row.Number))
		m.code(lexer, row.Text)
		m.put("</code></div>\n")
		if row.Mark == " " {
			old = now
		}
		after(row)
	}
	m.put(`</div>`)
}
